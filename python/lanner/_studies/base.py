from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from lanner._errors import InputError
from lanner._experiment import Experiment
from lanner._result import Result

SCALES = ("quick", "paper")


@dataclass(frozen=True)
class Claim:
    id: str
    claim: str
    expected: str
    measured: str
    holds: bool | None
    """None if it cannot be judged at the scale that was run."""


def as_settings(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {value}" for key, value in values.items())


class Study(ABC):
    """A paper's experiments, its figures and its claims.

    `means` has a column for each label of the experiments, then those of `Sweep.summary`.
    """

    name: ClassVar[str]
    paper: ClassVar[str]

    takes_traces: ClassVar[bool] = False

    def __init__(self, scale: str, traces: Path | None = None) -> None:
        if traces is not None and not self.takes_traces:
            raise InputError(f"--traces: the study {self.name} replays none; remove it")
        self.scale, self.traces = scale, traces
        self.results: list[tuple[Mapping[str, Any], Result]] = []
        """With their labels, once the experiments have run."""

    def result(self, **labels: Any) -> Result:
        """The first that has these labels."""
        return next(result for own, result in self.results if labels.items() <= own.items())

    @abstractmethod
    def experiments(self) -> Iterator[tuple[Mapping[str, Any], Experiment]]:
        """Each with its labels. Those with equal labels differ in their seed."""

    @abstractmethod
    def chosen(self) -> Mapping[str, str]:
        """What the paper leaves open, and the value taken."""

    @abstractmethod
    def figures(self, means: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
        """Each with the stem of its file."""

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Further tables for the report, each with its heading."""
        return iter(())

    @abstractmethod
    def claims(self, means: pd.DataFrame) -> Iterator[Claim]: ...
