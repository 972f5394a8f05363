"""The models and their parameters, as a table and as the reference page."""

import pandas as pd

from lanner._catalogue import catalogue
from lanner._declarations import Model, Parameter
from lanner._errors import InputError, show, suggest


def select_models(name: str | None) -> list[Model]:
    """The model of that name, or all models of the section of that name."""
    found = [model for model in catalogue() if name in (None, model.name, model.section)]
    if not found:
        names = dict.fromkeys(n for model in catalogue() for n in (model.section, model.name))
        raise InputError(f"there is no model {show(name)}; {suggest(name, names)}")
    return found


def models(name: str | None = None) -> pd.DataFrame:
    """Without a name, one row per model. With a model's or a section's, one per parameter."""
    if name is None:
        rows = [(model.section, model.name, model.summary) for model in catalogue()]
        return pd.DataFrame(rows, columns=["section", "model", "summary"])
    return pd.DataFrame(
        [(model.name, *describe(p)) for model in select_models(name) for p in model.parameters],
        columns=["model", "parameter", "unit", "default", "range", "help"],
    )


def describe(parameter: Parameter) -> tuple[str, str, str, str, str]:
    unit = parameter.unit + (" per class" if parameter.per_class else "")
    bounds = parameter.range.replace("..", " to ").replace("|", ", ")
    return parameter.name, unit, parameter.default, bounds, parameter.help


def reference_page() -> str:
    lines = ["# Parameter reference", "", "The output of `lanner models --markdown`."]
    for model in catalogue():
        title = model.name if model.name == model.section else f"{model.section}: {model.name}"
        lines += ["", f"## {title}", "", model.summary]
        if model.parameters:
            lines += [
                "",
                "| Parameter | Unit | Default | Range | Meaning |",
                "|---|---|---|---|---|",
            ]
        for name, *fields in map(describe, model.parameters):
            lines.append(f"| `{name}` | {' | '.join(fields)} |")
    return "\n".join(lines) + "\n"
