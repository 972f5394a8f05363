"""Warns where a switch's inputs held their senders back, and yet never counted as congested."""

from collections.abc import Iterator, Mapping

from lanner._results.congestion import BLOCKED
from lanner._results.measurement import Measurement

_CAUSE = "though senders were blocked: no switch's input held more data than"


def warnings_about_thresholds(run: Measurement, counters: Mapping[str, int]) -> Iterator[str]:
    ports, tables = run.records.ports, run.setup.filled
    into_switches = ports[ports["peer"] < run.setup.topology.switches]
    if not (into_switches["without_credit"] >= BLOCKED * run.window).any():
        return
    if not counters.get("marks"):
        if tables["nic"]["ecn"]["react"]:
            yield f"ECN marked nothing, {_CAUSE} switch.ecn_threshold; lower that"
        # The blocked senders may be in a class that is left uncontrolled on purpose.
        elif tables["congestion"]["kind"] == "ecn" and "classes" not in tables["congestion"]:
            yield f"ECN marked nothing, {_CAUSE} congestion.threshold; lower that"
    stashes = tables["switch"].get("stash", {}).get("use") == "congestion"
    was_tried = counters.get("stash_stores") or counters.get("stash_stalls")
    if stashes and any(run.records.figures["stash_capacity"]) and not was_tried:
        yield f"nothing was stashed, {_CAUSE} switch.ecn_threshold; lower that"
