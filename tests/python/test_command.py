"""The command, its files, and runs that get stuck or are interrupted."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import lanner
from helpers import EXAMPLES, ROOT, command, simulate
from lanner._launch.process import usable_cores
from lanner._launch.sst_install import mpi_launcher

INCAST = EXAMPLES / "incast.toml"
DEADLOCK = [
    EXAMPLES / "dragonfly.toml",
    *("--set", "routing.avoid_deadlock=false", "--set", "job.traffic.load=1"),
    *("--set", "switch.input_buffer=128B", "--set", "switch.output_buffer=128B"),
]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_equal_runs_give_equal_files():
    first, _ = (command("run", INCAST, "--out", out) for out in ("one", "two"))
    assert first.returncode == 0
    assert "checkpoint" in first.stdout
    assert contents("one") == contents("two")
    assert {"summary.json", "classes.csv", "jobs.csv", "ports.csv", "timeline.csv"} <= {
        *contents("one")
    }


def test_a_stored_result_opens_whole_and_names_stay_text():
    names = ["=1+1", "NA", "007", 'a,"b"', "[red]ü"]
    result = simulate({"job": {name: {"load": 0.1} for name in names}}, out="out")
    stored = lanner.read_result("out")
    assert stored.summary == result.summary
    assert stored.jobs.index.to_list() == names
    for table in ("ports", "timeline", "latency"):
        assert_frame_equal(getattr(stored, table), getattr(result, table), rtol=1e-12)
    assert "\n=" not in Path("out/jobs.csv").read_text()


def test_files_of_format_1_still_open_and_run():
    stored = lanner.read_result(Path(__file__).with_name("stored") / "format-1")
    assert (len(stored.ports), len(stored.timeline), len(stored.ranks)) == (4, 4, 2)
    for source in (
        Path(__file__).with_name("stored") / "format-1.toml",
        stored.summary["experiment"],
    ):
        assert lanner.run(source).fingerprint == stored.fingerprint


def test_the_tables_add_up():
    result = simulate({"run.warmup": "0ns", "job.b": {"load": 0.2, "message": "9KiB"}})
    assert result.timeline.groupby("job")["bytes"].sum().equals(result.jobs["bytes"])
    assert result.latency.groupby("job")["messages"].sum().equals(result.jobs["messages"])
    assert result.classes["bytes"].sum() == result.jobs["bytes"].sum()


@pytest.mark.parametrize(
    "engine", [[], pytest.param(["--engine", "sst", "--ranks", "2"], marks=pytest.mark.sst)]
)
def test_a_deadlock_names_its_cycle_and_keeps_earlier_results(engine):
    command("run", INCAST, "--out", "out")
    good = contents("out")
    done = command("run", *DEADLOCK, *engine, "--out", "out")
    assert done.returncode == 3
    cycle = [line for line in done.stderr.splitlines() if " port " in line and " lane 0" in line]
    assert len(cycle) >= 8
    assert json.loads(Path("out/summary.json").read_text())["status"] == "deadlock"
    assert contents("out/previous") == good


def test_a_starved_finite_job_is_a_stall():
    flow = {"hosts": "0", "pattern": "fixed", "targets": "1", "load": 1}
    result = simulate(
        {
            "run": {"stall_timeout": "20us"},
            "classes": ["first", "last"],
            "arbiter.kind": "strict_priority",
            "job": {"hog": flow, "late": flow | {"class": "last", "messages": 1, "start": "1us"}},
        }
    )
    assert result.status == "stalled"
    assert '"late"' in result.summary["diagnosis"][1]
    assert "host 0 lane 1" in result.summary["diagnosis"][2]


def processes_working_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if str((process / "cwd").readlink()).startswith(str(folder)):
                found.append(process.name)
    return found


@pytest.mark.parametrize(
    ("engine", "children"),
    [([], 1), pytest.param(["--engine", "sst", "--ranks", "2"], 3, marks=pytest.mark.sst)],
)
def test_ctrl_c_ends_all_children_and_damages_nothing(tmp_path, engine, children):
    out = tmp_path / "out"
    command("run", INCAST, "--out", out)
    good = contents(out)
    endless = [sys.executable, "-m", "lanner", "run", INCAST, "--set", "run.duration=100s"]
    with subprocess.Popen(
        [*endless, *engine, "--out", out],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        while len(processes_working_in(out)) < children:
            assert running.poll() is None
            time.sleep(0.05)
        running.send_signal(signal.SIGINT)
        assert running.wait(30) == 130
        assert running.stderr.read() == "lanner: interrupted\n"
    assert processes_working_in(out) == []
    assert contents(out) == good


def test_the_engine_stays_in_the_session_in_which_nice_applies(tmp_path):
    sessions = set()

    def note_sessions(_):
        sessions.update(os.getsid(int(process)) for process in processes_working_in(tmp_path))
        raise KeyboardInterrupt

    endless = lanner.load(INCAST).with_settings({"run.duration": "100s"})
    with pytest.raises(KeyboardInterrupt):
        lanner.run(endless, out=tmp_path / "out", on_progress=note_sessions)
    assert sessions == {os.getsid(0)}


def test_models_lists_a_models_parameters():
    assert "high_limit" in command("models", "vlarb").stdout
    assert "dtable" in lanner.models()["model"].to_list()


def test_the_reference_page_is_current():
    page = (ROOT / "docs" / "reference.md").read_text()
    assert page == command("models", "--markdown").stdout, "run lanner models --markdown"


def test_doctor_and_run_say_so_when_sst_is_missing(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert lanner.doctor()["found"].to_dict().items() >= {"engine": True, "SST": False}.items()
    with pytest.raises(lanner.InputError, match="sst is not on the PATH"):
        simulate(engine="sst")


@pytest.mark.sst
def test_doctor_finds_sst():
    assert lanner.doctor().loc[["SST", "Merlin", "element library"], "found"].all()


@pytest.mark.sst
def test_ranks_yield_only_if_they_outnumber_the_cores(monkeypatch):
    monkeypatch.delenv("LANNER_MPIRUN", raising=False)
    if "--oversubscribe" not in (mpi_launcher() or []):
        pytest.skip("the launcher is not Open MPI's")
    assert "mpi_yield_when_idle" not in mpi_launcher(usable_cores())
    assert "mpi_yield_when_idle" in mpi_launcher(usable_cores() + 1)
