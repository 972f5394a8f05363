"""Designs side by side."""

from pathlib import Path

import pytest
from pytest import approx
from scipy import stats

import lanner
from helpers import ROOT, experiment, flood, once
from lanner._results.differences import side_by_side
from lanner._results.intervals import half_width_of_difference
from lanner._results.metrics import Metric

SHORT = {"run.duration": "5us", "job.a.load": 0.3}


def verdicts(comparison, design):
    return comparison.metrics.query("design == @design").set_index("metric")


def test_a_longer_cable_is_worse_by_twice_its_length_and_moves_no_throughput():
    designs = {"short": experiment(SHORT), "<long>": experiment(SHORT | {"links.latency": "60ns"})}
    result = lanner.compare(designs, seeds=3, out="out")
    long = verdicts(result, "<long>")
    assert long["verdict"].to_list() == ["within noise", "worse", "worse"]
    assert long.at["classes.default.latency_ns.mean", "difference"] == approx(100, abs=0.1)
    assert result.settings.to_numpy().tolist() == [
        ["links.latency", "short", "10ns"],
        ["links.latency", "<long>", "60ns"],
    ]
    assert '"<long>" is worse in' in result.answer
    assert "<long>" not in Path("out/report.html").read_text()


def test_other_seeds_of_one_design_are_within_the_noise():
    result = lanner.compare([experiment(SHORT), experiment(SHORT | {"seed": 50})], seeds=3)
    assert {*verdicts(result, "design 2")["verdict"]} <= {"within noise", "borderline", "equal"}
    assert result.answer.startswith("Neither")


def test_intervals_of_differences_are_the_paired_one_and_welchs():
    one, other = [1.0, 2.5, 2.0, 4.0], [2.0, 2.7, 3.9, 9.0]
    for first_seed, test in (
        (0, stats.ttest_rel(other, one)),
        (9, stats.ttest_ind(other, one, equal_var=False)),
    ):
        samples = dict(enumerate(one)), dict(enumerate(other, first_seed))
        for among, level in ((1, 0.95), (5, 0.99)):
            low, high = test.confidence_interval(level)
            assert half_width_of_difference(*samples, among) == approx((high - low) / 2)


def test_a_difference_that_many_metrics_would_show_by_chance_is_borderline():
    def runs(*counts):
        return [
            {"seed": n, "status": "ok", "packets": {"dropped": c}} for n, c in enumerate(counts)
        ]

    # The paired test gives p = 0.02.
    designs, metric = {"a": runs(0, 0, 0), "b": runs(3, 4, 5)}, Metric(("packets", "dropped"))
    assert side_by_side(designs, [metric] * 2)["verdict"][1] == "worse"
    assert side_by_side(designs, [metric] * 3)["verdict"][1] == "borderline"


def test_a_lower_bound_can_lose_but_never_win():
    def design(load):
        jobs = {name: flood(host, "2", load=load) for name, host in (("a", "0"), ("b", "1"))}
        return experiment(SHORT | {"job": jobs})

    designs = {"overloaded": design(1), "less so": design(0.7), "stable": design(0.3)}
    result = lanner.compare(designs, metrics=["latency_ns.p99"], seeds=2)
    assert result.metrics["verdict"].to_list() == ["baseline", "unknown", "better"]


def finishing(*times, status="ok", unfinished=False):
    """A summary for each seed, of a run that ends with its one job or cuts it off."""
    return [
        {
            "seed": seed,
            "status": status,
            "end_ns": time,
            "jobs": {"a": {"finish_ns": time, "unfinished": unfinished}},
        }
        for seed, time in enumerate(times)
    ]


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (finishing(5, 6, 8), "better"),
        (finishing(5, 6, 8, status="deadlock"), "unknown"),
        (finishing(90, 140, 110), "within noise"),
        (finishing(90, 140, 110, unfinished=True), "unknown"),
    ],
)
def test_a_stuck_run_never_wins_and_a_bound_is_never_within_the_noise(other, verdict):
    designs = {"first": finishing(100, 101, 102), "other": other}
    assert side_by_side(designs, [Metric.named("jobs.a.finish_ns")])["verdict"][1] == verdict


def test_a_finished_run_of_any_release_has_one_seed_and_is_left_alone():
    stored = ROOT / "tests" / "python" / "stored" / "format-1"
    result = lanner.compare([stored, experiment(SHORT)], metrics=["packets.delivered"], seeds=2)
    assert result.metrics["verdict"].to_list() == ["baseline", "one seed"]
    assert result.metrics["mean"][0] == lanner.read_result(stored).summary["packets"]["delivered"]
    for options, message in (({"settings": {"seed": 2}}, "has run"), ({"out": stored}, "replace")):
        with pytest.raises(lanner.InputError, match=message):
            lanner.compare([stored, experiment(SHORT)], **options)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("classes.defualt.accepted", 'did you mean "default"'),
        ("jobs.a.latency_ns", "add one of min, mean"),
        ("latency.p99", 'did you mean "latency_ns"'),
        ("status", "is not a number"),
    ],
)
def test_a_wrong_metric_is_refused_before_the_runs(key, message):
    endless = experiment({"run.duration": "100s"})
    with pytest.raises(lanner.InputError, match=message):
        lanner.compare([endless, endless], metrics=[key])


@pytest.mark.parametrize(
    ("figure", "sense"),
    [
        ("one_way_ns", -1),
        ("iteration_ns", -1),
        ("pair_gbps", 1),
        ("collectives.allreduce.latency_ns.p99", -1),
        ("gpcnet.ring_bandwidth.impact.mean", -1),
        ("gpcnet.ring_bandwidth.loaded_gbps.mean", 1),
    ],
)
def test_a_programs_figures_can_be_ranked(figure, sense):
    assert Metric.named(f"jobs.a.{figure}").sense == sense


def default_metrics_of(first, second):
    result = lanner.compare([experiment(first), experiment(second)], seeds=2)
    return verdicts(result, "design 2")


@pytest.mark.parametrize("absent", [{}, {"job.noise": {"message": "64B", "enabled": False}}])
def test_short_messages_that_join_a_class_do_not_make_it_better(absent):
    quiet = SHORT | {"job.a.message": "1KiB"}
    table = default_metrics_of(quiet | absent, quiet | {"job.noise": {"message": "64B"}})
    assert {Metric.named(key).owner for key in table.index} == {("jobs", "a")}
    assert "better" not in {*table["verdict"]}


def test_a_late_start_neither_wins_by_a_longer_window_nor_hides_a_slowdown():
    def design(messages, load):
        timer = flood("0", "1", messages=messages, load=load, start="5us")
        return {"run": {}, "job": {"timer": timer, "late": flood("2", "3", start="6us")}}

    table = default_metrics_of(design(500, 1), design(500, 0.5))
    assert not table.index.str.endswith("accepted_gbps").any()
    own = table.loc["jobs.timer.own_gbps"]
    assert own["mean"] / (own["mean"] - own["difference"]) == approx(0.5, rel=0.1)


def test_a_mean_does_not_improve_by_the_seeds_that_did_not_finish():
    def runs(*times):
        jobs = ({"a": {"iteration_ns": time, "unfinished": time is None}} for time in times)
        return [{"seed": seed, "status": "ok", "jobs": each} for seed, each in enumerate(jobs)]

    designs = {"whole": runs(5, 5.1, 9, 9.1, 9.2, 9), "cut off": runs(5, 5.1, *[None] * 4)}
    table = side_by_side(designs, [Metric.named("jobs.a.iteration_ns")])
    assert table["verdict"][1] == "unknown" and table["mean"].isna().to_list() == [False, True]


def test_finished_runs_are_not_said_to_have_read_the_same_files():
    Path("sizes.txt").write_text("64 1")
    drawn = lanner.run(experiment(SHORT | {"job.a": {"sizes": "sizes.txt"}}))
    assert "their contents may differ" in lanner.compare([drawn] * 2).warnings[-1]
    assert not lanner.compare([lanner.run(experiment(SHORT))] * 2).warnings


def test_designs_that_name_their_job_differently_are_compared_by_class():
    renamed = {"run.duration": "5us", "job": {"b": {"message": "64B", "load": 0.3}}}
    table = default_metrics_of(SHORT, renamed | {"switch.latency": "200ns"})
    assert table.at["classes.default.latency_ns.mean", "verdict"] == "worse"


def test_a_job_that_starts_only_just_late_keeps_its_throughput():
    jobs = {"timer": flood("0", "1", messages=5000), "late": flood("2", "3", start="10ns")}
    first = {"run": {}, "job": jobs}
    table = default_metrics_of(first, first | {"links.bandwidth": "32GB/s"})
    assert table.at["jobs.late.accepted_gbps", "verdict"] == "worse"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"collective_class": "small"}),
        ({}, {"small_class": "small"}),
        ({"small_class": "small", "small_limit": "1B"}, {"small_class": "small"}),
        ({"small_class": "small", "eager_limit": "8B"}, {"small_class": "small"}),
    ],
    ids=str,
)
def test_messages_that_only_change_their_class_are_no_worse(before, after):
    def design(classes):
        io = {"hosts": "0-3", "load": 0.3}
        mpi = {"kind": "allreduce", "hosts": "4-7", "iterations": 100} | classes
        return experiment({"classes": ["bulk", "small"], "job": {"io": io, "mpi": mpi}})

    found = verdicts(lanner.compare({"a": design(before), "b": design(after)}, seeds=2), "b")
    assert "jobs.io.latency_ns.mean" in found.index
    assert {*found["verdict"]} == {"equal"}


def test_jobs_that_tie_in_a_nic_go_in_their_order_which_is_a_setting():
    jobs = {"x": once("0", "1", 1), "y": once("0", "2", 64)}
    designs = [
        experiment({"run": {}, "job": each}) for each in (jobs, dict(reversed(jobs.items())))
    ]
    found = lanner.compare(designs, seeds=2)
    assert verdicts(found, "design 2").at["jobs.x.finish_ns", "difference"] == 64
    assert found.settings["value"].to_list() == ["x, y", "y, x"]
    more = designs[1].with_settings({"job.z": once("4", "5", 1)})
    settings = lanner.compare([designs[0], more], seeds=2).settings.set_index("setting")
    assert settings.loc["order of the jobs", "value"].to_list() == ["x, y", "y, x, z"]
