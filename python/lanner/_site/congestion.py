"""The congestion control that a site's file sets, as keys of the scheme fecn."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

NO_CREDIT_STARVATION = "credit starvation is left out: no switch holds credits back"
_TIMER_UNIT_NS = 1024


class LevelSettings(NamedTuple):
    """How a service level's index into the table of delays moves."""

    increase: int
    timer: int
    """In units of 1.024 us."""
    least: int

    def keys(self) -> dict[str, Any]:
        timer = f"{self.timer * _TIMER_UNIT_NS}ns"
        return {"index_increase": self.increase, "timer": timer, "least_index": self.least}


@dataclass(frozen=True)
class SiteCongestion:
    is_on: bool
    shared: Mapping[str, Any]
    """The keys that hold for all service levels."""
    levels: Mapping[int, LevelSettings]
    """The levels that are controlled."""
    warnings: list[str] = field(default_factory=list)
    """What is amiss in the settings, which matters only where they are applied."""
    why_off: str = ""
    """The warning for a file that sets control up and does not turn it on."""

    def table(self, classes: Sequence[str], levels: Sequence[int]) -> dict[str, Any]:
        """A [congestion] table, for classes on these service levels."""
        settings = [self.levels.get(level, LevelSettings(0, 0, 0)).keys() for level in levels]
        by_class = {key: [each[key] for each in settings] for key in settings[0]}
        table = {"kind": "fecn", **self.shared, **by_class}
        controlled = [name for name, n in zip(classes, levels, strict=True) if n in self.levels]
        return table | ({"classes": controlled} if 0 < len(controlled) < len(classes) else {})


def without_overridden(from_file: Mapping[str, Any], given: Collection[str]) -> dict[str, Any]:
    """Drops the file's keys that would replace those that an experiment gives."""
    replaced = {"victim_mask": {"victims"}, "table": {"limit", "max_delay", "max_delay_packet"}}
    return {k: v for k, v in from_file.items() if replaced.get(k, set()).isdisjoint(given)}
