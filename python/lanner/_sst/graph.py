"""Builds an experiment inside SST's own interpreter, as one component per region."""

from typing import Any

from lanner._base.checks import require_positive
from lanner._base.errors import print_warning
from lanner._base.ownership import refuse_to_replace
from lanner._base.paths import PathLike, expand_home
from lanner._config.experiment import Experiment, ExperimentLike, as_experiment
from lanner._config.plugins import PluginFiles
from lanner._launch.netlist import Partition, Workspace, prepare
from lanner._sst.regions import add_regions

RAW_FOLDER = "raw"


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
    partition, workspace = prepare_in_sst(experiment, out, regions)
    return add_regions(*workspace.regions_of(partition))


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
