"""The switch against theory."""

import pytest
from pytest import approx

from helpers import DRAGONFLY, TREE, simulate

ONE_MESSAGE = {"hosts": "0", "pattern": "fixed", "messages": 1, "load": 1}


def latency_of(target, settings, message="640B"):
    job = ONE_MESSAGE | {"targets": str(target), "message": message}
    return simulate({"run": {}, "job.a": job, **settings}).jobs.at["a", "latency_max_ns"]


@pytest.mark.parametrize(
    ("topology", "target", "switches"),
    [(TREE, 1, 1), (TREE, 2, 3), (TREE, 7, 5), (DRAGONFLY, 2, 2), (DRAGONFLY, 24, 4)],
)
def test_idle_latency_is_links_and_switches_and_one_packet(topology, target, switches):
    assert latency_of(target, {"topology": topology}) == (switches + 1) * 10 + switches * 20 + 10


def test_stage_latencies_are_parts_of_the_latency():
    stages = {"switch.crossbar_latency": "7ns", "switch.output_latency": "5ns"}
    assert latency_of(1, stages) == latency_of(1, {}) == 50


def test_a_message_is_cut_into_packets_with_headers():
    assert latency_of(1, {"nic": {"mtu": "128B", "header": "64B"}}) == 40 + 5 * 3


def test_a_head_does_not_outrun_its_tail_onto_a_faster_link():
    slow_middle = {"topology": TREE, "links.local.bandwidth": "16GB/s"}
    assert latency_of(2, slow_middle) == 4 * 10 + 3 * 20 + 40


@pytest.mark.parametrize(("hosts", "limit"), [(2, 0.75), (4, 0.655), (8, 0.618), (32, 0.593)])
def test_head_of_line_blocking_limits_an_input_queued_switch(hosts, limit):
    result = simulate(
        {"topology.hosts": hosts, "switch.speedup": 1, "job.a.load": 1, "job.a.include_self": True}
    )
    assert result.jobs.at["a", "accepted"] == approx(limit, abs=0.01)
    assert result.status == "saturated"


@pytest.mark.parametrize("load", [0.3, 0.6, 0.85])
def test_an_output_queued_switch_waits_as_theory_says(load):
    # Karol et al., "Input Versus Output Queueing on a Space-Division Packet Switch".
    result = simulate(
        {
            "switch.speedup": 8,
            "job.a.load": load,
            "job.a.include_self": True,
            "run.duration": "200us",
        }
    )
    wait = result.jobs.at["a", "latency_mean_ns"] - 41
    assert wait == approx(7 / 8 * load / (2 * (1 - load)), rel=0.03)
    assert result.status == "ok"


def test_poisson_arrivals_wait_at_the_nic_as_in_an_md1_queue():
    job = {"pattern": "permutation", "arrivals": "poisson", "load": 0.7, "message": "64B"}
    wait = simulate({"job.a": job, "run.duration": "100us"}).jobs.at["a", "latency_mean_ns"] - 41
    assert wait == approx(0.7 / (2 * 0.3), rel=0.03)


@pytest.mark.parametrize(
    ("buffer", "flits"),
    [
        ({"input_buffer": "1280B", "buffer_sharing": "static"}, 10),
        ({"input_buffer": "1280B"}, 16),
        ({"input_buffer": "1280B", "lane_min": "128B"}, 18),
        ({"input_buffer": "1280B", "lane_max": "384B"}, 6),
    ],
)
def test_credits_allow_one_lanes_buffer_per_round_trip(buffer, flits):
    settings = {f"switch.{key}": value for key, value in buffer.items()}
    result = simulate(
        {"classes": ["a", "b"], "job.a.pattern": "permutation", "job.a.load": 1, **settings}
    )
    assert result.jobs.at["a", "accepted"] == approx(flits / 41, abs=0.002)


def test_adversarial_traffic_shares_one_global_link():
    result = simulate(
        {"topology": DRAGONFLY, "job.a.pattern": "adversarial", "run.duration": "10us"}
    )
    assert result.jobs.at["a", "accepted"] == approx(1 / 8, abs=0.002)


@pytest.mark.parametrize("up", ["deterministic", "random"])
def test_a_tree_spreads_uniform_traffic_over_its_top_links(up):
    ports = simulate({"topology": TREE, "routing.up": up}).ports
    top = ports[ports["link"] == "global"]["utilisation"]
    assert top.to_list() == approx([0.5 * 4 / 7] * 16, rel=0.05)
