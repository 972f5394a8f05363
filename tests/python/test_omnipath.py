"""The Omni-Path switch, its tables and vFabrics."""

import pytest
from pytest import approx

import lanner
from helpers import experiment, flood, rates, simulate

OMNIPATH = {"switch.kind": "omnipath", "switch.centre_latency": "7ns"}


@pytest.mark.parametrize(
    ("ports", "target", "latency"), [(48, 3, 50), (48, 4, 57), (48, 47, 57), (5, 4, 57)]
)
def test_only_packets_between_mports_cross_the_centre(ports, target, latency):
    job = {"hosts": "0", "pattern": "fixed", "targets": target, "messages": 1, "message": "640B"}
    result = simulate(OMNIPATH | {"topology.hosts": ports, "run": {}, "job.a": job})
    assert result.jobs.at["a", "latency_max_ns"] == latency


def saturated(settings):
    common = {
        "topology.hosts": 48,
        "job.a.load": 1,
        "job.a.include_self": True,
        "run.duration": "10us",
    }
    buffers = {"switch.input_buffer": "8KiB", "switch.output_buffer": "8KiB"}
    return simulate(common | buffers | settings).jobs.at["a", "accepted"]


def test_it_beats_the_flat_crossbars_head_of_line_limit():
    assert saturated({"switch.speedup": 1}) == approx(0.59, abs=0.01)
    assert saturated(OMNIPATH | {"switch.speedup": 1}) > 0.9


@pytest.mark.parametrize(("links", "speedup"), [(1, 1), (2, 1), (1, 2), (2, 0.5)])
def test_narrow_links_to_the_centre_set_the_limit(links, speedup):
    narrowed = {"switch.centre_links": links, "switch.centre_link_speedup": speedup}
    remote = 44 / 48
    assert saturated(OMNIPATH | narrowed) == approx(links * speedup / 4 / remote, rel=0.02)


@pytest.mark.parametrize("other", ["1", "2", "3"])
def test_any_two_ports_of_an_mport_can_fill_both_links_to_the_centre(other):
    narrow = OMNIPATH | {"switch.centre_link_speedup": 1}
    assert rates(narrow, flood("0", "4", 8), flood(other, "5", 8)) == approx([1, 1], abs=0.01)


def test_dtable_serves_a_level_as_one_however_many_lanes_it_spans():
    flow = {"pattern": "fixed", "targets": 15, "load": 1, "message": "512B"}
    settings = OMNIPATH | {
        "topology.hosts": 16,
        "classes": ["wide", "narrow"],
        "switch.sc2sl": ["wide", "wide", "wide", "narrow"],
        "switch.sc2vl": [0, 17, 31, 4],
        "job": {
            "wide": flow | {"hosts": "0-9"},
            "narrow": flow | {"class": "narrow", "hosts": "10"},
        },
    }

    def narrow_share(arbiter):
        return simulate(settings | {"arbiter": arbiter}).jobs.at["narrow", "accepted"]

    assert narrow_share({"kind": "round_robin"}) == approx(1 / 4, abs=0.005)
    assert narrow_share({"kind": "dtable", "table": "wide:16,narrow:24"}) == approx(0.6, abs=0.005)


def test_a_full_centre_never_takes_another_classs_reserve():
    flood = {
        "class": "bulk",
        "pattern": "hot_region",
        "hot_share": 0.9,
        "load": 1,
        "message": "1KiB",
    }
    jobs = {"urgent": {"load": 0.01, "message": "64B"}, "bulk": flood}
    settings = {"classes": ["urgent", "bulk"], "arbiter.kind": "strict_priority", "job": jobs}
    result = simulate(OMNIPATH | settings | {"topology.hosts": 16, "switch.centre_buffer": "16KiB"})
    assert result.jobs.at["urgent", "latency_max_ns"] < 48 + 6 * 16


def test_there_may_be_32_classes():
    names = [f"c{level}" for level in range(32)]
    jobs = {name: {"class": name, "load": 0.02, "message": "64B"} for name in names}
    classes = simulate(OMNIPATH | {"classes": names, "job": jobs}).classes
    assert classes["accepted"].to_list() == approx([0.02] * 32, rel=0.06)


FABRIC = {
    "classes": ["request", "reply", "storage"],
    "traffic_classes": {"mpi": ["request", "reply"]},
    "vfabric": {
        "compute": {"hosts": "2-5", "traffic_class": "mpi"},
        "io": {"traffic_class": "storage"},
    },
    "job": {
        "a": {"vfabric": "compute", "load": 0.2, "message": "64B", "targets": "all"},
        "b": {"vfabric": "compute", "load": 0.1, "message": "64B", "class": "reply"},
    },
}


def test_a_vfabric_confines_its_jobs_and_sums_them():
    result = simulate(OMNIPATH | FABRIC)
    used = result.ports.query("packets > 0 and node == 'switch 0'")["port"]
    assert used.to_list() == [2, 3, 4, 5]
    assert result.jobs["class"].to_list() == ["request", "reply"]
    assert result.summary["vfabrics"]["compute"]["accepted"] == approx(0.3, abs=0.01)
    assert result.summary["traffic_classes"]["mpi"]["bytes"] == result.jobs["bytes"].sum()


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("allreduce", "collective_class"),
        ("allreduce", "small_class"),
        ("gpcnet", "congestor_class"),
    ],
)
def test_a_further_class_outside_the_vfabric_gets_a_warning(kind, key):
    def warnings(name):
        job = {"kind": kind, "vfabric": "compute", key: name}
        return experiment(OMNIPATH | FABRIC | {"job": {"a": job}})._warnings

    assert warnings("reply") == []
    (warning,) = warnings("storage")
    assert warning.startswith(f'job.a.{key}: "storage" is not in the traffic class')


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"job.a.targets": "5-6"}, "job.a.targets: host 6 is not in vfabric"),
        ({"job.a.class": "storage"}, "job.a.class: .* choose from request, reply"),
        ({"job.a.vfabric": "compte"}, 'did you mean "compute"'),
        ({"traffic_classes.again": ["reply"]}, '"reply" is in "mpi" too'),
        ({"switch.sl2sc": [0, 0, 1]}, "switch.sl2sc: channel 0 belongs to"),
        ({"switch.sc2sl": ["request", "reply"]}, 'switch.sc2sl: class "storage" has no channel'),
        ({"switch.sc2vl": [0, 1]}, "switch.sc2vl: has no lane for channel 2"),
        ({"switch.centre_buffer": "256B"}, "switch.centre_buffer: 256B is less than"),
    ],
)
def test_tables_that_contradict_each_other_are_refused(changes, message):
    with pytest.raises(lanner.InputError, match=message):
        lanner.run(experiment(OMNIPATH | FABRIC).with_settings(changes))


def test_three_senders_of_an_mport_share_an_output_by_their_links_to_the_centre():
    jobs = {name: flood(name, "0", 16) for name in "456"}
    rates = simulate({"switch.kind": "omnipath", "job": jobs}).jobs["accepted"]
    assert sorted(rates) == approx([0.25, 0.25, 0.5], abs=0.02)
