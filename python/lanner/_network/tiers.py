"""How far above the hosts each switch of a network lies."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations

from lanner._network.topology import Topology


class Tiers:
    def __init__(self, topology: Topology) -> None:
        self.shown = topology.names.shown
        self.hosts = Counter(topology.attachment(host)[0] for host in range(topology.hosts))
        """The number of hosts on each switch that has any."""
        self.filled = self.filled_among(self.hosts)
        self.neighbours = [Counter[int]() for _ in range(topology.switches)]
        """For each switch, the number of its cables to each other one."""
        for one, _, other, _, _ in topology.cables():
            if one != other:
                self.neighbours[one][other] += 1
                self.neighbours[other][one] += 1

    def filled_among(self, switches: Collection[int]) -> set[int]:
        """Those with over a quarter of the hosts that the fullest of them has."""
        most = max(self.hosts[switch] for switch in switches)
        return {switch for switch in switches if 4 * self.hosts[switch] > most}

    def distances(self, starts: Collection[int]) -> dict[int, int]:
        return distances(self.neighbours, starts)

    def top(self) -> list[int]:
        """The switches farthest from any host; none if all have hosts."""
        heights = self.distances(self.hosts)
        highest = max(heights.values())
        return sorted(switch for switch, height in heights.items() if height == highest > 0)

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


def distances(neighbours: Sequence[Collection[int]], starts: Collection[int]) -> dict[int, int]:
    """The hops from the nearest of these switches to each that they reach, nearest first."""
    hops = dict.fromkeys(starts, 0)
    queue = list(hops)
    for switch in queue:
        found = [peer for peer in neighbours[switch] if peer not in hops]
        hops |= dict.fromkeys(found, hops[switch] + 1)
        queue += found
    return hops
