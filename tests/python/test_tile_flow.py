"""Room and turns inside a tiled switch and its stash. A flit takes 1 ns on a link."""

import random

import pytest
from pytest import approx

import lanner
from helpers import (
    CASES,
    LINE,
    SEED,
    assert_same,
    experiment,
    finish_times,
    flood,
    once,
    rates,
    run_shuffled,
    simulate_jobs,
)

TILE = {
    "kind": "tiled",
    "flit": "64B",
    "latency": "20ns",
    "rows": 1,
    "columns": 1,
    "port_order": "consecutive",
    "input_buffer": "8KiB",
    "output_buffer": "8KiB",
}
BRIEF = {"run": {"duration": "3us"}}


def test_a_row_and_a_column_buffer_each_hold_their_packets():
    def held(packets):
        settings = {"switch": TILE | {"tile_packets": packets}, "nic.input_buffer": "640B"}
        return simulate_jobs(BRIEF | settings, flood(0, 1, 10)).summary["packets"]["in_flight"]

    assert held(4) - held(1) == 2 * 3


def test_a_blocked_class_leaves_the_others_their_part_of_a_shared_buffer():
    def top_rate(share):
        switch = TILE | {"speedup": 4, "pool_share": {"host": share}}
        settings = {"classes": ["x", "y"], "arbiter.kind": "strict_priority", "switch": switch}
        low = flood("1,2", 3, 4, **{"class": "y"})
        return rates(settings, flood(0, 3, 4, start="1us"), low)[0]

    assert top_rate(1) < 0.6
    assert top_rate(0.5) == approx(1, abs=0.005)


def test_the_vcs_of_a_tiles_queue_take_turns():
    # The long packet holds the tile's output while three of one class and one of another queue.
    settings = {"classes": ["x", "y"], "switch": TILE | {"speedup": 1}, "nic.mtu": "4KiB"}
    early = [once(0, 3, 4, start) for start in (1, 2, 3)]
    _, *first, other = finish_times(
        settings, once(1, 3, 40), *early, once(0, 3, 4, 20, **{"class": "y"})
    )
    assert first[0] < other < first[1]


def test_an_output_keeps_a_packet_until_its_tail_however_short_the_cable():
    switch = TILE | {"output_buffer": "640B", "crossbar_latency": "5ns"}
    found = rates({"switch": switch, "links.latency": "1ns"}, flood(0, 1, 10))
    assert found == approx([10 / (5 + 10)], abs=0.003)


def test_a_packet_passes_a_blocked_one_of_another_vc_only():
    """Beside the long packet, the output has room for the last but not for the second."""
    jobs = once(1, 3, 40), once(0, 3, 10, 1)
    switch = TILE | {"speedup": 40, "output_buffer": "2944B"}
    settings = {"classes": ["x", "y"], "switch": switch}
    _, blocked, same = finish_times(settings, *jobs, once(0, 3, 1, 2))
    assert (blocked, same) == (90, 91)
    _, blocked, other = finish_times(settings, *jobs, once(0, 3, 1, 2, **{"class": "y"}))
    assert (other, blocked) == (81, 91)


# Each move of a flit takes 10 ns, and a head that starts at 0 makes its first at 30.
CRAWLING = {"switch": TILE | {"speedup": 0.1}}


def test_a_tiles_inputs_and_outputs_each_move_one_packet_at_a_time():
    """The second waits for the first's output, and the third for the second's input."""
    assert finish_times(CRAWLING, once(1, 3, 1), once(2, 3, 1, 1), once(2, 4, 1, 2)) == [50, 60, 70]


def test_a_tiles_input_accepts_its_outputs_in_turn():
    """At 80, input 2 has just served output 3, and has offers from 3 and 4."""
    ahead = once(1, 3, 4), once(0, 4, 5), once(2, 3, 1, 1)
    *_, again, other = finish_times(CRAWLING, *ahead, once(2, 3, 1, 2), once(2, 4, 1, 3))
    assert (other, again) == (100, 110)


@pytest.mark.parametrize(
    ("target", "threshold", "stashes"), [(2, 0.1, True), (2, 1, False), (3, 0.1, False)]
)
def test_only_a_congested_input_stashes_and_only_for_a_host(target, threshold, stashes):
    stash = {"use": "congestion", "host_share": 0.5, "local_share": 0}
    switch = TILE | {"stash": stash, "ecn_threshold": threshold}
    network = {"topology": LINE | {"hosts_per_switch": 3}, "switch": switch}
    counters = simulate_jobs(BRIEF | network, flood("0,1", target)).summary["counters"]
    assert ("stash_stores" in counters) == stashes


# Each of the eight ports stores 15 flits, and so one packet of 10.
STASH = {"use": "retransmission", "host_share": 0.5, "capacity": 960 / 8192}
RESENDING = {"switch": TILE | {"stash": STASH | {"side_band_latency": "500ns"}}}


def test_a_copy_keeps_its_port_for_a_location_and_a_delete_message():
    found = rates(RESENDING | {"run": {"warmup": "5us", "duration": "100us"}}, flood(0, 1, 10))
    assert found == approx([8 * 10 / (2 * 500 + 10)], rel=0.02)


def test_copies_without_a_port_wait_in_the_row_buffer():
    result = simulate_jobs(RESENDING | BRIEF | {"switch.tile_packets": 2}, flood(0, 1, 10))
    assert result.summary["stash"]["held_bytes"] == (8 + 2) * 640


def test_a_host_whose_acknowledgements_free_the_stash_gets_its_turn_at_it():
    """Room comes free only while its row bus carries the acknowledgement."""
    switch = TILE | {"stash": STASH | {"side_band_latency": "1ps"}}
    settings = {"switch": switch, "links.latency": "100ns", "run": {"duration": "20us"}}
    jobs = flood("1-7", 0, 10), once(0, 1, 10, 5000)
    assert simulate_jobs(settings, *jobs).jobs.at["j1", "messages"] == 1


@pytest.mark.parametrize("case", range(CASES or 12))
def test_running_through_idle_tiles_changes_nothing(case):
    draw = random.Random(f"{SEED}/{case}")
    tiles = {"rows": 2, "columns": 2, "tile_packets": 1, "speedup": draw.choice([1, 1.3, 2])}
    buffers = {"input_buffer": "32KiB", "output_buffer": "24KiB"}
    stash = {"use": ["none", "retransmission", "congestion"][case % 3]}
    long = {"class": "x", "message": "512B", "arrivals": "burst", "load": draw.choice([0.3, 0.6])}
    settings = {
        "seed": draw.randrange(1000),
        "classes": ["x", "y"],
        "topology": LINE | {"hosts_per_switch": 5, "trunk": 3},
        "switch": TILE | tiles | buffers | {"stash": stash},
        "job": {"long": long, "short": {"class": "y", "message": "64B", "load": 0.1}},
    }
    if case % 2:
        # A switch's outputs share a random stream, so the order in which packets reach them shows.
        sampling = {"equilibrium": 0.001, "sample_packets": 1, "notice_share": 0.05}
        settings["congestion"] = {"kind": "qcn", "least_rate": "400Gb/s", **sampling}
    described = experiment(settings)
    assert_same(lanner.run(described), run_shuffled(described))
