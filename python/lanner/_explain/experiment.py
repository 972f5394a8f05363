"""The ports of an experiment whose arbiter is written out in it."""

from collections.abc import Mapping

from lanner import _units
from lanner._explain import ports, turns
from lanner._explain.ports import Port
from lanner._flat import sizes_per_class, table_entries
from lanner._setup import Setup
from lanner._site.lanes import Lanes
from lanner._site.qos import PortTables


def port_of(setup: Setup, sizes: Mapping[int, int]) -> Port:
    """`sizes` has the packets of the classes that compete."""
    flat, kind = setup.flat, setup.flat["arbiter.kind"]
    injected = Lanes.read(flat, len(setup.classes)).injected
    lanes = {level: injected[level] for level in sizes}
    if kind == "vlarb":
        high, low = (table_entries(flat[f"arbiter.{name}"]) or [(0, 0)] for name in ("high", "low"))
        tables = PortTables(lanes, high, low, int(flat["arbiter.high_limit"]))
        return ports.under_vlarb(tables, sizes, flat["arbiter.carry_deficit"] == "true")
    if kind == "round_robin":
        busy = ports.lane_sizes(lanes, sizes)
        services = turns.in_cycle(sorted(busy), busy)
        return Port(lanes, {level: services[lane] for level, lane in lanes.items()}, [])
    cycle = _class_cycle(setup, sizes) if len(set(lanes.values())) == len(lanes) else None
    if cycle is None:
        return ports.unknown(lanes, f"under {kind}, these shares depend on the traffic; run it")
    services = turns.in_cycle(cycle, sizes)
    starved = [level for level in sizes if services[level].share == 0]
    return Port(lanes, services, [f"level {n} can starve: it never has a turn" for n in starved])


def _class_cycle(setup: Setup, sizes: Mapping[int, int]) -> list[int] | None:
    flit = _units.value_of(setup.flat["switch.flit"], "size")
    flits = {level: -(-size // flit) for level, size in sizes.items()}
    match setup.flat["arbiter.kind"]:
        case "strict_priority":
            return [min(sizes)]
        case "dtable":
            return turns.deficit_cycle(table_entries(setup.flat["arbiter.table"]), flits)
        case "deficit_round_robin":
            quanta = sizes_per_class(setup.flat["arbiter.quantum"], len(setup.classes))
            return turns.deficit_cycle(list(enumerate(quanta)), sizes)
    return None
