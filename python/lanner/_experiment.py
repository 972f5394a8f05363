"""An experiment, from a TOML file or from Python."""

import copy
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lanner._errors import InputError, about
from lanner._overrides import overridden
from lanner._setup import Setup
from lanner._text import read_text

PathLike = str | os.PathLike[str]


class Experiment:
    """A checked description of a network, its traffic and a run. It never changes.

    `tables` has the layout of an experiment file. `path` is the file that paths count from.
    """

    def __init__(self, tables: Mapping[str, Any], path: PathLike | None = None) -> None:
        self._tables = copy.deepcopy(dict(tables))
        self.path = None if path is None else Path(path)
        with about(self.path):
            self._setup = Setup(
                self._tables, (self.path.parent if self.path else Path()).absolute()
            )

    def with_settings(self, settings: Mapping[str, Any]) -> "Experiment":
        """A copy with some dotted keys set, as by `--set`. A value of None removes the key."""
        with about(self.path):
            return Experiment(overridden(self._tables, settings), self.path)

    def to_dict(self) -> dict[str, Any]:
        """The experiment with every default filled in."""
        return copy.deepcopy(self._setup.filled)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = 'note that text and quantities need quotes, as in "40ns"'
        if "\u00a0" in text:
            hint = "it holds a no-break space, which must be a plain one"
        raise InputError(f"{path}: is not valid TOML: {error}; {hint}") from None


def load(path: PathLike, settings: Mapping[str, Any] | None = None) -> Experiment:
    """Reads an experiment file, with some dotted keys set as by `--set`."""
    with about(Path(path)):
        return Experiment(overridden(read_toml(Path(path)), settings or {}), path)


ExperimentLike = Experiment | Mapping[str, Any] | PathLike


def as_experiment(source: ExperimentLike) -> Experiment:
    if isinstance(source, Experiment):
        return source
    return Experiment(source) if isinstance(source, Mapping) else load(source)
