"""The key `include`, and the machines that Lanner ships."""

import re
from pathlib import Path

import pytest

import lanner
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
