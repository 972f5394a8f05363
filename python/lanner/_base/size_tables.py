"""Tables by message size, as pairs in an experiment or as the text of a two-column file."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from lanner._base import units
from lanner._base.declarations import Parameter
from lanner._base.errors import InputError, show
from lanner._base.pasted import pasted_lines

LEAST_EAGER_LIMIT = 1024
"""Below this, two rows a byte apart are measured sizes, such as 1B and 2B, and no step."""

_DIGITS = r"(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_STARTS_AS_ROW = re.compile(r"[\"']?\s*[-+]?[.,]?\d")
_SIZE_UNIT = re.compile(r"(?<![a-z])([kmg]i?b|(kilo|mega|giga|k|m)bytes|packets|pkts)\b", re.I)
# Adding up rounded shares leaves the last a little off.
_CDF_TOLERANCE = 0.002
_TIMED_SIZES = "0B..64GiB"


class SizeRow(NamedTuple):
    size: int
    value: float

    def __str__(self) -> str:
        return f"{self.size}:{self.value!r}"


Entry = tuple[str, object, object]
"""Where a row was written, its size and its value."""


def times_by_size(key: str, value: object, parameter: Parameter) -> str:
    """The table as the engine reads it."""
    if value == []:
        return ""
    rows = []
    longest = parameter.range.partition("..")[2]
    for where, size, time in _pairs(key, value, '["4KiB", "1us"]'):
        picoseconds = units.parse(time, "time")
        if picoseconds is None or not 0 <= picoseconds <= units.value_of(longest, "time"):
            raise InputError(
                f"{where}: {show(time)} is not a time up to {longest}; "
                f"write it with a unit, such as {units.EXAMPLES['time']}"
            )
        rows.append(SizeRow(_size(where, size, _TIMED_SIZES), round(picoseconds)))
    if len({row.size for row in rows}) < len(rows):
        raise InputError(f"{key}: lists a size twice; give each one time")
    return spelt(sorted(rows))


def time_of_shortest(table: object) -> int:
    """In picoseconds, from a table of times by size that is known to be valid; 0 without one."""
    if not table:
        return 0
    *_, time = min(_pairs("", table, ""), key=lambda entry: _size("", entry[1], _TIMED_SIZES))
    return units.value_of(str(time), "time")


def distribution(key: str, value: object, parameter: Parameter) -> list[SizeRow]:
    """A job's `sizes` or `size_cdf`, from pairs."""
    return _distribution(key, list(_pairs(key, value, '["4KiB", 0.9]')), parameter)


def distribution_in_file(where: str, text: str, parameter: Parameter) -> list[SizeRow]:
    return _distribution(where, list(_rows_of_file(where, text)), parameter)


def spelt(rows: list[SizeRow]) -> str:
    return ",".join(map(str, rows))


def rows_of(spelt_table: str) -> list[SizeRow]:
    pairs = (entry.split(":") for entry in spelt_table.split(",") if entry)
    return [SizeRow(int(size), float(value)) for size, value in pairs]


def variation(rows: list[SizeRow], is_cdf: bool) -> float:
    """The standard deviation of the sizes over their mean."""
    spans = [(row.size, row.size, row.value) for row in rows]
    if is_cdf:
        spans[1:] = [(low.size, high.size, high.value - low.value) for low, high in pairwise(rows)]
    total = sum(share for _, _, share in spans)
    mean = sum(share * (low + high) / 2 for low, high, share in spans) / total
    square = sum(share * (low**2 + low * high + high**2) / 3 for low, high, share in spans) / total
    return math.sqrt(max(0, square / mean**2 - 1))


def looks_cumulative(rows: list[SizeRow]) -> bool:
    values = [row.value for row in rows]
    return len(set(values)) > 1 and values == sorted(values) and _is_whole(values[-1])


def _is_whole(share: float) -> bool:
    return any(math.isclose(share, whole, rel_tol=_CDF_TOLERANCE) for whole in (1, 100))


def _pairs(key: str, value: object, example: str) -> Iterator[Entry]:
    pairs = list(value.items()) if isinstance(value, Mapping) else value
    if not isinstance(pairs, list | tuple) or not pairs:
        raise InputError(f"{key}: {show(value)} is not a list of pairs; write [{example}, ...]")
    for position, pair in enumerate(pairs, 1):
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise InputError(f"{key}: entry {position} is not a pair; write it as {example}")
        yield f"{key}, entry {position}", pair[0], pair[1]


def _rows_of_file(file: str, text: str) -> Iterator[Entry]:
    """Lines of words above the first row are titles, and # starts a comment."""
    lines = [(n, line.partition("#")[0].strip(), line) for n, line in pasted_lines(text)]
    has_begun = False
    for number, line, whole in lines:
        where = f"{file}, line {number}"
        if not has_begun and not _STARTS_AS_ROW.match(line.lstrip(",;| \t")):
            if (unit := _SIZE_UNIT.search(whole.replace("_", " "))) and _is_heading(whole):
                raise InputError(
                    f"{where}: gives sizes in {unit[0]}; give them in bytes, or each with its unit"
                )
            continue
        cells = _cells(line)
        if not cells:
            continue
        if len(cells) != 2:
            raise InputError(
                f"{where}: {show(line)} is not two columns; write a size and a share, and start "
                "any other line with #"
            )
        has_begun = True
        if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", cells[0]) and not cells[0].endswith(".000000"):
            raise InputError(
                f"{where}: the size {show(cells[0])} can be read in two ways; write it without a "
                "separator"
            )
        yield where, _number_or_text(cells[0]), _number_or_text(cells[1].removesuffix("%").strip())


def _is_heading(line: str) -> bool:
    return len(line.split()) <= 6


def _cells(line: str) -> list[str]:
    """Splits at the first of these that the line has: semicolons, tabs or bars; commas; blanks."""
    # A size may have a blank before its unit, and a share before its per cent sign.
    line = re.sub(r"(?<=\d) +(?=[kKMG]?i?B\b|%)", "", line)
    if re.search(r"[;\t|]", line):
        pattern = r"[^;\t|]+"
    elif re.fullmatch(rf"\S*[^\s,] +{_DIGITS}%?", line):
        pattern = r"\S+"
    else:
        pattern = r'"[^"]*"|[^,\s]+'
    return [cell for each in re.findall(pattern, line) if (cell := each.strip(" \"'"))]


def _number_or_text(cell: str) -> float | str:
    return float(cell.replace(",", ".")) if re.fullmatch(f"[-+]?{_DIGITS}", cell) else cell


def _size(where: str, value: object, bounds: str) -> int:
    """A plain number counts bytes."""
    low, high = bounds.split("..")
    if isinstance(value, str) and value.strip().endswith("b"):
        raise InputError(f"{where}: {show(value)} would be in bits; write B for bytes")
    written = _number_or_text(value) if isinstance(value, str) else value
    size = written if isinstance(written, int | float) else units.parse(written, "size")
    if size is None or isinstance(size, bool):
        raise InputError(
            f"{where}: {show(value)} is not a size; write bytes, or {units.EXAMPLES['size']}"
        )
    if not units.value_of(low, "size") <= size <= units.value_of(high, "size") or size % 1:
        raise InputError(f"{where}: the size {show(value)} is not whole bytes from {low} to {high}")
    return int(size)


def _distribution(where: str, entries: list[Entry], parameter: Parameter) -> list[SizeRow]:
    rows = []
    for place, size, share in entries:
        if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share < 1e30:
            raise InputError(f"{place}: {show(share)} is not a share; write a number from 0 up")
        rows.append(SizeRow(_size(place, size, parameter.range), float(share)))
    if not any(row.value for row in rows):
        raise InputError(f"{where}: has no size with a share above 0; write a row such as 4096 1")
    rows.sort()
    if parameter.name == "size_cdf":
        _check_cumulative(where, rows)
    elif twice := [one.size for one, other in pairwise(rows) if one.size == other.size]:
        raise InputError(f"{where}: lists the size {twice[0]} twice; give it one weight")
    return rows


def _check_cumulative(where: str, rows: list[SizeRow]) -> None:
    instead = "for a weight for each size, use the key sizes"
    for one, other in pairwise(rows):
        if other.value < one.value:
            raise InputError(f"{where}: the share falls at the size {other.size}; {instead}")
    if not _is_whole(rows[-1].value):
        raise InputError(f"{where}: ends at {rows[-1].value:g}, not at 1 or 100; {instead}")
    if any(row.value for row in rows if row.size == 0):
        raise InputError(f"{where}: gives a share to messages of 0 bytes; the least is 1")
