"""Runs on the edge of a deadlock or a stall are called stuck only if they are."""

from pathlib import Path

import otf2
import pytest

import lanner
from dumpi_writer import WORLD, irecv, isend, pause, record, recv, send, waitall
from helpers import experiment, flood, simulate
from test_verdicts import PRIORITIES, replay
from tracers import Communicator, ScoreP

SWITCHES = 5
# Each load is just too light to deadlock. Every queue of the ring waits at the time given.
NEAR_DEADLOCKS = {
    "pfc": (6, 8, "500ns", "1KiB", 29, "10683ns"),
    "tiled": (2, 2, "500ns", "256B", 337, "30855ns"),
    "mediaworm": (7, 2, "20ns", "256B", 508, "18544ns"),
}
KINDS = {
    "pfc": {"kind": "ethernet", "transit_queue": "40kB", "injection_queue": "40kB"},
    "tiled": {"kind": "tiled"},
    "mediaworm": {"kind": "mediaworm", "vcs": 4},
}


def ring(hosts):
    """A ring whose shortest paths make a credit loop, as a topology."""
    lines = []
    for n in range(SWITCHES):
        lines += [f'Switch {hosts + 2} "s{n}"', f'[1] "s{(n + 1) % SWITCHES}"[2]']
        lines += [f'[2] "s{(n - 1) % SWITCHES}"[1]']
        lines += [*(f'[{3 + k}] "h{n}{k}"[1]' for k in range(hosts)), ""]
    for n in range(SWITCHES):
        lines += [f'Hca 1 "h{n}{k}"\n[1] "s{n}"[{3 + k}]\n' for k in range(hosts)]
    Path("ring.net").write_text("\n".join(lines))
    return {"kind": "file", "path": str(Path("ring.net").absolute())}


@pytest.mark.parametrize("kind", KINDS)
def test_waits_that_something_under_way_will_end_are_no_deadlock(kind):
    seed, hosts, latency, size, messages, moment = NEAR_DEADLOCKS[kind]

    def run(duration, messages):
        tables = {
            "seed": seed,
            "run": {"duration": duration},
            "topology": ring(hosts),
            "links": {"latency": latency},
            "routing": {"kind": "min_hop", "credit_loops": "warn"},
            "switch": KINDS[kind],
            "nic": {"mtu": size},
            "job": {"a": {"load": 1.0, "message": size, "messages": messages}},
        }
        return lanner.run(tables)

    assert run("200us", messages).jobs.at["a", "undelivered"] == 0
    assert run(moment, messages).status != "deadlock"
    assert run("400us", 20 * messages).status == "deadlock"


def test_a_job_behind_a_periodic_one_gets_a_period_before_it_is_stalled():
    hog = flood("0-1", "3", 64, load=0.6, period="4ms", on_time="1ms") | {"class": "hi"}
    late = flood("2", "3", 64, messages=10, start="100us") | {"class": "lo"}
    result = simulate(PRIORITIES | {"run": {}, "job": {"hog": hog, "late": late}})
    assert result.jobs.at["late", "finish_ns"] == pytest.approx(1.2e6, rel=0.01)
    hasty = simulate(
        PRIORITIES | {"run": {"stall_timeout": "200us"}, "job": {"hog": hog, "late": late}}
    )
    assert 'set run.stall_timeout to "4ms"' in hasty.summary["diagnosis"][-1]


def test_virtual_clock_can_starve_only_a_class_without_a_rate():
    def run(rate):
        jobs = {name: flood("0", "1") | {"class": name} for name in "ab"}
        jobs["c"] = flood("0", "2", messages=1, start="20us") | {"class": "c"}
        arbiter = {"kind": "virtual_clock", "rate": [1, 1, rate]}
        return simulate(
            {"classes": [*jobs], "run": {"stall_timeout": "5us"}, "arbiter": arbiter, "job": jobs}
        )

    # Each flood gets half of the rate that it asks for, so its clock reaches 20 us at 40 us.
    assert run(0.1).jobs.at["c", "finish_ns"] == pytest.approx(40_000, rel=0.01)
    assert run(0).status == "stalled"


def test_ranks_that_wait_behind_other_traffic_are_not_told_to_raise_the_eager_limit():
    hog = flood("0", "2") | {"class": "hi"}
    ranks = {"kind": "ping_pong", "hosts": "0-1", "eager_limit": "0B", "class": "lo"}
    jobs = {"hog": hog, "ranks": ranks | {"start": "1us"}}
    result = simulate(PRIORITIES | {"run": {"stall_timeout": "5us"}, "job": jobs})
    diagnosis = " ".join(result.summary["diagnosis"])
    assert "for a receive at" in diagnosis
    assert "eager_limit" not in diagnosis


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_one_request_of_a_waitall_is_enough_for_a_deadlock(order):
    waiting = [irecv(order[0], 5), irecv(order[1], 6), waitall(5, 6), send(1, 8)]
    slow = [pause(10**6), send(0, 8)]
    result = replay([waiting, [recv(0), send(0, 8)], slow], {"duration": "9us"})
    assert result.status == "stalled"
    assert "rank 0 waits in MPI_Waitall for a message from rank 1" in result.summary["diagnosis"][2]
    assert replay([waiting, [*slow, recv(0)], slow], {"duration": "9us"}).status == "ok"


def test_worms_that_take_turns_on_a_full_link_are_not_starved():
    job = {"hosts": "0-7", "pattern": "fixed", "targets": "8", "load": 1.0, "message": "4KiB"}
    tables = {
        "run": {"duration": "200us"},
        "topology": {"kind": "single_switch", "hosts": 9},
        "switch": {"kind": "mediaworm"},
        "job": {"a": job | {"messages": 80}},
    }
    assert lanner.run(tables).status == "ok"


def test_a_probing_rank_does_not_wait_for_its_open_send():
    probing = [
        isend(1, 100_000, 5, tag=7),
        record(23, "iih", 2, 0, WORLD),
        recv(2),
        send(1, 8),
        waitall(5),
    ]
    programs = [probing, [recv(0), recv(0, 7)], [pause(10**6), send(0, 8)]]
    assert replay(programs, {"duration": "9us"}).status == "ok"


def test_an_open_collective_does_not_hide_a_deadlock():
    world, trace = Communicator(WORLD, [0, 1, 2]), ScoreP(3)
    trace.call(2, "Wait", times=(0, 0))
    for rank, at in enumerate((0, 0, 10**6)):
        trace.call(rank, "Iallreduce", ("non_blocking_collective_request", 5), times=(at, at))
        if rank < 2:
            trace.call(rank, "Recv", ("mpi_recv", 1 - rank, world, 0, 8), times=(1, 2))
            trace.call(rank, "Send", at_start=[("mpi_send", 1 - rank, world, 0, 8)], times=(3, 4))
        done = ("non_blocking_collective_complete", otf2.CollectiveOp.ALLREDUCE, world, 0, 8, 8, 5)
        trace.call(rank, "Wait", done, times=(at + 5, at + 5))
    job = {"kind": "trace", "path": str(trace.write("trace"))}
    assert simulate({"run": {"duration": "9us"}, "job.a": job}).status == "stalled"


def test_a_periodic_job_without_priority_does_not_delay_a_verdict():
    beat = flood("6", "7", period="1s", messages_per_period=1)
    assert experiment({"job.beat": beat}).to_dict()["run"]["stall_timeout"] == "1ms"


def test_a_long_message_of_a_higher_priority_is_no_stall():
    hog = flood("0", "2", message="128MiB", load=0.9) | {"class": "high"}
    talk = {"kind": "ping_pong", "hosts": "1,2", "iterations": 20, "compute_time": "200us"}
    settings = {"classes": ["high", "low"], "arbiter.kind": "strict_priority", "run": {}}
    settings["job"] = {"hog": hog, "talk": talk | {"class": "low"}}
    assert simulate(settings).summary["jobs"]["talk"]["finish_ns"] > 4e6
    hasty = simulate(settings | {"run": {"stall_timeout": "500us"}})
    assert hasty.status == "stalled"
    assert "a longer run.stall_timeout" in hasty.summary["diagnosis"][-1]


@pytest.mark.parametrize(("cable", "run"), [("500us", {"duration": "1.5ms"}), ("30Mb/s", {})])
def test_a_packet_on_a_cable_with_figures_of_its_own_is_neither_starved_nor_stalled(cable, run):
    job = {"kind": "ping_pong", "iterations": 5, "message": "8KiB", "class": "low"}
    graph = {"kind": "graph", "edges": [["a", "b", cable]], "hosts_per_switch": 1}
    settings = {"classes": ["high", "low"], "arbiter.kind": "strict_priority", "run": run}
    assert simulate(settings | {"topology": graph, "job": {"a": job}}).status == "ok"


@pytest.mark.parametrize("cable", ["100us", "100Mb/s", "global"])
def test_an_unused_cable_hides_no_starvation(cable):
    graph = {"kind": "graph", "edges": [["a", "b"], ["b", "c", cable]], "hosts_per_switch": 3}
    jobs = {"high": flood("0", "3", 64), "low": flood("2", "3", load=1e-4, start="10us")}
    settings = {"classes": [*jobs], "arbiter.kind": "strict_priority", "run.duration": "200us"}
    settings["job"] = {name: job | {"class": name} for name, job in jobs.items()}
    settings |= {"links.global.latency": "100us"} if cable == "global" else {}
    assert simulate(settings | {"topology": graph}).summary["jobs"]["low"]["starved"]


def test_a_burst_is_timed_at_the_slowest_cable():
    graph = {"kind": "graph", "edges": [["a", "b", "10Gb/s"]], "hosts_per_switch": 2}
    settings = {"topology": graph, "arbiter.kind": "strict_priority", "job.a.message": "4MiB"}
    assert experiment(settings).to_dict()["run"]["stall_timeout"] == "50ms"
