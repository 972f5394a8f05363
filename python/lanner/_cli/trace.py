import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from lanner._cli import display, terminal
from lanner._report.overview import duration
from lanner._tools.trace_info import trace_info


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action", choices=["info"], help="describe the trace, without simulating it"
    )
    parser.add_argument(
        "path",
        type=Path,
        metavar="PATH",
        help="a .meta or .otf2 file, its folder, or a tar or zip archive",
    )
    parser.add_argument("--json", action="store_true", help="print everything as JSON")
    parser.add_argument(
        "--plot",
        type=Path,
        metavar="FILE",
        help="where to draw the traffic matrix; without --json, results/NAME-matrix.png by default",
    )


def execute(options: Namespace) -> int:
    info = trace_info(options.path)
    for warning in info.warnings:
        terminal.warn(warning)
    name = options.path.resolve().stem.removesuffix(".tar")
    picture = options.plot or (None if options.json else Path("results", f"{name}-matrix.png"))
    if picture:
        info.plot(picture)
    if options.json:
        print(json.dumps(info.to_dict(), indent=2))
        return 0
    rows = [
        (str(function), f"{calls:,}", f"{skipped:,}" if skipped else "")
        for function, calls, skipped in info.calls.itertuples()
    ]
    display.print_table(["function", "calls", "skipped"], rows, 1)
    print(
        f"{info.ranks:,} ranks, {info.calls['calls'].sum():,} calls, "
        f"{info.matrix['messages'].sum():,} point-to-point messages of "
        f"{info.matrix['bytes'].sum():,} bytes"
    )
    compute, mpi = info.times.mean()
    print(
        f"It lasts {duration(info.duration_ns)}. On average a rank computes for "
        f"{duration(compute)}, and is in MPI for {duration(mpi)}."
    )
    if info.first_communication_ns is not None:
        print(f"The first message is sent after {duration(info.first_communication_ns)}.")
    print(f"The traffic matrix is in {picture}")
    return 0
