"""MPI's meaning, and times against closed forms. One message takes 40 ns and 1 ns for each flit."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lanner
from dumpi_writer import (
    BYTE,
    WORLD,
    ints,
    irecv,
    isend,
    pause,
    record,
    recv,
    send,
    waitall,
    write_trace,
)
from helpers import DRAGONFLY, experiment, run_shuffled, simulate, warnings_of
from strategies import experiments

SUM = 3


def replay(programs, settings=None, **job):
    trace = {"kind": "trace", "path": str(write_trace("trace", programs)), **job}
    return simulate({"run": {}, "topology.hosts": 16, "job.a": trace, **(settings or {})})


def finish(*arguments, **job):
    return replay(*arguments, **job).ranks["finish_ns"].to_list()


@pytest.mark.parametrize(("size", "one_way"), [(0, 41), (6400, 140), (64_000, 41 + 41 + 1040)])
def test_ping_pong(size, one_way):
    result = replay([[send(1, size), recv(1)] * 5, [recv(0), send(0, size)] * 5])
    job = result.jobs.loc["a"]
    assert (job["finish_ns"], job["messages"], job["bytes"]) == (10 * one_way, 10, 10 * size)


@pytest.mark.parametrize(
    ("function", "size", "sender_ends"),
    [(0, 640, 10), (4, 640, 1000 + 41 + 10), (0, 64_000, 1000 + 41 + 1000)],
    ids=["eager", "synchronous", "rendezvous"],
)
def test_only_an_eager_send_ends_before_its_receive(function, size, sender_ends):
    assert finish([[send(1, size, function=function)], [pause(1000), recv(0)]])[0] == sender_ends


def test_a_buffered_send_does_not_block():
    assert (
        replay([[send(1 - rank, 64_000, function=3), recv(1 - rank)] for rank in (0, 1)]).status
        == "ok"
    )


@pytest.mark.parametrize(
    ("job", "time"), [({}, 500), ({"compute_scale": 0.5}, 250), ({"compute": False}, 0)]
)
def test_compute_time_is_kept_scaled_or_dropped(job, time):
    assert finish([[pause(500), send(1, 64)], [recv(0)]], **job)[1] == time + 41


def test_a_long_computation_is_no_stall():
    assert finish([[pause(10**9), send(1, 64)], [recv(0)]])[1] == 10**9 + 41


def test_tags_choose_among_messages():
    sender = [send(1, 64, tag=1), pause(1000), send(1, 64, tag=2)]
    assert finish([sender, [recv(0, tag=2), pause(500), recv(0, tag=1)]])[1] == 1001 + 41 + 500


def test_a_wildcard_takes_the_first_to_come():
    receiver = [recv(-1, tag=-1), pause(2000), recv(1, tag=7)]
    assert (
        finish([receiver, [pause(1000), send(0, 64, tag=7)], [send(0, 64, tag=9)]])[0] == 41 + 2000
    )


def test_a_small_message_in_a_faster_class_does_not_overtake():
    programs = [
        [isend(1, 12_800, 2), isend(1, 64, 3), waitall(2, 3)],
        [recv(0), pause(1000), recv(0)],
    ]
    classes = {"classes": ["small", "large"], "arbiter.kind": "strict_priority", "nic.mtu": "64B"}
    result = replay(programs, classes, small_class="small", **{"class": "large"})
    assert result.ranks["finish_ns"][1] == 40 + 201 + 1000
    assert result.classes["bytes"].to_list() == [64, 12_800]
    assert result.classes.at["small", "latency_max_ns"] == 41


def test_one_request_number_may_stand_for_several():
    assert (
        finish([[irecv(1, 5), irecv(1, 5), waitall(5, 5)], [send(0, 64), pause(100), send(0, 64)]])[
            0
        ]
        == 101 + 41
    )


def test_mpichs_null_process_is_not_a_wildcard():
    assert finish([[send(-1, 64), send(1, 64), recv(-1)], [recv(0)]]) == [1, 41]


def test_ranks_on_one_host_do_not_use_the_network():
    result = replay([[send(1, 2000)], [recv(0), send(2, 64)], [recv(1)]], ranks_per_host=2)
    assert result.ranks[["host", "finish_ns"]].to_numpy().tolist() == [[0, 100], [0, 301], [1, 341]]
    assert (result.jobs.at["a", "messages"], result.summary["packets"]["delivered"]) == (2, 1)


def collective(name, rank, ranks, size):
    """With root 1."""
    each, root = ints([size] * ranks), rank == 1
    both = struct.pack(">ih", size, BYTE) * root
    lists, kind = each * 2 * root, struct.pack(">h", BYTE)
    on = struct.pack(">h", WORLD)
    return {
        "barrier": record(52, "h", WORLD),
        "broadcast": record(53, "ihih", size, BYTE, 1, WORLD),
        "gather": record(54, "iihih", rank, size, BYTE, 1, WORLD, tail=both),
        "gatherv": record(55, "iiihih", rank, ranks, size, BYTE, 1, WORLD, tail=lists + kind),
        "scatter": record(56, "iihih", rank, size, BYTE, 1, WORLD, tail=both),
        "scatterv": record(57, "iihihih", rank, ranks, BYTE, size, BYTE, 1, WORLD, tail=lists),
        "allgather": record(58, "ihihh", size, BYTE, size, BYTE, WORLD),
        "allgatherv": record(59, "iih", ranks, size, BYTE, tail=each * 2 + kind + on),
        "alltoall": record(60, "ihihh", size, BYTE, size, BYTE, WORLD),
        "alltoallv": record(61, "i", ranks, tail=(each * 2 + kind) * 2 + on),
        "reduce": record(62, "ihbih", size, BYTE, SUM, 1, WORLD),
        "allreduce": record(65, "ihbh", size, BYTE, SUM, WORLD),
        "reduce_scatter": record(66, "i", ranks, tail=each + kind + bytes([SUM]) + on),
        "scan": record(67, "ihbh", size, BYTE, SUM, WORLD),
    }[name]


def run_collective(name, ranks, size, **job):
    return replay([[collective(name, rank, ranks, size)] for rank in range(ranks)], **job).summary[
        "jobs"
    ]["a"]


# On 8 ranks with blocks of 10 flits: the time, the messages and the blocks sent.
CLOSED_FORMS = {
    "barrier": (3 * 41, 24, 0),
    "broadcast": (3 * 50, 7, 7),
    "reduce": (3 * 50, 7, 7),
    "allreduce": (3 * 50, 24, 24),
    "scan": (3 * 50, 7 + 6 + 4, 17),
    "gather": (3 * 40 + 70, 7, 12),
    "scatter": (3 * 40 + 70, 7, 12),
    "gatherv": (40 + 70, 7, 7),
    "scatterv": (40 + 70, 7, 7),
    "allgather": (3 * 40 + 70, 24, 56),
    "allgatherv": (7 * 50, 56, 56),
    "alltoall": (7 * 50, 56, 56),
    "alltoallv": (7 * 50, 56, 56),
    "reduce_scatter": (7 * 50, 56, 56),
}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_each_collective_takes_its_closed_form(name):
    time, messages, blocks = CLOSED_FORMS[name]
    job = run_collective(name, 8, 640)
    assert (job["finish_ns"], job["collective_messages"], job["collective_bytes"]) == (
        time,
        messages,
        blocks * 640,
    )
    assert (job["messages"], job["collectives"][name]["calls"]) == (0, 8)
    assert job["collectives"][name]["latency_ns"]["max"] == time


def test_a_long_allreduce_halves_and_doubles():
    job = run_collective("allreduce", 8, 5120, long_allreduce="1KiB")
    assert (job["finish_ns"], job["collective_bytes"]) == (
        2 * (3 * 40 + 40 + 20 + 10),
        8 * 2 * 4480,
    )


@pytest.mark.parametrize("ranks", [2, 3, 6, 11])
@pytest.mark.parametrize("size", [8, 40_000])
def test_all_collectives_end_on_any_number_of_ranks(ranks, size):
    result = replay(
        [[collective(name, rank, ranks, size) for name in CLOSED_FORMS] for rank in range(ranks)]
    )
    assert result.status == "ok"
    assert [each["calls"] for each in result.summary["jobs"]["a"]["collectives"].values()] == [
        ranks
    ] * 14


@pytest.mark.parametrize(
    ("job", "messages", "size", "collective_messages"),
    [
        ({"kind": "allreduce"}, 0, 0, 16 * 4),
        ({"kind": "halo3d", "cells": 4}, 56, 56 * 128, 0),
        ({"kind": "conjugate_gradient", "cells": 4}, 56, 56 * 128, 2 * 16 * 4),
        ({"kind": "multigrid", "cells": 4}, 5 * 56, 56 * 8 * (16 + 4 + 1 + 4 + 16), 16 * 4),
        ({"kind": "fft", "points": 16}, 0, 0, 2 * 16 * 3),
    ],
)
def test_generated_programs_send_what_they_should(job, messages, size, collective_messages):
    """On 16 ranks, which form a grid of 4 x 2 x 2 with 28 inner faces, or of 4 x 4."""
    row = simulate({"run": {}, "job.a": job | {"iterations": 3, "ranks_per_host": 2}}).jobs.loc["a"]
    assert row[["messages", "bytes", "collective_messages"]].to_list() == [
        3 * messages,
        3 * size,
        3 * collective_messages,
    ]


def test_jobs_take_hosts_of_their_own_and_collectives_a_class():
    job = {"kind": "conjugate_gradient", "ranks": 4, "class": "q", "compute_time": "1us"}
    result = simulate(
        {"run": {}, "classes": ["p", "q"], "job": {"a": job, "b": job | {"collective_class": "p"}}}
    )
    assert result.ranks["host"].to_list() == list(range(8))
    assert result.summary["classes"]["p"]["collective_messages"] == 10 * 2 * 4 * 2
    assert result.ranks["finish_ns"].min() > 10_000


PROGRAMS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["allreduce", "halo3d", "multigrid", "conjugate_gradient"]),
        "iterations": st.just(2),
        "ranks_per_host": st.sampled_from([1, 3]),
        "eager_limit": st.sampled_from(["0B", "1KiB"]),
        "compute_time": st.sampled_from(["0ns", "30ns"]),
        "small_class": st.just("c0"),
    }
)


@given(experiments(finite=True), PROGRAMS)
def test_programs_end_on_any_network_and_ties_change_nothing(network, program):
    described = network.with_settings(
        {"job.mpi": program | {"class": network.to_dict()["classes"][-1]}}
    )
    result = lanner.run(described)
    assert result.status == "ok"
    assert result.summary == run_shuffled(described).summary


@pytest.mark.sst
@pytest.mark.parametrize("parallel", [{"ranks": 2}, {"threads": 2}])
def test_both_engines_run_programs_alike(parallel):
    described = experiment(
        {
            "run": {},
            "topology": DRAGONFLY,
            "job.b": {"kind": "multigrid", "cells": 64, "iterations": 1},
        }
    )
    here, there = lanner.run(described), lanner.run(described, engine="sst", **parallel)
    assert here.summary | {"engine": "sst"} == there.summary
    assert here.ranks.equals(there.ranks)


def test_a_sendrecv_dates_from_its_start():
    def exchange(peer, **times):
        return record(33, "ihiiihiih", 8, BYTE, peer, 0, 8, BYTE, peer, 0, WORLD, **times)

    early = [waitall(), exchange(1, start=1000, stop=10_000)]
    late = [waitall(), exchange(0, start=10_000, stop=10_000)]
    assert finish([early, late], skip_to_communication=True) == [9000 + 41, 9000 + 1]


def test_a_new_intercommunicator_waits_for_its_other_side():
    def program(rank):
        side = record(86, "hiih", WORLD, rank // 2, rank, 4)
        joined = record(91, "hihiih", 4, 0, WORLD, 2 - rank // 2 * 2, 7, 5)
        return [side, pause(5000 * (rank // 2)), joined]

    result = replay([program(rank) for rank in range(4)])
    assert result.ranks["finish_ns"].min() > 5000
    # The split's barrier, then two on each side, and the leaders' exchange.
    assert result.summary["jobs"]["a"]["collective_messages"] == 8 + 2 * 4 + 2


@pytest.mark.parametrize("root", [0, 1])
def test_a_type_of_no_bytes_matches_a_count_of_zero(root):
    nothing = record(35, "ihh", 0, BYTE, 40)
    programs = [
        [record(53, "ihih", 0, BYTE, root, WORLD)],
        [nothing, record(53, "ihih", 1, 40, root, WORLD)],
    ]
    result = replay(programs)
    assert (result.status, result.summary["jobs"]["a"]["collective_messages"]) == ("ok", 0)


def test_trace_info_and_a_run_name_a_skipped_wait():
    programs = [[send(1, 8), record(152, "hi", 2, 1)], [recv(0)]]
    (ran,) = replay(programs).summary["warnings"]
    (told,) = lanner.trace_info("trace").warnings
    assert ran.endswith("communicate: MPI_Win_test")
    assert told.endswith("communicate: MPI_Win_test")


def test_the_recorded_wait_for_a_buffer_to_detach_is_no_computing():
    detach = record(7, "i", 0, stop=10_000)
    end = record(125, start=10_000, stop=10_000)
    assert finish([[send(1, 8, function=3), detach, end], [recv(0)]])[0] < 100


@pytest.mark.parametrize("name", ["gatherv", "scatterv"])
def test_a_block_of_count_zero_is_no_message(name):
    counts = [0, 64, 64]

    def call(rank):
        lists = (ints(counts) + ints([0] * 3)) * (rank == 1)
        if name == "scatterv":
            return record(57, "iihihih", rank, 3, BYTE, counts[rank], BYTE, 1, WORLD, tail=lists)
        tail = lists + struct.pack(">h", BYTE)
        return record(55, "iiihih", rank, 3, counts[rank], BYTE, 1, WORLD, tail=tail)

    late = 0 if name == "gatherv" else 1
    result = replay([[pause(5000 * (rank == late)), call(rank)] for rank in range(3)])
    assert result.summary["jobs"]["a"]["collective_messages"] == 1
    assert result.ranks["finish_ns"][1 - late] < 100


@pytest.mark.parametrize("name", ["broadcast", "reduce", "allreduce"])
def test_a_collective_of_count_zero_sends_nothing(name):
    assert run_collective(name, 4, 0)["collective_messages"] == 0


@pytest.mark.parametrize("compute", [True, False])
def test_computing_between_failed_probes_gets_a_warning(compute):
    failed = [record(22, "iihi", 1, 0, WORLD, 0, start=at, stop=at) for at in range(0, 900, 100)]
    programs = [[*failed, recv(1)], [send(0, 8)]]
    warnings = warnings_of(replay(programs, compute=compute))
    assert ("lies between tests or probes" in warnings) == compute
