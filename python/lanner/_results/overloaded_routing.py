"""Warns where a saturated job's throughput says more about the routing than about the network."""

from collections.abc import Iterator

from lanner._base.declarations import LINK_KINDS
from lanner._results.measurement import Measurement
from lanner._results.saturation import SaturationDetector

_LEAST_RING = 4
"""On a shorter ring, no packet passes through a switch."""


def warnings_about_overload(run: Measurement, saturation: SaturationDetector) -> Iterator[str]:
    kinds = {LINK_KINDS[kind] for kind in run.records.ports["kind"][saturation.links.rows]}
    if not saturation.saturated or kinds == {"host"}:
        return
    topology, algorithms = run.setup.topology, run.setup.routing_algorithms()
    is_torus = topology.model.name == "torus" and max(topology.values["shape"]) >= _LEAST_RING
    if is_torus and "dimension_order" in algorithms:
        yield (
            "an overloaded torus starves its long paths, and carries less and less as its buffers "
            "fill, so accepted is not its capacity; lanner sweep --saturation finds that"
        )
    has_detoured = any(job.tally.sums["misrouted"] for job in run.jobs.values())
    has_groups = len({*map(topology.group_of, range(topology.switches))}) in range(
        3, topology.switches
    )
    if algorithms == {"ugal"} and has_groups and not has_detoured:
        yield (
            "ugal took no detour, as it sees only the ports of a packet's first switch, which the "
            'direct path and the detours may share; routing.kind = "par" looks again at the second'
        )
