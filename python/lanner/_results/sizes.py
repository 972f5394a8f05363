"""What became of a job's messages, by their size. Times are in picoseconds."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from lanner._results.latency import Latencies
from lanner._results.record_file import Fields

_SUMS = ("bytes", "created", "ended", "created_sum", "ended_created_sum")


class SizeBins:
    """Each bin goes by the largest size in it."""

    def __init__(self) -> None:
        self._sums: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._latencies: defaultdict[int, Latencies] = defaultdict(Latencies)

    def add(self, fields: Fields) -> None:
        self._latencies[fields["largest"]].add_record(fields)
        self._sums[fields["largest"]].update({name: fields[name] for name in _SUMS})

    def mean_by_bytes(self) -> float:
        """The mean size of the message that a byte is in; each counts as its bin's largest."""
        weights = {largest: largest * sums["created"] for largest, sums in self._sums.items()}
        return sum(size * weight for size, weight in weights.items()) / max(
            1, sum(weights.values())
        )

    def rows(self, end: int) -> Iterator[tuple[float | None, ...]]:
        """The figures of by_size.csv, for the bins in which a message was created."""
        for largest, sums in sorted(self._sums.items()):
            if not sums["created"]:
                continue
            latencies = self._latencies[largest]
            messages, undelivered = latencies.counts.total(), sums["created"] - sums["ended"]
            ages = max(0, undelivered * end - sums["created_sum"] + sums["ended_created_sum"])
            both = messages + undelivered
            yield (
                largest,
                sums["bytes"] / messages if messages else math.nan,
                messages,
                undelivered,
                *latencies.figures_ns().values(),
                (latencies.total + ages) / both / 1000 if both else math.nan,
            )
