"""Reads and merges what src/sst/router/traffic_log.cc wrote. Times are in picoseconds."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lanner._results.latency import Latencies
from lanner._results.record_file import Fields, RecordFiles, unknown_record
from lanner._results.time_bins import TimeBins

_FIRST_BIN_WIDTH = 1000
_MOST_BINS = 128


@dataclass
class ClassTraffic:
    name: str = ""
    latencies: Latencies = field(default_factory=Latencies)
    ages: Latencies = field(default_factory=Latencies)
    """Of the packets that switches held at the end."""
    bins: defaultdict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def total(self) -> Counter[str]:
        return sum(self.bins.values(), Counter[str]())


class Link(NamedTuple):
    switch: str
    group: str
    fields: Fields


class SwapTraffic:
    def __init__(self, paths: Iterable[Path]) -> None:
        self.switches: dict[int, str] = {}
        """Their names, by SST's numbers."""
        self.links: list[Link] = []
        self.classes: defaultdict[int, ClassTraffic] = defaultdict(ClassTraffic)
        self.warnings: dict[str, None] = {}
        self.held: dict[str, int] = {}
        """The packets in each switch that held any at the end."""
        self.arbiters: set[str] = set()
        self.fingerprint = 0
        self.end = 0
        self.last_activity = 0
        self.ran_dry = False
        """Whether SST ended for want of events."""
        self._switch = ""
        files = RecordFiles({})
        for path in paths:
            for record in files.read(path):
                self._add(*record)

    def time_bins(self) -> TimeBins:
        """The switches' bins double as a run grows, so each fits into one of these."""
        # A NIC gets a packet with its head, so SST may end before the last tails have arrived.
        end = max(1, self.end, self.last_activity)
        width = _FIRST_BIN_WIDTH
        while end // width >= _MOST_BINS:
            width *= 2
        return TimeBins(width, end)

    def _add(self, kind: str, fields: Fields, text: str) -> None:
        match kind:
            case "switch":
                self._switch = self.switches[fields["component"]] = text
            case "arbiter":
                self.arbiters.add(text)
            case "warning":
                self.warnings[text] = None
            case "link":
                self.links.append(Link(self._switch, text, fields))
            case "class":
                self.classes[fields["level"]].name = text
                self.fingerprint += fields["fingerprint"]
            case "times":
                traffic = self.classes[fields["level"]]
                (traffic.latencies if text == "latency" else traffic.ages).add_record(fields)
            case "bin":
                sums = {key: n for key, n in fields.items() if key not in ("level", "start")}
                self.classes[fields["level"]].bins[fields["start"]].update(sums)
            case "end":
                self.end = max(self.end, fields["time"])
                self.last_activity = max(self.last_activity, fields["last_activity"])
                self.ran_dry |= bool(fields["ran_dry"])
                if fields["held"]:
                    self.held[self._switch] = fields["held"]
            case _:
                raise unknown_record(kind)
