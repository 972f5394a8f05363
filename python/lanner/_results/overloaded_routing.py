"""Warns where a saturated job's throughput says more about the routing than about the network."""

from collections.abc import Iterator

from lanner._base.declarations import LINK_KINDS
from lanner._results.measurement import Measurement
from lanner._results.saturation import SaturationDetector

_LEAST_RING = 4
"""On a shorter ring, no packet passes through a switch."""
_LEAST_HOPS = 1.2
"""The mean number of links between switches on a path, above which some paths are long."""


def warnings_about_overload(run: Measurement, saturation: SaturationDetector) -> Iterator[str]:
    kinds = {LINK_KINDS[kind] for kind in run.records.ports["kind"][saturation.links.rows]}
    if saturation.saturated and kinds != {"host"} and _has_long_paths_on_rings(run):
        yield (
            "an overloaded torus starves its long paths, and carries less and less as its buffers "
            "fill; its capacity is the saturation load, which can be far above what it accepts now"
        )
    if "global" in kinds and _is_ugal_blind(run):
        yield (
            "ugal took no detour, as it sees only the ports of a packet's first switch, which the "
            'direct path and the detours may share; routing.kind = "par" looks again at the second'
        )


def _has_long_paths_on_rings(run: Measurement) -> bool:
    topology, ports = run.setup.topology, run.records.ports
    if topology.model.name != "torus" or "dimension_order" not in run.setup.routing_algorithms():
        return False
    hops = ports["packets"][ports["kind"] != LINK_KINDS.index("host")].sum()
    injected = ports["packets"][ports["node"] >= topology.switches].sum()
    return bool(max(topology.values["shape"]) >= _LEAST_RING and hops > _LEAST_HOPS * injected)


def _is_ugal_blind(run: Measurement) -> bool:
    topology = run.setup.topology
    return (
        run.setup.routing_algorithms() == {"ugal"}
        and "par" in topology.routings
        and not any(job.tally.sums["misrouted"] for job in run.jobs.values())
        and len({*map(topology.group_of, range(topology.switches))}) > 2
    )
