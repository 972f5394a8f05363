"""Stashing in a tiled switch, for retransmission and against congestion."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._config.experiment import Experiment
from lanner._report.result import Result
from lanner._studies.base import Choice, Claim, Study, as_settings
from lanner._studies.readings import Figures
from lanner._studies.stashing import claims, figures, readings, scenario
from lanner._studies.stashing.scenario import (
    ALL_TO_ALL,
    BASELINE,
    BURSTY,
    CALM,
    CAPACITIES,
    CONGESTION_SWITCHES,
    TEAMS,
    UNIFORM,
    Point,
)


class Stashing(Study[Point]):
    name = "stashing"
    paper = (
        'Blumrich, Jiang and Dennison, "Exploiting Idle Resources in a High-Radix Switch for '
        'Supplemental Storage", SC18, 2018'
    )
    takes_traces = True

    @cached_property
    def _applications(self) -> dict[str, dict[str, Any]]:
        return scenario.applications(scenario.SIZES[self.scale], self.traces)

    def points(self) -> Iterator[Point]:
        for tests, switches, levels in (
            ((UNIFORM,), CAPACITIES, reversed(scenario.LOADS)),
            ((TEAMS, ALL_TO_ALL), CONGESTION_SWITCHES, (1,)),
            ((CALM,), (BASELINE,), (0,)),
            ((BURSTY,), CONGESTION_SWITCHES, scenario.BURSTS),
            (self._applications, CAPACITIES, (1,)),
        ):
            yield from (Point(*each) for each in product(tests, switches, levels))

    def seeds(self, point: Point) -> int:
        """No verdict rests on the runs that have one."""
        is_generated = point.test in self._applications and self.traces is None
        return 1 if is_generated or point.test == ALL_TO_ALL else 3

    def experiment(self, point: Point) -> Experiment:
        size = scenario.SIZES[self.scale]
        if point.test == UNIFORM:
            return Experiment(scenario.uniform(size, point.switch, point.level))
        if point.test == BURSTY:
            return Experiment(scenario.bursts(size, point.switch, int(point.level)))
        if point.test in (TEAMS, ALL_TO_ALL, CALM):
            return Experiment(scenario.hot_spots(size, point))
        return Experiment(scenario.application(size, point.switch, self._applications[point.test]))

    def read(self, point: Point, result: Result) -> Figures:
        return readings.read(point, result)

    def claims(self, readings: Mapping[Point, Figures]) -> Iterator[Claim]:
        return claims.judge(
            readings, list(self._applications), self.scale == "paper", self.traces is not None
        )

    def chosen(self) -> list[Choice]:
        return [
            Choice("switch latency and side band", "10 ns each"),
            Choice(
                "buffers", "a VC reserves a flit, and may take 85% of a local port's pool", "E2"
            ),
            Choice("routing", as_settings(scenario.ROUTING), "E2, E3"),
            Choice("acknowledgements", "a VC of their own, routed minimally and sent first"),
            Choice("hot spots", "evenly spaced; four senders keep to each target", "E5, E6, E7"),
            Choice("bursts", "a NIC sends one message at a time; windows of 80 to 640 us", "E8"),
            *(Choice(name, as_settings(job)) for name, job in self._applications.items()),
        ]

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        yield "uniform", figures.uniform(self.readings)
        yield "applications", figures.applications(self.readings, list(self._applications))
        yield "congestion", figures.hot_spots(self.results)
        yield "bursts", figures.bursts(self.readings)
