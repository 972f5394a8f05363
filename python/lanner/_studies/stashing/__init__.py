"""Stashing in a tiled switch, for retransmission and against congestion."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._experiment import Experiment
from lanner._report.curves import curves
from lanner._studies.base import Claim, Study, as_settings
from lanner._studies.stashing import claims, figures, scenario
from lanner._studies.stashing.readings import BURST_SWITCHES, HOT_SWITCHES


class Stashing(Study):
    name = "stashing"
    paper = (
        'Blumrich, Jiang and Dennison, "Exploiting Idle Resources in a High-Radix Switch for '
        'Supplemental Storage"'
    )
    takes_traces = True

    @cached_property
    def _applications(self) -> dict[str, dict[str, Any]]:
        return scenario.applications(scenario.SIZES[self.scale], self.traces)

    def experiments(self) -> Iterator[tuple[Mapping[str, Any], Experiment]]:
        size = scenario.SIZES[self.scale]
        cases: list[tuple[str, str, float, dict[str, Any]]] = [
            ("uniform", switch, load, scenario.uniform(size, switch, load))
            for load, switch in product(reversed(scenario.LOADS), scenario.CAPACITIES)
        ]
        cases += [("hot spots", s, 1, scenario.hot_spots(size, s, 1)) for s in HOT_SWITCHES]
        cases += [("calm", scenario.BASELINE, 0, scenario.hot_spots(size, scenario.BASELINE, 0))]
        for (name, job), switch in product(self._applications.items(), scenario.CAPACITIES):
            cases.append((name, switch, 1, scenario.application(size, switch, job)))
        for packets, switch in product(scenario.BURSTS, BURST_SWITCHES):
            cases.append(("bursts", switch, packets, scenario.bursts(size, switch, packets)))
        for test, switch, level, tables in cases:
            yield {"test": test, "switch": switch, "level": level}, Experiment(tables)

    def chosen(self) -> Mapping[str, str]:
        return {
            "switch latency and side band": "10 ns each",
            "buffers": "each VC reserves one packet and shares the rest",
            "row buffers": "four packets for each VC and output",
            "acknowledgements": "a VC of their own, routed minimally and sent first",
            "routing": as_settings(scenario.ROUTING),
            **{name: as_settings(job) for name, job in self._applications.items()},
        }

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        uniform = means[means["test"].eq("uniform") & means["scope"].eq("job")]
        yield (
            "uniform",
            curves({"uniform": uniform.rename(columns={"level": "load"})}, "load", "switch"),
        )
        yield "applications", figures.applications(self, list(self._applications))
        yield "congestion", figures.congestion(self)

    def claims(self, means: pd.DataFrame) -> Iterator[Claim]:
        return claims.judge(self, list(self._applications))
