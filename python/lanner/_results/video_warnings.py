"""Warns where a video job's streams were other than it asked for, or went unmeasured."""

from collections.abc import Iterator

from lanner._base.errors import counted, show
from lanner._results.measurement import Measurement
from lanner._results.video import Streams

_MANY_DIVERTED = 0.05


def warnings_about_streams(
    run: Measurement, job: str, streams: Streams, is_saturated: bool
) -> Iterator[str]:
    yield from _about_silence(job, streams, is_saturated)
    yield from _about_circuits(job, streams)
    switch, arbiter = run.setup.filled["switch"], run.setup.filled["arbiter"]
    shares_clock = arbiter["kind"] == "virtual_clock" and len(run.setup.jobs) > 1
    if is_saturated and shares_clock and switch.get("crossbar") == "multiplexed":
        yield (
            f"Virtual Clock cannot protect job {show(job)} from other inputs, as a multiplexed "
            'crossbar has it at each input; set switch.crossbar to "full"'
        )


def _about_circuits(job: str, streams: Streams) -> Iterator[str]:
    counts = streams.connections
    if counts["abandoned"]:
        yield (
            f"{counted(counts['abandoned'], 'stream')} of job {show(job)} got no circuit within "
            "most_attempts and never ran, so offered is below the load"
        )
    if counts["diverted"] > _MANY_DIVERTED * counts["established"]:
        yield (
            f"{counts['diverted']:,} of the {counted(counts['established'], 'stream')} of job "
            f"{show(job)} found no free VC between routers and drew other targets, so its traffic "
            "is more local than uniform"
        )


def _about_silence(job: str, streams: Streams, is_saturated: bool) -> Iterator[str]:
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
