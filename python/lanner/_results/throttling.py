"""Warns where congestion control slowed flows for another reason than their own congestion."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from lanner._base.errors import counted, show
from lanner._results.congestion import FULL
from lanner._results.measurement import Measurement
from lanner._results.thresholds import has_blocked_senders

_LEAST_CUTS_PER_FLOW = 2

_Counts = Mapping[str, Mapping[str, int]]
"""The whole run's totals, by class and then by counter."""


def warnings_about_throttling(
    run: Measurement, saturated: Collection[str], counts: _Counts
) -> Iterator[str]:
    if not saturated:
        return
    tables = run.setup.filled
    has_windows = tables["congestion"]["kind"] == "ecn" or tables["nic"]["ecn"]["react"]
    if has_windows:
        marked = _classes_with(run, counts, "marks")
        yield from _about_marks_across_classes(run, marked)
        if not marked:
            yield from _about_small_window(run, saturated)
    elif _classes_with(run, counts, "rate_cuts"):
        yield from _about_recovery(run)
    if tables["congestion"]["kind"] in ("fecn", "qcn") or tables["nic"]["qcn"]["react"]:
        yield from _about_gaps(run, saturated, _classes_with(run, counts, "throttled_ps"))


def _classes_with(run: Measurement, counts: _Counts, counter: str) -> list[str]:
    return [name for name in run.setup.classes if counter in counts[name]]


def _about_marks_across_classes(run: Measurement, marked: Collection[str]) -> Iterator[str]:
    senders = [_senders_in(run, {name}) for name in marked]
    share_hosts = sum(map(len, senders)) > len(_senders_in(run, marked))
    if share_hosts or (len(marked) > 1 and run.setup.topology.switches > 1):
        yield (
            "ECN marks by what all classes hold at an input, so one may be slowed for another's "
            "congestion; congestion.classes can spare it"
        )


def _about_small_window(run: Measurement, saturated: Collection[str]) -> Iterator[str]:
    if has_blocked_senders(run) or run.utilisation.max() >= FULL:
        return
    values = run.setup.values
    flits = values.get("congestion.window") or values["nic.ecn.window"]
    window = 8e12 * flits * values["switch.flit"] / run.setup.link("host", "bandwidth")
    round_trip = 2 * max(run.jobs[name].tally.network_latencies.most for name in saturated)
    if window < round_trip:
        yield (
            "ECN marked nothing and no link is full, so its window may be too small for the round "
            "trip; it counts flits"
        )


def _senders_in(run: Measurement, classes: Collection[str]) -> set[int]:
    """The hosts of the jobs that delivered something in these classes during the window."""
    jobs = (run.jobs[job.name] for job in run.setup.jobs if job.class_name in classes)
    return {host for job in jobs if job.tally.sums["accepted_bytes"] for host in job.senders}


def _about_recovery(run: Measurement) -> Iterator[str]:
    """In a steady state, flows are cut again and again as they recover."""
    in_window, opens = Counter[str](), run.setup.time("warmup")
    for name, _, start, count in run.records.counts:
        in_window[name] += count * (start >= opens)
    flows, cuts = in_window["throttled_ps"] / max(1, run.window), in_window["rate_cuts"]
    if flows > 1 / 2 and cuts < _LEAST_CUTS_PER_FLOW * flows:
        yield (
            f"about {counted(round(flows), 'flow')} stayed throttled, with only "
            f"{counted(cuts, 'rate cut')} in the window, so the rates may still be recovering from "
            "earlier ones; make the warm-up and the run longer"
        )


def _about_gaps(
    run: Measurement, saturated: Collection[str], throttled: Collection[str]
) -> Iterator[str]:
    busy_nodes = run.records.ports["node"][run.utilisation >= FULL]
    full_nics = {int(node) - run.setup.topology.switches for node in busy_nodes}
    for job in run.setup.jobs:
        if job.name not in saturated or job.class_name not in throttled:
            continue
        rivals = _senders_in(run, {*run.setup.classes} - {job.class_name})
        if full_nics.intersection(run.jobs[job.name].senders, rivals):
            yield (
                f"job {show(job.name)} shares NICs with another class, whose packets take the link "
                "in its gaps; that time is not made up, so it may get far less than its throttled "
                "rate, whatever its priority"
            )
            return
