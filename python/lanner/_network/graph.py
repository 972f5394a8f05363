from lanner._base import units
from lanner._base.checks import as_list
from lanner._base.declarations import MOST_PORTS, Model, Parameter
from lanner._base.errors import InputError, about
from lanner._base.host_names import natural_order
from lanner._network.cables import GLOBAL, GLOBAL_LINKS, LOCAL, Cable, End, require_one_piece
from lanner._network.edge_list import Edge, EdgeReader
from lanner._network.topology import ANYWHERE, ListedTopology

# The engine numbers the types of cable with 15 bits, and global_links may double them.
_MOST_TYPES = 15_000


class Graph(ListedTopology):
    """Switches are numbered in the order of their names; ports lead to hosts, then along edges."""

    model = Model(
        "topology",
        "graph",
        "Any network, from a list of the cables between its switches.",
        (
            Parameter(
                "path",
                "path",
                "",
                "",
                "A file with a line for each cable: two switches, and any of its bandwidth, its "
                'latency and "local" or "global".',
            ),
            Parameter(
                "edges",
                "edges",
                "",
                "",
                'The cables in place of path, such as [["a", "b"], ["b", "c", "400Gb/s"]]. In '
                "Python, a networkx graph will do.",
            ),
            Parameter(
                "hosts_per_switch",
                "integer",
                "1",
                f"1..{MOST_PORTS}",
                "Hosts attached to each switch that has any.",
            ),
            Parameter(
                "leaves",
                "names",
                "",
                "",
                'The switches that have hosts, by name or a pattern such as "leaf*". Unset, all.',
            ),
            GLOBAL_LINKS,
        ),
    )
    own_routings = (*ANYWHERE, "par", "min_hop", "up_down", "ftree")

    def measure(self) -> None:
        key, edges = self._read_edges()
        named = {name for edge in edges for name in (edge.one, edge.other)}
        self.switch_names = sorted(named, key=lambda name: (natural_order(name), name))
        self.switches = len(named)
        patterns = map(str, as_list(self.values.get("leaves", "*")))
        self._leaves = sorted(
            {n for p in patterns for n in self.names.matching("topology.leaves", p)}
        )
        if not self._leaves:
            raise InputError("topology.leaves: is empty; name the switches that have hosts")
        self.hosts_per_switch = int(self.values["hosts_per_switch"])
        self.hosts = len(self._leaves) * self.hosts_per_switch
        cables = self._plug_in(key, edges)
        self.set_cables(self.names.with_global(self.values.get("global_links", ()), cables))
        require_one_piece(key, self.names, cables, [*self._leaves, *range(self.switches)])

    def _read_edges(self) -> tuple[str, list[Edge]]:
        reader = EdgeReader()
        if ("path" in self.values) == ("edges" in self.values):
            raise InputError("topology.path: a graph needs either this or topology.edges; give one")
        key = "topology.path" if "path" in self.values else "topology.edges"
        if "path" in self.values:
            text = self.files.text(key, self.values["path"])
            with self.files.blaming(key, self.values["path"]):
                reader.read_text(text)
        else:
            with about(key):
                reader.read_rows(self.values["edges"])
            self.values["edges"] = [edge.as_row() for edge in reader.edges]
        self.warnings += [f"{key}: {warning}" for warning in reader.warnings]
        return key, reader.edges

    def _plug_in(self, key: str, edges: list[Edge]) -> list[Cable]:
        taken = [0] * self.switches
        for leaf in self._leaves:
            taken[leaf] = self.hosts_per_switch
        cables: list[Cable] = []
        bandwidths: dict[End, int] = {}
        latencies: dict[End, int] = {}
        for edge in edges:
            one, other = (self.names.number(key, name) for name in (edge.one, edge.other))
            ends = (one, taken[one]), (other, taken[other])
            taken[one] += 1
            taken[other] += 1
            kind = GLOBAL if edge.figures.get("kind") == "global" else LOCAL
            cables.append((*ends[0], *ends[1], kind))
            if text := edge.figures.get("bandwidth"):
                bandwidths |= dict.fromkeys(ends, units.value_of(text, "bandwidth"))
            if text := edge.figures.get("latency"):
                latencies |= dict.fromkeys(ends, units.value_of(text, "time"))
        if len({frozenset(edge.figures.items()) for edge in edges}) > _MOST_TYPES:
            raise InputError(f"{key}: over {_MOST_TYPES:,} cables differ; round their figures")
        self.ports, self.bandwidths, self.latencies = max(taken), bandwidths, latencies
        return cables

    def host_port(self, host: int) -> End:
        leaf, port = divmod(host, self.hosts_per_switch)
        return self._leaves[leaf], port

    def group_of(self, switch: int) -> int:
        return self._groups[switch]
