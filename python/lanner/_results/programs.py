"""What the ranks of an MPI job did, merged from the records of all regions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lanner._results.gpcnet import gpcnet_figures
from lanner._results.latency import Latencies
from lanner._results.record_file import Fields, unknown_record

# Skipped calls of these kinds would have moved data or made a rank wait.
_COMMUNICATES = re.compile(
    r"MPI_(R?(Put|Get|(Get_)?Accumulate)|Fetch_and_op|Compare_and_swap"
    r"|Intercomm_.*|Comm_(spawn|connect|accept).*|Win_(fence|lock.*|wait|start|test)"
    r"|File_(open|close|sync|set_view|i?(read|write).*)|I?.?(send|recv).*"
    r"|I?(barrier|bcast|all(gather|reduce|toall)|reduce(?!_local)|(ex)?scan|gather|scatter"
    r"|neighbor_).*)",
    re.IGNORECASE,
)
ACTIVITIES = ("compute", "point_to_point", "collective")


def communicating(functions: Iterable[str]) -> list[str]:
    return sorted(name for name in functions if _COMMUNICATES.fullmatch(name))


class RankWait(NamedTuple):
    peer: int
    """Negative for any rank."""
    is_of_collective: bool
    reason: str
    """Empty for a nonblocking collective's wait, which does not hold up the rank's call."""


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
    blocked: dict[int, list[RankWait]] = field(default_factory=dict)
    """For each rank whose call was held up at the end, all that it waited for."""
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
                wait = RankWait(fields["peer"], bool(fields["of_collective"]), text)
                self.blocked.setdefault(fields["rank"], []).append(wait)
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
            "collectives": {name: self._collective(name) for name in self.called_collectives()},
            # A test that was cut off would lack its slowest iterations.
            **({"gpcnet": gpcnet_figures(self.timings)} if self.timings and all_ended else {}),
        }

    def called_collectives(self) -> list[str]:
        return sorted({*self.collectives, *self.ages, *self.in_warmup})

    def _collective(self, name: str) -> dict[str, Any]:
        ended = self.collectives[name]
        return {
            "calls": ended.counts.total() + self.in_warmup[name],
            "latency_ns": ended.figures_ns(),
            "latency_bound_ns": ended.joined(self.ages[name]).figures_ns(),
        }

    def skipped_communication(self) -> list[str]:
        return communicating(self.skipped)
