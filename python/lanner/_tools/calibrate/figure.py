"""Measured against simulated, by message size."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    NullFormatter,
    NullLocator,
    PercentFormatter,
)

from lanner._report.style import add_legend, line_style, new_figure
from lanner._tools.calibrate.machine_file import size_text


def comparison(table: pd.DataFrame, bound: float) -> Figure:
    """`table` has the columns of `Calibration.table`. Errors up to `bound` are shaded."""
    benchmarks = list(table[table["bytes"] > 0].groupby("benchmark", sort=False))
    figure = new_figure(1.5 + 4.2 * len(benchmarks), 5)
    grid = figure.subplots(2, len(benchmarks), squeeze=False, sharex="col", height_ratios=[2, 1])
    for (name, rows), (curves, errors) in zip(benchmarks, grid.T, strict=True):
        handles = [
            *curves.plot(rows["bytes"], rows["measured"], "o", color="black", markersize=3.5),
            *curves.plot(rows["bytes"], rows["simulated"], **line_style(0)),
        ]
        curves.set(title=str(name), yscale="log", ylabel=rows["unit"].iloc[0])
        plain_numbers(curves)
        errors.axhspan(-bound, bound, color="#e8f1f8")
        errors.plot(rows["bytes"], rows["error"], marker=".", **line_style(0))
        errors.set(ylabel="error")
        errors.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        size_axis(errors)
    add_legend(figure, handles, ["measured", "simulated"])
    return figure


def plain_numbers(axes: Axes) -> None:
    low, high = axes.yaxis.get_data_interval()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def size_axis(axes: Axes) -> None:
    axes.set_xscale("log", base=2)
    axes.set(xlabel="message")
    axes.xaxis.set_major_locator(LogLocator(base=32))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: size_text(round(size))))
