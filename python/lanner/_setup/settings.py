"""An experiment's checked values, gathered one table at a time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lanner._catalogue import kinds
from lanner._checks import choose
from lanner._declarations import Model, Parameter
from lanner._errors import InputError, show
from lanner._scope import Scope
from lanner._units import value_of
from lanner._values import fill

Table = dict[str, Any]


class Settings:
    def __init__(self) -> None:
        self.filled: Table = {}
        """The experiment with every default filled in."""
        self.flat: dict[str, str] = {}
        """What the engine reads."""
        self.scope = Scope()

    def link(self, kind: str, name: str) -> int:
        """A kind of link's latency in picoseconds, or its bandwidth in bits per second."""
        return value_of(self.filled["links"][kind][name], "time" if name == "latency" else name)

    def time(self, name: str) -> int:
        """One of the run's times, in picoseconds; 0 for no duration."""
        return int(self.flat[f"run.{name}"])

    def fill(
        self,
        prefix: str,
        table: Mapping[str, Any],
        parameters: Iterable[Parameter],
        also: Iterable[str] = (),
    ) -> Table:
        """Adds the table to `flat`, and returns it with its defaults."""
        filled, flat = fill(prefix, table, parameters, self.scope, also)
        self.flat |= flat
        return filled

    def fill_model(
        self, key: str, table: Mapping[str, Any], common: Iterable[Parameter] = ()
    ) -> Table:
        """Likewise, with the parameters of the model that the table's `kind` names."""
        models = kinds(key.partition(".")[0])
        kind = choose(f"{key}.kind", table.get("kind", next(iter(models))), models)
        parameters = [*common, *models[kind].parameters]
        _refuse_keys_of_other_kinds(key, table, kind, parameters, models.values())
        self.flat[f"{key}.kind"] = kind
        return {"kind": kind} | self.fill(f"{key}.", table, parameters, also=["kind"])


def _refuse_keys_of_other_kinds(
    key: str, table: Mapping[str, Any], kind: str, own: Sequence[Parameter], models: Iterable[Model]
) -> None:
    strangers = set(table) - {parameter.key for parameter in own}
    for model in models:
        for parameter in model.parameters:
            if parameter.key in strangers:
                raise InputError(
                    f"{key}.{parameter.key}: belongs to kind {show(model.name)}, "
                    f"not {show(kind)}; remove it, or change {key}.kind"
                )
