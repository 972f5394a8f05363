"""Writes results so that a failure half-way never damages what was there."""

import contextlib
import signal
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from lanner._errors import InputError

_TEXT_COLUMNS = ("job", "class")
# A spreadsheet would run text that starts like this as a formula, unless an apostrophe leads.
_FORMULA_STARTS = ("=", "+", "-", "@", "'")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextlib.contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A temporary folder inside `folder`. If that is new and stays empty, it goes again too."""
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".lanner-", dir=folder.absolute())
    except OSError as error:
        raise InputError(
            f"{folder}: cannot hold results: {error.strerror}; choose another folder"
        ) from None
    try:
        with scratch as name:
            yield Path(name)
    finally:
        with contextlib.suppress(OSError):
            for path in created:
                path.rmdir()


@contextlib.contextmanager
def replacing_files(folder: Path, keep_old_in: str | None = None) -> Iterator[Path]:
    """A folder to write in. When all is written, its files replace those in `folder` together."""
    with scratch_in(folder) as draft:
        yield draft
        with _signals_deferred():
            for new in sorted(draft.iterdir()):
                old = folder / new.name
                if keep_old_in is not None and old.exists():
                    (folder / keep_old_in).mkdir(exist_ok=True)
                    old.replace(folder / keep_old_in / new.name)
                new.replace(old)


@contextlib.contextmanager
def _signals_deferred() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    handlers = {s: signal.signal(s, lambda number, _: caught.append(number)) for s in _STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


def write_csv(table: pd.DataFrame, path: Path) -> None:
    text = table.select_dtypes(exclude=["number", "bool"])
    guarded = {
        str(name): text[name].map(lambda cell: f"'{cell}" if _looks_like_formula(cell) else cell)
        for name in text
        if any(map(_looks_like_formula, text[name].unique()))
    }
    table.assign(**guarded).to_csv(path, index=False)


def _looks_like_formula(cell: object) -> bool:
    return isinstance(cell, str) and cell.startswith(_FORMULA_STARTS)


def read_csv(path: Path) -> pd.DataFrame:
    names = dict.fromkeys(_TEXT_COLUMNS, str)
    table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values="")
    return table.assign(
        **{name: table[name].str.removeprefix("'") for name in names if name in table}
    )
