"""Inputs save up credits only while that cannot show. The shuffled engine sends each by itself."""

import random

import pytest

import lanner
from helpers import CASES, SEED, run_shuffled


def close_to_running_out(draw):
    """Buffers a little above a round trip, on links that bursts fill and drain by turns."""
    flits = draw.choice([2, 8, 25])
    cable, switch = draw.choice([1, 5, 30]), draw.choice([0, 4, 40])
    size = f"{8 * (2 * cable + switch + draw.randint(4 * flits, 7 * flits) + 2)}B"
    traffic = {"arrivals": "burst", "burst": draw.choice([4, 16, 64]), "load": 0.3}
    return {
        "seed": draw.randrange(1000),
        "run": {"duration": "30us"},
        "topology": {"kind": "mesh", "shape": [2], "hosts_per_switch": 3},
        "links": {"bandwidth": "8GB/s", "latency": f"{cable}ns"},
        "switch": {
            "kind": draw.choice(["infiniband", "omnipath", "tiled"]),
            "flit": "8B",
            "latency": f"{switch}ns",
            "speedup": draw.choice([0.6, 1, 2]),
            "credit_return": draw.choice(["head", "tail"]),
            "input_buffer": size,
            "output_buffer": f"{16 * flits}B",
        },
        "nic": {"input_buffer": size},
        "job": {
            "long": traffic | {"message": f"{8 * flits}B"},
            "short": {"message": "8B", "load": draw.choice([0.001, 0.05])},
        },
    }


@pytest.mark.parametrize("case", range(CASES or 20))
def test_saving_credits_changes_nothing(case):
    described = lanner.Experiment(close_to_running_out(random.Random(f"{SEED}/{case}")))
    saving, eager = lanner.run(described), run_shuffled(described)
    assert saving.summary == eager.summary
    assert saving.ports.equals(eager.ports)
