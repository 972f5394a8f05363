"""Video and best-effort traffic in a wormhole router, against circuit switching."""

from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.figure import Figure

from lanner._config.experiment import Experiment
from lanner._report.result import Result
from lanner._studies.base import Choice, Claim, Study
from lanner._studies.mediaworm import claims, figures, readings, scenario
from lanner._studies.mediaworm.scenario import Point
from lanner._studies.readings import Figures


class MediaWorm(Study[Point]):
    name = "mediaworm"
    paper = 'Yum et al., "Investigating QoS Support for Traffic Mixes with the MediaWorm Router"'

    def points(self) -> Iterator[Point]:
        return scenario.points()

    def seeds(self, point: Point) -> int:
        """No claim rests on the large mesh."""
        return 1 if point.case == scenario.LARGE_MESH else 3

    def experiment(self, point: Point) -> Experiment:
        return Experiment(scenario.tables(point, scenario.SHRINK[self.scale]))

    def read(self, point: Point, result: Result) -> Figures:
        return readings.read(result, scenario.SHRINK[self.scale])

    def claims(self, readings: Mapping[Point, Figures]) -> Iterator[Claim]:
        return claims.judge(readings, scenario.MOST_DEVIATION_MS[self.scale])

    def chosen(self) -> list[Choice]:
        return [
            Choice("links", "80 ns, which is one cycle at 400 Mb/s"),
            Choice("load", "counts streams of 4 Mb/s, without their header flits", "D3, D6, D7"),
            Choice("best-effort latency", "from a message's first flit leaving its NIC", "D3"),
            Choice("crossbar", "granted flit by flit; inputs take turns at picking first", "D3"),
            Choice("VCs between routers", "drawn, as on the links to hosts", "D7"),
            Choice("comparing VCs", "at the first load where either case has jitter", "D4"),
            Choice("NICs", "send the oldest message that can move", "D3"),
            Choice("targets", "drawn from all hosts, the sender included", "D3, D4, D6, D7"),
            Choice("a frame's messages", "evenly spaced, the last as its interval ends"),
            Choice("loads at 100 Mb/s", "every whole number of streams from 9 to 23", "D6"),
            Choice("runs", "two frames of warm-up, then eight; four and one on the meshes"),
        ]

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield (
            "Table 2: best-effort latency in us by load (the paper's)",
            readings.table_2(self.readings),
        )
        yield "Table 3: connections (the paper's)", readings.table_3(self.readings)
        large = readings.by_load(self.readings, scenario.LARGE_MESH, 80)
        yield (
            f"{scenario.LARGE_MESH}: frame interval in ms",
            large[["mean", "std", "best_effort_us"]].round(3),
        )

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        yield "jitter", figures.jitter(self.readings, scenario.MOST_DEVIATION_MS[self.scale])
        yield "best-effort", figures.best_effort(self.readings)
