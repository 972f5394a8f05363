"""Failed switches and links, named or drawn at random."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from lanner._base.checks import as_list
from lanner._base.declarations import Model, Parameter
from lanner._base.errors import InputError, counted, show
from lanner._network.cables import Cable, End, SwitchNames, require_one_piece

_Part = TypeVar("_Part")

FAILURES = Model(
    "topology",
    "topology",
    "Keys of [topology] that every topology takes.",
    (
        Parameter(
            "failed_switches",
            "names",
            "",
            "",
            "Switches that have failed, by name or GUID, or by number where they have no names.",
        ),
        Parameter(
            "failed_links",
            "names",
            "",
            "",
            'Links that have failed, each named by either end as "SWITCH[PORT]", or as "SWITCH to '
            'SWITCH" for all links between two.',
        ),
        Parameter(
            "failed_switch_share",
            "number",
            "",
            "0..1",
            "The share of the other switches that fail too, drawn by the seed.",
        ),
        Parameter(
            "failed_link_share",
            "number",
            "",
            "0..1",
            "The share of the other links between switches that fail too, drawn by the seed.",
        ),
    ),
)


def _drawn(
    values: Mapping[str, Any], key: str, seed: int, parts: Sequence[_Part], warnings: list[str]
) -> list[_Part]:
    """The parts that fail at random. With one seed, a larger share includes a smaller."""
    share = values.get(key, 0)
    count = int(share * len(parts) + 0.5)
    if share and not count:
        warnings.append(f"topology.{key}: {share} of {len(parts)} rounds to none, so none fails")
    # random() is the one method whose draws Python promises to keep across versions.
    draw = random.Random(f"{seed}/{key}").random
    return sorted(parts, key=lambda _: draw())[:count] if count else []


def failed_parts(
    values: Mapping[str, Any],
    seed: int,
    names: SwitchNames,
    cables: Sequence[Cable],
    warnings: list[str],
    host_cables: Sequence[Cable] = (),
) -> tuple[set[int], set[Cable]]:
    """The switches and the cables that fail. `host_cables` may be named, but are never drawn."""
    named = as_list(values.get("failed_switches", ()))
    switches = {names.number("topology.failed_switches", str(each)) for each in named}
    others = [switch for switch in range(names.count) if switch not in switches]
    switches.update(_drawn(values, "failed_switch_share", seed, others, warnings))
    cut = _named_links(values, names, [*cables, *host_cables])
    cut.update(_drawn(values, "failed_link_share", seed, _working(cables, switches, cut), warnings))
    return switches, cut


def failure_counts(switches: set[int], cut: set[Cable]) -> dict[str, int]:
    return {"failed_switches": len(switches), "failed_links": len(cut)} if switches or cut else {}


def _working(cables: Sequence[Cable], switches: set[int], cut: set[Cable]) -> list[Cable]:
    return [each for each in cables if each not in cut and switches.isdisjoint((each[0], each[2]))]


class Damage:
    """What is left of a network. Switches keep their numbers, and hosts are renumbered."""

    def __init__(
        self,
        values: Mapping[str, Any],
        seed: int,
        names: SwitchNames,
        cables: Sequence[Cable],
        attachments: Sequence[End],
    ) -> None:
        self.warnings: list[str] = []
        self.switches, self.cut = failed_parts(values, seed, names, cables, self.warnings)
        self.cables = _working(cables, self.switches, self.cut)
        self.attachments = [end for end in attachments if end[0] not in self.switches]
        if not self.attachments:
            raise InputError("topology: no host is on a working switch; let fewer fail")
        keys = " or ".join(key.name for key in FAILURES.parameters if key.name in values)
        leaves = [switch for switch, _ in self.attachments]
        require_one_piece(f"topology.{keys}", names, self.cables, leaves)
        if lost := len(attachments) - len(self.attachments):
            first = next(n for n, end in enumerate(attachments) if end[0] in self.switches)
            self.warnings.append(
                f"failed switches leave out {counted(lost, 'host')}, from host {first} on, and "
                "later ones move up; patterns that count hosts by group do not follow them"
            )


def _named_links(
    values: Mapping[str, Any], names: SwitchNames, cables: Sequence[Cable]
) -> set[Cable]:
    key, cut = "topology.failed_links", set()
    for text in map(str, as_list(values.get("failed_links", ()))):
        if " to " not in text and not text.endswith("]"):
            raise InputError(
                f'{key}: {show(text)} is not a link; write "SWITCH[PORT]" or "SWITCH to SWITCH"'
            )
        cut.update(names.cables(key, text, cables))
    return cut
