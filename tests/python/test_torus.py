"""Tori and meshes under dimension-order routing."""

import pytest
from pytest import approx

from helpers import simulate, warnings_of


def grid(kind, shape, **more):
    return {"topology": {"kind": kind, "shape": shape, **more}}


@pytest.mark.parametrize(
    ("kind", "shape", "distance"),
    [("torus", [8, 4], 2 + 1), ("torus", [5], 6 / 5), ("mesh", [4, 4, 2], 15 / 12 * 2 + 1 / 2)],
)
def test_uniform_traffic_goes_the_mean_distance(kind, shape, distance):
    job = {"messages": 3000, "load": 0.2, "message": "64B", "include_self": True}
    packets = simulate(grid(kind, shape) | {"run": {}, "job.a": job}).summary["packets"]
    assert packets["hops"] / packets["delivered"] == approx(1 + distance, rel=0.01)


@pytest.mark.parametrize(("spread", "tolerance"), [("packets", 0.02), ("flows", 0.2)])
def test_a_trunk_shares_its_load(spread, tolerance):
    settings = grid("torus", [4, 4], hosts_per_switch=4, trunk=3) | {"routing.spread": spread}
    ports = simulate(settings | {"job.a.include_self": True, "run.duration": "10us"}).ports
    trunks = ports[ports["link"] == "local"]["utilisation"]
    assert len(trunks) == 16 * 4 * 3
    assert trunks.mean() == approx(0.5 * 4 * 4 / 8 / 3, rel=0.01)
    assert trunks.std() / trunks.mean() < tolerance


@pytest.mark.parametrize("switch", ["infiniband", "omnipath"])
@pytest.mark.parametrize("shape", [[8], [9], [6, 5]])
def test_rings_do_not_deadlock_with_the_smallest_buffers(shape, switch):
    tiny = {"switch": {"kind": switch, "input_buffer": "128B", "output_buffer": "128B"}}
    job = {"messages": 500, "load": 1, "message": "64B"}
    result = simulate(grid("torus", shape, hosts_per_switch=3) | tiny | {"run": {}, "job.a": job})
    assert result.status == "ok"
    assert result.jobs.at["a", "messages"] == 500 * result.summary["topology"]["hosts"]


@pytest.mark.parametrize(("source", "flits"), [(0, 10), (5, 20)])
def test_a_link_with_one_channel_in_use_gives_it_the_whole_buffer(source, flits):
    job = {"hosts": source, "pattern": "fixed", "targets": source + 1, "load": 1, "message": "64B"}
    buffers = {"switch.input_buffer": "1280B", "switch.buffer_sharing": "static"}
    result = simulate(grid("torus", [8]) | buffers | {"job.a": job})
    assert result.jobs.at["a", "accepted"] == approx(flits / 41, abs=0.002)


def test_each_seed_hashes_the_flows_onto_a_trunk_anew():
    settings = grid("mesh", [2], hosts_per_switch=4, trunk=4) | {"run.duration": "5us"}
    settings |= {"job.a": {"pattern": "bit_complement", "load": 1}}
    rates = [simulate(settings | {"seed": seed}).jobs.at["a", "accepted"] for seed in range(20)]
    assert sum(rates) / 20 == approx(1 - (3 / 4) ** 4, abs=0.06)


@pytest.mark.parametrize(
    ("kind", "job", "warns"),
    [
        ("torus", {"load": 1}, True),
        ("torus", {"load": 0.1}, False),
        ("torus", {"load": 0.05, "pattern": "incast"}, False),
        ("torus", {"load": 1, "pattern": "fixed", "hosts": "0-3", "targets": "4-7"}, False),
        ("mesh", {"load": 1}, False),
    ],
)
def test_a_torus_whose_rings_are_overloaded_gets_a_warning(kind, job, warns):
    settings = grid(kind, [4, 4], hosts_per_switch=4) | {"job.a": job, "run.duration": "20us"}
    assert (
        any("starves its long paths" in w for w in simulate(settings).summary["warnings"]) == warns
    )


def test_spreading_by_load_uses_both_ways_half_round_a_ring():
    job = {"pattern": "bit_complement", "load": 1, "message": "256B"}
    cube = grid("torus", [2, 2, 2], hosts_per_switch=2) | {"job.a": job, "routing.spread": "load"}
    assert simulate(cube).jobs.at["a", "accepted"] == approx(1, abs=0.01)


def test_placement_by_group_on_a_grid_gets_a_warning():
    settings = grid("hyperx", [2, 2]) | {"job.a": {"size": 2, "placement": "group"}}
    assert 'placement: acts as "switch"' in warnings_of(simulate(settings))
