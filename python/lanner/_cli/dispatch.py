"""Finds the subcommand, and turns errors into messages and exit statuses."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from lanner._base.engine import version
from lanner._base.errors import EngineError, InputError, suggest
from lanner._cli.status import BAD_INPUT, FAILED, INTERRUPTED

_COMMANDS = {
    "run": "simulate one experiment",
    "sweep": "simulate an experiment at many settings and seeds",
    "compare": "show which of several designs is better, and whether that is only noise",
    "interference": "show how much each job is slowed by the others",
    "tune": "search for arbiter settings that meet latency and throughput targets",
    "design": "make an arbitration table from bandwidth and latency targets",
    "explain": "show what a QoS file gives each service level, without simulating",
    "calibrate": "fit a machine's host costs to the output of its benchmarks",
    "reproduce": "run a paper's experiments and judge its claims",
    "trace": "show the ranks, calls and traffic matrix of an MPI trace",
    "swap": "run an SST script with Lanner's switches for its hr_routers",
    "collect": "make results from what an SST script recorded",
    "models": "list the models, or one model's parameters",
    "plugin": "compile and check a plug-in, or print the flags that compile one",
    "doctor": "check whether SST, Merlin and the element library are found",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def main(arguments: Sequence[str] | None = None) -> int:
    _collect_garbage_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        return _dispatch(sys.argv[1:] if arguments is None else list(arguments))
    except InputError as error:
        return _fail(error, BAD_INPUT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (EngineError, OSError) as error:
        return _fail(error, FAILED)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)


def _collect_garbage_rarely() -> None:
    """pandas and matplotlib make many objects that live to the end; scanning them is wasted."""
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


def _fail(message: object, status: int) -> int:
    print(f"lanner: {message}", file=sys.stderr)
    return status


def _dispatch(arguments: list[str]) -> int:
    parser = _Parser(prog="lanner", description="Simulates switches and their QoS arbiters.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parsers = {
        name: commands.add_parser(name, help=text, description=text)
        for name, text in _COMMANDS.items()
    }
    if arguments and not arguments[0].startswith("-"):
        name = arguments[0]
        if name not in parsers:
            raise InputError(f"there is no command {name!r}; {suggest(name, parsers)}")
        # Only the command in use is imported, which keeps start-up short.
        command = import_module(f"lanner._cli.{name}")
        command.add_arguments(parsers[name])
        return int(command.execute(parsers[name].parse_args(arguments[1:])))
    print(
        f"lanner {version()}"
        if parser.parse_args(arguments).version
        else parser.format_help().rstrip()
    )
    return 0
