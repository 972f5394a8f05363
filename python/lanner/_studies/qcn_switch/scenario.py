"""The paper's section 4, with only the points that its claims and main figures need."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

# By a switch's global links; a group has twice as many switches.
SIZES = {"paper": {"small": 4, "main": 6, "large": 8}, "quick": {"small": 2, "main": 3}}

UN, ADV = "uniform", "adversarial"
QUOTED_LOADS = {UN: 0.65, ADV: 0.35}
CURVE_LOADS = {UN: (0.1, 0.4, 0.65, 0.8, 1.0), ADV: (0.1, 0.25, 0.35, 0.45, 1.0)}
HOT_LOADS = (0.3, 0.36, 1.0)
TRANSIENT_LOAD = 0.4
BIN_US = 20

QCN = "QCN-Switch"
BASELINES = {"Minimal": "minimal", "Valiant": "valiant", "Piggyback": "piggyback"}
_BASE = {"routing.feedback_comparison": False}
_INPUT = {"switch.sampling": "input"}
_SOURCE = {"routing.source_processing": True}
VARIANTS: dict[str, dict[str, Any]] = {
    "input": _INPUT | _BASE,
    "input, source": _INPUT | _BASE | _SOURCE,
    "input, comparison": _INPUT,
    "input, both": _INPUT | _SOURCE,
    "output": _BASE,
    QCN: {},
}
PACES: dict[str, dict[str, Any]] = {
    QCN: {},
    "10% sent": {"switch.notice_share": 0.1},
    "Lf = 1/128": {"routing.limiting_factor": 1 / 128},
    "3.2 per 100": {
        "switch.notice_share": 0.8,
        "switch.sample_packets": 25,
        "routing.increase_packets": 25,
    },
}
MISTUNED: dict[str, dict[str, Any]] = {
    "Th2 = 0": {"routing.upper_threshold": 0},
    "PI = 0.1%": {"routing.increase": 0.001},
    "Th2 = 50": {"routing.upper_threshold": 50},
    "PI = 10%": {"routing.increase": 0.1},
}
HURT_PATTERN = dict(zip(MISTUNED, (UN, UN, ADV, ADV), strict=True))


class Point(NamedTuple):
    size: str
    routing: str
    traffic: str
    """A pattern, or two joined by " to "."""
    load: float


def points(sizes: list[str]) -> Iterator[Point]:
    for size in reversed(sizes):
        yield from (Point(size, each, ADV, 1.0) for each in (QCN, "Valiant"))
        yield from (Point(size, each, ADV, QUOTED_LOADS[ADV]) for each in (QCN, "Piggyback"))
        for each in (QCN, "Piggyback", "Minimal"):
            yield Point(size, each, UN, QUOTED_LOADS[UN])
    yield from (Point("main", pace, f"{UN} to {ADV}", TRANSIENT_LOAD) for pace in PACES)
    yield Point("main", QCN, f"{ADV} to {UN}", TRANSIENT_LOAD)
    yield Point("main", "Minimal", ADV, 1.0)
    for routing, pattern in product((*BASELINES, QCN), (UN, ADV)):
        yield from (Point("small", routing, pattern, load) for load in CURVE_LOADS[pattern])
    yield Point("small", "output", UN, 1.0)
    yield from (Point("small", variant, ADV, 0.4) for variant in VARIANTS)
    for name, pattern in HURT_PATTERN.items():
        yield Point("small", name, pattern, 1.0)
        if pattern == ADV:
            yield Point("small", name, ADV, QUOTED_LOADS[ADV])
    for routing, load in product((QCN, "Piggyback", "Valiant"), HOT_LOADS):
        yield Point("small", routing, "hot_region", load)
    yield from (Point("small", each, "permutation", 1.0) for each in (QCN, "Piggyback"))


def tables(global_links: int) -> dict[str, Any]:
    return {
        "topology": {
            "kind": "dragonfly",
            "hosts_per_switch": global_links,
            "switches_per_group": 2 * global_links,
            "global_links_per_switch": global_links,
        },
        "links": {"bandwidth": "40Gb/s", "latency": "40ns", "global": {"latency": "400ns"}},
        "routing": {"kind": "qcn"},
        "switch": {"kind": "ethernet"},
        "job": {"all": {"message": "1000B"}},
    }


def settings(point: Point, global_links: int) -> dict[str, Any]:
    first, _, later = point.traffic.partition(" to ")
    warmup, duration = _length_us(point, global_links)
    chosen = {
        "run": {"warmup": f"{warmup}us", "duration": f"{duration}us", "bin": f"{BIN_US}us"},
        "job.all.pattern": first,
        "job.all.load": point.load,
    }
    if later:
        chosen |= {"job.all.later_pattern": later, "job.all.change_at": f"{warmup}us"}
        chosen["routing.trace"] = global_links
    if point.routing in BASELINES:
        return chosen | {"routing.kind": BASELINES[point.routing], "switch.flow_control": "credit"}
    return chosen | (VARIANTS | PACES | MISTUNED)[point.routing]


def _length_us(point: Point, global_links: int) -> tuple[int, int]:
    """Warm-up and window. Notices reach a group's switches one by one, so they set the pace."""
    learning = 300 * global_links
    if point.traffic == f"{UN} to {ADV}":
        slow = point.routing in ("10% sent", "Lf = 1/128")
        return 100, 2 * learning if slow else learning
    if point.traffic == f"{ADV} to {UN}":
        return learning, 200
    if point.load < 0.9 and (point.traffic == UN or point.routing in BASELINES):
        return 80, 80
    if point.routing in BASELINES:
        return 1000 if point.size == "small" else 400, 160
    # The first notices meet a mean of zero and cut deep. Recovery takes 100 steps of 20 us.
    return learning if point.traffic == ADV else 3200, 400
