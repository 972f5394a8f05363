"""Reads the tables of osu_latency, osu_bw and IMB's PingPong out of a job's output."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lanner._base.errors import InputError, show
from lanner._base.pasted import pasted_lines
from lanner._base.text import read_text

Curve = dict[int, float]
"""A figure for each message size, in the order of the sizes."""

LATENCY, BANDWIDTH = "latency", "bandwidth"

# What srun --label, mpirun --tag-output and mpiexec -l put before each line.
_RANK_LABEL = re.compile(r"^(\d+:\s+|\[[\d,]+\](<stdout>:)?\s*)")
_TITLE = re.compile(r"#\s*(OSU\b.*?Test|Benchmarking\s+\S+)", re.I)
_KNOWN = {
    LATENCY: re.compile(r"OSU MPI(-\w+)? Latency Test|Benchmarking PingPong", re.I),
    BANDWIDTH: re.compile(r"OSU MPI(-\w+)? Bandwidth Test", re.I),
}
_HEADING = re.compile(r"\W*(size|bytes)\b", re.I)
_COLUMNS = {
    LATENCY: re.compile(r"latency\s*\(us\)|t\[usec\]", re.I),
    BANDWIDTH: re.compile(r"bandwidth\s*\(MB/s\)", re.I),
}
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE][-+]?\d+)?")
_LARGEST = 2**31
_LEAST_ROWS = 4
_MOST_SPREAD = 1.5


@dataclass
class _Table:
    kind: str
    where: str
    column: int
    is_on_device: bool
    """Whether a buffer was in a GPU's memory."""
    rows: Curve = field(default_factory=dict)


@dataclass(frozen=True)
class Measured:
    latency: Curve
    """One way, in microseconds."""
    bandwidth: Curve
    """In MB/s; empty without osu_bw."""
    warnings: Sequence[str] = ()


def read_benchmarks(paths: Sequence[Path]) -> Measured:
    warnings: list[str] = []
    tables = []
    for path in paths:
        found = [table for table in _tables(path, warnings) if table.rows]
        if not found and not any(each.startswith(f"{path}, ") for each in warnings):
            raise InputError(
                f"{path}: holds no table of osu_latency, osu_bw or IMB's PingPong; give the "
                "benchmark's output with its lines that start with #"
            )
        tables += found
    if len(places := {table.is_on_device: table.where for table in tables}) > 1:
        raise InputError(
            f"{places[True]}: this table has a buffer on a GPU, and that of {places[False]} has "
            "none, so they are not of one path; keep one kind"
        )
    latency, bandwidth = (_median_of(tables, kind, warnings) for kind in (LATENCY, BANDWIDTH))
    if len(latency) < _LEAST_ROWS:
        raise InputError(
            f"{', '.join(map(str, paths))}: {len(latency) or 'no'} sizes have a latency, and the "
            f"fit needs {_LEAST_ROWS}; add the output of osu_latency or of IMB's PingPong"
        )
    return Measured(latency, bandwidth, warnings)


def _tables(path: Path, warnings: list[str]) -> list[_Table]:
    tables: list[_Table] = []
    table, title, is_interrupted, is_on_device = None, "", False, False
    for where, line in _lines(path):
        if found := _TITLE.search(line):
            table, title, is_on_device = None, " ".join(found[1].split()), False
            if not any(known.fullmatch(title) for known in _KNOWN.values()):
                warnings.append(f"{where}: {show(title)} is left out, as the fit has no use for it")
        elif (found := re.search(r"#processes = (\d+)", line)) and found[1] != "2":
            if _KNOWN[LATENCY].fullmatch(title):
                warnings.append(f"{where}: PingPong is left out, as it ran on {found[1]} ranks")
            title = found[0]
        elif re.search(r"Buffer on (DEVICE|MANAGED)", line):
            is_on_device = True
        elif _HEADING.match(line) and (begun := _begin(where, line, title, is_on_device)):
            table, is_interrupted = begun, False
            tables.append(table)
        elif table is not None and line.strip(",;| \t"):
            is_interrupted = not _add_row(table, where, line, is_interrupted, warnings)
    return tables


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in pasted_lines(read_text(path, errors="replace")):
        yield f"{path}, line {number}", _RANK_LABEL.sub("", line)


def _begin(where: str, heading: str, title: str, is_on_device: bool) -> _Table | None:
    for kind, columns in _COLUMNS.items():
        if columns.search(heading) and (not title or _KNOWN[kind].fullmatch(title)):
            return _Table(kind, where, 2 if "repetitions" in heading else 1, is_on_device)
    return None


def _add_row(
    table: _Table, where: str, line: str, is_interrupted: bool, warnings: list[str]
) -> bool:
    """Returns whether the line is a row. After other lines, only the next power of two is."""
    cells = re.findall(r"[^\s;|\"]+", line)
    if len(cells) <= 1 or cells[0].endswith(","):
        cells = re.findall(r"[^\s,\"]+", line)
    if not cells or not re.fullmatch(r"\d{1,10}", cells[0], re.ASCII):
        if re.fullmatch(r"[\d.,]+\s+[\d.,\s]+", line):
            warnings.append(f"{where}: {show(line)} is left out, as its size is not plain digits")
        return False
    size, last = int(cells[0]), max(table.rows, default=-1)
    follows = size == max(1, 2 * last) or not table.rows or (size > last and not is_interrupted)
    if "Fail" in cells:
        raise InputError(f"{where}: the benchmark's validation failed; run it again")
    figures = [cell for cell in cells if cell != "Pass"]
    is_row = len(figures) > table.column and all(map(_NUMBER.fullmatch, figures))
    if not (is_row and follows and size <= _LARGEST):
        if is_row or size == max(1, 2 * last):
            warnings.append(f"{where}: {show(line)} is left out, as it does not fit the table")
        return False
    value = float(figures[table.column].replace(",", "."))
    if value > 0:
        table.rows[size] = value
    elif size > 0:
        warnings.append(f"{where}: {show(line)} is left out, as its figure is 0")
    return True


def _median_of(tables: Sequence[_Table], kind: str, warnings: list[str]) -> Curve:
    runs = [table for table in tables if table.kind == kind]
    by_size = defaultdict(list)
    for table in runs:
        for size, value in table.rows.items():
            by_size[size].append(value)
    if len(runs) > 1:
        places = "; ".join(table.where for table in runs)
        spreads = [max(each) / min(each) for each in by_size.values() if len(each) > 1]
        if (spread := statistics.median(spreads or [1])) > _MOST_SPREAD:
            raise InputError(
                f"{places}: these {kind} tables differ by a factor of {spread:.1f}, so they are "
                "not of one path; keep those between two nodes"
            )
        warnings.append(f"{places}: the fit takes the median of these {len(runs)} {kind} tables")
    return {size: statistics.median(by_size[size]) for size in sorted(by_size)}
