"""Writes calls for src/workload/trace/converted.cc. The enumerations follow mpi/program.h."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

BLOCKING = -(2**63)
_CALL = struct.Struct(">BBB?IIiiqqqq")
_BUFFER_BYTES = 2**16


class Kind(IntEnum):
    NOTHING, SKIPPED, SEND, RECEIVE, WAIT, COLLECTIVE = range(6)


class Mode(IntEnum):
    STANDARD, SYNCHRONOUS, BUFFERED = range(3)


class Collective(IntEnum):
    BARRIER, BCAST, REDUCE, ALLREDUCE, GATHER, GATHERV, SCATTER, SCATTERV = range(8)
    ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, REDUCE_SCATTER, SCAN, CREATE_HANDLE = range(8, 15)


class Call(NamedTuple):
    kind: Kind = Kind.NOTHING
    mode: Mode = Mode.STANDARD
    collective: Collective = Collective.BARRIER
    is_first: bool = True
    name: int = 0
    communicator: int = 0
    own_rank: int = 0
    peer: int = 0
    compute: int = 0
    tag: int = 0
    size: int = 0
    request: int = BLOCKING


class CallFile:
    """One rank's calls. The file is open only while it is written to."""

    def __init__(self, prefix: Path, rank: int) -> None:
        self._path = Path(f"{prefix}-{rank}")
        self._path.touch()
        self._written = 0
        self._buffer = bytearray()

    def append(self, call: Call) -> int:
        """Returns its place, for `replace`."""
        if len(self._buffer) > _BUFFER_BYTES:
            self.flush()
        self._buffer += _CALL.pack(*call)
        return self._written + len(self._buffer) - _CALL.size

    def replace(self, place: int, call: Call) -> None:
        if place >= self._written:
            _CALL.pack_into(self._buffer, place - self._written, *call)
            return
        with self._path.open("r+b") as file:
            file.seek(place)
            file.write(_CALL.pack(*call))

    def flush(self) -> None:
        with self._path.open("ab") as file:
            self._written += file.write(self._buffer)
        self._buffer.clear()


def write_index(prefix: Path, names: Sequence[str], communicators: Sequence[Sequence[int]]) -> None:
    with Path(f"{prefix}-index").open("wb") as file:
        file.write(struct.pack(">I", len(names)))
        for name in (" ".join(each.split()).encode() for each in names):
            file.write(struct.pack(">I", len(name)) + name)
        file.write(struct.pack(">I", len(communicators)))
        for members in communicators:
            file.write(struct.pack(f">I{len(members)}I", len(members), *members))
