"""Many runs as one table, and their means over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from lanner._results.intervals import half_width
from lanner._results.metrics import stuck_among

_COUNTS = ("messages", "collective_messages", "lost_messages")
FIGURES = (
    "offered",
    "accepted",
    "latency_mean_ns",
    "latency_p50_ns",
    "latency_p99_ns",
    "finish_ns",
    "latency_bound_mean_ns",
    "latency_bound_p50_ns",
    "latency_bound_p99_ns",
    "undelivered",
    "accepted_gbps",
    "own_gbps",
    "network_latency_mean_ns",
    "network_latency_p99_ns",
    "network_latency_bound_mean_ns",
    "network_latency_bound_p99_ns",
    "suppressed",
    *_COUNTS,
)
_FLAGS = ("saturated", "starved", "unfinished")


def tidy(points: Iterable[tuple[Mapping[str, Any], Mapping[str, Any]]]) -> pd.DataFrame:
    """For pairs of labels and summary: a row for each job, and for each class that has jobs."""
    rows = []
    for labels, summary in points:
        for scope, section in (("class", "classes"), ("job", "jobs")):
            for name, entry in summary[section].items():
                if entry["senders"] == 0:
                    continue
                rows.append(
                    {
                        **labels,
                        "seed": summary["seed"],
                        "scope": scope,
                        "name": name,
                        **{key: entry[key] for key in ("offered", "accepted", "messages", "bytes")},
                        **_latencies(entry, "latency"),
                        "finish_ns": entry.get("finish_ns"),
                        "saturated": entry["saturated"],
                        "status": summary["status"],
                        "fingerprint": summary["fingerprint"],
                        **_latencies(entry, "latency_bound"),
                        **{
                            key: entry.get(key)
                            for key in ("undelivered", "accepted_gbps", "own_gbps", *_FLAGS)
                        },
                        **_latencies(entry, "network_latency"),
                        **_latencies(entry, "network_latency_bound"),
                        "suppressed": entry["suppressed"],
                        **{key: entry[key] for key in _COUNTS},
                    }
                )
    table = pd.DataFrame(rows)
    return table.astype({name: float for name in table if str(name).endswith(("_ns", "_gbps"))})


def _latencies(entry: Mapping[str, Any], key: str) -> dict[str, float | None]:
    return {f"{key}_{figure}_ns": value for figure, value in entry[f"{key}_ns"].items()}


def over_seeds(runs: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Means, the half-widths of Student's 95% intervals, and how many seeds gave each figure."""
    groups = runs.groupby([*keys, "scope", "name"], sort=False)
    table = groups.size().to_frame("seeds")
    for name in FIGURES:
        table[name] = groups[name].mean()
        table[f"{name}_ci95"] = groups[name].agg(half_width)
        table[f"{name}_seeds"] = groups[name].count()
    for flag in _FLAGS:
        table[f"{flag}_seeds"] = groups[flag].sum()
    table["saturated"] = groups["saturated"].mean() >= 0.5
    table["starved"] = groups["starved"].any()
    table["stuck"] = groups["status"].agg(stuck_among)
    return table.reset_index()
