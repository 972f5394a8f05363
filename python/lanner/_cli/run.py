from argparse import ArgumentParser, Namespace
from pathlib import Path

from lanner._base.errors import WARNING
from lanner._base.units import rounded_time
from lanner._cli import terminal
from lanner._cli.options import add_experiment_options, experiment_of
from lanner._tools.run import ENGINES, run


def add_arguments(parser: ArgumentParser) -> None:
    add_experiment_options(parser, "results/NAME, for NAME.toml")
    parser.add_argument(
        "--engine",
        choices=ENGINES,
        default=ENGINES[0],
        help="the built-in sequential engine, or SST",
    )
    parser.add_argument("--ranks", type=int, default=1, metavar="N", help="MPI ranks, under SST")
    parser.add_argument(
        "--threads", type=int, default=1, metavar="N", help="threads in each rank, under SST"
    )


def execute(options: Namespace) -> int:
    experiment = experiment_of(options)
    out = options.out or Path("results", options.file.stem)
    setup = experiment._setup
    warmup, window = setup.time("warmup"), setup.time("duration")
    end_ns = (warmup + window) / 1000 if window else None
    with terminal.progress_bar() as bar:
        task = bar.add_task("building", total=end_ns)
        result = run(
            experiment,
            engine=options.engine,
            ranks=options.ranks,
            threads=options.threads,
            out=out,
            on_progress=lambda ns: bar.update(
                task, completed=ns, description=rounded_time(1000 * ns)
            ),
            on_warning=lambda text: bar.console.print(WARNING + text, soft_wrap=True),
        )
    # It needs pandas, which was loaded while the engine ran.
    from lanner._cli.display import print_result

    return print_result(result, out)
