"""Networks whose links differ in rate."""

from pathlib import Path

import pytest
from pytest import approx

from helpers import EXAMPLES, LINE, assert_same, experiment, flood, once, run_shuffled, simulate

PACKET_SWITCHES = ["infiniband", "omnipath", "ethernet", "tiled"]


@pytest.mark.parametrize("kind", PACKET_SWITCHES)
def test_a_packet_whose_tail_is_awaited_holds_up_no_other(kind):
    """A flit takes 8 ns from a host, and 1 ns on the trunk."""
    settings = {
        "run": {},
        "topology": LINE | {"hosts_per_switch": 2},
        "links.host.bandwidth": "8GB/s",
        "switch": {"kind": kind, "flit": "64B"},
    }
    short = {"short": once("1", "3", 1, start=100)}
    alone = simulate(settings | {"job": short})
    beside = simulate(settings | {"job": short | {"long": once("0", "2", 32)}})
    assert beside.jobs.at["short", "finish_ns"] == alone.jobs.at["short", "finish_ns"]


@pytest.mark.parametrize("scheme", ["fecn", "dcqcn", "qcn"])
def test_slow_hosts_that_cannot_fill_their_trunk_are_not_throttled(scheme):
    settings = {
        "run": {"warmup": "1ms", "duration": "1ms"},
        "topology": LINE | {"hosts_per_switch": 32},
        "links": {"host": {"bandwidth": "10Gb/s"}, "local": {"bandwidth": "400Gb/s"}},
        "switch": {"kind": "ethernet"},
        "congestion.kind": scheme,
        "job.a": flood("0-31", "32-63", 64, pattern="fixed", load=0.8, arrivals="poisson"),
    }
    result = simulate(settings)
    assert result.jobs.at["a", "accepted"] == approx(0.8, rel=0.04)
    assert_same(result, run_shuffled(experiment(settings)))


@pytest.mark.parametrize("hosts", ["0-3", "3,2,1,0"])
def test_video_takes_its_load_of_each_hosts_own_link(hosts):
    dump = (EXAMPLES / "site" / "cluster.ibnetdiscover").read_text()
    lines = [
        line.replace("4xEDR", "4xQDR") if "node01" in line or "(100001)" in line else line
        for line in dump.splitlines()
    ]
    Path("mixed").write_text("\n".join(lines))
    job = {"kind": "video", "hosts": hosts, "load": 0.3, "frame_interval": "100us"}
    settings = {"topology": {"kind": "file", "path": "mixed"}, "links": {}, "job.a": job}
    result = simulate(settings | {"run": {"warmup": "200us", "duration": "500us"}})
    sent = result.ports.query("node.str.startswith('host') and packets > 0")
    assert sent["utilisation"].to_list() == approx([0.3] * 4, abs=0.03)
    assert sent["bytes"].max() > 2.5 * sent["bytes"].min()
