"""The paper's findings, judged from its runs."""

from collections.abc import Iterator, Sequence

from lanner._result import Result
from lanner._studies.base import Claim
from lanner._studies.qcn_switch.readings import (
    Runs,
    accepted,
    drift,
    injected_in_first_group,
    latency,
    settling_us,
)
from lanner._studies.qcn_switch.scenario import (
    ADV,
    BIN_US,
    HOT_LOADS,
    HURT_PATTERN,
    PACES,
    QCN,
    QUOTED_LOADS,
    TRANSIENT_LOAD,
    UN,
    VARIANTS,
)

_PAPER_HOSTS = 5256


def judge(runs: Runs, sizes: Sequence[str]) -> Iterator[Claim]:
    yield _baselines_saturate(runs)
    yield Claim(
        "C2",
        "Under uniform traffic QCN-Switch has minimal routing's latency",
        "at load 0.65, within 3% of it and below Piggyback's",
        *_uniform_latency(runs, "main"),
    )
    yield _comparison_saves_throughput(runs)
    yield Claim(
        "C4",
        "Under adversarial traffic QCN-Switch matches Valiant and beats Piggyback",
        "saturation within 5% of Valiant's; a lower latency than Piggyback's at load 0.35",
        *_adversarial(runs, "main"),
    )
    yield _input_sampling_is_unfair(runs)
    yield _it_settles(runs)
    yield _notices_set_the_pace(runs)
    yield _mistuning_hurts(runs)
    others = [
        each(runs, size)
        for size in sizes
        if size != "main"
        for each in (_uniform_latency, _adversarial)
    ]
    yield Claim(
        "C9",
        "C2 and C4 hold on a smaller and a larger network",
        "at 1,056 and 16,512 hosts",
        ". ".join(measured for measured, _ in others),
        all(holds for _, holds in others) if "large" in sizes else None,
    )
    yield _other_patterns(runs)


def _where(runs: Runs, size: str, *results: Result) -> str:
    moved = f", drift up to {max(map(drift, results)):.1%}" if results else ""
    return f" ({runs.hosts(size):,} hosts{moved})"


def _baselines_saturate(runs: Runs) -> Claim:
    minimal, valiant = (runs("main", each, ADV, 1) for each in ("Minimal", "Valiant"))
    shape = minimal.summary["experiment"]["topology"]
    group = shape["hosts_per_switch"] * shape["switches_per_group"]
    return Claim(
        "C1",
        "Adversarial traffic: minimal routing carries one link per group, and Valiant about half",
        f"1/{group} within 2%; 0.45 to 0.52",
        f"1/{1 / accepted(minimal):.1f}; {accepted(valiant):.3f}"
        + _where(runs, "main", minimal, valiant),
        abs(accepted(minimal) * group - 1) <= 0.02 and 0.45 <= accepted(valiant) <= 0.52,
    )


def _uniform_latency(runs: Runs, size: str) -> tuple[str, bool]:
    results = [runs(size, each, UN, QUOTED_LOADS[UN]) for each in (QCN, "Minimal", "Piggyback")]
    ours, minimal, piggyback = map(latency, results)
    return (
        f"{ours:.0f} ns, against {minimal:.0f} and Piggyback's {piggyback:.0f}"
        + _where(runs, size, *results),
        abs(ours / minimal - 1) <= 0.03 and ours < piggyback,
    )


def _adversarial(runs: Runs, size: str) -> tuple[str, bool]:
    full = [runs(size, each, ADV, 1) for each in (QCN, "Valiant")]
    quoted = [runs(size, each, ADV, QUOTED_LOADS[ADV]) for each in (QCN, "Piggyback")]
    (ours, valiant), (wait, piggyback) = map(accepted, full), map(latency, quoted)
    return (
        f"{ours:.3f} against {valiant:.3f}; {wait:.0f} ns against {piggyback:.0f}"
        + _where(runs, size, *full, *quoted),
        abs(ours / valiant - 1) <= 0.05 and wait < piggyback,
    )


def _comparison_saves_throughput(runs: Runs) -> Claim:
    results = [runs("small", each, UN, 1) for each in ("output", QCN, "Piggyback")]
    base, ours, piggyback = map(accepted, results)
    return Claim(
        "C3",
        "At uniform saturation the base design loses throughput, and comparison restores it",
        "to within 5% of Piggyback's, or above",
        f"base {base:.3f}, with comparison {ours:.3f}, Piggyback {piggyback:.3f}"
        + _where(runs, "small", *results),
        base < 0.95 * piggyback <= ours,
    )


def _input_sampling_is_unfair(runs: Runs) -> Claim:
    shares = {
        name: injected_in_first_group(runs("small", name, ADV, 0.4)) / 0.4 for name in VARIANTS
    }
    # A group's first switch has the link to the next group.
    starves = shares["input"].argmin() == 0 and shares["input"].iloc[0] < 0.9
    return Claim(
        "C5",
        "Input sampling starves the switch of the minimal link; source processing or output "
        "sampling does not",
        "that switch under 90% of its load of 0.4; otherwise all over 95%",
        "the least share: "
        + "; ".join(f"{name} {each.min():.0%}" for name, each in shares.items())
        + _where(runs, "small"),
        bool(
            starves and all(shares[each].min() > 0.95 for each in ("input, source", "output", QCN))
        ),
    )


def _it_settles(runs: Runs) -> Claim:
    there, back = (
        settling_us(runs("main", QCN, f"{one} to {other}", TRANSIENT_LOAD))
        for one, other in ((UN, ADV), (ADV, UN))
    )
    return Claim(
        "C6",
        "It settles after uniform traffic turns adversarial, and at once the other way",
        f"400 us, within a factor of 2; {BIN_US} us at most",
        f"{there:.0f} us; {back:.0f} us" + _where(runs, "main"),
        200 <= there <= 800 and back <= BIN_US if runs.hosts("main") == _PAPER_HOSTS else None,
    )


def _notices_set_the_pace(runs: Runs) -> Claim:
    times = {
        pace: settling_us(runs("main", pace, f"{UN} to {ADV}", TRANSIENT_LOAD)) for pace in PACES
    }
    usual, fewer, gentler, more = times.values()
    near = all(
        0.5 <= ratio <= 2 for ratio in (fewer / 1000, gentler / max(1, 2 * usual), more / 100)
    )
    return Claim(
        "C7",
        "It settles more slowly with fewer notices or a smaller Lf, and faster with more",
        "10% sent: 1000 us; Lf = 1/128: twice as long; 3.2 per 100: 100 us; within a factor of 2",
        "; ".join(f"{pace}: {time:.0f} us" for pace, time in times.items()) + _where(runs, "main"),
        near and more < usual < min(fewer, gentler) if runs.hosts("main") == _PAPER_HOSTS else None,
    )


def _mistuning_hurts(runs: Runs) -> Claim:
    parts, hurts = [], []
    for name, pattern in HURT_PATTERN.items():
        ours, usual = (accepted(runs("small", each, pattern, 1)) for each in (name, QCN))
        parts.append(f"{name}: saturation {ours / usual - 1:+.1%}")
        hurts.append(ours < 0.98 * usual)
        if pattern == ADV:
            ours, usual = (
                latency(runs("small", each, ADV, QUOTED_LOADS[ADV])) for each in (name, QCN)
            )
            parts[-1] += f", latency {ours / usual - 1:+.1%}"
            hurts[-1] |= ours > 1.05 * usual
    return Claim(
        "C8",
        "Th2 = 0 or PI = 0.1% hurts uniform traffic; Th2 = 50 or a large PI hurts adversarial",
        "saturation lower by over 2%, or adversarial latency at load 0.35 higher by over 5%",
        "; ".join(parts) + _where(runs, "small"),
        all(hurts),
    )


def _other_patterns(runs: Runs) -> Claim:
    def fall(routing: str) -> float:
        rates = [accepted(runs("small", routing, "hot_region", load)) for load in HOT_LOADS]
        return 1 - rates[-1] / max(rates)

    ours, piggyback, valiant = map(fall, (QCN, "Piggyback", "Valiant"))
    paired = [accepted(runs("small", each, "permutation", 1)) for each in (QCN, "Piggyback")]
    return Claim(
        "C10",
        "With a hot region its throughput falls after saturation; in a permutation Piggyback leads",
        "a fall of 18% within a factor of 2, against under 4% for Piggyback and Valiant",
        f"falls of {ours:.1%}, {piggyback:.1%} and {valiant:.1%}; in a permutation {paired[0]:.3f} "
        f"against {paired[1]:.3f}" + _where(runs, "small"),
        0.09 <= ours <= 0.36 and max(piggyback, valiant) < 0.04 and paired[0] < paired[1],
    )
