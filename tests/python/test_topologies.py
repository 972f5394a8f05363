"""Wiring, edge lists, failures and placement."""

import json
from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

import lanner
from helpers import DRAGONFLY, DRAGONFLY_PLUS, TREE, as_pasted, experiment, flood, once
from lanner._network.cables import GLOBAL, LOCAL, SwitchNames

CLOS = {"kind": "clos", "down": [4, 4], "up": [2]}
HYPERX = {"kind": "hyperx", "shape": [3, 4], "hosts_per_switch": 2}
TORUS = {"kind": "torus", "shape": [3, 4]}


def topology_of(table, **settings):
    return experiment({"topology": table} | settings)._setup.topology


def graph_of(topology):
    return nx.MultiGraph((one, other) for one, _, other, _, _ in topology.cables())


def from_text(text, **keys):
    Path("edges").write_text(text, encoding="utf-8")
    return topology_of({"kind": "graph", "path": "edges", **keys})


@pytest.mark.parametrize(
    ("table", "hosts", "switches", "cables", "diameter"),
    [
        (CLOS, 16, 6, 8, 2),
        ({"kind": "clos", "down": [2, 6], "up": [4], "trunk": [2]}, 6, 5, 12, 2),
        ({"kind": "clos", "down": [4, 3, 5], "up": [2, 2]}, 60, 29, 50, 4),
        (DRAGONFLY_PLUS, 20, 20, 30, 3),
        (DRAGONFLY_PLUS | {"groups": 3}, 12, 12, 18, 3),
        (HYPERX, 24, 12, 30, 2),
        (HYPERX | {"shape": [2, 3, 2], "trunk": 2}, 24, 12, 48, 3),
    ],
)
def test_each_port_has_one_cable_and_the_counts_are_right(table, hosts, switches, cables, diameter):
    topology = topology_of(table)
    ends = [topology.attachment(host) for host in range(topology.hosts)]
    leaves = {switch for switch, _ in ends}
    ends += [end for each in topology.cables() for end in (each[:2], each[2:4])]
    assert (topology.hosts, topology.switches) == (hosts, switches)
    assert len(set(ends)) == len(ends) == hosts + 2 * cables
    assert max(port for _, port in ends) == topology.ports - 1
    hops = dict(nx.shortest_path_length(graph_of(topology)))
    assert max(hops[one][other] for one in leaves for other in leaves) == diameter


@pytest.mark.parametrize(("groups", "spare"), [(18, 15), (17, 0), (33, 0), (1, 0)])
def test_global_ports_that_the_groups_leave_without_a_cable_are_warned_of(groups, spare):
    shape = {"switches_per_group": 8, "global_links_per_switch": 4, "groups": groups}
    topology = topology_of(DRAGONFLY | shape)
    counts = [f"so {spare} of a group's 32 global ports" in each for each in topology.warnings]
    assert counts == [True] * bool(spare)
    if groups > 1:
        assert 2 * sum(each[4] == GLOBAL for each in topology.cables()) == groups * (32 - spare)


def test_a_clos_without_taper_is_a_fat_tree():
    clos = topology_of({"kind": "clos", "down": [2, 2, 2], "up": [2, 2]})
    assert nx.is_isomorphic(graph_of(clos), graph_of(topology_of(TREE)))


@pytest.mark.parametrize(
    "text",
    [
        "a b\nb c 40Gb/s 7ns global\n",
        "# cables\n\na,b\nb, c, 7ns, Global, 40Gbps  # the long one\n",
        "a\tb\r\nb\tc\t5GB/s\t7ns\tglobal",
        "Source;Target;Rate;Latency;Kind\na;b;;;\nb;c;40Gb/s;7ns;global\n;;;;\n",
        '"from","to","bandwidth (Gb/s)","latency_ns","type"\n"a","b"\n"b","c",40,7,global\n',
        "src,dst,link_speed,link delay,link_type\na,b\nb,c,40Gb/s,7ns,global\n",
        "src dst gbps delay\na b\nb c 40 7ns global\n",
        "a b {}\nb c {'bandwidth': '40Gb/s', 'latency': '7ns', 'kind': 'global'}\n",
    ],
)
def test_edge_lists_are_read_as_people_write_them(text):
    topology = from_text(text)
    assert topology.switch_names == ["a", "b", "c"]
    assert list(topology.cables()) == [(0, 1, 1, 1, 1), (1, 2, 2, 1, 2)]
    assert topology.bandwidths == {(1, 2): 40 * 10**9, (2, 1): 40 * 10**9}
    assert topology.latencies == {(1, 2): 7000, (2, 1): 7000}
    assert topology.warnings == []


def test_an_edge_list_may_be_in_any_usual_encoding():
    Path("edges").write_text("s10 s2\ns2 s1\n")
    for path in list(map(Path.read_bytes, as_pasted(Path("edges"))))[:2]:
        Path("saved").write_bytes(path)
        assert topology_of({"kind": "graph", "path": "saved"}).switch_names == ["s1", "s2", "s10"]


@pytest.mark.parametrize(
    ("text", "cables", "warning"),
    [
        ("a b\nb a\nb c\nc b\n", 2, "both directions"),
        ("a b\nb a\nb c\nc b\nc d\n", 5, '"a" to "b", counts as two cables'),
        ("left right\na b\nb c\n", 2, "line 1 is taken for a header"),
        ("u v weight\na b 3\na b 4\n", 2, 'not "weight"'),
    ],
)
def test_guesses_about_an_edge_list_are_told(text, cables, warning):
    topology = from_text(text)
    assert len(list(topology.cables())) == cables
    assert warning in topology.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists no edge"),
        ("a b\nb\n", 'line 2: "b" is not an edge'),
        ("a b\nb b\n", "line 2: .* joined to itself"),
        ("a b\nb c 40\n", 'line 2: "40" is not a bandwidth, a latency'),
        ("a b 0ns\nb c\n", "line 1: .* out of range"),
        ("a b\t400Gb/s\nb c\t400Gb/s\n", 'line 1: "400Gb/s" is a figure and not a switch'),
        ("a\tb\t25Gb/s\nb\ta  25Gb/s\n", 'line 2: "a  25Gb/s" is a switch and more'),
        ("a,b\na,c\nb,c global\n", 'line 3: "c global" is a switch and more'),
        ("a,b\nb,c\nc,a#2nd uplink\n", 'line 3: "a#2nd uplink" is a switch and more'),
        ("a b\na c\nb c#slow\n", 'line 3: "c#slow" is a switch and more'),
        ("a,b\nb,c 25Gb/s\n", 'line 2: "c 25Gb/s" is a switch and more'),
        ("a b\na c\nb c#slow\nb d#slow\nc d\n", 'line 3: "c#slow" is a switch and more'),
        ("a;b;12,5GB/s\n", '"5GB/s" is a figure and not a switch'),
        ("a b 1ns 2ns\nb c\n", "a second latency"),
        ("a b 1ns\nb a 2ns\n", '"a" to "b" has the latency "1ns", and the way back "2ns"'),
        ("a b {'x'}\n", "line 1: .* is not an edge"),
        ("a b\nb c\nd e\n", 'in pieces.* "a" to "d"'),
    ],
)
def test_a_bad_edge_list_is_refused(text, message):
    with pytest.raises(lanner.InputError, match=message):
        from_text(text)


SPINES = "".join(f"leaf{leaf} spine{spine}\n" for leaf in (1, 2) for spine in range(1, 13))


@pytest.mark.parametrize(
    ("links", "left"),
    [
        ("spine[2-12] to leaf1", 13),
        ("leaf1 to spine[1,10-11]", 21),
        ("leaf2[1-4]", 20),
        ("spine[1-3, 12] to leaf1", 20),
        ("spine[2\u201312] to leaf1", 13),
    ],
)
def test_brackets_hold_ranges_of_switches_or_of_ports(links, left):
    topology = from_text(SPINES, leaves="leaf[1-2]", failed_links=links)
    assert len(list(topology.cables())) == left


def test_a_range_of_switches_goes_beyond_one_digit():
    assert from_text(SPINES, leaves="spine[1-12]", hosts_per_switch=1).hosts == 12
    cables = from_text(SPINES, global_links="spine[2-12]").cables()
    assert Counter(kind for *_, kind in cables) == {LOCAL: 2, GLOBAL: 22}


def test_a_range_in_another_spelling_is_not_read_as_characters():
    with pytest.raises(lanner.InputError, match=r'"2\.\.12" is not'):
        from_text(SPINES, global_links="spine[2..12]")


def test_a_name_may_look_like_a_link_or_a_figure():
    edges = [["leaf to core", "1s"], ["leaf to core", "2s"], ["1s", "2s"]]
    topology = topology_of({"kind": "graph", "edges": edges, "failed_links": "leaf to core[1]"})
    assert len(list(topology.cables())) == 2


def test_brackets_that_may_hold_either_are_refused():
    with pytest.raises(lanner.InputError, match='ports of "spine1", or switches such as "spine11"'):
        from_text(SPINES, failed_links="spine1[1-2]")


@pytest.mark.parametrize(("listed", "warns"), [("0-3", True), ("4-7", False), ("0-5", False)])
def test_a_job_that_is_placed_on_anothers_hosts_while_some_are_idle_is_told(listed, warns):
    jobs = {"a": {"kind": "allreduce", "ranks": 4}, "b": {"kind": "allreduce", "hosts": listed}}
    warnings = experiment({"job": jobs})._setup.warnings
    assert any('"a" is placed on 4 hosts of job "b"' in each for each in warnings) == warns


def test_only_edges_that_all_come_in_both_directions_are_merged():
    assert len(list(from_text("a b\nb a\nb c\n").cables())) == 3
    directed = topology_of({"kind": "graph", "edges": nx.path_graph(3).to_directed()})
    assert len(list(directed.cables())) == 2


def test_a_cable_has_the_figures_of_both_its_directions():
    topology = from_text("a b\nb a 400Gb/s 1us\nb c 5GB/s\nc b 40Gb/s 7ns\n")
    assert [topology.bandwidths[1, port] for port in (1, 2)] == [400 * 10**9, 40 * 10**9]
    assert [topology.latencies[1, port] for port in (1, 2)] == [10**6, 7000]
    parallel = from_text("a b\na b 1ns\na b 2ns\nb a 2ns\nb a 1ns\nb a 3ns\n")
    assert [parallel.latencies[0, port] for port in (1, 2, 3)] == [3000, 1000, 2000]


def test_a_networkx_graph_runs_and_its_result_holds_the_edges():
    graph = nx.petersen_graph()
    graph.edges[0, 1]["latency"] = "99ns"
    described = experiment({"topology": {"kind": "graph", "edges": graph}})
    result = lanner.run(described, out="out")
    saved = json.loads(Path("out/summary.json").read_text())["experiment"]
    assert saved["topology"]["edges"][0] == ["0", "1", "99ns"]
    assert lanner.run(lanner.Experiment(saved)).fingerprint == result.fingerprint


def test_an_edge_has_its_own_latency_and_rate():
    def run(job, *figures):
        edges = [["leaf0", "spine", *figures], ["spine", "leaf1"]]
        topology = {"kind": "graph", "edges": edges, "leaves": "leaf*"}
        return lanner.run(experiment({"topology": topology, "job.a": job})).jobs.loc["a"]

    lone = once("0", "1", 1, start=3000)
    assert run(lone, "110ns")["latency_max_ns"] == run(lone)["latency_max_ns"] + 100
    assert run(flood("0", "1"), "16GB/s")["accepted"] == pytest.approx(0.25, rel=0.01)


@pytest.mark.parametrize("table", [CLOS, DRAGONFLY, DRAGONFLY_PLUS, HYPERX, TORUS, TREE])
def test_traffic_goes_round_a_failed_link(table):
    switch, port, *_ = next(topology_of(table).cables())
    failed = table | {"failed_links": f"{switch}[{port}]"}
    result = lanner.run(experiment({"topology": failed, "run": {}, "job.a.messages": 50}))
    assert result.status == "ok"
    assert result.summary["topology"]["failed_links"] == 1
    assert result.jobs.at["a", "messages"] == 50 * result.summary["topology"]["hosts"]
    assert result.ports.query(f"node == 'switch {switch}' and port == {port}").empty


def test_a_failed_switch_takes_its_hosts_along():
    result = lanner.run(experiment({"topology": CLOS | {"failed_switches": [1, 5]}}))
    assert result.summary["topology"]["hosts"] == 12
    assert "leave out 4 hosts, from host 4 on" in result.summary["warnings"][0]
    assert not {"switch 1", "switch 5"} & set(result.ports["node"])


def test_a_share_of_links_is_drawn_by_the_seed_and_grows_by_addition():
    def cut(share, seed):
        return topology_of(HYPERX | {"failed_link_share": share}, seed=seed).damage.cut

    assert [len(cut(share, 1)) for share in (0.09, 0.11, 0.2)] == [3, 3, 6]
    assert cut(0.1, 1) < cut(0.2, 1) != cut(0.2, 2)


@pytest.mark.parametrize("key", ["failed_link_share", "failed_switch_share"])
def test_a_share_that_fails_nothing_gets_a_warning(key):
    (warning,) = topology_of(HYPERX | {key: 0.01}).warnings
    assert warning.startswith(f"topology.{key}: 0.01 of") and "none fails" in warning


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"topology.failed_links": ["0 to 4", "0 to 5"]}, "in pieces.* switch 0 to switch 1"),
        ({"topology.failed_links": "0 to 1"}, "names no cable"),
        ({"topology.failed_links": "0"}, "is not a link"),
        ({"topology.failed_switches": 6}, 'no switch "6"; choose from 0-5'),
        ({"topology.failed_switch_share": 1}, "no host is on a working switch"),
        ({"topology.up": [2, 2]}, "2 numbers for 2 levels"),
        ({"topology.trunk": [3]}, "must divide"),
        (
            {"topology": TORUS | {"failed_switches": 0}, "routing.kind": "dimension_order"},
            "cannot go round failures; choose from ecmp",
        ),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(lanner.InputError, match=message):
        experiment({"topology": CLOS} | settings)


def placed(*jobs):
    tables = {f"j{number}": job for number, job in enumerate(jobs)}
    return [
        list(job.hosts) for job in experiment({"topology": DRAGONFLY, "job": tables})._setup.jobs
    ]


@pytest.mark.parametrize(("placement", "size"), [("switch", 2), ("group", 8)])
def test_jobs_get_whole_switches_or_groups_of_their_own(placement, size):
    job = {"placement": placement, "size": 3 * size - 1}
    one, other = (Counter(host // size for host in hosts) for hosts in placed(job, job))
    assert list(one.values()) == list(other.values()) == [size, size, size - 1]
    assert not set(one) & set(other)
    assert list(one) != [0, 1, 2]


def test_a_switch_that_another_job_has_touched_comes_last():
    one_of_each = {"placement": "stride", "size": 35}
    assert placed(one_of_each, {"placement": "switch", "size": 2})[1] == [70, 71]


def test_a_stride_deals_hosts_out():
    job = {"placement": "stride", "size": 3}
    assert placed(job, job | {"stride": 35}) == [[0, 2, 4], [35, 70, 1]]


def test_a_list_of_switches_reads_back_whatever_their_names():
    names = SwitchNames(4, ["Core 0, rack A", "MF0;sw[1]:U1", "leaf", "Core 1, rack A"])
    assert names.matching("key", names.listed([0, 1, 2])) == {0, 1, 2}


@pytest.mark.parametrize(
    "text", ["sw sw#2\nsw#2 sw#3\nsw#3 sw\n", "Spine 400Gb/s,a\nSpine 400Gb/s,b\na,b\n"]
)
def test_names_that_only_look_like_slips_are_kept(text):
    assert from_text(text).switches == 3
