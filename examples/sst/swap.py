"""An ordinary Merlin script that runs Ember on a dragonfly, with one line changed.

sst swap.py                  Lanner's switch
sst swap.py -- hr_router     Merlin's, to compare
"""

import sys

from sst.ember import EmberMPIJob
from sst.lanner import InfiniBandSwitch
from sst.merlin.base import PlatformDefinition, System, hr_router
from sst.merlin.interface import ReorderLinkControl
from sst.merlin.topology import topoDragonFly

PlatformDefinition.setCurrentPlatform("firefly-defaults")

router = hr_router() if "hr_router" in sys.argv else InfiniBandSwitch()  # The one line.
router.link_bw = "4GB/s"
router.flit_size = "8B"
router.xbar_bw = "6GB/s"
router.input_latency = "20ns"
router.output_latency = "20ns"
router.input_buf_size = "8kB"
router.output_buf_size = "8kB"
router.num_vns = 1
router.xbar_arb = "merlin.xbar_arb_lru"

topo = topoDragonFly()
topo.hosts_per_router = 4
topo.routers_per_group = 4
topo.intergroup_links = 2
topo.num_groups = 4
topo.algorithm = "ugal"
topo.link_latency = "20ns"
topo.router = router

nic = ReorderLinkControl()
nic.link_bw = "4GB/s"
nic.input_buf_size = "8kB"
nic.output_buf_size = "8kB"

job = EmberMPIJob(0, topo.getNumNodes())
job.network_interface = nic
job.addMotif("Init")
job.addMotif("Allreduce iterations=10")
job.addMotif("Fini")

system = System()
system.setTopology(topo)
system.allocateNodes(job, "linear")
system.build()
