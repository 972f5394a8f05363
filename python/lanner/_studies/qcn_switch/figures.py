"""The paper's Figures 7 to 10, 12 and 14."""

import pandas as pd
from matplotlib.figure import Figure

from lanner._report.curves import curves
from lanner._report.style import add_legend, line_style, nanoseconds_axis, new_figure
from lanner._studies.qcn_switch.readings import Runs, injected_in_first_group, since_warmup
from lanner._studies.qcn_switch.scenario import (
    ADV,
    BASELINES,
    CURVE_LOADS,
    PACES,
    QCN,
    TRANSIENT_LOAD,
    UN,
    VARIANTS,
)


def steady(runs: Runs, means: pd.DataFrame) -> Figure:
    rows = means[means["size"].eq("small") & means["scope"].eq("job")]
    rows = rows[rows["routing"].isin([*BASELINES, QCN])]
    panels = {
        f"{pattern}, {runs.hosts('small'):,} hosts": rows[
            rows["traffic"].eq(pattern) & rows["load"].isin(loads)
        ]
        for pattern, loads in CURVE_LOADS.items()
    }
    return curves(panels, "load", "routing")


def fairness(runs: Runs) -> Figure:
    figure = new_figure(10, 3)
    axes = figure.subplots()
    handles = []
    for number, name in enumerate(VARIANTS):
        injected = injected_in_first_group(runs("small", name, ADV, 0.4))
        places = [switch + (number - 2.5) / 7 for switch in range(len(injected))]
        handles.append(axes.bar(places, injected, 1 / 7, color=line_style(number)["color"]))
    axes.set(xlabel="switch of the first group; 0 has the minimal link", ylabel="injected")
    axes.set_xticks(range(len(injected)))
    add_legend(figure, handles, list(VARIANTS))
    return figure


def transient(runs: Runs) -> Figure:
    figure = new_figure(10, 5.6)
    (there, probability), (back, misrouted) = figure.subplots(2, 2)
    handles = []
    for number, pace in enumerate(PACES):
        result = runs("main", pace, f"{UN} to {ADV}", TRANSIENT_LOAD)
        bins = since_warmup(result)
        handles += there.plot(bins["latency_mean_ns"], **line_style(number))
        # The first local port of the traced switch leads to the switch of the minimal link.
        trace = result.gauges[result.gauges["port"] == result.gauges["port"].min()]
        probability.plot(
            trace["start_ns"] / 1000 + bins.index[0], trace["mean"], **line_style(number)
        )
    bins = since_warmup(runs("main", QCN, f"{ADV} to {UN}", TRANSIENT_LOAD)).loc[-200:]
    back.plot(bins["latency_mean_ns"], **line_style(0))
    misrouted.plot(bins["misrouted"], **line_style(0))
    for axes, title, what in (
        (there, "Uniform to adversarial", "mean latency"),
        (probability, "The same: one switch's port to the minimal link", "probability"),
        (back, "Adversarial to uniform", "mean latency"),
        (misrouted, "The same", "misrouted"),
    ):
        axes.set(title=title, ylabel=what, xlabel="us since the change")
    nanoseconds_axis(there, "y")
    nanoseconds_axis(back, "y")
    add_legend(figure, handles, list(PACES))
    return figure
