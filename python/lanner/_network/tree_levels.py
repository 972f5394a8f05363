"""Finds the leaves and the top of a real fat tree.

Its leaves may have few hosts or none, its spines may have some, and cables may be missing or join
two switches of one level. A pod is a set of leaves with the switches just above them.
"""

from collections.abc import Collection
from typing import NamedTuple

from lanner._network.cables import LOCAL, pieces
from lanner._network.tiers import Tiers, distances

_MOST_SEARCHES = 8


class _Ties(NamedTuple):
    """How strongly a switch is joined to its own side of the tree, and to the other."""

    within: int
    across: int


class TreeLevels:
    def __init__(self, tiers: Tiers) -> None:
        self._hosts = tiers.hosts
        side = self._side_of_leaves(tiers)
        # A cable within one side is no part of the tree.
        self._peers = [
            {peer for peer in peers if (peer in side) != (switch in side)}
            for switch, peers in enumerate(tiers.neighbours)
        ]
        self._hosts_around = [*map(self._hosts_on, self._peers)]
        self.leaves = sorted(self._leaves_among(side, tiers.filled_among(side)))

    def top(self) -> list[int]:
        """The first level that joins all hosts, without the spare switches that hang on it."""
        heights = distances(self._peers, self.leaves)
        for top in range(1, max(heights.values()) + 1):
            piece_of = self._pieces_up_to(top, heights)
            if len({piece_of[switch] for switch in self._hosts}) == 1:
                return sorted(n for n in heights if heights[n] == top and len(self._peers[n]) > 1)
        return []

    def _side_of_leaves(self, tiers: Tiers) -> set[int]:
        """Every second level, from the leaves up: of the two such sides, that with most hosts."""

        def ties_within(side: set[int]) -> int:
            return sum(_ties(tiers, side, switch).within for switch in range(len(tiers.neighbours)))

        # A cable within a level misleads a search that crosses it, so the best of several counts.
        fullest = [switch for switch, _ in self._hosts.most_common()]
        side = _even_side(tiers, fullest[:1])
        if ties_within(side):
            spread = fullest[:: -(-len(fullest) // _MOST_SEARCHES)]
            searches = [fullest, *([switch] for switch in spread)]
            side = min((_even_side(tiers, starts) for starts in searches), key=ties_within)
        return max(side, {*range(len(tiers.neighbours))} - side, key=self._hosts_on)

    def _leaves_among(self, side: set[int], filled: set[int]) -> set[int]:
        leaves = {switch for switch in filled if not self._joins_other_hosts(switch)} or filled
        # These are in a pod without a well-filled leaf.
        heights = distances(self._peers, leaves)
        leaves |= {switch for switch in side if self._hosts[switch] and heights[switch] > 2}
        heights = distances(self._peers, leaves)
        pod_of = self._pieces_up_to(1, heights)

        def is_within_pod(switch: int) -> bool:
            """Whether most of its cables lead into one pod, and none into another."""
            pods = [pod_of[peer] for peer in self._peers[switch] if heights[peer] == 1]
            # Hosts of its own break a tie.
            votes = 2 * len(pods) + (switch in self._hosts)
            return len({*pods}) == 1 and votes > len(self._peers[switch])

        return leaves.union(filter(is_within_pod, side - leaves))

    def _joins_other_hosts(self, switch: int) -> bool:
        """A leaf's neighbours all serve much the same hosts, and a top switch's do not."""
        if not (peers := sorted(self._peers[switch], key=self._hosts_around.__getitem__)):
            return False
        fewest, most = peers[0], peers[-1]
        twice_common = 2 * self._hosts_on(self._peers[fewest] & self._peers[most])
        return twice_common < self._hosts_around[most] or twice_common <= self._hosts_around[fewest]

    def _hosts_on(self, switches: Collection[int]) -> int:
        return sum(self._hosts[switch] for switch in switches)

    def _pieces_up_to(self, height: int, heights: dict[int, int]) -> list[int]:
        """Each switch's piece of the tree, were the switches above that height taken away."""
        kept = {switch for switch in heights if heights[switch] <= height}
        cables = ((one, 0, other, 0, LOCAL) for one in kept for other in self._peers[one] & kept)
        return pieces(len(self._peers), cables)


def _even_side(tiers: Tiers, starts: Collection[int]) -> set[int]:
    """The switches at an even distance, after each has moved away from most of its peers."""
    hops = tiers.distances(starts)
    side = {switch for switch in hops if hops[switch] % 2 == 0}
    has_moved = True
    while has_moved:
        has_moved = False
        for switch in hops:
            ties = _ties(tiers, side, switch)
            if ties.within > ties.across:
                side ^= {switch}
                has_moved = True
    return side


def _ties(tiers: Tiers, side: set[int], switch: int) -> _Ties:
    """A peer counts once for all its cables. Two well-filled switches are likelier both leaves."""
    within = across = 0
    for peer in tiers.neighbours[switch]:
        weight = 1 if switch in tiers.filled and peer in tiers.filled else 2
        if (peer in side) == (switch in side):
            within += weight
        else:
            across += weight
    return _Ties(within, across)
