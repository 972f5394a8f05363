"""A Merlin script for `sst`, shaped by the JSON of its one argument."""

import json
import sys

import sst
from sst.lanner import Arbiter, ExperimentTopology, LannerNIC, swap_routers
from sst.merlin import topology as topologies
from sst.merlin.base import Job, PlatformDefinition, RouterTemplate, System, hr_router
from sst.merlin.endpoint import TestJob
from sst.merlin.interface import LinkControl, ReorderLinkControl

with open(sys.argv[1]) as file:  # noqa: PTH123
    given = json.load(file)

if "swap" in given:
    swap_routers(**given["swap"])

ROUTER = {
    "link_bw": "4GB/s",
    "flit_size": "8B",
    "xbar_bw": "6GB/s",
    "input_latency": "20ns",
    "output_latency": "20ns",
    "input_buf_size": "4KiB",
    "output_buf_size": "4KiB",
    "num_vns": 1,
}
NIC = {"link_bw": "4GB/s", "input_buf_size": "4KiB", "output_buf_size": "4KiB"}


def configured(template, attributes):
    for name, value in attributes.items():
        if name == "arbiter" and isinstance(template, hr_router):
            for each in value if isinstance(value, list) else [value]:
                Arbiter(**each).install(template)
        else:
            setattr(template, name, Arbiter(**value) if name == "arbiter" else value)
    return template


class Alternating(RouterTemplate):
    def __init__(self, routers):
        super().__init__()
        self._addDirectAttribute("routers", routers)

    def instanceRouter(self, name, radix, rtr_id):
        router = self.routers[rtr_id % len(self.routers)].instanceRouter(name, radix, rtr_id)
        # These pass by the template.
        router.addParams(given.get("raw", {}))
        for port in given.get("dropping_ports", []):
            router.addPortModule(port, "sst.portmodules.random_drop", {"drop_prob": 1})
        return router

    def getTopologySlotName(self):
        return "topology"


class Peers(Job):
    def build(self, nID, extraKeys):
        settings = given["peers"].get("all", {}) | given["peers"].get(str(nID), {})
        peer = sst.Component(f"peer{nID}", "lannertest.peer")
        template, raw = make_nic(settings.pop("nic", {})), settings.pop("raw_nic", {})
        peer.addParams({"id": nID, **settings})
        nic, port = template.build(peer, "nic", 0, 0, self.size, nID, given.get("remap", False))
        nic.addParams(raw)
        return nic, port


def make_nic(own):
    kinds = {"stock": LinkControl, "reorder": ReorderLinkControl, "lanner": LannerNIC}
    nic = configured(kinds[given.get("nic_kind", "stock")](), NIC | given.get("nic", {}) | own)
    if "statistics" in given:
        nic.enableAllStatistics({"type": "sst.AccumulatorStatistic"})
    return nic


if "motif" in given:
    # Only then, as loading Ember takes longer than most of these runs.
    from sst.ember import EmberMPIJob

    PlatformDefinition.setCurrentPlatform("firefly-defaults")

if "experiment" in given:
    topo = counted = ExperimentTopology(given["experiment"], "out", regions=given.get("regions"))
    configured(topo.router, given.get("router", {}))
else:
    kinds = [
        hr_router if name == "hr_router" else getattr(sst.lanner, name) for name in given["routers"]
    ]
    routers = [configured(kind(), ROUTER | given.get("router", {})) for kind in kinds]
    kind, attributes = given["topology"]
    topo = configured(getattr(topologies, kind)(), {"link_latency": "20ns", **attributes})
    topo.router, counted = Alternating(routers), routers[0]

if "motif" in given:
    job = EmberMPIJob(0, topo.getNumNodes())
    for motif in ("Init", given["motif"], "Fini"):
        job.addMotif(motif)
    job.addParams(given.get("ember", {}))
elif "peers" in given:
    job = Peers(0, topo.getNumNodes())
else:
    job = configured(TestJob(0, topo.getNumNodes()), {"num_messages": 5, "message_size": "64B"})
    job._getGroupParams("main")["send_untimed_broadcast"] = True
job.network_interface = make_nic({})

if "statistics" in given:
    how = {"type": "sst.AccumulatorStatistic", "rate": given.get("rate", "0ns")}
    counted.enableStatistics(given["statistics"], how)
    sst.setStatisticLoadLevel(1)
    sst.setStatisticOutput("sst.statOutputCSV", {"filepath": "statistics.csv", "separator": ","})

system = System()
system.setTopology(topo)
system.allocateNodes(job, "linear")
system.build()
