"""A summary's main figures as text, for the terminal and for the report."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from lanner._units import rounded_time

_SECTIONS = {
    "classes": "class",
    "traffic_classes": "traffic class",
    "vfabrics": "vFabric",
    "jobs": "job",
}


def duration(nanoseconds: float | None) -> str:
    return (
        "-" if nanoseconds is None or math.isnan(nanoseconds) else rounded_time(nanoseconds * 1000)
    )


def totals(summary: Mapping[str, Any]) -> str:
    return (
        f"{summary['packets']['delivered']:,} packets delivered in {duration(summary['end_ns'])}, "
        f"fingerprint {summary['fingerprint']}"
    )


def tables(summary: Mapping[str, Any]) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Headers and rows. The first column holds names."""
    detours = any(job.get("misrouted") for job in summary["jobs"].values())
    for section, noun in _SECTIONS.items():
        if entries := summary.get(section):
            headers = [noun, "offered", "accepted", "mean latency", "p99", "max"]
            rows = [[name, *_cells(entry, detours)] for name, entry in entries.items()]
            yield [*headers, *["misrouted"] * detours, ""], rows
    videos = [
        [
            name,
            *("-" if ms is None else f"{ms:.4g} ms" for ms in entry["frame_interval_ms"].values()),
            *(f"{count:,}" for count in entry["connections"].values()),
        ]
        for name, entry in summary["jobs"].items()
        if "connections" in entry
    ]
    if videos:
        counts = ["attempted", "established", "dropped", "refused"]
        yield ["video", "frame interval", "deviation", *counts], videos
    if counters := summary.get("counters"):
        yield ["counter", "whole run"], [[name, f"{n:,}"] for name, n in counters.items()]
    collectives = [
        [
            f"{job}: {name}",
            f"{each['calls']:,}",
            *(duration(each["latency_ns"][key]) for key in ("min", "mean", "max")),
        ]
        for job, entry in summary["jobs"].items()
        for name, each in entry.get("collectives", {}).items()
    ]
    if collectives:
        yield ["collective", "calls", "least latency", "mean", "max"], collectives


def _cells(entry: Mapping[str, Any], detours: bool) -> list[str]:
    latencies = (duration(entry["latency_ns"][name]) for name in ("mean", "p99", "max"))
    outcome = "saturated" if entry["saturated"] else ""
    if entry.get("finish_ns") is not None:
        outcome = f"done at {duration(entry['finish_ns'])}"
    misrouted = [f"{entry['misrouted']:.1%}"] if detours else []
    return [f"{entry['offered']:.4f}", f"{entry['accepted']:.4f}", *latencies, *misrouted, outcome]
