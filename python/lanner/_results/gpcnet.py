"""GPCNeT's table, from the times of its victims' iterations."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from lanner._base.errors import counted, show
from lanner._results.latency import Latencies

TESTS = ("ring_latency", "ring_bandwidth", "allreduce")
_LOADS = ("alone", "loaded")
_FIGURES = ("mean", "p99")
# Eight messages of 128 KiB to each of two neighbours.
_BITS_PER_ITERATION = 8 * 2 * 8 * 128 * 1024
_LEAST_TURNS, _LEAST_SAMPLES = 8, 40


def gpcnet_figures(timings: Mapping[str, Latencies]) -> dict[str, Any]:
    """For each test, its result alone and loaded, and the impact: how many times worse that is."""
    return {
        test: _of_test(test, {load: timings[f"{test} {load}"].figures_ns() for load in _LOADS})
        for test in TESTS
    }


def blank_gpcnet_figures() -> dict[str, Any]:
    """The keys of `gpcnet_figures`, which a summary has only once the job has ended."""
    unknown = dict.fromkeys(_LOADS, dict.fromkeys(_FIGURES, math.nan))
    return {test: _of_test(test, unknown) for test in TESTS}


def warnings_about_gpcnet(
    job: str, table: Mapping[str, Any], timings: Mapping[str, Latencies]
) -> Iterator[str]:
    """A barrier ends each turn of the bandwidth test, so its slowest victim times them all."""
    turns = table["rings"] * table["bandwidth_iterations"]
    samples = timings["ring_bandwidth loaded"].counts.total()
    if turns < _LEAST_TURNS or samples < _LEAST_SAMPLES:
        yield (
            f"job {show(job)} ran its bandwidth test {counted(turns, 'time')} on "
            f"{counted(samples // turns, 'rank')}, so that impact is mostly chance; raise rings "
            "and bandwidth_iterations"
        )


def _of_test(test: str, times: Mapping[str, Any]) -> dict[str, dict[str, float]]:
    unit = "gbps" if test == "ring_bandwidth" else "ns"
    results = {
        f"{load}_{unit}": {figure: _reported(test, each[figure]) for figure in _FIGURES}
        for load, each in times.items()
    }
    impact = {figure: times["loaded"][figure] / times["alone"][figure] for figure in _FIGURES}
    return results | {"impact": impact}


def _reported(test: str, iteration_ns: float) -> float:
    if test == "ring_bandwidth":
        return _BITS_PER_ITERATION / iteration_ns
    return iteration_ns / 2 if test == "ring_latency" else iteration_ns
