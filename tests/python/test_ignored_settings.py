"""What a user sets either counts, or gets a warning."""

from pathlib import Path

import pytest

import lanner
from helpers import (
    DRAGONFLY,
    EXAMPLES,
    ROOT,
    SITE,
    command,
    experiment,
    flood,
    simulate,
    warnings_of,
)
from lanner._sst.graph import without_duration

FABRIC = {"kind": "file", "path": str(SITE / "fabric.ibnetdiscover")}


@pytest.mark.parametrize(
    ("context", "key", "value"),
    [
        ({"topology": FABRIC}, "links.global.latency", "1us"),
        ({"topology": FABRIC}, "links.host.bandwidth", "1Gb/s"),
        ({}, "links.local.bandwidth", "1Gb/s"),
        ({}, "links.error_rate", 0.1),
        ({"links.host.latency": "1ns"}, "links.latency", "20ns"),
        ({}, "run.stall_timeout", "1ms"),
        ({}, "nic.ecn.window", 7),
        ({}, "nic.qcn.gain", 0.01),
        ({}, "nic.open_messages", 2),
        ({}, "switch.ecn_threshold", 0.1),
        ({"switch.kind": "tiled"}, "switch.stash.capacity", 0.5),
        ({"switch.kind": "ethernet"}, "switch.equilibrium", 0.5),
        ({"topology": DRAGONFLY, "routing.kind": "ugal"}, "routing.bias", 3),
        ({"topology": DRAGONFLY, "routing.kind": "ugal"}, "routing.flag_threshold", 1),
        ({"switch": {"kind": "ethernet", "flow_control": "credit"}}, "switch.credit_check", "link"),
        ({"switch.kind": "ethernet", "congestion.kind": "fecn"}, "congestion.victims", "all"),
        ({}, "job.a.hot_share", 0.5),
        ({}, "job.a.fan_in", 3),
        ({}, "job.a.burst", 4),
        ({"job.a.change_at": "1ns"}, "job.a.later_pattern", "uniform"),
        ({"job.a": {"kind": "allreduce"}}, "job.a.small_limit", "1KiB"),
    ],
)
def test_a_key_without_effect_gets_a_warning(context, key, value):
    warnings = simulate(context | {key: value, "run.duration": "1us"}).summary["warnings"]
    assert [text for text in warnings if key in text and "no effect" in text]


@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.toml")), ids=lambda path: path.stem)
def test_the_examples_set_nothing_in_vain(path):
    assert lanner.load(path)._warnings == []


def test_a_filled_in_experiment_warns_only_of_what_is_set_later():
    filled = lanner.Experiment(experiment().to_dict())
    assert filled._warnings == []
    changed = filled.with_settings({"job.*.fan_in": 3, "links.global": {"latency": "1us"}})
    keys = [text.partition(":")[0] for text in changed.with_settings({"seed": 2})._warnings]
    assert keys == ["links.global.latency", "job.a.fan_in"]


def test_a_duration_gets_a_warning_where_endpoints_end_the_run():
    endless = without_duration(experiment({"external.hosts": "0-1"}))
    assert "duration" not in endless.to_dict()["run"]
    assert endless._warnings == ["run.duration: has no effect, as SST's endpoints end the run"]
    assert without_duration(endless)._warnings == []


def test_a_class_in_place_of_its_job_adds_a_job_and_says_so():
    short = ["--set", 'run={duration="5us"}', "--vary", "job.BE.load=0.1,0.2"]
    done = command("sweep", EXAMPLES / "seven_classes.toml", *short, "--out", "out")
    assert done.returncode == 0
    assert done.stderr.count("did you mean job.best_effort?") == 1
    assert 'a new synthetic job was added, in class "NC"' in done.stderr
    assert "job.best_effort" in Path("out/report.html").read_text()
    assert "BE" in done.stdout.partition("best_effort")[2]


def test_a_misspelt_job_is_met_with_the_nearest_and_a_whole_table_with_silence():
    incast = EXAMPLES / "incast.toml"
    (warning,) = lanner.load(incast, {"job.mpj.load": 0.1}).with_settings({"seed": 2})._warnings
    assert 'did you mean "mpi"?' in warning
    assert lanner.load(incast, {"job.extra": {}, "job.extra.load": 0.1})._warnings == []


@pytest.mark.parametrize(
    ("line", "force", "share"),
    [
        ("qos TRUE", False, 0.9),
        ("", False, 0.9),
        ("qos FALSE", False, 0.5),
        ("qos FALSE", True, 0.9),
    ],
)
def test_an_opensm_conf_with_qos_off_gives_one_lane(line, force, share):
    Path("opensm.conf").write_text(f"{line}\nqos_vlarb_high 0:0\nqos_vlarb_low 0:9,1:1\n")
    jobs = {name: flood(host, "2", **{"class": name}) for name, host in (("p", "0"), ("q", "1"))}
    arbiter = {"opensm": "opensm.conf", "force_qos": force}
    result = simulate({"classes": ["p", "q"], "arbiter": arbiter, "job": jobs, "nic.header": "0B"})
    assert result.jobs.at["p", "accepted"] == pytest.approx(share, abs=0.01)
    is_warned = any("QoS is off" in text for text in result.summary["warnings"])
    assert is_warned == (line != "qos TRUE" and not force)
    lanes = lanner.explain("opensm.conf", levels="0,1", force_qos=force).levels["lane"]
    assert lanes.nunique() == (1 if share == 0.5 else 2)


def test_rates_and_numbers_are_taken_as_people_type_them():
    def fingerprint(rate, load, *options):
        Path("e.toml").write_text(
            f'run.duration = "9us"\ntopology = {{kind = "single_switch", hosts = 4}}\n'
            f'links.bandwidth = "{rate}"\njob."a, .5" = {{load = {load}}}\n'
        )
        printed = command("run", "e.toml", *options).stdout
        assert "a, .5" in printed
        return printed.partition("fingerprint")[2]

    assert (
        fingerprint("40Gb/s", "0.25")
        == fingerprint("40Gbps", ".25")
        == fingerprint("5 GBps", "0.9", "--set", 'job."a, .5".load=.25')
    )


@pytest.mark.parametrize(
    ("key", "value"),
    [("job.a.message", "4kb"), ("switch.input_buffer", "64Kib"), ("nic.mtu", {"default": "4kb"})],
)
def test_a_size_in_bits_gets_a_warning(key, value):
    (warning,) = experiment({key: value})._warnings
    assert warning.startswith(key) and "is in bits" in warning


def test_a_flit_in_bits_and_a_name_that_looks_like_a_size_do_not():
    settings = {"switch.flit": "128b", "classes": ["4kb"], "job.a.class": "4kb"}
    assert experiment(settings)._warnings == []


@pytest.mark.parametrize(
    ("kind", "key", "value", "is_ignored"),
    [
        ("none", "congestion.classes", ["default"], True),
        ("ecn", "congestion.classes", ["default"], False),
        ("qcn", "nic.open_messages", 2, True),
        ("ecn", "nic.open_messages", 2, False),
        ("ecn", "nic.acknowledge", False, True),
        ("ecn", "nic.ecn.window", 7, True),
        ("qcn", "switch.equilibrium", 0.5, True),
    ],
)
def test_the_congestion_scheme_decides_which_keys_count(kind, key, value, is_ignored):
    described = experiment({"switch.kind": "ethernet", "congestion.kind": kind, key: value})
    assert [key in text for text in described._warnings] == [True] * is_ignored


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({"topology": DRAGONFLY | {"groups": 2}, "routing.kind": "valiant"}, "takes no detour"),
        ({"congestion": {"kind": "qcn", "sampling": "input"}}, "QCN samples nothing"),
    ],
)
def test_what_cannot_act_in_a_small_network_gets_a_warning(settings, warning):
    assert warning in simulate(settings | {"run.duration": "1us"}).summary["warnings"][0]


@pytest.mark.parametrize("cost", [{"nic.header": "64B"}, {"host.send_overhead": "1us"}])
def test_costs_that_endpoints_do_not_pay_get_a_warning(cost):
    (warning,) = experiment({"external.hosts": "0-1"} | cost)._warnings
    assert "only the experiment's own jobs pay" in warning


@pytest.mark.parametrize(
    ("life", "idle"), [({"stop": "1us"}, "later_pattern"), ({"start": "3us"}, "job.a.pattern")]
)
def test_a_change_of_pattern_outside_a_jobs_life_gets_a_warning(life, idle):
    job = {"pattern": "permutation", "later_pattern": "incast", "change_at": "2us"} | life
    assert idle in " ".join(experiment({"job.a": job})._warnings)


def test_a_job_that_is_placed_among_listed_hosts_is_told_of_idle_ones():
    jobs = {"a": {"hosts": "0-1"}, "b": {"hosts": "0-5", "size": 2}}
    assert "although 4 are idle" in experiment({"job": jobs})._warnings[0]


PAIR = {"kind": "ping_pong"}
VIDEO = {"kind": "video", "frame_interval": "10us", "admission_limit": 0.6}


@pytest.mark.parametrize(
    ("jobs", "warning"),
    [
        ({"a": PAIR | {"hosts": "0-7", "copies": 3}}, "although 6 are idle"),
        ({"a": PAIR | {"hosts": "0-7", "copies": 3, "size": 2}}, None),
        ({"a": PAIR | {"hosts": "0-3"}, "b": PAIR | {"hosts": "2-7", "size": 2}}, None),
        ({"a": PAIR | {"size": 8}}, "use 2 of its 8 hosts"),
        ({"a": PAIR | {"hosts": "0-1", "ranks_per_host": 4}}, "use 1 of its 2 hosts"),
        ({"a": PAIR | {"ranks_per_host": 2}}, None),
        ({"a": VIDEO | {"copies": 2}}, "counts only this job's streams"),
        ({"a": VIDEO | {"copies": 2, "size": 4}}, None),
        (
            {"a": {"kind": "allreduce", "collective_class": "default", "small_class": "default"}},
            "small_class: has",
        ),
    ],
)
def test_jobs_that_do_not_get_what_they_seem_to_ask_for_get_one_warning(jobs, warning):
    warnings = experiment({"job": jobs})._warnings
    assert [warning in each for each in warnings] == [True] * bool(warning)


def warnings_with(settings):
    return warnings_of(simulate({"run.duration": "1us"} | settings))


@pytest.mark.parametrize("name", ["rows", "columns"])
def test_a_grid_of_tiles_that_the_ports_do_not_fill_gets_a_warning(name):
    def run(count):
        switch = {"kind": "tiled", "speedup": 1, name: count}
        return simulate({"switch": switch, "job.a.load": 1, "run.duration": "1us"})

    for count in range(2, 10):
        result = run(count)
        is_as_before = result.fingerprint == run(count - 1).fingerprint
        assert any("fill only" in each for each in result.summary["warnings"]) == is_as_before


@pytest.mark.parametrize(("ports", "warns"), [("8", True), ("7-63", False)])
@pytest.mark.parametrize("side", ["inputs", "outputs"])
def test_a_lane_map_for_ports_that_no_switch_has_gets_a_warning(side, ports, warns):
    rule = {side: ports, "sl2vl": [1]}
    assert ("no switch has a port above 7" in warnings_with({"switch.port_sl2vl": [rule]})) == warns


@pytest.mark.parametrize(
    ("more", "can_mark"),
    [
        ({}, True),
        ({"switch.ecn_basis": "buffer"}, True),
        ({"switch.ecn_basis": "buffer", "switch.buffer_sharing": "static"}, False),
        ({"switch.ecn_basis": "buffer", "switch.lane_max": "4KiB"}, False),
        ({"switch.ecn_threshold": 1}, False),
        (
            {"switch.ecn_basis": "buffer", "switch.buffer_sharing": "static", "classes": [*"abcd"]},
            False,
        ),
        ({"nic.ecn.react": False, "congestion": {"kind": "ecn", "threshold": 1}}, False),
    ],
)
def test_ecn_marks_an_incast_or_says_that_it_cannot(more, can_mark):
    buffers = {"switch.input_buffer": "16KiB", "switch.output_buffer": "16KiB"}
    result = simulate(buffers | {"nic.ecn.react": True, "job.a": flood("0-3", "5")} | more)
    assert ("marks" in {*result.counters["counter"]}) == can_mark
    assert any("ECN marked nothing" in each for each in result.summary["warnings"]) != can_mark


@pytest.mark.parametrize(
    "more",
    [
        {"job.a": flood("0-3", "5", period="200us", on_time="5us")},
        {"switch.speedup": 1, "job.a.load": 1},
    ],
    ids=["periodic incast", "head-of-line blocking"],
)
def test_an_ecn_threshold_is_blamed_where_no_output_is_always_full(more):
    buffers = {"switch.input_buffer": "16KiB", "switch.output_buffer": "16KiB"}
    settings = {"run.duration": "400us", "congestion": {"kind": "ecn", "threshold": 1}}
    assert "ECN marked nothing" in warnings_with(settings | buffers | more)


def test_a_window_that_marks_do_not_shrink_gets_a_warning():
    assert "ECN slows nothing" in warnings_with({"nic.ecn": {"react": True, "decrease": 1}})


@pytest.mark.parametrize(("capacity", "warns"), [(0.001, True), (0.1, False)])
def test_a_stash_too_small_for_a_packet_gets_a_warning(capacity, warns):
    switch = {"kind": "tiled", "stash": {"use": "congestion", "capacity": capacity}}
    assert ("nothing is stashed" in warnings_with({"switch": switch})) == warns


@pytest.mark.parametrize(("threshold", "stashes"), [(0.5, True), (1, False)])
def test_a_stash_takes_an_incast_or_says_that_it_did_not(threshold, stashes):
    switch = {"kind": "tiled", "stash": {"use": "congestion"}, "ecn_threshold": threshold}
    summary = simulate({"switch": switch, "job.a": flood("0-3", "5")}).summary
    assert ("stash_stores" in summary["counters"]) == stashes
    assert ("nothing was stashed" in " ".join(summary["warnings"])) != stashes


def test_a_stash_that_runs_out_of_tickets_gets_a_warning():
    stash = {"use": "retransmission", "side_band_latency": "1ms"}
    switch = {"kind": "tiled", "flit": "64B", "input_buffer": "8MiB", "stash": stash}
    assert "limit of 65,535 copies" in warnings_with({"switch": switch, "run.duration": "40us"})


@pytest.mark.parametrize(("usual", "at_ports"), [([1, 1], [0, 1]), ([0, 1], [0, 0])])
def test_the_arbiter_has_a_say_where_the_switchs_own_ports_keep_classes_apart(usual, at_ports):
    jobs = {name: flood(host, "5") | {"class": name} for name, host in (("x", "0"), ("y", "3"))}
    lanes = {"switch.sl2vl": usual, "switch.port_sl2vl": [{"sl2vl": at_ports}]}
    result = simulate(lanes | {"classes": [*jobs], "arbiter.kind": "strict_priority", "job": jobs})
    has_no_say = result.jobs.at["y", "accepted"] > 0.4
    assert has_no_say == (at_ports == [0, 0])
    assert any("has no say" in each for each in result.summary["warnings"]) == has_no_say


@pytest.mark.parametrize(("hosts", "has_centre"), [(4, False), (8, True)])
def test_warnings_about_omnipaths_centre_go_by_whether_it_has_one(hosts, has_centre):
    switch = {"kind": "omnipath", "lane_min": "8KiB", "lane_reserve": 1, "centre_speedup": 1}
    qos = {"classes": ["a", "b"], "arbiter.kind": "strict_priority", "job.b": {"class": "b"}}
    text = warnings_with(qos | {"switch": switch, "topology.hosts": hosts})
    assert ("raise switch.centre_speedup" in text) == has_centre
    assert ("lane_reserve: has no effect" in text) != has_centre


def test_a_job_without_arrivals_gets_a_warning_beside_one_that_ended_in_the_warm_up():
    jobs = {"a": {"messages": 1, "message": "64B"}, "b": {"load": 0.01, "message": "1MiB"}}
    assert 'too few messages of job "b"' in warnings_with({"job": jobs})


@pytest.mark.parametrize(
    ("probe", "warns"),
    [({"load": 0.001}, True), ({"load": 0.01}, False), ({"load": 0.001, "messages": 20}, False)],
)
def test_a_p99_of_under_100_messages_gets_a_warning_unless_they_are_all(probe, warns):
    alike = {"hosts": "1", "targets": "0"}
    bulk = alike | {"load": 0.6, "message": "512B", "arrivals": "poisson"}
    probe = alike | probe | {"message": "64B", "arrivals": "constant"}
    text = warnings_with({"job": {"bulk": bulk, "probe": probe}, "run.duration": "40us"})
    assert ('fewer than 100 messages of job "probe"' in text) == warns


@pytest.mark.parametrize(
    ("sizes", "warns"),
    [
        ({"sizes": [["64B", 99999], ["10MiB", 1]]}, True),
        ({"sizes": [["64B", 99999], ["10MiB", 1]], "stop": "30us"}, True),
        ({"sizes": [["64B", 99999], ["10MiB", 1]], "messages": 2, "start": "2us"}, True),
        ({"size_cdf": [["64B", 0.99999], ["10MiB", 1]]}, True),
        ({"sizes": [["64B", 9], ["1KiB", 1]]}, False),
    ],
)
def test_sizes_too_rare_for_the_window_get_a_warning(sizes, warns):
    assert ("rare long messages" in warnings_with({"job.a": sizes | {"load": 0.1}})) == warns


def receivers_of(result):
    ports = result.ports
    return ports[ports["peer"].str.startswith("host") & (ports["packets"] > 0)]


@pytest.mark.parametrize(("fan_in", "short"), [(3, 0), (4, 0), (8, 6), (15, 0), (100, 15)])
def test_an_incast_with_too_few_hosts_for_its_fan_in_gets_a_warning(fan_in, short):
    job = {"pattern": "incast", "fan_in": fan_in, "load": 0.05, "messages": 1, "message": "64B"}
    result = simulate({"topology.hosts": 16, "job.a": job, "run": {"warmup": "0ns"}})
    assert receivers_of(result)["packets"].min() == (short or fan_in)
    warnings = [text for text in result.summary["warnings"] if "fan_in" in text]
    assert [f"only {short} senders" in text for text in warnings] == [True] * (short > 0)


@pytest.mark.parametrize(
    ("pattern", "hosts", "reached"),
    [("fixed", "0-1", 2), ("incast", "0-1,4", 2), ("fixed", "0-3", 4), ("uniform", "0-1", 4)],
)
def test_targets_that_get_nothing_get_a_warning(pattern, hosts, reached):
    job = {"pattern": pattern, "hosts": hosts, "targets": "4-7", "message": "64B"}
    result = simulate({"topology.hosts": 8, "job.a": job})
    assert len(receivers_of(result)) == reached
    assert ("last 2 of 4 get nothing" in warnings_of(result)) == (reached == 2)


@pytest.mark.parametrize(
    ("collective", "algorithm", "counts"),
    [("allreduce", "ring", True), ("alltoall", "bruck", False)],
)
def test_an_algorithm_for_what_a_trace_never_calls_gets_a_warning(collective, algorithm, counts):
    job = {"kind": "trace", "path": str(ROOT / "traces/jacobi-8"), "compute": False}
    usual, chosen = (
        simulate({"topology.hosts": 8, "job.a": job | choice, "run": {"warmup": "0ns"}}).summary
        for choice in ({}, {"algorithms": {collective: algorithm}})
    )
    assert (chosen["fingerprint"] != usual["fingerprint"]) == counts
    assert (f"algorithms.{collective}: has no effect" in " ".join(chosen["warnings"])) != counts
