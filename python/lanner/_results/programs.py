"""What the ranks of an MPI job did, merged from the records of all regions."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from lanner._results.gpcnet import gpcnet_figures
from lanner._results.latency import Latencies
from lanner._results.record_file import Fields, unknown_record

# Skipped calls of these kinds would have moved data or made a rank wait.
_COMMUNICATES = re.compile(
    r"MPI_(R?(Put|Get|(Get_)?Accumulate)|Fetch_and_op|Compare_and_swap"
    r"|Intercomm_.*|Comm_(spawn|connect|accept).*|Win_(fence|lock.*|wait)"
    r"|File_i?(read|write).*|I?.?(send|recv|Send|Recv).*|I?(barrier|bcast|all.*|reduce.*|(ex)?scan"
    r"|gatherv?|scatterv?|neighbor_.*))",
    re.IGNORECASE,
)
ACTIVITIES = ("compute", "point_to_point", "collective")
_MOST_NAMED = 8
_ANY_RANK = -1


@dataclass
class Ranks:
    calls: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    collectives: defaultdict[str, Latencies] = field(default_factory=lambda: defaultdict(Latencies))
    in_warmup: Counter[str] = field(default_factory=Counter)
    """The collectives that ended before the window, and so have no latency."""
    ages: defaultdict[str, Latencies] = field(default_factory=lambda: defaultdict(Latencies))
    """The ages of the collectives that were under way at the end."""
    timings: defaultdict[str, Latencies] = field(default_factory=lambda: defaultdict(Latencies))
    """What a benchmark has timed itself."""
    finished: dict[int, int] = field(default_factory=dict)
    spent: dict[int, Sequence[int]] = field(default_factory=dict)
    """For each rank, its picoseconds in each of `ACTIVITIES`."""
    blocked: dict[int, dict[int, str]] = field(default_factory=dict)
    """For each blocked rank, those that it waits for, each with the reason."""
    needs_all: set[int] = field(default_factory=set)
    """The blocked ranks that send nothing until all of those have answered."""
    under_way: Counter[int] = field(default_factory=Counter)
    """Each rank's messages that have not arrived."""

    def add(self, kind: str, fields: Fields, text: str) -> None:
        match kind:
            case "calls":
                self.calls += fields["calls"]
            case "skipped":
                self.skipped[text] += fields["calls"]
            case "in_warmup":
                self.in_warmup[text] += fields["calls"]
            case "finished":
                self.finished[fields["rank"]] = fields["time"]
            case "spent":
                self.spent[fields["rank"]] = [fields[name] for name in ACTIVITIES]
            case "blocked":
                self.blocked.setdefault(fields["rank"], {})[fields["peer"]] = text
                if fields["needs_all"]:
                    self.needs_all.add(fields["rank"])
            case "under_way":
                self.under_way[fields["rank"]] += fields["messages"]
            case "collective":
                (self.ages if fields["is_open"] else self.collectives)[text].add_record(fields)
            case "timing":
                self.timings[text].add_record(fields)
            case _:
                raise unknown_record(kind)

    def figures(self) -> dict[str, Any]:
        all_ended = len(self.finished) == len(self.spent)
        return {
            "calls": self.calls,
            "skipped": {name: calls for name, calls in sorted(self.skipped.items()) if calls},
            "time_ns": {
                name: sum(times) / len(times) / 1000
                for name, *times in zip(ACTIVITIES, *self.spent.values(), strict=True)
                if times
            },
            "collectives": {
                name: self._collective(name)
                for name in sorted({*self.collectives, *self.ages, *self.in_warmup})
            },
            # A test that was cut off would lack its slowest iterations.
            **({"gpcnet": gpcnet_figures(self.timings)} if self.timings and all_ended else {}),
        }

    def _collective(self, name: str) -> dict[str, Any]:
        ended = self.collectives[name]
        return {
            "calls": ended.counts.total() + self.in_warmup[name],
            "latency_ns": ended.figures_ns(),
            "latency_bound_ns": ended.joined(self.ages[name]).figures_ns(),
        }

    def skipped_communication(self) -> list[str]:
        return sorted(name for name in self.skipped if _COMMUNICATES.fullmatch(name))

    def blocked_for_good(self, ranks: int) -> set[int]:
        """The ranks that wait for ranks which will never send again."""
        silent = {rank for rank in (*self.blocked, *self.finished) if not self.under_way[rank]}
        waiters = defaultdict(list)
        for rank, peers in self.blocked.items():
            for peer in peers:
                waiters[peer].append(rank)
        lacking = {rank: len(self.blocked[rank]) for rank in self.needs_all}
        may_send = [rank for rank in range(ranks) if rank not in silent]
        if may_send:
            may_send.append(_ANY_RANK)
        while may_send:
            for rank in silent.intersection(waiters[may_send.pop()]):
                lacking[rank] = lacking.get(rank, 1) - 1
                if not lacking[rank]:
                    silent.remove(rank)
                    may_send.append(rank)
        return silent.intersection(self.blocked)

    def explain_blocked(self, ranks: Collection[int]) -> list[str]:
        """Point-to-point calls first: a rank in a collective mostly waits for one of those."""

        def reason_of(rank: int) -> str:
            """The wait for a rank that is stuck too, if there is one."""
            waits = self.blocked[rank]
            return waits[max(waits, key=lambda peer: peer in ranks or peer in self.finished)]

        reasons = {rank: reason_of(rank) for rank in ranks}
        ordered = sorted(ranks, key=lambda rank: (" tag" not in reasons[rank], rank))
        lines = [f"  rank {rank} waits {reasons[rank]}" for rank in ordered[:_MOST_NAMED]]
        if unnamed := ordered[_MOST_NAMED:]:
            lines.append(f"  and {len(unnamed)} more ranks")
        if any("for a receive at" in reason for reason in reasons.values()):
            lines.append("  If the program relied on MPI to buffer its sends, raise eager_limit.")
        return lines
