import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from lanner._base.declarations import MOST_HOSTS, MOST_PORTS, REQUIRED, Model, Parameter
from lanner._network.cables import LOCAL, Cable
from lanner._network.topology import Topology

PARAMETERS = (
    Parameter(
        "shape",
        "integers",
        REQUIRED,
        f"2..{MOST_HOSTS}",
        "Switches in each dimension, such as [8, 8].",
    ),
    Parameter(
        "hosts_per_switch",
        "integer",
        "1",
        f"1..{MOST_PORTS}",
        "Hosts attached to each switch, each on a link of its own.",
    ),
    Parameter(
        "trunk",
        "integer",
        "1",
        f"1..{MOST_PORTS}",
        "Parallel links between each two neighbouring switches.",
    ),
)


class Lattice(Topology):
    """A switch at each point of a shape, with cables along each dimension."""

    own_routings = routings_of_shape = ("dimension_order",)

    @abstractmethod
    def directions(self) -> int:
        """How many trunks to other switches a switch has ports for."""

    def measure(self) -> None:
        self.shape = [int(size) for size in self.values["shape"]]
        self.trunk = int(self.values["trunk"])
        self.hosts_per_switch = int(self.values["hosts_per_switch"])
        self.switches = math.prod(self.shape)
        self.hosts = self.switches * self.hosts_per_switch
        self.ports = self.hosts_per_switch + self.directions() * self.trunk


class Grid(Lattice):
    """Numbered as src/routing/dimension_order.cc expects. All links between switches are local."""

    wraps: ClassVar[bool]

    def directions(self) -> int:
        return 2 * len(self.shape)

    def wiring(self) -> Iterator[Cable]:
        for dimension, size in enumerate(self.shape):
            stride = math.prod(self.shape[:dimension])
            up = self.hosts_per_switch + 2 * dimension * self.trunk
            for switch in range(self.switches):
                is_last = switch // stride % size == size - 1
                if is_last and not self.wraps:
                    continue
                neighbour = switch + stride * (1 - size if is_last else 1)
                for port in range(up, up + self.trunk):
                    yield switch, port, neighbour, port + self.trunk, LOCAL


class Torus(Grid):
    model = Model("topology", "torus", "A grid of any dimension whose rows are rings.", PARAMETERS)
    wraps = True


class Mesh(Grid):
    model = Model("topology", "mesh", "A grid of any dimension with open ends.", PARAMETERS)
    wraps = False


class FatMesh(Mesh):
    model = Model(
        "topology",
        "fat_mesh",
        "A mesh with parallel links, of which a packet takes the least loaded.",
        (
            PARAMETERS[0],
            replace(PARAMETERS[1], default="4"),
            replace(PARAMETERS[2], default="2"),
        ),
    )
    routing_defaults: ClassVar = {"spread": "load"}
