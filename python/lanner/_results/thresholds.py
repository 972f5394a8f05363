"""Warns where senders were held back, and yet no switch ever counted as congested."""

from collections.abc import Iterator, Mapping

from lanner._results.congestion import BLOCKED
from lanner._results.measurement import Measurement

_CAUSE = "though senders were blocked: no switch's input held more data than"
_ADVICE = "lower that, unless the buffers are just too small for their cables' round trip"
_SIGNALS = {"fecn": "marks", "dcqcn": "marks", "qcn": "notices"}


def warnings_about_thresholds(run: Measurement, counters: Mapping[str, int]) -> Iterator[str]:
    unreached = list(_unreached_thresholds(run, counters))
    if unreached and has_blocked_senders(run):
        yield from (f"{effect}, {_CAUSE} {key}; {_ADVICE}" for effect, key in unreached)
    scheme = run.setup.filled["congestion"]
    signal = _SIGNALS.get(scheme["kind"])
    if signal and not counters.get(signal) and "classes" not in scheme and has_blocked_senders(run):
        yield (
            f"congestion control gave no {signal}, though senders were blocked; check its "
            "thresholds, and that packets queue where it looks, which at outputs takes a speed-up"
        )


def _unreached_thresholds(
    run: Measurement, counters: Mapping[str, int]
) -> Iterator[tuple[str, str]]:
    """What did not happen, and the key of its threshold."""
    tables = run.setup.filled
    if not counters.get("marks"):
        if tables["nic"]["ecn"]["react"]:
            yield "ECN marked nothing", "switch.ecn_threshold"
        # The blocked senders may be in a class that is left uncontrolled on purpose.
        elif tables["congestion"]["kind"] == "ecn" and "classes" not in tables["congestion"]:
            yield "ECN marked nothing", "congestion.threshold"
    stashes = tables["switch"].get("stash", {}).get("use") == "congestion"
    was_tried = counters.get("stash_stores") or counters.get("stash_stalls")
    if stashes and any(run.records.figures["stash_capacity"]) and not was_tried:
        yield "nothing was stashed", "switch.ecn_threshold"


def has_blocked_senders(run: Measurement) -> bool:
    ports = run.records.ports
    into_switches = ports["peer"] < run.setup.topology.switches
    return bool((ports["without_credit"][into_switches] >= BLOCKED * run.sending_time()).any())
