"""The network's own counters over time."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lanner._report.style import add_legend, line_style, time_axis
from lanner._result import Result

_PER_ROW = 3


def counters_over_time(result: Result) -> Figure:
    """A plot for each counter, with a line for each class."""
    table = result.counters[result.counters["counter"] != "arbitrations"]
    names = list(table["counter"].unique())
    columns = min(_PER_ROW, len(names))
    rows = -(-len(names) // columns)
    figure = Figure(figsize=(9, 0.4 + 2.4 * rows), layout="constrained")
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


def has_counters(result: Result) -> bool:
    return bool((result.counters["counter"] != "arbitrations").any())


def draw_rates(axes: Axes, result: Result, counter: str, class_name: str, series: int) -> object:
    """Counts per microsecond."""
    table = result.counters
    bins = table[(table["counter"] == counter) & (table["class"] == class_name)]
    starts = result.timeline["start_ns"].unique()
    rates = 1000 * bins["count"] / (bins["end_ns"] - bins["start_ns"])
    every_bin = rates.set_axis(bins["start_ns"]).reindex(starts, fill_value=0)
    edges = [*starts, result.summary["end_ns"]]
    return axes.stairs(every_bin.to_numpy(), edges, baseline=None, **line_style(series))
