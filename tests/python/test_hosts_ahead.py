"""Hosts run ahead of time only while that cannot show. The shuffled engine's hosts never do."""

import random

import pytest

import lanner
from helpers import CASES, SEED, TREE, assert_same, experiment, run_shuffled

PROGRAM = {"kind": "allreduce", "message": "1KiB", "iterations": 100}
SHORT = {"message": "64B", "load": 0.1}
# What could tie a host's sending to its receiving, or to the rest of the run.
ENTANGLEMENTS = {
    "none": {},
    "classes": {"classes": ["a", "b"], "job.b": SHORT | {"class": "b"}, "nic.backlog": "1kB"},
    "a shared lane": {"classes": ["a", "b"], "job.b": SHORT | {"class": "b"}, "switch.sl2vl": 0},
    "acknowledgements": {"nic.acknowledge": True},
    "marks": {"congestion": {"kind": "dcqcn", "k_min": "0B", "k_max": "1KiB", "p_max": 0.5}},
    "notifications": {"congestion": {"kind": "qcn", "equilibrium": 0.05, "least_rate": "99Gb/s"}},
    "pfc": {"switch.kind": "ethernet", "switch.input_buffer": "6KiB", "job.a.pattern": "incast"},
    "a gap": {"host.gap": "25ns"},
    "a program": {"job.b": PROGRAM, "job.a.load": 0.2},
    "a finite job": {"run": {}, "job.b": SHORT | {"messages": 50}},
    "the monitor": {"run.monitor": True, "job.a.trace": 200},
}


def bursts(draw):
    """Messages of several packets, which overtake each other and use up the credit by turns."""
    traffic = {"message": "700B", "arrivals": "burst", "burst": draw.choice([1, 8])}
    return {
        "seed": draw.randrange(1000),
        "run": {"duration": f"{draw.randint(8000, 12000)}ns"},
        "topology": TREE,
        "routing.up": "random",
        "links.latency": draw.choice(["2ns", "10ns", "25ns"]),
        "nic.mtu": "256B",
        "switch.input_buffer": draw.choice(["1KiB", "8KiB"]),
        "switch.output_buffer": "2KiB",
        "job.a": traffic | {"load": draw.choice([0.3, 0.6, 1])},
    }


@pytest.mark.parametrize("case", range(CASES // len(ENTANGLEMENTS) or 3))
@pytest.mark.parametrize("entanglement", ENTANGLEMENTS)
def test_running_ahead_changes_nothing(entanglement, case):
    draw = random.Random(f"{SEED}/{entanglement}/{case}")
    described = experiment(bursts(draw)).with_settings(ENTANGLEMENTS[entanglement])
    result = lanner.run(described)
    assert result.summary["packets"]["delivered"] > 1000
    assert_same(result, run_shuffled(described))
