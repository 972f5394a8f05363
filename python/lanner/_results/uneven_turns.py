"""Warns where the paths inside a switch divide an incast unevenly among its senders."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from lanner._config.placed_job import PlacedJob
from lanner._results.congestion import BLOCKED
from lanner._results.measurement import Measurement

_UNEVEN = 1.25
_LEAST_PACKETS = 20
"""Fewer from one sender may differ by a turn or two."""
_TURNS = {
    "omnipath": "an Omni-Path output takes turns among the links to the centre",
    "tiled": "a tiled switch's output takes turns among the rows",
}


def warnings_about_uneven_turns(run: Measurement, saturated: Collection[str]) -> Iterator[str]:
    turns = _TURNS.get(run.setup.filled["switch"]["kind"])
    if turns is None or not saturated:
        return
    ports = pd.DataFrame(run.records.ports)
    hosts = ports["node"] - run.setup.topology.switches
    is_blocked = ports["without_credit"] >= BLOCKED * run.sending_time()
    for senders in _rivals(run, saturated):
        rivals = ports[is_blocked & np.isin(hosts, senders)].groupby("peer")["packets"]
        ratio = (rivals.max() / rivals.min().clip(lower=_LEAST_PACKETS)).max()
        if ratio > _UNEVEN:
            yield (
                f"one sender of an incast sent {ratio:.1f} times the packets of another on its "
                f"switch, as {turns}, and not among senders; their shares thus depend on which "
                "ports they have"
            )
            return


def _rivals(run: Measurement, saturated: Collection[str]) -> list[list[int]]:
    """Sets of backlogged hosts that send only to one host, in one class and at the same times."""
    jobs_of_host = Counter(host for job in run.jobs.values() for host in job.senders)
    rivals: defaultdict[object, list[int]] = defaultdict(list)
    for job in run.setup.jobs:
        table = run.setup.filled["job"][job.name]
        if job.name in saturated and (target := _only_target(run, job)) is not None:
            times = run.start_of(job.name), *map(table.get, ("stop", "messages", "period"))
            rivals[target, job.class_name, *times] += [
                host for host in run.jobs[job.name].senders if jobs_of_host[host] == 1
            ]
    return list(rivals.values())


def _only_target(run: Measurement, job: PlacedJob) -> int | None:
    table = run.setup.filled["job"][job.name]
    if "later_pattern" in table:
        return None
    if targets := run.setup.values.get(f"job.{job.name}.targets"):
        return int(targets.numbers[0]) if len(targets.numbers) == 1 else None
    return job.hosts[0] if table.get("pattern") == "incast" and "fan_in" not in table else None
