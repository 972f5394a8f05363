"""Writes an experiment back as a TOML file."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from lanner._base.checks import plain
from lanner._config.experiment import Draft, Experiment
from lanner._config.include import path_keys
from lanner._config.overrides import dotted

_LINE = 100


def standalone(experiment: Experiment) -> Draft:
    """With what it includes written out, so that no included key comes back when a table is set."""
    return replace(experiment._draft, tables=experiment._draft.whole(), removed=())


def as_toml(experiment: Experiment, folder: Path) -> str:
    """The keys that were given, with paths that count from `folder`."""
    setup, tables = experiment._setup, plain(standalone(experiment).tables)
    for table, name in path_keys(tables, setup.plugins):
        if not table[name].startswith(("/", "~")):
            table[name] = os.path.relpath((setup.folder / table[name]).resolve(), folder.resolve())
    return "\n".join(_lines(tables, ())).strip() + "\n"


def table_as_toml(name: str, table: Mapping[str, Any]) -> list[str]:
    return "\n".join(_lines(table, (name,))).strip().splitlines()


def _lines(table: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[str]:
    has_headings = path in ((), ("job",), ("vfabric",))
    sections = {k: v for k, v in table.items() if has_headings and isinstance(v, Mapping)}
    if path and (len(sections) < len(table) or not table):
        yield f"\n[{dotted(*path)}]"
    for key, value in table.items():
        if key not in sections:
            yield _assignment(key, value)
    for key, section in sections.items():
        yield from _lines(section, (*path, key))


def _assignment(key: str, value: Any) -> str:
    line = f"{dotted(key)} = {inline_toml(value)}"
    if len(line) <= _LINE or not isinstance(value, list | tuple):
        return line
    rows = ["   "]
    for item in map(inline_toml, value):
        if len(rows[-1]) + len(item) + 2 > _LINE:
            rows.append("   ")
        rows[-1] += f" {item},"
    return "\n".join([f"{dotted(key)} = [", *rows, "]"])


def inline_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{dotted(key)} = {inline_toml(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inline_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)
