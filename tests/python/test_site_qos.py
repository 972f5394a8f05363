"""What holds for every kind of QoS file: pasting, warnings and mistakes."""

import math

import pytest

import lanner
from helpers import SHARED, SITE, as_pasted
from qos_files import CASES, contest, measured, opafm, percents, written

DATA = SHARED / "data"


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
