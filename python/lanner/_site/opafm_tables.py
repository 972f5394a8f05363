"""Turns opafm.xml's percentages into arbitration tables, as the fabric manager does."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain, zip_longest

from lanner._errors import InputError
from lanner._site.opafm import read_groups
from lanner._site.qos import WEIGHT_BYTES, Entries, PortTables, SiteQos

_MOST_WEIGHT = 254


def read_opafm(text: str, mtu: int, port_entries: int, port_lanes: int) -> SiteQos:
    groups = read_groups(text)
    levels = sorted({level for group in groups for level in group.levels})
    if len(levels) > port_lanes:
        raise InputError(f"needs {len(levels)} lanes, and ports have {port_lanes}; merge some")
    lanes = {level: lane for lane, level in enumerate(levels)}
    weight = min(_MOST_WEIGHT, -(-mtu // WEIGHT_BYTES))
    percents = Counter[int]()
    for group in (each for each in groups if not each.is_high):
        part, rest = divmod(group.percent, len(group.levels))
        for place, level in enumerate(group.levels):
            percents[level] += part + (0 if place else rest)
    warnings = []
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
    return SiteQos(port, port, warnings, names, {k: n / 100 for k, n in percents.items()})


def _low_table(percents: Mapping[int, int], weight: int, capacity: int) -> Entries:
    rounded = {lane: 5 * max(1, (percent + 2) // 5) for lane, percent in percents.items()}
    if not rounded:
        return []
    sizes = (min(rounded.values()), 10, 5)
    size = next(each for each in sizes if all(n % each == 0 for n in rounded.values()))
    merges = size == 5 and capacity < 20
    runs = []
    for lane, percent in sorted(rounded.items(), key=lambda pair: -pair[1]):
        pairs, singles = divmod(percent // size, 2) if merges else (0, percent // size)
        runs.append([(lane, min(_MOST_WEIGHT, 2 * weight))] * pairs + [(lane, weight)] * singles)
    return _in_turn([runs[0], _in_turn(runs[1:])])


def _in_turn(runs: list[Entries]) -> Entries:
    return [entry for entry in chain.from_iterable(zip_longest(*runs)) if entry is not None]
