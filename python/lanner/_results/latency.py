"""Latencies, as the engine's histograms give them. Times are in picoseconds."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

from lanner._results.record_file import Fields

_PERCENTILES = {"p50": 50, "p90": 90, "p99": 99}


@dataclass
class Latencies:
    counts: Counter[int] = field(default_factory=Counter)
    """The number of messages in each bucket, by the latency at its middle."""
    total: int = 0
    least: int = 2**63
    most: int = 0

    def add(self, other: "Latencies") -> None:
        self.counts.update(other.counts)
        self.total += other.total
        self.least = min(self.least, other.least)
        self.most = max(self.most, other.most)

    def add_record(self, fields: Fields) -> None:
        counts = Counter(dict(zip(fields.buckets[::2], fields.buckets[1::2], strict=True)))
        self.add(Latencies(counts, fields["total"], fields["least"], fields["most"]))

    def joined(self, other: "Latencies") -> "Latencies":
        both = Latencies()
        both.add(self)
        both.add(other)
        return both

    def buckets(self) -> list[tuple[int, int]]:
        return [(self._clamped(middle), count) for middle, count in sorted(self.counts.items())]

    def _clamped(self, middle: int) -> int:
        return min(max(middle, self.least), self.most)

    def figures_ns(self) -> dict[str, float | None]:
        count = self.counts.total()
        if count == 0:
            return dict.fromkeys(["min", "mean", *_PERCENTILES, "max"])
        figures = {"min": self.least, "mean": self.total / count}
        middles = sorted(self.counts)
        up_to = list(accumulate(100 * self.counts[middle] for middle in middles))
        for name, percent in _PERCENTILES.items():
            figures[name] = self._clamped(middles[bisect_left(up_to, count * percent)])
        figures["max"] = self.most
        return {name: picoseconds / 1000 for name, picoseconds in figures.items()}
