"""Four two-rate classes on a tapered dragonfly."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._experiment import Experiment
from lanner._studies.base import Claim, Study, listed
from lanner._studies.two_rate_qos import claims, figures, scenario
from lanner._studies.two_rate_qos.claims import Trio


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
            "switch": listed(scenario.SWITCH),
            "bucket depth": "4 packets",
            "routing": "par with its defaults, by the load of the packet's own class",
            "allreduce": "recursive doubling, with no time between calls",
            "runs without QoS": f"cut off after {scenario.LONGEST_WITHOUT_QOS}",
        }

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        yield (
            "shaping",
            figures.shaping(self.result(case="single port"), self.result(case="shaping")),
        )
        yield (
            "allreduce",
            figures.allreduce({name: self._trio(name) for name in scenario.BACKGROUND_LOADS}),
        )

    def claims(self, means: pd.DataFrame) -> Iterator[Claim]:
        yield claims.one_port_is_shared_by_the_rules(self.result(case="single port"))
        yield claims.throughput_follows_the_rates(self.result(case="shaping"))
        yield claims.stalls_show_the_cause(
            self.result(case="shaping"), self.result(case="QoS, graded")
        )
        yield claims.allreduce_is_protected(self._trio("graded"))
        yield claims.protection_survives_overload(
            self._trio("80%"), self.result(case="QoS, graded")
        )

    def _trio(self, loads: str) -> Trio:
        cases = ("alone", f"QoS, {loads}", f"no QoS, {loads}")
        return Trio(*(self.result(case=case) for case in cases))
