"""Puts a site's QoS file into an experiment."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from lanner._base.errors import InputError, show, suggest
from lanner._base.inputs import InputFiles
from lanner._base.typed import PortTable, Values, Weight
from lanner._network.topology import Topology
from lanner._site.congestion import without_overridden
from lanner._site.opensm import read_opensm
from lanner._site.qos import DROPPED, USUAL_ENTRIES, Entries, PortTables, SiteQos
from lanner._site.routing import engine_for, warnings_about_routing

FORMATS = ("opensm", "opafm")
PORT_KEYS = ("port_entries", "port_lanes", "force_qos")
_PORT_ENTRIES = {"opensm": USUAL_ENTRIES, "opafm": 16}
_SWITCHES = {"opensm": ("infiniband",), "opafm": ("infiniband", "omnipath")}
_DECIDED = {
    "arbiter": ("high", "low", "high_limit"),
    "switch": ("sl2vl", "port_sl2vl", "sl2sc", "sc2sl", "sc2vl"),
}
"""The keys that a file stands for."""


class QosFile:
    def __init__(
        self, filled: Mapping[str, Any], mtu: int, files: InputFiles, topology: Topology
    ) -> None:
        arbiter, self._switch = filled["arbiter"], filled["switch"]["kind"]
        form, *others = (each for each in FORMATS if each in arbiter)
        self._key, self._classes = f"arbiter.{form}", filled["classes"]
        if others:
            raise InputError("arbiter.opafm: cannot go with arbiter.opensm; remove one")
        if self._switch not in _SWITCHES[form]:
            choices = " or ".join(map(show, _SWITCHES[form]))
            raise InputError(f"{self._key}: needs switch.kind {choices}")
        entries = int(arbiter.get("port_entries", 0))
        lanes = checked_lanes("arbiter.port_lanes", int(arbiter["port_lanes"]))
        text = files.text(self._key, arbiter[form])
        with files.blaming(self._key, arbiter[form]):
            self.qos = read_qos(form, text, mtu, entries, lanes, arbiter["force_qos"])
        self.engine = engine_for(self.qos.routing, topology)
        self.levels = self._levels()
        """The service level of each class."""
        self.sets_tables = arbiter["kind"] == "vlarb"
        """Whether the arbiter follows the file. All else in the file holds under any arbiter."""
        if not self.sets_tables:
            self.qos.warnings.append(
                f"its arbitration tables are not followed, as arbiter.kind is "
                f'{show(arbiter["kind"])} and not "vlarb"; its other settings still hold'
            )

    def congestion_table(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The experiment's [congestion], with the file's settings where it has none."""
        own = self.qos.congestion
        if own is None or given.get("kind", "fecn" if own.is_on else "none") != "fecn":
            return dict(given)
        return without_overridden(own.table(self._classes, self.levels), given) | dict(given)

    def warnings(self, routing: str, scheme: str) -> list[str]:
        about_routing = warnings_about_routing(self.qos.routing, self.engine, routing)
        found = (*self.qos.warnings, *about_routing, *self._about_congestion(scheme))
        # The scheme fecn applies the settings even of a file that has them turned off.
        mended = self.qos.congestion.why_off if self.qos.congestion and scheme == "fecn" else ""
        return [f"{self._key}: {each}" for each in found if each != mended]

    def _about_congestion(self, scheme: str) -> Iterator[str]:
        own = self.qos.congestion
        if own and scheme == "fecn":
            yield from own.warnings
        elif own and own.is_on:
            yield f"its congestion control is not followed, as congestion.kind is {show(scheme)}"

    def values(self) -> Values:
        """The settings that the file stands for."""
        qos = self.qos
        adapter, switch = (
            tuple(p.lanes[n] for n in self.levels) for p in (qos.adapter, qos.switch)
        )
        values: Values = {}
        if self.sets_tables:
            values = _arbiter("arbiter", qos.switch) | _arbiter("nic_arbiter", qos.adapter)
        if self._switch == "omnipath":
            return values | {"switch.sc2vl": adapter}
        if adapter != switch:
            every = frozenset[int]()
            values["switch.port_sl2vl"] = (PortTable(every, every, every, switch),)
        return values | {"switch.sl2vl": adapter}

    def require_service(self, used: Collection[str]) -> None:
        for name, level in zip(self._classes, self.levels, strict=True):
            for ports, tables in (("adapters", self.qos.adapter), ("switches", self.qos.switch)):
                lane = tables.lanes[level]
                is_served = tables.serves(lane) if self.sets_tables else lane != DROPPED
                if name in used and not is_served:
                    fate = "discard" if lane == DROPPED else "give no weight"
                    raise InputError(
                        f"{self._key}: class {show(name)} is service level {level}, on lane "
                        f"{lane}, which {ports} {fate}; change the file, or the job's class"
                    )

    def _levels(self) -> Sequence[int]:
        names, classes = self.qos.names, self._classes
        any_case = {name.lower(): level for name, level in reversed(names.items())}
        found = {c: names.get(c, any_case[c.lower()]) for c in classes if c.lower() in any_case}
        by_name = len(found) == len(classes) or any(name in names for name in classes)
        for place, name in enumerate(classes):
            if (name not in found) if by_name else (place not in self.qos.switch.lanes):
                hint = suggest(name, names) if names else "merge some classes"
                raise InputError(f"{self._key}: has no service level for {show(name)}; {hint}")
        if by_name:
            return [found[name] for name in classes]
        if names and classes != ["default"]:
            owners = {level: name for name, level in reversed(names.items())}
            taken = ", ".join(f"{show(c)} is {show(owners[n])}" for n, c in enumerate(classes))
            self.qos.warnings.append(
                f"the classes take the service levels in order, so {taken}; to choose, name each "
                "class after a vFabric or a QoS group"
            )
        return range(len(classes))


def leave_to_file(given: Mapping[str, Mapping[str, Any]], filled: Mapping[str, Any]) -> None:
    for section, keys in _DECIDED.items():
        is_decided = section != "arbiter" or filled["arbiter"]["kind"] == "vlarb"
        for key in keys if is_decided else ():
            if key in given[section]:
                raise InputError(f"{section}.{key}: the arbiter's file sets this; remove it")
            filled[section].pop(key, None)


def refuse_port_keys(arbiter: Mapping[str, Any]) -> None:
    for key in PORT_KEYS:
        if key in arbiter:
            raise InputError(f"arbiter.{key}: goes with arbiter.opensm or arbiter.opafm; remove it")


def checked_lanes(key: str, port_lanes: int) -> int:
    if port_lanes not in (1, 2, 4, 8, 15):
        raise InputError(f"{key}: {port_lanes} is not one of 1, 2, 4, 8 and 15")
    return port_lanes


def read_qos(
    form: str, text: str, mtu: int, port_entries: int | None, port_lanes: int, force_qos: bool
) -> SiteQos:
    entries = port_entries or _PORT_ENTRIES[form]
    if form == "opafm":
        # Few experiments need an XML parser.
        from lanner._site.opafm_tables import read_opafm

        return read_opafm(text, mtu, entries, port_lanes)
    return read_opensm(text, entries, port_lanes, force_qos)


def _arbiter(prefix: str, tables: PortTables) -> Values:
    return {
        f"{prefix}.kind": "vlarb",
        f"{prefix}.high": _weights(tables.high),
        f"{prefix}.low": _weights(tables.low),
        f"{prefix}.high_limit": tables.high_limit,
    }


def _weights(entries: Entries) -> tuple[Weight, ...]:
    return tuple(Weight(*entry) for entry in entries) or (Weight(0, 0),)
