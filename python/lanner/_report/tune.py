"""Whether the targets were met, in words, tables and a plot of the trade-off."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lanner._base.errors import counted
from lanner._report.answer import Answer, TextTable
from lanner._report.page import answer_page
from lanner._report.style import (
    add_legend,
    line_style,
    nanoseconds_axis,
    new_figure,
    picture_names,
    plotting,
    shortened,
)
from lanner._report.words import (
    formatter,
    listed,
    metric_axis_label,
    metric_in_words,
    owner_in_words,
    with_interval,
)
from lanner._results.bounds import NOTE
from lanner._results.metrics import Metric

Row = Mapping[Any, Any]

FILES = ("targets.csv", "trials.csv", "report.html", *picture_names("trials"))

_MOST_PLOTS = 6
_PER_ROW = 2


def tune_answer(targets: pd.DataFrame, trials: pd.DataFrame) -> Answer:
    rows, is_met = targets.to_dict("records"), bool(trials["confirmed"].any())
    kind = json.loads(trials["arbiter"].iloc[0])["kind"]
    headers = ["target", "before", "tuned" if is_met else "nearest", "worst seed", ""]
    tables = [TextTable(headers, [_cells(row) for row in rows])]
    if is_met:
        every = {1: "the target", 2: "both targets"}.get(len(rows), f"all {len(rows)} targets")
        sentences = [
            f"A setting of {kind} meets {every}, and holds on "
            f"{counted(rows[0]['seeds'], 'fresh seed')}."
        ]
        if targets["met_before"].all():
            sentences.append("So does the experiment as it is, on its own seed.")
    else:
        sentences = [
            f"No setting of {kind} was found that meets the targets, in "
            f"{counted(len(trials), 'trial')}.",
            *_shortfall(rows),
        ]
        if targets["met_on_own_seed"].all():
            sentences.append("It meets them on the experiment's own seed, but not on every other.")
        if targets["met_before"].all():
            sentences.append("The experiment as it is meets them on its own seed.")
        if len(rows) > 1:
            tables.append(_trade_off(rows))
    has_bounds = any("≥" in cell for table in tables for row in table.rows for cell in row[1:])
    return Answer(sentences, tables, [NOTE] * has_bounds)


def _trade_off(rows: Sequence[Row]) -> TextTable:
    cells = [[r["target"], _figure(r, "best"), _figure(r, "best_with_others_met")] for r in rows]
    headers = ["target", "best of any trial", "best with the others met"]
    return TextTable(headers, cells, 1, "The trade-off, on the experiment's own seed")


def _shortfall(rows: Sequence[Row]) -> Iterator[str]:
    misses = [
        f"the {metric_in_words(Metric.named(row['metric']))} "
        + (
            "keeps growing with the run, or leaves out messages"
            if row["keeps_growing"]
            else "has no value"
            if pd.isna(row["worst"])
            else f"is {_figure(row, 'worst')} against a limit of {_limit(row)}"
        )
        for row in rows
        if not row["met"]
    ]
    yield f"With the nearest, {listed(misses) or 'a job starves'}."


def _limit(row: Row) -> str:
    return formatter(Metric.named(row["metric"]))(row["limit"])


def _figure(row: Row, name: str) -> str:
    as_text = formatter(Metric.named(row["metric"]))
    return with_interval(as_text, row[name], 0, row[f"{name}_lower_bound"])


def _cells(row: Row) -> list[str]:
    as_text = formatter(Metric.named(row["metric"]))
    mean = with_interval(as_text, row["mean"], row["ci95"], row["lower_bound"])
    verdict = "met" if row["met"] else "missed"
    return [row["target"], _figure(row, "before"), mean, _figure(row, "worst"), verdict]


def write_tune_report(
    targets: pd.DataFrame,
    trials: pd.DataFrame,
    lines: Sequence[str],
    warnings: Sequence[str],
    summary: Mapping[str, Any],
    folder: Path,
) -> None:
    page = answer_page("Lanner tuning", tune_answer(targets, trials), warnings, summary)
    page.heading("The setting" if trials["confirmed"].any() else "The nearest setting")
    page.code("\n".join(lines))
    page.heading(f"The {counted(len(trials), 'setting')} tried")
    page.text("Each point is a run with the experiment's own seed. Dashed lines are the targets.")
    with plotting():
        page.figure(_trade_offs(targets, trials), folder / "trials")
    page.experiment("The experiment with that setting", summary)
    page.write(folder / "report.html")


def _trade_offs(targets: pd.DataFrame, trials: pd.DataFrame) -> Figure:
    """The first target against each of the others, or a single one against the trial's number."""
    first, *others = targets.to_dict("records")
    across: list[Row | None] = [*others[:_MOST_PLOTS]] or [None]
    columns = min(_PER_ROW, len(across))
    rows = -(-len(across) // columns)
    figure = new_figure(2 + 4.2 * columns, 3.4 * rows)
    groups: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {
        "tried": (trials[~trials["starves"]], {"marker": "o", "ms": 4, "color": "grey"}),
        "starves a job": (trials[trials["starves"]], {"marker": "x", "color": "grey"}),
        "chosen": (trials[trials["chosen"]], {"marker": "*", "ms": 13, **line_style(0)}),
    }
    handles = {}
    for position, other in enumerate(across, 1):
        axes = figure.add_subplot(rows, columns, position)
        for name, (part, style) in groups.items():
            if not part.empty:
                style["linestyle"] = ""
                x = part[other["metric"] if other else "trial"]
                (handles[name],) = axes.plot(x, part[first["metric"]], **style)
        point = other["before"] if other else 0, first["before"]
        (handles["before"],) = axes.plot(*point, "s", color=line_style(1)["color"])
        _target_axis(axes, "y", first)
        if other:
            _target_axis(axes, "x", other)
        else:
            axes.set_xlabel("Trial")
    add_legend(figure, list(handles.values()), list(handles))
    return figure


def _target_axis(axes: Axes, which: str, target: Row) -> None:
    metric = Metric.named(target["metric"])
    draw = axes.axvline if which == "x" else axes.axhline
    draw(target["limit"], color="black", linestyle="--", linewidth=0.8)
    axes.set(
        **{f"{which}label": f"{metric_axis_label(metric)}, {shortened(owner_in_words(metric))}"}
    )
    if metric.unit == "ns":
        nanoseconds_axis(axes, which)
