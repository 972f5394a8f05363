"""A fabric's hosts, switches and cables, as an experiment would number and name them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lanner._base.errors import InputError
from lanner._base.inputs import InputFiles
from lanner._base.paths import PathLike
from lanner._config.experiment import Experiment, as_experiment
from lanner._config.plugins import PluginFiles
from lanner._network.topology import Topology
from lanner._site.topology import FromFile


@dataclass(frozen=True)
class FabricInfo:
    """What `fabric_info` returns. `gbps` is NaN where the file gives no speed."""

    hosts: pd.DataFrame
    """`host`, `name`, and the `switch`, `port` and `gbps` of its cable."""
    switches: pd.DataFrame
    """`switch`, `name`, `guid`, and how many `hosts` and `cables` to other switches it has."""
    cables: pd.DataFrame
    """Between switches: `switch`, `port`, `peer`, `peer_port` and `gbps`."""
    warnings: list[str]


def fabric_info(source: Experiment | PathLike, *, plugins: PluginFiles = ()) -> FabricInfo:
    """Reads a fabric's file, or an experiment that has one, less what has failed there."""
    topology = _topology_of(source, plugins)
    if not isinstance(topology, FromFile):
        raise InputError('topology.kind: is not "file"; give a dump, or an experiment with one')
    fabric, names = topology.fabric, topology.fabric.names

    def gbps(switch: int, port: int) -> float:
        return fabric.bandwidths.get((switch, port), float("nan")) / 1e9

    hosts = [
        (number, host.name, names[host.switch], host.port, gbps(host.switch, host.port))
        for number, host in enumerate(fabric.hosts)
    ]
    attached = Counter(host.switch for host in fabric.hosts)
    switches = [
        (number, name, guid and f"0x{guid:016x}", attached[number], len(fabric.links[number]))
        for number, (name, guid) in enumerate(zip(names, fabric.guids, strict=True))
    ]
    cables = [
        (names[switch], port, names[peer], peer_port, gbps(switch, port))
        for switch, port, peer, peer_port, _ in topology.cables()
    ]
    return FabricInfo(
        pd.DataFrame(hosts, columns=["host", "name", "switch", "port", "gbps"]),
        pd.DataFrame(switches, columns=["switch", "name", "guid", "hosts", "cables"]),
        pd.DataFrame(cables, columns=["switch", "port", "peer", "peer_port", "gbps"]),
        topology.warnings,
    )


def _topology_of(source: Experiment | PathLike, plugins: PluginFiles) -> Topology:
    if isinstance(source, Experiment):
        return source._setup.topology
    if Path(source).suffix.lower() == ".toml":
        return as_experiment(source, plugins)._setup.topology
    return FromFile({"kind": "file", "path": str(source)}, InputFiles(Path()))
