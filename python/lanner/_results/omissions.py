"""Warns of what a job was asked to do and did not."""

from collections.abc import Collection, Iterator

from lanner._base.errors import counted, show
from lanner._results.gpcnet import warnings_about_gpcnet
from lanner._results.measurement import Measurement
from lanner._results.video_warnings import warnings_about_streams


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
            yield from warnings_about_streams(run, job.name, streams, job.name in saturated)
        table = run.setup.filled["job"][job.name]
        if table["kind"] == "gpcnet" and tally.finished:
            yield from warnings_about_gpcnet(job.name, table, ranks.timings)
        # A generated program's calls are known before the run, and checked then.
        if table["kind"] == "trace" and tally.finished:
            called = ranks.called_collectives()
            for name in (each for each in table.get("algorithms", ()) if each not in called):
                yield (
                    f"job.{job.name}.algorithms.{name}: has no effect, as the trace has no {name}"
                    + f", and {name}v keeps its own algorithm" * (f"{name}v" in called)
                )
