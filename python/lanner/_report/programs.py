"""What the terminal and the report say of MPI benchmarks and of the hosts under MPI jobs."""

from collections.abc import Iterator, Mapping
from typing import Any

from lanner._base.size_tables import time_of_shortest
from lanner._base.units import rounded_time, value_of

IDEAL_HOSTS_NOTE = (
    "Hosts are ideal: MPI takes no time of its own, so programs run faster than on a real machine "
    'and depend more on the network. Add a [host] table, or include = ["csd3"].'
)
NO_OVERHEAD_NOTE = (
    "The [host] table has no overhead, delay or gap for short messages, so programs may run faster "
    'than on a real machine. Add those, or include = ["csd3"].'
)
NETWORK_ONLY_NOTE = (
    "Message latencies run from NIC to NIC. The hosts' costs show in the times of collectives, "
    "iterations and whole jobs."
)
SYNTHETIC_NOTE = (
    "A synthetic job sends no faster than one core can, by the [host] table. Its latencies leave "
    "out the hosts' delay and the receiver's costs."
)


def notes_on_hosts(summary: Mapping[str, Any]) -> Iterator[str]:
    # Results without the key are from before hosts had costs.
    is_ideal = summary.get("ideal_hosts", True)
    if any("ranks" in job for job in summary["jobs"].values()):
        yield IDEAL_HOSTS_NOTE if is_ideal else NETWORK_ONLY_NOTE
        if not is_ideal and not _has_overhead(summary["experiment"]["host"]):
            yield NO_OVERHEAD_NOTE
    jobs = summary["experiment"]["job"]
    is_synthetic = any(jobs[name]["kind"] == "synthetic" for name in summary["jobs"])
    if is_synthetic and not is_ideal:
        yield SYNTHETIC_NOTE


def _has_overhead(host: Mapping[str, Any]) -> bool:
    """Whether the shortest message takes any time in a host, copies and rendezvous aside."""
    return any(
        value_of(host[name], "time") or time_of_shortest(host.get(f"{name}_by_size"))
        for name in ("send_overhead", "receive_overhead", "delay", "gap")
    )


def program_tables(summary: Mapping[str, Any]) -> Iterator[tuple[list[str], list[list[str]]]]:
    rows = []
    for name, job in summary["jobs"].items():
        if time := job.get("one_way_ns"):
            rows.append([name, f"{rounded_time(time * 1000)} one way"])
        if rate := job.get("pair_gbps"):
            rows.append([name, f"{rate * 125:,.1f} MB/s per pair"])
    if rows:
        yield ["benchmark", "result"], rows
