from argparse import ArgumentParser, Namespace

from lanner import _cli
from lanner._cli import display
from lanner._doctor import doctor


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def execute(options: Namespace) -> int:
    parts = doctor()
    rows = [
        (str(part), "yes" if row["found"] else "no", row["detail"])
        for part, row in parts.iterrows()
    ]
    display.print_table(["part", "found", ""], rows, 3)
    # Lanner works without SST, but not without its own engine.
    return 0 if parts.at["engine", "found"] else _cli.FAILED
