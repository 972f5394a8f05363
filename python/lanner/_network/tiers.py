"""How far above the hosts each switch of a network lies."""

from collections import Counter
from collections.abc import Collection
from itertools import combinations

from lanner._network.topology import Topology


class Tiers:
    def __init__(self, topology: Topology) -> None:
        self.shown = topology.names.shown
        self.hosts = Counter(topology.attachment(host)[0] for host in range(topology.hosts))
        """The number of hosts on each switch that has any."""
        self.neighbours = [Counter[int]() for _ in range(topology.switches)]
        """For each switch, the number of its cables to each other one."""
        for one, _, other, _, _ in topology.cables():
            if one != other:
                self.neighbours[one][other] += 1
                self.neighbours[other][one] += 1

    def distances(self, starts: Collection[int]) -> dict[int, int]:
        """The hops from the nearest of these switches to each that they reach, nearest first."""
        hops = dict.fromkeys(starts, 0)
        queue = list(hops)
        for switch in queue:
            found = [peer for peer in self.neighbours[switch] if peer not in hops]
            hops |= dict.fromkeys(found, hops[switch] + 1)
            queue += found
        return hops

    def top(self) -> list[int]:
        """The switches farthest from any host; none if all have hosts."""
        return _highest(self.distances(self.hosts))

    def spines(self) -> list[int]:
        """The top as an admin sees it, whom a spine's few hosts or a spare switch do not fool."""
        heights = self.distances(self._lowest_level())
        return _highest({n: height for n, height in heights.items() if len(self.neighbours[n]) > 1})

    def _lowest_level(self) -> list[int]:
        """The leaves, however few hosts they have, by the rule of the engine's `tree_levels`."""
        filled = self._filled_leaves()
        heights = self.distances(filled)

        def is_cabled_like_leaf(switch: int) -> bool:
            own = self.neighbours[switch].keys()
            near = self.neighbours[next(iter(own))]
            return any(heights[n] == 0 and own <= self.neighbours[n].keys() for n in near)

        alike = [n for n, height in heights.items() if height == 2 and is_cabled_like_leaf(n)]
        # These are in a pod without a filled leaf.
        remote = [n for n in self.hosts if heights[n] > 2 and heights[n] % 2 == 0]
        return [*filled, *alike, *remote]

    def _filled_leaves(self) -> list[int]:
        # In a tree, all leaves are an even number of hops apart, and have most of the hosts.
        hops = self.distances([next(iter(self.hosts))])
        sides = (Counter({n: self.hosts[n] for n in hops if hops[n] % 2 == odd}) for odd in (0, 1))
        lowest = max(sides, key=Counter.total)
        most = max(lowest.values())
        return [leaf for leaf, hosts in lowest.items() if 4 * hosts > most]

    def any_adjacent(self, switches: Collection[int]) -> bool:
        chosen = {*switches}
        return any(not chosen.isdisjoint(self.neighbours[switch]) for switch in chosen)

    def join_all_hosts(self, roots: Collection[int]) -> bool:
        """Whether every two hosts lie beneath one of these roots."""
        depths = self.distances(roots)
        above: dict[int, frozenset[int]] = {}
        for switch, depth in depths.items():
            parents = (above[peer] for peer in self.neighbours[switch] if depths[peer] < depth)
            above[switch] = frozenset().union(*parents) if depth else frozenset([switch])
        of_leaves = {above.get(leaf, frozenset()) for leaf in self.hosts}
        return all(of_leaves) and all(one & other for one, other in combinations(of_leaves, 2))

    def hosts_by_distance(self) -> list[list[int]]:
        """For each switch, the number of hosts at each number of hops from it."""
        # For each switch, a bit for each host that has been counted.
        within, first = [0] * len(self.neighbours), 0
        for leaf, hosts in self.hosts.items():
            within[leaf] = (2**hosts - 1) << first
            first += hosts
        by_distance = [[hosts.bit_count()] for hosts in within]
        while any(counts[-1] for counts in by_distance):
            nearer = within.copy()
            for switch, counts in enumerate(by_distance):
                for peer in self.neighbours[switch]:
                    within[switch] |= nearer[peer]
                counts.append((within[switch] ^ nearer[switch]).bit_count())
        return by_distance


def _highest(heights: dict[int, int]) -> list[int]:
    highest = max(heights.values(), default=0)
    return sorted(switch for switch, height in heights.items() if height == highest > 0)
