"""Why a run was slow: congestion trees, links by job, waits and traced packets."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import lanner
from helpers import DRAGONFLY, ROOT, TREE, experiment, flood, once, run_shuffled, simulate
from lanner._report.congestion_overview import sentences
from lanner._results.congestion import congestion_trees

MONITORED = ("links", "queues", "delays", "hops")
# Hosts 4 to 7 converge on host 0. Host 2 keeps a link of the same subtree full without harm.
INCAST = {
    "topology": TREE,
    "run": {"warmup": "5us", "duration": "5us"},
    "switch": {"input_buffer": "8KiB", "output_buffer": "8KiB"},
    "job": {
        "incast": flood("1,4-7", "0", 4, pattern="fixed", load=0.4),
        "victim": flood("4", "5", 4, load=0.1),
        "apart": flood("2", "3", 4),
    },
}
WATCHED = {"run.monitor": True, "job.*.trace": 5}


@pytest.mark.parametrize("monitor", [False, True])
def test_the_root_of_a_planted_incast_is_the_link_to_its_target(monitor):
    result = simulate(INCAST | {"run.monitor": monitor}, out="out" if monitor else None)
    tree = result.congestion
    assert {*tree["tree"]} == {1}
    assert tree.query("depth == 0")["peer"].to_list() == ["host 0"]
    hosts = tree[tree["node"].str.startswith("host")].set_index("node")["depth"]
    assert hosts.drop("host 1", errors="ignore").to_dict() == {f"host {n}": 5 for n in range(4, 8)}
    if monitor:
        page = Path("out/report.html").read_text()
        assert "fed by job &quot;incast&quot; (100%)" in page
        assert "also carry job &quot;victim&quot;," in page
        pd.testing.assert_frame_equal(lanner.read_result("out").congestion, tree)


def test_the_root_is_where_an_incast_last_merges():
    # These four merge at the spine, whose link to the target's switch is then always busy.
    settings = INCAST | {"job": {"incast": flood("4-7", "0", 4, pattern="fixed")}}
    result = simulate(settings)
    assert result.congestion.query("depth == 0")["peer"].to_list() != ["host 0"]
    assert "the way to host 0 is just as busy" in next(sentences(result))
    # A trickle from a neighbour holds up the last link between switches, but only a little.
    tree = simulate(settings | {"job.near": flood("1", "0", 4, load=0.05)}).congestion
    assert tree.query("depth == 0")["peer"].to_list() == ["host 0"]
    assert tree.query("depth == 1")["without_credit"].to_list() == [approx(0.05, abs=0.01)]


def test_a_port_waits_only_on_an_output_that_carries_its_jobs():
    ports = pd.DataFrame(
        [("h0", 0, "s", 0, 0.5, 0.5), ("s", 1, "h1", 0, 1.0, 0.0), ("s", 2, "h2", 0, 0.92, 0.0)],
        columns=["node", "port", "peer", "peer_port", "utilisation", "without_credit"],
    )
    links = ports[["node", "port"]].assign(job=["mine", "other", "mine"])
    roots = [congestion_trees(ports, known).query("depth == 0") for known in (links[:0], links)]
    assert [each["peer"].to_list() for each in roots] == [["h1"], ["h2"]]


def test_head_of_line_blocking_has_no_root_link_and_a_light_run_no_tree():
    fifo = {"switch.speedup": 1, "switch.input_buffer": "8KiB", "run.duration": "5us"}
    tree = simulate(fifo | {"job.a.load": 1}).congestion
    assert (len(tree), {*tree["cause"]}, {*tree["root"]}) == (8, {"node"}, {"switch 0"})
    assert simulate(fifo | {"job.a.load": 0.3}).congestion.empty


def test_links_show_each_classs_share_and_queues_the_full_buffer():
    jobs = {"mpi": flood("0", "2"), "storage": flood("1", "2") | {"class": "storage"}}
    table = {"kind": "dtable", "table": [["mpi", 7], ["storage", 3]]}
    settings = {"classes": ["mpi", "storage"], "arbiter": table, "job": jobs}
    # The last bin is short.
    settings |= {"run.monitor": True, "run.bin": "10us", "switch.output_buffer": "4KiB"}
    result = simulate(settings)
    shares = result.links.query("node == 'switch 0'").set_index("class")["share"]
    assert shares.to_dict() == approx({"mpi": 0.7, "storage": 0.3}, abs=0.001)
    sent = result.links.groupby(["node", "port"])["bytes"].sum()
    assert (
        sent.to_dict()
        == result.ports.query("bytes > 0").set_index(["node", "port"])["bytes"].to_dict()
    )
    assert {*result.queues["port"]} == {2}
    assert result.queues["mean_bytes"].iloc[-1] == approx(4096, abs=130)


def test_latency_is_split_where_it_is_spent_and_a_trace_shows_each_hop():
    # Two packets of 8 ns meet at a NIC and two at a switch. A message of three has its own way.
    jobs = {
        "first": once("0", "1", 8),
        "behind": once("0", "2", 8, start=1),
        "early": once("3", "5", 8),
        "late": once("4", "5", 8, start=2),
        "long": once("6", "7", 24),
    }
    settings = {"run": {}, "nic.mtu": "512B", "switch.speedup": 1, "job": jobs} | WATCHED
    result = simulate(settings, out="out")
    delays = result.delays.set_index("job")[["nic_ns", "switches_ns", "wire_ns"]]
    assert delays.to_numpy().tolist() == [
        [0, 0, 48],
        [7, 0, 48],
        [0, 0, 48],
        [0, 6, 48],
        [0, 0, 64],
    ]
    assert delays.sum(axis=1).to_list() == result.jobs["latency_mean_ns"].to_list()
    late = result.hops.query("job == 'late'")[["node", "arrived_ns", "departed_ns", "waited_ns"]]
    assert late.to_numpy().tolist() == [["host 4", 2, 2, 0], ["switch 0", 12, 38, 6]]
    events = json.loads(Path("out/hops.json").read_text())["traceEvents"]
    slices = [each for each in events if each["ph"] == "X" and each["pid"] == 4]
    assert [each["name"] for each in slices] == ["host 4", "link", "switch 0", "link"]
    assert sum(each["dur"] for each in slices) == approx(0.054)


@pytest.mark.parametrize("kind", ["infiniband", "omnipath", "ethernet", "tiled"])
def test_nothing_waits_on_an_idle_path(kind):
    switch = {"kind": kind, "crossbar_latency": "5ns"}
    settings = {"run": {}, "topology": TREE | {"arity": 3}, "links.local.bandwidth": "200GB/s"}
    result = simulate(settings | {"switch": switch, "job.a": once("0", "26", 8)} | WATCHED)
    assert result.delays[["nic_ns", "switches_ns"]].to_numpy().tolist() == [[0, 0]]
    assert result.delays["wire_ns"][0] == approx(result.jobs.at["a", "latency_mean_ns"])
    assert result.hops["waited_ns"].to_list() == [0] * 6


@pytest.mark.parametrize(
    "more",
    [
        {"links.error_rate": 0.1},
        {"links.error_rate": 0.1, "switch": {"kind": "tiled", "stash": {"use": "retransmission"}}},
        {"routing.kind": "valiant"},
    ],
)
def test_the_delays_add_up_to_the_latency_despite_loss_and_overtaking(more):
    job = {"message": "512B", "messages": 20, "load": 0.3}
    settings = {"run": {"monitor": True}, "topology": DRAGONFLY, "nic.mtu": "128B", "job.a": job}
    result = simulate(settings | more)
    delays, job = result.delays.iloc[0], result.jobs.loc["a"]
    assert delays["messages"] == job["messages"]
    assert delays[["nic_ns", "switches_ns", "wire_ns"]].sum() == approx(job["latency_mean_ns"])


@pytest.mark.parametrize("warmup", ["0us", "5us"])
def test_the_delays_are_of_the_messages_that_arrive_in_the_window(warmup):
    run = {"monitor": True, "warmup": warmup, "duration": "7us"}
    result = simulate({"run": run, "links.latency": "2us", "job.a.message": "4KiB"})
    delays = result.delays.iloc[0]
    assert delays["messages"] == result.latency["messages"].sum() > 0
    in_all = delays[["nic_ns", "switches_ns", "wire_ns"]].sum()
    assert in_all == approx(result.jobs.at["a", "latency_mean_ns"])


def test_watching_changes_no_result_and_a_trace_is_bounded():
    plain, watched = simulate(INCAST), simulate(INCAST | WATCHED)
    assert plain.summary | {"experiment": 0} == watched.summary | {"experiment": 0}
    assert all(getattr(plain, name).empty for name in MONITORED)
    assert watched.hops.groupby("job")["packet"].nunique().max() == 5
    assert watched.hops["arrived_ns"].min() >= 5000
    shuffled = run_shuffled(experiment(INCAST | WATCHED))
    for name in MONITORED:
        pd.testing.assert_frame_equal(getattr(shuffled, name), getattr(watched, name))


@pytest.mark.sst
@pytest.mark.parametrize(
    "more",
    [
        {},
        {"links.error_rate": 0.02, "switch": {"kind": "tiled", "stash": {"use": "retransmission"}}},
    ],
)
def test_regions_record_what_one_kernel_does(more):
    settings = INCAST | WATCHED | {"job.*.trace_from": "1us"} | more
    whole, parts = simulate(settings), simulate(settings, engine="sst", ranks=2)
    for name in MONITORED:
        pd.testing.assert_frame_equal(getattr(parts, name), getattr(whole, name))


def test_wormhole_routers_refuse_to_be_watched():
    for key, value in WATCHED.items():
        with pytest.raises(lanner.InputError, match="works on packet switches only"):
            simulate({"switch": {"kind": "mediaworm"}, key: value})


def test_a_small_runs_report_counts_right_and_shows_only_what_is_there():
    simulate({"run": {}, "job": {"a": once("0", "1", 1)}}, out="out")
    page = Path("out/report.html").read_text()
    assert "8 hosts on 1 infiniband switch, " in page and "1 packet delivered" in page
    assert "shaded" not in page and "No port was blocked" in page
    assert ">100%<" not in page.partition("The busiest links")[2]


def test_a_result_of_the_first_release_gets_todays_report():
    stored = lanner.read_result(ROOT / "tests" / "python" / "stored" / "format-1")
    stored.save("out")
    assert "The busiest link is" in Path("out/report.html").read_text()
    assert lanner.read_result("out").summary == stored.summary


def test_a_run_does_not_import_what_only_many_runs_need():
    code = "import sys, lanner._cli.run, lanner._report.run; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


def test_the_root_of_a_starved_jobs_tree_is_the_link_on_which_it_starves():
    jobs = {
        "hog": flood("1", "0", 4) | {"class": "hi"},
        "victim": flood("4-5", "0", 4, pattern="fixed", load=0.5, start="1us") | {"class": "lo"},
    }
    priorities = {"classes": ["hi", "lo"], "arbiter.kind": "strict_priority", "job": jobs}
    run = {"warmup": "2us", "duration": "40us", "monitor": True}
    result = simulate(priorities | {"topology": TREE, "run": run})
    assert result.congestion.query("depth == 0")["peer"].to_list() == ["host 0"]
    answer = next(sentences(result))
    assert 'fed by job "hog"' in answer and "avoids the root" not in answer


def test_a_programs_tables_file_its_messages_under_the_class_that_they_took():
    job = {"kind": "allreduce", "class": "p2p", "collective_class": "coll", "iterations": 3}
    run = {"bins_by_creation": True}
    result = simulate({"classes": ["p2p", "coll"], "job": {"a": job}, "run": run})
    for table in (result.timeline, result.by_creation, result.latency):
        assert {*table.query("messages > 0")["class"]} == {"coll"}


def test_a_port_that_lacks_credit_is_not_blamed_on_an_incast_beside_its_path():
    settings = {
        "topology": {"kind": "mesh", "shape": [2], "hosts_per_switch": 4},
        "links.local.latency": "300ns",
        "switch.input_buffer": "8KiB",
        "run.monitor": True,
        "job": {"far": flood("0", "4", 4), "incast": flood("5-6", "7", 4)},
    }
    assert {*simulate(settings).congestion["cause"]} == {"node", "link"}


@pytest.mark.parametrize("more", [{}, {"collective_class": "small"}])
def test_a_programs_long_message_spends_its_time_on_the_wire(more):
    job = {"kind": "allreduce", "hosts": "0-1", "message": "8KiB", "iterations": 1} | more
    classes = {"classes": ["large", "small"], "nic.mtu": ["1KiB", "256B"]}
    delays = simulate(classes | {"run": {"monitor": True}, "job.a": job}).delays
    # Two cables, the switch and 128 flits.
    assert delays[["nic_ns", "switches_ns", "wire_ns"]].to_numpy().tolist() == [[0, 0, 168]]


@pytest.mark.parametrize("kind", ["infiniband", "omnipath", "ethernet", "tiled"])
def test_the_root_of_a_periodic_incast_is_not_its_victims_well_used_link(kind):
    burst = {"hosts": "0-1,9-12", "targets": "8", "load": 1, "period": "1ms", "on_time": "50us"}
    tables = {
        "run": {"warmup": "1ms", "duration": "2ms", "monitor": True},
        "topology": {"kind": "mesh", "shape": [2], "hosts_per_switch": 8},
        "switch": {"kind": kind, "input_buffer": "64KiB", "output_buffer": "64KiB"},
        "job": {"checkpoint": burst, "solver": {"hosts": "2,13", "targets": "15", "load": 0.3}},
    }
    result = lanner.run(tables)
    assert result.congestion.query("tree == 1 and depth == 0")["peer"].to_list() == ["host 8"]
    # Six senders' bursts take one link for 30% of the time, and queue for most of that.
    standing = result.links.query("node == 'switch 1' and port == 0")["backlogged"]
    assert standing.to_list() == [approx(0.28, abs=0.025)]
    unwatched = lanner.run(tables | {"run": tables["run"] | {"monitor": False}})
    assert all("just well used" in " ".join(sentences(each)) for each in (result, unwatched))


def test_an_overloaded_nic_is_blamed_before_its_targets_well_used_link():
    jobs = {
        "a": {"hosts": "1", "targets": "0", "load": 0.6, "arrivals": "constant"},
        "b": {"hosts": "1", "targets": "2", "load": 0.6, "arrivals": "constant"},
        "c": {"hosts": "3", "targets": "2", "load": 0.46, "arrivals": "constant"},
    }
    assert simulate({"job": jobs}).ports.query("overloaded")["node"].to_list() == ["host 1"]


def test_two_incasts_on_one_switch_are_two_trees():
    jobs = {"a": flood("2-4", "0", 4), "b": flood("5-6", "1", 4)}
    trees = simulate({"run.monitor": True, "switch.input_buffer": "8KiB", "job": jobs}).congestion
    assert trees.query("depth == 1").groupby("tree")["node"].count().to_list() == [3, 2]
    assert trees.query("depth == 0")["peer"].to_list() == ["host 0", "host 1"]


@pytest.mark.parametrize("duration", ["300us", "400us", "450us"])
def test_a_full_link_is_blamed_although_ecn_has_just_emptied_its_queue(duration):
    tables = {
        "run": {"warmup": "100us", "duration": duration},
        "topology": {"kind": "fat_tree", "arity": 4, "levels": 2},
        "switch": {"kind": "tiled"},
        "congestion": {"kind": "ecn"},
        "job": {
            "a": {"load": 0.3, "message": "16KiB"},
            "b": {"hosts": "4-7", "targets": "0", "load": 0.4},
        },
    }
    assert lanner.run(tables).ports.query("overloaded")["peer"].to_list() == ["host 0"]


def test_packets_that_are_still_on_their_way_add_nothing_to_the_wire():
    job = flood("1-7", "0", 4)
    settings = {"topology": TREE, "run": {"duration": "2us", "monitor": True}, "job.a": job}
    result = simulate(settings)
    farthest = simulate({"topology": TREE, "run": {}, "job.a": once("7", "0", 4)})
    assert result.summary["packets"]["in_flight"] > result.summary["packets"]["delivered"]
    assert result.delays["wire_ns"].item() <= farthest.jobs.at["a", "latency_mean_ns"]


def test_a_slow_hosts_long_message_does_not_wait_in_its_nic():
    Path("fabric.net").write_text(
        'Switch 2 "s"\n[1] "slow"[1] # 4xQDR\n[2] "fast"[1] # 4xEDR\n\n'
        'Hca 1 "slow"\n[1] "s"[1] # 4xQDR\n\nHca 1 "fast"\n[1] "s"[2] # 4xEDR\n'
    )
    job = {"hosts": "slow,fast", "targets": "fast", "pattern": "fixed", "message": "1MiB"}
    tables = {"topology": {"kind": "file", "path": "fabric.net"}, "run": {"monitor": True}}
    result = lanner.run(tables | {"job": {"a": job | {"messages": 1}}})
    assert result.jobs.at["a", "latency_mean_ns"] > 8 * 2**20 / 32
    assert result.delays["nic_ns"].item() == 0


def test_a_resent_packet_has_one_trips_time_on_the_wire_and_an_attempt_of_its_own():
    job = flood("0", "7", 2, load=0.005, messages=40, trace=40)
    switch = {"kind": "tiled", "stash": {"use": "retransmission"}}
    settings = {"run": {"monitor": True}, "topology": TREE, "switch": switch, "job.a": job}
    sound, lossy = simulate(settings), simulate(settings | {"links.error_rate": 0.1}, out="out")
    assert lossy.delays["wire_ns"].item() == sound.delays["wire_ns"].item()
    resends = (lossy.hops.groupby("packet")["attempt"].max() - 1).sum()
    assert resends == lossy.summary["counters"]["refusals"] > 0
    assert Path("out/hops.json").read_text().count("NACK and resend") == resends


def test_a_job_that_ended_before_the_congestion_does_not_feed_it():
    jobs = {
        "early": flood("1", "0", 4, load=0.95, stop="39us"),
        "gone": flood("2", "7", 4, load=0.3, stop="5us"),
        "late": flood("2-5", "0", 4, start="40us"),
    }
    settings = {"run": {"duration": "50us", "monitor": True}, "job": jobs}
    small = {"switch": {"input_buffer": "8KiB", "output_buffer": "8KiB"}}
    text = " ".join(sentences(simulate(settings | small)))
    assert 'fed by job "late" (100%)' in text
    assert "early" not in text and "gone" not in text


def test_a_trace_does_not_turn_back_over_a_parallel_cable():
    cube = {"kind": "torus", "shape": [2, 2, 2], "hosts_per_switch": 2}
    job = {"pattern": "bit_complement", "load": 1, "message": "1KiB"}
    run = {"warmup": "200us", "duration": "100us"}
    trees = lanner.run({"run": run, "topology": cube, "job": {"a": job}}).congestion
    assert "cycle" not in {*trees["cause"]} != set()


def test_a_long_wait_for_the_runs_end_does_not_widen_the_counters_bins():
    job = flood("1-7", "0", 4, messages=10)
    result = simulate({"run": {"notice_delay": "100us"}, "nic.acknowledge": True, "job.a": job})
    first = (table.iloc[0] for table in (result.counters, result.timeline))
    assert len({row["end_ns"] - row["start_ns"] for row in first}) == 1


def test_acknowledgements_leave_the_busy_share_of_the_datas_links_alone():
    settings = {"run": {}, "job.a": flood("1-7", "0", 4, messages=10)}
    plain, answered = (
        simulate(settings | {"nic.acknowledge": each}).ports.query("peer == 'host 0'")
        for each in (False, True)
    )
    assert answered["utilisation"].item() == plain["utilisation"].item()


def test_a_counter_that_outlasts_the_last_delivery_has_no_empty_bins():
    job = flood("0", "7", 2, load=0.5, messages=100)
    settings = {"topology": TREE, "nic.acknowledge": True, "job.a": job}
    settings["switch"] = {"kind": "tiled", "stash": {"use": "retransmission"}}
    end_ns = simulate(settings | {"run": {}}).summary["end_ns"]
    # Bins double their width after 250, so here just after the last delivery.
    late = {"run": {}, "job.a.start": f"{250 * 32 - 10 - end_ns:.0f}ns"}
    rows = simulate(settings | late).counters.query("counter == 'stash_removals'")
    assert rows["start_ns"][1:].to_list() == rows["end_ns"][:-1].to_list()
