"""Which lane a class takes, from an experiment's flat settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lanner._declarations import MOST_HOSTS
from lanner._flat import per_class
from lanner._ranges import parse_ranges

LaneMap = tuple[int, ...]
"""For each class."""


class _Rule(NamedTuple):
    """One of switch.port_sl2vl. An empty set selects all."""

    switches: frozenset[int]
    inputs: frozenset[int]
    outputs: frozenset[int]
    lanes: LaneMap


@dataclass(frozen=True)
class Lanes:
    injected: LaneMap
    """Out of a NIC, and wherever no rule applies."""
    rules: tuple[_Rule, ...] = ()

    @staticmethod
    def read(flat: Mapping[str, str], classes: int) -> "Lanes":
        injected = _lane_map(flat.get("switch.sl2vl") or flat.get("switch.sl2sc"), classes)
        if sc2vl := flat.get("switch.sc2vl"):
            lanes = dict(enumerate(map(int, sc2vl.split(","))))
            injected = tuple(lanes.get(channel, channel) for channel in injected)
        rules = []
        for text in filter(None, flat.get("switch.port_sl2vl", "").split(";")):
            *selectors, own = text.split("/")
            switches, inputs, outputs = map(_selected, selectors)
            rules.append(_Rule(switches, inputs, outputs, _lane_map(own, classes)))
        return Lanes(injected, tuple(rules))

    def at(self, *switch_input_output: int) -> LaneMap:
        for rule in reversed(self.rules):
            pairs = zip(rule[:3], switch_input_output, strict=True)
            if all(not chosen or number in chosen for chosen, number in pairs):
                return rule.lanes
        return self.injected

    @property
    def depend_on_input(self) -> bool:
        return any(rule.inputs for rule in self.rules)


def _lane_map(text: str | None, classes: int) -> LaneMap:
    return tuple(map(int, per_class(text, classes)) if text else range(classes))


def _selected(ranges: str) -> frozenset[int]:
    return frozenset(parse_ranges("switch.port_sl2vl", ranges, MOST_HOSTS) if ranges else ())
