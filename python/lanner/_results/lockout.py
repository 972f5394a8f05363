"""Warns where one job takes the room in a bounded backlog from another."""

from collections import defaultdict
from collections.abc import Iterator

from lanner._base.errors import show
from lanner._results.measurement import Measurement

_UNEVEN_SUPPRESSION = 0.1


def warnings_about_lockout(run: Measurement) -> Iterator[str]:
    """Messages that are created in step find a bounded queue full, or not, always alike."""
    if not run.setup.values.get("nic.backlog"):
        return
    # Only jobs that meet in the same queues all the time should lose equal shares.
    rivals: defaultdict[object, dict[str, float]] = defaultdict(dict)
    tables = run.setup.filled["job"]
    for name, job in run.jobs.items():
        table, sums = tables[name], job.tally.sums
        if table["kind"] == "synthetic":
            queues = frozenset(job.senders), table["class"], run.start_of(name), table.get("stop")
            created = sums["suppressed"] + sums["messages"] + job.tally.undelivered
            rivals[queues][name] = sums["suppressed"] / max(1, created)
    for lost in rivals.values():
        winner, loser = min(lost, key=lost.__getitem__), max(lost, key=lost.__getitem__)
        is_in_step = tables[winner]["arrivals"] in ("bernoulli", "constant")
        if is_in_step and lost[loser] - lost[winner] > _UNEVEN_SUPPRESSION:
            yield (
                f"job {show(winner)} creates messages in step with its link, and so may take the "
                f'room in nic.backlog from job {show(loser)}; set their arrivals to "poisson"'
            )
            return
