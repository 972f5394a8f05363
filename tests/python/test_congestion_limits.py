"""Congestion control where queues are short or shared, and settings that leave it idle."""

import pytest
from pytest import approx

import lanner
from helpers import flood, simulate, warnings_of

REAL = {"links": {}, "switch": {}, "run": {"warmup": "500us", "duration": "1ms"}}
INCAST = {"job.a": flood("0-6", "7", 64)}


def counted(settings, counter):
    return simulate(REAL | settings).summary["counters"].get(counter, 0)


def test_qcn_leaves_a_lone_flow_alone_though_its_packets_exceed_the_equilibrium():
    settings = {"switch.kind": "tiled", "congestion.kind": "qcn"}
    assert counted(settings | {"job.a": flood("0", "1", 64, load=0.5)}, "notices") == 0


@pytest.mark.parametrize(
    ("switch", "scheme"), [("ethernet", "qcn"), ("infiniband", "fecn"), ("infiniband", "dcqcn")]
)
def test_a_free_class_that_fills_the_output_hides_no_congestion(switch, scheme):
    jobs = {
        "held": flood("0-2", "7", 64, start="100us", **{"class": "held"}),
        "free": flood("3-4", "7", 16, **{"class": "free"}),
    }
    settings = {"classes": [*jobs], "job": jobs, "switch.kind": switch}
    assert counted(settings | {"congestion": {"kind": scheme, "classes": ["held"]}}, "notices") > 5


def test_dcqcn_marks_a_queue_that_whole_packets_fill_below_k_max():
    congestion = {"kind": "dcqcn", "k_min": "90kB", "k_max": "99kB", "p_max": 0}
    assert counted({"switch.kind": "ethernet", "congestion": congestion} | INCAST, "rate_cuts") > 10


def test_dcqcn_spares_a_queue_of_two_packets_and_says_that_it_is_too_short():
    settings = {"switch.kind": "tiled", "congestion.kind": "dcqcn", "job.a": {"load": 0.6}}
    summary = simulate(REAL | settings).summary
    assert summary["counters"] == {}
    assert "an output queue holds only 2 packets" in summary["warnings"][0]


@pytest.mark.parametrize(
    "queues", [{"congestion.kind": "dcqcn"}, {"nic.send_queues": "destination"}]
)
@pytest.mark.parametrize(
    "arrivals",
    [{"load": 1.5, "arrivals": "poisson"}, {"load": 0.2, "arrivals": "burst", "burst": 2}],
)
def test_open_messages_count_in_the_backlog(queues, arrivals):
    job = flood("0", "1", 1024, **arrivals)
    settings = REAL | {"job.a": job, "nic.backlog": "64KiB"}
    figures = ["accepted", "latency_mean_ns", "suppressed"]
    assert simulate(settings | queues).jobs[figures].equals(simulate(settings).jobs[figures])


@pytest.mark.parametrize(
    ("congestion", "warning"),
    [
        ({"kind": "dcqcn", "least_rate": "200Gb/s"}, "none is ever slowed"),
        ({"kind": "qcn", "least_rate": "200Gb/s"}, "none is ever slowed"),
        ({"kind": "qcn", "gain": 0}, "QCN slows nothing"),
        ({"kind": "fecn", "least_packet": "8KiB"}, "marks nothing"),
    ],
)
def test_a_scheme_that_can_slow_nothing_says_so_and_counts_no_cut(congestion, warning):
    summary = simulate(REAL | INCAST | {"congestion": congestion}).summary
    assert warning in " ".join(summary["warnings"])
    assert "rate_cuts" not in summary["counters"]


def test_a_delay_beyond_the_table_is_reported():
    result = simulate(REAL | {"congestion": {"kind": "fecn", "max_delay": "10ms"}})
    assert "max_delay: counts as 1.349 ms" in warnings_of(result)


def test_huge_queues_overflow_no_threshold():
    switch = {"kind": "ethernet", "transit_queue": "300MB", "flit": "1B"}
    settings = {"switch": switch, "congestion.kind": "fecn", "job.a": {"load": 0.5}}
    result = simulate(REAL | settings)
    assert result.summary["counters"] == {}
    assert result.jobs.at["a", "accepted"] == approx(0.5, rel=0.05)


def test_a_notification_of_too_many_flits_is_refused():
    with pytest.raises(lanner.InputError, match="65536B notification has more than 65535 flits"):
        simulate({"switch.flit": "1B", "congestion": {"kind": "fecn", "becn": "64KiB"}})


@pytest.mark.parametrize("scheme", ["dcqcn", "fecn", "qcn", "ecn"])
def test_a_class_in_which_nothing_is_sent_changes_nothing(scheme):
    settings = REAL | INCAST | {"switch.kind": "ethernet", "congestion.kind": scheme}
    unused = {"classes": ["default", "unused"], "nic.mtu": ["4KiB", "1MiB"]}
    assert simulate(settings | unused).fingerprint == simulate(settings).fingerprint
