"""From a machine's benchmarks to a file of host costs, checked by simulating the benchmarks."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lanner._base.checks import as_list
from lanner._base.errors import InputError
from lanner._base.files import replacing_file
from lanner._base.ownership import PICTURE_METADATA, refuse_to_replace
from lanner._base.paths import PathLike, expand_home
from lanner._base.scope import Scope
from lanner._base.text import read_text
from lanner._base.values import checked
from lanner._config.experiment import Experiment
from lanner._config.sections import LINKS
from lanner._report.style import plotting
from lanner._site.qos import HEADERS
from lanner._tools.calibrate.benchmarks import BANDWIDTH, LATENCY, Curve, Measured, read_benchmarks
from lanner._tools.calibrate.figure import comparison
from lanner._tools.calibrate.fit import Wire, fit, has_short
from lanner._tools.calibrate.machine_file import FIRST_LINE, machine_file, size_text
from lanner._tools.calibrate.pairs import pairs, simulated
from lanner._tools.run import run

BOUND = 0.15
"""An error beyond this gets a warning."""

_UNITS = {LATENCY: "us", BANDWIDTH: "MB/s"}
_MOST_SIZES = 512
# Measurements may beat the model's link by this much, as real headers and switches differ.
_MOST_BEYOND_LINK = 1.1
_LEAST_SHARE_OF_LINK = 0.6
_LINK_FILLING_MESSAGE = 2**20
_RENDEZVOUS_MESSAGE = 2**16


@dataclass(frozen=True)
class Calibration:
    """What `calibrate` returns."""

    toml: str
    """The file to include."""
    table: pd.DataFrame
    """A row for each measurement: benchmark, bytes, unit, measured, simulated and error."""
    warnings: list[str]


def calibrate(
    files: PathLike | Sequence[PathLike], *, bandwidth: str, out: PathLike | None = None
) -> Calibration:
    """Fits host costs to the output of osu_latency or IMB's PingPong, and of osu_bw if given.

    `bandwidth` is the data rate of the nodes' links. With `out`, the costs are written to that
    file, and a plot beside it with the suffix .png.
    """
    out = None if out is None else expand_home(out)
    if out is not None:
        _refuse_to_overwrite(out)
    wire = _wire(bandwidth)
    measured = read_benchmarks([expand_home(each) for each in as_list(files)])
    warnings = [*measured.warnings, *_judge_input(measured, wire, bandwidth)]
    toml = machine_file(fit(measured, wire), bandwidth, has_short(measured.bandwidth))
    parts = []
    for name, curve in ((LATENCY, measured.latency), (BANDWIDTH, measured.bandwidth)):
        if curve:
            result = run(tomllib.loads(toml) | pairs(name, curve))
            parts.append(compared(name, curve, simulated(result.summary)))
    table = pd.concat(parts, ignore_index=True)
    warnings += _misses(table)
    if out is not None:
        with replacing_file(out) as draft, replacing_file(plot_of(out)) as picture, plotting():
            draft.write_text(toml, encoding="utf-8")
            comparison(table, BOUND).savefig(picture, metadata=PICTURE_METADATA)
    return Calibration(toml, table, warnings)


def plot_of(out: Path) -> Path:
    return out.with_suffix(".png")


def compared(benchmark: str, measured: Curve, model: Curve) -> pd.DataFrame:
    rows = [
        (benchmark, size, _UNITS[benchmark], value, model[size], model[size] / value - 1)
        for size, value in measured.items()
    ]
    columns = ["benchmark", "bytes", "unit", "measured", "simulated", "error"]
    return pd.DataFrame(rows, columns=columns)


def _refuse_to_overwrite(out: Path) -> None:
    if out.is_dir() or out.suffix == ".png":
        raise InputError(f"--out {out}: cannot hold the costs; name a file such as machine.toml")
    if out.is_file() and (text := read_text(out, "replace")) and not text.startswith(FIRST_LINE):
        raise InputError(f"--out {out}: is a file that Lanner did not write; choose another name")
    refuse_to_replace(out.parent, [plot_of(out).name])


def _wire(bandwidth: str) -> Wire:
    rate = checked("--bandwidth", bandwidth, LINKS.parameters[0], Scope())
    setup = Experiment({"nic": {"header": HEADERS["opensm"]}} | pairs(LATENCY, [0]))._setup
    values = setup.values
    return Wire(
        latency=(2 * setup.link("host", "latency") + values["switch.latency"]) / 1000,
        per_flit=8e9 * values["switch.flit"] / rate,
        flit=values["switch.flit"],
        mtu=values["nic.mtu"],
        header=values["nic.header"],
        control=values["job.0.control_message"],
    )


def _judge_input(measured: Measured, wire: Wire, bandwidth: str) -> Iterator[str]:
    """Refuses what cannot have crossed such a link, and warns of what the fit must assume."""
    if max(len(measured.latency), len(measured.bandwidth)) > _MOST_SIZES:
        raise InputError(f"the benchmarks have over {_MOST_SIZES} sizes; keep the powers of two")
    times = [(size, 1000 * time, wire.latency) for size, time in measured.latency.items()]
    times += [(size, 1000 * size / rate, 0) for size, rate in measured.bandwidth.items() if size]
    shares = {
        (size, time): float(wire.time(np.array(size)) + more) / time for size, time, more in times
    }
    (size, time), share = max(shares.items(), key=lambda item: item[1])
    if share > _MOST_BEYOND_LINK:
        raise InputError(
            f"--bandwidth {bandwidth}: a message of {size_text(size)} took {time / 1000:.4g} us, "
            f"and such a link needs {share * time / 1000:.4g} us; give the rate of all the node's "
            "links together, and check that the two ranks ran on different nodes"
        )
    largest = max(size for size, _ in shares)
    if largest < _LINK_FILLING_MESSAGE:
        yield f"no message is longer than {size_text(largest)}, so longer ones are a guess"
    elif (
        peak := max(s for (n, _), s in shares.items() if n >= _LINK_FILLING_MESSAGE)
    ) < _LEAST_SHARE_OF_LINK:
        yield (
            f"long messages reach only {peak:.0%} of {bandwidth}, and the fit blames the hosts; "
            "if the link is slower, correct --bandwidth"
        )
    if not has_short(measured.latency):
        shortest = size_text(min(measured.latency))
        yield f"no latency is for under {shortest}, so shorter messages are likely too slow"
    if max(measured.latency) < _RENDEZVOUS_MESSAGE <= largest:
        longest = size_text(max(measured.latency))
        yield f"no latency is for over {longest}, so the cost of a rendezvous is a guess"
    if not has_short(measured.bandwidth):
        missing = "short messages in osu_bw" if measured.bandwidth else "osu_bw"
        yield f"without {missing}, the CPU's time for a message and so the message rate are assumed"


def _misses(table: pd.DataFrame) -> Iterator[str]:
    for name, rows in table[table["error"].abs() > BOUND].groupby("benchmark", sort=False):
        sizes = ", ".join(
            f"{size_text(size)} ({error:+.0%})"
            for size, error in zip(rows["bytes"], rows["error"], strict=True)
        )
        yield f"the simulated {name} is off by over {BOUND:.0%} at {sizes}"
