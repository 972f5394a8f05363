"""The paper's sections V and VI: its network, its switches and its three experiments."""

from pathlib import Path
from typing import Any, NamedTuple

from lanner._base.errors import InputError
from lanner._traces.locate import ARCHIVES

# Hosts and global links of each switch.
SIZES = {"paper": 5, "quick": 2}
BASELINE = "baseline"
CAPACITIES = {BASELINE: None, "100%": 1.0, "50%": 0.5, "25%": 0.25}
CONGESTION_SWITCHES = (BASELINE, "100%", "50%")
LOADS = (0.4, 0.7, 1.0)
BURSTS = (1, 8, 64, 256, 512)
VICTIM_LOAD = 0.4
PACKET_BYTES = 240
ONSET_US = 20
# When the senders of the paper's Figure 8 slow down.
SLOWING_US = 32
UNIFORM, CALM, BURSTY = "uniform", "calm", "bursts"
# The paper's "48 source endpoints sending traffic to 12 destinations" can be read in two ways.
TEAMS, ALL_TO_ALL = "hot spots", "hot spots, all to all"
# With par's defaults, saturated uniform traffic takes detours and falls to 0.8.
ROUTING = {"kind": "par", "local_detours": True, "threshold_share": 0.5, "bias": 8}
SWITCH = {
    "kind": "tiled",
    "output_queues": "shared",
    "least_reserve": "flit",
    "pool_share": {"local": 0.85},
}

# Table II's patterns and ranks. The sizes of their messages are ours.
PROGRAMS: dict[str, dict[str, Any]] = {
    "BIGFFT": {"kind": "fft", "ranks": 1024, "points": 160, "iterations": 1},
    "AMG": {"kind": "multigrid", "ranks": 1728, "cells": 8, "iterations": 2},
    "MultiGrid": {"kind": "multigrid", "ranks": 1000, "cells": 16, "iterations": 2},
    "Fill Boundary": {"kind": "halo3d", "ranks": 1000, "cells": 64, "iterations": 1},
    "AMR": {"kind": "multigrid", "ranks": 1728, "cells": 16, "iterations": 1},
    "MiniFE": {"kind": "conjugate_gradient", "ranks": 1152, "cells": 16, "iterations": 2},
}


class Point(NamedTuple):
    test: str
    switch: str
    level: float
    """The load, or the packets in a burst."""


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
    run = {"warmup": "30us" if load > 0.8 else "8us", "duration": "6us", "bin": "1us"}
    return _network(size, switch, "retransmission") | {"run": run, "job": {"all": _packets(load)}}


def application(size: int, switch: str, job: dict[str, Any]) -> dict[str, Any]:
    return _network(size, switch, "retransmission") | {"job": {"all": job}}


def hot_spots(size: int, point: Point) -> dict[str, Any]:
    """At the paper's size 12 targets have 48 senders, which keep to one target or send to all."""
    spots = max(2, round(12 * hosts(size) / hosts(SIZES["paper"])))
    chosen = [hosts(size) * each // (5 * spots) for each in range(5 * spots)]
    targets = chosen[::5]
    aggressor = _packets(point.level) | {
        "hosts": [host for host in chosen if host not in targets],
        "targets": targets,
        "pattern": "uniform" if point.test == ALL_TO_ALL else "fixed",
        "arrivals": "constant",
        "start": f"{ONSET_US}us",
    }
    run = {"warmup": "10us", "duration": "110us", "bin": "2us"}
    victims = sorted(set(range(hosts(size))) - set(chosen))
    tables = _congested(size, point.switch, run, aggressor, {"hosts": victims})
    if point.test == ALL_TO_ALL:
        # The paper's send queues have no bound, so one closed window holds up no other.
        tables["nic"]["open_messages"] = 4096
    return tables


def bursts(size: int, switch: str, packets: int) -> dict[str, Any]:
    aggressor = {"load": 1.0, "message": f"{packets * PACKET_BYTES}B", "arrivals": "constant"}
    # With its ACKs, a smooth aggressor overloads its links by 4%, which fills the buffers slowly.
    # Beside bursts of 8, and of 64 without a stash, the victim's rate swings and must average out.
    window = "640us" if (packets, switch) == (64, BASELINE) else "160us" if packets == 8 else "80us"
    run = {"warmup": "120us", "duration": window, "bin": "2us"}
    half = {"size": hosts(size) // 2}
    tables = _congested(size, switch, run, aggressor | half | {"placement": "random"}, half)
    # Section VI-B has a message's packets leave one after the other.
    tables["nic"]["open_messages"] = 1
    return tables


def _congested(
    size: int, switch: str, run: dict[str, str], aggressor: dict[str, Any], victims: dict[str, Any]
) -> dict[str, Any]:
    tables = _network(size, switch, "congestion")
    tables["nic"]["ecn"] = {"react": True}
    tables["switch"]["ecn_basis"] = "buffer"
    jobs = {"aggressor": aggressor, "victim": _packets(VICTIM_LOAD) | victims}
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
        "switch": SWITCH | {"stash": stash},
        "nic": {"mtu": f"{PACKET_BYTES}B", "acknowledge": True, "send_queues": "destination"},
    }
