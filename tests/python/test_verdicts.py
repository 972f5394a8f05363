"""A run's status, its bounds and its warnings say what is true of it."""

from pathlib import Path

import pytest
from pytest import approx

import lanner
import loaded_networks
from dumpi_writer import pause, recv, send, write_trace
from helpers import (
    CASE_FILES,
    CASES,
    DRAGONFLY,
    SEED,
    TREE,
    command,
    experiment,
    flood,
    once,
    run_case,
    run_shuffled,
    simulate,
)

PRIORITIES = {"classes": ["hi", "lo"], "arbiter.kind": "strict_priority"}


def warnings_of(result, about):
    return [text for text in result.summary["warnings"] if about in text]


def test_a_starved_class_is_flagged_and_its_latency_bounded():
    result = run_case("starved_by_priority")
    low, high = result.jobs.loc["low"], result.jobs.loc["high"]
    assert (result.status, low["starved"], high["saturated"]) == ("saturated", True, False)
    assert low["latency_max_ns"] < 500 < 1_800_000 < low["latency_bound_max_ns"]
    assert low["undelivered"] == result.classes.at["lo", "undelivered"] > 40
    assert result.ports.query("overloaded")["peer"].to_list() == ["host 2"]


def test_tables_and_reports_show_the_bound_and_mark_it():
    printed = command("run", CASE_FILES / "starved_by_priority.toml", "--out", "out").stdout
    rows = {line.split()[0]: line for line in printed.splitlines() if line}
    assert "≥1.8" in rows["low"] and "starved" in rows["low"] and "467.7" not in rows["low"]
    assert "≥" not in rows["high"]
    assert "≥1.8" in Path("out/report.html").read_text()


def test_the_bound_counts_each_undelivered_message_at_its_age():
    hog = flood("0,3", "2", pattern="fixed", **{"class": "hi"})
    late = {f"at{ns}": once("1", "2", 1, ns, **{"class": "lo"}) for ns in (1000, 3000)}
    result = simulate(PRIORITIES | {"run": {"duration": "10us"}, "job": {"hog": hog, **late}})
    bound = result.summary["classes"]["lo"]["latency_bound_ns"]
    assert (bound["min"], bound["mean"], bound["max"]) == (7000, 8000, 9000)


def test_a_starved_program_is_unfinished_and_so_is_its_collective():
    result = run_case("starved_allreduce")
    low = result.summary["jobs"]["low"]
    assert (low["starved"], low["unfinished"], low["finish_ns"]) == (True, True, None)
    assert low["collectives"]["allreduce"]["latency_bound_ns"]["max"] > 9_800_000
    assert warnings_of(result, 'job "low" unfinished')


def test_a_job_with_one_starved_sender_is_starved():
    few = {"class": "lo", "hosts": "1,3", "targets": "2,7"}
    few |= {"pattern": "fixed", "load": 0.0002, "message": "64B", "arrivals": "constant"}
    jobs = {"hog": flood("0", "2", **{"class": "hi"}), "few": few}
    result = simulate(PRIORITIES | {"run": {"duration": "20us"}, "job": jobs})
    assert result.jobs.at["few", "messages"] > 0
    assert result.jobs["starved"].to_list() == [False, True]


@pytest.mark.parametrize("run", [{}, {"run.bin": "1ms"}], ids=["fine bins", "wide bins"])
def test_overload_behind_a_long_warm_up_is_found(run):
    result = run_case("short_window", run)
    assert result.status == "saturated"
    assert result.jobs.at["a", "accepted"] == approx(1 / 7, abs=0.01)


@pytest.mark.parametrize("senders", [129, 1025])
def test_one_overloaded_link_in_a_large_job_is_named(senders):
    hosts = {"hosts": f"0-{senders - 1}", "targets": f"{senders}-{2 * senders - 2}"}
    larger = {f"job.a.{key}": value for key, value in hosts.items()}
    result = run_case("one_hot_link", larger | {"topology.hosts": 2 * senders - 1})
    assert result.status == "saturated"
    assert result.ports.query("overloaded")["peer"].to_list() == [f"host {senders}"]
    assert f"to host {senders} " in result.summary["diagnosis"][-1]


def test_overload_that_begins_late_is_found():
    late = flood("1-2", "0", start="36us", pattern="fixed")
    assert simulate({"job.a.load": 0.1, "job.late": late}).jobs.at["late", "saturated"]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"topology.hosts": 1024},
        {"topology.hosts": 256, "job.a.arrivals": "poisson", "run.duration": "30us"},
        {"topology.hosts": 256, "switch.speedup": 1, "job.a.load": 0.55},
        {"topology": DRAGONFLY, "job.a.load": 0.3, "links.global.latency": "8us"},
        {"topology": TREE, "job.a.load": 0.3, "links.latency": "20us", "run.duration": "100us"}
        | {f"{part}_buffer": "1MB" for part in ("switch.input", "nic.input")},
    ],
    ids=["small", "large", "poisson", "head of line", "long global links", "long links"],
)
def test_a_network_that_is_only_filling_is_not_saturated_but_gets_a_warning(settings):
    roomy = {"switch.input_buffer": "1MB"}
    for seed in (1, 2, 3):
        result = run_case("no_warmup", roomy | settings | {"seed": seed})
        assert result.status == "ok"
        assert warnings_of(result, "transient")


def test_the_suggested_length_ends_the_warning():
    (warning,) = run_case("no_warmup").summary["warnings"]
    warmup, duration = warning.split('"')[3::2]
    result = run_case("no_warmup", {"run": {"warmup": warmup, "duration": duration}})
    assert (result.status, result.summary["warnings"]) == ("ok", [])
    assert result.jobs.at["a", "latency_p99_ns"] == approx(10_700, rel=0.2)


def test_a_burst_that_is_draining_is_not_saturated():
    burst = flood("1-7", "0", pattern="fixed", messages=2000)
    result = simulate({"run": {"duration": "10us"}, "job.a": burst})
    assert (result.status, result.jobs.at["a", "unfinished"]) == ("ok", True)


@pytest.mark.parametrize("case", range(CASES or 6))
def test_saturated_agrees_with_a_run_ten_times_as_long(case):
    tables = loaded_networks.draw(f"{SEED}/{case}", lengths=[1000])
    truth = loaded_networks.true_state(tables)
    assert truth in (None, lanner.run(tables).status == "saturated")


def test_a_program_that_ends_within_the_warm_up_gets_a_warning():
    result = simulate({"job.b": {"kind": "allreduce", "iterations": 1}})
    assert warnings_of(result, 'job "b" ended within the warm-up')


def test_a_job_that_starts_after_the_end_gets_a_warning():
    assert warnings_of(simulate({"job.b": {"start": "1ms"}}), 'before the start of job "b"')


def test_a_finite_jobs_own_rate_does_not_depend_on_the_others():
    def rates(others_end):
        jobs = {
            "a": flood("0", "1", messages=5000, start="1us"),
            "b": once("2", "3", 1, others_end),
        }
        return simulate({"run": {}, "job": jobs}).jobs.loc["a", ["own_gbps", "accepted_gbps"]]

    (own, shared), (own_later, shared_later) = rates(10_000), rates(100_000)
    assert own == own_later == approx(512, rel=0.01)
    assert shared > 9 * shared_later


def test_slow_messages_are_no_stall():
    result = run_case("slow_not_stalled")
    assert result.status == "saturated"
    assert result.jobs.at["canary", "finish_ns"] == approx(47e6, rel=0.15)


BEHIND_A_BACKLOG = {
    "topology": TREE,
    "job": {"hog": flood("0-5", "7", pattern="fixed"), "late": once("0", "7", 1, 5000)},
}


@pytest.mark.parametrize("arbiter", ["round_robin", "strict_priority"])
def test_a_message_behind_queues_that_move_is_waited_for(arbiter):
    run = {"run": {"stall_timeout": "3us"}, "classes": ["p", "q"], "arbiter.kind": arbiter}
    described = experiment(BEHIND_A_BACKLOG | run)
    result = lanner.run(described)
    assert result.jobs.at["late", "latency_max_ns"] > 5 * 3000
    assert run_shuffled(described).summary == result.summary


def test_but_not_for_ever():
    result = simulate(BEHIND_A_BACKLOG | {"run": {"stall_timeout": "3us", "slow_timeout": "6us"}})
    assert (result.status, result.jobs.at["late", "unfinished"]) == ("saturated", True)
    assert warnings_of(result, "raise run.slow_timeout")


@pytest.mark.parametrize(
    "engine", [{}, pytest.param({"engine": "sst", "ranks": 2}, marks=pytest.mark.sst)]
)
@pytest.mark.parametrize("kind", ["infiniband", "omnipath", "ethernet", "tiled"])
def test_a_message_behind_a_starved_queue_is_a_stall(kind, engine):
    jobs = {
        "hog": flood("6", "7", **{"class": "hi"}),
        "blocked": flood("1", "7", **{"class": "lo"}),
        "late": once("1", "7", 1, 20_000, **{"class": "lo"}),
    }
    switch = {"kind": kind, "flit": "64B", "speedup": 4}
    network = {
        "topology": TREE,
        "switch": switch | ({"buffer_sharing": "static"} if kind == "tiled" else {}),
    }
    run = {"run": {"stall_timeout": "20us"}, "job": jobs}
    result = simulate(PRIORITIES | network | run, **engine)
    assert result.status == "stalled"
    assert result.summary["end_ns"] < 50_000
    assert "output port 1 lane 1" in result.summary["diagnosis"][-2]


def replay(programs, run):
    folder = write_trace("trace", programs)
    return simulate({"run": run, "job.a": {"kind": "trace", "path": str(folder)}})


@pytest.mark.parametrize("run", [{}, {"duration": "10ms"}], ids=["to the end", "duration"])
def test_ranks_that_wait_for_each_other_are_stalled(run):
    result = replay([[recv(1), send(1, 8)], [recv(0), send(0, 8)]], run)
    assert result.status == "stalled"
    assert (
        "  rank 0 waits in MPI_Recv for a message from rank 1 with tag 0"
        in result.summary["diagnosis"]
    )


def test_even_while_another_rank_goes_on():
    result = replay(
        [[recv(1)], [recv(0)], [pause(10**6), send(3, 8)], [recv(2)]], {"duration": "9us"}
    )
    assert result.status == "stalled"
    assert [line.split()[1] for line in result.summary["diagnosis"][2:]] == ["0", "1"]


@pytest.mark.parametrize(
    "sender", [[pause(10**6), send(1, 8)], [send(1, 10**7)]], ids=["computing", "sending"]
)
@pytest.mark.parametrize("source", [0, -1], ids=["named", "any"])
def test_a_rank_that_waits_for_a_busy_one_is_only_unfinished(sender, source):
    result = replay([sender, [recv(source)]], {"duration": "9us"})
    assert (result.status, result.jobs.at["a", "unfinished"]) == ("ok", True)


@pytest.mark.parametrize(("warmup", "warns"), [("50us", True), ("100us", False)])
def test_a_warmup_that_ends_before_all_streams_have_started_gets_a_warning(warmup, warns):
    video = {"kind": "video", "load": 0.001, "frame": "640B", "frame_interval": "100us"}
    result = simulate({"run": {"warmup": warmup, "duration": "200us"}, "job.a": video})
    assert bool(warnings_of(result, 'run.warmup to "100us" or more')) == warns


@pytest.mark.parametrize(("period", "warns"), [("1ms", True), ("35us", True), ("20us", False)])
def test_a_window_with_part_of_a_period_gets_a_warning(period, warns):
    result = simulate({"job.burst": flood("0", "1", period=period, on_time="1us")})
    assert bool(warnings_of(result, "part of a period")) == warns


@pytest.mark.parametrize("turn", [{"on_time": "1us"}, {"messages_per_period": 1000}])
@pytest.mark.parametrize(("duration", "warns"), [("101us", True), ("110us", False)])
def test_one_turn_too_many_in_ten_periods_gets_a_warning(turn, duration, warns):
    job = flood("0", "1", period="10us", **turn)
    result = simulate({"run": {"duration": duration}, "job.a": job})
    assert bool(warnings_of(result, "part of a period")) == warns
    assert (result.jobs.at["a", "offered"] > 0.105) == warns


def test_a_window_of_whole_periods_is_not_blamed_for_a_late_start():
    job = flood("0", "1", period="10us", on_time="2us", start="11us")
    assert not warnings_of(simulate({"job.a": job}), "part of a period")


def test_the_advised_window_suits_every_period():
    jobs = {f"p{us}": flood("0", "1", period=f"{us}us", on_time="1us") for us in (20, 30)}
    assert warnings_of(simulate({"run": {"duration": "30us"}, "job": jobs}), 'multiple of "60us"')


@pytest.mark.parametrize(("messages", "warns"), [(500, True), (11_000, True), (50_000, False)])
def test_a_finite_job_that_ends_within_anothers_period_gets_a_warning(messages, warns):
    jobs = {"beat": flood("0", "1", period="10us", on_time="1us")}
    result = simulate({"run": {}, "job": jobs | {"app": flood("2", "3", messages=messages)}})
    assert bool(warnings_of(result, "last for more periods")) == warns


@pytest.mark.parametrize(("messages", "warns"), [(4, False), (5, True)])
def test_a_burst_that_is_cut_short_counts_whole_against_the_period(messages, warns):
    job = {"period": "20us", "messages_per_period": messages, "load": 0.1, "arrivals": "burst"}
    result = simulate({"job.a": job | {"message": "20KiB"}})
    assert bool(warnings_of(result, "% of the period")) == warns


@pytest.mark.parametrize(("later", "warns"), [("incast", True), ("permutation", False)])
def test_patterns_with_different_senders_get_a_warning(later, warns):
    job = {"load": 0.1, "later_pattern": later, "change_at": "1us"}
    assert bool(warnings_of(simulate({"job.a": job}), "count them as senders")) == warns


@pytest.mark.parametrize(
    ("duration", "hog", "warning"),
    [("300us", 0, ""), ("10us", 0, "has no frame interval"), ("300us", 1, "leaves out")],
)
def test_streams_that_a_frame_interval_lacks_get_a_warning(duration, hog, warning):
    video = {"kind": "video", "class": "low", "streams": 8, "frame_interval": "100us"}
    jobs = {"a": video, "hog": flood("0", "1") | {"class": "high", "load": hog}}
    run = {"warmup": "100us", "duration": duration}
    qos = {"classes": ["high", "low"], "arbiter.kind": "strict_priority"}
    result = simulate(qos | {"job": jobs, "run": run})
    warnings = [text for text in result.summary["warnings"] if "frame interval" in text]
    assert [warning in text for text in warnings] == [True] * bool(warning)
    measured = (result.streams["intervals"] > 0).sum()
    established = result.summary["jobs"]["a"]["connections"]["established"]
    assert (measured < established) == bool(warning)


@pytest.mark.parametrize("duration", [{}, {"duration": "200us"}], ids=["open", "fixed"])
@pytest.mark.parametrize("width", ["50ns", "333.333us", "10ms"])
def test_the_bins_of_the_results_change_no_verdict(duration, width):
    jobs = {"endless": {"pattern": "incast", "load": 0.9}}
    jobs["finite"] = {"hosts": "0", "targets": "1", "load": 0.1, "stop": "100us"}
    plain, binned = (
        simulate({"run": duration | bins, "links.bandwidth": "100Gb/s", "job": jobs}).summary
        for bins in ({}, {"bin": width})
    )
    assert plain["status"] == "saturated"
    assert binned | {"experiment": None} == plain | {"experiment": None}


@pytest.mark.parametrize("message", ["64KiB", "4KiB"], ids=["rendezvous", "eager"])
def test_a_class_is_not_starved_by_its_jobs_wait_in_another(message):
    starving = {"kind": "ping_pong", "class": "lo", "small_class": "hi", "hosts": "0,1"}
    jobs = {"hog": flood("0", "1", 64, **{"class": "hi"})}
    jobs["mpi"] = starving | {"message": message, "start": "5us"}
    classes = simulate(PRIORITIES | {"run": {"duration": "200us"}, "job": jobs}).summary["classes"]
    assert (classes["hi"]["starved"], classes["lo"]["starved"]) == (False, True)
    # Sweeps and tune pass over a class without senders, so they must not depend on the outcome.
    assert classes["hi"]["senders"] == classes["lo"]["senders"] == 2


def test_a_class_is_starved_though_its_job_has_waited_longer_in_another():
    pairs = {"kind": "ping_pong", "hosts": "0,2,1,3", "message": "64KiB", "iterations": 1000}
    jobs = {
        "early": flood("0", "1", 64, start="5us", **{"class": "mid"}),
        "late": flood("2", "3", 64, start="120200ns", **{"class": "hi"}),
        "mpi": pairs | {"ranks": 4, "class": "lo", "small_class": "mid"},
    }
    settings = {"classes": ["hi", "mid", "lo"], "run": {"duration": "200us"}, "job": jobs}
    classes = simulate(PRIORITIES | settings).summary["classes"]
    waits = {name: classes[name]["latency_bound_ns"]["max"] for name in ("mid", "lo")}
    assert 50_000 < waits["mid"] < waits["lo"] / 2
    assert [each["starved"] for each in classes.values()] == [False, True, True]


@pytest.mark.parametrize("kind", ["allreduce", "collective", "fft"])
def test_a_program_of_collectives_alone_is_no_sender_in_its_own_class(kind):
    program = {"kind": kind, "class": "hi", "collective_class": "lo", "hosts": "4-7"}
    jobs = {"io": flood("0", "1", 64, **{"class": "hi"}), "mpi": program}
    classes = simulate(PRIORITIES | {"job": jobs}).summary["classes"]
    assert (classes["hi"]["senders"], classes["lo"]["senders"]) == (1, 4)
    assert classes["hi"]["accepted"] == approx(1, rel=0.02)
