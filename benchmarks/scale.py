"""What the job of examples/dragonfly.toml costs as it grows, lasts longer or spreads over ranks."""

import argparse
import os

import jobs
from measuring import Case, case, command, has_sst, medians

# Hosts of a switch, switches of a group, and global links of a switch.
SHAPES = {
    1056: (4, 8, 4),
    8320: (8, 16, 4),
    10_368: (8, 16, 5),
    16_512: (8, 16, 8),
    114_582: (13, 26, 13),
}


def overloads() -> dict[str, Case]:
    """Congestion control keeps state for each throttled flow, of which there could be millions."""
    overload = jobs.dragonfly(25, SHAPES[10_368], load=1)
    schemes = {"none": {}, "fecn": {}, "dcqcn": {"k_min": "256B"}}
    return {
        f"10,368 hosts at load 1, 25 us, {kind}": case(
            overload.with_settings({"congestion": {"kind": kind, **settings}})
        )
        for kind, settings in schemes.items()
    }


def cases() -> dict[str, Case]:
    largest = SHAPES[114_582]
    found = {
        "1056 hosts, 50 us": case(jobs.dragonfly(50)),
        "1056 hosts, 500 us": case(jobs.dragonfly(500)),
        "1056 hosts at load 1, 20 us": case(jobs.dragonfly(20, load=1)),
        "1056 hosts at load 1, 200 us": case(jobs.dragonfly(200, load=1)),
        **overloads(),
        "16,512 hosts, 15 us": case(jobs.dragonfly(15, SHAPES[16_512])),
        "114,582 hosts, 1 ns": case(jobs.dragonfly(0.001, largest)),
        "114,582 hosts, 3 us": case(jobs.dragonfly(3, largest)),
        "lanner run, 114,582 hosts, 1 ns": command(jobs.DRAGONFLY, jobs.resized(0.001, largest)),
    }
    for example in ("incast", "seven_classes"):
        found[f"lanner run, {example}"] = command(jobs.DRAGONFLY.with_stem(example), {})
    if has_sst():
        spread = jobs.dragonfly(50, SHAPES[8320])
        found["8320 hosts, one rank"] = case(spread, ranks=1)
        found["8320 hosts, two ranks"] = case(spread, ranks=2)
    return found


def million() -> dict[str, Case]:
    return {
        f"1,120,422 hosts, {microseconds} us": case(jobs.dragonfly(microseconds, (23, 46, 23)))
        for microseconds in (0.001, 0.6)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--million", action="store_true", help="only that size; needs 7 GB")
    options = parser.parse_args()
    table = medians(million() if options.million else cases(), options.repeats)
    table["ns/hop"] = 1e9 * table["CPU s"] / table["hops"].where(table["hops"] > 0)
    print(table.round(2).to_string(na_rep=""))
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
