"""Arbitration tables from each class's share, distance and MTU."""

import json
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from lanner._base.errors import show
from lanner._tools.design.decoupling import Decoupling
from lanner._tools.design.request import Request
from lanner._tools.design.vlarb import nearest_vlarb, opensm_lines


@dataclass(frozen=True)
class Design:
    """What `design` returns. docs/design.md describes the columns of `classes`."""

    k: float
    w: float
    table: list[tuple[str, int]]
    classes: pd.DataFrame
    opensm: list[str]
    """Lines for opensm.conf. They are all comments if InfiniBand cannot hold the table."""
    flit_bytes: int
    warnings: list[str] = field(default_factory=list)
    header_bytes: int = 0

    def to_toml(self) -> str:
        """The keys of an experiment that the design settles."""
        names = [_quoted(name) for name in self.classes.index]
        mtus = [_quoted(f"{size}B") for size in self.classes["mtu_bytes"]]
        entries = [f"[{_quoted(name)}, {weight}]," for name, weight in self.table]
        rows = "\n".join(
            " ".join(entries[first : first + 8]) for first in range(0, len(entries), 8)
        )
        header = f'header = "{self.header_bytes}B"\n' if self.header_bytes else ""
        return (
            f"classes = [{', '.join(names)}]\n\n"
            f'[switch]\nflit = "{self.flit_bytes}B"\n\n'
            f"[nic]\nmtu = [{', '.join(mtus)}]\n{header}\n"
            f'[arbiter]\nkind = "dtable"\ntable = [\n{textwrap.indent(rows, "    ")}\n]\n'
        )


def design(classes: Mapping[str, Mapping[str, Any]], **options: Any) -> Design:
    """A DTable for classes given as {name: {"share": 0.3, "distance": 8, "mtu": "2KiB"}}.

    The options are `entries`, `flit`, `header`, `max_weight`, `tolerance`, `k` and `w`.
    """
    request = Request(classes, options)
    solution = Decoupling.solve(request)
    table = solution.table()
    vlarb, vlarb_shares = nearest_vlarb(request, [name for name, _ in table])
    rows = []
    for need in request.needs:
        weights = [weight for name, weight in table if name == need.name]
        rows.append(
            {
                "distance": need.distance,
                "entries": need.entries,
                "mtu_bytes": need.mtu_bytes,
                "min_share": float(solution.min_share(need)),
                "max_share": float(solution.max_share(need)),
                "requested": need.requested,
                "share": sum(weights) / sum(weight for _, weight in table),
                "least_weight": min(weights),
                "most_weight": max(weights),
                "total_weight": sum(weights),
                "vlarb_share": vlarb_shares[need.name],
            }
        )
    frame = pd.DataFrame(rows, index=pd.Index(list(classes), name="class"))
    opensm = opensm_lines(list(classes), vlarb)
    if miss := _worst_miss(request, frame["vlarb_share"]):
        opensm.insert(0, f"# In the nearest table that InfiniBand can hold, {miss}.")
    k, w = float(solution.k), float(solution.w)
    miss = _worst_miss(request, frame["share"])
    warnings = [f"k: at {k:g}, {miss}; raise it, or leave it out"] if miss else []
    if not miss and (miss := _worst_miss(request, _shares_of_bytes(request, frame["share"]))):
        warnings.append(
            f"flit: shares are of whole flits, and an mtu does not fill its last; in bytes, {miss}"
        )
    return Design(k, w, table, frame, opensm, request.flit_bytes, warnings, request.header_bytes)


def _shares_of_bytes(request: Request, shares: "pd.Series[float]") -> "pd.Series[float]":
    sent = shares * [(need.mtu_bytes + request.header_bytes) / need.mtu for need in request.needs]
    return sent / sent.sum()


def _worst_miss(request: Request, shares: "pd.Series[float]") -> str:
    """Empty if every class's share is within the tolerance."""
    need = max(request.needs, key=lambda each: abs(shares[each.name] - each.share))
    if round(abs(shares[need.name] - need.share), 12) <= request.tolerance:
        return ""
    return f"class {show(need.name)} gets {shares[need.name]:.4f} for {float(need.share):.4f}"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
