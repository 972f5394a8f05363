"""Arbiters and lane maps in a running network."""

import pytest
from pytest import approx

import lanner
from helpers import EXAMPLES, EXPERIMENTS, simulate, warnings_of

CLASSES = ["x", "y", "z"]


def contend(arbiter, sizes=("512B",) * 3, senders=(0, 1, 2), settings=None):
    jobs = {
        name: {
            "class": name,
            "hosts": host,
            "pattern": "fixed",
            "targets": 7,
            "load": 1,
            "message": size,
        }
        for name, size, host in zip(CLASSES, sizes, senders, strict=True)
    }
    return simulate(
        {
            "classes": CLASSES,
            "job": jobs,
            "arbiter": arbiter,
            "switch.speedup": 4,
            **(settings or {}),
        }
    )


def shares(*arguments, **options):
    return approx(contend(*arguments, **options).classes["accepted"].to_list(), abs=0.005)


@pytest.mark.parametrize("senders", [(0, 1, 2), (0, 0, 0)], ids=["switch", "nic"])
@pytest.mark.parametrize(
    ("arbiter", "expected"),
    [
        ({"kind": "round_robin"}, [1 / 11, 2 / 11, 8 / 11]),
        ({"kind": "strict_priority"}, [1, 0, 0]),
        ({"kind": "vlarb", "high": "0:0", "low": "0:4,1:3,2:1"}, [4 / 16, 4 / 16, 8 / 16]),
        ({"kind": "dtable", "table": [["x", 5], ["y", 12], ["z", 3]]}, [0.25, 0.6, 0.15]),
        ({"kind": "deficit_round_robin", "quantum": ["500B", "200B", "300B"]}, [0.5, 0.2, 0.3]),
        ({"kind": "scfq", "weight": {"x": 2, "z": 7}}, [0.2, 0.1, 0.7]),
        ({"kind": "two_rate", "assured": [0.1, 0.2, 0.4], "peak": [0.2, 1, 1]}, [0.2, 0.4, 0.4]),
    ],
)
def test_an_arbiter_divides_a_link(arbiter, expected, senders):
    assert expected == shares(arbiter, ("64B", "128B", "512B"), senders)


def test_starvation_is_saturation():
    result = contend({"kind": "strict_priority"})
    assert result.status == "saturated"
    assert result.jobs["saturated"].to_list() == [False, True, True]


def test_vlarb_serves_lanes_and_not_classes():
    arbiter = {"kind": "vlarb", "high": "0:0", "low": "3:8,9:24"}
    assert shares(arbiter, settings={"switch.sl2vl": [9, 3, 3]}) == [0.75, 0.125, 0.125]


def test_a_port_may_have_its_own_lane_map():
    arbiter = {"kind": "vlarb", "high": "0:0", "low": "0:8,1:8,2:8,5:48"}
    rule = {"inputs": "1", "outputs": "7", "sl2vl": [0, 5, 2]}
    assert shares(arbiter, settings={"switch.port_sl2vl": [rule]}) == [0.125, 0.75, 0.125]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"switch.speedup": 1}, "without speed-up"),
        ({"switch.sl2vl": 0}, "share one lane"),
        ({}, None),
    ],
)
def test_an_arbiter_without_a_say_is_warned_of(settings, reason):
    warnings = contend({"kind": "strict_priority"}, settings=settings).summary["warnings"]
    assert [reason in warning for warning in warnings] == ([True] if reason else [])


def test_the_qos_classes_of_the_readme_example_keep_their_rates():
    classes = lanner.run(EXAMPLES / "seven_classes.toml").classes
    assert classes["accepted"][:4].to_list() == approx([0.01, 0.016, 0.23, 0.28], rel=0.03)
    assert (classes["accepted"] / classes["offered"]).idxmin() == "BK"


def test_the_incast_example_shows_what_its_class_is_worth():
    def latency(settings):
        return lanner.run(lanner.load(EXAMPLES / "incast.toml", settings)).jobs.at[
            "mpi", "latency_mean_ns"
        ]

    assert latency({"job.mpi.class": "storage"}) > 10 * latency({})


@pytest.mark.parametrize(
    ("name", "settings", "accepted"),
    [
        ("vlarb_port", {}, [2 / 7, 4 / 7, 1 / 7]),
        ("dtable_port", {}, [0.2, 0.64, 0.16]),
        ("fifo_switch", {}, [0.618]),
        ("df1056", {}, [0.4]),
        ("df1056", {"job.uniform.pattern": "adversarial"}, [1 / 32]),
    ],
)
def test_reference_experiments_run_unchanged(name, settings, accepted):
    jobs = lanner.run(lanner.load(EXPERIMENTS / f"{name}.toml", settings)).jobs
    assert jobs["accepted"].to_list() == approx(accepted, rel=0.01)
    if accepted == [0.4]:
        assert jobs.at["uniform", "latency_mean_ns"] == approx(166, rel=0.1)


@pytest.mark.parametrize(
    ("kind", "fault", "mend"),
    [
        ("tiled", {}, {"buffer_sharing": "static"}),
        ("omnipath", {"speedup": 1}, {"speedup": 2}),
        ("mediaworm", {}, {"crossbar": "full"}),
    ],
)
def test_a_switch_that_misses_the_shares_warns_and_its_advice_mends_them(kind, fault, mend):
    jobs = {
        name: {"class": name, "hosts": host, "targets": "0", "load": 1.0, "message": "256B"}
        for host, name in enumerate("abc", 1)
    }
    tables = {
        "classes": [*"abc"],
        "run": {"warmup": "20us", "duration": "60us"},
        "topology": {"kind": "single_switch", "hosts": 8},
        "arbiter": {"kind": "scfq", "weight": [5, 3, 2]},
        "job": jobs,
    }
    for switch, has_shares in ((fault, False), (fault | mend, True)):
        result = lanner.run(tables | {"switch": {"kind": kind, **switch}})
        rates = result.jobs["accepted"].to_list()
        assert (rates == pytest.approx([0.5, 0.3, 0.2], abs=0.02)) == has_shares
        assert any("may miss its shares" in w for w in result.summary["warnings"]) != has_shares


@pytest.mark.parametrize(("buffer", "has_share"), [("112KiB", False), ("1MiB", True)])
def test_too_little_credit_for_a_class_to_take_its_share_gets_a_warning(buffer, has_share):
    rivals = {name: {"class": name, "hosts": "1-2", "targets": "0", "load": 1} for name in "bcd"}
    result = lanner.run(
        {
            "classes": [*"abcd"],
            "run": {"warmup": "100us", "duration": "300us"},
            "topology": {"kind": "single_switch", "hosts": 3},
            "links": {"bandwidth": "400Gb/s", "latency": "250ns"},
            "switch": {"input_buffer": buffer},
            "arbiter": {"kind": "scfq", "weight": [7, 1, 1, 1]},
            "job": {"a": {"hosts": "1", "targets": "0", "load": 1}, **rivals},
        }
    )
    assert (result.jobs.at["a", "accepted"] == pytest.approx(0.7, abs=0.02)) == has_share
    assert any("at a switch's input" in w for w in result.summary["warnings"]) != has_share


def test_small_shares_need_little_credit():
    jobs = {name: {"class": name, "hosts": "1-2", "targets": "0", "load": 1} for name in "abcdefgh"}
    result = lanner.run(
        {
            "classes": [*jobs],
            "run": {"warmup": "50us", "duration": "150us"},
            "topology": {"kind": "single_switch", "hosts": 3},
            "links": {"bandwidth": "400Gb/s"},
            "arbiter": {"kind": "scfq"},
            "job": jobs,
        }
    )
    assert result.jobs["accepted_gbps"].to_list() == pytest.approx([50] * 8, abs=1)
    assert result.summary["warnings"] == []


@pytest.mark.parametrize(
    ("switch", "why"),
    [
        ({"kind": "tiled", "stash": {"use": "congestion"}}, "leave the stash through one queue"),
        ({"kind": "omnipath", "centre_links": 1}, "carry less than its four ports"),
    ],
)
def test_a_stage_that_ignores_classes_and_can_fill_gets_a_warning(switch, why):
    jobs = {name: {"class": name, "message": "64B", "load": 0.01} for name in "ab"}
    settings = {"classes": [*"ab"], "arbiter.kind": "strict_priority", "job": jobs}
    assert why in warnings_of(simulate(settings | {"switch": switch}))
