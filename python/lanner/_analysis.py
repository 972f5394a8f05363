"""Turns merged records into the summary and the tables of a result."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lanner import _counters, _diagnosis
from lanner._catalogue import version
from lanner._declarations import LINK_KINDS
from lanner._errors import EngineError, show
from lanner._records import Bin, Records, Tally
from lanner._result import FORMAT, OPTIONAL_TABLES, Result
from lanner._setup import Setup


@dataclass(frozen=True)
class Traffic:
    """A job, or several together."""

    tally: Tally
    senders: Collection[int]


class Analysis:
    def __init__(self, setup: Setup, records: Records, with_endpoints: bool) -> None:
        self.setup, self.records = setup, records
        self.ended_by_jobs = setup.time("duration") == 0 and not with_endpoints
        self.jobs = {
            job.name: Traffic(records.jobs[number], set(job.hosts) - records.silent_hosts[number])
            for number, job in enumerate(setup.jobs)
        }
        tallies = records.jobs.values()
        self.end = records.end
        if self.ended_by_jobs and all(tally.finished for tally in tallies):
            self.end = max(tally.last_delivery for tally in tallies)
        self.window = max(0, self.end - setup.time("warmup"))
        self.bin_width = _counters.bin_width(setup.time("bin"), setup.time("most_bins"), self.end)
        self.saturated = {name: self._saturated(name) for name in self.jobs}

    def result(self, engine: str, warnings: list[str]) -> Result:
        total = _combined(Traffic(tally, ()) for tally in self.records.jobs.values()).tally
        classes = [*self.setup.classes, _counters.CONTROL]
        counted = _counters.by_class(self.records, classes)
        counters = sum(map(Counter, counted.values()), Counter[str]())
        summary = {
            "format": FORMAT,
            "version": version(),
            "engine": engine,
            "seed": self.setup.filled["seed"],
            **self._verdict(),
            "warnings": [*warnings, *self._late_warnings(total)],
            "advice": list(_counters.advice(counted)),
            "fingerprint": f"{total.sums['fingerprint'] % 2**64:016x}",
            "end_ns": self.end / 1000,
            "window_ns": self.window / 1000,
            "topology": self.setup.topology.counts(),
            "packets": self._packets(total, counters["overflows"]),
            **self._stash(),
            "counters": dict(sorted(counters.items())),
            "classes": {
                name: figures | {"counters": counted[name]}
                for name, figures in self._by_class({n: [n] for n in self.setup.classes}).items()
            },
            "traffic_classes": self._by_class(self.setup.filled["traffic_classes"]),
            "vfabrics": self._by_vfabric(),
            "jobs": {
                job.name: self._job_figures(number) for number, job in enumerate(self.setup.jobs)
            },
            "experiment": self.setup.filled,
        }
        return Result(
            summary,
            {
                "ports": self._ports(),
                "timeline": self._timeline(),
                "latency": self._latency(),
                "ranks": self._ranks(),
                "counters": _counters.over_time(self.records, classes, self.bin_width, self.end),
                "stalls": self._stalls(),
                "streams": self._streams(),
                "gauges": self._gauges(),
            },
        )

    def _verdict(self) -> dict[str, Any]:
        if cycle := _diagnosis.find_deadlock(self.records):
            return {
                "status": "deadlock",
                "diagnosis": _diagnosis.explain_deadlock(cycle, self.setup),
            }
        unfinished = any(
            tally.finite and not tally.finished for tally in self.records.jobs.values()
        )
        if unfinished and self.ended_by_jobs:
            return {
                "status": "stalled",
                "diagnosis": _diagnosis.explain_stall(self.records, self.setup),
            }
        return {
            "status": "saturated" if any(self.saturated.values()) else "ok",
            "diagnosis": [],
        }

    def _saturated(self, name: str) -> bool:
        tally, job = self.jobs[name].tally, self.setup.filled["job"][name]
        if tally.finished or not tally.sums["offered_messages"]:
            return False
        message = sum(each.offered_bytes for each in tally.bins) / tally.sums["offered_messages"]
        burst = job["burst"] if job.get("arrivals") == "burst" else 1
        return _diagnosis.backlog_keeps_growing(
            self._bins(tally), self.setup.time("warmup"), message * burst
        )

    def _packets(self, total: Tally, overflows: int) -> dict[str, int]:
        ports = self.records.ports
        packets = {
            "injected": total.sums["injected"],
            "delivered": total.sums["delivered"],
            "dropped": total.sums["dropped"] + overflows,
            "in_flight": self.records.in_flight,
            "hops": int(ports["run_packets"][ports["node"] < self.setup.topology.switches].sum()),
        }
        if packets["injected"] != packets["delivered"] + packets["dropped"] + packets["in_flight"]:
            raise EngineError(f"packets were lost or doubled, which is a bug in Lanner: {packets}")
        return packets

    def _stash(self) -> dict[str, Any]:
        if not self.records.stashes:
            return {}
        capacities, held = zip(*self.records.stashes, strict=True)
        return {"stash": {"bytes_per_switch": max(capacities), "held_bytes": sum(held)}}

    def _rate(self, size: int, time: int, traffic: Traffic) -> float:
        capacity = self.setup.host_bandwidth(traffic.senders) * time
        return size * 8 * 10**12 / capacity if capacity else 0.0

    def _figures(self, traffic: Traffic) -> dict[str, Any]:
        sums = traffic.tally.sums
        return {
            "senders": len(traffic.senders),
            "offered": self._rate(sums["offered_bytes"], self.window, traffic),
            "accepted": self._rate(sums["accepted_bytes"], self.window, traffic),
            "accepted_gbps": sums["accepted_bytes"] * 8000 / self.window if self.window else 0.0,
            "latency_ns": traffic.tally.latencies.figures_ns(),
            "misrouted": sums["misrouted"] / max(1, sums["accepted_packets"]),
            "messages": sums["messages"],
            "lost_messages": sums["lost_messages"],
            "bytes": sums["bytes"],
            "collective_messages": sums["collective_messages"],
            "collective_bytes": sums["collective_bytes"],
        }

    def _by_class(self, groups: Mapping[str, Collection[str]]) -> dict[str, Any]:
        jobs, classes = self.setup.jobs, self.setup.classes
        return {
            group: self._together(
                [
                    (jobs[job].name, Traffic(tally, self.jobs[jobs[job].name].senders))
                    for (job, level), tally in self.records.accounts.items()
                    if classes[level] in members
                ]
            )
            for group, members in groups.items()
        }

    def _by_vfabric(self) -> dict[str, Any]:
        tables = self.setup.filled["job"]
        return {
            name: self._together(
                [pair for pair in self.jobs.items() if tables[pair[0]].get("vfabric") == name]
            )
            for name in self.setup.vfabrics
        }

    def _together(self, parts: Sequence[tuple[str, Traffic]]) -> dict[str, Any]:
        """Each part comes with the name of its job."""
        figures = self._figures(_combined(traffic for _, traffic in parts))
        return figures | {"saturated": any(self.saturated[job] for job, _ in parts)}

    def _job_figures(self, number: int) -> dict[str, Any]:
        job = self.setup.jobs[number]
        tally = self.jobs[job.name].tally
        return {
            "class": job.class_name,
            **self._figures(self.jobs[job.name]),
            "finish_ns": tally.last_delivery / 1000 if tally.finished else None,
            "saturated": self.saturated[job.name],
            **({"ranks": job.ranks, **self.records.ranks[number].figures()} if job.ranks else {}),
            **(self.records.videos[number].figures() if number in self.records.videos else {}),
        }

    def _late_warnings(self, total: Tally) -> Iterator[str]:
        if not total.latencies.counts and any(job.ranks == 0 for job in self.setup.jobs):
            yield "no message arrived in the measured window; check run.warmup and run.duration"
        for number, job in enumerate(self.setup.jobs):
            if names := self.records.ranks[number].skipped_communication():
                yield f"job {show(job.name)} skipped calls that communicate: {', '.join(names)}"

    def _ranks(self) -> pd.DataFrame:
        rows = [
            (
                job.name,
                rank,
                job.host_of(rank),
                self.records.ranks[number].finished.get(rank, math.nan) / 1000,
            )
            for number, job in enumerate(self.setup.jobs)
            for rank in range(job.ranks)
        ]
        return pd.DataFrame(rows, columns=["job", "rank", "host", "finish_ns"])

    def _bins(self, tally: Tally) -> list[Bin]:
        sums = [[0] * (len(Bin._fields) - 1) for _ in range(0, max(1, self.end), self.bin_width)]
        for start, *figures in tally.bins:
            into = sums[min(start // self.bin_width, len(sums) - 1)]
            for position, figure in enumerate(figures):
                into[position] += figure
        return [Bin(index * self.bin_width, *figures) for index, figures in enumerate(sums)]

    def _timeline(self) -> pd.DataFrame:
        rows = []
        for job in self.setup.jobs:
            traffic = self.jobs[job.name]
            for each in self._bins(traffic.tally):
                width = min(self.bin_width, self.end - each.start)
                rows.append(
                    (
                        job.name,
                        job.class_name,
                        each.start / 1000,
                        (each.start + width) / 1000,
                        self._rate(each.offered_bytes, width, traffic),
                        self._rate(each.accepted_bytes, width, traffic),
                        each.accepted_bytes,
                        each.messages,
                        each.latency_sum / each.messages / 1000 if each.messages else math.nan,
                        each.misrouted / each.packets if each.packets else math.nan,
                    )
                )
        columns = "job class start_ns end_ns offered accepted bytes messages latency_mean_ns"
        return pd.DataFrame(rows, columns=[*columns.split(), "misrouted"])

    def _latency(self) -> pd.DataFrame:
        rows = [
            (job.name, job.class_name, latency / 1000, count)
            for job in self.setup.jobs
            for latency, count in self.jobs[job.name].tally.latencies.buckets()
        ]
        return pd.DataFrame(rows, columns=["job", "class", "latency_ns", "messages"])

    def _stalls(self) -> pd.DataFrame:
        setup = self.setup
        width = _counters.bin_width(setup.time("bin"), setup.time("most_port_bins"), self.end)
        nodes = setup.topology.node_names()
        return _counters.stalls(self.records, setup.classes, nodes, width, self.end)

    def _streams(self) -> pd.DataFrame:
        rows = [
            (self.setup.jobs[number].name, *row)
            for number, video in sorted(self.records.videos.items())
            for row in video.rows()
        ]
        table = pd.DataFrame(rows, columns=OPTIONAL_TABLES["streams"].split())
        return table.astype({"interval_mean_ms": float, "interval_std_ms": float})

    def _gauges(self) -> pd.DataFrame:
        setup, end = self.setup, self.records.end
        width = _counters.bin_width(setup.time("bin"), setup.time("most_switch_bins"), end)
        return _counters.gauges(self.records, setup.topology.node_names(), width)

    def _ports(self) -> pd.DataFrame:
        names = pd.Series(self.setup.topology.node_names()).to_numpy()
        raw = pd.DataFrame(self.records.ports)
        window = max(1, self.window)
        return pd.DataFrame(
            {
                "node": names[raw["node"]],
                "port": raw["port"],
                "peer": names[raw["peer"]],
                "peer_port": raw["peer_port"],
                "link": raw["kind"].map(dict(enumerate(LINK_KINDS))),
                "packets": raw["packets"],
                "bytes": raw["bytes"],
                "utilisation": raw["busy"] / window,
                "without_credit": raw["without_credit"] / window,
                "pauses": raw["pauses"],
            }
        )


def _combined(parts: Iterable[Traffic]) -> Traffic:
    tally = Tally()
    senders: set[int] = set()
    for part in parts:
        tally.add(part.tally)
        senders.update(part.senders)
    return Traffic(tally, senders)
