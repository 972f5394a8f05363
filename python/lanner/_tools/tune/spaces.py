"""The settings of each tunable arbiter, as a function of numbers from 0 to 1."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lanner._base.errors import InputError
from lanner._site.qos import MOST_WEIGHT
from lanner._tools.design.decoupling import Decoupling, spread
from lanner._tools.design.request import Request
from lanner._tools.design.vlarb import nearest_vlarb
from lanner._tools.tune.wishes import Wish

Vector = NDArray[np.float64]
ArbiterConfig = dict[str, Any]

_SHARE_OCTAVES = 6
"""The largest share that is tried is 2**6 times the smallest."""
_TOLERANCE = 0.01
# 255 would lift the limit, and let the high table starve the low one.
_HIGH_LIMITS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 254)


class Space(Protocol):
    def starts(self) -> list[Vector]:
        """The points to try first."""

    def arbiter(self, point: Vector) -> ArbiterConfig:
        """The keys of [arbiter] at a point."""


class _Tables:
    """Each owner of entries has a share and a distance, from which the designer makes a table."""

    def __init__(self, wishes: Mapping[str, Wish], packets: Mapping[str, int], size: int) -> None:
        """`packets` has the bytes of every owner's packets, and `wishes` those with traffic."""
        self._wishes, self._packets = wishes, packets
        self._idle = [name for name in packets if name not in wishes]
        self._size = size

    def _start(self) -> list[list[float]]:
        """The rows of shares and of distances."""
        wishes = self._wishes.values()
        total, octaves = sum(wish.share for wish in wishes), max(1, self._size.bit_length() - 1)
        spacings = [1 if wish.is_urgent else -math.log2(wish.share / total) for wish in wishes]
        distances = [(math.ceil(spacing) + 0.5) / (octaves + 1) for spacing in spacings]
        return [_as_numbers([wish.share for wish in wishes]), distances]

    def _request(self, owners: Mapping[str, Sequence[float]], room: int, **options: Any) -> Request:
        """For each owner's numbers of share and distance, in no more than `room` entries."""
        entries = 1 << self._size.bit_length() - 1
        choices = [1 << power for power in range(entries.bit_length())]
        distances = {name: _pick(choices, numbers[1]) for name, numbers in owners.items()}
        while sum(entries // distance for distance in distances.values()) > min(room, entries):
            if min(distances.values()) == entries:
                raise InputError(
                    f"--entries: a table of {self._size} is too short for "
                    f"{len(self._packets)} classes; raise it to a larger power of two"
                )
            distances[min(reversed(distances), key=distances.__getitem__)] *= 2
        shares = _shares([numbers[0] for numbers in owners.values()])
        classes = {
            name: {"share": share, "distance": distances[name], "mtu": f"{self._packets[name]}B"}
            for name, share in zip(owners, shares, strict=True)
        }
        return Request(classes, {"entries": entries, "tolerance": _TOLERANCE, **options})


class Vlarb(_Tables):
    """The owners are lanes. Each is also in the high or the low table, and there is the limit."""

    def starts(self) -> list[Vector]:
        urgent = [float(wish.is_urgent) for wish in self._wishes.values()]
        flat = [number for row in self._start() for number in row]
        return [
            np.array([*flat, *priorities, limit]).clip(0, 1)
            for priorities, limit in (([0] * len(urgent), 0), (urgent, 0.35), (urgent, 0.65))
        ]

    def arbiter(self, point: Vector) -> ArbiterConfig:
        lanes = dict(zip(self._wishes, point[:-1].reshape(3, -1).T.tolist(), strict=True))
        high = {lane: numbers for lane, numbers in lanes.items() if numbers[2] > 0.5}
        if len(high) == len(lanes):
            high = {}
        low = {lane: numbers for lane, numbers in lanes.items() if lane not in high}
        idle = [f"{lane}:64" for lane in self._idle]
        return {
            "kind": "vlarb",
            "high": ",".join(self._entries(high, self._size)) or "0:0",
            "low": ",".join([*self._entries(low, self._size - len(idle)), *idle]),
            "high_limit": _pick(_HIGH_LIMITS, point[-1]) if high else 0,
        }

    def _entries(self, lanes: Mapping[str, Sequence[float]], room: int) -> list[str]:
        if len(lanes) < 2 and room > 0:
            return [f"{lane}:{MOST_WEIGHT}" for lane in lanes]
        request = self._request(lanes, room)
        return [f"{lane}:{weight}" for lane, weight in nearest_vlarb(request, request.order())[0]]


class DTable(_Tables):
    def __init__(
        self, wishes: Mapping[str, Wish], packets: Mapping[str, int], size: int, flit: int
    ) -> None:
        super().__init__(wishes, packets, size)
        self._flit = flit

    def starts(self) -> list[Vector]:
        return [np.array(self._start()).ravel().clip(0, 1)]

    def arbiter(self, point: Vector) -> ArbiterConfig:
        classes = dict(zip(self._wishes, point.reshape(2, -1).T.tolist(), strict=True))
        request = self._request(classes, self._size - len(self._idle), flit=f"{self._flit}B")
        try:
            table = Decoupling.solve(request).table()
        except InputError:
            table = _scaled_to_fit(request)
        table += [(name, max(weight for _, weight in table)) for name in self._idle]
        return {"kind": "dtable", "table": [list(entry) for entry in table]}


def _scaled_to_fit(request: Request) -> list[tuple[str, int]]:
    """Where an entry cannot hold a whole packet's weight, the deficit builds up over turns."""
    pool = min(MOST_WEIGHT * need.entries / need.share for need in request.needs)
    weights = {
        need.name: iter(spread(max(need.entries, math.floor(need.share * pool)), need.entries))
        for need in request.needs
    }
    return [(name, next(weights[name])) for name in request.order()]


class TwoRate:
    """Each class has a share, a peak and a priority, and all together are assured some total."""

    def __init__(self, wishes: Mapping[str, Wish]) -> None:
        self._wishes = wishes

    def starts(self) -> list[Vector]:
        wishes = self._wishes.values()
        shares = _as_numbers([wish.share for wish in wishes])
        priorities = [float(not wish.is_urgent) for wish in wishes]
        return [np.array([*shares, *[1] * len(wishes), *priorities, 1]).clip(0, 1)]

    def arbiter(self, point: Vector) -> ArbiterConfig:
        shares, peaks, priorities = point[:-1].reshape(3, -1).tolist()
        assured = [math.floor(100 * share * point[-1]) / 100 for share in _shares(shares)]
        rows = {
            "assured": assured,
            "peak": [round(a + peak * (1 - a), 2) for a, peak in zip(assured, peaks, strict=True)],
            "priority": [sorted(priorities).index(each) for each in priorities],
        }
        by_class = {key: dict(zip(self._wishes, row, strict=True)) for key, row in rows.items()}
        return {"kind": "two_rate", **by_class}


def _pick(choices: Sequence[int], number: float) -> int:
    return choices[min(int(number * len(choices)), len(choices) - 1)]


def _shares(numbers: Sequence[float]) -> list[float]:
    """They add up to no more than 1."""
    weights = [2 ** (_SHARE_OCTAVES * number) for number in numbers]
    return [math.floor(10_000 * weight / sum(weights)) / 10_000 for weight in weights]


def _as_numbers(shares: Sequence[float]) -> list[float]:
    return [1 + math.log2(share / max(shares)) / _SHARE_OCTAVES for share in shares]
