"""Runs a simulator as a child that never outlives the call."""

import contextlib
import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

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


def run_simulator(
    command: Sequence[str],
    on_progress: Callable[[int], None],
    folder: Path,
    plugins: Sequence[str] = (),
) -> None:
    """`on_progress` gets the simulated time in picoseconds; if it raises, the child is ended.

    With the names of `plugins`, what the child prints is passed on, as it may be theirs.
    """
    last_lines: deque[str] = deque(maxlen=30)
    fatal = ""
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        cwd=folder,
        env=simulator_environment(),
        start_new_session=True,
    ) as child:
        try:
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
            child.wait()
        except BaseException:
            end_process(child)
            raise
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


def end_process(child: "subprocess.Popen[str]") -> None:
    # An MPI launcher must be asked first: only it can end its ranks.
    try:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, signal.SIGTERM)
            child.wait(_GRACE_SECONDS)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
