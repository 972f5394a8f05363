"""The busiest links, and the fullest output buffers."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from lanner._report.style import add_legend, draw_steps, line_style, new_figure, time_axis

_BUSIEST_LINKS = 12
_LABEL_WIDTH = 56
_MOST_OWNERS = 7


def busiest_ports(ports: pd.DataFrame) -> pd.DataFrame:
    """The busiest ports, each with a `label` for the plot."""
    # The first release did not mark overloaded links.
    ports = ports.assign(overloaded=ports.get("overloaded", False))
    busiest = ports.nlargest(_BUSIEST_LINKS, "utilisation")
    labels = [
        f"{'overloaded: ' if row.overloaded else ''}{row.node} port {row.port} → {row.peer}"
        for row in busiest.itertuples()
    ]
    return busiest.assign(label=labels)


def shares_by(by: str, busiest: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """For each of these ports, each class's or job's share of its bytes."""
    rows = busiest[["node", "port", "label"]].merge(links)
    shares = rows.pivot_table("share", "label", by, aggfunc="sum", fill_value=0, sort=False)
    shares = shares.reindex(busiest["label"], fill_value=0)
    if len(shares.columns) <= _MOST_OWNERS:
        return shares
    largest = shares.sum().nlargest(_MOST_OWNERS - 1).index
    others = shares.drop(columns=largest)
    return shares[largest].assign(**{f"{len(others.columns)} others": others.sum(axis=1)})


def busiest_links(busiest: pd.DataFrame, shares: pd.DataFrame | None) -> Figure:
    """With `shares`, each bar is divided among its classes or jobs."""
    names = [textwrap.fill(label, _LABEL_WIDTH) for label in busiest["label"]]
    lines = max(name.count("\n") + 1 for name in names)
    figure = new_figure(9, max(1.8, 0.9 + 0.22 * lines * len(names)))
    axes = figure.subplots()
    sending = busiest["utilisation"].to_numpy()
    parts = {"sending": sending}
    if shares is not None and len(shares.columns):
        parts = {str(name): sending * shares[name].to_numpy() for name in shares}
    left, bars = 0 * sending, []
    for series, widths in enumerate(parts.values()):
        bars.append(axes.barh(names, widths, left=left, color=line_style(series)["color"]))
        left = left + widths
    blocked = busiest["without_credit"].to_numpy()
    bars.append(axes.barh(names, blocked, left=sending, color="#bbbbbb"))
    longest = (sending + blocked).max()
    axes.set(xlabel="share of the measured window", xlim=(0, min(1, 1.1 * longest) or 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", visible=False)
    axes.invert_yaxis()
    add_legend(figure, bars, [*parts, "paused or without credit"])
    return figure


def fullest_queues(queues: pd.DataFrame) -> Figure:
    figure = new_figure(9, 3.2)
    axes = figure.subplots()
    end, handles, labels = queues["end_ns"].max(), [], []
    for series, ((node, port), bins) in enumerate(queues.groupby(["node", "port"], sort=False)):
        handles.append(draw_steps(axes, bins.set_index("start_ns")["mean_bytes"], end, series))
        labels.append(f"{node} port {port}")
    axes.set(ylabel="bytes in the output buffer", ylim=(0, 1.08 * queues["mean_bytes"].max()))
    axes.yaxis.set_major_formatter(EngFormatter("B"))
    time_axis(axes, end, 6)
    add_legend(figure, handles, labels)
    return figure
