"""What the ranks of an MPI job did, merged from the records of all regions."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lanner._latency import Latencies

# Skipped calls of these kinds would have moved data or made a rank wait.
_COMMUNICATES = re.compile(
    r"MPI_(Put|Get|Accumulate|Intercomm_.*|Comm_(spawn|connect|accept).*|Win_(fence|lock.*)"
    r"|File_i?(read|write).*|I?.?(send|recv|Send|Recv).*|I?(barrier|bcast|all.*|reduce.*|scan"
    r"|gatherv?|scatterv?|neighbor_.*))",
    re.IGNORECASE,
)
_MOST_NAMED = 8


@dataclass
class Ranks:
    calls: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    collectives: defaultdict[str, Latencies] = field(default_factory=lambda: defaultdict(Latencies))
    finished: dict[int, int] = field(default_factory=dict)
    blocked: dict[int, str] = field(default_factory=dict)

    def add(self, word: str, numbers: Sequence[int], text: str) -> None:
        if word == "calls":
            self.calls += numbers[0]
        elif word == "skipped":
            self.skipped[text] += numbers[0]
        elif word == "finished":
            self.finished[numbers[0]] = numbers[1]
        elif word == "blocked":
            self.blocked[numbers[0]] = text
        elif word == "collective":
            self.collectives[text].add(Latencies(Counter(), *numbers))
        else:
            self.collectives[text].counts[numbers[0]] += numbers[1]

    def figures(self) -> dict[str, Any]:
        return {
            "calls": self.calls,
            "skipped": {name: calls for name, calls in sorted(self.skipped.items()) if calls},
            "collectives": {
                name: {"calls": each.counts.total(), "latency_ns": each.figures_ns()}
                for name, each in sorted(self.collectives.items())
            },
        }

    def skipped_communication(self) -> list[str]:
        return sorted(name for name in self.skipped if _COMMUNICATES.fullmatch(name))

    def explain_blocked(self) -> list[str]:
        """Point-to-point calls first: a rank in a collective mostly waits for one of those."""
        ordered = sorted(self.blocked, key=lambda rank: (" tag" not in self.blocked[rank], rank))
        lines = [f"  rank {rank} waits {self.blocked[rank]}" for rank in ordered[:_MOST_NAMED]]
        if unnamed := ordered[_MOST_NAMED:]:
            lines.append(f"  and {len(unnamed)} more ranks")
        return lines
