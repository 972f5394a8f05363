"""Each algorithm against its closed form. One message takes 40 ns and 1 ns for each flit of 64 B.

Times follow Thakur, Rabenseifner and Gropp's model: a for a message, and a term in its bytes.
"""

from math import ceil, log2

import pytest

import lanner
from dumpi_writer import write_trace
from helpers import simulate
from job_strategies import ALGORITHMS
from test_mpi import collective

A = 40
P, L = 8, 3
N = 160
"""The flits of the whole vector."""
REST = N * (P - 1) // P

# The time in ns, the messages, the flits of all ranks, and the flits that the slowest reduces.
CLOSED_FORMS = {
    ("allreduce", "recursive_doubling"): (L * (A + N), P * L, P * L * N, L * N),
    ("allreduce", "rabenseifner"): (2 * (L * A + REST), 2 * P * L, 2 * P * REST, REST),
    ("allreduce", "ring"): (2 * ((P - 1) * A + REST), 2 * P * (P - 1), 2 * P * REST, REST),
    ("allgather", "ring"): ((P - 1) * A + REST, P * (P - 1), P * REST, 0),
    ("allgather", "bruck"): (L * A + REST, P * L, P * REST, 0),
    ("allgather", "recursive_doubling"): (L * A + REST, P * L, P * REST, 0),
    ("alltoall", "pairwise"): ((P - 1) * A + REST, P * (P - 1), P * REST, 0),
    ("alltoall", "bruck"): (L * (A + N // 2), P * L, P * L * N // 2, 0),
    ("reduce_scatter", "pairwise"): ((P - 1) * A + REST, P * (P - 1), P * REST, REST),
    ("reduce_scatter", "ring"): ((P - 1) * A + REST, P * (P - 1), P * REST, REST),
    ("reduce_scatter", "recursive_halving"): (L * A + REST, P * L, P * REST, REST),
    ("broadcast", "binomial"): (L * (A + N), P - 1, (P - 1) * N, 0),
    ("broadcast", "scatter_allgather"): (
        (L + P - 1) * A + 2 * REST,
        (P + 1) * (P - 1),
        L * N // 2 + P * REST,
        0,
    ),
    ("reduce", "binomial"): (L * (A + N), P - 1, (P - 1) * N, L * N),
    ("barrier", "dissemination"): (L * (A + 1), P * L, 0, 0),
}


def run_each(ranks, size, host=None):
    """Every algorithm once, on hosts of its own."""
    job = {"kind": "collective", "ranks": ranks, "message": f"{size}B", "iterations": 1}
    jobs = {f"{op} {name}": job | {"operation": op, "algorithm": name} for op, name in CLOSED_FORMS}
    settings = {"run": {}, "topology.hosts": ranks * len(jobs), "job": jobs, "host": host or {}}
    rows = simulate(settings).summary["jobs"]
    return {tuple(name.split()): row for name, row in rows.items()}


@pytest.fixture(scope="module")
def ideal():
    return run_each(P, 64 * N)


@pytest.fixture(scope="module")
def reducing():
    return run_each(P, 64 * N, {"reduce_bandwidth": "32GB/s"})


@pytest.mark.parametrize("pair", CLOSED_FORMS, ids=" ".join)
def test_an_algorithm_takes_its_closed_form(pair, ideal, reducing):
    time, messages, flits, reduced = CLOSED_FORMS[pair]
    job = ideal[pair]
    assert (job["iteration_ns"], job["collective_messages"]) == (time, messages)
    assert job["collective_bytes"] == 64 * flits
    assert reducing[pair]["iteration_ns"] == time + 2 * reduced


def test_every_algorithm_has_a_closed_form():
    assert {(op, name) for op, names in ALGORITHMS.items() for name in names} <= {*CLOSED_FORMS}
    choices = lanner.models("collective").set_index("parameter").at["algorithm", "range"]
    assert {name for _, name in CLOSED_FORMS} == set(choices.split(", "))


@pytest.mark.parametrize("p", [3, 6, 11])
def test_the_blocks_that_are_sent_where_ranks_are_no_power_of_two(p):
    """Ranks too many for a power of two send to a stand-in first, and receive last."""
    block = 64
    core = 1 << int(log2(p))
    extra, steps = p - core, int(log2(core))
    subtrees = sum(min(rank & -rank, p - rank) for rank in range(1, p))
    expected = {
        ("allreduce", "recursive_doubling"): (core * steps + 2 * extra) * p,
        ("allreduce", "rabenseifner"): (2 * (core - 1) + 2 * extra) * p,
        ("allreduce", "ring"): 2 * (p - 1) * p,
        ("allgather", "recursive_doubling"): (core - 1) * p + extra * (1 + p),
        ("reduce_scatter", "recursive_halving"): (core - 1) * p + extra * (1 + p),
        ("alltoall", "bruck"): p * sum(distance.bit_count() for distance in range(p)),
        ("broadcast", "binomial"): (p - 1) * p,
        ("broadcast", "scatter_allgather"): subtrees + (p - 1) * p,
        ("reduce", "binomial"): (p - 1) * p,
        ("barrier", "dissemination"): 0,
    }
    jobs = run_each(p, p * block)
    sent = {pair: job["collective_bytes"] / block for pair, job in jobs.items()}
    assert sent == dict.fromkeys(CLOSED_FORMS, (p - 1) * p) | expected
    assert jobs["barrier", "dissemination"]["collective_messages"] == p * ceil(log2(p))


@pytest.mark.parametrize(
    ("operation", "algorithm", "vectors"),
    [
        ("allreduce", "recursive_doubling", 10),
        ("allreduce", "rabenseifner", 4.5),
        ("allgather", "recursive_doubling", 4),
        ("reduce_scatter", "recursive_halving", 4),
    ],
)
def test_a_stand_in_is_on_the_same_host(operation, algorithm, vectors):
    """The first host holds three of eight places, so 1, 1 and 3 pairs cross in the steps."""
    job = {"kind": "collective", "operation": operation, "algorithm": algorithm, "iterations": 1}
    job |= {"ranks": 12, "ranks_per_host": 6, "message": "12288B"}
    ports = simulate({"run": {}, "job.a": job}).ports
    assert ports[ports["node"].str.startswith("host")]["bytes"].sum() == vectors * 12288


def test_a_trace_chooses_among_the_same_algorithms():
    pairs = [(op, name) for op, names in ALGORITHMS.items() for name in names]
    jobs = {}
    for op, name in pairs:
        size = 64 * (N if op in ("allreduce", "broadcast") else N // P)
        path = write_trace(f"{op}-{name}", [[collective(op, rank, P, size)] for rank in range(P)])
        jobs[f"{op} {name}"] = {"kind": "trace", "path": str(path), "algorithms": {op: name}}
    rows = simulate({"run": {}, "topology.hosts": P * len(jobs), "job": jobs}).jobs
    assert rows["finish_ns"].to_list() == [CLOSED_FORMS[pair][0] for pair in pairs]


def test_iterations_follow_each_other():
    job = {"kind": "collective", "algorithm": "ring", "message": f"{64 * N}B", "iterations": 5}
    row = simulate({"run": {}, "job.a": job | {"compute_time": "1us"}}).summary["jobs"]["a"]
    each = 1000 + CLOSED_FORMS["allreduce", "ring"][0]
    assert (row["iteration_ns"], row["finish_ns"]) == (each, 5 * each)


def test_an_algorithm_of_another_operation_is_refused():
    with pytest.raises(lanner.InputError, match="not an algorithm of allreduce; choose from"):
        simulate({"job.a": {"kind": "collective", "algorithm": "bruck"}})


def test_a_vector_that_does_not_divide_gets_a_warning():
    job = {"kind": "collective", "operation": "allgather", "message": "9B"}
    (warning,) = simulate({"run": {}, "job.a": job}).summary["warnings"]
    assert "each block is rounded up to 2B" in warning


@pytest.mark.parametrize(
    ("kind", "ranks", "grid"),
    [("halo3d", 14, "7 x 2 x 1"), ("fft", 7, "7 x 1"), ("multigrid", 12, ""), ("halo3d", 4, "")],
)
def test_a_flat_grid_of_many_ranks_gets_a_warning(kind, ranks, grid):
    job = {"kind": kind, "ranks": ranks, "iterations": 1}
    warnings = simulate({"run": {}, "topology.hosts": 14, "job.a": job}).summary["warnings"]
    assert [f"flat grid of {grid}," in each for each in warnings] == [True] * bool(grid)


def test_a_size_that_the_ranks_do_not_fill_gets_a_warning():
    job = {"kind": "allreduce", "ranks": 4, "ranks_per_host": 2, "size": 4}
    (warning,) = simulate({"run": {}, "job.a": job}).summary["warnings"]
    assert warning.endswith("has 4 ranks, which use 2 of its 4 hosts; lower its size")
