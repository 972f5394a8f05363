"""Warns where congestion control slowed flows for another reason than their own congestion."""

from collections import Counter
from collections.abc import Collection, Iterator

from lanner._base.errors import counted, show
from lanner._results.congestion import FULL
from lanner._results.measurement import Measurement
from lanner._results.thresholds import has_blocked_senders

_LEAST_CUTS_PER_FLOW = 2


def warnings_about_throttling(run: Measurement, saturated: Collection[str]) -> Iterator[str]:
    if not saturated:
        return
    tables = run.setup.filled
    has_windows = tables["congestion"]["kind"] == "ecn" or tables["nic"]["ecn"]["react"]
    yield from _about_windows(run) if has_windows else _about_recovery(run)
    if tables["congestion"]["kind"] in ("fecn", "qcn") or tables["nic"]["qcn"]["react"]:
        yield from _about_gaps(run, saturated)


def _classes_with(run: Measurement, counter: str) -> list[str]:
    levels = {level for name, level, _, _ in run.records.counts if name == counter}
    return [name for level, name in enumerate(run.setup.classes) if level in levels]


def _about_windows(run: Measurement) -> Iterator[str]:
    marked = _classes_with(run, "marks")
    if len(marked) > 1:
        yield (
            "ECN marks by what all classes hold at an input, so one may be slowed for another's "
            "congestion; congestion.classes can spare it"
        )
    if not marked and not has_blocked_senders(run) and run.utilisation.max() < FULL:
        yield (
            "ECN marked nothing and no link is full, so its window may be too small for the round "
            "trip; it counts flits"
        )


def _about_recovery(run: Measurement) -> Iterator[str]:
    """In a steady state, flows are cut again and again as they recover."""
    in_window, opens = Counter[str](), run.setup.time("warmup")
    for name, _, start, count in run.records.counts:
        in_window[name] += count * (start >= opens)
    flows, cuts = in_window["throttled_ps"] / max(1, run.window), in_window["rate_cuts"]
    if flows > 1 / 2 and cuts < _LEAST_CUTS_PER_FLOW * flows and _classes_with(run, "rate_cuts"):
        yield (
            f"about {counted(round(flows), 'flow')} stayed throttled, with only "
            f"{counted(cuts, 'rate cut')} in the window, so the rates may still be recovering from "
            "earlier ones; make the warm-up and the run longer"
        )


def _about_gaps(run: Measurement, saturated: Collection[str]) -> Iterator[str]:
    throttled = _classes_with(run, "throttled_ps")
    for job in run.setup.jobs:
        if job.name not in saturated or job.class_name not in throttled:
            continue
        own = {*run.jobs[job.name].senders}
        others = (each for each in run.setup.jobs if each.class_name != job.class_name)
        if any(own.intersection(run.jobs[each.name].senders) for each in others):
            yield (
                f"job {show(job.name)} shares NICs with another class, whose packets take the link "
                "in its gaps; that time is not made up, so it may get far less than its throttled "
                "rate, whatever its priority"
            )
            return
