from argparse import ArgumentParser, Namespace
from pathlib import Path

from lanner._cli import terminal
from lanner._cli.display import where_results_are
from lanner._cli.options import add_workers_option
from lanner._studies.base import SCALES
from lanner._studies.reproduce import STUDIES, VERDICTS, reproduce


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help=" or ".join(STUDIES))
    parser.add_argument(
        "--scale", choices=SCALES, default=SCALES[0], help="a small network, or the paper's own"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder for the results (default: results/STUDY-SCALE)",
    )
    parser.add_argument(
        "--traces",
        type=Path,
        metavar="DIR",
        help="for the stashing study: a folder of MPI traces to replay, not generated programs",
    )
    add_workers_option(parser)


def execute(options: Namespace) -> int:
    out = options.out or Path("results", f"{options.study}-{options.scale}")
    with terminal.counting_runs() as on_progress:
        result = reproduce(
            options.study,
            scale=options.scale,
            out=out,
            traces=options.traces,
            workers=options.workers,
            on_progress=on_progress,
        )
    for name, row in result.claims.to_dict("index").items():
        print(f"{name} {VERDICTS[row['holds']]}: {row['claim']}")
        print(f"   expected: {row['expected']}\n   measured: {row['measured']}\n")
    print(where_results_are(out))
    return 0
