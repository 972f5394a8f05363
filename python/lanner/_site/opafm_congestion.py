"""Reads the CongestionControl block of opafm.xml."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from lanner._base.checks import choose
from lanner._base.errors import show, suggest
from lanner._site.congestion import NO_CREDIT_STARVATION, LevelSettings, SiteCongestion
from lanner._site.opafm import checked_number
from lanner._site.qos import WEIGHT_BYTES

# The default and the highest value of each tag.
_TAGS = {
    "Enable": (0, 1),
    "Debug": (0, 1),
    "Switch/Threshold": (8, 15),
    "Switch/PacketSize": (0, 162),
    "Switch/MarkingRate": (0, 65535),
    "Switch/VictimMarkingEnable": (0, 1),
    "Switch/CsThreshold": (0, 15),
    "Switch/CsReturnDelay": (0, 65535),
    "Fi/Increase": (5, 255),
    "Fi/Timer": (10, 65535),
    "Fi/Threshold": (8, 255),
    "Fi/Min": (0, 255),
    "Fi/Limit": (127, 895),
    "Fi/DesiredMaxDelay": (8000, 2**32 - 1),
}
_BASIS = "Fi/Basis"
_INDEX_FOR = {"qp": "flow", "sl": "class"}
# The table of delays is built for a packet of the largest MTU and this much more.
_PACKET_OVERHEAD = 40
# The first generation of switches holds no more.
_MOST_MARKING_RATE = 255


def read_congestion(
    scopes: list[Element], levels: Iterable[int], largest_mtu: int, warnings: list[str]
) -> SiteCongestion | None:
    """None if the file has no such block. The instance's own tags replace the common ones."""
    blocks = [block for scope in scopes for block in scope.iter("CongestionControl")]
    if not blocks:
        return None
    given = {
        (child.tag if leaf is child else f"{child.tag}/{leaf.tag}"): (leaf.text or "").strip()
        for block in blocks
        for child in block
        for leaf in (child if child.tag in ("Switch", "Fi") else [child])
    }
    known = [*_TAGS, _BASIS]
    warnings += [
        f"CongestionControl: the fabric manager does not know {show(tag)}; {suggest(tag, known)}"
        for tag in given
        if tag not in known
    ]
    basis = choose(f"CongestionControl: {_BASIS}", given.get(_BASIS, "qp").lower(), _INDEX_FOR)
    values = {
        tag: checked_number(f"CongestionControl: {tag}", given.get(tag, str(default)), most)
        for tag, (default, most) in _TAGS.items()
    }
    limit = max(1, values["Fi/Limit"])
    shared = {
        "threshold": values["Switch/Threshold"],
        "least_packet": f"{values['Switch/PacketSize'] * WEIGHT_BYTES}B",
        "marking_rate": min(values["Switch/MarkingRate"], _MOST_MARKING_RATE),
        "victims": "all" if values["Switch/VictimMarkingEnable"] else "none",
        "index_for": _INDEX_FOR[basis],
        "limit": limit,
        "max_delay": f"{values['Fi/DesiredMaxDelay']}ns",
        "max_delay_packet": f"{largest_mtu + _PACKET_OVERHEAD}B",
    }
    settings = LevelSettings(
        values["Fi/Increase"], values["Fi/Timer"], min(values["Fi/Min"], limit)
    )
    left_out = [NO_CREDIT_STARVATION] if values["Switch/CsThreshold"] else []
    return SiteCongestion(bool(values["Enable"]), shared, dict.fromkeys(levels, settings), left_out)
