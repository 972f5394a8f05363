"""Reads the cabling from ibnetdiscover's output, its -p listing, or an ibsim net file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lanner._base.errors import InputError, show
from lanner._base.pasted import pasted_lines

# Data rates of one lane in Gb/s, after 8b/10b (to QDR), 64b/66b or 256b/257b with FEC.
_LANE_RATES = {
    "SDR": 2,
    "DDR": 4,
    "QDR": 8,
    "FDR10": 10,
    "FDR": 14.0625 * 64 / 66,
    "EDR": 25,
    "HDR": 50,
    "NDR": 100,
    "XDR": 200,
}
# ibsim's w=, s= and e= are masks of these bits, of which the best that is set counts.
_IBSIM_WIDTHS = {8: 12, 4: 8, 2: 4, 16: 2, 1: 1}
_IBSIM_SPEEDS = {4: "QDR", 2: "DDR", 1: "SDR"}
_IBSIM_EXTENDED_SPEEDS = {8: "NDR", 4: "HDR", 2: "EDR", 1: "FDR"}

_HEADER = re.compile(r'(Switch|Ca|Hca|Rt)\s+\d+\s+"([^"]+)"\s*(?:#[^"]*(?:"(.*)")?)?')
_PORT = r"\[(\d{1,3})\](?:\[ext \d+\])?(?:\(([0-9a-fA-F]+)\))?"
_CABLE = re.compile(rf'{_PORT}\s*"([^"]+)"\s*{_PORT}(.*)')
_END = r"(CA|SW|RT)\s+(\d{1,9})\s+(\d{1,3})\s+0x([0-9a-fA-F]{16})"
_LISTED = re.compile(
    rf"{_END}\s+(\S+)\s+(\S+)\s+(?:-\s+{_END}\s+\(\s*'(.*)'\s+-\s+'.*'\s*\)|'.*').*"
)
_RATE = re.compile(r"\b\d{1,2}x[A-Z]DR")
_IBSIM_DIRECTIVE = re.compile(r"(width|speed|extspeed)\s*=|(do|include)\s")
_MOST_TOLD = 3
_LOOKS_LIKE_DATA = re.compile(r"\[\d+(\]|$)|(Switch|Ca|Hca|Rt|CA|SW|RT)\s+\d")


class End(NamedTuple):
    node: str
    port: int


class Plug(NamedTuple):
    """A cable, as one of its ends lists it."""

    peer: End
    bandwidth: int
    """In bits per second; 0 if the file does not say."""
    line: int
    guid: int | None
    lid: int | None


@dataclass
class Node:
    name: str
    kind: str
    """One of "switch", "adapter" and "router"."""
    guid: int | None
    plugs: dict[int, Plug] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Dump:
    nodes: Mapping[str, Node]
    """The nodes by their identifiers. Every cable is listed at both its ends."""
    warnings: tuple[str, ...] = ()


def read_dump(text: str) -> Dump:
    nodes: dict[str, Node] = {}
    current = None
    warnings = []
    for number, line in pasted_lines(text):
        if (header := _HEADER.match(line)) and line.count('"') != 3:
            if header[2] in nodes:
                raise InputError(f"line {number}: {show(header[2])} is listed twice; keep one dump")
            current = nodes[header[2]] = _node(*header.groups())
        elif (cable := _CABLE.fullmatch(line)) and current is not None:
            port, guid, peer, peer_port, _, rest = cable.groups()
            lid = re.match(r"\s*#\s*lid (\d{1,9})", rest)
            current.plugs[int(port)] = Plug(
                End(peer, int(peer_port)),
                _bandwidth_in(rest.rpartition('"')[2], number),
                number,
                int(guid, 16) if guid else None,
                int(lid[1]) if lid else None,
            )
        elif listed := _LISTED.fullmatch(line):
            _add_listed(nodes, listed, number)
        elif _IBSIM_DIRECTIVE.match(line):
            warnings.append(
                f"line {number}: {show(line)} is left out; give each cable its w=, s= and e=, and "
                "name failed ones in topology.failed_links"
            )
        elif _LOOKS_LIKE_DATA.match(line) or (current and _RATE.search(line) and line[0] != "#"):
            raise InputError(
                f"line {number}: {show(line)} is cut off or wrapped; save the whole dump again"
            )
    if not nodes:
        raise InputError(
            "lists no node; give the output of ibnetdiscover or iblinkinfo, or an ibsim net file"
        )
    require_both_ends(nodes)
    lmc = max(map(int, re.findall(r"#.*\blid \d+ lmc (\d)\b", text)), default=0)
    warning = f"ports have an LMC of {lmc}, which is not followed; each host has one route to it"
    return Dump(nodes, (*warnings[:_MOST_TOLD], *[warning] * bool(lmc)))


def _node(word: str, key: str, description: str | None) -> Node:
    guid = re.fullmatch(r"[SHR]-([0-9a-fA-F]{16})", key)
    kind = {"Switch": "switch", "Rt": "router"}.get(word, "adapter")
    return Node(tidy_name(description or key), kind, int(guid[1], 16) if guid else None)


def tidy_name(name: str) -> str:
    return "".join(letter for letter in " ".join(name.split()) if letter.isprintable())


def _add_listed(nodes: dict[str, Node], match: re.Match[str], number: int) -> None:
    word, lid, port, guid, width, speed, peer_word, _, peer_port, peer_guid, name = match.groups()
    if peer_word is None:
        return
    kind = {"SW": "switch", "CA": "adapter", "RT": "router"}[word]
    end = listed_end(word, guid, port)
    node = nodes.setdefault(end.node, Node(tidy_name(name), kind, int(guid, 16)))
    peer = listed_end(peer_word, peer_guid, peer_port)
    bandwidth = _bandwidth_in(width + speed, number)
    node.plugs[end.port] = Plug(peer, bandwidth, number, int(guid, 16), int(lid))


def listed_end(word: str, guid: str, port: str) -> End:
    """The listing has the GUIDs of an adapter's ports, which count up from that of its first."""
    first = int(guid, 16) - (0 if word == "SW" else int(port) - 1)
    return End(f"{word} 0x{first:016x}", int(port))


def _bandwidth_in(text: str, number: int) -> int:
    if match := re.search(r"\b(\d{1,2})x(\S*)", text):
        width, speed = match.groups()
    elif masks := dict(re.findall(r"\b([wse])=(0x[0-9a-fA-F]{1,2}|\d{1,2})", text)):
        return _ibsim_bandwidth(
            {key: int(n, 16 if "x" in n else 10) for key, n in masks.items()}, number
        )
    else:
        return 0
    return link_bandwidth(int(width), speed, number)


def _ibsim_bandwidth(masks: Mapping[str, int], number: int) -> int:
    widths = [width for bit, width in _IBSIM_WIDTHS.items() if masks.get("w", 2) & bit]
    speeds = [speed for bit, speed in _IBSIM_EXTENDED_SPEEDS.items() if masks.get("e", 0) & bit]
    # For ibsim, s=0 is QDR.
    speeds += [speed for bit, speed in _IBSIM_SPEEDS.items() if (masks.get("s", 1) or 4) & bit]
    if not widths or not speeds:
        raise InputError(f"line {number}: w= or s= allows nothing; write w=2 s=4 for 4xQDR")
    return link_bandwidth(widths[0], speeds[0], number)


def link_bandwidth(width: int, speed: str, number: int) -> int:
    """The bandwidth of a link of this width and speed. `number` is the line, for errors."""
    if speed not in _LANE_RATES:
        raise InputError(
            f"line {number}: the speed {show(speed)} is unknown or cut off; "
            f"it must be one of {', '.join(_LANE_RATES)}"
        )
    return round(width * _LANE_RATES[speed] * 10**9)


def require_both_ends(nodes: dict[str, Node]) -> None:
    for key, node in nodes.items():
        for port, plug in node.plugs.items():
            peer = nodes.get(plug.peer.node)
            back = peer.plugs.get(plug.peer.port) if peer else None
            if back is None or back.peer != (key, port):
                why = "does not list it" if peer else "is not in the file"
                raise InputError(
                    f"line {plug.line}: the cable from {show(node.name)} port {port} has one end: "
                    f"{show(peer.name if peer else plug.peer.node)} port {plug.peer.port} {why}; "
                    "if the dump is cut off, save all of it"
                )
