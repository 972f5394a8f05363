"""Reads one port's tables from the output of smpquery's vlarb, sl2vl and portinfo."""

import re

from lanner._base.errors import InputError
from lanner._base.pasted import pasted_lines
from lanner._site.qos import DATA_LANES, DROPPED, SERVICE_LEVELS, Entries, PortTables, SiteQos


def is_smpquery(text: str) -> bool:
    return re.search(r"Arbitration\s+Table:|ports:\s+in\s+\d", text) is not None


def read_smpquery(text: str) -> SiteQos:
    tables: dict[str, Entries] = {}
    current: Entries = []
    owners: list[int] = []
    maps: list[list[int]] = []
    limit = mtu = None
    for number, line in pasted_lines(text):
        if title := re.search(r"(Low|High)\s+priority\s+VL\s+Arbitration", line):
            if title[1] in tables:
                raise InputError(f"line {number}: a second port starts; give one at a time")
            current = tables[title[1]] = []
        elif re.match(r"VL\s*:", line):
            owners = _cells(line, number)
        elif line.startswith("WEIGHT"):
            if not owners or not tables:
                raise InputError(
                    f"line {number}: these weights lack their title or their lanes; paste all of "
                    "smpquery's output"
                )
            current.extend(zip(owners, _cells(line, number, len(owners)), strict=True))
            owners = []
        elif line.startswith("ports:"):
            maps.append(_cells(line, number, SERVICE_LEVELS))
        elif stated := re.fullmatch(r"VLHighLimit:\.*(\d{1,3})", line):
            limit = int(stated[1])
        elif stated := re.fullmatch(r"NeighborMTU:\.*([1-9]\d{2,3})", line):
            mtu = int(stated[1])
    one_is_missing = len(tables) == 1 and not re.search(r"Cap\s+0\b", text)
    if owners or one_is_missing or not all(tables.values()):
        raise InputError("an arbitration table is cut off; paste all of smpquery's output")
    lanes = max(maps, key=maps.count, default=list(range(DATA_LANES)))
    high, low = (
        [(lane, 0 if lane == DROPPED else weight) for lane, weight in tables.get(name, [])]
        for name in ("High", "Low")
    )
    gaps = {
        "the lanes differ from port to port; these are the commonest": any(
            each != lanes for each in maps
        ),
        "each level is taken to have the lane of its number; add smpquery sl2vl's output": not maps,
        "the high limit is taken as 0; add smpquery portinfo's output": limit is None
        and any(weight for _, weight in high),
    }
    port = PortTables(dict(enumerate(lanes)), high, low, limit or 0)
    return SiteQos(port, port, [warning for warning, applies in gaps.items() if applies], mtu=mtu)


def _cells(line: str, number: int, count: int | None = None) -> list[int]:
    cells = re.findall(r"\|\s*(0x[0-9a-fA-F]{1,2}|\d{1,2})\s*(?=\|)", line)
    if not cells or len(cells) != (count or len(cells)):
        raise InputError(f"line {number}: is cut off or wrapped; paste smpquery's output as it is")
    return [int(cell, 16 if "x" in cell else 10) for cell in cells]
