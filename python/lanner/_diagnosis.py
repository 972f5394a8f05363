"""Decides whether a run was deadlocked, stalled or saturated, and says why."""

import math
from collections.abc import Sequence
from itertools import accumulate

from lanner._errors import show
from lanner._records import Bin, Place, Records
from lanner._setup import Setup

_STAGES = ("input", "central buffer of", "output")


def describe(place: Place, switches: int) -> str:
    if place.node >= switches:
        return f"host {place.node - switches} lane {place.lane}"
    queue = f"lane {place.lane} channel {place.channel}"
    return f"switch {place.node} {_STAGES[place.stage]} port {place.port} {queue}"


def find_deadlock(records: Records) -> list[Place]:
    """A cycle of queues that each wait for room in the next, with nothing on the wires between."""
    waits = records.waits
    successor = {
        place: wait.on
        for place, wait in waits.items()
        if wait.on in waits and wait.unreturned_flits in (-1, waits[wait.on].held_flits)
    }
    for place in sorted(successor):
        trail: dict[Place, int] = {}
        while place in successor:
            trail[place] = len(trail)
            place = successor.pop(place)
        if place in trail:
            return list(trail)[trail[place] :]
    return []


def explain_deadlock(cycle: Sequence[Place], setup: Setup) -> list[str]:
    names = [describe(place, setup.topology.switches) for place in cycle]
    return [
        "Each of these queues waits for room in the next, and the last in the first:",
        *(f"  {n}" for n in names),
    ]


def explain_stall(records: Records, setup: Setup) -> list[str]:
    timeout = setup.filled["run"]["stall_timeout"]
    lines = [f"No packet of a finite job arrived for {timeout} (run.stall_timeout)."]
    for number, job in enumerate(setup.jobs):
        tally = records.jobs[number]
        if not tally.finite or tally.finished:
            continue
        blocked = records.ranks[number].explain_blocked()
        if blocked:
            lines += [f"In job {show(job.name)},", *blocked]
        if lost := tally.sums["lost_messages"]:
            lines.append(f"Job {show(job.name)} lost {lost:,} messages to links.error_rate.")
        missing = tally.sums["offered_messages"] - tally.sums["delivered_messages"] - lost
        if blocked and missing == 0:
            continue
        lines.append(
            f"Job {show(job.name)} of class {show(job.class_name)} "
            f"has {missing:,} messages undelivered:"
        )
        if not records.holders[number]:
            lines.append("  they are on a link, or behind other jobs' messages in their NICs")
            continue
        chain = [max(records.holders[number])]
        while chain[-1] in records.waits and chain.count(chain[-1]) == 1:
            chain.append(records.waits[chain[-1]].on)
        names = [describe(place, setup.topology.switches) for place in chain]
        lines += [f"  {name} waits for room in" for name in names[:-1]]
        lines.append(f"  {names[-1]}, which waits for its turn behind other traffic")
    return lines


def backlog_keeps_growing(bins: Sequence[Bin], warmup: int, burst_bytes: float) -> bool:
    """Whether the backlog grew through the second half of the window, by more than chance.

    `burst_bytes` is the most that one host creates at once.
    """
    backlog = [
        0,
        *accumulate(each.offered_bytes - each.accepted_bytes - each.dropped_bytes for each in bins),
    ]
    half = sum(each.start >= warmup for each in bins) // 2
    if half == 0:
        return False
    first, middle, last = backlog[-1 - half], backlog[-1 - half // 2], backlog[-1]
    offered = sum(each.offered_bytes for each in bins[-half:])
    chance = 4 * math.sqrt(max(last, 0) * burst_bytes)
    return first < middle <= last and last - first > max(0.01 * offered, chance)
