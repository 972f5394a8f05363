"""Reads an experiment's jobs, and finds each its hosts."""

from collections.abc import Mapping, Sequence
from typing import Any

from lanner._base.checks import checked_name, choose
from lanner._base.errors import InputError, about
from lanner._base.inputs import InputFiles
from lanner._base.scope import Scope
from lanner._base.typed import Ranges
from lanner._config.job_inputs import complete_job
from lanner._config.job_warnings import warnings_about_jobs
from lanner._config.placed_job import PlacedJob
from lanner._config.placement import Placer
from lanner._config.sections import JOB
from lanner._config.settings import Settings, Table
from lanner._config.vfabrics import VFabric
from lanner._network.topology import Topology
from lanner._traces.locate import locate

_MOST_JOBS = 65535


class JobReader:
    def __init__(
        self,
        settings: Settings,
        topology: Topology,
        vfabrics: Mapping[str, VFabric],
        files: InputFiles,
    ) -> None:
        self._settings, self._vfabrics, self._files = settings, vfabrics, files
        self._placer = Placer(int(settings.filled["seed"]), topology)
        self.warnings: list[str] = []

    def read(self, tables: Mapping[str, Any]) -> list[PlacedJob]:
        settings = self._settings
        if len(tables) > _MOST_JOBS or not (tables or settings.scope.external):
            raise InputError(f"job: there must be 1 to {_MOST_JOBS} jobs, each a table [job.NAME]")
        settings.filled["job"] = {}
        jobs: list[PlacedJob] = []
        disabled: list[PlacedJob] = []
        listed: dict[str, Sequence[int]] = {}
        for name, table in tables.items():
            key = f"job.{checked_name('job', name)}"
            if not isinstance(table, Mapping):
                raise InputError(f"{key}: is outside any job; put it below a heading [job.NAME]")
            job, scope = self._fill(key, table)
            listed[name] = scope.host_list(f"{key}.hosts", job["hosts"])
            placed = self._place(name, job, listed[name])
            group, label = (jobs, "jobs") if job["enabled"] else (disabled, "disabled_jobs")
            settings.values |= {f"{label}.{len(group)}": name, f"{key}.hosts": Ranges(placed.hosts)}
            settings.filled["job"][name] = job
            group.append(placed)
        if disabled and not (jobs or settings.scope.external):
            raise InputError("job: every job has enabled = false; enable one")
        self.warnings += warnings_about_jobs(jobs, listed, tables, settings)
        return jobs

    def _fill(self, key: str, table: Mapping[str, Any]) -> tuple[Table, Scope]:
        """The job with its defaults, and the scope of its hosts."""
        settings, vfabric = self._settings, None
        if "vfabric" in table:
            vfabric = self._vfabrics[choose(f"{key}.vfabric", table["vfabric"], self._vfabrics)]
        first_class = (vfabric or settings.scope).classes[0]
        job = settings.fill_model(key, {"class": first_class, **table}, JOB.parameters)
        self.warnings += complete_job(key, table, job, settings, self._files)
        if vfabric is None:
            return job, settings.scope
        scope = vfabric.confine(key, job, settings.scope)
        self.warnings += vfabric.warnings(key, job, settings.models[key])
        if "targets" in job:
            settings.values[f"{key}.targets"] = Ranges(scope.host_list(key, job["targets"]))
        return job, scope

    def _place(self, name: str, job: Table, hosts: Sequence[int]) -> PlacedJob:
        """An MPI job on "all" hosts takes as many free ones as its ranks need."""
        ranks = int(job.get("ranks", 0))
        if "path" in job:
            ranks = self._read_trace(f"job.{name}.path", job["path"])
        per_host = int(job.get("ranks_per_host", 0))
        size = int(job["size"]) if "size" in job else None
        if size is None and ranks and job["hosts"] == "all":
            size = -(-ranks // per_host)
        hosts = self._placer.place(name, hosts, size, job["placement"], job.get("stride"))
        return PlacedJob(name, job["class"], hosts, ranks or per_host * len(hosts), per_host)

    def _read_trace(self, key: str, name: str) -> int:
        """Locates the trace, and returns its number of ranks."""
        with about(key):
            trace = locate(self._files.path(name))
        self._settings.values[key] = trace.located
        self._files.note_trace(name, trace.stamp)
        return trace.ranks


def sole_class(job: Mapping[str, Any]) -> str | None:
    """The `collective_class` of a program that calls nothing but collectives."""
    is_all_collectives = job["kind"] in ("collective", "allreduce", "fft")
    return job.get("collective_class") if is_all_collectives else None
