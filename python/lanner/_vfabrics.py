"""Omni-Path's grouping: service levels into traffic classes, and hosts into vFabrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lanner._errors import InputError, show
from lanner._values import Scope, choose


def traffic_classes(table: Mapping[str, Any], scope: Scope) -> dict[str, list[str]]:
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


@dataclass(frozen=True)
class VFabric:
    name: str
    hosts: Sequence[int]
    classes: Sequence[str]

    @staticmethod
    def read(
        name: str, values: Mapping[str, Any], groups: Mapping[str, Sequence[str]], scope: Scope
    ) -> "VFabric":
        """A class can stand as a traffic class of its own."""
        known = {each: [each] for each in scope.classes} | dict(groups)
        chosen = choose(f"vfabric.{name}.traffic_class", values["traffic_class"], known)
        return VFabric(
            name, scope.host_list(f"vfabric.{name}.hosts", values["hosts"]), known[chosen]
        )

    def confine(self, key: str, job: Mapping[str, Any], scope: Scope) -> Scope:
        """Refuses a job that reaches outside. In the scope returned, "all" means these hosts."""
        inner = replace(scope, hosts=self.hosts)
        for name in ("hosts", "targets"):
            if outside := set(inner.host_list(f"{key}.{name}", job.get(name, "all"))) - set(
                self.hosts
            ):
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
