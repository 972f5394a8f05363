"""What the commands print."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.table import Table

from lanner import _cli
from lanner._result import STUCK, Result
from lanner._units import rounded_time


def console(stderr: bool = False) -> Console:
    """Prints users' text as it is, and does not squeeze tables that go to a file."""
    plain = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not plain.is_terminal:
        plain.width = 160
    return plain


def progress_bar() -> Progress:
    errors = console(stderr=True)
    return Progress(
        BarColumn(),
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    )


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int) -> None:
    """The first `text_columns` are aligned left, and the figures after them right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for position, header in enumerate(headers):
        table.add_column(
            header, justify="left" if position < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*row)
    console().print(table)
    print()


def duration(nanoseconds: float | None) -> str:
    return (
        "-" if nanoseconds is None or math.isnan(nanoseconds) else rounded_time(nanoseconds * 1000)
    )


def print_result(result: Result, folder: Path) -> int:
    """Returns the exit status."""
    summary = result.summary
    figures = ["offered", "accepted", "mean latency", "p99", "max"]

    def cells(entry: dict[str, Any]) -> list[str]:
        latencies = (duration(entry["latency_ns"][name]) for name in ("mean", "p99", "max"))
        return [f"{entry['offered']:.4f}", f"{entry['accepted']:.4f}", *latencies]

    def outcome(job: dict[str, Any]) -> str:
        if job["finish_ns"] is not None:
            return f"done at {duration(job['finish_ns'])}"
        return "saturated" if job["saturated"] else ""

    print_table(
        ["class", *figures], ([name, *cells(e)] for name, e in summary["classes"].items()), 1
    )
    print_table(
        ["job", *figures, ""],
        ([name, *cells(e), outcome(e)] for name, e in summary["jobs"].items()),
        1,
    )
    print(
        f"{result.status}: {summary['packets']['delivered']:,} packets delivered in "
        f"{duration(summary['end_ns'])}, fingerprint {result.fingerprint}\nResults are in {folder}"
    )
    if result.status not in STUCK:
        return 0
    console(stderr=True).print(
        f"lanner: {result.status}. " + "\n".join(summary["diagnosis"]), soft_wrap=True
    )
    return _cli.STUCK
