"""The table designer."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lanner
from helpers import command, simulate
from lanner._studies.ib_opa_dtable.scenario import designed_table

CLASSES = ["--class", "x:0.5:2:128B", "--class", 'y "1":0.3:4:1KiB', "--class", "z:0.2:16:2KiB"]


def test_the_papers_table_4():
    result = designed_table()
    assert result.k == 0.5
    assert 2.8 <= result.w <= 3
    assert result.classes["entries"].to_list() == [32, 16, 8, 4, 2, 1, 1]
    assert result.classes["min_share"].to_list() == approx(
        [0.094, 0.031, 0.25, 0.125, 0.031, 0.016, 0.016], abs=0.001
    )


@settings(max_examples=100)
@given(
    st.lists(
        st.tuples(st.integers(1, 50), st.integers(2, 100), st.integers(1, 4096)),
        min_size=1,
        max_size=8,
    )
)
def test_a_design_meets_every_bound_or_names_a_class(wishes):
    total = sum(weight for weight, _, _ in wishes)
    classes = {
        f"c{n}": {"share": weight / total, "distance": distance, "mtu": f"{mtu}B"}
        for n, (weight, distance, mtu) in enumerate(wishes)
    }
    try:
        table = lanner.design(classes, max_weight=2000).table
    except lanner.InputError as error:
        assert str(error).startswith('class "c')
        return
    names = [name for name, _ in table]
    for name, (share, distance, mtu) in zip(classes, wishes, strict=True):
        weights = [weight for owner, weight in table if owner == name]
        assert all(mtu <= 64 * weight <= 64 * 2000 for weight in weights)
        assert sum(weights) / sum(w for _, w in table) == approx(share / total, abs=0.00101)
        assert all(name in (names * 2)[first : first + distance] for first in range(len(names)))


def test_both_printed_tables_give_the_shares_that_are_printed():
    pasted = tomllib.loads(command("design", *CLASSES).stdout)
    figures = json.loads(command("design", *CLASSES, "--json").stdout)["classes"]
    lines = dict(
        line.split(" ", 1) for line in command("design", *CLASSES, "--opensm").stdout.splitlines()
    )
    flow = {"pattern": "fixed", "targets": 7, "load": 1, "message": "8KiB"}
    jobs = {name: flow | {"class": name, "hosts": n} for n, name in enumerate(pasted["classes"])}
    vlarb = {
        "kind": "vlarb",
        "high": lines["qos_vlarb_high"],
        "low": lines["qos_vlarb_low"],
        "high_limit": 255,
    }
    for arbiter, column in ((pasted["arbiter"], "share"), (vlarb, "vlarb_share")):
        more = {"job": jobs, "arbiter": arbiter, "switch.speedup": 4, "run.duration": "2ms"}
        accepted = simulate(pasted | more).classes["accepted"].to_list()
        assert accepted == approx([row[column] for row in figures.values()], abs=0.002)
        assert accepted == approx([0.5, 0.3, 0.2], abs=0.003)


def test_a_request_may_be_a_file():
    Path("wish.toml").write_text('entries = 8\n[class.a]\nshare = 1\ndistance = 4\nmtu = "1KiB"\n')
    assert [
        name for name, _ in json.loads(command("design", "wish.toml", "--json").stdout)["table"]
    ] == ["a", "a"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a:0.7:2:64B b:0.4:2:64B", 'class "b": its share of 0.4 is above the 0.3'),
        ("a:0.3:2:64B b:0.3:2:64B c:0.3:64:64B", 'class "c": distance 64 takes 1'),
        ("a:0.01:2:4KiB b:0.99:64:4KiB", "above the maximum of"),
        (
            "a:0.1:2:4KiB b:0.9:2:4KiB --k=1",
            'class "a": its share of 0.1 is below the minimum of 0.5',
        ),
        ("a:0.5:2:64", "class.a.mtu"),
        ("a:0.5", "NAME:SHARE:DISTANCE:MTU"),
        ("a:1:2:64B --entries=48", "power of two"),
    ],
)
def test_an_impossible_request_names_the_class_and_the_bound(arguments, words):
    done = command(
        "design", *(each if each[0] == "-" else f"--class={each}" for each in arguments.split())
    )
    assert done.returncode == 2
    assert words in done.stderr


def test_a_table_that_misses_its_request_says_so():
    halves = {"distance": 32, "mtu": "64B"}
    classes = {"a": halves | {"share": 0.61}, "b": halves | {"share": 0.39}}
    assert lanner.design(classes).warnings == []
    assert "gets 0.3333 for 0.3900" in lanner.design(classes, k=0.1).warnings[0]
    large = {"distance": 2, "mtu": "4KiB"}
    classes = {"a": large | {"share": 0.999}, "b": large | {"share": 0.001}}
    assert "gets 0.2000 for 0.0010" in lanner.design(classes, max_weight=10**6).opensm[0]


@pytest.mark.parametrize(
    ("mtu", "warnings"), [("128B", []), ("72B", ['class "a" gets 0.3600 for 0.5000'])]
)
def test_padding_that_moves_the_shares_of_bytes_gets_a_warning(mtu, warnings):
    need = {"share": 0.5, "distance": 2}
    design = lanner.design({"a": need | {"mtu": mtu}, "b": need | {"mtu": "4KiB"}})
    # 72 of 128 bytes are payload, and 0.5625 / 1.5625 is 0.36.
    assert [each.partition("bytes, ")[2] for each in design.warnings] == warnings


@pytest.mark.parametrize(("header", "is_counted"), [("0B", False), ("26B", True)])
def test_an_entry_holds_a_packet_with_its_header_or_the_run_warns(header, is_counted):
    classes = {
        "short": {"share": 0.1, "distance": 2, "mtu": "1KiB"},
        "long": {"share": 0.9, "distance": 2, "mtu": "4KiB"},
    }
    design = lanner.design(classes, header=header)
    assert (design.classes.at["short", "least_weight"] * 64 >= 1024 + 26) == is_counted
    tables = tomllib.loads(design.to_toml())
    assert ("header" in tables["nic"]) == is_counted
    settings = {"nic.header": "26B", "job.a.message": "1KiB", "job.b": {"class": "long"}}
    warnings = simulate(tables | settings).summary["warnings"]
    assert any("only without nic.header" in each for each in warnings) != is_counted


def test_the_share_in_opensm_counts_packets_in_words_as_the_arbiter_does():
    sizes = {"a": 282, "b": 90}
    classes = {n: {"share": 0.5, "distance": 4, "mtu": f"{size}B"} for n, size in sizes.items()}
    design = lanner.design(classes, entries=8)
    table = next(line for line in design.opensm if "vlarb_high" in line).split()[1]
    jobs = {
        name: {"class": name, "hosts": host, "targets": "0", "load": 1, "message": f"{size}B"}
        for host, (name, size) in enumerate(sizes.items(), 1)
    }
    arbiter = {"kind": "vlarb", "high": table, "high_limit": 255}
    settings = {"classes": [*sizes], "arbiter": arbiter, "job": jobs, "run.duration": "400us"}
    rates = simulate(settings).jobs["accepted"]
    assert (rates / rates.sum()).to_list() == approx(design.classes["vlarb_share"], abs=0.003)
