"""Finds the MPI ranks that can never go on, and says what they wait for."""

from collections import Counter, defaultdict
from collections.abc import Collection

from lanner._results.programs import Ranks, RankWait

_MOST_NAMED = 8
_ANY_RANK = -1


def blocked_for_good(ranks: Ranks, count: int) -> set[int]:
    """The ranks that wait for messages which will never be sent.

    A rank may send again once all that holds up its call may come. Its open collectives may go on
    sooner, as soon as any of their own messages comes.
    """
    waiters = defaultdict[tuple[int, bool], list[tuple[int, RankWait]]](list)
    lacking = Counter[int]()
    for rank, waits in ranks.blocked.items():
        for wait in waits:
            waiters[wait.peer, wait.is_of_collective].append((rank, wait))
            lacking[rank] += bool(wait.reason)
    silent = {rank for rank in (*ranks.blocked, *ranks.finished) if not ranks.under_way[rank]}
    # Each is a rank, and whether it may send in collectives or outside them.
    may_send = [(r, kind) for r in range(count) if r not in silent for kind in (False, True)]
    while may_send:
        sender, in_collectives = may_send.pop()
        for peer in (sender, _ANY_RANK):
            for rank, wait in waiters.pop((peer, in_collectives), ()):
                lacking[rank] -= bool(wait.reason)
                if wait.is_of_collective:
                    may_send.append((rank, True))
                if not lacking[rank] and rank in silent:
                    silent.remove(rank)
                    may_send += [(rank, False), (rank, True)]
    return silent.intersection(ranks.blocked)


def explain_blocked(ranks: Ranks, blocked: Collection[int], is_deadlock: bool) -> list[str]:
    """Point-to-point calls first: a rank in a collective mostly waits for one of those."""

    def reason_of(rank: int) -> str:
        """The wait for a rank that is stuck too, if there is one."""
        waits = (wait for wait in ranks.blocked[rank] if wait.reason)
        return max(waits, key=lambda w: w.peer in blocked or w.peer in ranks.finished).reason

    reasons = {rank: reason_of(rank) for rank in blocked}
    ordered = sorted(blocked, key=lambda rank: (" tag" not in reasons[rank], rank))
    lines = [f"  rank {rank} waits {reasons[rank]}" for rank in ordered[:_MOST_NAMED]]
    if unnamed := ordered[_MOST_NAMED:]:
        lines.append(f"  and {len(unnamed)} more ranks")
    if is_deadlock and any("for a receive at" in reason for reason in reasons.values()):
        lines.append("  If the program relied on MPI to buffer its sends, raise eager_limit.")
    return lines
