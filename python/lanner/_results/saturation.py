"""Finds the jobs whose backlog would grow without bound.

A queue that is loaded exactly to its limit fills like a random walk, with the square root of
time, and one below its limit more slowly still. So growth counts only if it is faster than that.
The factors were fitted with benchmarks/saturation.py, on other seeds than it reports.
"""

import math
from collections.abc import Mapping

import numpy as np

from lanner._base.errors import counted, show
from lanner._base.units import rounded_time
from lanner._results.history import RISE, History
from lanner._results.measurement import Measurement
from lanner._results.overloaded_links import OverloadedLinks

_LEAST_BINS = 8
_LATEST_CHANGES = 4
_LEAST_EXCESS = 0.005
"""The least share of its offered bytes that an overloaded job leaves undelivered."""
_LONGEST_PATH = 20
"""A message may be as old as this many hop times without having waited."""
_STARVED_HOPS, _STARVED_SHARE = 100, 0.25
"""A starved job has waited for so many hop times, and for this share of the window."""
_MOST_NAMED = 3


class SaturationDetector:
    def __init__(self, run: Measurement, histories: Mapping[str, History]) -> None:
        self._run, self._histories = run, histories
        self.starved_after = max(_STARVED_HOPS * run.hop_time, _STARVED_SHARE * run.window)
        host_rate = run.setup.link("host", "bandwidth") / 8e12
        self._longest_burst = max((job.usual_burst_bytes for job in histories.values()), default=0)
        self._longest_burst /= host_rate
        self._near_limit = self._links_near_their_limit()

        self.starved = {
            name for number, name in enumerate(histories) if self._is_starved(number, name)
        }
        self.saturated = self.starved | {
            name for name, history in histories.items() if self._is_overloaded(history)
        }
        self.links = OverloadedLinks(run, self.saturated, self.starved_after)

    def _links_near_their_limit(self) -> int:
        """Counts the links that are fully used, within the sampling error of their packets."""
        run, ports = self._run, self._run.records.ports
        packets, utilisation = ports["packets"], run.utilisation
        if not run.setup.last_change_of_load(run.end):
            # Under one load throughout, the whole run tells more than a short window.
            utilisation = (
                ports["busy"] / np.maximum(packets, 1) * ports["run_packets"] / max(1, run.end)
            )
            packets = ports["run_packets"]
        return int(((packets > 1) & ((1 - utilisation) * np.sqrt(packets) < 2.5)).sum())

    def _is_starved(self, number: int, name: str) -> bool:
        """Whether it has long delivered nothing at all, or long lost every turn on some link."""
        run, tally = self._run, self._histories[name].tally
        if tally.ages.most < self.starved_after:
            return False
        queued = run.records.queued
        passed_over = queued["passed_over_for"][queued["job"] == number].max(initial=0)
        return bool(max(run.end - tally.last_delivery, passed_over) >= self.starved_after)

    def _is_overloaded(self, job: History) -> bool:
        """Whether the job has fallen behind since its start, or since a late change of load."""
        if not job.is_sending or not job.queued_bytes or job.keeps_period:
            return False
        latest = job.end - _LEAST_BINS * job.bin_width
        changes = [time for time in self._run.setup.changes_of_load if job.start < time <= latest]
        return job.start <= latest and any(
            self._backlog_grows(job, since) or self._worst_flow_lags(job, since)
            for since in (job.start, *changes[-_LATEST_CHANGES:])
            if job.offered(since) > 0
        )

    def _step(self, job: History, since: int) -> float:
        """The time of one step in a queue's random walk: the gap between a host's bursts."""
        span = job.end - since
        own = span * job.senders * job.burst_bytes / job.offered(since)
        return max(own, min(self._longest_burst, span / 100))

    def _backlog_grows(self, job: History, since: int) -> bool:
        span, offered = job.end - since, job.offered(since)
        steps = job.senders * span / self._step(job, since)
        first, middle, last = (job.backlog(since + span * share) for share in (0.25, 0.5, 1))
        # With no link near its limit, the limit is at each sender's port.
        queues = self._near_limit or job.senders
        by_chance = max(
            (0.25 + 0.35 * math.sqrt(queues)) * math.sqrt(steps),
            3 + 3 * math.sqrt(max(0, last) * steps / offered),
        )
        growth = min(last - first, job.queued_bytes)
        return (
            growth > offered * max(by_chance / steps, _LEAST_EXCESS)
            and last - middle > 0.15 * growth
            and last > 0.75 * job.highest_backlog(since)
        )

    def _worst_flow_lags(self, job: History, since: int) -> bool:
        """One overloaded link is lost in a large job's backlog, but not in its worst latency."""
        span = job.end - since
        earlier = job.worst_latency(since, since + span / 2)
        last = max(job.tally.ages.most, job.worst_latency(job.end - span / 20, job.end))
        queues = self._near_limit or job.senders
        by_chance = (1.5 + 0.8 * math.sqrt(2 * math.log(queues))) * math.sqrt(
            span * self._step(job, since)
        )
        return (
            last > max(by_chance, 3 * _LEAST_EXCESS * span, _LONGEST_PATH * self._run.hop_time)
            and last > RISE * earlier
            and last > 0.75 * job.worst_latency(since, job.end)
        )

    def explain(self) -> list[str]:
        lines = [self._about_job(name) for name in self._histories if name in self.saturated]
        if len(lines) > 2 * _MOST_NAMED:
            rest = len(lines) - _MOST_NAMED
            lines[_MOST_NAMED:] = [f"{rest:,} more jobs are saturated or starved."]
        return [*lines, self.links.explain()] if lines else []

    def _about_job(self, name: str) -> str:
        tally = self._histories[name].tally
        state = "is starved" if name in self.starved else "offers more than gets through"
        suppressed = tally.sums["suppressed"]
        return (
            f"Job {show(name)} {state}: {counted(tally.undelivered, 'message')} undelivered, "
            f"the oldest for {rounded_time(tally.ages.most)}"
            + (f", and {suppressed:,} suppressed." if suppressed else ".")
        )
