"""How much each job is slowed by the others."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lanner._base.errors import InputError, about, show
from lanner._base.files import replacing_results
from lanner._base.paths import PathLike
from lanner._base.units import exact_time
from lanner._config.experiment import Experiment, ExperimentLike, as_experiment
from lanner._config.export import standalone
from lanner._config.plugins import PluginFiles
from lanner._report.interference import FILES, interference_answer, write_interference_report
from lanner._results.csv import write_csv
from lanner._results.metrics import Summary
from lanner._results.slowdown import COLUMNS, ever_ends, measure_of, slowdown
from lanner._tools.batch import OnProgress
from lanner._tools.runner import OnWarning, Runner, check_size, with_seeds

_Group = tuple[frozenset[str], bool]
"""The jobs that run, and whether they run for just as long as all together did."""


@dataclass(frozen=True)
class Interference:
    """What `interference` returns. docs/interference.md describes the columns."""

    answer: str
    jobs: pd.DataFrame
    pairs: pd.DataFrame
    warnings: list[str]


def interference(
    experiment: ExperimentLike,
    *,
    pairs: bool = False,
    seeds: int = 1,
    out: PathLike | None = None,
    workers: int | None = None,
    plugins: PluginFiles = (),
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
) -> Interference:
    """Runs all jobs together and each alone, and with `pairs` also each pair.

    A job has the same hosts and traffic in all of them. The other arguments are those of `sweep`.
    """
    experiment = as_experiment(experiment, plugins)
    names = [job.name for job in experiment._setup.jobs]
    if len(names) < 2:
        with about(experiment.path):
            raise InputError("job: interference needs two jobs or more; add one, or set copies")
    check_size("--pairs" if pairs else "--seeds", 1 + len(names) ** (2 if pairs else 1), seeds)
    runner = Runner(out, FILES, workers, on_progress, on_warning)
    repeats = with_seeds(experiment, seeds)
    runner.expected = seeds * (1 + len(names))
    together = runner.run(repeats)

    def group(job: str, *others: str) -> _Group:
        jobs = frozenset([job, *others])
        # An endless job's figures depend on how long they are measured for.
        is_timed = not experiment._setup.time("duration") and not ever_ends(job, together)
        return jobs, is_timed and len(jobs) < len(names)

    ordered = [(job, other) for job in names for other in names if pairs and other != job]
    everything = group(*names)
    wanted = [*map(group, names), *(group(*pair) for pair in ordered)]
    groups = [each for each in dict.fromkeys(wanted) if each != everything]
    summaries = runner.run(
        [
            _only(repeat, jobs, summary if is_timed else None)
            for jobs, is_timed in groups
            for repeat, summary in zip(repeats, together, strict=True)
        ],
        quiet=True,
    )
    runs = {everything: together}
    runs |= {each: summaries[n * seeds : (n + 1) * seeds] for n, each in enumerate(groups)}
    _warn(runner, runs, names)

    def row(job: str, *others: str) -> dict[str, Any]:
        start_ns = experiment._setup.values.get(f"job.{job}.start", 0) / 1000
        alone, beside = runs[group(job)], runs[group(job, *others)]
        return slowdown(job, start_ns, measure_of(job, [*alone, *together]), alone, beside)

    jobs = pd.DataFrame(
        [
            {"job": job.name, "class": job.class_name} | row(job.name, *names)
            for job in experiment._setup.jobs
        ]
    )
    matrix = pd.DataFrame(
        [{"job": job, "beside": other} | row(job, other) for job, other in ordered],
        columns=["job", "beside", *COLUMNS],
    )
    answer = interference_answer(jobs, matrix)
    if runner.out is not None:
        with replacing_results(runner.out) as draft:
            write_csv(jobs, draft / "interference.csv")
            write_csv(matrix, draft / "pairs.csv")
            write_interference_report(jobs, matrix, runner.warnings, together[0], draft)
    return Interference(" ".join(answer.sentences), jobs, matrix, runner.warnings)


def _only(experiment: Experiment, jobs: Collection[str], as_long_as: Summary | None) -> Experiment:
    tables = experiment._tables["job"]
    settings: dict[str, Any] = {
        "job": {name: {**table, "enabled": name in jobs} for name, table in tables.items()}
    }
    if as_long_as is not None:
        settings["run.duration"] = exact_time(max(1, round(as_long_as["window_ns"] * 1000)))
        settings |= dict.fromkeys(["run.notice_delay", "run.stall_timeout", "run.slow_timeout"])
    return standalone(experiment).with_settings(settings).checked()


def _warn(runner: Runner, runs: Mapping[_Group, Sequence[Summary]], names: Sequence[str]) -> None:
    """The warnings of all jobs together, and those that only fewer jobs gave."""
    together, *_ = runs.values()
    runner.warn_of(("", summary) for summary in together)
    seen = set(runner.warnings)
    for (jobs, _), summaries in runs.items():
        where = " and ".join(show(name) for name in names if name in jobs)
        for text in (text for summary in summaries for text in summary["warnings"]):
            if text not in seen:
                seen.add(text)
                runner.warn(text, f"with only {where}: ")
