"""An experiment's checked values, gathered one table at a time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lanner._base.checks import as_list
from lanner._base.declarations import Model, Parameter
from lanner._base.errors import InputError, show
from lanner._base.scope import Scope
from lanner._base.typed import Values, for_each_class
from lanner._base.values import fill
from lanner._config.catalogue import choose_model, kinds
from lanner._config.plugins import Plugins

Table = dict[str, Any]


class Settings:
    def __init__(self, plugins: Plugins) -> None:
        self.plugins = plugins
        self.filled: Table = {}
        """The experiment with every default filled in."""
        self.values: Values = {}
        """The typed settings, which the netlist passes to the engine."""
        self.models: dict[str, Model] = {}
        """The model that each table with a `kind` has chosen, by the table's key."""
        self.message_sizes: dict[str, list[int]] = {}
        """In bytes, by the key of each job whose settings tell it."""
        self.size_variations: dict[str, float] = {}
        """By the key of each job that draws its sizes: their standard deviation over their mean."""
        self.scope = Scope()

    def link(self, kind: str, name: str) -> int:
        """A kind of link's latency in picoseconds, or its bandwidth in bits per second."""
        return int(self.values[f"links.{kind}.{name}"])

    def time(self, name: str) -> int:
        """One of the run's times, in picoseconds; 0 for no duration."""
        return int(self.values[f"run.{name}"])

    def period_of(self, job: str) -> int:
        """In picoseconds; 0 for a job that is not periodic."""
        return int(self.values.get(f"job.{job}.period", 0))

    def per_class(self, key: str) -> tuple[Any, ...]:
        """A setting's value for each class."""
        return for_each_class(self.values[key], len(self.scope.classes))

    def injected_lanes(self) -> list[int]:
        """The lane on which each class leaves a NIC."""
        values, count = self.values, len(self.scope.classes)
        first = values.get("switch.sl2vl", values.get("switch.sl2sc", tuple(range(count))))
        sc2vl = dict(enumerate(values.get("switch.sc2vl", ())))
        return [sc2vl.get(each, each) for each in for_each_class(first, count)]

    def fill(
        self,
        prefix: str,
        table: Mapping[str, Any],
        parameters: Iterable[Parameter],
        also: Iterable[str] = (),
    ) -> Table:
        """Checks the table, adds it to `values`, and returns it with its defaults."""
        filled, values = fill(prefix, table, parameters, self.scope, also)
        self.values |= values
        return filled

    def has_host_costs(self) -> bool:
        costs = self.filled["host"].keys() - {"eager_limit", "control_first"}
        return any(self.values[f"host.{name}"] for name in costs)

    def routing_algorithms(self) -> set[str]:
        """Those of all classes."""
        own = as_list(self.values.get("routing.class_kind", "default"))
        return {self.filled["routing"]["kind"] if each == "default" else each for each in own}

    def fill_model(
        self, key: str, table: Mapping[str, Any], common: Iterable[Parameter] = ()
    ) -> Table:
        """As `fill`, with the parameters of the model that the table's `kind` names."""
        models = kinds(key.partition(".")[0], self.plugins)
        model = choose_model(key, table.get("kind", next(iter(models))), self.plugins)
        self.models[key], kind = model, model.name
        parameters = [*common, *model.parameters]
        _refuse_keys_of_other_kinds(key, table, kind, parameters, models.values())
        self.values[f"{key}.kind"] = kind
        return {"kind": kind} | self.fill(f"{key}.", table, parameters, also=["kind"])


def _refuse_keys_of_other_kinds(
    key: str, table: Mapping[str, Any], kind: str, own: Sequence[Parameter], models: Iterable[Model]
) -> None:
    strangers = set(table) - {name for parameter in own for name in parameter.keys}
    for model in models:
        for name in sorted(strangers & model.keys):
            raise InputError(
                f"{key}.{name}: belongs to kind {show(model.name)}, "
                f"not {show(kind)}; remove it, or change {key}.kind"
            )
