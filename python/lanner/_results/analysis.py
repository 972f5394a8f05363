"""Turns what a run measured into its result, and makes the summary."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import pandas as pd

from lanner._base.engine import version
from lanner._base.errors import EngineError
from lanner._config.jobs import sole_class
from lanner._results.counters import advice, counts_by_class
from lanner._results.data import FORMAT, STUCK_STATUSES
from lanner._results.diagnosis import (
    explain_blocked_ranks,
    explain_deadlock,
    explain_stall,
    find_deadlock,
)
from lanner._results.endpoints import explain_stuck_endpoints, warnings_about_endpoints
from lanner._results.history import History
from lanner._results.lockout import warnings_about_lockout
from lanner._results.measurement import Measurement, Traffic, share_of
from lanner._results.omissions import warnings_about_omissions
from lanner._results.overloaded_routing import warnings_about_overload
from lanner._results.parallel_links import warnings_about_parallel_links
from lanner._results.records import Tally
from lanner._results.saturation import SaturationDetector
from lanner._results.stash import stash_figures, warnings_about_stash
from lanner._results.tables import tabulate
from lanner._results.thresholds import warnings_about_thresholds
from lanner._results.throttling import warnings_about_throttling
from lanner._results.uneven_turns import warnings_about_uneven_turns
from lanner._results.window import warnings_about_window

_FIGURE_OF_BENCHMARK = {"ping_pong": "one_way_ns", "bandwidth_test": "pair_gbps"}


def analyse(
    run: Measurement, engine: str, warnings: Sequence[str]
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """Returns the summary and the tables."""
    summariser = _Summariser(run)
    return summariser.summary(engine, warnings), tabulate(run, summariser.saturation.links.rows)


class _Summariser:
    def __init__(self, run: Measurement) -> None:
        self.run, self.setup, self.records, self.jobs = run, run.setup, run.records, run.jobs
        self.histories = {name: History(run, number) for number, name in enumerate(self.jobs)}
        self.saturation = SaturationDetector(run, self.histories)

    def summary(self, engine: str, warnings: Sequence[str]) -> dict[str, Any]:
        total = Traffic.combined(Traffic(tally, ()) for tally in self.records.jobs.values()).tally
        by_class = counts_by_class(self.records, self.setup.classes)
        counters = sum(map(Counter, by_class.values()), Counter[str]())
        verdict = self._verdict()
        return {
            "format": FORMAT,
            "version": version(),
            "engine": engine,
            "seed": self.setup.filled["seed"],
            "plugins": [{"name": each.name, "sha256": each.sha256} for each in self.setup.plugins],
            **verdict,
            "warnings": [
                *warnings,
                *self._late_warnings(verdict["status"] in STUCK_STATUSES, counters, by_class),
            ],
            "advice": list(advice(by_class, self.run)),
            "fingerprint": f"{total.sums['fingerprint'] % 2**64:016x}",
            "end_ns": self.run.end / 1000,
            "window_ns": self.run.window / 1000,
            "topology": self.setup.topology.counts(),
            "ideal_hosts": not self.setup.has_host_costs(),
            "packets": self._packets(total, counters["overflows"]),
            **stash_figures(self.records),
            "counters": dict(sorted(counters.items())),
            "classes": {
                name: figures | {"counters": by_class[name]}
                for name, figures in self._by_class({n: [n] for n in self.setup.classes}).items()
            },
            "traffic_classes": self._by_class(self.setup.filled["traffic_classes"]),
            "vfabrics": self._by_vfabric(),
            "jobs": {
                job.name: self._job_figures(number) for number, job in enumerate(self.setup.jobs)
            },
            "experiment": self.setup.filled,
        }

    def _verdict(self) -> dict[str, Any]:
        if cycle := find_deadlock(self.records):
            status, diagnosis = "deadlock", explain_deadlock(cycle, self.setup)
        elif self.run.ended_by_stall:
            status, diagnosis = "stalled", explain_stall(self.records, self.setup)
        elif stuck := explain_stuck_endpoints(self.run):
            status, diagnosis = "stalled", stuck
        elif blocked := explain_blocked_ranks(self.records, self.setup):
            status, diagnosis = (
                "stalled",
                ["Some ranks wait for messages that cannot come.", *blocked],
            )
        else:
            status = "saturated" if self.saturation.saturated else "ok"
            diagnosis = self.saturation.explain()
        return {"status": status, "diagnosis": diagnosis}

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

    def _figures(self, traffic: Traffic) -> dict[str, Any]:
        tally, sums, window = traffic.tally, traffic.tally.sums, self.run.window
        bandwidth = self.setup.host_bandwidth(traffic.senders)
        return {
            "senders": len(traffic.senders),
            "offered": share_of(bandwidth, sums["offered_bytes"], window),
            "accepted": share_of(bandwidth, sums["accepted_bytes"], window),
            "accepted_gbps": sums["accepted_bytes"] * 8000 / window if window else 0.0,
            "latency_ns": tally.latencies.figures_ns(),
            "latency_bound_ns": tally.latencies.joined(tally.ages).figures_ns(),
            "network_latency_ns": tally.network_latencies.figures_ns(),
            "network_latency_bound_ns": tally.network_latencies.joined(
                tally.network_ages
            ).figures_ns(),
            "misrouted": sums["misrouted"] / max(1, sums["accepted_packets"]),
            "messages": sums["messages"],
            "undelivered": tally.undelivered,
            "suppressed": sums["suppressed"],
            "lost_messages": sums["lost_messages"],
            "bytes": sums["bytes"],
            "collective_messages": sums["collective_messages"],
            "collective_bytes": sums["collective_bytes"],
        }

    def _by_class(self, groups: Mapping[str, Collection[str]]) -> dict[str, Any]:
        parts = []
        for (number, level), tally in self.records.accounts.items():
            job, name = self.setup.jobs[number].name, self.setup.classes[level]
            if sole_class(self.setup.filled["job"][job]) in (None, name):
                parts.append((name, (job, Traffic(tally, self.jobs[job].senders))))
        return {
            group: self._together([part for name, part in parts if name in members])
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
        """The figures of several jobs' traffic together. Each part comes with its job's name."""
        figures = self._figures(Traffic.combined(traffic for _, traffic in parts))
        return figures | self._flags(parts)

    def _flags(self, parts: Sequence[tuple[str, Traffic]]) -> dict[str, bool]:
        """A job that sends in several classes is held up in those where its messages are old."""
        behind = {
            job
            for job, part in parts
            if part.tally.ages.most
            >= min(self.jobs[job].tally.ages.most / 2, self.saturation.starved_after)
        }
        return {
            "saturated": not self.saturation.saturated.isdisjoint(behind),
            "starved": not self.saturation.starved.isdisjoint(behind),
            "unfinished": any(self.jobs[job].tally.unfinished for job, _ in parts),
        }

    def _job_figures(self, number: int) -> dict[str, Any]:
        job = self.setup.jobs[number]
        tally = self.jobs[job.name].tally
        has_finish = tally.finished and not self.run.created_nothing(job.name)
        return {
            "class": job.class_name,
            **self._figures(self.jobs[job.name]),
            "finish_ns": tally.last_delivery / 1000 if has_finish else None,
            "own_gbps": self._own_gbps(job.name),
            **self._flags([(job.name, self.jobs[job.name])]),
            **({"ranks": job.ranks, **self.records.ranks[number].figures()} if job.ranks else {}),
            **self._iteration(job.name, self.records.ranks[number].finished),
            **(self.records.videos[number].figures() if number in self.records.videos else {}),
        }

    def _iteration(self, job: str, finished: Mapping[int, int]) -> dict[str, float | None]:
        """The mean time of a generated program's iteration, and a benchmark's own figure."""
        table, tally = self.setup.filled["job"][job], self.jobs[job].tally
        if "iterations" not in table:
            return {}
        own = _FIGURE_OF_BENCHMARK.get(table["kind"])
        if not tally.finished:
            return dict.fromkeys(["iteration_ns", own] if own else ["iteration_ns"])

        def iteration_ns(end: int) -> float:
            return (end - self.run.start_of(job)) / int(table["iterations"]) / 1000

        figures: dict[str, float | None] = {"iteration_ns": iteration_ns(tally.last_delivery)}
        if not own:
            return figures
        computing = self.setup.values[f"job.{job}.compute_time"] / 1000
        if table["kind"] == "ping_pong":
            # The first rank of a pair gets its last message.
            mean = fmean(iteration_ns(finished[rank]) for rank in range(len(finished) // 2))
            return figures | {own: (mean - computing) / 2}
        # Pairs that share a link may end one by one, and their own rates would add up to too much.
        talking = iteration_ns(tally.last_delivery) - computing
        bits = 8 * self.setup.values[f"job.{job}.message"] * table["window"]
        return figures | {own: bits / talking if talking > 0 else 0.0}

    def _own_gbps(self, job: str) -> float | None:
        """A finite job's rate from its start to its finish, or to the end if it was cut off."""
        tally = self.jobs[job].tally
        time = (tally.last_delivery if tally.finished else self.run.end) - self.run.start_of(job)
        if not tally.finite or time <= 0:
            return None
        return sum(each.accepted_bytes for each in tally.bins) * 8000 / time

    def _late_warnings(
        self, is_stuck: bool, counters: Mapping[str, int], by_class: Mapping[str, Mapping[str, int]]
    ) -> Iterator[str]:
        yield from warnings_about_window(
            self.run, self.histories, self.saturation.saturated, is_stuck
        )
        yield from warnings_about_parallel_links(self.run)
        yield from warnings_about_stash(self.records)
        if not is_stuck:
            yield from warnings_about_overload(self.run, self.saturation)
            yield from warnings_about_uneven_turns(
                self.run, self.histories, self.saturation.saturated
            )
            yield from warnings_about_thresholds(self.run, counters)
            yield from warnings_about_throttling(self.run, self.saturation.saturated, by_class)
            yield from warnings_about_endpoints(self.run)
        yield from warnings_about_lockout(self.run)
        yield from warnings_about_omissions(self.run, self.saturation.saturated)
