"""What a replay makes of the calls that tracers record in part, or not at all.

The DUMPI traces in cases/ are of programs run under Open MPI, but for mpich_cancel, which is made
up. The OTF2 traces were written with the otf2 library, by Score-P's rules.
"""

import json
import shutil
import struct
from pathlib import Path

import otf2
import pytest

import lanner
from dumpi_writer import BYTE, WORLD, ints, irecv, pause, record, recv, send, write_trace
from helpers import CASE_FILES, ROOT, command, simulate, warnings_of
from lanner._traces.otf2_sizes import block_of
from tracers import Communicator, ScoreP

PAIR = Communicator(WORLD, [0, 1])


def replay(path, **job):
    return simulate({"run": {}, "job.a": {"kind": "trace", "path": str(path), **job}})


@pytest.mark.parametrize("compute", [True, False])
@pytest.mark.parametrize(
    ("case", "messages", "size", "collective_size", "warning"),
    [
        ("dumpi/collect", 6, 3012, 0, ""),
        ("dumpi/late_cancel", 1, 65_536, 0, ""),
        ("dumpi/mpich_cancel", 2, 200, 0, ""),
        ("dumpi/alltoallv_in_place", 0, 0, 4800, ""),
        ("dumpi/stale", 0, 0, 0, "4 of the trace's calls are on a communicator"),
        ("dumpi/reused", 0, 0, 0, "MPI_Comm_split_type"),
        ("dumpi/iallreduce", 4, 40, 0, "4 of the trace's waits"),
        ("dumpi/mprobe", 4, 400_000, 0, "no receive for 4 of its messages, probably as MPI_Mrecv"),
        ("dumpi/bsend_init", 20, 400_000, 0, ""),
        ("otf2/hybrid", 2, 2_000_000, 0, ""),
        ("otf2/in_place", 0, 0, 8000, "MPI_IN_PLACE"),
        ("otf2/not_in_place", 0, 0, 16_000, "MPI_IN_PLACE"),
        ("otf2/unwound", 6, 600, 0, ""),
        ("otf2/unwound_long", 2, 200_000, 0, ""),
        ("otf2/intercomm", 2, 20, 0, ""),
        ("otf2/no_intercomm", 2, 20, 0, ""),
        ("otf2/mrecv", 1, 65_536, 0, ""),
        ("otf2/null_peer", 2, 20, 0, ""),
    ],
)
def test_a_recorded_case_has_its_totals(case, messages, size, collective_size, warning, compute):
    result = replay(CASE_FILES / case, compute=compute)
    totals = result.jobs.loc["a", ["messages", "bytes", "collective_bytes"]].to_list()
    assert (result.status, totals) == ("ok", [messages, size, collective_size])
    assert warning in warnings_of(result) if warning else not warnings_of(result)


def test_calling_contexts_keep_the_time_between_calls():
    assert replay(CASE_FILES / "otf2/unwound").ranks["compute_ns"].to_list() == [3_000_000] * 2


def test_a_wildcard_with_a_status_may_yield_to_one_without():
    """Rank 1 came first when it was recorded, and rank 2 does in the replay."""
    second = record(1, "ihiih", 8, BYTE, -1, 0, WORLD, statuses=[(2, 0, False)])
    result = replay(write_trace("t", [[recv(-1), second], [pause(900), send(0, 8)], [send(0, 8)]]))
    assert result.status == "ok"
    assert "no status for 1 of its wildcard" in warnings_of(result)


def test_a_cancel_without_a_status_failed_if_a_message_needs_its_receive():
    cancelled = [irecv(1, 5), record(24, "i", 5), record(13, "i", 5)]
    result = replay(write_trace("t", [cancelled, [pause(900), send(0, 64_000)]]))
    assert (result.status, result.jobs.at["a", "bytes"], warnings_of(result)) == ("ok", 64_000, "")


@pytest.mark.parametrize("ignored", [[0, 0, 0], [7, 1, 3], [-5, 2**30, 1]])
def test_an_all_to_all_in_place_ignores_its_send_counts(ignored):
    kind, on = struct.pack(">h", BYTE), struct.pack(">h", WORLD)
    sides = ints(ignored) * 2 + kind + ints([100] * 3) * 2 + kind + on
    result = replay(write_trace("t", [[record(61, "i", 3, tail=sides)]] * 3))
    assert (result.status, result.jobs.at["a", "collective_bytes"]) == ("ok", 600)


@pytest.mark.parametrize("members", [3, 4, 7])
@pytest.mark.parametrize("in_place", [False, True])
def test_score_ps_totals_give_the_block_where_only_one_reading_fits(members, in_place):
    size, blocks = 101, members - in_place
    for name in ("ALLREDUCE", "ALLGATHER", "ALLTOALL", "REDUCE_SCATTER_BLOCK"):
        assert block_of(name, blocks * size, blocks * size, members, 0) == (size, False)
    assert block_of("SCATTER", blocks * size, size * (not in_place), members, 0).size == size
    for rank in range(members):
        totals = ((blocks - rank) * size, (rank + 1 - in_place) * size)
        assert block_of("SCAN", *totals, members, rank).size == size


def test_a_dumpi_thread_that_blocks_does_not_hold_up_the_others():
    """One thread of each rank receives from the start; the other's send ends before that does."""
    multiple = record(171, "Ibb", 0, 4, 4)
    programs = [
        [
            multiple,
            send(other, 8, function=4, start=200, stop=300),
            recv(other, start=100, stop=400, thread=1),
        ]
        for other in (1, 0)
    ]
    result = replay(write_trace("t", programs))
    assert (result.status, *result.jobs.loc["a", ["messages", "calls"]]) == ("ok", 2, 6)


def test_a_score_p_thread_that_blocks_does_not_hold_up_the_others():
    tracer = ScoreP(2)
    for rank, other in ((0, 1), (1, 0)):
        tracer.call(rank, "Recv", ("mpi_recv", other, PAIR, 0, 8), thread=1, times=(100, 400))
        tracer.call(rank, "Ssend", at_start=[("mpi_send", other, PAIR, 0, 8)], times=(200, 300))
    result = replay(tracer.write("t"))
    assert (result.status, *result.jobs.loc["a", ["messages", "calls"]]) == ("ok", 2, 4)


@pytest.mark.parametrize(("computing", "waiting"), [(30, 20), (80, 0)])
def test_a_non_blocking_collective_goes_on_while_its_ranks_compute(computing, waiting):
    """Alone it takes 50 ns."""
    tracer = ScoreP(2)
    for rank in (0, 1):
        ended = (otf2.CollectiveOp.ALLREDUCE, PAIR, 0, 1280, 1280, 5)
        tracer.call(rank, "Iallreduce", ("non_blocking_collective_request", 5), times=(0, 0))
        completion = ("non_blocking_collective_complete", *ended)
        tracer.call(rank, "Wait", completion, times=(computing, computing))
    spent = replay(tracer.write("t")).summary["jobs"]["a"]["time_ns"]
    assert spent == {"compute": computing, "point_to_point": 0, "collective": waiting}


@pytest.mark.parametrize(("function", "flow"), [(143, [0, 1]), (142, [1, 0])], ids=["put", "get"])
def test_a_one_sided_call_takes_a_round_trip(function, flow):
    """After the barrier that makes the window: the data, and a request or an answer."""
    window = record(145, "iihhh", 0, 1, 0, WORLD, 4)
    access = record(function, "ihiiihh", 64_000, BYTE, 1, 0, 64_000, BYTE, 4)
    trace = write_trace("t", [[window, access, record(153, "ih", 1, 4)], [window]])
    assert replay(trace).ranks["finish_ns"][0] == 41 + 1040 + 41
    assert lanner.trace_info(trace).matrix.to_numpy().tolist() == [[*flow, 1, 64_000]]


def test_a_trace_without_messages_is_warned_of():
    trace = write_trace("t", [[pause(5)], []])
    assert "the trace has no message" in warnings_of(replay(trace))
    assert "the trace has no message" in command("trace", "info", trace).stderr


LATE_START = [[pause(7000), send(1, 64), pause(500)], [pause(9000), recv(0)]]


@pytest.mark.parametrize(
    ("job", "ends"),
    [
        ({}, [7501, 9000]),
        ({"skip_to_communication": True}, [501, 2000]),
        ({"skip_to": "2us"}, [5501, 7000]),
        ({"skip_to": "8us"}, [1, 1000]),
    ],
)
def test_a_job_skips_the_computing_before_a_time(job, ends):
    result = replay(write_trace("t", LATE_START), **job)
    assert result.ranks["finish_ns"].to_list() == ends
    assert ("skip_to lies after" in warnings_of(result)) == (job == {"skip_to": "8us"})


def test_info_gives_the_recorded_times():
    trace = write_trace("t", [[pause(70), send(1, 8, start=90, stop=100)], [recv(0)]])
    info = json.loads(command("trace", "info", trace, "--json").stdout)
    assert (info["duration_ns"], info["first_communication_ns"]) == (100, 90)
    assert info["times"][0] == {"rank": 0, "compute_ns": 90, "mpi_ns": 10}


def test_each_ranks_time_is_split_by_what_it_did():
    barrier = record(52, "h", WORLD)
    result = replay(write_trace("t", [[pause(700), send(1, 640), barrier], [recv(0), barrier]]))
    spent = result.ranks[["compute_ns", "point_to_point_ns", "collective_ns"]]
    assert spent.to_numpy().tolist() == [[700, 10, 81], [0, 750, 1]]
    result.save("out")
    assert "waiting in collectives" in Path("out/report.html").read_text()


@pytest.mark.parametrize("form", ["xztar", "bztar", "zip"])
def test_any_archive_of_the_standard_library_is_read(form):
    archive = Path(shutil.make_archive("tour", form, ROOT / "traces" / "tour-6"))
    assert lanner.trace_info(archive).to_dict()["messages"] == 45
    archive.write_bytes(archive.read_bytes()[:-300])
    with pytest.raises(lanner.InputError, match="cut short"):
        lanner.trace_info(archive)


@pytest.mark.sst
def test_both_engines_use_what_the_check_found():
    job = {"kind": "trace", "path": str(CASE_FILES / "dumpi/collect"), "compute": False}
    described = lanner.Experiment(
        {"topology": {"kind": "torus", "shape": [4], "hosts_per_switch": 1}, "job": {"a": job}}
    )
    here, there = lanner.run(described), lanner.run(described, engine="sst", ranks=2)
    assert (there.status, there.fingerprint) == ("ok", here.fingerprint)
    assert here.ranks.equals(there.ranks)


def test_a_freed_send_holds_up_nobody():
    tracer = ScoreP(2)
    tracer.call(0, "Isend", ("mpi_isend", 1, PAIR, 0, 64_000, 2), times=(0, 0))
    tracer.call(0, "Request_free", ("mpi_isend_complete", 2), times=(0, 0))
    tracer.call(0, "Finalize", times=(10_000, 10_000))
    tracer.call(1, "Init", times=(0, 0))
    tracer.call(1, "Recv", ("mpi_recv", 0, PAIR, 0, 64_000), times=(10_000, 10_000))
    assert replay(tracer.write("t")).jobs.at["a", "finish_ns"] == 10_000 + 41 + 1040


def test_a_non_blocking_send_without_a_request_does_not_block():
    tracer = ScoreP(2)
    for rank in (0, 1):
        tracer.call(rank, "Isend", at_start=[("mpi_send", 1 - rank, PAIR, 0, 64_000)])
        tracer.call(rank, "Waitall", ("mpi_recv", 1 - rank, PAIR, 0, 64_000))
    result = replay(tracer.write("t"))
    assert result.status == "ok"
    assert "2 of the trace's non-blocking sends have no request" in warnings_of(result)


def test_a_few_bytes_of_an_alltoallv_are_not_rounded_away():
    assert block_of("ALLTOALLV", 8, 8, 16, 0).size == 1


def test_the_middle_rank_of_a_scan_may_be_in_place():
    blocks = [block_of("SCAN", (2 - rank) * 8000, rank * 8000, 3, rank) for rank in range(3)]
    assert blocks == [(8000, False), (4000, True), (8000, False)]


def beside_a_message(function, *events):
    """A Score-P trace in which both ranks make this call after one message."""
    tracer = ScoreP(2)
    tracer.call(0, "Send", ("mpi_send", 1, PAIR, 0, 8))
    tracer.call(1, "Recv", ("mpi_recv", 0, PAIR, 0, 8))
    for rank in (0, 1):
        tracer.call(rank, function, *events)
    return tracer.write("t")


@pytest.mark.parametrize(
    "operation", ["Alltoallv", "Alltoallw", "Allgatherv", "Scatterv", "Reduce_scatter", "Gatherv"]
)
def test_blocks_that_otf2_evens_out_are_reported(operation):
    event = ("mpi_collective_end", getattr(otf2.CollectiveOp, operation.upper()), PAIR, 0, 64, 64)
    said = warnings_of(replay(beside_a_message(operation, event)))
    assert ("only the totals of 2 of" in said) == (operation != "Gatherv")


@pytest.mark.parametrize(
    ("function", "events", "warning"),
    [
        ("Ssend_init", [], "2 of the trace's calls set up a persistent send"),
        ("Bsend_init", [], "2 of the trace's calls set up a persistent send"),
        ("Send_init", [], ""),
        ("Wtime", [("measurement_on_off", otf2.MeasurementMode.OFF)], "recording off 2 times"),
        ("Wtime", [("measurement_on_off", otf2.MeasurementMode.ON)], ""),
        ("Wtime", [("buffer_flush", 10**6)], "stopped a rank 2 times"),
        ("Bcast_init", [], "skipped calls that communicate: MPI_Bcast_init"),
        ("Ineighbor_alltoall", [], "skipped calls that communicate: MPI_Ineighbor_alltoall"),
        ("Alloc_mem", [], ""),
        ("Reduce_local", [], ""),
    ],
)
def test_what_an_otf2_trace_leaves_out_is_reported(function, events, warning):
    said = warnings_of(replay(beside_a_message(function, *events)))
    assert warning in said if warning else not said


@pytest.mark.parametrize("file", ["1.def", "1.evt"])
def test_an_otf2_trace_without_one_of_its_files_is_refused(file):
    shutil.copytree(CASE_FILES / "otf2/null_peer", "t")
    Path("t/traces", file).unlink()
    with pytest.raises(lanner.InputError, match=f"{file}: is missing, and rank 1 needs it"):
        replay("t")


@pytest.mark.parametrize("groups", [[[2, 0, 1]], [[1, 2], [0]]])
def test_a_group_with_global_members_names_its_peers_by_their_rank_in_the_job(groups):
    tracer, on = ScoreP(3), Communicator(7, *groups)
    tracer.call(0, "Send", ("mpi_send", 2, on, 0, 640))
    tracer.call(2, "Recv", ("mpi_recv", 0, on, 0, 640))
    for rank in range(3):
        tracer.call(rank, "Barrier", ("mpi_collective_end", otf2.CollectiveOp.BARRIER, on, 0, 0, 0))
    folder = tracer.write("t", otf2.GroupFlag.GLOBAL_MEMBERS)
    result = replay(folder)
    assert (result.status, warnings_of(result)) == ("ok", "")
    assert lanner.trace_info(folder).matrix.values.tolist() == [[0, 2, 1, 640]]


def test_calls_that_dumpi_counted_without_recording_are_reported():
    # MPI_Send, MPI_Recv, MPI_Allreduce and MPI_Wtime.
    ignored = {0: 5, 1: 5, 65: 2, 122: 100}
    folder = write_trace("t", [[send(1, 8)], [recv(0)]], ignored=ignored)
    assert "DUMPI was off for 14 of the program's sends" in warnings_of(replay(folder))


def test_a_trace_without_timestamps_is_reported():
    def untimed(function, peer):
        return struct.pack(">HBihiih", function, 0, 8, BYTE, peer, 0, WORLD)

    assert "no timestamps" in warnings_of(
        replay(write_trace("t", [[untimed(0, 1)], [untimed(1, 0)]]))
    )
