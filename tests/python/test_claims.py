"""Each study's checks pass on made-up results that agree with its paper, and fail on others."""

import math
from dataclasses import replace

import pandas as pd
import pytest

from lanner._studies.ib_opa_dtable import claims as dtable_claims
from lanner._studies.ib_opa_dtable import scenario as dtable
from lanner._studies.mediaworm import readings as worm_readings
from lanner._studies.mediaworm import scenario as worm
from lanner._studies.qcn_switch import scenario as qcn
from lanner._studies.qcn_switch.readings import settling
from lanner._studies.readings import medians
from lanner._studies.reproduce import STUDIES
from lanner._studies.stashing import claims as stash_claims
from lanner._studies.stashing import scenario as stash

SETTLED = {"latency_drift": 0.01, "throughput_drift": 0.001}
TREE, TORUS = "4-ary 3-tree", "8x8 torus"


def like_cano_cano(point):
    network = list(dtable.NETWORKS["paper"]).index(point.network)
    latency = dtable_claims.NC_LATENCY[point.switch][network]
    if point.load == dtable.LOADS[-1]:
        latency += dtable_claims.NC_GROWTH[point.switch][network]
    figures = {"latency": latency}
    for name in dtable.CLASSES:
        is_saturated = name == "BK" and point.load > 0.9
        figures |= {f"{name} served": 0.7 if is_saturated else 1, f"{name} saturated": is_saturated}
    return figures


def like_brown(point):
    is_shaping = point.case == "shaping"
    columns = {
        "rate": (0.2, 0.5, 0.3, 0.21) if is_shaping else (0.2, 0.45, 0.35, 0),
        "finish": (3000, 2222, 2857, 4000),
        "accepted": (0, 0.5, 0.3, 0.1),
        "p99": (50_000 if is_shaping else 1500, 1, 1, 1),
        "arbitrations": (100, 100, 100, 100),
        "green_stalls": (0, 5, 5, 9),
        "yellow_stalls": (0, 0, 0, 0),
        "red_stalls": (50, 5, 5, 50),
    }
    figures = {f"class {n} {name}": x for name, row in columns.items() for n, x in enumerate(row)}
    most = 60 if point.case.startswith("no QoS") else 12
    return figures | {"allreduce32 (0) p50": 10, "allreduce32 (0) max": most}


def like_benito(point):
    routing, traffic = point.routing, point.traffic
    accepted = {
        qcn.UN: {"output": 0.5, "Th2 = 0": 0.6, "PI = 0.1%": 0.6}.get(routing, 0.8),
        qcn.ADV: {"Minimal": 1 / 72, "Th2 = 50": 0.3}.get(routing, 0.49),
        qcn.HOT_REGION: 0.36 * (0.82 if routing == qcn.QCN and point.load == 1 else 1),
        qcn.PERMUTATION: 0.6 if routing == "Piggyback" else 0.4,
    }
    times = dict(zip(qcn.PACES, (400, 1000, 900, 100), strict=True))
    return {
        "accepted": accepted.get(traffic),
        "latency": 3000 if routing in ("Piggyback", "PI = 10%") else 2000,
        "first_switch_share": 0.2 if routing == "input" else 0.95,
        "settling_us": 0
        if traffic == qcn.TO_UN
        else times.get(routing.removesuffix(", as FOGSim")),
    }


def like_blumrich(point):
    is_baseline, is_quarter = point.switch == stash.BASELINE, point.switch == "25%"
    is_bound = "FFT" in point.test or "Fill" in point.test
    return {
        "accepted": (0.78 if is_quarter else 0.9) if point.test == stash.UNIFORM else 0.4,
        "mean": 800,
        "p90": 3000 if is_baseline else 1000,
        "max": 1000 if point.test == stash.CALM else 20_000 if is_baseline else 3000,
        "stash_bytes": 237_500 * (stash.CAPACITIES[point.switch] or 0),
        "hosts": 5,
        "end_ns": 120 if is_quarter and is_bound else 100,
        "peak": {"100%": 680, "50%": 720}.get(point.switch, 900),
        "gone_us": 60,
        "stash_before": 0,
        "stash_peak": 0.9,
        "stash_early": 0.9,
        "stash_after_slowing": 0.8,
        "stash_late": 0.01,
    }


def like_yum(point):
    limits = {worm.FIFO: 0.8, worm.WORMS: 0.7, worm.CIRCUITS: 0.9, "8 flits": 0.7}
    limits |= {"8 VCs": 0.7, "4 VCs": 0.6}
    limit = limits.get(point.case, 0.8 if point.video == 100 else 1)
    has_jitter = point.load > limit or point == (worm.MESH, 80, 0.9)
    quoted = worm_readings.TABLE_2_BY_POINT.get(point, point.video * point.load)
    return {
        "mean": 33,
        "std": 2 if has_jitter else 0.02,
        "best_effort_us": 500 if math.isnan(quoted) else quoted,
        "carried": 0.5 if math.isnan(quoted) else 1,
        "attempted": 100,
        "dropped": 70,
    }


LIKE_THE_PAPER = {
    "A": ("ib-opa-dtable", like_cano_cano),
    "B": ("two-rate-qos", like_brown),
    "C": ("qcn-switch", like_benito),
    "D": ("mediaworm", like_yum),
    "E": ("stashing", like_blumrich),
}

# A claim, the point whose figures are changed, and the change.
CONTRADICTIONS = [
    ("A2", (TORUS, "Omni-Path", 0.9935), {"VI served": 0.95}),
    ("A3", (TREE, "InfiniBand", 0.8135), {"CL saturated": True}),
    ("A3", (TREE, "InfiniBand", 0.9335), {"BE saturated": True, "BE served": 0.6}),
    ("A4", (TORUS, "Omni-Path", 0.7), {"latency": 579}),
    ("A5", (TREE, "Omni-Path", 0.9935), {"latency": 710}),
    ("A6", (TORUS, "Omni-Path", 0.7), {"latency": 850}),
    ("B1", ("single port",), {"class 3 rate": 0.03}),
    ("B1", ("single port",), {"class 1 finish": 2300}),
    ("B2", ("shaping",), {"class 2 rate": 0.6}),
    ("B2", ("shaping",), {"class 3 rate": 0.15}),
    ("B2", ("shaping",), {"class 2 yellow_stalls": 1}),
    ("B3", ("shaping",), {"class 0 green_stalls": 1}),
    ("B3", ("shaping",), {"class 0 red_stalls": 1}),
    ("B3", ("shaping",), {"class 0 p99": 3000}),
    ("B3", ("shaping",), {"class 3 green_stalls": 0}),
    ("B4", ("QoS, graded",), {"allreduce32 (0) p50": 12}),
    ("B4", ("no QoS, graded",), {"allreduce32 (0) max": 14}),
    ("B4", ("no QoS, graded",), {"allreduce32 (0) max": math.nan}),
    ("B5", ("QoS, 80%",), {"allreduce32 (0) p50": 12}),
    ("B5", ("QoS, 80%",), {"class 1 accepted": 0.4}),
    ("C1", ("main", "Minimal", qcn.ADV, 1), {"accepted": 1 / 60}),
    ("C1", ("main", "Valiant", qcn.ADV, 1), {"accepted": 0.4}),
    ("C2", ("main", qcn.QCN, qcn.UN, 0.65), {"latency": 2100}),
    ("C2", ("main", "Piggyback", qcn.UN, 0.65), {"latency": 1990}),
    ("C3", ("main", "output", qcn.UN, 1), {"accepted": 0.8}),
    ("C3", ("main", qcn.QCN, qcn.UN, 1), {"accepted": 0.7}),
    ("C4", ("main", qcn.QCN, qcn.ADV, 1), {"accepted": 0.45}),
    ("C4", ("main", qcn.QCN, qcn.ADV, 0.35), {"latency": 3100}),
    ("C5", ("main", "input", qcn.ADV, 0.4), {"first_switch_share": 0.6}),
    ("C5", ("main", "input, source", qcn.ADV, 0.4), {"first_switch_share": 0.7}),
    ("C5", ("main", "output", qcn.ADV, 0.4), {"first_switch_share": 0.7}),
    ("C6", ("main", qcn.QCN, qcn.TO_ADV, 0.4), {"settling_us": 1280}),
    ("C6", ("main", qcn.QCN, qcn.TO_UN, 0.4), {"settling_us": 40}),
    ("C7", ("main", "10% sent", qcn.TO_ADV, 0.4), {"settling_us": math.inf}),
    ("C7", ("main", "Lf = 1/128", qcn.TO_ADV, 0.4), {"settling_us": 700}),
    ("C7", ("main", "Lf = 1/128", qcn.TO_ADV, 0.4), {"settling_us": math.inf}),
    ("C7", ("main", "3.2 per 100", qcn.TO_ADV, 0.4), {"settling_us": 300}),
    ("C8", ("main", "Th2 = 0", qcn.UN, 1), {"accepted": 0.8}),
    ("C8", ("main", "PI = 10%", qcn.ADV, 0.35), {"latency": 2000}),
    ("C9", ("large", qcn.QCN, qcn.UN, 0.65), {"latency": 2100}),
    ("C9", ("small", qcn.QCN, qcn.ADV, 1), {"accepted": 0.52}),
    ("C10", ("main", qcn.QCN, qcn.HOT_REGION, 1), {"accepted": 0.36}),
    ("C10", ("main", "Valiant", qcn.HOT_REGION, 1), {"accepted": 0.31}),
    ("C10", ("main", qcn.QCN, qcn.PERMUTATION, 1), {"accepted": 0.7}),
    ("D1", (worm.FIFO, 80, 0.9), {"std": 0.02}),
    ("D1", (worm.CLOCK, 80, 0.9), {"std": 0.5}),
    ("D2", (worm.CLOCK, 100, 0.7), {"mean": 34}),
    ("D2", (worm.CBR, 100, 0.8), {"std": 0.5}),
    ("D2", (worm.CLOCK, 90, 0.8), {"std": 0.5}),
    ("D3", (worm.CLOCK, 50, 0.96), {"best_effort_us": 90}),
    ("D3", (worm.CLOCK, 50, 0.96), {"best_effort_us": math.inf}),
    ("D3", (worm.CLOCK, 90, 0.9), {"carried": 1}),
    ("D4", (worm.CLOCK, 100, 0.8), {"std": 3}),
    ("D4", ("8 VCs", 100, 0.7), {"std": 3}),
    ("D4", ("4 VCs, full crossbar", 100, 0.8), {"std": 3}),
    ("D5", ("8 flits", 100, 0.8), {"std": 0.03}),
    ("D5", ("640 flits", 100, 0.64), {"std": 0.5}),
    ("D6", (worm.CIRCUITS, 100, 0.84), {"std": 0.5}),
    ("D6", (worm.WORMS, 100, 0.64), {"std": 0.5}),
    ("D6", (worm.CIRCUITS, 100, 0.8), {"dropped": 40}),
    ("D7", (worm.MESH, 80, 0.9), {"std": 0.04}),
    ("D7", (worm.MESH, 60, 0.9), {"std": 0.5}),
    ("D7", (worm.MESH, 60, 0.8), {"best_effort_us": 32}),
    ("E1", (stash.UNIFORM, "100%", 1), {"stash_bytes": 200_000}),
    ("E2", (stash.UNIFORM, "50%", 1), {"accepted": 0.87}),
    ("E3", (stash.UNIFORM, "25%", 1), {"accepted": 0.7}),
    ("E3", (stash.UNIFORM, "25%", 0.7), {"mean": 600}),
    ("E4", ("AMG (generated)", "50%", 1), {"end_ns": 103}),
    ("E4", ("AMG (generated)", "25%", 1), {"end_ns": 103}),
    ("E4", ("BIGFFT (generated)", "25%", 1), {"end_ns": 100}),
    ("E5", (stash.TEAMS, "50%", 1), {"peak": 680}),
    ("E5", (stash.TEAMS, "50%", 1), {"peak": 950}),
    ("E5", (stash.TEAMS, stash.BASELINE, 1), {"gone_us": math.inf}),
    ("E6", (stash.TEAMS, "100%", 1), {"max": 5000}),
    ("E6", (stash.TEAMS, stash.BASELINE, 1), {"max": 4000}),
    ("E7", (stash.TEAMS, "100%", 1), {"stash_early": 0.2}),
    ("E7", (stash.TEAMS, "100%", 1), {"stash_after_slowing": 0.2}),
    ("E7", (stash.TEAMS, "100%", 1), {"stash_late": 0.37}),
    ("E8", (stash.BURSTY, stash.BASELINE, 256), {"accepted": 0.362}),
    ("E8", (stash.BURSTY, "50%", 1), {"p90": 3200}),
]


def verdicts(letter, point=None, change=None):
    name, make_up = LIKE_THE_PAPER[letter]
    study = STUDIES[name]("paper")
    readings = {each: SETTLED | make_up(each) for each in study.points()}
    if point:
        readings[point] |= change
    claims = study.claims(readings)
    if letter == "E":
        programs = [f"{each} (generated)" for each in stash.PROGRAMS]
        claims = stash_claims.judge(readings, programs, is_paper=True, has_traces=True)
    return {claim.id: claim.holds for claim in claims}


@pytest.mark.parametrize("letter", LIKE_THE_PAPER)
def test_the_papers_own_results_hold_and_every_claim_has_a_contradiction(letter):
    contradicted = {claim for claim, *_ in CONTRADICTIONS} | {"A1"}
    assert verdicts(letter) == {claim: True for claim in contradicted if claim[0] == letter}


@pytest.mark.parametrize(("claim", "point", "change"), CONTRADICTIONS)
def test_a_contradiction_misses_its_claim(claim, point, change):
    assert verdicts(claim[0], point, change)[claim] is False


def test_a_table_with_other_distances_misses_the_first_claim():
    designed = dtable.designed_table()
    readings = {
        each: SETTLED | like_cano_cano(each) for each in STUDIES["ib-opa-dtable"]("paper").points()
    }
    first = next(dtable_claims.judge(readings, replace(designed, table=sorted(designed.table))))
    assert (first.id, first.holds) == ("A1", False)


@pytest.mark.parametrize(
    ("claim", "point", "drift"),
    [
        ("A4", (TORUS, "InfiniBand", 0.7), "latency_drift"),
        ("C3", ("main", qcn.QCN, qcn.UN, 1), "throughput_drift"),
        ("D3", (worm.CLOCK, 20, 0.6), "latency_drift"),
        ("E2", (stash.UNIFORM, "100%", 1), "throughput_drift"),
    ],
)
def test_a_run_that_has_not_settled_judges_nothing(claim, point, drift):
    assert verdicts(claim[0], point, {drift: 0.2})[claim] is None


@pytest.mark.parametrize(
    ("latencies", "microseconds"),
    [
        ([2] * 20, 0),
        ([9, 7, 5] + [2] * 17, 60),
        ([9, 2, 2, 5] + [2] * 16, 80),
        (range(1, 21), math.inf),
    ],
)
def test_latency_has_settled_once_it_stays_near_its_final_value(latencies, microseconds):
    bins = pd.Series(latencies, range(0, 400, qcn.BIN_US), float)
    assert settling(bins)["settling_us"] == microseconds


def test_a_seed_without_a_figure_counts_as_the_worst():
    assert medians([{"x": math.nan}, {"x": 1}, {"x": 2}]) == {"x": 2}


def test_the_study_runs_the_weights_of_table_4():
    weights = pd.DataFrame(dtable.papers_table()).groupby(0, sort=False)[1]
    assert weights.sum().to_list() == [101, 176, 322, 375, 43, 39, 17]
    assert (weights.max() - weights.min()).max() == 1
