from collections.abc import Sequence
from typing import Any

from lanner._base.checks import plain
from lanner._base.declarations import Parameter
from lanner._base.engine import most_classes
from lanner._base.errors import InputError, show
from lanner._base.scope import Scope
from lanner._base.typed import netlist_text
from lanner._base.values import checked, written_names
from lanner._config.catalogue import choose_model
from lanner._config.plugins import PluginFiles, plugins_from_environment, with_plugins
from lanner._sst.merlin.agreement import check_when_built, note_classes_of_router, warn_once

_PREFIX = "portcontrol.arbitration."


class Arbiter:
    """An arbiter for a switch, a NIC or an hr_router, with the keys of an experiment's [arbiter].

    Tables name a class by its virtual network, or by a name from the template's `classes`.
    `plugins` are C++ files or built libraries with further arbiters.
    """

    def __init__(self, kind: str, *, plugins: PluginFiles = (), **parameters: Any) -> None:
        built = with_plugins(plugins_from_environment(), plugins)
        model = choose_model("arbiter", kind, built)
        self.kind = model.name
        self._is_plugin = bool(model.plugin)
        self._libraries = [str(plugin.library) for plugin in built]
        self._declared = {each.name: each for each in model.parameters}
        written = written_names("arbiter.", parameters, model.parameters)
        self._parameters = {name: parameters[as_written] for name, as_written in written.items()}
        self._by_classes: dict[tuple[str, ...], dict[str, str]] = {}

    def install(self, router: Any, classes: Sequence[str] | None = None) -> None:
        """Makes this the output arbiter of a stock hr_router template."""
        if self._is_plugin:
            self._check_plugin_in_hr_router()
        note_classes_of_router(classes)
        check_when_built(router, classes, has_shares=self.kind != "round_robin")
        router.output_arb = "lanner.arbiter"
        settings = _class_settings(classes) | self._settings(classes)
        own = router._getGroupParams("params")
        # Those of an arbiter that was installed earlier. Merlin's own key is refused later.
        for key in [key for key in own if key.startswith(_PREFIX) and "qos_settings" not in key]:
            del own[key]
        own.update({_PREFIX + key: value for key, value in settings.items()})

    def _check_plugin_in_hr_router(self) -> None:
        for name, declared in self._declared.items():
            if declared.unit in ("time", "bandwidth"):
                raise InputError(
                    f"arbiter.{name}: is a {declared.unit}, but hr_router counts in flit times; "
                    "use one of Lanner's switches"
                )
        warn_once(
            f"hr_router gives the arbiter {show(self.kind)} times in flits, and no packet's time "
            "of arrival; if it needs those, use one of Lanner's switches"
        )

    def _settings(self, classes: Sequence[str] | None) -> dict[str, str]:
        """The arbiter's SST parameters. They are cached, as every NIC of a template asks again."""
        key = tuple(classes or ())
        if key not in self._by_classes:
            self._by_classes[key] = self._as_parameters(key)
        return self._by_classes[key]

    def _as_parameters(self, classes: Sequence[str]) -> dict[str, str]:
        settings = {"kind": self.kind}
        if self._libraries:
            settings["plugins"] = "\n".join(self._libraries)
        for name, value in self._parameters.items():
            settings[name] = spelt(f"arbiter.{name}", value, self._declared[name], classes)
        return settings


def spelt(key: str, value: object, declared: Parameter, classes: Sequence[str] | None) -> str:
    """Checks a value, and writes it as an SST parameter. Unnamed classes are vn0, vn1 and so on."""
    value, count = plain(value), most_classes()
    if declared.per_class and isinstance(value, list | tuple):
        count = len(value)
    scope = Scope(classes or [f"vn{vn}" for vn in range(count)])
    return netlist_text(checked(key, value, declared, scope))


def _class_settings(classes: Sequence[str] | None) -> dict[str, str]:
    if classes is None:
        return {}
    # SST puts these names into its statistics files as they are.
    if isinstance(classes, str) or not all(str(name).isidentifier() for name in classes):
        raise InputError(
            f"classes: {show(classes)} is not a list of names of letters, digits and _"
        )
    return {"classes": ",".join(classes)}


def qos_settings(template: Any) -> dict[str, str]:
    """The parameters that stand for a template's `classes` and `arbiter`."""
    settings = _class_settings(template.classes)
    arbiter = Arbiter(template.arbiter) if isinstance(template.arbiter, str) else template.arbiter
    if arbiter is None:
        return settings
    if not isinstance(arbiter, Arbiter):
        raise InputError(f'arbiter: {show(arbiter)} is not one; write Arbiter("dtable", table=...)')
    return settings | {f"arbiter.{k}": v for k, v in arbiter._settings(template.classes).items()}
