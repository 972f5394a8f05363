"""Differential evolution over an arbiter's settings, until one holds on fresh seeds."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lanner._config.experiment import Experiment
from lanner._results.metrics import Summary
from lanner._results.targets import Target, total_miss
from lanner._tools.runner import Runner, with_seeds
from lanner._tools.tune.hardware import Hardware
from lanner._tools.tune.spaces import ArbiterConfig, Space, Vector

# Fixed, so that the answer does not depend on the number of cores.
_POPULATION = 16
_RESTARTS = 4
_CONFIRMED_AT_ONCE = 2


@dataclass
class Trial:
    arbiter: ArbiterConfig
    experiment: Experiment
    summary: Summary
    """The run with the experiment's own seed."""
    miss: float
    """The worst `total_miss` of any of its runs."""
    fresh: list[Summary] = field(default_factory=list)
    hard: list[Summary] = field(default_factory=list)
    """Its runs with the seeds on which earlier trials failed."""

    @property
    def runs(self) -> list[Summary]:
        return [self.summary, *self.hard, *self.fresh]

    @property
    def is_confirmed(self) -> bool:
        return bool(self.fresh) and self.miss <= 0


class _FinishedError(Exception):
    """Ends the optimiser from within a generation."""


class Search:
    def __init__(
        self,
        hardware: Hardware,
        space: Space,
        targets: Sequence[Target],
        runner: Runner,
        seeds: int,
    ) -> None:
        self._hardware, self._space, self._targets = hardware, space, targets
        self._runner, self._seeds = runner, seeds
        self._trials: dict[str, Trial] = {}
        self._used_seeds = 1
        self._hard_seeds: list[int] = []

    @property
    def trials(self) -> list[Trial]:
        return list(self._trials.values())

    def best(self, most_trials: int) -> Trial:
        """A trial that is confirmed, or else the nearest. Either has had its fresh seeds."""
        from scipy.optimize import differential_evolution

        def misses(points: Vector) -> list[float]:
            return self._try(list(points.T), most_trials)

        starts, random = self._space.starts(), np.random.default_rng(0)
        with contextlib.suppress(_FinishedError):
            self._try(starts, most_trials)
            # A population that has shrunk to one setting tries nothing new.
            for _ in range(_RESTARTS):
                others = random.random((_POPULATION - len(starts), len(starts[0])))
                differential_evolution(
                    misses,
                    [(0, 1)] * len(starts[0]),
                    init=np.vstack([starts, others]),
                    maxiter=most_trials // _POPULATION + 1,
                    tol=0,
                    seed=random,
                    polish=False,
                    vectorized=True,
                    updating="deferred",
                )
        if not any(trial.is_confirmed for trial in self.trials):
            self._confirm(min(self.trials, key=lambda trial: trial.miss))
        return min((trial for trial in self.trials if trial.fresh), key=lambda trial: trial.miss)

    def _try(self, points: Sequence[Vector], most_trials: int) -> list[float]:
        arbiters = [self._space.arbiter(point) for point in points]
        keys = [json.dumps(arbiter) for arbiter in arbiters]
        unseen = {k: a for k, a in zip(keys, arbiters, strict=True) if k not in self._trials}
        new = list(unseen)[: most_trials - len(self._trials)]
        experiments = [self._hardware.with_arbiter(unseen[key]) for key in new]
        summaries = self._runner.run(experiments, quiet=True)
        for key, experiment, summary in zip(new, experiments, summaries, strict=True):
            miss = total_miss(self._targets, summary)
            self._trials[key] = Trial(unseen[key], experiment, summary, miss)
        passed = [trial for trial in self.trials if trial.miss <= 0]
        for trial in sorted(passed, key=lambda trial: trial.miss)[:_CONFIRMED_AT_ONCE]:
            self._confirm(trial)
            if trial.is_confirmed:
                raise _FinishedError
        if len(self._trials) >= most_trials:
            raise _FinishedError
        return [self._trials[key].miss for key in keys]

    def _confirm(self, trial: Trial) -> None:
        """Runs seeds that no setting has had, as the search favours those that were lucky.

        Seeds that failed earlier trials are run too, or some trial would draw only easy ones.
        """
        if trial.fresh:
            return
        hard = [trial.experiment._variant({"seed": seed}) for seed in self._hard_seeds]
        fresh = with_seeds(trial.experiment, self._seeds, self._used_seeds)
        self._used_seeds += self._seeds
        runs = self._runner.run([*hard, *fresh], quiet=True)
        trial.hard, trial.fresh = runs[: len(hard)], runs[len(hard) :]
        miss = partial(total_miss, self._targets)
        trial.miss = max(map(miss, trial.runs))
        if trial.miss > 0 and all(miss(run) <= 0 for run in (trial.summary, *trial.hard)):
            self._hard_seeds.append(max(trial.fresh, key=miss)["seed"])
