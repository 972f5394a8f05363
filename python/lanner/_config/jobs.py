"""Reads an experiment's jobs, and finds each its hosts."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lanner._base.checks import checked_name, choose
from lanner._base.errors import InputError, about, counted, show
from lanner._base.host_names import machine_of
from lanner._base.inputs import InputFiles
from lanner._base.scope import Scope
from lanner._base.typed import Ranges
from lanner._config.job_inputs import complete_job
from lanner._config.placement import Placer
from lanner._config.sections import JOB
from lanner._config.settings import Settings, Table
from lanner._config.vfabrics import VFabric
from lanner._network.topology import Topology
from lanner._traces.locate import locate

_MOST_JOBS = 65535
_VIDEO_LIMITS = ("admission_limit", "streams_per_vc", "most_incoming")


@dataclass(frozen=True)
class PlacedJob:
    name: str
    class_name: str
    hosts: Sequence[int]
    ranks: int
    """The number of MPI ranks; zero for any other kind of job."""
    ranks_per_host: int

    def host_of(self, rank: int) -> int:
        return self.hosts[rank // self.ranks_per_host]

    @property
    def used_hosts(self) -> Sequence[int]:
        """Without those for which an MPI job has no ranks left."""
        return self.hosts[: -(-self.ranks // self.ranks_per_host)] if self.ranks else self.hosts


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
            if job["enabled"] and "ranks" not in table:
                self.warnings += _about_lone_pair(placed, job)
            group, label = (jobs, "jobs") if job["enabled"] else (disabled, "disabled_jobs")
            settings.values |= {f"{label}.{len(group)}": name, f"{key}.hosts": Ranges(placed.hosts)}
            settings.filled["job"][name] = job
            group.append(placed)
        if disabled and not (jobs or settings.scope.external):
            raise InputError("job: every job has enabled = false; enable one")
        self.warnings += self._needless_sharing(jobs, listed)
        self.warnings += _about_video_limits(jobs, settings.filled["job"])
        for each in jobs:
            self.warnings += _about_machines(each, listed[each.name], settings.scope.host_names)
        return jobs

    def _needless_sharing(
        self, jobs: Sequence[PlacedJob], listed: Mapping[str, Sequence[int]]
    ) -> Iterator[str]:
        """Warns of jobs that were placed on hosts that another names, while enough stand idle."""
        tables = self._settings.filled["job"]
        named = [
            job
            for job in jobs
            if len(job.hosts) == len(listed[job.name]) and tables[job.name]["hosts"] != "all"
        ]
        if not named:
            return
        movable = {job.name for job in jobs if len(job.used_hosts) < len(listed[job.name])}
        owners: dict[int, str] = {}
        for job in sorted(named, key=lambda each: each.name in movable):
            for host in job.used_hosts:
                owners.setdefault(host, job.name)
        busy = {host for job in jobs for host in job.used_hosts}
        crowded: set[str] = set()
        for job in (each for each in jobs if each.name in movable):
            shared = [host for host in job.used_hosts if owners.get(host, job.name) != job.name]
            if not shared or (owner := owners[shared[0]]) in crowded:
                continue
            if len(shared) <= (idle := len({*listed[job.name]} - busy)):
                crowded.add(owner)
                yield (
                    f"job {show(job.name)} is placed on {counted(len(shared), 'host')} of job "
                    f"{show(owner)}, although {idle:,} are idle; give both a size, or hosts of "
                    "their own"
                )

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
        self._files.stamps.append(trace.stamp)
        return trace.ranks


def _about_lone_pair(job: PlacedJob, table: Table) -> Iterator[str]:
    """The paired benchmarks have two ranks by default, where other programs fill their hosts."""
    is_within_host = len(job.used_hosts) == 1
    if (
        "ranks" in table
        and len(job.used_hosts) < len(job.hosts)
        and ("size" in table or is_within_host)
    ):
        yield (
            f"job {show(job.name)} has {job.ranks} ranks, which use {len(job.used_hosts)} of its "
            f"{len(job.hosts):,} hosts; set its ranks"
        )


def _about_video_limits(jobs: Sequence[PlacedJob], tables: Mapping[str, Table]) -> Iterator[str]:
    videos = [job for job in jobs if tables[job.name]["kind"] == "video"]
    jobs_on = Counter(host for job in videos for host in job.hosts)
    for job in videos:
        limits = [key for key in _VIDEO_LIMITS if key in tables[job.name]]
        if limits and any(jobs_on[host] > 1 for host in job.hosts):
            yield (
                f"job.{job.name}.{limits[0]}: counts only this job's streams, though another video "
                "job shares its hosts; split the limit between them"
            )
            return


def _about_machines(job: PlacedJob, listed: Sequence[int], names: Sequence[str]) -> Iterator[str]:
    """Warns where ranks fill several ports of one machine, while others that it lists stay idle."""
    if not (job.ranks and names):
        return
    used = [names[host] for host in job.used_hosts]
    ports = Counter(map(machine_of, used))
    idle = {machine_of(names[host]) for host in listed} - ports.keys()
    if idle and (name := next((each for each in used if ports[machine_of(each)] > 1), "")):
        yield (
            f"job {show(job.name)} has ranks on {ports[machine_of(name)]} ports of "
            f"{show(machine_of(name))} and none on {counted(len(idle), 'other machine')}, as each "
            f"port is a host; list only the ports to use, such as {show(name)}"
        )
