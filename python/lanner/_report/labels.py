"""Short names for swept values that are too long for an axis or a column, such as whole tables."""

import contextlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd

from lanner._config.export import inline_toml

LONGEST_IN_LEGEND = 40
_LONGEST = 32


def with_short_labels(table: pd.DataFrame, keys: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """The table with short labels, and a sentence for each label that leaves something out."""
    legend = []
    for key in (key for key in keys if not pd.api.types.is_numeric_dtype(table[key])):
        cells = list(table[key].unique())
        values = [_value_of(cell) for cell in cells]
        labels = _told_apart([_label(value, values) for value in values])
        legend += [
            f"{key} {label} is {as_written(cell)}"
            for cell, value, label in zip(cells, values, labels, strict=True)
            if label != cell and value not in ({}, {"kind": label})
        ]
        table = table.assign(**{key: table[key].map(dict(zip(cells, labels, strict=True)))})
    return table, legend


def as_written(cell: object) -> str:
    """A swept value as --vary takes it. The tables of results hold it as JSON."""
    value = _value_of(cell)
    return inline_toml(value) if isinstance(value, dict | list) else str(cell)


def setting_labels(table: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """For each row, such as "arbiter.kind = vlarb, nic.mtu = 1KiB"."""
    return [", ".join(f"{key} = {row[key]}" for key in keys) for row in table.to_dict("records")]


def legend_labels(table: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """The same, with shorter keys and then on several lines, if a legend would cut them."""
    labels = setting_labels(table, keys)
    ends = [key.rpartition(".")[2] for key in keys]
    if max(map(len, labels), default=0) > LONGEST_IN_LEGEND and len({*ends}) == len(keys):
        labels = setting_labels(table[list(keys)].set_axis(ends, axis=1), ends)
        keys = ends
    if max(map(len, labels), default=0) > LONGEST_IN_LEGEND:
        for key in keys[1:]:
            labels = [label.replace(f", {key} = ", f",\n{key} = ") for label in labels]
    return labels


def _value_of(cell: object) -> Any:
    if isinstance(cell, str) and cell.startswith(("{", "[")):
        with contextlib.suppress(ValueError):
            return json.loads(cell)
    return cell


def _label(value: Any, values: Sequence[Any]) -> str:
    """Empty if nothing short stands for the value."""
    if isinstance(value, dict):
        return _label_of_table(value, [each for each in values if isinstance(each, dict)])
    texts = (value, PurePath(value).name) if isinstance(value, str) else (inline_toml(value),)
    return next((text for text in texts if len(text) <= _LONGEST), "")


def _label_of_table(table: Mapping[str, Any], tables: Sequence[Mapping[str, Any]]) -> str:
    """Its kind, and if there is room the keys in which it differs from others of that kind."""
    kind = str(table.get("kind", ""))
    alike = [each for each in tables if each.get("kind") == table.get("kind")]
    own = [
        f"{key}={value if isinstance(value, str) else inline_toml(value)}"
        for key, value in table.items()
        if any(each.get(key) != value for each in alike) or (not kind and len(alike) == 1)
    ]
    label = " ".join([kind, *own]).strip() if table else "defaults"
    return label if len(label) <= _LONGEST else kind


def _told_apart(labels: Sequence[str]) -> list[str]:
    """Labels that are empty or alike get their positions in the list."""
    counts = Counter(labels)
    return [
        label if label and counts[label] == 1 else f"{label} #{number}".strip()
        for number, label in enumerate(labels, 1)
    ]
