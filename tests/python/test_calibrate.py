"""`lanner calibrate`: what it reads, and how near the fitted hosts come."""

import tomllib
from pathlib import Path

import pytest
from pytest import approx

import lanner
from helpers import SHARED, as_pasted, command
from lanner._config.include import MACHINES
from lanner._studies.hardware.measurements import CSD3_LATENCY, CSD3_MB_PER_SECOND
from lanner._tools.calibrate.benchmarks import BANDWIDTH as STREAM
from lanner._tools.calibrate.benchmarks import LATENCY as PING_PONG
from lanner._tools.calibrate.benchmarks import read_benchmarks
from lanner._tools.calibrate.pairs import pairs, simulated

SIZES = [4**power for power in range(11)]
SHORT = {1: 1.5, 2: 1.5, 4: 1.75, 8: 2.25}
LATENCY = "# OSU MPI Latency Test v5.6.3\n# Size          Latency (us)\n"
ON_GPUS = """# OSU MPI-CUDA Bandwidth Test v7.2
# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)
# Size      Bandwidth (MB/s)
"""
BANDWIDTH = "# OSU MPI Bandwidth Test v5.6.3\n# Size      Bandwidth (MB/s)\n"


def rows(curve, layout="{:<10}{:>18.2f}"):
    return "".join(layout.format(size, value) + "\n" for size, value in curve.items())


def saved(text, name="job.out"):
    Path(name).write_text(text)
    return Path(name)


def made_up(least, per_byte, limit, step, period):
    """A machine whose curves are a few straight lines, in nanoseconds, and not Lanner's model."""
    latency = {n: (least + per_byte * n + step * (n > limit)) / 1000 for n in SIZES}
    bandwidth = {n: 1000 * n / max(period, per_byte * n) for n in SIZES}
    return saved(LATENCY + rows(latency) + BANDWIDTH + rows(bandwidth))


@pytest.mark.parametrize(
    "text",
    [
        f"Loading openmpi/4.1.6\nJob 4711 on 2 nodes\n{LATENCY}{rows(SHORT)}\n16 s elapsed\n2025\n",
        "# OSU MPI Latency Test v7.5\n# Datatype: MPI_CHAR.\n"
        "# Size       Avg Latency(us)   Validation\n" + rows(SHORT, "{} {} Pass"),
        "# OSU MPI Latency Test v7.1\n# Size  Latency (us)\n# Datatype: MPI_CHAR.\n" + rows(SHORT),
        LATENCY + rows(SHORT).replace("\n4", "\n[1601:node2] UCX WARN 3 devices\n4"),
        "".join(f"0: {line}\n" for line in (LATENCY + rows(SHORT)).splitlines()),
        "".join(f"[1,0]<stdout>:{line}\n" for line in (LATENCY + rows(SHORT)).splitlines()),
        LATENCY + rows(SHORT, "{};{}").replace(".", ","),
        "# Benchmarking PingPong\n# #processes = 2\n#---\n #bytes #repetitions t[usec] Mbytes/sec\n"
        + rows(SHORT, "  {}  1000  {}  0.67")
        + "# Benchmarking PingPing\n# #processes = 2\n #bytes #repetitions t[usec] Mbytes/sec\n"
        + rows(SHORT, "  {}  1000  9{}  0.67"),
    ],
    ids=["chatter", "v7.5", "v7.1", "interrupted", "srun", "mpirun", "spreadsheet", "IMB"],
)
def test_a_table_is_found_in_a_jobs_output(text):
    assert read_benchmarks([saved(text)]).latency == SHORT


def test_a_pasted_table_is_the_same():
    for path in as_pasted(saved(LATENCY + rows(SHORT))):
        assert read_benchmarks([path]).latency == SHORT


@pytest.mark.parametrize(
    ("more", "warning"),
    [
        ("Job 4711 used:\n100 2.5\n", "does not fit the table"),
        (
            "# Benchmarking PingPong\n# #processes = 8\n #bytes #repetitions t[usec] Mbytes/sec\n"
            + rows(SHORT, "  {}  1000  9{}  0.67"),
            "ran on 8 ranks",
        ),
    ],
    ids=["chatter", "shared"],
)
def test_figures_that_are_not_of_the_path_are_left_out(more, warning):
    measured = read_benchmarks([saved(LATENCY + rows(SHORT) + more)])
    assert measured.latency == SHORT
    assert warning in measured.warnings[0]


def test_repeats_give_their_median_and_other_benchmarks_a_warning():
    runs = [LATENCY + rows({n: t + more for n, t in SHORT.items()}) for more in (0.25, 0, -0.25)]
    both_ways = BANDWIDTH.replace("MPI", "MPI Bi-Directional") + rows(SHORT)
    measured = read_benchmarks([saved("".join(runs) + both_ways)])
    assert (measured.latency, measured.bandwidth) == (SHORT, {})
    left_out, median = measured.warnings
    assert "Bi-Directional" in left_out
    assert "median of these 3" in median


@pytest.mark.parametrize(
    ("text", "bandwidth", "message"),
    [
        ("srun: error: Unable to allocate\n", "100Gb/s", "holds no table"),
        (BANDWIDTH + rows(SHORT), "100Gb/s", "no sizes have a latency"),
        (LATENCY + rows(SHORT, "{} {} Fail"), "100Gb/s", "line 3: the benchmark's validation"),
        (LATENCY + rows(SHORT) + LATENCY + rows(SHORT, "{} 1{}"), "100Gb/s", "not of one path"),
        (LATENCY + rows(SHORT) + ON_GPUS + rows(SHORT), "100Gb/s", "has a buffer on a GPU"),
        (LATENCY + rows(CSD3_LATENCY), "56Gb/s", "such a link needs"),
        (LATENCY + rows(dict.fromkeys(SHORT, 0.1)), "100Gb/s", "on different nodes"),
        (LATENCY + rows(SHORT), "100", "write it with a unit"),
    ],
)
def test_what_cannot_be_fitted_is_refused(text, bandwidth, message):
    with pytest.raises(lanner.InputError, match=message):
        lanner.calibrate(saved(text), bandwidth=bandwidth)


def test_a_users_file_is_not_overwritten():
    path = saved(LATENCY + rows(SHORT))
    with pytest.raises(lanner.InputError, match="Lanner did not write"):
        lanner.calibrate(path, bandwidth="100Gb/s", out=path)
    assert path.read_text().startswith(LATENCY)


@pytest.mark.parametrize(
    ("bandwidth", "machine", "eager_limit"),
    [
        ("200Gb/s", (2000, 0.045, 4096, 6000, 400), "4KiB"),
        ("100Gb/s", (1200, 0.16, 65536, 9000, 300), "64KiB"),
        ("25Gb/s", (30_000, 0.4, 0, 0, 4000), None),
    ],
    ids=["fast", "slow NIC", "TCP"],
)
def test_other_machines_are_fitted(bandwidth, machine, eager_limit):
    result = lanner.calibrate(made_up(*machine), bandwidth=bandwidth)
    assert len(result.table) == 2 * len(SIZES)
    assert result.table["error"].abs().max() < 0.15
    assert eager_limit in (None, tomllib.loads(result.toml)["host"]["eager_limit"])


@pytest.mark.parametrize(("least", "step"), [(1000, 0), (2000, 6000)])
def test_sizes_between_the_measured_ones_follow_the_curve(least, step):
    def microseconds(size):
        """Eager messages have a cost that the fit can only put in a table by size."""
        return (least + 0.045 * size + 3000 * min(size, 4096) / 4096 + step * (size > 16384)) / 1000

    measured = saved(LATENCY + rows({size: microseconds(size) for size in SIZES}))
    costs = tomllib.loads(lanner.calibrate(measured, bandwidth="200Gb/s").toml)
    between = [12_000, 16_385, 20_000, 40_000]
    found = simulated(lanner.run(costs | pairs(PING_PONG, between)).summary)
    assert found == approx({size: microseconds(size) for size in between}, rel=0.05)


def test_a_far_size_does_not_make_its_time_per_byte_a_step():
    measured = saved(LATENCY + rows({1: 2.0, 64: 2.03, 4096: 2.42, 2**20: 127.8}))
    costs = tomllib.loads(lanner.calibrate(measured, bandwidth="100Gb/s").toml)
    # A rendezvous takes no less than three short messages.
    assert simulated(lanner.run(costs | pairs(PING_PONG, [4097])).summary)[4097] < 3 * 2.42


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({}, None),
        ({"links.bandwidth": "25Gb/s"}, None),
        ({"links.bandwidth": "400Gb/s"}, "host.gap_by_size"),
        ({"host.eager_limit": "256KiB"}, "host.delay_by_size"),
    ],
)
def test_costs_that_were_fitted_for_another_link_or_limit_get_a_warning(settings, warning):
    tables = {"include": "csd3", "job": {"a": {"kind": "ping_pong"}}}
    warnings = lanner.run(lanner.Experiment(tables).with_settings(settings)).summary["warnings"]
    assert [each.partition(":")[0] for each in warnings] == [warning] * bool(warning)


def test_the_command_writes_the_shipped_costs_of_csd3_and_an_experiment_includes_them():
    files = saved(LATENCY + rows(CSD3_LATENCY)), saved(BANDWIDTH + rows(CSD3_MB_PER_SECOND), "bw")
    done = command("calibrate", *files, "--bandwidth", "100Gb/s", "--out", "mine.toml")
    assert (done.returncode, done.stderr) == (0, "")
    assert ["4KiB", "3.03", "3.03"] in [line.split()[:3] for line in done.stdout.splitlines()]
    assert Path("mine.png").read_bytes().startswith(b"\x89PNG")
    paths = Path("mine.toml"), MACHINES / "csd3.toml"
    fitted, shipped = (tomllib.loads(path.read_text())["host"] for path in paths)
    assert fitted == shipped
    stream = {"hosts": "2", "targets": "3", "message": "8B", "load": 1, "messages": 1000}
    jobs = {"a": {"kind": "ping_pong", "message": "64KiB"}, "b": stream}
    topology = {"kind": "single_switch", "hosts": 4}
    result = lanner.run({"include": ["mine.toml"], "topology": topology, "job": jobs}).jobs
    assert result.at["a", "one_way_ns"] == approx(1000 * CSD3_LATENCY[65536], rel=0.15)
    assert result.at["b", "own_gbps"] * 125 == approx(CSD3_MB_PER_SECOND[8], rel=0.15)


def test_fitted_costs_replace_those_of_a_machine_that_is_included_first():
    flat = dict.fromkeys(SIZES[:5], 2.0)
    result = lanner.calibrate(saved(LATENCY + rows(flat)), bandwidth="100Gb/s")
    assert any("without osu_bw" in warning for warning in result.warnings)
    saved(result.toml, "mine.toml")
    job = {"kind": "ping_pong", "message": "256B"}
    both = lanner.run({"include": ["csd3", "mine.toml"], "job": {"a": job}})
    assert both.jobs.at["a", "one_way_ns"] == approx(2000, rel=0.04)


@pytest.mark.shared
def test_csd3s_own_files_hold_the_studys_figures():
    measured = read_benchmarks(sorted((SHARED / "data/hardware/csd3").glob("*.out")))
    assert (measured.latency, measured.bandwidth) == (CSD3_LATENCY, CSD3_MB_PER_SECOND)


def test_a_spreadsheets_empty_row_is_passed_over():
    plain = read_benchmarks([saved(LATENCY + rows(SHORT))])
    assert read_benchmarks([saved(LATENCY + '"";""\n' + rows(SHORT))]) == plain


def test_a_stream_without_short_messages_still_shows_the_copy():
    stream = {n: rate for n, rate in CSD3_MB_PER_SECOND.items() if n >= 128}
    path = saved(LATENCY + rows(CSD3_LATENCY) + BANDWIDTH + rows(stream))
    copy = tomllib.loads(lanner.calibrate(path, bandwidth="100Gb/s").toml)["host"]["copy_bandwidth"]
    assert float(copy.removesuffix("GB/s")) == approx(14.8, rel=0.3)


@pytest.mark.parametrize(
    ("latency_sizes", "stream_sizes", "warning"),
    [
        (range(1024, 2**23), range(2**23), "no latency is for under 1KiB"),
        (range(1025), range(2**23), "no latency is for over 1KiB"),
        (range(2**23), range(2**16, 2**23), "without short messages in osu_bw"),
    ],
)
def test_sizes_that_a_benchmark_left_out_are_reported(latency_sizes, stream_sizes, warning):
    latency = {n: time for n, time in CSD3_LATENCY.items() if n in latency_sizes}
    stream = {n: rate for n, rate in CSD3_MB_PER_SECOND.items() if n in stream_sizes}
    path = saved(LATENCY + rows(latency) + BANDWIDTH + rows(stream))
    fitted = lanner.calibrate(path, bandwidth="100Gb/s")
    assert warning in " ".join(fitted.warnings)
    result = lanner.run(tomllib.loads(fitted.toml) | pairs(STREAM, [8]))
    assert simulated(result.summary)[8] > 0.6 * CSD3_MB_PER_SECOND[8]
