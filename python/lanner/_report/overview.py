"""A summary's main figures as text, for the terminal and for the report."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from lanner._base.errors import counted
from lanner._base.units import rounded_time
from lanner._report.gpcnet import gpcnet_tables
from lanner._report.programs import notes_on_hosts, program_tables
from lanner._results.bounds import NOTE, LowerBound, is_bounded, latency_of, network_latency_of
from lanner._results.metrics import SECTIONS

Table = tuple[list[str], list[list[str]]]
"""Headers and rows."""

OWN_RATE_NOTE = (
    "Own Gb/s is a finite job's rate from its start to its finish; the others are over the window."
)


def duration(nanoseconds: float | None) -> str:
    if nanoseconds is None or math.isnan(nanoseconds):
        return "-"
    return "≥" * isinstance(nanoseconds, LowerBound) + rounded_time(nanoseconds * 1000)


def gigabits(rate: float | None) -> str:
    if rate is None or math.isnan(rate):
        return ""
    return f"{rate:,.0f}" if rate >= 1000 else f"{rate:.4g}" if rate >= 0.01 else f"{rate:.2g}"


def network(summary: Mapping[str, Any]) -> str:
    tables, counts = summary["experiment"], summary["topology"]
    kind, switches = tables["topology"]["kind"], counts["switches"]
    shape = "fabric" if kind == "file" else kind.replace("_", " ")
    hardware = f"{switches:,} {tables['switch']['kind']} switch{'es' * (switches != 1)}"
    return (
        f"{counted(counts['hosts'], 'host')} on {f'a {shape} of ' * (switches != 1)}{hardware}, "
        f"with the {tables['arbiter']['kind']} arbiter"
    )


def totals(summary: Mapping[str, Any]) -> str:
    return (
        f"{counted(summary['packets']['delivered'], 'packet')} delivered in "
        f"{duration(summary['end_ns'])}, fingerprint {summary['fingerprint']}"
    )


def delays_table(delays: pd.DataFrame, summary: Mapping[str, Any]) -> Table:
    def cells(job: str, entry: Mapping[str, Any]) -> list[str]:
        left_out = f"without {entry['undelivered']:,} undelivered" if is_bounded(entry) else ""
        parts = [f"{duration(time)} ({time / sum(times[job]):.0%})" for time in times.get(job, ())]
        return [job, *(parts or ["-"] * 3), left_out]

    means = delays[["nic_ns", "switches_ns", "wire_ns"]].to_numpy().tolist()
    times = dict(zip(delays["job"], means, strict=True))
    rows = [cells(job, entry) for job, entry in summary["jobs"].items()]
    return ["job", "waiting in the NIC", "waiting in switches", "on the wire", ""], rows


def plugins(summary: Mapping[str, Any]) -> Iterator[str]:
    """A sentence for each plug-in. Results of the first release list none."""
    for plugin in summary.get("plugins", ()):
        yield f"With the plug-in {plugin['name']} (SHA-256 {plugin['sha256']})."


def tables(summary: Mapping[str, Any]) -> Iterator[Table]:
    """The first column holds names."""
    for section, noun in SECTIONS.items():
        if entries := summary.get(section):
            yield _traffic(noun, entries)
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
            duration(each["latency_ns"]["min"]),
            *(duration(latency_of(each, figure)) for figure in ("mean", "max")),
        ]
        for job, entry in summary["jobs"].items()
        for name, each in entry.get("collectives", {}).items()
    ]
    if collectives:
        yield ["collective", "calls", "least latency", "mean", "max"], collectives
    yield from program_tables(summary)
    yield from gpcnet_tables(summary)


def notes(summary: Mapping[str, Any]) -> Iterator[str]:
    """What the tables need explained."""
    if any("≥" in cell for _, rows in tables(summary) for row in rows for cell in row[1:]):
        yield NOTE
    if any(job.get("own_gbps") is not None for job in summary["jobs"].values()):
        yield OWN_RATE_NOTE
    yield from notes_on_hosts(summary)
    if summary["experiment"].get("external"):
        yield "These figures leave out SST's endpoints, which count only in the links and the hops."


def _traffic(noun: str, entries: Mapping[str, Mapping[str, Any]]) -> Table:
    """A column that says nothing of any row is left out."""
    rows = [_cells(entry) for entry in entries.values()]
    shown = [key for key in rows[0] if not key or any(row[key] for row in rows)]
    cells = [[name, *(row[key] for key in shown)] for name, row in zip(entries, rows, strict=True)]
    return [noun, *shown], cells


def _cells(entry: Mapping[str, Any]) -> dict[str, str]:
    mean, p99, most = (latency_of(entry, figure) for figure in ("mean", "p99", "max"))
    in_network = network_latency_of(entry, "mean")
    flags = ["starved"] if entry.get("starved") else ["saturated"] * entry["saturated"]
    flags += ["unfinished"] * entry.get("unfinished", False)
    if entry.get("finish_ns") is not None:
        flags = [f"done at {duration(entry['finish_ns'])}"]
    return {
        "offered": f"{entry['offered']:.4f}",
        "accepted": f"{entry['accepted']:.4f}",
        "Gb/s": gigabits(entry["accepted_gbps"]),
        "own Gb/s": gigabits(entry.get("own_gbps")),
        "mean latency": duration(mean),
        "p99": duration(p99),
        "max": duration(most),
        "mean in network": duration(in_network) if "network_latency_ns" in entry else "",
        "misrouted": f"{entry['misrouted']:.1%}" if entry.get("misrouted") else "",
        "undelivered": f"{entry['undelivered']:,}" if is_bounded(entry) else "",
        "suppressed": f"{entry['suppressed']:,}" if entry.get("suppressed") else "",
        "lost": f"{entry['lost_messages']:,}" if entry.get("lost_messages") else "",
        "": ", ".join(flags),
    }
