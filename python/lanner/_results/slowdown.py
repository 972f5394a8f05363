"""A job's figures among other jobs, against its figures alone."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from lanner._results.bounds import LowerBound
from lanner._results.intervals import half_width
from lanner._results.metrics import Metric, Summary, stuck_in

FIGURES = {
    "time": ("finish_ns",),
    "latency": ("latency_ns", "mean"),
    "p99": ("latency_ns", "p99"),
    "throughput": ("accepted_gbps",),
}
COLUMNS = (
    *("slowdown", "slowdown_ci95", "lower_bound", "measure", "alone", "together"),
    *(f"{name}_{part}" for name in FIGURES for part in ("slowdown", "ci95", "lower_bound")),
    *("seeds", "saturated_alone", "saturated", "starved", "stuck"),
)


def is_finite(job: Mapping[str, Any]) -> bool:
    """Whether a summary's job has an end. The first release did not write `unfinished`."""
    return job.get("finish_ns") is not None or bool(job.get("unfinished"))


def ever_ends(job: str, runs: Iterable[Summary]) -> bool:
    """With some seeds, a finite job may create no message, and so have no end."""
    return any(is_finite(summary["jobs"][job]) for summary in runs)


def measure_of(job: str, runs: Sequence[Summary]) -> str:
    """What a job is judged by. A saturated job's latency would only tell the run's length."""
    if ever_ends(job, runs):
        return "time"
    entries = (summary["jobs"][job] for summary in runs)
    return "throughput" if any(e["saturated"] or e["suppressed"] for e in entries) else "latency"


def slowdown(
    job: str, start_ns: float, measure: str, alone: Sequence[Summary], together: Sequence[Summary]
) -> dict[str, Any]:
    """The `COLUMNS` for one job. Both lists have a run for each seed, in the same order."""
    row: dict[str, Any] = {"measure": measure}
    if measure == "time":
        alone, together = (
            [s for s in runs if is_finite(s["jobs"][job])] for runs in (alone, together)
        )
    # Link errors cost a job as many messages alone as among others, so they leave the ratio fair.
    skips = any(summary["jobs"][job]["suppressed"] for summary in (*alone, *together))
    for name, figure in FIGURES.items():
        metric = Metric(("jobs", job, *figure))
        read = metric.of if skips else metric.measured
        before, after = ([read(each) for each in runs] for runs in (alone, together))
        if name == "time":
            before, after = ([type(t)(max(0, t - start_ns)) for t in ts] for ts in (before, after))
        if name != "throughput":
            ratios = list(map(_ratio, after, before))
        else:
            # A finite job's runs have windows of different lengths.
            ratios = [math.nan] if measure == "time" else list(map(_ratio, before, after))
        values = pd.Series(ratios, dtype=float)
        mean, spread = values.mean(skipna=False), half_width(values)
        is_bound = any(isinstance(each, LowerBound) for each in ratios)
        row |= {f"{name}_slowdown": mean, f"{name}_ci95": spread, f"{name}_lower_bound": is_bound}
        if name == measure:
            row |= {"slowdown": mean, "slowdown_ci95": spread, "lower_bound": is_bound}
            row |= {"alone": sum(before) / len(before), "together": sum(after) / len(after)}
    row |= {
        "seeds": len(alone),
        "saturated_alone": any(summary["jobs"][job]["saturated"] for summary in alone),
        "saturated": any(summary["jobs"][job]["saturated"] for summary in together),
        "starved": any(summary["jobs"][job]["starved"] for summary in together),
        "stuck": stuck_in([*alone, *together]),
    }
    return {column: row[column] for column in COLUMNS}


def _ratio(numerator: float, denominator: float) -> float:
    """NaN if the denominator is only known by a bound, as the ratio could then be anything."""
    if isinstance(denominator, LowerBound):
        return math.nan
    if denominator == 0:
        return math.inf if numerator > 0 else math.nan
    return numerator / denominator
