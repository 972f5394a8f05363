"""The routing that a site's file asks for, and what its subnet manager would make of a fabric."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lanner._base.errors import counted, show
from lanner._network.tiers import Tiers
from lanner._network.topology import Topology
from lanner._network.tree_levels import TreeLevels

_KINDS = {"minhop": "min_hop", "updn": "up_down", "ftree": "ftree"}
_FAT_TREE_LEVELS = range(2, 9)
_MOST_HOSTS, _FEW_HOSTS = 0.9, 0.05


@dataclass(frozen=True)
class SiteRouting:
    key: str = "routing_engine"
    """The file's name for the engines."""
    engines: tuple[str, ...] = ()
    """In the order in which they are tried. Empty where the file keeps its default."""
    lmc: int = 0
    has_root_file: bool = False
    left_out: tuple[str, ...] = ()
    """The file's other settings that change the routes."""


@dataclass
class Engine:
    """The routing engine that would route a fabric."""

    name: str = ""
    kind: str | None = None
    """Lanner's routing for it, if there is one."""
    roots: list[int] = field(default_factory=list)
    """For up_down: the switches at the top. Empty for its own single root."""
    doubts: list[str] = field(default_factory=list)
    """Where that routing may differ from the engine's."""
    fallbacks: list[str] = field(default_factory=list)
    """Why each engine that was tried before gave up."""


def engine_for(site: SiteRouting, topology: Topology) -> Engine:
    """OpenSM tries its engines in turn, and then minhop."""
    fallbacks: list[str] = []
    for name in site.engines:
        engine, fault = Engine(name, _KINDS.get(name), fallbacks=fallbacks), ""
        if name == "ftree" and topology.switches > 1:
            fault = next(_faults_of_fat_tree(site, Tiers(topology)), "")
        elif name == "updn" and topology.switches > 1:
            fault = _choose_roots(engine, site, Tiers(topology))
        if not fault:
            return engine
        fallbacks.append(f"OpenSM's {show(name)} gives up on this network, as {fault}")
    return Engine("minhop", "min_hop", fallbacks=fallbacks) if fallbacks else Engine()


def warnings_about_routing(site: SiteRouting, engine: Engine, routing: str) -> Iterator[str]:
    """`routing` is the kind that the experiment runs."""
    if site.lmc:
        yield f"lmc {site.lmc} is not followed; each host has one LID and one route to it"
    if routing == "tables":
        return
    real_routes = 'for the real routes, give a fabric\'s file and "tables"'
    yield from (f"{each}; the fallback is {show(engine.name)}" for each in engine.fallbacks)
    if engine.name and routing != engine.kind:
        yield (
            f"{site.key} {show(engine.name)} is not followed, as routing.kind is {show(routing)}; "
            f"{real_routes}"
        )
    else:
        yield from (f"{each}; {real_routes}" for each in engine.doubts)
    if site.left_out:
        settings = counted(len(site.left_out), "setting")
        yield f"Lanner leaves out {settings} for routing, {', '.join(site.left_out)}; {real_routes}"


def _faults_of_fat_tree(site: SiteRouting, tiers: Tiers) -> Iterator[str]:
    if site.lmc:
        yield "lmc is above 0"
    depths = tiers.distances(
        (TreeLevels(tiers).top() if site.has_root_file else tiers.top()) or tiers.hosts
    )
    levels = max(depths.values()) + 1
    # Such a file exempts the hosts that are not compute nodes.
    leaves = () if {"cn_guid_file", "io_guid_file"} & {*site.left_out} else tiers.hosts
    if levels not in _FAT_TREE_LEVELS or any(depths[leaf] != levels - 1 for leaf in leaves):
        yield "its hosts are not all on the lowest level of a tree"
    if site.has_root_file:
        return
    first_of_level: dict[int, tuple[int, object]] = {}
    for switch, depth in depths.items():
        cables = tiers.neighbours[switch]
        up = sorted(count for peer, count in cables.items() if depths[peer] < depth)
        shape = up, sum(depths[peer] > depth for peer in cables)
        first, usual = first_of_level.setdefault(depth, (switch, shape))
        if shape != usual:
            one, other = tiers.shown(first), tiers.shown(switch)
            yield f"{one} and {other} are on one level and differ in their cables"
        elif switch != first and len({*up}) > 1:
            yield f"{tiers.shown(switch)} has more cables to one switch above it than to another"


def _choose_roots(engine: Engine, site: SiteRouting, tiers: Tiers) -> str:
    """Gives an updn engine its roots, or returns why there are none."""
    roots = TreeLevels(tiers).top() if site.has_root_file else _detected_roots(tiers)
    if not roots and not site.has_root_file:
        return "it takes for roots only switches that have nearly all hosts equally far"
    if tiers.any_adjacent(roots):
        # OpenSM lets a packet go from root to root in any order.
        engine.kind = "min_hop"
        if len(roots) < len(tiers.neighbours):
            engine.doubts.append("updn has roots that are neighbours, and min_hop stands for it")
    elif not tiers.join_all_hosts(roots):
        engine.doubts.append(
            "no roots were found for updn that join all hosts, so up_down has only one unless "
            "routing.root names more"
        )
    else:
        engine.roots = roots
        if site.has_root_file:
            engine.doubts.append(
                f"root_guid_file is not read; unless routing.root is set, updn gets "
                f"{counted(len(roots), 'root')}, from {tiers.shown(roots[0])} on"
            )
    return ""


def _detected_roots(tiers: Tiers) -> list[int]:
    """To OpenSM's updn, a root has most hosts at one distance, and few at any other."""
    hosts = tiers.hosts.total()
    return [
        switch
        for switch, counts in enumerate(tiers.hosts_by_distance())
        if max(counts) > _MOST_HOSTS * hosts
        and sum(count > _FEW_HOSTS * hosts for count in counts) == 1
    ]
