"""Congestion trees: the ports that wait for credit, each traced downstream to what it waits on.

A blocked port waits on the output of the next switch that is busy or blocked for longest. Where
the run was monitored, that output must also carry one of the port's jobs, unless that job does not
leave the switch at all: it then starves at an overloaded output. The monitor also knows which
outputs held a standing queue, and so tells the root of a burst from a link that is just well used.
"""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

import pandas as pd

BLOCKED = 0.1
"""A port is blocked if it is paused or without credit for this share of the window."""
FULL = 0.9
"""A link that is busy for this share of the time is full, whether or not a port waits for it."""
COLUMNS = (
    *("tree", "root", "cause", "depth"),
    *("node", "port", "peer", "utilisation", "without_credit"),
)
_HELD_UP = 0.01
"""A busy port that waits for this share of the window passes on congestion from further down."""
_EXPLAINS = 0.9
"""An output explains an input if it is taken for this share of the time that the input is."""
_QUEUE_BONUS = 0.1
"""Favours an output that is known to hold packets back over one that may be just well used."""
# Ports whose busy shares differ by less than this count as equally busy.
_ALIKE = 0.05

_Port = Any
"""A row of the table of ports."""


class _Root(NamedTuple):
    node: str
    cause: str
    """One of link, node and cycle."""
    first_port: Any = None
    """The index of a root link, as a node may be the root of several trees."""


def congestion_trees(ports: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """A row for each blocked port and each on its way to the root, with the largest tree first."""
    blocked = ports[ports["without_credit"] >= BLOCKED]
    if blocked.empty:
        return pd.DataFrame(columns=list(COLUMNS))
    waited_on = ports[ports["without_credit"] >= _HELD_UP]["peer"]
    tracer = _Tracer(ports[ports["node"].isin(waited_on)], links)
    for port in blocked.itertuples():
        tracer.trace(port)
    members: defaultdict[_Root, list[tuple[int, _Port]]] = defaultdict(list)
    for port in ports[ports.index.isin(tracer.traced)].itertuples():
        root, depth = tracer.traced[port.Index]
        members[root].append((depth, port))
    ranked = sorted(members, key=lambda root: -sum(p.without_credit for _, p in members[root]))
    rows = [
        (
            *(tree, root.node, root.cause, depth),
            *(port.node, port.port, port.peer, port.utilisation, port.without_credit),
        )
        for tree, root in enumerate(ranked, 1)
        for depth, port in sorted(
            [*((0, port) for port in tracer.root_ports[root].values()), *members[root]],
            key=lambda member: (member[0], member[1].Index),
        )
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS))


def jobs_on(members: pd.DataFrame, links: pd.DataFrame, queued: bool = False) -> dict[str, float]:
    """Each job's share of the bytes on these ports, the largest first.

    With `queued`, a port that long had a standing queue counts only the bytes that went through it.
    """
    rows = _rows_of(members, links)
    if queued and (stood := _stood(rows)).any():
        rows = rows.assign(bytes=rows["bytes"].mask(stood, rows["backlogged_bytes"]))
        rows = rows[rows["bytes"] > 0]
    sizes = Counter({str(job): int(n) for job, n in rows.groupby("job")["bytes"].sum().items()})
    return {job: size / sizes.total() for job, size in sizes.most_common()}


def has_standing_queue(members: pd.DataFrame, links: pd.DataFrame) -> bool:
    """Whether any of these ports long had one."""
    return bool(_stood(_rows_of(members, links)).any())


def _rows_of(members: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    return links.merge(members[["node", "port"]].astype({"port": links["port"].dtype}))


def _stood(links: pd.DataFrame) -> "pd.Series[bool]":
    return (links["backlogged"] >= _EXPLAINS * BLOCKED) & ("backlogged_bytes" in links)


def full_beyond(roots: pd.DataFrame, ports: pd.DataFrame, links: pd.DataFrame) -> pd.DataFrame:
    """The last of the links that go on from these roots and are as busy.

    An incast may merge before its last switch. The root is then there, although the link to the
    target could carry no more either.
    """
    full, last = ports[ports["utilisation"] >= roots["utilisation"].max() - _ALIKE], roots[:0]
    if not links.empty:
        fed = links[links["job"].isin(jobs_on(roots, links))][["node", "port"]].drop_duplicates()
        full = full.merge(fed)
    step, passed = roots, {*roots["node"]}
    while not (step := full[full["node"].isin(step["peer"]) & ~full["peer"].isin(passed)]).empty:
        last, passed = step, passed | {*step["node"]}
    return last


class _Tracer:
    def __init__(self, ports: pd.DataFrame, links: pd.DataFrame) -> None:
        # The first release did not mark overloaded links.
        overloaded = ports.assign(overloaded=ports.get("overloaded", False))["overloaded"]
        holds_back = (ports["without_credit"] >= BLOCKED) | overloaded
        # A link that a late job overloads is full at the end, whatever its mean over the window.
        taken = (ports["utilisation"] + ports["without_credit"]).mask(overloaded, 1.0)
        ports = ports.assign(
            overloaded=overloaded, taken=taken, score=taken + _QUEUE_BONUS * holds_back
        )
        self._outputs: defaultdict[str, list[_Port]] = defaultdict(list)
        for port in ports.sort_values("score", ascending=False, kind="stable").itertuples():
            self._outputs[str(port.node)].append(port)
        self._jobs: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
        for node, number, job in zip(links["node"], links["port"], links["job"], strict=True):
            self._jobs[node, number].add(job)
        ends = zip(links["node"], links["port"], strict=True)
        self._backlogged = dict(zip(ends, links.get("backlogged", ()), strict=False))
        self.traced: dict[Any, tuple[_Root, int]] = {}
        """By a port's index: its root, and how many links away that is."""
        self.root_ports: defaultdict[_Root, dict[int, _Port]] = defaultdict(dict)
        self._root_of: dict[Any, _Root] = {}

    def trace(self, port: _Port) -> None:
        """Adds a blocked port to `traced`, with those on its way."""
        trail: dict[int, None] = {}
        while port.Index not in self.traced:
            if port.Index in trail:
                self.traced[port.Index] = _Root(port.peer, "cycle"), 1
                break
            trail[port.Index] = None
            causes = self._causes(port)
            if causes and self._passes_on(causes[0]):
                port = causes[0]
                continue
            full = [each for each in causes if not self._passes_on(each)]
            self.traced[port.Index] = self._root_at(full) if full else _Root(port.peer, "node"), 1
        root, depth = self.traced[port.Index]
        for index in reversed(trail):
            if index in self.traced:
                depth = self.traced[index][1]
            else:
                depth += 1
                self.traced[index] = root, depth

    def _root_at(self, ports: list[_Port]) -> _Root:
        """The root that has any of these outputs, or else a new one. It gains the others."""
        known = (self._root_of[port.Index] for port in ports if port.Index in self._root_of)
        root = next(known, _Root(ports[0].node, "link", ports[0].Index))
        for port in ports:
            if self._root_of.setdefault(port.Index, root) == root:
                self.root_ports[root][port.Index] = port
        return root

    def _passes_on(self, port: _Port) -> bool:
        """Whether the root lies beyond this port."""
        if port.without_credit >= BLOCKED:
            return True
        return bool(port.without_credit >= _HELD_UP and self._causes(port))

    def _causes(self, port: _Port) -> list[_Port]:
        """The outputs that a port may wait on, the likeliest first."""
        least = _EXPLAINS * (port.utilisation + port.without_credit)
        outputs = self._outputs[port.peer]
        taken = [each for each in outputs if each.taken >= least and each.peer != port.node]
        if jobs := self._jobs.get((port.node, port.port)):
            shared = [each for each in taken if jobs & self._jobs[each.node, each.port]]
            is_starved = jobs.difference(*(self._jobs[each.node, each.port] for each in outputs))
            taken = shared or [each for each in taken if is_starved and each.overloaded]
            if not (taken and taken[0].taken >= _EXPLAINS) and (
                burst := self._in_bursts(port, jobs)
            ):
                return burst
        return [each for each in taken if each.score >= taken[0].score - _ALIKE]

    def _in_bursts(self, port: _Port, jobs: set[str]) -> list[_Port]:
        """The outputs whose queue stood for longest, if that explains the port's wait."""
        standing = [
            (self._backlogged.get((each.node, each.port), 0), each)
            for each in self._outputs[port.peer]
            if jobs & self._jobs[each.node, each.port] and each.peer != port.node
        ]
        longest = max((share for share, _ in standing), default=0)
        if longest < _EXPLAINS * port.without_credit:
            return []
        return [each for share, each in standing if share >= _EXPLAINS * longest]
