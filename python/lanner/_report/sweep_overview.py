"""A sweep's means as text, for the terminal and for the report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import pandas as pd

from lanner._base.errors import counted
from lanner._report.answer import Answer, TextTable
from lanner._report.labels import setting_labels, with_short_labels
from lanner._report.overview import OWN_RATE_NOTE, Table, duration, gigabits
from lanner._report.words import (
    figure_in_words,
    formatter,
    metric_in_words,
    owner_in_words,
    with_interval,
    with_seed_count,
)
from lanner._results.bounds import (
    NOTE,
    LowerBound,
    has_gaps,
    mean_latency_of,
    mean_network_latency_of,
)
from lanner._results.metrics import Metric

Row = Mapping[Any, Any]

_MOST_NAMED = 3


def sweep_answer(means: pd.DataFrame, metrics: pd.DataFrame, keys: Sequence[str]) -> Answer:
    """The chosen metrics if there are any, and otherwise the main figures."""
    means, legend = with_short_labels(means, keys)
    if metrics.empty:
        shown = [TextTable(*each, len(keys) + 1) for each in _tables(means, keys)]
        return Answer([], shown, [*_notes(means), *legend])
    metrics = with_short_labels(metrics, keys)[0]
    notes = [NOTE] * bool(metrics["lower_bound"].any())
    table = _metrics_table(metrics, keys, means["seeds"].max())
    return Answer(
        list(islice(_best_points(metrics, keys), _MOST_NAMED)), [table], [*notes, *legend]
    )


def _best_points(metrics: pd.DataFrame, keys: Sequence[str]) -> Iterator[str]:
    """For each metric that has a best, which a lower bound cannot show."""
    known = metrics.assign(setting=setting_labels(metrics, keys)).dropna(subset="mean")
    for key, part in known[known["stuck"] == ""].groupby("metric", sort=False):
        metric = Metric.named(str(key))
        ranked = part.sort_values("mean", ascending=metric.sense < 0, kind="stable")
        best, *others = ranked.to_dict("records")
        if not metric.sense or not others or best["lower_bound"]:
            continue
        figure = with_interval(formatter(metric), best["mean"], best["ci95"])
        reach = part["ci95"].fillna(0) + (best["ci95"] if best["ci95"] > 0 else 0)
        close = int(((part["mean"] - best["mean"]).abs() <= reach).sum()) - 1
        yield (
            f"The {metric_in_words(metric)} is {'lowest' if metric.sense < 0 else 'highest'} at "
            f"{best['setting']}: {figure}."
            + (f" That cannot be told from {counted(close, 'other point')}." if close else "")
            + " That is from one seed, so it may be chance." * (best["seeds"] == 1)
        )


def _metrics_table(metrics: pd.DataFrame, keys: Sequence[str], seeds: int) -> TextTable:
    """A row for each point and each class or job, and a column for each figure."""
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for row in metrics.to_dict("records"):
        metric = Metric.named(row["metric"])
        line = cells.setdefault((*(str(row[key]) for key in keys), owner_in_words(metric)), {})
        text = with_interval(formatter(metric), row["mean"], row["ci95"], row["lower_bound"])
        line[figure_in_words(metric)] = with_seed_count(text, row["seeds"], seeds)
        line[""] = row["stuck"] or "starved" * row["starved"] or "saturated" * row["saturated"]
    columns = [*dict.fromkeys(name for line in cells.values() for name in line if name), ""]
    rows = [
        [*names, *(line.get(column, "") for column in columns)]
        for names, line in cells.items()
        if {*line.values()} - {"-", ""}
    ]
    return TextTable([*keys, "of", *columns], rows, len(keys) + 1)


def _tables(means: pd.DataFrame, keys: Sequence[str]) -> Iterator[Table]:
    """The table of classes, and the table of jobs where that would tell more."""
    classes, jobs = (means[means["scope"] == scope] for scope in ("class", "job"))
    yield _table(classes, keys, "class")
    if len(jobs) != len(classes) or jobs["own_gbps"].notna().any():
        yield _table(jobs, keys, "job")


def _notes(means: pd.DataFrame) -> Iterator[str]:
    rows = means.to_dict("records")
    shown = [(mean_latency_of(row, "mean"), mean_network_latency_of(row)) for row in rows]
    if any(isinstance(latency, LowerBound) for pair in shown for latency in pair):
        yield NOTE
    if means["own_gbps"].notna().any():
        yield OWN_RATE_NOTE


def _table(means: pd.DataFrame, keys: Sequence[str], noun: str) -> Table:
    records = means.to_dict("records")
    rows = [_cells(row) for row in records]
    shown = [name for name in rows[0] if not name or any(row[name] for row in rows)]
    return [*keys, noun, *shown], [
        [*(str(record[key]) for key in keys), record["name"], *(row[name] for name in shown)]
        for record, row in zip(records, rows, strict=True)
    ]


def _cells(row: Row) -> dict[str, str]:
    latency = mean_latency_of(row, "mean")
    source = "latency_bound_mean_ns" if isinstance(latency, LowerBound) else "latency_mean_ns"
    is_finite = pd.notna(row["own_gbps"])
    finish = LowerBound(row["finish_ns"]) if has_gaps(row) else row["finish_ns"]
    return {
        "offered": f"{row['offered']:.4f}",
        "accepted": _mean(row, "accepted", "{:.4f}".format),
        "Gb/s": gigabits(row["accepted_gbps"]),
        "own Gb/s": gigabits(row["own_gbps"]),
        "mean latency": _mean({**row, source: latency}, source, duration),
        "in network": duration(mean_network_latency_of(row)),
        "done at": _mean({**row, "finish_ns": finish}, "finish_ns", duration) if is_finite else "",
        "lost": f"{row['lost_messages']:,.0f}" if row["lost_messages"] else "",
        "": ", ".join(_flags(row)),
    }


def _mean(row: Row, figure: str, as_text: Callable[[float], str]) -> str:
    text, spread, seeds = as_text(row[figure]), row[f"{figure}_ci95"], row[f"{figure}_seeds"]
    if pd.notna(spread):
        text += f" ± {as_text(spread)}"
    return with_seed_count(text, seeds, row["seeds"])


def _flags(row: Row) -> Iterator[str]:
    if row["stuck"]:
        yield row["stuck"]
    for flag in ("starved", "saturated", "unfinished"):
        seeds = row[f"{flag}_seeds"]
        if seeds and (flag != "saturated" or seeds > row["starved_seeds"]):
            yield flag if seeds == row["seeds"] else f"{flag} in {seeds} of {row['seeds']}"
