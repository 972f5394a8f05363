"""What a QoS file gives each service level, worked out without a simulation."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import pandas as pd

from lanner._base.declarations import Parameter
from lanner._base.errors import InputError, about, show
from lanner._base.paths import PathLike, expand_home
from lanner._base.ranges import parse_ranges
from lanner._base.scope import Scope
from lanner._base.text import read_text
from lanner._base.typed import Values
from lanner._base.units import value_of
from lanner._base.values import fill
from lanner._config.experiment import Experiment, as_experiment
from lanner._config.payloads import has_short_packets, largest_payloads
from lanner._config.plugins import PluginFiles
from lanner._config.sections import LINKS, SITE
from lanner._config.setup import Setup
from lanner._site import opafm, smpquery
from lanner._site.qos import HEADERS, SiteQos
from lanner._site.qos_file import PORT_KEYS, checked_lanes, read_qos
from lanner._tools.explain import congestion, ports
from lanner._tools.explain.experiment import port_of
from lanner._tools.explain.ports import Port

_OPTIONS = (
    Parameter("mtu", "size", "", "4B..1MiB", ""),
    Parameter("header", "size", "", "0B..1KiB", ""),
    LINKS.parameters[0],
    *SITE.parameters,
)
_USUAL_MTU = 4096
# Their turns are whole packets, so shares depend on the packets' sizes.
_COUNT_PACKETS = ("vlarb", "round_robin")


@dataclass(frozen=True)
class Explanation:
    levels: pd.DataFrame
    """A row for each kind of port and service level: `ports`, `level`, `name`, `lane`,
    `packet_bytes`, `requested`, `share` and `longest_wait_ns`. Levels on one lane have its share
    together. A wait is infinite for a level that can starve."""
    warnings: list[str]
    bandwidth_gbps: float
    congestion: pd.DataFrame = field(default_factory=congestion.no_throttles)
    """A row for each service level under InfiniBand's or Omni-Path's congestion control: `level`,
    the `least_rate` of a flow as a share of its link, the `becns_to_least` that bring it there, and
    its `recovery_ns` from there."""


def explain(
    source: Experiment | PathLike,
    *,
    mtu: str | None = None,
    levels: str | None = None,
    bandwidth: str | None = None,
    port_entries: int | None = None,
    port_lanes: int | None = None,
    force_qos: bool = False,
    header: str | None = None,
    plugins: PluginFiles = (),
) -> Explanation:
    """Reads opensm.conf, opafm.xml, smpquery's output or an experiment.

    `levels`, such as "0,1", are those that compete; by default all do. `force_qos` applies the
    tables of an opensm.conf that says qos FALSE. A packet is `mtu` and `header` together, and by
    default has the header of the fabric or of the experiment. In an experiment, `mtu` is by default
    the largest payload that each class's jobs send.
    """
    port = {"port_entries": port_entries, "port_lanes": port_lanes, "force_qos": force_qos or None}
    stated = {"mtu": mtu, "header": header, "bandwidth": bandwidth, **port}
    given = {key: value for key, value in stated.items() if value is not None}
    options = fill("", given, _OPTIONS, Scope())[1]
    size = options.get("mtu")
    rate = options["bandwidth"]
    if not isinstance(source, Experiment) and Path(source).suffix.lower() != ".toml":
        qos, usual_header = _read(expand_home(source), size or _USUAL_MTU, options, given)
        if plugins:
            qos.warnings.append("plugins: has no effect, as only an experiment names models")
        packet = (size or qos.mtu or _USUAL_MTU) + options.get(
            "header", value_of(usual_header, "size")
        )
        sizes = dict.fromkeys(_chosen(levels, qos.switch.lanes), packet)
        names = {level: name for name, level in reversed(qos.names.items())}
        found = _explained(_ports_of(qos, sizes), names, sizes, rate, qos)
        return _with_throttles(found, *congestion.of_file(qos.congestion, list(sizes), rate))

    experiment = as_experiment(source, plugins)
    settings = {f"arbiter.{key}": value for key, value in port.items() if value is not None}
    setup = (experiment._variant(settings) if settings else experiment)._setup
    qos_file = setup.qos_file if setup.qos_file and setup.qos_file.sets_tables else None
    numbers = qos_file.levels if qos_file else range(len(setup.classes))
    own = dict(sorted(zip(numbers, largest_payloads(setup), strict=True)))
    added = options["header"] if "header" in options else setup.values["nic.header"]
    sizes = {level: (size or own[level]) + added for level in _chosen(levels, own)}
    pairs = list(zip(numbers, setup.classes, strict=True))
    names = {level: ", ".join(name for n, name in pairs if n == level) for level in own}
    rate = rate if bandwidth else setup.host_bandwidth([0])
    site = qos_file.qos if qos_file else None
    if site is None:
        kind = "adapter" if setup.values.get("switch.port_sl2vl") else "all"
        by_kind = {kind: port_of(setup, sizes)}
    else:
        by_kind = _ports_of(site, sizes, setup.values["arbiter.carry_deficit"])
    throttles, faults = congestion.of_experiment(setup, numbers, rate)
    if site and site.congestion and not throttles.empty:
        faults = [*site.congestion.warnings, *faults]
    flit = setup.values["switch.flit"]
    by_kind = {kind: ports.with_padding(port, sizes, flit) for kind, port in by_kind.items()}
    found = _explained(by_kind, names, sizes, rate, site)
    slowest = _slowest_link(setup)
    if not bandwidth and slowest < rate:
        found.warnings.append(
            f"the waits are for host 0's {rate / 1e9:.4g} Gb/s, and are {rate / slowest:.3g} times "
            f"as long on the slowest link; --bandwidth {slowest / 1e9:.4g}Gb/s gives those"
        )
    counts_packets = setup.values["arbiter.kind"] in _COUNT_PACKETS
    if counts_packets:
        mixed_lanes = (w for port in by_kind.values() for w in ports.mixed_lanes(port, sizes))
        found.warnings.extend(dict.fromkeys(mixed_lanes))
    if not size and counts_packets and len(sizes) > 1:
        mixed = set(compress(numbers, has_short_packets(setup)))
        found.warnings.extend(
            f"{show(names[level])} may send many packets shorter than {sizes[level]} B, which "
            "would change the shares; a run will tell"
            for level in sizes
            if level in mixed
        )
    return _with_throttles(found, throttles, faults)


def _slowest_link(setup: Setup) -> int:
    own = setup.topology.bandwidths
    usual = {*setup.topology.link_kinds} - {*setup.topology.kinds_with_own(own)}
    return min([*own.values(), *(setup.link(kind, "bandwidth") for kind in usual)])


def _with_throttles(found: Explanation, table: pd.DataFrame, warnings: list[str]) -> Explanation:
    return replace(found, congestion=table, warnings=[*found.warnings, *warnings])


def _read(path: Path, mtu: int, options: Values, given: Collection[str]) -> tuple[SiteQos, str]:
    """Also returns the size of that fabric's headers."""
    text = read_text(path, errors="replace")
    if smpquery.is_smpquery(text):
        with about(path):
            qos = smpquery.read_smpquery(text)
        qos.warnings.extend(
            f"{key}: has no effect, as smpquery shows the tables that a port really has"
            for key in PORT_KEYS
            if key in given
        )
        return qos, HEADERS["opensm"]
    form = "opafm" if opafm.is_opafm(text) else "opensm"
    entries, lanes = options.get("port_entries"), checked_lanes("port_lanes", options["port_lanes"])
    with about(path):
        return read_qos(form, text, mtu, entries, lanes, options["force_qos"]), HEADERS[form]


def _chosen(levels: str | None, known: Collection[int]) -> list[int]:
    chosen = sorted(known if levels is None else parse_ranges("levels", levels, 32, "level"))
    if strangers := set(chosen) - set(known):
        listed = ", ".join(map(str, sorted(known)))
        raise InputError(f"levels: there is no level {min(strangers)}; choose from {listed}")
    return chosen


def _ports_of(qos: SiteQos, sizes: Mapping[int, int], carry: bool = False) -> dict[str, Port]:
    switch, adapter = (ports.under_vlarb(each, sizes, carry) for each in (qos.switch, qos.adapter))
    return {"all": switch} if switch == adapter else {"switch": switch, "adapter": adapter}


def _explained(
    found: Mapping[str, Port],
    names: Mapping[int, str],
    sizes: Mapping[int, int],
    bandwidth: int,
    qos: SiteQos | None,
) -> Explanation:
    requested = qos.requested if qos else {}
    warnings = list(qos.warnings) if qos else []
    rows = []
    for kind, port in found.items():
        prefix = "" if kind == "all" else f"on {kind} ports, "
        warnings += [prefix + w for w in (*port.warnings, *ports.unmet_requests(port, requested))]
        rows += [
            {
                "ports": kind,
                "level": level,
                "name": names.get(level, ""),
                "lane": lane,
                "packet_bytes": sizes[level],
                "requested": requested.get(level, math.nan),
                "share": port.services[level].share,
                "longest_wait_ns": port.services[level].wait * 8e9 / bandwidth,
            }
            for level, lane in port.lanes.items()
        ]
    return Explanation(pd.DataFrame(rows), warnings, bandwidth / 1e9)
