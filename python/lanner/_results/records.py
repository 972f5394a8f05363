"""Reads what src/engine/records.cc wrote for each region, and merges it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lanner._results.latency import Latencies
from lanner._results.programs import Ranks
from lanner._results.record_file import Fields, RecordFiles
from lanner._results.sizes import SizeBins
from lanner._results.video import Streams

_PORT_FIELDS = (
    *("node", "port", "peer", "peer_port", "kind"),
    *("run_packets", "packets", "bytes", "busy", "without_credit", "pauses"),
)
_NOT_SUMMED = ("job", "level", "finite", "last_delivery")
_QUEUED_FIELDS = ("node", "port", "job", "passed_over_for")
_STALL_FIELDS = ("node", "port", "class", "start", "packets", "green", "yellow", "red")


class Place(NamedTuple):
    node: int
    stage: int
    port: int
    lane: int
    channel: int

    @staticmethod
    def of(fields: Fields, prefix: str = "") -> "Place":
        return Place(*(fields[prefix + name] for name in Place._fields))


class Wait(NamedTuple):
    on: Place
    held_flits: int
    unreturned_flits: int
    """Flits whose credits have not come back over the link; -1 for a wait inside a switch."""
    is_easing: bool
    """Whether something under way may still make room."""


class Bin(NamedTuple):
    start: int
    offered_bytes: int
    accepted_bytes: int
    dropped_bytes: int
    messages: int
    packets: int
    misrouted: int
    latency_sum: int
    network_latency_sum: int
    latency_max: int


class CreationBin(NamedTuple):
    start: int
    messages: int
    undelivered: int
    packets: int
    misrouted: int
    latency_sum: int
    network_latency_sum: int
    age_sum: int


@dataclass
class Tally:
    """A job's counts, or the sum of several. Times are in picoseconds."""

    sums: Counter[str] = field(default_factory=Counter)
    latencies: Latencies = field(default_factory=Latencies)
    bins: list[Bin] = field(default_factory=list)
    last_delivery: int = 0
    finite: bool = False
    ages: Latencies = field(default_factory=Latencies)
    """The ages of the messages that were undelivered at the end."""

    network_latencies: Latencies = field(default_factory=Latencies)
    network_ages: Latencies = field(default_factory=Latencies)
    creation_bins: list[CreationBin] = field(default_factory=list)
    trend: list[Bin] = field(default_factory=list)
    """The automatic bins, where run.bin has set others."""

    @property
    def histograms(self) -> dict[str, Latencies]:
        """By their names in the records."""
        return {
            "latency": self.latencies,
            "ages": self.ages,
            "network_latency": self.network_latencies,
            "network_ages": self.network_ages,
        }

    def add(self, other: "Tally") -> None:
        self.sums.update(other.sums)
        for name, own in self.histograms.items():
            own.add(other.histograms[name])
        self.bins += other.bins
        self.trend += other.trend
        self.creation_bins += other.creation_bins
        self.last_delivery = max(self.last_delivery, other.last_delivery)
        self.finite |= other.finite

    @property
    def undelivered(self) -> int:
        gone = sum(
            self.sums[each] for each in ("delivered_messages", "lost_messages", "suppressed")
        )
        return self.sums["offered_messages"] - gone

    @property
    def finished(self) -> bool:
        return self.finite and not self.sums["open_sources"] and not self.undelivered

    @property
    def unfinished(self) -> bool:
        return self.finite and not self.finished


class Records:
    def __init__(self, paths: Iterable[Path]) -> None:
        self.accounts: defaultdict[tuple[int, int], Tally] = defaultdict(Tally)
        """The tally of each job on each service level."""
        self.ranks: defaultdict[int, Ranks] = defaultdict(Ranks)
        self.videos: defaultdict[int, Streams] = defaultdict(Streams)
        self.sizes: defaultdict[int, SizeBins] = defaultdict(SizeBins)
        self.silent_hosts: defaultdict[int, set[int]] = defaultdict(set)
        self.waits: dict[Place, list[Wait]] = {}
        """The end of any of a place's waits may free it."""
        self.holders: defaultdict[int, list[Place]] = defaultdict(list)
        """For each finite job, queues that hold packets of it."""
        self.backlogs: defaultdict[int, list[Place]] = defaultdict(list)
        """For each finite job, the NICs' queues for which it has more."""
        self.counts: list[tuple[str, int, int, int]] = []
        """Counter, level, the start of a bin, and the count."""
        self.gauges: list[tuple[str, int, int, int, float]] = []
        """Gauge, node, port, the start of a bin, and the level summed over its picoseconds."""
        self.figures: defaultdict[str, list[int]] = defaultdict(list)
        """By name, the values that single nodes report at the end, such as stash_held."""
        self.monitored: defaultdict[str, list[Fields]] = defaultdict(list)
        """By kind, the records of run.monitor and of traced packets."""
        self.end = 0
        self.in_flight = 0
        self.gave_up = False
        """Whether the run ended at `run.slow_timeout`."""
        self.stopped = False
        """Whether SST ended the run before the model did, as at --stop-at."""
        files = RecordFiles(
            {"port": _PORT_FIELDS, "stalls": _STALL_FIELDS, "queued": _QUEUED_FIELDS}
        )
        for path in paths:
            for record in files.read(path):
                self._add(*record)
        ports = files.rows("port")
        self.ports = ports[np.lexsort((ports["port"], ports["node"]))]
        self.stalls = files.rows("stalls")
        self.queued = files.rows("queued")
        """The jobs in each output queue at the end, and how long it has lost all arbitrations."""
        self.jobs: defaultdict[int, Tally] = defaultdict(Tally)
        for (job, _), tally in self.accounts.items():
            self.jobs[job].add(tally)

    def _add(self, kind: str, fields: Fields, text: str) -> None:
        match kind:
            case "account" | "bin" | "trend" | "created" | "times":
                _add_to_tally(self.accounts[fields["job"], fields["level"]], kind, fields, text)
            case "wait":
                flits = fields["held_flits"], fields["unreturned_flits"]
                wait = Wait(Place.of(fields, "on_"), *flits, bool(fields["is_easing"]))
                self.waits.setdefault(Place.of(fields), []).append(wait)
            case "holds":
                self.holders[fields["job"]].append(Place.of(fields))
            case "behind":
                self.backlogs[fields["job"]].append(Place.of(fields))
            case "silent":
                self.silent_hosts[fields["job"]].add(fields["host"])
            case "stream" | "connections":
                self.videos[fields["job"]].add(kind, fields)
            case "size":
                self.sizes[fields["job"]].add(fields)
            case "link" | "occupancy" | "backlogged" | "delays" | "hop":
                self.monitored[kind].append(fields)
            case "figure":
                self.figures[text].append(fields["value"])
            case "gauge":
                level = fields["sum"] / fields["full"]
                self.gauges.append((text, fields["node"], fields["port"], fields["start"], level))
            case "count":
                self.counts.append((text, fields["level"], fields["start"], fields["count"]))
            case "end":
                self.end = max(self.end, fields["time"])
                self.in_flight += fields["in_flight"]
                self.gave_up |= bool(fields["gave_up"])
                self.stopped |= bool(fields.get("stopped"))
            case _:
                self.ranks[fields["job"]].add(kind, fields, text)


def _add_to_tally(tally: Tally, kind: str, fields: Fields, text: str) -> None:
    match kind:
        case "times":
            tally.histograms[text].add_record(fields)
        case "bin" | "trend":
            bins = tally.bins if kind == "bin" else tally.trend
            bins.append(Bin(*map(fields.__getitem__, Bin._fields)))
        case "created":
            tally.creation_bins.append(CreationBin(*map(fields.__getitem__, CreationBin._fields)))
        case "account":
            sums = Counter({name: n for name, n in fields.items() if name not in _NOT_SUMMED})
            finite = bool(fields["finite"])
            tally.add(Tally(sums, last_delivery=fields["last_delivery"], finite=finite))
