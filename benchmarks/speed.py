"""Packets per CPU second on the job of examples/dragonfly.toml, beside Merlin's hr_router.

Each case is the simulator's whole process, set-up included. The cases take turns, and the table
gives each one's median.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

import lanner
from lanner import _run
from lanner._netlist import Partition, Workspace, prepare

HERE = Path(__file__).absolute().parent
JOB = HERE.parent / "examples" / "dragonfly.toml"


@dataclass(frozen=True)
class Cost:
    packets: int
    seconds: float
    megabytes: float


def usage(command: list[str], folder: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes. Under GNU time, as a fork of Python starts out large."""
    report = folder / "usage"
    timed = ["time", "-f", "%U %S %M", "-o", str(report), *command]
    subprocess.run(timed, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    user, system, kibibytes = map(float, report.read_text().split())
    return user + system, kibibytes * 1024 / 1e6


def experiment_case(engine: str, microseconds: int, load: float, folder: Path) -> Cost:
    settings = {"run.warmup": "0us", "run.duration": f"{microseconds}us", "job.traffic.load": load}
    experiment = lanner.load(JOB, settings)
    workspace = Workspace(folder)
    prepare(experiment, Partition(experiment._setup, 1), workspace)
    command = (
        _run._embedded(workspace) if engine == "embedded" else _run._under_sst(workspace, 1, 1)
    )
    used = usage(command, folder)
    return Cost(_run._analyse(experiment, workspace, engine).summary["packets"]["delivered"], *used)


def merlin_case(router: str, microseconds: int, folder: Path) -> Cost:
    used = usage(
        ["sst", str(HERE / "merlin_dragonfly.py"), "--", router, str(microseconds)], folder
    )
    arrivals = pd.read_csv(folder / "statistics.csv").query("StatisticName == 'packet_latency'")
    return Cost(int(arrivals["Count.u64"].sum()), *used)


def cases(microseconds: int) -> dict[str, Callable[[Path], Cost]]:
    found: dict[str, Callable[[Path], Cost]] = {}
    if lanner.doctor().loc[["Merlin", "element library"], "found"].all():
        found["Merlin hr_router"] = partial(merlin_case, "hr_router", microseconds)
        found["one-line swap"] = partial(merlin_case, "InfiniBandSwitch", microseconds)
        found["region under SST"] = partial(experiment_case, "sst", microseconds, 0.4)
    else:
        print("SST with Merlin and Lanner's element library was not found, so there is no peer.")
    found["embedded"] = partial(experiment_case, "embedded", microseconds, 0.4)
    found["embedded, overload"] = partial(experiment_case, "embedded", microseconds // 5, 1.0)
    found["the same, 10x as long"] = partial(experiment_case, "embedded", microseconds * 2, 1.0)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--microseconds", type=int, default=50, help="simulated time")
    options = parser.parse_args()
    runners = cases(options.microseconds)
    costs: dict[str, list[Cost]] = {name: [] for name in runners}
    for _ in range(options.repeats):
        for name, runner in runners.items():
            with tempfile.TemporaryDirectory() as folder:
                costs[name].append(runner(Path(folder)))

    table = pd.DataFrame(
        {
            "packets": runs[0].packets,
            "CPU s": statistics.median(run.seconds for run in runs),
            "peak MB": max(run.megabytes for run in runs),
        }
        for runs in costs.values()
    ).set_axis(list(costs))
    table["packets/CPU s"] = (table["packets"] / table["CPU s"]).astype(int)
    if "Merlin hr_router" in costs:
        table["x hr_router"] = table["packets/CPU s"] / table["packets/CPU s"]["Merlin hr_router"]
    print(table.round(2).to_string())
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
