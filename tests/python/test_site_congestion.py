"""Congestion control from opensm.conf and opafm.xml."""

import json
import math
import re
from pathlib import Path

import pytest

import lanner
from helpers import command, experiment, flood
from lanner._tools.tune.hardware import Hardware

OPENSM = """qos TRUE
congestion_control TRUE
cc_sw_cong_setting_control_map 0x15
cc_sw_cong_setting_victim_mask 0x00000000000000000000000000000000000000000000000000000000000001fe
cc_sw_cong_setting_threshold 0x0F
cc_sw_cong_setting_packet_size 8
cc_sw_cong_setting_marking_rate 1
cc_ca_cong_setting_port_control 0x0001
cc_ca_cong_setting_control_map 0x0002
cc_ca_cong_setting_ccti_timer 1 150
cc_ca_cong_setting_ccti_increase 1 2
cc_cct 0:0,1:1,0:1,0:3
"""
OPAFM = """<Config><Common>
<VirtualFabrics><VirtualFabric><Name>p</Name><Enable>1</Enable></VirtualFabric></VirtualFabrics>
<Sm><CongestionControl><Enable>1</Enable>
<Switch><Threshold>9</Threshold></Switch><Fi><Threshold>3</Threshold></Fi>
</CongestionControl></Sm></Common>
<Fm><Sm><CongestionControl><Switch><MarkingRate>999</MarkingRate></Switch></CongestionControl></Sm></Fm>
</Config>
"""


def saved(text):
    Path("site").write_text(text)
    return str(Path("site").absolute())


def with_opensm(text=OPENSM, **congestion):
    settings = {"classes": ["p", "q"], "arbiter.opensm": saved(text), "congestion": congestion}
    return experiment(settings | {"job.a": flood("0-3", "4", 16) | {"class": "q"}})


def test_opensms_keys_become_the_scheme():
    described = with_opensm()
    assert (
        described.to_dict()["congestion"].items()
        >= {
            "kind": "fecn",
            "classes": ["q"],
            "threshold": 15,
            "least_packet": "512B",
            "marking_rate": 1,
            "victim_mask": "0x1fe",
            "index_for": "class",
            "index_increase": [0, 2],
            "timer": ["0ns", "153600ns"],
            "table": "0:0,1:1,0:1,0:3",
        }.items()
    )
    result = lanner.run(described)
    assert result.summary["counters"]["rate_cuts"] == 4 * 2
    assert (
        lanner.run(lanner.Experiment(result.summary["experiment"])).fingerprint
        == result.fingerprint
    )


def test_opensm_reads_128_entries_and_no_index_lies_beyond_them():
    entries = [f"0:{index}" for index in range(130)]
    text = OPENSM.replace("0:0,1:1,0:1,0:3", ",".join(entries))
    described = with_opensm(text + "cc_ca_cong_setting_ccti_min 1 200\n")
    table = described.to_dict()["congestion"]
    assert (table["table"].split(","), table["least_index"]) == (entries[:128], [0, 127])
    assert any("cut to the 128 entries" in each for each in described._warnings)


def test_the_experiments_own_keys_win():
    table = with_opensm(threshold=3, victims="all").to_dict()["congestion"]
    assert (table["threshold"], table["victims"], table["marking_rate"]) == (3, "all", 1)
    assert "victim_mask" not in table
    assert any("is not followed" in each for each in with_opensm(kind="none")._warnings)


def test_a_file_with_control_off_gives_its_settings_only_when_asked():
    off = OPENSM.replace("congestion_control TRUE", "congestion_control FALSE")
    assert with_opensm(off).to_dict()["congestion"]["kind"] == "none"
    assert with_opensm(off, kind="fecn").to_dict()["congestion"]["threshold"] == 15
    assert lanner.explain(saved(off)).congestion.empty


def test_explain_gives_the_least_rate_and_the_time_to_recover():
    found = lanner.explain(saved(OPENSM)).congestion
    assert found.to_numpy().tolist() == [[1, 0.25, 2, 3 * 153_600]]
    assert "25.0%" in command("explain", "site").stdout
    assert json.loads(command("explain", "site", "--json").stdout)["congestion"][0]["level"] == 1


def test_omni_paths_defaults():
    (row,) = lanner.explain(saved(OPAFM)).congestion.itertuples()
    # 8 us are 97 eighths of the time of 8232 B at 100 Gb/s.
    assert row.least_rate == pytest.approx(1 / (1 + 97 / 8))
    assert (row.becns_to_least, row.recovery_ns) == (26, 127 * 10_240)
    table = experiment({"classes": ["p"], "arbiter.opafm": saved(OPAFM)}).to_dict()["congestion"]
    assert (table["threshold"], table["marking_rate"], table["victims"]) == (9, 255, "none")


@pytest.mark.parametrize(
    ("mtus", "eighths"), [(["2048"], 383), (["2048", "4096"], 193), (["2048", "Unlimited"], 97)]
)
def test_omni_paths_delays_are_for_a_packet_of_the_largest_mtu(mtus, eighths):
    vfabrics = "".join(
        f"<VirtualFabric><Name>v{mtu}</Name><Enable>1</Enable><MaxMTU>{mtu}</MaxMTU></VirtualFabric>"
        for mtu in mtus
    )
    text = re.sub("<VirtualFabric>.*</VirtualFabric>", vfabrics, OPAFM)
    (row,) = lanner.explain(saved(text)).congestion.itertuples()
    assert row.least_rate == pytest.approx(1 / (1 + eighths / 8))


def test_omni_paths_basis_and_credit_starvation_are_known_tags():
    text = OPAFM.replace("<Fi>", "<Fi><Basis>SL</Basis>")
    text = text.replace("</Switch><Fi>", "<CsThreshold>4</CsThreshold></Switch><Fi>")
    described = experiment({"classes": ["p"], "arbiter.opafm": saved(text)})
    assert described.to_dict()["congestion"]["index_for"] == "class"
    (warning,) = described._warnings
    assert "credit starvation is left out" in warning


def test_an_instances_tags_replace_the_common_ones():
    tags = {"Threshold": 4, "PacketSize": 2, "VictimMarkingEnable": 1}
    own = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags.items())
    path = saved(OPAFM.replace("<MarkingRate>999</MarkingRate>", own))
    table = experiment({"classes": ["p"], "arbiter.opafm": path}).to_dict()["congestion"]
    assert (table["threshold"], table["least_packet"], table["victims"]) == (4, "128B", "all")


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("0:0,1:1,0:1,0:3", "(null)", "table of delays is empty"),
        ("0:0,1:1,0:1,0:3", ",".join(["3:10000"] * 128), "only the first 1022 characters"),
        ("map 0x15", "map 0x11", "threshold has no effect without bit 2"),
        ("map 0x15", "map 0x05", "marking_rate has no effect without bit 4"),
        ("threshold 0x0F", "threshold 0", "marks nothing"),
        ("map 0x0002", "map 0x0001", "of level 1 have no effect without bit 1"),
        ("increase 1 2", "increase 1 0", "a BECN adds nothing"),
        ("timer 1 150", "timer 1 0", "never lets a flow"),
        ("ccti_timer", "cct_timer", "OpenSM ignores the key"),
        ("control TRUE", "control true", "OpenSM leaves it off"),
        ("control TRUE", "control=TRUE", 'remove the "=" after congestion_control'),
        ("control TRUE", "contol TRUE", 'did you mean "congestion_control"'),
    ],
)
def test_settings_without_effect_get_a_warning(old, new, warning):
    text = OPENSM.replace(old, new)
    for warnings in (lanner.explain(saved(text)).warnings, with_opensm(text)._warnings):
        assert sum(warning in each for each in warnings) == 1, warnings


def test_control_that_is_off_gets_no_warning_if_it_is_applied_or_was_never_set_up():
    assert with_opensm(OPENSM.replace("control TRUE", "control FALSE"), kind="fecn")._warnings == []
    dumped = "qos TRUE\ncongestion_control FALSE\ncc_sw_cong_setting_control_map 0x0\ncc_cct (null)"
    assert with_opensm(dumped)._warnings == []


def test_an_unknown_tag_gets_a_warning_though_control_is_off():
    path = saved(OPAFM.replace("Control><Enable>1</Enable>", "Control><Enabled>1</Enabled>"))
    (warning,) = experiment({"arbiter.opafm": path})._warnings
    assert 'did you mean "Enable"' in warning


def test_a_timer_of_zero_never_recovers():
    found = lanner.explain(saved(OPENSM.replace("timer 1 150", "timer 1 0")))
    assert found.congestion["recovery_ns"].to_list() == [math.inf]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OPENSM.replace("0:3", "3"), 'cc_cct: "3" is not an entry'),
        (OPENSM.replace("0:3", "4:3"), "cc_cct: 4 does not fit"),
        (OPENSM.replace("timer 1 150", "timer 150"), "is not a service level and a value"),
        (OPAFM.replace("<Fi>", "<Fi><Basis>vl</Basis>"), "Fi/Basis"),
        (OPAFM.replace(">9<", ">16<"), 'Switch/Threshold is "16"; give 0 to 15'),
    ],
)
def test_values_that_the_hardware_cannot_hold_are_refused(text, message):
    with pytest.raises(lanner.InputError, match=message):
        lanner.explain(saved(text))


def test_tuning_changes_nothing_but_the_arbiter():
    described = with_opensm(marking_rate=3)
    trial = Hardware(described, None, None).with_arbiter({"kind": "vlarb", "low": "0:1,1:1"})
    before, after = described.to_dict(), trial.to_dict()
    after["switch"].pop("sl2vl")
    assert before | {"arbiter": {}} == after | {"arbiter": {}}


def test_a_least_index_at_the_tables_end_is_said_to_hold_a_flow_down():
    described = with_opensm(OPENSM + "cc_ca_cong_setting_ccti_min 1 3\n")
    assert any('holds "q" at 25.0% of its link' in each for each in described._setup.warnings)
