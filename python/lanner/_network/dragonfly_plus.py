from collections.abc import Iterator
from itertools import product

from lanner._base.declarations import Model
from lanner._network.cables import GLOBAL, LOCAL, Cable, End
from lanner._network.dragonfly import (
    ConnectedGroups,
    count_parameter,
    global_wiring,
    groups_parameter,
)


class DragonflyPlus(ConnectedGroups):
    """A group's leaves are numbered before its spines. Ports lead down first."""

    model = Model(
        "topology",
        "dragonfly_plus",
        "Groups of leaves and spines, with global links between the spines of all pairs of groups.",
        (
            count_parameter("leaves_per_group", "Switches with hosts in each group."),
            count_parameter(
                "spines_per_group", "Switches in each group that are linked to all its leaves."
            ),
            count_parameter("hosts_per_leaf", "Hosts attached to each leaf."),
            count_parameter("global_links_per_spine", "Links from each spine to other groups."),
            groups_parameter("spines_per_group x global_links_per_spine"),
        ),
    )
    own_routings = ("minimal", "par")

    def measure(self) -> None:
        self.leaves = int(self.values["leaves_per_group"])
        self.spines = int(self.values["spines_per_group"])
        self.hosts_per_switch = int(self.values["hosts_per_leaf"])
        self.global_ports = int(self.values["global_links_per_spine"])
        links = self.spines * self.global_ports
        self.set_groups(self.leaves + self.spines, links, "global_links_per_spine")
        self.hosts = self.groups * self.leaves * self.hosts_per_switch
        self.ports = max(self.hosts_per_switch + self.spines, self.leaves + self.global_ports)

    def host_port(self, host: int) -> End:
        leaf, port = divmod(host, self.hosts_per_switch)
        return leaf + leaf // self.leaves * self.spines, port

    def wiring(self) -> Iterator[Cable]:
        firsts = range(0, self.switches, self.group_size)
        for first, leaf, spine in product(firsts, range(self.leaves), range(self.spines)):
            up = self.hosts_per_switch + spine
            yield first + leaf, up, first + self.leaves + spine, leaf, LOCAL
        for there, back in global_wiring(self.groups, self.spines * self.global_ports):
            yield *self._global_end(*there), *self._global_end(*back), GLOBAL

    def _global_end(self, group: int, link: int) -> End:
        spine, nth = divmod(link, self.global_ports)
        return group * self.group_size + self.leaves + spine, self.leaves + nth

    def group_of(self, switch: int) -> int:
        return switch // self.group_size
