"""The shapes of network, by the name that `topology.kind` gives them."""

from lanner._topology.base import Topology
from lanner._topology.dragonfly import Dragonfly
from lanner._topology.fat_tree import FatTree
from lanner._topology.file import FromFile
from lanner._topology.grid import FatMesh, Mesh, Torus
from lanner._topology.single_switch import SingleSwitch

TOPOLOGIES: dict[str, type[Topology]] = {
    topology.model.name: topology
    for topology in (SingleSwitch, FatTree, Dragonfly, Torus, Mesh, FatMesh, FromFile)
}

__all__ = ["TOPOLOGIES", "Topology"]
