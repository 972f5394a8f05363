"""Merlin's test scripts and Ember's QoS tests through `lanner swap`, beside their reference times.

They need the sources of SST's elements. The polar networks need sympy and networkx in SST's Python.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lanner._base.units import parse
from lanner._launch.sst_install import output_of

REFUSED = "dragon_128_platform_test_cm"


class Script(NamedTuple):
    name: str
    folder: Path
    line: list[str]
    reference: Path
    """What it prints on hr_router."""


def tests_of(element: str) -> Path:
    folder = output_of("sst-config", "SST_ELEMENT_TESTS", element).strip()
    if not folder or not Path(folder).is_dir():
        sys.exit(f"SST does not know the tests of {element}; keep the sources of its elements.")
    return Path(folder)


def scripts() -> Iterator[Script]:
    merlin = tests_of("merlin")
    for reference in sorted(merlin.glob("refFiles/test_merlin_*.out")):
        name = reference.stem.removeprefix("test_merlin_")
        if name != REFUSED:
            yield Script(name, merlin, [f"{name}.py"], reference)
    ember = tests_of("ember")
    for launcher in sorted(ember.glob("qos-*.sh")):
        lines = launcher.read_text().replace("$LOADFILE", "qos.load")
        options = re.findall(r"^--(?!model-options)\S+", lines, re.M)
        line = [str(ember.parent / "test" / "emberLoad.py"), "--", *options]
        yield Script(launcher.stem, ember, line, ember / "refFiles" / f"test_{launcher.stem}.out")


def microseconds(output: str) -> float:
    return float(parse(re.findall(r"simulated time: (.*)", output)[-1], "time") or 0) / 10**6


def finished(output: str) -> int:
    """How many endpoints, or Ember jobs, say that they are done."""
    return len(re.findall("received all packets|^Allreduce: ranks", output, re.M))


def compare(script: Script, options: list[str]) -> str:
    # Some scripts write beside themselves.
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(script.folder, Path(scratch, "tests"))
        command = [sys.executable, "-m", "lanner", "swap", "--out=out", *options, *script.line]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            return f"{shlex.join(command)} failed:\n{done.stderr}"
        summary = json.loads((folder / "out" / "summary.json").read_text())
    reference = script.reference.read_text()
    ours, stock = microseconds(done.stdout), microseconds(reference)
    packets = summary["packets"]
    return (
        f"{stock:9.3f} us on hr_router, {ours:9.3f} us swapped ({ours / stock - 1:+6.1%}); "
        f"{finished(done.stdout)} of {finished(reference)} done, {packets['delivered']} of "
        f"{packets['injected']} packets, fingerprint {summary['fingerprint']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to lanner swap.")
    parser.add_argument(
        "--only",
        default="",
        metavar="PATTERN",
        help="run only the scripts whose names match this regular expression",
    )
    chosen, options = parser.parse_known_args()
    for script in scripts():
        if re.search(chosen.only, script.name):
            print(f"{script.name:26}{compare(script, options)}", flush=True)


if __name__ == "__main__":
    main()
