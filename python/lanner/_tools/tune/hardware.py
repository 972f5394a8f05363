"""Which arbiter an experiment's ports get, on which lanes, and how much its tables hold."""

from collections.abc import Iterator, Mapping
from typing import Any

from lanner._base.checks import choose, require_positive
from lanner._base.errors import InputError, show
from lanner._config.experiment import Experiment
from lanner._config.export import standalone
from lanner._config.payloads import largest_payloads
from lanner._site.qos import DATA_LANES, HEADERS, MOST_ENTRIES, USUAL_ENTRIES, USUAL_LANES
from lanner._tools.tune.opensm import SiteFile, opensm_lines
from lanner._tools.tune.spaces import ArbiterConfig, DTable, Space, TwoRate, Vlarb
from lanner._tools.tune.wishes import Wish

KINDS = ("vlarb", "dtable", "two_rate")

_DTABLE_ENTRIES, _MOST_DTABLE_ENTRIES = 64, 1024
_SHORT_PACKET = 1024
_KEPT_KEYS = {"vlarb": ("carry_deficit",), "two_rate": ("depth", "depth_packets")}


class Hardware:
    def __init__(self, experiment: Experiment, kind: str | None, entries: int | None) -> None:
        self._experiment, setup = experiment, experiment._setup
        own = setup.filled["arbiter"]
        self.kind = choose("--arbiter", kind, KINDS) if kind else own["kind"]
        self.kind = self.kind if self.kind in KINDS else KINDS[0]
        if "opafm" in own:
            raise InputError(
                "arbiter.opafm: tune does not write opafm.xml; to tune the tables themselves, "
                "add --set 'arbiter={}'"
            )
        self._is_for_opensm = (
            self.kind == "vlarb" and setup.filled["switch"]["kind"] == "infiniband"
        )
        self._entries = self._checked_entries(entries)
        self._site = SiteFile(setup) if setup.qos_file else None
        self._lanes = self._site.lanes if self._site else setup.injected_lanes()
        if self.kind == "vlarb" and setup.values.get("switch.port_sl2vl") and not self._site:
            raise InputError("switch.port_sl2vl: tune needs one lane for a class; use switch.sl2vl")
        if self.kind == "vlarb" and max(self._lanes) >= DATA_LANES:
            raise InputError(f"classes: vlarb has {DATA_LANES} lanes; add --arbiter dtable")

    def _checked_entries(self, entries: int | None) -> int:
        is_vlarb = self.kind == "vlarb"
        own = self._experiment._setup.filled["arbiter"].get("port_entries", USUAL_ENTRIES)
        if entries is not None:
            if self.kind == "two_rate":
                raise InputError("--entries: two_rate has no table; remove it")
            require_positive("--entries", entries)
            if entries > (most := MOST_ENTRIES if is_vlarb else _MOST_DTABLE_ENTRIES):
                raise InputError(f"--entries: {self.kind} holds at most {most}; lower it")
        size = entries or (own if is_vlarb else _DTABLE_ENTRIES)
        # Of a table of 64 entries, OpenSM programs only the first half.
        return int(size // 2 if is_vlarb and size == MOST_ENTRIES else size)

    def warnings(self) -> Iterator[str]:
        setup = self._experiment._setup
        # The trials run without the site's file, and so would not warn of it.
        yield from setup.warnings_about_site_file()
        classes, lanes = setup.classes, self._lanes
        for lane in dict.fromkeys(lanes):
            if len(names := [n for n, own in zip(classes, lanes, strict=True) if own == lane]) > 1:
                yield (
                    f"classes {', '.join(map(show, names))} share lane {lane}, so no setting "
                    "can tell them apart in a switch"
                )
        if (
            self._is_for_opensm
            and not setup.values["nic.header"]
            and min(largest_payloads(setup)) <= _SHORT_PACKET
        ):
            yield (
                "nic.header: is 0B, so on a real fabric a class with short packets will carry "
                f'less; set it to "{HEADERS["opensm"]}"'
            )
        most = setup.filled["arbiter"].get("port_entries", self._entries)
        if self.kind == "vlarb" and self._entries > most:
            yield (
                f"--entries: the ports hold {most} (arbiter.port_entries), and OpenSM cuts a "
                "longer table, which changes its shares"
            )
        if self.kind == "vlarb" and not self._site and max(lanes) >= USUAL_LANES:
            yield f"the tables use lane {max(lanes)}, and most ports have only {USUAL_LANES} lanes"

    def space(self, wishes: Mapping[str, Wish]) -> Space:
        setup = self._experiment._setup
        payloads = zip(setup.classes, largest_payloads(setup), strict=True)
        packets = {name: size + int(setup.values["nic.header"]) for name, size in payloads}
        if self.kind == "two_rate":
            return TwoRate(wishes)
        if self.kind == "dtable":
            return DTable(wishes, packets, self._entries, int(setup.values["switch.flit"]))
        of_lanes: dict[str, Wish] = {}
        sizes: dict[str, int] = {}
        for name, lane in zip(setup.classes, map(str, self._lanes), strict=True):
            sizes[lane] = max(sizes.get(lane, 0), packets[name])
            if name in wishes:
                share, is_urgent = of_lanes.get(lane, Wish(0, False))
                of_lanes[lane] = Wish(
                    share + wishes[name].share, is_urgent or wishes[name].is_urgent
                )
        return Vlarb(of_lanes, sizes, self._entries)

    def with_arbiter(self, arbiter: ArbiterConfig) -> Experiment:
        setup = self._experiment._setup
        kept = {
            k: v for k, v in setup.given["arbiter"].items() if k in _KEPT_KEYS.get(self.kind, ())
        }
        settings: dict[str, Any] = {"arbiter": arbiter | kept}
        if setup.qos_file:
            # What the site's file settled must now be spelt out.
            settings["congestion"] = setup.qos_file.congestion_table(setup.given["congestion"])
            settings["switch.sl2vl"] = self._lanes
            settings["switch.flit"] = setup.filled["switch"]["flit"]
            settings["nic.header"] = setup.filled["nic"]["header"]
            settings["routing.kind"] = setup.filled["routing"]["kind"]
            roots = setup.values.get("topology.roots")
            if roots and "root" not in setup.given["routing"]:
                settings["routing.root"] = setup.topology.names.listed(roots)
        return standalone(self._experiment).with_settings(settings).checked()

    def opensm(self, arbiter: ArbiterConfig) -> list[str]:
        """Empty unless both the arbiter and the switch are InfiniBand's."""
        if not self._is_for_opensm:
            return []
        return opensm_lines(self._experiment._setup, arbiter, self._lanes, self._site)
