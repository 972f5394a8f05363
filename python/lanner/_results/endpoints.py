"""What became of the packets of SST's endpoints on an experiment's network."""

from collections.abc import Iterator

from lanner._base.errors import counted
from lanner._base.units import rounded_time
from lanner._results.measurement import Measurement

RAN_DRY = (
    "no component ended this run, and SST stopped for want of events; an endpoint that should have "
    "ended it is stuck"
)


def explain_stuck_endpoints(run: Measurement) -> list[str]:
    """Empty unless their packets can never arrive, or none has for `run.stall_timeout`."""
    figures = run.records.figures
    last = max(figures["endpoint_activity"], default=0)
    is_over = any(figures["ran_dry"]) or run.end - last > run.setup.time("stall_timeout")
    if not (is_over and _under_way(run)):
        return []
    return [
        f"SST's endpoints have {counted(_under_way(run), 'packet')} in the network, and none has "
        f"entered or left it since {rounded_time(last)}. Either an endpoint has stopped reading, "
        "or their class is starved."
    ]


def warnings_about_endpoints(run: Measurement) -> Iterator[str]:
    figures = run.records.figures
    if run.with_endpoints and any(figures["ran_dry"]):
        yield RAN_DRY
    silences = zip(figures["silent_for"], figures["silent_endpoint"], strict=True)
    silence, endpoint = max(silences, default=(0, 0))
    if silence > run.setup.time("stall_timeout"):
        yield f"endpoint {endpoint} read none of its packets in the last {rounded_time(silence)}"
    if packets := _under_way(run):
        yield (
            f"the run ended at {rounded_time(run.end)}, with {counted(packets, 'packet')} of SST's "
            "endpoints on the way"
        )


def _under_way(run: Measurement) -> int:
    return sum(run.records.figures["endpoint_packets"])
