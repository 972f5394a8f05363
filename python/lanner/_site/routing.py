"""The routing that a site's file asks for, and what its subnet manager would make of a fabric."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from lanner._base.errors import counted, show
from lanner._network.topology import Topology

_KINDS = {"minhop": "min_hop", "updn": "up_down", "ftree": "ftree"}
_FAT_TREE_LEVELS = range(2, 9)
# To OpenSM's updn, a root has most hosts at one distance, and few at any other.
_MOST_HOSTS, _FEW_HOSTS = 0.9, 0.05

Neighbours = Sequence[Counter[int]]
"""For each switch, the number of its cables to each other one."""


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
    roots: list[int] = field(default_factory=list)
    """For updn: the switches at the top. Empty if they are not known."""
    fallbacks: list[str] = field(default_factory=list)
    """Why each engine that was tried before gave up."""

    @property
    def kind(self) -> str | None:
        """Lanner's routing for it, if there is one."""
        return _KINDS.get(self.name)


def engine_for(site: SiteRouting, topology: Topology) -> Engine:
    """OpenSM tries its engines in turn, and then minhop."""
    engine = Engine()
    for name in (*site.engines, "minhop") if site.engines else ():
        engine.name, fault = name, ""
        if name == "ftree" and topology.switches > 1:
            fault = next(_faults_of_fat_tree(site, topology), "")
        elif name == "updn" and topology.switches > 1:
            engine.roots = _top(topology) if site.has_root_file else _centres(topology)
            if not engine.roots and not site.has_root_file:
                fault = "it takes for roots only switches that have nearly all hosts equally far"
        if not fault:
            break
        engine.fallbacks.append(f"{site.key} {show(name)} gives up on this network, as {fault}")
    return engine


def warnings_about_routing(site: SiteRouting, engine: Engine, routing: str) -> Iterator[str]:
    """`routing` is the kind that the experiment runs."""
    if site.lmc:
        yield f"lmc {site.lmc} is not followed; each host has one LID and one route to it"
    if routing == "tables":
        return
    real_routes = 'for the real routes, give a fabric\'s file and "tables"'
    yield from (f"{each}; OpenSM then takes {show(engine.name)}" for each in engine.fallbacks)
    if engine.name and routing != engine.kind:
        yield (
            f"{site.key} {show(engine.name)} is not followed, as routing.kind is {show(routing)}; "
            f"{real_routes}"
        )
    elif site.has_root_file and engine.name in ("updn", "ftree"):
        taken = "the switches farthest from the hosts are taken as roots"
        if engine.name == "updn" and not engine.roots:
            taken = "name its switches in routing.root"
        yield f"root_guid_file is not read; {taken}"
    if site.left_out:
        settings = counted(len(site.left_out), "setting")
        yield f"Lanner leaves out {settings} for routing, {', '.join(site.left_out)}; {real_routes}"


def _faults_of_fat_tree(site: SiteRouting, topology: Topology) -> Iterator[str]:
    """With a file of roots, OpenSM's ftree asks only that all hosts be on one level."""
    if site.lmc:
        yield "lmc is above 0"
    neighbours, leaves = _neighbours(topology), _leaves(topology)
    depths = _distances(neighbours, _top(topology) or leaves)
    levels = max(depths.values()) + 1
    if levels not in _FAT_TREE_LEVELS or any(depths[leaf] != levels - 1 for leaf in leaves):
        yield "its hosts are not all on the lowest level of a tree"
    first_of_level: dict[int, tuple[int, object]] = {}
    for switch, depth in depths.items() if not site.has_root_file else ():
        cables = neighbours[switch]
        up = sorted(count for peer, count in cables.items() if depths[peer] < depth)
        shape = up, sum(depths[peer] > depth for peer in cables)
        first, usual = first_of_level.setdefault(depth, (switch, shape))
        if shape != usual:
            one, other = map(topology.names.shown, (first, switch))
            yield f"{one} and {other} are on one level and differ in their cables"


def _top(topology: Topology) -> list[int]:
    """The switches farthest from any host; none if all have hosts."""
    heights = _distances(_neighbours(topology), _leaves(topology))
    highest = max(heights.values())
    return sorted(switch for switch, height in heights.items() if height == highest > 0)


def _centres(topology: Topology) -> list[int]:
    """The switches that OpenSM's updn takes for roots when it is given none."""
    neighbours = _neighbours(topology)
    # For each switch, a bit for each host within so many hops.
    within = [0] * topology.switches
    for host in range(topology.hosts):
        within[topology.attachment(host)[0]] |= 1 << host
    by_distance = [[hosts.bit_count()] for hosts in within]
    while any(counts[-1] for counts in by_distance):
        nearer = within.copy()
        for switch, counts in enumerate(by_distance):
            for peer in neighbours[switch]:
                within[switch] |= nearer[peer]
            counts.append((within[switch] ^ nearer[switch]).bit_count())
    return [
        switch
        for switch, counts in enumerate(by_distance)
        if max(counts) > _MOST_HOSTS * topology.hosts
        and sum(count > _FEW_HOSTS * topology.hosts for count in counts) == 1
    ]


def _leaves(topology: Topology) -> set[int]:
    return {topology.attachment(host)[0] for host in range(topology.hosts)}


def _neighbours(topology: Topology) -> Neighbours:
    neighbours = [Counter[int]() for _ in range(topology.switches)]
    for one, _, other, _, _ in topology.cables():
        neighbours[one][other] += 1
        neighbours[other][one] += 1
    return neighbours


def _distances(neighbours: Neighbours, starts: Collection[int]) -> dict[int, int]:
    hops = dict.fromkeys(starts, 0)
    queue = list(hops)
    for switch in queue:
        found = [peer for peer in neighbours[switch] if peer not in hops]
        hops |= dict.fromkeys(found, hops[switch] + 1)
        queue += found
    return hops
