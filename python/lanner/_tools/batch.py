"""Runs many experiments on all cores, and keeps each outcome so that none is run twice."""

import hashlib
import json
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from lanner._base.checks import require_positive
from lanner._base.engine import engine_path
from lanner._base.errors import InputError
from lanner._base.files import scratch_in
from lanner._base.paths import PathLike
from lanner._config.experiment import Experiment
from lanner._launch.memory import check_memory
from lanner._launch.netlist import Partition, Workspace, prepare
from lanner._launch.process import usable_cores
from lanner._report.result import Result, read_result
from lanner._results.data import write_tables
from lanner._results.metrics import Summary
from lanner._tools.run import run
from lanner._traces.locate import locate

OnProgress = Callable[[int, int], None]
Kept = TypeVar("Kept")


class Keeper(NamedTuple, Generic[Kept]):
    """What is kept of a result, and how."""

    part: Callable[[Result], Kept]
    write: Callable[[Result, Path], object]
    read: Callable[[Path], Kept]
    suffix: str


SUMMARIES = Keeper[Summary](
    lambda result: result.summary,
    lambda result, path: path.write_text(json.dumps(result.summary)),
    lambda path: dict(json.loads(path.read_text())),
    ".json",
)
RESULTS = Keeper[Result](lambda result: result, write_tables, read_result, "")


class Store(Generic[Kept]):
    """Keeps each run under a hash of its experiment, its input files, engine and plug-ins."""

    def __init__(self, folder: Path, keeper: Keeper[Kept]) -> None:
        self.folder, self._keeper = folder, keeper
        self._engine = hashlib.sha256(Path(engine_path()).read_bytes()).hexdigest()

    def path(self, experiment: Experiment) -> Path:
        setup = experiment._setup
        plugins = [plugin.library.name for plugin in setup.plugins]
        text = json.dumps([self._engine, plugins, setup.filled, setup.stamps, experiment._warnings])
        return self.folder / (hashlib.sha256(text.encode()).hexdigest()[:24] + self._keeper.suffix)

    def get(self, experiment: Experiment) -> Kept | None:
        try:
            return self._keeper.read(self.path(experiment))
        except (OSError, ValueError):
            return None

    def put(self, experiment: Experiment, result: Result, scratch: Path) -> None:
        draft = scratch / f"draft-{threading.get_ident()}"
        self._keeper.write(result, draft)
        # A damaged folder would be in the way.
        shutil.rmtree(self.path(experiment), ignore_errors=True)
        draft.replace(self.path(experiment))


def run_all(
    experiments: Sequence[Experiment],
    keeper: Keeper[Kept],
    out: PathLike | None,
    workers: int | None,
    on_progress: OnProgress | None,
    on_warning: Callable[[str], None] | None = None,
) -> list[Kept]:
    """Runs are kept under `out`, if given. `on_progress` gets the runs done and in all.

    `on_warning` gets those that are known before the first run.
    """
    if out is None:
        with scratch_in(Path(tempfile.gettempdir())) as temporary:
            return run_all(experiments, keeper, temporary, workers, on_progress, on_warning)
    if workers is not None:
        require_positive("--workers", workers)
    folder = Path(out, "runs")
    store = Store(folder, keeper)
    done = {n: found for n, each in enumerate(experiments) if (found := store.get(each))}
    missing = [number for number in range(len(experiments)) if number not in done]
    report = on_progress or (lambda *_: None)
    report(len(done), len(experiments))
    stop = threading.Event()

    def end_if_stopped(_: float) -> None:
        if stop.is_set():
            raise CancelledError

    def run_one(number: int) -> Kept:
        result = run(experiments[number], on_progress=end_if_stopped)
        if changes := _changed_traces(experiments[number]):
            result.summary["warnings"] += changes
        else:
            store.put(experiments[number], result, scratch)
        return keeper.part(result)

    with scratch_in(folder) as scratch, ThreadPoolExecutor(workers or usable_cores()) as pool:
        for warning in _check_early([experiments[number] for number in missing], scratch):
            if on_warning:
                on_warning(warning)
        try:
            running = {pool.submit(run_one, number): number for number in missing}
            for future in as_completed(running):
                done[running[future]] = future.result()
                report(len(done), len(experiments))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return [done[number] for number in range(len(experiments))]


def _changed_traces(experiment: Experiment) -> list[str]:
    return [
        f"{path}: has changed since it was first read, so the runs may have replayed different "
        "traces; run the command again"
        for path, stamp in experiment._setup.trace_stamps.items()
        if _stamp_of_trace(path) != stamp
    ]


def _stamp_of_trace(path: Path) -> str | None:
    try:
        return locate(path).stamp
    except InputError:
        return None


def _check_early(experiments: Sequence[Experiment], scratch: Path) -> list[str]:
    """A point that the engine will refuse should not come up hours into a sweep.

    Returns the warnings of all points.
    """
    distinct = {json.dumps(each.to_dict() | {"seed": 0}): each for each in experiments}
    warnings = []
    for experiment in distinct.values():
        check_memory(experiment, 1)
        warnings += prepare(experiment, Partition(experiment._setup, 1), Workspace(scratch))
    return list(dict.fromkeys(warnings))
