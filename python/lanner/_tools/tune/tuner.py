"""Arbiter settings that meet targets."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lanner._base.checks import require_positive
from lanner._base.errors import InputError, about, show
from lanner._base.files import replacing_results
from lanner._base.paths import PathLike
from lanner._base.seal import is_sealed, sealed
from lanner._config.experiment import Experiment, ExperimentLike, as_experiment
from lanner._config.export import as_toml, table_as_toml
from lanner._config.plugins import PluginFiles
from lanner._report.tune import FILES, tune_answer, write_tune_report
from lanner._results.bounds import LowerBound
from lanner._results.csv import write_csv
from lanner._results.intervals import half_width
from lanner._results.metrics import Summary, stuck_in
from lanner._results.targets import Target, split_target, starved_jobs
from lanner._tools.batch import OnProgress
from lanner._tools.runner import OnWarning, Runner, check_size, checked_metrics
from lanner._tools.tune.hardware import Hardware
from lanner._tools.tune.search import Search, Trial
from lanner._tools.tune.wishes import first_wishes

_SETTINGS_FILES = ("tuned.toml", "nearest.toml", "opensm.conf")


@dataclass(frozen=True)
class Tuning:
    """What `tune` returns. docs/tune.md describes the columns."""

    answer: str
    met: bool
    experiment: Experiment
    """With the settings that meet the targets, or else with the nearest."""
    lines: list[str]
    """Those settings, as lines of opensm.conf for InfiniBand's vlarb, or else of an experiment."""
    targets: pd.DataFrame
    trials: pd.DataFrame
    warnings: list[str]


def tune(
    experiment: ExperimentLike,
    targets: Iterable[str],
    *,
    arbiter: str | None = None,
    entries: int | None = None,
    trials: int = 200,
    seeds: int = 3,
    out: PathLike | None = None,
    workers: int | None = None,
    plugins: PluginFiles = (),
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
) -> Tuning:
    """Searches for settings that meet targets such as "classes.mpi.latency_ns.p99<5us".

    `arbiter` is vlarb, dtable or two_rate, and its tables hold `entries`. At most `trials` settings
    are tried, and the winner must hold on `seeds` fresh seeds. The rest is as for `sweep`.
    """
    experiment = as_experiment(experiment, plugins)
    require_positive("--trials", trials)
    check_size("--trials", trials, seeds)
    with about(experiment.path):
        hardware = Hardware(experiment, arbiter, entries)
    goals = _targets([targets] if isinstance(targets, str) else targets, experiment)
    runner = Runner(out, [*FILES, *_SETTINGS_FILES], workers, on_progress, on_warning)
    for warning in hardware.warnings():
        runner.warn(warning)
    runner.expected = 1 + trials + seeds
    (before,) = runner.run([experiment], quiet=True)
    wishes = first_wishes(goals, before)
    if len(wishes) < 2:
        with about(experiment.path):
            raise InputError(
                "classes: tune needs traffic in two classes; give the jobs a class each"
            )
    search = Search(hardware, hardware.space(wishes), goals, runner, seeds)
    best = search.best(trials)
    runner.warn_of(((f"with seed {run['seed']}", run) for run in best.runs), "seed")
    runner.warn_of_absent([goal.metric for goal in goals], [before, *best.fresh])
    for job in dict.fromkeys(job for run in best.runs for job in starved_jobs(run)):
        runner.warn(f"job {show(job)} starves under the nearest setting, which rules it out")

    table = pd.DataFrame([_target_row(goal, goals, before, best, search.trials) for goal in goals])
    tried = _trials_table(goals, search.trials, best)
    opensm = hardware.opensm(best.arbiter)
    lines = opensm or table_as_toml("arbiter", best.experiment._setup.given["arbiter"])
    if runner.out is not None:
        name = "tuned.toml" if best.is_confirmed else "nearest.toml"
        comments = "".join(f"# Target: {json.dumps(goal.text)}\n" for goal in goals)
        texts = {name: comments + as_toml(best.experiment, runner.out)}
        if opensm and best.is_confirmed:
            texts["opensm.conf"] = "\n".join([*opensm, ""])
        with replacing_results(runner.out) as draft:
            for name, text in texts.items():
                (draft / name).write_text(sealed(text), encoding="utf-8")
            write_csv(table, draft / "targets.csv")
            write_csv(tried, draft / "trials.csv")
            write_tune_report(table, tried, lines, runner.warnings, best.summary, draft)
        _set_aside(runner.out, [name for name in _SETTINGS_FILES if name not in texts])
    answer = " ".join(tune_answer(table, tried).sentences)
    return Tuning(answer, best.is_confirmed, best.experiment, lines, table, tried, runner.warnings)


def _targets(texts: Iterable[str], experiment: Experiment) -> list[Target]:
    targets = [
        Target.of(metric, comparison, limit)
        for key, comparison, limit in map(split_target, texts)
        for metric in checked_metrics("--target", key, [experiment])
    ]
    if not targets:
        raise InputError("--target: is required, such as 'classes.mpi.latency_ns.p99<5us'")
    return list(dict.fromkeys(targets))


def _target_row(
    goal: Target, goals: Sequence[Target], before: Summary, best: Trial, trials: Sequence[Trial]
) -> dict[str, Any]:
    values = pd.Series([goal.value(run) for run in best.fresh], dtype=float)
    worst = max(best.runs, key=goal.miss)
    valid = [t.summary for t in trials if not (starved_jobs(t.summary) or stuck_in([t.summary]))]
    others = [other for other in goals if other != goal]
    costly = [run for run in valid if all(other.miss(run) <= 0 for other in others)]

    def figure(name: str, run: Summary | None) -> dict[str, Any]:
        value = math.nan if run is None else goal.value(run)
        is_bound = isinstance(value, LowerBound) or (run is not None and goal.keeps_growing(run))
        return {name: float(value), f"{name}_lower_bound": is_bound}

    return {
        "target": goal.text,
        "metric": str(goal.metric),
        "limit": goal.limit,
        **figure("before", before),
        "met_before": goal.miss(before) <= 0 and not starved_jobs(before),
        "mean": values.mean(),
        "ci95": half_width(values),
        "lower_bound": any(map(goal.keeps_growing, best.fresh)),
        "seeds": len(best.fresh),
        **figure("worst", worst),
        "met": goal.miss(worst) <= 0,
        "met_on_own_seed": goal.miss(best.summary) <= 0 and not starved_jobs(best.summary),
        "keeps_growing": goal.is_ceiling and any(map(goal.keeps_growing, best.runs)),
        **figure("best", min(valid, key=goal.miss, default=None)),
        **figure("best_with_others_met", min(costly, key=goal.miss, default=None)),
    }


def _trials_table(goals: Sequence[Target], trials: Sequence[Trial], best: Trial) -> pd.DataFrame:
    def row(number: int, trial: Trial) -> Mapping[str, Any]:
        return {
            "trial": number,
            "arbiter": json.dumps(trial.arbiter, ensure_ascii=False),
            "miss": trial.miss,
            "confirmed": trial.is_confirmed,
            "chosen": trial is best,
            "starves": bool(starved_jobs(trial.summary)),
            **{str(goal.metric): float(goal.value(trial.summary)) for goal in goals},
        }

    return pd.DataFrame([row(number, trial) for number, trial in enumerate(trials, 1)])


def _set_aside(folder: Path, names: Iterable[str]) -> None:
    """An earlier search's settings must not pass for this one's."""
    for name in names:
        if (folder / name).exists():
            aside = (folder / name).with_stem(f"previous-{Path(name).stem}")
            while aside.exists() and not (aside.is_file() and is_sealed(aside)):
                aside = aside.with_stem(f"previous-{aside.stem}")
            (folder / name).replace(aside)
