"""Warns where a dragonfly's minimal routing is the bottleneck, and not its global links."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lanner._base.declarations import LINK_KINDS
from lanner._results.congestion import BLOCKED, FULL
from lanner._results.measurement import Measurement

_IDLE = 0.1
"""A link is idle if it is busy for less than this share of the time that a parallel one is."""


def warnings_about_parallel_links(run: Measurement) -> Iterator[str]:
    ports, topology = run.records.ports, run.setup.topology
    is_minimal = "minimal" in run.setup.routing_algorithms()
    if topology.model.name != "dragonfly" or topology.damage or not is_minimal:
        return
    sending = run.sending_time()
    blocked = ports[ports["without_credit"] > BLOCKED * sending]
    links = ports[ports["kind"] == LINK_KINDS.index("global")]
    if not (links["busy"] > sending / 2).any():
        return
    groups = np.array([*map(topology.group_of, range(topology.switches))])
    pairs = [groups[links["node"]], groups[links["peer"]]]
    busy = pd.Series(links["busy"])
    is_full = (busy > sending / 2) & np.isin(links["node"], blocked["peer"])
    # A burst may fit the buffers, so that no port lacks credit. A lone sender would fill any link.
    busiest_host = ports["busy"][ports["node"] >= topology.switches].max()
    is_full |= (busy > FULL * sending) & (busiest_host < FULL * busy.clip(lower=sending))
    beside_full = busy.where(is_full, 0).groupby(pairs).transform("max")
    if idle := int((busy < _IDLE * beside_full).sum()):
        yield (
            f"{idle:,} of the global links stayed idle beside a full one to the same group, as "
            "minimal routing picks a link by the sum of the two hosts' numbers; "
            'routing.kind = "ecmp" spreads such traffic'
        )
