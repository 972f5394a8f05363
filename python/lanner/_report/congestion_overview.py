"""A run's congestion trees in words, for the terminal and for the report."""

import math
from collections.abc import Iterator

import pandas as pd

from lanner._base.errors import counted, show
from lanner._base.units import value_of
from lanner._report.words import listed
from lanner._results.congestion import BLOCKED, FULL, full_beyond, has_standing_queue, jobs_on
from lanner._results.data import RunData

MOST_TOLD = 3

_MOST_NAMED = 3
_INFERRED = "Congestion is traced by how long each port was busy or blocked."
_HINT = " Set run.monitor = true to check it against the jobs' paths, and to name the jobs."
_NOT_STEADY = (
    "A root that is often idle may be a link that is just well used, while bursts fill another."
)
_FLIT_SWITCHES = ("mediaworm", "pcs")


def sentences(result: RunData) -> Iterator[str]:
    """One for each of the largest trees; none if no port was blocked."""
    trees, links = result.congestion, result.links
    if trees.empty:
        return
    for _, tree in trees[trees["tree"] <= MOST_TOLD].groupby("tree"):
        yield " ".join(
            [_about_root(tree), *_about_jobs(tree, result, True), *_beyond(tree, result)]
        )
    if not (rest := _blocked(trees[trees["tree"] > MOST_TOLD])).empty:
        verb = "blocks" if rest["tree"].nunique() == 1 else "block"
        yield (
            f"{counted(rest['tree'].nunique(), 'smaller tree')} {verb} "
            f"{counted(len(rest), 'more port')}."
        )
    roots = trees[(trees["depth"] == 0) & (trees["tree"] <= MOST_TOLD)]
    is_doubtful = bool((roots["utilisation"] < FULL).any())
    if links.empty:
        yield _INFERRED + f" {_NOT_STEADY}" * is_doubtful + _HINT * can_monitor(result)
    elif is_doubtful and links["job"].nunique() > 1:
        yield f"{_NOT_STEADY} lanner interference --pairs measures which job slows which."


def without_trees(result: RunData) -> Iterator[str]:
    """What to say of a run in which no port was blocked; nothing if none sent."""
    busiest = result.ports[result.ports["utilisation"] > 0].nlargest(1, "utilisation")
    for port in busiest.to_dict("records"):
        yield " ".join(
            [
                f"No port was blocked for as much as {BLOCKED:.0%} of the window. The busiest link "
                f"is {port['node']} port {port['port']} to {port['peer']} "
                f"({_percent(port['utilisation'])} busy).",
                *_about_jobs(busiest.assign(depth=0), result, False),
            ]
        )


def can_monitor(result: RunData) -> bool:
    """An SST script whose routers were swapped has no [run] table."""
    tables = result.summary["experiment"]
    return "run" in tables and tables["switch"]["kind"] not in _FLIT_SWITCHES


def _percent(share: float) -> str:
    return f"{min(1, share):.0%}" if share >= 0.01 else "under 1%"


def _blocked(trees: pd.DataFrame) -> pd.DataFrame:
    return trees[trees["without_credit"] >= BLOCKED]


def _about_root(tree: pd.DataFrame) -> str:
    roots, blocked = tree[tree["depth"] == 0], _blocked(tree)
    node, cause = tree["root"].iloc[0], tree["cause"].iloc[0]
    depth = blocked["depth"].max()
    reach = f", up to {depth} links upstream," if depth > 1 else ""
    effect = (
        f"{counted(len(blocked), 'port')}{reach} for {blocked['without_credit'].mean():.0%} of the "
        f"window{' on average' * (len(blocked) > 1)}"
    )
    if cause == "cycle":
        return (
            f"Ports wait on each other in a cycle through {node}, which blocks {effect}. Buffers "
            "that are too small for their cables' round trip can cause that."
        )
    if cause == "node":
        return (
            f"Congestion starts inside {node}, and blocks {effect}. No one output there is busy "
            "for that long, so look at head-of-line blocking, buffer sizes and short bursts."
        )
    where = _some([f"port {row.port} to {row.peer}" for row in roots.itertuples()], "port")
    return (
        f"{'The congestion' if tree['tree'].iloc[0] == 1 else 'Another tree'} has its root in "
        f"{node}, at {where} ({_percent(roots['utilisation'].mean())} busy). It blocks {effect}."
    )


def _beyond(tree: pd.DataFrame, result: RunData) -> Iterator[str]:
    full = full_beyond(tree[tree["depth"] == 0], result.ports, result.links)
    if not full.empty:
        ends = _some(list(full["peer"].unique()), "node")
        yield f"Beyond the root, the way to {ends} is just as busy."


def _some(names: list[str], noun: str) -> str:
    return (
        listed(names)
        if len(names) <= _MOST_NAMED
        else f"{names[0]} and {len(names) - 1} other {noun}s"
    )


def _about_jobs(tree: pd.DataFrame, result: RunData, queued: bool) -> Iterator[str]:
    if (links := result.links).empty:
        return
    at_root = tree["depth"] == tree["depth"].min()
    feeding, passing = jobs_on(tree[at_root], links, queued), jobs_on(tree[at_root], links)
    if feeding:
        shares = [f"{show(job)} ({share:.0%})" for job, share in feeding.items()]
        is_exact = not queued or len(feeding) == 1 or has_standing_queue(tree[at_root], links)
        yield f"{'It' if is_exact else 'Over the whole window, it'} is fed by {_jobs(shares)}."
    others = [job for job in jobs_on(tree[~at_root], links, queued) if job not in passing]
    others = [
        job for job in others if not feeding or any(_overlap(result, job, x) for x in feeding)
    ]
    starving = {name for name, job in result.summary["jobs"].items() if job.get("starved")}
    if starved := [show(job) for job in others if job in starving]:
        yield f"The blocked ports hold the starved {_jobs(starved)}."
    if victims := [show(job) for job in others if job not in starving]:
        yield f"The blocked ports also carry {_jobs(victims)}, whose traffic avoids the root."


def _overlap(result: RunData, *jobs: str) -> bool:
    """Whether these jobs ran at the same time."""
    tables, figures = result.summary["experiment"]["job"], result.summary["jobs"]
    start_ns = max(value_of(tables[job].get("start", "0ns"), "time") for job in jobs) / 1000
    return all(start_ns < (figures[job]["finish_ns"] or math.inf) for job in jobs)


def _jobs(names: list[str]) -> str:
    rest = [f"{len(names) - _MOST_NAMED} more"] if names[_MOST_NAMED:] else []
    return f"job{'s' * (len(names) > 1)} {listed([*names[:_MOST_NAMED], *rest])}"
