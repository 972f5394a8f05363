"""A job's saturation load, in words, a table and a plot."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._base.errors import show
from lanner._report.answer import Answer, TextTable
from lanner._report.curves import plot_grid
from lanner._report.labels import legend_labels, setting_labels, with_short_labels
from lanner._report.page import answer_page
from lanner._report.style import picture_names, plotting
from lanner._report.swept_axis import choose_x
from lanner._report.words import with_interval

FILES = ("saturation.csv", "report.html", *picture_names("saturation"))

_BIAS = "A slight overload takes a long run to show, so the load errs on the high side."


def saturation_answer(loads: pd.DataFrame, keys: Sequence[str]) -> Answer:
    loads, legend = with_short_labels(loads, keys)
    rows = loads.assign(setting=setting_labels(loads, keys)).to_dict("records")
    best, worst = (pick(rows, key=lambda row: row["saturation_load"]) for pick in (max, min))
    sentence = f"Job {show(best['job'])} {_verdict(best)}"
    if _load(best) != _load(worst):
        sentence += f" with {best['setting']}, and {_verdict(worst)} with {worst['setting']}"
    sentences = [sentence + "."]
    if any(row["stuck"] for row in rows):
        sentences.append("Some runs were stuck, and their loads count as saturated.")
    table = TextTable(
        [*keys, "job", "saturation load", "accepted at load 1", ""],
        [
            [
                *(str(row[key]) for key in keys),
                *(row["job"], _load(row), f"{row['accepted_at_full_load']:.3f}", row["stuck"]),
            ]
            for row in rows
        ],
        len(keys) + 1,
    )
    return Answer(sentences, [table], [_BIAS, *legend])


def _load(row: Mapping[Any, Any]) -> str:
    figures = (row[key] for key in ("saturation_load", "saturation_load_ci95", "lower_bound"))
    digits = (
        3 if row["always_saturated"] else max(3, 2 - math.floor(math.log10(row["saturation_load"])))
    )
    return with_interval(lambda load: f"{load:.{digits}f}", *figures)


def _verdict(row: Mapping[Any, Any]) -> str:
    if row["always_saturated"]:
        return "is saturated at every load that was tried"
    if row["saturation_load"] == 1:
        return "keeps up at the full rate of its links"
    return f"saturates at a load of {_load(row)}"


def write_saturation_report(
    loads: pd.DataFrame,
    runs: pd.DataFrame,
    axes: Sequence[Sequence[str]],
    warnings: Sequence[str],
    summary: Mapping[str, Any],
    folder: Path,
) -> None:
    keys = [key for paired in axes for key in paired]
    page = answer_page("Lanner saturation load", saturation_answer(loads, keys), warnings, summary)
    with plotting():
        figure = _loads(with_short_labels(loads, keys)[0], axes) if keys else _bisection(runs)
        page.figure(figure, folder / "saturation")
    page.experiment("The experiment at the first point and a load of 1", summary)
    page.write(folder / "report.html")


def _loads(loads: pd.DataFrame, axes: Sequence[Sequence[str]]) -> Figure:
    x, others = choose_x(loads, axes)
    points = loads.assign(
        setting=legend_labels(loads, others),
        y=loads["saturation_load"],
        spread=loads["saturation_load_ci95"],
        hollow=loads["lower_bound"],
        crossed=False,
    )
    label = "Saturation load (share of link rate)"
    return plot_grid({"": [points]}, x, "setting", [label], [False], "never saturated")


def _bisection(runs: pd.DataFrame) -> Figure:
    names = [f"seed {seed}" for seed in runs["seed"]]
    points = runs.assign(
        name=names, y=runs["accepted"], spread=0.0, hollow=runs["saturated"], crossed=False
    )
    label = "Accepted load (share of link rate)"
    return plot_grid({"": [points]}, "load", "name", [label], [False], "saturated")
