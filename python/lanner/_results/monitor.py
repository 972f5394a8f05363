"""The tables of `run.monitor` and of a job's `trace`, from what src/engine/monitor.cc wrote."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from lanner._results.files import OPTIONAL_TABLES
from lanner._results.measurement import Measurement
from lanner._results.record_file import Fields

_MESSAGE = ("created", "source", "message")
_PARTS_OF_LATENCY = ("in_nic", "in_switches", "on_wire")


def monitored_tables(run: Measurement, nodes: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Empty unless run.monitor or a job's trace is set."""
    if not run.records.monitored:
        return {}
    rows = {
        "links": _links(run, nodes),
        "queues": _queues(run, nodes),
        "delays": _delays(run),
        "hops": _hops(run, nodes),
    }
    return {name: pd.DataFrame(rows[name], columns=OPTIONAL_TABLES[name].split()) for name in rows}


def _links(run: Measurement, nodes: Sequence[str]) -> list[tuple[object, ...]]:
    links, setup = run.records.monitored["link"], run.setup
    totals = Counter[tuple[int, int]]()
    for link in links:
        totals[link["node"], link["port"]] += link["bytes"]
    backlogged = {(e["node"], e["port"]): e["time"] for e in run.records.monitored["backlogged"]}
    return [
        (
            *(nodes[link["node"]], link["port"]),
            *(setup.jobs[link["job"]].name, setup.classes[link["level"]]),
            *(link["packets"], link["bytes"], link["bytes"] / totals[link["node"], link["port"]]),
            backlogged.get((link["node"], link["port"]), 0) / run.window,
            link["backlogged_bytes"],
        )
        for link in sorted(links, key=lambda e: (e["node"], e["port"], e["job"], e["level"]))
    ]


def _queues(run: Measurement, nodes: Sequence[str]) -> list[tuple[object, ...]]:
    """Each region reports its fullest ports; the network's fullest are chosen from those."""
    records = run.records.monitored["occupancy"]
    bins = run.bins_within("most_port_bins", run.records.end)
    sums: defaultdict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for each in records:
        sums[each["node"], each["port"]][bins.index_of(each["start"])] += each["sum"]
    ranked = sorted(sums, key=lambda port: (-sums[port].total(), port))
    return [
        (nodes[node], port, start / 1000, stop / 1000, sums[node, port][index] / (stop - start))
        for node, port in ranked[: records[0]["most_ports"] if records else 0]
        for index, (start, stop) in enumerate(bins)
    ]


def _delays(run: Measurement) -> list[tuple[object, ...]]:
    sums: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for each in run.records.monitored["delays"]:
        sums[each["job"]].update(each)
    rows: list[tuple[object, ...]] = []
    for number, job in enumerate(run.setup.jobs):
        total = sums[number]
        if not total["messages"]:
            continue
        means = (total[part] / total["messages"] / 1000 for part in _PARTS_OF_LATENCY)
        rows.append((job.name, job.class_name, total["messages"], *means))
    return rows


def _hops(run: Measurement, nodes: Sequence[str]) -> list[tuple[object, ...]]:
    messages: defaultdict[int, defaultdict[tuple[int, ...], list[Fields]]]
    messages = defaultdict(lambda: defaultdict(list))
    for hop in run.records.monitored["hop"]:
        messages[hop["job"]][tuple(hop[name] for name in _MESSAGE)].append(hop)
    rows: list[tuple[object, ...]] = []
    first_host = run.setup.topology.switches
    for number, job in enumerate(run.setup.jobs):
        chosen = sorted(messages[number])[: run.setup.filled["job"][job.name].get("trace", 0)]
        for packet, key in enumerate(chosen):
            arrived = ready = key[0]
            attempt, node = 1, first_host + key[1]
            for hop in sorted(messages[number][key], key=lambda hop: hop["head"]):
                attempt += hop["node"] != node
                waited = max(0, hop["head"] - ready - hop["crossing"])
                times = (arrived, hop["head"], hop["tail"], waited)
                rows.append(
                    (
                        *(job.name, packet),
                        *(nodes[first_host + hop[end]] for end in ("source", "destination")),
                        *(nodes[hop["node"]], hop["port"], nodes[hop["peer"]], hop["lane"]),
                        *(time / 1000 for time in (*times, hop["latency"])),
                        attempt,
                    )
                )
                node = hop["peer"]
                arrived = hop["head"] + hop["latency"]
                ready = arrived + hop["pipeline"]
    return rows
