"""Verdicts and comparisons stay true where jobs pause, start late, are cut off or skip messages."""

import pytest
from pytest import approx

import lanner
from helpers import TREE, experiment, flood, simulate, simulate_jobs, warnings_of

# Four senders fill one link for 80% of each period, and one of them also carries job v.
PERIODIC = {"hosts": "1-4", "targets": "0", "load": 1, "period": "10us", "on_time": "2us"}
SMALL = {"message": "640B"}


def flow(source, target, load, **more):
    return SMALL | {"hosts": source, "targets": target, "load": load} | more


def overloaded(result):
    return result.ports.query("overloaded")[["node", "peer"]].to_numpy().tolist()


@pytest.mark.parametrize("duration", [50, 52, 54, 56, 58, 206])
def test_the_victim_of_a_periodic_job_is_stable_at_whatever_phase_the_run_ends(duration):
    jobs = {"ckpt": SMALL | PERIODIC, "v": flow("1", "5", 0.1)}
    settings = {"run": {"duration": f"{duration}us"}, "switch.input_buffer": "4KiB", "job": jobs}
    result = simulate(settings)
    assert result.jobs.at["v", "latency_max_ns"] > 3000
    assert result.status == "ok"


@pytest.mark.parametrize("duration", [15, 25, 56])
def test_a_periodic_job_hides_no_overload(duration):
    jobs = {"ckpt": SMALL | PERIODIC, "v": flow("5-6", "7", 0.6)}
    result = simulate({"run": {"duration": f"{duration}us"}, "job": jobs})
    assert result.jobs["saturated"].to_list() == [False, True]


@pytest.mark.parametrize("seed", range(1, 9))
def test_a_few_long_messages_are_no_overload(seed):
    sizes = [["512B", 80], ["64KiB", 19], ["1MiB", 1]]
    job = {"hosts": "1-4", "targets": "0", "load": 0.2, "sizes": sizes}
    run = {"warmup": "20us", "duration": "200us"}
    assert simulate({"run": run, "job.a": job, "seed": seed}).status == "ok"


def test_a_job_that_stops_as_the_run_ends_is_judged_like_an_endless_one():
    assert simulate({"job.a": flow("1-4", "0", 0.5, stop="42us")}).status == "saturated"


def test_no_ceiling_holds_for_a_finite_job_that_is_cut_off_with_a_backlog():
    cut = experiment({"classes": ["a", "b"], "job.a": flow("1-4", "0", 0.5, messages=1900)})
    cut = cut.with_settings({"job.b": flow("5", "6", 0.1, **{"class": "b"})})
    mean = lanner.run(cut).jobs.at["a", "latency_mean_ns"]
    assert lanner.run(cut.with_settings({"run": {}})).jobs.at["a", "latency_mean_ns"] > 1.4 * mean
    tuning = lanner.tune(cut, [f"classes.a.latency_ns.mean<{1.3 * mean:.0f}ns"], trials=2, seeds=1)
    assert not tuning.targets["met"].any()


def test_a_job_that_starts_late_puts_the_blame_on_its_own_link():
    jobs = {"a": flow("4-7", "0", 0.5, start="34us"), "c": flow("4-15", "4-15", 0.3)}
    result = simulate({"topology": {"kind": "fat_tree", "arity": 4, "levels": 2}, "job": jobs})
    assert ["switch 1", "switch 4"] in overloaded(result)
    assert {peer for _, peer in overloaded(result)} <= {"switch 4", "switch 0", "host 0"}


def test_and_not_on_a_busier_one_beside_it():
    jobs = {"a": flow("1-4", "0", 0.5, start="20us"), "c": flow("6", "7", 0.9)}
    trees = simulate({"job": jobs, "switch.input_buffer": "8KiB"}).congestion
    assert trees.query("depth == 0")["peer"].to_list() == ["host 0"]


def test_a_senders_own_link_can_be_the_overloaded_one():
    result = simulate({"job": {"a": flow("1", "2-4", 0.6), "b": flow("1", "5-7", 0.6)}})
    assert overloaded(result) == [["host 1", "switch 0"]]


def test_a_lost_message_is_not_waiting_in_the_table_by_size():
    job = {"sizes": [["64B", 1], ["1KiB", 1]], "messages": 200, "load": 0.3}
    network = {"topology": TREE, "links.error_rate": 0.05, "nic.mtu": "256B"}
    result = simulate(network | {"run": {}, "job.a": job})
    assert result.jobs.at["a", "lost_messages"] > 100
    assert result.by_size["undelivered"].sum() == 0
    assert result.by_size["latency_bound_mean_ns"].equals(result.by_size["latency_mean_ns"])


def test_a_finite_job_is_not_compared_by_its_bytes_in_the_window():
    def design(load):
        jobs = {"a": flow("1", "0", load, messages=500), "b": flow("2", "3", 0.3)}
        return experiment({"job": jobs})

    table = lanner.compare([design(0.5), design(1)], seeds=4).metrics
    throughputs = {metric for metric in table["metric"] if metric.endswith("gbps")}
    assert throughputs == {"jobs.b.accepted_gbps"}
    assert table.query("metric == 'jobs.a.finish_ns'")["verdict"].iloc[-1] == "better"


def test_skipping_messages_is_not_finishing_sooner():
    jobs = {"v": flow("1", "0", 0.9, messages=500), "n": flow("2-7", "0", 1)}
    whole = experiment({"run": {}, "switch.input_buffer": "4KiB", "job": jobs})
    skipping = whole.with_settings({"nic.backlog": "2KiB"})
    table = lanner.compare([whole, skipping], metrics=["jobs.v.finish_ns"], seeds=2).metrics
    assert table["mean"].iloc[1] < table["mean"].iloc[0] / 2
    assert table["verdict"].iloc[1] == "unknown"


def test_a_slowdown_that_is_only_a_bound_may_be_the_worst():
    jobs = {"v": flow("1", "0", 1, messages=3950), "n": flow("2-4", "0", 0.3)}
    found = lanner.interference(experiment({"run": {"duration": "40us"}, "job": jobs}))
    assert found.jobs.set_index("job").at["v", "slowdown"] == approx(1, abs=0.02)
    assert 'job "v" is known only by a lower bound' in found.answer
    assert "keeps" not in found.answer


def test_a_periodic_job_that_falls_further_behind_each_period_is_saturated():
    job = SMALL | PERIODIC | {"load": 0.35, "on_time": "8us"}
    assert simulate({"run": {"duration": "50us"}, "job.a": job}).status == "saturated"


def test_another_jobs_long_messages_hide_no_overload():
    other = {"hosts": "4-7", "load": 0.1, "sizes": [["64B", 99], ["128KiB", 1]]}
    result = simulate({"job": {"a": flow("1-2", "0", 0.55, message="128B"), "o": other}})
    assert result.jobs["saturated"].to_list() == [True, False]


def test_a_program_that_is_cut_off_has_no_backlog():
    job = {"kind": "allreduce", "hosts": "0-3", "message": "16KiB", "iterations": 10_000}
    cut = experiment({"job.a": job})
    assert lanner.run(cut).jobs.at["a", "undelivered"] > 0
    assert (
        not lanner.compare([cut, cut], metrics=["latency_ns.p99"], seeds=1)
        .metrics["lower_bound"]
        .any()
    )


def test_a_late_change_of_load_is_said_to_blur_the_blame():
    job = SMALL | {"load": 0.3, "later_pattern": "incast", "change_at": "25us"}
    assert 'run.warmup = "25us" measures' in simulate({"job.a": job}).summary["diagnosis"][-1]
    assert overloaded(simulate({"job.a": job, "run.warmup": "25us"})) == [["switch 0", "host 0"]]


def test_losing_messages_is_no_gain():
    clean = experiment({"run": {}, "topology": TREE, "job.a": flow("4-7", "0", 1, messages=50)})
    lossy = clean.with_settings({"links.error_rate": 0.1, "nic.mtu": "64B"})
    found = lanner.compare([clean, lossy], seeds=3)
    verdicts = dict(found.metrics[["metric", "verdict"]].to_numpy().tolist())
    assert verdicts["jobs.a.lost_messages"] == "worse"
    assert "better" not in verdicts.values()
    assert any("to link errors" in warning for warning in found.warnings)


def test_moving_a_job_to_an_idle_class_changes_no_figure():
    jobs = {"small": flow("0-3", "0-3", 0.2, message="64B"), "big": flow("4-7", "4-7", 0.5)}
    before = experiment({"classes": ["x", "y"], "job": jobs})
    table = lanner.compare([before, before.with_settings({"job.big.class": "y"})], seeds=2).metrics
    assert set(table["verdict"]) == {"baseline", "equal"}


@pytest.mark.parametrize(
    "later", [{"job.*.load": [0.3]}, {"job.a": [{"load": 0.3}]}, {"job": [{"a": {}}]}], ids=str
)
def test_a_varied_key_that_undoes_an_earlier_one_is_warned_of(later):
    undone = lanner.sweep(experiment(), {"job.a.load": [0.1]} | later)
    assert "job.a.load: a later key undoes it" in undone.warnings[0]
    kept = lanner.sweep(experiment(), later | {"job.a.load": [0.1]})
    assert kept.runs["offered"].to_list() == approx([0.1, 0.1], abs=0.03)
    assert "--vary job.a.load:" not in " ".join(kept.warnings)


@pytest.mark.parametrize("duration", [51, 61, 501])
def test_a_periodic_job_that_a_late_one_slows_is_still_stable(duration):
    late = flow("5", "0", 0.4, start=f"{duration // 10 * 6}us")
    jobs = {"a": SMALL | PERIODIC | {"on_time": "1us"}, "b": late}
    assert simulate({"run": {"duration": f"{duration}us"}, "job": jobs}).status == "ok"


@pytest.mark.parametrize("seed", [2, 9, 32, 33, 35])
def test_chance_does_not_make_a_light_periodic_job_saturated(seed):
    job = PERIODIC | {"load": 0.3, "period": "20us", "on_time": "5us", "message": "4KiB"}
    assert simulate({"seed": seed, "run": {"duration": "45us"}, "job.a": job}).status == "ok"


def test_links_that_lose_messages_still_give_a_slowdown():
    jobs = {"a": flow("0", "7", 0.5), "b": flow("2", "7", 0.45)}
    found = lanner.interference(
        experiment({"topology": TREE, "links.error_rate": 0.03, "job": jobs})
    )
    assert found.jobs["slowdown"].between(1.1, 1.5).all()


def test_a_jobs_whole_table_undoes_a_key_of_every_job():
    two_jobs = experiment({"job.b.load": 0.2})
    undone = lanner.sweep(two_jobs, {"job.*.load": [0.1], "job.a": [{"message": "64B"}]})
    assert "job.*.load: a later key undoes it" in undone.warnings[0]
    runs = lanner.sweep(experiment(), {"job.*.load": [0.1], "job.a.load": [0.3]}).runs
    assert runs["offered"].to_list() == approx([0.3, 0.3], abs=0.03)


@pytest.mark.parametrize(("duration", "is_short"), [("100us", True), ("3ms", False)])
def test_a_search_for_saturation_counts_the_time_since_a_rival_started(duration, is_short):
    job = {"targets": "0", "message": "1KiB", "arrivals": "constant"}
    jobs = {"a": job | {"hosts": "1"}, "rival": job | {"hosts": "2", "start": "80us"}}
    found = lanner.saturation(experiment({"job": jobs, "run.duration": duration}), "a")
    assert ("too short to show" in " ".join(found.warnings)) == is_short
    assert (found.loads["saturation_load"].item() > 0.53) == is_short


@pytest.mark.parametrize(
    ("kind", "senders", "ratio"),
    [
        ("omnipath", [4, 5, 6], 2),
        ("omnipath", [4, 5, 6, 7], 1),
        ("tiled", [5, 6, 7, 10], 3),
        ("tiled", [5, 10, 15], 1),
        ("infiniband", [4, 5, 6], 1),
    ],
)
def test_an_incast_that_a_switch_divides_unevenly_is_warned_of(kind, senders, ratio):
    settings = {"topology.hosts": 20, "switch.kind": kind, "run.warmup": "20us"}
    settings |= {"switch.port_order": "consecutive"} if kind == "tiled" else {}
    result = simulate_jobs(settings, *(flood(str(host), "0") for host in senders))
    accepted = result.jobs["accepted"]
    assert accepted.max() / accepted.min() == approx(ratio, rel=0.02)
    assert ("not among senders" in warnings_of(result)) == (ratio > 1)
    assert (f"{ratio:.1f} times the packets" in warnings_of(result)) == (ratio > 1)


def test_the_pattern_incast_is_warned_of_too_but_not_a_sender_that_offers_less():
    settings = {"topology.hosts": 20, "switch.kind": "omnipath"}
    incast = {"pattern": "incast", "hosts": "0,4-6", "load": 1, "message": "64B"}
    assert "not among senders" in warnings_of(simulate_jobs(settings, incast))
    pausing = flood("8", "0", period="10us", on_time="3us")
    unequal = simulate_jobs(settings | {"switch.kind": "tiled"}, flood("4", "0"), pausing)
    assert "not among senders" not in warnings_of(unequal)


@pytest.mark.parametrize(
    "jobs",
    [
        [{"pattern": "incast", "hosts": "0,4-6,1,8,12,16", "fan_in": 3, "load": 1}],
        [flood("4,8,5,12,6,16", "0,1", pattern="fixed")],
        [flood(host, "0", stop="41us") for host in "456"],
        [flood(host, "0", load=0.5) for host in "456"],
    ],
    ids=["teams", "fixed", "stopping", "one is served in full"],
)
def test_an_uneven_incast_is_warned_of_however_it_is_written(jobs):
    settings = {"topology.hosts": 20, "switch.kind": "omnipath", "run.warmup": "20us"}
    settings["run.duration"] = "22us"
    jobs = [{"message": "64B"} | job for job in jobs]
    assert "2.0 times the packets" in warnings_of(simulate_jobs(settings, *jobs))


def test_senders_of_an_incast_that_get_all_they_offer_are_not_uneven():
    jobs = flood("4", "0", load=0.1), flood("8", "0"), flood("12", "0")
    result = simulate_jobs({"topology.hosts": 20, "switch.kind": "omnipath"}, *jobs)
    assert result.jobs["accepted"].to_list() == approx([0.1, 0.45, 0.45], abs=0.01)
    assert "not among senders" not in warnings_of(result)


def test_a_key_that_is_varied_twice_takes_its_later_value_with_a_warning():
    swept = lanner.sweep(experiment(), {"job.a.load+links.error_rate": [0], "job.a.load": [0.3]})
    assert swept.runs["offered"].to_list() == approx([0.3, 0.3], abs=0.03)
    assert "job.a.load: a later key undoes it" in swept.warnings[0]


@pytest.mark.parametrize("seed", range(1, 5))
def test_senders_that_draw_unequal_bursts_are_not_served_unevenly(seed):
    job = {"hosts": "4-7", "targets": "0", "arrivals": "burst", "burst": 50, "load": 0.22}
    settings = {"seed": seed, "switch.kind": "omnipath", "run.duration": "100us"}
    assert "not among senders" not in warnings_of(simulate(settings | {"job.a": job}))


def test_a_key_may_not_be_varied_both_alone_and_in_pairs():
    vary = {("job.a.load", "job.a.message"): [(0.1, "64B")], "job.a.load": [0.3]}
    with pytest.raises(lanner.InputError, match=r"job\.a\.load: is given twice"):
        lanner.sweep(experiment(), vary)


@pytest.mark.parametrize(
    ("vary", "undone", "loads"),
    [
        ({"job.*.load": [0.1], "job.a.load+job.b.load": [0.2]}, ["job.*.load"], [0.2, 0.2]),
        ({"job.*.load": [0.1], "job.a.load": [0.2]}, [], [0.2, 0.1]),
        ({"job.a.load+job.*.load": [0.2]}, [], [0.2, 0.2]),
        ({"arbiter.depth": [1], "arbiter.depth_packets": [4]}, ["arbiter.depth"], [0.3, 0.3]),
        (
            {"job.a.load+job.b.load": [0.1], "job.*.load": [0.2], "job.a.load": [0.4]},
            ["job.a.load", "job.b.load"],
            [0.4, 0.2],
        ),
    ],
    ids=["every job", "one job", "one value", "synonym", "given again"],
)
def test_varied_keys_are_set_in_order_and_those_undone_are_named(vary, undone, loads):
    jobs = {"a": {"load": 0.3}, "b": {"load": 0.3}}
    swept = lanner.sweep(experiment({"arbiter.kind": "two_rate", "job": jobs}), vary)
    assert [each.split()[1][:-1] for each in swept.warnings if "undoes" in each] == undone
    assert swept.runs.query("scope == 'job'")["offered"].to_list() == approx(loads, abs=0.03)


@pytest.mark.parametrize(
    "changes",
    [
        {"start": "8us"},
        {"load": 0.3},
        {"load": 0.35},
        {"load": 0.4, "arrivals": "constant"},
        {"load": 0.5, "start": "20us"},
    ],
    ids=str,
)
def test_a_saturated_incast_is_uneven_though_its_senders_were_once_idle(changes):
    job = {"hosts": "3-7", "targets": "0", "load": 1, "message": "256B"} | changes
    result = simulate({"topology.hosts": 20, "switch.kind": "omnipath", "job.a": job})
    assert "not among senders" in warnings_of(result)


def test_an_incast_that_draws_its_sizes_is_uneven_too():
    job = {"hosts": "3-7", "targets": "0", "load": 1, "sizes": [["128B", 1], ["512B", 1]]}
    result = simulate({"topology.hosts": 20, "switch.kind": "omnipath", "job.a": job})
    assert "not among senders" in warnings_of(result)


@pytest.mark.parametrize(
    "traffic",
    [
        {"message": "64KiB"},
        {"sizes": [["64B", 100], ["64KiB", 1]]},
        {"sizes": [["64B", 100], ["64KiB", 1]], "load": 1},
        {"message": "256B", "arrivals": "burst", "burst": 200},
    ],
    ids=str,
)
def test_saturated_senders_that_only_drew_fewer_messages_are_not_uneven(traffic):
    job = {"hosts": "4,8,12,16", "targets": "0", "load": 0.3} | traffic
    settings = {"topology.hosts": 20, "switch.kind": "omnipath", "run.duration": "200us"}
    results = [simulate(settings | {"seed": seed, "job.a": job}) for seed in range(1, 5)]
    assert "saturated" in {result.status for result in results}
    assert not any("not among senders" in warnings_of(result) for result in results)


@pytest.mark.parametrize("step", [1, -1])
def test_a_key_that_is_undone_at_one_point_only_is_warned_of(step):
    vary = {"job.*.load": [0.1], "job.b": [None, {"load": 0.5}][::step]}
    assert "job.*.load: a later key undoes it" in lanner.sweep(experiment(), vary).warnings[0]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("job.mpi.collective_class", ["own", "other"]),
        ("job.io.load", [0.1, 0]),
        ("job.io.enabled", [True, False]),
    ],
)
def test_a_metric_covers_the_classes_that_send_at_any_point(key, values, step):
    jobs = {"io": {"class": "io", "load": 0.1}, "mpi": {"kind": "allreduce", "class": "own"}}
    base = experiment({"classes": ["io", "own", "other"], "job": jobs})
    metrics = lanner.sweep(base, {key: values[::step]}, metrics=["accepted"]).metrics["metric"]
    assert {each.split(".")[1] for each in metrics} == {"io", "own", *{"other"} & {*values}}


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("groups", "key", "values"),
    [
        ("vfabrics", "job.a.vfabric", ["x", "y"]),
        (
            "traffic_classes",
            "traffic_classes",
            [{"x": ["a"], "y": ["b"]}, {"x": ["b"], "y": ["a"]}],
        ),
    ],
)
def test_a_metric_covers_the_groups_of_classes_that_send_at_any_point(groups, key, values, step):
    vfabrics = {name: {"traffic_class": "a"} for name in "xy" if groups == "vfabrics"}
    base = experiment({"classes": ["a", "b"], "vfabric": vfabrics})
    swept = lanner.sweep(base, {key: values[::step]}, metrics=[f"{groups}.*.accepted"])
    assert {each.split(".")[1] for each in swept.metrics["metric"]} == {"x", "y"}
