"""What a failure, a class's own algorithm or an intermediate switch does to a packet's path."""

import pytest
from pytest import approx

import lanner
from helpers import DRAGONFLY, DRAGONFLY_PLUS, flood, simulate, warnings_of

SHORT = {"run": {"warmup": "5us", "duration": "10us"}}


def global_hops(result):
    packets = result.ports.groupby("link")["packets"].sum()
    return packets["global"] / (packets["host"] / 2)


@pytest.mark.parametrize(("kind", "hops"), [("minimal", 1), ("valiant", 2)])
def test_a_failed_local_link_adds_no_global_hop_and_costs_little(kind, hops):
    settings = SHORT | {"routing.kind": kind, "job.a": {"pattern": "adversarial", "load": 1}}
    intact = simulate(settings | {"topology": DRAGONFLY})
    damaged = simulate(settings | {"topology": DRAGONFLY | {"failed_links": ["32 to 33"]}})
    light = lanner.Experiment(damaged.summary["experiment"]).with_settings({"job.a.load": 0.1})
    assert global_hops(lanner.run(light)) == approx(hops, rel=0.03)
    assert damaged.jobs["accepted"].item() == approx(intact.jobs["accepted"].item(), rel=0.1)
    assert "virtual channel" not in warnings_of(damaged)


def test_a_dragonfly_goes_round_a_failed_global_link():
    topology = DRAGONFLY | {"failed_links": ["0[5]"]}
    result = simulate({"run": {}, "topology": topology, "job.a": flood("0-7", "8-15", messages=50)})
    assert (result.status, global_hops(result)) == ("ok", 2)


def test_a_failure_that_changes_the_routing_is_reported():
    torus = {"kind": "torus", "shape": [3, 3], "failed_links": ["0 to 1"]}
    assert '"dimension_order" cannot go round' in warnings_of(simulate({"topology": torus}))
    assert "go round" not in warnings_of(simulate({"topology": torus, "routing.kind": "ecmp"}))


def test_each_failed_port_must_have_a_cable_unless_a_range_spans_it():
    spanning = simulate(
        {"topology": {"kind": "torus", "shape": [3, 3], "failed_links": ["0[4-9]"]}}
    )
    assert spanning.summary["topology"]["failed_links"] == 1
    with pytest.raises(lanner.InputError, match="names port 99"):
        simulate({"topology": {"kind": "torus", "shape": [3, 3], "failed_links": ["0[1,99]"]}})


@pytest.mark.parametrize("kind", ["par", "qcn"])
def test_a_minimal_class_takes_the_parallel_links_of_minimal_routing(kind):
    settings = SHORT | {
        "topology": DRAGONFLY | {"groups": 3},
        "switch": {"kind": "ethernet"},
        "job.a": {"hosts": "0-15", "pattern": "bit_complement", "load": 0.05},
    }
    plain = simulate(settings)
    own = simulate(settings | {"routing": {"kind": kind, "class_kind": "minimal"}})
    assert own.ports["packets"].equals(plain.ports["packets"])


def test_idle_parallel_links_are_reported_in_a_burst_that_fits_the_buffers():
    job = {"pattern": "bit_complement", "load": 1, "messages": 1, "message": "32KiB"}
    result = simulate({"run": {}, "topology": DRAGONFLY | {"groups": 2}, "job.a": job})
    assert "14 of the global links stayed idle" in warnings_of(result)


@pytest.mark.parametrize("turn", [{"on_time": "1us"}, {"messages_per_period": 4}])
@pytest.mark.parametrize(
    ("job", "is_reported"),
    [
        ({"pattern": "bit_complement", "load": 1}, True),
        ({"pattern": "bit_complement", "load": 0.02, "message": "64B"}, False),
        ({"pattern": "uniform", "load": 1}, False),
        ({"hosts": "0", "targets": "15", "load": 1}, False),
    ],
)
def test_idle_parallel_links_are_reported_in_periodic_bursts(turn, job, is_reported):
    settings = {"run": {"duration": "800us"}, "topology": DRAGONFLY | {"groups": 2}}
    trickle = {"hosts": "0-1", "load": 0.0001}
    result = simulate(settings | {"job.a": job | turn | {"period": "200us"}, "job.b": trickle})
    assert ("global links stayed idle" in warnings_of(result)) == is_reported


@pytest.mark.parametrize("topology", [DRAGONFLY_PLUS, DRAGONFLY | {"failed_links": ["32 to 33"]}])
def test_valiant_over_switches_keeps_a_groups_own_traffic_inside(topology):
    routing = {"kind": "valiant", "intermediate": "switch"}
    result = simulate(SHORT | {"topology": topology, "routing": routing, "job.a.hosts": "0-3"})
    assert (result.jobs["misrouted"].item(), global_hops(result)) == (0, 0)


def test_valiant_over_switches_needs_no_third_group():
    routing = {"kind": "valiant", "intermediate": "switch"}
    result = simulate(SHORT | {"topology": DRAGONFLY_PLUS | {"groups": 2}, "routing": routing})
    assert result.jobs["misrouted"].item() > 0.2
    assert "no detour" not in warnings_of(result)


@pytest.mark.parametrize(("source", "target", "share"), [(0, 1, 0), (0, 3, 0), (1, 2, 0.5)])
def test_a_detour_that_is_a_shortest_path_is_not_misrouted(source, target, share):
    line = {"topology": {"kind": "mesh", "shape": [4]}, "routing.kind": "valiant"}
    result = simulate(SHORT | line | {"job.a": flood(source, target, load=0.3)})
    assert result.jobs["misrouted"].item() == approx(share, abs=0.05)


@pytest.mark.parametrize(
    ("topology", "routing", "warning"),
    [
        (DRAGONFLY, {"kind": "piggyback"}, "flags no link"),
        (DRAGONFLY, {"kind": "ugal", "parallel_links": "message"}, "parallel_links: has no effect"),
        (DRAGONFLY_PLUS, {"kind": "par", "intermediate": "switch"}, "intermediate: has no effect"),
        ({"kind": "torus", "shape": [3, 3]}, {"spread": "packets"}, "spread: has no effect"),
    ],
)
def test_a_choice_that_the_network_does_not_offer_is_reported(topology, routing, warning):
    assert warning in warnings_of(simulate(SHORT | {"topology": topology, "routing": routing}))


@pytest.mark.parametrize(("kind", "rate"), [("ugal", 1 / 4), ("par", 0.35)])
def test_ugal_is_said_to_be_blind_where_every_spine_reaches_every_group(kind, rate):
    sizes = ("leaves_per_group", "spines_per_group", "hosts_per_leaf", "global_links_per_spine")
    topology = {"kind": "dragonfly_plus", "groups": 5, **dict.fromkeys(sizes, 4)}
    job = {"pattern": "adversarial", "load": 0.35}
    run = {"warmup": "20us", "duration": "10us"}
    result = simulate({"topology": topology, "routing.kind": kind, "job.a": job, "run": run})
    assert result.jobs.at["a", "accepted"] == approx(rate, abs=0.01)
    assert ("ugal took no detour" in warnings_of(result)) == (kind == "ugal")


def test_ugal_is_not_blamed_for_an_overload_within_a_group():
    job = flood("0,1", "2,3", pattern="fixed")
    result = simulate(SHORT | {"topology": DRAGONFLY, "routing.kind": "ugal", "job.a": job})
    assert result.status == "saturated" and "ugal took" not in warnings_of(result)


UNDERSIZED = {"kind": "dragonfly", "hosts_per_switch": 2, "switches_per_group": 4, "groups": 5}
UNDERSIZED["global_links_per_switch"] = 4


def test_valiant_loads_the_local_links_alike_where_groups_have_parallel_links():
    settings = {"topology": UNDERSIZED | {"switches_per_group": 8, "groups": 9}}
    settings |= {"routing.kind": "valiant", "job.a": {"load": 0.1, "message": "256B"}}
    used = simulate(settings).ports.query("link == 'local'")["utilisation"]
    assert used.max() < 1.3 * used.mean()


@pytest.mark.parametrize(("kind", "warns"), [("minimal", True), ("valiant", True), ("ecmp", False)])
def test_a_failure_that_shortens_a_dragonflys_paths_is_reported(kind, warns):
    settings = {"topology": UNDERSIZED | {"failed_links": ["16 to 17"]}, "routing.kind": kind}
    assert (
        "will hide the damage" in warnings_of(simulate(settings | {"job.a.load": 0.01}))
    ) == warns
