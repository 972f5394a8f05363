"""Each study at quick scale."""

import json
import shutil
from pathlib import Path

import pytest

import lanner
from helpers import ROOT, command
from lanner._studies.stashing.study import Stashing

# How many claims each has, and all that hold at this scale.
HOLD = {
    "qcn-switch": (10, ["C1", "C2", "C3", "C5"]),
    "ib-opa-dtable": (6, ["A1", "A2", "A3", "A5", "A6"]),
    "stashing": (8, []),
    "mediaworm": (7, ["D1", "D2"]),
    "two-rate-qos": (5, ["B1", "B2", "B3", "B4", "B5"]),
}


@pytest.mark.parametrize("study", HOLD)
def test_the_quick_study_judges_its_claims(study):
    count, holding = HOLD[study]
    done = command("reproduce", study, "--out", "out", timeout=600)
    assert done.returncode == 0, done.stderr
    claims = json.loads(Path("out/claims.json").read_text())
    keys = ["id", "claim", "expected", "measured", "holds"]
    assert [list(claim) for claim in claims] == [keys] * count
    assert {claim["id"] for claim in claims if claim["holds"]} == set(holding)
    assert (
        Path("out/report.html").read_text().count("<svg")
        == len(list(Path("out").glob("*.png")))
        > 0
    )
    if study == "ib-opa-dtable":
        assert command("reproduce", study, "--out", "out").stdout == done.stdout


def test_stashing_takes_a_folder_of_traces():
    with pytest.raises(lanner.InputError, match="holds no trace"):
        lanner.reproduce("stashing", traces=".")
    shutil.copytree(ROOT / "traces" / "tour-6", "traces/tour")
    planned = Stashing("quick", Path("traces")).experiments()
    results = [lanner.run(each) for point, each in planned if point.test == "tour"]
    assert [result.status for result in results] == ["ok"] * 4
