"""Warns of what a job was asked to do and did not."""

from collections.abc import Collection, Iterator

from lanner._base.errors import counted, show
from lanner._results.measurement import Measurement
from lanner._results.video import Streams


def warnings_about_omissions(run: Measurement, saturated: Collection[str]) -> Iterator[str]:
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
        if names := ranks.skipped_communication():
            yield f"job {show(job.name)} skipped calls that communicate: {', '.join(names)}"
        if streams := run.records.videos.get(number):
            yield from _about_streams(job.name, streams, job.name in saturated)
        table = run.setup.filled["job"][job.name]
        # A generated program's calls are known before the run, and checked then.
        if table["kind"] == "trace" and tally.finished:
            called = ranks.called_collectives()
            for name in (each for each in table.get("algorithms", ()) if each not in called):
                yield (
                    f"job.{job.name}.algorithms.{name}: has no effect, as the trace has no {name}"
                    + f", and {name}v keeps its own algorithm" * (f"{name}v" in called)
                )


def _about_streams(job: str, streams: Streams, is_saturated: bool) -> Iterator[str]:
    established = streams.connections["established"]
    silent = established - sum(each.intervals > 0 for each in streams.streams)
    if silent and is_saturated:
        yield (
            f"the frame interval of job {show(job)} leaves out {silent:,} of its "
            f"{counted(established, 'stream')}, as too few of their frames arrived"
        )
    elif silent == established > 0:
        yield (
            f"job {show(job)} has no frame interval, as no stream's second frame arrived in the "
            "measured window; let the run last for three frame intervals or more"
        )
