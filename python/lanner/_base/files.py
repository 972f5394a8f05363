"""Writes results so that a failure half-way never damages what was there."""

import contextlib
import fcntl
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from lanner._base.errors import InputError
from lanner._base.ownership import name_in, users_files

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SCRATCH_PREFIX = ".lanner-"
_LOCK = ".in-use"


@contextlib.contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A temporary folder inside `folder`. If that is new and stays empty, it goes again too."""
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=folder.absolute())
    except OSError as error:
        raise InputError(
            f"{folder}: cannot hold results: {error.strerror}; choose another folder"
        ) from None
    try:
        with scratch as name, _in_use(Path(name)):
            _clear_leftovers(folder)
            yield Path(name)
    finally:
        with contextlib.suppress(OSError):
            for path in created:
                path.rmdir()


@contextlib.contextmanager
def _in_use(scratch: Path) -> Iterator[None]:
    """Holds a lock, which even a killed process gives up. Its file appears only once it is held."""
    unlocked = scratch / f"{_LOCK}-soon"
    with unlocked.open("w") as lock:
        # On a file system without locks, nothing is ever cleared.
        with contextlib.suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_EX)
            unlocked.rename(scratch / _LOCK)
        yield


def _clear_leftovers(folder: Path) -> None:
    for scratch in folder.glob(f"{_SCRATCH_PREFIX}*"):
        with contextlib.suppress(OSError), (scratch / _LOCK).open("r+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(scratch)


@contextlib.contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """Where to write the file that the user named. When it is whole, it takes that place."""
    with scratch_in(path.parent) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextlib.contextmanager
def replacing_results(folder: Path, keep_old_in: str | None = None) -> Iterator[Path]:
    """A folder to write in. When all is written, its files replace those in `folder` together."""
    with scratch_in(folder) as scratch:
        draft = scratch / "results"
        draft.mkdir()
        yield draft
        with _signals_deferred():
            places = {path: name_in(folder, path.name) for path in sorted(draft.iterdir())}
            kept = {
                name: f"{keep_old_in}/{name_in(folder / keep_old_in, path.name)}"
                for path, name in places.items()
                if keep_old_in
            }
            if theirs := users_files(folder, [*places.values(), *kept.values()]):
                instead = draft.replace(tempfile.mkdtemp(prefix="results-", dir=folder))
                raise InputError(
                    f"{folder}: the results would replace {', '.join(theirs)}, which Lanner did "
                    f"not write; they are in {instead} instead"
                )
            for name, new_name in kept.items():
                (folder / new_name).parent.mkdir(exist_ok=True)
                if (folder / name).exists():
                    (folder / name).replace(folder / new_name)
                else:
                    # An older run's file would pass for that of the run that is kept.
                    (folder / new_name).unlink(missing_ok=True)
            for path, name in places.items():
                path.replace(folder / name)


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
