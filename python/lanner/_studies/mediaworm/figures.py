"""The deviations of the paper's Figures 3 to 6, 8 and 9."""

import pandas as pd
from matplotlib.figure import Figure

from lanner._report.style import line_style, new_figure
from lanner._studies.mediaworm.readings import by_load
from lanner._studies.mediaworm.scenario import (
    CBR,
    CIRCUITS,
    CLOCK,
    FEWER_VCS,
    FIFO,
    MESH,
    MESH_MIXES,
    MIXES,
    WORMS,
)

_PANELS = {
    "Schedulers, 80:20": {case: (case, 80) for case in (CLOCK, FIFO)},
    "Video alone": {"VBR": (CLOCK, 100), CBR: (CBR, 100)},
    "Mixes": {f"{video}% video": (CLOCK, video) for video in MIXES},
    "VCs and crossbars": {"16 VCs": (CLOCK, 100), **{case: (case, 100) for case in FEWER_VCS}},
    "Worms and circuits": {case: (case, 100) for case in (WORMS, CIRCUITS)},
    MESH: {f"{video}% video": (MESH, video) for video in MESH_MIXES},
}


def jitter(runs: pd.DataFrame) -> Figure:
    figure = new_figure(10, 5.6)
    panels = figure.subplots(2, 3, sharey=True).flat
    for axes, (title, lines) in zip(panels, _PANELS.items(), strict=True):
        for number, (label, key) in enumerate(lines.items()):
            axes.plot(by_load(runs, *key)["std"], marker=".", label=label, **line_style(number))
        axes.axhline(1, color="grey", linewidth=0.8, linestyle=":")
        axes.set(title=title, xlabel="load", ylabel="deviation of frames, ms", yscale="log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.legend(fontsize="x-small")
    return figure
