"""What `import sst.lanner` gives. It works only inside SST."""

from lanner._merlin.arbiter import Arbiter
from lanner._merlin.nic import LannerNIC
from lanner._merlin.switch import (
    EthernetSwitch,
    InfiniBandSwitch,
    MediaWormRouter,
    OmniPathSwitch,
    TiledSwitch,
)
from lanner._merlin.topology import ExperimentTopology
from lanner._sst_graph import build_in_sst

__all__ = [
    "Arbiter",
    "EthernetSwitch",
    "ExperimentTopology",
    "InfiniBandSwitch",
    "LannerNIC",
    "MediaWormRouter",
    "OmniPathSwitch",
    "TiledSwitch",
    "build_in_sst",
]
