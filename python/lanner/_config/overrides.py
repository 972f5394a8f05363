"""Changes to an experiment's tables, given as dotted keys."""

import copy
import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from lanner._base.errors import InputError, show
from lanner._base.toml import parse_toml
from lanner._config.catalogue import keys_left_behind, other_names
from lanner._config.plugins import Plugins
from lanner._config.series import expand_range

_EVERY_JOB = "job.*."


def parse_value(text: str) -> Any:
    """A TOML value, or else the text itself."""
    try:
        return parse_toml(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()


def parse_values(text: str) -> list[Any]:
    """Splits at the commas outside a TOML array, table or string, and spells out ranges."""
    values: list[Any] = []
    pending = ""
    for piece in text.split(","):
        pending += piece
        value = parse_value(pending)
        if value == pending.strip() and pending.lstrip().startswith(("[", "{", '"', "'")):
            pending += ","
            continue
        if pending.strip():
            values += expand_range(pending) or [value]
        pending = ""
    if pending:
        raise InputError(
            f"--vary: {show(pending[:-1])} is not valid TOML; check its brackets and quotes"
        )
    return values


def dotted(*names: str) -> str:
    """The key for a path of names, with quotes where TOML needs them."""
    return ".".join(
        name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)
        for name in names
    )


def split_assignment(option: str, text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{option} {text}: write KEY=VALUE, such as run.duration=1ms")
    return key.strip(), value


def overridden(
    tables: Mapping[str, Any],
    changes: Mapping[str, Any],
    plugins: Plugins,
    whole: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """A copy with each key set. A value of None removes the key, and job.*.KEY is every job's.

    `whole` is the tables with all that they include, whose jobs and kinds count too.
    """
    result = copy.deepcopy(dict(tables))
    gone = [_path(key) for key in changes if changes[key] is None and "*" not in key]
    included = [
        name
        for name in _jobs(whole or {})
        if name not in _jobs(tables) and ["job", name] not in gone and "job" not in changes
    ]
    # Kinds go first, so that the keys they drop are never ones that were just set.
    for key in sorted(changes, key=lambda key: not _changes_kind_only(key, changes)):
        jobs = list(dict.fromkeys([*included, *_jobs(result)]))
        if key.startswith(_EVERY_JOB) and not jobs and changes[key] is not None:
            raise InputError(f"{key}: there is no job to change; add a table [job.NAME]")
        for path in _paths(key, jobs):
            _set(result, key, path, changes[key], plugins, whole or {})
    return result


def _set(
    tables: dict[str, Any],
    key: str,
    path: list[str],
    value: Any,
    plugins: Plugins,
    whole: Mapping[str, Any],
) -> None:
    *parents, last = path
    table = tables
    for depth, name in enumerate(parents):
        table = table.setdefault(name, {})
        whole = whole[name] if isinstance(whole.get(name), Mapping) else {}
        if not isinstance(table, dict):
            raise InputError(
                f"{key}: {'.'.join(parents[: depth + 1])} is not a table; set it as a whole"
            )
    if last == "kind" and parents:
        # This lets arbiter.kind=round_robin apply to a file that holds another arbiter's table.
        for name in keys_left_behind(parents[0], {**whole, **table}, value, plugins):
            table.pop(name, None)
    for name in other_names(path, plugins):
        table.pop(name, None)
    if value is None:
        table.pop(last, None)
    else:
        table[last] = copy.deepcopy(value)


def _jobs(tables: Mapping[str, Any]) -> Mapping[str, Any]:
    jobs = tables.get("job")
    return jobs if isinstance(jobs, Mapping) else {}


def _paths(key: str, jobs: Iterable[str]) -> list[list[str]]:
    """The key's own path, or one for each job that job.* stands for."""
    if not key.startswith(_EVERY_JOB):
        return [_path(key)]
    within = _path(key.removeprefix(_EVERY_JOB))
    return [["job", name, *within] for name in jobs]


def paths_of(keys: Iterable[str], tables: Mapping[str, Any]) -> set[tuple[str, ...]]:
    """Where these dotted keys are in the tables."""
    return {tuple(path) for key in keys for path in _paths(key, _jobs(tables))}


def empty_tables(tables: dict[str, Any], keys: Iterable[str]) -> None:
    """Empties what these dotted keys hold, if anything. A job thus keeps its place in the order."""
    for *parents, last in sorted(paths_of(keys, tables)):
        table: Any = tables
        for name in parents:
            table = table.get(name) if isinstance(table, dict) else None
        if isinstance(table, dict) and last in table:
            table[last] = {}


def is_undone(key: str, later: Iterable[str], tables: Mapping[str, Any], plugins: Plugins) -> bool:
    """Whether later dotted keys replace a table that holds this one, or set all of it again."""
    own, set_later = paths_of([key], tables), paths_of(later, tables)
    synonyms = {(*path[:-1], name) for path in set_later for name in other_names(path, plugins)}
    return own <= set_later | synonyms or any(
        path[:depth] in set_later for path in own for depth in range(1, len(path))
    )


def jobs_added_by(changes: Mapping[str, Any], tables: Mapping[str, Any]) -> list[str]:
    """The jobs that these changes create by setting one key, perhaps under a misspelt name."""
    paths = [_path(key) for key in changes if not key.startswith(_EVERY_JOB)]
    jobs = _jobs(tables)
    if not jobs or ["job"] in paths:
        return []
    named = (path[1] for path in paths if path[0] == "job" and path[:2] not in paths)
    return [name for name in dict.fromkeys(named) if name not in jobs]


def _changes_kind_only(key: str, changes: Mapping[str, Any]) -> bool:
    return key.endswith(".kind") and key.removesuffix(".kind") not in changes


def _path(key: str) -> list[str]:
    try:
        node: Any = tomllib.loads(f"{key} = 0")
    except ValueError:
        raise InputError(
            f"{show(key)} is not a key; write names joined by dots, such as run.duration"
        ) from None
    path = []
    while isinstance(node, dict):
        name, node = next(iter(node.items()))
        path.append(name)
    return path
