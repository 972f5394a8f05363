"""The key `include`, and the machines that Lanner ships."""

import re
from pathlib import Path

import pytest

import lanner
from helpers import DRAGONFLY
from lanner._config.export import as_toml
from lanner._config.include import MACHINES

JOB = {"job": {"a": {"kind": "ping_pong"}}}
SWITCH = {"topology": {"kind": "single_switch", "hosts": 4}}


def filled(tables, settings=None):
    return lanner.Experiment(JOB | tables).with_settings(settings or {}).to_dict()


def test_a_later_include_wins_and_the_experiment_wins_over_all():
    Path("one.toml").write_text('[host]\ndelay = "1ns"\ngap = "1ns"\nrendezvous = "1ns"')
    Path("two.toml").write_text('[host]\ndelay = "2ns"\ngap = "2ns"')
    host = filled({"include": ["one.toml", "two.toml"], "host": {"delay": "3ns"}} | SWITCH)["host"]
    assert [host[key] for key in ("rendezvous", "gap", "delay")] == ["1ns", "2ns", "3ns"]


def test_a_jobs_own_message_replaces_the_sizes_that_it_includes():
    Path("drawn.toml").write_text("[job.b]\nsizes = [[64, 1]]")
    tables = {"include": "drawn.toml", "run": {"duration": "1us"}} | SWITCH
    job = filled(tables | {"job": {"b": {"message": "1KiB"}}})["job"]["b"]
    assert job["message"] == "1KiB" and "sizes" not in job


def test_edges_replace_an_included_path():
    Path("net.toml").write_text('[topology]\nkind = "graph"\npath = "absent"')
    topology = filled({"include": "net.toml", "topology": {"edges": [["a", "b"]]}})["topology"]
    assert "path" not in topology


def test_a_new_kind_drops_the_keys_of_an_included_or_a_default_kind():
    Path("base.toml").write_text('job.a.load = 0.5\narbiter.kind = "vlarb"')
    tables = {"include": "base.toml", "arbiter": {"high_limit": 1}} | SWITCH
    changed = filled(tables, {"arbiter.kind": "fifo"})
    assert "load" not in changed["job"]["a"] and changed["arbiter"] == {"kind": "fifo"}


def test_a_written_experiment_finds_its_site_file_from_the_new_folder():
    Path("opensm.conf").write_text("qos TRUE")
    described = lanner.Experiment(JOB | SWITCH | {"arbiter": {"opensm": "opensm.conf"}})
    assert 'opensm = "../opensm.conf"' in as_toml(described, Path("out"))


def test_settings_change_and_remove_included_keys():
    settings = {"host.delay": "7ns", "host.copy_bandwidth": None, "host.delay_by_size": []}
    described = lanner.Experiment(JOB | {"include": "csd3"}).with_settings(settings)
    host = described.to_dict()["host"]
    assert (host["delay"], "copy_bandwidth" in host) == ("7ns", False)
    assert described._setup.values["host.delay_by_size"] == ""


def test_paths_count_from_the_file_that_holds_them():
    Path("site/more").mkdir(parents=True)
    Path("site/base.toml").write_text('include = ["more/job.toml", "csd3"]')
    Path("site/more/job.toml").write_text('[job.a]\nsizes = "sizes.txt"')
    Path("site/more/sizes.txt").write_text("64 1")
    Path("mine.toml").write_text('include = ["site/base.toml"]')
    assert lanner.load("mine.toml")._setup.values["job.a.sizes"] == "64:1.0"


def test_another_kind_of_topology_replaces_the_machines_with_its_routing():
    tables = filled({"include": ["leonardo"]} | SWITCH)
    assert (tables["topology"]["hosts"], tables["routing"]["kind"]) == (4, "direct")
    assert tables["host"]["control_first"]


def test_a_rate_for_all_links_wins_over_the_included_rate_of_each_kind():
    links = filled({"include": ["leonardo"], "links": {"bandwidth": "400Gb/s"}})["links"]
    assert (links["global"]["bandwidth"], links["global"]["latency"]) == ("400Gb/s", "214ns")


def test_a_results_experiment_needs_no_included_file():
    described = lanner.Experiment(JOB | {"include": ["csd3"]})
    assert "include" not in described.to_dict()
    assert lanner.Experiment(described.to_dict())._setup.values == described._setup.values


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("leonard", None, 'nor a shipped machine; did you mean "leonardo"'),
        ("gone.toml", None, "gone.toml: cannot be read"),
        ("a.toml", 'include = ["a.toml"]', "includes itself"),
        ("a.toml", "[host", r"a\.toml"),
        ("a.toml", '[host]\ndelai = "1us"', 'include "a.toml": host.delai: unknown key'),
        ("csd3", "", "both a file and a shipped machine"),
    ],
)
def test_a_bad_include_is_refused(name, text, message):
    if text is not None:
        Path(name).write_text(text)
    with pytest.raises(lanner.InputError, match=message):
        filled({"include": [name]} | SWITCH)


@pytest.mark.parametrize("machine", ["csd3", "leonardo"])
def test_a_machine_gives_the_origin_of_each_figure_and_no_warning(machine):
    lines = (MACHINES / f"{machine}.toml").read_text().splitlines()
    keys = [line for line in lines if re.match(r"\w+ = ", line) and "dragonfly_plus" not in line]
    assert [line for line in keys if not re.search("# (measured|fitted|assumed)", line)] == []
    assert lanner.Experiment(JOB | {"include": [machine]})._warnings == []


@pytest.mark.parametrize("included", ['"2KiB"', '["2KiB", "3KiB"]', '{a = "2KiB"}'])
def test_one_class_is_set_beside_the_others_that_are_included(included):
    Path("base.toml").write_text(f'classes = ["a", "b"]\nnic.mtu = {included}')
    for tables, settings in (({"nic": {"mtu": {"b": "1KiB"}}}, {}), ({}, {"nic.mtu.b": "1KiB"})):
        described = lanner.Experiment(JOB | SWITCH | {"include": "base.toml"} | tables)
        assert [*described.with_settings(settings)._setup.per_class("nic.mtu")] == [2048, 1024]


@pytest.mark.parametrize(
    "settings",
    [
        {"topology.kind": "mesh"},
        {"arbiter": {"kind": "two_rate"}},
        {"job.a": {"load": 0.1}},
        {"job": {"c": {"load": 0.1}}, "job.*.load": 0.2},
    ],
)
def test_a_setting_does_the_same_to_an_included_file_as_to_the_file_itself(settings):
    Path("base.toml").write_text(
        'run.duration = "1us"\narbiter = {kind = "two_rate", peak = 0.2}\n'
        'topology = {kind = "torus", shape = [4, 4], hosts_per_switch = 4, trunk = 2}\n'
        'job.a = {pattern = "incast", size = 8}\njob.b = {size = 8}'
    )
    direct = lanner.load("base.toml", settings).to_dict()
    included = lanner.Experiment({"include": "base.toml"}).with_settings(settings).to_dict()
    assert included == direct and [*included["job"]] == [*direct["job"]]


def test_routing_from_a_file_without_a_topology_outlives_another_files_topology():
    Path("ugal.toml").write_text('routing.kind = "ugal"')
    Path("nested.toml").write_text('include = ["csd3", "ugal.toml"]')
    for include in (["csd3", "ugal.toml"], "nested.toml"):
        assert filled({"include": include, "topology": DRAGONFLY})["routing"]["kind"] == "ugal"


def test_a_topology_from_two_files_takes_another_kind_or_is_replaced_whole():
    Path("torus.toml").write_text('topology = {kind = "torus", shape = [4, 4], trunk = 2}')
    Path("shape.toml").write_text("topology.shape = [3, 3]")
    both = ["torus.toml", "shape.toml"]
    mesh = lanner.Experiment(JOB | {"include": "torus.toml"}).with_settings(
        {"topology.kind": "mesh"}
    )
    topology = mesh.with_settings({"include": both}).to_dict()["topology"]
    assert [topology[key] for key in ("kind", "shape", "trunk")] == ["mesh", [3, 3], 2]
    assert filled({"include": both} | SWITCH)["topology"]["kind"] == "single_switch"


def test_a_kind_that_the_experiment_repeats_changes_as_an_included_one_does():
    Path("torus.toml").write_text('topology = {kind = "torus", shape = [4, 4], trunk = 2}')
    tables = {"include": "torus.toml", "topology": {"kind": "torus", "shape": [3, 3]}}
    topology = filled(tables, {"topology.kind": "mesh"})["topology"]
    assert [topology[key] for key in ("kind", "shape", "trunk")] == ["mesh", [3, 3], 2]


def test_routing_that_was_tuned_for_an_included_topology_goes_with_it():
    Path("tuned.toml").write_text('include = "leonardo"\nrouting.threshold = 8')
    assert filled({"include": "tuned.toml"})["routing"]["threshold"] == 8
    assert "threshold" not in filled({"include": "tuned.toml"} | SWITCH)["routing"]


def test_a_file_that_two_others_include_does_not_undo_the_first_ones_changes():
    Path("site.toml").write_text('include = "csd3"\nhost.delay = "2us"')
    Path("work.toml").write_text('include = "csd3"\nseed = 7')
    tables = filled({"include": ["site.toml", "work.toml"]})
    assert (tables["host"]["delay"], tables["seed"]) == ("2us", 7)


@pytest.mark.parametrize(
    ("classes", "weights"),
    [("ab", [9, 2]), ("ba", [2, 9]), ("cab", [1, 9, 2]), ("b", [2]), ("xy", [9, 2])],
)
def test_an_included_list_follows_its_classes_into_another_order(classes, weights):
    Path("qos.toml").write_text('classes = ["a", "b"]\narbiter = {kind = "scfq", weight = [9, 2]}')
    Path("site.toml").write_text('include = "qos.toml"\narbiter.weight = [9, 2]')
    Path("classes.toml").write_text('classes = ["a", "b"]')
    Path("weights.toml").write_text('arbiter = {kind = "scfq", weight = [9, 2]}')
    Path("outer.toml").write_text('classes = ["a", "b"]\ninclude = "weights.toml"')
    for include in ("qos.toml", "site.toml", "outer.toml", ["classes.toml", "weights.toml"]):
        tables = JOB | SWITCH | {"include": include, "classes": [*classes]}
        assert [*lanner.Experiment(tables)._setup.per_class("arbiter.weight")] == weights


def test_files_that_list_no_classes_are_merged_by_those_of_the_experiment():
    Path("all.toml").write_text('nic.mtu = "2KiB"')
    Path("one.toml").write_text('nic.mtu.b = "1KiB"')
    tables = {"classes": ["a", "b"], "include": ["all.toml", "one.toml"]} | SWITCH
    assert filled(tables)["nic"]["mtu"] == {"a": "2KiB", "b": "1KiB"}


@pytest.mark.parametrize("steps", [[[0, 1]], [[1, 0]], [[0], [1]], [[1], [0]]], ids=str)
def test_every_job_means_those_of_the_include_that_is_set(steps):
    Path("old.toml").write_text("job.a.load = 0.1")
    Path("new.toml").write_text("job.b.load = 0.1\njob.c.load = 0.1")
    settings = [("include", "new.toml"), ("job.*.load", 0.6)]
    experiment = lanner.Experiment({"include": "old.toml", "run": {"duration": "1us"}} | SWITCH)
    for step in steps:
        experiment = experiment.with_settings(dict(settings[n] for n in step))
    jobs = experiment.to_dict()["job"]
    assert {name: job["load"] for name, job in jobs.items()} == {"b": 0.6, "c": 0.6}


def test_a_search_does_not_see_edits_of_its_files():
    def write(bandwidth="100Gb/s", edges="a b"):
        Path("net.toml").write_text(f'links.local.bandwidth = "{bandwidth}"')
        Path("net.edges").write_text(edges)

    tables = {
        "include": "net.toml",
        "run": {"duration": "20us"},
        "topology": {"kind": "graph", "path": "net.edges", "hosts_per_switch": 4},
        "job": {"a": {"message": "256B"}},
    }
    write()
    undisturbed = lanner.saturation(tables, "a").runs
    edited = lanner.saturation(tables, "a", on_progress=lambda *_: write("10Gb/s", "a b\nb c"))
    assert len(undisturbed) > 1 and edited.runs.equals(undisturbed)
    assert not lanner.saturation(tables, "a").runs.equals(undisturbed)


def test_each_variant_reads_a_file_afresh_that_its_experiment_does_not_name():
    base = lanner.Experiment(JOB | SWITCH)
    for delay in ("1ns", "2ns"):
        Path("site.toml").write_text(f'host.delay = "{delay}"')
        assert base.with_settings({"include": "site.toml"}).to_dict()["host"]["delay"] == delay
        runs = lanner.sweep(base, {"include": ["site.toml"]}, metrics=["jobs.a.one_way_ns"])
        alone = lanner.run(JOB | SWITCH | {"host": {"delay": delay}})
        assert runs.metrics["mean"].item() == alone.jobs.at["a", "one_way_ns"]


def test_an_include_that_is_replaced_need_not_exist():
    Path("main.toml").write_text('include = "gone.toml"\njob.a.kind = "ping_pong"')
    assert lanner.load("main.toml", {"include": "csd3"}).to_dict()["topology"]
