"""Reads opensm.conf into the tables that OpenSM would program."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from lanner._base.errors import InputError, show, suggest
from lanner._base.pasted import pasted_lines
from lanner._base.ranges import format_ranges
from lanner._site.opensm_congestion import CONGESTION_KEYS, read_congestion
from lanner._site.opensm_numbers import numbers_in
from lanner._site.qos import (
    BLOCK_ENTRIES,
    DATA_LANES,
    DROPPED,
    MOST_ENTRIES,
    NO_LIMIT,
    SERVICE_LEVELS,
    Entries,
    PortTables,
    SiteQos,
)
from lanner._site.routing import SiteRouting

_DEFAULTS = {
    "high_limit": "0",
    "vlarb_high": "0:4," + ",".join(f"{lane}:0" for lane in range(1, 15)),
    "vlarb_low": "0:0," + ",".join(f"{lane}:4" for lane in range(1, 15)),
    "sl2vl": ",".join(map(str, [*range(15), 7])),
    "max_vls": "0",
}
_KEYS = [
    "qos",
    "qos_policy_file",
    "max_op_vls",
    *(f"qos_{port}{name}" for port in ("", "ca_", "swe_", "sw0_", "rtr_") for name in _DEFAULTS),
]
_ROUTE_CHANGERS = (
    *("scatter_ports", "port_shifting", "connect_roots", "max_reverse_hops", "hop_weights_file"),
    *("cn_guid_file", "io_guid_file", "ids_guid_file", "guid_routing_order_file"),
    *("port_search_ordering_file", "port_prof_ignore_file"),
)
# With these values, or with 0, they leave the links alone.
_LINK_KEYS = {"force_link_width": 255, "force_link_speed": 15, "force_link_speed_ext": 31}
_ROUTING_KEYS = ("routing_engine", "lmc", "root_guid_file", *_ROUTE_CHANGERS)
_UNSET = ("", "(null)", "0", "FALSE")
_ALL_KEYS = (*_KEYS, *_ROUTING_KEYS, *CONGESTION_KEYS)
_POLICY_SECTION = re.compile(r"qos-(levels|ulps|match-rules|setup)|port-groups")
_LONGEST_LINE = 1022
_LANES_BY_CODE = (1, 1, 2, 4, 8, 15)


def read_opensm(text: str, port_entries: int, port_lanes: int, force_qos: bool = False) -> SiteQos:
    config = _Config(text, port_entries, port_lanes)
    routing = _routing(config.routing)
    is_off = config.qos not in (None, "TRUE") and not force_qos
    qos = _without_qos(config) if is_off else _with_qos(config, routing, force_qos)
    congestion = read_congestion(config.congestion)
    if congestion and congestion.why_off:
        qos.warnings.append(congestion.why_off)
    return replace(qos, routing=routing, congestion=congestion)


def _routing(values: Mapping[str, str]) -> SiteRouting:
    given = {key: value for key, value in values.items() if value not in _UNSET}
    engines = re.findall(r"[^\s,]+", given.get("routing_engine", ""))
    return SiteRouting(
        engines=tuple(each for each in engines if each != "no_fallback"),
        lmc=next(numbers_in(given.get("lmc", "")), 0),
        has_root_file="root_guid_file" in given,
        left_out=tuple(
            key for key in (*_ROUTE_CHANGERS, "no_fallback") if key in (*given, *engines)
        ),
    )


def _with_qos(config: "_Config", routing: SiteRouting, force_qos: bool) -> SiteQos:
    if config.qos is None and not force_qos:
        config.warnings.append(
            "QoS is off unless the whole file has the line qos TRUE, or OpenSM starts with -Q; "
            "these tables are applied as if it did"
        )
    if routing.engines[:1] == ("torus-2QoS",):
        config.warnings.append("torus-2QoS replaces the file's sl2vl, which Lanner still applies")
    switch, adapter = config.tables("swe"), config.tables("ca")
    config.warn_of_other_ports()
    config.warn_of_idle_lanes({"swe": switch, "ca": adapter})
    return SiteQos(switch, adapter, list(dict.fromkeys(config.warnings)))


def _without_qos(config: "_Config") -> SiteQos:
    one_lane = PortTables(dict.fromkeys(range(SERVICE_LEVELS), 0), [(0, 0)], [(0, 64)], 0)
    warning = (
        f"QoS is off, as qos is {show(config.qos)} and not TRUE, in capitals. OpenSM programs no "
        "table, so all levels share one lane. If it starts with -Q, set force_qos"
    )
    return SiteQos(one_lane, one_lane, [*config.warnings, warning])


class _Config:
    def __init__(self, text: str, port_entries: int, port_lanes: int) -> None:
        self.warnings: list[str] = []
        self._values: dict[str, str] = {}
        self.routing: dict[str, str] = {}
        self.congestion: list[tuple[str, str]] = []
        for number, line in pasted_lines(text):
            self._read(number, line.partition("#")[0])
        if not (self._values or self.warnings or self.congestion):
            raise InputError("has no QoS key of opensm.conf, such as qos or qos_vlarb_low")
        self.qos = self._values.get("qos")
        self._entries = port_entries
        self._programmed = BLOCK_ENTRIES if port_entries == MOST_ENTRIES else port_entries
        code = next(numbers_in(self._values.get("max_op_vls", "")), 5) % 256
        self._lanes = min(port_lanes, _LANES_BY_CODE[min(code, 5)])
        if code > 5:
            self.warnings.append(
                f"max_op_vls {code} sets no limit: it is a code, in which 1 to 5 mean 1, 2, 4, 8 "
                "and 15 lanes"
            )

    def _read(self, number: int, line: str) -> None:
        key, value, *_ = *line.split(maxsplit=1), "", ""
        if _POLICY_SECTION.fullmatch(key):
            raise InputError(
                "is a qos-policy.conf, which only picks service levels; give opensm.conf instead"
            )
        name, equals, _ = key.partition("=")
        if name in _ALL_KEYS and (equals or value.startswith("=")):
            effect = "ignores the line" if equals else 'reads the "=" as part of the value'
            self.warnings.append(f'line {number}: remove the "=" after {name}; OpenSM {effect}')
        if key in _ALL_KEYS and len(line.rstrip()) > _LONGEST_LINE:
            self.warnings.append(
                f"line {number}: OpenSM reads only the first {_LONGEST_LINE} characters of {key}, "
                "and Lanner all; shorten it"
            )
        value = re.sub(r"^([\"'])(.*)\1$", r"\2", value.strip())
        if key in _KEYS:
            self._warn_of_surprises(number, key, value)
            self._values[key] = value
        elif key in _ROUTING_KEYS:
            self.routing[key] = value
        elif key in _LINK_KEYS and next(numbers_in(value), 0) not in (0, _LINK_KEYS[key]):
            self.warnings.append(
                f"{key} is left out; links run as the fabric's file or [links] says"
            )
        elif key in CONGESTION_KEYS:
            self.congestion.append((key, value))
        elif re.fullmatch(r"[\d,:]+", key):
            self.warnings.append(
                f"line {number} looks like the rest of a wrapped table, and is ignored; join it"
            )
        elif key.lower().startswith(("qos", "cc_", "congestion")) and name not in _ALL_KEYS:
            hint = suggest(key, _KEYS if key.lower().startswith("qos") else CONGESTION_KEYS)
            self.warnings.append(f"line {number}: OpenSM ignores the key {show(key)}; {hint}")

    def _warn_of_surprises(self, number: int, key: str, value: str) -> None:
        if self._values.get(key, "(null)") not in ("(null)", "0", "-1", value):
            self.warnings.append(f"{key} is given again with another value; the last one counts")
        if octal := re.search(r"\b0+[1-7][0-7]+\b", value):
            self.warnings.append(
                f"line {number}: OpenSM reads {octal[0]} as octal, which is {int(octal[0], 8)}"
            )

    def warn_of_other_ports(self) -> None:
        for port, owner in (("sw0", "a switch's management port"), ("rtr", "routers")):
            for name in ("vlarb_high", "vlarb_low", "sl2vl"):
                key = self._setting(port, name)[0]
                if key and not self._setting("swe", name)[0] and not self._setting("ca", name)[0]:
                    self.warnings.append(f"{key} is for {owner} only; for data, set qos_{name}")

    def warn_of_idle_lanes(self, ports: Mapping[str, PortTables]) -> None:
        weighted: dict[str, set[int]] = {}
        used: dict[str, set[int]] = {}
        for port, tables in ports.items():
            for name, entries in (("vlarb_high", tables.high), ("vlarb_low", tables.low)):
                key, _ = self._setting(port, name)
                weighted.setdefault(key, set()).update(lane for lane, weight in entries if weight)
                used.setdefault(key, set()).update(tables.lanes.values())
        self.warnings += [
            f"{key} gives weight to lane {format_ranges(sorted(idle))}, which no service level "
            "uses; check sl2vl"
            for key, lanes in weighted.items()
            if key and (idle := lanes - used[key])
        ]

    def tables(self, port: str) -> PortTables:
        key, value = self._setting(port, "max_vls")
        if key and next(numbers_in(value)) < self._lanes:
            self.warnings.append(f"{key} does not limit the lanes; max_op_vls does")
        return PortTables(
            self._sl2vl(*self._setting(port, "sl2vl")),
            self._vlarb(*self._setting(port, "vlarb_high")),
            self._vlarb(*self._setting(port, "vlarb_low")),
            next(numbers_in(self._setting(port, "high_limit")[1])),
        )

    def _setting(self, port: str, name: str) -> tuple[str, str]:
        """The key that counts, which is empty for the default, and its value."""
        for key in (f"qos_{port}_{name}", f"qos_{name}"):
            value = self._values.get(key, "")
            number = next(numbers_in(value), 0)
            if value in ("", "(null)") or (name == "max_vls" and number == 0):
                continue
            if name != "high_limit" or number <= NO_LIMIT:
                return key, value
            if not value.startswith("-"):
                self.warnings.append(f"{key} is over {NO_LIMIT}, so OpenSM ignores it")
        return "", _DEFAULTS[name]

    def _folded(self, key: str, lane: int) -> int:
        folded = lane if self._lanes == DATA_LANES else lane % self._lanes
        if key and folded != lane:
            self.warnings.append(
                f"{key}: ports run {self._lanes} lanes, so higher numbers fold onto those"
            )
        return folded

    def _sl2vl(self, key: str, value: str) -> dict[int, int]:
        written = list(islice(numbers_in(value), SERVICE_LEVELS))
        given = [number % 16 for number in written]
        if (highest := max(written, default=0)) >= 16:
            self.warnings.append(
                f"{key}: lane {highest} is out of range, and becomes {highest % 16}"
            )
        if len(given) < SERVICE_LEVELS:
            self.warnings.append(f"{key} is short, so levels {len(given)} to 15 fall to lane 0")
        lanes = [lane if lane == DROPPED else self._folded(key, lane) for lane in given]
        return dict(enumerate(lanes + [0] * (SERVICE_LEVELS - len(lanes))))

    def _vlarb(self, key: str, value: str) -> Entries:
        numbers = list(islice(numbers_in(value), 2 * MOST_ENTRIES))
        pairs = list(zip(numbers[::2], [*numbers[1::2], 0], strict=False))
        if key and any(weight for _, weight in pairs[self._programmed :]):
            limit = "a port holds" if self._programmed == self._entries else "OpenSM programs of 64"
            self.warnings.append(
                f"{key} has {len(pairs)} entries, and is cut to the {self._programmed} that {limit}"
            )
        entries = []
        for lane, weight in pairs[: self._programmed]:
            entries.append((self._folded(key if weight else "", lane % DATA_LANES), weight % 256))
            if lane >= DATA_LANES or weight >= 256:
                self.warnings.append(
                    f"{key}: {lane}:{weight} is out of range, and becomes "
                    f"{entries[-1][0]}:{entries[-1][1]}"
                )
        return entries + [(0, 0)] * (self._entries - len(entries))
