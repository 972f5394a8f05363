"""An allreduce beside a bandwidth hog, on a tapered fat tree.

sst ember_qos.py -- alone     the allreduce has the network to itself
sst ember_qos.py -- shared    both jobs are in one class
sst ember_qos.py -- qos       the allreduce has a class of its own, served first
"""

import sys

from sst.ember import EmberMPIJob
from sst.lanner import Arbiter, InfiniBandSwitch, LannerNIC
from sst.merlin.base import PlatformDefinition, System
from sst.merlin.topology import topoFatTree

mode = sys.argv[1] if len(sys.argv) > 1 else "qos"
if mode not in ("alone", "shared", "qos"):
    sys.exit(__doc__)

PlatformDefinition.setCurrentPlatform("firefly-defaults")

router = InfiniBandSwitch()
router.link_bw = "4GB/s"
router.flit_size = "8B"
router.xbar_bw = "16GB/s"
router.input_latency = "50ns"
router.output_latency = "50ns"
router.input_buf_size = "32KiB"
router.output_buf_size = "32KiB"
router.classes = ["latency", "bulk"]
router.arbiter = Arbiter("vlarb", high="0:255", low="1:64", high_limit=4)

topo = topoFatTree()
topo.shape = "8,2:4"
topo.link_latency = "20ns"
topo.router = router

system = System()
system.setTopology(topo)


def add_job(number: int, nodes: list[int], traffic_class: str, motif: str) -> None:
    nic = LannerNIC()
    nic.classes = router.classes
    nic.traffic_class = traffic_class
    job = EmberMPIJob(number, 16)
    job.network_interface = nic
    for each in ("Init", motif, "Fini"):
        job.addMotif(each)
    system.allocateNodes(job, "indexed", nodes)


# Half the nodes of each leaf switch. The hog's numbers count among those that are left.
half = [node for node in range(32) if node % 8 < 4]
add_job(0, half, "latency" if mode == "qos" else "bulk", "Allreduce iterations=60 compute=0")
if mode != "alone":
    add_job(1, list(range(16)), "bulk", "Alltoall bytes=100000 iterations=2")
system.build()
