"""Synthetic jobs: who sends to whom, when, and when the run ends."""

import pytest
from pytest import approx

import lanner
from helpers import DRAGONFLY, experiment, simulate


def received(job):
    """Packets to each host of one switch, when each sender sends 1000."""
    ports = simulate({"run": {}, "job.a": {"message": "64B", "messages": 1000, **job}}).ports
    return ports[ports["node"] == "switch 0"]["packets"].to_list()


@pytest.mark.parametrize(
    ("job", "thousands"),
    [
        ({"pattern": "permutation"}, [1] * 8),
        ({"pattern": "fixed", "hosts": "0-2", "targets": "5,6"}, [0, 0, 0, 0, 0, 2, 1, 0]),
        ({"pattern": "bit_reversal"}, [0, 1, 0, 1, 1, 0, 1, 0]),
        ({"pattern": "bit_complement", "hosts": "0,1", "targets": "2,3"}, [0, 0, 1, 1, 0, 0, 0, 0]),
        ({"pattern": "incast"}, [7, 0, 0, 0, 0, 0, 0, 0]),
        ({"pattern": "incast", "fan_in": 3}, [3, 0, 0, 0, 3, 0, 0, 0]),
    ],
)
def test_fixed_patterns(job, thousands):
    assert received(job) == [1000 * count for count in thousands]


def test_uniform_leaves_out_the_sender():
    assert received({"hosts": "0", "targets": "0-4"}) == approx([0, *[250] * 4, 0, 0, 0], rel=0.2)


def test_connections_are_few_and_served_equally():
    counts = received({"hosts": "0", "targets": "1-7", "pattern": "connections", "connections": 4})
    assert sum(counts) == 1000
    assert all(count % 250 == 0 for count in counts)


def test_a_hot_region_gets_its_share_on_top():
    counts = received(
        {"pattern": "hot_region", "hot_share": 0.5, "hot_size": 0.25, "include_self": True}
    )
    assert sum(counts[:2]) / 8000 == approx(0.5 + 0.5 / 4, abs=0.02)


@pytest.mark.parametrize("arrivals", ["bernoulli", "poisson", "constant", "burst"])
def test_every_process_offers_its_load(arrivals):
    job = simulate({"job.a.arrivals": arrivals, "job.a.load": 0.3}).jobs.loc["a"]
    assert [job["offered"], job["accepted"]] == approx([0.3, 0.3], rel=0.02)


def test_a_job_is_active_from_start_to_stop():
    timeline = simulate({"job.a.start": "10us", "job.a.stop": "20us"}).timeline
    active = timeline[timeline["offered"] > 0]
    assert (active["start_ns"].min(), active["end_ns"].max()) == (10_000, 20_000)


def test_without_a_duration_the_last_finite_job_ends_the_run():
    result = simulate({"run": {}, "job.b": {"hosts": "0-1", "messages": 10, "start": "5us"}})
    assert result.summary["end_ns"] == result.jobs.at["b", "finish_ns"] + 1000 > 6000
    assert result.jobs.at["b", "messages"] == 20
    assert result.jobs.at["a", "accepted"] == approx(0.5, abs=0.03)


def test_a_job_offers_the_same_whatever_else_runs():
    alone = simulate().jobs.at["a", "offered"]
    assert simulate({"job.b": {}, "switch.speedup": 1}).jobs.at["a", "offered"] == alone
    assert simulate({"seed": 2}).jobs.at["a", "offered"] != alone


@pytest.mark.parametrize("placement", ["contiguous", "random"])
def test_jobs_with_a_size_get_hosts_of_their_own(placement):
    job = {"size": 30, "placement": placement}
    first, second = experiment({"topology": DRAGONFLY, "job": {"a": job, "b": job}})._setup.jobs
    assert len({*first.hosts, *second.hosts}) == 60
    assert (list(first.hosts) == list(range(30))) == (placement == "contiguous")


def test_jobs_keep_off_the_external_hosts():
    ports = simulate({"external.hosts": "1,6"}).ports
    idle = ports[ports["packets"] == 0]["node"]
    assert set(idle) == {"switch 0", "host 1", "host 6"}
    with pytest.raises(lanner.InputError, match=r"host 6 is in external\.hosts"):
        experiment({"external.hosts": "1,6", "job.a.hosts": "5-7"})


@pytest.mark.parametrize(
    "topology",
    [
        {"kind": "graph", "edges": [["a", "b"], ["c", "d"], ["b", "c", "global"]]},
        DRAGONFLY | {"failed_switches": [0]},
    ],
)
def test_adversarial_traffic_leaves_its_group(topology):
    job = {"pattern": "adversarial", "messages": 20}
    network = {"run": {}, "topology": topology | {"hosts_per_switch": 2}, "job.a": job}
    result = simulate(network | {"routing.kind": "minimal"})
    crossings = result.ports.query("link == 'global'")["packets"].sum()
    assert crossings >= result.summary["packets"]["delivered"] > 0
