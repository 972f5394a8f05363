"""A run's measured window, and each job's traffic in it. Times are in picoseconds."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from lanner._records import Bin, Records, Tally
from lanner._setup import Setup
from lanner._setup.times import bin_width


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
        self.bin_width = bin_width(setup, "most_bins", self.end)

    def bins(self, tally: Tally) -> list[Bin]:
        """Those of all regions added up, at one width."""
        sums = [[0] * (len(Bin._fields) - 1) for _ in range(0, max(1, self.end), self.bin_width)]
        for start, *figures in tally.bins:
            into = sums[min(start // self.bin_width, len(sums) - 1)]
            for position, figure in enumerate(figures):
                into[position] += figure
        return [Bin(index * self.bin_width, *figures) for index, figures in enumerate(sums)]


def share_of(bandwidth: int, size: int, time: int) -> float:
    """How much of a bandwidth it takes to send `size` bytes in `time`."""
    return size * 8 * 10**12 / (bandwidth * time) if bandwidth and time else 0.0
