"""Reads the QoS groups of opafm.xml, given either in each VirtualFabric or as QOSGroups."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from lanner._errors import InputError, show, suggest
from lanner._text import pasted_lines

_START = re.compile(r"<(\?xml|!DOCTYPE|Config|VirtualFabrics?)\b")
_WITHOUT_QOS = "without QoS"
_EXTRA_LEVELS = {"RespSL": "responses", "MulticastSL": "multicast"}


@dataclass
class Group:
    """vFabrics that share service levels."""

    name: str
    settings: dict[str, str]
    vfabrics: list[str] = field(default_factory=list)
    percent: int = 0
    levels: dict[int, str] = field(default_factory=dict)
    """With their names; the base level comes first."""

    @property
    def is_high(self) -> bool:
        return self.settings.get("HighPriority") == "1"

    def number(self, tag: str, most: int) -> int | None:
        if tag not in self.settings:
            return None
        match = re.fullmatch(r"(\d{1,3})\s*%?", self.settings[tag], re.ASCII)
        if match is None or int(match[1]) > most:
            raise InputError(
                f"{show(self.name)}: {tag} is {show(self.settings[tag])}; give 0 to {most}"
            )
        return int(match[1])


def is_opafm(text: str) -> bool:
    return _START.search(text) is not None


def read_groups(text: str) -> list[Group]:
    """Those of the first fabric manager instance, with their shares and levels settled."""
    root = _parse(text)
    instances = root.findall("Fm")
    scopes = [*root.findall("Common"), *instances[:1]] or [root]
    defined = {each.get("Name", ""): each for each in _enabled(scopes, "QOSGroup", default="0")}
    groups: dict[str, Group] = {}
    for vfabric in _enabled(scopes, "VirtualFabric", default="1"):
        name = vfabric.get("Name", "")
        if "QOSGroup" in vfabric:
            owner = vfabric["QOSGroup"]
            if owner not in defined:
                hint = suggest(owner, defined)
                raise InputError(f"{show(name)}: no QOSGroup {show(owner)} is enabled; {hint}")
            group = Group(owner, defined[owner])
        else:
            group = Group(name, vfabric) if vfabric.get("QOS") == "1" else Group(_WITHOUT_QOS, {})
        groups.setdefault(group.name, group).vfabrics.append(name)
    if not groups:
        raise InputError("enables no VirtualFabric")
    _share_out([group for group in groups.values() if not group.is_high])
    _number_levels(list(groups.values()))
    return list(groups.values())


def _parse(text: str) -> Element:
    def refuse(*_: object) -> None:
        raise InputError(f"line {line()}: declares an entity, which is not expanded; write it out")

    def line() -> int:
        return clean.count("\n", 0, start) + parser.CurrentLineNumber

    # A quoted or indented ">" may be the end of a tag, so only a wholly quoted file loses it.
    is_quoted = re.search(r"^\s*>[\s>]*<(\?xml|Config)", text, re.MULTILINE)
    clean = "\n".join(each for _, each in pasted_lines(text)) if is_quoted else text
    first = _START.search(clean)
    start = first.start() if first else 0
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse
    last = [*re.finditer(r"</\w+\s*>", clean)][-1:]
    try:
        parser.Parse(clean[start : last[0].end() if last else None].replace("\u00a0", " "), True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise InputError(f"line {line()}: is cut off or is not XML: {problem}") from None
    return builder.close()


def _enabled(scopes: list[Element], tag: str, default: str) -> Iterator[dict[str, str]]:
    for element in (each for scope in scopes for each in scope.iter(tag)):
        settings = {child.tag: " ".join((child.text or "").split()) for child in element}
        for flag in ("Enable", "QOS", "HighPriority"):
            if settings.get(flag, "0") not in ("0", "1"):
                name = show(settings.get("Name", ""))
                raise InputError(f"{name}: {flag} is {show(settings[flag])}; write 0 or 1")
        if settings and settings.get("Enable", default) == "1":
            yield settings


def _share_out(groups: list[Group]) -> None:
    others = []
    for group in groups:
        group.percent = group.number("Bandwidth", 100) or 0
        if group.percent == 0:
            others.append(group)
    least = {group.name: 5 if group.name == _WITHOUT_QOS else 1 for group in others}
    left = 100 - sum(group.percent for group in groups)
    if left < sum(least.values()):
        raise InputError(
            f"the bandwidths add up to {100 - left}%, and may have {100 - sum(least.values())}% "
            "at most; lower some"
        )
    others.sort(key=lambda group: -least[group.name])
    for place, group in enumerate(others):
        group.percent = max(least[group.name], left // (len(others) - place))
        left -= group.percent


def _number_levels(groups: list[Group]) -> None:
    tags = ("BaseSL", *_EXTRA_LEVELS)
    taken = {group.number(tag, 31) for group in groups for tag in tags}
    free = (level for level in range(len(taken) + len(groups)) if level not in taken)
    owners: dict[int, str] = {}
    for group in groups:
        base = group.number("BaseSL", 31)
        group.levels[next(free) if base is None else base] = group.name
        for tag, use in _EXTRA_LEVELS.items():
            if (level := group.number(tag, 31)) is not None:
                group.levels.setdefault(level, f"{group.name} {use}")
        for level in group.levels:
            if owners.setdefault(level, group.name) != group.name:
                raise InputError(
                    f"{show(group.name)} and {show(owners[level])} share service level {level}, "
                    "which Lanner does not read; put both in one QOSGroup"
                )
