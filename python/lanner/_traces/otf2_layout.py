"""The ranks and communicators of an OTF2 trace, and what its conversion has to warn of."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import otf2

from lanner._traces.converted import Communicator


class Membership(NamedTuple):
    number: int
    """The communicator's position in `Layout.communicators`."""
    rank: int


class Layout:
    def __init__(self, trace: Any) -> None:
        known = trace.definitions
        groups = [each for each in known.groups if each.paradigm == otf2.Paradigm.MPI]
        everyone = [each for each in groups if each.group_type == otf2.GroupType.COMM_LOCATIONS]
        if not everyone or not everyone[0].members:
            raise ValueError("it has no MPI ranks")
        self.ticks_per_second = int(trace.timer_resolution) or 1
        self.names = {"outside any MPI call": 0}
        self.doubts: Counter[str] = Counter()
        self._rank_at = {each._ref: rank for rank, each in enumerate(everyone[0].members)}
        self.threads = self._threads(everyone[0].members, known.locations)
        """For each rank, the locations of its process."""
        self.communicators = [Communicator(rank, [rank]) for rank in self._rank_at.values()]
        """All communicators, starting with each rank's MPI_COMM_SELF."""
        self.peer_numbers: dict[int, dict[int, int]] = {}
        """By communicator, if its events name peers by rank in the job: their ranks in it."""
        self.memberships: dict[int, dict[int, Membership]] = {}
        """By OTF2's number of a communicator, and by rank in the job."""
        selves = {rank: Membership(rank, 0) for rank in self._rank_at.values()}
        for each in known.comms:
            if isinstance(each, otf2.definitions.InterComm):
                self.memberships[each._ref] = self._add([each.groupA, each.groupB])
            elif each.group.paradigm == otf2.Paradigm.MPI:
                is_self = each.group.group_type == otf2.GroupType.COMM_SELF
                self.memberships[each._ref] = selves if is_self else self._add([each.group])

    def warnings(self) -> list[str]:
        return [text.format(count) for text, count in self.doubts.items() if count]

    def _threads(self, mains: Sequence[Any], locations: Sequence[Any]) -> list[list[int]]:
        others = defaultdict(list)
        for each in locations:
            is_thread = each.type == otf2.LocationType.CPU_THREAD and each.number_of_events
            if is_thread and each._ref not in self._rank_at:
                others[each.group].append(each._ref)
        return [[main._ref, *others.pop(main.group, [])] for main in mains]

    def _add(self, groups: Sequence[Any]) -> dict[int, Membership]:
        """One group for a communicator, or two for an intercommunicator."""
        sides = [[self._rank_at[each._ref] for each in group.members] for group in groups]
        context = len(self.communicators)
        memberships: dict[int, Membership] = {}
        for local, peers, group in zip(sides, reversed(sides), reversed(groups), strict=True):
            number = len(self.communicators)
            if group.group_flags & otf2.GroupFlag.GLOBAL_MEMBERS:
                self.peer_numbers[number] = {member: n for n, member in enumerate(peers)}
            memberships |= {member: Membership(number, n) for n, member in enumerate(local)}
            self.communicators.append(Communicator(context, peers, len(local) * (len(sides) - 1)))
        return memberships
