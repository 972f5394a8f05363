from typing import Any

from sst.merlin.base import NetworkInterface

from lanner._base.scope import Scope
from lanner._sst.merlin.agreement import check_classes_of_nic, classes_of_routers
from lanner._sst.merlin.arbiter import qos_settings
from lanner._sst.merlin.statistics import enable_statistics


class LannerNIC(NetworkInterface):
    """Lanner's NIC, in place of LinkControl or ReorderLinkControl. Jobs may share one template."""

    def __init__(self) -> None:
        super().__init__()
        self._declareParams(
            "params", ["link_bw", "input_buf_size", "output_buf_size", "deliver_at"]
        )
        self._declareParams("params", ["nid_map_name"])
        self._declareClassVariables(["arbiter", "classes", "traffic_class", "vn_remap"])
        self._subscribeToPlatformParamSet("network_interface")

    def build(
        self,
        comp: Any,
        slot: str,
        slot_num: int,
        job_id: int,
        job_size: int,
        logical_nid: int,
        use_nid_remap: bool = False,
        link: Any = None,
    ) -> Any:
        check_classes_of_nic(self.classes)
        nic = comp.setSubComponent(slot, "lanner.nic", slot_num)
        nic.addParams(self._getGroupParams("params") | qos_settings(self))
        if self.traffic_class is not None:
            nic.addParam("traffic_class", self._level("traffic_class", self.traffic_class))
        if self.vn_remap is not None:
            nic.addParam("vn_remap", [self._level("vn_remap", each) for each in self.vn_remap])
        if use_nid_remap or self.nid_map_name:
            nic.addParams({"job_size": job_size, "logical_nid": logical_nid})
        if use_nid_remap and not self.nid_map_name:
            nic.addParams({"use_nid_remap": True, "job_id": job_id})
        enable_statistics(self, nic)
        if link is None:
            return nic, "rtr_port"
        nic.addLink(link, "rtr_port")
        return True

    def _level(self, key: str, named: object) -> object:
        classes = self.classes or classes_of_routers()
        return Scope(classes).level_of(key, named) if isinstance(named, str) else named
