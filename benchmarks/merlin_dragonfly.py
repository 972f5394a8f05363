"""The job of examples/dragonfly.toml in Merlin: sst merlin_dragonfly.py -- ROUTER MICROSECONDS.

Merlin's dragonfly has one latency for local and global links; it is 10 ns here.
"""

import sys

import sst
import sst.lanner
from sst.merlin.base import System, hr_router
from sst.merlin.endpoint import OfferedLoadJob
from sst.merlin.interface import LinkControl
from sst.merlin.targetgen import UniformTarget
from sst.merlin.topology import topoDragonFly

name, microseconds = sys.argv[1:]

router = hr_router() if name == "hr_router" else getattr(sst.lanner, name)()
router.link_bw = "8GB/s"
router.flit_size = "8B"
router.xbar_bw = "16GB/s"
router.input_latency = "2ns"
router.output_latency = "2ns"
router.input_buf_size = "2KiB"
router.output_buf_size = "2KiB"
router.num_vns = 1

topo = topoDragonFly()
topo.hosts_per_router = 4
topo.routers_per_group = 8
topo.intergroup_links = 1
topo.num_groups = 33
topo.algorithm = "minimal"
topo.link_latency = "10ns"
topo.host_link_latency = "1ns"
topo.router = router

nic = LinkControl()
nic.link_bw = "8GB/s"
nic.input_buf_size = "4KiB"
nic.output_buf_size = "4KiB"
nic.enableAllStatistics({"type": "sst.AccumulatorStatistic"})

job = OfferedLoadJob(0, topo.getNumNodes())
job.network_interface = nic
job.pattern = UniformTarget()
job.offered_load = 0.4
job.link_bw = "8GB/s"
job.message_size = "128B"
job.warmup_time = "0us"
job.collect_time = f"{microseconds}us"
job.drain_time = "0us"

system = System()
system.setTopology(topo)
system.allocateNodes(job, "linear")
system.build()

sst.setStatisticLoadLevel(1)
sst.setStatisticOutput("sst.statOutputCSV", {"filepath": "statistics.csv", "separator": ","})
