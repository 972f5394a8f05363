"""The tables and answers that the commands print."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.cells import cell_len
from rich.console import JustifyMethod
from rich.table import Table

from lanner._base.ownership import renamed_files
from lanner._cli import status
from lanner._cli.terminal import complain, console
from lanner._report import congestion_overview, overview
from lanner._report.answer import Answer
from lanner._report.result import Result
from lanner._results.data import STUCK_STATUSES

_GAP = 2


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int) -> None:
    """The first `text_columns` are aligned left, and the figures after them right.

    Figures that the terminal has no room for go on in another block, under the same text columns.
    """
    lines = [headers, *rows]
    widths = [max(map(cell_len, column)) + _GAP for column in zip(*lines, strict=True)]
    for figures in _blocks(widths, text_columns, console().width + _GAP):
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        shown = [*range(text_columns), *figures]
        for column in shown:
            side: JustifyMethod = "left" if column < text_columns else "right"
            table.add_column(headers[column], justify=side, overflow="fold")
        for row in lines[1:]:
            table.add_row(*(row[column] for column in shown))
        console().print(table)
        print()


def _blocks(widths: Sequence[int], text_columns: int, line: int) -> list[list[int]]:
    # Long names fold, and leave the figures half of the line.
    room = max(line - sum(widths[:text_columns]), line // 2)
    blocks: list[list[int]] = [[]]
    for column in range(text_columns, len(widths)):
        if blocks[-1] and sum(widths[each] for each in (*blocks[-1], column)) > room:
            blocks.append([])
        blocks[-1].append(column)
    return blocks


def print_answer(answer: Answer, folder: Path, last_lines: Iterable[str] = ()) -> None:
    for sentence in answer.sentences:
        console().print(sentence, soft_wrap=True)
    if answer.sentences:
        print()
    for table in answer.tables:
        if table.title:
            print(f"{table.title}:")
        print_table(table.headers, table.rows, table.text_columns)
    for line in (*answer.notes, *last_lines, where_results_are(folder)):
        console().print(line, soft_wrap=True)


def where_results_are(folder: Path) -> str:
    renamed = ", ".join(renamed_files(folder))
    aside = f"To make way for your own files, Lanner wrote {renamed}.\n" if renamed else ""
    return f"{aside}Results are in {folder}"


def status_of_runs(stuck: Iterable[str]) -> int:
    """The exit status, from the `stuck` column of a table."""
    if not any(stuck):
        return 0
    complain("some runs were stuck; lanner run on one says why")
    return status.STUCK


def print_result(result: Result, folder: Path) -> int:
    """Returns the exit status."""
    summary = result.summary
    for headers, rows in overview.tables(summary):
        print_table(headers, rows, 1)
    if not result.delays.empty:
        print_table(*overview.delays_table(result.delays, summary), 1)
    is_stuck = result.status in STUCK_STATUSES
    verdict = [] if is_stuck else list(summary["diagnosis"])
    if not is_stuck:
        verdict += congestion_overview.sentences(result)
    for sentence in (*overview.notes(summary), *verdict, *summary["advice"]):
        console().print(sentence, soft_wrap=True)
    print(f"{result.status}: {overview.totals(summary)}\n{where_results_are(folder)}")
    if not is_stuck:
        return 0
    complain(f"{result.status}. " + "\n".join(summary["diagnosis"]))
    return status.STUCK
