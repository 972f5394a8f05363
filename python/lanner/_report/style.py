"""How Lanner's plots look. Figures must be made and saved under `plotting()`."""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from lanner._base.ownership import PICTURE_METADATA
from lanner._base.units import rounded_time
from lanner._report.labels import LONGEST_IN_LEGEND

# Okabe and Ito's colours, which people with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^vP<>*h"
# Without dates, so that equal runs give equal files.
_METADATA: dict[str, dict[str, Any]] = {
    ".png": PICTURE_METADATA,
    ".svg": {"Creator": "Lanner", "Date": None},
    ".pdf": {"Creator": "Lanner", "CreationDate": None},
}

_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    # Publishers refuse the Type 3 fonts that are the default.
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "savefig.dpi": 110,
}


@contextlib.contextmanager
def plotting() -> Iterator[None]:
    with mpl.rc_context(_SETTINGS), warnings.catch_warnings():
        # The browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(width: float, height: float) -> Figure:
    """A figure of this width and height, in inches."""
    return Figure(figsize=(width, height), layout="constrained")


def line_style(series: int) -> dict[str, Any]:
    turn, colour = divmod(series, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[turn % len(_DASHES)], "linewidth": 1.4}


def marker_of(series: int) -> str:
    return _MARKERS[series % len(_MARKERS)]


def line_handles(count: int) -> list[Line2D]:
    """Legend handles for the first `count` series."""
    return [Line2D([], [], **line_style(series)) for series in range(count)]


def draw_steps(axes: Axes, by_start: "pd.Series[Any]", end: float, series: int) -> Artist:
    """Draws a series as a horizontal step for each time bin."""
    edges = [*by_start.index, end]
    return axes.stairs(by_start.to_numpy(), edges, baseline=None, **line_style(series))


def shortened(label: str, most: int = LONGEST_IN_LEGEND) -> str:
    """Each line is cut in the middle, as labels that are alike differ at one end or the other."""
    head = most // 2
    return "\n".join(
        line if len(line) <= most else f"{line[:head]}…{line[head + 1 - most :]}"
        for line in label.split("\n")
    )


def add_legend(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    # Set afterwards, as matplotlib would drop a label that starts with an underscore.
    legend = figure.legend(
        handles, ["x"] * len(labels), loc="outside right upper", ncols=1 + len(labels) // 17
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(shortened(label))


def nanoseconds_axis(axes: Axes, which: str, may_be_logarithmic: bool = True) -> None:
    """Logarithmic if what has been drawn spans more than a factor of five."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_data_interval()
    if may_be_logarithmic and 0 < 5 * low < high:
        axes.set(**{f"{which}scale": "log"})
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
        axis.set_minor_formatter(NullFormatter())
    axis.set_major_formatter(FuncFormatter(_nanoseconds))


def time_axis(axes: Axes, end_ns: float, ticks: int = 9) -> None:
    axes.set(xlabel="time", xlim=(0, end_ns))
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(_nanoseconds))


def _nanoseconds(time: float, _position: int) -> str:
    return rounded_time(time * 1000)


def as_svg(figure: Figure, salt: str) -> str:
    """Renders a figure reproducibly. `salt` keeps its ids apart from other figures'."""
    text = io.StringIO()
    canvas: Any = FigureCanvasSVG(figure)
    with mpl.rc_context({"svg.hashsalt": salt}):
        # savefig would draw it twice: once for the layout alone.
        canvas.print_svg(text, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return text.getvalue()[text.getvalue().index("<svg") :]


def picture_names(stem: str) -> list[str]:
    return [stem + suffix for suffix in _METADATA]


def save_pictures(figure: Figure, path: Path) -> None:
    """Saves a figure that has been drawn: in the path's format, or in all if it names none."""
    figure.set_layout_engine("none")
    with mpl.rc_context({"svg.hashsalt": path.stem}):
        for suffix in [path.suffix] if path.suffix else _METADATA:
            figure.savefig(path.with_suffix(suffix), metadata=_METADATA[suffix])
