"""A limit on a metric, such as classes.mpi.latency_ns.p99<5us, and how far a run is from it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lanner._base import units
from lanner._base.errors import InputError, show
from lanner._results.bounds import LowerBound, has_backlog, has_gaps
from lanner._results.metrics import Metric, Summary, stuck_in

_TARGET = re.compile(r"(.+?)\s*([<>]=?)\s*([^<>]+)")
# For a metric's unit: the kind of quantity, and how many of its least units make one.
_QUANTITIES = {
    "ns": ("time", 10**3),
    "ms": ("time", 10**9),
    "gbps": ("bandwidth", 10**9),
    "bytes": ("size", 1),
}
_LEAST_MISS = 1e-9
_MISS_IF_GROWING = 0.5


def split_target(text: str) -> tuple[str, str, str]:
    """The key, the comparison and the limit."""
    match = _TARGET.fullmatch(text.strip())
    if match is None:
        raise InputError(
            f"--target {text}: write KEY<VALUE or KEY>VALUE in quotes, which keep it from the "
            "shell, such as 'classes.mpi.latency_ns.p99<5us'"
        )
    return match[1], match[2], match[3]


@dataclass(frozen=True)
class Target:
    metric: Metric
    comparison: str
    limit: float
    """In the metric's own unit."""
    text: str

    @staticmethod
    def of(metric: Metric, comparison: str, limit: str) -> "Target":
        text = f"{metric}{comparison}{limit}"
        return Target(metric, comparison, _number(text, limit, metric.unit), text)

    @property
    def is_ceiling(self) -> bool:
        return self.comparison.startswith("<")

    def value(self, summary: Summary) -> float:
        """A latency counts the messages that had not arrived, however few."""
        shown = self.metric.of(summary)
        if not self.metric.is_latency:
            return shown
        *owner, table, figure = self.metric.path
        bound = Metric((*owner, table.replace("latency_ns", "latency_bound_ns"), figure))
        return bound.of(summary) if bound.of(summary) > shown and figure != "min" else shown

    def miss(self, summary: Summary) -> float:
        """From -1 to 1: above 0 if the run misses the target, and below if it has room to spare."""
        value = float(self.value(summary))
        if math.isnan(value) or stuck_in([summary]):
            return 1.0
        excess = (value - self.limit) / (abs(value) + abs(self.limit) or 1)
        miss = excess if self.is_ceiling else -excess
        if self.is_ceiling and self.keeps_growing(summary):
            return max(miss, _MISS_IF_GROWING)
        return _LEAST_MISS if miss == 0 and "=" not in self.comparison else miss

    def keeps_growing(self, summary: Summary) -> bool:
        """Whether a longer run would raise the figure, so that no ceiling on it holds."""
        metric, entry = self.metric, self.metric.entry(summary)
        if not metric.is_latency:
            return isinstance(metric.of(summary), LowerBound)
        if metric.figure[0].startswith("network"):
            return bool(entry.get("starved"))
        flags = entry.get("saturated") or entry.get("suppressed")
        return bool(flags or has_backlog(entry) or has_gaps(entry))


def starved_jobs(summary: Summary) -> list[str]:
    return [name for name, job in summary["jobs"].items() if job["starved"]]


def total_miss(targets: Sequence[Target], summary: Summary) -> float:
    """The sum of the misses, and 1 if a job starves. With none, minus the least room to spare."""
    misses = [target.miss(summary) for target in targets] + [1.0] * bool(starved_jobs(summary))
    return sum(miss for miss in misses if miss > 0) or max(misses)


def _number(target: str, text: str, unit: str) -> float:
    if re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", text):
        return float(text)
    if unit == "share" and re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*%", text):
        return float(text[:-1]) / 100
    if unit not in _QUANTITIES:
        raise InputError(f"--target {target}: {show(text)} is not a number; write one, as in 0.3")
    kind, scale = _QUANTITIES[unit]
    if (value := units.parse(text, kind)) is None or value < 0:
        raise InputError(
            f"--target {target}: {show(text)} is not a {kind}; write it as {units.EXAMPLES[kind]}"
        )
    return float(value / scale)
