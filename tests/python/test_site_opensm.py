"""opensm.conf, and the tables that smpquery shows."""

from dataclasses import replace

import pytest

import lanner
from helpers import EXAMPLES, SITE, experiment
from lanner._site.opensm import read_opensm
from lanner._site.smpquery import read_smpquery
from qos_files import CASES, contest, measured, shares, written


@pytest.mark.parametrize("name", ["defaults", "folded", "precedence"])
def test_our_tables_are_those_that_opensm_programmed(name):
    ours = read_opensm((SITE / f"{name}.conf").read_text(), 8, 8)
    for port, tables in (("ca", ours.adapter), ("swe", ours.switch)):
        real = read_smpquery((SITE / f"{name}.{port}.txt").read_text()).switch
        assert replace(tables, high_limit=0) == real


def test_the_high_limit_follows_the_same_precedence():
    qos = read_opensm((SITE / "precedence.conf").read_text(), 8, 8)
    assert (qos.adapter.high_limit, qos.switch.high_limit) == (32, 255)


def test_half_of_smpquerys_tables_are_refused():
    text = (SITE / "defaults.ca.txt").read_text().partition("# High")[0]
    with pytest.raises(lanner.InputError, match="cut off"):
        lanner.explain(written(text))


@pytest.mark.parametrize("lost", ["VL    :", "# Low priority"])
def test_smpquerys_weights_need_their_title_and_their_lanes(lost):
    text = (SITE / "defaults.ca.txt").read_text().replace(lost, "", 1)
    with pytest.raises(lanner.InputError, match="line 4: these weights lack"):
        lanner.explain(written(text))


def test_adapters_and_switches_have_their_own_tables():
    text = "qos_vlarb_high 0:0\nqos_ca_vlarb_low 0:192,1:64\nqos_swe_vlarb_low 2:64,3:192\n"
    settings = {"arbiter.opensm": str(written(text + "qos_swe_sl2vl 2,3"))}
    assert measured(contest(["a", "b"], settings, same_host=True))[0] == pytest.approx(0.75, 0.01)
    assert measured(contest(["a", "b"], settings))[0] == pytest.approx(0.25, 0.01)
    assert shares(contest(["a", "b"], settings)) == [0.25, 0.75, 0.75, 0.25]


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
    ("lines", "warning"),
    [
        ("qos_vlarb_low 0:0100,1:200", "reads 0100 as octal, which is 64"),
        ("qos_sl2vl 0,16", "lane 16 is out of range, and becomes 0"),
        ("qos_high_limit 4\nqos_high_limit 6", "qos_high_limit is given again"),
    ],
)
def test_what_opensm_reads_otherwise_than_it_looks_gets_a_warning(lines, warning):
    assert warning in " ".join(lanner.explain(written(f"qos TRUE\n{lines}\n")).warnings)
