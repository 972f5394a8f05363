"""Checks of what a user gave that need no declaration."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lanner._base.engine import most_classes
from lanner._base.errors import InputError, show, suggest


def as_list(value: Any) -> Sequence[Any]:
    """Where a list is expected, one item may stand alone."""
    return value if isinstance(value, list | tuple) else [value]


def plain(value: Any) -> Any:
    """A copy in the types that a file would give, for paths, ranges and NumPy's values."""
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, list | range):
        return list(map(plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return plain(value.tolist()) if hasattr(value, "tolist") else value


def require_positive(key: str, count: int) -> None:
    if count < 1:
        raise InputError(f"{key}: {count} is out of range; give 1 or more")


def choose(key: str, value: object, choices: Iterable[str]) -> str:
    options = list(choices)
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{key}: {show(value)} is unknown; {suggest(value, options)}")
    return value


def require_table(key: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{key}: {show(value)} is not a table; write [{key}] with its keys below")
    return value


def refuse_unknown(prefix: str, table: Mapping[str, Any], known: Iterable[str]) -> None:
    names = list(known)
    for name in table:
        if name not in names:
            raise InputError(f"{prefix}{name}: unknown key; {suggest(name, names)}")


def checked_name(key: str, name: object) -> str:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise InputError(f"{key}: {show(name)} is not a name; use printable text on one line")
    return name


def class_names(value: object) -> list[str]:
    if not isinstance(value, list | tuple) or not 0 < len(value) <= most_classes():
        raise InputError(
            f'classes: must list 1 to {most_classes()} names, such as ["mpi", "storage"]'
        )
    names = [checked_name("classes", name) for name in value]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"classes: {show(name)} is listed twice; list it once")
    return names
