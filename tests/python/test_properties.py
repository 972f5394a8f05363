"""What must hold in any experiment. Every run also checks that it lost no packet."""

import pytest
from hypothesis import given, settings

import lanner
from helpers import DRAGONFLY, experiment, run_shuffled
from lanner._units import value_of
from strategies import experiments


def assert_same(one, other):
    assert one.summary | {"engine": ""} == other.summary | {"engine": ""}
    for table in ("ports", "timeline", "latency", "counters", "stalls", "gauges", "streams"):
        assert getattr(one, table).equals(getattr(other, table)), table


@given(experiments(finite=True))
def test_finite_jobs_drain_and_nothing_is_faster_than_an_idle_path(described):
    result, tables = lanner.run(described), described.to_dict()
    assert result.status == "ok"
    assert result.summary["packets"]["in_flight"] == 0
    host = tables["links"]["host"]
    idle = 2 * value_of(host["latency"], "time") + value_of(tables["switch"]["latency"], "time")
    for name, job in tables["job"].items():
        row, size = result.jobs.loc[name], value_of(job["message"], "size")
        assert row["messages"] == job["messages"] * row["senders"]
        assert row["bytes"] == row["messages"] * size
        wire = size * 8 * 10**12 // value_of(host["bandwidth"], "bandwidth")
        assert round(row["latency_min_ns"] * 1000) >= idle + wire
    assert result.ports["utilisation"].between(0, 1).all()


@given(experiments())
def test_ties_and_idle_wake_ups_change_nothing(described):
    assert_same(lanner.run(described), run_shuffled(described))


@given(experiments())
def test_the_filled_in_experiment_is_the_same_experiment(described):
    assert lanner.Experiment(described.to_dict())._setup.flat == described._setup.flat


@pytest.mark.sst
@settings(max_examples=settings().max_examples // 3)
@given(experiments())
def test_threads_under_sst_change_nothing(described):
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
