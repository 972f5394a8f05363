"""The outcome of one run, in memory and on disk."""

import contextlib
import json
import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from lanner._base.errors import InputError
from lanner._base.ownership import name_in, users_files
from lanner._results.congestion import congestion_trees
from lanner._results.csv import read_csv, write_csv
from lanner._results.files import OPTIONAL_TABLES, STORED_TABLES
from lanner._results.perfetto import write_perfetto

FORMAT = 1
STUCK_STATUSES = ("deadlock", "stalled")


class RunData:
    """The summary and the tables of a run. docs/results.md describes every field."""

    def __init__(self, summary: dict[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
        self.summary = summary
        self.classes = _table_of(summary["classes"], "class")
        self.jobs = _table_of(summary["jobs"], "job")
        self.ports = tables["ports"]
        self.timeline = tables["timeline"]
        self.latency = tables["latency"]
        self.ranks = tables["ranks"]
        optional = {
            name: tables.get(name, pd.DataFrame(columns=columns.split()))
            for name, columns in OPTIONAL_TABLES.items()
        }
        self.undelivered = optional["undelivered"]
        self.by_creation = optional["by_creation"]
        self.by_size = optional["by_size"]
        self.counters = optional["counters"]
        self.streams = optional["streams"]
        self.gauges = optional["gauges"]
        self.stalls = optional["stalls"]
        self.links = optional["links"]
        self.queues = optional["queues"]
        self.delays = optional["delays"]
        self.hops = optional["hops"]

    @property
    def switches(self) -> pd.DataFrame:
        """For each switch with hosts: what they injected, as a share of their links' rate."""
        from_hosts = self.ports[
            (self.ports["link"] == "host") & ~self.ports["node"].str.startswith("switch ")
        ]
        groups = from_hosts.groupby("peer", sort=False)
        return groups.agg(hosts=("port", "size"), injected=("utilisation", "mean")).rename_axis(
            "switch"
        )

    @cached_property
    def congestion(self) -> pd.DataFrame:
        """The ports that were blocked, each with the root of its congestion tree."""
        return congestion_trees(self.ports, self.links)

    @property
    def status(self) -> str:
        return str(self.summary["status"])

    @property
    def fingerprint(self) -> str:
        return str(self.summary["fingerprint"])


def warmup_ns(result: RunData) -> float:
    return float(result.summary["end_ns"] - result.summary["window_ns"])


def write_tables(result: RunData, folder: Path) -> None:
    """Writes summary.json and the CSV tables."""
    folder.mkdir(exist_ok=True)
    write_csv(result.classes.reset_index(), folder / "classes.csv")
    write_csv(result.jobs.reset_index(), folder / "jobs.csv")
    write_csv(result.switches.reset_index(), folder / "switches.csv")
    for name in (*STORED_TABLES, *OPTIONAL_TABLES):
        write_csv(getattr(result, name), folder / f"{name}.csv")
    write_perfetto(result.hops, folder / "hops.json")
    text = json.dumps(result.summary, indent=2, ensure_ascii=False)
    (folder / "summary.json").write_text(text + "\n", encoding="utf-8")


def read_tables(folder: Path) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """The summary and the tables that `write_tables` wrote, in any release up to this one."""
    try:
        summary = _summary_in(folder)
        if summary["format"] <= FORMAT:
            return summary, {name: read_csv(path) for name, path in _table_files(folder)}
    except FileNotFoundError as error:
        missing = Path(error.filename).name
        raise InputError(
            f"{folder}: does not hold the results of a run: it has no {missing}"
        ) from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: does not hold the results of a run: {error}") from None
    raise InputError(f"{folder}: was written by a later release; upgrade to {summary['version']}")


def _table_files(folder: Path) -> Iterator[tuple[str, Path]]:
    for name in (*STORED_TABLES, *OPTIONAL_TABLES):
        usual = f"{name}.csv"
        actual = name_in(folder, usual)
        is_there = (folder / actual).exists()
        if actual != usual and (not is_there or users_files(folder, [actual])):
            warnings.warn(
                f"{folder / usual}: is left out, as it does not begin as Lanner's table does",
                stacklevel=1,
            )
        elif is_there or name in STORED_TABLES:
            yield name, folder / actual


def _summary_in(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "summary.json").read_text(encoding="utf-8-sig")))


def status_in(folder: Path) -> str | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return _summary_in(folder).get("status")
    return None


def _table_of(entries: Mapping[str, Mapping[str, Any]], index: str) -> pd.DataFrame:
    rows = []
    for entry in entries.values():
        row: dict[str, Any] = {}
        for key, value in entry.items():
            if isinstance(value, dict) and key.endswith(("_ns", "_ms")):
                stem, _, unit = key.rpartition("_")
                row |= {f"{stem}_{name}_{unit}": figure for name, figure in value.items()}
            elif key == "connections":
                row |= {f"connections_{name}": count for name, count in value.items()}
            elif not isinstance(value, dict):
                row[key] = value
        rows.append({key: float("nan") if value is None else value for key, value in row.items()})
    return pd.DataFrame(rows, index=pd.Index(list(entries), name=index))
