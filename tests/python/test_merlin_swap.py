"""`lanner swap` and `swap_routers`, and the results that they give."""

import re
import subprocess
from pathlib import Path

import pytest
from pytest import approx

import lanner
from helpers import ROOT, command, simulated_ns, sst
from lanner._launch.sst_install import output_of
from merlin_helpers import SCRIPT, UGAL, merlin, peers, shifted, statistic, write_given

pytestmark = pytest.mark.sst

OLDER_API = """
import sys
from sst import *
from sst.merlin import *
import sst

sst.merlin._params.update({
    "torus.shape": "3", "torus.width": "1", "torus.local_ports": 1, "num_dims": 1,
    "link_bw": "4GB/s", "xbar_bw": "4GB/s", "link_lat": "20ns", "flit_size": "8B",
    "input_latency": "20ns", "output_latency": "20ns",
    "input_buf_size": "4kB", "output_buf_size": "4kB",
})
topo, endpoints = topoTorus(), TestEndPoint()
topo.prepParams()
endpoints.prepParams()
topo.setEndPoint(endpoints)
topo.build()
router = findComponentByName("rtr_0")
print(__name__, sys.argv[1:], router.getType(), isinstance(router, Component))
setStatisticLoadLevel(1)
setStatisticOutput("sst.statOutputCSV", {"filepath": "statistics.csv", "separator": ","})
enableAllStatisticsForComponentType("merlin.hr_router")
"""


def folder_of_tests(name):
    folder = output_of("sst-config", "SST_ELEMENT_TESTS", name).strip()
    if not folder or not Path(folder).is_dir():
        pytest.skip("the sources of SST's elements are not there")
    return Path(folder)


def swapped(out=None, options=None, **given):
    write_given(routers=["hr_router"], **given)
    return lanner.swap(SCRIPT, ["given.json"], out=out, **(options or {}))


def test_a_script_of_the_older_api_runs_unchanged():
    Path("torus.py").write_text(OLDER_API)
    stock = sst("torus.py")
    packets = statistic("send_packet_count")["Sum"].to_list()
    Path("statistics.csv").unlink()
    done = command("swap", "torus.py", "--router", "omnipath", "--", "--two words", "--out")
    assert done.stderr == "lanner: replaced 3 hr_routers with lanner.omnipath\n"
    assert "__main__ ['--two words', '--out'] lanner.omnipath True" in done.stdout
    assert done.stdout.count("received all packets") == stock.count("received all packets") == 3
    assert "WARNING" not in done.stdout
    assert statistic("send_packet_count")["Sum"].to_list() == packets
    # The script's readers would take these for the NICs', in nanoseconds.
    assert statistic("packet_latency").empty
    assert statistic("switch_latency")["Count"].sum() == sum(packets)


def test_ember_load_runs_unchanged(capfd, monkeypatch):
    script = folder_of_tests("ember").parent / "test" / "emberLoad.py"
    motifs = [f"--cmdLine={motif}" for motif in ("Init", "Allreduce iterations=5", "Fini")]
    arguments = ["--topo=torus", "--shape=2x2x2", *motifs]
    lanner.swap(script, arguments)
    ours = capfd.readouterr()
    assert "replaced 8 hr_routers" in ours.err
    monkeypatch.setenv("PYTHONPATH", str(script.parent))
    assert simulated_ns(ours.out) == approx(simulated_ns(sst(script, *arguments)), rel=0.05)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("import sst", {}, "no router was replaced"),
        ("raise SystemExit", {}, "nothing was replaced"),
        (OLDER_API, {"settings": {"switch.latncy": "1ns"}}, 'did you mean "latency"'),
        (OLDER_API, {"settings": {"arbiter.quantum": 4}}, "required beside arbiter.quantum"),
        (OLDER_API, {"settings": {"nic.mtu": "1KiB"}}, "nic.mtu: is not a key of the swap"),
        (OLDER_API, {"settings": {"switch.lane_min": "1KiB"}}, "py: rtr_0: lane_min: Merlin's"),
        (OLDER_API, {"sst_options": ["--checkpoint-wall-period=1h"]}, "wall-period: Lanner's"),
    ],
    ids=range(7),
)
def test_a_swap_that_cannot_be_is_one_message(text, options, message, capfd):
    Path("script.py").write_text(text)
    with pytest.raises(lanner.InputError, match=re.escape(message)):
        lanner.swap("script.py", **options)
    assert "Backtrace" not in capfd.readouterr().err


def test_one_call_swaps_under_plain_sst_and_overrides_the_script():
    swap = {"settings": {"switch.latency": "500ns", "classes": ["only"]}, "out": "out"}
    output = merlin(routers=["hr_router"], swap=swap, peers=shifted(4, 1, 1))
    assert "replaced 1 hr_router with lanner.infiniband" in output
    # Two links, the switch, and 64 bytes at 4 GB/s.
    assert lanner.collect("out").classes.at["only", "latency_max_ns"] == 2 * 20 + 500 + 16


def test_a_rate_that_is_set_overrides_the_scripts_rates_of_groups_too():
    def time(**raw):
        swap = {"settings": {"switch.link_bw": "4GB/s"}}
        given = {"topology": UGAL, "peers": shifted(16, 4, 20), "raw": raw}
        return simulated_ns(merlin(routers=["hr_router"], swap=swap, **given))

    assert time(**{"link_bw:global": "0.5GB/s"}) == time()


def test_a_run_that_is_stopped_within_a_packet_shows_no_rate_above_the_links():
    swap = {"swap": {"out": "out"}, "options": ["--stop-at=300ns"]}
    merlin(routers=["hr_router"], peers=shifted(4, 1, 5, bytes=4000), **swap)
    result = lanner.collect("out")
    assert result.summary["end_ns"] >= result.classes.at["vn0", "latency_max_ns"] > 1000
    assert 0.9 < result.classes.at["vn0", "accepted"] <= 1


def test_a_name_that_was_imported_before_the_swap_follows_it():
    swap = "import sst.lanner\nsst.lanner.swap_routers()\n"
    Path("torus.py").write_text(OLDER_API.replace("import sst\n", swap))
    output = sst("torus.py")
    assert "replaced 3 hr_routers" in output
    assert statistic("switch_latency")["Count"].sum() > 0


def test_out_measures_the_switches_that_were_lanners_already():
    network = {"topology": UGAL, "peers": shifted(16, 5, 3), "swap": {"out": "out"}}
    merlin(routers=["hr_router", "InfiniBandSwitch"], **network)
    assert lanner.collect("out").summary["packets"]["delivered"] == 16 * 3


def test_out_measures_each_class_and_link():
    senders = {str(vn): {"target": 3, "packets": 400, "nic": {"vn_remap": [vn]}} for vn in (0, 1)}
    settings = {"classes": ["first", "second"], "arbiter.kind": "strict_priority"}
    swapped(
        "out",
        {"settings": settings},
        router={"num_vns": 2, "xbar_bw": "16GB/s"},
        nic_kind="lanner",
        peers=senders | {"all": {"bytes": 256}, "3": {"vns": 2, "expected": 800}},
    )
    result = lanner.read_result("out")
    assert result.classes["bytes"].to_dict() == {"first": 400 * 256, "second": 400 * 256}
    assert result.classes["accepted"].to_list() == approx([0.5, 0.5], abs=0.01)
    assert result.classes.at["first", "latency_p99_ns"] < 250
    assert result.classes.at["second", "latency_max_ns"] == approx(400 * 64, rel=0.02)
    use = result.ports.set_index(["node", "peer"])["utilisation"]
    assert use["switch router", "host 3"] == approx(1, abs=0.01)
    assert use["host 0", "switch router"] == approx(0.5, abs=0.01)
    assert result.timeline["bytes"].sum() == 256 * result.latency["messages"].sum() == 800 * 256
    assert "strict_priority" in Path("out/report.html").read_text()


def test_packets_that_can_never_arrive_are_a_stall():
    write_given(routers=["hr_router"], peers=shifted(4, 1, 500, read=False))
    assert command("swap", SCRIPT, "--", "given.json").returncode == 3
    result = lanner.swap(SCRIPT, ["given.json"], out="out")
    assert result.status == "stalled"
    assert result.classes.at["vn0", "offered"] <= 1
    assert result.classes.at["vn0", "undelivered"] == result.summary["packets"]["in_flight"] > 0
    stopped = lanner.swap(SCRIPT, ["given.json"], out="out", sst_options=["--stop-at=3ms"])
    assert stopped.status == "stalled"


def test_waiting_for_a_long_links_credit_is_no_stall():
    far = ["topoDragonFly", UGAL[1] | {"link_latency": "2ms", "host_link_latency": "20ns"}]
    write_given(routers=["hr_router"], topology=far, peers=shifted(16, 5, 500))
    stopped = lanner.swap(SCRIPT, ["given.json"], out="out", sst_options=["--stop-at=1500us"])
    assert stopped.summary["packets"]["in_flight"] > 0
    assert stopped.status == "ok"


@pytest.mark.parametrize(("cable", "is_low"), [("20ns", False), ("5us", True)])
def test_long_cables_that_lower_the_offered_load_get_a_warning(cable, is_low):
    far = ["topoDragonFly", UGAL[1] | {"link_latency": "20ns", "host_link_latency": cable}]
    roomy = {"input_buf_size": "64KiB"}
    senders = shifted(16, 1, 10**4)
    write_given(routers=["hr_router"], topology=far, router=roomy, nic=roomy, peers=senders)
    stopped = lanner.swap(SCRIPT, ["given.json"], out="out", sst_options=["--stop-at=12us"])
    assert (stopped.classes.at["vn0", "offered"] < 0.95) == is_low
    assert any("a host's cable takes" in each for each in stopped.summary["warnings"]) == is_low


def test_a_stall_on_several_threads_is_not_blamed_on_checkpoints():
    write_given(routers=["hr_router"], topology=UGAL, peers=shifted(16, 5, 200, read=False))
    with pytest.raises(lanner.InputError, match="ran out of events"):
        lanner.swap(SCRIPT, ["given.json"], threads=2)


@pytest.mark.parametrize(("router", "threads"), [("infiniband", 1), ("tiled", 2)])
def test_a_shared_kernel_changes_no_result(router, threads):
    def seen(shares, **more):
        swap = {"router": router, "settings": {"switch.share_kernel": shares}}
        network = {"topology": UGAL, "raw": {"input_latency:global": "50ns"}}
        return peers(routers=["hr_router"], swap=swap, peers=shifted(16, 5, 60), **network, **more)

    assert seen(True, options=[f"--num-threads={threads}"]).equals(seen(False))


def test_a_port_module_between_switches_sees_the_events():
    network = {"topology": UGAL, "peers": shifted(16, 2, 1)}
    seen = peers(dropping_ports=["port2", "port3"], **network)
    assert seen["received"].to_list() == [0] * 16


def test_the_suite_for_sst_test_elements_passes():
    suite = ROOT / "tests" / "sst" / "testsuite_default_lanner.py"
    line = ["sst-test-elements", "-p", suite, "-e", "test_lanner_infiniband"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    assert re.search(r"Passing *= 1\b", done.stdout), done.stdout
