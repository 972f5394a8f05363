from collections.abc import Iterator
from itertools import combinations

from lanner._base.declarations import MOST_HOSTS, MOST_PORTS, REQUIRED, Model, Parameter
from lanner._base.errors import InputError
from lanner._network.cables import GLOBAL, LOCAL, Cable
from lanner._network.topology import Topology

# Real machines leave a few global ports free, too.
_MOST_SPARE = 0.2


def count_parameter(name: str, text: str) -> Parameter:
    return Parameter(name, "integer", REQUIRED, f"1..{MOST_PORTS}", text)


def groups_parameter(links: str) -> Parameter:
    """`links` is the formula for a group's number of global links."""
    return Parameter(
        "groups",
        "integer",
        "",
        f"1..{MOST_HOSTS}",
        f"Number of groups. Unset, {links} + 1. With fewer, each pair of groups gets as many links "
        "as divide evenly.",
    )


def global_wiring(groups: int, links: int) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The ends of each global cable, as a group and the number of one of its `links`."""
    others = groups - 1
    for low, high in combinations(range(groups), 2):
        for copy in range(links // others):
            yield (low, copy * others + high - low - 1), (high, (copy + 1) * others - (high - low))


class ConnectedGroups(Topology):
    """Equal groups of consecutive switches, with global links between all pairs of groups."""

    def set_groups(self, size: int, links: int, key: str) -> None:
        """A group has `size` switches and `links` global links, to which `key` can add."""
        self.group_size = size
        self.groups = int(self.values.setdefault("groups", links + 1))
        if self.groups > links + 1:
            raise InputError(
                f"topology.groups: a group has global links for {links} others; "
                f"lower it to {links + 1}, or raise {key}"
            )
        self.switches = self.groups * size
        if self.groups > 1 and (spare := links % (self.groups - 1)) > _MOST_SPARE * links:
            self.warnings.append(
                f"topology.groups: each pair of groups gets the same number of links, so {spare} "
                f"of a group's {links} global ports have no cable"
            )

    @property
    def clusters(self) -> int:
        return self.groups

    def cluster_of(self, switch: int) -> int:
        return switch // self.group_size


class Dragonfly(ConnectedGroups):
    """Wired as src/routing/dragonfly.h describes."""

    model = Model(
        "topology",
        "dragonfly",
        "Groups of fully connected switches, with global links between all pairs of groups.",
        (
            count_parameter("hosts_per_switch", "Hosts attached to each switch (p in Kim et al.)."),
            count_parameter("switches_per_group", "Switches in each group (a in Kim et al.)."),
            count_parameter(
                "global_links_per_switch",
                "Links from each switch to other groups (h in Kim et al.).",
            ),
            groups_parameter("switches_per_group x global_links_per_switch"),
        ),
    )
    own_routings = ("minimal", "valiant", "ugal", "piggyback", "par", "qcn")
    routings_of_shape = ("piggyback", "qcn")

    def measure(self) -> None:
        self.hosts_per_switch = int(self.values["hosts_per_switch"])
        size = int(self.values["switches_per_group"])
        self.global_ports = int(self.values["global_links_per_switch"])
        self.set_groups(size, size * self.global_ports, "global_links_per_switch")
        self.hosts = self.switches * self.hosts_per_switch
        self.ports = self.hosts_per_switch + self.group_size - 1 + self.global_ports

    def wiring(self) -> Iterator[Cable]:
        first_local = self.hosts_per_switch
        for first in range(0, self.switches, self.group_size):
            for low, high in combinations(range(self.group_size), 2):
                yield first + low, first_local + high - 1, first + high, first_local + low, LOCAL
        for there, back in global_wiring(self.groups, self.group_size * self.global_ports):
            yield *self._global_end(*there), *self._global_end(*back), GLOBAL

    def _global_end(self, group: int, link: int) -> tuple[int, int]:
        position, nth = divmod(link, self.global_ports)
        return group * self.group_size + position, self.ports - self.global_ports + nth

    def group_of(self, switch: int) -> int:
        return switch // self.group_size
