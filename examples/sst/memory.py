"""Miranda CPUs reach a memHierarchy memory across Lanner switches, beside background traffic.

sst memory.py -- idle      no background traffic
sst memory.py -- shared    background traffic in the CPUs' class
sst memory.py -- qos       background traffic in a lower class
"""

import sys
from pathlib import Path

import sst
from sst.lanner import ExperimentTopology, LannerNIC
from sst.merlin.base import Job, System

import lanner

MODES = {"idle": {"job.flood.load": 0}, "shared": {"job.flood.class": "foreground"}, "qos": {}}
mode = sys.argv[1] if len(sys.argv) > 1 else "qos"
if mode not in MODES:
    sys.exit(__doc__)

MEMORY_BYTES = 2**24


def cpu(node: int) -> sst.SubComponent:
    core = sst.Component(f"cpu{node}", "miranda.BaseCPU")
    core.addParams({"clock": "2GHz", "max_reqs_cycle": 1, "maxloadmemreqpending": 4})
    reads = core.setSubComponent("generator", "miranda.SingleStreamGenerator")
    reads.addParams(
        {"count": 500, "length": 64, "startat": node * 2**20, "max_address": MEMORY_BYTES}
    )
    cache = sst.Component(f"cache{node}", "memHierarchy.Cache")
    cache.addParams({"L1": True, "cache_frequency": "2GHz", "cache_size": "8KiB"})
    cache.addParams({"access_latency_cycles": 2, "associativity": 4, "cache_line_size": 64})
    link = sst.Link(f"cpu_cache{node}")
    link.connect((core, "cache_link", "100ps"), (cache, "highlink", "100ps"))
    link.setNoCut()
    port = cache.setSubComponent("lowlink", "memHierarchy.MemNIC")
    port.addParam("group", 1)
    return port


def memory() -> sst.SubComponent:
    controller = sst.Component("memory", "memHierarchy.MemController")
    controller.addParams({"clock": "1GHz", "backing": "none", "addr_range_end": MEMORY_BYTES - 1})
    dram = controller.setSubComponent("backend", "memHierarchy.simpleMem")
    dram.addParams({"access_time": "50ns", "mem_size": f"{MEMORY_BYTES}B"})
    port = controller.setSubComponent("highlink", "memHierarchy.MemNIC")
    port.addParam("group", 2)
    return port


class Nodes(Job):
    """The memory on node 0, and a CPU on each of the others."""

    def build(self, nID: int, extraKeys: dict[str, object]) -> object:
        port = memory() if nID == 0 else cpu(nID)
        return self.network_interface.build(port, "linkcontrol", 0, self.job_id, self.size, nID)


experiment = lanner.load(Path(__file__).with_name("background.toml"), MODES[mode])
topo = ExperimentTopology(experiment, "results/memory")
nodes = Nodes(0, topo.getNumNodes())
nodes.network_interface = LannerNIC()

system = System()
system.setTopology(topo)
system.allocateNodes(nodes, "linear")
system.build()
