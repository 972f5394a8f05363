"""What a user asks of the designer, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any

from lanner._base.checks import class_names, require_table
from lanner._base.declarations import REQUIRED, Parameter
from lanner._base.errors import InputError, show
from lanner._base.scope import Scope
from lanner._base.units import value_of
from lanner._base.values import fill

OPTIONS = (
    Parameter("entries", "integer", "64", "1..1024", "entries in the table (N), a power of two"),
    Parameter(
        "flit", "size", "64B", "1B..1KiB", "the size of a flit, in which weights are counted"
    ),
    Parameter("header", "size", "0B", "0B..1KiB", "what each packet has on top of its payload"),
    Parameter(
        "max_weight", "integer", "255", "1..1000000", "the greatest weight that one entry can hold"
    ),
    Parameter("tolerance", "number", "0.001", "0..1", "how far a share may be from the request"),
    Parameter(
        "k",
        "number",
        "",
        "0.01..100000",
        "DTable's bandwidth pool parameter k (default: the least that works)",
    ),
    Parameter(
        "w",
        "number",
        "",
        "0.01..100000",
        "DTable's maximum weight parameter w (default: the least that works)",
    ),
)
_PER_CLASS = (
    Parameter(
        "share", "number", REQUIRED, "0.000001..1", "The share of the link that the class asks for."
    ),
    Parameter(
        "distance",
        "integer",
        REQUIRED,
        "1..1024",
        "The greatest distance between two of the class's entries in the table.",
    ),
    Parameter("mtu", "size", REQUIRED, "1B..1MiB", "The payload of the class's largest packet."),
)


@dataclass(frozen=True)
class Need:
    name: str
    requested: float
    share: Fraction
    """Scaled so that all add up to 1: a table has no way to leave bandwidth unused."""
    distance: int
    entries: int
    mtu_bytes: int
    mtu: int
    """The largest packet with its header, in flits."""


class Request:
    def __init__(
        self, classes: Mapping[str, Mapping[str, Any]], options: Mapping[str, Any]
    ) -> None:
        given = fill("", options, OPTIONS, Scope())[1]
        self.entries, self.max_weight = int(given["entries"]), int(given["max_weight"])
        self.flit_bytes, self.tolerance = int(given["flit"]), given["tolerance"]
        self.header_bytes = int(given["header"])
        self.k, self.w = (Fraction(str(given[name])) if name in given else None for name in "kw")
        if self.entries.bit_count() != 1:
            raise InputError(f"entries: {self.entries} is not a power of two; give one, such as 64")

        rows = {
            name: fill(
                f"class.{name}.", require_table(f"class.{name}", classes[name]), _PER_CLASS, Scope()
            )[0]
            for name in class_names(list(classes))
        }
        total = sum(Fraction(str(row["share"])) for row in rows.values())
        self.needs = [self._need(name, row, Fraction(total)) for name, row in rows.items()]
        self.gmtu = max(need.mtu for need in self.needs)
        _refuse_excess(self.needs, self.entries)

    def order(self) -> list[str]:
        """The class of each entry. Free entries are left out, which can only shorten distances."""
        slots: dict[int, str] = {}
        for need in sorted(self.needs, key=lambda need: need.distance):
            first = next(slot for slot in count() if slot not in slots)
            slots |= {first + nth * need.distance: need.name for nth in range(need.entries)}
        return [slots[slot] for slot in sorted(slots)]

    def _need(self, name: str, row: Mapping[str, Any], total: Fraction) -> Need:
        # Evenly spaced entries always interleave if every distance is a power of two.
        distance = min(self.entries, 1 << int(row["distance"]).bit_length() - 1)
        size = value_of(row["mtu"], "size")
        share = Fraction(str(row["share"])) / total
        return Need(
            name,
            row["share"],
            share,
            distance,
            self.entries // distance,
            size,
            -(-(size + self.header_bytes) // self.flit_bytes),
        )


def _refuse_excess(needs: Sequence[Need], size: int) -> None:
    shares, entries = 0.0, 0
    for need in needs:
        if shares + need.requested > 1 + 1e-9:
            raise InputError(
                f"class {show(need.name)}: its share of {need.requested:g} is above the "
                f"{max(0, 1 - shares):.4g} that earlier classes leave; lower one of them"
            )
        if entries + need.entries > size:
            raise InputError(
                f"class {show(need.name)}: distance {need.distance} takes {need.entries} of the "
                f"{size} entries, and earlier classes leave {size - entries}; raise a distance"
            )
        shares, entries = shares + need.requested, entries + need.entries
