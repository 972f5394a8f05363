"""Times a simulator's whole process, set-up included."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

import lanner
from lanner._launch.netlist import Partition, Workspace, prepare
from lanner._launch.process import simulator_environment
from lanner._tools.collect import result_of
from lanner._tools.run import embedded_command, regions_command


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    megabytes: float
    """Of the largest process."""
    hops: float = 0


Case = Callable[[Path], Cost]


def has_sst() -> bool:
    return bool(lanner.doctor().loc[["Merlin", "element library"], "found"].all())


def cost_of(words: list[str], folder: Path) -> Cost:
    """Under GNU time, as a fork of Python starts out large. Peers get huge pages too."""
    report = folder / "usage"
    timed = ["time", "-f", "%U %S %e %M", "-o", str(report), *words]
    environment = simulator_environment()
    subprocess.run(timed, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    user, system, wall, kibibytes = map(float, report.read_text().split())
    return Cost(user + system, wall, kibibytes * 1024 / 1e6)


def simulate(
    experiment: lanner.Experiment, folder: Path, ranks: int | None = None
) -> tuple[Cost, lanner.Result]:
    """Under SST if `ranks` is given."""
    workspace = Workspace(folder)
    partition = Partition(experiment._setup, ranks or 1)
    prepare(experiment, partition, workspace)
    words = (
        regions_command(workspace, partition, ranks, 1) if ranks else embedded_command(workspace)
    )
    cost = cost_of(words, folder)
    result = result_of(experiment, workspace, "sst" if ranks else "embedded")
    return replace(cost, hops=result.summary["packets"]["hops"]), result


def case(experiment: lanner.Experiment, ranks: int | None = None) -> Case:
    return lambda folder: simulate(experiment, folder, ranks)[0]


def command(experiment: Path, settings: dict[str, object]) -> Case:
    """All of `lanner run`, from Python's start to the report."""
    options = [f"--set={key}={value}" for key, value in settings.items()]
    words = [sys.executable, "-m", "lanner", "run", str(experiment), *options]
    return lambda folder: cost_of(words, folder)


def medians(cases: Mapping[str, Case], repeats: int) -> pd.DataFrame:
    """The cases take turns, so that a slow spell of the machine falls on all of them."""
    costs: dict[str, list[Cost]] = {name: [] for name in cases}
    for _ in range(repeats):
        for name, run in cases.items():
            with tempfile.TemporaryDirectory() as folder:
                costs[name].append(run(Path(folder)))
    return pd.DataFrame(
        {
            "hops": int(runs[0].hops),
            "CPU s": statistics.median(run.cpu_seconds for run in runs),
            "wall s": statistics.median(run.wall_seconds for run in runs),
            "peak MB": max(run.megabytes for run in runs),
        }
        for runs in costs.values()
    ).set_axis(list(costs))
