"""The paper's findings. Steady means a mean frame interval within 1% and a deviation under 1 ms."""

from collections.abc import Iterator

import pandas as pd

from lanner._studies.base import Claim
from lanner._studies.mediaworm.readings import TABLE_2, by_load, steady_to
from lanner._studies.mediaworm.scenario import (
    CBR,
    CIRCUITS,
    CLOCK,
    FEWER_VCS,
    FIFO,
    MESH,
    MESH_MIXES,
    MESSAGE_FLITS,
    MIXES,
    WORMS,
)


def judge(runs: pd.DataFrame) -> Iterator[Claim]:
    fifo, clock = (steady_to(runs, each, 80) for each in (FIFO, CLOCK))
    yield Claim(
        "D1",
        "At 80:20, FIFO has jitter above load 0.8, and Virtual Clock has none",
        "free of jitter to 0.8 at most; to 0.9 or more",
        f"to {fifo}; to {clock}",
        fifo <= 0.8 and clock >= 0.9,
    )
    vbr, cbr = (steady_to(runs, each, 100) for each in (CLOCK, CBR))
    mixed = [steady_to(runs, CLOCK, video) for video in MIXES]
    yield Claim(
        "D2",
        "Video is free of jitter alone and in every mix",
        "VBR to 0.7 or more, CBR at least as far; every mix to 0.8",
        f"VBR to {vbr}, CBR to {cbr}; the mixes to {', '.join(map(str, mixed))}",
        0.7 <= vbr <= cbr and min(mixed) >= 0.8,
    )
    yield _best_effort_follows_table_2(runs)
    yield _more_vcs_do_better(runs)
    limits = {flits: steady_to(runs, f"{flits} flits", 100) for flits in MESSAGE_FLITS}
    smallest, *others = limits.values()
    yield Claim(
        "D5",
        "The size of messages matters only when they are very small",
        "of loads 0.64 and 0.8, only the smallest has jitter where another has none",
        ", ".join(f"{flits} flits to {load}" for flits, load in limits.items()),
        smallest < min(others) == max(others),
    )
    yield _circuits_pay_with_refusals(runs)
    yield _the_mesh_has_a_limit(runs)


def _rises(latencies: "pd.Series[float]") -> bool:
    return bool(latencies.is_monotonic_increasing)


def _best_effort_follows_table_2(runs: pd.DataFrame) -> Claim:
    ours = pd.DataFrame({video: by_load(runs, CLOCK, video)["best_effort_us"] for video in MIXES})
    errors = ours.iloc[:2].to_numpy() / pd.DataFrame(TABLE_2).iloc[:2].to_numpy() - 1
    rises = bool(ours.apply(_rises).all() and ours.T.apply(_rises).all())
    return Claim(
        "D3",
        "Best-effort latency follows Table 2",
        "within 35% at loads 0.6 and 0.7; rising with load and with the video's share",
        f"{errors.min():+.0%} to {errors.max():+.0%}; {'always' if rises else 'not always'} rising",
        bool(abs(errors).max() <= 0.35 and rises),
    )


def _more_vcs_do_better(runs: pd.DataFrame) -> Claim:
    """By the load to which they are steady, and then by the deviation at the highest."""
    scores = {
        case: (steady_to(runs, case, 100), -by_load(runs, case, 100)["std"].iloc[-1])
        for case in (CLOCK, *FEWER_VCS)
    }
    sixteen, eight, four, full = scores.values()
    return Claim(
        "D4",
        "More VCs do better, and a full crossbar with 4 better than a multiplexed one with 8",
        "free of jitter to a higher load, or else a lower deviation at 0.9",
        "; ".join(
            f"{case.replace(CLOCK, '16 VCs')}: to {load}, {-std:.2f} ms"
            for case, (load, std) in scores.items()
        ),
        bool(sixteen > eight > four and full > eight),
    )


def _circuits_pay_with_refusals(runs: pd.DataFrame) -> Claim:
    circuits, worms = (steady_to(runs, each, 100) for each in (CIRCUITS, WORMS))
    busy = by_load(runs, CIRCUITS, 100).loc[0.8:]
    refused = busy["dropped"] / busy["attempted"]
    return Claim(
        "D6",
        "Circuits stay free of jitter longer than worms, but refuse most attempts",
        "beyond 0.8, against 0.7 +- 0.1; from load 0.8, over half refused",
        f"to {circuits}, against {worms}; {refused.min():.0%} to {refused.max():.0%} refused",
        bool(circuits > 0.8 and 0.6 <= worms <= 0.8 and refused.min() > 0.5),
    )


def _the_mesh_has_a_limit(runs: pd.DataFrame) -> Claim:
    mesh = {video: by_load(runs, MESH, video) for video in MESH_MIXES}
    busy = pd.DataFrame([each.iloc[-1] for each in mesh.values()], MESH_MIXES)
    latencies = pd.DataFrame({video: each["best_effort_us"] for video, each in mesh.items()})
    return Claim(
        "D7",
        "In the fat mesh at load 0.9, 40% and 60% video are free of jitter, and 80% is not",
        "that, and best-effort latency rising with the video's share",
        ", ".join(
            f"{video}%: {row['mean']:.2f} +- {row['std']:.2f} ms" for video, row in busy.iterrows()
        )
        + "; best effort at load 0.7: "
        + ", ".join(f"{us:.0f}" for us in latencies.iloc[0])
        + " us",
        busy["steady"].to_list() == [True, True, False] and bool(latencies.T.apply(_rises).all()),
    )
