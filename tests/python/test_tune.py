"""Tuned settings meet their targets, fit the hardware, and are what the files say."""

import shutil
from pathlib import Path

import pytest
from pytest import approx

import lanner
from helpers import EXAMPLES, experiment, flood
from lanner._cli.dispatch import _dispatch
from lanner._results.metrics import Metric
from lanner._results.targets import Target, total_miss

NAMES = ["a", "b", "c"]
ONE_LINK = {
    "classes": [*NAMES, "idle"],
    "run": {"warmup": "3us", "duration": "20us"},
    "job": {
        name: flood(str(host), "7", flits) | {"class": name}
        for host, (name, flits) in enumerate(zip(NAMES, (4, 16, 8), strict=True))
    },
}
SHARES = ["classes.a.accepted>0.55", "classes.b.accepted>25%", "classes.c.accepted_gbps>40Gb/s"]


@pytest.mark.parametrize("arbiter", [None, "dtable", "two_rate"])
def test_shares_are_met_and_explain_confirms_the_tables(arbiter):
    result = lanner.tune(experiment(ONE_LINK), SHARES, arbiter=arbiter, seeds=1)
    assert result.met and not result.targets["met_before"].all()
    assert result.targets["limit"].to_list() == [0.55, 0.25, 40]
    tuned = result.experiment.to_dict()["arbiter"]
    assert tuned["kind"] == (arbiter or "vlarb")
    if arbiter is None:
        assert max(tuned[table].count(":") for table in ("high", "low")) <= 8
        assert "3:" in tuned["low"]
        shares = lanner.explain(result.experiment, levels="0-2").levels["share"]
        assert (shares > [0.55, 0.25, 40 / 512]).all()
        assert shares[:2].to_list() == approx(result.targets["mean"][:2].to_list(), abs=0.01)


def test_a_table_of_64_entries_is_tuned_in_the_half_that_opensm_programs():
    tables = [
        lanner.tune(experiment(ONE_LINK), SHARES, entries=entries, trials=1, seeds=1).experiment
        for entries in (32, 64)
    ]
    assert tables[0].to_dict()["arbiter"] == tables[1].to_dict()["arbiter"]


def test_the_search_goes_on_where_the_designers_table_falls_short():
    window = ["jobs.a.accepted>0.13", "jobs.a.accepted<0.17", "jobs.b.accepted<0.2"]
    result = lanner.tune(experiment(ONE_LINK | {"run.duration": "8us"}), window, seeds=1)
    assert result.met and result.trials["miss"][0] > 0
    accepted = lanner.run(result.experiment).jobs["accepted"]
    assert 0.13 < accepted["a"] < 0.17 and accepted["b"] < 0.2


def test_the_lines_take_effect_in_the_sites_own_file():
    shutil.copytree(EXAMPLES / "site", "site")
    conf = Path("site/before.conf")
    conf.write_text("qos FALSE\nrouting_engine updn\nqos_swe_vlarb_low 0:1,1:255\n")
    site = lanner.load("site/cluster.toml", {"run.duration": "100us"})
    result = lanner.tune(site, "classes.mpi.accepted>0.7", seeds=1, out="deep/out")
    conf.write_text(conf.read_text() + Path("deep/out/opensm.conf").read_text())
    runs = [lanner.run(each) for each in (result.experiment, "deep/out/tuned.toml")]
    runs.append(lanner.run(lanner.load("site/cluster.toml", {"run.duration": "100us"})))
    assert len({run.fingerprint for run in runs}) == 1
    assert lanner.explain(conf, levels="0,1").levels.query("level == 0")["share"].min() > 0.7

    arguments = ["tune", "site/cluster.toml", "--out", "deep/out", "--seeds", "1", "--trials", "2"]
    assert _dispatch([*arguments, "--target", "accepted>0.6"]) == 4
    written = {path.name for path in Path("deep/out").glob("*.[tc]o[mn][lf]")}
    assert written == {"nearest.toml", "previous-tuned.toml", "previous-opensm.conf"}
    with Path("deep/out/nearest.toml").open("a") as file:
        file.write("# mine\n")
    with pytest.raises(lanner.InputError, match=r"would replace nearest\.toml"):
        _dispatch([*arguments, "--target", "accepted>0.6"])


def test_tuned_toml_stands_alone_wherever_it_is_written():
    Path("sizes.txt").write_text("256 1\n")
    Path("base.toml").write_text('[arbiter]\nkind = "vlarb"\nlow = "0:1,1:1,2:1"\nhigh_limit = 9\n')
    sizes = {"include": ["base.toml"], "job.a.message": None, "job.a.sizes": "sizes.txt"}
    result = lanner.tune(experiment(ONE_LINK | sizes), SHARES[0], seeds=1, out="deep/out")
    Path("base.toml").unlink()
    assert (
        lanner.run("deep/out/tuned.toml").fingerprint == lanner.run(result.experiment).fingerprint
    )


def test_a_seed_that_failed_one_setting_is_put_to_the_next():
    # No arbiter changes what is offered, so only luck with the seeds could meet this target.
    jobs = {name: {"class": name, "load": 0.1, "message": "64B"} for name in "ab"}
    light = experiment({"classes": ["a", "b"], "run.duration": "1us", "job": jobs})
    own, failing, *later = (
        lanner.run(light.with_settings({"seed": seed})).summary["jobs"]["a"]["offered"]
        for seed in (1, 2, 3)
    )
    sign = ">" if failing < own else "<"
    assert (later[0] > failing) == (sign == ">")
    result = lanner.tune(light, f"jobs.a.offered{sign}{failing}", trials=3, seeds=1)
    assert not result.met and "but not on every other" in result.answer


def test_a_saturated_class_meets_no_latency_target_however_loose():
    result = lanner.tune(experiment(ONE_LINK), "classes.c.latency_ns.p99<1s", trials=1, seeds=1)
    assert not result.met and result.targets["worst"][0] < result.targets["limit"][0]
    assert "keeps growing" in result.answer


@pytest.mark.parametrize(
    ("bound", "status", "starved", "is_met"),
    [
        (100, "ok", False, True),
        (102, "ok", False, False),
        (100, "deadlock", False, False),
        (100, "ok", True, False),
    ],
)
def test_undelivered_messages_a_stuck_run_and_a_starved_job_each_fail_a_target(
    bound, status, starved, is_met
):
    timed = {"latency_ns": {"p99": 100}, "latency_bound_ns": {"p99": bound}, "starved": False}
    summary = {"status": status, "jobs": {"timed": timed, "other": {"starved": starved}}}
    target = Target.of(Metric.named("jobs.timed.latency_ns.p99"), "<", "101ns")
    assert (total_miss([target], summary) <= 0) == is_met


def test_a_setting_that_is_lucky_on_its_own_seed_is_not_confirmed():
    jobs = {name: {"class": name, "load": 0.1, "message": "64B"} for name in "ab"}
    light = experiment({"classes": ["a", "b"], "run.duration": "3us", "job": jobs})
    offered = lanner.run(light).summary["jobs"]["a"]["offered"]
    window = [f"jobs.a.offered>={offered}", f"jobs.a.offered<={offered}"]
    result = lanner.tune(light, window, trials=2, seeds=2)
    assert (result.trials["jobs.a.offered"] == offered).all() and not result.met


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("classes.a.accepted", {}, "write KEY<VALUE"),
        ("classes.a.latency_ns.p99<5Gb/s", {}, "is not a time"),
        ("classes.a.accepted>0.3", {"entries": 2}, "too short for 4 classes"),
        ("classes.a.accepted>0.3", {"entries": 65}, "at most 64"),
    ],
)
def test_bad_input_is_named(target, options, message):
    with pytest.raises(lanner.InputError, match=message):
        lanner.tune(experiment(ONE_LINK), [target], **options)


def test_trials_keep_the_roots_and_the_warnings_of_the_sites_file():
    shutil.copytree(EXAMPLES / "site", "site")
    conf = Path("site/before.conf")
    conf.write_text(conf.read_text() + "routing_engine updn\nroot_guid_file roots\nlmc 2\n")
    site = lanner.load("site/cluster.toml").with_settings({"run": {"duration": "20us"}})
    tuned = lanner.tune(site, ["classes.mpi.accepted>0.1"], trials=1, seeds=1)
    roots = [each._setup.values["topology.roots"] for each in (site, tuned.experiment)]
    assert roots[0] == roots[1] and len(roots[0]) > 1
    assert any("lmc 2 is not followed" in each for each in tuned.warnings)


def test_only_infiniband_switches_get_lines_for_opensm():
    described = experiment(ONE_LINK | {"switch.kind": "omnipath"})
    assert lanner.tune(described, SHARES, trials=1, seeds=1).lines[0] == "[arbiter]"


@pytest.mark.parametrize(("entries", "warns"), [(8, False), (32, True)])
def test_a_table_that_the_sites_ports_would_cut_gets_a_warning(entries, warns):
    Path("opensm.conf").write_text("qos TRUE\n")
    site = experiment(ONE_LINK | {"arbiter": {"opensm": "opensm.conf", "port_entries": 8}})
    tuned = lanner.tune(site, SHARES, entries=entries, trials=1, seeds=1)
    assert any("the ports hold 8" in each for each in tuned.warnings) == warns


@pytest.mark.parametrize(("header", "warns"), [("0B", True), ("26B", False)])
def test_lines_for_opensm_that_were_tuned_without_headers_get_a_warning(header, warns):
    tuned = lanner.tune(experiment(ONE_LINK | {"nic.header": header}), SHARES, trials=1, seeds=1)
    assert any("on a real fabric" in each for each in tuned.warnings) == warns
