"""A model in a file outside the tree works wherever Lanner's own do."""

import hashlib
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import lanner
from helpers import DRAGONFLY, EXAMPLES, ONE_SWITCH, ROOT, TREE, command, flood, run_shuffled
from merlin_helpers import merlin, statistic

LOTTERY, BEST_OF_FEW, BACK_OFF = (
    EXAMPLES / "plugins" / f"{name}.cc" for name in ("lottery", "best_of_few", "back_off")
)
TWO_FLOODS = ONE_SWITCH | {
    "classes": ["a", "b"],
    "arbiter": {"kind": "lottery", "tickets": [3, 1]},
    "job": {"a": flood("1", "0"), "b": flood("2", "0", **{"class": "b"})},
}
SAYS_ITS_PACKET = """
#include "arbiter/arbiter.h"
namespace lanner {
LANNER_MODEL(ArbiterModel, mine) {
    return {{"mine", "Refuses.", {}},
            [](const Params&, const TrafficClasses& classes) -> std::unique_ptr<ArbiterConfig> {
                throw InputError("arbiter", "sees ", classes[0].largest_packet, "B");
            }};
}
}
"""


@pytest.fixture(autouse=True)
def one_cache(in_scratch_folder, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LANNER_CACHE", str(tmp_path_factory.getbasetemp() / "plugins"))


def edited(old, new, name="mine.cc", source=LOTTERY):
    text = source.read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))
    return name


def test_an_arbiter_gives_its_shares_and_is_named_in_the_results():
    result = lanner.run(TWO_FLOODS, plugins=[LOTTERY], out="out")
    assert result.jobs["accepted"].to_list() == pytest.approx([0.75, 0.25], abs=0.01)
    digest = hashlib.sha256(LOTTERY.read_bytes()).hexdigest()
    assert result.summary["plugins"] == [{"name": "lottery.cc", "sha256": digest}]
    assert "lottery.cc" in Path("out/report.html").read_text()
    assert lanner.read_result("out").summary == result.summary


def test_what_a_plugin_prints_is_shown_and_a_crash_names_it():
    head = "int pick(const Contenders& contenders) override {"
    noisy = edited(head, head + ' __builtin_puts("picking"); fflush(stdout); __builtin_trap();')
    Path(noisy).write_text("#include <cstdio>\n" + Path(noisy).read_text())
    with pytest.raises(lanner.EngineError, match=r"crashed \(.*\) with mine.cc loaded:\npicking"):
        lanner.run(TWO_FLOODS, plugins=[noisy])


def test_its_parameters_are_listed_and_checked_and_it_is_unknown_without_the_plugin(monkeypatch):
    assert lanner.models("lottery", plugins=[LOTTERY])["parameter"].to_list() == ["tickets"]
    with pytest.raises(lanner.InputError, match=r"arbiter\.tickets: 0 is out of range"):
        lanner.Experiment(TWO_FLOODS, plugins=[LOTTERY]).with_settings({"arbiter.tickets": 0})
    with pytest.raises(lanner.InputError, match='"lottery" is unknown'):
        lanner.run(TWO_FLOODS)
    with pytest.raises(lanner.InputError, match="--plugin"):
        lanner.run(TWO_FLOODS | {"plugins": [str(LOTTERY)]})
    monkeypatch.setenv("LANNER_PLUGINS", str(LOTTERY))
    assert lanner.run(TWO_FLOODS).jobs.at["a", "accepted"] > 0.7


@pytest.mark.parametrize("topology", [TREE, DRAGONFLY, {"kind": "torus", "shape": [5, 4]}])
def test_a_routing_rule_takes_shortest_paths_on_any_topology_without_deadlock(topology):
    tables = ONE_SWITCH | {
        "run": {},
        "topology": topology,
        "routing": {"kind": "best_of_few"},
        "switch": {"input_buffer": "256B", "output_buffer": "256B"},
        "job": {"a": {"message": "64B", "load": 1, "messages": 200}},
    }
    experiment = lanner.Experiment(tables, plugins=[BEST_OF_FEW])
    result, usual = lanner.run(experiment), lanner.run(tables | {"routing": {}})
    assert result.status == "ok"
    # Two global links can be shorter than a dragonfly's minimal path.
    assert 0.97 <= result.summary["packets"]["hops"] / usual.summary["packets"]["hops"] <= 1
    assert run_shuffled(experiment).fingerprint == result.fingerprint


def test_a_congestion_scheme_shortens_the_queues_and_has_its_own_counter():
    tables = ONE_SWITCH | {"job": {"a": flood("1-7", "0", 16, pattern="incast")}}
    scheme = {"congestion": {"kind": "back_off", "threshold": "4KiB", "rest": "200ns"}}
    free, held = lanner.run(tables), lanner.run(tables | scheme, plugins=[BACK_OFF])
    latencies = [each.jobs.at["a", "network_latency_mean_ns"] for each in (free, held)]
    assert latencies[1] < latencies[0] / 5
    counters = held.summary["counters"]
    assert counters["marks"] >= counters["notices"] >= counters["rests"] > 0.9 * counters["marks"]


def test_an_arbiters_settings_know_the_classes_largest_packets():
    Path("mine.cc").write_text(SAYS_ITS_PACKET)
    with pytest.raises(lanner.InputError, match="sees 64B"):
        lanner.run(TWO_FLOODS | {"arbiter": {"kind": "mine"}}, plugins=["mine.cc"])


def test_an_edited_plugin_that_is_given_again_replaces_the_experiments():
    described = lanner.Experiment(TWO_FLOODS, plugins=[edited("lottery", "lottery")])
    before = lanner.run(described).summary["plugins"]
    after = lanner.run(described, plugins=[edited("namespace {", "namespace {  ")])
    assert len(after.summary["plugins"]) == 1
    assert after.summary["plugins"] != before


def test_a_resumed_sweep_notices_a_change():
    def share():
        found = lanner.sweep(TWO_FLOODS, {"job.a.load": [1]}, plugins=["mine.cc"], out="out")
        return found.summary.query("scope == 'job' and name == 'a'")["accepted"].item()

    edited("lottery", "lottery")
    assert share() == pytest.approx(0.75, abs=0.01)
    edited("tickets_[level]", "tickets_[1 - level]")
    assert share() == pytest.approx(0.25, abs=0.01)


def share_of_a(*plugins):
    return lanner.run(TWO_FLOODS, plugins=plugins).jobs.at["a", "accepted"]


def test_a_change_to_a_header_or_to_the_compiler_builds_it_again(monkeypatch):
    plugin = Path(edited("tickets_[level]", "tickets_[OWNER]"))
    plugin.write_text('#include "an owner.h"\n' + plugin.read_text())
    Path("an owner.h").write_text("#define OWNER level\n")
    assert share_of_a(plugin) == pytest.approx(0.75, abs=0.01)
    (named,) = lanner.run(TWO_FLOODS, plugins=[plugin]).summary["plugins"]
    both = plugin.read_bytes() + Path("an owner.h").read_bytes()
    assert named["sha256"] == hashlib.sha256(both).hexdigest()
    Path("an owner.h").write_text("#ifndef OWNER\n#define OWNER 1 - level\n#endif\n")
    assert share_of_a(plugin) == pytest.approx(0.25, abs=0.01)
    monkeypatch.setenv("CXX", os.environ.get("CXX", "c++") + " -DOWNER=0")
    assert share_of_a(plugin) == pytest.approx(0.5, abs=0.02)


def test_a_library_that_is_built_again_replaces_the_cached_one():
    for owner, share in (("level", 0.75), ("1 - level", 0.25)):
        source = edited("tickets_[level]", f"tickets_[{owner}]")
        Path("mine.so").unlink(missing_ok=True)
        assert command("plugin", source, "--out", "mine.so").returncode == 0
        assert share_of_a("mine.so") == pytest.approx(share, abs=0.01)


def test_a_plugin_that_is_given_twice_counts_once():
    assert len(lanner.run(TWO_FLOODS, plugins=[LOTTERY, LOTTERY]).summary["plugins"]) == 1


def test_a_built_library_works_unless_it_is_for_another_version():
    assert command("plugin", LOTTERY, "--out", "lottery.so").returncode == 0
    assert share_of_a("lottery.so") > 0.7
    flags = shlex.split(command("plugin", "--flags").stdout.replace(lanner.__version__, "0.0.1"))
    subprocess.run([os.environ.get("CXX", "c++"), *flags, LOTTERY, "-o", "old.so"], check=True)
    with pytest.raises(lanner.InputError, match=r"old\.so: was built for Lanner 0\.0\.1"):
        lanner.run(TWO_FLOODS, plugins=["old.so"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return winner;", "return winer;", r"mine\.cc:\d+.*winer"),
        ('{"lottery"', '{"dtable"', 'mine.cc: the arbiter "dtable" has the name of one of Lanner'),
        ('"1..1000000"', '"2..9"', 'declares "tickets" wrongly: the default'),
        ("return winner;", "return winner + 2;", r"the arbiter picked \d when only \d could send"),
    ],
)
def test_a_faulty_plugin_gets_one_message(old, new, message):
    with pytest.raises(lanner.InputError, match=message) as refusal:
        lanner.run(TWO_FLOODS, plugins=[edited(old, new)])
    assert str(refusal.value).count("\n") < 4


BACKING_OFF = ONE_SWITCH | {"congestion": {"kind": "back_off"}, "job": {"a": flood("1-7", "0", 4)}}
ASKS_FOR_EVER = """
void leave_output(int, Packet&, Time) override { switch_.call_after_allocation(); }
void after_allocation(Time) override { switch_.call_after_allocation(); }
"""
PER_FLOW = "Time earliest_start(HostId, int) const override { return rests_until_; }\n"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("watches_outputs = true;", "", "must set watches_inputs or watches_outputs"),
        ("Time send(", PER_FLOW + "Time send(", "must set limits_flows"),
        ("mark(packet, port,", "mark(packet, port + 100,", "names port 100"),
        ("mark(packet, port,", "notify_source(packet, port, 1,", "only from after_allocation"),
        ("void enter_output(", ASKS_FOR_EVER + "void enter_output(", "never advance"),
    ],
)
def test_a_scheme_that_could_not_act_is_refused(old, new, message):
    with pytest.raises(lanner.InputError, match=message):
        lanner.run(BACKING_OFF, plugins=[edited(old, new, source=BACK_OFF)])


def test_a_scheme_whose_senders_hear_nothing_gets_a_warning():
    silent = Path(edited("notification_bytes = 64;", "", source=BACK_OFF))
    edited("std::make_unique<NotifyEveryMark>()", "nullptr", source=silent)
    assert "no sender hears" in lanner.run(BACKING_OFF, plugins=[silent]).summary["warnings"][0]


def test_a_call_that_is_asked_for_as_a_packet_leaves_comes_at_that_instant():
    hooks = """Time asked_ = 0;
    void leave_output(int, Packet&, Time now) override {
        asked_ = now;
        switch_.call_after_allocation();
    }
    void after_allocation(Time now) override {
        switch_.count(counters::rests, 0, 0, now);
        if (now != asked_) throw InputError("test", "is late");
    }
    void enter_output("""
    plugin = edited("void enter_output(", hooks, source=BACK_OFF)
    assert lanner.run(BACKING_OFF, plugins=[plugin]).summary["counters"]["rests"] > 1000


@pytest.mark.parametrize("engine", ["embedded", pytest.param("sst", marks=pytest.mark.sst)])
def test_a_rule_that_reads_loads_unasked_gets_one_message(engine):
    plugin = edited("watches_load = true;", "", source=BEST_OF_FEW)
    tables = ONE_SWITCH | {"topology": TREE, "routing": {"kind": "best_of_few"}}
    with pytest.raises(lanner.InputError, match=r"reads loads, so it must set watches_load$"):
        lanner.run(tables, plugins=[plugin], engine=engine)


@pytest.mark.sst
def test_hr_router_refuses_an_arbiter_that_has_a_time():
    plugin = edited('{{"tickets"', '{{"lead", Unit::time, "0ns", "0ps..1s", "A lead."}, {"tickets"')
    router = {"arbiter": {"kind": "lottery", "plugins": [plugin]}}
    assert "lead: is a time" in merlin(routers=["hr_router"], router=router, fails=True)


def test_the_headers_for_plugins_need_no_others_and_hold_no_cache_tuning():
    headers = re.findall(r"src/(\S+\.h)\b", (ROOT / "src" / "sources.am").read_text())
    text = "".join((ROOT / "src" / header).read_text() for header in headers)
    assert set(re.findall(r'#include "(.*)"', text)) <= set(headers)
    assert not re.search("prefetch|footprint|cache", text, re.IGNORECASE)


def test_includes_point_up_the_list_of_folders_only():
    page = (ROOT / "docs" / "architecture.md").read_text()
    order = re.findall(r"^\| `([a-z]+)` \|", page, re.M)
    for path in (ROOT / "src").glob("*/**/*.[ch]*"):
        own = order.index(path.relative_to(ROOT / "src").parts[0])
        for folder in re.findall(r'#include "(\w+)/', path.read_text()):
            assert order.index(folder) <= own, path


@pytest.mark.sst
def test_all_kinds_give_one_fingerprint_on_both_engines():
    tables = TWO_FLOODS | {
        "run": {"duration": "5us"},
        "topology": DRAGONFLY,
        "routing": {"kind": "best_of_few"},
        "congestion": {"kind": "back_off", "threshold": "256B", "rest": "100ns"},
        "job": {name: {"class": name, "load": 0.4, "message": "256B"} for name in "ab"},
    }
    experiment = lanner.Experiment(tables, plugins=[LOTTERY, BEST_OF_FEW, BACK_OFF])
    alone = lanner.run(experiment).summary
    for layout in ({"ranks": 2}, {"threads": 2}):
        under_sst = lanner.run(experiment, engine="sst", **layout).summary
        assert json.dumps(under_sst | {"engine": "embedded"}) == json.dumps(alone)


@pytest.mark.sst
@pytest.mark.parametrize("router", ["hr_router", "InfiniBandSwitch"])
def test_an_arbiter_divides_an_output_in_a_merlin_script(router):
    arbiter = {"kind": "lottery", "tickets": [3, 1], "plugins": [str(LOTTERY)]}
    senders = {str(vn): {"target": 3, "packets": 2000, "nic": {"vn_remap": [vn]}} for vn in (0, 1)}
    merlin(
        routers=[router],
        router={"num_vns": 2, "xbar_bw": "16GB/s", "arbiter": arbiter},
        nic_kind="lanner",
        nic={"arbiter": arbiter},
        peers=senders | {"all": {"bytes": 256}, "3": {"vns": 2, "expected": 2000}},
        statistics=["--ALL--"],
    )
    counts = statistic("received_bytes").query("ComponentName.str.startswith('peer3')")["Count"]
    assert counts.iloc[0] / counts.sum() == pytest.approx(0.75, abs=0.03)
