"""Synthetic jobs that draw their sizes, or that are periodic. One flit of 64 B takes 1 ns."""

import math
from pathlib import Path

import pytest
from pytest import approx

import lanner
from helpers import experiment, flood, simulate

PAIR = {"hosts": "0", "targets": "1"}


def test_sizes_come_by_their_weights_and_each_takes_its_own_time():
    # At this load, no message finds another in its way.
    job = PAIR | {"sizes": {"64B": 3, "6400B": 1}, "arrivals": "constant", "load": 0.1}
    result = simulate({"run": {}, "job.a": job | {"messages": 4000}}, out="out")
    rows = result.by_size.set_index("up_to_bytes")
    assert rows["messages"].to_dict() == approx({64: 3000, 6400: 1000}, abs=80)
    assert rows["latency_min_ns"].to_dict() == {64: 41, 6400: 140}
    assert rows["latency_max_ns"].equals(rows["latency_min_ns"])
    assert lanner.read_result("out").by_size.equals(result.by_size)
    assert "Completion time by size" in Path("out/report.html").read_text()


def test_a_cdf_is_straight_between_its_rows_and_keeps_the_load():
    job = {"size_cdf": [[0, 0], [256, 50], [1280, 100]], "load": 0.4, "arrivals": "poisson"}
    result = simulate({"job.a": job})
    rows = result.by_size.set_index("up_to_bytes")
    shares = rows["messages"].cumsum() / rows["messages"].sum()
    assert shares[[64, 128, 256, 512, 1024]].to_list() == approx(
        [0.125, 0.25, 0.5, 0.625, 0.875], abs=0.012
    )
    assert result.jobs.at["a", "offered"] == approx(0.4, rel=0.03)


def test_the_undelivered_count_by_size():
    job = {"sizes": {"64B": 1, "640B": 1}, "pattern": "incast"}
    result = simulate({"run.duration": "5us", "job.a": job})
    rows = result.by_size
    assert rows["undelivered"].sum() == result.jobs.at["a", "undelivered"] > 0
    assert (rows["undelivered"] > 0).all()


@pytest.mark.parametrize(
    "text",
    [
        "64 0.75\n4096 0.25\n",
        "# From the storage logs\nsize,share\n4096,0.25\n64,0.75\n",
        "\ufeffSize;Share\r\n64;0,75\r\n4096;0,25\r\n;\r\n",
        '"64 B"\t0.75\n"4 KiB"\t2.5e-1 # blocks\n',
    ],
)
def test_a_file_of_two_columns_is_the_same_as_pairs(text):
    Path("sizes.txt").write_bytes(text.encode())
    from_file, from_pairs = (
        experiment({"job.a": {"sizes": sizes}})._setup.values["job.a.sizes"]
        for sizes in ("sizes.txt", [["64B", 0.75], ["4KiB", 0.25]])
    )
    assert from_file == from_pairs == "64:0.75,4096:0.25"


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("sizes", "64 1\n1,500 2\n", "line 2: the size .* can be read in two ways"),
        ("sizes", "size (KB),share\n1,1\n", "line 1: gives sizes in KB"),
        ("sizes", "64 1 0.5\n", "line 1: .* is not two columns"),
        ("sizes", "64 -1\n", "is not a share"),
        ("sizes", "64 1\n64 2\n", "lists the size 64 twice"),
        ("sizes", "", "has no size with a share"),
        ("size_cdf", "64 0.7\n128 0.3\n", "the share falls at the size 128"),
        ("size_cdf", "64 0.3\n128 0.7\n", "ends at 0.7"),
    ],
)
def test_a_bad_file_of_sizes_is_refused(key, text, message):
    Path("sizes.txt").write_text(text)
    with pytest.raises(lanner.InputError, match=message):
        experiment({"job.a": {key: "sizes.txt"}})


def test_a_cdf_that_is_given_as_weights_gets_a_warning():
    (warning,) = experiment({"job.a": {"sizes": [[64, 0.3], [128, 0.9], [256, 1]]}})._warnings
    assert "use the key size_cdf" in warning


@pytest.mark.parametrize("turn", [{"on_time": "200ns"}, {"messages_per_period": 10}], ids=str)
def test_a_periodic_job_sends_at_the_start_of_each_period(turn):
    job = PAIR | {"message": "640B", "load": 0.5, "arrivals": "constant", "period": "1us"}
    run = {"duration": "6us", "bin": "500ns"}
    result = simulate({"run": run, "job.a": job | turn | {"start": "1us"}})
    assert result.timeline["messages"].to_list() == [0, 0, *[10, 0] * 5]


def test_a_turn_that_outlasts_its_period_delays_the_next_and_keeps_the_load():
    job = PAIR | {"message": "640B", "load": 0.5, "arrivals": "constant"}
    result = simulate({"job.a": job | {"period": "100ns", "messages_per_period": 10}})
    assert result.jobs.at["a", "offered"] == approx(0.5, rel=0.001)


def test_a_period_cuts_its_last_burst_short():
    job = PAIR | {"message": "64B", "arrivals": "burst", "burst": 4}
    job |= {"period": "1us", "messages_per_period": 10}
    result = simulate({"run": {"duration": "3us", "bin": "1us"}, "job.a": job})
    assert result.timeline["messages"].to_list() == [10, 10, 10]


def test_a_long_pause_is_no_stall():
    job = PAIR | {"period": "1s", "messages_per_period": 2, "messages": 6}
    row = simulate({"run": {}, "job.a": job}).jobs.loc["a"]
    assert (row["messages"], row["finish_ns"]) == (6, approx(2e9, abs=5000))


@pytest.mark.parametrize(("on_time", "status"), [("2us", "ok"), ("9us", "saturated")])
def test_a_run_that_ends_within_a_checkpoint_is_saturated_only_if_periods_overlap(on_time, status):
    job = {"pattern": "incast", "message": "4KiB", "load": 1, "period": "20us", "on_time": on_time}
    summary = simulate({"run": {"duration": "62us"}, "job.a": job}).summary
    (warning,) = summary["warnings"]
    assert summary["status"] == status and "part of a period" in warning


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"period": "1us"}, "needs either on_time or messages_per_period"),
        ({"on_time": "1us"}, "period: is missing"),
        ({"period": "1us", "on_time": "2us"}, "is longer than period"),
        ({"sizes": [[64, 1]], "size_cdf": [[64, 1]]}, "cannot be combined with sizes"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(job, message):
    with pytest.raises(lanner.InputError, match=message):
        simulate({"job.a": job})


def test_a_burst_longer_than_a_turn_loses_no_message():
    job = {"load": 0.2, "arrivals": "burst", "burst": 16, "period": "100ns", "message": "64B"}
    result = simulate({"run": {"duration": "50us"}, "job.a": job | {"messages_per_period": 2}})
    assert result.jobs.at["a", "messages"] == approx(8 * 500 * 2, rel=0.01)


@pytest.mark.parametrize(
    ("arrivals", "later"), [("poisson", math.exp(-500 / 256)), ("bernoulli", 0.75**8)]
)
def test_random_arrivals_begin_anew_in_each_period(arrivals, later):
    """`later` is the chance of none in 500 ns. One draw for all periods would give 0 or 1."""
    job = flood("0", "1", 64, arrivals=arrivals, load=0.25, period="20us", messages_per_period=1)
    run = {"duration": "20ms", "bin": "500ns", "bins_by_creation": True}
    bins = simulate({"run": run, "job.a": job}).by_creation
    by_phase = bins.groupby(bins["start_ns"] % 20_000)["messages"].sum()
    assert by_phase.sum() == 1000 and by_phase[0] / 1000 == approx(1 - later, abs=0.03)


@pytest.mark.parametrize(("messages", "warns"), [(1, False), (2, True)])
def test_messages_that_do_not_fit_their_period_get_a_warning(messages, warns):
    job = {"message": "1MiB", "load": 0.5, "period": "40us", "messages_per_period": messages}
    warnings = simulate({"job.a": job}).summary["warnings"]
    assert any("164% of the period" in each for each in warnings) == warns


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("duration", "warns"), [("5us", True), ("2ms", False)])
def test_a_window_with_a_handful_of_long_messages_gets_a_warning(seed, duration, warns):
    job = PAIR | {"size_cdf": [[0, 0], [1000, 0.5], [200_000, 1]], "load": 0.2}
    result = simulate({"seed": seed, "run": {"duration": duration}, "job.a": job})
    about_few = [w for w in result.summary["warnings"] if "too few" in w or "no message" in w]
    assert len(about_few) == warns
