"""Inputs save up credits only while that cannot show. The shuffled engine sends each by itself."""

import random

import pytest

import lanner
from helpers import CASES, SEED, TREE, assert_same, experiment, run_shuffled


def close_to_running_out(draw):
    """Buffers a little above a round trip, on links that bursts fill and drain by turns."""
    flits = draw.choice([2, 8, 25])
    cable, switch = draw.choice([1, 5, 30]), draw.choice([0, 4, 40])
    size = f"{8 * (2 * cable + switch + draw.randint(4 * flits, 7 * flits) + 2)}B"
    traffic = {"arrivals": "burst", "burst": draw.choice([4, 16, 64]), "load": 0.3}
    return {
        "seed": draw.randrange(1000),
        "run": {"duration": "30us"},
        "topology": {"kind": "mesh", "shape": [2], "hosts_per_switch": 3},
        "links": {"bandwidth": "8GB/s", "latency": f"{cable}ns"},
        "switch": {
            "kind": draw.choice(["infiniband", "omnipath", "tiled"]),
            "flit": "8B",
            "latency": f"{switch}ns",
            "speedup": draw.choice([0.6, 1, 2]),
            "credit_return": draw.choice(["head", "tail"]),
            "input_buffer": size,
            "output_buffer": f"{16 * flits}B",
        },
        "nic": {"input_buffer": size},
        "job": {
            "long": traffic | {"message": f"{8 * flits}B"},
            "short": {"message": "8B", "load": draw.choice([0.001, 0.05])},
        },
    }


@pytest.mark.parametrize("case", range(CASES or 20))
def test_saving_credits_changes_nothing(case):
    described = lanner.Experiment(close_to_running_out(random.Random(f"{SEED}/{case}")))
    assert_same(lanner.run(described), run_shuffled(described))


def in_class(name, hosts):
    return {"class": name, "hosts": hosts, "message": "512B", "load": 0.25}


@pytest.mark.parametrize("seed", range(CASES or 3))
@pytest.mark.parametrize(
    "settings",
    [
        {"job": {"a": in_class("a", "0-5"), "b": in_class("b", "3-7"), "c": in_class("c", "2-6")}},
        {
            "job.b": {"message": "512B", "arrivals": "burst", "load": 0.4},
            "job.a.load": 0.1,
            "switch.output_buffer": "8KiB",
            "congestion": {"kind": "fecn", "threshold": 15},
        },
    ],
    ids=["some hosts send in several classes", "hosts send notifications"],
)
def test_a_credit_lets_a_nic_cut_a_packet_of_another_class_on_time(settings, seed):
    described = experiment(settings | {"classes": ["a", "b", "c"], "topology": TREE, "seed": seed})
    assert_same(lanner.run(described), run_shuffled(described))


def test_a_credit_does_not_reorder_the_outputs_that_share_a_random_stream():
    marking = {"kind": "dcqcn", "k_min": "0B", "k_max": "1KiB", "p_max": 0.5}
    busy = {"topology": TREE, "routing.up": "random", "job.a.load": 0.9, "run.duration": "10us"}
    described = experiment(busy | {"congestion": marking})
    assert_same(lanner.run(described), run_shuffled(described))


def test_a_hosts_credit_does_not_reorder_a_crossbar_that_waits_for_credit():
    hosts = "14,6,12,13,3,19,7,5,17,2,4,1,22,10,21,20,8,15,0,11,9,16,23,18"
    credits = {"flow_control": "credit", "credit_check": "crossbar"}
    buffers = {"flit": "16B", "input_buffer": "4608B", "output_buffer": "1152B"}
    tables = {
        "classes": ["c0", "c1"],
        "topology": {"kind": "mesh", "shape": [2, 2, 3], "hosts_per_switch": 2, "trunk": 2},
        "links": {"host": {"latency": "1ns"}, "local": {"bandwidth": "512Gb/s", "latency": "1ns"}},
        "nic": {"mtu": ["256B", "128B"], "header": "20B"},
        "switch": {"kind": "ethernet", "latency": "40ns", "speedup": 0.7, **credits, **buffers},
        "job": {
            "j1": {"messages": 5, "pattern": "incast"},
            "j2": {"message": "1B", "messages": 19, "pattern": "hot_region", "hosts": hosts},
        },
    }
    described = lanner.Experiment(tables)
    assert_same(lanner.run(described), run_shuffled(described))
