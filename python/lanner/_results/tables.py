"""The tables of a result. docs/results.md describes their columns."""

import math
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from lanner._base.declarations import LINK_KINDS
from lanner._results.counters import counted_classes
from lanner._results.files import OPTIONAL_TABLES
from lanner._results.latency import Latencies
from lanner._results.measurement import Measurement, share_of
from lanner._results.monitor import monitored_tables
from lanner._results.programs import ACTIVITIES
from lanner._results.records import Tally
from lanner._results.time_bins import TimeBins


def tabulate(run: Measurement, overloaded: Sequence[int]) -> dict[str, pd.DataFrame]:
    """All tables by name. `overloaded` are the rows of the ports to mark as such."""
    nodes = run.setup.topology.node_names()
    return {
        "ports": _ports(run, nodes, overloaded),
        "timeline": _timeline(run),
        "by_creation": _by_creation(run),
        "by_size": _by_size(run),
        "latency": _histogram(run, "latency_ns", lambda tally: tally.latencies),
        "undelivered": _histogram(run, "age_ns", lambda tally: tally.ages),
        "ranks": _ranks(run),
        "counters": _counters(run),
        "stalls": _stalls(run, nodes),
        "streams": _streams(run),
        "gauges": _gauges(run, nodes),
        **monitored_tables(run, nodes),
    }


def _ports(run: Measurement, nodes: Sequence[str], overloaded: Sequence[int]) -> pd.DataFrame:
    raw = pd.DataFrame(run.records.ports)
    window = pd.Series(max(1, run.window), raw.index)
    if any(counter in ("acknowledgements", "notices") for counter, *_ in run.records.counts):
        # These can outlast the last delivery, which ends the window.
        window = window.clip(lower=raw["busy"] + raw["without_credit"])
    return pd.DataFrame(
        {
            "node": _named(raw["node"], nodes),
            "port": raw["port"],
            "peer": _named(raw["peer"], nodes),
            "peer_port": raw["peer_port"],
            "link": _named(raw["kind"], LINK_KINDS),
            "packets": raw["packets"],
            "bytes": raw["bytes"],
            "utilisation": raw["busy"] / window,
            "without_credit": raw["without_credit"] / window,
            "pauses": raw["pauses"],
            "overloaded": raw.index.isin(overloaded),
        }
    )


def _accounts(run: Measurement) -> Iterator[tuple[str, str, Tally]]:
    """Each job with each class that it may send in, and its tally there."""
    for (job, level), tally in sorted(run.records.accounts.items()):
        yield run.setup.jobs[job].name, run.setup.classes[level], tally


def _timeline(run: Measurement) -> pd.DataFrame:
    rows = []
    for job, class_name, tally in _accounts(run):
        bandwidth = run.setup.host_bandwidth(run.jobs[job].senders)
        bins = run.bins(tally.bins, run.time_bins)
        for each, (start, end) in zip(bins, run.time_bins, strict=True):
            rows.append(
                (
                    job,
                    class_name,
                    start / 1000,
                    end / 1000,
                    share_of(bandwidth, each.offered_bytes, end - start),
                    share_of(bandwidth, each.accepted_bytes, end - start),
                    each.accepted_bytes,
                    each.messages,
                    _ratio(each.latency_sum, each.messages) / 1000,
                    _ratio(each.misrouted, each.packets),
                    _ratio(each.network_latency_sum, each.messages) / 1000,
                )
            )
    columns = "job class start_ns end_ns offered accepted bytes messages latency_mean_ns misrouted"
    return pd.DataFrame(rows, columns=[*columns.split(), "network_latency_mean_ns"])


def _by_creation(run: Measurement) -> pd.DataFrame:
    ends = dict(run.time_bins)
    rows = [
        (
            job,
            class_name,
            each.start / 1000,
            ends[each.start] / 1000,
            each.messages,
            each.undelivered,
            _ratio(each.latency_sum, each.messages) / 1000,
            _ratio(each.latency_sum + each.age_sum, each.messages + each.undelivered) / 1000,
            _ratio(each.network_latency_sum, each.messages) / 1000,
            _ratio(each.misrouted, each.packets),
        )
        for job, class_name, tally in _accounts(run)
        for each in run.creation_bins(tally)
    ]
    return pd.DataFrame(rows, columns=OPTIONAL_TABLES["by_creation"].split())


def _by_size(run: Measurement) -> pd.DataFrame:
    rows = [
        (run.setup.jobs[number].name, *row)
        for number, bins in sorted(run.records.sizes.items())
        for row in bins.rows(run.records.end)
    ]
    table = pd.DataFrame(rows, columns=OPTIONAL_TABLES["by_size"].split())
    return table.astype({name: float for name in table if str(name).endswith("_ns")})


def _ratio(total: int, count: int) -> float:
    return total / count if count else math.nan


def _histogram(run: Measurement, column: str, of: Callable[[Tally], Latencies]) -> pd.DataFrame:
    rows = [
        (job, class_name, latency / 1000, count)
        for job, class_name, tally in _accounts(run)
        for latency, count in of(tally).buckets()
    ]
    return pd.DataFrame(rows, columns=["job", "class", column, "messages"])


def _ranks(run: Measurement) -> pd.DataFrame:
    rows = []
    for number, job in enumerate(run.setup.jobs):
        ranks = run.records.ranks[number]
        for rank in range(job.ranks):
            times = (ranks.finished.get(rank, math.nan), *ranks.spent[rank])
            rows.append((job.name, rank, job.host_of(rank), *(time / 1000 for time in times)))
    spent = [f"{activity}_ns" for activity in ACTIVITIES]
    return pd.DataFrame(rows, columns=["job", "rank", "host", "finish_ns", *spent])


def _counters(run: Measurement) -> pd.DataFrame:
    keys = ["counter", "class"]
    raw = pd.DataFrame(run.records.counts, columns=[*keys, "start", "count"])
    table = _rebinned(raw, keys, _bins_of_counts(run, "most_bins", raw))
    table["class"] = _named(table["class"], counted_classes(run.setup.classes))
    return table


def _stalls(run: Measurement, nodes: Sequence[str]) -> pd.DataFrame:
    raw = pd.DataFrame(run.records.stalls)
    table = _rebinned(raw, ["node", "port", "class"], _bins_of_counts(run, "most_port_bins", raw))
    table["node"] = _named(table["node"], nodes)
    table["class"] = _named(table["class"], run.setup.classes)
    return table


def _bins_of_counts(run: Measurement, limit: str, raw: pd.DataFrame) -> TimeBins:
    """Counts can follow the last delivery, and may then have widened the engine's bins."""
    last = int(raw["start"].to_numpy().max(initial=0))
    width = run.bins_within(limit, max(run.end, last + 1)).width
    end = run.end if last < run.end else min(run.records.end, (last // width + 1) * width)
    return TimeBins(width, end)


def _streams(run: Measurement) -> pd.DataFrame:
    rows = [
        (run.setup.jobs[number].name, *row)
        for number, video in sorted(run.records.videos.items())
        for row in video.rows()
    ]
    table = pd.DataFrame(rows, columns=OPTIONAL_TABLES["streams"].split())
    return table.astype({"interval_mean_ms": float, "interval_std_ms": float})


def _gauges(run: Measurement, nodes: Sequence[str]) -> pd.DataFrame:
    keys = ["gauge", "node", "port"]
    raw = pd.DataFrame(run.records.gauges, columns=[*keys, "start", "mean"])
    table = _rebinned(raw, keys, run.bins_within("most_switch_bins", run.records.end))
    table["node"] = _named(table["node"], nodes)
    table["mean"] /= 1000 * (table["end_ns"] - table["start_ns"])
    return table


def _named(numbers: "pd.Series[int]", names: Sequence[str]) -> "pd.Series[str]":
    return numbers.map(dict(enumerate(names)))


def _rebinned(raw: pd.DataFrame, keys: list[str], bins: TimeBins) -> pd.DataFrame:
    starts = (raw["start"] // bins.width).clip(upper=bins.count - 1) * bins.width
    table = raw.assign(start=starts).groupby([*keys, "start"], as_index=False).sum()
    table.insert(len(keys), "start_ns", table["start"] / 1000)
    table.insert(len(keys) + 1, "end_ns", table["start"].map(dict(bins)) / 1000)
    return table.drop(columns="start")
