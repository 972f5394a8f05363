"""Warns where the paths inside a switch divide an incast unevenly among its senders."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from lanner._results.congestion import BLOCKED
from lanner._results.measurement import Measurement

_UNEVEN = 1.25
_LEAST_PACKETS = 20
"""Fewer from one sender may differ by a turn or two."""
_TURNS = {
    "omnipath": "an Omni-Path output takes turns among the links to the centre",
    "tiled": "a tiled switch's output takes turns among the rows",
}


def warnings_about_uneven_turns(run: Measurement) -> Iterator[str]:
    turns = _TURNS.get(run.setup.filled["switch"]["kind"])
    if turns is None:
        return
    ports = pd.DataFrame(run.records.ports)
    hosts = ports["node"] - run.setup.topology.switches
    is_blocked = ports["without_credit"] >= BLOCKED * run.sending_time()
    for senders in _rivals(run):
        rivals = ports[is_blocked & np.isin(hosts, senders)].groupby("peer")["packets"]
        ratio = (rivals.max() / rivals.min().clip(lower=_LEAST_PACKETS)).max()
        if ratio > _UNEVEN:
            yield (
                f"one sender of an incast sent {ratio:.1f} times the packets of another on its "
                f"switch, as {turns}, and not among senders; their shares thus depend on which "
                "ports they have"
            )
            return


def _rivals(run: Measurement) -> list[list[int]]:
    """Sets of hosts that send only to one and the same host, in one class and at the same times."""
    jobs_of_host = Counter(host for job in run.jobs.values() for host in job.senders)
    rivals: defaultdict[object, list[int]] = defaultdict(list)
    for name, job in run.jobs.items():
        table, targets = run.setup.filled["job"][name], run.setup.values.get(f"job.{name}.targets")
        if targets and len(targets.numbers) == 1 and "later_pattern" not in table:
            times = run.start_of(name), table.get("stop"), table.get("messages")
            rivals[targets.numbers[0], table["class"], *times] += [
                host for host in job.senders if jobs_of_host[host] == 1
            ]
    return list(rivals.values())
