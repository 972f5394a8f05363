"""The paper's sections V and VI: its network, its switches and its three experiments."""

from pathlib import Path
from typing import Any

from lanner._errors import InputError
from lanner._traces import ARCHIVES

# Hosts and global links of each switch.
SIZES = {"paper": 5, "quick": 2}
BASELINE = "baseline"
CAPACITIES = {BASELINE: None, "100%": 1.0, "50%": 0.5, "25%": 0.25}
LOADS = (0.4, 0.7, 1.0)
BURSTS = (1, 8, 64, 256, 512)
VICTIM_LOAD = 0.4
PACKET_BYTES = 240
ONSET_US = 20
# With par's defaults, saturated uniform traffic takes detours and falls to 0.8.
ROUTING = {"kind": "par", "local_detours": True, "threshold": 10, "bias": 8}

# Table II's patterns and ranks. The sizes of their messages are ours.
PROGRAMS: dict[str, dict[str, Any]] = {
    "BIGFFT": {"kind": "fft", "ranks": 1024, "points": 160, "iterations": 1},
    "AMG": {"kind": "multigrid", "ranks": 1728, "cells": 8, "iterations": 2},
    "MultiGrid": {"kind": "multigrid", "ranks": 1000, "cells": 16, "iterations": 2},
    "Fill Boundary": {"kind": "halo3d", "ranks": 1000, "cells": 64, "iterations": 1},
    "AMR": {"kind": "multigrid", "ranks": 1728, "cells": 16, "iterations": 1},
    "MiniFE": {"kind": "conjugate_gradient", "ranks": 1152, "cells": 16, "iterations": 2},
}


def hosts(size: int) -> int:
    per_group = size * (2 * size + 1)
    return per_group * (per_group + 1)


def applications(size: int, traces: Path | None) -> dict[str, dict[str, Any]]:
    """Jobs by their labels: the traces in a folder, or else generated programs."""
    if traces is None:
        return {f"{name} (generated)": _scaled(job, size) for name, job in PROGRAMS.items()}
    found = sorted(
        each for each in traces.glob("[!.]*") if each.is_dir() or each.name.endswith(ARCHIVES)
    )
    if not found:
        raise InputError(
            f"--traces: {traces} holds no trace; put a folder or an archive of each there"
        )
    return {
        each.name: {"kind": "trace", "path": str(each.absolute()), "compute": False}
        for each in found
    }


def _scaled(job: dict[str, Any], size: int) -> dict[str, Any]:
    if size == SIZES["paper"]:
        return job
    return job | {"ranks": 64} | ({"points": 64} if "points" in job else {})


def uniform(size: int, switch: str, load: float) -> dict[str, Any]:
    run = {"warmup": "12us" if load > 0.5 else "4us", "duration": "6us"}
    return _network(size, switch, "retransmission") | {"run": run, "job": {"all": _packets(load)}}


def application(size: int, switch: str, job: dict[str, Any]) -> dict[str, Any]:
    return _network(size, switch, "retransmission") | {"job": {"all": job}}


def hot_spots(size: int, switch: str, load: float) -> dict[str, Any]:
    """Twelve spots at the paper's size, each of four senders and their target."""
    spots = max(1, round(12 * hosts(size) / hosts(SIZES["paper"])))
    aggressor = {"pattern": "incast", "fan_in": 4, "start": f"{ONSET_US}us", "arrivals": "constant"}
    run = {"warmup": "10us", "duration": "90us", "bin": "2us"}
    return _congested(size, switch, run, 5 * spots, _packets(load) | aggressor)


def bursts(size: int, switch: str, packets: int) -> dict[str, Any]:
    aggressor = {"load": 1.0, "message": f"{packets * PACKET_BYTES}B", "arrivals": "constant"}
    run = {
        "warmup": "30us" if packets > 8 else "10us",
        "duration": "30us" if packets > 8 else "10us",
    }
    return _congested(size, switch, run, hosts(size) // 2, aggressor)


def _congested(
    size: int, switch: str, run: dict[str, str], taken: int, aggressor: dict[str, Any]
) -> dict[str, Any]:
    tables = _network(size, switch, "congestion")
    tables["nic"]["ecn"] = {"react": True}
    jobs = {
        "aggressor": aggressor | {"size": taken, "placement": "random"},
        "victim": _packets(VICTIM_LOAD) | {"size": hosts(size) - taken},
    }
    return tables | {"run": run, "job": jobs}


def _packets(load: float) -> dict[str, Any]:
    return {"load": load, "message": f"{PACKET_BYTES}B"}


def _network(size: int, switch: str, use: str) -> dict[str, Any]:
    stash = {} if switch == BASELINE else {"use": use, "capacity": CAPACITIES[switch]}
    latencies = {"host": "5ns", "local": "40ns", "global": "500ns"}
    return {
        "topology": {
            "kind": "dragonfly",
            "hosts_per_switch": size,
            "switches_per_group": 2 * size + 1,
            "global_links_per_switch": size,
        },
        "links": {"bandwidth": "10GB/s", **{k: {"latency": v} for k, v in latencies.items()}},
        "routing": ROUTING,
        "switch": {"kind": "tiled", "stash": stash},
        "nic": {"mtu": f"{PACKET_BYTES}B", "acknowledge": True, "send_queues": "destination"},
    }
