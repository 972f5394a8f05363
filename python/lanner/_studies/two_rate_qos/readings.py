"""What both the claims and the figures read off the study's runs."""

from typing import NamedTuple

import pandas as pd

from lanner._result import Result
from lanner._studies.base import Study
from lanner._studies.two_rate_qos.scenario import ALLREDUCE


class Trio(NamedTuple):
    alone: Result
    qos: Result
    no_qos: Result


def trio_under(study: Study, loads: str) -> Trio:
    cases = ("alone", f"QoS, {loads}", f"no QoS, {loads}")
    return Trio(*(study.result(case=case) for case in cases))


def allreduce_latencies(result: Result) -> pd.DataFrame:
    """A row for each job, with the columns of `latency_ns`. NaN if no call has ended."""
    rows = {
        name: next((each["latency_ns"] for each in job["collectives"].values()), dict[str, float]())
        for name, job in result.summary["jobs"].items()
        if name.startswith(ALLREDUCE)
    }
    return pd.DataFrame(list(rows.values()), list(rows), ["min", "p50", "p90", "max"], dtype=float)
