"""The summary and the tables of a script that ran with swapped routers.

The switches see packets and not messages, and classes and not jobs. So latencies are those of
packets, and each class also stands as a job of its name.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lanner._base.engine import version
from lanner._base.errors import EngineError, InputError, counted
from lanner._base.units import rounded_time
from lanner._launch.netlist import Workspace
from lanner._report.result import Result
from lanner._results.data import FORMAT
from lanner._results.endpoints import RAN_DRY
from lanner._results.files import OPTIONAL_TABLES
from lanner._results.latency import Latencies
from lanner._sst.graph import RAW_FOLDER
from lanner._sst.swap_records import SwapRecords
from lanner._tools.swap_traffic import SwapTraffic

_WHAT_IS_MEASURED = (
    "The switches measured this run, so each packet counts as a message and each class as a job. "
    "Latency runs from a packet's leaving its NIC to the arrival of its last byte. Waits inside "
    "the endpoints are not seen: offered is what they injected, and saturation is not judged."
)
_MOST_NAMED = 5
_NOTICEABLE_CABLE = 0.02
_STALL_TIMEOUT = 10**9
"""In picoseconds: so long after any credit is due may switches hold packets without moving any."""
_COLUMNS = {
    "ports": "node port peer peer_port link packets bytes utilisation without_credit pauses "
    "overloaded",
    "timeline": "job class start_ns end_ns offered accepted bytes messages latency_mean_ns",
    "latency": "job class latency_ns messages",
    "undelivered": OPTIONAL_TABLES["undelivered"],
    "ranks": "job rank host finish_ns",
}


def latest_swap_in(folder: Path) -> Result | None:
    """None unless the last SST script that recorded into `folder` called swap_routers."""
    records, other = SwapRecords(folder), Workspace(folder / RAW_FOLDER).manifest_path
    if not records.manifest_path.exists():
        return None
    if other.exists() and other.stat().st_mtime > records.manifest_path.stat().st_mtime:
        return None
    return swap_result(records)


def swap_result(records: SwapRecords) -> Result:
    traffic = SwapTraffic(records.switches())
    peers = {link.fields["peer"] for link in traffic.links if not link.fields["to_nic"]}
    if not traffic.switches or {peer for peer in peers if peer >= 0} - set(traffic.switches):
        raise InputError(
            f"{records.folder}: lacks the records of some switches; run the SST script to its end, "
            "with a folder that all ranks see"
        )
    if min(peers, default=0) < 0:
        raise InputError(
            "--out: some routers are neither hr_routers nor Lanner's, so their traffic cannot be "
            "measured; run without it"
        )
    run = _SwapRun(traffic)
    rows = {
        "ports": run.ports(),
        "timeline": run.timeline(),
        "latency": run.histogram(of_ages=False),
        "undelivered": run.histogram(of_ages=True),
        "ranks": iter(()),
    }
    tables = {name: pd.DataFrame(rows[name], columns=_COLUMNS[name].split()) for name in rows}
    return Result(run.summary(records.manifest()), tables)


class _SwapRun:
    def __init__(self, traffic: SwapTraffic) -> None:
        self.traffic = traffic
        self.time_bins = traffic.time_bins()
        self.end = self.time_bins.end
        self.classes = dict(sorted(traffic.classes.items()))
        self.hosts = [link.fields for link in traffic.links if link.fields["to_nic"]]
        self.senders = {
            level: [host for host in self.hosts if host["received_classes"] >> level & 1]
            for level in self.classes
        }
        self.bandwidth = {
            level: sum(host["bandwidth"] for host in hosts) for level, hosts in self.senders.items()
        }

    def summary(self, given: Mapping[str, Any]) -> dict[str, Any]:
        traffic = self.traffic
        total = sum((each.total() for each in self.classes.values()), Counter[str]())
        in_flight = total["injected"] - total["delivered"]
        if in_flight < sum(traffic.held.values()):
            raise EngineError(f"packets were doubled, which is a bug in Lanner: {dict(total)}")
        figures = {each.name: self._figures(level) for level, each in self.classes.items()}
        round_trip = 2 * max((link.fields["latency"] for link in traffic.links), default=0)
        credit_due = traffic.last_activity + round_trip
        is_silent = bool(traffic.held) and self.end - credit_due > _STALL_TIMEOUT
        is_stuck = (traffic.ran_dry or is_silent) and in_flight > 0
        return {
            "format": FORMAT,
            "version": version(),
            "engine": "sst",
            "seed": None,
            "status": "stalled" if is_stuck else "ok",
            "diagnosis": [self._explain_stall() if is_stuck else _WHAT_IS_MEASURED],
            "warnings": [*traffic.warnings, *self._warnings(total["injected"], in_flight)],
            "advice": [],
            "fingerprint": f"{traffic.fingerprint % 2**64:016x}",
            "end_ns": self.end / 1000,
            "window_ns": self.end / 1000,
            "topology": {"hosts": len(self.hosts), "switches": len(traffic.switches)},
            "packets": {
                "injected": total["injected"],
                "delivered": total["delivered"],
                "dropped": 0,
                "in_flight": in_flight,
                "hops": sum(link.fields["packets"] for link in traffic.links),
            },
            "counters": {},
            "classes": figures,
            "jobs": {name: {"class": name, **each} for name, each in figures.items()},
            "experiment": {
                "classes": list(figures),
                "topology": {"kind": "Merlin network"},
                "job": {name: {"kind": "endpoints", "class": name} for name in figures},
                "switch": given["switch"],
                "arbiter": {**given["arbiter"], "kind": " or ".join(sorted(traffic.arbiters))},
            },
        }

    def _explain_stall(self) -> str:
        held = self.traffic.held
        named = ", ".join(list(held)[:_MOST_NAMED]) + ", ..." * (len(held) > _MOST_NAMED)
        silence = f"Nothing moved after {rounded_time(self.traffic.last_activity)},"
        return (
            f"{'SST ran out of events' if self.traffic.ran_dry else silence} with "
            f"{counted(sum(held.values()), 'packet')} in {named}. "
            "Either the routing deadlocks, or an endpoint has stopped reading."
        )

    def _warnings(self, injected: int, in_flight: int) -> Iterator[str]:
        if injected == 0:
            yield "no packet entered the network"
        if self.traffic.ran_dry and in_flight == 0:
            yield RAN_DRY
        cable = max((host["latency"] for host in self.hosts), default=0)
        if injected and cable > _NOTICEABLE_CABLE * self.end:
            yield (
                f"a host's cable takes {cable / self.end:.0%} of the run, and the switches do not "
                "see what is still on it, so offered and accepted are below the rates of a long run"
            )
        if in_flight > 0:
            yield (
                f"the run ended with {counted(in_flight, 'packet')} on the way; the bounds count "
                "those in switches at their age, and those on links at zero"
            )

    def _figures(self, level: int) -> dict[str, Any]:
        traffic = self.classes[level]
        total = traffic.total()
        undelivered = total["injected"] - total["delivered"]
        bound = traffic.latencies.joined(traffic.ages)
        if on_links := undelivered - traffic.ages.counts.total():
            bound.add(Latencies(Counter({0: on_links}), least=0))
        return {
            "senders": len(self.senders[level]),
            "offered": self._share(level, total["injected_bytes"], self.end),
            "accepted": self._share(level, total["delivered_bytes"], self.end),
            "accepted_gbps": total["delivered_bytes"] * 8000 / self.end,
            "latency_ns": traffic.latencies.figures_ns(),
            "latency_bound_ns": bound.figures_ns(),
            "messages": total["delivered"],
            "undelivered": undelivered,
            "bytes": total["delivered_bytes"],
            "saturated": False,
        }

    def _share(self, level: int, size: int, time: int) -> float:
        """Of what the links of the class's senders carry in that time."""
        return 8e12 * size / (self.bandwidth[level] * time) if size else 0.0

    def ports(self) -> Iterator[tuple[Any, ...]]:
        for name, group, link in self.traffic.links:
            switch, port = f"switch {name}", link["port"]
            if link["to_nic"]:
                peer, kind = f"host {link['peer']}", "host"
                # Only the NIC knows how long it lacked credit.
                use = min(1, link["received_busy"] / self.end), math.nan
                sent = link["received_packets"], link["received_bytes"]
                yield peer, 0, switch, port, kind, *sent, *use, 0, False
            else:
                peer = f"switch {self.traffic.switches[link['peer']]}"
                kind = "global" if group == "global" else "local"
            use = min(1, link["busy"] / self.end), link["without_credit"] / self.end
            sent = link["packets"], link["bytes"]
            yield switch, port, peer, link["peer_port"], kind, *sent, *use, 0, False

    def timeline(self) -> Iterator[tuple[Any, ...]]:
        for level, traffic in self.classes.items():
            bins: defaultdict[int, Counter[str]] = defaultdict(Counter)
            for start, sums in traffic.bins.items():
                bins[self.time_bins.index_of(start)].update(sums)
            for index, (start, end) in enumerate(self.time_bins):
                sums = bins[index]
                yield (
                    *(traffic.name, traffic.name, start / 1000, end / 1000),
                    self._share(level, sums["injected_bytes"], end - start),
                    self._share(level, sums["delivered_bytes"], end - start),
                    *(sums["delivered_bytes"], sums["delivered"]),
                    sums["latency_sum"] / (sums["delivered"] or math.nan) / 1000,
                )

    def histogram(self, of_ages: bool) -> Iterator[tuple[Any, ...]]:
        for traffic in self.classes.values():
            for time, count in (traffic.ages if of_ages else traffic.latencies).buckets():
                yield traffic.name, traffic.name, time / 1000, count
