"""Record a made-up MPI program as DUMPI or Score-P would.

A communicator is a list of its groups: one, or two for an intercommunicator. Peers are ranks of
the job here, and a request is a number from 2 up.
"""

import contextlib
from collections import defaultdict
from unittest.mock import patch

import otf2

from dumpi_writer import BYTE, record, write_trace

CALL_NS = 300


class Communicator:
    def __init__(self, number, *groups):
        self.number, self.groups = number, groups
        self.members = [rank for group in groups for rank in group]

    def local(self, rank):
        return next(group for group in self.groups if rank in group)

    def peers(self, rank):
        return self.groups[-1] if rank in self.groups[0] else self.groups[0]

    def index(self, rank):
        return self.local(rank).index(rank)


class Dumpi:
    """As under MPICH, where -1 stands for both MPI_PROC_NULL and MPI_ANY_SOURCE."""

    has_non_blocking_collectives = False

    def __init__(self, ranks):
        self.records = [[] for _ in range(ranks)]
        self.clock = 0
        self.statuses = {}

    def _add(self, rank, *arguments, **more):
        self.clock += CALL_NS
        self.records[rank].append(record(*arguments, start=self.clock, stop=self.clock + 9, **more))

    def send(self, rank, on, to, tag, size, function, request):
        values = (size, BYTE, on.index(to), tag, on.number)
        number = {"Send": 0, "Bsend": 3, "Ssend": 4}[function]
        if request is None:
            self._add(rank, number, "ihiih", *values)
        elif request % 2:
            self._add(rank, 26 + max(0, number - 2), "ihiihi", *values, request)
            self._add(rank, 31, "i", request)
        else:
            self._add(rank, 8 + max(0, number - 2), "ihiihi", *values, request)

    def receive(self, rank, on, source, tag, size, wild, probes, request):
        asked = (-1 if "source" in wild else on.index(source), -1 if "tag" in wild else tag)
        status = (on.index(source), tag, False)
        if probes:
            self._add(rank, 23, "iih", *asked, on.number, statuses=[status])
        if request is None:
            self._add(rank, 1, "ihiih", size, BYTE, *asked, on.number, statuses=[status])
        else:
            self._add(rank, 12, "ihiihi", size, BYTE, *asked, on.number, request)
            self.statuses[request] = status

    def cancel_too_late(self, rank, request):
        self._add(rank, 24, "i", request)

    def cancelled_receive(self, rank, on, request):
        self._add(rank, 12, "ihiihi", 8, BYTE, -1, -1, on.number, request)
        self._add(rank, 24, "i", request)
        self._add(rank, 13, "i", request, statuses=[(-1, -1, True)])

    def exchange_with_nobody(self, rank, on):
        half = (8, BYTE, -1, 0)
        self._add(rank, 33, "ihiiihiih", *half, *half, on.number, statuses=[(-1, -1, False)])

    def wait(self, rank, request):
        self._add(rank, 13, "i", request, statuses=[self.statuses.pop(request, (0, 0, False))])

    def collective(self, rank, on, name, size, root, request):
        beside = len(on.groups) == 2 and root in on.local(rank)
        root = (-3 if rank == root else -1) if beside else on.index(root)
        self._add(
            rank,
            *{
                "barrier": (52, "h"),
                "broadcast": (53, "ihih", size, BYTE, root),
                "reduce": (62, "ihbih", size, BYTE, 3, root),
                "allreduce": (65, "ihbh", size, BYTE, 3),
                "alltoall": (60, "ihihh", size, BYTE, size, BYTE),
            }[name],
            on.number,
        )

    def split(self, rank, parent, made):
        self._add(rank, 86, "hiih", parent.number, made.number, made.index(rank), made.number)

    def duplicate(self, rank, parent, made):
        self._add(rank, 84, "hh", parent.number, made.number)

    def connect(self, rank, local, bridge, made):
        leader = bridge.index(made.peers(rank)[0])
        self._add(rank, 91, "hihiih", local.number, 0, bridge.number, leader, 7, made.number)

    def merge(self, rank, parent, made):
        self._add(rank, 92, "hih", parent.number, rank in parent.groups[1], made.number)

    def free(self, rank, on):
        self._add(rank, 87, "h", on.number)

    def open_window(self, rank, on):
        self._add(rank, 145, "iihhh", 0, 1, 0, on.number, on.number)

    def access(self, rank, on, function, target, size, request):
        values = (size, BYTE, on.index(target), 0, size, BYTE, on.number)
        self._add(rank, {"Get": 142, "Put": 143}[function], "ihiiihh", *values)

    def fence(self, rank, on):
        self._add(rank, 146, "bh", 0, on.number)

    def write(self, folder):
        return write_trace(folder, self.records)


class ScoreP:
    has_non_blocking_collectives = True

    def __init__(self, ranks):
        self.ranks, self.clock = ranks, 0
        self.calls = []
        """A rank, a thread, a function, its start and its end, and its events at each."""
        self.completions = defaultdict(list)

    def call(self, rank, function, *events, at_start=(), thread=0, times=None):
        self.clock += CALL_NS
        times = times or (self.clock, self.clock + 9)
        self.calls.append((rank, thread, f"MPI_{function}", times, (at_start, events)))

    def send(self, rank, on, to, tag, size, function, request):
        values = (on.index(to), on, tag, size)
        if request is None:
            self.call(rank, function, at_start=[("mpi_send", *values)])
        else:
            self.call(rank, f"I{function.lower()}", ("mpi_isend", *values, request))
            self.completions[request].append(("mpi_isend_complete", request))

    def receive(self, rank, on, source, tag, size, wild, probes, request):
        values = (on.index(source), on, tag)
        if probes:
            self.call(rank, "Mprobe", ("mpi_probe", *values, message := self.clock))
        if probes and request is None:
            self.call(rank, "Mrecv", ("mpi_mrecv", message, size))
        elif probes:
            self.call(rank, "Imrecv", ("mpi_imrecv_request", message, request))
            self.completions[request].append(("mpi_imrecv", request, size))
        elif request is None:
            self.call(rank, "Recv", ("mpi_recv", *values, size))
        else:
            self.call(rank, "Irecv", ("mpi_irecv_request", request))
            self.completions[request].append(("mpi_irecv", *values, size, request))

    def cancel_too_late(self, rank, request):
        self.call(rank, "Cancel")

    def cancelled_receive(self, rank, on, request):
        self.call(rank, "Irecv", ("mpi_irecv_request", request))
        self.call(rank, "Cancel")
        self.call(rank, "Wait", ("mpi_request_cancelled", request))

    def exchange_with_nobody(self, rank, on):
        self.call(rank, "Sendrecv")

    def wait(self, rank, request):
        self.call(rank, "Wait", *self.completions.pop(request))

    def collective(self, rank, on, name, size, root, request):
        name = name.replace("broadcast", "bcast")
        all_blocks = size * len(on.peers(rank))
        own = 0 if len(on.groups) == 2 and root in on.local(rank) else size
        sent, received = {
            "bcast": (all_blocks * (rank == root), own),
            "reduce": (own, all_blocks * (rank == root)),
            "barrier": (0, 0),
        }.get(name, (all_blocks, all_blocks))
        beside = len(on.groups) == 2 and root in on.local(rank)
        root = 2**32 - (2 if rank == root else 3) if beside else on.index(root)
        values = (getattr(otf2.CollectiveOp, name.upper()), on, root, sent, received)
        if request is None:
            self.call(rank, name.capitalize(), ("mpi_collective_end", *values))
        else:
            self.call(rank, f"I{name}", ("non_blocking_collective_request", request))
            self.completions[request].append(("non_blocking_collective_complete", *values, request))

    def split(self, rank, parent, made):
        event = ("mpi_collective_end", otf2.CollectiveOp.CREATE_HANDLE, parent, 0, 0, 0)
        self.call(rank, "Comm_split", event)

    duplicate = merge = split

    def connect(self, rank, local, bridge, made):
        self.split(rank, made, made)

    def free(self, rank, on):
        event = ("mpi_collective_end", otf2.CollectiveOp.DESTROY_HANDLE, on, 0, 0, 0)
        self.call(rank, "Comm_free", event)

    def _synchronise(self, rank, on, function, operation):
        event = ("rma_collective_end", operation, otf2.RmaSyncLevel.PROCESS, [on], 0, 0, 0)
        self.call(rank, function, *self.completions.pop((rank, on), []), event)

    def open_window(self, rank, on):
        self._synchronise(rank, on, "Win_create", otf2.CollectiveOp.CREATE_HANDLE)

    def access(self, rank, on, function, target, size, request):
        self.call(
            rank, function, (f"rma_{function.lower()}", [on], on.index(target), size, request)
        )
        self.completions[rank, on].append(("rma_op_complete_non_blocking", [on], request))

    def fence(self, rank, on):
        self._synchronise(rank, on, "Win_fence", otf2.CollectiveOp.BARRIER)

    def write(self, folder, group_flags=otf2.GroupFlag.NONE):
        with (
            _intercommunicators_writable(),
            otf2.writer.open(folder, timer_resolution=10**9) as trace,
        ):
            known = _Definitions(trace, self.ranks, group_flags)
            for rank, thread, function, times, events in self.calls:
                writer, region = known.writer(rank, thread), trace.definitions.region(function)
                writer.enter(times[0], region)
                for time, those in zip(times, events, strict=True):
                    for method, *arguments in those:
                        getattr(writer, method)(time, *map(known.of, arguments))
                writer.leave(times[1], region)
        return folder


@contextlib.contextmanager
def _intercommunicators_writable():
    """In otf2 3.2, `InterComm` wants the fields of `Comm` before its own."""
    fields = otf2.definitions.InterComm._fields
    with patch.object(otf2.definitions.InterComm, "_fields", (fields[0], *fields[-4:])):
        yield


class _Definitions:
    def __init__(self, trace, ranks, group_flags):
        self.trace, self.known, self.group_flags = trace, trace.definitions, group_flags
        node = self.known.system_tree_node("node")
        self.processes = [
            self.known.location_group(f"rank {n}", system_tree_parent=node) for n in range(ranks)
        ]
        self.locations = [self.writer(rank, 0)._location for rank in range(ranks)]
        self._group(range(ranks), otf2.GroupType.COMM_LOCATIONS)

    def writer(self, rank, thread):
        return self.trace.event_writer(f"thread {thread}", group=self.processes[rank])

    def _group(self, ranks, kind=otf2.GroupType.COMM_GROUP):
        members = [self.locations[rank] for rank in ranks]
        return self.known.group("", kind, otf2.Paradigm.MPI, self.group_flags, members)

    def of(self, argument):
        """A communicator in a list stands for its window."""
        if isinstance(argument, list):
            return self.known.rma_win("window", self.of(argument[0]))
        if not isinstance(argument, Communicator):
            return argument
        define = self.known.comm if len(argument.groups) == 1 else self.known.inter_comm
        return define(str(argument.number), *map(self._group, argument.groups))
