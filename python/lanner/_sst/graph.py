"""Builds an experiment inside SST's own interpreter, as one component per region."""

from pathlib import Path
from typing import Any

from lanner._base.checks import require_positive
from lanner._base.errors import InputError, print_warning
from lanner._base.ownership import refuse_to_replace
from lanner._base.paths import PathLike, expand_home
from lanner._base.units import parse
from lanner._config.experiment import Experiment, ExperimentLike, as_experiment
from lanner._config.plugins import PluginFiles
from lanner._config.setup import Setup
from lanner._launch.netlist import Partition, Workspace, prepare

RAW_FOLDER = "raw"
_LONGEST_WINDOW = 10**6


def build_in_sst(
    experiment: ExperimentLike,
    out: PathLike,
    *,
    regions: int | None = None,
    plugins: PluginFiles = (),
) -> list[Any]:
    """Adds an experiment to the SST script that is running, and returns its components.

    There is one region for each rank and thread, unless `regions` says otherwise.
    After the run, `lanner collect OUT` turns what they recorded into results.
    """
    experiment = as_experiment(experiment, plugins)
    return add_regions(experiment._setup, *prepare_in_sst(experiment, out, regions))


def without_duration(experiment: Experiment) -> Experiment:
    """A copy for a run that SST's endpoints end."""
    endless = experiment.with_settings({"run.duration": None})
    if experiment._setup.time("duration"):
        endless._warnings.append("run.duration: has no effect, as SST's endpoints end the run")
    return endless


def prepare_in_sst(
    experiment: Experiment, out: PathLike, regions: int | None, with_endpoints: bool = False
) -> tuple[Partition, Workspace]:
    import sst

    wanted = sst.getMPIRankCount() * sst.getThreadCount() if regions is None else regions
    require_positive("regions", wanted)
    partition = Partition(experiment._setup, wanted, with_endpoints)
    workspace = Workspace((expand_home(out) / RAW_FOLDER).absolute())
    refuse_to_replace(workspace.folder, [workspace.netlist.name, workspace.manifest_path.name])
    workspace.folder.mkdir(parents=True, exist_ok=True)
    for warning in prepare(experiment, partition, workspace):
        print_warning(warning)
    for region in range(partition.regions):
        workspace.records(region).unlink(missing_ok=True)
    return partition, workspace


def build_prepared(folder: str) -> None:
    """The whole SST script of `lanner run --engine sst`."""
    workspace = Workspace(Path(folder))
    manifest = workspace.manifest()
    setup = workspace.experiment()._setup
    regions = add_regions(setup, Partition(setup, manifest["regions"]), workspace)
    regions[0].addParam("progress", True)


def add_regions(setup: Setup, partition: Partition, workspace: Workspace) -> list[Any]:
    import sst

    delays = delays_between_regions(setup, partition)
    # A region simulates a whole window at its start. What it sends is due a window later or more,
    # and has to arrive a tick before the window in which it is due.
    step = tick()
    bounds = [max(_LONGEST_WINDOW, 2 * step), *delays.values()]
    if partition.with_endpoints:
        bounds.append(setup.link("host", "latency") - step)
    window = min(bounds) // step * step
    if window < 2 * step:
        raise InputError(f"links: SST's tick is {step}ps, so cables must take {3 * step}ps or more")
    components = []
    for index in range(partition.regions):
        component = sst.Component(f"lanner_region{index}", "lanner.region")
        component.addParams(
            {
                "netlist": str(workspace.netlist),
                "records": str(workspace.records(index)),
                "index": index,
                "regions": partition.regions,
                "window": f"{window}ps",
            }
        )
        components.append(component)
    for (low, high), delay in delays.items():
        latency = f"{delay // window * window - step}ps"
        sst.Link(f"lanner_regions_{low}_{high}").connect(
            (components[low], f"region{high}", latency), (components[high], f"region{low}", latency)
        )
    return components


def delays_between_regions(setup: Setup, partition: Partition) -> dict[tuple[int, int], int]:
    """For each pair of regions that exchange messages, the least time that one takes."""
    if partition.regions == 1:
        return {}
    region = partition.of_switch
    delays: dict[tuple[int, int], int] = {}
    if setup.time("duration") == 0:
        leg = setup.time("notice_delay") // 3
        delays = {(0, other): leg for other in range(1, partition.regions)}
    for one, port, other, _, kind in setup.topology.cables():
        if region[one] != region[other]:
            pair = min(region[one], region[other]), max(region[one], region[other])
            latency = setup.cable_latency((one, port), kind)
            delays[pair] = min(latency, delays.get(pair, latency))
    return dict(sorted(delays.items()))


def tick() -> int:
    """SST's timebase in picoseconds, or 1 if it is finer."""
    import sst

    return int(parse(sst.getProgramOptions()["timebase"], "time") or 1) or 1
