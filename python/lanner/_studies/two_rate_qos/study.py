"""Four two-rate classes on a tapered dragonfly."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._config.experiment import Experiment
from lanner._report.result import Result
from lanner._studies.base import Choice, Claim, Study, as_settings
from lanner._studies.readings import Figures
from lanner._studies.two_rate_qos import claims, figures, readings, scenario
from lanner._studies.two_rate_qos.scenario import SHAPING, SINGLE_PORT, Point


class TwoRateQos(Study[Point]):
    name = "two-rate-qos"
    paper = (
        'Brown et al., "A Tunable Implementation of Quality-of-Service Classes for HPC Networks", '
        "Lecture Notes in Computer Science 12728, doi 10.1007/978-3-030-78713-4_8"
    )

    @cached_property
    def _cases(self) -> dict[Point, dict[str, Any]]:
        size = scenario.SIZES[self.scale]
        cases = {Point(SHAPING): scenario.shaping(size), Point(SINGLE_PORT): scenario.single_port()}
        for name, loads in scenario.BACKGROUND_LOADS.items():
            alone, qos, no_qos = scenario.trio(name)
            cases[alone] = scenario.low_latency(size, (), qos=True)
            cases[qos] = scenario.low_latency(size, loads, qos=True)
            cases[no_qos] = scenario.low_latency(size, loads, qos=False)
        return cases

    def points(self) -> Iterator[Point]:
        return iter(self._cases)

    def seeds(self, point: Point) -> int:
        """A run beside other traffic takes over five minutes, and one alone needs its placement."""
        return 3 if point.case == SINGLE_PORT else 1

    def experiment(self, point: Point) -> Experiment:
        return Experiment(self._cases[point])

    def read(self, point: Point, result: Result) -> Figures:
        return readings.read(point, result)

    def claims(self, readings: Mapping[Point, Figures]) -> Iterator[Claim]:
        return claims.judge(readings)

    def chosen(self) -> list[Choice]:
        return [
            Choice("switch", as_settings(scenario.SWITCH)),
            Choice("bucket depth", "4 packets", "B1"),
            Choice("routing", "par with its defaults, by the load of the packet's own class"),
            Choice("allreduce", "recursive doubling, with no time between calls"),
            Choice("runs without QoS", f"cut off after {scenario.LONGEST_WITHOUT_QOS}"),
        ]

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        first = {point: results[0] for point, results in self.results.items()}
        yield "shaping", figures.shaping(first[Point(SINGLE_PORT)], first[Point(SHAPING)])
        trios = {
            name: [first[point] for point in scenario.trio(name)]
            for name in scenario.BACKGROUND_LOADS
        }
        yield "allreduce", figures.allreduce(trios)
        both = {"Table II": first[Point(SHAPING)], "Tables III and IV": trios["graded"][1]}
        yield "stalls", figures.stalls_and_tails(both)
