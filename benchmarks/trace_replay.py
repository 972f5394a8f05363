"""Calls per CPU second and peak memory, replaying a DUMPI trace of ten million messages.

The trace is written first: 1,728 ranks in a 12 x 12 x 12 torus swap 256 bytes with six neighbours.
It takes 0.8 GB of temporary space.
"""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

from measuring import simulate

import lanner

sys.path.append(str(Path(__file__).absolute().parents[1] / "tests" / "python"))
from dumpi_writer import irecv, isend, waitall, write_trace

EDGE = 12


def program(rank: int, iterations: int) -> list[bytes]:
    neighbours = [
        rank + ((rank // stride + way) % EDGE - rank // stride % EDGE) * stride
        for stride in (1, EDGE, EDGE**2)
        for way in (-1, 1)
    ]
    receives = [irecv(other, 2 + n) for n, other in enumerate(neighbours)]
    sends = [isend(other, 256, 8 + n) for n, other in enumerate(neighbours)]
    return [b"".join([*receives, *sends, waitall(*range(2, 14))])] * iterations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10**7)
    iterations = -(-parser.parse_args().messages // (6 * EDGE**3))
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        trace = write_trace(
            folder / "trace", (program(rank, iterations) for rank in range(EDGE**3))
        )
        experiment = lanner.Experiment(
            {
                "topology": {"kind": "fat_tree", "arity": EDGE, "levels": 3},
                "job": {"halo": {"kind": "trace", "path": str(trace)}},
            }
        )
        cost, result = simulate(experiment, folder)
    job, seconds = result.summary["jobs"]["halo"], cost.cpu_seconds
    print(f"{job['ranks']:,} ranks, {job['messages']:,} messages, {job['calls']:,} calls")
    rate = job["calls"] / seconds
    print(f"{seconds:.1f} CPU s, {rate:,.0f} calls/CPU s, peak {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
