"""Runs one experiment on either engine."""

import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lanner._base.checks import choose, require_positive
from lanner._base.engine import PACKAGE, engine_path
from lanner._base.errors import InputError, about
from lanner._base.files import scratch_in
from lanner._base.ownership import refuse_to_replace
from lanner._base.paths import PathLike, expand_home
from lanner._config.experiment import ExperimentLike, as_experiment
from lanner._config.plugins import PluginFiles
from lanner._launch.memory import check_memory
from lanner._launch.netlist import Partition, Workspace, prepare
from lanner._launch.process import run_simulator
from lanner._launch.sst_install import sst_command
from lanner._results.files import RESULT_FILES

if TYPE_CHECKING:
    from lanner._report.result import Result

ENGINES = ("embedded", "sst")


def run(
    experiment: ExperimentLike,
    *,
    engine: str = "embedded",
    ranks: int = 1,
    threads: int = 1,
    out: PathLike | None = None,
    plugins: PluginFiles = (),
    on_progress: Callable[[float], None] | None = None,
    on_warning: Callable[[str], None] | None = None,
) -> "Result":
    """Simulates an experiment, given as an `Experiment`, as its tables or as a file's path.

    With `out`, the result is also saved there. `on_progress` gets the simulated nanoseconds a few
    times per second, and `on_warning` each warning as soon as it is known. A run that gets stuck
    raises nothing: see `Result.status`. `plugins` are added to those of the experiment.
    """
    experiment = as_experiment(experiment, plugins)
    _check_engine(engine, ranks, threads)
    check_memory(experiment, ranks)
    if out is not None:
        out = expand_home(out)
        refuse_to_replace(out, RESULT_FILES)
    # Ranks on other machines can see the output folder, but not this one's temporary files.
    with scratch_in(Path(tempfile.gettempdir() if out is None else out)) as folder:
        workspace = Workspace(folder)
        partition = Partition(experiment._setup, ranks * threads)
        command = (
            embedded_command(workspace)
            if engine == "embedded"
            else regions_command(workspace, partition, ranks, threads)
        )
        early = prepare(experiment, partition, workspace)
        warn = on_warning or (lambda _: None)
        for warning in early:
            warn(warning)
        with about(experiment.path), ThreadPoolExecutor(1) as meanwhile:
            # Importing pandas and matplotlib takes as long as a small run.
            meanwhile.submit(import_module, "lanner._tools.collect")
            if out is not None:
                meanwhile.submit(import_module, "lanner._report.run")
            run_simulator(
                command,
                ranks,
                lambda time: on_progress(time / 1000) if on_progress else None,
                folder,
                [plugin.name for plugin in experiment._setup.plugins],
            )
        from lanner._tools.collect import result_of

        result = result_of(experiment, workspace, engine)
    for warning in result.summary["warnings"][len(early) :]:
        warn(warning)
    if out is not None:
        result.save(out)
    return result


def _check_engine(engine: str, ranks: int, threads: int) -> None:
    choose("--engine", engine, ENGINES)
    for option, count in (("--ranks", ranks), ("--threads", threads)):
        require_positive(option, count)
        if count > 1 and engine != "sst":
            raise InputError(f"{option}: the embedded engine is sequential; add --engine sst")


def embedded_command(workspace: Workspace) -> list[str]:
    return [
        str(Path(engine_path()).absolute()),
        "run",
        str(workspace.netlist),
        str(workspace.records(0)),
    ]


def regions_command(
    workspace: Workspace, partition: Partition, ranks: int, threads: int
) -> list[str]:
    script = workspace.folder / "regions.py"
    script.write_text(
        "import sys\n"
        f"sys.path.insert(0, {str(PACKAGE.parent)!a})\n"
        "from lanner._sst.regions import add_regions\n"
        # On a line of its own, as a traceback would quote all of it.
        f"prepared = {workspace.regions_of(partition)!a}\n"
        "regions = add_regions(*prepared)\n"
        "regions[0].addParam('progress', True)\n"
    )
    return sst_command(script, ranks, threads)
