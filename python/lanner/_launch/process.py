"""Runs a simulator as a child that never outlives the call."""

import contextlib
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from lanner._base.errors import BAD_INPUT, FATAL, EngineError, InputError

_PROGRESS = "lanner-progress "
# By default, SST puts this before an element's message.
_SST_PREFIX = "SST Core: "
_GRACE_SECONDS = 3


def simulator_environment() -> dict[str, str]:
    """Asks glibc for huge pages, as large networks wait mostly for memory."""
    return {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **os.environ}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def started(
    command: Sequence[str], ranks: int, **options: Any
) -> Iterator["subprocess.Popen[str]"]:
    """A child that is waited for after the block, or ended with its ranks if the block raises."""
    # Only an MPI launcher leaves the terminal's session, so that ssh fails instead of waiting for
    # a password. Linux applies `nice` within a session, so the others stay.
    apart: dict[str, Any] = {"start_new_session": True} if ranks > 1 else {"process_group": 0}
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, encoding="utf-8", errors="replace", **apart, **options
    ) as child:
        try:
            yield child
            child.wait()
        except BaseException:
            _end_process(child)
            raise


def run_simulator(
    command: Sequence[str],
    ranks: int,
    on_progress: Callable[[int], None],
    folder: Path,
    plugins: Sequence[str] = (),
) -> None:
    """`on_progress` gets the simulated time in picoseconds; if it raises, the child is ended.

    With the names of `plugins`, what the child prints is passed on, as it may be theirs.
    """
    last_lines: deque[str] = deque(maxlen=30)
    fatal = ""
    with started(
        command,
        ranks,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=folder,
        env=simulator_environment(),
    ) as child:
        for line in child.stdout or ():
            if line.startswith(_PROGRESS):
                on_progress(int(line.split()[1]))
                continue
            if line.startswith(FATAL):
                fatal = fatal or line
            # The last line is held back, as it may be the message of an error.
            if plugins and last_lines and not fatal:
                sys.stderr.write(last_lines.pop())
            last_lines.append(line)
    output = "".join(last_lines).strip()
    if child.returncode == BAD_INPUT and fatal:
        raise InputError(message_of_fatal(fatal))
    if child.returncode == BAD_INPUT and len(last_lines) == 1:
        raise InputError(output)
    if child.returncode == -signal.SIGKILL:
        raise EngineError(f"{Path(command[0]).name} was killed, perhaps for lack of memory")
    if child.returncode != 0:
        status = child.returncode
        end = (
            f"crashed ({signal.strsignal(-status)})"
            if status < 0
            else f"ended with status {status}"
        )
        loaded = f" with {', '.join(plugins)} loaded" if plugins else ""
        raise EngineError(f"{Path(command[0]).name} {end}{loaded}:\n{output}".rstrip(":\n"))
    if plugins:
        sys.stderr.writelines(last_lines)


def message_of_fatal(line: str) -> str:
    return line.removeprefix(FATAL).rpartition(_SST_PREFIX)[2].strip()


def _end_process(child: "subprocess.Popen[str]") -> None:
    # An MPI launcher must be asked first: only it can end its ranks.
    try:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, signal.SIGTERM)
            child.wait(_GRACE_SECONDS)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
