from argparse import ArgumentParser, Namespace
from pathlib import Path

from lanner._cli import display, terminal
from lanner._tools.collect import collect


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="the folder that the SST script gave as `out`"
    )


def execute(options: Namespace) -> int:
    result = collect(options.folder)
    for warning in result.summary["warnings"]:
        terminal.warn(warning)
    return display.print_result(result, options.folder)
