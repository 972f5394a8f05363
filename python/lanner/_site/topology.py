from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from lanner._base.declarations import REQUIRED, Model, Parameter
from lanner._base.errors import InputError, show
from lanner._base.typed import Values
from lanner._network.cables import GLOBAL, GLOBAL_LINKS, Cable, End
from lanner._network.failures import failed_parts, failure_counts
from lanner._network.topology import ListedTopology
from lanner._site.dump import Dump, read_dump
from lanner._site.fabric import Fabric
from lanner._site.forwarding import read_tables
from lanner._site.iblinkinfo import is_iblinkinfo, read_iblinkinfo

# The points of a sweep mostly share their fabric, which takes long to read.
_remembered = lru_cache(maxsize=4)
_fabric = _remembered(Fabric)
_read_tables = _remembered(read_tables)


@_remembered
def _read_dump(text: str) -> Dump:
    return read_iblinkinfo(text) if is_iblinkinfo(text) else read_dump(text)


class FromFile(ListedTopology):
    """Ports keep the numbers that the file gives them, so port 0 is unused."""

    model = Model(
        "topology",
        "file",
        "A real fabric. Where the file gives a link's width and speed, they set its bandwidth.",
        (
            Parameter(
                "path",
                "path",
                REQUIRED,
                "",
                "The fabric's file: the output of ibnetdiscover or iblinkinfo, or an ibsim net "
                "file.",
            ),
            GLOBAL_LINKS,
        ),
    )
    own_routings = ("min_hop", "up_down", "ftree", "tables", "par")

    def measure(self) -> None:
        path = self.values["path"]
        text = self.files.text("topology.path", path)
        with self.files.blaming("topology.path", path):
            dump = _read_dump(text)
        self._whole = whole = _fabric(dump, frozenset(), frozenset())
        dead, cut = failed_parts(
            self.values,
            self.seed,
            whole.switch_names,
            whole.cables,
            self.warnings,
            whole.host_cables,
        )
        self._failure_counts = failure_counts(dead, cut)
        self.fabric = fabric = _fabric(dump, frozenset(dead), frozenset(cut))
        with self.files.blaming("topology.path", path):
            fabric.require_one_piece()
        self.hosts, self.switches = len(fabric.hosts), len(fabric.links)
        self.hosts_per_switch = max(Counter(host.switch for host in fabric.hosts).values())
        ports = [port for links in fabric.links for port in links]
        self.ports = 1 + max(*ports, *(host.port for host in fabric.hosts), 1)
        self.bandwidths = fabric.bandwidths
        self.switch_names = fabric.names
        self.set_cables(self._working_cables())
        self.host_names = [host.name for host in fabric.hosts]
        self.lost_host_names = fabric.lost_hosts
        about_dump = (*dump.warnings, *self._about_speeds())
        self.warnings += [f"topology.path: {warning}" for warning in about_dump]
        if lost := fabric.lost_hosts:
            self.warnings.append(
                f"hosts without a working cable to a switch are left out, and later ones move up: "
                f"{len(lost)}, from {show(lost[0])} on"
            )

    def _working_cables(self) -> list[Cable]:
        # global_links may name what has failed, so it is looked up in the whole fabric.
        whole, names = self._whole, self.fabric.names
        marked = whole.switch_names.with_global(self.values.get("global_links", ()), whole.cables)
        chosen = {(whole.names[each[0]], each[1]) for each in marked if each[4] == GLOBAL}
        return [
            (*each[:4], GLOBAL) if (names[each[0]], each[1]) in chosen else each
            for each in self.fabric.cables
        ]

    def apply_failures(self) -> None:
        """The fabric is read without them, as even a host's own cable can be named."""

    def _about_speeds(self) -> Iterator[str]:
        ends = [*(cable[:2] for cable in self.cables()), *map(self.attachment, range(self.hosts))]
        if self.bandwidths and (unknown := [end for end in ends if end not in self.bandwidths]):
            switch, port = unknown[0]
            yield (
                f"{len(unknown)} of {len(ends)} links have no speed and run at links.bandwidth, "
                f"such as {show(self.fabric.names[switch])} port {port}; if lines were cut, save "
                "the dump again"
            )

    def host_port(self, host: int) -> End:
        return self.fabric.hosts[host].switch, self.fabric.hosts[host].port

    def switches_named(self, key: str, pattern: str) -> list[int]:
        labels = {self._whole.names[n] for n in self._whole.switch_names.matching(key, pattern)}
        working = [number for number, name in enumerate(self.fabric.names) if name in labels]
        if not working:
            raise InputError(f"{key}: {show(pattern)} has failed; choose another")
        return working

    def group_of(self, switch: int) -> int:
        return self._groups[switch]

    def counts(self) -> dict[str, int]:
        adapters = {host.adapter for host in self.fabric.hosts}
        return super().counts() | {"adapters": len(adapters)} | self._failure_counts

    def routing_values(self, routing: Mapping[str, Any]) -> Values:
        values = super().routing_values(routing)
        if routing["kind"] != "tables":
            return values
        text = self.files.text("routing.path", routing["path"])
        with self.files.blaming("routing.path", routing["path"]):
            tables = _read_tables(text, self.fabric)
        return values | {f"topology.table.{switch}": ports for switch, ports in enumerate(tables)}
