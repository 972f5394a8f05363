"""Slowdowns with known answers, and jobs that are disabled or copied."""

import math
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import lanner
from helpers import ONE_SWITCH, experiment, flood, simulate
from lanner._report.interference import _culprit

SHORT = {"run": {"warmup": "2us", "duration": "10us"}}


def slowdowns(jobs, settings=SHORT, **options):
    result = lanner.interference(experiment(settings | {"job": jobs}), **options)
    return result, result.jobs.set_index("job")


def test_equal_jobs_on_one_link_take_twice_as_long_and_others_no_longer():
    jobs = {"a": flood("0", "2"), "b": flood("1", "2"), "=apart": flood("3", "4")}
    finite = {name: job | {"messages": 4000, "start": "3us"} for name, job in jobs.items()}
    result, table = slowdowns(finite, {"run": {}}, pairs=True, out="out")
    assert table["slowdown"].to_list() == [approx(2, abs=0.02), approx(2, abs=0.02), 1]
    assert {*table["measure"]} == {"time"}
    assert result.pairs["slowdown"].round(1).to_list() == [2, 1, 2, 1, 1, 1]
    assert "hurts it most" in result.answer
    assert pd.read_csv("out/interference.csv")["job"].to_list() == ["a", "b", "'=apart"]
    assert "suffers most" in Path("out/report.html").read_text()


def test_endless_jobs_are_judged_by_throughput_if_saturated_and_else_by_latency():
    light = {"hosts": "4-7", "load": 0.3, "message": "64B"}
    _, table = slowdowns({"a": flood("0", "2"), "b": flood("1", "2"), "c": light}, seeds=2)
    assert table["measure"].to_list() == ["throughput", "throughput", "latency"]
    assert table["slowdown"].to_list() == [approx(2, abs=0.01), approx(2, abs=0.01), 1]
    assert table["latency_lower_bound"].to_list() == [True, True, False]


def test_a_job_that_is_saturated_alone_has_no_slowdown_in_latency():
    _, table = slowdowns({"a": flood("0-1", "2"), "b": flood("3", "2")})
    assert table.at["a", "saturated_alone"] and math.isnan(table.at["a", "latency_slowdown"])


def test_a_job_that_its_backlog_holds_back_is_judged_by_throughput():
    """Its latency would leave out the messages that were never created."""
    job = flood("0", "2", load=0.45, arrivals="poisson")
    _, table = slowdowns(
        {"a": job, "b": flood("1", "3", load=0.1)}, SHORT | {"nic.backlog": "256B"}
    )
    assert not table["saturated"].any()
    assert table["measure"].to_list() == ["throughput", "latency"]


def test_an_endless_job_alone_runs_as_long_as_it_did_among_the_others():
    jobs = {"timer": flood("0", "1", messages=5000), "noise": {"hosts": "4-7", "message": "64B"}}
    result, table = slowdowns(jobs, {"run": {"notice_delay": "3ns"}})
    assert table["slowdown"].to_list() == approx([1, 1], abs=0.002)
    assert result.answer.startswith("No job is slowed") and not result.warnings


def test_a_job_that_is_cut_off_or_starved_never_looks_unharmed():
    jobs = {
        "hog": flood("0", "2"),
        "finite": flood("1", "2", messages=2000, start="3us") | {"class": "lo"},
        "endless": flood("3", "2") | {"class": "lo"},
    }
    strict = SHORT | {"classes": ["hi", "lo"], "arbiter.kind": "strict_priority"}
    result, table = slowdowns(jobs, strict)
    assert table.at["finite", "lower_bound"]
    assert table.at["finite", "slowdown"] == approx(9 / 2.04, rel=0.01)
    assert table.at["endless", "slowdown"] == math.inf
    assert "delivers nothing" in result.answer


def test_a_disabled_job_keeps_its_hosts_and_its_share_of_the_buffers():
    # Half of this buffer is reserved for a's packets, and the rest cannot cover b's round trip.
    job = {"size": 4, "placement": "random", "load": 1, "message": "64B"}
    jobs = {"a": job | {"message": "1KiB"}, "b": job | {"class": "two"}}
    settings = SHORT | {"classes": ["one", "two"], "switch.input_buffer": "2KiB", "job": jobs}
    both, alone = simulate(settings), simulate(settings | {"job.a.enabled": False})
    assert list(alone.jobs.index) == ["b"]
    assert alone.summary["jobs"]["b"] == both.summary["jobs"]["b"]
    deleted = simulate(settings | {"job.a": None})
    assert deleted.jobs.at["b", "accepted"] > 1.3 * both.jobs.at["b", "accepted"]


def test_included_jobs_and_their_copies_can_be_left_out():
    Path("jobs.toml").write_text('[job.a]\ncopies = 2\nsize = 2\nmessage = "64B"\n')
    tables = ONE_SWITCH | SHORT | {"include": ["jobs.toml"], "job": {}}
    table = lanner.interference(tables).jobs.set_index("job")
    assert table["slowdown"].to_dict() == {"a": 1, "a-2": 1}
    starred = lanner.Experiment(tables | {"job": {"own": {}}})
    jobs = starred.with_settings({"job.*.load": 0.2}).to_dict()["job"]
    assert {name: job["load"] for name, job in jobs.items()} == {"a": 0.2, "a-2": 0.2, "own": 0.2}


def test_copies_are_jobs_written_out_and_a_star_sets_every_job():
    job = {"size": 2, "message": "64B"}
    copied = simulate(SHORT | {"job": {"a": job | {"copies": 3}, "b.c": job}, "job.*.load": 0.2})
    names = ["a", "a-2", "a-3", "b.c"]
    written = simulate(SHORT | {"job": dict.fromkeys(names, job | {"load": 0.2})})
    assert copied.summary == written.summary
    assert copied.jobs["messages"].nunique() == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "needs two jobs"),
        ({"job.*.enabled": False}, "every job has enabled = false"),
        ({"job.a.copies": 2, "job.a-2.load": 0.1}, 'would be named "a-2"'),
        ({"job.a.copies": 0}, "job.a.copies: 0 is out of range"),
    ],
)
def test_bad_input_is_named(settings, message):
    with pytest.raises(lanner.InputError, match=message):
        lanner.interference(experiment(settings))


@pytest.mark.parametrize("load", [0.505, 0.52])
def test_jobs_that_are_pushed_into_saturation_suffer_most(load):
    loads = {
        "a": ("0", "4", load),
        "b": ("1", "4", load),
        "c": ("2", "5", 0.4),
        "d": ("3", "5", 0.4),
    }
    jobs = {
        name: flood(source, target, load=share, arrivals="poisson")
        for name, (source, target, share) in loads.items()
    }
    result, table = slowdowns(jobs, {"run": {"warmup": "10us", "duration": "300us"}}, seeds=2)
    assert table.loc[["a", "b"], "slowdown"].max() < 1.05
    assert result.answer.startswith(('Job "a" suffers most', 'Job "b" suffers most'))
    assert "is saturated among the others, but not alone" in result.answer


def test_one_job_that_tips_another_into_saturation_is_named():
    steady = {"targets": "0", "arrivals": "constant", "message": "64B"}
    jobs = {
        "victim": steady | {"hosts": "1", "load": 0.51},
        "big": steady | {"hosts": "2", "load": 0.498},
        "far": steady | {"hosts": "4", "targets": "5", "load": 0.1},
    }
    described = experiment({"job": jobs, "run.duration": "400us"})
    assert 'saturates beside job "big"' in lanner.interference(described, pairs=True).answer


def test_a_victim_is_named_beside_an_aggressor_that_saturates():
    victim = {"kind": "ping_pong", "hosts": "0,1", "message": "4KiB", "iterations": 100}
    jobs = {"victim": victim, "hog": flood("2", "0", 64)}
    result, table = slowdowns(jobs, {"run": {}})
    assert table.at["hog", "latency_slowdown"] > table.at["victim", "slowdown"] > 1.5
    assert 'Job "victim" has the largest slowdown' in result.answer


def test_a_large_slowdown_that_few_seeds_leave_in_doubt_is_not_denied():
    pair = {"job": "a", "beside": "b", "measure": "latency", "lower_bound": False}
    pairs = pd.DataFrame([pair | {"slowdown": 6.0, "slowdown_ci95": 7.3}])
    assert 'may be job "b"' in _culprit({"job": "a"}, [{}] * 3, pairs)


@pytest.mark.parametrize("first_seed", [10, 13])
def test_a_seed_with_which_a_job_creates_nothing_is_left_out(first_seed):
    rare = flood("0", "2", 64, load=0.01, arrivals="poisson", start="5us", stop="15us")
    jobs = {"j0": rare, "j1": flood("1", "2", 64, load=0.9)}
    described = experiment({"seed": first_seed, "job": jobs})
    finishes = [
        lanner.run(described.with_settings({"seed": seed, "job.j1.enabled": False})).summary[
            "jobs"
        ]["j0"]["finish_ns"]
        for seed in range(first_seed, first_seed + 3)
    ]
    times = [finish - 5000 for finish in finishes if finish is not None]
    row = lanner.interference(described, seeds=3).jobs.iloc[0]
    assert (row["measure"], row["seeds"], len(times)) == ("time", 2, 2)
    assert row["alone"] == pytest.approx(sum(times) / 2)
    assert 1 <= row["slowdown"] < 1.1
