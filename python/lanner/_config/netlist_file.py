"""Writes the netlist that src/engine/netlist.cc reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lanner._base.declarations import LINK_KINDS
from lanner._base.engine import version
from lanner._base.typed import netlist_text
from lanner._config.setup import Setup
from lanner._network.cables import HOST


def write_netlist(
    path: Path,
    setup: Setup,
    libraries: Iterable[Path],
    regions: Iterable[int],
    with_endpoints: bool,
) -> None:
    """`libraries` are those of the plug-ins, and `regions` has the region of each switch."""
    with path.open("w", encoding="utf-8") as netlist:
        netlist.writelines(_lines(setup, libraries, regions, with_endpoints))


def _lines(
    setup: Setup, libraries: Iterable[Path], regions: Iterable[int], with_endpoints: bool
) -> Iterator[str]:
    topology = setup.topology
    yield f"lanner {version()}\n"
    for library in libraries:
        yield f"plugin {library}\n"
    for key, value in setup.values.items():
        yield f"set {key}\t{netlist_text(value)}\n"
    if with_endpoints:
        yield f"set endpoints\t{netlist_text(setup.values['external.hosts'])}\n"
    usual = [(setup.link(kind, "latency"), setup.link(kind, "bandwidth")) for kind in LINK_KINDS]
    types = {(kind, *figures): kind for kind, figures in enumerate(usual)}

    def type_of(switch: int, port: int, kind: int) -> int:
        if not topology.bandwidths and not topology.latencies:
            return kind
        latency = topology.latencies.get((switch, port), usual[kind][0])
        bandwidth = topology.bandwidths.get((switch, port), usual[kind][1])
        return types.setdefault((kind, latency, bandwidth), len(types))

    for region in regions:
        yield f"switch {topology.ports} {region}\n"
    yield f"hosts {topology.hosts}\n"
    for host in range(topology.hosts):
        switch, port = topology.attachment(host)
        yield f"cable {topology.switches + host} 0 {switch} {port} {type_of(switch, port, HOST)}\n"
    for one, port, other, other_port, link_kind in topology.cables():
        yield f"cable {one} {port} {other} {other_port} {type_of(one, port, link_kind)}\n"
    for number, latency, bandwidth in types:
        errors = setup.filled["links"][LINK_KINDS[number]].get("error_rate", 0)
        yield f"type {number} {latency} {bandwidth} {errors}\n"
    yield "end\n"
