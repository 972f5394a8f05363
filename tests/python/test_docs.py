"""The manual does what it says. A code block's language decides what is done with it:

sh      Its `lanner` commands are run. One with a comment "# takes ...", `lanner reproduce`, and
        those of a script that starts with "#!" are too long, so only their input is checked.
        Other commands install, build, measure or have tests of their own: bash parses them, and
        the paths that they name in the tree must exist.
python  It is run; by `sst`, if it imports from that.
toml    It is run for a moment, with a topology and a job added if it has none.
text    These are lines of what the block before it prints, in their order.

C++ is not compiled, and a block without a language, such as a diagram, is left alone.

Any block may start with a comment that names a file. If the tree has that file, the block quotes
lines of it. If not, it is saved for the page's later blocks; "NAME, continued" adds to it.
Each block runs in a scratch folder of its own, which has those files, examples/ and traces/.
"""

import re
import shlex
import signal
import subprocess
import tomllib
from pathlib import Path

import pytest

import lanner
import manual
from helpers import DRAGONFLY, ROOT, sst
from lanner._cli import main
from lanner._cli.options import experiment_of
from lanner._studies.reproduce import STUDIES

BLOCKS = [block for page in manual.PAGES for block in manual.blocks(page)]
MODEL_PAGES = sorted(ROOT.glob("docs/models/*.md"))
NEEDS_SST = re.compile(
    r"--engine[ =]sst|engine=\"sst\"|lanner (doctor|swap)|^(from|import) sst\b", re.M
)
TREE = {"benchmarks", "docs", "examples", "python", "scripts", "src", "tests", "traces"}


def is_quotation(block):
    return block.file is not None and block.file not in block.files


def is_run(block, command):
    arguments = manual.lanner_arguments(command)
    is_long = "# takes " in command or block.text.startswith("#!")
    return arguments is not None and arguments[:1] != ["reproduce"] and not is_long


def written_in(language):
    return [block for block in BLOCKS if block.language == language and not is_quotation(block)]


def each_block(blocks):
    def marks(block):
        return [pytest.mark.sst] if NEEDS_SST.search(block.text) else []

    cases = [pytest.param(block, id=block.place, marks=marks(block)) for block in blocks]
    return pytest.mark.parametrize("block", cases)


def lay_out(block):
    for folder in ("examples", "traces"):
        Path(folder).symlink_to(ROOT / folder)
    for name, text in block.files.items():
        if Path(name).parts[0] not in TREE:
            Path(name).write_text(text)


def status_of(arguments):
    """In this process, which saves each command a second of imports."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        return main(arguments)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def assert_shown(block, printed):
    assert manual.missing_lines(block.shown, printed) == [], f"{block.place} printed:\n{printed}"


@each_block(b for b in written_in("sh") if any(is_run(b, each) for each in b.commands()))
def test_commands_print_what_the_page_shows(block, capsys):
    lay_out(block)
    for command in block.commands():
        if is_run(block, command):
            assert status_of(manual.lanner_arguments(command)) == 0, capsys.readouterr().err
    assert_shown(block, capsys.readouterr().out)


@pytest.mark.parametrize(
    ("block", "command"),
    [
        pytest.param(block, command, id=f"{block.place} {' '.join(command.split()[:3])}")
        for block in written_in("sh")
        for command in block.commands()
        if not is_run(block, command)
    ],
)
def test_a_command_that_is_not_run_is_well_formed(block, command, monkeypatch):
    def check_input(options):
        if "study" in options:
            assert options.study in STUDIES
        if "set" in options and "file" in options:
            experiment_of(options)
        return 0

    assert subprocess.run(["bash", "-n"], input=block.text, text=True).returncode == 0
    paths = [word for word in shlex.split(command, comments=True) if "/" in word]
    assert [p for p in paths if p.split("/")[0] in TREE and not any(ROOT.glob(p))] == []
    if arguments := manual.lanner_arguments(command):
        lay_out(block)
        monkeypatch.setattr(f"lanner._cli.{arguments[0]}.execute", check_input)
        assert status_of(arguments) == 0


@each_block(written_in("python"))
def test_python_prints_what_the_page_shows(block, capsys):
    lay_out(block)
    if re.search(r"^(from|import) sst\b", block.text, re.M):
        Path("script.py").write_text(block.text)
        assert_shown(block, sst("script.py"))
    else:
        exec(block.text, {})
        assert_shown(block, capsys.readouterr().out)


@each_block(written_in("toml"))
def test_toml_is_part_of_an_experiment_that_runs(block):
    lay_out(block)
    tables = tomllib.loads(block.files.get(block.file, block.text))
    whole = {"topology": DRAGONFLY, "job": {"any": {}}} | tables | {"run": {"duration": "5us"}}
    assert lanner.run(whole).summary["packets"]["injected"] > 0


@each_block(filter(is_quotation, BLOCKS))
def test_a_quotation_is_in_its_file(block):
    assert manual.missing_lines(block.text.splitlines(), (ROOT / block.file).read_text()) == []


def test_no_block_escapes_these_rules_by_its_language():
    known = ("sh", "python", "toml", "cpp", "")
    assert [block.place for block in BLOCKS if block.language not in known] == []


@pytest.mark.parametrize("page", manual.PAGES, ids=manual.name_of)
def test_links_resolve(page):
    for path, anchor in manual.links(page):
        assert path.exists()
        assert not anchor or anchor in manual.anchors(path), path


def test_the_readme_links_every_page_and_a_page_shows_every_figure():
    def linked_from(pages):
        return {path for page in pages for path, _ in manual.links(page)}

    docs = (ROOT / "docs").resolve()
    assert set(docs.rglob("*.md")) - linked_from([ROOT / "README.md"]) == set()
    assert set(docs.glob("figures/*")) - linked_from(manual.PAGES) == set()


@pytest.mark.parametrize("page", MODEL_PAGES, ids=manual.name_of)
def test_model_pages_share_one_outline(page):
    assert manual.headings(page, 2) == ["Behaviour", "Parameters", "Example", "Validation"]


def test_every_model_is_on_a_model_page():
    text = "".join(page.read_text() for page in MODEL_PAGES)
    models = lanner.models().query("section in ('switch', 'arbiter', 'routing', 'job')")
    kinds = models.query("model != section")["model"]
    assert [kind for kind in kinds if not re.search(f'[`"]{kind}[`"]', text)] == []


@pytest.mark.parametrize("study", STUDIES)
def test_the_readme_counts_the_claims_that_a_study_holds(study):
    page = f"docs/studies/{study}.md"
    verdicts = re.findall(r"\| (Holds|Missed) \|$", (ROOT / page).read_text(), re.M)
    count = f"({page}) | {verdicts.count('Holds')} of {len(verdicts)} |"
    assert count in (ROOT / "README.md").read_text()
