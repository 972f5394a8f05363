"""Reads an OTF2 trace, and writes it out as calls."""

import contextlib
import os
import struct
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import _otf2
import otf2

from lanner._base.errors import InputError
from lanner._traces.converted import CallFile, write_index
from lanner._traces.otf2_layout import Layout
from lanner._traces.otf2_rank import RankWriter

# The library keeps a file open for each thread that it reads.
_THREADS_AT_ONCE = 256


def convert_otf2(anchor: Path, prefix: Path) -> int:
    """Returns the number of ranks."""
    try:
        with _library_silenced(), _intercommunicators_readable():
            with otf2.reader.open(str(anchor)) as trace:
                layout = Layout(trace)
            _require_thread_files(anchor.with_suffix(""), layout)
            step = max(1, _THREADS_AT_ONCE // max(map(len, layout.threads)))
            ranks = range(len(layout.threads))
            for first in ranks[::step]:
                _convert_ranks(anchor, prefix, layout, ranks[first : first + step])
    except (
        _otf2.Error,
        otf2.error.Error,
        otf2.error.TraceReaderError,
        LookupError,
        ValueError,
        struct.error,
    ) as error:
        raise InputError(
            f"{anchor}: cannot be replayed: {error}; check it with otf2-print"
        ) from None
    write_index(prefix, list(layout.names), layout.warnings(), layout.communicators)
    return len(layout.threads)


def _require_thread_files(folder: Path, layout: Layout) -> None:
    """Without a thread's .def file, the library misreads its events and raises nothing."""
    # Some tracers need no such files, and write none.
    suffixes = (".evt", ".def") if any(folder.glob("*.def")) else (".evt",)
    for rank, threads in enumerate(layout.threads):
        for thread, suffix in product(threads, suffixes):
            if not (path := folder / f"{thread}{suffix}").exists():
                raise InputError(f"{path}: is missing, and rank {rank} needs it; copy it again")


@contextlib.contextmanager
def _library_silenced() -> Iterator[None]:
    """Silences the OTF2 library, which prints a stack for each error that it also raises."""
    saved, quiet = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(quiet, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(quiet)


def _intercommunicators_readable() -> contextlib.AbstractContextManager[Any]:
    """In otf2 3.2, `InterComm` wants `Comm`'s fields before its own, and no `Comm` as parent."""
    definition = otf2.definitions.InterComm
    construct = definition._construct

    def with_both(registry: Any, ref: int, name: int, *own: Any) -> Any:
        group, other, _, flags = own
        parent = otf2.Undefined.COMM.value
        inherited = (group, parent, flags) if definition._fields[1].name == "group" else ()
        return construct(registry, ref, name, *inherited, group, other, parent, flags)

    return patch.object(definition, "_construct", with_both)


def _convert_ranks(anchor: Path, prefix: Path, layout: Layout, ranks: range) -> None:
    writers = [RankWriter(layout, rank, CallFile(prefix, rank)) for rank in ranks]
    writer_of = {thread: writer for writer in writers for thread in layout.threads[writer.rank]}
    with otf2.reader.open(str(anchor)) as trace:
        for location, event in trace.events(
            [each for each in trace.definitions.locations if each._ref in writer_of]
        ):
            writer_of[location._ref].read(location._ref, event)
    for writer in writers:
        writer.close()
