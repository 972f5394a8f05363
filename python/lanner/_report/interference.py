"""Who slows whom, in words, tables and plots."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from lanner._base.errors import counted, show
from lanner._report.answer import Answer, TextTable
from lanner._report.overview import duration, gigabits
from lanner._report.page import answer_page
from lanner._report.style import line_style, new_figure, picture_names, plotting, shortened
from lanner._report.words import listed, with_interval
from lanner._results.bounds import LowerBound

Row = Mapping[Any, Any]

FILES = ("interference.csv", "pairs.csv", "report.html", *picture_names("slowdown"))

_MEASURES = {
    "time": "finishing time",
    "latency": "mean latency",
    "p99": "p99 latency",
    "throughput": "throughput",
}
_NOTICEABLE = 1.02
_MOST_DRAWN = 24
_MOST_NAMED = 3


def interference_answer(jobs: pd.DataFrame, pairs: pd.DataFrame) -> Answer:
    rows = jobs.to_dict("records")
    tables = [_table(rows)]
    if not pairs.empty:
        tables.append(_matrix(pairs, list(jobs["job"])))
    return Answer(list(_sentences(rows, pairs)), tables, list(_notes(jobs)))


def _sentences(rows: Sequence[Row], pairs: pd.DataFrame) -> Iterator[str]:
    if stuck := {row["stuck"] for row in (*rows, *pairs.to_dict("records"))} - {""}:
        yield f"Some runs were stuck ({', '.join(sorted(stuck))}), so do not trust these figures."
    known = [row for row in rows if not math.isnan(row["slowdown"])]
    slowed = [row for row in known if _suffers(row)]
    if slowed:
        worst = max(slowed, key=_severity)
        culprit = _culprit(worst, rows, pairs)
        yield f"Job {show(worst['job'])} suffers most: {_harm(worst)}.{culprit}"
        # A latency that keeps growing outranks any other harm, and may be the aggressor's own.
        slowest = max(slowed, key=lambda row: row["slowdown"])
        if slowest["slowdown"] > _NOTICEABLE * worst["slowdown"] and _is_slowed(slowest):
            yield (
                f"Job {show(slowest['job'])} has the largest slowdown: {_harm(slowest)}."
                f"{_culprit(slowest, rows, pairs)}"
            )
        if tipped := [row for row in slowed if row is not worst and _is_tipped(row)]:
            yield f"{_named(tipped, 'Job')} saturated among the others, but not alone."
        if bounded := [row for row in known if row is not worst and row["lower_bound"]]:
            yield f"But {_named(bounded)} known only by a lower bound, and may suffer more."
    unclear = [row for row in known if row not in slowed and _may_be_slowed(row)]
    if not slowed and len(known) > len(unclear):
        some = "" if len(known) - len(unclear) == len(rows) else " that could be measured"
        measures = listed(list(dict.fromkeys(_MEASURES[row["measure"]] for row in known)))
        yield f"No job{some} is slowed by more than {_NOTICEABLE - 1:.0%} in {measures}."
    spared = [row for row in known if row not in slowed and not _may_be_slowed(row)]
    hidden = [row for row in spared if row["latency_slowdown"] > _NOTICEABLE]
    if hidden := [row for row in hidden if row["measure"] != "latency"]:
        row = max(hidden, key=lambda each: each["latency_slowdown"])
        factor = _factor(row["latency_slowdown"], row["latency_lower_bound"])
        yield (
            f"Job {show(row['job'])} keeps its {_MEASURES[row['measure']]}, but its messages take "
            f"{factor} times as long."
        )
    if unclear:
        yield f"More seeds or a longer run would tell whether {_named(unclear)} slowed."
    if unknown := [row for row in rows if math.isnan(row["slowdown"])]:
        yield (
            f"{_named(unknown, 'Job')} not measured: too little arrived or finished in the window, "
            "so lengthen the run."
        )


def _is_slowed(row: Row) -> bool:
    return bool(row["slowdown"] > _NOTICEABLE and not row["slowdown"] - row["slowdown_ci95"] < 1)


def _is_tipped(row: Row) -> bool:
    """Whether the other jobs push it into saturation, so that its latency keeps growing."""
    return bool(row["saturated"] and not row["saturated_alone"] and row["latency_slowdown"] > 1)


def _severity(row: Row) -> float:
    by_latency = row["measure"] == "throughput" and _is_tipped(row)
    return float(max(row["slowdown"], row["latency_slowdown"]) if by_latency else row["slowdown"])


def _suffers(row: Row) -> bool:
    return _is_slowed(row) or bool(_severity(row) > row["slowdown"])


def _may_be_slowed(row: Row) -> bool:
    return bool(row["lower_bound"] or row["slowdown"] > _NOTICEABLE)


def _named(rows: Sequence[Row], noun: str = "job") -> str:
    if len(rows) > _MOST_NAMED:
        return f"{counted(len(rows), 'job')} are"
    names = listed([show(row["job"]) for row in rows])
    return f"{noun}s {names} are" if len(rows) > 1 else f"{noun} {names} is"


def _harm(row: Row) -> str:
    factor = _factor(row["slowdown"]) if not row["lower_bound"] else None
    factor = factor or f"at least {_factor(row['slowdown'])}"
    if row["measure"] == "time":
        return f"it takes {factor} times as long as alone"
    if row["measure"] == "latency":
        return f"its mean latency is {factor} times that alone"
    if math.isinf(row["slowdown"]):
        return "it delivers nothing among the others"
    harm = f"it gets {1 / row['slowdown']:.0%} of its throughput alone, a slowdown of {factor}"
    if not _is_tipped(row):
        return harm
    wait = _factor(row["latency_slowdown"], row["latency_lower_bound"])
    return f"{harm}, and its messages take {wait} times as long"


def _culprit(victim: Row, rows: Sequence[Row], pairs: pd.DataFrame) -> str:
    beside = pairs[pairs["job"] == victim["job"]].dropna(subset="slowdown").to_dict("records")
    if len(rows) == 2 or not beside:
        return ""
    worst = max(beside, key=_severity)
    if not _suffers(worst) and _may_be_slowed(worst):
        return f" That may be job {show(worst['beside'])} by itself; more seeds would tell."
    if not _suffers(worst):
        return " No single job does that to it."
    if not _is_slowed(worst):
        tipping = [show(row["beside"]) for row in beside if _is_tipped(row)]
        noun = "job" if len(tipping) == 1 else "each of jobs"
        return f" It already saturates beside {noun} {listed(tipping)}."
    worst = max(beside, key=lambda row: row["slowdown"])
    tied = [
        show(row["beside"]) for row in beside if row["slowdown"] * _NOTICEABLE >= worst["slowdown"]
    ]
    factor = _factor(worst["slowdown"], worst["lower_bound"])
    if len(tied) == 1:
        return f" Job {tied[0]} hurts it most, with a slowdown of {factor} by itself."
    who = f"Jobs {listed(tied)}" if len(tied) <= _MOST_NAMED else counted(len(tied), "job")
    return f" {who} hurt it alike, each with a slowdown of about {factor} by itself."


def _factor(value: float, lower_bound: bool = False) -> str:
    if math.isinf(value):
        return "∞"
    return format(LowerBound(value) if lower_bound else value, ",.0f" if value >= 100 else ".2f")


def _cell(row: Row, name: str = "") -> str:
    keys = ("slowdown", "slowdown_ci95", "lower_bound")
    if name:
        keys = (f"{name}_slowdown", f"{name}_ci95", f"{name}_lower_bound")
    return with_interval(_factor, *(row[key] for key in keys))


def _table(rows: Sequence[Row]) -> TextTable:
    has_endless_job = any(row["measure"] != "time" for row in rows)
    figures_shown = ["latency", "p99", *["throughput"] * has_endless_job]

    def cells(row: Row) -> list[str]:
        alone, together = row["alone"], row["together"]
        if row["measure"] == "throughput":
            figures = [f"{gigabits(alone)} Gb/s", f"{gigabits(together)} Gb/s"]
        else:
            figures = [duration(alone), duration(together)]
            figures[1] = "≥" * row["lower_bound"] + figures[1]
            if math.isnan(row["slowdown"]):
                figures = ["-", "-"]
        flags = {
            "starved": "starved",
            "saturated_alone": "saturated alone",
            "saturated": "saturated",
        }
        flag = row["stuck"] or next((text for key, text in flags.items() if row[key]), "")
        others = [_cell(row, name) for name in figures_shown]
        return [row["job"], _MEASURES[row["measure"]], *figures, _cell(row), *others, flag]

    headers = ["job", "judged by", "alone", "together", "slowdown"]
    headers += [*(f"in {name}" for name in figures_shown), ""]
    return TextTable(headers, list(map(cells, rows)), 2)


def _matrix(pairs: pd.DataFrame, names: Sequence[str]) -> TextTable:
    cells = {(row["job"], row["beside"]): _cell(row) for row in pairs.to_dict("records")}
    rows = [[job, *(cells.get((job, other), "") for other in names)] for job in names]
    headers = ["job", *(f"beside {name}" for name in names)]
    return TextTable(headers, rows, 1, "Slowdown beside one other job")


def _notes(jobs: pd.DataFrame) -> Iterator[str]:
    if jobs.filter(like="lower_bound").any(axis=None):
        yield "≥ marks a lower bound: the run ended with messages or work outstanding."
    if jobs["seeds"].max() == 1:
        yield "These figures are from one seed; --seeds N gives intervals."
    else:
        yield f"Figures are means of {jobs['seeds'].max()} seeds, with 95% confidence intervals."


def write_interference_report(
    jobs: pd.DataFrame,
    pairs: pd.DataFrame,
    warnings: Sequence[str],
    summary: Mapping[str, Any],
    folder: Path,
) -> None:
    page = answer_page("Lanner interference", interference_answer(jobs, pairs), warnings, summary)
    if len(jobs) > _MOST_DRAWN:
        page.note(f"The {_MOST_DRAWN} most slowed of {len(jobs)} jobs are drawn.")
        jobs = jobs.nlargest(_MOST_DRAWN, "slowdown")
    with plotting():
        page.figure(_bars(jobs), folder / "slowdown")
        if not pairs.empty:
            page.figure(_heat_map(pairs, list(jobs["job"])))
    page.experiment("The experiment", summary)
    page.write(folder / "report.html")


def _bars(jobs: pd.DataFrame) -> Figure:
    figure = new_figure(7, 0.9 + 0.42 * len(jobs))
    axes = figure.subplots()
    finite = jobs["slowdown"].where(np.isfinite(jobs["slowdown"]))
    longest = max([2, *finite.dropna()])
    lengths = jobs["slowdown"].clip(upper=1.2 * longest).fillna(0)
    spread = jobs["slowdown_ci95"].fillna(0).clip(upper=lengths)
    bars = axes.barh(range(len(jobs)), lengths, 0.6, xerr=spread, color=line_style(0)["color"])
    rows = jobs.to_dict("records")
    axes.bar_label(bars, [_cell(row) for row in rows], padding=4)
    labels = [f"{shortened(row['job'])}\n({_MEASURES[row['measure']]})" for row in rows]
    axes.set_yticks(range(len(jobs)), labels)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xlabel="Slowdown among all jobs (1 is as fast as alone)")
    axes.set_xlim(0, 1.2 * max(longest, (lengths + spread).max()))
    axes.invert_yaxis()
    axes.grid(axis="y", visible=False)
    return figure


def _heat_map(pairs: pd.DataFrame, names: list[str]) -> Figure:
    cells = pairs.pivot(index="job", columns="beside", values="slowdown")
    values = cells.reindex(index=names, columns=names).to_numpy(float)
    highest = max([2, *values[np.isfinite(values)]])
    side = 2 + 0.35 * len(names)
    figure = new_figure(side + 1.8, side)
    axes = figure.subplots()
    image = axes.imshow(values.clip(1, highest), cmap="YlOrRd", norm=LogNorm(1, highest))
    labels = [shortened(name, 20) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=40, ha="right")
    axes.set_yticks(range(len(names)), labels)
    axes.set(xlabel="Beside this job", ylabel="Slowed job")
    axes.grid(visible=False)
    scale = figure.colorbar(image, label="Slowdown").ax.yaxis
    scale.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5) if highest < 30 else (1, 3)))
    scale.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    scale.set_minor_formatter(NullFormatter())
    return figure
