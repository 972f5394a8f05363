"""Traced packets in the Trace Event format, which Perfetto and chrome://tracing open."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd


def write_perfetto(hops: pd.DataFrame, path: Path) -> None:
    """A job is a process, and each of its packets a thread with a slice for each node and link."""
    head = {"otherData": {"generator": "Lanner"}, "displayTimeUnit": "ns"}
    path.write_text(json.dumps(head | {"traceEvents": list(_events(hops))}) + "\n")


def _events(hops: pd.DataFrame) -> Iterator[dict[str, Any]]:
    processes = {job: number for number, job in enumerate(hops["job"].unique(), 1)}
    for job, process in processes.items():
        yield {"ph": "M", "name": "process_name", "pid": process, "args": {"name": f"job {job}"}}
    packets = groupby(hops.to_dict("records"), key=lambda hop: (hop["job"], hop["packet"]))
    for thread, ((job, packet), group) in enumerate(packets, len(processes) + 1):
        path, ids = list(group), {"pid": processes[job], "tid": thread}
        name = f"packet {packet}: {path[0]['source']} to {path[0]['destination']}"
        yield {"ph": "M", "name": "thread_name", **ids, "args": {"name": name}}
        for before, hop in zip([path[0], *path], path, strict=False):
            is_resent = hop.get("attempt") != before.get("attempt")
            place = f"NACK and resend from {hop['node']}" if is_resent else hop["node"]
            details = {key: hop[key] for key in ("port", "lane", "waited_ns")}
            # At its destination, a packet counts when its tail arrives.
            is_last = hop is path[-1] and hop["peer"] == hop["destination"]
            arrives = hop["tail_ns" if is_last else "departed_ns"] + hop["cable_ns"]
            yield ids | _slice(place, hop["arrived_ns"], hop["departed_ns"], details)
            yield ids | _slice("link", hop["departed_ns"], arrives, {"to": hop["peer"]})


def _slice(name: str, start_ns: float, end_ns: float, details: dict[str, Any]) -> dict[str, Any]:
    # Whole nanoseconds, as viewers keep no more, and slices must not overlap by rounding.
    start, end = round(start_ns), round(end_ns)
    return {
        "ph": "X",
        "name": name,
        "ts": start / 1000,
        "dur": (end - start) / 1000,
        "args": details,
    }
