"""What one kind of port gives each service level, and what looks wrong with that."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from lanner._base.ranges import format_ranges
from lanner._site.qos import DROPPED, NO_LIMIT, Entries, PortTables
from lanner._tools.explain import turns
from lanner._tools.explain.turns import Service

_NOTICEABLE = 0.02


@dataclass(frozen=True)
class Port:
    lanes: Mapping[int, int]
    """The virtual lane of each service level that competes."""
    services: Mapping[int, Service]
    """What each service level gets. Levels on one lane have its share together."""
    warnings: list[str]


def under_vlarb(tables: PortTables, sizes: Mapping[int, int], carry_deficit: bool = False) -> Port:
    """`sizes` has the packets of the levels that compete."""
    lanes = {level: tables.lanes[level] for level in sizes}
    if not (tables.high or tables.low):
        return unknown(lanes, "shares need the arbitration tables; add smpquery vlarb's output")
    busy = lane_sizes(lanes, sizes)
    services = turns.vlarb(tables, busy, carry_deficit)
    warnings = list(_starvation(tables, lanes, services))
    for name, entries in (("high", tables.high), ("low", tables.low)):
        if name == "high" or tables.high_limit != NO_LIMIT or not _weights(tables.high, busy):
            warnings += _rounding(name, entries, busy, carry_deficit)
    return Port(lanes, {level: services[lane] for level, lane in lanes.items()}, warnings)


def unknown(lanes: Mapping[int, int], reason: str) -> Port:
    return Port(lanes, dict.fromkeys(lanes, Service(math.nan, math.nan)), [reason])


def with_padding(port: Port, sizes: Mapping[int, int], flit: int) -> Port:
    """Lengthens the waits, as the other lanes' packets are filled up to whole flits."""
    growth = {level: -(-size // flit) * flit / size for level, size in sizes.items()}

    def padded(level: int, service: Service) -> Service:
        others = (growth[n] for n, lane in port.lanes.items() if lane != port.lanes[level])
        return Service(service.share, service.wait * max(others, default=1))

    return replace(port, services={n: padded(n, each) for n, each in port.services.items()})


def lane_sizes(lanes: Mapping[int, int], sizes: Mapping[int, int]) -> dict[int, int]:
    return {lanes[level]: sizes[level] for level in sorted(sizes, key=sizes.__getitem__)}


def mixed_lanes(port: Port, sizes: Mapping[int, int]) -> Iterator[str]:
    busy = lane_sizes(port.lanes, sizes)
    for lane, largest in sorted(busy.items()) if len(busy) > 1 else ():
        levels = [level for level in sizes if port.lanes[level] == lane]
        if (least := min(sizes[level] for level in levels)) < (1 - _NOTICEABLE) * largest:
            yield (
                f"lane {lane} has packets of {least} to {largest} B, from "
                f"{_numbered('level', levels)}, and the shares assume the largest; choose the "
                "levels that compete, or run it"
            )


def unmet_requests(port: Port, requested: Mapping[int, float]) -> Iterator[str]:
    """Requests count within what the high-priority levels leave."""
    asked = {level: requested[level] for level in port.lanes if requested.get(level)}
    left = sum(port.services[level].share for level in port.lanes if level in requested)
    for level, share in asked.items():
        real = port.services[level].share / left
        if abs(real - share / sum(asked.values())) > min(_NOTICEABLE, share / 4):
            part = " of what high priority leaves" if left < 1 - 1e-9 else ""
            yield f"level {level} asks for {share:.0%} and gets {real:.1%}{part}"


def _starvation(
    tables: PortTables, lanes: Mapping[int, int], services: Mapping[int, Service]
) -> Iterator[str]:
    for lane in (each for each in sorted(services) if services[each].share == 0):
        levels = _numbered("level", (level for level in lanes if lanes[level] == lane))
        if lane == DROPPED:
            yield f"packets of {levels} are dropped: lane 15 takes no data, and gives no priority"
        elif tables.serves(lane):
            yield (
                f"{levels} can starve: with a high limit of 255, lane {lane} sends only when the "
                "high table has nothing"
            )
        else:
            yield f"lane {lane} has no weight in either table, so it never serves {levels}"


def _weights(entries: Entries, busy: Mapping[int, int]) -> Counter[int]:
    weights = Counter[int]()
    for lane, weight in entries:
        weights[lane] += weight if lane in busy else 0
    return +weights


def _rounding(name: str, entries: Entries, busy: Mapping[int, int], carry: bool) -> Iterator[str]:
    weights = _weights(entries, busy)
    real = turns.in_cycle(turns.packet_cycle(entries, busy, carry), busy)
    alike = {
        lane
        for pair in combinations(weights, 2)
        if weights[pair[0]] != weights[pair[1]] and real[pair[0]].share == real[pair[1]].share
        for lane in pair
    }
    if alike:
        yield (
            f"in the {name} table, whole packets round different weights to the same share, on "
            f"{_numbered('lane', alike)}; a weight counts 64 bytes, and a turn sends a packet "
            "or more"
        )
    asked = {lane: weights[lane] / weights.total() for lane in sorted(weights)}
    if any(abs(real[lane].share - share) > _NOTICEABLE for lane, share in asked.items()):
        yield (
            f"the {name} table's weights suggest {_percents(asked.values())} for lanes "
            f"{', '.join(map(str, asked))}, but give {_percents(real[n].share for n in asked)} "
            "of that table's traffic"
        )


def _numbered(noun: str, numbers: Iterable[int]) -> str:
    ordered = sorted(numbers)
    return f"{noun}{'s' * (len(ordered) > 1)} {format_ranges(ordered)}"


def _percents(shares: Iterable[float]) -> str:
    return ", ".join(f"{share:.1%}" for share in shares)
