"""The paper's Figures 3 to 9, and its Table 2 as a plot."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from lanner._report.style import line_style, new_figure
from lanner._studies.mediaworm.readings import TABLE_2, Readings, by_load
from lanner._studies.mediaworm.scenario import (
    CBR,
    CIRCUITS,
    CLOCK,
    FEWER_VCS,
    FIFO,
    LOADS,
    MESH,
    MESH_MIXES,
    MESSAGE_FLITS,
    MESSAGE_LOADS,
    MIXES,
    WORMS,
    Point,
    sized,
)

Line = dict[float, Point]


def jitter(readings: Readings, most_deviation_ms: float) -> Figure:
    panels = _panels(readings)
    figure = new_figure(10, 2 * len(panels))
    rows = figure.subplots(len(panels), 2, sharey="col")
    for (mean, deviation), ((title, along), lines) in zip(rows, panels.items(), strict=True):
        for axes, name in ((mean, "mean"), (deviation, "std")):
            for number, (label, line) in enumerate(lines.items()):
                figures = [readings[point][name] for point in line.values()]
                axes.plot(list(line), figures, marker=".", label=label, **line_style(number))
            axes.set(title=title, xlabel=along)
            if along != "load":
                axes.set_xscale("log")
                axes.set_xticks(MESSAGE_FLITS, [str(flits) for flits in MESSAGE_FLITS])
        mean.set(ylabel="mean interval, ms")
        mean.legend(fontsize="small", loc="upper left")
        deviation.axhline(most_deviation_ms, color="grey", linewidth=0.8, linestyle=":")
        deviation.set(ylabel="deviation, ms", yscale="log")
        deviation.yaxis.set_major_formatter("{x:g}")
    return figure


def _panels(readings: Readings) -> dict[tuple[str, str], dict[str, Line]]:
    """The tables of a figure's panels, by title and horizontal axis."""

    def line(case: str, video: int = 100) -> Line:
        return {load: Point(case, video, load) for load in by_load(readings, case, video).index}

    return {
        ("Figure 3: schedulers, 80:20", "load"): {case: line(case, 80) for case in (CLOCK, FIFO)},
        ("Figure 4: video alone", "load"): {"VBR": line(CLOCK), CBR: line(CBR)},
        ("Figure 5: mixes", "load"): {f"{video}% video": line(CLOCK, video) for video in MIXES},
        ("Figure 6: VCs and crossbars", "load"): {"16 VCs": line(CLOCK)}
        | {case: line(case) for case in FEWER_VCS},
        ("Figure 7: sizes of message", "flits"): {
            f"load {load}": {flits: Point(sized(flits), 100, load) for flits in MESSAGE_FLITS}
            for load in MESSAGE_LOADS
        },
        ("Figure 8: worms and circuits", "load"): {case: line(case) for case in (WORMS, CIRCUITS)},
        (f"Figure 9: {MESH}", "load"): {f"{each}% video": line(MESH, each) for each in MESH_MIXES},
    }


def best_effort(readings: Readings) -> Figure:
    figure = new_figure(10, 3.2)
    single, mesh = figure.subplots(1, 2)
    for axes, case, mixes in ((single, CLOCK, MIXES), (mesh, MESH, MESH_MIXES)):
        for number, video in enumerate(mixes):
            latencies = by_load(readings, case, video)["best_effort_us"]
            axes.plot(latencies, marker=".", label=f"{video}% video", **line_style(number))
        axes.set(xlabel="load", ylabel="best effort's network latency, us", yscale="log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
        axes.legend(fontsize="small")
    for number, quoted in enumerate(TABLE_2.values()):
        single.plot(LOADS, quoted, "x", color=line_style(number)["color"])
    single.set(title="Table 2, with the paper's figures as crosses")
    mesh.set(title=f"Figure 9c: {MESH}")
    return figure
