from argparse import ArgumentParser, Namespace
from pathlib import Path

from lanner._cli import display, terminal
from lanner._tools.calibrate.calibration import calibrate, plot_of
from lanner._tools.calibrate.machine_file import size_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="OSU_FILE",
        help="the output of osu_latency or IMB's PingPong between two nodes, and of osu_bw",
    )
    parser.add_argument(
        "--bandwidth",
        required=True,
        metavar="RATE",
        help="the data rate of a node's link, such as 100Gb/s",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("machine.toml"),
        metavar="FILE",
        help="the file for the costs, with a plot beside it (default: machine.toml)",
    )


def execute(options: Namespace) -> int:
    result = calibrate(options.files, bandwidth=options.bandwidth, out=options.out)
    for name, rows in result.table.groupby("benchmark", sort=False):
        unit = rows["unit"].iloc[0]
        cells = [
            [
                size_text(row["bytes"]),
                f"{row['measured']:,.2f}",
                f"{row['simulated']:,.2f}",
                f"{row['error']:+z.1%}",
            ]
            for row in rows.to_dict("records")
        ]
        display.print_table([str(name), f"measured {unit}", f"simulated {unit}", "error"], cells, 1)
    for warning in result.warnings:
        terminal.warn(warning)
    print(f"The largest error is {result.table['error'].abs().max():.1%}.")
    print(f"The costs are in {options.out}, for an experiment's include.")
    print(f"The plot is in {plot_of(options.out)}.")
    return 0
