"""Imports point one way, and what Python, the engine and the builds each list agrees."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from helpers import ROOT
from lanner._base.engine import constant
from lanner._traces.converted import Collective, Kind

PACKAGE = ROOT / "python" / "lanner"
STAGES = [
    *("_base", "_network", "_site", "_traces", "_config", "_launch"),
    *("_results", "_report", "_sst", "_tools", "_studies", "_cli"),
]
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.glob("*/**/*.py")
}


def imports_of(module):
    """Those inside functions too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def own_imports_of(module):
    return {name for name in imports_of(module) if name.split(".")[0] == "lanner"}


def test_every_module_is_in_the_package_of_a_stage():
    assert {path.name for path in PACKAGE.glob("*.py")} == {"__init__.py", "__main__.py"}
    assert {name.split(".")[1] for name in MODULES} == set(STAGES)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_imports_only_from_itself_and_earlier_ones(stage):
    allowed = [[each] for each in STAGES[: STAGES.index(stage) + 1]]
    assert [
        (module, name)
        for module in MODULES
        if module.split(".")[1] == stage
        for name in own_imports_of(module)
        if name.split(".")[1:2] not in allowed
    ] == []


def test_no_modules_import_each_other():
    TopologicalSorter({module: own_imports_of(module) for module in MODULES}).prepare()


def test_what_sst_imports_needs_only_the_standard_library():
    templates = [module for module in MODULES if module.startswith("lanner._sst")]
    names = {name for module in templates for name in imports_of(module)}
    outside = [name for name in names if name.split(".")[0] != "sst" and name not in templates]
    # Without site-packages, any other import fails.
    subprocess.run([sys.executable, "-S", "-c", f"import lanner, {', '.join(outside)}"], check=True)


@pytest.mark.parametrize(("name", "members"), [("collectives", Collective), ("call_kinds", Kind)])
def test_converted_traces_number_calls_as_the_engine_does(name, members):
    otf2_names = {"broadcast": "bcast", "new_communicator": "create_handle"}
    names = [otf2_names.get(each, each) for each in constant(name).split(",")]
    assert {member.value: member.name.lower() for member in members} == dict(enumerate(names))


def test_a_run_starts_before_pandas_is_loaded():
    check = "import sys, lanner._cli.run; assert not {'numpy', 'pandas'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_the_builds_list_every_source_and_its_folder():
    """Models register themselves, so one that a build left out would just be missing."""
    lists = (ROOT / "Makefile.am").read_text() + (ROOT / "src" / "sources.am").read_text()
    sources = {path.relative_to(ROOT) for path in ROOT.glob("src/**/*.cc")}
    assert set(re.findall(r"src/\S+\.cc", lists)) == set(map(str, sources))
    folders = {"-".join(path.parent.parts[1:]) for path in sources}
    assert set(re.findall(r"units/([\w-]+)\.cc", lists)) == folders | {"tests"}
