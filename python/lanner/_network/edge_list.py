"""Reads a graph's edges from a file, from a list in an experiment or from a networkx graph."""

import ast
import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lanner._base import units
from lanner._base.checks import checked_name
from lanner._base.errors import InputError, about, show
from lanner._base.pasted import pasted_lines
from lanner._base.scope import Scope
from lanner._base.values import checked
from lanner._network.cables import BANDWIDTH, LATENCY

_COLUMNS = {
    "bandwidth": ("bandwidth", "rate", "speed", "bw", "gbps"),
    "latency": ("latency", "delay"),
    "kind": ("kind", "type", "link"),
}
_USUAL_HEADINGS = re.compile(r"source|src|from|[ua]|(node|switch|router)[ _]?[1a]?", re.I)
_QUANTITIES = {each.name: each for each in (BANDWIDTH, LATENCY)}


@dataclass
class Edge:
    one: str
    other: str
    figures: dict[str, str] = field(default_factory=dict)
    """Any of its "bandwidth", "latency" and "kind", as text with units."""

    def as_row(self) -> list[str]:
        return [self.one, self.other, *self.figures.values()]

    def conflicts(self, twin: "Edge") -> list[str]:
        """The columns for which both give a figure, and not the same."""
        return [
            column
            for column, text in self.figures.items()
            if _value(column, text) != _value(column, twin.figures.get(column, text))
        ]

    def absorb(self, twins: list["Edge"]) -> None:
        """Removes the one of `twins` that is this cable backwards, and takes its figures too."""
        # Parallel cables may be listed in another order on the way back.
        own = self.figures.keys()
        twin = min(twins, key=lambda each: (len(self.conflicts(each)), len(own ^ each.figures)))
        for column in self.conflicts(twin):
            raise InputError(
                f"{show(self.one)} to {show(self.other)} has the {column} "
                f"{show(self.figures[column])}, and the way back {show(twin.figures[column])}; "
                "a cable is the same in both directions, so give one"
            )
        twins.remove(twin)
        self.figures |= twin.figures | self.figures


class EdgeReader:
    def __init__(self) -> None:
        self.edges: list[Edge] = []
        self.warnings: list[str] = []
        self._unread: set[str] = set()

    def read_text(self, text: str) -> None:
        rows = list(_rows_of(text))
        headings: Sequence[str] = ()
        # An edge whose switches are in no other would be a piece on its own.
        later = {name for _, cells, _ in rows[1:] for name in cells[:2]}
        if len(rows) > 1 and later.isdisjoint(rows[0][1][:2]):
            number, headings, _ = rows.pop(0)
            if not _USUAL_HEADINGS.fullmatch(headings[0]):
                self.warnings.append(
                    f"line {number} is taken for a header, as no other names {show(headings[0])}"
                )
        switches = Counter(name for _, cells, _ in rows for name in cells[:2])
        for number, cells, attributes in rows:
            with about(f"line {number}"):
                _refuse_figures_as_names(cells[:2], switches)
                named = dict(zip(headings[2:], cells[2:], strict=False))
                self._add([*cells[:2], *cells[max(2, len(headings)) :]], named | attributes)
        self._merge_both_directions()
        self._finish()

    def read_rows(self, edges: Any) -> None:
        """Takes lists of two names and any figures, or a graph of networkx."""
        graph = edges if callable(getattr(edges, "edges", None)) else None
        if graph is None and not isinstance(edges, list | tuple):
            raise InputError(f'{show(edges)} is not a list of edges; write [["a", "b"], ...]')
        for number, row in enumerate(edges if graph is None else graph.edges(data=True), 1):
            with about(f"edge {number}"):
                cells = list(row) if isinstance(row, list | tuple) else [row]
                attributes = cells.pop() if cells and isinstance(cells[-1], Mapping) else {}
                self._add([str(cell) for cell in cells], attributes)
        if graph is not None:
            for node in (node for node, degree in graph.degree() if degree == 0):
                raise InputError(f"the network is in pieces: {show(str(node))} has no edge")
            if graph.is_directed():
                self._merge_both_directions()
        self._finish()

    def _add(self, cells: Sequence[str], attributes: Mapping[Any, Any]) -> None:
        if len(cells) < 2:
            raise InputError(f"{show(' '.join(cells))} is not an edge; name two switches")
        edge = Edge(checked_name("switch", cells[0]), checked_name("switch", cells[1]))
        if edge.one == edge.other:
            raise InputError(f"{show(edge.one)} is joined to itself; remove this edge")
        figures = [(_column_of_value(cell), cell) for cell in cells[2:] if cell]
        for heading, value in attributes.items():
            words = re.findall(r"[\w/]+", str(heading).replace("_", " ")) or [""]
            # In a heading such as link_speed, the second word tells the column.
            words = words[1:] if words[1:] and words[0].lower() == "link" else words
            column = next((c for c, names in _COLUMNS.items() if words[0].lower() in names), None)
            if column is None:
                self._unread.add(str(heading))
            elif value != "":
                figures.append((column, _with_unit(str(value), words[-1], column)))
        for column, text in figures:
            if column in edge.figures:
                raise InputError(f"{show(text)} is a second {column}; give one")
            value = _value(column, text)
            edge.figures[column] = value if isinstance(value, str) else text
        self.edges.append(edge)

    def _merge_both_directions(self) -> None:
        counts = Counter((edge.one, edge.other) for edge in self.edges)
        if counts and all(counts[other, one] == count for (one, other), count in counts.items()):
            backwards = defaultdict(list)
            for edge in self.edges:
                backwards[edge.other, edge.one].append(edge)
            self.edges = [edge for edge in self.edges if edge.one < edge.other]
            # An edge with few figures fits many twins, so it chooses last.
            for edge in sorted(self.edges, key=lambda edge: -len(edge.figures)):
                edge.absorb(backwards[edge.one, edge.other])
            self.warnings.append(
                "every edge is listed in both directions, and each such pair is one cable"
            )

    def _finish(self) -> None:
        if not self.edges:
            raise InputError("lists no edge; name two switches for each cable")
        pairs = dict.fromkeys((edge.one, edge.other) for edge in self.edges)
        if twice := [(one, other) for one, other in pairs if (other, one) in pairs]:
            self.warnings.append(
                f"an edge that is listed in both directions, such as {show(twice[0][0])} to "
                f"{show(twice[0][1])}, counts as two cables; list it once if it is one"
            )
        if self._unread:
            unread = ", ".join(map(show, sorted(self._unread)))
            self.warnings.append(f"only bandwidth, latency and kind are read, and not {unread}")


def _rows_of(text: str) -> Iterator[tuple[int, list[str], dict[str, Any]]]:
    """Each line's number, its cells, and the attributes that networkx writes after them."""
    for number, line in pasted_lines(text):
        line, attributes = re.sub(r"(^|\s)(#|%|//).*", "", line), {}
        with about(f"line {number}"):
            try:
                if written := re.search(r"\{.*\}$", line):
                    line, attributes = line[: written.start()], dict(ast.literal_eval(written[0]))
                delimiter = next((each for each in "\t,;" if each in line.strip()), " ")
                cells = next(csv.reader([line.strip()], delimiter=delimiter, skipinitialspace=True))
            except (csv.Error, SyntaxError, TypeError, ValueError):
                raise InputError(f"{show(line)} is not an edge; name two switches") from None
        if any(cells):
            yield number, [cell.strip() for cell in cells], attributes


def _refuse_figures_as_names(names: Sequence[str], switches: Mapping[str, int]) -> None:
    """`switches` counts the rows that name each. A slip rarely makes the same new name twice."""
    for name in names:
        first, *rest = re.split(r"\s+|(?=#\D)", name)
        has_more = any(word.startswith("#") or _is_quantity(word) for word in rest)
        has_kind = any(word.lower() in ("local", "global") for word in rest)
        # Names such as "sw#2" are common, so a comment that opens with a figure needs more signs.
        if (numbered := re.match(r"(.+?)#\d\S*\s", name)) and numbered[1] in switches:
            has_more = has_more or switches[name] == 1
        if (has_more and switches[name] == 1) or ((has_more or has_kind) and first in switches):
            raise InputError(
                f"{show(name)} is a switch and more; separate all cells alike, and put a space "
                "before a comment"
            )
        if _is_quantity(name):
            raise InputError(
                f"{show(name)} is a figure and not a switch; name two switches first, and "
                "separate all cells alike"
            )


def _is_quantity(text: str) -> bool:
    return any(units.parse(text, each.unit) for each in _QUANTITIES.values())


def _column_of_value(text: str) -> str:
    for column, parameter in _QUANTITIES.items():
        if units.parse(text, parameter.unit) is not None:
            return column
    if text.lower() not in ("local", "global"):
        raise InputError(
            f'{show(text)} is not a bandwidth, a latency, "local" or "global"; give it a unit, '
            'such as "100Gb/s" or "40ns", or name its column in a header'
        )
    return "kind"


def _with_unit(text: str, last_word: str, column: str) -> str:
    """A heading such as latency_ns gives its unit to plain numbers."""
    spellings = (text + unit for unit in (last_word, last_word.capitalize()))
    unit = _QUANTITIES[column].unit if column in _QUANTITIES else None
    return next((each for each in spellings if unit and units.parse(each, unit)), text)


def _value(column: str, text: str) -> object:
    """What a figure means, however it is spelt. Refuses a bad one."""
    if column in _QUANTITIES:
        return checked(column, text, _QUANTITIES[column], Scope())
    if text.lower() not in ("local", "global"):
        raise InputError(f'{show(text)} is not a kind of link; write "local" or "global"')
    return text.lower()
