from collections.abc import Sequence
from typing import Any

from lanner._catalogue import kinds
from lanner._checks import choose, refuse_unknown
from lanner._declarations import MOST_CLASSES, REQUIRED
from lanner._errors import InputError, show
from lanner._scope import Scope
from lanner._values import flatten


class Arbiter:
    """An arbiter for a switch, a NIC or an hr_router, with the keys of an experiment's [arbiter].

    Tables name a class by its virtual network, or by a name from the template's `classes`.
    """

    def __init__(self, kind: str, **parameters: Any) -> None:
        self.kind = choose("arbiter.kind", kind, kinds("arbiter"))
        self._declared = {each.name: each for each in kinds("arbiter")[kind].parameters}
        refuse_unknown("arbiter.", parameters, self._declared)
        for name, declared in self._declared.items():
            if declared.default == REQUIRED and name not in parameters:
                raise InputError(f"arbiter.{name}: is required; see lanner models {kind}")
        self._parameters = parameters
        self._flattened: dict[tuple[str, ...], dict[str, str]] = {}

    def install(self, router: Any, classes: Sequence[str] | None = None) -> None:
        """Makes this the output arbiter of a stock hr_router template."""
        router.output_arb = "lanner.arbiter"
        settings = _class_settings(classes) | self._settings(classes)
        router._getGroupParams("params").update(
            {f"portcontrol.arbitration.{key}": value for key, value in settings.items()}
        )

    def _settings(self, classes: Sequence[str] | None) -> dict[str, str]:
        """Remembered, as every NIC of a template asks again."""
        key = tuple(classes or ())
        if key not in self._flattened:
            self._flattened[key] = self._flatten(key)
        return self._flattened[key]

    def _flatten(self, classes: Sequence[str]) -> dict[str, str]:
        settings = {"kind": self.kind}
        for name, value in self._parameters.items():
            declared = self._declared[name]
            is_list = declared.per_class and isinstance(value, list | tuple)
            names = classes or [f"vn{vn}" for vn in range(len(value) if is_list else MOST_CLASSES)]
            settings[name] = flatten(f"arbiter.{name}", value, declared, Scope(names))
        return settings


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
