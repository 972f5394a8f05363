from typing import Any, ClassVar

import sst
from sst.merlin.base import RouterTemplate
from sst.merlin.interface import LinkControl

from lanner._base.errors import InputError
from lanner._config.catalogue import kinds
from lanner._sst.merlin.agreement import note_classes_of_router
from lanner._sst.merlin.arbiter import qos_settings
from lanner._sst.merlin.statistics import enable_statistics

_BY_GROUP = ("link_bw", "input_latency", "output_latency", "input_buf_size", "output_buf_size")
ROUTER_KEYS = (
    *_BY_GROUP,
    *(f"{name}:{group}" for name in _BY_GROUP for group in ("host", "group", "global")),
    *("flit_size", "xbar_bw", "num_vns", "oql_track_port", "vn_remap", "qos_settings"),
    *("network_inspectors", "latency_statistic", "share_kernel", "deliver_at"),
)
"""What the switch components take besides their models' parameters."""

# The component says which of these it refuses, and which have no effect.
_OF_HR_ROUTER = ("xbar_arb", "vn_remap_shm", "oql_track_remote")
_OF_PORTCONTROL = (
    "output_arb",
    "enable_congestion_management",
    "cm_outstanding_threshold",
    "cm_incast_threshold",
)

_FIXED_CREDITS = "Merlin's credits are fixed for each VC, so buffers cannot be shared"
_REFUSED = {
    "buffer_sharing": _FIXED_CREDITS,
    "lane_min": _FIXED_CREDITS,
    "lane_max": _FIXED_CREDITS,
    "lane_reserve": _FIXED_CREDITS,
    "least_reserve": _FIXED_CREDITS,
    "pool_share": _FIXED_CREDITS,
    "stash": "Merlin's credits cannot be lent to a stash; run an experiment by ExperimentTopology",
}


def _refuse(name: str, value: object) -> None:
    if value:
        raise InputError(f"{name}: does not apply to Lanner's switches in Merlin; {_REFUSED[name]}")


def refuse_checkpoints() -> None:
    """A component can refuse only when the first checkpoint is due, which may be hours later."""
    options = sst.getProgramOptions()
    for name in ("checkpoint-sim-period", "checkpoint-wall-period"):
        if options.get(name):
            raise InputError(f"{name}: Lanner's elements cannot be saved; remove this SST option")


class _Switch(RouterTemplate):
    """A Merlin router template for the switch model `_kind`."""

    _kind: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        own = [parameter.name for parameter in kinds("switch")[self._kind].parameters]
        refused = [*_REFUSED, *(name for name in own if name.startswith("stash."))]
        names = dict.fromkeys([*ROUTER_KEYS, *_OF_HR_ROUTER, *own])
        self._declareParams("params", [name for name in names if name not in refused])
        self._declareParams("params", list(_OF_PORTCONTROL), "portcontrol.")
        self._declareClassVariables(["arbiter", "classes", *_REFUSED])
        for name in _REFUSED:
            self._setCallbackOnWrite(name, _refuse)
        self._subscribeToPlatformParamSet("router")

    def instanceRouter(self, name: str, radix: int, rtr_id: int) -> Any:
        shared = f"{self._instance_name}_params"
        if self._check_first_build():
            refuse_checkpoints()
            sst.addSharedParams(shared, self._shared_settings())
        router = sst.Component(name, f"lanner.{self._kind}")
        router.addSharedParamSet(shared)
        router.addParams({"num_ports": radix, "id": rtr_id})
        enable_statistics(self, router)
        return router

    def getTopologySlotName(self) -> str:
        return "topology"

    def getDefaultNetworkInterface(self) -> Any:
        return LinkControl()

    def _shared_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = self._getGroupParams("params") | qos_settings(self)
        count = len(self.classes or ())
        if count and int(settings.setdefault("num_vns", count)) != count:
            raise InputError(f"classes: has {count} names; give one for each of num_vns")
        note_classes_of_router(self.classes)
        return settings


class InfiniBandSwitch(_Switch):
    """Lanner's InfiniBand switch, in place of hr_router."""

    _kind = "infiniband"


class OmniPathSwitch(_Switch):
    """Lanner's Omni-Path switch, in place of hr_router. xbar_bw is the rate within an MPort."""

    _kind = "omnipath"


class EthernetSwitch(_Switch):
    """Lanner's Ethernet switch, in place of hr_router. Merlin's links keep their credits."""

    _kind = "ethernet"


class TiledSwitch(_Switch):
    """Lanner's tiled switch, in place of hr_router. xbar_bw is the rate of its buses and tiles."""

    _kind = "tiled"


class MediaWormRouter(_Switch):
    """Lanner's wormhole router, in place of all hr_routers. It has no use for xbar_bw."""

    _kind = "mediaworm"


ROUTER_KINDS = tuple(template._kind for template in _Switch.__subclasses__())
