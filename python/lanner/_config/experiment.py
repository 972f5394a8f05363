"""An experiment, from a TOML file or from Python."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from lanner._base.checks import plain
from lanner._base.errors import InputError, about, show, suggest
from lanner._base.inputs import Snapshot
from lanner._base.paths import PathLike, expand_home
from lanner._base.toml import read_toml
from lanner._config.catalogue import catalogue
from lanner._config.copies import with_copies
from lanner._config.credit_loops import refuse_credit_loop
from lanner._config.dtable import warnings_about_dtable
from lanner._config.host_tables import warnings_about_host_tables
from lanner._config.ignored import warnings_about_keys
from lanner._config.include import (
    classes_of,
    included_by,
    kind_of_topology,
    naming_includes,
    overlaid,
)
from lanner._config.overrides import empty_tables, jobs_added_by, overridden, paths_of
from lanner._config.plugins import PluginFiles, Plugins, plugins_from_environment, with_plugins
from lanner._config.setup import Setup


class Experiment:
    """A checked description of a network, its traffic and a run. It never changes.

    `tables` has the layout of an experiment file. `path` is the file that paths count from.
    `plugins` are C++ files or built libraries with further models; LANNER_PLUGINS adds to them.
    """

    def __init__(
        self, tables: Mapping[str, Any], path: PathLike | None = None, *, plugins: PluginFiles = ()
    ) -> None:
        if not isinstance(tables, Mapping):
            raise InputError(
                f"Experiment: {show(tables)} is not a dictionary of tables; to read a file, "
                "use lanner.load(PATH)"
            )
        path = None if path is None else expand_home(path)
        self._check(Draft.of(Draft(tables, path, plugins_from_environment()), plugins))
        self._check_routes()

    def _check(self, draft: "Draft") -> None:
        self.path = draft.path
        self._draft = replace(draft, tables=copy.deepcopy(dict(draft.tables)))
        with about(self.path):
            self._tables = with_copies(self._draft.whole())
            with naming_includes(draft.tables, self._tables, draft.included):
                self._setup = Setup(self._tables, draft.folder, draft.plugins, draft.snapshot)

    def _check_routes(self) -> "Experiment":
        """For a caller that may not run it. Every run checks the routes too."""
        with about(self.path):
            refuse_credit_loop(self._setup)
        return self

    def with_settings(self, settings: Mapping[str, Any]) -> "Experiment":
        """A copy with some dotted keys set, as by `--set`. A value of None removes the key.

        The files that it names are read again. Its plug-ins stay as they were built.
        """
        draft = replace(self._draft, snapshot=Snapshot())
        return draft.with_settings(settings).checked()._check_routes()

    def _variant(self, settings: Mapping[str, Any]) -> "Experiment":
        """A copy with these settings, and with its files as this experiment read them."""
        return self._draft.with_settings(settings).checked()

    def to_dict(self) -> dict[str, Any]:
        """The experiment with every default filled in."""
        return copy.deepcopy(self._setup.filled)

    @cached_property
    def _warnings(self) -> list[str]:
        changed = paths_of(chain(*self._draft.steps), self._tables)
        about_keys = warnings_about_keys(self._tables, self._setup, changed)
        about_tables = chain(
            warnings_about_dtable(self._setup), warnings_about_host_tables(self._setup)
        )
        return [*self._about_added_jobs(), *about_keys, *self._setup.warnings, *about_tables]

    def _about_added_jobs(self) -> Iterator[str]:
        added, jobs = self._draft.added_jobs, self._setup.filled["job"]
        others = [name for name in jobs if name not in added]
        for name in (name for name in added if name in jobs):
            of_class = [other for other in others if jobs[other]["class"] == name]
            hint = suggest(name, others)
            if of_class:
                meant = " or ".join(f"job.{other}" for other in of_class)
                hint = f"{show(name)} is a class; did you mean {meant}?"
            yield (
                f"job.{name}: there was no such job, so a new {jobs[name]['kind']} job was added, "
                f"in class {show(jobs[name]['class'])} on hosts {show(jobs[name]['hosts'])}. "
                f"To change an existing job: {hint}"
            )


@dataclass(frozen=True)
class Draft:
    """An experiment's tables before they are checked."""

    tables: Mapping[str, Any]
    path: Path | None = None
    plugins: Plugins = ()
    added_jobs: tuple[str, ...] = ()
    """The jobs that were not in the tables until one of their keys was set."""
    removed: tuple[str, ...] = ()
    """The keys that were set to None, which no included file brings back."""
    replaced: tuple[str, ...] = ()
    """The tables that were set as a whole, to which no included file adds."""
    inherits_topology: bool = False
    """Whether an included topology had only its kind set, so that the keys of both kinds stay."""
    origin: "Draft | None" = None
    """The draft from which `steps` led to this one."""
    steps: tuple[Mapping[str, Any], ...] = ()
    """The settings that were made since, in order."""
    snapshot: Snapshot = field(default_factory=Snapshot)

    @property
    def folder(self) -> Path:
        return (self.path.parent if self.path else Path()).absolute()

    def whole(self) -> Mapping[str, Any]:
        """The tables with all that they include."""
        if "include" not in self.tables:
            return self.tables
        included = included_by(self.tables, self.folder, self.plugins, self.snapshot)
        if self.inherits_topology:
            beneath = self._included_alone()
            included |= {"topology": beneath["topology"]} if "topology" in beneath else {}
        included = overridden(included, dict.fromkeys(self.removed), self.plugins)
        empty_tables(included, self.replaced)
        own = {name: value for name, value in self.tables.items() if name != "include"}
        return overlaid(included, own, classes_of(included, own), self.plugins)

    def included(self, names: object) -> dict[str, Any]:
        """What these files hold before the experiment's own keys displace any."""
        return included_by({"include": names}, self.folder, self.plugins, self.snapshot)

    def _included_alone(self) -> Mapping[str, Any]:
        return self.included(self.tables.get("include", []))

    def _has_included_kind(self) -> bool:
        own = kind_of_topology(self.tables)
        return not own or own == kind_of_topology(self._included_alone())

    @staticmethod
    def of(source: "ExperimentLike | Draft", plugins: PluginFiles = ()) -> "Draft":
        if isinstance(source, Draft):
            draft = source
        elif isinstance(source, Experiment):
            draft = source._draft
        elif isinstance(source, Mapping):
            draft = Draft(source, None, plugins_from_environment())
        else:
            draft = Draft(read_toml(Path(source)), expand_home(source), plugins_from_environment())
        built = with_plugins(draft.plugins, plugins)
        draft = replace(draft, tables=plain(draft.tables), plugins=built, snapshot=Snapshot())
        # The engine judges the plug-ins now, so that its refusal does not blame the experiment.
        catalogue(draft.plugins)
        return draft

    def with_settings(self, settings: Mapping[str, Any]) -> "Draft":
        settings = plain(settings)
        if "include" not in settings:
            return self._stepped(settings)
        # What job.* and a kind stand for depends on the includes, so every other key follows them.
        origin, first = self.origin or self, {"include": settings["include"]}
        draft = replace(
            origin,
            tables=overridden(origin.tables, first, self.plugins),
            plugins=self.plugins,
            snapshot=self.snapshot,
            origin=origin,
            steps=(first,),
        )
        for step in (*self.steps, settings):
            draft = draft._stepped({key: step[key] for key in step if key != "include"})
        return draft

    def _stepped(self, settings: Mapping[str, Any]) -> "Draft":
        with about(self.path):
            whole = self.whole()
            tables = overridden(self.tables, settings, self.plugins, whole)
            added = (*self.added_jobs, *jobs_added_by(settings, whole))
            changes_included_kind = "topology.kind" in settings and self._has_included_kind()
        removed = (*self.removed, *(key for key, value in settings.items() if value is None))
        wholes = (key for key, value in settings.items() if isinstance(value, Mapping))
        return replace(
            self,
            inherits_topology=self.inherits_topology or changes_included_kind,
            tables=tables,
            added_jobs=added,
            removed=removed,
            replaced=(*self.replaced, *wholes),
            origin=self.origin or self,
            steps=(*self.steps, settings),
        )

    def checked(self) -> Experiment:
        # The constructor would build the plug-ins again, from files that may have changed.
        experiment = Experiment.__new__(Experiment)
        experiment._check(self)
        return experiment


def load(
    path: PathLike, settings: Mapping[str, Any] | None = None, *, plugins: PluginFiles = ()
) -> Experiment:
    """Reads an experiment file. `settings` act as `--set` does, and `plugins` as `--plugin`."""
    return Draft.of(path, plugins).with_settings(settings or {}).checked()._check_routes()


ExperimentLike = Experiment | Mapping[str, Any] | PathLike


def as_experiment(source: ExperimentLike, plugins: PluginFiles = ()) -> Experiment:
    if isinstance(source, Experiment) and not plugins:
        return source
    return Draft.of(source, plugins).checked()
