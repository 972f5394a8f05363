from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from lanner._base.declarations import LINK_KINDS, MOST_HOSTS, MOST_PORTS, Model
from lanner._base.errors import InputError
from lanner._base.inputs import InputFiles
from lanner._base.typed import Values
from lanner._network.cables import HOST, Cable, End, SwitchNames, groups_within
from lanner._network.failures import FAILURES, Damage, failure_counts

ANYWHERE = ("ecmp", "spray", "adaptive", "valiant", "ugal")
"""The routings that need nothing but the network's graph."""


class Topology(ABC):
    """Switches and the cables between them, less what has failed."""

    model: ClassVar[Model]
    own_routings: ClassVar[tuple[str, ...]] = ()
    """The routings that suit it besides those that work anywhere. The first is the default."""
    routings_of_shape: ClassVar[tuple[str, ...]] = ()
    """Those of its own that work out ports from its shape, and so cannot go round a failure."""
    routing_defaults: ClassVar[Mapping[str, Any]] = {}

    hosts: int
    switches: int
    ports: int
    hosts_per_switch: int
    host_names: Sequence[str] = ()
    lost_host_names: Sequence[str] = ()
    """Those without a working cable."""
    switch_names: Sequence[str] = ()
    bandwidths: Mapping[End, int] = {}
    """Bits per second by switch and port, for the cables that have a bandwidth of their own."""
    latencies: Mapping[End, int] = {}
    """Picoseconds, likewise."""

    def __init__(self, values: Mapping[str, Any], files: InputFiles, seed: int = 1) -> None:
        self.values = dict(values)
        self.files = files
        self.seed = seed
        self.warnings: list[str] = []
        self.damage: Damage | None = None
        self.measure()
        for count, most, what in (
            (self.hosts, MOST_HOSTS, "hosts"),
            (self.ports, MOST_PORTS, "ports on a switch"),
            (self.switches * self.ports, 16 * MOST_HOSTS, "switch ports in all"),
        ):
            if count > most:
                keys = " or ".join(parameter.name for parameter in self.model.parameters)
                raise InputError(
                    f"topology: {count:,} {what} is past the limit of {most:,}; lower {keys}"
                )
        self.apply_failures()

    @abstractmethod
    def measure(self) -> None:
        """Sets the four counts from `values`, and fills in the defaults that depend on others."""

    @abstractmethod
    def wiring(self) -> Iterator[Cable]:
        """Each cable between two switches, once, as if none had failed."""

    def host_port(self, host: int) -> End:
        """The switch and the port of a host, as if none had failed."""
        return divmod(host, self.hosts_per_switch)

    def apply_failures(self) -> None:
        if not any(self.values.get(key.name) not in (None, [], ()) for key in FAILURES.parameters):
            return
        attachments = [self.host_port(host) for host in range(self.hosts)]
        damage = Damage(self.values, self.seed, self.names, list(self.wiring()), attachments)
        if damage.switches or damage.cut:
            self.damage, self.hosts = damage, len(damage.attachments)
        self.warnings += damage.warnings

    def cables(self) -> Iterator[Cable]:
        """Each working cable between two switches, once."""
        return iter(self.damage.cables) if self.damage else self.wiring()

    def attachment(self, host: int) -> End:
        """The switch and the port to which a host is attached."""
        return self.damage.attachments[host] if self.damage else self.host_port(host)

    @property
    def routings(self) -> list[str]:
        """The routings that work on it. The first is the default."""
        broken = self.routings_of_shape if self.damage else ()
        return [*dict.fromkeys(r for r in (*self.own_routings, *ANYWHERE) if r not in broken)]

    def routing_values(self, routing: Mapping[str, Any]) -> Values:
        """What the engine needs to know for this routing, beyond the cables."""
        values: Values = {"topology.is_damaged": True} if self.damage else {}
        values["topology.group_of_switch"] = tuple(map(self.group_of, range(self.switches)))
        if "credit_loops" in routing:
            shown = map(self.names.shown, range(self.switches))
            values |= {f"topology.switch_name.{n}": name for n, name in enumerate(shown)}
        if routing["kind"] == "up_down" and "root" in routing:
            values["topology.roots"] = tuple(self.switches_named("routing.root", routing["root"]))
        return values

    @cached_property
    def names(self) -> SwitchNames:
        return SwitchNames(self.switches, self.switch_names)

    def switches_named(self, key: str, pattern: str) -> list[int]:
        return sorted(self.names.matching(key, pattern))

    @property
    def all_ports(self) -> int:
        """The number of ports on all switches and hosts."""
        return self.switches * self.ports + self.hosts

    @cached_property
    def link_kinds(self) -> list[str]:
        """The kinds of link that occur in the network."""
        return [LINK_KINDS[kind] for kind in sorted({HOST, *(each[4] for each in self.cables())})]

    def kinds_with_own(self, figures: Mapping[End, int]) -> list[str]:
        """The kinds of link whose every link is in `figures`: its bandwidths or its latencies."""
        if not figures:
            return []
        ends = [(self.attachment(host), HOST) for host in range(self.hosts)]
        ends += [((switch, port), kind) for switch, port, _, _, kind in self.cables()]
        without = {LINK_KINDS[kind] for end, kind in ends if end not in figures}
        return [kind for kind in self.link_kinds if kind not in without]

    def counts(self) -> dict[str, int]:
        counts = {"hosts": self.hosts, "switches": self.switches}
        if damage := self.damage:
            counts |= failure_counts(damage.switches, damage.cut)
        return counts

    def node_names(self) -> list[str]:
        """The names of the switches, followed by those of the hosts."""

        def numbered(noun: str, count: int, names: Sequence[str]) -> list[str]:
            return [f"{noun} {n} ({names[n]})" if names else f"{noun} {n}" for n in range(count)]

        switches = numbered("switch", self.switches, self.switch_names)
        return switches + numbered("host", self.hosts, self.host_names)

    def group_of(self, switch: int) -> int:
        """Detours and placement know groups. Where a topology has none, each switch is one."""
        return switch

    @property
    def clusters(self) -> int:
        """How many sets of switches there are that a region should not split."""
        return self.switches

    def cluster_of(self, switch: int) -> int:
        return switch


class ListedTopology(Topology):
    """A network that is given cable by cable. Its groups are what local cables join."""

    def set_cables(self, cables: Sequence[Cable]) -> None:
        self._cables = cables
        self._groups = groups_within(self.switches, cables)
        self._clusters = max(self._groups) + 1

    def wiring(self) -> Iterator[Cable]:
        return iter(self._cables)

    @property
    def clusters(self) -> int:
        return self._clusters

    def cluster_of(self, switch: int) -> int:
        return self._groups[switch]
