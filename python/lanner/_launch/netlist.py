"""Prepares a run: fills the folder from which the engine reads, and has its netlist checked."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lanner._base.engine import ask_engine
from lanner._base.errors import InputError, about
from lanner._base.files import replacing_file
from lanner._config.experiment import Draft, Experiment
from lanner._config.netlist_file import write_netlist
from lanner._config.plugins import Plugin
from lanner._config.setup import Setup


@dataclass(frozen=True)
class Workspace:
    """The folder through which Python and the engine talk."""

    folder: Path

    @property
    def netlist(self) -> Path:
        return self.folder / "netlist"

    @property
    def manifest_path(self) -> Path:
        return self.folder / "manifest.json"

    def records(self, region: int) -> Path:
        return self.folder / f"records-{region}"

    def regions_of(
        self, partition: "Partition"
    ) -> tuple[str, list[str], dict[tuple[int, int], int]]:
        """What SST needs to add the regions: the netlist, their files and their delays."""
        if os.fsencode(self.folder).decode(errors="replace") != str(self.folder):
            raise InputError(
                f"{self.folder.parent}: SST takes only paths in UTF-8; choose another folder"
            )
        records = [str(self.records(region)) for region in range(partition.regions)]
        return str(self.netlist), records, partition.delays()

    def library(self, name: str) -> Path:
        return self.folder.absolute() / "plugins" / name

    def copy_in(self, plugin: Plugin) -> Path:
        """Copies its library here, as ranks on other machines may not see the cache."""
        copy = self.library(plugin.library.name)
        # The name holds a hash of the contents, and a running simulator may have loaded the file.
        if not copy.exists():
            with replacing_file(copy) as draft:
                shutil.copy(plugin.library, draft)
        return copy

    def write_manifest(
        self, experiment: Experiment, partition: "Partition", warnings: list[str]
    ) -> None:
        manifest = {
            "experiment": experiment.to_dict(),
            "path": str(experiment._setup.folder / (experiment.path or Path("experiment")).name),
            "regions": partition.regions,
            "with_endpoints": partition.with_endpoints,
            "warnings": warnings,
            "plugins": [
                {"name": each.name, "sha256": each.sha256, "library": each.library.name}
                for each in experiment._setup.plugins
            ],
        }
        self.manifest_path.write_text(json.dumps(manifest))

    def experiment(self) -> Experiment:
        manifest = self.manifest()
        plugins = tuple(
            Plugin(each["name"], each["sha256"], self.library(each["library"]))
            for each in manifest.get("plugins", ())
        )
        return Draft(manifest["experiment"], Path(manifest["path"]), plugins).checked()

    def manifest(self) -> dict[str, Any]:
        return dict(json.loads(self.manifest_path.read_text()))


class Partition:
    """Which region each switch is in. There may be fewer regions than were wanted."""

    def __init__(self, setup: Setup, wanted: int, with_endpoints: bool = False) -> None:
        self.with_endpoints = with_endpoints
        """Whether SST endpoints sit on the external hosts."""
        self._setup = setup
        topology = setup.topology
        self.regions = min(int(wanted), topology.clusters)
        self.of_switch = [
            topology.cluster_of(switch) * self.regions // topology.clusters
            for switch in range(topology.switches)
        ]

    def delays(self) -> dict[tuple[int, int], int]:
        """For each pair of regions that exchange messages, the least time that one takes."""
        if self.regions == 1:
            return {}
        setup, region = self._setup, self.of_switch
        delays: dict[tuple[int, int], int] = {}
        if setup.time("duration") == 0:
            leg = setup.time("notice_delay") // 3
            delays = {(0, other): leg for other in range(1, self.regions)}
        for one, port, other, _, kind in setup.topology.cables():
            if region[one] != region[other]:
                pair = min(region[one], region[other]), max(region[one], region[other])
                latency = setup.cable_latency((one, port), kind)
                delays[pair] = min(latency, delays.get(pair, latency))
        return dict(sorted(delays.items()))


def prepare(experiment: Experiment, partition: Partition, workspace: Workspace) -> list[str]:
    """Fills the workspace, and returns all warnings. Raises InputError if the engine objects."""
    libraries = [workspace.copy_in(plugin) for plugin in experiment._setup.plugins]
    write_netlist(
        workspace.netlist,
        experiment._setup,
        libraries,
        partition.of_switch,
        partition.with_endpoints,
    )
    with about(experiment.path):
        warnings = [*experiment._warnings, *ask_engine("check", str(workspace.netlist))]
    workspace.write_manifest(experiment, partition, warnings)
    return warnings
