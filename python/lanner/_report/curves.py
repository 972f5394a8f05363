"""Latency and throughput against a swept key, with confidence intervals and saturation."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lanner._report.style import (
    add_legend,
    line_handles,
    line_style,
    nanoseconds_axis,
    new_figure,
    shortened,
)

_SATURATED: dict[str, Any] = {
    "marker": "o",
    "markerfacecolor": "white",
    "markersize": 7,
    "linestyle": "",
}


def curves(panels: Mapping[str, pd.DataFrame], x: str, series: str) -> Figure:
    """One row of two plots for each table, whose columns are those of `Sweep.summary`."""
    figure = new_figure(10, 0.4 + 2.9 * len(panels))
    names = list(dict.fromkeys(name for table in panels.values() for name in table[series]))
    rows = figure.subplots(len(panels), 2, squeeze=False, sharey="col")
    for (latency, throughput), (title, table) in zip(rows, panels.items(), strict=True):
        for number, name in enumerate(names):
            points = table[table[series] == name]
            _draw(latency, points, x, "latency_mean_ns", number)
            _draw(throughput, points, x, "accepted", number)
        latency.set(xlabel=shortened(x, 60), ylabel="mean latency", title=shortened(title, 60))
        throughput.set(xlabel=shortened(x, 60), ylabel="accepted", title=shortened(title, 60))
    # The columns share their scale, which must suit every row.
    rows[0][0].update_datalim(
        [(0, y) for row in rows for y in row[0].dataLim.intervaly], updatex=False
    )
    nanoseconds_axis(rows[0][0], "y")
    rows[0][1].set_ylim(bottom=0)
    handles = line_handles(len(names))
    add_legend(
        figure,
        [*handles, Line2D([], [], color="grey", **_SATURATED)],
        [*map(str, names), "saturated"],
    )
    return figure


def _draw(axes: Axes, points: pd.DataFrame, x: str, y: str, number: int) -> None:
    style = line_style(number)
    if pd.api.types.is_numeric_dtype(points[x]):
        points = points.sort_values(x)
    else:
        points = points.assign(**{x: points[x].astype(str)})
    spread = points[f"{y}_ci95"].fillna(0)
    # Kept above zero, for the logarithmic axis.
    errors = [spread.clip(upper=0.9 * points[y]).fillna(0), spread]
    axes.errorbar(points[x], points[y], errors, marker=".", capsize=2, elinewidth=0.8, **style)
    saturated = points[points["saturated"]]
    axes.plot(saturated[x], saturated[y], color=style["color"], zorder=3, **_SATURATED)
