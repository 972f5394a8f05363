"""How long a run lasts, and how its time is cut into bins."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from lanner._base.declarations import LINK_KINDS
from lanner._base.errors import InputError
from lanner._base.units import exact_time
from lanner._config.sections import RUN
from lanner._config.settings import Settings
from lanner._network.topology import Topology

_MOST_BINS = 100_000
_AUTOMATIC_BINS = 250
_MOST_BINS_OF_ALL_SERIES = 2**17
_LEAST_STALL_TIMEOUT = 10**9
_LONGEST_STALL_TIMEOUT = 10**16
_HOPS_IN_STALL_TIMEOUT = 100
_BURSTS_IN_STALL_TIMEOUT = 10
_STALL_TIMEOUTS_IN_SLOW_TIMEOUT = 100


def read_run(
    settings: Settings, table: Mapping[str, Any], topology: Topology, jobs: Collection[str]
) -> None:
    run = settings.filled["run"] = settings.fill("run.", table, RUN.parameters)
    # The engine reads the run's settings as plain integers.
    times = {"duration": 0} | {name: int(settings.values[f"run.{name}"]) for name in run}
    times.setdefault("stall_timeout", _default_stall_timeout(settings, topology, jobs))
    times.setdefault("slow_timeout", _STALL_TIMEOUTS_IN_SLOW_TIMEOUT * times["stall_timeout"])
    for name in ("stall_timeout", "slow_timeout"):
        run.setdefault(name, exact_time(times[name]))
    length = times["warmup"] + times["duration"] if times["duration"] else 0
    most_bins = _MOST_BINS if "bin" in run else _AUTOMATIC_BINS
    # Saturation is judged from bins of its own, so that run.bin cannot change the verdict.
    times["trend_bin"] = round_up(length / _AUTOMATIC_BINS) if length else 1000
    times.setdefault("bin", times["trend_bin"])
    if length > times["bin"] * most_bins:
        least = exact_time(round_up(length / most_bins))
        raise InputError(f'run.bin: gives more than {most_bins:,} bins; raise it to "{least}"')
    settings.values |= {f"run.{name}": time for name, time in times.items()}
    settings.values |= {"run.most_bins": most_bins, "run.most_trend_bins": _AUTOMATIC_BINS}
    for name, series in (("port", topology.all_ports), ("switch", topology.switches)):
        bins = min(most_bins, max(1, _MOST_BINS_OF_ALL_SERIES // series))
        settings.values[f"run.most_{name}_bins"] = bins


def _default_stall_timeout(settings: Settings, topology: Topology, jobs: Collection[str]) -> int:
    own_rates = topology.bandwidths.values()
    hop = slowest_hop(settings, LINK_KINDS, topology.latencies.values(), own_rates)
    waits = [_LEAST_STALL_TIMEOUT, _HOPS_IN_STALL_TIMEOUT * hop]
    # Behind a higher priority, a job may get its turn only between bursts, or once in a period.
    if settings.filled["arbiter"].get("kind") != "round_robin":
        bits = 8 * max((_burst_bytes(settings, job) for job in jobs), default=0)
        rate = min([*own_rates, *(settings.link(kind, "bandwidth") for kind in LINK_KINDS)])
        bursts = min(_BURSTS_IN_STALL_TIMEOUT * bits * 10**12 // rate, _LONGEST_STALL_TIMEOUT)
        waits += [round_up(bursts), *map(settings.period_of, jobs)]
    return max(waits)


def _burst_bytes(settings: Settings, job: str) -> int:
    """The most that one sender of a synthetic job creates at once."""
    table = settings.filled["job"][job]
    messages: int = table["burst"] if table.get("arrivals") == "burst" else 1
    return messages * max(settings.message_sizes.get(f"job.{job}", [0]))


def slowest_hop(
    settings: Settings, kinds: Iterable[str], latencies: Iterable[int], bandwidths: Iterable[int]
) -> int:
    """The most that the largest packet can take over one idle switch and link of these kinds.

    `latencies` and `bandwidths` are those of the cables that have their own.
    """
    bits: int = 8 * max(*settings.per_class("nic.mtu"), settings.values["switch.flit"])
    longest = max(latencies, default=0)
    slowest = min(bandwidths, default=math.inf)
    return int(settings.values["switch.latency"]) + max(
        max(settings.link(kind, "latency"), longest)
        + int(bits * 10**12 // min(settings.link(kind, "bandwidth"), slowest))
        for kind in kinds
    )


def round_up(picoseconds: float) -> int:
    """The next of 1, 2, 5, 10, 20, 50 and so on."""
    steps: Iterable[int] = (digit * 10**power for power in range(19) for digit in (1, 2, 5))
    return next(step for step in steps if step >= picoseconds)
