"""The exact points at which a switch pauses, marks and notifies. A flit takes 1 ns."""

import pytest
from pytest import approx

import lanner
from helpers import DRAGONFLY, LINE, flood, once, simulate, simulate_jobs

ETHERNET = {"kind": "ethernet", "flit": "64B", "latency": "20ns"}
# Packets of one flit cross every 10 ns from 30 on, so all of a burst but its first queue up.
CRAWLING = {"run": {}, "nic.mtu": "64B", "switch.speedup": 0.1}
SAMPLING = ETHERNET | {"sample_packets": 1, "transit_queue": "8KiB"}
# NICs that hear of congestion, and do nothing about it.
HEEDLESS = {"nic.qcn": {"react": True, "gain": 1e-9}}


def nanoseconds(result, node, port, column):
    row = result.ports.set_index(["node", "port"]).loc[node, port]
    return round(row[column] * result.summary["window_ns"], 3)


def test_headroom_is_a_round_trip_two_packets_and_a_frame():
    # 2 x 10.25 + 20 ns are 41 whole flits.
    settings = {"switch": ETHERNET | {"headroom": "1B"}, "links.latency": "10.25ns"}
    with pytest.raises(lanner.InputError, match=f"raise it to {64 * (41 + 2 * 3 + 1)}B"):
        simulate_jobs(settings, flood(0, 1, 3))


@pytest.mark.parametrize(
    "eight_flits", [{"pause_threshold": "512B"}, {"injection_queue": "6400B", "headroom": "5888B"}]
)
@pytest.mark.parametrize(("burst", "pauses"), [(8, 0), (9, 1)])
def test_a_queue_pauses_as_it_reaches_its_threshold(eight_flits, burst, pauses):
    switch = ETHERNET | eight_flits | {"resume_threshold": "0B"}
    result = simulate_jobs({"switch": switch} | CRAWLING, once(0, 1, burst))
    assert result.ports["pauses"].sum() == pauses


@pytest.mark.parametrize(
    ("given", "flits"),
    [({}, 8 - 2), ({"resume_threshold": "192B"}, 3), ({"resume_threshold": "0B"}, 0)],
)
def test_a_queue_resumes_as_it_falls_to_its_threshold(given, flits):
    switch = ETHERNET | {"pause_threshold": "512B"} | given
    result = simulate_jobs({"switch": switch} | CRAWLING, once(0, 1, 9), once(0, 1, 1, 55))
    resumed = 30 + 10 * (8 - flits) + 1 + 10
    assert nanoseconds(result, "host 0", 0, "without_credit") == resumed - 55


def test_one_frame_after_the_packet_on_the_wire_carries_all_news():
    settings = {"run": {}, "switch": ETHERNET | {"pause_threshold": "64B"}}
    short = [once(0, 2, 1, start) for start in (10, 20, 30)]
    result = simulate_jobs(settings, once(1, 0, 60), *short)
    assert result.ports.query("peer == 'host 0'")["pauses"].item() == 3
    assert nanoseconds(result, "switch 0", 0, "utilisation") == 60 + 1


def test_an_input_marks_what_leaves_while_it_is_over_its_threshold():
    # Data and acknowledgements have 20 flits each. Packets leave a queue of 8, 7, 6, 5 and so on.
    switch = {"input_buffer": "2560B", "buffer_sharing": "static", "ecn_threshold": 0.25}
    result = simulate_jobs({"switch": switch, "nic.ecn.react": True} | CRAWLING, once(0, 1, 9))
    assert result.summary["counters"]["marks"] == 3


def test_the_threshold_can_be_a_share_of_the_whole_buffer():
    # Of its 40 flits, an eighth is a quarter of the data's queue.
    switch = {"input_buffer": "2560B", "buffer_sharing": "static", "ecn_basis": "buffer"}
    settings = {"switch": switch | {"ecn_threshold": 0.125}, "nic.ecn.react": True}
    assert simulate_jobs(settings | CRAWLING, once(0, 1, 9)).summary["counters"]["marks"] == 3


def test_a_packet_is_marked_once():
    always = {"topology": LINE, "switch.ecn_threshold": 0, "nic.ecn.react": True}
    assert simulate_jobs(always | CRAWLING, once(0, 1, 9)).summary["counters"]["marks"] == 9


def test_a_share_of_samples_brings_notices_to_the_class_that_holds_most():
    settings = {"classes": ["x", "y"], "run": {"duration": "5us"}, "switch": SAMPLING} | HEEDLESS
    result = simulate_jobs(settings, flood(1, 7, load=0.1), flood("1,2", 7, **{"class": "y"}))
    light, heavy = (each["counters"] for each in result.summary["classes"].values())
    assert not {"notices", "rate_cuts"} & set(light)
    assert heavy["rate_cuts"] / result.summary["packets"]["hops"] == approx(0.3, abs=0.02)


@pytest.mark.parametrize(
    ("job", "counters"),
    [(flood("0,1", 2), ["pauses"]), (flood("0,3", 2, load=0.3, arrivals="poisson"), [])],
    ids=["full inputs from hosts", "a short queue from a switch"],
)
def test_input_sampling_sends_no_notices_for(job, counters):
    network = {"topology": LINE | {"hosts_per_switch": 2}, "run": {"duration": "5us"}}
    switch = SAMPLING | {"sampling": "input", "injection_queue": "8KiB", "speedup": 1}
    result = simulate_jobs(network | {"switch": switch} | HEEDLESS, job)
    assert list(result.summary["counters"]) == counters


QCN = {"topology": DRAGONFLY, "routing": {"kind": "qcn", "feedback_comparison": False}}


def test_notices_from_other_switches_turn_traffic_away_and_free_their_room():
    """Only inputs from other switches are sampled, and a queue holds 128 notices."""
    switch = SAMPLING | {"sampling": "input", "flow_control": "credit"}
    settings = QCN | {"switch": switch, "run": {"duration": "5us"}}
    result = simulate_jobs(settings, flood("8,10", 0))
    assert result.jobs.at["j0", "misrouted"] > 0.2
    assert result.summary["counters"]["notices"] > 1000
    assert "dropped_notices" not in result.summary["counters"]


def test_routing_ignores_notices_from_a_port_to_a_host():
    """Two groups send one host what its output buffer can hold."""
    jobs = flood("8,16", 0, messages=100), flood("8,16", 1, messages=9, start="1us")
    result = simulate_jobs(QCN | HEEDLESS | {"switch": SAMPLING, "run": {}}, *jobs)
    assert result.summary["counters"]["rate_cuts"] > 20
    assert result.jobs["misrouted"].to_list() == [0, 0]


def test_a_class_cannot_keep_the_window_from_another():
    settings = {"classes": ["x", "y"], "nic.ecn": {"react": True, "window": 10}}
    result = simulate_jobs(settings, flood(0, 1, **{"class": "y"}), once(0, 1, 1, 5000))
    assert result.jobs.at["j1", "messages"] == 1


@pytest.mark.parametrize("scheme", ["ecn", "qcn"])
def test_the_congestion_table_and_the_nics_keys_are_one_scheme(scheme):
    switch = "infiniband" if scheme == "ecn" else "ethernet"
    incast = {"switch.kind": switch, "job.a": flood("1-7", "0", 16, pattern="incast")}
    by_table = simulate(incast | {"congestion.kind": scheme})
    by_key = simulate(incast | {f"nic.{scheme}.react": True})
    assert by_table.fingerprint == by_key.fingerprint
    assert by_table.summary["counters"] == by_key.summary["counters"]
    assert by_table.summary["counters"]["marks" if scheme == "ecn" else "rate_cuts"] > 0
