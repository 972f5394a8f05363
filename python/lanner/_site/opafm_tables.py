"""Turns opafm.xml's percentages into arbitration tables, as the fabric manager does."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain, zip_longest

from lanner._base.errors import InputError
from lanner._site.opafm import read_groups, read_routing, scopes_of, split_percent
from lanner._site.opafm_congestion import read_congestion
from lanner._site.qos import WEIGHT_BYTES, Entries, PortTables, SiteQos

_MOST_WEIGHT = 254


def read_opafm(text: str, mtu: int, port_entries: int, port_lanes: int) -> SiteQos:
    """`mtu` is a packet's largest payload."""
    warnings: list[str] = []
    scopes = scopes_of(text)
    groups = read_groups(scopes, warnings)
    levels = sorted({level for group in groups for level in group.levels})
    if len(levels) > port_lanes:
        raise InputError(f"needs {len(levels)} lanes, and ports have {port_lanes}; merge some")
    lanes = {level: lane for lane, level in enumerate(levels)}
    weight = min(_MOST_WEIGHT, -(-mtu // WEIGHT_BYTES))
    percents = Counter[int]()
    for group in (each for each in groups if not each.is_high):
        parts = split_percent(group.percent, len(group.levels))
        percents.update(dict(zip(group.levels, reversed(parts), strict=True)))
    low = _low_table({lanes[level]: n for level, n in percents.items()}, weight, port_entries)
    if len(low) > port_entries:
        warnings.append(f"the shares need over {port_entries} entries, so all get equal weights")
        low = [(lanes[level], weight) for level in sorted(percents)]
    if any(group.number("PreemptRank", 127) for group in groups):
        warnings.append("PreemptRank is left out: here no packet interrupts another")
    if "INCLUDE:VF_DIR" in text:
        warnings.append("any vFabrics in the folder of INCLUDE:VF_DIR are left out; paste them in")
    urgent = [group for group in groups if group.is_high]
    high = [(lanes[level], weight) for group in urgent for level in group.levels]
    port = PortTables(lanes, high, low, sum(len(group.vfabrics) for group in urgent))
    names = {name: level for group in groups for level, name in group.levels.items()}
    names |= {name: next(iter(group.levels)) for group in groups for name in group.vfabrics}
    requested = {level: percent / 100 for level, percent in percents.items()}
    congestion = read_congestion(scopes, levels, max(g.largest_mtu for g in groups), warnings)
    return SiteQos(port, port, warnings, names, requested, read_routing(scopes), congestion)


def _low_table(percents: Mapping[int, int], weight: int, capacity: int) -> Entries:
    if not percents:
        return []
    rounded = [5 * max(1, (percent + 2) // 5) for percent in percents.values() if percent]
    size = next(each for each in (min(rounded), 10, 5) if all(n % each == 0 for n in rounded))
    size = size if len(percents) > 1 else 100
    slices = {lane: max(1, (2 * n + size) // (2 * size)) for lane, n in sorted(percents.items())}
    if size == 5 and capacity < 20:
        runs = _in_pairs(slices, weight, capacity)
    else:
        runs = {lane: [(lane, weight)] * count for lane, count in slices.items()}
    most = max(percents.values())
    largest = [run for lane, run in runs.items() if percents[lane] == most]
    return _interleaved(largest, [run for lane, run in runs.items() if percents[lane] < most])


def _in_pairs(slices: Mapping[int, int], weight: int, capacity: int) -> dict[int, Entries]:
    """An entry holds two slices. If they do not fit, the smallest lane with several loses one."""
    double = min(_MOST_WEIGHT, 2 * weight)
    runs = {
        lane: [(lane, double)] * (count // 2) + [(lane, weight)] * (count % 2)
        for lane, count in slices.items()
    }
    several = [run for run in runs.values() if len(run) > 1]
    if several and sum(map(len, runs.values())) > capacity:
        min(several, key=len).pop()
    return runs


def _interleaved(largest: list[Entries], others: list[Entries]) -> Entries:
    """After each round of the largest lanes comes an equal part of the others, rounded down."""
    waiting = [entry for entry in chain.from_iterable(zip_longest(*others)) if entry is not None]
    rounds = [[entry for entry in each if entry is not None] for each in zip_longest(*largest)]
    table: Entries = []
    for done, entries in enumerate(rounds):
        due = len(waiting) // (len(rounds) - done)
        table += entries + waiting[:due]
        del waiting[:due]
    return table
