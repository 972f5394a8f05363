"""The points of a sweep: every combination of some keys' values."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from lanner._base.errors import InputError
from lanner._config.experiment import Draft
from lanner._config.overrides import is_undone
from lanner._report.labels import as_written

Vary = Mapping[Any, Iterable[Any]]
"""A key and its values, or a tuple of keys and a tuple of their values for each point."""


class Point(NamedTuple):
    labels: dict[str, Any]
    """Its cells in a table, by key."""
    draft: Draft

    @property
    def place(self) -> str:
        return "at " + ", ".join(f"{key} = {as_written(cell)}" for key, cell in self.labels.items())


class Grid:
    def __init__(self, vary: Vary) -> None:
        self._rows: dict[tuple[str, ...], list[tuple[Any, ...]]] = {}
        for keys, values in vary.items():
            if isinstance(keys, str):
                self._rows[(keys,)] = [(value,) for value in _distinct(keys, values)]
            else:
                self._rows[tuple(keys)] = _paired(keys, _distinct(", ".join(keys), values))
        self.axes = list(self._rows)
        """The keys, with those that are paired in one tuple."""
        self.keys = [key for keys in self.axes for key in keys]
        self.settings = [key for keys in self.keys for key in keys.split("+")]
        if "seed" in self.settings:
            raise InputError("--vary seed: seeds are repeats, not settings; use --seeds N")
        for key in self.keys:
            if self.keys.count(key) > 1:
                raise InputError(f"--vary {key}: is given twice; list all its values at once")
        self.size = math.prod(map(len, self._rows.values()))

    def warnings(self, points: Iterable[Point]) -> Iterator[str]:
        if len(self.keys) < 2:
            return
        by_jobs = {tuple(point.draft.whole().get("job", ())): point.draft for point in points}
        for number, keys in enumerate(self.keys, 1):
            later = [key for each in self.keys[number:] for key in each.split("+")]
            for key in keys.split("+"):
                if any(
                    is_undone(key, later, each.whole(), each.plugins) for each in by_jobs.values()
                ):
                    yield (
                        f"--vary {key}: a later key undoes it, so its values label runs that do "
                        "not have them; give it last, or leave it out"
                    )

    def points(self, base: Draft) -> Iterator[Point]:
        is_numeric = {
            key: all(type(row[column]) in (int, float) for row in rows)
            for keys, rows in self._rows.items()
            for column, key in enumerate(keys)
        }
        for rows in product(*self._rows.values()):
            point = dict(zip(self.keys, (value for row in rows for value in row), strict=True))
            labels = {
                key: value
                if isinstance(value, str) or is_numeric[key]
                else json.dumps(value, ensure_ascii=False, default=str)
                for key, value in point.items()
            }
            settings: dict[str, Any] = {}
            for keys, value in point.items():
                for key in keys.split("+"):
                    # A key that is given again is set in its later place.
                    settings.pop(key, None)
                    settings[key] = value
            yield Point(labels, base.with_settings(settings))


def _distinct(key: str, given: Iterable[Any]) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"--vary {key}: the values are not a list; give one, such as [0.1, 0.2]")
    values: list[Any] = []
    for value in _plain(given):
        if value not in values:
            values.append(value)
    if not values:
        raise InputError(f"--vary {key}: has no values; list some, such as 0.1,0.2")
    return values


def _paired(keys: Sequence[str], rows: Sequence[Any]) -> list[tuple[Any, ...]]:
    if any(not isinstance(row, list | tuple) or len(row) != len(keys) for row in rows):
        raise InputError(f"--vary {', '.join(keys)}: give each point a value for each of these")
    return [tuple(map(_plain, row)) for row in rows]


def _plain(value: Any) -> Any:
    """Arrays hold numbers of their own types, which an experiment does not take."""
    return value.tolist() if hasattr(value, "tolist") else value
