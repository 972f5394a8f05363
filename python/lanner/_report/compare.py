"""Which design is better, in words, tables and a plot."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from lanner._base.errors import counted, show
from lanner._report.answer import Answer, TextTable
from lanner._report.page import answer_page
from lanner._report.style import (
    line_style,
    marker_of,
    nanoseconds_axis,
    new_figure,
    picture_names,
    plotting,
    shortened,
)
from lanner._report.words import (
    capitalised,
    formatter,
    listed,
    metric_axis_label,
    metric_in_words,
    owner_in_words,
    with_interval,
    with_seed_count,
)
from lanner._results.bounds import NOTE
from lanner._results.metrics import Metric

Row = Mapping[Any, Any]

FILES = ("compare.csv", "settings.csv", "report.html", *picture_names("compare"))

_MOST_NAMED = 2
_MOST_DRAWN = 18
_PER_ROW = 3
_WIDEST_LINEAR = 20
"""Times that differ by a larger factor get a logarithmic axis."""
_UNDECIDED = {
    "within noise": "within the noise",
    "borderline": "borderline",
    "equal": "equal",
    "one seed": "different, but one seed cannot tell that from noise",
    "unknown": "not comparable",
}
_UNKNOWN = (
    "A metric is not comparable if a design lacks it or was stuck, or if the lower figure is only "
    "a bound."
)


def compare_answer(table: pd.DataFrame, settings: pd.DataFrame, widest: int = 40) -> Answer:
    """Settings are cut to `widest` characters."""
    first, *others = designs = list(table["design"].unique())
    baseline = table[table["design"] == first].set_index("metric")
    rows = table.assign(
        base=table["metric"].map(baseline["mean"]),
        is_rough=table["metric"].map(baseline["lower_bound"]) | table["lower_bound"],
    ).to_dict("records")
    stuck = {row["design"]: row["stuck"] for row in rows if row["stuck"]}
    sentences = [f"{show(name)} was stuck ({status})." for name, status in stuck.items()]
    sentences += [_sentence([r for r in rows if r["design"] == name], first) for name in others]

    lines: dict[str, list[str]] = {}
    for row in rows:
        metric = Metric.named(row["metric"])
        cells = lines.setdefault(row["metric"], [metric_in_words(metric)])
        cells.append(_figure(metric, row, table["seeds"][table["design"] == row["design"]].max()))
        if row["design"] != first:
            cells.append(", ".join(filter(None, [_change(row), _verdict(row)])))
    headers = ["metric", first, *(cell for name in others for cell in (name, f"against {first}"))]
    tables = [TextTable(headers, list(lines.values()))]
    if not settings.empty:
        differing = [
            [str(key), *(shortened(value, widest) or "-" for value in part["value"])]
            for key, part in settings.groupby("setting", sort=False)
        ]
        title = "Settings that differ"
        tables.append(TextTable(["setting", *designs], differing, 1 + len(designs), title))
    return Answer(sentences, tables, list(_notes(table, settings)))


def _figure(metric: Metric, row: Row, most_seeds: int) -> str:
    text = with_interval(formatter(metric), row["mean"], row["ci95"], row["lower_bound"])
    return with_seed_count(text, row["seeds"], most_seeds)


def _verdict(row: Row) -> str:
    return "not comparable" if row["verdict"] == "unknown" else str(row["verdict"])


def _change(row: Row) -> str:
    if row["verdict"] in ("equal", "unknown") or not row["base"]:
        return ""
    ratio = row["mean"] / row["base"]
    if ratio >= 2 or 0 < ratio <= 0.1:
        size = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}" if ratio > 1 else f"{ratio:.2g}"
        text = f"x{size}"
    else:
        text = (
            f"{ratio - 1:+.{0 if abs(ratio - 1) >= 0.1 else 1 if abs(ratio - 1) >= 0.001 else 3}%}"
        )
    return f"{text} or {'higher' if ratio > 1 else 'lower'}" if row["is_rough"] else text


def _size(row: Row) -> float:
    return abs(math.log(row["mean"] / row["base"])) if row["mean"] * row["base"] > 0 else math.inf


def _sentence(rows: Sequence[Row], first: str) -> str:
    name, clauses = show(rows[0]["design"]), []
    for verdict in ("better", "worse", "higher", "lower"):
        if found := sorted((r for r in rows if r["verdict"] == verdict), key=_size, reverse=True):
            named = [
                metric_in_words(Metric.named(row["metric"]))
                + (f" ({change})" if (change := _change(row)) else "")
                for row in found[:_MOST_NAMED]
            ]
            rest = [f"{len(found) - _MOST_NAMED} more"] if found[_MOST_NAMED:] else []
            clauses.append(f"{verdict} in {listed([*named, *rest])}")
    counts = {text: sum(r["verdict"] == key for r in rows) for key, text in _UNDECIDED.items()}
    undecided = [
        f"{counted(count, 'metric')} {'is' if count == 1 else 'are'} {text}"
        for text, count in counts.items()
        if count
    ]
    if not clauses:
        return f"Neither {name} nor {show(first)} is shown to be better: {listed(undecided)}."
    rest = [f"{listed(undecided)}."] if undecided else []
    return " ".join([f"Against {show(first)}, {name} is {', and '.join(clauses)}.", *rest])


def _notes(table: pd.DataFrame, settings: pd.DataFrame) -> Iterator[str]:
    if settings.empty:
        yield "The designs have the same settings."
    if table["ci95"].notna().any():
        yield f"± is a 95% confidence interval over {table['seeds'].max()} seeds."
    if (table["verdict"] == "one seed").any():
        yield "To tell differences from noise, compare experiment files with --seeds 2 or more."
    if (table["verdict"] == "borderline").any():
        yield "Among this many metrics, a borderline difference may be chance; raise --seeds."
    if table["lower_bound"].any():
        yield NOTE
    if (table["verdict"] == "unknown").any():
        yield _UNKNOWN


def write_compare_report(
    table: pd.DataFrame,
    settings: pd.DataFrame,
    warnings: Sequence[str],
    summary: Mapping[str, Any],
    folder: Path,
) -> None:
    page = answer_page("Lanner comparison", compare_answer(table, settings, 400), warnings, summary)
    parts = [part for _, part in table.groupby("metric", sort=False) if part["mean"].notna().any()]
    if len(parts) > _MOST_DRAWN:
        page.note(f"The first {_MOST_DRAWN} of {len(parts)} metrics are drawn.")
    if parts:
        page.heading("Side by side")
        if table["lower_bound"].any():
            page.text("A hollow marker is a lower bound.")
    with plotting():
        page.figure(_plots(parts[:_MOST_DRAWN]), folder / "compare")
    page.experiment("The first design", summary)
    page.write(folder / "report.html")


def _plots(parts: Sequence[pd.DataFrame]) -> Figure:
    columns = max(1, min(_PER_ROW, len(parts)))
    rows = max(1, -(-len(parts) // columns))
    designs = max(map(len, parts), default=0)
    figure = new_figure(1 + 3 * columns, rows * (1 + 0.3 * designs))
    figure.set_layout_engine("constrained", hspace=0.12, wspace=0.05)
    for position, part in enumerate(parts):
        axes = figure.add_subplot(rows, columns, position + 1)
        _draw(axes, part)
        axes.tick_params(labelleft=position % columns == 0)
    return figure


def _draw(axes: Axes, part: pd.DataFrame) -> None:
    metric = Metric.named(part["metric"].iloc[0])
    for number, row in enumerate(part.to_dict("records")):
        colour = line_style(number)["color"]
        spread = row["ci95"] if row["ci95"] > 0 else 0
        axes.errorbar(
            row["mean"],
            number,
            xerr=[[min(spread, 0.9 * abs(row["mean"]))], [spread]],
            color=colour,
            marker=marker_of(number),
            markerfacecolor="white" if row["lower_bound"] else colour,
            capsize=3,
        )
    axes.set_yticks(range(len(part)), [shortened(name, 24) for name in part["design"]])
    title = shortened(capitalised(owner_in_words(metric)))
    axes.set(ylim=(len(part) - 0.5, -0.5), xlabel=metric_axis_label(metric), title=title)
    is_wide = 0 < _WIDEST_LINEAR * part["mean"].min() < part["mean"].max()
    if metric.unit == "ns":
        nanoseconds_axis(axes, "x", may_be_logarithmic=is_wide)
        if is_wide:
            axes.xaxis.set_major_locator(LogLocator(numticks=4))
            axes.margins(x=0.12)
            return
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_xlim(0, 1.1 * axes.dataLim.x1 or 1)
