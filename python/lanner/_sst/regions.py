"""Adds a prepared run's regions to SST. It imports little, as each such run waits for it."""

from collections.abc import Mapping, Sequence
from typing import Any

from lanner._base.errors import InputError
from lanner._base.units import parse

_LONGEST_WINDOW = 10**6


def add_regions(
    netlist: str,
    records: Sequence[str],
    delays: Mapping[tuple[int, int], int],
    endpoint_latency: int | None = None,
) -> list[Any]:
    """One component for each file of `records`. `delays` are those of `Partition.delays`."""
    import sst

    # A region simulates a whole window at its start. What it sends is due a window later or more,
    # and has to arrive a tick before the window in which it is due.
    step = tick()
    bounds = [max(_LONGEST_WINDOW, 2 * step), *delays.values()]
    if endpoint_latency is not None:
        bounds.append(endpoint_latency - step)
    window = min(bounds) // step * step
    if window < 2 * step:
        raise InputError(f"links: SST's tick is {step}ps, so cables must take {3 * step}ps or more")
    components = []
    for index, file in enumerate(records):
        component = sst.Component(f"lanner_region{index}", "lanner.region")
        component.addParams(
            {
                "netlist": netlist,
                "records": file,
                "index": index,
                "regions": len(records),
                "window": f"{window}ps",
            }
        )
        components.append(component)
    for (low, high), delay in delays.items():
        latency = f"{delay // window * window - step}ps"
        sst.Link(f"lanner_regions_{low}_{high}").connect(
            (components[low], f"region{high}", latency), (components[high], f"region{low}", latency)
        )
    return components


def tick() -> int:
    """SST's timebase in picoseconds, or 1 if it is finer."""
    import sst

    return int(parse(sst.getProgramOptions()["timebase"], "time") or 1) or 1
