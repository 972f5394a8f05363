"""Omni-Path's grouping: service levels into traffic classes, and hosts into vFabrics."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lanner._base.checks import checked_name, choose, require_table
from lanner._base.declarations import Model
from lanner._base.errors import InputError, show
from lanner._base.scope import Scope
from lanner._config.sections import VFABRIC
from lanner._config.settings import Settings


@dataclass(frozen=True)
class VFabric:
    name: str
    hosts: Sequence[int]
    classes: Sequence[str]

    def confine(self, key: str, job: Mapping[str, Any], scope: Scope) -> Scope:
        """Refuses a job that reaches outside. In the scope returned, "all" means these hosts."""
        inner = replace(scope, hosts=self.hosts)
        for name in ("hosts", "targets"):
            reached = inner.host_list(f"{key}.{name}", job.get(name, "all"))
            if outside := set(reached) - set(self.hosts):
                raise InputError(
                    f"{key}.{name}: host {min(outside)} is not in vfabric {show(self.name)}; "
                    "add it there, or choose another"
                )
        if job["class"] not in self.classes:
            raise InputError(
                f"{key}.class: {show(job['class'])} is not in the traffic class of vfabric "
                f"{show(self.name)}; choose from {', '.join(self.classes)}"
            )
        return inner

    def warnings(self, key: str, job: Mapping[str, Any], model: Model) -> Iterator[str]:
        """About the job's further classes, such as collective_class, that lie outside."""
        for name in (each.name for each in model.parameters if each.unit == "class"):
            if name in job and job[name] not in self.classes:
                yield (
                    f"{key}.{name}: {show(job[name])} is not in the traffic class of vfabric "
                    f"{show(self.name)}, so these messages leave it; choose from "
                    + ", ".join(self.classes)
                )


def read_vfabrics(
    settings: Settings, groups: Mapping[str, Any], tables: Mapping[str, Any]
) -> dict[str, VFabric]:
    """`groups` is the table [traffic_classes]. A class can stand as a group of its own."""
    scope, filled = settings.scope, settings.filled
    filled["traffic_classes"] = _traffic_classes(groups, scope)
    known = {each: [each] for each in scope.classes} | filled["traffic_classes"]
    filled["vfabric"], vfabrics = {}, {}
    for name, table in tables.items():
        key = f"vfabric.{checked_name('vfabric', name)}"
        values = settings.fill(f"{key}.", require_table(key, table), VFABRIC.parameters)
        classes = known[choose(f"{key}.traffic_class", values["traffic_class"], known)]
        filled["vfabric"][name] = values
        vfabrics[name] = VFabric(name, scope.host_list(f"{key}.hosts", values["hosts"]), classes)
    return vfabrics


def _traffic_classes(table: Mapping[str, Any], scope: Scope) -> dict[str, list[str]]:
    """The groups of `[traffic_classes]`, in each of which a class appears at most once."""
    groups: dict[str, list[str]] = {}
    owners: dict[str, str] = {}
    for name, members in table.items():
        key = f"traffic_classes.{name}"
        if not isinstance(members, list | tuple) or not members:
            raise InputError(
                f'{key}: {show(members)} is not a list; name its classes, as in ["mpi"]'
            )
        for member in members:
            scope.level_of(key, member)
            if member in owners:
                raise InputError(
                    f"{key}: {show(member)} is in {show(owners[member])} too; keep it in one"
                )
            owners[member] = name
        groups[name] = list(members)
    return groups
