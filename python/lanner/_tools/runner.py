"""What the commands that make many runs share: seeds, progress, warnings and metrics."""

import json
from collections.abc import Callable, Iterable, Sequence

from lanner._base.checks import require_positive
from lanner._base.errors import InputError, about, counted
from lanner._base.ownership import refuse_to_replace
from lanner._base.paths import PathLike, expand_home
from lanner._config.experiment import Experiment
from lanner._results.gpcnet import blank_gpcnet_figures
from lanner._results.metrics import Metric, Summary, find_metrics
from lanner._tools.batch import SUMMARIES, OnProgress, run_all
from lanner._tools.run import run

OnWarning = Callable[[str], None]

_MOST_RUNS = 100_000


class Runner:
    """Runs one batch after another. Refuses at once if `files` in `out` are the user's own."""

    def __init__(
        self,
        out: PathLike | None,
        files: Iterable[str],
        workers: int | None,
        on_progress: OnProgress | None,
        on_warning: OnWarning | None,
    ) -> None:
        self.out = None if out is None else expand_home(out)
        if self.out is not None:
            refuse_to_replace(self.out, files)
        self.warnings: list[str] = []
        self.expected = 0
        """How many runs all batches will make together, if that is known."""
        self._workers, self._on_progress, self._on_warning = workers, on_progress, on_warning
        self._done = 0
        self._told: set[str] = set()

    def run(self, experiments: Sequence[Experiment], *, quiet: bool = False) -> list[Summary]:
        """Unless `quiet`, the warnings that are known before the runs are told at once."""

        def report(done: int, total: int) -> None:
            if self._on_progress:
                self._on_progress(self._done + done, max(self.expected, self._done + total))

        tell = None if quiet else self._tell
        summaries = run_all(experiments, SUMMARIES, self.out, self._workers, report, tell)
        self._done += len(experiments)
        return summaries

    def warn(self, text: str, where: str = "") -> None:
        if where + text not in self.warnings:
            self.warnings.append(where + text)
            self._tell(text, where)

    def warn_of(self, runs: Iterable[tuple[str, Summary]], noun: str = "point") -> None:
        """Each warning of any run, with the places that gave it unless all did."""
        places: set[str] = set()
        found: dict[str, dict[str, None]] = {}
        for place, summary in runs:
            places.add(place)
            for text in summary["warnings"]:
                found.setdefault(text, {})[place] = None
        for text, (first, *others) in found.items():
            more = f" and {counted(len(others), f'other {noun}')}" if others else ""
            self.warn(text, "" if 1 + len(others) == len(places) else f"{first}{more}: ")

    def warn_of_absent(self, metrics: Iterable[Metric], summaries: Sequence[Summary]) -> None:
        for metric in metrics:
            if not any(map(metric.is_in, summaries)):
                self.warn(f"{metric}: occurred in no run; check its spelling")

    def _tell(self, text: str, where: str = "") -> None:
        if self._on_warning and text not in self._told:
            self._on_warning(where + text)
        if not where:
            self._told.add(text)


def check_size(option: str, points: int, seeds: int) -> None:
    require_positive("--seeds", seeds)
    if (runs := points * seeds) > _MOST_RUNS:
        raise InputError(
            f"{option}: {runs:,} runs is past the limit of {_MOST_RUNS:,}; split it up"
        )


def with_seeds(experiment: Experiment, count: int, skip: int = 0) -> list[Experiment]:
    """The experiment with its own seed and those that follow, less the first `skip`."""
    own = experiment._setup.filled["seed"]
    return [
        experiment._variant({"seed": own + offset}) if offset else experiment
        for offset in range(skip, skip + count)
    ]


def checked_metrics(
    option: str,
    keys: str | Iterable[str],
    experiments: Iterable[Experiment],
    known: Sequence[Summary] = (),
) -> list[Metric]:
    """Looks the keys up in runs of an instant, so that a slip does not come up hours later."""
    keys = [keys] if isinstance(keys, str) else list(keys)
    if not keys:
        return []
    shapes = {_shape(experiment): experiment for experiment in experiments}
    summaries = [*known, *map(_summary_of_an_instant, shapes.values())]
    with about(option):
        return list(dict.fromkeys(each for key in keys for each in find_metrics(key, summaries)))


def _summary_of_an_instant(experiment: Experiment) -> Summary:
    summary = run(experiment._variant({"run": {"duration": "1ns"}})).summary
    for name, job in summary["jobs"].items():
        if summary["experiment"]["job"][name]["kind"] == "gpcnet":
            job["gpcnet"] = blank_gpcnet_figures()
    return summary


def _shape(experiment: Experiment) -> str:
    """What decides which keys a summary has."""
    setup = experiment._setup
    tables = {job.name: setup.filled["job"][job.name] for job in setup.jobs}
    jobs = {
        name: {key: table[key] for key in table if key.endswith(("kind", "class", "vfabric"))}
        for name, table in tables.items()
    }
    groups = [setup.filled["traffic_classes"], list(setup.vfabrics)]
    return json.dumps([setup.classes, jobs, groups, setup.filled["switch"].get("stash")])
