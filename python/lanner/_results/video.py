"""What the streams of a video job did, merged from the records of all regions."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lanner._results.record_file import Fields

_CONNECTIONS = ("attempted", "established", "dropped", "refused")


class Stream(NamedTuple):
    number: int
    source: int
    destination: int
    intervals: int
    total: int
    total_of_squares: int


@dataclass
class Streams:
    connections: Counter[str] = field(default_factory=Counter)
    streams: list[Stream] = field(default_factory=list)
    last_established: int = 0
    """When the last circuit was set up, in picoseconds."""

    def add(self, kind: str, fields: Fields) -> None:
        if kind == "stream":
            self.streams.append(Stream(*(fields[name] for name in Stream._fields)))
        else:
            counts = (*_CONNECTIONS, "abandoned", "diverted")
            self.connections.update({name: fields[name] for name in counts})
            self.last_established = max(self.last_established, fields["last_established"])

    def figures(self) -> dict[str, Any]:
        return {
            "connections": {name: self.connections[name] for name in _CONNECTIONS},
            "frame_interval_ms": dict(
                zip(("mean", "std"), _mean_and_std(self.streams), strict=True)
            ),
        }

    def rows(self) -> Iterator[tuple[float | None, ...]]:
        for each in sorted(self.streams):
            yield *each[:4], *_mean_and_std([each])


def _mean_and_std(streams: Sequence[Stream]) -> tuple[float | None, float | None]:
    """The mean and standard deviation of the intervals between frames, in milliseconds."""
    count = sum(each.intervals for each in streams)
    if count == 0:
        return None, None
    total = sum(each.total for each in streams)
    squares = sum(each.total_of_squares for each in streams)
    return total / count / 1e9, math.sqrt(count * squares - total**2) / count / 1e9
