"""Finds the jobs whose backlog would grow without bound, and the links that are to blame.

A queue that is loaded exactly to its limit fills like a random walk, with the square root of
time, and one below its limit more slowly still. So growth counts only if it is faster than that.
The factors were fitted with benchmarks/saturation.py, on other seeds than it reports.
"""

import math
from collections.abc import Mapping

import numpy as np
import numpy.typing as npt

from lanner._base.declarations import MOST_PORTS
from lanner._base.errors import counted, show
from lanner._base.units import exact_time, rounded_time
from lanner._config.times import slowest_hop
from lanner._results.history import RISE, History
from lanner._results.measurement import Measurement

_LEAST_BINS = 8
_LATEST_CHANGES = 4
_LEAST_EXCESS = 0.005
"""The least share of its offered bytes that an overloaded job leaves undelivered."""
_LONGEST_PATH = 20
"""A message may be as old as this many hop times without having waited."""
_STARVED_HOPS, _STARVED_SHARE = 100, 0.25
"""A starved job has waited for so many hop times, and for this share of the window."""
_ALWAYS_BUSY = 0.95
_MOST_NAMED = 3


class SaturationDetector:
    def __init__(self, run: Measurement, histories: Mapping[str, History]) -> None:
        self._run, self._histories = run, histories
        self._hop = slowest_hop(run.setup)
        self._starved_after = max(_STARVED_HOPS * self._hop, _STARVED_SHARE * run.window)
        self._utilisation = run.records.ports["busy"] / max(1, run.window)
        host_rate = run.setup.link("host", "bandwidth") / 8e12
        self._longest_burst = max((job.usual_burst_bytes for job in histories.values()), default=0)
        self._longest_burst /= host_rate
        self._changes = _changes_of_load(run)
        self._near_limit = self._links_near_their_limit()

        self.starved = {
            name for number, name in enumerate(histories) if self._is_starved(number, name)
        }
        self.saturated = self.starved | {
            name for name, history in histories.items() if self._is_overloaded(history)
        }
        self.links = self._overloaded_links()
        """The overloaded links, as rows of the records' ports, the busiest first."""

    def _links_near_their_limit(self) -> int:
        """Counts the links that are fully used, within the sampling error of their packets."""
        run, ports = self._run, self._run.records.ports
        packets, utilisation = ports["packets"], self._utilisation
        if not any(self._changes):
            # Under one load throughout, the whole run tells more than a short window.
            utilisation = (
                ports["busy"] / np.maximum(packets, 1) * ports["run_packets"] / max(1, run.end)
            )
            packets = ports["run_packets"]
        return int(((packets > 1) & ((1 - utilisation) * np.sqrt(packets) < 2.5)).sum())

    def _is_starved(self, number: int, name: str) -> bool:
        """Whether it has long delivered nothing at all, or long lost every turn on some link."""
        run, tally = self._run, self._histories[name].tally
        if tally.ages.most < self._starved_after:
            return False
        queued = run.records.queued
        passed_over = queued["passed_over_for"][queued["job"] == number].max(initial=0)
        return bool(max(run.end - tally.last_delivery, passed_over) >= self._starved_after)

    def _is_overloaded(self, job: History) -> bool:
        """Whether the job has fallen behind since its start, or since a late change of load."""
        if not job.is_sending or not job.queued_bytes or job.keeps_period:
            return False
        latest = job.end - _LEAST_BINS * job.bin_width
        changes = [time for time in self._changes if job.start < time <= latest]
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
            last > max(by_chance, 3 * _LEAST_EXCESS * span, _LONGEST_PATH * self._hop)
            and last > RISE * earlier
            and last > 0.75 * job.worst_latency(since, job.end)
        )

    def _overloaded_links(self) -> list[int]:
        """The links that starve a queue, or are always busy with a saturated job waiting."""
        run, ports, queued = self._run, self._run.records.ports, self._run.records.queued
        outputs, of_queues = (each["node"] * MOST_PORTS + each["port"] for each in (ports, queued))
        in_network = np.isin(outputs, of_queues[queued["passed_over_for"] >= self._starved_after])
        at_senders = np.zeros_like(in_network)
        hosts = ports["node"] - run.setup.topology.switches
        for number, name in enumerate(self._histories):
            if name not in self.saturated:
                continue
            is_full = self._is_always_busy(since=self._histories[name].start)
            in_network |= is_full & np.isin(outputs, of_queues[queued["job"] == number])
            at_senders |= self._is_always_busy(since=0) & np.isin(
                hosts, list(run.jobs[name].senders)
            )
        # A NIC's backlog is in no queue, so its link is blamed only if no other is.
        rows = map(int, np.flatnonzero(in_network if in_network.any() else at_senders))
        return sorted(rows, key=lambda row: -self._utilisation[row])

    def _is_always_busy(self, since: int) -> npt.NDArray[np.bool_]:
        """For each port, whether its totals allow that it has been sending since that time."""
        run = self._run
        time, ports = min(run.window, run.end - since), run.records.ports
        is_busy: npt.NDArray[np.bool_] = ports["busy"] >= _ALWAYS_BUSY * max(1, time)
        return is_busy & (ports["without_credit"] <= (1 - _ALWAYS_BUSY) * time)

    def explain(self) -> list[str]:
        lines = [self._about_job(name) for name in self._histories if name in self.saturated]
        if len(lines) > 2 * _MOST_NAMED:
            rest = len(lines) - _MOST_NAMED
            lines[_MOST_NAMED:] = [f"{rest:,} more jobs are saturated or starved."]
        return [*lines, self._about_links()] if lines else []

    def _about_job(self, name: str) -> str:
        tally = self._histories[name].tally
        state = "is starved" if name in self.starved else "offers more than gets through"
        suppressed = tally.sums["suppressed"]
        return (
            f"Job {show(name)} {state}: {counted(tally.undelivered, 'message')} undelivered, "
            f"the oldest for {rounded_time(tally.ages.most)}"
            + (f", and {suppressed:,} suppressed." if suppressed else ".")
        )

    def _about_links(self) -> str:
        names, ports = self._run.setup.topology.node_names(), self._run.records.ports

        def described(row: int) -> str:
            port = ports[row]
            return (
                f"{names[port['node']]} port {port['port']} to {names[port['peer']]} "
                f"({min(1, self._utilisation[row]):.0%} busy)"
            )

        caution = self._about_late_change()
        if not self.links:
            hint = "" if caution else ", so look at crossbars, buffers and windows"
            return (
                f"No one link is always busy with that traffic{hint}. The busiest link is "
                f"{described(int(self._utilisation.argmax()))}.{caution}"
            )
        named = ", ".join(map(described, self.links[:_MOST_NAMED]))
        more = len(self.links) - _MOST_NAMED
        rest = f", and {more:,} more that ports.csv marks" if more > 0 else ""
        return f"Overloaded link{'s' * (len(self.links) > 1)}: {named}{rest}.{caution}"

    def _about_late_change(self) -> str:
        """Links are measured over the whole window only, which blurs a change within it."""
        run = self._run
        latest = max((time for time in self._changes if time < run.end), default=0)
        if latest - run.setup.time("warmup") <= (1 - _ALWAYS_BUSY) * run.window:
            return ""
        return (
            " The load changes within the window, so other links may be to blame; "
            f'run.warmup = "{exact_time(latest)}" measures them after that.'
        )


def _changes_of_load(run: Measurement) -> list[int]:
    """When jobs start or change their pattern."""
    keys = (f"job.{job}.{name}" for job in run.jobs for name in ("start", "change_at"))
    return sorted({run.setup.values[key] for key in keys if key in run.setup.values})
