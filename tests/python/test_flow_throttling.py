"""FECN and DCQCN in whole networks."""

import pytest

import lanner
from helpers import EXAMPLES, LINE, flood, once, simulate, simulated_ns, warnings_of
from merlin_helpers import merlin

FECN = {"switch": {}, "congestion": {"kind": "fecn"}}
DCQCN = {"switch": {"kind": "ethernet"}, "congestion": {"kind": "dcqcn"}}
FOR_200_FLOWS = {"index_increase": 5, "timer": "50us", "max_delay": "200us"}


def run_example(name, settings):
    return lanner.run(lanner.load(EXAMPLES / f"{name}.toml", settings))


def test_without_control_each_switch_splits_its_link_by_ports():
    rates = run_example("parking_lot", {"congestion": {}}).jobs["accepted"].to_list()
    assert rates == pytest.approx([1 / 6, 1 / 6, 1 / 3, 1 / 3, 1 / 6], abs=0.002)


@pytest.mark.parametrize(
    "scheme",
    [FECN, FECN | {"switch.kind": "omnipath"}, DCQCN, DCQCN | {"congestion.form": "adapter"}],
)
def test_control_evens_out_the_parking_lot_and_frees_the_bystander(scheme):
    *senders, bystander = run_example("parking_lot", scheme).jobs["accepted"]
    # The far senders are marked at two queues, so they stay near 0.2. Without control it is 1/6.
    assert all(0.19 <= rate <= 0.3 for rate in senders)
    assert sum(senders) >= 0.9
    assert bystander >= 0.4


@pytest.mark.parametrize(
    "scheme", [DCQCN, FECN | {"congestion": {"kind": "fecn", **FOR_200_FLOWS}}], ids=str
)
def test_an_incast_of_200_keeps_its_link_busy_and_spares_the_bystander(scheme):
    free = run_example("roce", scheme | {"congestion": {}}).summary["jobs"]
    controlled = run_example("roce", scheme).summary["jobs"]
    before, after = (jobs["bystander"]["latency_bound_ns"]["mean"] for jobs in (free, controlled))
    assert after < before / 10
    assert 200 * controlled["incast"]["accepted"] > 0.9


@pytest.mark.parametrize(
    "table", [{"kind": "fecn", "threshold": 15}, {"kind": "dcqcn", "k_min": "0B", "p_max": 1}]
)
def test_a_lone_flow_is_never_marked(table):
    result = simulate({"congestion": table, "job.a": flood("0", "1", 64), "switch.speedup": 1})
    assert "marks" not in result.summary["counters"]
    assert result.jobs.at["a", "accepted"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("table", [{"table": "0:0,1:5"}, {"limit": 1, "max_delay": "500ns"}])
def test_a_held_index_gives_the_rate_that_explain_works_out(table, tmp_path):
    settings = {"congestion": {"kind": "fecn", "least_index": 1, **table}}
    result = simulate(settings | {"job.a": flood("0", "1", 8)}, out=tmp_path / "out")
    described = lanner.Experiment(result.summary["experiment"])
    (least,) = lanner.explain(described).congestion["least_rate"]
    assert least < 0.5
    assert result.jobs.at["a", "accepted"] == pytest.approx(least, rel=0.01)
    counters = result.summary["counters"]
    assert counters["throttled_ps"] / 1000 == pytest.approx(result.summary["end_ns"], rel=0.01)
    assert "Throttled flows" in (tmp_path / "out" / "report.html").read_text()


def test_a_gap_of_many_bins_is_one_throttled_flow_in_each(tmp_path):
    congestion = {"kind": "fecn", "least_index": 1, "limit": 1, "max_delay": "20us"}
    settings = {"congestion": congestion, "run.bin": "500ns", "job.a": flood("0", "1", 64)}
    rows = simulate(settings, out=tmp_path / "out").counters.query("counter == 'throttled_ps'")
    flows = rows["count"] / 1000 / (rows["end_ns"] - rows["start_ns"])
    assert flows[1:].to_list() == [1] * (len(flows) - 1) != []
    assert "mathdefault" not in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize("kind", ["fecn", "dcqcn"])
def test_other_classes_are_left_alone(kind):
    jobs = {name: flood("0-3", "4", 16) | {"class": name} for name in "pq"}
    settings = {"classes": ["p", "q"], "congestion": {"kind": kind, "classes": ["q"]}, "job": jobs}
    counters = simulate(settings).counters
    assert set(counters[counters["counter"].isin(["marks", "rate_cuts"])]["class"]) == {"q"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"kind": "dcqcn", "k_min": "400kB", "k_max": "1600kB"}, "k_max: an output queue of"),
        ({"kind": "dcqcn", "k_min": "9kB", "k_max": "8kB"}, "k_max: is below k_min"),
        ({"kind": "fecn", "table": "0:0,4:1"}, 'table: "4:1" is not an entry'),
        ({"kind": "fecn", "table": "0:0", "least_index": 1}, "least_index: is beyond"),
        ({"kind": "fecn", "victim_mask": "ports"}, "victim_mask: is not a hexadecimal"),
    ],
)
def test_settings_that_cannot_work_are_refused(table, message):
    with pytest.raises(lanner.InputError, match=message):
        simulate({"congestion": table})


@pytest.mark.sst
@pytest.mark.parametrize("scheme", [FECN, DCQCN], ids=["fecn", "dcqcn"])
def test_ember_is_freed_from_an_incast_and_told_that_it_is_not_throttled(scheme):
    network = scheme | {
        "topology": {"kind": "mesh", "shape": [2], "hosts_per_switch": 4},
        "external": {"hosts": "0,7"},
        "job": {"incast": {"hosts": "1,2,5,6", "targets": "4", "load": 1.0}},
    }
    ember = {"motif": "Allreduce iterations=300", "nic_kind": "lanner"}
    free = merlin(experiment=network | {"congestion": {}}, **ember)
    controlled = merlin(experiment=network, **ember)
    assert simulated_ns(controlled) < simulated_ns(free) / 2
    assert "neither return marks nor slow down" in controlled
    assert lanner.collect("out").summary["counters"]["rate_cuts"] > 0


@pytest.mark.parametrize("kind", ["fecn", "dcqcn"])
def test_packets_that_are_only_retained_are_no_congestion(kind):
    network = {"topology": LINE, "links.local.latency": "100ns", "congestion.kind": kind}
    switch = {"kind": "tiled", "flit": "64B", "input_buffer": "20kB", "output_buffer": "20kB"}
    result = simulate(network | {"switch": switch, "job.a": flood(0, 1, 16, load=0.9)})
    assert "marks" not in result.summary["counters"]
    assert result.jobs.at["a", "accepted"] == pytest.approx(0.9, rel=0.01)


@pytest.mark.parametrize("switch", ["infiniband", "omnipath", "ethernet"])
@pytest.mark.parametrize(("k_max", "marks"), [("1023B", 1), ("1024B", 0)])
def test_dcqcn_marks_by_what_waits_behind_the_packet(switch, k_max, marks):
    """Of three packets that come at once, the second leaves with the third behind it."""
    jobs = {f"j{host}": once(host, 7, 16) for host in range(3)}
    congestion = {"kind": "dcqcn", "k_min": k_max, "k_max": k_max}
    settings = {"run": {}, "switch": {"kind": switch, "speedup": 8}, "congestion": congestion}
    assert simulate(settings | {"job": jobs}).summary["counters"].get("marks", 0) == marks


def test_fecns_loosest_threshold_marks_a_queue_that_whole_packets_fill():
    settings = {"switch.output_buffer": "32KiB", "congestion": {"kind": "fecn", "threshold": 1}}
    assert simulate(settings | {"job.a": flood("0-2", 7, 64)}).summary["counters"]["marks"] > 0


def test_control_that_cannot_act_as_set_says_so():
    slow = simulate(DCQCN | {"switch.speedup": 1, "run.duration": "1us"})
    assert "may find no queue at the outputs" in slow.summary["warnings"][0]
    with pytest.raises(lanner.InputError, match="k_min: is above the default k_max of 75000B"):
        simulate(DCQCN | {"congestion.k_min": "80kB"})


def test_dcqcn_names_the_smallest_queue_that_a_threshold_is_beyond():
    # A port to a host has the whole 2 KiB; the ports after it divide that among two channels.
    dragonfly = lanner.load(EXAMPLES / "dragonfly.toml", {"congestion.kind": "dcqcn"})
    with pytest.raises(lanner.InputError, match="queue of 1024B cannot grow beyond 5000B"):
        lanner.run(dragonfly)


def beside_another_class(congestion):
    jobs = {
        "hi": flood("0", "1", 4, load=0.8) | {"class": "hi"},
        "lo": flood("0", "2", 64) | {"class": "lo"},
        "burst": flood("3", "1", 64, stop="20us") | {"class": "hi"},
    }
    settings = {"classes": ["hi", "lo"], "arbiter.kind": "strict_priority", "job": jobs}
    run = {"warmup": "300us", "duration": "50us"}
    return simulate(settings | {"run": run, "congestion": congestion | {"classes": ["hi"]}})


def test_a_flow_under_dcqcn_makes_up_for_another_classs_packets():
    held = {"least_rate": "486Gb/s", "increase_period": "1s", "increase_bytes": "1GiB"}
    result = beside_another_class({"kind": "dcqcn", **held})
    assert result.summary["counters"]["rate_cuts"] > 0
    assert result.jobs.at["hi", "accepted"] == pytest.approx(0.8, abs=0.01)


def test_a_flow_under_fecn_does_not_and_gets_a_warning():
    result = beside_another_class({"kind": "fecn", "least_index": 1, "table": "0:0,3:1"})
    assert result.jobs.at["hi", "accepted"] == pytest.approx(4 / (4 + 64), abs=0.005)
    assert "that time is not made up" in warnings_of(result)


@pytest.mark.parametrize(("ms", "warns"), [(3, True), (20, False)])
def test_rates_that_still_recover_from_the_start_get_a_warning(ms, warns):
    result = run_example(
        "parking_lot", DCQCN | {"run": {"warmup": f"{ms}ms", "duration": f"{ms}ms"}}
    )
    assert ("still be recovering" in warnings_of(result)) == warns


@pytest.mark.parametrize(
    "settings",
    [
        FECN | {"switch": {"kind": "omnipath", "speedup": 1}},
        {"switch": {"kind": "ethernet"}, "congestion": {"kind": "qcn", "notice_share": 0}},
    ],
)
def test_a_scheme_that_never_acts_on_an_incast_gets_a_warning(settings):
    result = simulate(settings | {"job.a": flood("5-6", "4", 16)})
    assert "though senders were blocked" in warnings_of(result)


def test_ecn_warns_of_a_small_window_and_of_marks_across_classes():
    ecn = {"congestion": {"kind": "ecn", "window": 16}}
    assert "window may be too small" in warnings_of(simulate(ecn | {"job.a": flood("0", "1", 4)}))
    jobs = {"p": flood("0", "7", 4, load=0.3), "q": flood("0-3", "4", 4) | {"class": "q"}}
    mixed = {"classes": ["p", "q"], "congestion": {"kind": "ecn"}, "job": jobs}
    assert "slowed for another's" in warnings_of(simulate(mixed))


def test_throttling_is_not_blamed_where_it_costs_nothing():
    assert "not made up" not in warnings_of(run_example("pause_and_qcn", {}))
    paced = {"congestion": {"kind": "ecn"}, "host.gap": "100ns", "job.a": flood("0", "1", 4)}
    assert "ECN" not in warnings_of(simulate(paced))
    jobs = {"p": flood("0-1", "2", 4), "q": flood("3-4", "5", 4) | {"class": "q"}}
    apart = {"classes": ["p", "q"], "congestion": {"kind": "ecn"}, "job": jobs}
    assert "ECN" not in warnings_of(simulate(apart))
