"""The nearest table for InfiniBand's own arbiter, which has no deficit: a turn is whole packets."""

from collections.abc import Sequence

from lanner._site.qos import (
    BLOCK_ENTRIES,
    DATA_LANES,
    MOST_ENTRIES,
    MOST_WEIGHT,
    NO_LIMIT,
    SERVICE_LEVELS,
    USUAL_ENTRIES,
    USUAL_LANES,
    WEIGHT_BYTES,
    vlarb_charge,
)
from lanner._tools.design.decoupling import spread
from lanner._tools.design.request import Request

_STEPS = 400

Table = list[tuple[str, int]]


def nearest_vlarb(request: Request, order: Sequence[str]) -> tuple[Table, dict[str, float]]:
    """The lightest table that is within the tolerance, or else the closest, and its shares."""
    longest_round = WEIGHT_BYTES * MOST_WEIGHT * len(order)
    candidates = [
        _for_round(request, order, longest_round * step / _STEPS) for step in range(1, _STEPS + 1)
    ]

    def error(candidate: tuple[Table, dict[str, float]]) -> float:
        errors = (abs(candidate[1][need.name] - float(need.share)) for need in request.needs)
        return float(max(request.tolerance, *errors))

    return min(candidates, key=error)


def _for_round(
    request: Request, order: Sequence[str], round_bytes: float
) -> tuple[Table, dict[str, float]]:
    weights, sent = {}, {}
    for need in request.needs:
        size = need.mtu_bytes + request.header_bytes
        charge = vlarb_charge(size)
        packets = max(need.entries, round(float(need.share) * round_bytes / size))
        turns = [
            min(MOST_WEIGHT, max(1, each * charge // WEIGHT_BYTES))
            for each in spread(packets, need.entries)
        ]
        weights[need.name] = iter(turns)
        sent[need.name] = sum(-(-weight * WEIGHT_BYTES // charge) * size for weight in turns)
    table = [(name, next(weights[name])) for name in order]
    return table, {name: size / sum(sent.values()) for name, size in sent.items()}


def opensm_lines(classes: Sequence[str], table: Table) -> list[str]:
    if len(classes) > DATA_LANES or len(table) > MOST_ENTRIES:
        return [f"# InfiniBand's tables hold only {DATA_LANES} lanes and {MOST_ENTRIES} entries."]
    lanes = [min(level, len(classes) - 1) for level in range(SERVICE_LEVELS)]
    lines = [
        "qos TRUE",
        f"qos_high_limit {NO_LIMIT}",
        "qos_vlarb_high " + ",".join(f"{classes.index(name)}:{weight}" for name, weight in table),
        "qos_vlarb_low 0:0",
        "qos_sl2vl " + ",".join(map(str, lanes)),
    ]
    if len(table) > BLOCK_ENTRIES:
        lines.insert(
            0,
            f"# Of {MOST_ENTRIES} it programs only {BLOCK_ENTRIES}, which changes these shares; "
            f"design with --entries {BLOCK_ENTRIES} or fewer.",
        )
    if len(classes) > USUAL_LANES:
        lines.insert(
            0, f"# These lines need {len(classes)} lanes, and most ports have {USUAL_LANES}."
        )
    if len(table) > USUAL_ENTRIES:
        lines.insert(
            0, f"# OpenSM cuts a table to the port's VLArbHighCap, often {USUAL_ENTRIES} entries."
        )
    return lines
