"""A job's backlog and latency in the course of a run. Times are in picoseconds."""

import numpy as np

from lanner._results.measurement import Measurement

RISE = 1.3
"""A worst latency has risen if it is this many times what it was."""


class History:
    """One job's time series. Figures between the edges of its bins are interpolated."""

    def __init__(self, run: Measurement, number: int) -> None:
        job = run.setup.jobs[number].name
        self.tally, self.senders = run.jobs[job].tally, len(run.jobs[job].senders)
        self.start, self.end = run.start_of(job), run.end
        time_bins = run.bins_within("most_trend_bins", run.end, "trend_bin")
        self.bin_width = time_bins.width
        bins = run.bins(self.tally.trend or self.tally.bins, time_bins)
        self._edges = np.array([*(each.start for each in bins), max(1, run.end)], float)
        self._offered = np.cumsum([0.0, *(each.offered_bytes for each in bins)])
        gone = np.cumsum([0.0, *(each.accepted_bytes + each.dropped_bytes for each in bins)])
        self._backlog = self._offered - gone
        self._latency_max = np.array([each.latency_max for each in bins], float)
        table = run.setup.filled["job"][job]
        self.is_paced = table["kind"] in ("synthetic", "video")
        """Whether it creates messages whatever becomes of the earlier ones."""
        burst = table["burst"] if table.get("arrivals") == "burst" else 1
        message = float(self._offered[-1]) / max(1, self.tally.sums["offered_messages"])
        sizes = run.records.sizes.get(number)
        # A few long messages among many short ones are what makes a backlog swing.
        self.burst_bytes = burst * max(message, sizes.mean_by_bytes() if sizes else 0)
        """What a host creates at once, on average over the bytes."""
        self.usual_burst_bytes = burst * message
        """The same, on average over the bursts."""
        self.turn_bytes = message * table.get("messages_per_period", 0)
        """What a host creates in each period, if a number of messages sets that."""
        stop = run.setup.values.get(f"job.{job}.stop", 0)
        self.is_sending = self.is_paced and (
            bool(self.tally.sums["open_sources"]) or stop >= run.end
        )
        """Whether it is paced, and was still creating messages at the end."""
        sums = self.tally.sums
        self.queued_bytes = message * (
            self.tally.undelivered - sums["on_links"] + sums["suppressed"]
        )
        """The part of the last backlog that is not merely travelling."""
        oldest, own = self.tally.ages.most, run.setup.period_of(job)
        pause = own - run.setup.values.get(f"job.{job}.on_time", 0)
        drains_in_pauses = oldest < pause and self.worst_latency(self.end - own, self.end) < pause
        is_too_early_to_tell = oldest < own and self.end - self.start < 2 * own
        repeats = (
            oldest < period and self._repeats(period, since=max(self.start, start))
            for period, start in run.periods
        )
        self.keeps_period = not sums["suppressed"] and (
            drains_in_pauses or is_too_early_to_tell or any(repeats)
        )
        """Whether its backlog only swings with its own period or another job's."""

    def _repeats(self, period: int, since: int) -> bool:
        """Whether its worst latency is as high in the first half of that time as in the second."""
        middle = (since + self.end) / 2
        later = max(self.tally.ages.most, self.worst_latency(middle, self.end))
        return middle - since >= period and later <= RISE * self.worst_latency(since, middle)

    def backlog(self, time: float) -> float:
        """Bytes that were offered and have not arrived, those that a full NIC suppressed too."""
        return float(np.interp(time, self._edges, self._backlog))

    def highest_backlog(self, since: float) -> float:
        return float(self._backlog[self._edges >= since].max())

    def offered(self, since: float) -> float:
        """The bytes that the job offered from `since` to the end of the run."""
        return float(self._offered[-1] - np.interp(since, self._edges, self._offered))

    def mean_backlog(self, start: float, end: float) -> float:
        return float(np.interp(np.linspace(start, end, 100), self._edges, self._backlog).mean())

    def worst_latency(self, start: float, end: float) -> float:
        """The greatest latency of a message that arrived in a bin between these times."""
        overlaps = (self._edges[1:] > start) & (self._edges[:-1] < end)
        return float(self._latency_max[overlaps].max(initial=0))
