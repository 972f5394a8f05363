"""Turns OTF2's events into calls."""

import contextlib
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import _otf2
import otf2

from lanner._errors import InputError
from lanner._traces.converted import Call, CallFile, Collective, Kind, Mode, write_index

# The library keeps a file open for each rank that it reads.
_RANKS_AT_ONCE = 256
_LARGEST_MESSAGE = 2**36
_WITHOUT_EVENTS = ("MPI_Init", "MPI_Finalize", "MPI_Wait", "MPI_Test", "MPI_Probe", "MPI_Iprobe")
_SYNONYMS = {"ALLTOALLW": "ALLTOALLV", "EXSCAN": "SCAN", "REDUCE_SCATTER_BLOCK": "REDUCE_SCATTER"}
_MODES = {"ssend": Mode.SYNCHRONOUS, "bsend": Mode.BUFFERED}
_FOR_THIS_CALL = -1


def convert_otf2(anchor: Path, prefix: Path) -> int:
    """Returns the number of ranks."""
    try:
        with _library_silenced():
            with otf2.reader.open(str(anchor)) as trace:
                layout = _Layout(trace)
            ranks = range(len(layout.locations))
            for first in ranks[::_RANKS_AT_ONCE]:
                _convert_ranks(anchor, prefix, layout, ranks[first : first + _RANKS_AT_ONCE])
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
    write_index(prefix, list(layout.names), [list(members) for members in layout.members])
    return len(layout.locations)


@contextlib.contextmanager
def _library_silenced() -> Iterator[None]:
    """It prints a stack of lines for each error that it also raises."""
    saved, quiet = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(quiet, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(quiet)


def _convert_ranks(anchor: Path, prefix: Path, layout: "_Layout", ranks: range) -> None:
    writers = {
        layout.locations[rank]: _RankWriter(layout, rank, CallFile(prefix, rank)) for rank in ranks
    }
    with otf2.reader.open(str(anchor)) as trace:
        for location, event in trace.events(
            [each for each in trace.definitions.locations if each._ref in writers]
        ):
            writers[location._ref].read(event)
    for writer in writers.values():
        writer.file.flush()


class _Layout:
    """Ranks and communicators. Those below the number of ranks are each rank's MPI_COMM_SELF."""

    def __init__(self, trace: Any) -> None:
        groups = [each for each in trace.definitions.groups if each.paradigm == otf2.Paradigm.MPI]
        everyone = [each for each in groups if each.group_type == otf2.GroupType.COMM_LOCATIONS]
        if not everyone or not everyone[0].members:
            raise ValueError("it has no MPI ranks")
        self.ticks_per_second = int(trace.timer_resolution) or 1
        self.locations = [each._ref for each in everyone[0].members]
        rank_at = {location: rank for rank, location in enumerate(self.locations)}
        self.members = [{rank: 0} for rank in rank_at.values()]
        """For each communicator, its members' ranks in the job and in it."""
        self.numbers: dict[int, int | None] = {}
        for communicator in trace.definitions.comms:
            group = communicator.group
            if group.paradigm == otf2.Paradigm.MPI:
                is_self = group.group_type == otf2.GroupType.COMM_SELF
                self.numbers[communicator._ref] = None if is_self else len(self.members)
                self.members.append({rank_at[each._ref]: n for n, each in enumerate(group.members)})
        self.names = {"outside any MPI call": 0}


class _RankWriter:
    def __init__(self, layout: _Layout, rank: int, file: CallFile) -> None:
        self.layout, self.rank, self.file = layout, rank, file
        self.depth = 0
        self.name = ""
        self.entered = 0
        self.last_left: int | None = None
        self.calls_made = 0
        self.sends_to_await = 0
        self.open_receives: dict[int, tuple[int, Call]] = {}

    def read(self, event: Any) -> None:
        kind = type(event).__name__
        if kind in ("Enter", "Leave"):
            if event.region.name.startswith("MPI_"):
                (self._enter if kind == "Enter" else self._leave)(event)
        elif kind in ("MpiSend", "MpiIsend"):
            self._send(event, kind == "MpiSend")
        elif kind == "MpiRecv":
            self._add(self._between(Call(Kind.RECEIVE), event, event.sender))
        elif kind == "MpiIrecvRequest":
            # Its source and tag are told only when it completes.
            self.open_receives[event.request_id] = self._add(Call(request=_request(event)))
        elif kind in ("MpiIrecv", "MpiIsendComplete"):
            if kind == "MpiIrecv":
                posted = self.open_receives.pop(event.request_id, None)
                place, call = posted or self._add(Call(request=_request(event)))
                self.file.replace(
                    place, self._between(call._replace(kind=Kind.RECEIVE), event, event.sender)
                )
            self._add(Call(Kind.WAIT, request=_request(event)))
        elif kind == "MpiCollectiveEnd":
            self._collective(event)
        if self.depth == 0:
            self._await_sends()

    def _enter(self, event: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            self.name, self.entered, self.calls_made = event.region.name, event.time, 0

    def _leave(self, event: Any) -> None:
        if self.depth == 1:
            self._await_sends()
            if self.calls_made == 0:
                self._add(Call(Kind.NOTHING if _needs_no_event(self.name) else Kind.SKIPPED))
            if self.last_left == self.entered:
                self.last_left = event.time
        self.depth = max(0, self.depth - 1)

    def _add(self, call: Call) -> tuple[int, Call]:
        names = self.layout.names
        call = call._replace(
            is_first=self.calls_made == 0,
            name=names.setdefault(self.name, len(names)) if self.depth else 0,
        )
        # The time in a skipped call stays, as part of the computing before the next.
        if self.depth and call.is_first and call.kind != Kind.SKIPPED:
            ticks = 0 if self.last_left is None else max(0, self.entered - self.last_left)
            call = call._replace(compute=ticks * 10**12 // self.layout.ticks_per_second)
            self.last_left = self.entered
        self.calls_made += 1
        return self.file.append(call), call

    def _send(self, event: Any, blocks: bool) -> None:
        """A blocking send is awaited at the end of its call, which may be an MPI_Sendrecv."""
        name = self.name.lower()
        mode = next((mode for part, mode in _MODES.items() if part in name), Mode.STANDARD)
        call = Call(
            Kind.SEND,
            mode,
            size=_checked(event.msg_length),
            request=_FOR_THIS_CALL if blocks else _request(event),
        )
        self._add(self._between(call, event, event.receiver))
        self.sends_to_await += blocks

    def _await_sends(self) -> None:
        for _ in range(self.sends_to_await):
            self._add(Call(Kind.WAIT, request=_FOR_THIS_CALL))
        self.sends_to_await = 0

    def _on(self, call: Call, event: Any, peer: int) -> Call:
        if event.communicator._ref not in self.layout.numbers:
            return call._replace(kind=Kind.SKIPPED)
        number = self.layout.numbers[event.communicator._ref]
        number = self.rank if number is None else number
        members = self.layout.members[number]
        if self.rank not in members or not 0 <= peer < len(members):
            raise ValueError(
                f"{self.name} on rank {self.rank} names a rank outside its communicator"
            )
        return call._replace(communicator=number, own_rank=members[self.rank], peer=peer)

    def _between(self, call: Call, event: Any, peer: int) -> Call:
        return self._on(call._replace(tag=event.msg_tag), event, peer)

    def _collective(self, event: Any) -> None:
        name = str(event.collective_op).rpartition(".")[2]
        operation = Collective.__members__.get(_SYNONYMS.get(name, name))
        if operation is None or self.name.startswith("MPI_Init"):
            return
        has_root = (
            Collective.BCAST <= operation <= Collective.SCATTERV
            and operation != Collective.ALLREDUCE
        )
        call = self._on(
            Call(Kind.COLLECTIVE, collective=operation), event, event.root if has_root else 0
        )
        members = len(self.layout.members[call.communicator])
        self._add(
            call._replace(
                size=_checked(_block_bytes(name, event.size_sent, event.size_received, members))
            )
        )


def _needs_no_event(name: str) -> bool:
    return name.startswith(_WITHOUT_EVENTS) and name not in ("MPI_Initialized", "MPI_Finalized")


def _block_bytes(operation: str, sent: int, received: int, members: int) -> int:
    """Score-P records what a rank sent and received in all, as if each sent straight to each."""
    if operation in ("BCAST", "SCATTER"):
        return max(received, sent // members)
    if operation in ("REDUCE", "GATHER", "GATHERV"):
        return sent or received // members
    if operation in ("SCAN", "EXSCAN"):
        return (sent + received) // max(1, members + (1 if operation == "SCAN" else -1))
    return (received if operation.startswith("ALLGATHER") else sent) // members


def _checked(size: int) -> int:
    if size > _LARGEST_MESSAGE:
        raise ValueError(f"a message has {size:,} bytes")
    return size


def _request(event: Any) -> int:
    return int(event.request_id) % 2**63
