"""Video and best-effort traffic in a wormhole router, against circuit switching."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._experiment import Experiment
from lanner._studies.base import Claim, Study
from lanner._studies.mediaworm import claims, figures, readings, scenario


class MediaWorm(Study):
    name = "mediaworm"
    paper = 'Yum et al., "Investigating QoS Support for Traffic Mixes with the MediaWorm Router"'

    def experiments(self) -> Iterator[tuple[Mapping[str, Any], Experiment]]:
        for point in scenario.points():
            tables = scenario.tables(point, scenario.SHRINK[self.scale])
            yield point._asdict(), Experiment(tables).with_settings(scenario.settings(point))

    def chosen(self) -> Mapping[str, str]:
        return {
            "links": "80 ns, which is one cycle at 400 Mb/s",
            "load": "includes header flits; other sizes of message keep the streams of 20 flits",
            "NICs": "interleave flits by the router's arbiter",
            "crossbar": "inputs take turns at picking first, among the outputs still free",
            "runs": "one seed; two frames of warm-up, then eight; four and one on the meshes",
        }

    def _runs(self) -> pd.DataFrame:
        return readings.tabulate(self.results, scenario.SHRINK[self.scale])

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        runs = self._runs()
        yield "Table 2: best-effort latency in us by load (the paper's)", readings.table_2(runs)
        yield "Table 3: connections (the paper's)", readings.table_3(runs)
        large = readings.by_load(runs, scenario.LARGE_MESH, 80)[["mean", "std", "best_effort_us"]]
        yield f"{scenario.LARGE_MESH}: frame interval in ms", large.round(3)

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        yield "jitter", figures.jitter(self._runs())

    def claims(self, means: pd.DataFrame) -> Iterator[Claim]:
        return claims.judge(self._runs())
