"""Many runs as one table, and their means over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from scipy.special import stdtrit

from lanner._result import STUCK_STATUSES

FIGURES = (
    "offered",
    "accepted",
    "latency_mean_ns",
    "latency_p50_ns",
    "latency_p99_ns",
    "finish_ns",
)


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
                        **{
                            f"latency_{key}_ns": value for key, value in entry["latency_ns"].items()
                        },
                        "finish_ns": entry.get("finish_ns"),
                        "saturated": entry["saturated"],
                        "status": summary["status"],
                        "fingerprint": summary["fingerprint"],
                    }
                )
    table = pd.DataFrame(rows)
    return table.astype({column: float for column in table if str(column).endswith("_ns")})


def over_seeds(runs: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Means, and the half-widths of Student's 95% intervals. Saturated means in half the seeds."""
    groups = runs.groupby([*keys, "scope", "name"], sort=False)
    table = groups.size().to_frame("seeds")
    for name in FIGURES:
        table[name] = groups[name].mean()
        table[f"{name}_ci95"] = groups[name].sem() * stdtrit(groups[name].count() - 1, 0.975)
    table["saturated"] = groups["saturated"].mean() >= 0.5
    table["stuck"] = groups["status"].agg(
        lambda each: " ".join(sorted({*each} & {*STUCK_STATUSES}))
    )
    return table.reset_index()
