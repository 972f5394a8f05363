"""Figures against a swept key, with confidence intervals and saturation."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lanner._report.style import add_legend, nanoseconds_axis, new_figure, shortened
from lanner._report.swept_axis import SweptAxis
from lanner._results.bounds import LowerBound, mean_latency_of

_HOLLOW = "saturated, or a lower bound"


def curves(panels: Mapping[str, pd.DataFrame], x: str, series: str) -> Figure:
    """Latency and throughput for each table, whose columns are those of `Sweep.summary`."""
    plots = {title: [_latency(table), _throughput(table)] for title, table in panels.items()}
    labels = ["Mean latency", "Accepted load (share of link rate)"]
    return plot_grid(plots, x, series, labels, [True, False])


def is_crossed(table: pd.DataFrame) -> "pd.Series[bool]":
    return table["starved"] | (table["stuck"] != "")


def _latency(table: pd.DataFrame) -> pd.DataFrame:
    shown = [mean_latency_of(row, "mean") for row in table.to_dict("records")]
    is_bound = pd.Series([isinstance(each, LowerBound) for each in shown], table.index, bool)
    spread = table["latency_mean_ns_ci95"].mask(is_bound, table["latency_bound_mean_ns_ci95"])
    return table.assign(y=shown, spread=spread, hollow=is_bound, crossed=is_crossed(table))


def _throughput(table: pd.DataFrame) -> pd.DataFrame:
    marks = {"hollow": table["saturated"], "crossed": is_crossed(table)}
    return table.assign(y=table["accepted"], spread=table["accepted_ci95"], **marks)


def plot_grid(
    plots: Mapping[str, Sequence[pd.DataFrame]],
    x: str,
    series: str,
    labels: Sequence[str],
    are_times: Sequence[bool],
    hollow: str = _HOLLOW,
) -> Figure:
    """A row of plots for each title, and a column for each label. See `SweptAxis.draw`."""
    everything = pd.concat([table[[x, series]] for row in plots.values() for table in row])
    names = list(everything[series].unique())
    along = SweptAxis(x, everything[x], len(names))
    figure = new_figure(2.2 + 3.9 * len(labels), 0.4 + 2.9 * len(plots))
    figure.set_layout_engine("constrained", hspace=0.08, wspace=0.05)
    grid = figure.subplots(len(plots), len(labels), squeeze=False, sharey="col")
    for row, (title, tables) in zip(grid, plots.items(), strict=True):
        for axes, table, label in zip(row, tables, labels, strict=True):
            for number, name in enumerate(names):
                along.draw(axes, table[table[series] == name], number)
            along.label(axes)
            axes.set(ylabel=label, title=shortened(title, 60))
    for column, is_time in zip(grid.T, are_times, strict=True):
        _scale(column, is_time)
    handles, texts = along.legend(figure.axes, [str(name) for name in names], hollow)
    if shown := [number for number, text in enumerate(texts) if text]:
        add_legend(figure, [handles[n] for n in shown], [texts[n] for n in shown])
    return figure


def _scale(column: Sequence[Axes], is_time: bool) -> None:
    """A column shares its scale, which must suit every row."""
    first = column[0]
    first.update_datalim([(0, y) for axes in column for y in axes.dataLim.intervaly], updatex=False)
    if is_time:
        nanoseconds_axis(first, "y")
    else:
        first.set_ylim(0, 1.06 * first.dataLim.y1 if first.dataLim.y1 > 0 else 1)
