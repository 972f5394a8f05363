"""Sweeps, reports and the study."""

import shutil
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import lanner
from helpers import EXAMPLES, ROOT, command, experiment, flood, simulate
from lanner._config.experiment import Draft
from lanner._config.overrides import parse_values
from lanner._report.curves import curves
from lanner._report.labels import legend_labels, with_short_labels
from lanner._report.style import new_figure
from lanner._report.swept_axis import SweptAxis
from lanner._tools.grid import Grid

SHORT = {"run.duration": "10us", "switch.speedup": 1}


def test_means_intervals_and_saturation():
    result = lanner.sweep(experiment(SHORT), {"job.a.load": [0.3, 0.9]}, seeds=3)
    runs = result.runs.query("scope == 'job' and `job.a.load` == 0.3")
    assert runs["seed"].to_list() == [1, 2, 3]
    assert (
        runs["fingerprint"].iloc[1] == simulate(SHORT | {"job.a.load": 0.3, "seed": 2}).fingerprint
    )
    means = result.summary.query("scope == 'job'")
    assert means["saturated"].to_list() == [False, True]
    assert means["accepted_ci95"].iloc[0] == approx(
        4.303 * runs["accepted"].std() / 3**0.5, rel=1e-3
    )


def test_only_changed_points_run_again():
    def already_done(settings, loads):
        counts = []
        lanner.sweep(
            experiment(SHORT | settings),
            {"job.a.load": loads},
            out="out",
            on_progress=lambda done, _: counts.append(done),
        )
        return counts[0]

    assert already_done({}, [0.1, 0.2]) == 0
    assert already_done({"switch.flit": "64B"}, [0.1, 0.2, 0.3]) == 2
    assert already_done({"switch.flit": "32B"}, [0.1, 0.2]) == 0


@pytest.mark.parametrize("file", ["jacobi-0003.bin", "another.meta"])
def test_a_trace_that_changes_during_a_sweep_gets_a_warning(file):
    shutil.copytree(ROOT / "traces/jacobi-8", "trace")
    replay = experiment({"run": {}, "job.a": {"kind": "trace", "path": "trace"}})

    def warnings(touched_after):
        def touch(done, _):
            if done == touched_after:
                Path("trace", file).touch()

        return lanner.sweep(replay, {"switch.speedup": [1, 2]}, on_progress=touch).warnings

    assert warnings(touched_after=None) == []
    (warning,) = warnings(touched_after=0)
    assert "trace: has changed since it was first read" in warning


def test_a_killed_sweep_resumes_and_loses_no_finished_point():
    arguments = ["sweep", EXAMPLES / "incast.toml", "--set", "run.duration=20ms", "--seeds", "4"]
    arguments += [
        "--vary",
        "arbiter.kind=vlarb,round_robin",
        "--vary",
        "job.mpi.load=0.1,0.2",
        "--out",
    ]
    with subprocess.Popen([sys.executable, "-m", "lanner", *arguments, "out"]) as running:
        while len(list(Path("out/runs").glob("*.json"))) < 2:
            assert running.poll() is None
            time.sleep(0.01)
        running.kill()
    finished = {path: path.stat().st_mtime_ns for path in Path("out/runs").glob("*.json")}
    assert len(finished) < 16
    assert command(*arguments, "out").returncode == command(*arguments, "whole").returncode == 0
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert Path("out/sweep.csv").read_text() == Path("whole/sweep.csv").read_text()
    assert len(pd.read_csv("out/sweep.csv")) == 16 * 4


def test_a_bad_point_is_refused_before_any_runs(tmp_path):
    with pytest.raises(lanner.InputError, match="input_buffer"):
        lanner.sweep(experiment(), {"switch.input_buffer": ["4KiB", "1B"]}, out="out")
    with pytest.raises(lanner.InputError, match=r"run\.duration"):
        lanner.sweep(experiment(), {"run.duration": parse_values("2020-01-01")}, out="out")
    assert list(tmp_path.iterdir()) == []


def test_keys_may_move_together_and_values_may_be_anything():
    vary = {
        "switch.input_buffer+switch.output_buffer": ["1KiB", "4KiB"],
        "arbiter": [{}, {"kind": "scfq"}],
    }
    assert len(lanner.sweep(experiment(SHORT), vary, out="out").summary) == 2 * 4
    assert parse_values('1, 2KiB,[3,4],{a="x,y"},"0,1",') == [
        1,
        "2KiB",
        [3, 4],
        {"a": "x,y"},
        "0,1",
    ]


class Markup(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.links = [], [], []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text.append(data)


@pytest.mark.parametrize("name", ["<script>x</script>", "_$\\frac$ 日本"])
def test_the_report_is_self_contained_and_names_stay_text(name):
    simulate({"job": {name: {}}}, out="out")
    page = Markup("out/report.html")
    assert page.tags.count("svg") == 4
    assert "script" not in page.tags
    assert all(link.startswith("#") for link in page.links)
    assert page.text.count(name) == 4


@pytest.mark.parametrize(
    "settings",
    [
        {"job.a.load": 0},
        {"job": {f"j{n}": {"load": 0.02} for n in range(20)}, "classes": ["used", "unused"]},
    ],
)
def test_a_report_copes_with_no_traffic_and_with_many_jobs(settings):
    simulate(settings, out="out")
    assert "Throughput over time" in Markup("out/report.html").text


def test_a_sweep_checks_its_points_and_not_the_unvaried_file():
    Path("e.toml").write_text('run.duration = "9us"\ntopology.kind = "single_switch"\n[job.a]\n')
    assert command("sweep", "e.toml", "--vary", "topology.hosts=2,4").returncode == 0
    assert len(lanner.sweep("e.toml", {"topology.hosts": [2, 4]}).runs) == 4


def test_means_say_which_seeds_gave_them_and_flag_any_that_starved():
    hog = {"class": "hi", "hosts": "0", "targets": "2-3", "pattern": "connections", "load": 1}
    low = {"class": "lo", "hosts": "1", "targets": "2", "messages": 1, "start": "1us"}
    # Each seed aims the hog at one of two hosts.
    jobs = {"hog": hog | {"connections": 1}, "low": low}
    described = experiment({"classes": ["hi", "lo"], "run.warmup": "0us", "job": jobs})
    result = lanner.sweep(described, {"arbiter.kind": ["strict_priority"]}, seeds=6, out="out")
    starved = result.runs.query("name == 'low'")["starved"].sum()
    means = result.summary.set_index("name").loc["low"]
    assert 0 < starved == means["starved_seeds"] < 6
    assert means["starved"]
    assert means["finish_ns_seeds"] == means["latency_mean_ns_seeds"] == 6 - starved
    assert means["latency_bound_mean_ns"] > 10 * means["latency_mean_ns"]
    page = Path("out/report.html").read_text()
    for text in (f"starved in {starved} of 6", f"({6 - starved} of 6 seeds)", "≥", "unfinished"):
        assert text in page
    assert "run.duration ended the run" in page and "&quot;connections&quot;: 1" in page


def test_ranges_are_exact_and_keep_their_units():
    assert parse_values("0.1..0.3:0.1,1..3") == [0.1, 0.2, 0.3, 1, 2, 3]
    assert parse_values("512B..2KiB:x2") == ["512B", "1024B", "2048B"]
    assert parse_values("1us..2us:500ns") == ["1us", "1.5us", "2us"]
    assert parse_values("../a.conf,0-7,0:255") == ["../a.conf", "0-7", "0:255"]
    for text in ("0.1..0.9", "3..1", "0..8:x2", "1..4:0", "1us..2KiB:x2"):
        with pytest.raises(lanner.InputError, match="--vary"):
            parse_values(text)


def test_paired_keys_step_together_and_metrics_are_the_summarys():
    vary = {("job.a.load", "links.latency"): [(0.01, "10ns"), (0.02, "50ns")]}
    result = lanner.sweep(experiment(SHORT), vary, metrics=["jobs.a.latency_ns.min"], out="out")
    assert result.metrics["mean"].to_list() == [41, 121]
    report = Path("out/report.html").read_text()
    assert "lowest at job.a.load = 0.01, links.latency = 10ns: 41 ns. That is from one" in report
    assert "Offered load of job a (share of link rate)" in Path("out/curves.svg").read_text()
    assert Path("out/curves.pdf").read_bytes().startswith(b"%PDF")


def test_series_have_markers_of_their_own_and_only_numbers_are_joined():
    tables = [{"kind": "dtable", "table": [["default", weight]] * 9} for weight in (1, 2)]
    vary = {"arbiter": tables, "switch.input_buffer": ["8KiB", "1KiB"]}
    means = lanner.sweep(experiment({"run.duration": "1us"}), vary).summary
    means = with_short_labels(means.query("scope == 'class'"), list(vary))[0]
    for x, series, style, ticks in (
        (*vary, "None", ["dtable #1", "dtable #2"]),
        (*reversed(vary), "-", ["1KiB", "8KiB"]),
    ):
        axes = curves({"": means}, x, series).axes[1]
        lines = [each.lines[0] for each in axes.containers]
        assert [(line.get_marker(), line.get_linestyle()) for line in lines] == [
            ("o", style),
            ("s", style),
        ]
        assert [label.get_text() for label in axes.get_xticklabels()] == ticks


@pytest.mark.parametrize(
    ("values", "labels", "spelt_out"),
    [
        ('{kind="scfq"},{}', ["scfq", "defaults"], 0),
        (
            '{kind="vlarb",low="0:1",high_limit=1},{kind="vlarb",low="0:1"}',
            ["vlarb high_limit=1", "vlarb"],
            2,
        ),
        (f"{'deep/' * 9}a.conf,b.conf", ["a.conf", "b.conf"], 1),
        (f"[1,2],{[1] * 20}", ["[1, 2]", "#2"], 1),
    ],
)
def test_long_values_get_short_labels_and_a_key_in_toml(values, labels, spelt_out):
    points = Grid({"arbiter": parse_values(values)}).points(Draft({}))
    table, legend = with_short_labels(pd.DataFrame(each.labels for each in points), ["arbiter"])
    assert table["arbiter"].to_list() == labels
    assert len(legend) == spelt_out
    assert all(
        parse_values(line.partition(" is ")[2])[0] in parse_values(values) for line in legend
    )


def test_eight_fifo_ports_saturate_at_karols_load():
    fifo = experiment({"switch.speedup": 1, "job.a.include_self": True})
    result = lanner.saturation(fifo, "a")
    assert result.loads["saturation_load"][0] == approx(0.618, abs=0.008)
    assert not result.warnings


def test_a_saturation_load_is_not_made_up():
    alone = experiment({"job.a": flood("0", "1"), "run.duration": "5us"})
    assert "keeps up at the full rate" in lanner.saturation(alone, "a").answer
    brief = experiment({"switch.speedup": 1, "run": {"duration": "60ns"}})
    assert any("too short" in text for text in lanner.saturation(brief, "a").warnings)
    for limit in ({"messages": 9}, {"period": "5us", "messages_per_period": 9}):
        with pytest.raises(lanner.InputError, match="no steady load"):
            lanner.saturation(experiment({"job.a": limit}), "a")


def test_a_job_saturates_with_the_worst_placed_of_its_copies():
    # The second copy has two hosts on each leaf, and two thirds of their traffic cross one link.
    tree = {"topology": {"kind": "clos", "down": [6, 2], "up": [1]}}
    found = lanner.saturation(experiment(tree | {"job.a": {"size": 4, "copies": 3}}), "a")
    assert found.loads["saturation_load"][0] == approx(3 / 4, abs=0.02)


def test_a_hot_spot_whose_overload_hides_in_the_buffers_gets_a_warning():
    job = {"pattern": "hot_region", "hot_share": 0.02, "hot_size": 1 / 32, "message": "1KiB"}
    tables = {"run": {"duration": "60us"}, "topology": {"kind": "single_switch", "hosts": 32}}
    found = lanner.saturation(lanner.Experiment(tables | {"job": {"a": job}}), "a")
    assert found.loads["saturation_load"][0] > 1.05 / (31 * 0.02 + 0.98)
    assert any("too short" in each for each in found.warnings)


def test_a_table_of_metrics_tells_starvation_from_saturation():
    jobs = {name: flood(str(host), "7") | {"class": name} for host, name in enumerate("pq")}
    both = experiment({"classes": ["p", "q"], "job": jobs, "run.duration": "10us"})
    vary = {"arbiter.kind": ["round_robin", "strict_priority"]}
    table = lanner.sweep(both, vary, metrics=["classes.q.accepted"]).metrics
    assert table[["saturated", "starved"]].to_numpy().tolist() == [[True, False], [True, True]]


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([0.1, 0.3, 0.36, 1.0], ["0.1", "0.3", "1.0"]),
        ([f"{n}ns" for n in range(1, 10)], [f"{n}ns" for n in range(1, 10)]),
        ([f"{n}ns" for n in range(1, 12)], [f"{n}ns" for n in range(1, 12, 2)]),
    ],
)
def test_an_axis_leaves_out_the_labels_that_would_collide(values, labels):
    axes = new_figure(4, 3).subplots()
    SweptAxis("load", pd.Series(values), 1).label(axes)
    assert [label.get_text() for label in axes.get_xticklabels()] == labels


def test_a_legend_keeps_the_values_that_tell_its_curves_apart():
    keys = ["job.traffic.arrivals", "job.traffic.message"]
    table = pd.DataFrame([["poisson", "256B"], ["poisson", "4KiB"]], columns=keys)
    assert legend_labels(table, keys)[1] == "arrivals = poisson, message = 4KiB"
    buffers = pd.DataFrame({"switch.input_buffer": ["16KiB"], "switch.output_buffer": ["32KiB"]})
    assert legend_labels(buffers, [*buffers]) == ["input_buffer = 16KiB,\noutput_buffer = 32KiB"]
    assert legend_labels(table, keys[1:])[1] == "job.traffic.message = 4KiB"


def test_a_small_saturation_load_is_found_as_closely_as_a_large_one():
    tables = {"topology.hosts": 256, "job.a.pattern": "incast", "job.a.arrivals": "constant"}
    found = lanner.saturation(experiment(tables), "a")
    assert found.loads["saturation_load"][0] == approx(1 / 255, rel=0.03)
    assert "0.0039" in found.answer or "0.0040" in found.answer
