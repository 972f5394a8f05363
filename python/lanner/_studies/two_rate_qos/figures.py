"""The paper's Figures 2 to 12."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lanner._report.counters import draw_rates
from lanner._report.result import Result
from lanner._report.style import (
    add_legend,
    draw_steps,
    line_handles,
    line_style,
    nanoseconds_axis,
    new_figure,
    time_axis,
)
from lanner._results.bounds import LowerBound
from lanner._studies.two_rate_qos.readings import COLOURS, allreduce_latencies
from lanner._studies.two_rate_qos.scenario import ALLREDUCE, CLASSES


def shaping(single_port: Result, system: Result) -> Figure:
    figure = new_figure(10, 3)
    port, throughput = figure.subplots(1, 2)
    _throughput(port, single_port, "One port (Table I)")
    _throughput(throughput, system, "The whole system (Table II)")
    add_legend(figure, line_handles(len(CLASSES)), CLASSES)
    return figure


def stalls_and_tails(results: Mapping[str, Result]) -> Figure:
    """A column for each experiment."""
    figure = new_figure(10, 9)
    columns = figure.subplots(1 + len(COLOURS), len(results)).T
    for (*stall_axes, tail), (title, result) in zip(columns, results.items(), strict=True):
        for axes, colour in zip(stall_axes, COLOURS, strict=True):
            for level, name in enumerate(CLASSES):
                draw_rates(axes, result, f"{colour}_stalls", name, level)
            axes.set(title=f"{title}: {colour} stalls", ylabel="per us")
            axes.set_ylim(bottom=0, top=max(1, axes.get_ylim()[1]))
            time_axis(axes, result.summary["end_ns"], 6)
        percentiles = ("min", "p50", "p90", "p99", "max")
        for level, name in enumerate(CLASSES):
            latencies = result.summary["classes"][name]["network_latency_ns"]
            places = [position + (level - 1.5) / 8 for position in range(len(percentiles))]
            colour = line_style(level)["color"]
            tail.plot(places, [latencies[each] for each in percentiles], "o", color=colour)
        tail.set_xticks(range(len(percentiles)), percentiles)
        tail.set(title=f"{title}: network latency")
        nanoseconds_axis(tail, "y")
    add_legend(figure, line_handles(len(CLASSES)), CLASSES)
    return figure


def allreduce(trios: Mapping[str, Sequence[Result]]) -> Figure:
    """Each trio is the allreduces alone, with QoS and without."""
    figure = new_figure(10, 3 * len(trios))
    rows = figure.subplots(len(trios), 2, squeeze=False)
    has_bounds = False
    for (calls, throughput), (loads, trio) in zip(rows, trios.items(), strict=True):
        for number, result in enumerate(trio):
            jobs = allreduce_latencies(result)
            table = pd.DataFrame(list(jobs.values()), list(jobs))
            places = [job + (number - 1) / 4 for job in range(len(table))]
            spans = [table["p50"] - table["min"], table["max"] - table["p50"]]
            calls.errorbar(places, table["p50"], spans, **_marks(number))
            maxima = (job["max"] for job in jobs.values())
            tops = [most if isinstance(most, LowerBound) else math.nan for most in maxima]
            calls.plot(places, tops, "^", color=_marks(number)["color"], markerfacecolor="white")
            has_bounds |= not all(map(math.isnan, tops))
        calls.set_xticks(
            range(len(table)), [n.removeprefix(ALLREDUCE).split()[0] for n in table.index]
        )
        calls.set(title=f"Allreduce, background {loads}", xlabel="ranks of the job")
        calls.set(ylabel="least, median and most")
        nanoseconds_axis(calls, "y")
        _throughput(throughput, trio[1], f"With QoS, background {loads}")
    handles = [Line2D([], [], color=_marks(n)["color"], marker="o", linestyle="") for n in range(3)]
    handles += line_handles(len(CLASSES))
    labels = ["alone", "QoS", "no QoS", *CLASSES]
    if has_bounds:
        handles.append(Line2D([], [], color="grey", marker="^", markerfacecolor="white", ls=""))
        labels.append("lower bound")
    add_legend(figure, handles, labels)
    return figure


def _marks(case: int) -> dict[str, Any]:
    return {
        "color": line_style((7, 6, 4)[case])["color"],
        "fmt": "o",
        "markersize": 3,
        "capsize": 2,
    }


def _throughput(axes: Axes, result: Result, title: str) -> None:
    for level, name in enumerate(CLASSES):
        bins = result.timeline[result.timeline["class"] == name]
        rates = bins.groupby("start_ns")["accepted"].mean()
        draw_steps(axes, rates, result.summary["end_ns"], level)
    axes.set(title=title, ylabel="accepted", ylim=(-0.01, 1.05))
    time_axis(axes, result.summary["end_ns"], 6)
