"""The report of one run."""

from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from lanner._report import congestion_overview, overview
from lanner._report.causes import add_causes
from lanner._report.counters import (
    counters_over_time,
    gauges_over_time,
    has_counters,
    has_throttling,
    throttling_over_time,
)
from lanner._report.page import Page
from lanner._report.ranks import has_times, time_by_rank
from lanner._report.sizes import by_size_table
from lanner._report.style import (
    add_legend,
    draw_steps,
    line_handles,
    line_style,
    nanoseconds_axis,
    new_figure,
    plotting,
    time_axis,
)
from lanner._results.bounds import is_bounded
from lanner._results.data import STUCK_STATUSES, RunData, warmup_ns

_MOST_JOBS_DRAWN = 16
_FEW_POINTS = 20
_LATENCIES = {"latency_mean_ns": "From creation", "network_latency_mean_ns": "From injection"}


def write_report(result: RunData, path: Path) -> None:
    summary = result.summary
    page = Page(f"Lanner run: {result.status}")
    for sentence in _answer(result):
        page.lead(sentence)
    page.text(f"{overview.network(summary)}. {overview.totals(summary)}.")
    for sentence in overview.plugins(summary):
        page.text(sentence)
    for note in filter(None, ["\n".join(summary["diagnosis"]), *summary["warnings"]]):
        page.note(note)
    for headers, rows in overview.tables(summary):
        page.table(headers, rows, 1)
    for sentence in overview.notes(summary):
        page.text(sentence)

    by = "job" if len(result.jobs) <= _MOST_JOBS_DRAWN else "class"
    with plotting():
        if not result.timeline.empty:
            page.heading("Throughput over time")
            shading = " The warm-up is shaded." if _has_warmup(result) else ""
            page.text(f"As a share of the senders' link rate.{shading}")
            page.figure(_throughput(result, by))
        bounded = _bounded(result, by)
        if bounded or not result.latency.empty:
            page.heading("Latency")
            page.text("From a message's creation to the arrival of its last byte.")
            if bounded:
                page.text("Where ≥ marks a name, its undelivered messages count at their age.")
            page.figure(_latency(result, by, bounded))
        if not result.latency.empty:
            if bounded:
                page.text("Only arrivals are drawn. A triangle is the oldest undelivered message.")
            page.figure(_latency_over_time(result, by, bounded))
        if not result.by_creation.empty:
            page.text("By the time of creation, with undelivered messages counted at their age.")
            page.figure(_latency_by_creation(result, by))
        if not result.by_size.empty:
            page.heading("Completion time by size")
            page.table(*by_size_table(result.by_size), 1)
        if has_times(result.ranks):
            page.heading("Where the ranks' time went")
            page.figure(time_by_rank(result.ranks))
        if has_counters(result) and not result.timeline.empty:
            page.heading("Counters")
            for sentence in summary["advice"]:
                page.note(sentence)
            page.figure(counters_over_time(result))
        if has_throttling(result) and not result.timeline.empty:
            page.heading("Throttled flows")
            page.figure(throttling_over_time(result))
        for name in result.gauges["gauge"].unique():
            page.heading(f"{name.capitalize()} over time")
            page.figure(gauges_over_time(result, name))
        add_causes(page, result)
    page.experiment("The experiment", summary)
    page.write(path)


def _answer(result: RunData) -> Iterable[str]:
    if result.status in STUCK_STATUSES:
        return [f"The run was stuck ({result.status}). The note below says who waits for what."]
    if result.congestion.empty:
        return congestion_overview.without_trees(result)
    return congestion_overview.sentences(result)


def _has_warmup(result: RunData) -> bool:
    """One that is long enough to be seen."""
    return bool(warmup_ns(result) > result.summary["end_ns"] / 1000)


def _names(result: RunData, by: str) -> list[str]:
    return list(result.jobs.index if by == "job" else result.classes.index)


def _bounded(result: RunData, by: str) -> list[str]:
    """The jobs or classes whose latency is known only by a lower bound."""
    entries = result.summary["jobs" if by == "job" else "classes"]
    return [name for name, entry in entries.items() if is_bounded(entry)]


def _latency_axis(axes: Axes, which: str) -> None:
    nanoseconds_axis(axes, which)
    # Every run draws these plots, and minor ticks would take longer than all the rest of them.
    axes.minorticks_off()


def _throughput(result: RunData, by: str) -> Figure:
    figure = new_figure(9, 3.2)
    axes = figure.subplots()
    timeline = result.timeline
    if by == "class":
        weights = timeline["job"].map(result.jobs["senders"]) / timeline["class"].map(
            result.classes["senders"]
        )
        timeline = timeline.assign(accepted=timeline["accepted"] * weights)
    handles = []
    for series, name in enumerate(_names(result, by)):
        rates = timeline[timeline[by] == name].groupby("start_ns")["accepted"].sum()
        handles.append(draw_steps(axes, rates, result.summary["end_ns"], series))
    if _has_warmup(result):
        axes.axvspan(0, warmup_ns(result), color="#f0f0f0", zorder=0)
    axes.set(ylabel="accepted load")
    axes.set_ylim(0, 1.08 * axes.get_ylim()[1])
    time_axis(axes, result.summary["end_ns"])
    add_legend(figure, handles, _names(result, by))
    return figure


def _latency(result: RunData, by: str, bounded: Collection[str]) -> Figure:
    figure = new_figure(9, 3.2)
    axes = figure.subplots()
    messages = result.latency
    if bounded:
        ages = result.undelivered.rename(columns={"age_ns": "latency_ns"})
        # Messages younger than any arrival would only stretch the axis.
        ages = ages[ages[by].isin(bounded)]
        ages = ages.assign(latency_ns=ages["latency_ns"].clip(lower=messages["latency_ns"].min()))
        messages = ages if messages.empty else pd.concat([messages, ages])
    handles = []
    for series, name in enumerate(_names(result, by)):
        counts = messages[messages[by] == name].groupby("latency_ns")["messages"].sum()
        slower = counts[::-1].cumsum()[::-1] / counts.sum()
        marker = "o" if len(counts) == 1 else ""
        handles += axes.plot(
            slower.index, slower, drawstyle="steps-pre", marker=marker, **line_style(series)
        )
    axes.set(xlabel="latency", ylabel="messages at least this slow", yscale="log")
    axes.set_ylim(min(axes.get_ylim()[0], 0.01), 1.3)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.4g}%"))
    _latency_axis(axes, "x")
    add_legend(figure, handles, ["≥ " * (name in bounded) + name for name in _names(result, by)])
    return figure


def _latency_over_time(result: RunData, by: str, bounded: Collection[str]) -> Figure:
    # The first release did not measure network latency.
    titles = {column: title for column, title in _LATENCIES.items() if column in result.timeline}
    figure = new_figure(9, 3.2)
    panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        _draw_means(axes, result, result.timeline, by, column)
        axes.set(title=title)
        time_axis(axes, result.summary["end_ns"], 5)
    for series, name in enumerate(_names(result, by)):
        if name in bounded:
            oldest = result.undelivered[result.undelivered[by] == name]["age_ns"].max()
            colour = line_style(series)["color"]
            panels[0].plot(result.summary["end_ns"], oldest, "^", color=colour, clip_on=False)
    panels[0].set(ylabel="mean latency, by time of arrival")
    _latency_axis(panels[0], "y")
    add_legend(figure, line_handles(len(_names(result, by))), _names(result, by))
    return figure


def _latency_by_creation(result: RunData, by: str) -> Figure:
    figure = new_figure(9, 3.2)
    axes = figure.subplots()
    bins = result.by_creation
    bins = bins.assign(messages=bins["messages"] + bins["undelivered"])
    _draw_means(axes, result, bins, by, "latency_bound_mean_ns")
    axes.set(ylabel="mean latency, by time of creation")
    _latency_axis(axes, "y")
    time_axis(axes, result.summary["end_ns"])
    add_legend(figure, line_handles(len(_names(result, by))), _names(result, by))
    return figure


def _draw_means(axes: Axes, result: RunData, bins: pd.DataFrame, by: str, column: str) -> None:
    bins = bins.assign(total=bins[column] * bins["messages"])
    for series, name in enumerate(_names(result, by)):
        sums = bins[bins[by] == name].groupby("end_ns")[["total", "messages"]].sum()
        # The line breaks where nothing arrived, so a bin between two such needs a marker.
        means = sums["total"] / sums["messages"].where(sums["messages"] > 0)
        is_alone = means.shift(1).isna() & means.shift(-1).isna()
        marked = means.notna() & (is_alone | (means.count() < _FEW_POINTS))
        axes.plot(means, marker=".", markevery=marked.to_list(), **line_style(series))
