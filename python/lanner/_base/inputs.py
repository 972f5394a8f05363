"""The files that an experiment names."""

import copy
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lanner._base.errors import about
from lanner._base.paths import expand_home
from lanner._base.text import read_text
from lanner._base.toml import read_toml


class Snapshot:
    """Each file as it was when first read, so that an edit cannot reach half of a search's runs."""

    def __init__(self) -> None:
        self._texts: dict[Path, str] = {}
        self._tables: dict[Path, dict[str, Any]] = {}
        self.trace_stamps: dict[Path, str] = {}
        """Traces are too large to keep, so only a change of one can be noticed."""

    def text(self, path: Path) -> str:
        if path not in self._texts:
            self._texts[path] = read_text(path, errors="replace")
        return self._texts[path]

    def toml(self, path: Path) -> dict[str, Any]:
        if path not in self._tables:
            self._tables[path] = read_toml(path)
        return copy.deepcopy(self._tables[path])


class InputFiles:
    def __init__(self, folder: Path, snapshot: Snapshot | None = None) -> None:
        self._folder, self._snapshot = folder, snapshot or Snapshot()
        self.stamps: list[str] = []
        """A hash of each file that has been read, so that a resumed sweep notices changes."""
        self.traces: dict[Path, str] = {}
        """The stamp that each trace had when the snapshot first saw it."""

    def path(self, name: str) -> Path:
        return self._folder / expand_home(name)

    @contextmanager
    def blaming(self, key: str, name: str) -> Iterator[None]:
        """Makes input errors name the key and the file."""
        with about(key), about(self.path(name)):
            yield

    def text(self, key: str, name: str) -> str:
        with self.blaming(key, name):
            text = self._snapshot.text(self.path(name))
        self.stamps.append(hashlib.sha256(text.encode()).hexdigest())
        return text

    def note_trace(self, name: str, stamp: str) -> None:
        path = self.path(name)
        self.stamps.append(stamp)
        self.traces[path] = self._snapshot.trace_stamps.setdefault(path, stamp)
