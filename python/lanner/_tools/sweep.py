"""One experiment at every combination of some keys' values."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from lanner._base.errors import InputError
from lanner._base.files import replacing_results
from lanner._base.paths import PathLike
from lanner._config.experiment import Draft, ExperimentLike
from lanner._config.plugins import PluginFiles
from lanner._report.sweep import FILES, write_sweep_report
from lanner._results.csv import write_csv
from lanner._results.metrics import MEANS_COLUMNS, metric_means
from lanner._results.tidy import over_seeds, tidy
from lanner._tools.batch import OnProgress
from lanner._tools.grid import Grid, Vary
from lanner._tools.runner import OnWarning, Runner, check_size, checked_metrics, with_seeds


@dataclass(frozen=True)
class Sweep:
    """What `sweep` returns. docs/sweeps.md describes the columns."""

    runs: pd.DataFrame
    summary: pd.DataFrame
    warnings: list[str]
    metrics: pd.DataFrame = field(default_factory=pd.DataFrame)


def sweep(
    experiment: ExperimentLike | Draft,
    vary: Vary,
    *,
    metrics: Iterable[str] = (),
    seeds: int = 1,
    out: PathLike | None = None,
    workers: int | None = None,
    plugins: PluginFiles = (),
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
) -> Sweep:
    """Runs every combination of the values in `vary`, each with `seeds` consecutive seeds.

    Keys joined by "+" take the same value, and a tuple of keys takes tuples of values. `metrics`
    are paths in summary.json. With `out`, the tables and curves are saved there, and runs that it
    already holds are not repeated. `on_progress` gets the runs done and in all, and `on_warning`
    each warning as soon as it is known. `plugins` are added to those of the experiment.
    """
    base, grid = Draft.of(experiment, plugins), Grid(vary)
    if not grid.keys:
        raise InputError("--vary: is required; write KEY=A,B,C, such as job.NAME.load=0.1,0.5")
    check_size("--vary", grid.size, seeds)
    runner = Runner(out, FILES, workers, on_progress, on_warning)
    points = list(grid.points(base))
    firsts = [point.draft.checked() for point in points]
    for warning in grid.warnings(points):
        runner.warn(warning)
    chosen = checked_metrics("--metric", metrics, firsts)
    summaries = runner.run([each for first in firsts for each in with_seeds(first, seeds)])

    done = [(points[number // seeds], summary) for number, summary in enumerate(summaries)]
    runner.warn_of((point.place, summary) for point, summary in done)
    runner.warn_of_absent(chosen, summaries)
    runs = tidy((point.labels, summary) for point, summary in done)
    figures = pd.DataFrame(
        [
            point.labels | metric_means(summaries[number * seeds : (number + 1) * seeds], metric)
            for number, point in enumerate(points)
            for metric in chosen
        ],
        columns=[*grid.keys, *MEANS_COLUMNS],
    )
    result = Sweep(runs, over_seeds(runs, grid.keys), runner.warnings, figures)
    if runner.out is not None:
        with replacing_results(runner.out) as draft:
            write_csv(result.runs, draft / "sweep.csv")
            write_csv(result.summary, draft / "means.csv")
            write_csv(result.metrics, draft / "metrics.csv")
            write_sweep_report(
                result.summary, figures, grid.axes, runner.warnings, summaries[0], draft
            )
    return result
