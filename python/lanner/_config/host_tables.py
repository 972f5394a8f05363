"""Warns where the hosts' costs by size were fitted for other links or another eager limit."""

from collections.abc import Iterator
from itertools import pairwise

from lanner._base.size_tables import LEAST_EAGER_LIMIT, SizeRow, rows_of
from lanner._config.setup import Setup

_NOTICEABLE = 1.05


def warnings_about_host_tables(setup: Setup) -> Iterator[str]:
    yield from _about_gaps(setup)
    yield from _about_steps(setup)


def _rows(setup: Setup, name: str) -> list[SizeRow]:
    return rows_of(setup.values.get(f"host.{name}", ""))


def _about_gaps(setup: Setup) -> Iterator[str]:
    """A fitted gap is zero wherever the link was slower than the NIC, which hides that limit."""
    picoseconds_per_byte = 8e12 / setup.link("host", "bandwidth")
    for short, long in pairwise(_rows(setup, "gap_by_size")):
        if long.value == 0 and short.value > _NOTICEABLE * long.size * picoseconds_per_byte:
            yield (
                f"host.gap_by_size: holds a message of {short.size}B for longer than these links "
                f"take for one of {long.size}B; if it was fitted for slower links, set it to []"
            )
            return


def _about_steps(setup: Setup) -> Iterator[str]:
    """Calibration puts two rows a byte apart at the eager limit."""
    limits = {setup.values.get(f"job.{job.name}.eager_limit") for job in setup.jobs} - {None}
    for name in ("delay_by_size", "send_overhead_by_size"):
        for eager, other in pairwise(_rows(setup, name)):
            if eager.size + 1 == other.size > LEAST_EAGER_LIMIT and limits - {eager.size}:
                yield (
                    f"host.{name}: has a step at {eager.size}B, as if fitted for that eager_limit; "
                    "with another, the times of messages near either limit are a guess"
                )
                return
