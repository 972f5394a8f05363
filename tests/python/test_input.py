"""Bad input is refused with its key and the mend; files as people save them work."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanner
from helpers import EXAMPLES, TREE, command, experiment, simulate

TWO = {"classes": ["a", "b"]}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"switch.sped_up": 2}, ["switch.sped_up", '"speedup"']),
        ({"swich.flit": "8B"}, ["swich", '"switch"']),
        ({"links.latency": 10}, ["links.latency", "40ns"]),
        ({"links.host.bandwidth": "10GB"}, ["links.host.bandwidth", "GB/s"]),
        ({"links.latency": "0ns"}, ["links.latency", "from 1ps"]),
        ({"job.a.load": -1}, ["job.a.load", "from 0"]),
        ({"job.a.load": float("nan")}, ["job.a.load", "from 0"]),
        ({"job.a.load": 1.5}, ["job.a.load", "poisson"]),
        ({"job.a.hosts": "0-8"}, ["job.a.hosts", "0-7"]),
        ({"job.a.hosts": "3-1"}, ["job.a.hosts", "1-3"]),
        ({"job.a.hosts": "1"}, ["job.a.hosts", "add hosts"]),
        ({"job.a.class": "defalt"}, ["job.a.class", '"default"']),
        ({"job.a.pattern": "fixed"}, ["job.a.targets", "required"]),
        ({"job.a.pattern": "bit_reversal", "job.a.size": 6}, ["job.a.pattern", "size = 4"]),
        ({"run.duration": None}, ["run.duration", "nothing would end"]),
        ({"routing.kind": "tree"}, ["routing.kind", "direct"]),
        ({"topology": TREE | {"arity": 100, "levels": 20}}, ["topology", "16,777,216"]),
        ({"switch.input_buffer": "32B"}, ["switch.input_buffer", "raise"]),
        ({"classes": [f"c{n}" for n in range(17)]}, ["classes", "16"]),
        ({"arbiter": {"kind": "vlarb", "low": "1:256"}}, ["arbiter.low, entry 1, weight", "255"]),
        ({"arbiter": {"kind": "vlarb", "low": "15:1"}}, ["arbiter.low, entry 1, lane", "14"]),
        ({"arbiter": {"kind": "dtable", "table": [["x"]]}}, ["arbiter.table", "pair"]),
        (TWO | {"arbiter": {"kind": "dtable", "table": "b:4"}}, ["arbiter.table", 'class "a"']),
        ({"arbiter.table": "default:4"}, ["arbiter.table", '"dtable"']),
    ],
)
def test_the_message_names_the_key_and_the_mend(changes, words):
    with pytest.raises(lanner.InputError) as refusal:
        simulate(changes)
    assert str(refusal.value).startswith(words[0] + ":")
    assert words[1] in str(refusal.value)


def test_paths_ranges_and_numpys_values_stand_for_plain_ones():
    Path("edges").write_text("a b\n")

    def tables(path, count, hosts, targets):
        topology = {"kind": "graph", "path": path, "hosts_per_switch": count}
        return {"topology": topology, "job": {"a": {"hosts": hosts, "targets": targets}}}

    usual = experiment(base=tables("edges", 2, [0, 1], [2, 3])).to_dict()
    rich = tables(Path("edges"), np.int64(2), range(2), np.arange(2, 4))
    assert repr(lanner.Experiment(rich).to_dict()) == repr(usual)
    assert experiment(rich, base=tables("edges", 3, 0, 1)).to_dict() == usual


def test_a_file_in_place_of_tables_is_sent_to_load():
    with pytest.raises(lanner.InputError, match=r"lanner\.load"):
        lanner.Experiment("x.toml")


@pytest.mark.parametrize(
    ("table", "key", "value", "kind"),
    [("job.a", "load", 0.5, "allreduce"), ("switch", "speedup", 3, "mediaworm")],
)
def test_a_new_kind_drops_the_keys_of_the_default_kind(table, key, value, kind):
    new = {f"{table}.kind": kind}
    changed = experiment({f"{table}.{key}": value}).with_settings(new)
    assert changed.to_dict() == experiment(new).to_dict()


def test_a_new_routing_drops_the_keys_of_the_topologys_own():
    tree = experiment({"topology": TREE, "routing.up": "random"})
    assert "up" not in tree.with_settings({"routing.kind": "ecmp"}).to_dict()["routing"]


def dotted_keys(table, prefix=""):
    for name, value in table.items():
        yield prefix + name
        if isinstance(value, dict):
            yield from dotted_keys(value, f"{prefix}{name}.")


JUNK = st.recursive(
    st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=6)
    | st.sampled_from(["1ns", "0B", "all"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=5,
)


@settings(max_examples=500)
@given(st.data(), JUNK)
def test_any_value_anywhere_is_taken_or_refused(data, value):
    base = experiment({"arbiter.kind": "vlarb", "switch.sl2vl": 0, "switch.port_sl2vl": []})
    key = data.draw(st.sampled_from(list(dotted_keys(base.to_dict()))))
    try:
        changed = base.with_settings({key: value})
    except lanner.InputError as error:
        assert "; " in str(error) or "must" in str(error)
    else:
        assert lanner.Experiment(changed.to_dict()).to_dict() == changed.to_dict()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_the_same_experiment(tmp_path, encoding):
    original = EXAMPLES / "incast.toml"
    saved = tmp_path / "my run.toml"
    saved.write_bytes(original.read_text().replace("\n", "\r\n").encode(encoding))
    assert lanner.load(saved).to_dict() == lanner.load(original).to_dict()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "missing.toml"], "missing.toml: cannot be read"),
        (["run", "broken.toml"], "line 2"),
        (["run", EXAMPLES / "incast.toml", "--set", "run.durration=1ms"], "incast.toml: run.durr"),
        (["run", EXAMPLES / "incast.toml", "--set", "seed"], "KEY=VALUE"),
        (["run", EXAMPLES / "incast.toml", "--ranks", "2"], "--engine sst"),
        (["run", EXAMPLES / "incast.toml", "--out", "broken.toml/x"], "another folder"),
        (["models", "dtabel"], '"dtable"'),
        (["collect", "nowhere"], "run the SST script"),
        (["rnu"], '"run"'),
    ],
)
def test_the_command_refuses_in_one_line_and_leaves_nothing(tmp_path, arguments, words):
    (tmp_path / "broken.toml").write_text("[run]\nduration = 1ms\n")
    done = command(*arguments)
    assert done.returncode == 2
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["broken.toml"]


def test_the_size_that_a_refusal_advises_is_enough_for_every_class():
    jobs = {name: {"class": name, "message": size} for name, size in (("s", "1KiB"), ("l", "4KiB"))}
    tables = {"classes": ["s", "l"], "job": jobs, "switch.buffer_sharing": "static"}
    with pytest.raises(lanner.InputError, match="raise it to 8192B"):
        lanner.run(experiment(tables | {"switch.input_buffer": "1KiB"}))
