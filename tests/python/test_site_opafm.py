"""opafm.xml."""

import pytest

import lanner
from helpers import experiment
from lanner._site.opafm_tables import read_opafm
from qos_files import CASES, contest, elements, measured, opafm, percents, written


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


def test_two_vfabrics_of_one_name_are_refused():
    text = percents(a=70, b=30).replace("<Name>b<", "<Name>a<")
    with pytest.raises(lanner.InputError, match='two enabled VirtualFabrics are named "a"'):
        lanner.explain(written(text))


def test_a_level_for_responses_is_not_taken_for_high_priority():
    small = {"QOS": 1, "Bandwidth": "1%", "BaseSL": 0, "RespSL": 1}
    found = lanner.explain(written(opafm(a=small, b={"QOS": 1, "Bandwidth": "99%"})))
    assert found.warnings[0] == "level 0 asks for 1% and gets 4.5%"
