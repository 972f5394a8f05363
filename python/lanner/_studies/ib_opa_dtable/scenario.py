"""The paper's section 5: classes, networks and switches, and our choices where it is silent."""

from typing import Any, NamedTuple

from lanner._design import Design, design


class TrafficClass(NamedTuple):
    share: float
    distance: int
    message_bytes: int
    pattern: str
    arrivals: str
    load: float | None
    """None for the best-effort classes, whose load is swept."""


# Tables 2 and 4.
CLASSES = {
    "NC": TrafficClass(0.094, 2, 192, "uniform", "bernoulli", 0.01),
    "VO": TrafficClass(0.164, 4, 128, "connections", "constant", 0.016),
    "VI": TrafficClass(0.3, 8, 2048, "connections", "constant", 0.23),
    "CL": TrafficClass(0.35, 16, 2048, "connections", "constant", 0.28),
    "EE": TrafficClass(0.04, 32, 1024, "uniform", "burst", None),
    "BE": TrafficClass(0.036, 64, 1024, "uniform", "burst", None),
    "BK": TrafficClass(0.016, 64, 1024, "uniform", "burst", None),
}
QOS_LOADS = {name: each.load for name, each in CLASSES.items() if each.load is not None}

# All classes together: the ends of Table 4's range, the load that section 6 quotes, and three more.
QUOTED_LOAD = 0.7
LOADS = (0.5735, QUOTED_LOAD, 0.8135, 0.8735, 0.9335, 0.9935)


def _tree(arity: int, levels: int) -> dict[str, Any]:
    return {
        "topology": {"kind": "fat_tree", "arity": arity, "levels": levels},
        "routing": {"up": "random"},
    }


def _torus(shape: list[int], hosts: int, trunk: int) -> dict[str, Any]:
    topology = {"kind": "torus", "shape": shape, "hosts_per_switch": hosts, "trunk": trunk}
    return {"topology": topology, "routing": {"spread": "packets"}}


NETWORKS = {
    "paper": {
        "4-ary 3-tree": _tree(4, 3),
        "24-ary 2-tree": _tree(24, 2),
        "8x8 torus": _torus([8, 8], 8, 10),
        "8x8x8 torus": _torus([8, 8, 8], 4, 4),
    },
    "quick": {"4-ary 3-tree": _tree(4, 3), "4x4 torus": _torus([4, 4], 4, 3)},
}
SEEDS = {"paper": 3, "quick": 1}
RUN = {"warmup": "100us", "duration": "150us"}

LINK_LATENCY = "20ns"
CONNECTIONS = 32
LANE_BOUNDS = {"lane_min": "8KiB", "lane_max": "32KiB"}
# Each latency is fitted to the paper's NC latency on the 4-ary 3-tree, and to nothing else.
SWITCHES: dict[str, dict[str, Any]] = {
    "InfiniBand": {"kind": "infiniband", "speedup": 2, "latency": "77ns"},
    "Omni-Path": {"kind": "omnipath", "speedup": 3, "latency": "41ns", "centre_latency": "10ns"},
}


def designed_table() -> Design:
    return design(
        {
            name: {"share": each.share, "distance": each.distance, "mtu": f"{each.message_bytes}B"}
            for name, each in CLASSES.items()
        }
    )


def tables(
    network: dict[str, Any], switch: str, load: float, seed: int, table: Design
) -> dict[str, Any]:
    best_effort = round((load - sum(QOS_LOADS.values())) / (len(CLASSES) - len(QOS_LOADS)), 6)
    jobs = {
        name: {
            "class": name,
            "pattern": each.pattern,
            "connections": CONNECTIONS,
            "arrivals": each.arrivals,
            "load": each.load or best_effort,
            "message": f"{each.message_bytes}B",
        }
        for name, each in CLASSES.items()
    }
    buffers = {"flit": "64B", "input_buffer": "112KiB", "output_buffer": "112KiB", **LANE_BOUNDS}
    return {
        "seed": seed,
        "classes": list(CLASSES),
        "run": RUN,
        **network,
        "links": {"bandwidth": "12.5GB/s", "latency": LINK_LATENCY},
        "switch": SWITCHES[switch] | buffers,
        "nic": {"input_buffer": "224KiB"},
        "arbiter": {"kind": "dtable", "table": table.table},
        "job": jobs,
    }
