"""Runs many experiments on all cores, and keeps each summary so that none is run twice."""

import hashlib
import json
import os
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from lanner._catalogue import engine_path
from lanner._errors import InputError
from lanner._experiment import Experiment, PathLike
from lanner._files import scratch_in
from lanner._netlist import Partition, Workspace, prepare
from lanner._run import run

Summary = dict[str, Any]
OnProgress = Callable[[int, int], None]


class Store:
    """Summaries by a hash of the filled-in experiment and of the engine that ran it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._engine = hashlib.sha256(Path(engine_path()).read_bytes()).hexdigest()

    def path(self, experiment: Experiment) -> Path:
        text = json.dumps([self._engine, experiment.to_dict(), *experiment._setup.stamps])
        return self.folder / f"{hashlib.sha256(text.encode()).hexdigest()[:24]}.json"

    def get(self, experiment: Experiment) -> Summary | None:
        try:
            return dict(json.loads(self.path(experiment).read_text()))
        except (OSError, ValueError):
            return None

    def put(self, experiment: Experiment, summary: Summary, scratch: Path) -> None:
        draft = scratch / f"{threading.get_ident()}.json"
        draft.write_text(json.dumps(summary))
        draft.replace(self.path(experiment))


def run_all(
    experiments: Sequence[Experiment],
    out: PathLike | None,
    workers: int | None,
    on_progress: OnProgress | None,
) -> list[Summary]:
    """Summaries are kept under `out`, if given. `on_progress` gets the runs done and in all."""
    if out is None:
        with tempfile.TemporaryDirectory() as temporary:
            return run_all(experiments, temporary, workers, on_progress)
    if workers is not None and workers < 1:
        raise InputError(f"--workers: {workers} is out of range; give 1 or more")
    folder = Path(out, "runs")
    store = Store(folder)
    summaries = {n: found for n, each in enumerate(experiments) if (found := store.get(each))}
    missing = [number for number in range(len(experiments)) if number not in summaries]
    report = on_progress or (lambda *_: None)
    report(len(summaries), len(experiments))
    stop = threading.Event()

    def end_if_stopped(_: float) -> None:
        if stop.is_set():
            raise CancelledError

    def run_one(number: int) -> Summary:
        summary = run(experiments[number], on_progress=end_if_stopped).summary
        store.put(experiments[number], summary, scratch)
        return summary

    with scratch_in(folder) as scratch, ThreadPoolExecutor(workers or _cores()) as pool:
        _refuse_early([experiments[number] for number in missing], scratch)
        try:
            running = {pool.submit(run_one, number): number for number in missing}
            for future in as_completed(running):
                summaries[running[future]] = future.result()
                report(len(summaries), len(experiments))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return [summaries[number] for number in range(len(experiments))]


def _refuse_early(experiments: Sequence[Experiment], scratch: Path) -> None:
    """A point that the engine will refuse should not come up hours into a sweep."""
    distinct = {json.dumps(each.to_dict() | {"seed": 0}): each for each in experiments}
    for experiment in distinct.values():
        prepare(experiment, Partition(experiment._setup, 1), Workspace(scratch))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
