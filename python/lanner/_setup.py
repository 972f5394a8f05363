"""Turns an experiment's tables into checked, complete settings."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lanner import _units
from lanner._catalogue import kinds, sole_model
from lanner._declarations import (
    EXTERNAL,
    JOB,
    LINK_KINDS,
    LINKS,
    RUN,
    SEED,
    SITE,
    VFABRIC,
    Model,
    Parameter,
)
from lanner._errors import InputError, show
from lanner._placement import Placer
from lanner._ranges import format_ranges
from lanner._site import settings as site
from lanner._site.files import SiteFiles
from lanner._site.lanes import Lanes
from lanner._topology import TOPOLOGIES, Topology
from lanner._traces import locate
from lanner._values import (
    Scope,
    checked_name,
    choose,
    class_names,
    fill,
    refuse_unknown,
    require_table,
)
from lanner._vfabrics import VFabric, traffic_classes

_SECTIONS = (
    "run",
    "topology",
    "links",
    "routing",
    "switch",
    "nic",
    "arbiter",
    "job",
    "traffic_classes",
    "vfabric",
    "external",
)
_MOST_JOBS = 65535
_MOST_BINS = 100_000
_AUTOMATIC_BINS = 250
_MOST_BINS_OF_ALL_SERIES = 2**17

Table = dict[str, Any]


@dataclass(frozen=True)
class PlacedJob:
    name: str
    class_name: str
    hosts: Sequence[int]
    ranks: int
    """Zero unless it is an MPI job."""
    ranks_per_host: int

    def host_of(self, rank: int) -> int:
        return self.hosts[rank // self.ranks_per_host]


class Setup:
    """An experiment, checked as far as single values go. The engine checks how they combine."""

    def __init__(self, tables: Mapping[str, Any], folder: Path) -> None:
        self.folder = folder
        """From which paths count."""
        self._files = SiteFiles(folder)
        self.stamps = self._files.stamps
        """Of the files that it reads, to tell when they have changed."""
        refuse_unknown("", tables, ["seed", "classes", *_SECTIONS])
        given = {name: require_table(name, tables.get(name, {})) for name in _SECTIONS}
        self.flat: dict[str, str] = {}
        """What the engine reads."""
        self.scope = Scope()
        self.filled = self._fill("", {"seed": tables.get("seed", 1)}, [SEED])
        """The experiment with every default filled in."""
        self.classes = self.filled["classes"] = class_names(tables.get("classes", ["default"]))
        self.flat |= {f"classes.{level}": name for level, name in enumerate(self.classes)}

        self.topology = self._read_topology(given["topology"])
        hosts = self.topology.hosts
        self.scope = Scope(
            self.classes,
            range(hosts),
            hosts,
            self.topology.switches,
            host_names=self.topology.host_names,
        )
        self.external = self._read_external(given["external"])
        self.filled["links"] = self._read_links(given["links"])
        self._usual_host_bandwidth = self.link("host", "bandwidth")
        self.filled["routing"] = self._fill_model("routing", self._routing(given["routing"]))
        self.filled["switch"] = self._fill_model("switch", given["switch"])
        self.filled["nic"] = self._fill("nic.", given["nic"], sole_model("nic").parameters)
        self.qos_file = self._read_arbiter(given)
        self.filled["traffic_classes"] = traffic_classes(given["traffic_classes"], self.scope)
        self.vfabrics = self._read_vfabrics(given["vfabric"])
        self.jobs = self._read_jobs(given["job"])
        self.filled["run"] = self._read_run(given["run"])
        if self.qos_file:
            self.qos_file.require_service({job.class_name for job in self.jobs})
        lanes = Lanes(self.flat, len(self.classes))
        for switch, ports in enumerate(
            self.topology.forwarding_tables(self.filled["routing"], lanes)
        ):
            self.flat[f"topology.table.{switch}"] = ",".join(map(str, ports))
        self.warnings = self.topology.warnings + (self.qos_file.warnings if self.qos_file else [])

    def host_bandwidth(self, hosts: Collection[int]) -> int:
        """Of their links together, in bits per second."""
        usual, topology = self._usual_host_bandwidth, self.topology
        if not topology.bandwidths:
            return usual * len(hosts)
        return sum(topology.bandwidths.get(topology.attachment(host), usual) for host in hosts)

    def link(self, kind: str, name: str) -> int:
        """A kind of link's latency in picoseconds, or its bandwidth in bits per second."""
        unit = "time" if name == "latency" else name
        return _units.value_of(self.filled["links"][kind][name], unit)

    def time(self, name: str) -> int:
        """One of the run's times, in picoseconds; 0 for no duration."""
        return int(self.flat[f"run.{name}"])

    def _fill(
        self,
        prefix: str,
        table: Mapping[str, Any],
        parameters: Iterable[Parameter],
        also: Iterable[str] = (),
    ) -> Table:
        filled, flat = fill(prefix, table, parameters, self.scope, also)
        self.flat |= flat
        return filled

    def _fill_model(
        self, key: str, table: Mapping[str, Any], common: Iterable[Parameter] = ()
    ) -> Table:
        models = kinds(key.partition(".")[0])
        kind = choose(f"{key}.kind", table.get("kind", next(iter(models))), models)
        parameters = [*common, *models[kind].parameters]
        _refuse_keys_of_other_kinds(key, table, kind, parameters, models.values())
        self.flat[f"{key}.kind"] = kind
        return {"kind": kind} | self._fill(f"{key}.", table, parameters, also=["kind"])

    def _read_topology(self, table: Mapping[str, Any]) -> Topology:
        if "kind" not in table:
            raise InputError(f"topology.kind: is required; choose from {', '.join(TOPOLOGIES)}")
        values = self._fill_model("topology", table)
        topology = TOPOLOGIES[values["kind"]](values, self._files)
        self.filled["topology"] = self._fill_model("topology", topology.values)
        self.flat["topology.hosts"] = str(topology.hosts)
        self.flat["topology.hosts_per_group"] = str(topology.hosts_per_group)
        return topology

    def _read_external(self, table: Mapping[str, Any]) -> Sequence[int]:
        self.filled["external"] = self._fill("external.", table, EXTERNAL.parameters)
        if "hosts" not in table:
            return ()
        hosts = self.scope.host_list("external.hosts", table["hosts"])
        kept = frozenset(hosts)
        others = [host for host in self.scope.hosts if host not in kept]
        self.scope = replace(self.scope, hosts=others, external=kept)
        return hosts

    def _read_links(self, table: Mapping[str, Any]) -> Table:
        common = self._fill("links.", table, LINKS.parameters, also=LINK_KINDS)
        by_kind = {}
        for kind in LINK_KINDS:
            own = require_table(f"links.{kind}", table.get(kind, {}))
            known = [p for p in LINKS.parameters if kind != "host" or p.name != "error_rate"]
            inherited = {parameter.name: common[parameter.name] for parameter in known}
            by_kind[kind] = self._fill(f"links.{kind}.", {**inherited, **own}, known)
        return common | by_kind

    def _routing(self, table: Mapping[str, Any]) -> Table:
        usable = self.topology.routings
        kind = choose("routing.kind", table.get("kind", usable[0]), kinds("routing"))
        if kind not in usable and kind != "minimal":
            raise InputError(
                f"routing.kind: {show(kind)} does not route a {self.topology.model.name}; "
                f"choose from {', '.join(usable)}"
            )
        return {
            **self.topology.routing_defaults,
            **table,
            "kind": kind if kind in usable else usable[0],
        }

    def _read_arbiter(self, given: Mapping[str, Mapping[str, Any]]) -> site.QosFile | None:
        table = given["arbiter"]
        if not any(form in table for form in site.FORMATS):
            site.refuse_port_keys(table)
            self.filled["arbiter"] = self._fill_model("arbiter", table)
            return None
        self.filled["arbiter"] = self._fill_model(
            "arbiter", {"kind": "vlarb", **table}, SITE.parameters
        )
        site.leave_to_file(given, self.filled)
        mtu = max(site.packet_sizes(self.flat, len(self.classes)))
        qos_file = site.QosFile(self.filled, mtu, self._files)
        self.flat |= qos_file.flat()
        self.flat["nic_arbiter.carry_deficit"] = self.flat["arbiter.carry_deficit"]
        return qos_file

    def _read_vfabrics(self, tables: Mapping[str, Any]) -> dict[str, VFabric]:
        self.filled["vfabric"] = {}
        for name, table in tables.items():
            key = f"vfabric.{checked_name('vfabric', name)}"
            self.filled["vfabric"][name] = self._fill(
                f"{key}.", require_table(key, table), VFABRIC.parameters
            )
        return {
            name: VFabric.read(name, values, self.filled["traffic_classes"], self.scope)
            for name, values in self.filled["vfabric"].items()
        }

    def _read_jobs(self, tables: Mapping[str, Any]) -> list[PlacedJob]:
        if len(tables) > _MOST_JOBS or not (tables or self.external):
            raise InputError(f"job: there must be 1 to {_MOST_JOBS} jobs, each a table [job.NAME]")
        placer = Placer(int(self.filled["seed"]))
        self.filled["job"] = {}
        jobs = []
        for number, (name, table) in enumerate(tables.items()):
            key = f"job.{checked_name('job', name)}"
            if not isinstance(table, Mapping):
                raise InputError(f"{key}: is outside any job; put it below a heading [job.NAME]")
            job, scope = self._read_job(key, table)
            hosts = scope.host_list(f"{key}.hosts", job["hosts"])
            jobs.append(self._place(name, job, hosts, placer))
            self.flat |= {f"jobs.{number}": name, f"{key}.hosts": format_ranges(jobs[-1].hosts)}
            self.filled["job"][name] = job
        return jobs

    def _place(self, name: str, job: Table, hosts: Sequence[int], placer: Placer) -> PlacedJob:
        """An MPI job on "all" hosts takes as many free ones as its ranks need."""
        ranks = (
            self._read_trace(f"job.{name}.path", job["path"])
            if "path" in job
            else int(job.get("ranks", 0))
        )
        per_host = int(job.get("ranks_per_host", 0))
        size = int(job["size"]) if "size" in job else None
        if size is None and ranks and job["hosts"] == "all":
            size = -(-ranks // per_host)
        hosts = placer.place(name, hosts, size, job["placement"] == "random")
        return PlacedJob(name, job["class"], hosts, ranks or per_host * len(hosts), per_host)

    def _read_trace(self, key: str, path: str) -> int:
        """Returns its ranks."""
        try:
            trace = locate(self.folder / Path(path).expanduser())
        except (InputError, RuntimeError) as error:
            raise InputError(f"{key}: {error}") from None
        self.flat[key] = trace.located
        self.stamps.append(trace.stamp)
        return trace.ranks

    def _read_job(self, key: str, table: Mapping[str, Any]) -> tuple[Table, Scope]:
        if "vfabric" not in table:
            return self._fill_model(
                key, {"class": self.classes[0], **table}, JOB.parameters
            ), self.scope
        vfabric = self.vfabrics[choose(f"{key}.vfabric", table["vfabric"], self.vfabrics)]
        job = self._fill_model(key, {"class": vfabric.classes[0], **table}, JOB.parameters)
        scope = vfabric.confine(key, job, self.scope)
        if "targets" in job:
            self.flat[f"{key}.targets"] = format_ranges(scope.host_list(key, job["targets"]))
        return job, scope

    def _read_run(self, table: Mapping[str, Any]) -> Table:
        run = self._fill("run.", table, RUN.parameters)
        run.setdefault("stall_timeout", _units.exact_time(max(10**9, 100 * self._slowest_hop())))
        times = {"duration": 0} | {name: _units.value_of(run[name], "time") for name in run}
        length = times["warmup"] + times["duration"] if times["duration"] else 0
        most_bins = _MOST_BINS if "bin" in run else _AUTOMATIC_BINS
        times.setdefault("bin", _round_up(length / _AUTOMATIC_BINS) if length else 1000)
        if length > times["bin"] * most_bins:
            least = _units.exact_time(_round_up(length / most_bins))
            raise InputError(f'run.bin: gives more than {most_bins:,} bins; raise it to "{least}"')
        self.flat |= {f"run.{name}": str(time) for name, time in times.items()}
        ports = self.topology.switches * self.topology.ports + self.topology.hosts
        self.flat["run.most_bins"] = str(most_bins)
        for name, series in (("port", ports), ("switch", self.topology.switches)):
            bins = min(most_bins, max(1, _MOST_BINS_OF_ALL_SERIES // series))
            self.flat[f"run.most_{name}_bins"] = str(bins)
        return run

    def _slowest_hop(self) -> int:
        sizes = [*self.flat["nic.mtu"].split(","), self.flat["switch.flit"]]
        bits = 8 * max(_units.value_of(size, "size") for size in sizes)
        return _units.value_of(self.flat["switch.latency"], "time") + max(
            self.link(kind, "latency") + bits * 10**12 // self.link(kind, "bandwidth")
            for kind in LINK_KINDS
        )


def _round_up(picoseconds: float) -> int:
    """The next of 1, 2, 5, 10, 20, 50 and so on."""
    steps: Iterable[int] = (digit * 10**power for power in range(19) for digit in (1, 2, 5))
    return next(step for step in steps if step >= picoseconds)


def _refuse_keys_of_other_kinds(
    key: str, table: Mapping[str, Any], kind: str, own: Sequence[Parameter], models: Iterable[Model]
) -> None:
    strangers = set(table) - {parameter.key for parameter in own}
    for model in models:
        for parameter in model.parameters:
            if parameter.key in strangers:
                raise InputError(
                    f"{key}.{parameter.key}: belongs to kind {show(model.name)}, "
                    f"not {show(kind)}; remove it, or change {key}.kind"
                )
