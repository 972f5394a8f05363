"""Warns where a run's times keep its figures from meaning what they seem to."""

import math
from collections.abc import Collection, Iterator, Mapping

from lanner._base.errors import counted, show
from lanner._base.units import exact_time, rounded_time
from lanner._config.times import round_up
from lanner._results.history import History
from lanner._results.measurement import Measurement, share_of

_DRIFT = 1.15
"""From the window's first third to its last: the rise in backlog that is worth a warning."""
_NOTICEABLE = 0.01
"""The share of the window that may be untypical without a warning."""
_PERIOD_ERROR = 0.03
"""The share by which a period that is cut short may change a job's load without a warning."""
_GROSS_ERROR = 0.25
"""The share by which a job's load in the window is too far off, whatever the cause."""
_UNSTEADY_KEYS = {"messages", "stop", "period", "later_pattern"}
_DRAWN_SIZES = {"size_cdf", "sizes"}
_LEAST_MESSAGES = 20
_FEW = 10
"""With fewer hop times, and packets from each sender, a window's first packets distort it."""
_MESSAGES_FOR_P99 = 100
_MOST_NAMED = 5


def warnings_about_window(
    run: Measurement, histories: Mapping[str, History], saturated: Collection[str], is_stuck: bool
) -> Iterator[str]:
    warmup = run.setup.time("warmup")
    if run.was_stopped and run.setup.time("duration"):
        yield f"SST stopped the run at {rounded_time(run.end)}, before the end of run.duration"
    if late := [name for name, job in histories.items() if job.start >= run.end > 0]:
        yield f"the run ended at {rounded_time(run.end)}, before the start of {_jobs(late)}"
    finishes = {n: job.tally.last_delivery for n, job in histories.items() if job.tally.finished}
    has_arrivals = any(job.tally.latencies.counts for job in histories.values())
    is_empty = False
    if early := [name for name, finish in finishes.items() if 0 < finish <= warmup]:
        yield (
            f"{_jobs(early)} ended within the warm-up, {'from' if early[1:] else 'at'} "
            f"{rounded_time(min(map(finishes.__getitem__, early)))}, and so went unmeasured; set "
            f'run.warmup to "0ns", or the job\'s start to "{exact_time(warmup)}"'
        )
    elif not (is_stuck or has_arrivals) and any(job.ranks == 0 for job in run.setup.jobs):
        is_empty = True
        yield (
            "no message of the experiment's own jobs arrived before SST's endpoints ended the run"
            if run.with_endpoints
            else "no message arrived in the measured window; check run.warmup and run.duration"
        )
    yield from _about_short_jobs(run, finishes)
    if cut := [n for n, job in histories.items() if job.tally.unfinished and n not in late]:
        yield from _about_unfinished(run, cut)
    if not is_stuck:
        yield from _about_rare_sizes(run, histories)
        running = {name: job for name, job in histories.items() if name not in (*late, *finishes)}
        yield from _about_ramps(run, running)
        yield from _about_periods(run, running)
        if not is_empty:
            steady = {name: job for name, job in running.items() if name not in saturated}
            yield from _about_small_samples(run, running, steady)
    times = {
        name: time
        for name, job in histories.items()
        if name not in saturated and (time := _time_to_settle(job, warmup))
    }
    if times and run.setup.time("duration"):
        longest = round_up(max(times.values()))
        finite = [name for name in times if histories[name].tally.finite]
        yield (
            f"the measured window is mostly transient for {_jobs(times)}: the backlog was still "
            f'building, so latencies are too low. Try run.warmup = "{exact_time(longest)}" and '
            f'run.duration = "{exact_time(10 * longest)}"'
            + (f", with {_jobs(finite)} sending for that long" if finite else "")
        )


def _about_short_jobs(run: Measurement, finishes: Mapping[str, int]) -> Iterator[str]:
    tables = run.setup.filled["job"]
    if empty := [name for name in finishes if run.created_nothing(name) and tables[name]["load"]]:
        yield (
            f"{_jobs(empty)} stopped before creating any message, and so had no finishing time; "
            "raise load, or make stop later"
        )
    if barely := [name for name in finishes if _ends_as_window_opens(run, name)]:
        yield (
            f"{_jobs(barely)} ended just after the warm-up, so rates and latencies are those of a "
            'few last packets; set run.warmup to "0ns"'
        )


def _ends_as_window_opens(run: Measurement, name: str) -> bool:
    job, warmup = run.jobs[name], run.setup.time("warmup")
    is_brief = run.start_of(name) < warmup < job.tally.last_delivery < warmup + _FEW * run.hop_time
    return is_brief and 0 < job.tally.sums["accepted_packets"] < _FEW * len(job.senders)


def _about_ramps(run: Measurement, jobs: Collection[str]) -> Iterator[str]:
    """A video job's load rises until a frame interval after its last circuit is set up."""
    ramping = {}
    for number, streams in sorted(run.records.videos.items()):
        if (name := run.setup.jobs[number].name) not in jobs:
            continue
        interval = run.setup.values[f"job.{name}.frame_interval"]
        interval += round_up(streams.last_established) if streams.last_established else 0
        left = interval - run.setup.time("warmup")
        if left > 0 and left**2 / (2 * interval) > _NOTICEABLE * run.window:
            ramping[name] = interval
    if ramping:
        least = exact_time(max(ramping.values()))
        yield (
            f"the streams of {_jobs(ramping)} start one by one until {least}, so "
            f'the window has too little load; set run.warmup to "{least}" or more'
        )


def _about_rare_sizes(run: Measurement, jobs: Mapping[str, History]) -> Iterator[str]:
    """A size that carries much of the load may not be drawn at all, with any seed."""
    for name, job in jobs.items():
        drawn = job.tally.latencies.counts.total() + job.tally.undelivered
        # With so many, the standard error of the mean size is `_GROSS_ERROR`.
        needed = math.ceil((run.setup.size_variations.get(f"job.{name}", 0) / _GROSS_ERROR) ** 2)
        if drawn and max(drawn, _LEAST_MESSAGES) < needed:
            yield (
                f"much of the load of job {show(name)} is in rare long messages, and the window "
                f"needs over {needed:,} messages to show them, so its figures are mostly chance; "
                "make the run longer"
            )
            return


def _about_small_samples(
    run: Measurement, jobs: Mapping[str, History], steady: Mapping[str, History]
) -> Iterator[str]:
    if few := [name for name, job in jobs.items() if _is_small_sample(run, name, job)]:
        yield (
            f"the measured window holds too few messages of {_jobs(few)} to show "
            f"{'their' if few[1:] else 'its'} load and sizes, so the figures are mostly chance; "
            "make the run longer"
        )
    if short := [name for name, job in steady.items() if name not in few and _lacks_a_tail(job)]:
        yield (
            f"fewer than {_MESSAGES_FOR_P99} messages of {_jobs(short)} arrived in the measured "
            "window, so p99 is only the slowest of them and likely too low; make the run longer"
        )


def _lacks_a_tail(job: History) -> bool:
    """A finite job's messages are all that there is to know, and no sample."""
    latencies = job.tally.latencies
    is_sample = job.is_paced and not job.tally.finite and latencies.least < latencies.most
    return is_sample and latencies.counts.total() < _MESSAGES_FOR_P99


def _is_small_sample(run: Measurement, name: str, job: History) -> bool:
    """Only a job that keeps to one load throughout the window can be held to it."""
    table, sums = run.setup.filled["job"][name], job.tally.sums
    is_steady = table["kind"] == "synthetic" and not table.keys() & _UNSTEADY_KEYS
    if not (is_steady and job.start <= run.setup.time("warmup") and job.senders and run.window):
        return False
    if sums["suppressed"] or not (load := table["load"]):
        return False
    if table.keys() & _DRAWN_SIZES and sums["offered_messages"] < _LEAST_MESSAGES:
        return True
    bandwidth = run.setup.host_bandwidth(run.jobs[name].senders)
    return bool(
        abs(share_of(bandwidth, sums["offered_bytes"], run.window) / load - 1) > _GROSS_ERROR
    )


def _about_periods(run: Measurement, jobs: Mapping[str, History]) -> Iterator[str]:
    periods = {name: period for name in jobs if (period := run.setup.period_of(name))}
    errors = {name: _error_of_cut_period(run, name, jobs[name]) for name in periods}
    if run.setup.time("duration"):
        cut = [name for name in periods if errors[name] > _PERIOD_ERROR]
        mend = f'make run.duration a multiple of "{exact_time(math.lcm(*periods.values()))}"'
    else:
        # Finite jobs never end just as a period does, so only a gross error is worth a warning.
        cut = [n for n in periods if errors[n] > _GROSS_ERROR and not jobs[n].tally.finite]
        mend = "let the jobs that end the run last for more periods"
    if cut:
        yield (
            f"the measured window holds only part of a period of {_jobs(cut)}, so it has too much "
            f"of a turn or of a pause; {mend}"
        )


def _error_of_cut_period(run: Measurement, name: str, job: History) -> float:
    """By what share the job sends for longer or shorter in the window than in whole periods."""
    period, values = run.setup.period_of(name), run.setup.values
    turn = values.get(f"job.{name}.on_time", 0)
    if not turn and (rate := values[f"job.{name}.load"] * run.setup.link("host", "bandwidth")):
        turn = min(period, 8 * job.turn_bytes * 10**12 / rate)
    opens, closes = run.setup.time("warmup") - job.start, run.end - job.start
    if not turn or closes <= opens:
        return 0
    before, in_all = (time // period * turn + min(time % period, turn) for time in (opens, closes))
    return float(abs((in_all - before) / (closes - opens) * period / turn - 1))


def _jobs(names: Collection[str]) -> str:
    if len(names) > _MOST_NAMED:
        return f"{counted(len(names), 'job')}, such as {show(next(iter(names)))}"
    return f"job{'s' * (len(names) > 1)} {', '.join(map(show, names))}"


def _about_unfinished(run: Measurement, jobs: Collection[str]) -> Iterator[str]:
    if run.records.gave_up:
        yield (
            f"the run ended with {_jobs(jobs)} unfinished: its packets wait in queues that move, "
            f"but none arrived for {run.setup.filled['run']['slow_timeout']}; raise "
            "run.slow_timeout to wait longer"
        )
    elif run.was_stopped:
        yield f"SST stopped the run at {rounded_time(run.end)}, with {_jobs(jobs)} unfinished"
    elif not run.ended_by_jobs:
        cause = "run.duration" if run.setup.time("duration") else "SST's endpoints"
        yield f"{cause} ended the run at {rounded_time(run.end)}, with {_jobs(jobs)} unfinished"


def _time_to_settle(job: History, warmup: int) -> float | None:
    """When the job's backlog would settle; None unless it drifts through most of the window."""
    opens = max(warmup, job.start)
    third, age = (job.end - opens) / 3, job.end - job.start
    is_steady = job.is_sending and not job.tally.sums["suppressed"]
    if not is_steady or third <= 0 or job.tally.sums["offered_messages"] < _LEAST_MESSAGES:
        return None
    if job.keeps_period:
        return None
    first, last = job.mean_backlog(opens, opens + third), job.mean_backlog(job.end - third, job.end)
    if last <= _DRIFT * first:
        return None
    latency = last * age / job.offered(job.start)  # By Little's law.
    wait = max(0.0, latency - job.tally.latencies.least)
    step = age * job.senders * job.burst_bytes / job.offered(job.start)
    # This is the relaxation time of an M/D/1 queue with that wait.
    needed = max(3 * latency, 8 * wait**2 / step)
    if job.start + needed < (opens + job.end) / 2:
        return None
    # Waits that are still growing understate it.
    return job.start + 4 * max(needed, age)
