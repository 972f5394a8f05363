"""What the ranks of an MPI job did, merged from the records of all regions."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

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
    collectives: dict[str, tuple[int, int, int, int]] = field(default_factory=dict)
    """Calls, and the sum, the least and the most of their latencies."""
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
        else:
            calls, total, least, most = numbers
            old = self.collectives.get(text, (0, 0, least, most))
            self.collectives[text] = (
                old[0] + calls,
                old[1] + total,
                min(old[2], least),
                max(old[3], most),
            )

    def figures(self) -> dict[str, Any]:
        return {
            "calls": self.calls,
            "skipped": {name: calls for name, calls in sorted(self.skipped.items()) if calls},
            "collectives": {
                name: {
                    "calls": calls,
                    "latency_ns": {
                        "min": least / 1000,
                        "mean": total / calls / 1000,
                        "max": most / 1000,
                    },
                }
                for name, (calls, total, least, most) in sorted(self.collectives.items())
            },
        }

    def skipped_communication(self) -> list[str]:
        return sorted(name for name in self.skipped if _COMMUNICATES.fullmatch(name))

    def explain_blocked(self) -> list[str]:
        """Point-to-point calls first: a rank in a collective mostly waits for one of those."""
        ordered = sorted(self.blocked, key=lambda rank: (" tag" not in self.blocked[rank], rank))
        lines = [f"  rank {rank} waits {self.blocked[rank]}" for rank in ordered[:_MOST_NAMED]]
        return lines + [f"  and {len(ordered) - _MOST_NAMED} more ranks"] * (
            len(ordered) > _MOST_NAMED
        )
