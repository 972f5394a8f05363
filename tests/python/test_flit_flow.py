"""Credits and turns for the single flits of a wormhole router. A flit and a cycle take 1 ns."""

import pytest
from pytest import approx

from helpers import LINE, finish_times, flood, once, rates, simulate_jobs

WORM = {"kind": "mediaworm", "flit": "64B", "vcs": 1}
SHALLOW = WORM | {"buffer_flits": 5}
# Hosts 0 and 1 share a link to 2 and 3.
PAIRS = {"topology": LINE | {"hosts_per_switch": 2}}
XY = {"classes": ["x", "y"]}
Y = {"class": "y"}


def test_a_flit_crosses_a_router_only_when_all_of_it_has_come():
    slow = {"topology": LINE, "links.local.bandwidth": "4GB/s", "switch": WORM}
    # The slow link's 16 ns take the place of the second router's first three cycles.
    assert finish_times(slow, once(0, 1, 1)) == [3 * 10 + 5 + 16 + 2 + 1]


def test_a_vc_sends_its_buffer_per_round_trip():
    short, long = (
        finish_times({"topology": LINE, "switch": SHALLOW}, once(0, 1, flits))[0]
        for flits in (10, 60)
    )
    # Two cables, the multiplexer and the buffering.
    assert long - short == (60 - 10) / 5 * (2 * 10 + 2)


def test_a_blocked_worm_fills_each_buffer_behind_its_head():
    settings = PAIRS | {"switch": SHALLOW, "nic.mtu": "6400B", "run": {"duration": "110ns"}}
    ports = simulate_jobs(settings, once(3, 2, 99), once(0, 2, 60)).ports.set_index("node")
    assert ports.at["host 0", "utilisation"] * 110 == approx(3 * 5)


def test_a_worm_waits_for_room_in_the_nic():
    # VC arbitration hands it to the crossbar and the multiplexer; its tail sends the credit.
    found = rates({"switch": WORM, "nic.input_buffer": "640B"}, flood(0, 1, 10))
    assert found == approx([10 / (2 + 10 + 2 * 10)], abs=0.003)


def test_a_worm_prefers_a_vc_that_the_last_has_left():
    """The second worm's tail is still in the first router, as the first fills the NIC."""
    settings = PAIRS | {"switch": SHALLOW | {"vcs": 2}, "nic.input_buffer": "3840B"}
    *_, third = finish_times(settings, once(3, 2, 60), once(0, 2, 8, 5), once(1, 3, 1, 30))
    assert third == 30 + 3 * 10 + 2 * 5 + 1


def test_a_multiplexed_crossbar_brings_an_output_one_flit_a_cycle():
    jobs = once(0, 7, 8), once(4, 7, 8, **Y), once(0, 1, 1, 1), once(4, 5, 1, 1, **Y)
    multiplexed, full = (
        max(finish_times(XY | {"switch": WORM | {"crossbar": crossbar}}, *jobs)[2:])
        for crossbar in ("multiplexed", "full")
    )
    assert multiplexed == full + 8


def test_inputs_take_turns_at_picking_first():
    found = rates(XY | {"switch": WORM}, flood(0, 7, 20), flood(4, 7, 20, **Y))
    assert found == approx([0.5, 0.5], abs=0.01)


def test_flits_leave_for_a_slow_link_in_the_order_of_their_coming():
    settings = XY | PAIRS | {"switch": WORM, "links.local.bandwidth": "16GB/s"}
    found = rates(settings, flood(0, 2, 10), flood(1, 3, 10, **Y))
    assert found == approx([0.125, 0.125], abs=0.003)


def test_a_slow_link_is_arbitrated_only_when_it_is_free():
    settings = XY | PAIRS | {"links.local.bandwidth": "4GB/s", "arbiter.kind": "strict_priority"}
    jobs = once(0, 2, 10, **Y), once(1, 3, 1, 15)
    _, urgent = finish_times(settings | {"switch": WORM | {"crossbar": "full"}}, *jobs)
    # It leaves one flit after the other worm's head, which left at 15.
    assert urgent == 15 + 16 + 10 + 16 + 2 + 1 + 10


def test_a_classs_turn_spans_flits():
    arbiter = {"kind": "deficit_round_robin", "quantum": ["192B", "64B"]}
    settings = XY | {"switch": WORM | {"crossbar": "full"}, "arbiter": arbiter}
    found = rates(settings, flood(0, 7, 20), flood(1, 7, 20, **Y))
    assert found == approx([0.75, 0.25], abs=0.01)


@pytest.mark.parametrize(("arbiter", "apart"), [("strict_priority", 1), ("virtual_clock", 15)])
def test_a_classs_worms_interleave_unless_they_are_stamped_as_best_effort(arbiter, apart):
    settings = PAIRS | {"switch": WORM | {"crossbar": "full", "vcs": 2}, "arbiter.kind": arbiter}
    one, other = finish_times(settings, once(0, 2, 15), once(1, 3, 15))
    assert abs(one - other) == apart


@pytest.mark.parametrize("bandwidth", ["32GB/s", "25GB/s", "7GB/s"])
def test_a_link_that_is_out_of_step_with_the_router_is_not_idle_between_flits(bandwidth):
    arbiter = {"kind": "deficit_round_robin", "quantum": ["192B", "32B"]}
    settings = XY | PAIRS | {"switch": WORM | {"crossbar": "full"}, "arbiter": arbiter}
    settings |= {"links.local.bandwidth": bandwidth, "run": {"duration": "200us"}}
    x, y = rates(settings, flood(0, 2, 20), flood(1, 3, 20, **Y))
    assert x / y == approx(6, rel=0.03)
