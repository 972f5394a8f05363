"""The paper's sections 4 and 5."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

# The quick scale keeps the streams' rates, with frames a twentieth of the size.
SHRINK = {"paper": 1, "quick": 20}
LOADS = (0.6, 0.7, 0.8, 0.9, 0.96)
VIDEO_LOADS = LOADS[:4]
MIXES = (20, 50, 80, 90)
MESH_MIXES = (40, 60, 80)
MESH_LOADS = (0.7, 0.9)
LARGE_MESH_LOAD = 0.15
MESSAGE_FLITS = (4, 20, 80, 640)
MESSAGE_LOADS = (0.64, 0.8)
CIRCUIT_LOADS = (0.37, 0.42, 0.64, 0.67, 0.74, 0.8, 0.87, 0.91)

CLOCK, FIFO, CBR = "Virtual Clock", "FIFO", "CBR"
FEWER_VCS = ("8 VCs", "4 VCs", "4 VCs, full crossbar")
WORMS, CIRCUITS = "wormhole, 100 Mb/s", "circuits, 100 Mb/s"
MESH, LARGE_MESH = "2x2 fat mesh", "8x8 fat mesh"

_SLOW = {"links.bandwidth": "100Mb/s"}
_CASES: dict[str, dict[str, Any]] = {
    CLOCK: {},
    FIFO: {"arbiter.kind": "fifo"},
    CBR: {"job.video.encoding": "cbr"},
    **{name: {"switch.crossbar": "full"} if "full" in name else {} for name in FEWER_VCS},
    **{f"{flits} flits": {"job.video.message_flits": flits} for flits in MESSAGE_FLITS},
    WORMS: _SLOW,
    CIRCUITS: _SLOW | {"switch.kind": "pcs"},
    MESH: {"topology": {"kind": "fat_mesh", "shape": [2, 2]}},
    LARGE_MESH: {"topology": {"kind": "fat_mesh", "shape": [8, 8]}},
}


class Point(NamedTuple):
    case: str
    video: int
    """Its percentage of the load."""
    load: float


def points() -> Iterator[Point]:
    yield Point(LARGE_MESH, 80, LARGE_MESH_LOAD)
    yield from (Point(MESH, *each) for each in product(MESH_MIXES, MESH_LOADS))
    yield from (Point(CLOCK, *each) for each in product(MIXES, LOADS))
    yield from (Point(FIFO, 80, load) for load in LOADS)
    for case, load in product((CLOCK, CBR, *FEWER_VCS), VIDEO_LOADS):
        yield Point(case, 100, load)
    for flits, load in product(MESSAGE_FLITS, MESSAGE_LOADS):
        yield Point(f"{flits} flits", 100, load)
    yield from (Point(case, 100, load) for case, load in product((WORMS, CIRCUITS), CIRCUIT_LOADS))


def tables(point: Point, shrink: int) -> dict[str, Any]:
    is_slow = point.case in (WORMS, CIRCUITS)
    vcs = 24 if is_slow else int(point.case[0]) if point.case in FEWER_VCS else 16
    video_vcs = round(vcs * point.video / 100)
    streams = (100 if is_slow else 400) // 4
    video = {
        "kind": "video",
        "load": point.load * point.video / 100,
        "frame": f"{round(16666 / shrink)}B",
        "frame_deviation": f"{round(3333 / shrink)}B",
        "frame_interval": f"{33000 / shrink}us",
        # Section 4.2.3: the streams of 4 Mb/s that fit each VC's part, and with headers the link.
        "most_incoming": min(streams // vcs * video_vcs, int(0.94 * streams)),
    }
    jobs: dict[str, Any] = {"video": video}
    if point.video < 100:
        load = point.load - point.load * point.video / 100
        jobs["best effort"] = {
            "class": "best effort",
            "arrivals": "constant",
            "load": load,
            "message": "80B",
        }
    frames = {LARGE_MESH: 1, MESH: 4}.get(point.case, 8)
    return {
        "classes": list(jobs),
        "run": {"warmup": f"{67000 / shrink}us", "duration": f"{33000 * frames / shrink}us"},
        "topology": {"kind": "single_switch", "hosts": 8},
        "links": {"bandwidth": "400Mb/s", "latency": "80ns"},
        "switch": {"kind": "mediaworm", "vcs": [video_vcs, vcs - video_vcs][: len(jobs)]},
        "arbiter": {"kind": "virtual_clock"},
        "job": jobs,
    }


def settings(point: Point) -> dict[str, Any]:
    chosen = _CASES[point.case]
    if flits := chosen.get("job.video.message_flits"):
        # Section 5.5: the same streams as with 20 flits, so that only the headers differ.
        return chosen | {"job.video.load": point.load * 19 / 20 * flits / (flits - 1)}
    return chosen
