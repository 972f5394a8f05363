"""Turns an experiment's tables into checked, complete settings."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lanner._base import units
from lanner._base.checks import class_names, refuse_unknown, require_table
from lanner._base.declarations import LINK_KINDS
from lanner._base.errors import InputError, show
from lanner._base.inputs import InputFiles, Snapshot
from lanner._base.scope import Scope
from lanner._config import fecn, idle
from lanner._config.catalogue import TOPOLOGIES, choose_model, kinds, sole_model
from lanner._config.jobs import JobReader
from lanner._config.plugins import Plugins
from lanner._config.sections import CONGESTION, EXTERNAL, LINKS, SEED, SITE
from lanner._config.settings import Settings, Table
from lanner._config.times import read_run
from lanner._config.vfabrics import read_vfabrics
from lanner._network.cables import End
from lanner._network.failures import FAILURES
from lanner._network.tiers import Tiers
from lanner._network.topology import Topology
from lanner._network.tree_levels import TreeLevels
from lanner._site.qos import FLIT_WITH_HEADERS, HEADERS
from lanner._site.qos_file import FORMATS, QosFile, leave_to_file, refuse_port_keys

_SECTIONS = (
    "run",
    "topology",
    "links",
    "routing",
    "switch",
    "nic",
    "congestion",
    "arbiter",
    "host",
    "job",
    "traffic_classes",
    "vfabric",
    "external",
)

_BY_FORWARDING_TABLES = ("min_hop", "up_down", "ftree", "tables")


class Setup(Settings):
    """An experiment, checked as far as single values go. The engine checks how they combine."""

    def __init__(
        self, tables: Mapping[str, Any], folder: Path, plugins: Plugins, snapshot: Snapshot
    ) -> None:
        super().__init__(plugins)
        self.folder = folder
        """The folder to which the experiment's paths are relative."""
        self.snapshot = snapshot
        self._files = InputFiles(folder, snapshot)
        self.stamps = self._files.stamps
        """A hash of each input file, so that a resumed sweep notices changes."""
        self.trace_stamps = self._files.traces
        if "plugins" in tables:
            raise InputError(
                "plugins: an experiment cannot load code; remove this key, and use --plugin FILE"
            )
        refuse_unknown("", tables, ["include", "seed", "classes", *_SECTIONS])
        given = self.given = {name: require_table(name, tables.get(name, {})) for name in _SECTIONS}
        self.filled |= self.fill("", {"seed": tables.get("seed", 1)}, [SEED])
        self.classes = self.filled["classes"] = class_names(tables.get("classes", ["default"]))
        self.values |= {f"classes.{level}": name for level, name in enumerate(self.classes)}

        self.topology = self._read_topology(given["topology"])
        hosts = self.topology.hosts
        self.scope = Scope(
            self.classes,
            range(hosts),
            hosts,
            self.topology.switches,
            host_names=self.topology.host_names,
            lost_host_names=self.topology.lost_host_names,
        )
        self.external = self._read_external(given["external"])
        self.filled["links"] = self._read_links(given["links"])
        switch, nic = _with_real_headers(given)
        self.filled["switch"] = self.fill_model("switch", switch)
        self.filled["nic"] = self.fill("nic.", nic, sole_model("nic").parameters)
        self.qos_file = self._read_arbiter(given)
        self.filled["congestion"] = self._read_congestion(given["congestion"])
        self.filled["routing"] = self._read_routing(given["routing"])
        self.vfabrics = read_vfabrics(self, given["traffic_classes"], given["vfabric"])
        self.filled["host"] = self.fill("host.", given["host"], sole_model("host").parameters)
        reader = JobReader(self, self.topology, self.vfabrics, self._files)
        self.jobs = reader.read(given["job"])
        read_run(self, given["run"], self.topology, [job.name for job in self.jobs])
        if self.qos_file:
            self.qos_file.require_service({job.class_name for job in self.jobs})
        self.warnings = [
            *self.topology.warnings,
            *reader.warnings,
            *idle.about_routing(self, self.topology, given["routing"]),
            *idle.about_placement(self, self.topology),
            *idle.about_switch(self, self.topology),
            *idle.about_congestion_control(self, self.topology),
            *self.warnings_about_site_file(),
        ]
        if self.external:
            self.warnings += idle.about_endpoints(self)
        if self.filled["congestion"]["kind"] == "fecn":
            self.warnings += fecn.faults(self, self.host_bandwidth([0]))

    def warnings_about_site_file(self) -> list[str]:
        chosen = (self.filled[name]["kind"] for name in ("routing", "congestion"))
        return self.qos_file.warnings(*chosen) if self.qos_file else []

    @cached_property
    def changes_of_load(self) -> list[int]:
        """The times at which jobs start or change their pattern, in picoseconds and in order."""
        keys = (f"job.{job.name}.{name}" for job in self.jobs for name in ("start", "change_at"))
        return sorted({self.values[key] for key in keys if key in self.values})

    def last_change_of_load(self, before: int) -> int:
        """In picoseconds; 0 if there was none."""
        return max((time for time in self.changes_of_load if time < before), default=0)

    def cable_latency(self, end: End, kind: int) -> int:
        """In picoseconds, for the cable of that kind in a switch's port."""
        return self.topology.latencies.get(end) or self.link(LINK_KINDS[kind], "latency")

    def host_bandwidth(self, hosts: Collection[int]) -> int:
        """The total bandwidth of these hosts' links, in bits per second."""
        usual, topology = self.link("host", "bandwidth"), self.topology
        if not topology.bandwidths:
            return usual * len(hosts)
        return sum(topology.bandwidths.get(topology.attachment(host), usual) for host in hosts)

    def _read_topology(self, table: Mapping[str, Any]) -> Topology:
        if "kind" not in table:
            raise InputError(f"topology.kind: is required; choose from {', '.join(TOPOLOGIES)}")
        values = self.fill_model("topology", table, FAILURES.parameters)
        topology = TOPOLOGIES[values["kind"]](values, self._files, int(self.filled["seed"]))
        self.filled["topology"] = self.fill_model("topology", topology.values, FAILURES.parameters)
        self.values["topology.hosts"] = topology.hosts
        return topology

    def _read_external(self, table: Mapping[str, Any]) -> Sequence[int]:
        self.filled["external"] = self.fill("external.", table, EXTERNAL.parameters)
        if "hosts" not in table:
            return ()
        hosts = self.scope.host_list("external.hosts", table["hosts"])
        kept = frozenset(hosts)
        others = [host for host in self.scope.hosts if host not in kept]
        self.scope = replace(self.scope, hosts=others, external=kept)
        return hosts

    def _read_links(self, table: Mapping[str, Any]) -> Table:
        common = self.fill("links.", table, LINKS.parameters, also=LINK_KINDS)
        by_kind = {}
        for kind in LINK_KINDS:
            own = require_table(f"links.{kind}", table.get(kind, {}))
            known = [p for p in LINKS.parameters if kind != "host" or p.name != "error_rate"]
            inherited = {parameter.name: common[parameter.name] for parameter in known}
            by_kind[kind] = self.fill(f"links.{kind}.", {**inherited, **own}, known)
        return common | by_kind

    def _read_congestion(self, table: Mapping[str, Any]) -> Table:
        table = self.qos_file.congestion_table(table) if self.qos_file else table
        return self.fill_model("congestion", table, CONGESTION.parameters)

    def _read_routing(self, table: Mapping[str, Any]) -> Table:
        kind = table.get("kind", self._default_routing(table))
        model, topology = choose_model("routing", kind, self.plugins), self.topology
        if model.plugin:
            self.values |= topology.routing_values({"kind": kind})
            return self.fill_model("routing", table)
        usable = topology.routings
        if kind not in usable and kind != "minimal":
            is_own = kind in topology.own_routings
            fault = (
                "cannot go round failures" if is_own else f"does not route a {topology.model.name}"
            )
            raise InputError(f"routing.kind: {show(kind)} {fault}; choose from {', '.join(usable)}")
        if kind not in usable and (
            vain := sorted({*table} - {"kind", *kinds("routing")[usable[0]].keys})
        ):
            raise InputError(
                f'routing.{vain[0]}: "minimal" stands for {show(usable[0])} here, which has no '
                "such key; remove it"
            )
        kind = kind if kind in usable else usable[0]
        defaults = topology.routing_defaults if kind in topology.own_routings else {}
        filled = self.fill_model("routing", {**defaults, **table, "kind": kind})
        if kind == "up_down" and self.qos_file and self.qos_file.engine.roots:
            self.values["topology.roots"] = tuple(self.qos_file.engine.roots)
        if kind in _BY_FORWARDING_TABLES:
            self.values["topology.lowest_level"] = tuple(TreeLevels(Tiers(topology)).leaves)
        self.values |= topology.routing_values(filled)
        return filled

    def _default_routing(self, table: Mapping[str, Any]) -> str:
        """The routing that a fabric's opensm.conf asks for, or else the topology's own."""
        asked = self.qos_file.engine.kind if self.qos_file else None
        if "root" in table and self.qos_file and "updn" in self.qos_file.qos.routing.engines:
            asked = "up_down"
        is_file = self.topology.model.name == "file"
        if asked and is_file and kinds("routing")[asked].keys.issuperset(table):
            return asked
        return self.topology.routings[0]

    def _read_arbiter(self, given: Mapping[str, Mapping[str, Any]]) -> QosFile | None:
        table = given["arbiter"]
        if not any(form in table for form in FORMATS):
            refuse_port_keys(table)
            self.filled["arbiter"] = self.fill_model("arbiter", table)
            return None
        self.filled["arbiter"] = self.fill_model(
            "arbiter", {"kind": "vlarb", **table}, SITE.parameters
        )
        leave_to_file(given, self.filled)
        mtu = max(self.per_class("nic.mtu"))
        qos_file = QosFile(self.filled, mtu, self._files, self.topology)
        self.values |= qos_file.values()
        if qos_file.sets_tables:
            self.values["nic_arbiter.carry_deficit"] = self.values["arbiter.carry_deficit"]
        return qos_file


def _with_real_headers(given: Mapping[str, Mapping[str, Any]]) -> tuple[Table, Table]:
    """The switch's and the NIC's tables. A site's QoS file counts the bytes of real packets."""
    switch, nic = dict(given["switch"]), dict(given["nic"])
    form = next((each for each in FORMATS if each in given["arbiter"]), None)
    if form is None or units.parse(nic.get("header"), "size") == 0:
        return switch, nic
    return {"flit": FLIT_WITH_HEADERS} | switch, {"header": HEADERS[form]} | nic
