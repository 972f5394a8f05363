"""Reads the CongestionControl block of opafm.xml."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from lanner._base.errors import show, suggest
from lanner._site.congestion import LevelSettings, SiteCongestion
from lanner._site.opafm import checked_number
from lanner._site.qos import WEIGHT_BYTES

# The default and the highest value of each tag.
_TAGS = {
    "Enable": (0, 1),
    "Debug": (0, 1),
    "Switch/Threshold": (8, 15),
    "Switch/PacketSize": (0, 162),
    "Switch/MarkingRate": (0, 65535),
    "Switch/VictimMarkingEnable": (1, 1),
    "Fi/Increase": (5, 255),
    "Fi/Timer": (10, 65535),
    "Fi/Threshold": (8, 255),
    "Fi/Min": (0, 255),
    "Fi/Limit": (127, 895),
    "Fi/DesiredMaxDelay": (8300, 2**32 - 1),
}
# The first generation of switches holds no more.
_MOST_MARKING_RATE = 255


def read_congestion(
    scopes: list[Element], levels: Iterable[int], warnings: list[str]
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
    warnings += [
        f"CongestionControl: the fabric manager does not know {show(tag)}; {suggest(tag, _TAGS)}"
        for tag in given
        if tag not in _TAGS
    ]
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
        "limit": limit,
        "max_delay": f"{values['Fi/DesiredMaxDelay']}ns",
    }
    settings = LevelSettings(
        values["Fi/Increase"], values["Fi/Timer"], min(values["Fi/Min"], limit)
    )
    return SiteCongestion(bool(values["Enable"]), shared, dict.fromkeys(levels, settings))
