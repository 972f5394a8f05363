"""Reads what src/engine/records.cc wrote for each region, and merges it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lanner._errors import EngineError
from lanner._latency import Latencies
from lanner._programs import Ranks
from lanner._video import Streams

_GAUGE_FULL = 2**20

SUMS = (
    "injected",
    "delivered",
    "dropped",
    "lost_messages",
    "offered_messages",
    "delivered_messages",
    "messages",
    "bytes",
    "collective_messages",
    "collective_bytes",
    "open_sources",
    "offered_bytes",
    "accepted_bytes",
    "accepted_packets",
    "misrouted",
    "fingerprint",
)


class Place(NamedTuple):
    node: int
    stage: int
    port: int
    lane: int
    channel: int


class Wait(NamedTuple):
    on: Place
    held_flits: int
    unreturned_flits: int
    """-1 inside a switch."""


class Port(NamedTuple):
    node: int
    port: int
    peer: int
    peer_port: int
    kind: int
    run_packets: int
    packets: int
    bytes: int
    busy: int
    without_credit: int
    pauses: int


class Bin(NamedTuple):
    start: int
    offered_bytes: int
    accepted_bytes: int
    dropped_bytes: int
    messages: int
    packets: int
    misrouted: int
    latency_sum: int


@dataclass
class Tally:
    """A job's counts, or the sum of several. Times are in picoseconds."""

    sums: Counter[str] = field(default_factory=Counter)
    latencies: Latencies = field(default_factory=Latencies)
    bins: list[Bin] = field(default_factory=list)
    last_delivery: int = 0
    finite: bool = False

    def add(self, other: "Tally") -> None:
        self.sums.update(other.sums)
        self.latencies.add(other.latencies)
        self.bins += other.bins
        self.last_delivery = max(self.last_delivery, other.last_delivery)
        self.finite |= other.finite

    @property
    def finished(self) -> bool:
        sums = self.sums
        return (
            self.finite
            and not sums["open_sources"]
            and sums["delivered_messages"] + sums["lost_messages"] == sums["offered_messages"]
        )


class Records:
    def __init__(self, paths: Iterable[Path]) -> None:
        self.accounts: defaultdict[tuple[int, int], Tally] = defaultdict(Tally)
        """By job and service level."""
        self.ranks: defaultdict[int, Ranks] = defaultdict(Ranks)
        self.videos: defaultdict[int, Streams] = defaultdict(Streams)
        self.silent_hosts: defaultdict[int, set[int]] = defaultdict(set)
        self.ports: list[Port] = []
        self.waits: dict[Place, Wait] = {}
        self.holders: defaultdict[int, list[Place]] = defaultdict(list)
        """For each finite job, queues that hold packets of it."""
        self.counts: list[tuple[str, int, int, int]] = []
        """Counter, level, the start of a bin, and the count."""
        self.gauges: list[tuple[str, int, int, int, float]] = []
        """Gauge, node, port, the start of a bin, and the level summed over its picoseconds."""
        self.stalls: list[list[int]] = []
        """Node, port, level, the start of a bin, packets, and the stalls of each colour."""
        self.stashes: list[list[int]] = []
        """Each switch's capacity, and what it holds."""
        self.end = 0
        self.in_flight = 0
        for path in paths:
            word = ""
            with path.open(encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    figures, _, text = line.partition("\t")
                    word, *numbers = figures.split()
                    self._add(word, list(map(int, numbers)), text.strip())
            if word != "end":
                raise EngineError(f"{path} is cut short; the run did not finish")
        self.ports.sort()
        self.jobs: defaultdict[int, Tally] = defaultdict(Tally)
        for (job, _), tally in self.accounts.items():
            self.jobs[job].add(tally)

    def _add(self, word: str, numbers: list[int], text: str) -> None:
        if word == "port":
            self.ports.append(Port(*numbers))
        elif word == "latency":
            self.accounts[numbers[0], numbers[1]].latencies.counts[numbers[2]] += numbers[3]
        elif word == "bin":
            self.accounts[numbers[0], numbers[1]].bins.append(Bin(*numbers[2:]))
        elif word == "wait":
            self.waits[Place(*numbers[:5])] = Wait(Place(*numbers[5:10]), *numbers[10:])
        elif word == "holds":
            self.holders[numbers[5]].append(Place(*numbers[:5]))
        elif word == "silent":
            self.silent_hosts[numbers[0]].add(numbers[1])
        elif word == "account":
            job, level, finite, *sums, total, least, most, last = numbers
            counts = Counter(dict(zip(SUMS, sums, strict=True)))
            latencies = Latencies(Counter(), total, least, most)
            self.accounts[job, level].add(Tally(counts, latencies, [], last, bool(finite)))
        elif word == "stalls":
            self.stalls.append(numbers)
        elif word in ("stream", "connections"):
            self.videos[numbers[0]].add(word, numbers[1:])
        elif word == "stash":
            self.stashes.append(numbers)
        elif word == "gauge":
            self.gauges.append((text, numbers[0], numbers[1], numbers[2], numbers[3] / _GAUGE_FULL))
        elif word == "count":
            self.counts.append((text, numbers[0], numbers[1], numbers[2]))
        elif word != "end":
            self.ranks[numbers[0]].add(word, numbers[1:], text)
        else:
            self.end = max(self.end, numbers[0])
            self.in_flight += numbers[1]
