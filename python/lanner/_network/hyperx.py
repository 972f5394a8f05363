from collections.abc import Iterator

from lanner._base.declarations import Model
from lanner._network.cables import GLOBAL, LOCAL, Cable
from lanner._network.grid import PARAMETERS, Lattice


class HyperX(Lattice):
    """The first dimension varies fastest in switch numbers, as on a torus."""

    model = Model(
        "topology",
        "hyperx",
        "A grid whose rows are fully connected. From two dimensions on, links along the last are "
        "global; the rest are local.",
        PARAMETERS,
    )

    def directions(self) -> int:
        return sum(size - 1 for size in self.shape)

    def wiring(self) -> Iterator[Cable]:
        first_port, stride = self.hosts_per_switch, 1
        for dimension, size in enumerate(self.shape):
            kind = GLOBAL if 0 < dimension == len(self.shape) - 1 else LOCAL
            for switch in range(self.switches):
                here = switch // stride % size
                for there in range(here + 1, size):
                    peer = switch + (there - here) * stride
                    for port in range(first_port, first_port + self.trunk):
                        out, back = port + (there - 1) * self.trunk, port + here * self.trunk
                        yield switch, out, peer, back, kind
            first_port += (size - 1) * self.trunk
            stride *= size

    @property
    def clusters(self) -> int:
        return self.shape[-1]

    def cluster_of(self, switch: int) -> int:
        return switch * self.clusters // self.switches
