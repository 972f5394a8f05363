"""The paper's sections 4 and 5."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

# The quick scale keeps the streams' rates, with frames a twentieth of the size.
SHRINK = {"paper": 1, "quick": 20}
FRAME_MS = 33
# Free of jitter means under this. Small frames vary more, once scaled up.
MOST_DEVIATION_MS = {"paper": 0.1, "quick": 1}
LOADS = (0.6, 0.7, 0.8, 0.9, 0.96)
VIDEO_LOADS = LOADS[:4]
MIXES = (20, 50, 80, 90)
MESH_MIXES = (40, 60, 80)
MESH_LOADS = (0.7, 0.8, 0.9)
LARGE_MESH_LOAD = 0.15
# With fewer than 6 flits, the headers alone would overload the link at load 0.8.
MESSAGE_FLITS = (8, 20, 80, 640)
MESSAGE_LOADS = (0.64, 0.8)
CIRCUIT_LOADS = (0.37, 0.42, 0.64, 0.67, 0.74, 0.8, 0.87, 0.91)
# Table 3's loads, and one for each number of streams that those pass over.
SLOW_LINK_LOADS = tuple(sorted((*CIRCUIT_LOADS, 0.44, 0.48, 0.52, 0.56, 0.6, 0.76, 0.84)))

CLOCK, FIFO, CBR = "Virtual Clock", "FIFO", "CBR"
FEWER_VCS = ("8 VCs", "4 VCs", "4 VCs, full crossbar")
WORMS, CIRCUITS = "wormhole, 100 Mb/s", "circuits, 100 Mb/s"
MESH, LARGE_MESH = "2x2 fat mesh", "8x8 fat mesh"
BEST_EFFORT = "best effort"

_FRAME_BYTES = 16666
_STREAM_MBPS = 4


class Point(NamedTuple):
    case: str
    video: int
    """The percentage of the load that is video."""
    load: float


def sized(flits: int) -> str:
    return CLOCK if flits == 20 else f"{flits} flits"


def points() -> Iterator[Point]:
    yield Point(LARGE_MESH, 80, LARGE_MESH_LOAD)
    yield from (Point(MESH, *each) for each in product(MESH_MIXES, MESH_LOADS))
    yield from (Point(CLOCK, *each) for each in product(MIXES, LOADS))
    yield from (Point(FIFO, 80, load) for load in LOADS)
    for case, load in product((CLOCK, CBR, *FEWER_VCS), VIDEO_LOADS):
        yield Point(case, 100, load)
    for flits, load in product(MESSAGE_FLITS, MESSAGE_LOADS):
        if flits != 20 or load not in VIDEO_LOADS:
            yield Point(sized(flits), 100, load)
    yield from (
        Point(case, 100, load) for case, load in product((WORMS, CIRCUITS), SLOW_LINK_LOADS)
    )


def tables(point: Point, shrink: int) -> dict[str, Any]:
    is_slow = point.case in (WORMS, CIRCUITS)
    megabits = 100 if is_slow else 400
    vcs = 24 if is_slow else int(point.case[0]) if point.case in FEWER_VCS else 16
    video_vcs = round(vcs * point.video / 100)
    jobs = {"video": _video(point, shrink, megabits, vcs)}
    if point.video < 100:
        jobs[BEST_EFFORT] = {
            "class": BEST_EFFORT,
            "arrivals": "constant",
            "load": point.load - point.load * point.video / 100,
            "message": "80B",
            "include_self": True,
        }
    switch: dict[str, Any] = {
        "kind": "pcs" if point.case == CIRCUITS else "mediaworm",
        "vcs": [video_vcs, vcs - video_vcs][: len(jobs)],
        "crossbar": "full" if "full" in point.case else "multiplexed",
        # The paper has Virtual Clock in the router alone, and leaves NICs to future work.
        "nic_multiplexer": "fifo",
    }
    topology: dict[str, Any] = {"kind": "single_switch", "hosts": 8}
    if point.case in (MESH, LARGE_MESH):
        topology = {"kind": "fat_mesh", "shape": [int(point.case[0])] * 2}
        switch["vc_choice"] = "drawn"
    frames = {LARGE_MESH: 1, MESH: 4}.get(point.case, 8)
    return {
        "classes": list(jobs),
        "run": {
            "warmup": f"{(2000 * FRAME_MS + 1000) / shrink}us",
            "duration": f"{1000 * FRAME_MS * frames / shrink}us",
        },
        "topology": topology,
        "links": {"bandwidth": f"{megabits}Mb/s", "latency": "80ns"},
        "switch": switch,
        "arbiter": {"kind": "fifo" if point.case == FIFO else "virtual_clock"},
        "job": jobs,
    }


def _video(point: Point, shrink: int, megabits: int, vcs: int) -> dict[str, Any]:
    """The load counts streams of 4 Mb/s, as in Table 3. A worm's header flits come on top."""
    most_streams = megabits // _STREAM_MBPS
    streams = round(point.load * point.video / 100 * most_streams)
    flits = int(point.case.split()[0]) if point.case.endswith(" flits") else 20
    frame = round(_FRAME_BYTES / shrink)
    job = {
        "kind": "video",
        "streams": streams,
        "frame": f"{frame}B",
        "frame_interval": f"{1000 * FRAME_MS / shrink}us",
        "message_flits": flits,
        "most_incoming": most_streams,
        # The paper draws a destination from all nodes.
        "include_self": True,
    }
    job |= {"encoding": "cbr"} if point.case == CBR else {"frame_deviation": f"{frame // 5}B"}
    return job if point.case == CIRCUITS else job | {"streams_per_vc": most_streams // vcs}
