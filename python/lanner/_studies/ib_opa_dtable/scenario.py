"""The paper's section 5: classes, networks and switches, and our choices where it is silent."""

from functools import cache
from typing import Any, NamedTuple

from lanner._tools.design.decoupling import spread
from lanner._tools.design.designer import Design, design


class TrafficClass(NamedTuple):
    share: float
    distance: int
    message_bytes: int
    pattern: str
    arrivals: str
    load: float | None
    """None for the best-effort classes, whose load is swept."""
    weight: int
    """The total weight of the class's entries in the table."""


class Point(NamedTuple):
    network: str
    switch: str
    load: float


# Tables 2 and 4.
CLASSES = {
    "NC": TrafficClass(0.094, 2, 192, "uniform", "bernoulli", 0.01, 101),
    "VO": TrafficClass(0.164, 4, 128, "connections", "constant", 0.016, 176),
    "VI": TrafficClass(0.3, 8, 2048, "connections", "constant", 0.23, 322),
    "CL": TrafficClass(0.35, 16, 2048, "uniform", "constant", 0.28, 375),
    "EE": TrafficClass(0.04, 32, 1024, "uniform", "burst", None, 43),
    "BE": TrafficClass(0.036, 64, 1024, "uniform", "burst", None, 39),
    "BK": TrafficClass(0.016, 64, 1024, "uniform", "burst", None, 17),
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
    return {
        "topology": {"kind": "torus", "shape": shape, "hosts_per_switch": hosts, "trunk": trunk}
    }


NETWORKS = {
    "paper": {
        "4-ary 3-tree": _tree(4, 3),
        "24-ary 2-tree": _tree(24, 2),
        "8x8 torus": _torus([8, 8], 8, 10),
        "8x8x8 torus": _torus([8, 8, 8], 4, 4),
    },
    "quick": {"4-ary 3-tree": _tree(4, 3), "4x4 torus": _torus([4, 4], 4, 3)},
}
RUN = {"warmup": "50us", "duration": "50us"}
# The networks of 64 hosts need longer for as many messages.
SMALL_RUN = {"warmup": "100us", "duration": "400us"}

LINK_LATENCY = "20ns"
CONNECTIONS = 32
LANE_BOUNDS = {"lane_min": "8KiB", "lane_max": "32KiB"}
# The pipelines are alike but for Omni-Path's centre. Their latency and InfiniBand's speed-up are
# fitted to the paper's two NC latencies on the 4-ary 3-tree, and to nothing else.
SWITCHES: dict[str, dict[str, Any]] = {
    "InfiniBand": {"kind": "infiniband", "speedup": 1.4, "latency": "41ns"},
    "Omni-Path": {"kind": "omnipath", "speedup": 3, "latency": "41ns", "centre_latency": "10ns"},
}


def designed_table() -> Design:
    return design(
        {
            name: {"share": each.share, "distance": each.distance, "mtu": f"{each.message_bytes}B"}
            for name, each in CLASSES.items()
        }
    )


@cache
def papers_table() -> list[tuple[str, int]]:
    """Table 4's weights, each spread as evenly as it can be over its class's entries."""
    names = [name for name, _ in designed_table().table]
    weights = {name: iter(spread(each.weight, names.count(name))) for name, each in CLASSES.items()}
    return [(name, next(weights[name])) for name in names]


def tables(point: Point, scale: str) -> dict[str, Any]:
    best_effort = round((point.load - sum(QOS_LOADS.values())) / (len(CLASSES) - len(QOS_LOADS)), 6)
    jobs = {
        name: {
            "class": name,
            "pattern": each.pattern,
            "arrivals": each.arrivals,
            "load": each.load or best_effort,
            "message": f"{each.message_bytes}B",
        }
        | ({"connections": CONNECTIONS} if each.pattern == "connections" else {})
        for name, each in CLASSES.items()
    }
    buffers = {"flit": "64B", "input_buffer": "112KiB", "output_buffer": "112KiB", **LANE_BOUNDS}
    return {
        "classes": list(CLASSES),
        "run": SMALL_RUN if point.network in NETWORKS["quick"] else RUN,
        **NETWORKS[scale][point.network],
        "links": {"bandwidth": "12.5GB/s", "latency": LINK_LATENCY},
        "switch": SWITCHES[point.switch] | buffers,
        "nic": {"input_buffer": "224KiB"},
        "arbiter": {"kind": "dtable", "table": papers_table()},
        "job": jobs,
    }
