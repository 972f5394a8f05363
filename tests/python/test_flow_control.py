"""Each rule of flow control, in the smallest network that shows it. A flit takes 1 ns."""

from helpers import simulate

LINE = {"kind": "mesh", "shape": [2], "hosts_per_switch": 1}


def once(source, target, flits, start=0, **more):
    """A message that is created within a hundredth of its length after `start`."""
    job = {"hosts": source, "targets": target, "message": f"{64 * flits}B", "start": f"{start}ns"}
    return job | {"messages": 1, "load": 100, "arrivals": "constant"} | more


def test_a_flit_crosses_a_router_only_when_all_of_it_has_come():
    slow = {"topology": LINE, "links.local.bandwidth": "4GB/s"}
    worm = {"switch": {"kind": "mediaworm", "flit": "64B"}}
    result = simulate(slow | worm | {"run": {}, "job": {"a": once(0, 1, 1)}})
    # The slow link's 16 ns hide the second router's buffering, routing and VC arbitration.
    assert 0 <= result.jobs.at["a", "latency_max_ns"] - (3 * 10 + 5 + 16 + 2 + 1) < 1
