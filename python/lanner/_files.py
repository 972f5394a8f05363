"""Writes results so that a failure half-way never damages what was there."""

import contextlib
import signal
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from lanner._errors import InputError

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
