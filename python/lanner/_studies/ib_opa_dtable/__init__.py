"""Seven traffic classes under DTable, on InfiniBand and on Omni-Path switches."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lanner._experiment import Experiment
from lanner._report.curves import curves
from lanner._studies.base import Claim, Study, as_settings
from lanner._studies.ib_opa_dtable import claims, scenario


class IbOpaDtable(Study):
    name = "ib-opa-dtable"
    paper = (
        'Cano-Cano et al., "QoS Provision in Hierarchical and non-Hierarchical Switch '
        'Architectures"'
    )

    def experiments(self) -> Iterator[tuple[Mapping[str, Any], Experiment]]:
        table, networks = scenario.designed_table(), scenario.NETWORKS[self.scale]
        seeds = range(1, 1 + scenario.SEEDS[self.scale])
        for network, switch, load, seed in product(
            networks, scenario.SWITCHES, scenario.LOADS, seeds
        ):
            tables = scenario.tables(networks[network], switch, load, seed, table)
            yield {"network": network, "switch": switch, "load": load}, Experiment(tables)

    def chosen(self) -> Mapping[str, str]:
        return {
            **{name: as_settings(values) for name, values in scenario.SWITCHES.items()},
            "link latency": scenario.LINK_LATENCY,
            "shared buffers": as_settings(scenario.LANE_BOUNDS),
            "connections per host, for each of VO, VI and CL": str(scenario.CONNECTIONS),
            "torus": "two dateline channels per lane; packets take a trunk's links in turn",
            "run": as_settings(scenario.RUN | {"seeds": scenario.SEEDS[self.scale]}),
        }

    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        classes = means[means["scope"] == "class"]
        for stem, shape in (("trees", "tree"), ("tori", "torus")):
            groups = classes[classes["network"].str.endswith(shape)].groupby(
                ["network", "switch"], sort=False
            )
            panels = {f"{network}, {switch}": part for (network, switch), part in groups}
            yield stem, curves(panels, "load", "name")

    def claims(self, means: pd.DataFrame) -> Iterator[Claim]:
        return claims.judge(means[means["scope"] == "class"])
