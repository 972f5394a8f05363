"""Decides whether a run was deadlocked or stalled, and says why."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lanner._base.engine import constant
from lanner._base.errors import counted, show
from lanner._base.units import exact_time
from lanner._config.setup import Setup
from lanner._results.blocked_ranks import blocked_for_good, explain_blocked
from lanner._results.records import Place, Records, Wait

_STAGES = {"input": "input", "centre": "central buffer of", "output": "output"}


def describe(places: Sequence[Place], setup: Setup) -> list[str]:
    names = setup.topology.node_names()
    stages = [_STAGES[name] for name in constant("stages").split(",")]
    return [
        f"{names[place.node]} lane {place.lane}"
        if place.node >= setup.topology.switches
        else f"{names[place.node]} {stages[place.stage]} port {place.port} lane {place.lane} "
        f"channel {place.channel}"
        for place in places
    ]


def find_deadlock(records: Records) -> list[Place]:
    """A cycle of queues that each wait for room in the next, with nothing on the wires between."""
    if not (stuck := _stuck_places(records.waits)):
        return []
    place, trail = min(stuck), dict[Place, int]()
    while place not in trail:
        trail[place] = len(trail)
        place = records.waits[place][-1].on
    return list(trail)[trail[place] :]


def _stuck_places(waits: Mapping[Place, Sequence[Wait]]) -> set[Place]:
    """Those of whose waits none can end."""

    def may_end(wait: Wait) -> bool:
        if wait.is_easing or wait.on not in waits:
            return True
        return wait.unreturned_flits not in (-1, waits[wait.on][-1].held_flits)

    waiters = defaultdict(list)
    for place, own in waits.items():
        for wait in own:
            waiters[wait.on].append(place)
    moving = [place for place, own in waits.items() if any(map(may_end, own))]
    stuck = waits.keys() - moving
    while moving:
        freed = stuck.intersection(waiters[moving.pop()])
        stuck -= freed
        moving += freed
    return stuck


def explain_deadlock(cycle: Sequence[Place], setup: Setup) -> list[str]:
    names = describe(cycle, setup)
    return [
        "Each of these queues waits for room in the next, and the last in the first:",
        *(f"  {n}" for n in names),
    ]


def explain_blocked_ranks(records: Records, setup: Setup) -> list[str]:
    """Empty unless some rank can never go on, however long the run."""
    lines = []
    for number, job in enumerate(setup.jobs):
        ranks = records.ranks[number]
        if stuck := blocked_for_good(ranks, job.ranks):
            lines += [f"In job {show(job.name)},", *explain_blocked(ranks, stuck, is_deadlock=True)]
            if lost := records.jobs[number].sums["lost_messages"]:
                messages = counted(lost, "message")
                lines.append(f"Job {show(job.name)} lost {messages} to links.error_rate.")
    return lines


def explain_stall(records: Records, setup: Setup) -> list[str]:
    timeout = setup.filled["run"]["stall_timeout"]
    lines = [f"No packet of a finite job arrived for {timeout} (run.stall_timeout)."]
    lines += explain_blocked_ranks(records, setup)
    for number, job in enumerate(setup.jobs):
        tally, ranks = records.jobs[number], records.ranks[number]
        if not tally.finite or not tally.undelivered:
            continue
        if ranks.blocked and not blocked_for_good(ranks, job.ranks):
            waits = explain_blocked(ranks, ranks.blocked, is_deadlock=False)
            lines += [f"In job {show(job.name)},", *waits]
        lines.append(
            f"Job {show(job.name)} of class {show(job.class_name)} "
            f"has {counted(tally.undelivered, 'message')} undelivered:"
        )
        places = records.holders[number] or records.backlogs[number]
        if not places:
            lines.append(f"  {'it is' if tally.undelivered == 1 else 'they are'} on a link")
            continue
        chain = [max(places)]
        while chain[-1] in records.waits and chain.count(chain[-1]) == 1:
            chain.append(records.waits[chain[-1]][-1].on)
        names = describe(chain, setup)
        lines += [f"  {name} waits for room in" for name in names[:-1]]
        lines.append(f"  {names[-1]}, which waits for its turn behind other traffic")
        period = max(setup.period_of(each.name) for each in setup.jobs)
        if period > setup.time("stall_timeout"):
            lines.append(f'If that is periodic, set run.stall_timeout to "{exact_time(period)}".')
        else:
            lines.append("If that traffic ever pauses, a longer run.stall_timeout lets it through.")
    return lines
