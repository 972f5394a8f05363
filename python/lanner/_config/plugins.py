"""Compiles users' models into libraries that the engine can load, and keeps them in the cache."""

import hashlib
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lanner._base.cache import cached, stamp_of_contents
from lanner._base.engine import PACKAGE, version
from lanner._base.errors import EngineError, InputError
from lanner._base.paths import PathLike, expand_home

PluginFiles = PathLike | Iterable[PathLike]

_SOURCE_SUFFIXES = (".cc", ".cpp", ".cxx")
_ERROR = re.compile(r"\berror\b ?:|undefined reference|multiple definition|cannot find")


@dataclass(frozen=True)
class Plugin:
    name: str
    """The name of the user's file."""
    sha256: str
    """The hash of the user's file, followed by the headers of their own that it includes."""
    library: Path
    """Its name starts with a hash of all that went into it, included headers too."""
    source: Path | None = field(default=None, compare=False)
    """The user's file, if this process built it."""


Plugins = tuple[Plugin, ...]


def plugins_from_environment() -> Plugins:
    return with_plugins((), filter(None, os.environ.get("LANNER_PLUGINS", "").split(os.pathsep)))


def with_plugins(plugins: Plugins, files: PluginFiles) -> Plugins:
    """Adds those built from `files`. One that is given twice counts once, as it now is."""
    paths = [files] if isinstance(files, str | os.PathLike) else files
    built = [build_plugin(path) for path in paths]
    outdated = {each.source for each in built}
    kept = [each for each in plugins if each in built or each.source not in outdated]
    return tuple(dict.fromkeys([*kept, *built]))


def compile_flags() -> list[str]:
    # As in the engine, fused multiply-adds would round differently from one machine to the next.
    fixed = ["-std=c++17", "-O2", "-ffp-contract=off", "-fPIC", "-shared"]
    return [*fixed, f'-DLANNER_VERSION="{version()}"', f"-I{_headers()}"]


def _headers() -> Path:
    """The installed headers, or else those of the checkout."""
    for folder in (PACKAGE / "include", PACKAGE.parents[1] / "src"):
        if (folder / "core" / "model.h").is_file():
            return folder
    raise EngineError(f"{PACKAGE / 'include'}: Lanner's headers are missing; install Lanner again")


def build_plugin(file: PathLike) -> Plugin:
    """Puts a C++ file's library into the cache, or a copy of a library that is already built."""
    path = expand_home(file)
    if not path.name.isprintable():
        raise InputError(f"{str(path)!r}: has a control character in its name; rename it")
    if path.suffix not in (*_SOURCE_SUFFIXES, ".so"):
        raise InputError(
            f"{path}: is not a plug-in; give a C++ file (.cc, .cpp or .cxx) or a built .so"
        )
    try:
        contents = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: the plug-in cannot be read: {error.strerror}") from None
    is_built = path.suffix == ".so"
    command = () if is_built else (*_compiler(), *compile_flags())
    files, stamp = (
        ([path], stamp_of_contents([path.name.encode(), contents]))
        if is_built
        else _scan(command, path)
    )
    included = (each for each in files if not each.samefile(path))
    own = (each.read_bytes() for each in included if not each.is_relative_to(_headers()))
    digest = hashlib.sha256(b"".join([contents, *own])).hexdigest()
    # The engine names a plug-in by what follows the first dash.
    name = f"{stamp}-{path.name}.so"

    def fill(folder: Path) -> None:
        if is_built:
            (folder / name).write_bytes(contents)
        else:
            _run_compiler(command, path, "-o", str(folder / name))

    return Plugin(path.name, digest, cached(stamp, fill) / name, path.resolve())


def _compiler() -> list[str]:
    try:
        return shlex.split(os.environ.get("CXX", "")) or ["c++"]
    except ValueError as error:
        raise InputError(f"CXX: is not a command: {error}") from None


_scanned: dict[tuple[Sequence[str], Path], tuple[list[Path], str]] = {}
"""By command and source: the files that it was last seen to read, and their stamp."""


def _scan(command: Sequence[str], source: Path) -> tuple[list[Path], str]:
    """The source and its headers, except the system's; and a stamp of those and the command."""

    def stamp_of(files: Iterable[Path]) -> str:
        words = map(os.fsencode, (*command, source.name))
        return stamp_of_contents([*words, *(file.read_bytes() for file in files)])

    # Asking the compiler is slow, and its answer stands until one of those files changes.
    key = command, source.absolute()
    files, stamp = _scanned.get(key, ([], ""))
    if not all(file.is_file() for file in files) or stamp_of(files) != stamp:
        files = [source.absolute(), *_included_by(command, source)]
        stamp = stamp_of(files)
        _scanned[key] = files, stamp
    return files, stamp


def _included_by(command: Sequence[str], source: Path) -> list[Path]:
    """Reads the rule that the compiler writes for make."""
    rule = _run_compiler(command, source, "-MM", "-MT", "plugin").replace("\\\n", " ")
    words = re.findall(r"(?:\\ |\S)+", rule.partition(":")[2])
    names = (re.sub(r"\\([ #:])", r"\1", word).replace("$$", "$") for word in words)
    return [Path(name).absolute() for name in names if Path(name).is_file()]


def _run_compiler(command: Sequence[str], source: Path, *options: str) -> str:
    """Returns what it prints. Of its errors only the first is raised, as the rest often follow."""
    line = [*command, f"./{source}" if str(source).startswith(("-", "@")) else str(source)]
    try:
        done = subprocess.run(
            [*line, *options],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | {"LC_ALL": "C"},
            check=False,
        )
    except OSError as error:
        raise InputError(
            f"{source}: the compiler {command[0]} cannot be run: {error.strerror}; "
            "set CXX to a C++17 compiler, or give a built .so"
        ) from None
    if done.returncode != 0:
        problem = _first_error(done.stderr.decode(errors="replace"), source)
        raise InputError(
            f"{source}: does not compile: {problem or f'status {done.returncode}'}. "
            "For all errors, compile it with the flags that `lanner plugin --flags` prints"
        )
    return os.fsdecode(done.stdout)


def _first_error(output: str, source: Path) -> str:
    lines = output.splitlines()
    place = next((n for n, line in enumerate(lines) if _ERROR.search(line)), None)
    if place is None:
        return lines[0] if lines else ""
    if lines[place].startswith(f"{source}:"):
        return lines[place]
    # An error inside a header or a macro: also name the user's line that led to it.
    own = re.compile(rf"{re.escape(str(source))}:\d+")
    nearest = filter(None, map(own.search, [*lines[:place][::-1], *lines[place:]]))
    return lines[place] + next((f" (from {found[0]})" for found in nearest), "")
