"""Finds the links that are to blame for the saturated jobs. Times are in picoseconds."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import numpy.typing as npt

from lanner._base.declarations import MOST_PORTS
from lanner._base.units import exact_time
from lanner._results.measurement import Measurement

_ALWAYS_BUSY = 0.95
_MOST_NAMED = 3


class OverloadedLinks:
    """The links that starve a queue, or are always busy with a saturated job waiting."""

    def __init__(self, run: Measurement, saturated: Collection[str], starved_after: float) -> None:
        self._run = run
        ports, queued = run.records.ports, run.records.queued
        jobs_by_start = defaultdict(list)
        for number, name in enumerate(run.jobs):
            if name in saturated:
                jobs_by_start[run.start_of(name)].append(number)
        outputs, of_queues = (each["node"] * MOST_PORTS + each["port"] for each in (ports, queued))
        is_blamed = np.isin(outputs, of_queues[queued["passed_over_for"] >= starved_after])
        for start, numbers in jobs_by_start.items():
            holds_them = np.isin(outputs, of_queues[np.isin(queued["job"], numbers)])
            is_blamed |= holds_them & self._is_always_busy(since=start)
        if not is_blamed.any():
            # A NIC's backlog is in no queue, so its link is blamed only if no queue is.
            senders = list({host for name in saturated for host in run.jobs[name].senders})
            hosts = ports["node"] - run.setup.topology.switches
            is_blamed = np.isin(hosts, senders) & self._is_always_busy(since=0)
        if not is_blamed.any():
            # Congestion control can leave a full link's queue empty at the run's last instant.
            given = (run.setup.values.get(f"job.{name}.targets") for name in saturated)
            targets = list({host for each in given if each for host in each.numbers})
            leads_there = np.isin(ports["peer"] - run.setup.topology.switches, targets)
            is_blamed = leads_there & self._is_always_busy(since=0)
        rows = map(int, np.flatnonzero(is_blamed))
        self.rows = sorted(rows, key=lambda row: -run.utilisation[row])
        """Of the records' ports, the busiest first."""

    def _is_always_busy(self, since: int) -> npt.NDArray[np.bool_]:
        """For each port, whether its totals allow that it has been sending since that time."""
        run = self._run
        time, ports = min(run.window, run.end - since), run.records.ports
        is_busy: npt.NDArray[np.bool_] = ports["busy"] >= _ALWAYS_BUSY * max(1, time)
        return is_busy & (ports["without_credit"] <= (1 - _ALWAYS_BUSY) * time)

    def explain(self) -> str:
        names, ports = self._run.setup.topology.node_names(), self._run.records.ports

        def described(row: int) -> str:
            port = ports[row]
            return (
                f"{names[port['node']]} port {port['port']} to {names[port['peer']]} "
                f"({min(1, self._run.utilisation[row]):.0%} busy)"
            )

        caution = self._about_late_change()
        busiest = described(int(self._run.utilisation.argmax()))
        if not self.rows and self._is_always_busy(since=0).any():
            return (
                "No link that is always busy held that traffic when the run ended. The busiest "
                f"link is {busiest}.{caution}"
            )
        if not self.rows:
            hosts = "the hosts' time for each message, " * self._run.setup.has_host_costs()
            hint = "" if caution else f", so look at {hosts}crossbars, buffers and windows"
            return (
                f"No one link is always busy with that traffic{hint}. The busiest link is "
                f"{busiest}.{caution}"
            )
        named = ", ".join(map(described, self.rows[:_MOST_NAMED]))
        more = len(self.rows) - _MOST_NAMED
        rest = f", and {more:,} more that ports.csv marks" if more > 0 else ""
        return f"Overloaded link{'s' * (len(self.rows) > 1)}: {named}{rest}.{caution}"

    def _about_late_change(self) -> str:
        """Links are measured over the whole window only, which blurs a change within it."""
        run = self._run
        latest = run.setup.last_change_of_load(run.end)
        if latest - run.setup.time("warmup") <= (1 - _ALWAYS_BUSY) * run.window:
            return ""
        return (
            " The load changes within the window, so other links may be to blame; "
            f'run.warmup = "{exact_time(latest)}" measures them after that.'
        )
