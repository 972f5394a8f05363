"""Reads a fabric's forwarding tables."""

import re
from collections.abc import Sequence

from lanner._base.errors import InputError, show
from lanner._base.pasted import pasted_lines
from lanner._site.fabric import Fabric, Host

Tables = tuple[tuple[int, ...], ...]
"""For each switch and host, the port to take. Port 0 means no route."""

_LIDS_IN_BLOCK = 64
_HEADER = re.compile(r"Unicast lids .*?\bguid 0x([0-9a-fA-F]+)")
_ENTRY = re.compile(r"0x([0-9a-fA-F]{4})\s+(\d{1,3})\b(?:.*?portguid 0x([0-9a-fA-F]{16}))?")


def read_tables(text: str, fabric: Fabric) -> Tables:
    """A host is known by its port's GUID, or else by its LID. Of several LIDs the first counts."""
    switches = {guid: number for number, guid in enumerate(fabric.guids)}
    by_guid = {host.guid: number for number, host in enumerate(fabric.hosts)}
    by_lid = {host.lid: number for number, host in enumerate(fabric.hosts)}
    tables = [[0] * len(fabric.hosts) for _ in fabric.links]
    switch = None
    for _, line in pasted_lines(text):
        if header := _HEADER.match(line):
            switch = switches.get(int(header[1], 16))
        elif line.startswith("Multicast"):
            switch = None
        elif switch is not None and (entry := _ENTRY.match(line)):
            host = by_lid.get(int(entry[1], 16))
            if entry[3] and (host is None or fabric.hosts[host].guid is not None):
                host = by_guid.get(int(entry[3], 16))
            if host is not None and not tables[switch][host]:
                tables[switch][host] = int(entry[2])
    if not any(map(any, tables)):
        raise InputError(
            "has no table for a switch of this fabric; give the output of dump_fts, and a dump "
            "with the same GUIDs"
        )
    _require_delivery(fabric, tables)
    return tuple(map(tuple, tables))


def _require_delivery(fabric: Fabric, tables: Sequence[Sequence[int]]) -> None:
    sources = dict.fromkeys(host.switch for host in fabric.hosts)
    for number, host in enumerate(fabric.hosts):
        delivers = {host.switch} if tables[host.switch][number] == host.port else set()
        for switch in sources:
            path: list[int] = []
            while switch not in delivers:
                port = tables[switch][number]
                if switch in path or port not in fabric.links[switch]:
                    fault = f"by port {port}, " + (
                        "round a circle" if switch in path else "which leads to no working switch"
                    )
                    raise InputError(
                        f"switch {show(fabric.names[switch])} sends packets for {show(host.name)} "
                        f"{fault if port else 'nowhere'}; {_mend(host, port)}, or set "
                        'routing.kind to "min_hop"'
                    )
                path.append(switch)
                switch = fabric.links[switch][port][0]
            delivers.update(path)


def _mend(host: Host, port: int) -> str:
    if not port and host.lid and host.lid % _LIDS_IN_BLOCK == 0:
        return (
            f"dump_fts omits the highest LID if that is a multiple of {_LIDS_IN_BLOCK}, so give "
            "opensm-lfts.dump"
        )
    return "save the whole tables again"
