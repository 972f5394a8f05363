"""What a job takes from outside its own table: a file of sizes, and the hosts' eager limit."""

from collections.abc import Mapping
from typing import Any

from lanner._base import size_tables
from lanner._base.declarations import Parameter
from lanner._base.inputs import InputFiles
from lanner._config.settings import Settings, Table


def complete_job(
    key: str, given: Mapping[str, Any], job: Table, settings: Settings, files: InputFiles
) -> list[str]:
    """Completes `job`, which is `given` with its defaults. Returns its warnings."""
    host = settings.filled["host"]
    if "eager_limit" in job and "eager_limit" in host and "eager_limit" not in given:
        job["eager_limit"] = host["eager_limit"]
        settings.values[f"{key}.eager_limit"] = settings.values["host.eager_limit"]
    if job["kind"] in ("synthetic", "ping_pong", "bandwidth_test"):
        settings.message_sizes[key] = [max(1, settings.values[f"{key}.message"])]
    warnings = []
    for parameter in settings.models[key].parameters:
        if parameter.unit != "size distribution" or parameter.name not in given:
            continue
        name = f"{key}.{parameter.name}"
        rows = _read_sizes(name, given[parameter.name], parameter, files)
        settings.values[name] = size_tables.spelt(rows)
        settings.message_sizes[key] = [max(1, row.size) for row in rows]
        settings.size_variations[key] = size_tables.variation(rows, parameter.name == "size_cdf")
        if parameter.name == "sizes" and size_tables.looks_cumulative(rows):
            warnings.append(
                f"{name}: is read as a weight for each size, but it rises to {rows[-1].value:g} "
                "as a CDF does; if it is one, use the key size_cdf"
            )
    return warnings


def _read_sizes(
    key: str, value: object, parameter: Parameter, files: InputFiles
) -> list[size_tables.SizeRow]:
    if not isinstance(value, str):
        return size_tables.distribution(key, value, parameter)
    text = files.text(key, value)
    return size_tables.distribution_in_file(f"{key}: {files.path(value)}", text, parameter)
