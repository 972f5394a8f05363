"""What is read off each run, and the paper's tables beside ours."""

import math
from collections.abc import Mapping

import pandas as pd

from lanner._report.result import Result
from lanner._results.bounds import network_latency_of
from lanner._studies.mediaworm.scenario import (
    BEST_EFFORT,
    CIRCUIT_LOADS,
    CIRCUITS,
    CLOCK,
    LOADS,
    Point,
)
from lanner._studies.readings import Figures, drifts

Readings = Mapping[Point, Figures]

# Best-effort latency in microseconds, by the video's share and by load; NaN where saturated.
TABLE_2 = {
    20: (6.3, 9.0, 16.2, 36.9, 43.6),
    50: (7.7, 11.4, 25.5, 56.1, 64.6),
    80: (10.3, 15.8, 39.7, 106.9, math.nan),
    90: (11.9, 19.3, 106.2, math.nan, math.nan),
}
TABLE_2_BY_POINT = {
    Point(CLOCK, video, load): microseconds
    for video, row in TABLE_2.items()
    for load, microseconds in zip(LOADS, row, strict=True)
}
# Connections attempted and established.
TABLE_3 = (
    (166, 73),
    (172, 83),
    (224, 107),
    (332, 134),
    (372, 148),
    (476, 160),
    (540, 175),
    (718, 187),
)


def read(result: Result, shrink: int) -> Figures:
    """Frame intervals are scaled to frames of 33 ms."""
    jobs = result.summary["jobs"]
    figures = dict(jobs["video"]["connections"])
    for name, ms in jobs["video"]["frame_interval_ms"].items():
        figures[name] = math.inf if ms is None else shrink * ms
    if other := jobs.get(BEST_EFFORT):
        figures["best_effort_us"] = network_latency_of(other, "mean") / 1000
        figures["carried"] = other["accepted"] / other["offered"]
        figures |= drifts(result, BEST_EFFORT, "network_latency_mean_ns")
    return figures


def by_load(readings: Readings, case: str, video: int) -> pd.DataFrame:
    rows = {point.load: run for point, run in readings.items() if point[:2] == (case, video)}
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="load")).sort_index()


def table_2(readings: Readings) -> pd.DataFrame:
    def cell(point: Point) -> str:
        ours, theirs = readings[point], TABLE_2_BY_POINT[point]
        quoted = "saturated" if math.isnan(theirs) else theirs
        shortfall = f", {ours['carried']:.0%} carried" if ours["carried"] < 0.99 else ""
        return f"{ours['best_effort_us']:.1f} ({quoted}){shortfall}"

    return pd.DataFrame(
        [[cell(Point(CLOCK, video, load)) for load in LOADS] for video in TABLE_2],
        pd.Index([f"{video}:{100 - video}" for video in TABLE_2], name="mix"),
        list(map(str, LOADS)),
    )


def table_3(readings: Readings) -> pd.DataFrame:
    names = ["attempted", "established", "dropped"]
    ours = by_load(readings, CIRCUITS, 100).reindex(CIRCUIT_LOADS)[names].to_numpy()
    rows = [
        [
            f"{own} ({quoted})"
            for own, quoted in zip(counts, (tried, made, tried - made), strict=True)
        ]
        for counts, (tried, made) in zip(ours, TABLE_3, strict=True)
    ]
    return pd.DataFrame(rows, pd.Index(list(map(str, CIRCUIT_LOADS)), name="load"), names)
