"""What `lanner run` costs on a site's three-level fat tree, read from ibnetdiscover's output.

The runs last 1 ns, so the time is that of reading, routing and building, and of the report.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from measuring import Case, command, medians

import lanner

# The ports of a switch that lead down, and the pods, by the number of hosts.
TREES = {5184: (18, 16), 50_176: (32, 49)}

_EXPERIMENT = """
run.duration = "1ns"
topology = { kind = "file", path = "tree.ibnetdiscover" }
job.all = { hosts = "node[1-512]", load = 0.5 }
"""

End = tuple[str, int]


def cables(down: int, pods: int) -> Iterator[tuple[End, End]]:
    shape = {"kind": "clos", "down": [down, down, pods], "up": [down, down]}
    described = {"run": {"duration": "1ns"}, "topology": shape, "job": {"all": {}}}
    tree = lanner.Experiment(described)._setup.topology
    for host in range(tree.hosts):
        leaf, port = tree.host_port(host)
        yield (f"node{host + 1}", 1), (f"switch{leaf}", port + 1)
    for one, port, other, other_port, _ in tree.wiring():
        yield (f"switch{one}", port + 1), (f"switch{other}", other_port + 1)


def dump(down: int, pods: int) -> Iterator[str]:
    peers: dict[str, dict[int, End]] = defaultdict(dict)
    for one, other in cables(down, pods):
        peers[one[0]][one[1]], peers[other[0]][other[1]] = other, one
    ids = {
        name: f'"{"H" if name.startswith("node") else "S"}-{guid:016x}"'
        for guid, name in enumerate(peers, 1)
    }
    for name, ports in peers.items():
        kind, count = ("Ca", 1) if name.startswith("node") else ("Switch", 2 * down)
        yield f'\n{kind}\t{count} {ids[name]}\t# "{name}"\n'
        for port, (peer, peer_port) in sorted(ports.items()):
            yield f'[{port}]\t{ids[peer]}[{peer_port}]\t# "{peer}" 4xEDR\n'


def cases(folder: Path) -> dict[str, Case]:
    found = {}
    for hosts, shape in TREES.items():
        experiment = folder / str(hosts) / "site.toml"
        experiment.parent.mkdir()
        experiment.write_text(_EXPERIMENT)
        experiment.with_name("tree.ibnetdiscover").write_text("".join(dump(*shape)))
        for routing in ("min_hop", "ftree"):
            found[f"{hosts:,} hosts, {routing}"] = command(experiment, {"routing.kind": routing})
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        table = medians(cases(Path(folder)), repeats)
    print(table.drop(columns="hops").round(2).to_string())


if __name__ == "__main__":
    main()
