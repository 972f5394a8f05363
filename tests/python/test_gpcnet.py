import pytest

import lanner
from helpers import experiment, run_shuffled, simulate, warnings_of

SHORT = {"kind": "gpcnet", "rings": 1, "latency_iterations": 3, "settle_time": "5us"}
CLOS = {"kind": "clos", "down": [5, 4], "up": [2]}


def gpcnet(settings=None, **job):
    return {"run": {}, "topology": CLOS, "job.a": SHORT | job} | (settings or {})


def table_of(settings):
    return simulate(settings).summary["jobs"]["a"]["gpcnet"]


def test_two_victims_on_one_switch_feel_nothing_and_take_the_idle_times():
    table = table_of(gpcnet({"topology": {"kind": "single_switch", "hosts": 10}}, skew="0ns"))
    one_way = 10 + 20 + 10 + 1
    assert table["allreduce"]["alone_ns"]["mean"] == one_way
    assert table["ring_latency"]["alone_ns"]["mean"] == pytest.approx(one_way / 2, abs=0.5)
    assert table["ring_bandwidth"]["alone_gbps"]["mean"] == pytest.approx(512, rel=0.01)
    for results in table.values():
        assert results["impact"]["mean"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("control_first", [False, True])
def test_victims_that_share_no_link_with_a_congestor_lose_no_bandwidth(seed, control_first):
    settings = {"topology": {"kind": "single_switch", "hosts": 20}, "links": {}, "seed": seed}
    table = table_of(gpcnet(settings | {"host.control_first": control_first}, rings=2))
    assert table["ring_bandwidth"]["impact"]["mean"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("hosts", "per_host"), [(10, 1), (13, 3), (20, 2)])
def test_every_congestor_stops(hosts, per_host):
    described = experiment(gpcnet(size=hosts, ranks_per_host=per_host))
    result = lanner.run(described)
    assert (result.status, result.summary["packets"]["in_flight"]) == ("ok", 0)
    assert result.ranks["finish_ns"].notna().sum() == hosts * per_host
    assert run_shuffled(described).summary["jobs"] == result.summary["jobs"]


def test_under_strict_priority_a_victim_waits_for_at_most_one_packet_a_hop():
    classes = {"classes": ["p", "q"], "arbiter.kind": "strict_priority"}
    classes |= {"switch.input_buffer": "16KiB", "switch.output_buffer": "16KiB"}
    shared = table_of(gpcnet(classes, ranks_per_host=6))["allreduce"]
    own = table_of(gpcnet(classes, ranks_per_host=6, congestor_class="q"))["allreduce"]
    rounds, switches, packet = 2, 3, 64
    assert own["loaded_ns"]["p99"] <= own["alone_ns"]["p99"] + rounds * switches * packet
    assert shared["impact"]["mean"] > 2 * own["impact"]["mean"]


def test_a_run_that_is_cut_off_gives_no_table():
    assert "gpcnet" not in simulate(gpcnet({"run": {"duration": "80us"}})).summary["jobs"]["a"]


def test_it_needs_ten_hosts():
    with pytest.raises(lanner.InputError, match="needs 10 or more, and there are 9"):
        simulate(gpcnet(size=9))


def test_its_figures_can_be_swept():
    keys = ["ring_latency.impact.mean", "ring_bandwidth.loaded_gbps.p99"]
    table, described = table_of(gpcnet()), experiment(gpcnet())
    found = lanner.sweep(
        described, {"job.a.rings": [1]}, metrics=[f"jobs.a.gpcnet.{k}" for k in keys]
    )
    assert found.metrics["mean"].to_list() == [
        table["ring_latency"]["impact"]["mean"],
        table["ring_bandwidth"]["loaded_gbps"]["p99"],
    ]
    with pytest.raises(lanner.InputError, match='did you mean "allreduce"'):
        lanner.sweep(described, {"job.a.rings": [1]}, metrics="jobs.a.gpcnet.alreduce.impact.mean")


def test_congestors_past_the_eager_limit_end_too():
    result = simulate(gpcnet(size=10, eager_limit="1KiB"))
    assert (result.status, result.summary["packets"]["in_flight"]) == ("ok", 0)


@pytest.mark.parametrize(("rings", "warns"), [(1, True), (10, False)])
def test_a_bandwidth_test_of_few_samples_gets_a_warning(rings, warns):
    warnings = warnings_of(simulate(gpcnet(rings=rings)))
    assert ("raise rings and bandwidth_iterations" in warnings) == warns
