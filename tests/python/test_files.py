"""A user's files are safe, and a run leaves nothing of its own behind."""

import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import lanner
from helpers import CASE_FILES, EXAMPLES, ROOT, command, experiment, simulate
from lanner._launch import memory

INCAST = EXAMPLES / "incast.toml"
LANNER = [sys.executable, "-m", "lanner"]
HUGE = ["--set", 'topology={kind="fat_tree", arity=32, levels=4}']


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["run", INCAST], "jobs.csv"),
        (["run", INCAST], "report.html"),
        (["run", INCAST], "summary.json"),
        (["sweep", INCAST, "--vary", "job.mpi.load=0.1"], "curves.png"),
        (["reproduce", "mediaworm"], "claims.json"),
    ],
)
def test_a_users_file_is_not_replaced(arguments, name):
    Path(name).write_text("job,class\nmine,1\n")
    done = command(*arguments, "--out", ".")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"would replace {name}" in done.stderr
    assert [(p.name, p.read_text()) for p in Path().iterdir()] == [(name, "job,class\nmine,1\n")]


def test_nor_is_one_among_results_or_one_that_appears_during_the_run():
    result = simulate(out="out")
    Path("out/jobs.csv").write_text("mine")
    with pytest.raises(lanner.InputError, match=r"jobs\.csv.*they are in") as refusal:
        result.save("out")
    assert Path("out/jobs.csv").read_text() == "mine"
    assert lanner.read_result(str(refusal.value).split()[-2]).summary == result.summary


def test_a_users_file_under_a_name_that_the_first_release_left_free_stops_nothing():
    Path("out").mkdir()
    names = ["links.csv", "undelivered.csv", "hops.json", "metrics.csv", "curves.pdf"]
    for name in names:
        Path("out", name).write_text("mine")
    for _ in range(2):
        lanner.sweep(experiment(), {"job.a.load": [0.1]}, out="out")
        result = simulate({"run.monitor": True}, out="out")
    assert {Path("out", name).read_text() for name in names} == {"mine"}
    assert {path.name.removeprefix("made-way-") for path in Path("out").glob("made-*")} == {*names}
    assert len(lanner.read_result("out").links) == len(result.links) > 0


def test_tables_that_made_way_stay_those_of_their_run_whatever_becomes_of_the_users_file():
    def links_in(folder):
        return len(lanner.read_result(folder).links)

    mine = Path("out/links.csv")
    mine.parent.mkdir()
    mine.write_text("mine")
    watched = len(simulate({"run.monitor": True}, out="out").links)
    mine.unlink()
    assert links_in("out") == watched > 0
    simulate(out="out")
    mine.write_text("mine")
    assert links_in("out") == 0
    simulate({"run.monitor": True}, out="out")
    assert lanner.run(CASE_FILES / "site" / "torus.toml", out="out").status == "deadlock"
    assert (links_in("out/previous"), links_in("out"), mine.read_text()) == (watched, 0, "mine")


def test_nor_is_it_read_as_a_table_of_that_release():
    shutil.copytree(ROOT / "tests" / "python" / "stored" / "format-1", "out")
    Path("out/links.csv").write_text("from,to\n1,2\n")
    with pytest.warns(UserWarning, match=r"links\.csv: is left out"):
        assert lanner.read_result("out").links.empty
    Path("out/made-way-links.csv").write_text("from,to\n1,2\n")
    with pytest.warns(UserWarning, match=r"links\.csv: is left out"):
        assert lanner.read_result("out").links.empty


def test_a_users_copy_of_a_table_is_neither_replaced_nor_read():
    simulate({"run.monitor": True}, out="out")
    copy = Path(shutil.copy("out/links.csv", "out/lanner-links.csv"))
    before = copy.read_text()
    result = simulate({"run.monitor": True, "job.a.load": 0.1}, out="out")
    assert lanner.read_result("out").links["packets"].equals(result.links["packets"])
    assert copy.read_text() == before != Path("out/links.csv").read_text()


def test_a_users_file_is_left_alone_even_under_the_name_of_one_that_made_way():
    Path("out").mkdir()
    mine = [Path("out/made-way-links.csv"), Path("out/made-way-curves.pdf")]
    for path in mine:
        path.write_text("mine")
    result = simulate({"run.monitor": True}, out="out")
    assert len(lanner.read_result("out").links) == len(result.links) > 0
    lanner.sweep(experiment(), {"job.a.load": [0.1]}, out="out")
    assert {path.read_text() for path in mine} == {"mine"}


def test_a_users_export_does_not_displace_a_table_that_made_way():
    result = simulate({"run.monitor": True})
    Path("out").mkdir()
    result.links.to_csv("out/links.csv")
    result.save("out")
    result.links.head(1).to_csv("out/links.csv", index=False)
    result.save("out")
    assert len(lanner.read_result("out").links) == len(result.links) > 1
    assert len(Path("out/links.csv").read_text().splitlines()) == 2


def test_the_command_names_the_files_that_made_way():
    Path("out").mkdir()
    for name in ("hops.csv", "made-way-notes.txt", "paper.pdf", "made-way-paper.pdf"):
        Path("out", name).write_text("mine")
    printed = command("run", INCAST, "--out", "out").stdout
    assert printed.endswith("wrote made-way-hops.csv.\nResults are in out\n")


def test_previous_results_hold_no_table_of_an_older_run():
    stuck = lanner.run(CASE_FILES / "site" / "torus.toml")
    simulate({"run.monitor": True}, out="out")
    stuck.save("out")
    simulate({"run.monitor": True, "job.a.load": 0.1}, out="out")
    Path("out/links.csv").unlink()
    stuck.save("out")
    assert lanner.read_result("out/previous").links.empty


def test_results_of_any_release_are_replaced():
    shutil.copytree(ROOT / "tests" / "python" / "stored" / "format-1", "out")
    lanner.read_result("out").save("out")
    Path("out/notes.txt").write_text("mine")
    for _ in range(2):
        assert simulate(out="out").summary == lanner.read_result("out").summary
        lanner.sweep(experiment(), {"job.a.load": [0.1]}, out="out")
    assert Path("out/notes.txt").read_text() == "mine"


def test_the_home_folder_can_be_named_in_every_path(monkeypatch, tmp_path):
    home = tmp_path / "home"
    shutil.copytree(EXAMPLES, home)
    shutil.copytree(ROOT / "traces" / "tour-6", home / "tour")
    monkeypatch.setenv("HOME", str(home))
    lanner.run("~/incast.toml", out="~/one").save("~/two")
    assert lanner.read_result("~/one").summary == lanner.read_result("~/two").summary
    lanner.sweep("~/site/cluster.toml", {"run.duration": ["1us"]}, out="~/three")
    lanner.explain("~/site/after.conf")
    lanner.trace_info("~/tour").plot("~/four.png")
    assert command("run", "~/incast.toml", "--out=~/five").returncode == 0
    assert all((home / name).exists() for name in ("three", "four.png", "five"))
    assert not Path("~").exists()


def test_the_next_run_clears_what_a_killed_one_left_but_not_what_a_live_one_uses():
    endless = [*LANNER, "run", INCAST, "--set", "run.duration=100s", "--out", "out"]
    with subprocess.Popen(endless) as running:
        try:
            while not list(Path("out").glob(".lanner-*/manifest.json")):
                assert running.poll() is None
                time.sleep(0.05)
            simulate(out="out")
            assert len(list(Path("out").glob(".lanner-*/netlist"))) == 1
        finally:
            running.kill()
    Path("out/.lanner-settings").mkdir()
    simulate(out="out")
    assert [path.name for path in Path("out").glob(".*")] == [".lanner-settings"]


@pytest.mark.parametrize("action", [["run"], ["sweep", "--vary", "job.mpi.load=0.1"]])
def test_a_network_beyond_ulimit_is_refused_at_once(action):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)

    line = [*LANNER, *action, INCAST, *HUGE]
    done = subprocess.run(line, preexec_fn=limit, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert "ulimit -v allows 3.0" in done.stderr


@pytest.mark.parametrize(
    ("line", "limited"),
    [
        ("0::/slurm/job/step", "slurm/job/memory.max"),
        ("7:cpu,memory:/slurm/job/step", "memory/slurm/job/memory.limit_in_bytes"),
    ],
)
def test_a_network_beyond_the_cgroups_limit_is_refused(line, limited, monkeypatch):
    for path, text in (("own", line), (limited, "100000000"), ("slurm/job/step/memory.max", "max")):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text + "\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", Path("own"))
    monkeypatch.setattr(memory, "_CGROUP_ROOT", Path())
    with pytest.raises(lanner.InputError, match=r"cgroup .* allows 0\.1"):
        simulate({"topology": {"kind": "fat_tree", "arity": 32, "levels": 3}})
    assert simulate().status == "ok"


@pytest.mark.sst
def test_a_folder_whose_name_sst_cannot_take_is_refused():
    with pytest.raises(lanner.InputError, match="SST takes only paths in UTF-8"):
        simulate({}, engine="sst", out="caf\udce9")
