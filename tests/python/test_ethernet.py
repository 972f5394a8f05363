"""Pause frames, congestion notices and what reacts to them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lanner
from helpers import DRAGONFLY, EXAMPLES, EXPERIMENTS, LINE, simulate
from merlin_helpers import merlin

FLOOD = {"pattern": "fixed", "targets": 7, "hosts": "0-6", "load": 1, "message": "1000B"}
QCN = {
    "topology": DRAGONFLY,
    "links": {"bandwidth": "40Gb/s", "latency": "40ns"},
    "switch": {"kind": "ethernet"},
    "routing.kind": "qcn",
    "run": {"warmup": "400us", "duration": "200us"},
    "job.a": {"pattern": "adversarial", "load": 0.3, "message": "1000B"},
}


def flood(**switch):
    return simulate({"switch": {"kind": "ethernet", **switch}, "job.a": FLOOD})


@pytest.mark.parametrize(("routing", "expected"), [("qcn", 0.3), ("minimal", 1 / 32)])
def test_the_reference_dragonfly(routing, expected):
    result = lanner.run(lanner.load(EXPERIMENTS / "qcn1056.toml", {"routing.kind": routing}))
    assert result.jobs.at["shift", "accepted"] == approx(expected, rel=0.02)
    assert result.summary["packets"]["dropped"] == 0


@given(
    latency=st.integers(1, 3000),
    pipeline=st.integers(0, 500),
    size=st.sampled_from([1, 64, 333, 1500, 4000]),
    flit=st.sampled_from([1, 8, 64]),
    spare=st.integers(1, 3000),
    speedup=st.sampled_from([0.3, 1, 2]),
)
def test_pause_loses_nothing_with_the_least_headroom(latency, pipeline, size, flit, spare, speedup):
    switch = {
        "kind": "ethernet",
        "latency": f"{pipeline}ns",
        "flit": f"{flit}B",
        "speedup": speedup,
    }
    hog = FLOOD | {"message": f"{size}B", "messages": 400}
    settings = {
        "run": {},
        "links": {"bandwidth": "40Gb/s", "latency": f"{latency}ns"},
        "classes": ["x", "y"],
        # Traffic the other way makes the pause frames wait.
        "job": {"a": hog, "back": hog | {"hosts": 7, "targets": 0, "class": "y"}},
    }
    with pytest.raises(lanner.InputError, match="would lose packets") as refusal:
        simulate(settings | {"switch": switch | {"headroom": "1B"}})
    needed = int(str(refusal.value).split("raise it to ")[1].split("B")[0])
    queues = {"injection_queue": f"{needed + flit + spare}B", "transit_queue": "4096B"}
    result = simulate(settings | {"switch": switch | queues})
    assert result.summary["packets"]["dropped"] == 0
    assert result.jobs["messages"].to_list() == [2800, 400]


def test_pause_frames_take_time_on_the_link_and_are_counted():
    result = flood(injection_queue="40kB", transit_queue="10kB")
    back = result.ports.query("node == 'switch 0' and port < 7")
    assert back["packets"].sum() == 0
    assert back["pauses"].min() > 10
    # A pause and a resume of 64 bytes each take 1 ns, in a window of 40 us.
    assert (back["utilisation"] * 40_000).to_list() == approx(2 * back["pauses"], abs=1.1)
    assert result.ports.query("node == 'host 0'")["without_credit"].item() == approx(
        6 / 7, abs=0.03
    )
    assert result.jobs.at["a", "accepted"] == approx(1 / 7, rel=0.01)
    assert flood(flow_control="credit").summary["counters"] == {}


def test_the_example_shows_pause_notices_and_the_reaction():
    path = EXAMPLES / "pause_and_qcn.toml"
    reacting, paused = (
        lanner.run(lanner.load(path, {"nic.qcn.react": on})) for on in (True, False)
    )
    assert reacting.summary["counters"]["rate_cuts"] > 20
    assert "notices" not in paused.summary["counters"]
    assert reacting.summary["counters"]["pauses"] > 0
    assert reacting.ports["pauses"].sum() < 0.05 * paused.ports["pauses"].sum()
    for result in (reacting, paused):
        assert result.jobs.at["flood", "accepted"] > 0.8 / 7
        assert result.jobs.at["bystander", "accepted"] == approx(0.2, abs=0.01)


def test_notices_go_to_the_class_that_fills_the_queue():
    aside = {"job.bystander.hosts": 8, "job.bystander.targets": 7, "job.bystander.load": 0.05}
    result = lanner.run(
        lanner.load(EXAMPLES / "pause_and_qcn.toml", aside | {"arbiter.kind": "strict_priority"})
    )
    flood, bystander = (
        each["counters"].get("rate_cuts", 0) for each in result.summary["classes"].values()
    )
    assert flood > bystander


def test_notices_lower_the_probability_of_the_crowded_port_only():
    result = simulate(QCN | {"routing.trace": 1})
    assert result.jobs.at["a", "accepted"] == approx(0.3, rel=0.03)
    last = result.gauges.groupby("port")["mean"].last()
    assert last.loc[2] < 0.6
    assert last.loc[3:].min() > 0.9
    assert result.switches["injected"].to_list() == approx([0.3] * 36, abs=0.05)
    result.save("out")


def test_a_job_changes_its_pattern_on_time():
    change = {"job.a.later_pattern": "adversarial", "job.a.change_at": "20us", "run.warmup": "0us"}
    result = simulate({"topology": DRAGONFLY, "job.a.load": 0.3, **change})
    rates = result.timeline.set_index("start_ns")["accepted"]
    assert rates.loc[1000:19_000].mean() == approx(0.3, abs=0.01)
    assert rates.loc[22_000:].mean() == approx(1 / 8, abs=0.01)


def test_a_host_may_send_in_only_one_of_two_patterns():
    job = {"pattern": "incast", "later_pattern": "uniform", "change_at": "22us", "load": 0.1}
    sent = simulate({"job.a": job | {"message": "64B"}}).ports.set_index("node")["utilisation"]
    assert sent["host 0"] == approx(0.05, abs=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"links.latency": "20us"},
            "injection_queue: .* too little headroom for a cable of 20000ns",
        ),
        ({"switch.pause_threshold": "199kB"}, "switch.pause_threshold: .* lower it to"),
        ({"switch.resume_threshold": "200kB"}, "switch.resume_threshold: is not below"),
        ({"switch.credit_check": "crossbar"}, "credit_check: pause has no credits"),
        ({"routing.kind": "piggyback"}, "piggyback reads credits"),
        ({"switch.kind": "infiniband"}, "routing.kind: needs congestion notifications"),
        ({"classes": list("abcdefgh")}, "notifications need one of Ethernet's 8"),
        ({"switch.buffer_sharing": "dynamic"}, "is required for a shared buffer"),
        ({"nic.qcn.reakt": True}, 'did you mean "qcn.react"'),
        ({"job.a.change_at": "1us"}, "later_pattern: is missing"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(lanner.InputError, match=message):
        simulate(QCN | settings)


@pytest.mark.sst
def test_ember_runs_over_qcn():
    network = {key: QCN[key] for key in ("topology", "links", "switch")} | {
        "external": {"hosts": "0,9,18,27,36,45,54,71"},
        "routing": {"kind": "qcn"},
        "nic": {"qcn": {"react": True}},
        "job": {"hog": QCN["job.a"]},
    }
    output = merlin(
        experiment=network, nic_kind="lanner", motif="Allreduce iterations=3 count=2000"
    )
    assert "Allreduce: ranks 8" in output
    assert lanner.collect("out").jobs.at["hog", "misrouted"] > 0.1


@pytest.mark.sst
def test_the_swap_refuses_pause():
    output = merlin(routers=["EthernetSwitch"], router={"flow_control": "pause"}, fails=True)
    assert "Merlin's links have credits" in output


@pytest.mark.parametrize(("check", "most_bytes"), [("link", 100_000), ("crossbar", 2000)])
def test_credit_at_the_crossbar_keeps_a_queue_short_ahead_of_a_full_switch(check, most_bytes):
    switch = {"kind": "ethernet", "flow_control": "credit", "credit_check": check}
    line = {"topology": LINE | {"hosts_per_switch": 4}, "switch": switch, "run.monitor": True}
    result = simulate(line | {"run.warmup": "20us", "job.a": FLOOD | {"hosts": "0,4-6"}})
    onwards = result.ports.query("node == 'switch 0' and peer == 'switch 1'")["port"].item()
    queue = result.queues.query(f"node == 'switch 0' and port == {onwards}")["mean_bytes"]
    assert queue.iloc[-1] == approx(most_bytes, abs=1500)
    assert result.jobs.at["a", "accepted"] == approx(1 / 4, rel=0.01)


@pytest.mark.parametrize(("queue", "runs_dry"), [("100kB", True), ("200kB", False)])
def test_a_long_cable_that_runs_dry_after_a_pause_gets_a_warning(queue, runs_dry):
    far, near = ({**FLOOD, "hosts": host, "targets": 2} for host in ("0", "3"))
    settings = {"topology": LINE | {"hosts_per_switch": 2}, "job": {"far": far, "near": near}}
    settings |= {"links": {"bandwidth": "100Gb/s", "local": {"latency": "3500ns"}}}
    settings |= {"run": {"warmup": "300us", "duration": "500us"}}
    result = simulate(settings | {"switch": {"kind": "ethernet", "transit_queue": queue}})
    assert (result.jobs.at["far", "accepted"] < 0.48) == runs_dry
    assert any("runs dry" in each for each in result.summary["warnings"]) == runs_dry
