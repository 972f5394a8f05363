"""Network latency, a bounded backlog, and time bins by creation."""

import math

import pytest
from pytest import approx

import lanner
from helpers import CASE_FILES, command, flood, once, run_case, simulate, simulate_jobs, warnings_of

# Two cables of 10 ns and a switch of 20 ns.
PATH_NS = 40


def test_network_latency_leaves_out_the_wait_in_the_nic():
    burst = once("0", "1", 10) | {"messages": 5, "arrivals": "burst", "burst": 5}
    job = simulate_jobs({"run": {}}, burst).jobs.iloc[0]
    assert job["network_latency_min_ns"] == job["network_latency_max_ns"] == PATH_NS + 10
    assert job["latency_max_ns"] == PATH_NS + 50


def test_it_runs_from_a_messages_first_packet():
    job = simulate_jobs({"run": {}, "nic.mtu": "64B"}, once("0", "1", 10)).jobs.iloc[0]
    assert job["network_latency_max_ns"] == PATH_NS + 10


def test_it_holds_for_mpi_messages():
    allreduce = {"kind": "allreduce", "ranks": 2, "message": "640B", "iterations": 1}
    job = simulate_jobs({"run": {}, "nic.mtu": "128B"}, allreduce).jobs.iloc[0]
    assert job["network_latency_max_ns"] == PATH_NS + 10


@pytest.mark.parametrize("kind", ["infiniband", "mediaworm"])
def test_a_nic_that_is_offered_too_much_leaves_it_flat(kind):
    settings = {"switch": {"kind": kind, "flit": "64B"}, "run": {"duration": "20us"}}
    result = simulate_jobs(settings, flood("0", "1", 8, load=2))
    assert result.jobs.at["j0", "latency_max_ns"] > 5000
    assert result.timeline["network_latency_mean_ns"].max() < 500
    assert result.jobs.at["j0", "network_latency_bound_max_ns"] < 1000


def test_packets_that_starve_in_a_switch_count_in_its_bound():
    low = run_case("starved_by_priority").jobs.loc["low"]
    assert low["network_latency_max_ns"] < 1000 < 1e6 < low["network_latency_bound_max_ns"]


def test_a_bounded_backlog_bounds_latency_and_is_still_saturation():
    settings = {"nic.backlog": "6400B", "run": {"warmup": "2us", "duration": "20us"}}
    result = simulate_jobs(settings, flood("0", "1", 1, load=2))
    job = result.jobs.iloc[0]
    assert (job["offered"], job["accepted"]) == approx((2, 1), abs=0.001)
    assert job["latency_mean_ns"] == approx(100 + PATH_NS + 1, abs=1.5)
    assert job["undelivered"] == approx(100 + PATH_NS + 1, abs=2)
    assert job["suppressed"] == approx(22_000 - 100, abs=2)
    assert result.status == "saturated"
    assert f"did not create {job['suppressed']:,} messages" in result.summary["warnings"][0]


def test_a_run_lasts_until_a_finite_jobs_last_message_has_been_suppressed():
    locked_out = flood("0", "1", 1, load=0.001, messages=20)
    result = simulate_jobs({"nic.backlog": "640B", "run": {}}, flood("0", "1", load=64), locked_out)
    assert result.jobs["suppressed"].iloc[1] > 15
    assert 19_000 <= result.jobs["finish_ns"].iloc[1] < 20_000
    assert result.summary["end_ns"] == approx(result.jobs["finish_ns"].iloc[1] + 1000, abs=15)
    assert result.jobs["accepted"].iloc[0] == approx(1, abs=0.01)


@pytest.mark.parametrize("duration", ["10us", "200us"])
def test_a_job_that_is_suppressed_ends_as_its_last_message_falls_due(duration):
    jobs = once("0", "1", 64_000), once("0", "1", 1, start=2000), once("0", "1", 1, start=5000)
    result = simulate_jobs({"nic.backlog": "1B", "run": {"duration": duration}}, *jobs)
    assert result.jobs["suppressed"].iloc[2] == 1
    assert result.jobs["finish_ns"].iloc[2] == approx(5000, abs=1)


def test_a_job_that_created_no_message_has_no_finishing_time():
    empty = flood("0", "1", load=1e-6, arrivals="poisson", start="5us", stop="6us")
    result = simulate_jobs({}, empty, flood("2", "3"))
    assert result.summary["jobs"]["j0"]["finish_ns"] is None
    assert 'job "j0" stopped before creating any message' in warnings_of(result)


@pytest.mark.parametrize(("warmup", "warns"), [("0ns", False), ("1us", False), ("6.4us", True)])
def test_a_job_that_ends_just_after_the_warm_up_is_warned_of(warmup, warns):
    result = simulate_jobs({"run": {"warmup": warmup}}, flood("0", "1", 64, messages=100))
    assert (result.jobs["accepted"].iloc[0] > 1.05) == warns
    assert ("ended just after the warm-up" in warnings_of(result)) == warns


def test_a_backlog_of_one_loses_what_an_m_d_1_2_queue_does():
    load = 0.8
    poisson = flood("0", "1", 1, load=load, arrivals="poisson")
    job = simulate_jobs({"nic.backlog": "1B"}, poisson).jobs.iloc[0]
    assert job["accepted"] == approx(load / (math.exp(-load) + load), rel=0.01)


def test_a_bound_that_is_never_reached_changes_nothing():
    assert simulate({"nic.backlog": "1MiB"}).fingerprint == simulate().fingerprint


def test_bins_by_creation_give_each_message_to_the_time_that_it_was_made():
    # At twice the link's rate, a message made at time t waits for t.
    run = {"duration": "4us", "bin": "500ns", "bins_by_creation": True}
    result = simulate_jobs({"run": run}, flood("0", "1", 1, load=2))
    bins = result.by_creation
    middles = (bins["start_ns"] + bins["end_ns"]) / 2
    assert bins["latency_mean_ns"][:3].to_list() == approx(list(middles[:3] + PATH_NS + 1), abs=1)
    assert (bins["messages"] + bins["undelivered"]).to_list() == [1000] * 8
    assert bins["latency_mean_ns"][4:].isna().all()
    assert bins["latency_bound_mean_ns"][4:].to_list() == approx(list(4000 - middles[4:]), abs=1)
    result.save("out")
    assert lanner.read_result("out").by_creation["undelivered"].equals(bins["undelivered"])


def test_a_narrow_terminal_gets_whole_figures(monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("NO_COLOR", "1")
    shown = command("run", CASE_FILES / "starved_allreduce.toml").stdout
    for whole in ("undelivered", "starved, unfinished", "≥9.9 ms", "mean in network"):
        assert whole in shown


@pytest.mark.parametrize(("duration", "last"), [(3020, 2000), (3499, 2000), (3500, 3000), (499, 0)])
def test_a_sliver_of_time_at_the_end_joins_the_last_bin(duration, last):
    run = {"duration": f"{duration}ns", "bin": "1us", "bins_by_creation": True, "monitor": True}
    settings = {"run": run, "classes": ["a", "b"], "arbiter.kind": "two_rate"}
    result = simulate_jobs(settings, flood("0", "1", 50), flood("2", "1", 50, **{"class": "b"}))
    assert result.timeline["accepted"].max() <= 1.1
    assert result.timeline["bytes"].sum() == result.jobs["bytes"].sum()
    for name in ("timeline", "by_creation", "counters", "stalls", "queues"):
        assert getattr(result, name)[["start_ns", "end_ns"]].max().to_list() == [last, duration]


@pytest.mark.parametrize("arrivals", ["bernoulli", "poisson"])
def test_jobs_share_a_bounded_backlog_fairly_or_are_warned(arrivals):
    jobs = {name: flood("0", to, load=0.8, arrivals=arrivals) for name, to in ("a1", "b2")}
    result = simulate({"nic.backlog": "4KiB", "job": jobs})
    is_fair = result.jobs["accepted"].to_list() == approx([0.5, 0.5], abs=0.02)
    assert is_fair == (arrivals == "poisson")
    assert is_fair != any("take the room" in each for each in result.summary["warnings"])


def test_a_job_whose_only_packet_left_in_the_warm_up_is_warned_of():
    result = simulate_jobs({"run": {"warmup": "90ns"}}, once("0", "1", 64))
    assert result.jobs["accepted"].iloc[0] > 4
    assert "ended just after the warm-up" in warnings_of(result)
