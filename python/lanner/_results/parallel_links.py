"""Warns where a dragonfly's minimal routing is the bottleneck, and not its global links."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lanner._base.declarations import LINK_KINDS
from lanner._results.congestion import BLOCKED
from lanner._results.measurement import Measurement

_IDLE = 0.1
"""A link is idle if it is busy for less than this share of the time that a parallel one is."""


def warnings_about_parallel_links(run: Measurement) -> Iterator[str]:
    filled, ports, topology = run.setup.filled, run.records.ports, run.setup.topology
    if (filled["topology"]["kind"], filled["routing"]["kind"]) != ("dragonfly", "minimal"):
        return
    blocked = ports[ports["without_credit"] > BLOCKED * run.window]
    if topology.damage or not blocked.size:
        return
    links = ports[ports["kind"] == LINK_KINDS.index("global")]
    groups = np.array([*map(topology.group_of, range(topology.switches))])
    pairs = [groups[links["node"]], groups[links["peer"]]]
    busy = pd.Series(links["busy"])
    is_full = (busy > run.window / 2) & np.isin(links["node"], blocked["peer"])
    beside_full = busy.where(is_full, 0).groupby(pairs).transform("max")
    if idle := int((busy < _IDLE * beside_full).sum()):
        yield (
            f"{idle:,} of the global links stayed idle beside a full one to the same group, as "
            "minimal routing picks a link by the sum of the two hosts' numbers; "
            'routing.kind = "ecmp" spreads such traffic'
        )
