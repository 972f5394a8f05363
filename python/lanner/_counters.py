"""What the network counted beside the jobs' traffic, as tables and in words."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from lanner._errors import show
from lanner._records import Records

CONTROL = "(control)"
"""The class of the network's own packets, which follows the user's."""

# From one stall in ten packets, a class is taken to be held back.
_MANY_STALLS = 0.1
_MEANINGS = {
    "red": "it offers more than its peak rate, at least in bursts. Raise that or arbiter.depth, or "
    "move traffic to another class",
    "green": "it is short of priority. If its latency matters, put it before the classes above it",
}


def bin_width(first_width: int, most_bins: int, end: int) -> int:
    """Each series has widened its bins only as far as it needed; this suits them all."""
    while end > first_width * most_bins:
        first_width *= 2
    return first_width


def by_class(records: Records, classes: Sequence[str]) -> dict[str, dict[str, int]]:
    totals: dict[str, dict[str, int]] = {name: {} for name in classes}
    for counter, level, _, count in sorted(records.counts):
        totals[classes[level]][counter] = totals[classes[level]].get(counter, 0) + count
    return totals


def over_time(records: Records, classes: Sequence[str], width: int, end: int) -> pd.DataFrame:
    raw = pd.DataFrame(records.counts, columns=["counter", "class", "start", "count"])
    table = _rebinned(raw, ["counter", "class"], width, end)
    return table.assign(**{"class": table["class"].map(dict(enumerate(classes)))})


def stalls(
    records: Records, classes: Sequence[str], nodes: Sequence[str], width: int, end: int
) -> pd.DataFrame:
    table = _rebinned(pd.DataFrame(records.stalls), ["node", "port", "class"], width, end)
    names = {"node": nodes, "class": classes}
    return table.assign(**{key: table[key].map(dict(enumerate(names[key]))) for key in names})


def gauges(records: Records, nodes: Sequence[str], width: int) -> pd.DataFrame:
    keys = ["gauge", "node", "port"]
    table = _rebinned(
        pd.DataFrame(records.gauges, columns=[*keys, "start", "mean"]), keys, width, records.end
    )
    return table.assign(
        node=table["node"].map(dict(enumerate(nodes))),
        mean=table["mean"] / (1000 * (table["end_ns"] - table["start_ns"])),
    )


def advice(totals: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    """Reads the stalls as Brown et al. do in their section V-A."""
    for name, counts in totals.items():
        for colour, meaning in _MEANINGS.items():
            ratio = counts.get(f"{colour}_stalls", 0) / max(1, counts.get("arbitrations", 0))
            if ratio >= _MANY_STALLS:
                yield f"Class {show(name)} has {ratio:.2f} {colour} stalls per packet: {meaning}."


def _rebinned(raw: pd.DataFrame, keys: list[str], width: int, end: int) -> pd.DataFrame:
    last = max(0, end - 1) // width
    starts = (raw["start"] // width).clip(upper=last) * width
    table = raw.assign(start=starts).groupby([*keys, "start"], as_index=False).sum()
    table.insert(len(keys), "start_ns", table["start"] / 1000)
    table.insert(len(keys) + 1, "end_ns", (table["start"] + width).clip(upper=end) / 1000)
    return table.drop(columns="start")
