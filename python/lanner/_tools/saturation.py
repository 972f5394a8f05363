"""The load at which a job saturates, found by bisection."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lanner._base.checks import choose
from lanner._base.errors import InputError, about, show
from lanner._base.files import replacing_results
from lanner._base.paths import PathLike
from lanner._config.copies import names_of_copies
from lanner._config.experiment import Draft, Experiment, ExperimentLike
from lanner._config.overrides import dotted
from lanner._config.plugins import PluginFiles
from lanner._report.saturation import FILES, saturation_answer, write_saturation_report
from lanner._results.csv import write_csv
from lanner._results.intervals import half_width
from lanner._results.metrics import Summary, stuck_in
from lanner._tools.batch import OnProgress
from lanner._tools.grid import Grid, Point, Vary
from lanner._tools.runner import OnWarning, Runner, check_size, with_seeds

_HALVINGS = 9
_PRECISION = 0.01
"""A small load takes further halvings, until it is known to this share of itself."""
_MOST_BEHIND = 0.02
"""A stable job delivers all but this share of what it offers, unless the run is too short."""
_BOUNDS = {"messages", "messages_per_period", "stop"}
"""With one of these, a higher load sends no more, or not for the whole run."""
_LONGEST_WAIT = 0.05
"""As a share of the run. A link that is overloaded by this share makes a flow lag by as much."""


@dataclass(frozen=True)
class Saturation:
    """What `saturation` returns. docs/sweeps.md describes the columns."""

    answer: str
    loads: pd.DataFrame
    runs: pd.DataFrame
    warnings: list[str]


class _Bisection:
    """The job is stable at the load `low`, and saturated at `high`."""

    def __init__(self, point: Point, experiment: Experiment, job: str) -> None:
        self.point, self._experiment, self._job = point, experiment, job
        self._copies = names_of_copies(job, point.draft.whole()["job"][job])
        self.low, self.high = 0.0, 1.0
        self.runs: dict[float, Summary] = {}

    @property
    def _next_load(self) -> float:
        return (self.low + self.high) / 2 if self.runs else self.high

    @property
    def is_done(self) -> bool:
        if len(self.runs) <= _HALVINGS:
            return self.low == self.high
        return self.low == 0 or self.high - self.low <= _PRECISION * self.high

    def next_run(self) -> Experiment:
        return self._experiment._variant({dotted("job", self._job, "load"): self._next_load})

    def add(self, summary: Summary) -> None:
        load = self._next_load
        self.runs[load] = summary
        if self.is_saturated(load) or stuck_in([summary]):
            self.high = load
        else:
            self.low = load

    def is_saturated(self, load: float) -> bool:
        return any(entry["saturated"] for entry in self._entries(load))

    def accepted(self, load: float) -> float:
        return statistics.fmean(entry["accepted"] for entry in self._entries(load))

    @property
    def is_short(self) -> bool:
        """Whether the job, or its worst flow, fell behind at a load that passed as stable."""
        if self.low == 0:
            return False
        setup, end = self._experiment._setup, round(self.runs[self.low]["end_ns"] * 1000)
        window = max(1, end - setup.time("warmup"))
        # A job that starts late may be what overloads this one, and only from then on.
        steady = end - setup.last_change_of_load(end)
        kept = 1 - _MOST_BEHIND * min(1, steady / window)
        return any(
            not entry["accepted"] >= kept * entry["offered"] > 0
            or _longest_wait(entry) > _LONGEST_WAIT * steady / 1000
            for entry in self._entries(self.low)
        )

    def _entries(self, load: float) -> list[Mapping[str, Any]]:
        return [self.runs[load]["jobs"][name] for name in self._copies]


def _longest_wait(entry: Mapping[str, Any]) -> float:
    return float(entry["latency_bound_ns"]["max"] - (entry["latency_ns"]["min"] or 0))


def saturation(
    experiment: ExperimentLike | Draft,
    job: str,
    vary: Vary | None = None,
    *,
    seeds: int = 1,
    out: PathLike | None = None,
    workers: int | None = None,
    plugins: PluginFiles = (),
    on_progress: OnProgress | None = None,
    on_warning: OnWarning | None = None,
) -> Saturation:
    """Finds the `load` above which the job's backlog keeps growing, at each point of `vary`.

    The other arguments are those of `sweep`.
    """
    base, grid = Draft.of(experiment, plugins), Grid(vary or {})
    if dotted("job", job, "load") in grid.settings:
        raise InputError(f"--vary: --saturation chooses the load of {show(job)}; vary another key")
    check_size("--vary", grid.size * (1 + _HALVINGS), seeds)
    runner = Runner(out, FILES, workers, on_progress, on_warning)
    points = list(grid.points(base))
    by_point = [
        [_Bisection(point, each, job) for each in with_seeds(_checked(point.draft, job), seeds)]
        for point in points
    ]
    for warning in grid.warnings(points):
        runner.warn(warning)
    searches = [search for repeats in by_point for search in repeats]
    runner.expected = len(searches) * (1 + _HALVINGS)
    while going := [search for search in searches if not search.is_done]:
        summaries = runner.run([search.next_run() for search in going], quiet=bool(going[0].runs))
        for search, summary in zip(going, summaries, strict=True):
            search.add(summary)

    runner.warn_of((search.point.place, search.runs[1.0]) for search in searches)
    for search in searches:
        if search.is_short:
            runner.warn(
                f"the run is too short to show when job {show(job)} falls behind, so its "
                "saturation load may be too high; raise run.warmup and run.duration",
                f"{search.point.place}: " if grid.keys else "",
            )
    loads = pd.DataFrame([_row(repeats, job) for repeats in by_point])
    runs = pd.DataFrame(
        search.point.labels
        | {"seed": summary["seed"], "load": load}
        | {"accepted": search.accepted(load), "saturated": search.is_saturated(load)}
        for search in searches
        for load, summary in sorted(search.runs.items())
    )
    if runner.out is not None:
        with replacing_results(runner.out) as draft:
            write_csv(loads, draft / "saturation.csv")
            first = searches[0].runs[1.0]
            write_saturation_report(loads, runs, grid.axes, runner.warnings, first, draft)
    answer = " ".join(saturation_answer(loads, grid.keys).sentences)
    return Saturation(answer, loads, runs, runner.warnings)


def _checked(draft: Draft, job: str) -> Experiment:
    experiment = draft.checked()
    setup = experiment._setup
    with about(experiment.path):
        choose("--saturation", job, [each.name for each in setup.jobs])
        table = setup.filled["job"][job]
        if table["kind"] != "synthetic" or table.keys() & _BOUNDS:
            raise InputError(
                f"--saturation: job {show(job)} has no steady load to raise; "
                "name a synthetic job without messages, messages_per_period or stop"
            )
        if job not in draft.whole()["job"]:
            raise InputError(
                f"--saturation: {show(job)} is a copy; name the job that has copies, "
                "whose load they all take"
            )
    return experiment


def _row(repeats: list[_Bisection], job: str) -> dict[str, object]:
    found = pd.Series([(search.low + search.high) / 2 for search in repeats])
    at_full_load = pd.Series([search.accepted(1.0) for search in repeats])
    return repeats[0].point.labels | {
        "job": job,
        "saturation_load": found.mean(),
        "saturation_load_ci95": half_width(found),
        "lower_bound": any(search.low == 1 for search in repeats),
        "always_saturated": all(search.low == 0 for search in repeats),
        "accepted_at_full_load": at_full_load.mean(),
        "seeds": len(repeats),
        "stuck": stuck_in(summary for search in repeats for summary in search.runs.values()),
    }
