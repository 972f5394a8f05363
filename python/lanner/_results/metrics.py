"""Figures that a user names by their path in summary.json, such as classes.mpi.latency_ns.p99."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lanner._base.errors import InputError, show, suggest
from lanner._results.bounds import LowerBound, has_gaps, latency_of, network_latency_of
from lanner._results.data import STUCK_STATUSES
from lanner._results.intervals import half_width

Summary = Mapping[str, Any]

SECTIONS = {
    "classes": "class",
    "traffic_classes": "traffic class",
    "vfabrics": "vFabric",
    "jobs": "job",
}
MEANS_COLUMNS = ("metric", "seeds", "mean", "ci95", "lower_bound", "saturated", "starved", "stuck")
_PART = re.compile(r'"((?:[^"\\]|\\.)*)"|([^.]+)')
_AS_IN_CSV = re.compile(r"(\w+)_(min|mean|p\d\d|max|std)_(ns|ms)$")
# A summary lists these only once they have occurred.
_SPARSE = ("counters", "collectives", "skipped")


@dataclass(frozen=True)
class Metric:
    path: tuple[str, ...]

    @staticmethod
    def named(key: str) -> "Metric":
        """A name that has a dot in it is quoted."""
        parts = _PART.findall(key)
        return Metric(tuple(re.sub(r"\\(.)", r"\1", quoted) or bare for quoted, bare in parts))

    def __str__(self) -> str:
        return ".".join(
            json.dumps(part, ensure_ascii=False) if re.search(r'[."]', part) else part
            for part in self.path
        )

    @property
    def owner(self) -> tuple[str, ...]:
        """The section and the name of its class or job; empty for a figure of the whole run."""
        return self.path[:2] if self.path[0] in SECTIONS else ()

    @property
    def figure(self) -> tuple[str, ...]:
        return self.path[len(self.owner) :]

    @property
    def unit(self) -> str:
        """One of ns, ms, gbps, bytes and share, or empty for a count."""
        if self.figure[-1] in ("offered", "accepted", "misrouted"):
            return "share"
        suffixes = (part.rpartition("_")[2] for part in self.figure)
        return next((each for each in suffixes if each in ("ns", "ms", "gbps", "bytes")), "")

    @property
    def is_latency(self) -> bool:
        return len(self.path) > 1 and self.path[-2].endswith(("latency_ns", "latency_bound_ns"))

    @property
    def sense(self) -> int:
        """1 if more is better, -1 if less is, and 0 if that depends."""
        if self.figure[0] == "gpcnet":
            return 1 if self.unit == "gbps" else -1
        if self.figure[-1] in ("accepted", "accepted_gbps", "own_gbps", "pair_gbps"):
            return 1
        is_loss = self.figure[-1] in ("undelivered", "lost_messages", "suppressed", "dropped")
        is_duration = self.figure in (("finish_ns",), ("iteration_ns",), ("one_way_ns",))
        return -1 if is_loss or is_duration or self.is_latency else 0

    def entry(self, summary: Summary) -> Mapping[str, Any]:
        """The figures of its class or job."""
        return _at(summary, self.owner) or {}

    def is_in(self, summary: Summary) -> bool:
        return self.path[-1] in (_at(summary, self.path[:-1]) or {})

    def of(self, summary: Summary) -> float:
        """NaN if the run has no such figure, and a `LowerBound` if messages are missing from it."""
        value = self.measured(summary)
        is_time = self.figure[0] in ("finish_ns", "latency_ns", "latency_bound_ns")
        is_flattered = is_time and self.figure[-1] != "min" and has_gaps(self.entry(summary))
        return LowerBound(value) if is_flattered and not math.isnan(value) else value

    def measured(self, summary: Summary) -> float:
        """The same, but messages that were skipped or lost do not make it a bound."""
        table = _at(summary, self.path[:-1])
        value = (table or {}).get(self.path[-1])
        if self.is_latency and table is not None and self.path[-1] != "min":
            read = network_latency_of if self.path[-2].startswith("network") else latency_of
            shown = read(_at(summary, self.path[:-2]), self.path[-1])
            if "bound" not in self.path[-2] or value is None:
                return shown
            return LowerBound(value) if isinstance(shown, LowerBound) else float(value)
        if self.figure == ("finish_ns",) and self.entry(summary).get("unfinished"):
            return LowerBound(summary["end_ns"])
        if value is None:
            return 0.0 if table is not None and self.figure[0] == "counters" else math.nan
        return float(value)


def _at(table: Any, path: Iterable[str]) -> Any:
    for part in path:
        table = table.get(part) if isinstance(table, Mapping) else None
    return table


def find_metrics(key: str, summaries: Sequence[Summary]) -> list[Metric]:
    """The metrics that a key names in any of these runs.

    A * stands for every class or job. So does a figure alone, such as latency_ns.p99.
    """
    parts = list(Metric.named(_AS_IN_CSV.sub(r"\1_\3.\2", key.strip())).path)
    if not parts:
        raise InputError('"" is not a metric; write a path such as classes.mpi.latency_ns.p99')
    known: dict[str, list[str]] = {name: [] for summary in summaries for name in summary}
    for section in ("classes", "jobs"):
        for entry in (entry for summary in summaries for entry in summary[section].values()):
            known |= {name: [section, "*"] for name in entry if name not in known}
    if parts[0] not in known:
        raise InputError(f"{key}: summary.json has no {show(parts[0])}; {suggest(parts[0], known)}")
    parts = [*known[parts[0]], *parts]
    found: dict[Metric, None] = {}
    misses: list[tuple[int, str]] = []
    for summary in summaries:
        found |= dict.fromkeys(map(Metric, _walk(summary, parts, (), misses)))
    if not found:
        reason = max(misses, key=lambda miss: miss[0], default=(0, "nothing has this figure"))[1]
        raise InputError(f"{key}: {reason}")
    return list(found)


def _walk(
    node: Any, rest: Sequence[str], path: tuple[str, ...], misses: list[tuple[int, str]]
) -> Iterator[tuple[str, ...]]:
    if not rest:
        if node is None or isinstance(node, int | float):
            yield path
        elif isinstance(node, Mapping) and node:
            misses.append((len(path), f"is a table; add one of {', '.join(node)}"))
        else:
            misses.append((len(path), "is not a number; name a figure of summary.json"))
    elif not isinstance(node, Mapping):
        misses.append((len(path), f"{path[-1]} is not a table; end the key there"))
    elif rest[0] == "*" and "*" not in node:
        for name, child in node.items():
            if not isinstance(child, Mapping) or child.get("senders") != 0:
                yield from _walk(child, rest[1:], (*path, name), misses)
    elif rest[0] in node:
        yield from _walk(node[rest[0]], rest[1:], (*path, rest[0]), misses)
    elif path and path[-1] in _SPARSE and path[:-1] not in [(each,) for each in SECTIONS]:
        yield (*path, *rest)
    else:
        where = ".".join(path)
        misses.append((len(path), f"{where} has no {show(rest[0])}; {suggest(rest[0], node)}"))


def metric_means(summaries: Sequence[Summary], metric: Metric) -> dict[str, Any]:
    """The `MEANS_COLUMNS` of runs that differ only in their seeds."""
    values = [metric.of(summary) for summary in summaries]
    known = pd.Series(values, dtype=float).dropna()
    # The seeds with which a job did not finish are its slowest, so the rest have no fair mean.
    lacking = (each for each, value in zip(summaries, values, strict=True) if math.isnan(value))
    if any(metric.entry(summary).get("unfinished") for summary in lacking):
        known = known[:0]
    return {
        "metric": str(metric),
        "seeds": len(known),
        "mean": known.mean(),
        "ci95": half_width(known),
        "lower_bound": any(isinstance(value, LowerBound) for value in values),
        **{
            flag: any(metric.entry(summary).get(flag) for summary in summaries)
            for flag in ("saturated", "starved")
        },
        "stuck": stuck_in(summaries),
    }


def stuck_in(summaries: Iterable[Summary]) -> str:
    return stuck_among(summary["status"] for summary in summaries)


def stuck_among(statuses: Iterable[str]) -> str:
    return " ".join(sorted({*statuses} & {*STUCK_STATUSES}))
