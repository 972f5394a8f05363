import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from unittest import mock

import lanner
from lanner._base.units import parse
from lanner._launch.sst_install import mpi_launcher
from lanner._results.files import OPTIONAL_TABLES

ROOT = Path(__file__).absolute().parents[2]
BUILD = ROOT / "build" / "check"
EXAMPLES = ROOT / "examples"
SITE = ROOT / "tests" / "python" / "site"
CASE_FILES = ROOT / "tests" / "python" / "cases"
EXPERIMENTS = ROOT / "tests" / "python" / "experiments"
# Other people's traces, fabric dumps and measurements, and the experiments that read them.
SHARED = ROOT.parent / "shared"

# For longer searches. Without a number of cases, each random test has its own.
CASES = int(os.environ.get("LANNER_EXAMPLES", "0"))
SEED = os.environ.get("LANNER_SEED", "0")

# One flit takes 1 ns.
ONE_SWITCH = {
    "run": {"warmup": "2us", "duration": "40us"},
    "topology": {"kind": "single_switch", "hosts": 8},
    "links": {"bandwidth": "64GB/s", "latency": "10ns"},
    "switch": {"latency": "20ns"},
    "job": {"a": {"message": "64B"}},
}
TREE = {"kind": "fat_tree", "arity": 2, "levels": 3}
LINE = {"kind": "mesh", "shape": [2], "hosts_per_switch": 1}
DRAGONFLY = {
    "kind": "dragonfly",
    "hosts_per_switch": 2,
    "switches_per_group": 4,
    "global_links_per_switch": 2,
}
DRAGONFLY_PLUS = {
    "kind": "dragonfly_plus",
    "leaves_per_group": 2,
    "spines_per_group": 2,
    "hosts_per_leaf": 2,
    "global_links_per_spine": 2,
}


def experiment(settings=None, base=ONE_SWITCH):
    return lanner.Experiment(base).with_settings(settings or {})


def simulate(settings=None, **options):
    return lanner.run(experiment(settings), **options)


def warnings_of(result):
    return " ".join(result.summary["warnings"])


def run_case(name, settings=None):
    return lanner.run(lanner.load(CASE_FILES / f"{name}.toml", settings))


def flood(source, target, flits=1, **more):
    job = {"hosts": source, "targets": target, "message": f"{64 * flits}B"}
    return job | {"load": 1, "arrivals": "constant"} | more


def once(source, target, flits, start=0, **more):
    """A message of under 100 flits is created exactly `start` nanoseconds into the run."""
    return flood(source, target, flits, messages=1, load=100, start=f"{start}ns", **more)


def simulate_jobs(settings, *jobs):
    return simulate(settings | {"job": {f"j{number}": job for number, job in enumerate(jobs)}})


def finish_times(settings, *jobs):
    return simulate_jobs({"run": {}} | settings, *jobs).jobs["finish_ns"].to_list()


def rates(settings, *jobs):
    run = {"warmup": "4us", "duration": "5us", "bin": "1us"}
    return simulate_jobs({"run": run} | settings, *jobs).jobs["accepted"].to_list()


def run_shuffled(described):
    engine = os.environ.get("LANNER_SHUFFLED_ENGINE", str(BUILD / "shuffled-engine"))
    with mock.patch.dict(os.environ, LANNER_ENGINE=engine):
        return lanner.run(described)


def assert_same(one, other):
    assert one.summary | {"engine": ""} == other.summary | {"engine": ""}
    for table in ("ports", "timeline", "latency", "ranks", *OPTIONAL_TABLES):
        assert getattr(one, table).equals(getattr(other, table)), table


def command(*arguments, timeout=120):
    line = [sys.executable, "-m", "lanner", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=timeout)


def sst(script, *arguments, ranks=1, options=(), fails=False):
    """What the script prints."""
    line = ["sst", *options, str(script), "--", *map(str, arguments)]
    if ranks > 1:
        line = [*mpi_launcher(), "-n", str(ranks), *line]
    done = subprocess.run(
        line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120
    )
    assert (done.returncode != 0) == fails, done.stdout[-3000:]
    return done.stdout


def as_pasted(path):
    """Copies of a file as terminals, mail and Windows leave it."""
    text = path.read_text()
    indented = textwrap.indent(text.replace("\t", "    "), "   ")
    for data in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        f"From: <admin@example.invalid>\n\ufeff{text}".encode(),
        ("\x1b[1m" + text.replace(" - ", " \u2013 ").replace("'", "\u2019")).encode(),
        f"[root@t\u00eate ~]# cat it\n{indented}[root@t\u00eate ~]# ".encode(),
        textwrap.indent(text, "> ").replace("> ", ">\u00a0").encode(),
    ):
        Path("pasted").write_bytes(data)
        yield Path("pasted").absolute()


def simulated_ns(output):
    return float(parse(re.search(r"simulated time: (.*)", output)[1], "time")) / 1000
