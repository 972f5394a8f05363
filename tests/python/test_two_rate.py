"""Two-rate classes in a running network, and their stall counters."""

from pathlib import Path

import pytest
from pytest import approx

import lanner
from helpers import DRAGONFLY, EXPERIMENTS, ONE_SWITCH, simulate
from merlin_helpers import merlin, peers, statistic
from test_qos import contend

STRICT = {"kind": "two_rate", "assured": [0.1, 0.6, 0.3], "peak": [0.1, 0.6, 0.3]}


def test_the_reference_port():
    finishes = lanner.run(EXPERIMENTS / "two_rate_port.toml").jobs["finish_ns"] / 6.4
    assert finishes.to_list() == approx([3000, 2222, 2857, 4000], rel=0.02)


def test_stalls_add_up_by_port_and_name_their_cause():
    result = contend(STRICT)
    x, y, z = (result.summary["classes"][name]["counters"] for name in "xyz")
    assert "green_stalls" not in x
    assert "yellow_stalls" not in result.summary["counters"]
    at_switch = result.stalls[result.stalls["node"] == "switch 0"].groupby("class").sum()
    # All three always contend, so each either sends or stalls in every turn.
    turns = at_switch[["packets", "green", "yellow", "red"]].sum(axis=1)
    assert turns.to_list() == approx([at_switch["packets"].sum()] * 3, abs=3)
    assert at_switch["red"].to_list() == [each["red_stalls"] for each in (x, y, z)]
    assert result.counters.groupby("counter")["count"].sum().to_dict() == result.summary["counters"]

    result.save("out")
    report = Path("out/report.html").read_text()
    assert "&quot;x&quot; has" in report
    assert "more than its peak rate" in report
    assert any('"z"' in each and "short of priority" in each for each in result.summary["advice"])
    assert len(lanner.read_result("out").stalls) == len(result.stalls)


def test_a_long_path_does_not_hide_the_port_at_which_a_class_is_over_its_peak():
    line = {"kind": "mesh", "shape": [8], "hosts_per_switch": 2}
    jobs = {
        "a": {"class": "a", "hosts": "0", "targets": "14", "load": 0.9, "message": "4KiB"},
        "b": {"class": "b", "hosts": "1", "targets": "15", "load": 0.5, "message": "512B"},
    }
    tables = {"classes": ["a", "b"], "topology": line, "job": jobs, "run": {"duration": "120us"}}
    arbiter = {"kind": "two_rate", "peak": {"b": 0.05}}
    advice = lanner.run(tables | {"arbiter": arbiter}).summary["advice"]
    assert any('"b"' in each and "red stalls per packet at switch 0 " in each for each in advice)


def test_one_port_of_a_lightly_loaded_network_brings_no_advice():
    jobs = {name: {"class": name, "load": 0.1, "message": "512B"} for name in "ab"}
    settings = {"classes": [*"ab"], "topology": DRAGONFLY, "job": jobs, "run.duration": "60us"}
    arbiter = {"kind": "two_rate", "assured": [0.5, 0.5]}
    assert simulate(settings | {"arbiter": arbiter}).summary["advice"] == []


def test_classes_within_their_limits_get_no_advice():
    light = {f"job.{name}.load": 0.02 for name in "xyz"}
    assert contend(STRICT, settings=light).summary["advice"] == []


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("paper", [0.1, 0.65, 0.2, 0.05]),
        ("slingshot_hpc", [0.5, 0.15, 0.15, 0.1, 0.1]),
        ("slingshot_ll_be_bd_et", [0.05, 0.75, 0.1, 0.1]),
        ("slingshot_ll_be_bd_et_fabric", [0.05, 0.25, 0.5, 0.2]),
    ],
)
def test_a_preset_assures_its_rates_and_gives_the_rest_by_priority(preset, expected):
    names = [f"c{level}" for level in range(len(expected))]
    flow = {"hosts": 0, "load": 1, "message": "64B"}
    result = simulate(
        {
            "classes": names,
            "arbiter": {"kind": "two_rate", "preset": preset},
            "job": {n: flow | {"class": n, "pattern": "fixed", "targets": 1} for n in names},
        }
    )
    assert result.classes["accepted"].to_list() == approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("arbiter", "message"),
    [
        ({"assured": 0.4}, "arbiter.assured: adds up to 1.2"),
        ({"assured": {"y": 0.5}, "peak": 0.4}, 'peak: is below the assured rate of class "y"'),
        ({"preset": "paper"}, "has 4 classes, not 3"),
        ({"preset": "paper", "peak": 0.5}, "sets assured and peak itself"),
    ],
)
def test_impossible_rates_are_refused(arbiter, message):
    with pytest.raises(lanner.InputError, match=message):
        contend({"kind": "two_rate"} | arbiter)


@pytest.mark.sst
@pytest.mark.parametrize("router", ["InfiniBandSwitch", "hr_router"])
def test_two_rate_divides_a_merlin_link(router):
    arbiter = {"kind": "two_rate", "assured": [0.2, 0.8], "peak": [0.2, 0.8]}
    flows = {str(n): {"target": 3, "packets": 500} for n in (0, 1)}
    counted = {"statistics": ["red_stalls", "green_stalls"]} if router != "hr_router" else {}
    seen = peers(
        routers=[router],
        router={"num_vns": 2, "xbar_bw": "16GB/s", "arbiter": arbiter},
        peers={"all": {"vns": 2}, **flows, "3": {"expected": 2000}},
        **counted,
    )
    assert seen.at[3, "last1"] / seen.at[3, "last0"] == approx(1 / 0.8 / 2, rel=0.05)
    if counted:
        red, green = (
            statistic(name).set_index("StatisticSubId")["Sum"] for name in counted["statistics"]
        )
        assert red["port3_vn0"] > 500
        assert green["port3_vn0"] == 0


@pytest.mark.sst
def test_ember_runs_over_par_with_two_rate():
    network = {key: ONE_SWITCH[key] for key in ("links", "switch")} | {
        "classes": ["mpi", "hog"],
        "topology": DRAGONFLY,
        "external": {"hosts": "0,9,18,27,36,45,54,71"},
        "routing": {"kind": "par"},
        "arbiter": {"kind": "two_rate", "assured": [0.1, 0.2], "peak": [0.2, 0.5]},
        "job": {"hog": {"class": "hog", "pattern": "adversarial", "load": 0.3}},
    }
    output = merlin(
        experiment=network,
        nic_kind="lanner",
        motif="Allreduce iterations=3",
        statistics=["red_stalls", "arbitrations"],
    )
    assert "Allreduce: ranks 8" in output
    result = lanner.collect("out")
    assert result.jobs.at["hog", "misrouted"] > 0.3
    assert statistic("arbitrations")["Sum"].sum() == result.summary["counters"]["arbitrations"]
