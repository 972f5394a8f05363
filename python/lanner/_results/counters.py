"""What the network counted beside the jobs' traffic, as totals and in words."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from lanner._base.errors import show
from lanner._results.measurement import Measurement
from lanner._results.records import Records

# From one stall in ten packets, a class is taken to be held back.
_MANY_STALLS = 0.1
# Fewer at one port may be chance.
_LEAST_STALLS = 20
_MEANINGS = {
    "red": "it offers more than its peak rate, at least in bursts. Raise that or arbiter.depth, or "
    "move traffic to another class",
    "green": "it is short of priority. If its latency matters, put it before the classes above it",
}


def counted_classes(classes: Sequence[str]) -> list[str]:
    """The network's own packets have a class after the user's."""
    return [*classes, "(control)"]


def counts_by_class(records: Records, classes: Sequence[str]) -> dict[str, dict[str, int]]:
    names = counted_classes(classes)
    totals: dict[str, dict[str, int]] = {name: {} for name in names}
    for counter, level, _, count in sorted(records.counts):
        totals[names[level]][counter] = totals[names[level]].get(counter, 0) + count
    return totals


def advice(totals: Mapping[str, Mapping[str, int]], run: Measurement) -> Iterator[str]:
    """Reads the stalls as Brown et al. do in their section V-A."""
    for level, (name, counts) in enumerate(totals.items()):
        for colour, meaning in _MEANINGS.items():
            stalls = counts.get(f"{colour}_stalls", 0)
            ratio, where = stalls / max(1, counts.get("arbitrations", 0)), ""
            # Idle ports on a long path dilute the stalls of the one that holds a class back.
            # Green ones are left to the total, as some port always has a few by chance.
            if colour == "red" and ratio < _MANY_STALLS and stalls >= _LEAST_STALLS:
                ratio, where = _at_worst_port(run, level, colour)
            if ratio >= _MANY_STALLS:
                figure = f"{ratio:.2f} {colour} stalls per packet{where}"
                yield f"Class {show(name)} has {figure}: {meaning}."


def _at_worst_port(run: Measurement, level: int, colour: str) -> tuple[float, str]:
    stalls = pd.DataFrame(run.records.stalls)
    ports = stalls[stalls["class"] == level].groupby(["node", "port"], as_index=False).sum()
    ports["ratio"] = ports[colour] / ports["packets"].clip(lower=1)
    for worst in ports[ports[colour] >= _LEAST_STALLS].nlargest(1, "ratio").to_dict("records"):
        node = run.setup.topology.node_names()[worst["node"]]
        return worst["ratio"], f" at {node} port {worst['port']}"
    return 0, ""
