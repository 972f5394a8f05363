"""Metrics and settings in words, and their values with units."""

import math
from collections.abc import Callable, Sequence

from lanner._report.overview import duration
from lanner._results.bounds import LowerBound
from lanner._results.metrics import SECTIONS, Metric

_FIGURES = {
    "accepted": "accepted load",
    "offered": "offered load",
    "accepted_gbps": "throughput",
    "own_gbps": "own throughput",
    "finish_ns": "finishing time",
    "iteration_ns": "iteration time",
    "one_way_ns": "one-way latency",
    "pair_gbps": "bandwidth per pair",
    "undelivered": "undelivered messages",
    "misrouted": "misrouted packets",
}
_ROUNDING = 1e-12
"""An interval of less than this share of its mean comes from floating-point arithmetic."""
_UNITS = {"gbps": "Gb/s", "ms": "ms", "bytes": "B"}
_SETTINGS = {"load": "offered load", "message": "message size", "mtu": "MTU", "kind": ""}
_TABLES = {"links": "link", "nic": "NIC"}


def figure_in_words(metric: Metric) -> str:
    """Such as "p99 latency", whoever's it is."""
    *tables, last = (
        _FIGURES.get(part, part.removesuffix("_ns").removesuffix("_ms").replace("_", " "))
        for part in metric.figure
    )
    if tables and metric.unit in ("ns", "ms"):
        return " ".join([last, *tables])
    return " ".join([*tables, last]).removeprefix("counters ")


def owner_in_words(metric: Metric) -> str:
    return f"{SECTIONS[metric.owner[0]]} {metric.owner[1]}" if metric.owner else "the run"


def metric_in_words(metric: Metric) -> str:
    return f"{figure_in_words(metric)} of {owner_in_words(metric)}"


def metric_axis_label(metric: Metric) -> str:
    """Times have their units on the ticks."""
    unit = _UNITS.get(metric.unit, "")
    if metric.unit == "share":
        unit = "share" if metric.figure == ("misrouted",) else "share of link rate"
    return capitalised(figure_in_words(metric)) + (f" ({unit})" if unit else "")


def formatter(metric: Metric) -> Callable[[float], str]:
    if metric.unit == "ns":
        return duration
    unit = f" {_UNITS[metric.unit]}" if metric.unit in _UNITS else ""

    def as_text(value: float) -> str:
        if metric.unit == "share":
            return f"{value:.4f}"
        return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}") + unit

    return as_text


def with_interval(
    as_text: Callable[[float], str], mean: float, ci95: float, lower_bound: bool = False
) -> str:
    if math.isnan(mean):
        return "-"
    spread = f" ± {as_text(float(f'{ci95:.2g}'))}" if ci95 > _ROUNDING * abs(mean) else ""
    return as_text(LowerBound(mean) if lower_bound else mean) + spread


def with_seed_count(text: str, seeds: int, of: int) -> str:
    """Marks a figure that only some of the seeds gave."""
    return f"{text} ({seeds} of {of} seeds)" if 0 < seeds < of else text


def setting_in_words(keys: str) -> str:
    """For an axis: job.mpi.load is "Offered load of job mpi (share of link rate)"."""
    paths = [key.split(".") for key in keys.split("+")]
    names = {path[-1] for path in paths}
    unit = " (share of link rate)" if names == {"load"} else ""
    if len(names) == 1 and all(path[0] == "job" and len(path) == 3 for path in paths):
        jobs = [path[1] for path in paths]
        whose = "each job" if "*" in jobs else f"job{'s' * (len(jobs) > 1)} {listed(jobs)}"
        name = names.pop()
        return capitalised(f"{_SETTINGS.get(name) or name.replace('_', ' ')} of {whose}{unit}")
    phrases = [
        " ".join([*(_TABLES.get(each, each) for each in tables), _SETTINGS.get(last, last)]).strip()
        for *tables, last in paths
    ]
    return capitalised(listed(phrases).replace("_", " ") + unit)


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def capitalised(text: str) -> str:
    is_percentile = text[:1] == "p" and text[1:2].isdigit()
    return text if is_percentile else text[:1].upper() + text[1:]
