"""Packet-hops per CPU second on the job of examples/dragonfly.toml, beside Merlin's hr_router.

Each case is the simulator's whole process, set-up included. The cases take turns, and the table
gives each one's median. MediaWorm runs its paper's router at load 0.8, and counts flits as packets.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

import lanner
from lanner import _run
from lanner._netlist import Partition, Workspace, prepare
from lanner._records import Records
from lanner._studies.mediaworm import scenario as mediaworm

HERE = Path(__file__).absolute().parent
JOB = HERE.parent / "examples" / "dragonfly.toml"


@dataclass(frozen=True)
class Cost:
    packets: int
    seconds: float
    megabytes: float
    hops_per_packet: float | None = None
    """Merlin does not count them; its paths are those of the embedded case."""


def usage(command: list[str], folder: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes. Under GNU time, as a fork of Python starts out large."""
    report = folder / "usage"
    timed = ["time", "-f", "%U %S %M", "-o", str(report), *command]
    subprocess.run(timed, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    user, system, kibibytes = map(float, report.read_text().split())
    return user + system, kibibytes * 1024 / 1e6


def experiment_case(engine: str, microseconds: int, load: float, folder: Path) -> Cost:
    settings = {"run.warmup": "0us", "run.duration": f"{microseconds}us", "job.traffic.load": load}
    return measure(lanner.load(JOB, settings), engine, folder)


def mediaworm_case(microseconds: int, folder: Path) -> Cost:
    tables = mediaworm.tables(mediaworm.Point(mediaworm.CLOCK, 80, 0.8), shrink=1)
    # Every stream has begun within one frame.
    run = {"duration": f"{33 + 10 * microseconds}ms"}
    cost = measure(lanner.Experiment(tables | {"run": run}), "embedded", folder)
    ports = Records([Workspace(folder).records(0)]).ports
    return replace(cost, packets=sum(port.busy for port in ports if port.node == 0) // 80_000)


def measure(experiment: lanner.Experiment, engine: str, folder: Path) -> Cost:
    workspace = Workspace(folder)
    prepare(experiment, Partition(experiment._setup, 1), workspace)
    command = (
        _run._embedded(workspace) if engine == "embedded" else _run._under_sst(workspace, 1, 1)
    )
    used = usage(command, folder)
    packets = _run._analyse(experiment, workspace, engine).summary["packets"]
    return Cost(packets["delivered"], *used, packets["hops"] / packets["delivered"])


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
    found["MediaWorm, in flits"] = partial(mediaworm_case, microseconds)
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
            "hops each": runs[0].hops_per_packet or costs["embedded"][0].hops_per_packet,
            "CPU s": statistics.median(run.seconds for run in runs),
            "peak MB": max(run.megabytes for run in runs),
        }
        for runs in costs.values()
    ).set_axis(list(costs))
    table["hops/CPU s"] = (table["packets"] * table["hops each"] / table["CPU s"]).astype(int)
    if "Merlin hr_router" in costs:
        table["x hr_router"] = table["hops/CPU s"] / table["hops/CPU s"]["Merlin hr_router"]
    print(table.round(2).to_string())
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
