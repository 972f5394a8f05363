"""Turns one rank's OTF2 events into calls.

All threads' calls go into one sequence, by time. A blocking call that another thread's events
interrupt starts without blocking, and is waited for where it ended.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import otf2

from lanner._traces import otf2_doubts
from lanner._traces.converted import BESIDE_ROOT, IS_ROOT, Call, CallFile, Collective, Kind, Mode
from lanner._traces.otf2_layout import Layout
from lanner._traces.otf2_sizes import block_across, block_of

_LARGEST_MESSAGE = 2**36
# These leave no event when their peer is MPI_PROC_NULL, or when nothing completes.
_MAY_LACK_EVENTS = re.compile(
    r"MPI_(Init|Init_thread|Finalize|Buffer_detach|(Wait|Test|Start).*|I?m?probe|I?[bsr]?send|I?recv"
    r"|Sendrecv(_replace)?|.?send_init|Recv_init|Cancel|Request_free|Win_(unlock|flush).*)",
    re.IGNORECASE,
)
_STARTS_SEND = re.compile(r"MPI_(I[bsr]?send|Start(all)?)", re.IGNORECASE)
_SETS_UP_SEND_WITH_MODE = re.compile(r"MPI_[bs]send_init", re.IGNORECASE)
# A gatherv is not among these, as each rank's total is its one block.
_WITH_UNEVEN_BLOCKS = {"ALLTOALLV", "ALLTOALLW", "ALLGATHERV", "SCATTERV", "REDUCE_SCATTER"}
_SYNONYMS = {"ALLTOALLW": "ALLTOALLV", "EXSCAN": "SCAN", "REDUCE_SCATTER_BLOCK": "REDUCE_SCATTER"}
_MODES = {"ssend": Mode.SYNCHRONOUS, "bsend": Mode.BUFFERED}
_ROOTS = {
    otf2.CollectiveRoot.SELF.value: IS_ROOT,
    otf2.CollectiveRoot.THIS_GROUP.value: BESIDE_ROOT,
}
# The trace's own requests have names from 0 up. Those of threads, of matched probes and of
# one-sided calls count down from -1 and from these.
_MATCHED, _ONE_SIDED = -(2**61), -(2**62)


@dataclass
class _Thread:
    request: int
    """The request that the thread's call in progress waits for as it ends."""
    depth: int = 0
    name: str = ""
    entered: int = 0
    steps: int = 0
    """The number of steps written for the thread's call in progress."""
    reserved: int | None = None
    """The place of an empty step near that call's start, if another thread came between."""
    has_events: bool = False
    has_requests: bool = False


class RankWriter:
    def __init__(self, layout: Layout, rank: int, file: CallFile) -> None:
        self.rank = rank
        self._layout, self._file = layout, file
        self._threads = {each: _Thread(-1 - n) for n, each in enumerate(layout.threads[rank])}
        self._thread = next(iter(self._threads.values()))
        self._clock: int | None = None
        """The timestamp up to which the rank's time has been attributed to calls."""
        self._open: dict[int, int] = {}
        """By request: the places of steps that an event to come may fill in or strike out."""
        self._open_collectives = 0
        self._aliases: dict[int, int] = {}
        self._readers: dict[str, Callable[[Any], object]] = {
            "MpiSend": self._send,
            "MpiIsend": self._isend,
            "MpiRecv": lambda event: self._block_on(self._receive(event)),
            "MpiIrecvRequest": self._post,
            "MpiIrecv": lambda event: self._complete(event, self._receive(event)),
            "MpiIsendComplete": self._wait,
            "MpiRequestCancelled": self._cancelled,
            "MpiProbe": self._probe,
            "MpiMrecv": lambda event: self._wait_for(_matched(event)),
            "MpiImrecvRequest": lambda event: self._aliases.update(
                {event.request_id: _matched(event)}
            ),
            "MpiImrecv": lambda event: self._wait_for(self._aliases.pop(event.request_id)),
            "MpiCollectiveEnd": lambda event: self._block_on(self._collective(event)),
            "NonBlockingCollectiveRequest": self._post_collective,
            "NonBlockingCollectiveComplete": self._complete_collective,
            "RmaPut": lambda event: self._access(event, Kind.PUT, event.bytes),
            "RmaGet": lambda event: self._access(event, Kind.GET, event.bytes),
            "RmaAtomic": self._atomic,
            "RmaOpCompleteBlocking": self._flush,
            "RmaOpCompleteNonBlocking": self._flush,
            "RmaOpCompleteRemote": self._flush,
            "RmaCollectiveEnd": self._synchronise_window,
        }

    def read(self, location: int, event: Any) -> None:
        kind = type(event).__name__
        if kind.endswith(("Enter", "Leave")):
            region = (event if kind in ("Enter", "Leave") else event.calling_context).region
            if region.name.startswith("MPI_"):
                self._switch_to(location)
                (self._enter if kind.endswith("Enter") else self._leave)(region.name, event.time)
        elif reader := self._readers.get(kind):
            self._switch_to(location)
            reader(event)
            self._thread.has_events = True
            if self._thread.depth == 0:
                self._await_own()
        elif kind == "BufferFlush":
            self._layout.doubts[otf2_doubts.BUFFER_FLUSHED] += 1
        elif kind == "MeasurementOnOff" and event.measurement_mode == otf2.MeasurementMode.OFF:
            self._layout.doubts[otf2_doubts.RECORDING_OFF] += 1

    def close(self) -> None:
        self._layout.doubts[otf2_doubts.NEVER_COMPLETED] += self._open_collectives
        self._file.flush()

    def _switch_to(self, location: int) -> None:
        last, thread = self._thread, self._threads[location]
        if last is not thread and last.depth and last.reserved is None:
            last.reserved = self._add(Call())
        self._thread = thread

    def _enter(self, name: str, time: int) -> None:
        thread = self._thread
        thread.depth += 1
        if thread.depth == 1:
            thread.name, thread.entered = name, time
            thread.steps, thread.reserved, thread.has_events = 0, None, False
            if _SETS_UP_SEND_WITH_MODE.fullmatch(name):
                self._layout.doubts[otf2_doubts.MODE_UNKNOWN] += 1

    def _leave(self, name: str, time: int) -> None:
        thread = self._thread
        if thread.depth == 1:
            self._await_own()
            is_skipped = not thread.has_events and not _MAY_LACK_EVENTS.fullmatch(name)
            if not thread.steps:
                self._add(Call(Kind.SKIPPED if is_skipped else Kind.NOTHING))
            elif is_skipped and thread.reserved is not None:
                self._file.replace(thread.reserved, Call(Kind.SKIPPED))
            if not is_skipped:
                self._file.add_recorded(self._advance_to(time))
        thread.depth = max(0, thread.depth - 1)

    def _advance_to(self, time: int) -> int:
        """Returns the picoseconds since the clock last moved. It starts as the first call ends."""
        ticks = 0 if self._clock is None else max(0, time - self._clock)
        self._clock = max(time, self._clock or 0)
        return ticks * 10**12 // self._layout.ticks_per_second

    def _add(self, call: Call) -> int:
        thread, names = self._thread, self._layout.names
        name = names.setdefault(thread.name, len(names)) if thread.depth else 0
        is_first = thread.steps == 0
        thread.steps += 1
        # The time in a skipped call stays, as part of the computing before the next.
        computes = (
            thread.depth and is_first and call.kind != Kind.SKIPPED and self._clock is not None
        )
        compute = self._advance_to(thread.entered) if computes else 0
        return self._file.append(call, is_first, name, compute)

    def _block_on(self, call: Call | None) -> None:
        """Makes the call in progress block, for calls whose event is recorded as they end."""
        thread = self._thread
        if call is None:
            return
        if thread.depth and thread.reserved is not None:
            self._file.replace(thread.reserved, call._replace(request=thread.request))
            thread.reserved, thread.has_requests = None, True
        else:
            self._add(call)

    def _await_own(self) -> None:
        if self._thread.has_requests:
            self._add(Call(Kind.FLUSH, request=self._thread.request))
        self._thread.has_requests = False

    def _wait_for(self, request: int) -> None:
        self._add(Call(Kind.WAIT, request=request))

    def _wait(self, event: Any) -> None:
        self._open.pop(event.request_id, None)
        is_freed = self._thread.depth and self._thread.name == "MPI_Request_free"
        self._add(Call(Kind.FORGET if is_freed else Kind.WAIT, request=_request(event)))

    def _send(self, event: Any) -> None:
        """Starts a send. It is awaited at the end of its call, which may be an MPI_Sendrecv."""
        self._add(self._sending(event)._replace(request=self._thread.request))
        if self._thread.depth and _STARTS_SEND.fullmatch(self._thread.name):
            self._add(Call(Kind.FORGET, request=self._thread.request))
            self._layout.doubts[otf2_doubts.SEND_WITHOUT_REQUEST] += 1
        else:
            self._thread.has_requests = True

    def _isend(self, event: Any) -> None:
        place = self._add(self._sending(event)._replace(request=_request(event)))
        self._open[event.request_id] = place

    def _sending(self, event: Any) -> Call:
        name = self._thread.name.lower()
        mode = next((mode for part, mode in _MODES.items() if part in name), Mode.STANDARD)
        call = Call(Kind.SEND, mode, tag=event.msg_tag, size=_checked(event.msg_length))
        return self._on(call, event.communicator, event.receiver)

    def _receive(self, event: Any) -> Call:
        return self._on(Call(Kind.RECEIVE, tag=event.msg_tag), event.communicator, event.sender)

    def _post(self, event: Any) -> None:
        """Reserves a step for a request, whose details OTF2 records only when it completes."""
        self._open[event.request_id] = self._add(Call())

    def _complete(self, event: Any, call: Call | None) -> None:
        if event.request_id not in self._open:
            self._post(event)
        if call is not None:
            self._file.replace(self._open[event.request_id], call._replace(request=_request(event)))
        self._wait(event)

    def _cancelled(self, event: Any) -> None:
        if event.request_id in self._open:
            self._file.replace(self._open.pop(event.request_id), Call())

    def _probe(self, event: Any) -> None:
        """A matched probe takes its message from later receives, as a posted receive does."""
        call = self._on(Call(Kind.PROBE, tag=event.tag), event.communicator, event.sender)
        if event.message_id != otf2.Undefined.UINT64.value and call.kind == Kind.PROBE:
            call = call._replace(kind=Kind.RECEIVE, request=_matched(event))
        self._add(call)

    def _post_collective(self, event: Any) -> None:
        self._open_collectives += 1
        self._post(event)

    def _complete_collective(self, event: Any) -> None:
        self._open_collectives -= event.request_id in self._open
        self._complete(event, self._collective(event))

    def _collective(self, event: Any) -> Call | None:
        name = str(event.collective_op).rpartition(".")[2]
        operation = Collective.__members__.get(_SYNONYMS.get(name, name))
        if operation is None or self._thread.name.startswith("MPI_Init"):
            # Such calls only free a handle, or stand for what MPI does as it starts.
            return None
        call = self._on(Call(Kind.COLLECTIVE, collective=operation), event.communicator)
        if call.kind == Kind.SKIPPED:
            return call
        on = self._layout.communicators[call.communicator]
        is_rooted = Collective.BCAST <= operation <= Collective.SCATTERV
        if is_rooted and operation != Collective.ALLREDUCE:
            is_special = on.local_size and event.root in _ROOTS
            root = _ROOTS[event.root] if is_special else self._peer(call, event.root)
            call = call._replace(peer=root)
        if on.local_size:
            block = block_across(name, event.size_sent, len(on.peers))
        else:
            sizes = (event.size_sent, event.size_received)
            block = block_of(name, *sizes, len(on.peers), call.own_rank)
        self._layout.doubts[otf2_doubts.MAYBE_IN_PLACE] += block.may_be_in_place
        self._layout.doubts[otf2_doubts.BLOCKS_EVENED] += name in _WITH_UNEVEN_BLOCKS
        return call._replace(size=_checked(block.size))

    def _access(self, event: Any, kind: Kind, size: int) -> None:
        call = Call(kind, size=_checked(size), request=_one_sided(event))
        self._add(self._on(call, event.win.comm, event.remote))

    def _atomic(self, event: Any) -> None:
        if event.bytes_sent:
            self._access(event, Kind.PUT, event.bytes_sent)
        if event.bytes_received:
            self._access(event, Kind.GET, event.bytes_received)

    def _flush(self, event: Any) -> None:
        self._add(Call(Kind.FLUSH, request=_one_sided(event)))

    def _synchronise_window(self, event: Any) -> None:
        creates = "CREATE_HANDLE" in str(event.collective_op)
        reason = Collective.CREATE_HANDLE if creates else Collective.BARRIER
        self._block_on(self._on(Call(Kind.COLLECTIVE, collective=reason), event.win.comm))

    def _on(self, call: Call, communicator: Any, peer: int | None = None) -> Call:
        members = self._layout.memberships.get(getattr(communicator, "_ref", -1))
        if members is None:
            return call._replace(kind=Kind.SKIPPED)
        if self.rank not in members:
            raise ValueError(f"{self._thread.name} on rank {self.rank} is outside its communicator")
        call = call._replace(
            communicator=members[self.rank].number, own_rank=members[self.rank].rank
        )
        return call if peer is None else call._replace(peer=self._peer(call, peer))

    def _peer(self, call: Call, peer: int) -> int:
        if numbers := self._layout.peer_numbers.get(call.communicator):
            peer = numbers.get(peer, -1)
        if not 0 <= peer < len(self._layout.communicators[call.communicator].peers):
            raise ValueError(
                f"{self._thread.name} on rank {self.rank} names a rank outside its communicator"
            )
        return peer


def _checked(size: int) -> int:
    if size > _LARGEST_MESSAGE:
        raise ValueError(f"a message has {size:,} bytes")
    return size


def _request(event: Any) -> int:
    return int(event.request_id) % 2**63


def _matched(event: Any) -> int:
    return _MATCHED - int(event.message_id) % 2**60


def _one_sided(event: Any) -> int:
    return _ONE_SIDED - int(event.matching_id) % 2**60
