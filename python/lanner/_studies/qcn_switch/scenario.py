"""The paper's section 4, with only the points that its claims and figures need."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

# By a switch's global links; a group has twice as many switches.
SIZES = {"paper": {"small": 4, "main": 6, "large": 8}, "quick": {"small": 2, "main": 3}}

UN, ADV, HOT_REGION, PERMUTATION = "uniform", "adversarial", "hot_region", "permutation"
TO_ADV, TO_UN = f"{UN} to {ADV}", f"{ADV} to {UN}"
QUOTED_LOADS = {UN: 0.65, ADV: 0.35}
# The hot hosts get 2.75 times the mean load, so their links are full at 0.364.
HOT_LOADS = (0.36, 1.0)
CURVE_LOADS = {
    UN: (0.1, 0.65, 0.8, 1.0),
    ADV: (0.1, 0.35, 0.45, 1.0),
    HOT_REGION: (0.1, *HOT_LOADS),
    PERMUTATION: (0.1, 0.3, 1.0),
}
FAIRNESS_LOAD = TRANSIENT_LOAD = 0.4
BIN_US = 20

QCN = "QCN-Switch"
_CREDITS = {"switch.flow_control": "credit"}
_ANY_SWITCH = {"routing.intermediate": "switch"}
BASELINES: dict[str, dict[str, Any]] = {
    "Minimal": {"routing.kind": "minimal"} | _CREDITS,
    "Valiant": {"routing.kind": "valiant"} | _CREDITS | _ANY_SWITCH,
    "Piggyback": {"routing.kind": "piggyback"} | _CREDITS | _ANY_SWITCH,
}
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
SLOW_PACES = ("10% sent", "Lf = 1/128")
# The paper's text has PFC. Its simulator, FOGSim, has credits and checks them at the crossbar.
AS_FOGSIM = {pace: f"{pace}, as FOGSim" for pace in PACES}
BASE_AS_FOGSIM = "output, as FOGSim"
_FOGSIM_SETTINGS = {
    name: (VARIANTS | PACES)[routing] | _CREDITS | {"switch.credit_check": "crossbar"}
    for routing, name in (AS_FOGSIM | {"output": BASE_AS_FOGSIM}).items()
}
# The paper has only the design with feedback comparison lose throughput to a hot region.
BESIDE_HOT_REGION = ("output", AS_FOGSIM[QCN], BASE_AS_FOGSIM)
MISTUNED: dict[str, dict[str, Any]] = {
    "Th2 = 0": {"routing.upper_threshold": 0},
    "PI = 0.1%": {"routing.increase": 0.001},
    "Th2 = 50": {"routing.upper_threshold": 50},
    "PI = 10%": {"routing.increase": 0.1},
}
HURT_PATTERN = dict(zip(MISTUNED, (UN, UN, ADV, ADV), strict=True))
FAIR_VARIANTS = ("input, source", "output", QCN)

# The routings and the patterns of each set of curves, which are drawn on the small network.
CURVES = {
    "steady": ((*BASELINES, "output", QCN), (UN, ADV)),
    "input-sampling": (tuple(name for name in VARIANTS if name.startswith("input")), (UN, ADV)),
    "sensitivity": ((*PACES, *MISTUNED), (UN, ADV)),
    "patterns": ((*BASELINES, "output", QCN), (HOT_REGION, PERMUTATION)),
}


class Point(NamedTuple):
    size: str
    routing: str
    traffic: str
    """A pattern, or two joined by " to "."""
    load: float


def points_of_claims(sizes: list[str]) -> Iterator[Point]:
    for size in reversed(sizes):
        yield from (Point(size, each, ADV, 1.0) for each in (QCN, "Valiant"))
        yield from (Point(size, each, UN, QUOTED_LOADS[UN]) for each in (QCN, "Minimal"))
    yield Point("main", "Minimal", ADV, 1.0)
    yield Point("main", "Piggyback", UN, QUOTED_LOADS[UN])
    yield from (Point("main", each, UN, 1.0) for each in ("output", QCN, "Piggyback"))
    yield from (Point("main", each, ADV, QUOTED_LOADS[ADV]) for each in (QCN, "Piggyback"))
    yield from (Point("main", each, ADV, FAIRNESS_LOAD) for each in ("input", *FAIR_VARIANTS))
    yield from (Point("main", pace, TO_ADV, TRANSIENT_LOAD) for pace in PACES)
    yield Point("main", QCN, TO_UN, TRANSIENT_LOAD)
    for name, pattern in HURT_PATTERN.items():
        yield Point("main", name, pattern, 1.0)
        if pattern == ADV:
            yield Point("main", name, ADV, QUOTED_LOADS[ADV])
    for routing, load in product((QCN, "Piggyback", "Valiant"), HOT_LOADS):
        yield Point("main", routing, HOT_REGION, load)
    yield from (Point("main", each, PERMUTATION, 1.0) for each in (QCN, "Piggyback"))


def points_beside_claims() -> Iterator[Point]:
    """Shown beside C7 and C10, whose verdicts do not rest on them."""
    yield from (Point("main", name, TO_ADV, TRANSIENT_LOAD) for name in AS_FOGSIM.values())
    yield from (Point("main", name, HOT_REGION, 1.0) for name in BESIDE_HOT_REGION)


def points_of_curves() -> Iterator[Point]:
    for routings, patterns in CURVES.values():
        for routing, pattern in product(routings, patterns):
            yield from (Point("small", routing, pattern, load) for load in CURVE_LOADS[pattern])


def hosts(global_links: int) -> int:
    per_group = 2 * global_links**2
    return per_group * (per_group + 1)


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
    warmup, duration = length_us(point, global_links)
    run: dict[str, Any] = {"warmup": f"{warmup}us", "bin": f"{BIN_US}us"}
    # A source has one queue of 200 kB, which is the switch's. The NIC only keeps its link busy.
    chosen = {"nic.backlog": "2kB", "job.all.pattern": first, "job.all.load": point.load}
    if later:
        # The network drains, or the last bins would lack their slow packets.
        run["bins_by_creation"] = True
        chosen |= {
            "job.all.later_pattern": later,
            "job.all.change_at": f"{warmup}us",
            "job.all.stop": f"{warmup + duration}us",
            "routing.trace": global_links,
        }
    else:
        run["duration"] = f"{duration}us"
    by_routing = BASELINES | VARIANTS | PACES | MISTUNED | _FOGSIM_SETTINGS
    return {"run": run} | chosen | by_routing[point.routing]


def length_us(point: Point, global_links: int) -> tuple[int, int]:
    """Warm-up and window, long enough for notifications to reach all switches of a group."""
    learning = 240 * global_links
    if point.traffic == TO_ADV:
        window = 400 * global_links if point.routing.startswith(SLOW_PACES) else learning
        return 100, window * 3 // 2 if point.routing in _FOGSIM_SETTINGS else window
    if point.traffic == TO_UN:
        return learning, 200
    is_light = point.load < (0.9 if point.traffic == UN else 0.2)
    if point.traffic == HOT_REGION and global_links == SIZES["paper"]["main"]:
        # Throughput swings with a period of over 1 ms, so these keep the paper's lengths.
        return 2400, 2400
    if point.routing in BASELINES:
        if point.traffic == HOT_REGION and not is_light:
            return 1400, 200
        return (80, 80) if point.load < 0.9 else (600, 160)
    if point.traffic == ADV:
        return learning, 400
    # The first notifications meet a mean of zero and cut deep. Recovery takes 100 steps of 20 us.
    return (80, 80) if is_light else (2400, 400)
