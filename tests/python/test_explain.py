"""What `explain` works out, against worked examples and the simulator."""

import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import lanner
from helpers import EXAMPLES, SITE, command, experiment, flood
from qos_files import contest, measured, opafm, shares, written


def test_explain_says_what_it_covers():
    rules = {"switch.port_sl2vl": [{"sl2vl": [1, 0]}]}
    assert set(lanner.explain(contest(["a", "b"], rules)).levels["ports"]) == {"adapter"}
    together = contest(["a", "b"], {"arbiter.opafm": str(written(opafm(a={}, b={})))})
    assert list(lanner.explain(together).levels["name"]) == ["a, b"]


def test_worked_examples():
    exact = {"bandwidth": "32768Mb/s", "header": "0B"}
    ratios = "qos_vlarb_high 0:0\nqos_vlarb_low 0:1,1:2,2:4,3:255"
    found = lanner.explain(written(ratios), levels="0-3", **exact).levels
    assert list(found["share"]) == pytest.approx([1 / 7, 1 / 7, 1 / 7, 4 / 7])
    assert list(found["longest_wait_ns"]) == [6000, 6000, 6000, 3000]
    limited = lanner.explain(written("qos_high_limit 240"), levels="0,1", **exact)
    assert list(limited.levels["share"]) == pytest.approx([241 / 242, 1 / 242])
    assert list(limited.levels["longest_wait_ns"]) == [1000, 241_000]


ENTRIES = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 255)), min_size=1, max_size=8)


@given(
    ENTRIES,
    ENTRIES,
    st.sampled_from([0, 1, 3, 10, 255]),
    st.lists(st.integers(512, 4096), min_size=4, max_size=4),
    st.booleans(),
)
def test_explain_and_the_simulator_agree(high, low, limit, sizes, carry_deficit):
    served = sorted({lane for lane, weight in high + low if weight})
    assume(len(served) > 1)
    tables = {"high": high, "low": low}
    lines = [f"qos_vlarb_{n} " + ",".join(f"{v}:{w}" for v, w in t) for n, t in tables.items()]
    lines += [f"qos_high_limit {limit}", f"qos_sl2vl {','.join(map(str, served))}"]
    arbiter = {"opensm": str(written("\n".join(lines))), "carry_deficit": carry_deficit}
    sizes = sizes[: len(served)]
    settings = {"arbiter": arbiter, "nic.mtu": [f"{size}B" for size in sizes]}
    described = contest([f"c{lane}" for lane in served], settings, sizes)
    # The window must span many rounds of a long table.
    described = described.with_settings({"run.duration": "2ms"})
    assert measured(described) == pytest.approx(shares(described), abs=0.01)


@pytest.mark.parametrize(
    "arbiter",
    [
        {"kind": "round_robin"},
        {"kind": "strict_priority"},
        {"kind": "vlarb", "low": "1:100"},
        {"kind": "dtable", "table": [["a", 64], ["b", 100], ["a", 70]]},
        {"kind": "deficit_round_robin", "quantum": ["5000B", "1KiB"]},
    ],
)
def test_explain_reads_an_experiments_own_arbiter(arbiter):
    described = contest(["a", "b"], {"arbiter": arbiter, "nic.mtu": ["4KiB", "1KiB"]})
    assert measured(described) == pytest.approx(shares(described), abs=0.01)


def test_the_example_changes_as_explained():
    for name, storage in (("before", 0.5), ("after", 0.2)):
        path = EXAMPLES / "site" / f"{name}.conf"
        level = json.loads(command("explain", path, "--json").stdout)["levels"][1]
        assert level["share"] == pytest.approx(storage)
        assert f"{storage:.1%}" in command("explain", path).stdout
        described = lanner.load(path.with_name("cluster.toml"), {"arbiter.opensm": path.name})
        assert measured(described)[1] == pytest.approx(storage, abs=0.01)


def test_an_experiment_is_explained_for_the_packets_that_its_jobs_send():
    small = {"hosts": 0, "targets": 7, "load": 1, "sizes": [["32B", 1], ["64B", 1]]}
    jobs = {"x": small, "y": flood(1, 7, 64) | {"class": "y"}, "z": {"kind": "allreduce"}}
    jobs["z"] |= {"class": "z", "collective_class": "w", "ranks": 2}
    jobs["w"] = flood(2, 7) | {"class": "w"}
    described = experiment({"classes": list("xyzw"), "nic.mtu": "2KiB", "job": jobs})
    assert lanner.explain(described).levels["packet_bytes"].to_list() == [64, 2048, 2048, 2048]


@pytest.mark.parametrize(
    "arguments",
    [
        ["explain", EXAMPLES / "site" / "cluster.toml", "--fabric", "--mtu", "1KiB"],
        ["explain", EXAMPLES / "site" / "after.conf", "--plugin", "absent.cc"],
        ["explain", SITE / "defaults.ca.txt", "--port-lanes", "4"],
        ["models", "arbiter", "--markdown"],
    ],
)
def test_an_option_without_effect_gets_a_warning(arguments):
    done = command(*arguments)
    assert done.returncode == 0
    assert ": has no effect" in done.stdout + done.stderr


def test_explain_says_that_a_slower_link_has_longer_waits():
    line = {"kind": "mesh", "shape": [2]}
    slow = experiment({"topology": line, "links.local.bandwidth": "16GB/s"})
    assert "4 times as long on the slowest link" in " ".join(lanner.explain(slow).warnings)
    assert lanner.explain(experiment({"links.local.bandwidth": "16GB/s"})).warnings == []
