"""Several designs side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lanner._base.errors import InputError, show
from lanner._base.files import replacing_results
from lanner._base.paths import PathLike, expand_home
from lanner._config.experiment import Draft, Experiment, ExperimentLike
from lanner._config.include import path_keys
from lanner._config.plugins import PluginFiles
from lanner._report.compare import FILES, compare_answer, write_compare_report
from lanner._report.result import Result, read_result
from lanner._results.csv import write_csv
from lanner._results.differences import default_metrics, differing_settings, side_by_side
from lanner._results.metrics import Summary
from lanner._tools.batch import OnProgress
from lanner._tools.runner import OnWarning, Runner, check_size, checked_metrics, with_seeds

ExperimentOrResult = ExperimentLike | Result


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns. docs/compare.md describes the columns."""

    answer: str
    metrics: pd.DataFrame
    settings: pd.DataFrame
    warnings: list[str]


def compare(
    designs: Sequence[ExperimentOrResult] | Mapping[str, ExperimentOrResult],
    *,
    metrics: Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
    seeds: int = 5,
    out: PathLike | None = None,
    workers: int | None = None,
    plugins: PluginFiles = (),
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
) -> Comparison:
    """Judges each design against the first. A mapping gives the designs their names.

    A design is an experiment, which is run with `settings` and `seeds` seeds, or a finished result
    or its folder. The other arguments are those of `sweep`.
    """
    if isinstance(designs, str | Path) or len(designs) < 2:
        raise InputError("compare needs two designs or more: experiments, or folders of results")
    named = designs if isinstance(designs, Mapping) else _named(designs)
    check_size("--seeds", len(named), seeds)
    runner = Runner(out, FILES, workers, on_progress, on_warning)
    runs: dict[str, list[Summary]] = {}
    experiments: dict[str, Experiment] = {}
    for name, design in named.items():
        if (result := _finished(design, runner.out)) is None:
            assert not isinstance(design, Result)
            experiments[name] = Draft.of(design, plugins).with_settings(settings or {}).checked()
        elif settings:
            raise InputError(f"--set: cannot change {show(name)}, which has run; give its file")
        runs[name] = [] if result is None else [result.summary]
    stored = [summary for summaries in runs.values() for summary in summaries]
    chosen = checked_metrics("--metric", metrics, experiments.values(), stored)

    if experiments:
        made = runner.run([each for e in experiments.values() for each in with_seeds(e, seeds)])
        runs |= {name: made[n * seeds : (n + 1) * seeds] for n, name in enumerate(experiments)}
    everything = [(f"in {name}", summary) for name in runs for summary in runs[name]]
    runner.warn_of(everything, "design")
    runner.warn_of_absent(chosen, [summary for _, summary in everything])
    table = side_by_side(runs, chosen or default_metrics([each[0] for each in runs.values()]))
    differing = differing_settings(
        {name: summaries[0] for name, summaries in runs.items()},
        {name: experiment._setup.stamps for name, experiment in experiments.items()},
    )
    if differing.empty and any(any(path_keys(each["experiment"], ())) for each in stored):
        runner.warn("a finished run does not record its input files, so their contents may differ")
    if runner.out is not None:
        with replacing_results(runner.out) as draft:
            write_csv(table, draft / "compare.csv")
            write_csv(differing, draft / "settings.csv")
            write_compare_report(table, differing, runner.warnings, everything[0][1], draft)
    answer = " ".join(compare_answer(table, differing).sentences)
    return Comparison(answer, table, differing, runner.warnings)


def _named(designs: Sequence[ExperimentOrResult]) -> dict[str, ExperimentOrResult]:
    """By the stems of their files if those differ, else by their paths, else by number."""
    paths = [
        each if isinstance(each, str | Path) else getattr(each, "path", None) for each in designs
    ]
    known = [Path(path) for path in paths if path is not None]
    stems = [path.name.removesuffix(".toml") or str(path) for path in known]
    numbered = [f"design {number}" for number in range(1, len(designs) + 1)]
    names = next(n for n in (stems, list(map(str, known)), numbered) if len({*n}) == len(designs))
    return dict(zip(names, designs, strict=True))


def _finished(design: ExperimentOrResult, out: Path | None) -> Result | None:
    if isinstance(design, Result):
        return design
    if not isinstance(design, str | Path) or not (folder := expand_home(design)).is_dir():
        return None
    if out is not None and out.resolve() == folder.resolve():
        raise InputError(f"--out: would replace the report of {folder}; choose another folder")
    return read_result(folder)
