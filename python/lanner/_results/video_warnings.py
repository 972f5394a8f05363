"""Warns where a video job's streams were other than it asked for, or went unmeasured."""

from collections.abc import Iterator

from lanner._base.errors import counted, show
from lanner._results.measurement import Measurement, share_of
from lanner._results.video import Streams

_MANY_DIVERTED = 0.05
# With headers, and with targets that are drawn unevenly, video alone fills a link from here on.
_FULL_LOAD = 0.9


def warnings_about_streams(
    run: Measurement, job: str, streams: Streams, is_saturated: bool
) -> Iterator[str]:
    yield from _about_silence(job, streams, is_saturated)
    yield from _about_circuits(job, streams)
    switch, arbiter = run.setup.filled["switch"], run.setup.filled["arbiter"]
    is_multiplexed = arbiter["kind"] == "virtual_clock" and switch.get("crossbar") == "multiplexed"
    if is_saturated and is_multiplexed and _fits_and_has_rival(run, job):
        yield (
            f"Virtual Clock cannot protect job {show(job)} from other inputs, as a multiplexed "
            'crossbar has it at each input; set switch.crossbar to "full"'
        )


def _fits_and_has_rival(run: Measurement, name: str) -> bool:
    """Whether the video asks for less than its links, and another job sends to its hosts."""
    video = run.jobs[name]
    bandwidth = run.setup.host_bandwidth(video.senders)
    if share_of(bandwidth, video.tally.sums["offered_bytes"], run.window) >= _FULL_LOAD:
        return False
    for other in (each for each in run.setup.jobs if each.name != name):
        targets = run.setup.values.get(f"job.{other.name}.targets")
        if {*video.senders} & {*(targets.numbers if targets else other.hosts)}:
            return True
    return False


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
