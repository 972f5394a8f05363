"""Which routing engine OpenSM ends up with on a fabric, and the routes that it then gives."""

import random
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lanner
from helpers import experiment
from lanner._network.tiers import Tiers
from lanner._network.tree_levels import TreeLevels

ROOTS = "\nroot_guid_file /etc/opensm/roots"
CUT = {"topology.failed_links": "leaf0[5]"}


def leaf_spine(engines, settings=None, stores=0, nodes=4, leaves=4, more=()):
    """As many spines as a leaf has nodes. The first ones carry a store each."""
    cables = [*((f"spine{n}", 30, f"store{n}", 1) for n in range(stores)), *more]
    for leaf in range(leaves):
        for n in range(nodes):
            cables.append((f"leaf{leaf}", 1 + n, f"node{leaf * nodes + n:02}", 1))
            cables.append((f"leaf{leaf}", 1 + nodes + n, f"spine{n}", 1 + leaf))
    return routed(cables, engines, settings)


def routed(cables, engines, settings):
    ends = {}
    for one, port, other, back in cables:
        ends.setdefault(one, []).append(f'[{port}] "{other}"[{back}]\n')
        ends.setdefault(other, []).append(f'[{back}] "{one}"[{port}]\n')
    Path("fabric.net").write_text(
        "\n".join(
            f'{"Switch 36" if name.startswith(("leaf", "spine")) else "Hca 1"} "{name}"\n'
            + "".join(lines)
            for name, lines in ends.items()
        )
    )
    Path("opensm.conf").write_text(f"qos TRUE\nrouting_engine {engines}\n")
    site = {"topology": {"kind": "file", "path": "fabric.net"}, "arbiter.opensm": "opensm.conf"}
    job = {"hosts": "node*", "pattern": "bit_complement", "load": 1, "message": "4KiB"}
    run = {"warmup": "50us", "duration": "50us"}
    return experiment(site | {"job.a": job, "run": run} | (settings or {}))


def accepted(described):
    return lanner.run(described).jobs.at["a", "accepted"]


# OpenSM 3.3.23 did the same with these fabrics in ibsim.
@pytest.mark.parametrize(
    ("engines", "settings", "stores", "kind", "roots"),
    [
        ("ftree", {}, 0, "ftree", 0),
        ("ftree", CUT, 0, "min_hop", 0),
        ("ftree", {}, 1, "min_hop", 0),
        ("ftree", {}, 4, "min_hop", 0),
        ("ftree" + ROOTS, {}, 2, "min_hop", 0),
        ("updn", {}, 0, "up_down", 4),
        ("updn", CUT, 0, "up_down", 3),
        ("updn" + ROOTS, CUT, 0, "up_down", 4),
        ("updn", {}, 2, "min_hop", 0),
    ],
)
def test_an_engine_that_gives_up_leaves_the_fabric_to_minhop(
    engines, settings, stores, kind, roots
):
    # With hosts on every spine, the shortest paths form a credit loop.
    loops = {"routing.credit_loops": "warn"} if stores == 4 else {}
    described = leaf_spine(engines, settings | loops, stores)
    assert described.to_dict()["routing"]["kind"] == kind
    assert len(described._setup.qos_file.engine.roots) == roots
    assert any("gives up" in each for each in described._warnings) == (kind == "min_hop")


@pytest.mark.parametrize(
    ("engines", "kind"),
    [("ftree,updn", "up_down"), ("ftree" + ROOTS, "ftree")],
)
def test_a_second_engine_or_a_file_of_roots_copes_with_a_failed_cable(engines, kind):
    assert leaf_spine(engines, CUT).to_dict()["routing"]["kind"] == kind


@pytest.mark.parametrize(
    ("engines", "routing", "rate"),
    [
        ("updn" + ROOTS, {}, 1),
        ("minhop", {"kind": "up_down", "root": "spine*"}, 1),
        ("updn" + ROOTS, {"root": "leaf0"}, 3 / 4),
    ],
)
def test_a_root_that_loses_one_cable_still_serves_the_other_leaves(engines, routing, rate):
    settings = CUT | {"routing": routing, "job.a.hosts": "node[08-15]"}
    assert accepted(leaf_spine(engines, settings)) == approx(rate, abs=0.02)


def test_ftree_gives_up_on_trunks_of_unequal_width():
    doubled = [(f"leaf{n}", 20, "spine0", 20 + n) for n in range(4)]
    assert leaf_spine("ftree", more=doubled).to_dict()["routing"]["kind"] == "min_hop"


def test_ftree_lets_a_spine_have_hosts_that_a_file_exempts():
    described = leaf_spine(f"ftree{ROOTS}\ncn_guid_file /etc/opensm/nodes", stores=2)
    assert described.to_dict()["routing"]["kind"] == "ftree"


def test_updn_takes_shortest_paths_where_even_the_leaves_pass_for_roots():
    described = leaf_spine("updn", nodes=2, leaves=32)
    assert (described.to_dict()["routing"]["kind"], described._warnings) == ("min_hop", [])
    assert accepted(described) == approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("stores", "more", "roots"),
    [(1, [], 4), (0, [("spine0", 20, "leaf_spare", 1)], 4), (2, [], 0)],
)
def test_the_roots_that_stand_for_a_file_are_all_spines_if_those_join_all_hosts(
    stores, more, roots
):
    described = leaf_spine("updn" + ROOTS, stores=stores, more=more)
    assert len(described._setup.qos_file.engine.roots) == roots
    assert accepted(described) == approx(1, abs=0.02)


def test_a_spine_with_as_many_hosts_as_a_leaf_is_still_a_root():
    disks = [("spine0", 20 + n, f"disk{n}", 1) for n in range(4)]
    assert len(leaf_spine("updn" + ROOTS, more=disks)._setup.qos_file.engine.roots) == 4


def test_a_given_root_keeps_updn_where_opensm_would_find_none():
    described = leaf_spine("updn", {"routing.root": "leaf0"}, stores=2)
    assert described.to_dict()["routing"]["kind"] == "up_down"


def test_roots_that_leave_two_hosts_without_a_route_are_refused():
    settings = {"routing": {"kind": "up_down", "root": "spine*"}}
    with pytest.raises(lanner.InputError, match="no way leads up from host 17 and then down"):
        lanner.run(leaf_spine("minhop", settings, stores=2))


@pytest.mark.parametrize(("nodes", "stores", "on_first"), [(4, 2, 0), (2, 1, 0), (4, 0, 8)])
def test_ftree_uses_the_spines_that_carry_hosts_as_much_as_the_others(nodes, stores, on_first):
    more = [("spine0", 20 + n, f"disk{n}", 1) for n in range(on_first)]
    routing = {"routing": {"kind": "ftree", "credit_loops": "warn"}}
    assert accepted(leaf_spine("minhop", routing, stores, nodes, more=more)) == approx(1, abs=0.02)


def two_levels(leaves, spines):
    """`leaves` has each leaf's hosts, in the order of its ports."""
    cables = []
    for leaf, hosts in enumerate(leaves):
        cables += [(f"leaf{leaf}", 1 + n, host, 1) for n, host in enumerate(hosts)]
        cables += [(f"leaf{leaf}", 21 + n, f"spine{n}", 1 + leaf) for n in range(spines)]
    return cables


def named(prefix, numbers):
    return [f"{prefix}{n:02}" for n in numbers]


def streams(sources, targets):
    return {"job.a.pattern": "fixed", "job.a.hosts": sources, "job.a.targets": targets}


# OpenSM 3.3.23's tables give the same rates in this test and the next two.
@pytest.mark.parametrize("engines", ["ftree", "ftree" + ROOTS, "updn" + ROOTS])
def test_a_leaf_with_few_hosts_is_reached_over_all_spines(engines):
    leaves = [named("node", range(16)), named("node", range(16, 32)), named("store", range(4))]
    described = routed(two_levels(leaves, 8), engines, streams("node[00-03]", "store*"))
    assert not any("gives up" in each for each in described._warnings)
    assert accepted(described) == approx(1, abs=0.02)


@pytest.mark.parametrize("engines", ["ftree", "minhop"])
@pytest.mark.parametrize(("targets", "rate"), [("store[00,02,04,06]", 1), ("store[00-03]", 1 / 2)])
def test_hosts_are_routed_in_the_order_of_their_ports_and_not_their_names(engines, targets, rate):
    leaves = [named("node", range(8)), named("store", (0, 2, 4, 6, 1, 3, 5, 7))]
    described = routed(two_levels(leaves, 4), engines, streams("node[00-03]", targets))
    assert accepted(described) == approx(rate, abs=0.02)


def test_minhop_routes_the_fullest_leaves_first():
    leaves = [named("node", range(*span)) for span in ((4,), (4, 7), (7, 11), (11, 15), (15, 19))]
    described = routed(two_levels(leaves, 4), "minhop", streams("node[00-03]", "node[05-08]"))
    assert accepted(described) == approx(3 / 4, abs=0.02)


def test_ftree_keeps_each_hosts_way_down_when_an_earlier_leaf_lacks_a_host():
    def top_used(missing):
        cables = [
            (f"spine{pod}", 21 + n, f"spine_top{n}", 1 + pod) for pod in (0, 1) for n in (0, 1)
        ]
        for leaf in range(4):
            cables.append((f"leaf{leaf}", 21, f"spine{leaf // 2}", 1 + leaf))
            hosts = {2 * leaf, 2 * leaf + 1} - missing
            cables += [(f"leaf{leaf}", 1 + n, f"node{n:02}", 1) for n in hosts]
        ports = lanner.run(routed(cables, "ftree", streams("node04", "node02"))).ports
        return {node for node in ports["node"][ports["packets"] > 0] if "top" in node}

    assert top_used({1}) == top_used(set()) != set()


@pytest.mark.parametrize(
    ("hosts", "warns"), [("m0,m1", True), ("all", True), ("m? HCA-1", False), ("m0", False)]
)
def test_ranks_that_fill_one_machines_ports_and_leave_another_idle_get_a_warning(hosts, warns):
    cables = two_levels([["m0 HCA-1", "m0 mlx5_1"], ["m1 HCA-1", "m1 hfi1_0"]], 1)
    described = routed(cables, "minhop", {"job.a": {"kind": "ping_pong", "hosts": hosts}})
    assert any('2 ports of "m0" and none on 1' in each for each in described._warnings) == warns


def test_machines_whose_names_begin_with_their_rack_are_told_apart():
    cables = two_levels([["rack1 n1", "rack1 n2 HCA-1"], ["rack2 n1", "rack2 n2"]], 1)
    described = routed(cables, "minhop", {"job.a": {"kind": "ping_pong"}})
    assert not any("ports of" in each for each in described._warnings)


@given(st.sampled_from(["updn", "updn" + ROOTS, "ftree,updn" + ROOTS]), st.integers(0, 2**32))
def test_the_engine_that_is_chosen_reaches_every_host_of_any_fabric(engines, seed):
    draw = random.Random(seed)
    switches = [f"spine{n}" for n in range(draw.randint(2, 9))]
    pairs = [(switches[n], draw.choice(switches[:n])) for n in range(1, len(switches))]
    pairs += [draw.sample(switches, 2) for _ in range(draw.randrange(8))]
    leaves = draw.sample(switches, draw.randint(1, len(switches)))
    hosts = draw.randint(2, 12)
    cables = [(one, 1 + n, other, 1 + n) for n, (one, other) in enumerate(pairs)]
    cables += [(draw.choice(leaves), 20 + n, f"node{n}", 1) for n in range(hosts)]
    settings = {"run": {}, "job.a": {"messages": 20, "message": "64B"}}
    kind = routed(cables, engines, settings).to_dict()["routing"]["kind"]
    if kind == "up_down":
        settings |= {"switch.input_buffer": "96B", "switch.output_buffer": "96B", "job.a.load": 1}
    else:
        settings["routing.credit_loops"] = "warn"
    assert lanner.run(routed(cables, engines, settings)).jobs.at["a", "messages"] == 20 * hosts


def test_ftree_loses_as_much_to_a_top_switchs_cable_in_the_first_pod_as_in_the_last():
    def rate(cut):
        tree = {"kind": "fat_tree", "arity": 4, "levels": 3, "failed_links": [cut]}
        return accepted(experiment({"topology": tree, "routing.kind": "ftree", "job.a.load": 1}))

    assert rate("16 to 32") == approx(rate("28 to 32"), abs=0.02)


@pytest.mark.parametrize("light", [[], [5], [4, 5]], ids=["full", "leaf", "pod"])
@pytest.mark.parametrize("cut", range(6))
def test_all_top_switches_are_roots_whichever_of_their_cables_is_cut(light, cut):
    cables = [
        (f"spine{pod}", 21 + top, f"spine_top{top}", 1 + pod) for pod in range(3) for top in (0, 1)
    ]
    del cables[cut]
    for leaf in range(6):
        cables.append((f"leaf{leaf}", 21, f"spine{leaf // 2}", 1 + leaf))
        count = 1 if leaf in light else 4
        cables += [(f"leaf{leaf}", 1 + n, f"node{leaf}{n}", 1) for n in range(count)]
    assert len(routed(cables, "updn" + ROOTS, {})._setup.qos_file.engine.roots) == 2


def three_levels(hosts, spines=4):
    """Three pods of two leaves, with so many hosts each. A spine leads to two top switches."""
    cables = []
    for leaf, count in enumerate(hosts):
        cables += [(f"leaf{leaf}", 1 + n, f"node{leaf}{n:02}", 1) for n in range(count)]
        cables += [(f"leaf{leaf}", 21 + n, f"spine{leaf // 2}{n}", 1 + leaf) for n in range(spines)]
    for pod, spine, top in product(range(3), range(spines), range(2)):
        cables.append((f"spine{pod}{spine}", 21 + top, f"spine_top{spine}{top}", 1 + pod))
    return cables


@given(st.integers(0, 2**32))
def test_a_trees_leaves_and_top_are_found_despite_what_real_fabrics_have(seed):
    draw = random.Random(seed)
    cables = three_levels([8, 8, *draw.choices([0, 1, 2, 8], k=3), draw.choice([1, 8])])
    oddity = draw.choice(["cut", "crossed", "joined", "storage"])
    if oddity == "cut":
        cables.remove(draw.choice([each for each in cables if each[2].startswith("spine")]))
    elif oddity == "crossed":
        other = draw.choice(["leaf1", "leaf5"])
        cables += [("leaf0", 30 + n, other, 30 + n) for n in range(draw.randint(1, 6))]
    elif oddity == "joined":
        level = draw.choice(
            [
                ["spine00", "spine01", "spine10", "spine11"],
                ["spine_top00", "spine_top01", "spine_top10"],
            ]
        )
        one, other = draw.sample(level, 2)
        cables += [(one, 30 + n, other, 30 + n) for n in range(draw.randint(1, 6))]
    else:
        owner = draw.choice(["spine00", "spine_top00"])
        cables += [(owner, 25 + n, f"disk{n}", 1) for n in range(draw.randint(1, 8))]
    tiers = Tiers(routed(cables, "minhop", {})._setup.topology)
    lowest = {*map(tiers.shown, TreeLevels(tiers).leaves)}
    assert all("leaf" in name for name in lowest)
    assert lowest >= {tiers.shown(n) for n in tiers.hosts if "leaf" in tiers.shown(n)}
    assert ["top" in tiers.shown(n) for n in TreeLevels(tiers).top()] == [True] * 8


def test_ftree_reaches_a_light_leaf_over_the_spines_that_its_neighbour_has_lost():
    settings = streams("node00[0-3]", "node5*") | {"topology.failed_links": "leaf4[21]"}
    assert accepted(routed(three_levels([16] * 5 + [4]), "ftree" + ROOTS, settings)) > 0.73


@pytest.mark.parametrize(
    "more",
    [
        [("spine00", 25 + n, f"disk{n}", 1) for n in range(8)],
        [("spine_top00", 25 + n, f"disk{n}", 1) for n in range(8)],
        [("leaf0", 30, "leaf2", 30)],
    ],
    ids=["hosts on a spine", "hosts at the top", "a cable between leaves"],
)
def test_ftree_keeps_a_shifts_full_rate_beside_what_a_tree_should_not_have(more):
    settings = streams("node*", "node2*,node3*,node4*,node5*,node0*,node1*")
    settings["routing"] = {"kind": "ftree", "credit_loops": "warn"}
    assert accepted(routed(three_levels([4] * 6) + more, "minhop", settings)) == approx(1, abs=0.02)


def test_a_leaf_stays_one_beside_an_empty_leaf_and_under_spines_with_a_host():
    cables = two_levels([named(f"node{leaf}", range(8 * (leaf != 1))) for leaf in range(5)], 2)
    cables += [("leaf0", 30, "leaf1", 30), *((f"spine{n}", 30, f"disk{n}", 1) for n in range(2))]
    tiers = Tiers(routed(cables, "minhop", {})._setup.topology)
    assert ["leaf" in tiers.shown(n) for n in TreeLevels(tiers).leaves] == [True] * 5


@pytest.mark.parametrize("pairs", [1, 4])
@pytest.mark.parametrize("trunk", [1, 2, 4])
@pytest.mark.parametrize("uplinks", [1, 2])
def test_a_leaf_stays_one_however_many_cables_join_it_to_its_neighbour(pairs, trunk, uplinks):
    cables = two_levels([named(f"node{leaf}", range(2)) for leaf in range(8)], 2)
    if uplinks == 1:
        cables.remove(("leaf0", 21, "spine0", 1))
    for pair, n in product(range(pairs), range(trunk)):
        cables.append((f"leaf{2 * pair}", 30 + n, f"leaf{2 * pair + 1}", 30 + n))
    tiers = Tiers(routed(cables, "minhop", {})._setup.topology)
    assert TreeLevels(tiers).leaves == sorted(tiers.hosts)
