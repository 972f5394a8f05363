"""Packets skip an output's queue only while that cannot show. The shuffled engine's never do."""

import random

import pytest

import lanner
from helpers import CASES, DRAGONFLY, SEED, TREE, assert_same, experiment, run_shuffled

TORUS = {"kind": "torus", "shape": [3, 3], "hosts_per_switch": 2}
# What could tell a packet that has passed from one that waits in its queue.
WITNESSES = {
    "none": {},
    "a fast crossbar": {"switch.speedup": 8, "job.a.pattern": "incast", "job.a.load": 0.1},
    "starving heads": {"topology": DRAGONFLY, "switch.backlog_patience": 1, "job.a.load": 0.7},
    "slow hosts": {"links.host.bandwidth": "60Gb/s"},
    "slow trunks": {"links.local.bandwidth": "40Gb/s"},
    "a small buffer": {"topology": TREE, "switch.output_buffer": "512B"},
    "arrivals as a packet starts": {
        "topology": DRAGONFLY | {"hosts_per_switch": 1},
        "routing.kind": "valiant",
        "nic.mtu": "512B",
        "switch.backlog_patience": 1,
        "switch.output_buffer": "112KiB",
        "run.duration": "20us",
        "job.a": {"sizes": [["64B", 8], ["256B", 1]], "load": 0.9},
    },
    "hosts at half the rate": {
        "topology": DRAGONFLY,
        "links.host.bandwidth": "32GB/s",
        "switch.output_buffer": "16KiB",
    },
    "few credits": {"switch.input_buffer": "1KiB"},
    "acknowledgements": {"nic.acknowledge": True},
    "a crossbar's latency": {"switch.crossbar_latency": "3ns"},
    "a centre": {"switch.kind": "omnipath", "switch.centre_speedup": 6, "topology": TORUS},
    "a finite job": {"run": {}, "job.a.messages": 200},
}


def mixed_sizes(draw):
    """Output buffers range from too small for passing to far larger than it needs."""
    return {
        "seed": draw.randrange(1000),
        "run": {"duration": f"{draw.randint(8000, 12000)}ns"},
        "topology": draw.choice([TREE, DRAGONFLY, TORUS]),
        "nic.mtu": "256B",
        "switch.buffer_sharing": draw.choice(["static", "dynamic"]),
        "switch.output_buffer": f"{draw.choice([4, 7, 8, 16, 64]) * 256}B",
        "job.a": {"sizes": [["64B", 4], ["600B", 1]], "load": draw.choice([0.3, 0.6, 0.9])},
    }


@pytest.mark.parametrize("case", range(CASES // len(WITNESSES) or 3))
@pytest.mark.parametrize("witness", WITNESSES)
def test_passing_changes_nothing(witness, case):
    draw = random.Random(f"{SEED}/{witness}/{case}")
    described = experiment(mixed_sizes(draw)).with_settings(WITNESSES[witness])
    result = lanner.run(described)
    assert result.summary["packets"]["delivered"] > 200
    assert_same(result, run_shuffled(described))
