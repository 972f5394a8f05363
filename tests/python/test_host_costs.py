"""Each host cost against its closed form. The network takes 40 ns and 1 ns for each 64 B flit."""

import pytest
from pytest import approx

import lanner
from dumpi_writer import WORLD, irecv, isend, pause, recv, send, waitall
from helpers import CASE_FILES, DRAGONFLY, experiment, flood, simulate
from lanner._report.overview import notes
from test_mpi import finish
from tracers import Communicator, Dumpi

EAGER, LONG = 6400, 64_000
# The RTS and the CTS of a rendezvous take one flit each.
IDEAL = {EAGER: 40 + 100, LONG: 2 * 41 + 40 + 1000}


def benchmark(host, **job):
    return simulate({"run": {}, "host": host, "job.a": {"iterations": 2, **job}}).summary


@pytest.mark.parametrize(
    ("host", "eager", "long"),
    [
        ({}, 0, 0),
        ({"send_overhead": "70ns"}, 70, 70),
        ({"receive_overhead": "50ns"}, 50, 50),
        ({"delay": "300ns"}, 300, 3 * 300),
        ({"rendezvous": "500ns"}, 0, 500),
        ({"copy_bandwidth": "32GB/s"}, 2 * 200, 0),
        ({"copy_bandwidth": "32GB/s", "memory_bandwidth": "16GB/s"}, 2 * 400, 0),
        ({"eager_limit": "1KiB"}, 2 * 41, 0),
        ({"delay_by_size": [["1kB", "0ns"], ["11kB", "1us"]]}, 540, 1000),
        ({"send_overhead_by_size": {"400B": "0ns", "12400B": "2us"}}, 1000, 2000),
    ],
    ids=str,
)
def test_a_cost_adds_its_time_to_a_ping_pong(host, eager, long):
    jobs = {str(size): {"kind": "ping_pong", "message": f"{size}B"} for size in IDEAL}
    times = simulate({"run": {}, "host": host, "job": jobs}).jobs["one_way_ns"]
    assert times.to_list() == [IDEAL[EAGER] + eager, IDEAL[LONG] + long]


def test_a_jobs_own_eager_limit_wins():
    job = {"kind": "ping_pong", "message": f"{EAGER}B", "eager_limit": "8KiB"}
    assert benchmark({"eager_limit": "0B"}, **job)["jobs"]["a"]["one_way_ns"] == IDEAL[EAGER]


@pytest.mark.parametrize(
    ("host", "per_host", "each"),
    [
        ({"delay": "5us"}, 1, 1),
        ({"send_overhead": "70ns"}, 1, 70),
        ({"receive_overhead": "90ns"}, 1, 90),
        ({"gap": "30ns"}, 1, 30),
        ({"gap_by_size": [["0B", "0ns"], ["32B", "10ns"]]}, 1, 20),
        ({"send_overhead": "70ns", "gap": "30ns"}, 1, 70),
        # Each rank has a core, and all share the NIC and the memory.
        ({"send_overhead": "70ns"}, 4, 70),
        ({"send_overhead": "70ns", "gap": "30ns"}, 4, 4 * 30),
        ({"copy_bandwidth": "1GB/s"}, 4, 64),
        ({"copy_bandwidth": "1GB/s", "memory_bandwidth": "2GB/s"}, 4, 4 * 32),
    ],
    ids=str,
)
def test_the_slowest_stage_sets_the_message_rate_and_a_delay_does_not(host, per_host, each):
    job = {"kind": "bandwidth_test", "message": "64B", "iterations": 1}
    job |= {"ranks": 2 * per_host, "ranks_per_host": per_host}
    jobs = {str(window): job | {"window": window} for window in (100, 200)}
    short, long = simulate({"run": {}, "host": host, "job": jobs}).jobs["iteration_ns"]
    assert (long - short) / 100 == approx(each)


def test_ranks_on_one_host_share_its_memory():
    job = {"kind": "ping_pong", "message": "16kB", "ranks": 8, "ranks_per_host": 8}
    job |= {"local_latency": "0ns", "iterations": 50}
    alone, shared = (
        benchmark(host, **job)["jobs"]["a"]["iteration_ns"] / 2
        for host in ({}, {"memory_bandwidth": "20GB/s"})
    )
    assert (alone, shared) == (800, 4 * 800)


@pytest.mark.parametrize("kind", ["halo3d", "multigrid", "allreduce"])
def test_a_memory_limit_that_the_ranks_cannot_reach_changes_nothing(kind):
    job = {"kind": kind, "ranks": 8, "ranks_per_host": 8}
    job |= {"message": "1MiB"} if kind == "allreduce" else {"cells": 256}
    free, bounded = (benchmark(host, **job) for host in ({}, {"memory_bandwidth": "160GB/s"}))
    assert bounded["jobs"]["a"]["finish_ns"] == free["jobs"]["a"]["finish_ns"]


def test_a_short_copy_does_not_wait_for_long_ones_while_the_memory_has_room():
    jobs = {
        "short": {"kind": "ping_pong", "hosts": "0-1", "iterations": 200},
        "long": {"kind": "bandwidth_test", "hosts": "0", "ranks_per_host": 2, "message": "4MiB"},
    }
    free, bounded = (
        simulate({"run": {}, "host": {"copy_bandwidth": "14GB/s", **more}, "job": jobs}).jobs
        for more in ({}, {"memory_bandwidth": "34GB/s"})
    )
    assert bounded["finish_ns"].equals(free["finish_ns"])


@pytest.mark.parametrize("limit", [10, 30, 40])
def test_three_windows_of_copies_share_a_full_memory(limit):
    job = {"kind": "bandwidth_test", "message": "1MB", "ranks": 6, "ranks_per_host": 6}
    figures = benchmark({"memory_bandwidth": f"{limit}GB/s"}, **job)["jobs"]["a"]
    assert 3 * 64e6 / figures["iteration_ns"] == approx(limit, rel=0.01)
    assert figures["pair_gbps"] == approx(8 * limit / 3, rel=0.02)


def test_pairs_that_share_a_link_do_not_add_up_to_more_than_its_rate():
    job = {"kind": "bandwidth_test", "message": "64kB", "ranks": 16, "ranks_per_host": 8}
    assert benchmark({}, **job, iterations=1)["jobs"]["a"]["pair_gbps"] == approx(64, rel=0.01)


def test_unequal_pairs_give_their_mean_latency_and_the_slowest_ones_rate():
    def figures(kind, name):
        topology = {"kind": "mesh", "shape": [2], "hosts_per_switch": 4}
        jobs = ({"hosts": "0,2"}, {"hosts": "1,4"}, {"hosts": "0-2,4", "ranks": 4})
        runs = ({"run": {}, "topology": topology, "job.a": {"kind": kind, **job}} for job in jobs)
        return [simulate(run).jobs.at["a", name] for run in runs]

    near, far, both = figures("ping_pong", "one_way_ns")
    assert near < both == approx((near + far) / 2)
    near, far, both = figures("bandwidth_test", "pair_gbps")
    assert near > both == approx(far)


@pytest.mark.parametrize(("ranks", "warns"), [(2, False), (4, True)])
def test_pairs_that_may_take_turns_get_a_warning(ranks, warns):
    job = {"kind": "bandwidth_test", "ranks": ranks, "compute_time": "1us", "iterations": 2}
    warnings = simulate({"run": {}, "job.a": job}).summary["warnings"]
    assert any("pair_gbps can add up" in each for each in warnings) == warns


def test_saturation_by_the_hosts_gap_points_to_the_hosts():
    result = simulate({"host.gap": "100ns", "job.a": flood("0", "1")})
    assert "the hosts' time for each message" in " ".join(result.summary["diagnosis"])


def test_a_message_within_a_host_pays_for_no_copy_to_the_nic():
    job = {"kind": "ping_pong", "message": "16kB", "ranks_per_host": 2, "local_latency": "0ns"}
    assert benchmark({"copy_bandwidth": "1GB/s"}, **job)["jobs"]["a"]["one_way_ns"] == 800


def test_a_long_message_whose_receive_is_not_in_the_trace_is_not_copied():
    job = {"kind": "trace", "path": str(CASE_FILES / "dumpi" / "mprobe")}
    ideal, copying = (
        simulate({"run": {}, "host": host, "job.a": job}).jobs.at["a", "finish_ns"]
        for host in ({}, {"copy_bandwidth": "1GB/s"})
    )
    assert copying == ideal


def test_a_message_interrupts_computing():
    programs = [[irecv(1, 1), pause(1000), waitall(1)], [send(0, 64)]]
    assert finish(programs, {"host.receive_overhead": "200ns"})[0] == 1000 + 200


def test_a_long_delay_is_no_stall():
    assert finish([[send(1, 64)], [recv(0)]], {"host.delay": "1s"})[1] == 10**9 + 41


@pytest.mark.parametrize("queues", [{}, {"nic.send_queues": "destination"}], ids=str)
@pytest.mark.parametrize(("control_first", "lengths"), [(False, 2), (True, 1)])
def test_control_first_lets_both_directions_of_a_late_exchange_overlap(
    control_first, lengths, queues
):
    """Rank 1's RTS finds rank 0 sending, so rank 0's CTS waits for that or overtakes."""
    size = 10 * LONG
    programs = [
        [irecv(1, 1), isend(1, size, 2), waitall(1, 2)],
        [irecv(0, 1), pause(200), isend(0, size, 2), waitall(1, 2)],
    ]
    ends = finish(programs, {"host.control_first": control_first} | queues)
    assert max(ends) == approx(lengths * 10_000, abs=500)


@pytest.mark.parametrize(
    ("host", "rate"),
    [
        ({"gap": "40ns"}, 10 / 40),
        ({"send_overhead": "30ns", "copy_bandwidth": "32GB/s"}, 10 / (30 + 20)),
        ({"send_overhead": "30ns", "copy_bandwidth": "32GB/s", "eager_limit": "639B"}, 10 / 30),
        ({"delay": "1us", "receive_overhead": "1us"}, 1),
    ],
    ids=str,
)
def test_a_synthetic_job_sends_as_one_core_does(host, rate):
    result = simulate({"host": host, "job.a": flood("0", "1", 10)})
    assert result.jobs.at["a", "accepted"] == approx(rate, rel=0.005)
    assert any("one core" in note for note in notes(result.summary))


@pytest.mark.parametrize(
    ("host", "is_ideal"),
    [({}, True), ({"delay": "0ns", "control_first": True}, True), ({"gap": "1ns"}, False)],
)
def test_the_report_says_when_hosts_are_ideal(host, is_ideal):
    summary = benchmark(host, kind="ping_pong")
    assert summary["ideal_hosts"] is is_ideal
    assert any(note.startswith("Hosts are ideal") for note in notes(summary)) is is_ideal


@pytest.mark.parametrize(
    ("host", "is_free"),
    [
        ({"reduce_bandwidth": "10GB/s"}, True),
        ({"rendezvous": "1us", "delay": "0ns"}, True),
        ({"copy_bandwidth": "10GB/s", "memory_bandwidth": "10GB/s"}, True),
        ({"rendezvous": "1us", "receive_overhead": "1ns"}, False),
        ({"delay_by_size": [["0B", "1us"]]}, False),
        ({"delay_by_size": [["1MiB", "1us"], [64, "0ns"]]}, True),
        ({"gap_by_size": {"4KiB": "1us", "8": "5ns"}}, False),
        ({}, False),
    ],
    ids=str,
)
def test_the_report_says_when_the_costs_spare_short_messages(host, is_free):
    summary = benchmark(host, kind="ping_pong")
    assert any("no overhead, delay or gap" in note for note in notes(summary)) is is_free


def test_a_cost_that_nothing_pays_gets_a_warning():
    (warning,) = experiment({"host": {"delay": "1us", "gap": "1ns"}})._warnings
    assert warning == "host.delay: has no effect, as no job runs MPI"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([["1KiB", 5]], "entry 1: 5 is not a time"),
        ([["1KiB", "1us"], [1024, "2us"]], "lists a size twice"),
        (["1KiB", "1us"], "entry 1 is not a pair"),
    ],
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(lanner.InputError, match=message):
        experiment({"host.delay_by_size": table})


@pytest.mark.sst
def test_both_engines_charge_the_same_costs():
    job = {"kind": "collective", "message": "64KiB", "iterations": 1}
    drawn = {"sizes": {"64B": 3, "5kB": 1}, "messages": 4, "period": "1us", "on_time": "300ns"}
    tables = {"include": ["csd3"], "topology": DRAGONFLY, "job": {"a": job, "b": drawn}}
    here, there = lanner.run(tables), lanner.run(tables, engine="sst", ranks=2)
    assert here.summary | {"engine": "sst"} == there.summary
    assert here.by_size.equals(there.by_size)


@pytest.mark.parametrize(
    "arbiter",
    [
        {"kind": "deficit_round_robin", "quantum": ["16B", "48B"]},
        {"kind": "deficit_round_robin", "quantum": ["256B", "768B"]},
        {"kind": "dtable", "table": [["a", 1], ["b", 3]]},
        {"kind": "dtable", "table": [["a", 8], ["b", 24]]},
        {"kind": "vlarb", "high": [], "low": "0:8,1:24"},
        {"kind": "scfq", "weight": [1, 3]},
    ],
    ids=str,
)
def test_a_nic_that_its_gap_limits_keeps_the_arbiters_shares(arbiter):
    flow = {"hosts": "0", "targets": "1", "load": 1, "message": "256B"}
    jobs = {name: flow | {"class": name} for name in "ab"}
    settings = {"classes": ["a", "b"], "arbiter": arbiter, "host.gap": "10ns", "job": jobs}
    # A message takes 4 ns of each 10.
    assert simulate(settings).jobs["accepted"].to_list() == approx([0.1, 0.3], rel=0.02)


@pytest.mark.parametrize("size", [4096, 4097, 6000, 8192, 8200])
def test_the_gap_sets_the_rate_of_messages_however_they_are_cut(size):
    gap = size // 55
    result = simulate({"host.gap": f"{gap}ns", "job.a": flood(0, 1) | {"message": f"{size}B"}})
    assert result.jobs.at["a", "accepted"] == approx(size / 64 / gap, rel=0.01)


@pytest.mark.parametrize("cells", [1, 2, 16])
def test_a_multigrid_iteration_computes_for_its_compute_time(cells):
    job = benchmark({}, kind="multigrid", cells=cells, compute_time="1ms")["jobs"]["a"]
    assert job["time_ns"]["compute"] == approx(2e6, abs=1)


def test_a_rank_copies_one_message_within_its_host_at_a_time():
    job = {"kind": "bandwidth_test", "message": "1MiB", "ranks_per_host": 2}
    assert benchmark({}, **job)["jobs"]["a"]["pair_gbps"] == approx(8 * 20, rel=0.01)


@pytest.mark.parametrize("memory", [{}, {"memory_bandwidth": "100GB/s"}])
def test_a_copy_within_a_host_takes_the_cores_time(memory):
    host = {"send_overhead": "400ns", **memory}
    job = {"kind": "bandwidth_test", "message": "8000B", "ranks_per_host": 2, "window": 1000}
    assert benchmark(host, **job)["jobs"]["a"]["pair_gbps"] == approx(64_000 / 800, rel=0.01)


@pytest.mark.parametrize(("overhead", "ns"), [("0ns", 50_000), ("1ns", 100_000)])
def test_a_rank_computes_beside_its_copy_only_on_an_ideal_host(overhead, ns):
    programs = [[isend(1, 10**6, 1), pause(50_000), waitall(1)], [recv(0)]]
    times = finish(programs, {"host.send_overhead": overhead}, ranks_per_host=2)
    assert times[0] == approx(ns, rel=0.01)


def test_a_late_rank_does_not_make_an_exchange_within_a_host_take_turns():
    exchange = [[irecv(1 - rank, 1), isend(1 - rank, 10**6, 2), waitall(1, 2)] for rank in (0, 1)]
    times = finish([exchange[0], [pause(300), *exchange[1]]], ranks_per_host=2)
    assert max(times) == approx(10**6 / 20, rel=0.03)


def test_each_rank_copies_what_it_gets_within_its_host():
    tracer, world = Dumpi(8), Communicator(WORLD, list(range(8)))
    for rank in range(8):
        tracer.open_window(rank, world)
        tracer.fence(rank, world)
        if rank > 0:
            tracer.access(rank, world, "Get", 0, 10**6, 2)
        tracer.fence(rank, world)
    job = {"kind": "trace", "path": str(tracer.write("t")), "ranks_per_host": 8, "compute": False}
    assert simulate({"run": {}, "job.a": job}).jobs["finish_ns"].item() == approx(52_000, rel=0.03)


def test_a_short_synchronous_send_pays_for_no_rendezvous():
    programs = [[send(1, 8, function=4)], [recv(0)]]
    assert finish(programs, {"host.rendezvous": "3us"}) == finish(programs)


def test_collectives_have_latencies_from_the_window_only():
    jobs = {
        "a": {"kind": "collective", "hosts": "0-1", "message": "64B", "iterations": 400},
        "b": flood("2-5", "0", 64, messages=20),
    }
    result = simulate({"run": {"warmup": "12us"}, "job": jobs})
    allreduce = result.summary["jobs"]["a"]["collectives"]["allreduce"]
    assert allreduce["calls"] == 800
    # The two ranks stay up to one message out of step.
    assert allreduce["latency_ns"]["max"] <= 2 * 41
