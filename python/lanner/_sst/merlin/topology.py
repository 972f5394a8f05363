from typing import Any

import sst
from sst.merlin.base import Topology

from lanner._base.errors import InputError, about
from lanner._base.paths import PathLike
from lanner._config.experiment import ExperimentLike, as_experiment
from lanner._config.plugins import PluginFiles
from lanner._sst.graph import prepare_in_sst, without_duration
from lanner._sst.merlin.agreement import note_classes_of_router
from lanner._sst.merlin.statistics import enable_statistics
from lanner._sst.regions import add_regions, tick


class ExperimentTopology(Topology):
    """An experiment's network as the topology of a Merlin System.

    Merlin's nodes are the experiment's `external.hosts`, in that order. Its jobs load the other
    hosts until the endpoints end the run; `lanner collect OUT` then gives their results.
    """

    def __init__(
        self,
        experiment: ExperimentLike,
        out: PathLike,
        *,
        regions: int | None = None,
        plugins: PluginFiles = (),
    ) -> None:
        super().__init__()
        experiment = as_experiment(experiment, plugins)
        with about(experiment.path):
            if not experiment._setup.external:
                raise InputError('external.hosts: is required; list those for SST, such as "0-15"')
        self._addDirectAttribute("_experiment", without_duration(experiment))
        self._addDirectAttribute("_out", out)
        self._addDirectAttribute("_regions", regions)
        self._addDirectAttribute("_merlins_router", self._router_and_settings())

    def getName(self) -> str:
        return "Lanner experiment"

    def getNumNodes(self) -> int:
        return len(self._experiment._setup.external)

    def _router_and_settings(self) -> tuple[Any, dict[str, Any]]:
        return self.router, {name: dict(group) for name, group in self.router._groups.items()}

    def _build_impl(self, endpoint: Any) -> None:
        setup = self._experiment._setup
        if self._router_and_settings() != self._merlins_router:
            raise InputError(
                "router: an ExperimentTopology has the experiment's switches; choose them in its "
                "[switch] table"
            )
        note_classes_of_router(setup.classes)
        partition, workspace = prepare_in_sst(
            self._experiment, self._out, self._regions, with_endpoints=True
        )
        regions = add_regions(*workspace.regions_of(partition), setup.link("host", "latency"))
        for region in regions:
            enable_statistics(self, region)
        # The region adds the cable's latency, which lets it run that far ahead of SST.
        latency = f"{tick()}ps"
        for number, host in enumerate(setup.external):
            nic, port = endpoint.build(number, {})
            if nic is None:
                continue
            region = regions[partition.of_switch[setup.topology.attachment(host)[0]]]
            link = sst.Link(f"lanner_endpoint{number}")
            link.connect((nic, port, latency), (region, f"endpoint{number}", latency))
            link.setNoCut()
