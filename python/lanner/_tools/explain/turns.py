"""Shares and waits under an arbiter when every lane always has a packet."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from lanner._site.qos import LIMIT_BYTES, NO_LIMIT, WEIGHT_BYTES, Entries, PortTables, vlarb_charge

# Enough for what is left of a deficit to weigh under a thousandth.
_PACKETS_WITH_DEFICITS = 50_000


class Service(NamedTuple):
    share: float
    wait: float
    """The most bytes that others send between two of its packets."""


def vlarb(tables: PortTables, sizes: Mapping[int, int], carry_deficit: bool) -> dict[int, Service]:
    """`sizes` has the packets of the busy lanes. Each table is a fixed cycle of packets."""
    high, low = (packet_cycle(each, sizes, carry_deficit) for each in (tables.high, tables.low))
    if not (high and low) or tables.high_limit == NO_LIMIT:
        return in_cycle(high or low, sizes)
    limit = tables.high_limit * LIMIT_BYTES
    bursts = list(_bursts([vlarb_charge(sizes[lane]) for lane in high], limit))
    # Whole cycles of the high table, as the bursts end where they began.
    per_low_packet = sum(packets for packets, _ in bursts) / len(bursts) / len(high)
    sent = Counter[int]()
    for cycle, repeats in ((high, per_low_packet * len(low)), (low, 1)):
        sent.update({lane: n * sizes[lane] * repeats for lane, n in Counter(cycle).items()})
    longest_burst = max(size for _, size in bursts)
    longest_low = max(sizes[lane] for lane in low)
    waits = dict.fromkeys(sizes, math.inf)
    for lane in set(low):
        waits[lane] = max(size + (n + 1) * longest_burst for n, size in _gaps(low, lane, sizes))
    for lane in set(high):
        own = max(
            size + (1 + min(n, (size + 3 * n) // (limit + 1))) * longest_low
            for n, size in _gaps(high, lane, sizes)
        )
        waits[lane] = min(waits[lane], own)
    return {lane: Service(sent[lane] / sent.total(), waits[lane]) for lane in sizes}


def packet_cycle(entries: Entries, sizes: Mapping[int, int], carry_deficit: bool) -> list[int]:
    busy = [(lane, weight) for lane, weight in entries if weight and lane in sizes]
    cycle: list[int] = []
    overrun = Counter[int]()
    while busy and (not cycle or (overrun.total() and len(cycle) < _PACKETS_WITH_DEFICITS)):
        for lane, weight in busy:
            allowed, charge = weight * WEIGHT_BYTES - overrun[lane], vlarb_charge(sizes[lane])
            packets = max(0, -(-allowed // charge))
            cycle += [lane] * packets
            overrun[lane] = packets * charge - allowed if carry_deficit else 0
    return cycle


def deficit_cycle(entries: Sequence[tuple[int, float]], costs: Mapping[int, int]) -> list[int]:
    """The order of packets where an entry sends what its weight and its owner's deficit cover."""
    busy = [(owner, weight) for owner, weight in entries if weight and owner in costs]
    cycle: list[int] = []
    saved = dict.fromkeys(costs, 0.0)
    while busy and (not cycle or (any(saved.values()) and len(cycle) < _PACKETS_WITH_DEFICITS)):
        for owner, weight in busy:
            packets, saved[owner] = divmod(saved[owner] + weight, costs[owner])
            cycle += [owner] * int(packets)
    return cycle


def in_cycle(cycle: Sequence[int], sizes: Mapping[int, int]) -> dict[int, Service]:
    counts = Counter(cycle)
    total = sum(n * sizes[owner] for owner, n in counts.items()) or 1
    return {
        owner: Service(
            counts[owner] * size / total,
            max((gap for _, gap in _gaps(cycle, owner, sizes)), default=math.inf),
        )
        for owner, size in sizes.items()
    }


def _bursts(charges: Sequence[int], limit: int) -> Iterator[tuple[int, int]]:
    """The packets and bytes of the high table between two low packets, over one period."""
    ends = list(accumulate(charges, initial=0))
    seen: dict[int, tuple[int, int]] = {}
    start = 0
    while start not in seen:
        laps, rest = divmod(ends[start] + limit, ends[-1])
        end = bisect_right(ends, rest)
        seen[start] = laps * len(charges) + end - start, laps * ends[-1] + ends[end] - ends[start]
        start = end % len(charges)
    yield from list(seen.values())[list(seen).index(start) :]


def _gaps(cycle: Sequence[int], owner: int, sizes: Mapping[int, int]) -> Iterator[tuple[int, int]]:
    """The packets and bytes of others between each two of its own."""
    twice = [*cycle, *cycle]
    ends = list(accumulate((sizes[each] for each in twice), initial=0))
    for one, other in pairwise(place for place, each in enumerate(twice) if each == owner):
        yield other - one - 1, ends[other] - ends[one + 1]
