"""Builds an experiment inside SST's own interpreter, as one component per region."""

import re
import sys
from pathlib import Path
from typing import Any

from lanner._declarations import LINK_KINDS
from lanner._errors import InputError
from lanner._experiment import Experiment, ExperimentLike, PathLike, as_experiment
from lanner._netlist import Partition, Workspace, prepare
from lanner._setup import Setup
from lanner._units import parse

RAW_FOLDER = "raw"


def build_in_sst(
    experiment: ExperimentLike, out: PathLike, *, regions: int | None = None
) -> list[Any]:
    """Adds an experiment to the SST script that is running, and returns its components.

    There is one region for each rank and thread, unless `regions` says otherwise.
    After the run, `lanner collect OUT` turns what they recorded into results.
    """
    import sst

    experiment = as_experiment(experiment)
    wanted = sst.getMPIRankCount() * sst.getThreadCount() if regions is None else regions
    if wanted < 1:
        raise InputError(f"regions: {wanted} is out of range; give 1 or more")
    partition = Partition(experiment._setup, wanted)
    workspace = Workspace(Path(out, RAW_FOLDER).absolute())
    workspace.folder.mkdir(parents=True, exist_ok=True)
    for warning in prepare(experiment, partition, workspace):
        print(f"lanner: warning: {warning}", file=sys.stderr)
    for region in range(partition.regions):
        workspace.records(region).unlink(missing_ok=True)
    return add_regions(experiment._setup, partition, workspace)


def build_prepared(folder: str) -> None:
    """The whole SST script of `lanner run --engine sst`."""
    workspace = Workspace(Path(folder))
    manifest = workspace.manifest()
    setup = Experiment(manifest["experiment"])._setup
    add_regions(setup, Partition(setup, manifest["regions"]), workspace)[0].addParam(
        "progress", True
    )


def add_regions(setup: Setup, partition: Partition, workspace: Workspace) -> list[Any]:
    import sst

    delays = delays_between_regions(setup, partition)
    tick = _tick()
    # A region simulates a whole window at its start. What it sends is due a window later or more,
    # and has to arrive a tick before the window in which it is due.
    window = min(delays.values(), default=0) // tick * tick
    if delays and window < 2 * tick:
        raise InputError(
            f"links: cables between regions must take {2 * tick}ps or more; use one region"
        )
    components = []
    for index in range(partition.regions):
        component = sst.Component(f"lanner_region{index}", "lanner.region")
        component.addParams(
            {
                "netlist": str(workspace.netlist),
                "records": str(workspace.records(index)),
                "index": index,
            }
        )
        if delays:
            component.addParam("window", f"{window}ps")
        components.append(component)
    for (low, high), delay in delays.items():
        latency = f"{delay // window * window - tick}ps"
        sst.Link(f"lanner_regions_{low}_{high}").connect(
            (components[low], f"region{high}", latency), (components[high], f"region{low}", latency)
        )
    return components


def delays_between_regions(setup: Setup, partition: Partition) -> dict[tuple[int, int], int]:
    """For each pair of regions that exchange messages, the least time that one takes."""
    if partition.regions == 1:
        return {}
    region = partition.of_switch
    crossings = {
        (region[one], region[other], kind) for one, _, other, _, kind in setup.topology.cables()
    }
    delays: dict[tuple[int, int], int] = {}
    if setup.time("duration") == 0:
        leg = setup.time("notice_delay") // 3
        delays = {(0, other): leg for other in range(1, partition.regions)}
    for one, other, kind in sorted(crossings):
        if one != other:
            pair, latency = (
                (min(one, other), max(one, other)),
                setup.link(LINK_KINDS[kind], "latency"),
            )
            delays[pair] = min(latency, delays.get(pair, latency))
    return delays


def _tick() -> int:
    """SST's timebase in picoseconds, or 1 if it is finer."""
    import sst

    return int(parse(re.sub(r"\s", "", sst.getProgramOptions()["timebase"]), "time") or 1) or 1
