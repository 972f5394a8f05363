"""From the dotted keys that a user gives to the swap, to the parameters of its switches."""

from collections.abc import Mapping
from typing import Any

from lanner._base.checks import choose, plain, refuse_unknown
from lanner._base.errors import InputError, show
from lanner._config.catalogue import kinds
from lanner._config.plugins import PluginFiles
from lanner._sst.merlin.agreement import note_classes_of_router
from lanner._sst.merlin.arbiter import Arbiter, qos_settings, spelt
from lanner._sst.merlin.switch import ROUTER_KEYS, ROUTER_KINDS


class SwapSettings:
    def __init__(
        self, router: str | None, settings: Mapping[str, Any], plugins: PluginFiles
    ) -> None:
        self.tables = _tables(plain(settings))
        switch = self.tables["switch"]
        if router is not None and switch.setdefault("kind", router) != router:
            raise InputError(f"switch.kind: is not {show(router)}, the router given; remove one")
        key = "router" if router else "switch.kind"
        self.kind = choose(key, switch.setdefault("kind", ROUTER_KINDS[0]), ROUTER_KINDS)
        self.classes = self.tables.get("classes")
        if not isinstance(self.classes, list | tuple | None):
            raise InputError(f'classes: {show(self.classes)} is not a list, such as ["a", "b"]')
        note_classes_of_router(self.classes)
        self.arbiter = _arbiter(self.tables["arbiter"], plugins)

    def parameters(self) -> dict[str, str]:
        """The component lets those under `switch.` override what the script sets."""
        declared = {each.name: each for each in kinds("switch")[self.kind].parameters}
        given = {name: value for name, value in self.tables["switch"].items() if name != "kind"}
        refuse_unknown("switch.", given, [*declared, *ROUTER_KEYS])
        parameters = qos_settings(self)
        for name, value in given.items():
            key = f"switch.{name}"
            if name in declared:
                parameters[key] = spelt(key, value, declared[name], self.classes)
            else:
                parameters[key] = str(value)
        return parameters


def _tables(settings: Mapping[str, Any]) -> dict[str, Any]:
    tables: dict[str, Any] = {"switch": {}, "arbiter": {}}
    for key, value in settings.items():
        section, _, name = key.partition(".")
        if key == "classes":
            tables[key] = value
        elif section in ("switch", "arbiter") and (name or isinstance(value, Mapping)):
            tables[section] |= {name: value} if name else value
        else:
            raise InputError(
                f"{key}: is not a key of the swap, which takes classes, switch.NAME and "
                "arbiter.NAME; the script decides the rest"
            )
    return tables


def _arbiter(table: Mapping[str, Any], plugins: PluginFiles) -> Arbiter | None:
    if "plugins" in table:
        raise InputError("arbiter.plugins: unknown key; load a plug-in with --plugin FILE")
    if "kind" in table:
        return Arbiter(plugins=plugins, **table)
    if table or plugins:
        subject = f"arbiter.{next(iter(table))}" if table else "a plug-in"
        raise InputError(f"arbiter.kind: is required beside {subject}; see lanner models")
    return None
