"""Writes calls for src/workload/trace/converted.cc. A test ties the enums to the engine's."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

# Part of the name of a cached conversion. Raise it when conversions change.
REVISION = 5
BLOCKING = -(2**63)
# The peer of a collective on an intercommunicator: at the root, and on the rest of its side.
IS_ROOT, BESIDE_ROOT = -3, -2
# A step is its call, its name and computing, and the time that it took when it was recorded.
_CALL, _START, _RECORDED = map(struct.Struct, (">BBBIiiqqq", ">?Iq", ">q"))
_BUFFER_BYTES = 2**16


class Kind(IntEnum):
    NOTHING, SKIPPED, SEND, RECEIVE, WAIT, COLLECTIVE = range(6)
    PROBE, CANCEL, FORGET, PUT, GET, FLUSH = range(6, 12)


class Mode(IntEnum):
    STANDARD, SYNCHRONOUS, BUFFERED = range(3)


class Collective(IntEnum):
    BARRIER, BCAST, REDUCE, ALLREDUCE, GATHER, GATHERV, SCATTER, SCATTERV = range(8)
    ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, REDUCE_SCATTER, SCAN, CREATE_HANDLE = range(8, 15)


class Call(NamedTuple):
    kind: Kind = Kind.NOTHING
    mode: Mode = Mode.STANDARD
    collective: Collective = Collective.BARRIER
    communicator: int = 0
    own_rank: int = 0
    peer: int = 0
    tag: int = 0
    size: int = 0
    request: int = BLOCKING


class Communicator(NamedTuple):
    context: int
    peers: Sequence[int]
    """Ranks in the job: its members, or for an intercommunicator those of the other side."""
    local_size: int = 0
    """The number of ranks on this side of an intercommunicator; zero for any other."""


class CallFile:
    """One rank's calls. The file is open only while it is written to."""

    def __init__(self, prefix: Path, rank: int) -> None:
        self._path = Path(f"{prefix}-{rank}")
        self._path.touch()
        self._written = 0
        self._buffer = bytearray()

    def append(self, call: Call, is_first: bool, name: int, compute: int) -> int:
        """Adds a step, and returns its offset in the file, which `replace` takes."""
        if len(self._buffer) > _BUFFER_BYTES:
            self.flush()
        place = self._written + len(self._buffer)
        self._buffer += _CALL.pack(*call) + _START.pack(is_first, name, compute) + _RECORDED.pack(0)
        return place

    def add_recorded(self, picoseconds: int) -> None:
        """Adds to the recorded duration of the last step."""
        (before,) = _RECORDED.unpack(self._buffer[-_RECORDED.size :])
        self._buffer[-_RECORDED.size :] = _RECORDED.pack(before + picoseconds)

    def replace(self, place: int, call: Call) -> None:
        """Changes what a step does, and keeps its name and times."""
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


def write_index(
    prefix: Path,
    names: Sequence[str],
    warnings: Sequence[str],
    communicators: Sequence[Communicator],
) -> None:
    with Path(f"{prefix}-index").open("wb") as file:
        for texts in (names, warnings):
            file.write(struct.pack(">I", len(texts)))
            for text in (" ".join(each.split()).encode() for each in texts):
                file.write(struct.pack(">I", len(text)) + text)
        file.write(struct.pack(">I", len(communicators)))
        for context, peers, local_size in communicators:
            file.write(struct.pack(f">III{len(peers)}I", context, local_size, len(peers), *peers))
