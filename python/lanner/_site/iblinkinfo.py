"""Reads the cabling from iblinkinfo's output, in blocks or with -l, with or without adapters."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lanner._base.errors import InputError, counted, show
from lanner._base.pasted import pasted_lines
from lanner._site.dump import (
    Dump,
    End,
    Node,
    Plug,
    link_bandwidth,
    listed_end,
    require_both_ends,
    tidy_name,
)

# By the whole gigabits of one lane's signalling rate.
_SPEEDS = {2: "SDR", 5: "DDR", 10: "QDR", 14: "FDR", 25: "EDR", 53: "HDR", 106: "NDR", 212: "XDR"}
_GUID = r"0x([0-9a-fA-F]{16})"
_PORT = r"(\d{1,9})\s+(\d{1,3})\[[^\]]*\]"
_HEADER = re.compile(rf"(?:Switch:?\s+{_GUID}|CA:|Router:)\s*(.*):")
_NEAR_END = re.compile(rf'(?:{_GUID}\s+(?:"(.*)"\s+)?)?{_PORT}\s*')
_FAR_END = re.compile(rf'\s*(?:{_GUID}\s+)?{_PORT}\s*"(.*)"\s*\(.*\)')
_LINE = re.compile(r"(.*?)==\((.*?/.*?)\)==>(.*\))")
_RATE = re.compile(r"\s*(\d{1,2})X\s+((\d{1,3})\S* Gbps)")


class _Far(NamedTuple):
    guid: int | None
    lid: int
    port: int
    name: str
    bandwidth: int
    is_active: bool


class _Row(NamedTuple):
    """One port, with its cable's other end if the link is up."""

    line: int
    guid: int
    lid: int
    port: int
    name: str
    far: _Far | None
    is_router: bool


def is_iblinkinfo(text: str) -> bool:
    return re.search(r"\]\s*==\(", text) is not None


def read_iblinkinfo(text: str) -> Dump:
    rows = list(_rows(text))
    # A switch lists all its ports under one GUID, and an adapter has a GUID for each.
    ports_of = Counter(row.guid for row in rows)
    nodes: dict[str, Node] = {}
    ends: dict[_Row, End] = {}
    for row in rows:
        is_switch = ports_of[row.guid] > 1
        end = ends[row] = listed_end("SW" if is_switch else "CA", f"{row.guid:x}", str(row.port))
        kind = "switch" if is_switch else "router" if row.is_router else "adapter"
        nodes.setdefault(end.node, Node(row.name, kind, row.guid))
    if len(set(ends.values())) < len(rows):
        raise InputError("lists a port twice; keep one output of iblinkinfo")
    lists_adapters = any(node.kind == "adapter" for node in nodes.values())
    node_at = _by_address(rows, ends)
    for row in rows:
        if far := row.far:
            peer = End(node_at.get(far.guid or -far.lid, far.name), far.port)
            if peer.node not in nodes and not lists_adapters:
                peer = _add_adapter(nodes, ends[row], row.line, far)
            plug = Plug(peer, far.bandwidth, row.line, row.guid, row.lid)
            nodes[ends[row].node].plugs[row.port] = plug
    require_both_ends(nodes)
    return Dump(nodes, tuple(_warnings(rows, lists_adapters)))


def _warnings(rows: Sequence[_Row], lists_adapters: bool) -> Iterator[str]:
    if not lists_adapters:
        yield "the file lists switches only, so whatever they lead to and it lacks counts as a host"
    if idle := [row for row in rows if row.far and not row.far.is_active]:
        yield (
            f"a link that is up but not Active counts as working, at {counted(len(idle), 'port')} "
            f"such as {show(f'{idle[0].name}[{idle[0].port}]')}; if it carries no data, name it in "
            "topology.failed_links"
        )


def _rows(text: str) -> Iterator[_Row]:
    block_guid, block_name, is_router = None, None, False
    for number, line in pasted_lines(text):
        if header := _HEADER.fullmatch(line):
            block_guid, block_name = header.groups()
            is_router = line.startswith("Router")
        elif re.search(r"==\(|\)==>|\d\[\s*\d*\]|^(Switch|CA)\b|^0x|^[\d\s\[]+$", line):
            whole = _LINE.fullmatch(line)
            near = whole and _NEAR_END.fullmatch(whole[1])
            if not (whole and near and (near[1] or block_guid)):
                raise _cut_off(number, line)
            guid, name = int(near[1] or str(block_guid), 16), tidy_name(near[2] or block_name or "")
            far = _far_end(whole, number) if "LinkUp" in whole[2] else None
            yield _Row(number, guid, int(near[3]), int(near[4]), name, far, is_router)


def _far_end(line: re.Match[str], number: int) -> _Far:
    far, rate = _FAR_END.fullmatch(line[3]), _RATE.match(line[2])
    if not (far and rate):
        raise _cut_off(number, line[0])
    speed = "FDR10" if "FDR10" in line[2] else _SPEEDS.get(int(rate[3]), rate[2])
    bandwidth = link_bandwidth(int(rate[1]), speed, number)
    guid = int(far[1], 16) if far[1] else None
    return _Far(guid, int(far[2]), int(far[3]), tidy_name(far[4]), bandwidth, "Active" in line[2])


def _cut_off(number: int, line: str) -> InputError:
    return InputError(f"line {number}: {show(line)} is cut off or wrapped; save all of it again")


def _by_address(rows: Sequence[_Row], ends: dict[_Row, End]) -> dict[int, str]:
    """Each node by its ports' GUIDs, and by the negatives of their LIDs."""
    nodes = {row.guid: ends[row].node for row in rows}
    for row in (each for each in rows if each.far and each.far.guid is None):
        if not row.lid or nodes.setdefault(-row.lid, ends[row].node) != ends[row].node:
            raise InputError(
                f"line {row.line}: run iblinkinfo with -l, as LID {row.lid} does not tell "
                f"{show(row.name)} from other nodes"
            )
    return nodes


def _add_adapter(nodes: dict[str, Node], switch: End, number: int, far: _Far) -> End:
    key = f"LID {far.lid}" if far.guid is None else f"0x{far.guid:016x}"
    if key in nodes:
        raise InputError(f"line {number}: the switch {show(far.name)} is missing; save all of it")
    nodes[key] = Node(far.name, "adapter", far.guid)
    nodes[key].plugs[far.port] = Plug(switch, far.bandwidth, number, far.guid, far.lid)
    return End(key, far.port)
