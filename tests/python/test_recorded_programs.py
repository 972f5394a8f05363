"""A program that finished when it was recorded finishes in the replay."""

import itertools
import random
import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lanner
from dumpi_writer import WORLD
from helpers import experiment
from tracers import Communicator, Dumpi, ScoreP

SIZES = (0, 7, 900, 40_000)


class RandomProgram:
    """Its steps have one order on all ranks, so it is correct even if MPI buffers nothing."""

    def __init__(self, tracer_type, seed):
        self.dice = random.Random(seed)
        self.ranks = self.dice.randint(2, 6)
        self.tracer = tracer_type(self.ranks)
        self.numbers = itertools.count(10)
        self.communicators = [Communicator(WORLD, list(range(self.ranks)))]
        self.windows, self.pending = set(), []
        self.messages = self.bytes = 0
        self.collectives = Counter()
        steps = [self.message] * 7 + [self.collective] * 2 + [self.wait_for_some, self.no_message]
        steps += [self.one_sided, self.make_communicator, self.make_communicator]
        self.message(self.communicators[0])
        for _ in range(30):
            self.dice.choice(steps)(self.dice.choice(self.communicators))
        for rank, request in self.pending:
            self.tracer.wait(rank, request)

    def maybe_request(self, rank):
        if self.dice.random() < 0.5:
            return None
        self.pending.append((rank, next(self.numbers)))
        return self.pending[-1][1]

    def count_message(self):
        size = self.dice.choice(SIZES)
        self.messages, self.bytes = self.messages + 1, self.bytes + size
        return size

    def message(self, on):
        dice = self.dice
        sender = dice.choice(on.members)
        if not (others := [rank for rank in on.peers(sender) if rank != sender]):
            return
        receiver, tag, size = dice.choice(others), dice.randrange(2), self.count_message()
        function = dice.choice(["Send", "Ssend", "Bsend"])
        self.tracer.send(sender, on, receiver, tag, size, function, self.maybe_request(sender))
        wild, probes = dice.sample(["source", "tag"], dice.randint(0, 2)), dice.random() < 0.2
        request = self.maybe_request(receiver)
        self.tracer.receive(receiver, on, sender, tag, size, wild, probes, request)
        if request and dice.random() < 0.3:
            self.tracer.cancel_too_late(receiver, request)

    def no_message(self, on):
        self.tracer.cancelled_receive(self.dice.choice(on.members), on, next(self.numbers))
        self.tracer.exchange_with_nobody(self.dice.choice(on.members), on)

    def wait_for_some(self, _):
        self.dice.shuffle(self.pending)
        while self.pending and self.dice.random() < 0.8:
            self.tracer.wait(*self.pending.pop())

    def collective(self, on):
        name = self.dice.choice(["barrier", "broadcast", "reduce", "allreduce", "alltoall"])
        size, root = self.dice.choice(SIZES), self.dice.choice(on.members)
        blocks = not self.tracer.has_non_blocking_collectives or self.dice.random() < 0.4
        for rank in on.members:
            request = None if blocks else next(self.numbers)
            self.tracer.collective(rank, on, name, size, root, request)
            self.pending += [] if blocks else [(rank, request)]
        self.collectives[name] += len(on.members)

    def one_sided(self, on):
        if len(on.groups) == 2:
            return
        for rank in on.members if on not in self.windows else ():
            self.tracer.open_window(rank, on)
        self.windows.add(on)
        for function in ("Put", "Get"):
            origin, target = self.dice.choices(on.members, k=2)
            size = self.count_message()
            self.tracer.access(origin, on, function, target, size, next(self.numbers))
        for rank in on.members:
            self.tracer.fence(rank, on)
        self.collectives["barrier"] += len(on.members)

    def make_communicator(self, on):
        if self.dice.random() < 0.3:
            self.made_by(self.tracer.duplicate, on, *on.groups)
        elif len(on.groups) == 2:
            self.made_by(self.tracer.merge, on, on.members)
        elif len(on.members) > 1:
            order = self.dice.sample(on.members, len(on.members))
            cut = self.dice.randrange(1, len(order))
            halves = [
                self.made_by(self.tracer.split, on, each) for each in (order[:cut], order[cut:])
            ]
            across = Communicator(next(self.numbers), order[:cut], order[cut:])
            for half in halves:
                for rank in half.members:
                    self.tracer.connect(rank, half, on, across)
            self.communicators += [across] * 2
            for rank in halves[0].members:
                self.tracer.free(rank, halves[0])
            self.communicators.remove(halves[0])

    def made_by(self, record, parent, *groups):
        made = Communicator(next(self.numbers), *groups)
        for rank in made.members:
            record(rank, parent, made)
        self.communicators.append(made)
        return made


@pytest.mark.parametrize("tracer", [Dumpi, ScoreP])
@given(seed=st.integers(0, 2**32))
def test_a_random_program_replays_to_its_end_beside_a_hog(tracer, seed):
    program = RandomProgram(tracer, seed)
    shutil.rmtree("trace", ignore_errors=True)
    hosts = f"0-{program.ranks - 1}"
    replay = {"kind": "trace", "path": str(program.tracer.write("trace")), "hosts": hosts}
    hog = {"pattern": "fixed", "hosts": "0,6", "targets": "1", "load": 0.45, "message": "4KiB"}
    for compute in (True, False):
        jobs = {"a": replay | {"compute": compute}, "hog": hog}
        result = lanner.run(experiment({"run": {}, "job": jobs}))
        job = result.summary["jobs"]["a"]
        assert job["finish_ns"] is not None, result.summary["diagnosis"]
        assert (job["messages"], job["bytes"]) == (program.messages, program.bytes)
        calls = {name: each["calls"] for name, each in job["collectives"].items()}
        calls.pop("new_communicator", None)
        assert calls == program.collectives
        about_trace = [each for each in result.summary["warnings"] if each.startswith('job "a"')]
        assert all("MPI_IN_PLACE" in each for each in about_trace)
        spent = result.ranks[["compute_ns", "point_to_point_ns", "collective_ns"]].sum(axis=1)
        assert spent.to_list() == pytest.approx(result.ranks["finish_ns"].to_list())
