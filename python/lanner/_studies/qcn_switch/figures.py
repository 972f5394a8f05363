"""The paper's Figures 6 to 18."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from lanner._report.curves import curves
from lanner._report.result import Result
from lanner._report.style import add_legend, line_handles, line_style, nanoseconds_axis, new_figure
from lanner._results.data import warmup_ns
from lanner._studies.qcn_switch.readings import Readings, injected_in_first_group, since_the_change
from lanner._studies.qcn_switch.scenario import (
    ADV,
    AS_FOGSIM,
    CURVE_LOADS,
    CURVES,
    FAIR_VARIANTS,
    FAIRNESS_LOAD,
    PACES,
    QCN,
    QUOTED_LOADS,
    TO_ADV,
    TO_UN,
    TRANSIENT_LOAD,
    UN,
    Point,
    hosts,
)

Results = Mapping[Point, Sequence[Result]]


def steady(name: str, means: pd.DataFrame, global_links: int) -> Figure:
    routings, patterns = CURVES[name]
    rows = means[means["size"].eq("small") & means["scope"].eq("job")]
    rows = pd.concat(rows[rows["routing"] == each] for each in routings)
    panels = {
        f"{pattern.replace('_', ' ')}, {hosts(global_links):,} hosts": rows[
            rows["traffic"].eq(pattern) & rows["load"].isin(CURVE_LOADS[pattern])
        ]
        for pattern in patterns
    }
    return curves(panels, "load", "routing")


def fairness(results: Results) -> Figure:
    figure = new_figure(10, 3)
    axes = figure.subplots()
    names, handles = ("input", *FAIR_VARIANTS), []
    for number, name in enumerate(names):
        injected = injected_in_first_group(results[Point("main", name, ADV, FAIRNESS_LOAD)][0])
        places = [switch + (number - 1.5) / 5 for switch in range(len(injected))]
        handles.append(axes.bar(places, injected, 1 / 5, color=line_style(number)["color"]))
    axes.set(xlabel="switch of the first group; 0 has the minimal link", ylabel="injected")
    axes.set_xticks(range(len(injected)))
    add_legend(figure, handles, names)
    return figure


def transient(results: Results) -> Figure:
    figure = new_figure(10, 8)
    (there, back), misrouted, (probability, as_fogsim) = figure.subplots(3, 2)
    for number, pace in enumerate(PACES):
        result, style = results[Point("main", pace, TO_ADV, TRANSIENT_LOAD)][0], line_style(number)
        bins = since_the_change(result)
        there.plot(bins["latency_mean_ns"], **style)
        misrouted[0].plot(bins["misrouted"], **style)
        # The first local port of the traced switch leads to the switch of the minimal link.
        trace = result.gauges[result.gauges["port"] == result.gauges["port"].min()]
        times = (trace["start_ns"] - warmup_ns(result)) / 1000
        probability.plot(pd.Series(trace["mean"].to_numpy(), times).loc[: bins.index[-1]], **style)
        result = results[Point("main", AS_FOGSIM[pace], TO_ADV, TRANSIENT_LOAD)][0]
        as_fogsim.plot(since_the_change(result)["latency_mean_ns"], **style)
    bins = since_the_change(results[Point("main", QCN, TO_UN, TRANSIENT_LOAD)][0]).loc[-200:]
    back.plot(bins["latency_mean_ns"], **line_style(0))
    misrouted[1].plot(bins["misrouted"], **line_style(0))
    for axes, title, what in (
        (there, TO_ADV, "mean latency"),
        (back, TO_UN, "mean latency"),
        (misrouted[0], TO_ADV, "misrouted"),
        (misrouted[1], TO_UN, "misrouted"),
        (probability, f"{TO_ADV}: one switch's port to the minimal link", "probability"),
        (as_fogsim, f"{TO_ADV}, with FOGSim's credits", "mean latency"),
    ):
        axes.set(title=title, ylabel=what, xlabel="us since the change")
    for axes in (there, back, as_fogsim):
        nanoseconds_axis(axes, "y")
    add_legend(figure, line_handles(len(PACES)), list(PACES))
    return figure


def sizes(readings: Readings, global_links: Mapping[str, int]) -> Figure:
    figure = new_figure(10, 3)
    labels = [f"{hosts(links):,}" for links in global_links.values()]
    for axes, title, pattern, load, name, peer in zip(
        figure.subplots(1, 2),
        ("mean latency in ns", "accepted"),
        (UN, ADV),
        (QUOTED_LOADS[UN], 1),
        ("latency", "accepted"),
        ("Minimal", "Valiant"),
        strict=True,
    ):
        for number, routing in enumerate((QCN, peer)):
            heights = [readings[Point(size, routing, pattern, load)][name] for size in global_links]
            places = [position + (number - 0.5) / 3 for position in range(len(labels))]
            axes.bar(places, heights, 1 / 3, color=line_style(number)["color"], label=routing)
        axes.set_xticks(range(len(labels)), labels)
        axes.set(title=f"{pattern}, load {load}", xlabel="hosts", ylabel=title)
        axes.margins(y=0.25)
        axes.legend(ncols=2, loc="upper center")
    return figure
