"""The network's own counters and gauges over time."""

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from lanner._report.style import add_legend, draw_steps, new_figure, time_axis
from lanner._results.data import RunData

_PER_ROW = 3
_MOST_LINES = 16
_NOT_PLOTTED = ("arbitrations", "throttled_bytes", "throttled_ps")


def counters_over_time(result: RunData) -> Figure:
    """A plot for each counter, with a line for each class."""
    table = result.counters[~result.counters["counter"].isin(_NOT_PLOTTED)]
    names = list(table["counter"].unique())
    columns = min(_PER_ROW, len(names))
    rows = -(-len(names) // columns)
    figure = new_figure(9, 0.4 + 2.4 * rows)
    classes = list(dict.fromkeys([*result.classes.index, *table["class"]]))
    handles = {}
    for position, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, position)
        for owner in table[table["counter"] == name]["class"].unique():
            handles[owner] = draw_rates(axes, result, name, owner, classes.index(owner))
        axes.set(title=name.replace("_", " "), ylabel="per us")
        axes.set_ylim(bottom=0)
        time_axis(axes, result.summary["end_ns"], ticks=9 // columns)
    shown = [name for name in classes if name in handles]
    add_legend(figure, [handles[name] for name in shown], shown)
    return figure


def throttling_over_time(result: RunData) -> Figure:
    """How many flows congestion control holds below the link's rate, and their mean rate."""
    figure = new_figure(9, 2.8)
    flows, rates = figure.subplots(1, 2)
    end = result.summary["end_ns"]
    handles = {}
    for series, name in enumerate(result.classes.index):
        # Picoseconds and bytes in each microsecond.
        time, size = (_per_us(result, f"throttled_{unit}", name) for unit in ("ps", "bytes"))
        if time.any():
            handles[name] = draw_steps(flows, time / 1e6, end, series)
            draw_steps(rates, 8000 * size / time, end, series)
    flows.set(title="throttled flows", ylabel="flows")
    rates.set(title="their mean rate", ylabel="Gb/s", yscale="log")
    flows.set_ylim(bottom=0)
    rates.yaxis.set_major_formatter("{x:g}")
    rates.yaxis.set_minor_formatter(LogFormatter())
    for axes in (flows, rates):
        time_axis(axes, end, ticks=4)
    add_legend(figure, list(handles.values()), list(handles))
    return figure


def has_throttling(result: RunData) -> bool:
    return bool((result.counters["counter"] == "throttled_ps").any())


def gauges_over_time(result: RunData, name: str) -> Figure:
    """Each port's or switch's own line if they are few, else their mean and their highest."""
    table = result.gauges[result.gauges["gauge"] == name]
    labels = table["node"].where(
        table["port"] < 0, table["node"] + " port " + table["port"].astype(str)
    )
    lines = table.assign(label=labels).pivot_table("mean", "start_ns", "label", sort=False)
    if len(lines.columns) > _MOST_LINES:
        lines = lines.agg(["mean", "max", "min"], axis=1)
    figure = new_figure(9, 3.2)
    axes = figure.subplots()
    end = table["end_ns"].max()
    handles = [draw_steps(axes, lines[label], end, series) for series, label in enumerate(lines)]
    axes.set(ylabel=name, ylim=(-0.02, 1.05))
    time_axis(axes, end)
    add_legend(figure, handles, list(lines.columns))
    return figure


def has_counters(result: RunData) -> bool:
    return not result.counters["counter"].isin(_NOT_PLOTTED).all()


def draw_rates(axes: Axes, result: RunData, counter: str, class_name: str, series: int) -> Artist:
    """Counts per microsecond."""
    rates = _per_us(result, counter, class_name)
    return draw_steps(axes, rates, result.summary["end_ns"], series)


def _per_us(result: RunData, counter: str, class_name: str) -> "pd.Series[float]":
    table = result.counters
    bins = table[(table["counter"] == counter) & (table["class"] == class_name)]
    # A bin in which nothing was counted has no row.
    edges = {0.0, *table["start_ns"], *table["end_ns"]}
    starts = sorted(edge for edge in edges if edge < result.summary["end_ns"])
    rates = 1000 * bins["count"] / (bins["end_ns"] - bins["start_ns"])
    return rates.set_axis(bins["start_ns"]).reindex(starts, fill_value=0)
