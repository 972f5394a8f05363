from argparse import ArgumentParser, Namespace
from pathlib import Path

from lanner._cli import display
from lanner._run import collect


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the `out` that the script gave")


def execute(options: Namespace) -> int:
    return display.print_result(collect(options.folder), options.folder)
