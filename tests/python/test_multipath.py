"""Routing over several paths, on any graph."""

import random
from itertools import count

import pytest
from pytest import approx

import lanner
from helpers import (
    CASES,
    DRAGONFLY,
    DRAGONFLY_PLUS,
    EXPERIMENTS,
    experiment,
    flood,
    run_shuffled,
    simulate,
)
from strategies import connected_edges
from test_properties import assert_same

TAPERED = {"kind": "clos", "down": [8, 4], "up": [4]}
THREE_LEVELS = {"kind": "clos", "down": [4, 4, 4], "up": [4, 4]}
HYPERX = {"kind": "hyperx", "shape": [4, 4], "hosts_per_switch": 4}
SHORT = {"run": {"warmup": "3us", "duration": "3us"}, "job.a.load": 1.0}


def accepted(topology, routing, **job):
    settings = {"topology": topology, "routing": routing} | SHORT
    settings |= {f"job.a.{key}": value for key, value in job.items()}
    return simulate(settings).jobs.at["a", "accepted"]


@pytest.mark.parametrize("kind", ["spray", "adaptive", "ftree"])
def test_a_tapered_tree_carries_what_its_uplinks_can(kind):
    assert accepted(TAPERED, {"kind": kind}) == approx(4 / (8 * 24 / 31), rel=0.03)


@pytest.mark.parametrize("kind", ["ecmp", "spray", "adaptive"])
def test_a_flat_network_keeps_its_throughput_in_overload(kind):
    """Of 127 destinations, 32 lie beyond each link of a switch with 8 hosts."""
    hyperx = {"kind": "hyperx", "shape": [4, 4], "hosts_per_switch": 8}
    assert accepted(hyperx, {"kind": kind}, load=1.0) == approx(127 / (8 * 32), rel=0.1)


def test_hashed_flows_collide_as_balls_in_bins_do():
    """Eight flows on eight uplinks use 1 - (7/8)^8 of them."""
    leaf_spine = {"kind": "clos", "down": [8, 24], "up": [8]}
    rate = accepted(leaf_spine, {"kind": "ecmp"}, pattern="bit_complement", hosts="0-127")
    assert rate == approx(1 - (7 / 8) ** 8, rel=0.1)


@pytest.mark.parametrize("shift", [1, 4, 7, 16, 37])
@pytest.mark.parametrize("trunk", [[1, 1], [2, 2]])
def test_ftree_carries_any_shift_without_contention(shift, trunk):
    tree = THREE_LEVELS | {"trunk": trunk, "down": [4, 4, 4 * trunk[1] * trunk[0]]}
    targets = [(host + shift) % 64 for host in range(64)]
    job = {"pattern": "fixed", "targets": targets, "arrivals": "constant"}
    assert accepted(tree, {"kind": "ftree"}, **job) == approx(1, abs=0.01)


def test_ftree_spreads_the_hosts_of_failed_uplinks_over_the_others():
    failed = [f"0 to {spine}" for spine in (3, 4, 5)]
    leaf_spine = {"kind": "clos", "down": [12, 3], "up": [6], "failed_links": failed}
    job = flood("0-11", "12-23", messages=1, pattern="fixed")
    settings = {"topology": leaf_spine, "routing.kind": "ftree", "run": {}, "job.a": job}
    ports = simulate(settings).ports.query("node == 'switch 0' and packets > 0")
    assert ports["packets"].to_list() == [4, 4, 4]


def test_idle_links_get_a_warning():
    edges = [[str(one), str(other)] for one, _, other, _, _ in cables_of(THREE_LEVELS)]
    tree = {"kind": "graph", "edges": edges, "leaves": [*range(16)], "hosts_per_switch": 4}

    def warnings(kind):
        settings = {"topology": tree, "routing.kind": kind, "run": {"duration": "1us"}}
        return simulate(settings).summary["warnings"]

    assert "of 256 one-way links between switches idle" in warnings("min_hop")[0]
    assert not any("idle" in each for each in warnings("ftree"))


def cables_of(table):
    return experiment({"topology": table})._setup.topology.cables()


@pytest.mark.parametrize(
    ("topology", "kind", "low", "high"),
    [
        (HYPERX, "dimension_order", 0.245, 0.255),
        (HYPERX, "ugal", 0.42, 0.7),
        (DRAGONFLY_PLUS, "minimal", 0.245, 0.255),
        # The direct link, and half of the other three.
        (DRAGONFLY_PLUS, "par", 0.5, (1 + 3 / 2) / 4 + 0.01),
    ],
)
def test_detours_relieve_the_one_direct_link(topology, kind, low, high):
    assert low < accepted(topology, {"kind": kind}, pattern="adversarial", load=0.65) < high


def test_valiant_takes_two_shortest_paths_and_ugal_one_when_idle():
    def hops(kind):
        row = {"kind": "hyperx", "shape": [5]}
        settings = {"topology": row, "routing.kind": kind, "job.a.load": 0.05}
        packets = simulate(settings | {"run": {}, "job.a.messages": 40}).summary["packets"]
        return packets["hops"] / packets["delivered"]

    assert (hops("valiant"), hops("ugal")) == (3, 2)


def test_ugal_loads_a_detour_of_twice_the_length_half_as_much():
    """On long cables a port's load is the flits under way, which are in proportion to its rate."""
    triangle = {"kind": "hyperx", "shape": [3], "hosts_per_switch": 1}
    routing = {"kind": "ugal", "threshold": 0, "discount_round_trip": False}
    settings = {"topology": triangle, "routing": routing, "links.local.latency": "200ns"}
    packets = simulate(settings | {"job.a": flood("0", "1", 1, load=0.6)}).summary["packets"]
    assert packets["hops"] / packets["delivered"] == approx(2 + 1 / 3, abs=0.03)


@pytest.mark.parametrize(("choice", "low", "high"), [("load", 0.79, 0.81), ("message", 0.3, 0.7)])
def test_a_dragonfly_weighs_parallel_global_links(choice, low, high):
    two_groups = DRAGONFLY | {"groups": 2, "hosts_per_switch": 4, "global_links_per_switch": 4}
    job = flood("0-15", "16-31", 1024, load=0.8, pattern="fixed")
    routing = {"kind": "par", "parallel_links": choice}
    settings = {"topology": two_groups, "routing": routing, "job.a": job, "nic.mtu": "256B"}
    rate = simulate(settings | {"run": {"warmup": "20us", "duration": "128us"}}).jobs["accepted"]
    assert low < rate["a"] < high


@pytest.mark.parametrize(
    ("routing", "pattern", "senders", "rate", "warns"),
    [
        ("minimal", "fixed", 8, 1 / 4, True),
        ("minimal", "uniform", 8, 1 / 2, False),
        ("minimal", "fixed", 1, 1, False),
        ("ecmp", "uniform", 8, 1 / 2, False),
    ],
)
def test_a_run_warns_if_minimal_routing_leaves_parallel_links_idle(
    routing, pattern, senders, rate, warns
):
    job = flood(f"0-{senders - 1}", f"8-{7 + senders}", 4, pattern=pattern)
    settings = {"topology": DRAGONFLY | {"groups": 3}, "routing.kind": routing, "job.a": job}
    result = simulate(settings | {"run.warmup": "20us"})
    assert result.jobs["accepted"]["a"] == approx(rate, rel=0.05)
    said = [text for text in result.summary["warnings"] if "stayed idle" in text]
    assert [text.partition(" of")[0] for text in said] == ["2"] * warns


@pytest.mark.parametrize("case", range(CASES or 12))
def test_no_graph_deadlocks_with_the_least_buffers(case):
    draw = random.Random(case)
    switches = draw.randint(5, 16)
    edges = connected_edges(draw, switches, draw.randint(1, switches))
    kind = ["ecmp", "spray", "adaptive", "valiant", "ugal", "par"][case % 6]
    topology = {"kind": "graph", "edges": edges, "hosts_per_switch": 2}
    settings = {
        "topology": topology,
        "routing.kind": kind,
        "run": {},
        "switch.buffer_sharing": "static",
    }
    settings |= {"job.a.load": 1.0, "job.a.messages": 100}
    for packets in count(1):
        buffers = {f"switch.{side}_buffer": f"{64 * packets}B" for side in ("input", "output")}
        try:
            result = run_shuffled(experiment(settings | buffers))
            break
        except lanner.InputError as error:
            assert "_buffer" in str(error)
    assert result.status == "ok"
    assert result.jobs.at["a", "messages"] == 200 * switches


@pytest.mark.sst
@pytest.mark.parametrize(
    ("topology", "kind"),
    [
        (THREE_LEVELS | {"failed_link_share": 0.1}, "adaptive"),
        (DRAGONFLY_PLUS, "par"),
        (HYPERX, "ugal"),
        ({"kind": "graph", "edges": [[0, 1], [1, 2, "4ns"], [2, 3], [3, 0, "90ns"]]}, "spray"),
    ],
)
def test_ranks_give_the_same_result(topology, kind):
    settings = {"topology": topology, "routing.kind": kind, "run": {"duration": "2us"}}
    described = experiment(settings | {"job.a.pattern": "adversarial"})
    assert_same(lanner.run(described), lanner.run(described, engine="sst", ranks=2))


@pytest.mark.parametrize(
    ("name", "settings", "low", "high"),
    [
        ("clos128", {}, 0.53, 0.57),
        ("clos128", {"topology.up": [16], "job.all.pattern": "permutation"}, 0.9, 1),
        ("dragonfly_plus272", {}, 0.40, 0.53),
        ("hyperx512", {}, 0.40, 0.6),
        ("slimfly200", {}, 0.80, 0.957),
        ("../cases/site/tree", {}, 0.75, 0.81),
    ],
)
def test_reference_networks(name, settings, low, high):
    result = lanner.run(lanner.load(EXPERIMENTS / f"{name}.toml", settings))
    assert low <= result.jobs.at["all", "accepted"] <= high


@pytest.mark.parametrize(
    ("topology", "is_warned"),
    [
        ({"kind": "hyperx", "shape": [3, 3, 3]}, False),
        ({"kind": "hyperx", "shape": [2, 2, 2, 2]}, True),
        ({"kind": "fat_tree", "arity": 2, "levels": 4}, False),
    ],
)
def test_hops_that_share_channels_bring_a_warning(topology, is_warned):
    settings = {"run": {"duration": "1us"}, "topology": topology, "routing.kind": "ecmp"}
    warnings = lanner.run(experiment(settings)).summary["warnings"]
    assert any("hops share them" in each for each in warnings) == is_warned


def test_adaptive_routing_fills_a_long_cable_once_its_round_trip_is_discounted():
    edges = [["a", "b", "500ns"], ["a", "b"]]
    settings = {"topology": {"kind": "graph", "hosts_per_switch": 2, "edges": edges}}
    settings |= {"job.a": {"pattern": "adversarial", "load": 0.9, "message": "512B"}}
    plain, discounted = (
        simulate(settings | {"routing": {"kind": "adaptive", "discount_round_trip": each}}).jobs
        for each in (False, True)
    )
    assert discounted.at["a", "latency_mean_ns"] < 0.5 * plain.at["a", "latency_mean_ns"]
