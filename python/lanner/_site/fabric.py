"""A dump's switches and hosts, numbered by name, less what has failed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

from lanner._base.errors import InputError, show
from lanner._base.host_names import natural_order
from lanner._network.cables import HOST, LOCAL, Cable, SwitchNames, pieces
from lanner._site.dump import Dump, End, Node


class Host(NamedTuple):
    """A cabled port of an adapter."""

    name: str
    adapter: str
    switch: int
    port: int
    guid: int | None
    lid: int | None


class Fabric:
    def __init__(self, dump: Dump, dead: Collection[int], cut: Collection[Cable]) -> None:
        """`dead` and `cut` number the switches as the fabric without failures does."""
        self._nodes = dict(
            sorted(dump.nodes.items(), key=lambda pair: (natural_order(pair[1].name), pair[0]))
        )
        self._labels = _unique_labels(self._nodes)
        every = [key for key, node in self._nodes.items() if node.kind == "switch"]
        unplugged = {End(every[switch], port) for switch, port, *_ in cut}
        self._keys = [key for number, key in enumerate(every) if number not in dead]
        self._numbers = {key: number for number, key in enumerate(self._keys)}
        self.names = [self._labels[key] for key in self._keys]
        self.guids = [dump.nodes[key].guid for key in self._keys]
        self.links: list[dict[int, tuple[int, int]]] = [{} for _ in self._keys]
        """For each switch and port, the switch and port at the other end."""
        self.bandwidths: dict[tuple[int, int], int] = {}
        """Bits per second by switch and port, where the dump gives a speed."""
        self.hosts: list[Host] = []
        self.lost_hosts: list[str] = []
        for key, node in self._nodes.items():
            for port, plug in sorted(node.plugs.items()):
                self._add(End(key, port), unplugged.isdisjoint({(key, port), plug.peer}))

    @cached_property
    def switch_names(self) -> SwitchNames:
        aliases = defaultdict(list)
        for number, key in enumerate(self._keys):
            node = self._nodes[key]
            guids = () if node.guid is None else (f"0x{node.guid:016x}", f"{node.guid:#x}")
            for alias in dict.fromkeys((key, node.name, _short(node.name), *guids)):
                aliases[alias].append(number)
        return SwitchNames(len(self.names), self.names, dict(aliases))

    @cached_property
    def cables(self) -> list[Cable]:
        """Each cable between two switches, once."""
        return [
            (switch, port, *peer, LOCAL)
            for switch, links in enumerate(self.links)
            for port, peer in links.items()
            if (switch, port) < peer
        ]

    @cached_property
    def host_cables(self) -> list[Cable]:
        """The cables to adapters and routers, whose far end is given as switch -1."""
        return [
            (switch, port, -1, 0, HOST)
            for switch, key in enumerate(self._keys)
            for port, plug in self._nodes[key].plugs.items()
            if self._nodes[plug.peer.node].kind != "switch"
        ]

    def require_one_piece(self) -> None:
        if not self.hosts:
            raise InputError("has no host on a working switch")
        first = self.hosts[0]
        piece_of = pieces(len(self.names), self.cables)
        for host in self.hosts:
            if piece_of[host.switch] != piece_of[first.switch]:
                raise InputError(
                    f"the fabric is in pieces: no working cables lead from {show(first.name)} to "
                    f"{show(host.name)} on switch {show(self.names[host.switch])}"
                )

    def _add(self, end: End, is_up: bool) -> None:
        node = self._nodes[end.node]
        plug = node.plugs[end.port]
        switch = self._numbers.get(plug.peer.node) if is_up else None
        if node.kind == "adapter" and "Aggregation Node" not in node.name:
            name = self._labels[end.node] + (f" port {end.port}" if len(node.plugs) > 1 else "")
            if switch is None:
                self.lost_hosts.append(name)
                return
            self.hosts.append(Host(name, end.node, switch, plug.peer.port, plug.guid, plug.lid))
        elif switch is not None and end.node in self._numbers:
            self.links[self._numbers[end.node]][end.port] = switch, plug.peer.port
        else:
            return
        back = self._nodes[plug.peer.node].plugs[plug.peer.port]
        if stated := {plug.bandwidth, back.bandwidth} - {0}:
            self.bandwidths[switch, plug.peer.port] = min(stated)


def _short(name: str) -> str:
    """A managed switch describes itself as "MF0;NAME:MODEL/U1"."""
    match = re.match(r"MF\d+;([^:]+):", name)
    return match[1] if match else name


def _unique_labels(nodes: Mapping[str, Node]) -> dict[str, str]:
    uses = Counter(node.name for node in nodes.values())
    return {
        key: node.name
        if uses[node.name] == 1
        else f"{node.name} {key if node.guid is None else f'0x{node.guid:016x}'}"
        for key, node in nodes.items()
    }
