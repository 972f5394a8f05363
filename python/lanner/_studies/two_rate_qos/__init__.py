"""Four two-rate classes on a tapered dragonfly."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._experiment import Experiment
from lanner._studies.base import Claim, Study, as_settings
from lanner._studies.two_rate_qos import claims, figures, scenario
from lanner._studies.two_rate_qos.readings import trio_under


class TwoRateQos(Study):
    name = "two-rate-qos"
    paper = (
        'Brown et al., "A Tunable Implementation of Quality-of-Service Classes for Dragonfly '
        'Networks"'
    )

    def experiments(self) -> Iterator[tuple[Mapping[str, Any], Experiment]]:
        size = scenario.SIZES[self.scale]
        cases = {
            "shaping": scenario.shaping(size),
            "single port": scenario.single_port(),
            "alone": scenario.low_latency(size, (), qos=True),
        }
        for name, loads in scenario.BACKGROUND_LOADS.items():
            cases[f"QoS, {name}"] = scenario.low_latency(size, loads, qos=True)
            cases[f"no QoS, {name}"] = scenario.low_latency(size, loads, qos=False)
        for case, tables in cases.items():
            yield {"case": case}, Experiment(tables)

    def chosen(self) -> Mapping[str, str]:
        return {
            "switch": as_settings(scenario.SWITCH),
            "bucket depth": "4 packets",
            "routing": "par with its defaults, by the load of the packet's own class",
            "allreduce": "recursive doubling, with no time between calls",
            "runs without QoS": f"cut off after {scenario.LONGEST_WITHOUT_QOS}",
        }

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        single_port, system = self.result(case="single port"), self.result(case="shaping")
        yield "shaping", figures.shaping(single_port, system)
        trios = {loads: trio_under(self, loads) for loads in scenario.BACKGROUND_LOADS}
        yield "allreduce", figures.allreduce(trios)

    def claims(self, means: pd.DataFrame) -> Iterator[Claim]:
        return claims.judge(self)
