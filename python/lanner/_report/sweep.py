"""The curves and the page of a sweep."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._base.errors import counted
from lanner._report import overview, sweep_overview
from lanner._report.curves import curves, is_crossed, plot_grid
from lanner._report.labels import legend_labels, with_short_labels
from lanner._report.page import Page
from lanner._report.style import picture_names, plotting
from lanner._report.swept_axis import choose_x
from lanner._report.words import listed, metric_axis_label, owner_in_words
from lanner._results.metrics import Metric

FILES = ("sweep.csv", "means.csv", "metrics.csv", "report.html", *picture_names("curves"))

_MOST_PANELS = 12
_MOST_FIGURES = 4


def write_sweep_report(
    summary: pd.DataFrame,
    metrics: pd.DataFrame,
    axes: Sequence[Sequence[str]],
    warnings: Sequence[str],
    first_run: Mapping[str, Any],
    folder: Path,
) -> None:
    """`axes` are the varied keys, with those that are paired together. `first_run` is a summary."""
    keys = [key for paired in axes for key in paired]
    answer = sweep_overview.sweep_answer(summary, metrics, keys)
    page = Page("Lanner sweep")
    for sentence in answer.sentences:
        page.lead(sentence)
    seeds = summary["seeds"].max()
    page.text(
        f"Each point is the mean of {counted(seeds, 'seed')}, with its 95% confidence interval."
        if seeds > 1
        else "Each point is one run."
    )
    for sentence in overview.plugins(first_run):
        page.text(sentence)
    for warning in warnings:
        page.note(warning)
    x, others = choose_x(summary, axes)
    if paired := [key for key in keys if key != x and key not in others]:
        page.text(f"Along the plots, {listed(paired)} changed together with {x}.")
    with plotting():
        if metrics.empty:
            table = with_short_labels(summary[summary["scope"] == "class"], keys)[0]
            panels, series = _panels(page, table, others)
            figure = curves(panels, x, series)
        else:
            figure = _metric_curves(page, with_short_labels(metrics, keys)[0], x, others)
        page.figure(figure, folder / "curves")
    for each in answer.tables:
        page.table(each.headers, each.rows, each.text_columns)
    for sentence in answer.notes:
        page.text(sentence)
    page.experiment("The experiment at the first point", first_run)
    page.write(folder / "report.html")


def _panels(
    page: Page, table: pd.DataFrame, others: Sequence[str]
) -> tuple[dict[str, pd.DataFrame], str]:
    """The rows of plots by their titles, and the column that tells their series apart."""
    table = table.assign(setting=legend_labels(table, others))
    if table["name"].nunique() == 1 and others:
        return {str(table["name"].iloc[0]): table}, "setting"
    panels = [(str(label), part) for label, part in table.groupby("setting", sort=False)]
    if len(panels) > _MOST_PANELS:
        page.note(f"The first {_MOST_PANELS} of {len(panels)} settings are drawn.")
    return dict(panels[:_MOST_PANELS]), "name"


def _metric_curves(page: Page, table: pd.DataFrame, x: str, others: Sequence[str]) -> Figure:
    """A column of plots for each figure, with a series for each class or job that has it."""
    if (is_known := table.groupby("metric")["mean"].transform("count") > 0).any():
        table = table[is_known]
    metrics = [Metric.named(key) for key in table["metric"]]
    table = table.assign(
        label=[metric_axis_label(metric) for metric in metrics],
        name=[owner_in_words(metric) for metric in metrics],
        y=table["mean"],
        spread=table["ci95"],
        hollow=table["lower_bound"] | table["saturated"],
        crossed=is_crossed(table),
    )
    are_times = {metric_axis_label(metric): metric.unit == "ns" for metric in metrics}
    labels = list(are_times)[:_MOST_FIGURES]
    if len(are_times) > _MOST_FIGURES:
        page.note(f"The first {_MOST_FIGURES} of {len(are_times)} figures are drawn.")
    panels, series = _panels(page, table, others)
    plots = {
        title: [part[part["label"] == label] for label in labels] for title, part in panels.items()
    }
    return plot_grid(plots, x, series, labels, [are_times[label] for label in labels])
