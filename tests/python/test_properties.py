"""What must hold in any experiment."""

from functools import cache, reduce
from itertools import islice
from pathlib import Path

import pytest

import lanner
from helpers import CASES, DRAGONFLY, SEED, assert_same, experiment, run_shuffled
from idle_bound import IdleNetwork
from job_strategies import BY_AGE, TRACES
from lanner._base.units import value_of
from lanner._config.catalogue import kinds
from lanner._config.dtable import warnings_about_dtable
from strategies import draws

SECTIONS = ("topology", "routing", "switch", "arbiter", "congestion", "job")
# Beside every model, these must come up.
VARIANTS = [
    ("switch.flow_control", "pause"),
    ("switch.flow_control", "credit"),
    ("switch.stash.use", "none"),
    ("switch.stash.use", "retransmission"),
    ("switch.stash.use", "congestion"),
    ("nic.ecn.react", True),
    ("nic.qcn.react", True),
    ("links.error_rate", 0.2),
    ("nic.backlog", "2kB"),
    ("routing.intermediate", "switch"),
    ("topology.failed_link_share", 0.2),
    ("topology.failed_switch_share", 0.15),
    ("host.gap", "25ns"),
    ("host.control_first", True),
    ("job.on_time", "90ns"),
    ("job.sizes", [["64B", 5], ["1000B", 1]]),
    ("job.load", 3.0),
    ("job.background.load", 0.3),
]


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        metafunc.parametrize("case", range(CASES or len(features())))


@cache
def features():
    return [(f"{section}.kind", kind) for section in SECTIONS for kind in kinds(section)] + VARIANTS


def has(tables, key, value):
    """A key below `job` may be that of any job."""
    views = [tables, *({"job": job} for job in tables["job"].values())]
    return any(
        reduce(lambda table, name: table.get(name, {}), key.split("."), view) == value
        for view in views
    )


def drawn(case):
    """The cases take turns at the features, so that a quick run has them all."""
    key, value = features()[case % len(features())]
    for tables in islice(draws(f"{SEED}/{case}"), 2000):
        if has(tables, key, value):
            print(tables)
            return lanner.Experiment(tables)
    pytest.fail(f"no draw has {key} = {value}; add it to strategies.py")


def assert_conserved(result, tables):
    packets, counters = result.summary["packets"], result.summary["counters"]
    assert packets["injected"] == packets["delivered"] + packets["dropped"] + packets["in_flight"]
    assert "overflows" not in counters
    resends = tables["switch"].get("stash", {}).get("use") == "retransmission"
    assert packets["dropped"] <= (0 if resends else counters.get("corruptions", 0))
    assert result.undelivered["messages"].sum() == result.jobs["undelivered"].sum()
    if tables["run"]["bins_by_creation"]:
        assert result.by_creation["undelivered"].sum() == result.jobs["undelivered"].sum()
        assert result.by_creation["messages"].sum() == result.timeline["messages"].sum()
    for name, rows in result.by_size.groupby("job"):
        assert rows["undelivered"].sum() == result.jobs.at[name, "undelivered"]
    assert result.jobs["lost_messages"].sum() <= packets["dropped"]
    assert result.ports["utilisation"].between(0, 1).all()
    assert result.ports["without_credit"].between(0, 1).all()


def waits_behind_backlog(name, result, tables):
    """In the NIC of a host that an overloaded job shares, under an arbiter that goes by age."""
    hosts = {job.name: set(job.hosts) for job in lanner.Experiment(tables)._setup.jobs}
    return (
        tables["arbiter"]["kind"] in BY_AGE
        and result.summary["jobs"]["background"]["saturated"]
        and not hosts[name].isdisjoint(hosts["background"])
    )


def assert_drained(result, tables):
    """For a run without a duration."""
    finite = {name: job for name, job in tables["job"].items() if name != "background"}
    if finite == tables["job"]:
        assert result.status == "ok"
        assert result.summary["packets"]["in_flight"] == 0
    for name, job in finite.items():
        row = result.summary["jobs"][name]
        if row["unfinished"] and waits_behind_backlog(name, result, tables):
            assert row["starved"]
            continue
        assert result.ranks.loc[result.ranks["job"] == name, "finish_ns"].notna().all()
        if row["finish_ns"] is None:
            assert job["kind"] == "synthetic" and not row["unfinished"]
            assert row["messages"] == row["lost_messages"] == row["suppressed"] == 0
        else:
            assert row["finish_ns"] <= result.summary["end_ns"]
        if job["kind"] == "trace":
            assert (row["ranks"], row["messages"], row["bytes"]) == TRACES[Path(job["path"]).name]
        elif job["kind"] == "synthetic":
            if not {"stop", "later_pattern"} & set(job):
                ended = row["messages"] + row["lost_messages"] + row["suppressed"]
                assert ended == job["messages"] * row["senders"]
            if not row["lost_messages"] and not {"sizes", "size_cdf"} & set(job):
                assert row["bytes"] == row["messages"] * value_of(job["message"], "size")


def assert_no_faster_than_idle(result, described):
    network = IdleNetwork(described)
    for name, job in result.jobs.dropna(subset="latency_min_ns").iterrows():
        assert round(job["network_latency_min_ns"] * 1000) >= network.least_latency_of(name), name
        for figure in ("min", "mean", "max"):
            assert job[f"network_latency_{figure}_ns"] <= job[f"latency_{figure}_ns"], name


def test_any_mix_conserves_drains_keeps_the_idle_bound_and_ignores_ties(case):
    described = drawn(case)
    result, tables = lanner.run(described), described.to_dict()
    assert result.status in ("ok", "saturated"), result.summary["diagnosis"]
    assert_conserved(result, tables)
    if "duration" not in tables["run"]:
        assert_drained(result, tables)
    assert_no_faster_than_idle(result, described)
    assert_same(result, run_shuffled(described))
    assert lanner.Experiment(tables)._setup.values == described._setup.values
    assert lanner.Experiment(tables)._warnings == [
        *described._setup.warnings,
        *warnings_about_dtable(described._setup),
    ]


def test_a_key_that_is_said_to_have_no_effect_has_none(case):
    described = drawn(case)
    vain = [text.partition(":")[0] for text in described._warnings if "no effect" in text]
    without = described.with_settings({key: None for keys in vain for key in keys.split(", ")})
    assert lanner.run(without).fingerprint == lanner.run(described).fingerprint


@pytest.mark.parametrize(
    "switch",
    [
        {"kind": "infiniband"},
        {"kind": "omnipath"},
        {"kind": "ethernet"},
        {"kind": "tiled", "flit": "64B"},
        {"kind": "mediaworm", "buffer_flits": 64},
    ],
    ids=lambda switch: switch["kind"],
)
def test_a_lone_packet_takes_just_the_idle_bound(switch):
    network = {"run": {}, "topology": DRAGONFLY, "switch": switch, "nic.mtu": "256B"}
    if switch["kind"] != "mediaworm":
        network["links.global"] = {"bandwidth": "16GB/s", "latency": "50ns"}
    else:
        network["links.bandwidth"] = "4GB/s"
    job = {"hosts": "0", "targets": "35", "message": "256B", "messages": 1}
    described = experiment(network | {"job.a": job})
    latency, in_network = lanner.run(described).jobs.loc[
        "a", ["latency_max_ns", "network_latency_max_ns"]
    ]
    assert in_network == latency
    assert round(latency * 1000) == IdleNetwork(described).least_latency_of("a")


@pytest.mark.sst
@pytest.mark.parametrize("nth", range((CASES or 40) // 5))
def test_threads_under_sst_change_nothing(nth):
    described = drawn(7 * nth + 2)
    assert_same(lanner.run(described), lanner.run(described, engine="sst", threads=2))


RATED = {"classes": ["p", "q"], "arbiter": {"kind": "two_rate", "assured": 0.2, "peak": 0.3}}
QUEUES = {"transit_queue": "12kB", "injection_queue": "12kB", "sample_tick": "1ns"}
ETHERNET = RATED | {"switch": {"kind": "ethernet", "latency": "20ns", **QUEUES}}
TILED = RATED | {
    "switch": {"kind": "tiled", "input_buffer": "20kB", "output_buffer": "20kB"},
    "routing.kind": "par",
}
MODELS = {
    **{kind: RATED | {"routing.kind": kind} for kind in ("valiant", "ugal", "piggyback", "par")},
    "qcn": ETHERNET | {"routing": {"kind": "qcn", "trace": "all"}},
    "qcn at inputs": ETHERNET
    | {
        "routing": {"kind": "qcn", "source_processing": True},
        "switch.sampling": "input",
        "nic.qcn.react": True,
    },
    "resending": TILED | {"switch.stash.use": "retransmission", "links.error_rate": 0.02},
    "stashing": TILED | {"switch.stash.use": "congestion", "nic.ecn.react": True},
    "par6": RATED | {"routing": {"kind": "par", "local_detours": True}},
}


@pytest.mark.sst
@pytest.mark.parametrize("model", MODELS)
def test_each_dragonfly_model_gives_one_result_on_both_engines(model):
    crowd = {"class": "q", "pattern": "adversarial", "load": 0.4, "message": "200B"}
    network = {"run": {"duration": "3us"}, "topology": DRAGONFLY, "links.global.latency": "50ns"}
    described = experiment(network | {"job.b": crowd} | MODELS[model])
    embedded = lanner.run(described)
    assert embedded.jobs.at["b", "misrouted"] > 0
    assert_same(embedded, lanner.run(described, engine="sst", ranks=2))
    assert_same(embedded, run_shuffled(described))


@pytest.mark.sst
@pytest.mark.parametrize(("ranks", "threads"), [(1, 1), (2, 1), (1, 2), (3, 1)])
@pytest.mark.parametrize("run", [{"duration": "3us"}, {}], ids=["duration", "finite"])
def test_both_engines_give_one_result(ranks, threads, run):
    described = experiment(
        {
            "run": run,
            "topology": DRAGONFLY,
            "links.global.latency": "100ns",
            "classes": ["p", "q"],
            "arbiter": {"kind": "dtable", "table": "p:3,q:10"},
            "job.b": {"class": "q", "message": "10KiB", "messages": 3},
        }
    )
    assert_same(
        lanner.run(described), lanner.run(described, engine="sst", ranks=ranks, threads=threads)
    )
