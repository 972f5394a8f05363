"""Rules for ignored.py: the host costs and the keys of a job that its program never uses."""

from collections.abc import Iterator, Mapping
from typing import Any

from lanner._config.jobs import sole_class
from lanner._config.setup import Setup

_Rules = Iterator[tuple[object, str, str]]
_PAIRED = ("ping_pong", "bandwidth_test")
_COLLECTIVES = ("allreduce", "allgather", "alltoall", "reduce_scatter", "broadcast")
_CALLED = {
    "halo3d": (),
    "fft": ("alltoall",),
    **dict.fromkeys(("allreduce", "conjugate_gradient", "multigrid"), ("allreduce",)),
}


def rules_of_host(setup: Setup) -> _Rules:
    host, jobs = setup.filled["host"], setup.filled["job"]
    programs = [job.name for job in setup.jobs if job.ranks]
    if not programs:
        yield True, "receive_* delay* rendezvous control_* reduce_* memory_*", "no job runs MPI"
        is_synthetic = any(job["kind"] == "synthetic" for job in jobs.values())
        yield not is_synthetic, "send_* copy_* eager_*", "no job runs MPI or is synthetic"
        yield "copy_bandwidth" not in host, "eager_limit", "no job runs MPI"
        return
    shares_hosts = any(jobs[name]["ranks_per_host"] > 1 for name in programs)
    yield (
        not shares_hosts and not {"copy_bandwidth", "reduce_bandwidth"} & {*host},
        "memory_bandwidth",
        "no ranks share a host, and neither copy_bandwidth nor reduce_bandwidth is set",
    )
    yield (
        all("eager_limit" in table for table in setup.given["job"].values()),
        "eager_limit",
        "each job has its own",
    )


def rules_of_job(job: Mapping[str, Any]) -> _Rules:
    kind = job["kind"]
    yield {"sizes", "size_cdf"} & {*job}, "message", "sizes are drawn from a distribution"
    yield kind in _PAIRED, "collective_class long_allreduce", "the program has no collective"
    yield job.get("operation", "allreduce") != "allreduce", "long_allreduce", "it has no allreduce"
    yield job.get("operation") == "barrier", "message", "a barrier carries no data"
    yield sole_class(job), "small_*", "all of the program's messages go in collective_class"
    is_chosen = "algorithm" in job or "allreduce" in job.get("algorithms", {})
    yield is_chosen, "long_allreduce", "the algorithm is chosen"
    for name in _COLLECTIVES:
        is_called = name in _CALLED.get(kind, _COLLECTIVES)
        yield not is_called, f"algorithms.{name}", f"the program has no {name}"
