"""SST/Macro replays a DUMPI trace over Lanner's switches, through Lanner's NIC.

sst macro.py -- [TRACE.meta RANKS]
"""

import os
import sys
from pathlib import Path

import sst
from sst.lanner import InfiniBandSwitch
from sst.merlin.base import Job, System
from sst.merlin.topology import topoFatTree

OWN_TRACE = Path(__file__).absolute().parents[2] / "traces" / "jacobi-8" / "jacobi.meta"
meta, ranks = sys.argv[1:] or (OWN_TRACE, "8")

if sst.getMPIRankCount() * sst.getThreadCount() > 1:
    sys.exit("macro.py: SST/Macro runs on one rank with one thread only")

sst.setProgramOption("timebase", "100as")

router = InfiniBandSwitch()
router.link_bw = "100Gb/s"
router.latency = "100ns"
router.num_vns = 2
router.enableAllStatistics({"type": "sst.AccumulatorStatistic"})

topo = topoFatTree()
topo.shape = f"4,4:{-(-int(ranks) // 4)}"
topo.link_latency = "20ns"
topo.router = router

NODE = {
    "nic.name": "merlin",
    "nic.module": "lanner.nic",
    "nic.port_name": "rtr",
    "nic.mtu": "4096B",
    "nic.link_bw": "12.5GB/s",
    "memory.name": "logp",
    "memory.latency": "10ns",
    "memory.bandwidth": "20GB/s",
    "proc.frequency": "2GHz",
    "proc.ncores": 1,
    "topology.name": "merlin",
    "topology.num_nodes": topo.getNumNodes(),
    "topology.num_switches": topo.getNumNodes(),
    "app1.name": "parsedumpi",
    "app1.dumpi_metaname": os.fspath(meta),
    "app1.parsedumpi_timescale": 0,
    "app1.parsedumpi_print_progress": "false",
    # One protocol for all messages up to this size. With SST/Macro's three, a trace that relies
    # on the order of messages can abort with a matching error, on any network.
    "app1.mpi.max_vshort_msg_size": "64KB",
    "app1.mpi.max_eager_msg_size": "64KB",
    "app1.launch_cmd": f"aprun -n {ranks} -N 1",
}


class MacroNodes(Job):
    def build(self, nID: int, extraKeys: dict[str, object]) -> tuple[sst.Component, str]:
        node = sst.Component(f"node{nID}", "macro.simple_node")
        node.addParams(NODE | {"id": nID})
        return node, "rtr"


system = System()
system.setTopology(topo)
system.allocateNodes(MacroNodes(0, topo.getNumNodes()), "linear")
system.build()

sst.setStatisticLoadLevel(1)
sst.setStatisticOutput("sst.statOutputCSV", {"filepath": "switches.csv", "separator": ","})
