"""Which latency to show: that of the messages that arrived, or a bound that counts the rest."""

import math
from collections.abc import Mapping
from typing import Any

_MATERIAL = 1.05

NOTE = "≥ marks a lower bound: messages that had not arrived count at their age."


class LowerBound(float):
    """A figure that is formatted with its mark."""

    def __format__(self, spec: str) -> str:
        return f"≥{float(self):{spec}}"

    def __truediv__(self, other: float) -> float:
        quotient = float(self) / other
        return quotient if isinstance(other, LowerBound) else LowerBound(quotient)


def latency_of(entry: Mapping[str, Any], figure: str) -> float:
    """The latency to show for a summary's job, class or collective; NaN without messages."""
    measured, bound = (entry.get(key, {}).get(figure) for key in ("latency_ns", "latency_bound_ns"))
    return _shown(measured, bound, has_backlog(entry))


def has_backlog(entry: Mapping[str, Any]) -> bool:
    """Whether a longer run would raise the latency of a summary's job or class."""
    return _has_backlog(entry, entry.get("saturated"), entry.get("unfinished"))


def _has_backlog(figures: Mapping[Any, Any], saturated: object, unfinished: object) -> bool:
    undelivered = figures.get("undelivered", 0)
    is_far_behind = undelivered > (_MATERIAL - 1) * _arrived(figures)
    return bool((saturated and undelivered) or (unfinished and is_far_behind))


def has_gaps(figures: Mapping[Any, Any]) -> bool:
    """Whether so many messages were skipped or lost that times look better for their absence."""
    missing = figures.get("suppressed", 0) + figures.get("lost_messages", 0)
    return bool(missing > (_MATERIAL - 1) * _arrived(figures))


def _arrived(figures: Mapping[Any, Any]) -> float:
    return float(figures.get("messages", 0) + figures.get("collective_messages", 0))


def network_latency_of(entry: Mapping[str, Any], figure: str) -> float:
    """The network latency to show for a job or class. It keeps growing only under starvation."""
    keys = ("network_latency_ns", "network_latency_bound_ns")
    measured, bound = (entry.get(key, {}).get(figure) for key in keys)
    return _shown(measured, bound, bool(entry.get("starved")) and bound != measured)


def is_bounded(entry: Mapping[str, Any]) -> bool:
    return any(isinstance(latency_of(entry, each), LowerBound) for each in ("mean", "p99", "max"))


def mean_latency_of(row: Mapping[Any, Any], figure: str) -> float:
    """The latency to show for a row of a sweep's means."""
    measured, bound = (row[f"{key}_{figure}_ns"] for key in ("latency", "latency_bound"))
    return _shown(
        measured, bound, _has_backlog(row, row["saturated_seeds"], row["unfinished_seeds"])
    )


def mean_network_latency_of(row: Mapping[Any, Any]) -> float:
    """The network latency to show for a row of a sweep's means."""
    measured, bound = row["network_latency_mean_ns"], row["network_latency_bound_mean_ns"]
    return _shown(measured, bound, bool(row["starved"]) and bound != measured)


def _shown(measured: float | None, bound: float | None, keeps_growing: bool) -> float:
    measured, bound = (math.nan if each is None else each for each in (measured, bound))
    if math.isnan(bound):
        return measured
    if math.isnan(measured) or bound > _MATERIAL * measured:
        return LowerBound(bound)
    # Young messages can pull the bound down, and a figure must not improve by them either.
    return LowerBound(max(measured, bound)) if keeps_growing else measured
