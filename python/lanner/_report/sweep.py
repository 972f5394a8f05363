"""The curves and the page of a sweep."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lanner._overview import duration
from lanner._report.curves import curves
from lanner._report.page import Page
from lanner._report.style import plotting

_MOST_PANELS = 12


def overview(summary: pd.DataFrame, keys: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """The headers and rows of the table per class."""

    def spread(half_width: float, text: str) -> str:
        return "" if pd.isna(half_width) else f" ± {text}"

    rows = [
        [
            *(str(row[key]) for key in keys),
            row["name"],
            f"{row['offered']:.4f}",
            f"{row['accepted']:.4f}" + spread(row["accepted_ci95"], f"{row['accepted_ci95']:.4f}"),
            duration(row["latency_mean_ns"])
            + spread(row["latency_mean_ns_ci95"], duration(row["latency_mean_ns_ci95"])),
            row["stuck"] or ("saturated" if row["saturated"] else ""),
        ]
        for row in summary[summary["scope"] == "class"].to_dict("records")
    ]
    return [*keys, "class", "offered", "accepted", "mean latency", ""], rows


def write_sweep_report(summary: pd.DataFrame, keys: Sequence[str], folder: Path) -> None:
    """The first key with numbers for values runs along the curves."""
    x = next((key for key in keys if pd.api.types.is_numeric_dtype(summary[key])), keys[0])
    others = [key for key in keys if key != x]
    table = summary[summary["scope"] == "class"]
    labels = [
        ", ".join(f"{key} = {row[key]}" for key in others) for row in table.to_dict("records")
    ]
    table = table.assign(setting=labels)
    if table["name"].nunique() == 1 and others:
        panels, series = {"": table}, "setting"
    else:
        panels, series = (
            {str(label): part for label, part in table.groupby("setting", sort=False)},
            "name",
        )

    page = Page("Lanner sweep")
    page.text(f"Means over {summary['seeds'].max()} seed(s), with 95% confidence intervals.")
    if len(panels) > _MOST_PANELS:
        page.note(f"The first {_MOST_PANELS} of {len(panels)} settings are drawn.")
    with plotting():
        figure = curves(dict(list(panels.items())[:_MOST_PANELS]), x, series)
        figure.savefig(folder / "curves.png")
        page.figure(figure)
    page.table(*overview(summary, keys), len(keys) + 1)
    page.write(folder / "report.html")
