"""Warns of jobs whose hosts do not suit what they ask for."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lanner._base.errors import counted, show
from lanner._base.host_names import machine_of
from lanner._config.placed_job import PlacedJob
from lanner._config.settings import Settings, Table

_VIDEO_LIMITS = ("admission_limit", "streams_per_vc", "most_incoming")

_Listed = Mapping[str, Sequence[int]]
"""For each job, the hosts among which it was placed."""


def warnings_about_jobs(
    jobs: Sequence[PlacedJob], listed: _Listed, given: Mapping[str, Table], settings: Settings
) -> Iterator[str]:
    tables = settings.filled["job"]
    for job in jobs:
        table = tables[job.name]
        yield from _about_idle_hosts(job, table, given[job.name])
        yield from _about_machines(job, listed[job.name], settings.scope.host_names)
        if "fan_in" in table and "incast" in patterns_of(table):
            yield from _about_teams(job, table["fan_in"])
        if targets := settings.values.get(f"job.{job.name}.targets"):
            yield from _about_spare_targets(job, targets.numbers, patterns_of(table))
    yield from _about_needless_sharing(jobs, listed, tables)
    yield from _about_video_limits(jobs, tables)


def patterns_of(job: Mapping[str, Any]) -> set[str]:
    """Empty for a job that is not synthetic."""
    return {job[key] for key in ("pattern", "later_pattern") if key in job}


def _about_teams(job: PlacedJob, fan_in: int) -> Iterator[str]:
    """An incast cuts its hosts into teams of a receiver and its senders."""
    team = fan_in + 1
    if (senders := len(job.hosts) % team - 1) > 0:
        receiver = "last receiver" if len(job.hosts) > team else "receiver"
        yield (
            f"job.{job.name}.fan_in: the {receiver} has only {counted(senders, 'sender')} and not "
            f"{fan_in:,}, as the job has {len(job.hosts):,} hosts; give it a multiple of {team:,}"
        )


def _about_spare_targets(
    job: PlacedJob, targets: Sequence[int], patterns: set[str]
) -> Iterator[str]:
    if not patterns or not patterns <= {"fixed", "incast"}:
        return
    senders = len(job.hosts if "fixed" in patterns else {*job.hosts} - {*targets})
    if 0 < senders < len(targets):
        yield (
            f"job.{job.name}.targets: the last {len(targets) - senders:,} of {len(targets):,} get "
            'nothing, as each sender keeps to one target; pattern = "uniform" sends to them all'
        )


def _about_needless_sharing(
    jobs: Sequence[PlacedJob], listed: _Listed, tables: Mapping[str, Table]
) -> Iterator[str]:
    """Warns of jobs that were placed on hosts that another names, while enough stand idle."""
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


def _about_idle_hosts(job: PlacedJob, table: Table, given: Table) -> Iterator[str]:
    # The paired benchmarks have two ranks by default, where other programs fill their hosts.
    is_lone_pair = "ranks" in table and "ranks" not in given and len(job.used_hosts) == 1
    if len(job.used_hosts) < len(job.hosts) and ("size" in table or is_lone_pair):
        mend = "lower its size" if "ranks" in given or "path" in given else "set its ranks"
        yield (
            f"job {show(job.name)} has {job.ranks} ranks, which use {len(job.used_hosts)} of its "
            f"{len(job.hosts):,} hosts; {mend}"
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
