"""opensm.conf, opafm.xml, smpquery's output, and what `explain` makes of them."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import lanner
from helpers import CASE_FILES, EXAMPLES, SHARED, SITE, as_pasted, command, experiment, flood
from lanner._site.opafm_tables import read_opafm
from lanner._site.opensm import read_opensm
from lanner._site.smpquery import read_smpquery

DATA = SHARED / "data"
CASES = CASE_FILES / "site"


def written(text):
    Path("qos").write_text(text, encoding="utf-8")
    return Path("qos").absolute()


def elements(tag, **members):
    def inner(settings):
        return "".join(f"<{key}>{value}</{key}>\n" for key, value in settings.items())

    return "".join(f"<{tag}>{inner({'Name': n, **s})}</{tag}>" for n, s in members.items())


def opafm(groups="", **vfabrics):
    listed = elements("VirtualFabric", **{n: {"Enable": 1} | s for n, s in vfabrics.items()})
    return f'<?xml version="1.0"?>\n<Config><Common>{groups}{listed}</Common></Config>\n'


def percents(**shares):
    return opafm(**{name: {"QOS": 1, "Bandwidth": f"{n}%"} for name, n in shares.items()})


def contest(classes, settings, sizes=None, same_host=False):
    """Every class floods one port."""
    jobs = {
        name: {
            "class": name,
            "hosts": 0 if same_host else level,
            "pattern": "fixed",
            "targets": 7,
            "arrivals": "constant",
            "load": 1.0,
            "message": f"{sizes[level] if sizes else 4096}B",
        }
        for level, name in enumerate(classes)
    }
    run = {"warmup": "20us", "duration": "400us"}
    return experiment({"classes": classes, "run": run, "switch.speedup": 8, "job": jobs} | settings)


def measured(described):
    rates = lanner.run(described).classes["accepted_gbps"]
    return list(rates / rates.sum())


def shares(source, **options):
    return list(lanner.explain(source, **options).levels["share"])


@pytest.mark.parametrize("name", ["defaults", "folded", "precedence"])
def test_our_tables_are_those_that_opensm_programmed(name):
    ours = read_opensm((SITE / f"{name}.conf").read_text(), 8, 8)
    for port, tables in (("ca", ours.adapter), ("swe", ours.switch)):
        real = read_smpquery((SITE / f"{name}.{port}.txt").read_text()).switch
        assert replace(tables, high_limit=0) == real


def test_the_high_limit_follows_the_same_precedence():
    qos = read_opensm((SITE / "precedence.conf").read_text(), 8, 8)
    assert (qos.adapter.high_limit, qos.switch.high_limit) == (32, 255)


@pytest.mark.parametrize("name", ["precedence.conf", "folded.swe.txt", "opafm.xml"])
def test_a_pasted_file_is_the_clean_one(name):
    source = written(percents(a=70, b=30)) if name == "opafm.xml" else SITE / name
    clean = lanner.explain(source)
    for path in as_pasted(source):
        pasted = lanner.explain(path)
        assert pasted.levels.equals(clean.levels)
        assert pasted.warnings == clean.warnings


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("qos true", "QoS is off"),
        ("qos_vlarb_lo 0:1", 'did you mean "qos_vlarb_low"'),
        ("qos_vlarb_low 0:64,\n1:192", "line 2 looks like the rest of a wrapped table"),
        ("qos_high_limit=4", 'remove the "=" after qos_high_limit; OpenSM ignores the line'),
        (
            "qos_sl2vl 0,1\nqos_vlarb_low 0:4,1:4,3:4",
            "weight to lane 3, which no service level uses",
        ),
        ("qos TRUE\nrouting_engine torus-2QoS", "replaces the file's sl2vl"),
        (opafm(a={"Bandwidth": "10%"}), "no QOS 1 of its own, so Bandwidth has no effect"),
        (opafm(a={"MaxMTU": 2048}), '"a": MaxMTU is left out'),
        (opafm(a={}, b={"MaxRate": "25g"}), '"b": MaxRate is left out'),
        (opafm(a={"QOS": 1, "FlowControlDisable": 1}), "FlowControlDisable is left out"),
        ("qos_max_vls 2", "does not limit the lanes"),
        ("max_op_vls 8", "it is a code"),
        ("qos_sl2vl 0,15", "packets of level 1 are dropped"),
        ("qos_vlarb_low 1:256", "1:256 is out of range, and becomes 1:0"),
        ("qos_vlarb_low " + "1:1," * 9, "cut to the 8"),
        ("qos_vlarb_low 1:4,2:64", "round different weights to the same share, on lanes 1-2"),
        ("qos_high_limit 255", "levels 6,14 can starve"),
        (percents(a=99, b=1), "level 1 asks for 1% and gets 4.8%"),
    ],
)
def test_warnings(text, warning):
    assert warning in "\n".join(lanner.explain(written(text)).warnings)


def test_half_of_smpquerys_tables_are_refused():
    text = (SITE / "defaults.ca.txt").read_text().partition("# High")[0]
    with pytest.raises(lanner.InputError, match="cut off"):
        lanner.explain(written(text))


@pytest.mark.parametrize("lost", ["VL    :", "# Low priority"])
def test_smpquerys_weights_need_their_title_and_their_lanes(lost):
    text = (SITE / "defaults.ca.txt").read_text().replace(lost, "", 1)
    with pytest.raises(lanner.InputError, match="line 4: these weights lack"):
        lanner.explain(written(text))


def test_explain_says_what_it_covers():
    rules = {"switch.port_sl2vl": [{"sl2vl": [1, 0]}]}
    assert set(lanner.explain(contest(["a", "b"], rules)).levels["ports"]) == {"adapter"}
    together = contest(["a", "b"], {"arbiter.opafm": str(written(opafm(a={}, b={})))})
    assert list(lanner.explain(together).levels["name"]) == ["a, b"]


def test_worked_examples():
    exact = {"bandwidth": "32768Mb/s", "header": "0B"}
    ratios = "qos_vlarb_high 0:0\nqos_vlarb_low 0:1,1:2,2:4,3:255"
    found = lanner.explain(written(ratios), levels="0-3", **exact).levels
    assert list(found["share"]) == pytest.approx([1 / 7, 1 / 7, 1 / 7, 4 / 7])
    assert list(found["longest_wait_ns"]) == [6000, 6000, 6000, 3000]
    limited = lanner.explain(written("qos_high_limit 240"), levels="0,1", **exact)
    assert list(limited.levels["share"]) == pytest.approx([241 / 242, 1 / 242])
    assert list(limited.levels["longest_wait_ns"]) == [1000, 241_000]


ENTRIES = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 255)), min_size=1, max_size=8)


@given(
    ENTRIES,
    ENTRIES,
    st.sampled_from([0, 1, 3, 10, 255]),
    st.lists(st.integers(512, 4096), min_size=4, max_size=4),
    st.booleans(),
)
def test_explain_and_the_simulator_agree(high, low, limit, sizes, carry_deficit):
    served = sorted({lane for lane, weight in high + low if weight})
    assume(len(served) > 1)
    tables = {"high": high, "low": low}
    lines = [f"qos_vlarb_{n} " + ",".join(f"{v}:{w}" for v, w in t) for n, t in tables.items()]
    lines += [f"qos_high_limit {limit}", f"qos_sl2vl {','.join(map(str, served))}"]
    arbiter = {"opensm": str(written("\n".join(lines))), "carry_deficit": carry_deficit}
    sizes = sizes[: len(served)]
    settings = {"arbiter": arbiter, "nic.mtu": [f"{size}B" for size in sizes]}
    described = contest([f"c{lane}" for lane in served], settings, sizes)
    # The window must span many rounds of a long table.
    described = described.with_settings({"run.duration": "2ms"})
    assert measured(described) == pytest.approx(shares(described), abs=0.01)


@pytest.mark.parametrize(
    "arbiter",
    [
        {"kind": "round_robin"},
        {"kind": "strict_priority"},
        {"kind": "vlarb", "low": "1:100"},
        {"kind": "dtable", "table": [["a", 64], ["b", 100], ["a", 70]]},
        {"kind": "deficit_round_robin", "quantum": ["5000B", "1KiB"]},
    ],
)
def test_explain_reads_an_experiments_own_arbiter(arbiter):
    described = contest(["a", "b"], {"arbiter": arbiter, "nic.mtu": ["4KiB", "1KiB"]})
    assert measured(described) == pytest.approx(shares(described), abs=0.01)


def test_adapters_and_switches_have_their_own_tables():
    text = "qos_vlarb_high 0:0\nqos_ca_vlarb_low 0:192,1:64\nqos_swe_vlarb_low 2:64,3:192\n"
    settings = {"arbiter.opensm": str(written(text + "qos_swe_sl2vl 2,3"))}
    assert measured(contest(["a", "b"], settings, same_host=True))[0] == pytest.approx(0.75, 0.01)
    assert measured(contest(["a", "b"], settings))[0] == pytest.approx(0.25, 0.01)
    assert shares(contest(["a", "b"], settings)) == [0.25, 0.75, 0.75, 0.25]


def test_percentages_become_slices():
    low = read_opafm(percents(a=70, b=20, c=10), 8192, 16, 8).switch.low
    assert low == [(lane, 128) for lane in (0, 0, 0, 0, 0, 1, 0, 2, 0, 1)]
    merged = read_opafm(percents(a=85, b=15), 4096, 16, 8).switch.low
    assert sorted(merged) == [(0, 64), *[(0, 128)] * 8, (1, 64), (1, 128)]


@pytest.mark.parametrize("switch", ["infiniband", "omnipath"])
def test_both_styles_of_opafm_share_a_port_alike(switch):
    groups = elements("QOSGroup", big={"Enable": 1, "Bandwidth": "75%"}, rest={"Enable": 1})
    for text in (
        opafm(off={"Enable": 0, "QOS": 1}, mpi={"QOS": 1, "Bandwidth": "75%"}, admin={"QOS": 0}),
        opafm(groups, mpi={"QOSGroup": "big"}, admin={"QOSGroup": "rest"}),
    ):
        settings = {"arbiter.opafm": str(written(text)), "switch.kind": switch}
        assert measured(contest(["admin", "mpi"], settings)) == pytest.approx([0.25, 0.75], 0.01)


@pytest.mark.parametrize(
    ("file", "expected", "warning"),
    [
        ("standby.xml", {"Compute": 0.5, "Storage": 0.5}, '"Spare" is on Standby'),
        ("noenable.xml", {"Compute": 1}, '"Old" is off'),
        ("sharedsl.xml", {"A": 0.6, "C": 0.4}, ""),
        ("eight.xml", {"A": 0.72} | dict.fromkeys("BCDEFGH", 0.04), "asks for 93% and gets 72.0%"),
        ("opafm_typo.xml", {"Compute": 0.5, "Storage": 0.5}, 'did you mean "Bandwidth"'),
    ],
)
def test_opafm_gives_the_fabric_managers_shares(file, expected, warning):
    found = lanner.explain(CASES / file)
    assert found.levels.set_index("name")["share"].to_dict() == pytest.approx(expected)
    assert warning in "\n".join(found.warnings) if warning else not found.warnings


def test_the_rest_is_shared_out_in_whole_percents_and_the_remainder_goes_to_no_qos():
    text = opafm(a={"QOS": 1}, b={"QOS": 1}, c={})
    assert list(read_opafm(text, 4096, 16, 8).requested.values()) == [0.33, 0.33, 0.34]


def test_real_headers_use_up_a_high_limit_of_one():
    path = str(CASES / "limit1.conf")
    real, bare = (
        contest(["a", "b"], {"arbiter.opensm": path} | nic) for nic in ({}, {"nic.header": "0B"})
    )
    assert shares(path, levels="0,1") == shares(path, levels="0,1", mtu="4KiB") == [0.5, 0.5]
    assert measured(real) == pytest.approx([0.5, 0.5], abs=0.01)
    assert shares(real) == [0.5, 0.5]
    assert shares(path, levels="0,1", header="0B") == pytest.approx([2 / 3, 1 / 3])
    assert measured(bare) == pytest.approx([2 / 3, 1 / 3], abs=0.01)


@pytest.mark.parametrize(
    ("given", "flit"),
    [
        ({"nic.header": "26B"}, "8B"),
        ({"nic.header": "26B", "switch.flit": "64B"}, "64B"),
        ({"nic.header": "0B"}, "64B"),
    ],
)
def test_flits_are_short_whenever_packets_have_headers(given, flit):
    described = experiment({"arbiter.opensm": str(written("qos TRUE"))} | given)
    assert described.to_dict()["switch"]["flit"] == flit


@pytest.mark.parametrize(
    ("classes", "expected", "warning"),
    [
        (["compute", "storage"], {"compute": 0.8, "storage": 0.2}, None),
        (["Compute", "storage"], {"Compute": 0.8, "storage": 0.2}, None),
        (
            ["compute", "io"],
            {"compute": 0.2, "io": 0.8},
            '"compute" is "Storage", "io" is "Compute"',
        ),
        (["default"], {"default": 1}, None),
    ],
)
def test_classes_find_their_vfabrics_in_any_case_or_are_told_which_they_got(
    classes, expected, warning
):
    path = str(written(percents(Storage=20, Compute=80)))
    described = contest(classes, {"arbiter.opafm": path})
    assert lanner.explain(described).levels.set_index("name")["share"].to_dict() == pytest.approx(
        expected
    )
    assert [warning in each for each in described._warnings] == [True] * bool(warning)


def test_limits_of_opafm_that_limit_nothing_get_no_warning():
    tags = {"QOS": 1, "MaxMTU": "Unlimited", "MaxRate": "unlimited", "FlowControlDisable": 0}
    assert lanner.explain(written(opafm(a=tags))).warnings == []


def test_another_arbiter_replaces_only_the_tables_of_a_file():
    text = (
        "qos TRUE\nqos_sl2vl 2,1\nqos_vlarb_low 1:64\nqos_vlarb_high 2:0\ncongestion_control TRUE"
    )
    tables = {"arbiter": {"opensm": str(written(text)), "carry_deficit": True}}
    described = contest(["a", "b"], tables | {"job.a.enabled": False})
    baseline = described.with_settings({"arbiter.kind": "round_robin", "job.a.enabled": True})
    assert measured(baseline) == pytest.approx([0.5, 0.5], abs=0.01)
    assert baseline._setup.injected_lanes() == [2, 1]
    for section in ("switch", "nic", "routing", "congestion"):
        assert baseline.to_dict()[section] == described.to_dict()[section]
    assert any("tables are not followed" in each for each in baseline._warnings)


def test_an_equals_sign_is_warned_of_and_read_as_opensm_reads_it():
    found = lanner.explain(CASES / "equals.conf")
    assert list(found.levels["lane"][:4]) == [0, 0, 1, 0]
    assert found.warnings[0].startswith('line 6: remove the "=" after qos_sl2vl')


@pytest.mark.parametrize(("capacity", "programmed"), [(32, 32), (48, 48), (64, 32)])
def test_opensm_programs_only_half_of_a_table_of_64(capacity, programmed):
    low = read_opensm("qos_vlarb_low " + "1:1," * 64, capacity, 8).switch.low
    assert low == [(1, 1)] * programmed + [(0, 0)] * (capacity - programmed)


@pytest.mark.parametrize(
    ("line", "routing", "warning"),
    [
        ("routing_engine minhop,updn", "up_down", 'routing_engine "minhop" is not followed'),
        ("routing_engine updn", "up_down", None),
        ("routing_engine updn\nroot_guid_file /etc/roots", "up_down", "root_guid_file is not read"),
        (
            "scatter_ports 8\nport_shifting FALSE",
            "min_hop",
            "1 setting for routing, scatter_ports;",
        ),
        ("force_link_width 1\nforce_link_speed 15", "min_hop", "force_link_width is left out"),
        ("qos_sw0_vlarb_low 0:192,1:64", "min_hop", "management port only"),
        ("routing_engine (null)\nlmc 0", "min_hop", None),
        ("lmc 2", "min_hop", "lmc 2 is not followed"),
    ],
)
def test_routing_that_is_not_followed_is_warned_of(line, routing, warning):
    settings = {"arbiter.opensm": str(written(f"qos TRUE\n{line}")), "routing.kind": routing}
    found = lanner.load(EXAMPLES / "site" / "cluster.toml", settings)._warnings
    assert [warning in each for each in found] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("tags", "warning"),
    [
        ("<RoutingAlgorithm>shortestpath</RoutingAlgorithm><Lmc>0</Lmc>", None),
        ("<RoutingAlgorithm>fattree</RoutingAlgorithm>", '"fattree" is not followed'),
        ("<Lmc>2</Lmc>", "lmc 2 is not followed"),
        ("<AdaptiveRouting><Enable>1</Enable></AdaptiveRouting>", "routing, AdaptiveRouting"),
    ],
)
def test_the_fabric_managers_routing_is_warned_of(tags, warning):
    text = percents(default=100).replace("<Common>", f"<Common><Sm>{tags}</Sm>")
    found = experiment({"arbiter.opafm": str(written(text))})._warnings
    assert [warning in each for each in found] == [True] * bool(warning)


def test_the_instance_that_starts_is_read():
    def instance(start, name):
        vfabric = elements("VirtualFabric", **{name: {"Enable": 1, "QOS": 1}})
        return f"<Fm><Shared><Start>{start}</Start>{vfabric}</Shared></Fm>"

    text = f"<Config>{instance(0, 'stopped')}{instance(1, 'running')}</Config>"
    assert [*read_opafm(text, 4096, 16, 8).names] == ["running"]


def test_a_bandwidth_that_the_fabric_manager_objects_to_is_reported():
    with pytest.raises(lanner.InputError, match="refuses a Bandwidth of 0"):
        read_opafm(percents(a=0, b=30), 4096, 16, 8)
    text = opafm(bulk={"QOS": 1}, urgent={"QOS": 1, "HighPriority": 1, "Bandwidth": "90%"})
    assert "its Bandwidth has no effect" in read_opafm(text, 4096, 16, 8).warnings[0]


def test_a_group_of_several_vfabrics_is_warned_of_once():
    urgent = {"Enable": 1, "HighPriority": 1, "Bandwidth": "90%"}
    members = {name: {"QOSGroup": "urgent"} for name in ("a", "b")}
    text = opafm(elements("QOSGroup", urgent=urgent), bulk={"QOS": 1}, **members)
    assert sum("no effect" in each for each in read_opafm(text, 4096, 16, 8).warnings) == 1


def test_high_priority_vfabrics_set_the_high_limit():
    text = opafm(bulk={"QOS": 1}, urgent={"QOS": 1, "HighPriority": 1, "Bandwidth": "90%"})
    port = read_opafm(text, 4096, 16, 8).switch
    assert (port.high, port.low, port.high_limit) == ([(1, 64)], [(0, 64)], 1)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("qos_sl2vl 0,15", {}, 'class "b" is service level 1, on lane 15, which adapters discard'),
        ("qos_swe_vlarb_low 2:1", {}, "lane 1, which switches give no weight"),
        ("qos TRUE", {"arbiter.high_limit": 1}, "arbiter.high_limit: the arbiter's file sets"),
        ("qos TRUE", {"switch.kind": "ethernet"}, 'switch.kind "infiniband"'),
        ("hello", {}, "has no QoS key"),
        (percents(a=70, b=40), {}, "add up to 110%"),
        (percents(a=70, bb=30), {}, 'no service level for "b"; did you mean "bb"'),
        (percents(a=70, b=30)[:-30], {}, "line .*cut off"),
        (opafm(a={"QOS": "yes"}), {}, 'QOS is "yes"; write 0 or 1'),
        (opafm(a={"QOS": 1, "RespSL": 3}, b={"QOS": 1, "BaseSL": 3}), {}, "share service level 3"),
        (
            opafm(a={"QOS": 1, "BaseSL": 3}, b={"QOS": 1, "BaseSL": 3, "HighPriority": 1}),
            {},
            "share service level 3",
        ),
        ((CASES / "qos-policy.conf").read_text(), {}, "is a qos-policy.conf"),
        (opafm(a={"QOSGroup": "x"}), {}, 'no QOSGroup "x" is enabled'),
        ('<!DOCTYPE c [<!ENTITY e "1">]><Config>&e;</Config>', {}, "line 1: declares an entity"),
    ],
)
def test_mistakes_are_named(text, settings, message):
    key = "arbiter.opafm" if text.startswith("<") else "arbiter.opensm"
    with pytest.raises(lanner.InputError, match=message):
        contest(["a", "b"], {key: str(written(text))} | settings)


def test_a_sweep_runs_again_when_a_file_has_changed():
    described = contest(["a", "b"], {"arbiter.opensm": str(written("qos TRUE"))})
    vary = {"job.a.load": [1.0]}
    before = lanner.sweep(described, vary, out="out").runs["fingerprint"][0]
    written("qos_high_limit 8")
    assert lanner.sweep(described, vary, out="out").runs["fingerprint"][0] != before


def test_the_example_changes_as_explained():
    for name, storage in (("before", 0.5), ("after", 0.2)):
        path = EXAMPLES / "site" / f"{name}.conf"
        level = json.loads(command("explain", path, "--json").stdout)["levels"][1]
        assert level["share"] == pytest.approx(storage)
        assert f"{storage:.1%}" in command("explain", path).stdout
        described = lanner.load(path.with_name("cluster.toml"), {"arbiter.opensm": path.name})
        assert measured(described)[1] == pytest.approx(storage, abs=0.01)


@pytest.mark.shared
def test_real_qos_files():
    def explained(name):
        return lanner.explain(DATA / name)

    nccl = explained("opensm/nccl-guide.conf").levels
    assert list(nccl["lane"]) == [0, 1] + [0] * 14
    assert (nccl["share"][1], nccl["longest_wait_ns"][0]) == (1, math.inf)
    assert any("lane 4 has no weight" in w for w in explained("opensm/doc-example.conf").warnings)
    assert explained("opensm/doc-defaults.conf").levels["share"][0] == 0.5
    unset = explained("opensm/generated-all-null.conf")
    assert set(unset.levels["lane"]) == {0}
    assert ["QoS is off" in warning for warning in unset.warnings] == [True]
    for name, group in (("opafm.xml", "without QoS"), ("opafm_pp.xml", "LowPriority")):
        assert explained(f"opafm/{name}").levels[["name", "share"]].to_numpy().tolist() == [
            [group, 1]
        ]


def test_an_experiment_is_explained_for_the_packets_that_its_jobs_send():
    small = {"hosts": 0, "targets": 7, "load": 1, "sizes": [["32B", 1], ["64B", 1]]}
    jobs = {"x": small, "y": flood(1, 7, 64) | {"class": "y"}, "z": {"kind": "allreduce"}}
    jobs["z"] |= {"class": "z", "collective_class": "w", "ranks": 2}
    jobs["w"] = flood(2, 7) | {"class": "w"}
    described = experiment({"classes": list("xyzw"), "nic.mtu": "2KiB", "job": jobs})
    assert lanner.explain(described).levels["packet_bytes"].to_list() == [64, 2048, 2048, 2048]


@pytest.mark.parametrize(
    "arguments",
    [
        ["explain", EXAMPLES / "site" / "cluster.toml", "--fabric", "--mtu", "1KiB"],
        ["explain", EXAMPLES / "site" / "after.conf", "--plugin", "absent.cc"],
        ["explain", SITE / "defaults.ca.txt", "--port-lanes", "4"],
        ["models", "arbiter", "--markdown"],
    ],
)
def test_an_option_without_effect_gets_a_warning(arguments):
    done = command(*arguments)
    assert done.returncode == 0
    assert ": has no effect" in done.stdout + done.stderr


def test_two_vfabrics_of_one_name_are_refused():
    text = percents(a=70, b=30).replace("<Name>b<", "<Name>a<")
    with pytest.raises(lanner.InputError, match='two enabled VirtualFabrics are named "a"'):
        lanner.explain(written(text))


def test_a_level_for_responses_is_not_taken_for_high_priority():
    small = {"QOS": 1, "Bandwidth": "1%", "BaseSL": 0, "RespSL": 1}
    found = lanner.explain(written(opafm(a=small, b={"QOS": 1, "Bandwidth": "99%"})))
    assert found.warnings[0] == "level 0 asks for 1% and gets 4.5%"


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        ("qos_vlarb_low 0:0100,1:200", "reads 0100 as octal, which is 64"),
        ("qos_sl2vl 0,16", "lane 16 is out of range, and becomes 0"),
        ("qos_high_limit 4\nqos_high_limit 6", "qos_high_limit is given again"),
    ],
)
def test_what_opensm_reads_otherwise_than_it_looks_gets_a_warning(lines, warning):
    assert warning in " ".join(lanner.explain(written(f"qos TRUE\n{lines}\n")).warnings)


def test_explain_says_that_a_slower_link_has_longer_waits():
    line = {"kind": "mesh", "shape": [2]}
    slow = experiment({"topology": line, "links.local.bandwidth": "16GB/s"})
    assert "4 times as long on the slowest link" in " ".join(lanner.explain(slow).warnings)
    assert lanner.explain(experiment({"links.local.bandwidth": "16GB/s"})).warnings == []
