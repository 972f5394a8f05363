"""The paper's findings, judged from the medians over seeds."""

from collections.abc import Iterator, Mapping

from lanner._studies.base import Claim
from lanner._studies.qcn_switch.readings import Readings
from lanner._studies.qcn_switch.scenario import (
    ADV,
    AS_FOGSIM,
    BESIDE_HOT_REGION,
    BIN_US,
    FAIR_VARIANTS,
    FAIRNESS_LOAD,
    HOT_LOADS,
    HOT_REGION,
    HURT_PATTERN,
    PACES,
    PERMUTATION,
    QCN,
    QUOTED_LOADS,
    TO_ADV,
    TO_UN,
    TRANSIENT_LOAD,
    UN,
    Point,
    hosts,
)
from lanner._studies.readings import Figures, if_settled


def judge(readings: Readings, sizes: Mapping[str, int]) -> Iterator[Claim]:
    is_paper = "large" in sizes
    yield _baselines_saturate(readings, group=2 * sizes["main"] ** 2)
    yield _uniform_latency_is_minimal(readings)
    yield _comparison_saves_throughput(readings)
    yield _it_matches_valiant(readings)
    yield _input_sampling_is_unfair(readings)
    yield _it_settles(readings, is_paper)
    yield _notices_set_the_pace(readings, is_paper)
    yield _mistuning_hurts(readings)
    yield _other_sizes(readings, sizes, is_paper)
    yield _other_patterns(readings)


def _runs(
    readings: Readings, traffic: str, load: float, *routings: str, size: str = "main"
) -> list[Figures]:
    return [readings[Point(size, routing, traffic, load)] for routing in routings]


def _baselines_saturate(readings: Readings, group: int) -> Claim:
    runs = _runs(readings, ADV, 1, "Minimal", "Valiant")
    minimal, valiant = (run["accepted"] for run in runs)
    return Claim(
        "C1",
        "Adversarial traffic: minimal routing carries one link per group, and Valiant about half",
        f"1/{group} within 2%; 0.45 to 0.52",
        f"1/{1 / minimal:.1f}; {valiant:.3f}",
        if_settled(abs(minimal * group - 1) <= 0.02 and 0.45 <= valiant <= 0.52, throughput=runs),
    )


def _uniform_latency_is_minimal(readings: Readings) -> Claim:
    runs = _runs(readings, UN, QUOTED_LOADS[UN], QCN, "Minimal", "Piggyback")
    ours, minimal, piggyback = (run["latency"] for run in runs)
    return Claim(
        "C2",
        "Under uniform traffic QCN-Switch has minimal routing's latency",
        "at load 0.65, within 3% of it and below Piggyback's",
        f"{ours:.0f} ns, against {minimal:.0f} and Piggyback's {piggyback:.0f}",
        if_settled(abs(ours / minimal - 1) <= 0.03 and ours < piggyback, runs),
    )


def _comparison_saves_throughput(readings: Readings) -> Claim:
    runs = _runs(readings, UN, 1, "output", QCN, "Piggyback")
    base, ours, piggyback = (run["accepted"] for run in runs)
    return Claim(
        "C3",
        "At uniform saturation the base design loses throughput, and comparison restores it",
        "to within 5% of Piggyback's, or above",
        f"base {base:.3f}, with comparison {ours:.3f}, Piggyback {piggyback:.3f}",
        if_settled(base < 0.95 * piggyback <= ours, throughput=runs),
    )


def _it_matches_valiant(readings: Readings) -> Claim:
    full = _runs(readings, ADV, 1, QCN, "Valiant")
    quoted = _runs(readings, ADV, QUOTED_LOADS[ADV], QCN, "Piggyback")
    ours, valiant = (run["accepted"] for run in full)
    wait, piggyback = (run["latency"] for run in quoted)
    return Claim(
        "C4",
        "Under adversarial traffic QCN-Switch matches Valiant and beats Piggyback",
        "saturation within 5% of Valiant's; a lower latency than Piggyback's at load 0.35",
        f"{ours:.3f} against {valiant:.3f}; {wait:.0f} ns against {piggyback:.0f}",
        if_settled(abs(ours / valiant - 1) <= 0.05 and wait < piggyback, quoted, full),
    )


def _input_sampling_is_unfair(readings: Readings) -> Claim:
    names = ("input", *FAIR_VARIANTS)
    runs = _runs(readings, ADV, FAIRNESS_LOAD, *names)
    shares = [run["first_switch_share"] for run in runs]
    return Claim(
        "C5",
        "Input sampling starves the switch of the minimal link; source processing or output "
        "sampling does not",
        f"that switch injects under half of its load of {FAIRNESS_LOAD}; otherwise 80% or more",
        "; ".join(f"{name} {share:.0%}" for name, share in zip(names, shares, strict=True)),
        if_settled(shares[0] < 0.5 and min(shares[1:]) >= 0.8, throughput=runs),
    )


def _it_settles(readings: Readings, is_paper: bool) -> Claim:
    there, back = (
        readings[Point("main", QCN, change, TRANSIENT_LOAD)]["settling_us"]
        for change in (TO_ADV, TO_UN)
    )
    return Claim(
        "C6",
        "It settles after uniform traffic turns adversarial, and at once the other way",
        f"400 us, within a factor of 2; {BIN_US} us at most",
        f"{there:.0f} us; {back:.0f} us",
        bool(200 <= there <= 800 and back <= BIN_US) if is_paper else None,
    )


def _notices_set_the_pace(readings: Readings, is_paper: bool) -> Claim:
    names = (*PACES, *AS_FOGSIM.values())
    runs = _runs(readings, TO_ADV, TRANSIENT_LOAD, *names)
    usual, fewer, gentler, more = (run["settling_us"] for run in runs[: len(PACES)])
    is_near = 500 <= fewer <= 2000 and 50 <= more <= 200 and 2 * usual < gentler < float("inf")
    return Claim(
        "C7",
        "It settles more slowly with fewer notices or a smaller Lf, and faster with more",
        "10% sent: 1000 us, and 3.2 per 100: 100 us, within a factor of 2; Lf = 1/128: over twice "
        "as long",
        "; ".join(
            f"{name}: {run['settling_us']:.0f} us, to {run['latency']:.0f} ns"
            for name, run in zip(names, runs, strict=True)
        ),
        bool(is_near and more < usual < fewer) if is_paper else None,
    )


def _mistuning_hurts(readings: Readings) -> Claim:
    parts, hurts, saturated = [], [], []
    for name, pattern in HURT_PATTERN.items():
        ours, usual = _runs(readings, pattern, 1, name, QCN)
        saturated += [ours, usual]
        parts.append(f"{name}: saturation {ours['accepted'] / usual['accepted'] - 1:+.1%}")
        hurts.append(ours["accepted"] < 0.98 * usual["accepted"])
        if pattern == ADV:
            ours, usual = _runs(readings, ADV, QUOTED_LOADS[ADV], name, QCN)
            parts[-1] += f", latency {ours['latency'] / usual['latency'] - 1:+.0%}"
            hurts[-1] |= ours["latency"] > 1.05 * usual["latency"]
    return Claim(
        "C8",
        "Th2 = 0 or PI = 0.1% hurts uniform traffic; Th2 = 50 or a large PI hurts adversarial",
        "saturation lower by over 2%, or adversarial latency at load 0.35 higher by over 5%",
        "; ".join(parts),
        if_settled(all(hurts), throughput=saturated),
    )


def _other_sizes(readings: Readings, sizes: Mapping[str, int], is_paper: bool) -> Claim:
    parts, holds, light, full = [], True, [], []
    for size in (size for size in sizes if size != "main"):
        light += _runs(readings, UN, QUOTED_LOADS[UN], QCN, "Minimal", size=size)
        full += _runs(readings, ADV, 1, QCN, "Valiant", size=size)
        wait, minimal = (run["latency"] for run in light[-2:])
        ours, valiant = (run["accepted"] for run in full[-2:])
        parts.append(
            f"{hosts(sizes[size]):,} hosts: {wait:.0f} ns against {minimal:.0f}, "
            f"{ours:.3f} against {valiant:.3f}"
        )
        holds &= abs(wait / minimal - 1) <= 0.03 and abs(ours / valiant - 1) <= 0.05
    return Claim(
        "C9",
        "The same parameters serve a smaller and a larger network",
        "at 1,056 and 16,512 hosts, uniform latency within 3% of minimal routing's, and "
        "adversarial saturation within 5% of Valiant's",
        "; ".join(parts),
        if_settled(holds, light, full) if is_paper else None,
    )


def _other_patterns(readings: Readings) -> Claim:
    near, beyond = (
        _runs(readings, HOT_REGION, load, QCN, "Piggyback", "Valiant") for load in HOT_LOADS
    )
    ours, piggyback, valiant = (
        1 - after["accepted"] / before["accepted"]
        for before, after in zip(near, beyond, strict=True)
    )
    base, as_fogsim, base_as_fogsim = (
        run["accepted"] for run in _runs(readings, HOT_REGION, 1, *BESIDE_HOT_REGION)
    )
    paired = _runs(readings, PERMUTATION, 1, QCN, "Piggyback")
    behind, ahead = (run["accepted"] for run in paired)
    holds = 0.09 <= ours <= 0.36 and max(piggyback, valiant) < 0.04 and behind < ahead
    # Near saturation its throughput swings for long, but cannot have been above the load.
    cannot_hold = 1 - beyond[0]["accepted"] / HOT_LOADS[0] < 0.09
    return Claim(
        "C10",
        "With a hot region its throughput falls after saturation; in a permutation Piggyback leads",
        "a fall of 18% within a factor of 2, against under 4% for Piggyback and Valiant",
        f"falls of {ours:.1%}, {piggyback:.1%} and {valiant:.1%}; in a permutation {behind:.3f} "
        f"against {ahead:.3f}. At full load the hot region carries {beyond[0]['accepted']:.3f}, "
        f"and {base:.3f} without comparison; as FOGSim, {as_fogsim:.3f} and {base_as_fogsim:.3f}",
        if_settled(holds, throughput=beyond[:1] if cannot_hold else near + beyond + paired),
    )
