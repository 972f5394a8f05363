"""Cables between switches, and how an experiment names them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from lanner._base.checks import as_list
from lanner._base.declarations import MOST_PORTS, Parameter
from lanner._base.errors import InputError, show, suggest
from lanner._base.pasted import plain
from lanner._base.ranges import expand_names, parse_ranges, split_names

HOST, LOCAL, GLOBAL = range(3)

End = tuple[int, int]
"""A switch and one of its ports."""
Cable = tuple[int, int, int, int, int]
"""A switch and its port, another switch and its port, and the kind of link."""

BANDWIDTH = Parameter(
    "bandwidth",
    "bandwidth",
    "100Gb/s",
    "1Mb/s..1000Tb/s",
    "The bandwidth of a link, in each direction.",
)
LATENCY = Parameter(
    "latency", "time", "20ns", "1ps..1s", "The one-way delay of a link, for packets and credits."
)
GLOBAL_LINKS = Parameter(
    "global_links",
    "names",
    "",
    "",
    'The cables that are global, not local: "SWITCH" for all of a switch\'s, "SWITCH to SWITCH", '
    'or "SWITCH[PORT]". Names may be patterns, such as "spine*" or "spine[1-12]".',
)


class SwitchNames:
    """Switches without names go by their numbers. `aliases` are further names, such as GUIDs."""

    def __init__(
        self, count: int, names: Sequence[str] = (), aliases: Mapping[str, list[int]] | None = None
    ) -> None:
        self.count, self._names, self._aliases = count, names, aliases or {}
        self._numbers = {name: number for number, name in enumerate(names)}

    def shown(self, switch: int) -> str:
        return show(self._names[switch]) if self._names else f"switch {switch}"

    def listed(self, switches: Iterable[int]) -> str:
        """As `matching` reads them. A wildcard stands for a comma within a name."""
        return ",".join(
            self._names[n].replace(",", "?") if self._names else str(n) for n in switches
        )

    def number(self, key: str, name: str) -> int:
        if name in self._numbers:
            return self._numbers[name]
        if found := self._aliases.get(name):
            if len(found) == 1:
                return found[0]
            choices = ", ".join(map(self.shown, found[:4]))
            raise InputError(f"{key}: {show(name)} names several switches; write one of {choices}")
        if not self._names and re.fullmatch("[0-9]{1,18}", name) and int(name) < self.count:
            return int(name)
        hint = f"choose from 0-{self.count - 1}"
        if self._names:
            hint = suggest(name, [*self._names, *self._aliases])
            hint = hint if hint.endswith("?") else f"the first is {self.shown(0)}"
        raise InputError(f"{key}: there is no switch {show(name)}; {hint}")

    def matching(self, key: str, pattern: str) -> set[int]:
        """Takes a name, a pattern such as "spine*", or a list such as "spine[1-12],core"."""
        if not self._is_name(pattern) and len(listed := split_names(pattern)) > 1:
            return {n for each in listed for n in self.matching(key, each.strip())}
        names = [pattern] if self._is_name(pattern) else expand_names(key, pattern)
        return {n for name in names for n in self._globbed(name) or [self.number(key, name)]}

    def _is_name(self, text: str) -> bool:
        return text in self._numbers or text in self._aliases

    def _globbed(self, pattern: str) -> list[int]:
        if self._is_name(pattern):
            return []
        return [n for n, name in enumerate(self._names) if fnmatchcase(name, pattern)]

    def _names_any(self, pattern: str) -> bool:
        is_number = not self._names and pattern.isdigit()
        return is_number or self._is_name(pattern) or bool(self._globbed(pattern))

    def _ports_in(self, key: str, text: str) -> tuple[str, list[int]] | None:
        """The switches and ports of "SWITCH[PORTS]"; None if the brackets are part of names."""
        end = re.fullmatch(r"(.+?)\s*\[([0-9][0-9, -]*)\]", plain(text))
        if end is None or self._is_name(text):
            return None
        switches, ports = end.groups()
        if " to " in switches and not self._is_name(switches):
            return None
        if not ports.isdigit():
            if not self._names_any(expand_names(key, switches)[0]):
                return None
            if self._names and self._names_any(name := expand_names(key, text)[0]):
                raise InputError(
                    f"{key}: {show(text)} may mean ports of {show(switches)}, or switches such as "
                    f"{show(name)}; list each port or each switch by itself"
                )
        return switches, parse_ranges(key, ports, MOST_PORTS + 1, "port")

    def cables(self, key: str, text: str, cables: Sequence[Cable]) -> list[Cable]:
        """Those that "SWITCH[PORTS]", "SWITCH to SWITCH" or "SWITCH" stands for."""
        if ports := self._ports_in(key, text):
            ends = set(product(self.matching(key, ports[0]), ports[1]))
            found = [each for each in cables if each[:2] in ends or each[2:4] in ends]
            cabled = {end[1] for each in found for end in (each[:2], each[2:4]) if end in ends}
            idle = [port for port in ports[1] if port not in cabled]
            # A range may well span a switch's spare ports.
            if found and idle and "-" not in text.rpartition("[")[2]:
                raise InputError(
                    f"{key}: {show(text)} names port {idle[0]}, which has no cable to a switch"
                )
        else:
            one, _, other = (text, "", "") if self._is_name(text) else text.partition(" to ")
            near = self.matching(key, one.strip())
            far = self.matching(key, other.strip()) if other else range(self.count)
            found = [
                each
                for each in cables
                if (each[0] in near and each[2] in far) or (each[2] in near and each[0] in far)
            ]
        if not found:
            raise InputError(f"{key}: {show(text)} names no cable between two switches")
        return found

    def with_global(self, chosen: Any, cables: Sequence[Cable]) -> list[Cable]:
        """The cables, of which those that `topology.global_links` names are global."""
        key = f"topology.{GLOBAL_LINKS.name}"
        named = {each for text in as_list(chosen) for each in self.cables(key, str(text), cables)}
        return [(*each[:4], GLOBAL) if each in named else each for each in cables]


def pieces(switches: int, cables: Iterable[Cable]) -> list[int]:
    """For each switch, the number of the piece that these cables join it into."""
    neighbours: list[list[int]] = [[] for _ in range(switches)]
    for one, _, other, _, _ in cables:
        neighbours[one].append(other)
        neighbours[other].append(one)
    piece_of, count = [-1] * switches, 0
    for first in range(switches):
        if piece_of[first] >= 0:
            continue
        piece_of[first], reached = count, [first]
        for switch in reached:
            for peer in neighbours[switch]:
                if piece_of[peer] < 0:
                    piece_of[peer] = count
                    reached.append(peer)
        count += 1
    return piece_of


def groups_within(switches: int, cables: Sequence[Cable]) -> Sequence[int]:
    """Each switch's group: what local cables join, unless that is the whole network."""
    groups = pieces(switches, (each for each in cables if each[4] != GLOBAL))
    has_global = any(each[4] == GLOBAL for each in cables)
    return groups if has_global and max(groups) > 0 else range(switches)


def require_one_piece(
    key: str, names: SwitchNames, cables: Iterable[Cable], leaves: Sequence[int]
) -> None:
    piece_of = pieces(names.count, cables)
    for leaf in leaves:
        if piece_of[leaf] != piece_of[leaves[0]]:
            raise InputError(
                f"{key}: the network is in pieces: no working cables lead from "
                f"{names.shown(leaves[0])} to {names.shown(leaf)}"
            )
