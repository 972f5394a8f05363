"""The axis along which a key's values are drawn, and a series of points on it."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from lanner._base import units
from lanner._report.style import line_style, marker_of, shortened
from lanner._report.words import setting_in_words

_MOST_TICKS = 9
_CATEGORY_WIDTH = 0.5
_CROSSED = "starved or stuck"
_CROSS: dict[str, Any] = {"marker": "x", "markersize": 10, "linestyle": ""}


def magnitudes(values: "pd.Series[Any]") -> dict[Any, float] | None:
    """Each value as a number, if all are numbers or quantities of one kind."""
    if pd.api.types.is_numeric_dtype(values):
        return {value: float(value) for value in values.unique()}
    for kind in units.EXAMPLES:
        parsed = {value: units.parse(value, kind) for value in values.unique()}
        if None not in parsed.values():
            return {value: float(number or 0) for value, number in parsed.items()}
    return None


def choose_x(table: pd.DataFrame, axes: Sequence[Sequence[str]]) -> tuple[str, list[str]]:
    """The first key that takes numbers, and the keys that are not paired with it."""
    keys = [key for paired in axes for key in paired]
    varied = [key for key in keys if table[key].nunique() > 1] or keys
    x = next((key for key in varied if magnitudes(table[key])), varied[0])
    return x, [key for paired in axes if x not in paired for key in paired]


def _far_apart(positions: Sequence[float]) -> list[int]:
    """The indices of those rising positions whose labels do not run into each other."""
    least_gap = (positions[-1] - positions[0]) / (_MOST_TICKS - 0.5)
    kept = [0]
    for index in range(1, len(positions)):
        if positions[index] - positions[kept[-1]] >= least_gap:
            kept.append(index)
    return kept


class SweptAxis:
    """Numbers and quantities are joined by lines. Categories are not, as nothing lies between."""

    def __init__(self, key: str, values: "pd.Series[Any]", series: int) -> None:
        self._key, self._series = key, series
        numbers = magnitudes(values)
        self._is_ordered = numbers is not None
        self._is_plain = pd.api.types.is_numeric_dtype(values)
        self._places = numbers or {value: float(n) for n, value in enumerate(values.unique())}

    def label(self, axes: Axes) -> None:
        axes.set_xlabel(shortened(setting_in_words(self._key), 70))
        values = sorted(self._places, key=self._places.__getitem__)
        places = [self._places[value] for value in values]
        is_geometric = len(places) > 2 and places[0] > 0 and places[-1] >= 8 * places[0]
        is_geometric = is_geometric and places[-1] - places[-2] > 3 * (places[1] - places[0])
        if not self._is_ordered:
            labels = [shortened(str(value)) for value in values]
            is_crowded = len(labels) * max(map(len, labels)) > 48
            slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if is_crowded else {}
            axes.set_xticks(places, labels, **slant)
            axes.set_xlim(-0.5, len(places) - 0.5)
            axes.grid(axis="x", visible=False)
        elif is_geometric or not self._is_plain:
            if is_geometric:
                axes.set_xscale("log")
                axes.xaxis.set_minor_locator(NullLocator())
            shown = _far_apart([*map(math.log, places)] if is_geometric else places)
            axes.set_xticks([places[n] for n in shown], [str(values[n]) for n in shown])

    def draw(self, axes: Axes, points: pd.DataFrame, number: int) -> None:
        """`points` has the key, `y` and its `spread`, and which are `hollow` and `crossed`."""
        places = points[self._key].map(self._places).astype(float)
        if not self._is_ordered:
            places += _CATEGORY_WIDTH * ((number + 0.5) / self._series - 0.5)
        points = points.assign(place=places).sort_values("place")
        style, spread = self._style(number), points["spread"].fillna(0)
        # Kept above zero, for a logarithmic axis.
        errors = [spread.clip(upper=0.9 * points["y"].abs()).fillna(0), spread]
        axes.errorbar(points["place"], points["y"], errors, capsize=2, elinewidth=0.8, **style)
        marks = {"hollow": {"markerfacecolor": "white", "linestyle": ""}, "crossed": _CROSS}
        for name, mark in marks.items():
            if (marked := points[points[name].astype(bool)]).size:
                axes.plot(marked["place"], marked["y"], label=name, zorder=3, **style | mark)

    def legend(
        self, drawn: Sequence[Axes], names: Sequence[str], hollow: str
    ) -> tuple[list[Line2D], list[str]]:
        """The handles and labels of the series, and of the marks that these axes have."""
        handles = [Line2D([], [], **self._style(number)) for number in range(len(names))]
        used = {line.get_label() for axes in drawn for line in axes.lines}
        marks = {
            hollow: Line2D([], [], color="grey", marker="o", markerfacecolor="white", linestyle=""),
            _CROSSED: Line2D([], [], color="grey", **_CROSS),
        }
        shown = [text for text, name in ((hollow, "hollow"), (_CROSSED, "crossed")) if name in used]
        return [*handles, *map(marks.__getitem__, shown)], [*names, *shown]

    def _style(self, number: int) -> dict[str, Any]:
        style = line_style(number) | {"marker": marker_of(number), "markersize": 5}
        return style if self._is_ordered else style | {"linestyle": ""}
