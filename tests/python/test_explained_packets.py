"""`explain` knows the packets of an experiment's jobs, or says that it does not."""

from pathlib import Path

import pytest
from pytest import approx

import lanner
from helpers import SITE, experiment, flood

BULK = flood("2", "0", 64, **{"class": "bulk"})


def beside_bulk(job, settings=None):
    jobs = {"job": {"a": job, "bulk": BULK}}
    return experiment({"classes": ["a", "bulk"], **jobs} | (settings or {}))


def test_a_benchmarks_packets_are_its_messages():
    job = {"kind": "bandwidth_test", "hosts": "1,0", "message": "256B", "iterations": 1000}
    described = beside_bulk(job | {"window": 1000})
    found = lanner.explain(described)
    assert found.warnings == []
    assert found.levels["share"][1] == approx(4096 / (4096 + 256))
    assert lanner.run(described).jobs.at["bulk", "accepted"] == approx(0.941, abs=0.01)


@pytest.mark.parametrize(
    ("job", "warns"),
    [
        ({"message": "8KiB"}, False),
        ({"message": "1MB"}, False),
        ({"message": "5KiB"}, True),
        ({"sizes": [["64B", 1], ["4KiB", 1]]}, True),
        ({"kind": "allreduce", "hosts": "4-7"}, True),
    ],
)
def test_shorter_packets_are_warned_of_where_they_change_the_shares(job, warns):
    warnings = lanner.explain(beside_bulk(job)).warnings
    assert any('"a" may send many packets shorter' in each for each in warnings) == warns
    assert lanner.explain(beside_bulk(job, {"arbiter.kind": "deficit_round_robin"})).warnings == []


def test_levels_that_share_a_lane_with_unlike_packets_are_warned_of():
    settings = {"classes": ["a", "bulk", "idle"], "switch.sl2vl": [0, 1, 0]}
    described = beside_bulk(flood("1", "0", 4), settings)
    (warning,) = lanner.explain(described).warnings
    assert warning.startswith("lane 0 has packets of 256 to 4096 B, from levels 0,2")
    assert lanner.explain(described, levels="0,1").warnings == []


def test_a_ports_packets_are_no_longer_than_its_neighbour_takes():
    Path("port").write_text((SITE / "precedence.ca.txt").read_text() + "NeighborMTU:.....2048\n")
    assert {*lanner.explain("port").levels["packet_bytes"]} == {2048 + 26}
    assert {*lanner.explain("port", mtu="1KiB").levels["packet_bytes"]} == {1024 + 26}


def test_the_longest_wait_counts_packets_in_whole_flits():
    tables = {"kind": "vlarb", "high": "0:0", "low": "0:255,1:64"}
    short = {"hosts": "3-7", "targets": "0", "message": "8B", "load": 1}
    described = beside_bulk(short, {"arbiter": tables, "job.bulk.load": 0.005})
    wait = lanner.explain(described).levels["longest_wait_ns"][1]
    # 255 x 64 B of weight is 2,040 packets of 8 B, and each takes a flit's time of 1 ns.
    assert wait == approx(2040)
    longest = lanner.run(described).jobs.at["bulk", "latency_max_ns"]
    assert 0.5 * wait < longest < wait + 200
