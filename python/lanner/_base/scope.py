"""The classes, hosts and switches that an experiment's values can refer to."""

from collections.abc import Sequence
from dataclasses import dataclass

from lanner._base.errors import InputError, show, suggest
from lanner._base.host_names import pick_hosts
from lanner._base.ranges import parse_ranges


@dataclass(frozen=True)
class Scope:
    classes: Sequence[str] = ()
    hosts: Sequence[int] = ()
    host_count: int = 0
    switch_count: int = 0
    external: frozenset[int] = frozenset()
    """The hosts that are kept for SST endpoints; `hosts` are the others."""
    host_names: Sequence[str] = ()
    lost_host_names: Sequence[str] = ()

    def level_of(self, key: str, name: object) -> int:
        if isinstance(name, str) and name in self.classes:
            return self.classes.index(name)
        raise InputError(f"{key}: {show(name)} is not in classes; {suggest(name, self.classes)}")

    def host_list(self, key: str, value: object) -> Sequence[int]:
        if value == "all":
            hosts = self.hosts
        elif self.host_names:
            hosts = pick_hosts(key, value, self.host_names, self.lost_host_names)
        else:
            hosts = parse_ranges(key, value, self.host_count)
        if not hosts:
            raise InputError(f"{key}: all hosts are in external.hosts; leave some for the jobs")
        if self.external and (taken := self.external.intersection(hosts)):
            raise InputError(f"{key}: host {min(taken)} is in external.hosts; choose others")
        return hosts
