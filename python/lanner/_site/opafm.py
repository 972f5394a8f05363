"""Reads the QoS groups of opafm.xml, given either in each VirtualFabric or as QOSGroups."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from lanner._base.errors import InputError, show, suggest
from lanner._base.pasted import pasted_lines
from lanner._site.routing import SiteRouting

_START = re.compile(r"<(\?xml|!DOCTYPE|Config|VirtualFabrics?)\b")
_WITHOUT_QOS = "without QoS"
_USUAL_ROUTING = "shortestpath"
_PORT_MTU = 8192
_MTUS = {str(size): size for size in (2048, 4096, 8192, 10240)}
_EXTRA_LEVELS = {"RespSL": "responses", "MulticastSL": "multicast"}
# vFabrics with one BaseSL are merged if they agree in these.
_MUST_MATCH = ("HighPriority", "FlowControlDisable", "PktLifeTimeMult", "PreemptRank", "HoqLife")
_QOS_TAGS = ("BaseSL", "Bandwidth", "HoqLife_Int", *_EXTRA_LEVELS, *_MUST_MATCH)
_MEMBERSHIP_TAGS = ("PKey", "Security", "Member", "LimitedMember", "Application")
_TAGS = {
    "QOSGroup": ("Name", "Enable", *_QOS_TAGS),
    "VirtualFabric": (
        *("Name", "Enable", "Standby", "QOS", "QOSGroup", "MaxMTU", "MaxRate"),
        *_MEMBERSHIP_TAGS,
        *_QOS_TAGS,
    ),
}
_LEFT_OUT = {
    "MaxMTU": "set nic.mtu for its class",
    "MaxRate": "limit the load of its jobs",
    "FlowControlDisable": "here every lane has flow control",
}

Settings = dict[str, str]


@dataclass
class Group:
    """vFabrics that share service levels."""

    name: str
    settings: Settings
    vfabrics: list[str] = field(default_factory=list)
    requests: list[int] = field(default_factory=list)
    """The percentages that add up to its share; 0 asks for a part of what is left."""
    largest_mtu: int = 0
    """In bytes: the most that the MaxMTU of any of its vFabrics allows."""
    percent: int = 0
    levels: dict[int, str] = field(default_factory=dict)
    """The group's service levels and their names; the base level comes first."""

    @property
    def is_high(self) -> bool:
        return self.settings.get("HighPriority") == "1"

    def request(self, warnings: list[str]) -> int:
        """The percentage that its own settings ask for; 0 for none."""
        percent = self.number("Bandwidth", 100)
        if percent is not None and self.is_high:
            warnings.append(f"{show(self.name)} has HighPriority, so its Bandwidth has no effect")
        elif percent == 0:
            raise InputError(
                f"{show(self.name)}: the fabric manager refuses a Bandwidth of 0; give 1 to 100"
            )
        return percent or 0

    def number(self, tag: str, most: int) -> int | None:
        if tag not in self.settings:
            return None
        return checked_number(f"{show(self.name)}: {tag}", self.settings[tag], most)


def checked_number(what: str, text: str, most: int) -> int:
    match = re.fullmatch(r"(\d{1,10})\s*%?", text, re.ASCII)
    if match is None or int(match[1]) > most:
        raise InputError(f"{what} is {show(text)}; give 0 to {most}")
    return int(match[1])


def scopes_of(text: str) -> list[Element]:
    """What applies to the first instance that starts: the common part, and then its own."""
    root = _parse(text)
    instances = root.findall("Fm")
    started = [each for each in instances if each.findtext("Shared/Start", "").strip() != "0"]
    return [*root.findall("Common"), *(started or instances)[:1]] or [root]


def read_routing(scopes: list[Element]) -> SiteRouting:
    def setting(path: str, default: str) -> str:
        found = [each.text or "" for scope in scopes for each in scope.findall(f".//Sm/{path}")]
        return found[-1].strip() if found else default

    algorithm = setting("RoutingAlgorithm", _USUAL_ROUTING)
    return SiteRouting(
        key="RoutingAlgorithm",
        engines=(algorithm,) if algorithm != _USUAL_ROUTING else (),
        lmc=checked_number("Lmc", setting("Lmc", "0"), 7),
        left_out=("AdaptiveRouting",) if setting("AdaptiveRouting/Enable", "0") == "1" else (),
    )


def is_opafm(text: str) -> bool:
    return _START.search(text) is not None


def read_groups(scopes: list[Element], warnings: list[str]) -> list[Group]:
    """The QoS groups of one fabric manager instance, with shares and levels assigned."""
    defined = {each.get("Name", ""): each for each in _active(scopes, "QOSGroup", warnings)}
    groups: dict[str, Group] = {}
    for vfabric in _active(scopes, "VirtualFabric", warnings):
        name = vfabric.get("Name", "")
        if any(name in group.vfabrics for group in groups.values()):
            raise InputError(f"two enabled VirtualFabrics are named {show(name)}; rename one")
        if "QOSGroup" in vfabric:
            owner = vfabric["QOSGroup"]
            if owner not in defined:
                hint = suggest(owner, defined)
                raise InputError(f"{show(name)}: no QOSGroup {show(owner)} is enabled; {hint}")
            group = groups.setdefault(owner, Group(owner, defined[owner]))
            group.requests = group.requests or [group.request(warnings)]
        elif vfabric.get("QOS") == "1":
            own = Group(name, vfabric)
            group = next((each for each in groups.values() if _can_merge(each, own)), own)
            group.settings = vfabric | group.settings
            groups.setdefault(group.name, group).requests.append(own.request(warnings))
        else:
            group = groups.setdefault(_WITHOUT_QOS, Group(_WITHOUT_QOS, {}))
        if group.settings.get("QOS") != "1" and (vain := [t for t in _QOS_TAGS if t in vfabric]):
            warnings.append(f"{show(name)} has no QOS 1 of its own, so {vain[0]} has no effect")
        group.vfabrics.append(name)
        group.largest_mtu = max(group.largest_mtu, _MTUS.get(vfabric.get("MaxMTU", ""), _PORT_MTU))
    if not groups:
        raise InputError("has no active VirtualFabric; give one <Enable>1</Enable>")
    _share_out([group for group in groups.values() if not group.is_high])
    _number_levels(list(groups.values()))
    return list(groups.values())


def _can_merge(group: Group, other: Group) -> bool:
    ours, theirs = group.settings, other.settings
    return (
        ours.get("QOS") == "1"
        and other.number("BaseSL", 31) is not None
        and group.number("BaseSL", 31) == other.number("BaseSL", 31)
        and all(ours.get(tag, "0") == theirs.get(tag, "0") for tag in _MUST_MATCH)
        and all(ours[tag] == theirs[tag] for tag in _EXTRA_LEVELS if tag in ours and tag in theirs)
    )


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


def _active(scopes: list[Element], tag: str, warnings: list[str]) -> Iterator[Settings]:
    for element in (each for scope in scopes for each in scope.iter(tag)):
        settings = {child.tag: " ".join((child.text or "").split()) for child in element}
        name = show(settings.get("Name", ""))
        for flag in ("Enable", "Standby", "QOS", "HighPriority"):
            if settings.get(flag, "0") not in ("0", "1"):
                raise InputError(f"{name}: {flag} is {show(settings[flag])}; write 0 or 1")
        if not settings or settings.get("Enable") == "0":
            continue
        warnings += [
            f"{name}: the fabric manager does not know the tag {show(each)}; "
            + suggest(each, _TAGS[tag])
            for each in settings
            if each not in _TAGS[tag]
        ]
        if "Enable" not in settings:
            warnings.append(f"{name} is off, as it lacks <Enable>1</Enable>")
        elif settings.get("Standby") == "1":
            warnings.append(f"{name} is on Standby, so it gets no bandwidth")
        else:
            warnings += [
                f"{name}: {each} is left out; {hint}"
                for each, hint in _LEFT_OUT.items()
                if each in _TAGS[tag] and settings.get(each, "0").lower() not in ("0", "unlimited")
            ]
            yield settings


def _share_out(groups: list[Group]) -> None:
    """The vFabrics without QoS get 5% or more, and what the others' equal parts leave over."""
    without_qos = next((group for group in groups if not group.requests), None)
    sharing = [group for group in groups for percent in group.requests if percent == 0]
    for group in groups:
        group.percent = sum(group.requests)
    left = 100 - sum(group.percent for group in groups)
    least = len(sharing) + (5 if without_qos else 0)
    if left < least:
        raise InputError(
            f"the bandwidths add up to {100 - left}%, and may have {100 - least}% at most; "
            "lower some"
        )
    if without_qos:
        without_qos.percent = max(5, left - left // (len(sharing) + 1) * len(sharing))
        left -= without_qos.percent
    for group, part in zip(sharing, split_percent(left, len(sharing)), strict=True):
        group.percent += part


def split_percent(percent: int, ways: int) -> list[int]:
    """Splits a share into whole percents, with the larger parts last."""
    return [(percent + place) // ways for place in range(ways)]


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
                    "which the fabric manager allows only as the BaseSL of vFabrics whose QoS "
                    "settings agree; give each its own"
                )
