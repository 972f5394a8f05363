"""Which lane a class takes, from an experiment's flat settings."""

from collections.abc import Mapping, Sequence

from lanner._declarations import MOST_HOSTS
from lanner._ranges import parse_ranges


class Lanes:
    def __init__(self, flat: Mapping[str, str], classes: int) -> None:
        self._classes = classes
        self.injected = self._each(flat.get("switch.sl2vl") or flat.get("switch.sl2sc"))
        """For each class, out of a NIC."""
        if sc2vl := flat.get("switch.sc2vl"):
            lanes = dict(enumerate(map(int, sc2vl.split(","))))
            self.injected = [lanes.get(channel, channel) for channel in self.injected]
        rules = [rule.split("/") for rule in flat.get("switch.port_sl2vl", "").split(";") if rule]
        self._exceptions = [
            ([_selected(each) for each in rule[:3]], self._each(rule[3])) for rule in rules[::-1]
        ]

    def at(self, *switch_input_output: int) -> Sequence[int]:
        for selectors, lanes in self._exceptions:
            pairs = zip(selectors, switch_input_output, strict=True)
            if all(not chosen or number in chosen for chosen, number in pairs):
                return lanes
        return self.injected

    @property
    def depend_on_input(self) -> bool:
        return any(inputs for (_, inputs, _), _ in self._exceptions)

    def _each(self, text: str | None) -> list[int]:
        values = [int(each) for each in text.split(",")] if text else list(range(self._classes))
        return values * self._classes if len(values) == 1 else values


def _selected(ranges: str) -> frozenset[int]:
    return frozenset(parse_ranges("switch.port_sl2vl", ranges, MOST_HOSTS) if ranges else ())
