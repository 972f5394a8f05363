"""One experiment at every combination of some keys' values."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from lanner._batch import SUMMARIES, OnProgress, run_all
from lanner._checks import require_positive
from lanner._csv import write_csv
from lanner._errors import InputError
from lanner._experiment import ExperimentLike, PathLike, as_experiment
from lanner._files import replacing_files
from lanner._report.sweep import write_sweep_report
from lanner._tidy import over_seeds, tidy

_MOST_RUNS = 100_000


@dataclass(frozen=True)
class Sweep:
    """What `sweep` returns. docs/sweeps.md describes the columns."""

    runs: pd.DataFrame
    summary: pd.DataFrame
    warnings: list[str]


def sweep(
    experiment: ExperimentLike,
    vary: Mapping[str, Iterable[Any]],
    *,
    seeds: int = 1,
    out: PathLike | None = None,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> Sweep:
    """Runs every combination of the values in `vary`, each with `seeds` consecutive seeds.

    Keys joined by "+" take the same value. With `out`, the tables and curves are saved there,
    and runs that it already holds are not repeated. `on_progress` gets the runs done and in all.
    """
    base = as_experiment(experiment)
    values = {key: _distinct(key, each) for key, each in vary.items()}
    _check_size(values, seeds)
    first_seed = base.to_dict()["seed"]
    labels, experiments = [], []
    for combination in product(*values.values()):
        point = dict(zip(values, combination, strict=True))
        settings = {key: value for keys, value in point.items() for key in keys.split("+")}
        for offset in range(seeds):
            experiments.append(base.with_settings(settings | {"seed": first_seed + offset}))
            labels.append({key: _label(value, values[key]) for key, value in point.items()})

    summaries = run_all(experiments, SUMMARIES, out, workers, on_progress)
    runs = tidy(zip(labels, summaries, strict=True))
    warnings = list(dict.fromkeys(text for each in summaries for text in each["warnings"]))
    result = Sweep(runs, over_seeds(runs, list(values)), warnings)
    if out is not None:
        with replacing_files(Path(out)) as draft:
            write_csv(result.runs, draft / "sweep.csv")
            write_csv(result.summary, draft / "means.csv")
            write_sweep_report(result.summary, list(values), draft)
    return result


def _distinct(key: str, given: Iterable[Any]) -> list[Any]:
    if "seed" in key.split("+"):
        raise InputError("--vary seed: seeds are repeats, not settings; use --seeds N")
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"--vary {key}: the values are not a list; give one, such as [0.1, 0.2]")
    values: list[Any] = []
    # Arrays hold numbers of their own types, which an experiment does not take.
    for value in given.tolist() if hasattr(given, "tolist") else given:
        if value not in values:
            values.append(value)
    if not values:
        raise InputError(f"--vary {key}: has no values; list some, such as 0.1,0.2")
    return values


def _check_size(values: Mapping[str, Sequence[Any]], seeds: int) -> None:
    if not values:
        raise InputError("--vary: is required; write KEY=A,B,C, such as job.NAME.load=0.1,0.5")
    require_positive("--seeds", seeds)
    if (runs := seeds * math.prod(map(len, values.values()))) > _MOST_RUNS:
        raise InputError(f"--vary: {runs:,} runs is past the limit of {_MOST_RUNS:,}; split it up")


def _label(value: object, among: Sequence[object]) -> object:
    """A cell of the table: numbers if all of the key's values are, and otherwise text."""
    if isinstance(value, str) or all(type(each) in (int, float) for each in among):
        return value
    return json.dumps(value, ensure_ascii=False)
