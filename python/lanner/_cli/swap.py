from argparse import ArgumentParser, Namespace
from pathlib import Path

from lanner._base.errors import print_warning
from lanner._cli.options import add_plugin_option, settings_of
from lanner._cli.status import STUCK
from lanner._tools.swap import STUCK_WARNING, swap


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("script", type=Path, metavar="SCRIPT", help="an SST script, in Python")
    # argparse would fill a "*" with nothing as soon as it has SCRIPT.
    parser.add_argument(
        "arguments", nargs="+", default=[], metavar="ARG", help="for the script, after --"
    ).required = False
    parser.add_argument(
        "--router",
        metavar="KIND",
        help="infiniband (the default), omnipath, ethernet, tiled or mediaworm",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="set classes, or a key under switch. or arbiter.; may be repeated",
    )
    add_plugin_option(parser)
    parser.add_argument("--ranks", type=int, default=1, metavar="N", help="MPI ranks")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="threads in each rank")
    parser.add_argument(
        "--sst-option",
        action="append",
        default=[],
        dest="sst_options",
        metavar="OPTION",
        help="pass an option to sst, as in --sst-option=--stop-at=1ms; may be repeated",
    )
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="measure the traffic, and save the results here"
    )


def execute(options: Namespace) -> int:
    warnings = []

    def warn(text: str) -> None:
        warnings.append(text)
        print_warning(text)

    result = swap(
        options.script,
        options.arguments,
        router=options.router,
        settings=settings_of(options),
        ranks=options.ranks,
        threads=options.threads,
        sst_options=options.sst_options,
        out=options.out,
        plugins=options.plugins,
        on_warning=warn,
    )
    if result is None:
        return STUCK if any(text.startswith(STUCK_WARNING) for text in warnings) else 0
    # It loads pandas, which a run without results does not need.
    from lanner._cli import display

    for text in result.summary["warnings"]:
        if text not in warnings:
            warn(text)
    return display.print_result(result, options.out)
