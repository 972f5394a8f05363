"""A run's measured window, and each job's traffic in it. Times are in picoseconds."""

import operator
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lanner._base.declarations import LINK_KINDS
from lanner._config.setup import Setup
from lanner._config.times import slowest_hop
from lanner._network.cables import End
from lanner._results.records import Bin, CreationBin, Records, Tally
from lanner._results.time_bins import TimeBins

_SLIGHT_LOAD = 0.1
"""In links: a steady job that offers less than this in all leaves the network partly idle."""


@dataclass(frozen=True)
class Traffic:
    """A job, or several together."""

    tally: Tally
    senders: Collection[int]

    @staticmethod
    def combined(parts: Iterable["Traffic"]) -> "Traffic":
        tally = Tally()
        senders: set[int] = set()
        for part in parts:
            tally.add(part.tally)
            senders.update(part.senders)
        return Traffic(tally, senders)


class Measurement:
    def __init__(self, setup: Setup, records: Records, with_endpoints: bool) -> None:
        self.setup, self.records, self.with_endpoints = setup, records, with_endpoints
        self.ended_by_jobs = setup.time("duration") == 0 and not with_endpoints
        self.jobs = {
            job.name: Traffic(records.jobs[number], set(job.hosts) - records.silent_hosts[number])
            for number, job in enumerate(setup.jobs)
        }
        tallies = records.jobs.values()
        self.was_stopped = records.stopped and not with_endpoints
        self.ended_by_stall = (
            self.ended_by_jobs
            and not (records.gave_up or self.was_stopped)
            and any(each.unfinished for each in tallies)
        )
        self.end = records.end
        if self.ended_by_jobs and all(tally.finished for tally in tallies):
            self.end = max(tally.last_delivery for tally in tallies)
        self.window = max(0, self.end - setup.time("warmup"))
        self.utilisation = records.ports["busy"] / max(1, self.window)
        """Of each of the records' ports."""
        self.time_bins = self.bins_within("most_bins", self.end)
        self.periods = {
            (period, self.start_of(job)) for job in self.jobs if (period := setup.period_of(job))
        }
        """Those of the periodic jobs, each with its start."""

    def bins_within(self, limit: str, end: int, first: str = "bin") -> TimeBins:
        """The bins of a series that doubled their width from `first`, to keep within `limit`."""
        width, most_bins = self.setup.time(first), self.setup.values[f"run.{limit}"]
        while end > width * most_bins:
            width *= 2
        return TimeBins(width, end)

    def bins(self, recorded: Iterable[Bin], bins: TimeBins) -> list[Bin]:
        """The time bins of all regions, added up into these."""
        sums = [[0] * (len(Bin._fields) - 1) for _ in bins]
        for start, *figures, latency_max in recorded:
            into = sums[bins.index_of(start)]
            for position, figure in enumerate(figures):
                into[position] += figure
            into[-1] = max(into[-1], latency_max)
        return [Bin(index * bins.width, *figures) for index, figures in enumerate(sums)]

    def creation_bins(self, tally: Tally) -> list[CreationBin]:
        """The bins by creation time of all regions, added up; empty unless the run kept them."""
        if not self.setup.filled["run"]["bins_by_creation"]:
            return []
        bins = self.time_bins
        sums = [[0] * (len(CreationBin._fields) - 1) for _ in bins]
        for start, *figures in tally.creation_bins:
            index = bins.index_of(start)
            sums[index] = list(map(operator.add, sums[index], figures))
        return [CreationBin(index * bins.width, *figures) for index, figures in enumerate(sums)]

    def sending_time(self) -> float:
        """The window, less the pauses in which periodic jobs leave the network all but idle."""
        if not self.periods:
            return self.window
        duty = 0.0
        for job, traffic in self.jobs.items():
            bandwidth = self.setup.host_bandwidth(traffic.senders)
            offered = share_of(bandwidth, traffic.tally.sums["offered_bytes"], self.window)
            if self.setup.period_of(job) and (load := self.setup.filled["job"][job].get("load")):
                duty += offered / load
            else:
                duty += offered * len(traffic.senders) / _SLIGHT_LOAD
        return self.window * min(1, duty or 1)

    @cached_property
    def hop_time(self) -> int:
        """The slowest hop's. A cable, or a kind of link, counts only if it carried packets."""
        topology, ports = self.setup.topology, self.records.ports
        ports = ports[ports["run_packets"] > 0]
        kinds = {"host", *(LINK_KINDS[kind] for kind in np.unique(ports["kind"]))}
        used: set[End] = set()
        if topology.latencies or topology.bandwidths:
            for node, port in ports[["node", "port"]].tolist():
                host = node - topology.switches
                used.add((node, port) if host < 0 else topology.attachment(host))
        latencies, bandwidths = (
            [figures[end] for end in used & figures.keys()]
            for figures in (topology.latencies, topology.bandwidths)
        )
        return slowest_hop(self.setup, kinds, latencies, bandwidths)

    def created_nothing(self, job: str) -> bool:
        """Whether a finite synthetic job was over before its first message."""
        tally = self.jobs[job].tally
        is_synthetic = self.setup.filled["job"][job]["kind"] == "synthetic"
        return is_synthetic and tally.finished and not tally.sums["offered_messages"]

    def start_of(self, job: str) -> int:
        return int(self.setup.values.get(f"job.{job}.start", 0))


def share_of(bandwidth: int, size: int, time: int) -> float:
    """How much of a bandwidth it takes to send `size` bytes in `time`."""
    return size * 8 * 10**12 / (bandwidth * time) if bandwidth and time else 0.0
