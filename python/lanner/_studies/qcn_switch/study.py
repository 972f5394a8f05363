"""Adaptive routing from congestion notifications, on a dragonfly of Ethernet switches."""

from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.figure import Figure

from lanner._config.experiment import Experiment
from lanner._report.result import Result
from lanner._studies.base import Choice, Claim, Study
from lanner._studies.qcn_switch import claims, figures, readings, scenario
from lanner._studies.qcn_switch.scenario import Point
from lanner._studies.readings import Figures


class QcnSwitch(Study[Point]):
    name = "qcn-switch"
    paper = (
        'Benito et al., "Non-minimal Adaptive Routing Based on Explicit Congestion Notifications", '
        "Concurrency and Computation: Practice and Experience, 2018, doi 10.1002/cpe.4440"
    )

    @property
    def _sizes(self) -> dict[str, int]:
        return scenario.SIZES[self.scale]

    def points(self) -> Iterator[Point]:
        yield from scenario.points_of_claims(list(self._sizes))
        yield from scenario.points_beside_claims()
        yield from scenario.points_of_curves()

    def seeds(self, point: Point) -> int:
        """No claim rests on the curves. Three seeds of the saturated runs would take hours."""
        is_saturated = point.load == 1 or point.traffic == scenario.HOT_REGION
        is_judged = point in scenario.points_of_claims(list(self._sizes))
        return 3 if is_judged and not is_saturated else 1

    def experiment(self, point: Point) -> Experiment:
        links = self._sizes[point.size]
        return Experiment(scenario.tables(links)).with_settings(scenario.settings(point, links))

    def read(self, point: Point, result: Result) -> Figures:
        return readings.read(point, result)

    def claims(self, readings: Mapping[Point, Figures]) -> Iterator[Claim]:
        return claims.judge(readings, self._sizes)

    def chosen(self) -> list[Choice]:
        return [
            Choice("sampling", "every 100 packets, where each 40 ns counts as one", "C4, C6, C7"),
            Choice("notices and pause frames", "64 B"),
            Choice("pause", "when only the cable's headroom is left; resumed two packets lower"),
            Choice("queues", "100 kB for each priority and routing channel, in and out"),
            Choice("sources", "create nothing while the switch's injection queue is full"),
            Choice("baselines", "the same switch with credits"),
            Choice("runs", "shorter than the paper's where they have settled"),
        ]

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        for name in scenario.CURVES:
            yield name, figures.steady(name, means, self._sizes["small"])
        yield "fairness", figures.fairness(self.results)
        yield "transient", figures.transient(self.results)
        yield "sizes", figures.sizes(self.readings, self._sizes)
