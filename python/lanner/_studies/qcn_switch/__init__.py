"""Adaptive routing from congestion notices, on a dragonfly of Ethernet switches."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._experiment import Experiment
from lanner._studies.base import Claim, Study
from lanner._studies.qcn_switch import claims, figures, scenario
from lanner._studies.qcn_switch.readings import Runs


class QcnSwitch(Study):
    name = "qcn-switch"
    paper = (
        'Benito et al., "Non-minimal Adaptive Routing Based on Explicit Congestion Notifications"'
    )

    def experiments(self) -> Iterator[tuple[Mapping[str, Any], Experiment]]:
        sizes = scenario.SIZES[self.scale]
        for point in dict.fromkeys(scenario.points(list(sizes))):
            links = sizes[point.size]
            network = Experiment(scenario.tables(links))
            yield point._asdict(), network.with_settings(scenario.settings(point, links))

    def chosen(self) -> Mapping[str, str]:
        return {
            "sampling": "every 100 packets, where each 40 ns counts as a packet too",
            "notices and pause frames": "64 B",
            "pause": "when a queue has only its cable's headroom left; resumed two packets lower",
            "queues": "100 kB for each priority and routing channel, at inputs and at outputs",
            "baselines": "the same switch with credits",
            "runs": "one seed; shorter than the paper's where they have settled",
        }

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        runs = Runs(self.results)
        yield "steady", figures.steady(runs, means)
        yield "fairness", figures.fairness(runs)
        yield "transient", figures.transient(runs)

    def claims(self, means: pd.DataFrame) -> Iterator[Claim]:
        return claims.judge(Runs(self.results), list(scenario.SIZES[self.scale]))
