"""The key `include`: files and shipped machines, whose keys lie beneath the experiment's own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lanner._base.checks import as_list, checked_name
from lanner._base.declarations import LINK_KINDS
from lanner._base.errors import InputError, about, show, suggest
from lanner._base.inputs import Snapshot
from lanner._base.paths import expand_home
from lanner._config.catalogue import catalogue, keys_left_behind, other_names
from lanner._config.plugins import Plugins
from lanner._config.settings import Table

MACHINES = Path(__file__).with_name("machines")

# In each of these tables, a key of the group replaces the others.
_ALTERNATIVES = {
    "job": ({"message", "sizes", "size_cdf"}, {"on_time", "messages_per_period"}),
    "arbiter": ({"opensm", "opafm"},),
    "topology": ({"path", "edges"},),
}
_BY_SERVICE_LEVEL = ("sl2vl", "sl2sc")


class _File(NamedTuple):
    """An included file. The kind of topology and the classes are those that it was written for."""

    path: Path
    tables: Table
    kind: object
    classes: list[str]


def included_by(
    tables: Mapping[str, Any], folder: Path, plugins: Plugins, snapshot: Snapshot
) -> Table:
    """All that the tables include. Of several files, a later one wins."""
    files: dict[Path, _File] = {}
    for file in _files_beneath(tables, folder, plugins, snapshot):
        # Applied again, a file that two others include would undo what the first of them changed.
        files.setdefault(file.path, file)
    layers = [*(file.tables for file in files.values()), tables]
    final_kind, classes = kind_of_topology(*layers), classes_of(*layers)
    merged: Table = {}
    for count, file in enumerate(files.values(), 1):
        included = file.tables
        kind = file.kind or ("topology" in included and kind_of_topology(*layers[:count]))
        if kind and kind != final_kind:
            # Its routing was chosen for a network that is not the experiment's.
            included = {k: v for k, v in included.items() if k not in ("topology", "routing")}
        _name_moved_classes(included, file.classes or classes_of(*layers[:count]), classes, plugins)
        merged = overlaid(merged, included, classes, plugins)
    return merged


def _files_beneath(
    tables: Mapping[str, Any],
    folder: Path,
    plugins: Plugins,
    snapshot: Snapshot,
    within: tuple[Path, ...] = (),
) -> Iterator[_File]:
    """Each included file, after the files that it includes itself."""
    for name in as_list(tables.get("include", [])):
        path = _located(checked_name("include", name), folder)
        if path.resolve() in within:
            raise InputError(f"include: {show(name)} includes itself; remove one of the includes")
        with about("include"), about(path):
            own = _with_full_paths(snapshot.toml(path), path.parent, plugins)
            chain = (*within, path.resolve())
            beneath = list(_files_beneath(own, path.parent, plugins, snapshot, chain))
        own.pop("include", None)
        layers = [*(file.tables for file in beneath), own]
        classes = classes_of(*layers)
        yield from (file._replace(classes=file.classes or classes) for file in beneath)
        yield _File(path.resolve(), own, kind_of_topology(*layers), classes)


def _name_moved_classes(
    tables: Table, own: Sequence[str], classes: Sequence[str], plugins: Plugins
) -> None:
    """Makes a file's lists follow its `own` classes, if the experiment reorders those."""
    if all(classes.index(name) == n for n, name in enumerate(own) if name in classes):
        return
    for model in catalogue(plugins):
        if not isinstance(table := tables.get(model.section), dict):
            continue
        for name in (name for each in model.parameters if each.per_class for name in each.names):
            values = table.get(name)
            if name in _BY_SERVICE_LEVEL or not isinstance(values, list):
                continue
            if len(values) == len(own):
                pairs = zip(own, values, strict=True)
                table[name] = {each: value for each, value in pairs if each in classes}


def kind_of_topology(*layers: Mapping[str, Any]) -> object:
    """That of the last of these experiments' tables that names one."""
    topologies = (each.get("topology") for each in reversed(layers))
    return next((t["kind"] for t in topologies if isinstance(t, Mapping) and t.get("kind")), None)


def classes_of(*layers: Mapping[str, Any]) -> list[str]:
    """Those of the last of these experiments' tables that lists any."""
    listed = [each["classes"] for each in layers if "classes" in each]
    return list(map(str, as_list(listed[-1]))) if listed else []


@contextmanager
def naming_includes(
    tables: Mapping[str, Any], whole: Mapping[str, Any], included_by_one: Callable[[str], Table]
) -> Iterator[None]:
    """Makes an error about a key that only `whole` holds name the include that it came from."""
    try:
        yield
    except InputError as error:
        key = str(error).partition(": ")[0].partition(", ")[0]
        is_included = _holds(whole, key) and not _holds(tables, key)
        for name in reversed(as_list(tables.get("include", []))) if is_included else ():
            if _holds(included_by_one(name), key):
                raise InputError(f"include {show(name)}: {error}") from None
        raise


def _holds(tables: Any, key: str) -> bool:
    for name in key.split("."):
        if not isinstance(tables, Mapping) or name not in tables:
            return False
        tables = tables[name]
    return True


def _located(name: str, folder: Path) -> Path:
    machines = {path.stem: path for path in sorted(MACHINES.glob("*.toml"))}
    path = folder / expand_home(name)
    if name in machines and path.is_file():
        raise InputError(
            f"include: {show(name)} is both a file and a shipped machine; rename the file, or "
            f"write {show('./' + name)} for it"
        )
    if name in machines or path.exists() or path.suffix or "/" in name:
        return machines.get(name, path)
    known = [*machines, *(each.name for each in sorted(folder.glob("*.toml")))]
    raise InputError(
        f"include: {show(name)} is neither a file nor a shipped machine; {suggest(name, known)}"
    )


def _with_full_paths(tables: Table, folder: Path, plugins: Plugins) -> Table:
    """Paths count from the file in which they are written."""
    for table, name in path_keys(tables, plugins):
        table[name] = str(folder / expand_home(table[name]))
    return tables


def path_keys(tables: Table, plugins: Plugins) -> Iterator[tuple[Table, str]]:
    """Each key that names a file, once, with the table that holds it."""
    declared = {
        ("arbiter" if model.section == "site" else model.section, parameter.name)
        for model in catalogue(plugins)
        for parameter in model.parameters
        if parameter.unit in ("path", "size distribution")
    }
    for section, name in declared:
        own = tables.get(section)
        for table in own.values() if section == "job" and isinstance(own, dict) else [own]:
            if isinstance(table, dict) and isinstance(table.get(name), str):
                yield table, name


def overlaid(
    lower: Mapping[str, Any], upper: Mapping[str, Any], classes: Sequence[str], plugins: Plugins
) -> Table:
    """The keys of both experiments' tables, with those of `upper` in force."""

    def merged(lower: Mapping[str, Any], upper: Mapping[str, Any], at: tuple[str, ...]) -> Table:
        table = _still_in_force(lower, upper, plugins, at)
        for name, value in upper.items():
            if isinstance(value, Mapping) and name in table:
                beneath = table[name]
                if not isinstance(beneath, Mapping):
                    is_by_class = at and {*value} & {*classes}
                    beneath = _by_class((*at, name), beneath, classes) if is_by_class else {}
                value = merged(beneath, value, (*at, name))
            table[name] = value
        return table

    return merged(lower, upper, ())


def _by_class(key: Sequence[str], value: object, classes: Sequence[str]) -> Table:
    """One value for all classes, or a list with one for each, as a table by their names."""
    if isinstance(value, list):
        if len(value) > len(classes):
            raise InputError(f"{'.'.join(key)}: an included file lists more values than classes")
        return dict(zip(classes, value, strict=False))
    return dict.fromkeys(classes, value)


def _still_in_force(
    lower: Mapping[str, Any], upper: Mapping[str, Any], plugins: Plugins, at: tuple[str, ...]
) -> Table:
    """`lower`, without the keys that would contradict `upper` or take precedence over it."""
    kept, dropped = dict(lower), set()
    if at == ("links",):
        for kind in LINK_KINDS:
            if isinstance(own := kept.get(kind), Mapping):
                kept[kind] = {name: value for name, value in own.items() if name not in upper}
    elif at and len(at) == (2 if at[0] == "job" else 1):
        dropped = keys_left_behind(at[0], lower, upper.get("kind"), plugins)
        for group in _ALTERNATIVES.get(at[0], ()):
            dropped |= group if group & {*upper} else set()
    dropped |= {other for name in upper for other in other_names((*at, name), plugins)}
    return {name: value for name, value in kept.items() if name not in dropped}
