"""What the settings of the congestion scheme fecn come to, without a simulation."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from lanner._base.errors import show
from lanner._base.units import rounded_time
from lanner._config.settings import Settings

_ENTRY = re.compile(r"\b([0-3])\s*:\s*(\d{1,5})\b")

_MOST_MULTIPLIER = 2**14 - 1


class Throttle(NamedTuple):
    """What congestion control can do to one class's flows."""

    least_rate: float
    """The share of its link that is left to a flow at the end of the table."""
    becns_to_least: float
    recovery_ps: float
    """From the end of the table back to the least index."""


def gaps_of(settings: Settings, bandwidth: int) -> list[float]:
    """The gap after a packet at each index, in packet times. src/congestion/fecn.cc applies it."""
    values = settings.values
    if "congestion.table" in values:
        entries = _ENTRY.findall(values["congestion.table"])
        return [int(multiplier) / 2 ** int(shift) for shift, multiplier in entries] or [0]
    bits = values["congestion.max_delay"] * bandwidth
    last = min(_MOST_MULTIPLIER, bits // (values["congestion.max_delay_packet"] * 10**12))
    limit = values["congestion.limit"]
    return [last * index // limit / 8 for index in range(limit + 1)]


def throttles_of(settings: Settings, bandwidth: int) -> dict[int, Throttle]:
    """By the positions of the classes that are controlled."""
    gaps = gaps_of(settings, bandwidth)
    keys = ("index_increase", "timer", "least_index")
    by_class = list(zip(*(settings.per_class(f"congestion.{key}") for key in keys), strict=True))
    found = {}
    for place in settings.values.get("congestion.classes", range(len(by_class))):
        increase, timer, least = by_class[place]
        least = min(least, len(gaps) - 1)
        steps = len(gaps) - 1 - least if increase else 0
        found[place] = Throttle(
            1 / (1 + gaps[least + steps]),
            math.ceil(steps / max(1, increase)),
            steps * timer if timer or not steps else math.inf,
        )
    return found


def faults(settings: Settings, bandwidth: int) -> Iterator[str]:
    if settings.values["congestion.threshold"] == 0:
        yield "congestion control marks nothing, as its threshold is 0"
    values = settings.values
    longest = (_MOST_MULTIPLIER + 1) * values["congestion.max_delay_packet"] * 10**12 // bandwidth
    if "congestion.table" not in values and values["congestion.max_delay"] > longest:
        yield f"congestion.max_delay: counts as {rounded_time(longest)}, the longest in a table"
    if not any(gaps_of(settings, bandwidth)):
        yield "congestion control slows no flow, as its table of delays is empty or all zeros"
        return
    for place, throttle in throttles_of(settings, bandwidth).items():
        name = show(settings.scope.classes[place])
        if throttle.becns_to_least == 0:
            yield (
                f"congestion control holds {name} at {throttle.least_rate:.1%} of its link "
                "whatever the traffic, as no BECN can raise its least index"
                if throttle.least_rate < 1
                else f"congestion control cannot slow {name}, as a BECN adds nothing to its index"
            )
        elif throttle.recovery_ps == math.inf:
            yield f"congestion control never lets a flow of {name} recover, as its timer is 0"
