"""Turns a job with `copies` into that many jobs."""

from collections.abc import Mapping
from typing import Any

from lanner._base.declarations import Parameter
from lanner._base.errors import InputError, show
from lanner._base.scope import Scope
from lanner._base.values import checked

COPIES = Parameter(
    "copies",
    "integer",
    "",
    "1..65535",
    "How many such jobs there are, named NAME, NAME-2, NAME-3 and so on. Each has traffic of its "
    "own, and with a size also hosts of its own. Unset, one.",
)


def names_of_copies(name: str, table: Mapping[str, Any]) -> list[str]:
    """The first is the job's own."""
    count = checked(f"job.{name}.copies", table.get("copies", 1), COPIES, Scope())
    return [name, *(f"{name}-{number}" for number in range(2, count + 1))]


def with_copies(tables: Mapping[str, Any]) -> Mapping[str, Any]:
    """An experiment's tables, with a table for each copy."""
    jobs = tables.get("job")
    if not isinstance(jobs, Mapping):
        return tables
    expanded = {}
    for name, table in jobs.items():
        if not isinstance(table, Mapping) or "copies" not in table:
            expanded[name] = table
            continue
        further = names_of_copies(name, table)[1:]
        if taken := next((each for each in further if each in jobs), None):
            raise InputError(
                f"job.{name}.copies: a copy would be named {show(taken)}, as another job is; "
                "rename that job. Copies cannot be changed singly"
            )
        for each in (name, *further):
            expanded[each] = {key: value for key, value in table.items() if key != "copies"}
    return {**tables, "job": expanded}
