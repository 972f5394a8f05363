"""The wormhole and circuit switching routers, Virtual Clock and video."""

import pytest
from pytest import approx

import lanner
from helpers import EXPERIMENTS, SITE, experiment, run_shuffled, simulate, warnings_of
from merlin_helpers import UGAL, merlin
from test_properties import assert_same

# One flit takes 80 ns.
WORM = {
    "run": {"warmup": "200us", "duration": "2ms"},
    "links": {"bandwidth": "400Mb/s", "latency": "80ns"},
    "switch": {"kind": "mediaworm"},
    "arbiter.kind": "virtual_clock",
}
# Streams of 4 Mb/s, with small frames so that a run sees many.
VIDEO = {"kind": "video", "frame": "500B", "frame_deviation": "100B", "frame_interval": "1ms"}
FILM = WORM | {"run": {"warmup": "3ms", "duration": "6ms"}}
MESH = {"kind": "fat_mesh", "shape": [3, 2], "hosts_per_switch": 2}


def flow(source, target, size="80B", **more):
    pattern = {"pattern": "fixed", "hosts": source, "targets": target, "message": size}
    return pattern | {"load": 1, "arrivals": "constant"} | more


def once(source, target, size, start="0ns", **more):
    """A message that is created exactly at `start`."""
    return flow(source, target, size, messages=1, load=100, start=start, **more)


def test_the_reference_router():
    jobs = lanner.run(
        lanner.load(EXPERIMENTS / "mediaworm8.toml", {"run.duration": "70ms"})
    ).summary["jobs"]
    assert jobs["video"]["frame_interval_ms"]["mean"] == approx(33, rel=0.001)
    assert jobs["video"]["frame_interval_ms"]["std"] < 1
    assert jobs["best_effort"]["latency_ns"]["mean"] == approx(15_800, rel=0.2)


@pytest.mark.parametrize(
    ("topology", "target", "routers"), [({}, 1, 1), ({"topology": MESH}, 11, 4)]
)
@pytest.mark.parametrize("flits", [1, 20, 100])
@pytest.mark.parametrize("crossbar", ["multiplexed", "full"])
def test_idle_latency_is_five_cycles_a_router(topology, target, routers, flits, crossbar):
    job = {"a": once(0, target, f"{4 * flits}B")}
    result = simulate(WORM | topology | {"run": {}, "switch.crossbar": crossbar, "job": job})
    assert result.jobs.at["a", "latency_max_ns"] == 80 * (routers + 1 + 5 * routers + flits)


@pytest.mark.parametrize(("sources", "crossbar"), [((0, 0), "multiplexed"), ((0, 1), "full")])
def test_flits_interleave_in_the_ratio_of_their_vticks(sources, crossbar):
    jobs = {
        name: once(source, 7, "2400B", **{"class": name})
        for name, source in zip("xy", sources, strict=True)
    }
    settings = {"classes": ["x", "y"], "arbiter.rate": [0.75, 0.25], "switch.crossbar": crossbar}
    finish = simulate(WORM | settings | {"run": {}, "job": jobs}).jobs["finish_ns"] / 80
    # While x sends 600 flits, y sends 200. Whole messages in turn would end x after 600.
    assert finish.to_list() == approx([800, 1200], abs=25)


def test_a_fifo_nic_sends_whole_messages_in_turn():
    jobs = {
        "y": once(0, 6, "2400B", **{"class": "y"}),
        "x": once(0, 7, "2400B", "800ns", **{"class": "x"}),
    }
    settings = {"classes": ["x", "y"], "arbiter.rate": [1, 0], "run": {}, "job": jobs}
    for rule, expected in (("arbiter", [1200, 600]), ("fifo", [600, 1200])):
        finish = simulate(WORM | settings | {"switch.nic_multiplexer": rule}).jobs["finish_ns"]
        assert (finish / 80).to_list() == approx(expected, abs=25)


def test_best_effort_gets_only_what_is_left():
    jobs = {"x": flow(0, 1, load=0.7, **{"class": "x"}), "y": flow(0, 2, **{"class": "y"})}
    settings = {"classes": ["x", "y"], "arbiter.rate": [0.01, 0], "job": jobs}
    result = simulate(WORM | settings)
    assert result.jobs["accepted"].to_list() == approx([0.7, 0.3], abs=0.01)
    assert result.jobs.at["x", "latency_max_ns"] <= 80 * 28


@pytest.mark.parametrize(("vcs", "is_held_up"), [(1, True), (2, False)])
def test_a_blocked_worm_holds_its_vcs_upstream(vcs, is_held_up):
    """The second waits at router 2 behind the first. The third shares only its first link."""
    line = {"kind": "mesh", "shape": [3], "hosts_per_switch": 2}
    jobs = {
        "first": once(4, 5, "4000B", **{"class": "one"}),
        "second": once(0, 5, "800B", "1us", **{"class": "one"}),
        "third": once(1, 2, "80B", "30us", **{"class": "one"}),
    }
    settings = {"topology": line, "classes": ["one"], "switch.vcs": vcs, "switch.buffer_flits": 8}
    result = simulate(WORM | settings | {"run": {}, "job": jobs})
    assert (result.jobs.at["third", "finish_ns"] > 80_000) == is_held_up


def test_a_fat_mesh_uses_both_of_two_links():
    pair = {"kind": "fat_mesh", "shape": [2], "hosts_per_switch": 2}
    result = simulate(WORM | {"topology": pair, "job": {"a": flow("0,1", "2,3", load=0.9)}})
    assert result.jobs.at["a", "accepted"] == approx(0.9, abs=0.01)
    used = result.ports.query("node == 'switch 0' and link == 'local'")["utilisation"]
    assert used.to_list() == approx([0.9, 0.9], abs=0.1)


@pytest.mark.parametrize("kind", ["mediaworm", "pcs", "infiniband"])
def test_video_keeps_its_pace_on_any_switch(kind):
    switch = {"kind": kind, "flit": "4B"}
    result = simulate(
        FILM | {"switch": switch, "job": {"v": VIDEO | {"load": 0.2, "encoding": "cbr"}}}
    )
    video = result.summary["jobs"]["v"]
    streams = 160 if kind == "pcs" else 152
    assert video["accepted"] == approx(streams / 800, rel=0.01)
    assert video["frame_interval_ms"] == {"mean": approx(1, abs=0.001), "std": approx(0, abs=0.005)}
    assert len(result.streams) == video["connections"]["established"] == streams
    # Seven messages to a frame, each with a header flit unless it is on a circuit.
    sent = result.ports[result.ports["node"].str.startswith("host")]["utilisation"].mean()
    assert sent == approx(0.2, rel=0.01)
    result.save("out")
    assert lanner.read_result("out").streams["stream"].to_list() == list(range(streams))


def test_virtual_clock_shields_video_on_a_packet_switch():
    jobs = {"v": VIDEO | {"load": 0.3}, "hog": {"class": "y", "load": 1, "message": "400B"}}
    shared = FILM | {"classes": ["x", "y"], "switch": {"flit": "4B", "speedup": 8}, "job": jobs}
    clock, fifo = (
        simulate(shared | {"arbiter.kind": kind}).jobs.at["v", "latency_mean_ns"]
        for kind in ("virtual_clock", "fifo")
    )
    assert clock < 20_000 < 0.05 * fifo


def test_admission_control_refuses_streams_past_its_limit():
    result = simulate(FILM | {"job": {"v": VIDEO | {"load": 0.6, "admission_limit": 0.3}}})
    counts = result.summary["jobs"]["v"]["connections"]
    assert counts["established"] + counts["refused"] == 8 * 57
    for end in ("source", "destination"):
        assert result.streams.groupby(end).size().max() == 28


@pytest.mark.parametrize("switch", ["mediaworm", "pcs", "infiniband"])
@pytest.mark.parametrize(("include_self", "share"), [(False, 0), (True, 1 / 4)])
def test_a_stream_draws_its_own_host_only_if_asked(switch, include_self, share):
    video = VIDEO | {"streams": 20, "include_self": include_self}
    network = {"switch.kind": switch, "topology.hosts": 4}
    streams = simulate(FILM | network | {"job": {"v": video}}).streams
    assert len(streams) == 4 * 20
    assert streams["source"].eq(streams["destination"]).mean() == approx(share, rel=0.5)


def test_circuits_are_refused_as_often_as_a_drawn_vc_is_busy():
    result = simulate(
        FILM | {"switch.kind": "pcs", "topology.hosts": 32, "job": {"v": VIDEO | {"load": 0.2}}}
    )
    counts = result.summary["jobs"]["v"]["connections"]
    assert counts["attempted"] == counts["established"] + counts["dropped"]
    assert counts["attempted"] == approx(sum(768 / (768 - taken) for taken in range(640)), rel=0.1)
    assert result.streams.groupby("destination").size().max() <= 24


def test_a_refusal_frees_the_vcs_that_its_probe_took():
    line = {"kind": "mesh", "shape": [2], "hosts_per_switch": 1}
    result = simulate(
        FILM | {"switch.kind": "pcs", "topology": line, "job": {"v": VIDEO | {"load": 0.3}}}
    )
    counts = result.summary["jobs"]["v"]["connections"]
    assert (counts["established"], counts["refused"]) == (48, 12)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"switch.kind": "pcs"}, "job.a.kind: pcs carries video only"),
        ({"nic.ecn.react": True}, "nic.ecn.react: works on packet switches only"),
        ({"switch.vcs": 20, "classes": ["x", "y"]}, "switch.vcs: a link can have 32 VCs"),
        ({"job.a": VIDEO | {"load": 0.001}}, "job.a.load: is less than one stream"),
        ({"job.a": VIDEO | {"message_flits": 2000}}, "a message must fit one packet"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(lanner.InputError, match=message):
        simulate(WORM | settings)


def test_probes_and_answers_that_leave_at_once_keep_their_order():
    tables = {
        "seed": 3289,
        "classes": ["c0", "c1"],
        "run": {"duration": "2us"},
        "topology": {"kind": "file", "path": str(SITE / "ring.net"), "failed_links": "s2[2]"},
        "routing": {"kind": "valiant"},
        "links": {"local": {"latency": "1ns"}},
        "switch": {"kind": "pcs", "flit": "64B", "vcs": [1, 6]},
        "job": {"in_c0": {"kind": "video"}, "in_c1": {"kind": "video", "class": "c1"}},
        "host": {"gap": "25ns"},
    }
    described = lanner.Experiment(tables)
    assert_same(lanner.run(described), run_shuffled(described))


@pytest.mark.sst
@pytest.mark.parametrize("kind", ["mediaworm", "pcs"])
def test_a_fat_mesh_gives_one_result_across_ranks(kind):
    jobs = {"v": VIDEO | {"load": 0.2}} | (
        {"b": {"load": 0.3, "message": "200B"}} if kind != "pcs" else {}
    )
    run = {"warmup": "1ms", "duration": "1.5ms"}
    described = experiment(WORM | {"topology": MESH, "switch.kind": kind, "run": run, "job": jobs})
    embedded = lanner.run(described)
    assert embedded.streams["intervals"].sum() > 0
    for other in (lanner.run(described, engine="sst", ranks=2), run_shuffled(described)):
        assert_same(embedded, other)


@pytest.mark.sst
@pytest.mark.parametrize("other", ["hr_router", "InfiniBandSwitch"])
def test_a_cable_to_a_packet_switch_is_refused(other):
    output = merlin(routers=["MediaWormRouter", other], topology=UGAL, fails=True)
    assert "joins a wormhole router to a packet switch" in output


def test_a_vc_takes_only_so_many_streams_each_way():
    crowded = FILM | {"switch.vcs": 4, "job.a": VIDEO | {"load": 0.3, "streams_per_vc": 5}}
    result = simulate(crowded)
    assert result.streams["source"].value_counts().max() == 20
    assert result.streams["destination"].value_counts().max() == 20
    connections = result.summary["jobs"]["a"]["connections"]
    assert connections["established"] + connections["refused"] == 8 * 28


def test_worms_that_draw_one_vc_between_routers_wait_for_each_other():
    # Of two VCs, a free one is always there for two flows; a drawn one is taken half the time.
    line = WORM | {"topology": {"kind": "mesh", "shape": [2], "hosts_per_switch": 2}}
    pair = {"a": once("0", "2", "400B"), "b": once("1", "3", "400B")}

    def first_finishes(choice):
        runs = (
            simulate(line | {"run": {}, "seed": seed, "job": pair} | choice) for seed in range(24)
        )
        return [run.jobs["finish_ns"].min() for run in runs]

    interleaved = min(first_finishes({"switch.vcs": 2}))
    drawn = first_finishes({"switch.vcs": 2, "switch.vc_choice": "drawn"})
    assert 6 <= sum(finish < interleaved for finish in drawn) <= 18


def test_a_head_behind_another_flit_on_a_slow_link_does_not_beat_an_idle_one():
    links = {"latency": "1ns", "host.bandwidth": "100Gb/s", "local.bandwidth": "128Gb/s"}
    network = {f"links.{key}": value for key, value in links.items()} | {
        "topology": {"kind": "mesh", "shape": [2], "hosts_per_switch": 2},
        "switch": {"kind": "mediaworm", "flit": "16B", "latency": "3ns"},
        "job.a": {"hosts": "0", "targets": "1", "message": "16B", "load": 0.9},
    }
    # Two cables, the switch's latency, five cycles of 1 ns and a flit at 100 Gb/s.
    assert simulate(network).jobs.at["a", "network_latency_min_ns"] >= 2 + 3 + 5 + 1.28


def test_a_classs_rate_does_not_depend_on_its_vcs():
    jobs = {name: flow(source, 7, **{"class": name}) for source, name in enumerate("xy")}
    settings = WORM | {"classes": ["x", "y"], "arbiter.rate": [0.4, 0.6], "job": jobs}
    result = simulate(settings | {"switch.vcs": [12, 4], "switch.crossbar": "full"})
    assert result.jobs["accepted"].to_list() == approx([0.4, 0.6], abs=0.01)
    assert "may miss its shares" in simulate(settings).summary["warnings"][0]


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({"job.a": VIDEO | {"most_incoming": 2}}, "most_incoming is raised to 47"),
        ({"arbiter": {"kind": "two_rate", "assured": 0.3}}, "does not count its arbiter's stalls"),
    ],
)
def test_what_a_router_cannot_follow_gets_a_warning(settings, warning):
    assert warning in warnings_of(simulate(WORM | settings))


def test_a_lone_flow_spreads_its_worms_over_the_free_vcs():
    job = {"hosts": "0", "targets": "1", "message": "16B", "arrivals": "constant"}
    settings = {
        "topology": {"kind": "mesh", "shape": [2]},
        "links": {"bandwidth": "4GB/s", "latency": "1ns"},
        "switch": {"kind": "mediaworm"},
    }
    idle, busy = (simulate(settings | {"job.a": job | {"load": load}}).jobs for load in (0.1, 0.8))
    assert busy["latency_mean_ns"].item() == approx(idle["latency_mean_ns"].item(), rel=0.05)


def test_a_link_that_loses_rate_to_the_rounding_of_flit_times_is_reported():
    switch = {"kind": "mediaworm", "flit": "1B"}
    result = simulate(
        {"run": {"duration": "100ns"}, "links.bandwidth": "1.2Tb/s", "switch": switch}
    )
    assert "leaves a link 95% of its rate" in warnings_of(result)


@pytest.mark.parametrize(
    ("frame", "encoding"), [("160B", "cbr"), ("1666B", "cbr"), ("400B", "vbr")]
)
@pytest.mark.parametrize("header", ["0B", "200B"])
def test_video_fills_its_load_whatever_its_frames(frame, encoding, header):
    job = {"kind": "video", "load": 0.3, "frame": frame, "encoding": encoding}
    result = simulate(
        {"run.warmup": "10us", "nic.header": header, "job.a": job | {"frame_interval": "5us"}}
    )
    assert result.ports["utilisation"].mean() == approx(0.3, rel=0.04)
    assert ("the mean frame has" in warnings_of(result)) == (encoding == "vbr")


@pytest.mark.parametrize("limit", [{"most_incoming": 10}, {"admission_limit": 0.81}])
def test_a_circuit_that_draws_again_keeps_to_its_targets_limit(limit):
    stream = {"kind": "video", "encoding": "cbr", "frame": "4000B", "frame_interval": "1ms"}
    tables = {
        "run": {"duration": "4ms"},
        "topology": {"kind": "single_switch", "hosts": 8},
        "links": {"bandwidth": "400Mb/s"},
        "switch": {"kind": "pcs"},
        "job": {"v": stream | {"streams": 10} | limit},
    }
    streams = lanner.run(tables).streams
    assert streams["destination"].value_counts().max() == 10 and len(streams) > 70


def warnings_with(settings):
    return warnings_of(simulate(settings))


def test_the_buffer_that_a_warning_asks_for_gives_a_worm_the_links_rate():
    long = WORM | {"topology": {"kind": "mesh", "shape": [2]}, "links.local.latency": "2us"}
    long |= {"job.a": flow("0", "1", "4000B"), "switch.vcs": 1}
    assert "a round trip between routers takes 52" in warnings_with(long)
    roomy = simulate(long | {"switch.buffer_flits": 52})
    assert "round trip" not in warnings_of(roomy)
    assert roomy.ports.query("link == 'local'")["utilisation"].max() == approx(1, abs=0.01)


def test_fewer_vcs_than_the_routing_needs_get_a_warning():
    ring = WORM | {"topology": {"kind": "torus", "shape": [5]}, "job.a": flow("0", "1")}
    assert "switch.vcs: counts as 2" in warnings_with(ring | {"switch.vcs": 1})
    assert "switch.vcs" not in warnings_with(ring | {"switch.vcs": 2})


def test_an_arbiter_of_classes_has_no_say_over_one_class():
    one = WORM | {"job.a": flow("0", "1")}
    assert "has no say" in warnings_with(one | {"arbiter.kind": "scfq"})
    assert "has no say" not in warnings_with(one)


@pytest.mark.parametrize("crossbar", ["multiplexed", "full"])
def test_video_that_other_inputs_crowd_out_points_to_the_crossbar(crossbar):
    video = {"kind": "video", "frame": "4000B", "encoding": "cbr", "frame_interval": "2500us"}
    video |= {"hosts": "0-1", "class": "video", "load": 0.5}
    data = {"hosts": "2-5", "targets": "0-1", "class": "data", "message": "80B"}
    mix = WORM | {"classes": ["video", "data"], "job": {"v": video, "d": data}}
    mix |= {"run": {"warmup": "5ms", "duration": "25ms"}, "topology.hosts": 6}
    text = warnings_with(mix | {"switch.crossbar": crossbar})
    assert ("cannot protect" in text) == (crossbar == "multiplexed")


def test_circuits_warn_of_streams_that_give_up_or_stay_near():
    halves = {"kind": "mesh", "shape": [2], "hosts_per_switch": 4}
    circuits = FILM | {"switch": {"kind": "pcs"}, "job.a": VIDEO | {"streams": 20}}
    assert "more local than uniform" in warnings_with(circuits | {"topology": halves})
    assert "more local" not in warnings_with(circuits)
    hasty = simulate(circuits | {"job.a.most_attempts": 1}).summary
    dropped = hasty["jobs"]["a"]["connections"]["dropped"]
    assert f'{dropped} streams of job "a" got no circuit' in " ".join(hasty["warnings"])


def test_circuits_that_are_set_up_late_ask_for_a_longer_warm_up():
    circuits = FILM | {"switch": {"kind": "pcs"}, "job.a": VIDEO | {"streams": 20}}
    assert "start one by one" not in warnings_with(circuits)
    assert "start one by one" in warnings_with(circuits | {"links.latency": "100us"})


def test_a_slow_link_is_not_without_credit_while_it_sends():
    line = {"kind": "graph", "edges": [["a", "b", "2Gb/s"], ["b", "c"]], "hosts_per_switch": 2}
    settings = {"topology": line, "switch.vcs": 1, "job.a": flow("0-1", "4,5")}
    result = simulate(WORM | settings)
    assert (result.ports["utilisation"] + result.ports["without_credit"]).max() <= 1.001
    (root,) = result.congestion.query("depth == 0").itertuples()
    assert root.node.endswith("(b)") and root.peer.endswith("(c)")
