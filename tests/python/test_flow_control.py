"""Credits, buffers and turns, each in the smallest network that shows it.

A flit takes 1 ns, a link 10 and a switch 20. So a head that starts at 0 is allocated at 30.
"""

import pytest
from pytest import approx

from helpers import DRAGONFLY, LINE, finish_times, flood, once, rates, simulate_jobs

XY = {"classes": ["x", "y"]}
Y = {"class": "y"}


@pytest.mark.parametrize(("credit_return", "loop"), [("head", 35), ("tail", 45)])
def test_a_credit_takes_the_cable_and_no_pipeline_back(credit_return, loop):
    switch = {"latency": "20ns", "output_latency": "5ns", "input_buffer": "640B"}
    found = rates({"switch": switch | {"credit_return": credit_return}}, flood(0, 1, 10))
    assert found == approx([10 / loop], abs=0.003)


def test_a_nic_returns_credit_at_the_tail():
    found = rates({"switch.output_buffer": "640B", "nic.input_buffer": "640B"}, flood(0, 1, 10))
    assert found == approx([10 / 30], abs=0.003)


def test_an_ethernet_input_from_a_switch_has_a_transit_queue():
    switch = {"kind": "ethernet", "flit": "64B", "latency": "20ns", "flow_control": "credit"}
    found = rates({"topology": LINE, "switch": switch | {"transit_queue": "320B"}}, flood(0, 1))
    assert found == approx([5 / 41], abs=0.002)


@pytest.mark.parametrize(
    ("settings", "head_moves"),
    [
        ({}, 30 + 40 / 2),
        ({"switch.crossbar_latency": "5ns"}, 30 + 40 / 2),
        ({"switch.output_buffer": "2560B"}, 30 + 40),
    ],
)
def test_a_packet_holds_the_crossbar_briefly_and_its_room_until_its_tail(settings, head_moves):
    *_, behind = finish_times(settings, once(0, 3, 40), once(1, 3, 1, 1), once(1, 2, 1, 2))
    assert behind == head_moves + 1 / 2 + 1 + 10


def test_a_nominee_that_loses_makes_way_at_once():
    """Input 2 comes free at 40 with two heads, and input 1 takes the first one's output."""
    own = once(2, 5, 1, **Y), once(2, 3, 1, 1), once(2, 4, 1, 2, **Y)
    _, loser, other, rival = finish_times(XY | {"switch.speedup": 0.1}, *own, once(1, 3, 1, 10))
    assert (rival, other, loser) == (60, 60, 70)


# From a shared buffer, the NIC would deal the credits out in turn.
SLOW = {"flit": "64B", "speedup": 0.5, "input_buffer": "8KiB", "buffer_sharing": "static"}
SLOW_SWITCHES = {
    "crossbar": SLOW,
    "one tile": SLOW | {"kind": "tiled", "rows": 1, "columns": 1},
    "a tile for each pair": SLOW | {"kind": "tiled", "rows": 8, "columns": 8},
}


@pytest.mark.parametrize("switch", SLOW_SWITCHES)
def test_an_inputs_queues_take_turns_at_the_inner_rate(switch):
    found = rates(XY | {"switch": SLOW_SWITCHES[switch]}, flood(0, 1), flood(0, 2, **Y))
    assert found == approx([0.25, 0.25], abs=0.002)


@pytest.mark.parametrize("switch", SLOW_SWITCHES)
def test_an_outputs_inputs_take_turns_at_the_inner_rate(switch):
    found = rates({"switch": SLOW_SWITCHES[switch]}, flood(0, 7), flood(1, 7))
    assert found == approx([0.25, 0.25], abs=0.002)


def test_turns_at_an_output_go_by_lane_and_then_by_input():
    found = rates(XY | {"switch": SLOW}, flood(0, 7), flood(1, 7), flood(2, 7, **Y))
    assert found == approx([0.125, 0.125, 0.25], abs=0.002)


def test_the_lanes_of_one_class_take_turns_on_a_link():
    apart = {"switch.port_sl2vl": [{"inputs": "1", "sl2vl": [2, 1]}], "switch.speedup": 4}
    found = rates(XY | apart | {"arbiter.kind": "strict_priority"}, flood(0, 7), flood(1, 7))
    assert found == approx([0.5, 0.5], abs=0.002)


def test_acknowledgements_go_ahead_of_the_highest_class():
    windows = {"nic.ecn": {"react": True, "window": 200}, "arbiter.kind": "strict_priority"}
    found = rates(XY | windows, flood(0, 1, load=0.25, **Y), flood(1, 2, 10))
    assert found == approx([0.25, 0.75], abs=0.003)


def test_fifo_counts_from_the_arrival_at_the_switch():
    """The older packet is kept in its NIC, and both then wait for a long one."""
    ahead = once(2, 7, 60), once(0, 6, 20)
    settings = XY | {"arbiter.kind": "fifo", "switch.speedup": 60}
    *_, older, younger = finish_times(settings, *ahead, once(0, 7, 1, 1), once(1, 7, 1, 10, **Y))
    assert (younger, older) == (101, 102)


@pytest.mark.parametrize(
    ("switch", "other"), [({}, 0), ({"kind": "mediaworm", "flit": "64B", "crossbar": "full"}, 1)]
)
def test_an_idle_link_ends_a_classs_turn(switch, other):
    settings = XY | {"switch": switch, "arbiter.kind": "deficit_round_robin"}
    jobs = once(0, 7, 1), once(0, 7, 1, 200), once(other, 7, 1, 200, **Y)
    _, same, different = finish_times(settings, *jobs)
    assert same == different + 1


@pytest.mark.parametrize(("sharing", "packets"), [("static", 2), ("dynamic", 3)])
def test_the_centre_has_room_again_when_a_tail_has_left_it(sharing, packets):
    """Of 80 flits, a port has a quarter; or 15 of its own and the 20 that none has reserved."""
    switch = {"kind": "omnipath", "centre_latency": "30ns", "centre_buffer": "5120B"}
    found = rates({"switch": switch | {"buffer_sharing": sharing}}, flood(1, 7, 10))
    assert found == approx([packets * 10 / (30 + 10 / 3)], abs=0.005)


@pytest.mark.parametrize("rate", ["centre_speedup", "centre_link_speedup"])
def test_the_way_into_the_centre_and_the_way_out_each_have_their_rate(rate):
    found = rates({"switch": {"kind": "omnipath", rate: 0.5}}, flood(0, 7))
    assert found == approx([0.5], abs=0.002)


def test_a_link_that_acknowledges_after_the_last_delivery_is_not_over_full():
    """The data take many global links, and their answers one."""
    network = {"topology": DRAGONFLY, "routing.kind": "valiant", "links.global.bandwidth": "4GB/s"}
    job = flood("0-7", "8-15", messages=10)
    result = simulate_jobs(network | {"run": {}, "nic.acknowledge": True}, job)
    assert result.ports["utilisation"].max() <= 1


@pytest.mark.parametrize(
    ("switch", "buffer"),
    [
        *(
            ({"kind": kind}, "switch.output_buffer")
            for kind in ("infiniband", "omnipath", "ethernet")
        ),
        ({"kind": "tiled", "rows": 8}, "switch.output_buffer"),
        ({"kind": "tiled", "rows": 1}, "switch.output_buffer"),
        ({"kind": "mediaworm"}, "nic.input_buffer"),
    ],
)
def test_short_packets_do_not_keep_a_lanes_room_from_a_long_one(switch, buffer):
    settings = {"switch": switch | {"flit": "64B"}, buffer: "1KiB"}
    result = simulate_jobs(settings, flood("0,1", 3), once(2, 3, 10, 5000))
    assert result.jobs.at["j1", "messages"] == 1


@pytest.mark.parametrize("arbiter", ["round_robin", "deficit_round_robin", "scfq"])
def test_short_packets_do_not_keep_a_nics_credit_from_another_class_in_their_lane(arbiter):
    switch = {"sl2vl": [0, 0], "input_buffer": "1KiB", "output_buffer": "1KiB"}
    settings = {"classes": ["x", "y"], "switch": switch, "arbiter.kind": arbiter}
    result = simulate_jobs(settings, flood("0-2", 3), once(2, 3, 10, 5000, **{"class": "y"}))
    assert result.jobs.at["j1", "messages"] == 1
