"""Warns of what a job was asked to do and did not."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from lanner._base.errors import counted, show
from lanner._results.latency import Latencies
from lanner._results.measurement import Measurement
from lanner._results.video_warnings import warnings_about_streams

_LEAST_GPCNET_TURNS, _LEAST_GPCNET_SAMPLES = 8, 40
_UNEVEN_SUPPRESSION = 0.1


def warnings_about_omissions(run: Measurement, saturated: Collection[str]) -> Iterator[str]:
    yield from _about_lockout(run)
    for number, job in enumerate(run.setup.jobs):
        tally, ranks = run.jobs[job.name].tally, run.records.ranks[number]
        if suppressed := tally.sums["suppressed"]:
            yield (
                f"job {show(job.name)} did not create {counted(suppressed, 'message')}, as "
                "nic.backlog was full; latencies leave them out"
                + ", and so does its finishing time"
                * tally.finite
            )
        if lost := tally.sums["lost_messages"]:
            yield (
                f"job {show(job.name)} lost {counted(lost, 'message')} to link errors; "
                "latencies leave them out, but bytes and rates count their sound packets"
            )
        if "ring_bandwidth loaded" in ranks.timings and tally.finished:
            yield from _about_gpcnet(run, job.name, ranks.timings["ring_bandwidth loaded"])
        if names := ranks.skipped_communication():
            yield f"job {show(job.name)} skipped calls that communicate: {', '.join(names)}"
        if streams := run.records.videos.get(number):
            yield from warnings_about_streams(run, job.name, streams, job.name in saturated)
        table = run.setup.filled["job"][job.name]
        # A generated program's calls are known before the run, and checked then.
        if table["kind"] == "trace" and tally.finished:
            called = ranks.called_collectives()
            for name in (each for each in table.get("algorithms", ()) if each not in called):
                yield (
                    f"job.{job.name}.algorithms.{name}: has no effect, as the trace has no {name}"
                    + f", and {name}v keeps its own algorithm" * (f"{name}v" in called)
                )


def _about_gpcnet(run: Measurement, job: str, samples: Latencies) -> Iterator[str]:
    """A barrier ends each turn, so its slowest victim sets the time of all."""
    table = run.setup.filled["job"][job]
    turns = table["rings"] * table["bandwidth_iterations"]
    if turns < _LEAST_GPCNET_TURNS or samples.counts.total() < _LEAST_GPCNET_SAMPLES:
        yield (
            f"job {show(job)} ran its bandwidth test {counted(turns, 'time')} on "
            f"{counted(samples.counts.total() // turns, 'rank')}, so that impact is mostly chance; "
            "raise rings and bandwidth_iterations"
        )


def _about_lockout(run: Measurement) -> Iterator[str]:
    """Messages that are created in step find a bounded queue full, or not, always alike."""
    if not run.setup.values.get("nic.backlog"):
        return
    # Only jobs that meet in the same queues all the time should lose equal shares.
    rivals: defaultdict[object, dict[str, float]] = defaultdict(dict)
    tables = run.setup.filled["job"]
    for name, job in run.jobs.items():
        table, sums = tables[name], job.tally.sums
        if table["kind"] == "synthetic":
            queues = frozenset(job.senders), table["class"], run.start_of(name), table.get("stop")
            created = sums["suppressed"] + sums["messages"] + job.tally.undelivered
            rivals[queues][name] = sums["suppressed"] / max(1, created)
    for lost in rivals.values():
        winner, loser = min(lost, key=lost.__getitem__), max(lost, key=lost.__getitem__)
        is_in_step = tables[winner]["arrivals"] in ("bernoulli", "constant")
        if is_in_step and lost[loser] - lost[winner] > _UNEVEN_SUPPRESSION:
            yield (
                f"job {show(winner)} creates messages in step with its link, and so may take the "
                f'room in nic.backlog from job {show(loser)}; set their arrivals to "poisson"'
            )
            return
