"""Tells the files that Lanner wrote from a user's own of the same name, by how they begin."""

import re
from collections.abc import Iterable
from pathlib import Path

from lanner._base.errors import InputError
from lanner._base.seal import is_sealed

PICTURE_METADATA = {"Software": "Lanner"}

_HEAD_BYTES = 4096
_PAGE = '<!doctype html><html lang="en"><meta charset="utf-8">\n'
# Pages without a generator are from the first release, whose pictures have no mark either.
_FIRST_PAGE = _PAGE + '<meta name="viewport"[^\n]*\n<title>(Lanner |[\\w-]+, at \\w+ scale<)'
_BEGINNINGS = {
    "summary.json": r'\{\s*"format": \d+,\s*"version": "[^"]*",\s*"engine"',
    "claims.json": r'\[\s*\{\s*"id": "\w+",\s*"claim"',
    "report.html": f'{_PAGE}<meta name="generator" content="Lanner">|{_FIRST_PAGE}',
    "classes.csv": "class,senders,offered,accepted,",
    "jobs.csv": r"job(,class,senders,offered,accepted,|\n\Z)",
    "switches.csv": "switch,hosts,injected\n",
    "ports.csv": "node,port,peer,peer_port,link,",
    "timeline.csv": "job,class,start_ns,end_ns,offered,",
    "latency.csv": "job,class,latency_ns,messages\n",
    "undelivered.csv": "job,class,age_ns,messages\n",
    "by_creation.csv": "job,class,start_ns,end_ns,messages,undelivered,",
    "by_size.csv": "job,up_to_bytes,mean_bytes,",
    "ranks.csv": "job,rank,host,finish_ns(,compute_ns,|\n)",
    "counters.csv": "counter,class,start_ns,",
    "streams.csv": "job,stream,source,destination,intervals,",
    "gauges.csv": "gauge,node,port,start_ns,",
    "stalls.csv": "node,port,class,start_ns,",
    "links.csv": "node,port,job,class,packets,",
    "queues.csv": "node,port,start_ns,end_ns,mean_bytes\n",
    "delays.csv": "job,class,messages,nic_ns,",
    "hops.csv": "job,packet,source,destination,node,",
    "hops.json": r'\{"otherData": \{"generator": "Lanner"',
    "sweep.csv": ".*,seed,scope,name,offered,",
    "means.csv": ".*,scope,name,seeds,offered,",
    "metrics.csv": ".*,metric,seeds,mean,ci95,",
    "saturation.csv": "(.*,)?job,saturation_load,",
    "interference.csv": "job,class,slowdown,slowdown_ci95,",
    "pairs.csv": "job,beside,slowdown,slowdown_ci95,",
    "compare.csv": "design,metric,seeds,mean,ci95,",
    "settings.csv": "setting,design,value\n",
    "targets.csv": "target,metric,limit,before,",
    "trials.csv": "trial,arbiter,miss,",
    "netlist": r"lanner \d",
    "manifest.json": r'\{"experiment": \{"seed"',
}
# The first release left these names to its users, whose scripts must keep working.
_ADDED_LATER = re.compile(
    r"(undelivered|by_creation|by_size|links|queues|delays|hops|metrics)\.csv|hops\.json|.*\.(svg|pdf)"
)
_BESIDE = "made-way-"
"""A user's copy of a table begins as the table does, so this must be no name that they give it."""


def name_in(folder: Path, name: str) -> str:
    """What Lanner's file is called in this folder. One that has made way keeps its other name."""
    other = _BESIDE + name
    if _ADDED_LATER.fullmatch(name) and (_is_ours(folder / other) or users_files(folder, [name])):
        return other
    return name


def renamed_files(folder: Path) -> list[str]:
    """Lanner's files in this folder that have made way for the user's."""
    return sorted(
        path.name
        for path in folder.glob(f"{_BESIDE}*")
        if name_in(folder, path.name.removeprefix(_BESIDE)) == path.name and _is_ours(path)
    )


def refuse_to_replace(folder: Path, names: Iterable[str]) -> None:
    if theirs := users_files(folder, (name_in(folder, name) for name in names)):
        raise InputError(
            f"{folder}: the results would replace {', '.join(theirs)}, which Lanner did not write; "
            "choose another folder, or move them"
        )


def users_files(folder: Path, names: Iterable[str]) -> list[str]:
    return [name for name in names if (folder / name).exists() and not _is_ours(folder / name)]


def _is_ours(path: Path) -> bool:
    if path.suffix == ".png":
        is_from_first_release = re.match(_FIRST_PAGE, _head(path.with_name("report.html")))
        return "Software\0Lanner" in _head(path) or bool(is_from_first_release)
    if path.suffix == ".svg":
        return "<dc:title>Lanner</dc:title>" in _head(path)
    if path.suffix == ".pdf":
        return path.is_file() and b"/Creator (Lanner)" in path.read_bytes()
    if path.suffix in (".toml", ".conf"):
        return path.is_file() and is_sealed(path)
    return bool(re.match(_BEGINNINGS[path.name.removeprefix(_BESIDE)], _head(path)))


def _head(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_HEAD_BYTES)
