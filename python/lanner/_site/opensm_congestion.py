"""Reads the congestion control keys of opensm.conf."""

import re
from collections.abc import Sequence
from typing import Any

from lanner._base.errors import InputError, show
from lanner._site.congestion import NO_CREDIT_STARVATION, LevelSettings, SiteCongestion
from lanner._site.opensm_numbers import numbers_in
from lanner._site.qos import SERVICE_LEVELS, WEIGHT_BYTES

_SWITCH, _ADAPTER = "cc_sw_cong_setting_", "cc_ca_cong_setting_"
# The bit of the switches' control map without which a key is not programmed.
_CONTROL_BITS = {"victim_mask": 0, "threshold": 2, "packet_size": 2, "marking_rate": 4}
_STARVATION_BIT = 3
_BY_LEVEL = {"ccti_increase": 255, "ccti_timer": 65535, "ccti_min": 255}
_MOST_ENTRIES = 128
_WHY_OFF = (
    "the cc_ keys set up congestion control, but OpenSM leaves it off without the line "
    'congestion_control TRUE, in capitals; add that line, or set congestion.kind to "fecn"'
)
CONGESTION_KEYS = (
    *("congestion_control", "cc_key", "cc_max_outstanding_mads", "cc_cct"),
    *(_SWITCH + name for name in (*_CONTROL_BITS, "control_map", "credit_mask")),
    *(f"{_SWITCH}credit_starvation_{name}" for name in ("threshold", "return_delay")),
    *(_ADAPTER + name for name in (*_BY_LEVEL, "port_control", "control_map", "trigger_threshold")),
)


def read_congestion(lines: Sequence[tuple[str, str]]) -> SiteCongestion | None:
    """From the keys and values of the file's lines, in order. None if they set nothing."""
    keys = _Keys(lines)
    is_on = keys.values.get("congestion_control") == "TRUE"
    if not (is_on or keys.number(_SWITCH + "control_map") or keys.number(_ADAPTER + "control_map")):
        return None
    table = keys.table()
    shared = {
        **keys.marking(),
        "index_for": "class" if keys.number(_ADAPTER + "port_control") & 1 else "flow",
        "table": ",".join(table) or "0:0",
    }
    levels = keys.levels(max(0, len(table) - 1))
    return SiteCongestion(is_on, shared, levels, keys.warnings, "" if is_on else _WHY_OFF)


class _Keys:
    def __init__(self, lines: Sequence[tuple[str, str]]) -> None:
        self._lines, self.values = lines, dict(lines)
        self.warnings: list[str] = []

    def number(self, key: str, most: int = 2**32) -> int:
        return _at_most(key, next(numbers_in(self.values.get(key, "")), 0), most)

    def marking(self) -> dict[str, Any]:
        control_map = self.number(_SWITCH + "control_map")
        mask = self.values.get(_SWITCH + "victim_mask", "0")
        if not re.fullmatch(r"(0[xX])?[0-9a-fA-F]{1,64}", mask):
            raise InputError(f"{_SWITCH}victim_mask: {show(mask)} is not a hexadecimal number")
        fields = {
            "victim_mask": int(mask, 16),
            "threshold": self.number(_SWITCH + "threshold", 15),
            "packet_size": self.number(_SWITCH + "packet_size", 255),
            "marking_rate": self.number(_SWITCH + "marking_rate", 65535),
        }
        for name, place in _CONTROL_BITS.items():
            if fields[name] and not control_map >> place & 1:
                self.warnings.append(
                    f"{_SWITCH}{name} has no effect without bit {place} of {_SWITCH}control_map"
                )
                fields[name] = 0
        starves = self.number(_SWITCH + "credit_starvation_threshold")
        if starves and control_map >> _STARVATION_BIT & 1:
            self.warnings.append(NO_CREDIT_STARVATION)
        return {
            "threshold": fields["threshold"],
            "least_packet": f"{fields['packet_size'] * WEIGHT_BYTES}B",
            "marking_rate": fields["marking_rate"],
            "victim_mask": hex(fields["victim_mask"]),
        }

    def table(self) -> list[str]:
        text = self.values.get("cc_cct", "").replace("(null)", "")
        entries = []
        for entry in filter(None, text.split(",")):
            shift, colon, multiplier = entry.partition(":")
            if not colon:
                raise InputError(f"cc_cct: {show(entry)} is not an entry; write shift:multiplier")
            fields = (
                _at_most("cc_cct", next(numbers_in(each), 0), most)
                for each, most in ((shift, 3), (multiplier, 2**14 - 1))
            )
            entries.append(":".join(map(str, fields)))
        if len(entries) > _MOST_ENTRIES:
            self.warnings.append(f"cc_cct is cut to the {_MOST_ENTRIES} entries that OpenSM reads")
        return entries[:_MOST_ENTRIES]

    def levels(self, last_index: int) -> dict[int, LevelSettings]:
        settings = {level: dict.fromkeys(_BY_LEVEL, 0) for level in range(SERVICE_LEVELS)}
        for key, text in self._lines:
            if (name := key.removeprefix(_ADAPTER)) not in _BY_LEVEL:
                continue
            numbers = [next(numbers_in(word)) for word in text.split()]
            if len(numbers) < 2 or numbers[0] >= SERVICE_LEVELS:
                raise InputError(f"{key}: {show(text)} is not a service level and a value")
            settings[numbers[0]][name] = _at_most(key, numbers[1], _BY_LEVEL[name])
        control_map = self.number(_ADAPTER + "control_map")
        self.warnings += [
            f"the ccti keys of level {level} have no effect without bit {level} of "
            f"{_ADAPTER}control_map"
            for level, own in settings.items()
            if any(own.values()) and not control_map >> level & 1
        ]
        return {
            level: LevelSettings(
                own["ccti_increase"], own["ccti_timer"], min(own["ccti_min"], last_index)
            )
            for level, own in settings.items()
            if control_map >> level & 1
        }


def _at_most(key: str, number: int, most: int) -> int:
    if number > most:
        raise InputError(f"{key}: {number} does not fit its field; give 0 to {most}")
    return number
