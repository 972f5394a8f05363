"""How designs differ from the first of them, in their settings and in their figures."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from lanner._base.declarations import LINK_KINDS
from lanner._base.units import value_of
from lanner._results.intervals import half_width_of_difference
from lanner._results.metrics import Metric, Summary, metric_means
from lanner._results.slowdown import is_finite

INPUT_FILES = "contents of input files"
_NOTICEABLE = 0.01
_OTHER_CLASSES = ("collective_class", "small_class", "congestor_class")


def default_metrics(summaries: Sequence[Summary]) -> list[Metric]:
    """Each finite job's finishing time, the others' throughput, and the latencies."""
    jobs = [pair for summary in summaries for pair in _enabled_jobs(summary)]
    designs = Counter(name for name, _ in jobs)
    late = {name for summary in summaries for name in _late_jobs(summary)}
    finite = [(name, job) for name, job in jobs if is_finite(job)]
    paths: list[tuple[str, ...]] = [("jobs", name, "finish_ns") for name, _ in finite]
    paths += [
        ("jobs", name, "own_gbps") for name, job in finite if job.get("unfinished") or name in late
    ]
    paths += [("jobs", name, "lost_messages") for name, job in jobs if job.get("lost_messages")]
    has_end = dict(finite).keys()
    uses = [(name, _classes_of(name, s)) for s in summaries for name, _ in _enabled_jobs(s)]
    moved = _moved_jobs(summaries)
    in_one = {name for name, count in designs.items() if count == 1}
    # A class with no job in common has only had its jobs renamed.
    shared = {each for name, use in uses if name not in in_one for each in use}
    moved |= {n for n, use in uses if designs[n] < len(summaries) and shared & use}
    # The bytes that these send in the window tell of its length, and not of their speed.
    part_time = {*has_end, *late} if len({s["window_ns"] for s in summaries}) > 1 else has_end
    classes = (n for summary in summaries for n, e in summary["classes"].items() if e["senders"])
    for name in dict.fromkeys(classes):
        members = [member for member, use in uses if name in use]
        steady = [member for member in members if member not in part_time]
        # A class that a job joins or leaves holds different traffic in each design.
        owners = [("jobs", each) for each in members] if moved & {*members} else [("classes", name)]
        senders = owners if steady and steady == members else [("jobs", each) for each in steady]
        paths += [(*owner, "accepted_gbps") for owner in senders]
        paths += [(*owner, "latency_ns", figure) for owner in owners for figure in ("mean", "p99")]
    comparable = [path for path in paths if path[0] != "jobs" or path[1] not in in_one]
    return [Metric(path) for path in dict.fromkeys(comparable or paths)]


def _enabled_jobs(summary: Summary) -> Iterator[tuple[str, Mapping[str, Any]]]:
    tables = summary["experiment"].get("job", {})
    return (
        (name, job)
        for name, job in summary["jobs"].items()
        if tables.get(name, {}).get("enabled", True)
    )


def _classes_of(job: str, summary: Summary) -> set[str]:
    table = _table_of(job, summary)
    return {summary["jobs"][job]["class"], *(table[key] for key in _OTHER_CLASSES if key in table)}


def _table_of(job: str, summary: Summary) -> dict[str, Any]:
    return dict(summary["experiment"].get("job", {}).get(job, {}))


def _moved_jobs(summaries: Sequence[Summary]) -> set[str]:
    """Those whose messages may not go in the same classes in every design."""
    first: dict[str, object] = {}
    moved = set()
    for summary in summaries:
        for job, _ in _enabled_jobs(summary):
            classes = _classes_of(job, summary)
            # Sizes, limits and algorithms all decide how a job divides among several classes.
            division = classes if len(classes) == 1 else _table_of(job, summary)
            if first.setdefault(job, division) != division:
                moved.add(job)
    return moved


def _late_jobs(summary: Summary) -> Iterator[str]:
    """Those that miss a noticeable part of the window."""
    latest_ns = summary["end_ns"] - (1 - _NOTICEABLE) * summary["window_ns"]
    for name, table in summary["experiment"].get("job", {}).items():
        if value_of(table.get("start", "0ns"), "time") > 1000 * latest_ns:
            yield name


def side_by_side(runs: Mapping[str, Sequence[Summary]], metrics: Sequence[Metric]) -> pd.DataFrame:
    """A row for each metric and design. `runs` has each design's summaries, one for each seed."""
    rows = []
    for metric in metrics:
        means = {name: metric_means(summaries, metric) for name, summaries in runs.items()}
        values = {name: {each["seed"]: metric.of(each) for each in runs[name]} for name in runs}
        first = next(iter(runs))
        for name, own in means.items():
            row = {"design": name, **own}
            if name == first:
                row |= {"difference": math.nan, "difference_ci95": math.nan, "verdict": "baseline"}
            else:
                spread = half_width_of_difference(values[first], values[name])
                row |= {"difference": own["mean"] - means[first]["mean"], "difference_ci95": spread}
                wide = half_width_of_difference(values[first], values[name], len(metrics))
                row["verdict"] = _verdict(metric, means[first], own, spread, wide)
            rows.append(row)
    return pd.DataFrame(rows)


def _verdict(
    metric: Metric, base: Mapping[str, Any], own: Mapping[str, Any], spread: float, wide: float
) -> str:
    """`wide` is the `spread` that allows for how many metrics are compared."""
    difference = own["mean"] - base["mean"]
    # A lower bound can show that a figure is the larger one, but never that it is the smaller.
    smaller = base if difference > 0 else own
    if math.isnan(difference) or base["stuck"] or own["stuck"] or smaller["lower_bound"]:
        return "unknown"
    if difference == 0 and not spread > 0:
        return "unknown" if base["lower_bound"] else "equal"
    if math.isnan(spread):
        return "one seed"
    if abs(difference) <= spread:
        return "unknown" if base["lower_bound"] or own["lower_bound"] else "within noise"
    if abs(difference) <= wide:
        return "borderline"
    if metric.sense == 0:
        return "higher" if difference > 0 else "lower"
    return "better" if difference * metric.sense > 0 else "worse"


def differing_settings(
    summaries: Mapping[str, Summary], stamps: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    """A row for each design and each setting that differs. `stamps` hash the designs' files."""
    designs = {name: _settings(summary) for name, summary in summaries.items()}
    keys = dict.fromkeys(key for settings in designs.values() for key in settings)
    columns = {key: [settings.get(key, "") for settings in designs.values()] for key in keys}
    differing = {key: values for key, values in columns.items() if len(set(values)) > 1}
    for kind in LINK_KINDS:
        for key in [key for key in differing if key.startswith(f"links.{kind}.")]:
            if differing[key] == differing.get(key.replace(f".{kind}.", ".")):
                del differing[key]
    orders = [list(summary["jobs"]) for summary in summaries.values()]
    if any(_common(order, orders[0]) != _common(orders[0], order) for order in orders):
        differing["order of the jobs"] = list(map(", ".join, orders))
    contents = {tuple(each) for each in stamps.values() if each}
    if len(contents) == 1 and all(map(stamps.get, designs)):
        # Experiments in different folders reach the same file by different paths.
        differing = {k: v for k, v in differing.items() if "" in v or not k.endswith(".path")}
    if len(contents) > 1:
        differing[INPUT_FILES] = [
            " ".join(stamp[-6:] for stamp in stamps.get(name, ())) for name in designs
        ]
    rows = [
        (key, name, value)
        for key, values in differing.items()
        for name, value in zip(designs, values, strict=True)
    ]
    return pd.DataFrame(rows, columns=["setting", "design", "value"])


def _common(names: Sequence[str], others: Sequence[str]) -> list[str]:
    return [*filter({*others}.__contains__, names)]


def _settings(summary: Summary) -> dict[str, str]:
    plugins = (f"{each['name']} {each['sha256'][:6]}" for each in summary.get("plugins", ()))
    built_from = {"Lanner's version": summary["version"], "plug-ins": ", ".join(plugins)}
    # Results from before a job could be disabled do not list that key.
    enabled = [f"job.{name}.enabled" for name in summary["experiment"].get("job", ())]
    settings = dict(_leaves(summary["experiment"], ""))
    return settings | {key: "true" for key in enabled if key not in settings} | built_from


def _leaves(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            # 1 and 1.0 are the same setting.
            plain = int(value) if isinstance(value, float) and value.is_integer() else value
            text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
            yield prefix + name, text
