"""What a site's QoS file comes to on a port."""

from dataclasses import dataclass, field

from lanner._site.congestion import SiteCongestion
from lanner._site.routing import SiteRouting

SERVICE_LEVELS = 16
DATA_LANES = 15
DROPPED = 15
"""InfiniBand discards a service level that is mapped to this lane."""
BLOCK_ENTRIES = 32
"""OpenSM programs a table in blocks, and takes the second one's length modulo this."""
MOST_ENTRIES = 64
USUAL_LANES = 8
USUAL_ENTRIES = 8
"""What each table of an InfiniBand port holds."""
MOST_WEIGHT = 255
NO_LIMIT = 255
WEIGHT_BYTES = 64
LIMIT_BYTES = 4096
# By the kind of file: the route and transport headers and a CRC, of which InfiniBand has two.
HEADERS = {"opensm": "26B", "opafm": "24B"}
# With flits of 64 bytes, a header would take the time of 64.
FLIT_WITH_HEADERS = "8B"

Entries = list[tuple[int, int]]
"""Lanes and their weights."""


@dataclass(frozen=True)
class PortTables:
    lanes: dict[int, int]
    """The virtual lane of each service level."""
    high: Entries
    low: Entries
    high_limit: int

    def serves(self, lane: int) -> bool:
        return any(owner == lane and weight for owner, weight in (*self.high, *self.low))


@dataclass(frozen=True)
class SiteQos:
    switch: PortTables
    adapter: PortTables
    warnings: list[str]
    names: dict[str, int] = field(default_factory=dict)
    """The service level that each name stands for. A level's own name precedes its aliases."""
    requested: dict[int, float] = field(default_factory=dict)
    """The share that the file asks for a service level."""
    routing: SiteRouting = field(default_factory=SiteRouting)
    congestion: SiteCongestion | None = None
    mtu: int | None = None
    """The largest payload that the port can send, where the file says."""


def vlarb_charge(packet_bytes: int) -> int:
    """InfiniBand's arbiter counts a packet's length in words of four bytes."""
    return -(-packet_bytes // 4) * 4
