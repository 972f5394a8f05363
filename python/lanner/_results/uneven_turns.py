"""Warns where the paths inside a switch divide an incast unevenly among its senders."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import cycle

import pandas as pd

from lanner._config.placed_job import PlacedJob
from lanner._results.congestion import BLOCKED
from lanner._results.history import History
from lanner._results.measurement import Measurement

_UNEVEN = 1.25
_NEVER_IDLE = 0.9
_BEYOND_CHANCE = 4
"""In standard deviations of the difference between two Poisson counts."""
_LEAST_PACKETS = 20
"""Fewer from one sender may differ by a turn or two."""
_TURNS = {
    "omnipath": "an Omni-Path output takes turns among the links to the centre",
    "tiled": "a tiled switch's output takes turns among the rows",
}


def warnings_about_uneven_turns(
    run: Measurement, histories: Mapping[str, History], saturated: Collection[str]
) -> Iterator[str]:
    turns = _TURNS.get(run.setup.filled["switch"]["kind"])
    if turns is None:
        return
    ports = pd.DataFrame(run.records.ports)
    hosts = ports["node"] - run.setup.topology.switches
    starts = hosts.map(
        {host: run.start_of(name) for name, job in run.jobs.items() for host in job.senders}
    )
    time = (run.end - starts).clip(upper=run.sending_time())
    is_blocked = ports["without_credit"] >= BLOCKED * time
    if not is_blocked.any():
        return
    ports["incast"] = hosts.map(_incasts(run))
    ports["burst_bytes"] = hosts.map(
        {host: histories[job].burst_bytes for job in saturated for host in run.jobs[job].senders}
    )
    # A sender that is ever idle, or draws its sizes, may have fewer packets by chance.
    is_never_idle = ports["busy"] + ports["without_credit"] >= _NEVER_IDLE * time
    drawing = [job for job in run.jobs if f"job.{job}" in run.setup.size_variations]
    draws_sizes = hosts.isin({host for job in drawing for host in run.jobs[job].senders})
    wants_more = is_blocked & ((is_never_idle & ~draws_sizes) | _lags_beyond_chance(ports))
    most = ports.groupby(["incast", "peer"])["packets"].max()
    least = ports[wants_more].groupby(["incast", "peer"])["packets"].min()
    if (ratio := (most / least.clip(lower=_LEAST_PACKETS)).max()) > _UNEVEN:
        yield (
            f"one sender of an incast sent {ratio:.1f} times the packets of another on its "
            f"switch, as {turns}, and not among senders; their shares thus depend on which "
            "ports they have"
        )


def _lags_beyond_chance(ports: pd.DataFrame) -> "pd.Series[bool]":
    """Whether a sender is further behind its busiest rival than random arrivals would leave it."""
    own = ports["bytes"] / ports["burst_bytes"]
    most = ports.groupby(["incast", "peer"])["bytes"].transform("max") / ports["burst_bytes"]
    return most - own > _BEYOND_CHANCE * (most + own) ** 0.5


def _incasts(run: Measurement) -> dict[int, int]:
    """A number for each host that sends to one host only, which it shares with its rivals.

    Those send messages of the same class and size to the same host, at the same times.
    """
    jobs_of_host = Counter(host for job in run.jobs.values() for host in job.senders)
    numbers: dict[object, int] = {}
    incasts = {}
    for job in run.setup.jobs:
        table = run.setup.filled["job"][job.name]
        times = run.start_of(job.name), *map(table.get, ("stop", "messages", "period"))
        kind = job.class_name, run.setup.values.get(f"job.{job.name}.message"), *times
        for host, target in _fixed_targets(run, job).items():
            if jobs_of_host[host] == 1 and host in run.jobs[job.name].senders:
                incasts[host] = numbers.setdefault((target, kind), len(numbers))
    return incasts


def _fixed_targets(run: Measurement, job: PlacedJob) -> dict[int, int]:
    """By host, for a job whose hosts each keep to one target."""
    table = run.setup.filled["job"][job.name]
    if "later_pattern" in table:
        return {}
    if targets := run.setup.values.get(f"job.{job.name}.targets"):
        is_fixed = len(targets.numbers) == 1 or table["pattern"] == "fixed"
        return dict(zip(job.hosts, cycle(targets.numbers))) if is_fixed else {}
    if table.get("pattern") != "incast":
        return {}
    team = table.get("fan_in", len(job.hosts)) + 1
    return {host: job.hosts[rank - rank % team] for rank, host in enumerate(job.hosts)}
