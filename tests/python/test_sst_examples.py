"""Each script in examples/sst shows what docs/sst.md says it does."""

import re
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import lanner
from helpers import EXAMPLES, SHARED, command, simulated_ns, sst
from lanner._launch.sst_install import has_element

pytestmark = pytest.mark.sst

SCRIPTS = EXAMPLES / "sst"


def allreduce_us(output):
    return float(re.search(r"Allreduce: .*latency ([\d.]+) us", output)[1])


@pytest.mark.parametrize(("ranks", "options"), [(1, []), (2, []), (1, ["--timebase=100as"])])
def test_experiment(ranks, options):
    sst(SCRIPTS / "experiment.py", ranks=ranks, options=options)
    assert (
        lanner.run(EXAMPLES / "incast.toml").fingerprint
        in command("collect", "results/incast").stdout
    )


def test_swap():
    ours, theirs = (simulated_ns(sst(SCRIPTS / "swap.py", *each)) for each in ([], ["hr_router"]))
    assert ours == approx(theirs, rel=0.05)


def test_the_hog_slows_the_allreduce_and_the_arbiter_restores_it():
    alone, shared, qos = (
        allreduce_us(sst(SCRIPTS / "ember_qos.py", mode)) for mode in ("alone", "shared", "qos")
    )
    assert shared > 2 * alone
    assert qos < 1.25 * alone


def test_ember_on_an_experiment():
    assert allreduce_us(sst(SCRIPTS / "ember_on_experiment.py")) > 0
    assert lanner.collect("results/ember").jobs.at["flood", "accepted"] > 0.1


def test_cpus_reach_memory_beside_background_traffic():
    if not has_element("miranda", "BaseCPU"):
        pytest.skip("this SST has no Miranda")
    idle, shared, qos = (
        simulated_ns(sst(SCRIPTS / "memory.py", mode)) for mode in ("idle", "shared", "qos")
    )
    assert idle < qos < 0.9 * shared


def test_sst_macro_replays_a_trace_over_lanner():
    if not has_element("macro", "simple_node"):
        pytest.skip("this SST has no SST/Macro")
    output = sst(SCRIPTS / "macro.py")
    assert "Parsedumpi finalized" in output
    statistics = pd.read_csv("switches.csv").groupby("StatisticName")
    # Each of 20 steps takes at least an edge's and an allreduce's four trips through a switch.
    assert 20 * 4 * 140 < statistics["Max.u64"].max()["departure_time"] / 1000 < 10**6
    carried = int(statistics["Sum.u64"].sum()["packet_bytes"])
    # Twelve of each step's edges cross one switch, and two cross three.
    assert carried == approx(20 * 4096 * (12 + 2 * 3), rel=0.25)


@pytest.mark.shared
def test_sst_macro_replays_amg_whose_matching_rests_on_order():
    if not has_element("macro", "simple_node"):
        pytest.skip("this SST has no SST/Macro")
    (meta,) = (SHARED / "data" / "dumpi" / "designforward-amg-27").glob("[!.]*.meta")
    assert "Parsedumpi finalized" in sst(SCRIPTS / "macro.py", meta, 27)
    carried = pd.read_csv("switches.csv").groupby("StatisticName")["Sum.u64"].sum()["packet_bytes"]
    # The trace's point-to-point bytes, each of which crosses one switch or three.
    assert 13_584_368 < carried < 4 * 13_584_368


def ember_on_experiment_with(line, **options):
    text = (SCRIPTS / "ember_on_experiment.py").read_text()
    Path("background.toml").write_text((SCRIPTS / "background.toml").read_text())
    Path("changed.py").write_text(text.replace("system = System()", f"{line}\nsystem = System()"))
    return sst("changed.py", **options)


def test_a_nic_on_an_experiment_knows_its_classes():
    by_number, by_name = (
        allreduce_us(ember_on_experiment_with(f"job.network_interface.traffic_class = {each!r}"))
        for each in (1, "background")
    )
    assert by_number == by_name > allreduce_us(ember_on_experiment_with(""))
    misplaced = ember_on_experiment_with('job.network_interface.classes = ["background"]')
    assert "served as another class" in misplaced


def test_an_experiments_network_refuses_a_router():
    line = "from sst.lanner import OmniPathSwitch; topo.router = OmniPathSwitch()"
    assert "[switch] table" in ember_on_experiment_with(line, fails=True)


def test_the_sst_macro_example_refuses_threads():
    assert "one thread only" in sst(SCRIPTS / "macro.py", options=["-n", "2"], fails=True)
