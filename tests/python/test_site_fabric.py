"""Fabrics from files, their routing, and the check for credit loops."""

import json
import random
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lanner
from helpers import CASE_FILES, EXAMPLES, SHARED, SITE, as_pasted, command, experiment, run_shuffled

DUMP = SITE / "fabric.ibnetdiscover"
LAYOUTS = ("ibnetdiscover", "ports", "net", "iblinkinfo", "iblinkinfo-l")
CASES = CASE_FILES / "site"
DATA = SHARED / "data" / "topology"


def on(path, settings=None):
    return experiment({"topology": {"kind": "file", "path": str(path)}} | (settings or {}))


def written(text):
    Path("fabric").write_text(text, encoding="utf-8")
    return Path("fabric").absolute()


def net(switches, cables):
    """An ibsim file with a host on each switch."""
    ports = [[f'"h{n}"[1]'] for n in range(switches)]
    for one, other in cables:
        here, there = len(ports[one]) + 1, len(ports[other]) + 1
        ports[one].append(f'"s{other}"[{there}]')
        ports[other].append(f'"s{one}"[{here}]')
    lines = []
    for n, peers in enumerate(ports):
        lines += [f'Switch 36 "s{n}"', *(f"[{p}] {peer}" for p, peer in enumerate(peers, 1))]
        lines += [f'Hca 1 "h{n}"', f'[1] "s{n}"[1]']
    return written("\n".join(lines))


def ring(size=5):
    return net(size, [(n, (n + 1) % size) for n in range(size)])


def port_use(described):
    return lanner.run(described).ports["utilisation"].to_list()


def test_all_layouts_give_one_fabric():
    slow = {"links.bandwidth": "8Gb/s", "job.a.load": 0.5}
    names = LAYOUTS
    results = [lanner.run(on(SITE / f"fabric.{name}", slow)) for name in names]
    assert len({each.summary["fingerprint"] for each in results}) == 1
    for result in results:
        assert result.summary["topology"] == {"hosts": 5, "switches": 2, "adapters": 4}
        assert "host 4 (dog port 2)" in set(result.ports["node"])


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_pasted_dump_is_the_clean_one(name):
    clean = on(SITE / f"fabric.{name}")._setup.topology.fabric
    for path in as_pasted(SITE / f"fabric.{name}"):
        pasted = on(path)._setup.topology.fabric
        assert (pasted.hosts, pasted.links) == (clean.hosts, clean.links)
        assert pasted.bandwidths == clean.bandwidths


@pytest.mark.parametrize(
    ("link", "gbps"),
    [("1xSDR", 2), ("4xQDR", 32), ("4xFDR", 54.55), ("2xHDR", 100), ("4xXDR", 800)],
)
def test_width_and_speed_set_the_rate(link, gbps):
    flow = {"hosts": "ant", "pattern": "fixed", "targets": "cat", "arrivals": "constant"}
    path = written(DUMP.read_text().replace("4xSDR", link))
    job = lanner.run(on(path, {"job.a": flow | {"load": 1.0, "message": "64B"}})).jobs.loc["a"]
    assert job["accepted_gbps"] == pytest.approx(gbps, rel=0.01)
    assert job["accepted"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("options", "gbps"),
    [
        ("w=1", 2),
        ("w=2", 8),
        ("w=4", 16),
        ("w=12", 24),
        ("w=16", 4),
        ("w=3 s=7", 32),
        ("s=4 e=3", 100),
        ("e=4", 200),
    ],
)
def test_ibsims_options_are_masks(options, gbps):
    """These are the rates at which ibsim 0.10 brought such links up."""
    text = f'Switch 8 "s"\n[1] "h"[1] {options}\n\nHca 1 "h"\n[1] "s"[1] {options}\n'
    assert lanner.fabric_info(written(text)).hosts["gbps"].to_list() == [gbps]


@pytest.mark.parametrize(
    ("rate", "gbps"), [("10.0 Gbps", 32), ("10.0 Gbps (FDR10)", 40), ("53.125 Gbps", 200)]
)
def test_iblinkinfos_signalling_rates_become_data_rates(rate, gbps):
    text = (SITE / "fabric.iblinkinfo").read_text().replace("2.5 Gbps", rate)
    assert set(lanner.fabric_info(written(text)).cables["gbps"]) == {gbps}


def test_iblinkinfo_of_the_switches_alone_gives_their_hosts():
    part, whole = map(lanner.fabric_info, (SITE / "fabric.iblinkinfo-switches", DUMP))
    assert part.cables.equals(whole.cables)
    assert part.hosts[["switch", "port"]].equals(whole.hosts[["switch", "port"]])
    assert "lists switches only" in part.warnings[0]
    one_switch = (SITE / "fabric.iblinkinfo-switches").read_text().rpartition("Switch:")[0]
    with pytest.raises(lanner.InputError, match='the switch "left" is missing'):
        lanner.fabric_info(written(one_switch))


def test_a_fabric_is_listed_by_its_names():
    listed = json.loads(command("explain", "--fabric", DUMP, "--json").stdout)
    assert listed["hosts"][4] == {
        "host": 4,
        "name": "dog port 2",
        "switch": "right",
        "port": 3,
        "gbps": 8,
    }
    assert [(each["name"], each["hosts"]) for each in listed["switches"]] == [
        ("left", 2),
        ("right", 3),
    ]
    assert len(listed["cables"]) == 2
    assert "store02" in command("explain", "--fabric", EXAMPLES / "site" / "cluster.toml").stdout


def test_what_a_dump_leaves_out_is_warned_of():
    assert "12 of 16 links have no speed" in on(CASES / "cut72.ibnetdiscover")._warnings[0]
    assert "an LMC of 2" in on(written(DUMP.read_text().replace("lmc 0", "lmc 2")))._warnings[-1]
    assert (
        lanner.fabric_info(DUMP).warnings == lanner.fabric_info(SITE / "fabric.net").warnings == []
    )


def test_a_deadlock_names_switches_as_the_file_does():
    diagnosis = lanner.run(CASES / "torus.toml").summary["diagnosis"]
    assert len(diagnosis) > 4
    assert all("(sw" in line for line in diagnosis[1:])


def test_a_long_credit_loop_is_refused_briefly_and_with_the_mend_first():
    with pytest.raises(lanner.InputError, match=r'^routing\.kind: choose "up_down"') as refusal:
        lanner.run(on(ring(61)))
    assert str(refusal.value).splitlines()[13:] == ["  and 49 more"]


@pytest.mark.parametrize("dump", [DUMP, SITE / "fabric.iblinkinfo"])
@pytest.mark.parametrize("width", [48, 56, 64])
def test_a_wrapped_dump_is_refused(dump, width):
    lines = (textwrap.fill(line, width) for line in dump.read_text().splitlines())
    with pytest.raises(lanner.InputError, match=r"line \d+: .* wrapped"):
        on(written("\n".join(lines)))


@pytest.mark.parametrize("dump", [DUMP, SITE / "fabric.iblinkinfo"])
def test_a_cut_off_dump_is_refused_or_is_whole(dump):
    text = dump.read_text()
    whole = on(dump)._setup.topology.fabric
    for length in range(0, len(text), 7):
        # iblinkinfo does not say how many ports a switch has, so whole lines may look complete.
        if dump != DUMP and text[:length].rstrip().endswith(")"):
            continue
        try:
            cut = on(written(text[:length]))._setup.topology.fabric
        except lanner.InputError as error:
            assert "line " in str(error) or "no node" in str(error) or "no host" in str(error)
        else:
            assert (cut.links, cut.bandwidths) == (whole.links, whole.bandwidths)


@pytest.mark.parametrize(
    ("hosts", "numbers"),
    [
        ("node03", [2]),
        ("node[09-10,01]", [8, 9, 0]),
        ("store*,0-1", [10, 11, 0, 1]),
        (["node02 HCA-1", 5], [1, 5]),
    ],
)
def test_hosts_are_picked_by_name(hosts, numbers):
    described = lanner.load(EXAMPLES / "site" / "cluster.toml")
    assert described._setup.scope.host_list("hosts", hosts) == numbers


def test_names_stay_text():
    name = "=1+1 <b>n\u0153ud</b>"
    path = written(DUMP.read_text().replace('"ant"', f'"{name}"'))
    lanner.run(on(path, {"job.a.hosts": [name, "bee"]}), out="out")
    assert f"host 0 ({name})" in set(lanner.read_result("out").ports["node"])
    assert "<b>n" not in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"job.a.hosts": "ants"}, 'no host is named "ants"; did you mean "ant"'),
        ({"topology.failed_switches": "lefty"}, 'did you mean "left"'),
        ({"topology.failed_links": ["left[7]"]}, r'"left\[7\]" names no cable'),
        ({"topology.failed_links": ["left[4]", "right[5]"]}, 'in pieces.*"ant" to "cat"'),
        ({"topology.path": "~nobody-here/absent"}, "topology.path: .*absent: cannot be read"),
        ({"routing": {"kind": "tables", "path": str(DUMP)}}, "no table for a switch"),
        (
            {
                "routing": {"kind": "tables", "path": str(SITE / "fabric.fts")},
                "topology.failed_links": ["left[4]"],
            },
            'switch "right" sends packets for "ant" by port 4',
        ),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(lanner.InputError, match=message):
        on(DUMP, settings)


def test_experiments_share_a_fabric_until_its_file_changes():
    def fabric(described):
        return described._setup.topology.fabric

    first = on(net(3, [(0, 1), (1, 2)]))
    assert fabric(first.with_settings({"seed": 2})) is fabric(first)
    net(3, [(0, 1), (0, 2)])
    assert [len(fabric(each).links[0]) for each in (first, first.with_settings({}))] == [1, 2]


def test_traffic_avoids_what_has_failed():
    ports = lanner.run(on(DUMP, {"topology.failed_links": "right[4]"})).ports
    assert set(ports[ports["link"] == "local"]["port"]) == {5}
    result = lanner.run(on(DUMP, {"topology.failed_switches": ["left"]}))
    left = {"hosts": 3, "switches": 1, "adapters": 2}
    assert result.summary["topology"] == left | {"failed_switches": 1, "failed_links": 0}
    assert any("left out" in warning for warning in result.summary["warnings"])


@pytest.mark.parametrize("name", ["fabric.fts", "opensm-lfts.dump"])
def test_min_hop_gives_the_tables_that_opensm_did(name):
    computed = port_use(on(DUMP))
    for path in as_pasted(SITE / name):
        assert port_use(on(DUMP, {"routing": {"kind": "tables", "path": str(path)}})) == computed


@pytest.mark.parametrize("kind", ["min_hop", "up_down", "ftree"])
def test_both_spines_get_half_of_the_hosts(kind):
    cluster = EXAMPLES / "site" / "cluster.ibnetdiscover"
    settings = {
        "routing.kind": kind,
        "job.a.load": 0.2,
        "job.a.hosts": "0-5",
        "job.a.targets": "6-11",
    }
    ports = lanner.run(on(cluster, settings)).ports
    uplinks = ports[ports["node"].str.startswith("switch 0 ") & (ports["link"] == "local")]
    one, other = uplinks["utilisation"]
    assert one == pytest.approx(other, rel=0.1)


@pytest.mark.parametrize(
    ("engine", "given", "kind"),
    [
        ("ftree", {}, "ftree"),
        ("updn", {}, "up_down"),
        ("updn", {"credit_loops": "warn"}, "min_hop"),
        ("ftree", {"kind": "ecmp"}, "ecmp"),
        ("lash", {}, "min_hop"),
    ],
)
def test_the_routing_engine_of_opensm_is_followed(engine, given, kind):
    Path("opensm.conf").write_text(f"qos TRUE\nrouting_engine {engine}\n")
    tree = EXAMPLES / "site" / "cluster.ibnetdiscover"
    described = on(tree, {"arbiter": {"opensm": "opensm.conf"}, "routing": given})
    assert described.to_dict()["routing"]["kind"] == kind
    is_followed = not given and engine != "lash"
    assert any("is not followed" in each for each in described._warnings) != is_followed


def test_cables_can_be_named_global():
    cluster = EXAMPLES / "site" / "cluster.ibnetdiscover"
    ports = lanner.run(on(cluster, {"topology.global_links": "leaf1 to spine*"})).ports
    assert ports["link"].value_counts()[["local", "global"]].to_list() == [4, 4]


def test_failures_and_global_links_name_switches_alike():
    def topology(**keys):
        settings = {f"topology.{key}": value for key, value in keys.items()}
        return on(EXAMPLES / "site" / "cluster.ibnetdiscover", settings)._setup.topology

    spine2 = "0x200003"
    assert topology(failed_switches=spine2).switch_names == ["leaf1", "leaf2", "spine1"]
    assert [each[2] for each in topology(global_links=spine2).cables() if each[4] == 2] == [3, 3]
    assert topology(global_links=spine2, failed_switches=spine2).link_kinds == ["host", "local"]
    cut = topology(failed_links=["leaf*[1]", f"leaf* to {spine2}"])
    assert (cut.hosts, len(list(cut.cables())), cut.counts()["failed_links"]) == (10, 2, 4)


def test_a_credit_loop_is_named_and_does_deadlock():
    with pytest.raises(lanner.InputError, match="credit loop") as refusal:
        lanner.run(on(ring()))
    assert [str(refusal.value).count(f'"s{n}" port') for n in range(5)] == [2] * 5
    assert str(refusal.value).count("lane 0") == 5
    flood = {"job.a.load": 1.0, "switch.input_buffer": "128B", "switch.output_buffer": "64B"}
    result = lanner.run(on(ring(11), flood | {"routing.credit_loops": "warn"}))
    assert result.status == "deadlock"
    assert "credit loop" in result.summary["warnings"][0]
    assert lanner.run(on(ring(11), flood | {"routing.kind": "up_down"})).status == "saturated"


def test_a_credit_loop_is_refused_as_the_experiment_is_made():
    safe = on(ring(), {"routing.kind": "up_down"})
    path = safe.to_dict()["topology"]["path"]
    tables = {"topology": {"kind": "file", "path": path}, "routing": {"kind": "min_hop"}}
    Path("loop.toml").write_text(
        f'topology = {{kind = "file", path = "{path}"}}\nrouting.kind = "min_hop"\n'
        'run.duration = "1us"\njob.a.load = 0.1'
    )
    for make in (
        lambda: lanner.Experiment(safe.to_dict() | tables),
        lambda: safe.with_settings(tables),
        lambda: lanner.load("loop.toml"),
        lambda: lanner.run("loop.toml"),
    ):
        with pytest.raises(lanner.InputError, match="credit loop"):
            make()
    assert len(lanner.fabric_info("loop.toml").switches) == 5


def test_a_change_of_lane_breaks_a_credit_loop():
    with pytest.raises(lanner.InputError, match="lane 1"):
        lanner.run(on(ring(), {"switch.port_sl2vl": [{"sl2vl": [1]}]}))
    dateline = [{"switches": 0, "inputs": "2-3", "sl2vl": [1]}]
    assert lanner.run(on(ring(), {"switch.port_sl2vl": dateline})).status == "ok"


@given(st.integers(2, 12), st.integers(0, 12), st.integers(0, 2**32))
def test_up_down_reaches_every_host_with_the_least_buffers(switches, extra, seed):
    draw = random.Random(seed)
    cables = [(n, draw.randrange(n)) for n in range(1, switches)]
    cables += [draw.sample(range(switches), 2) for _ in range(extra)]
    routing = {"kind": "up_down", "root": f"s{draw.randrange(switches)}"}
    buffers = {"switch.input_buffer": "64B", "switch.output_buffer": "64B", "job.a.load": 1.0}
    settings = {"routing": routing, "run": {}, "job.a.messages": 20}
    described = on(net(switches, cables), settings | buffers)
    assert run_shuffled(described).jobs.loc["a", "messages"] == 20 * switches


@pytest.mark.sst
def test_both_engines_agree():
    described = lanner.load(EXAMPLES / "site" / "cluster.toml")
    split = lanner.run(described, engine="sst", ranks=2)
    assert split.summary["fingerprint"] == lanner.run(described).summary["fingerprint"]


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "switches", "adapters", "hosts"),
    [
        ("loginoff-qdr-fdr.ibnetdiscover", 8, 144, 145),
        ("topograph-ndr.ibnetdiscover", 40, 542, 542),
        ("manpage-chassis.ibnetdiscover", 2, 4, 5),
        ("ibsim-net.2sw2path4hca", 2, 4, 4),
    ],
)
def test_real_fabrics(name, switches, adapters, hosts):
    summary = lanner.run(on(DATA / name, {"run.duration": "2us"})).summary
    assert summary["topology"] == {"hosts": hosts, "switches": switches, "adapters": adapters}
    assert summary["packets"]["delivered"] > 0


@pytest.mark.shared
def test_a_partial_listing_names_its_loose_cable():
    with pytest.raises(lanner.InputError, match=r"line 6: .* has one end"):
        on(DATA / "ports-format.ibnetdiscover-p")


@pytest.mark.shared
def test_strict_priority_on_a_real_cluster():
    gbps = lanner.run(SHARED / "experiments" / "site.toml").jobs["accepted_gbps"]
    assert gbps["first"] == pytest.approx(32 * 4096 / 4128, rel=0.003)
    assert gbps["second"] == 0


def test_a_link_that_is_not_active_is_warned_of():
    text = (SITE / "fabric.iblinkinfo").read_text()
    cable = 'Active/  LinkUp)==>       1    4[  ] "left"'
    found = lanner.fabric_info(written(text.replace(cable, cable.replace("Active", "Initialize"))))
    assert 'not Active counts as working, at 1 port such as "right[4]"' in found.warnings[0]


def test_tables_find_hosts_by_lid_where_the_dump_has_no_guids_for_them():
    routing = {"routing": {"kind": "tables", "path": str(SITE / "fabric.fts")}}
    whole, switches = (on(SITE / f"fabric.iblinkinfo{form}", routing) for form in ("", "-switches"))
    assert lanner.run(switches).fingerprint == lanner.run(whole).fingerprint


def test_a_host_whose_cable_has_failed_is_not_taken_for_a_typing_error():
    with pytest.raises(lanner.InputError, match='"node01" has no working cable'):
        lanner.load(EXAMPLES / "site" / "cluster.toml", {"topology.failed_links": "leaf1[1]"})


def test_the_lid_that_dump_fts_omits_is_explained():
    lines = (SITE / "fabric.fts").read_text().splitlines()
    Path("fts").write_text("\n".join(line for line in lines if "'cat'" not in line))
    tables = {"routing": {"kind": "tables", "path": str(Path("fts").absolute())}}
    with pytest.raises(lanner.InputError, match="omits the highest LID"):
        on(written(DUMP.read_text().replace("lid 5 ", "lid 64 ")), tables)


def test_a_pattern_that_names_a_machine_does_not_reach_into_adapters_names():
    def hosts(pattern):
        described = on(EXAMPLES / "site" / "cluster.ibnetdiscover", {"job.a.hosts": pattern})
        names = described._setup.topology.host_names
        return [names[host] for host in described._setup.jobs[0].hosts]

    assert hosts("store*1") == ["store01 HCA-1"]
    assert hosts("store*HCA-1") == hosts("store*") == ["store01 HCA-1", "store02 HCA-1"]


def test_a_router_in_iblinkinfos_blocks_is_no_host():
    link = "==( 4X 25.78125 Gbps Active/  LinkUp)==>"
    heads = {2: "CA: one:", 3: "CA: two:", 4: "Router: gateway:"}
    lines = ["Switch: 0x0000000000200000 leaf:"]
    lines += [f'1 {lid}[  ] {link} {lid} 1[  ] "x" ( )' for lid in heads]
    for lid, head in heads.items():
        lines += [head, f'0x{lid << 8:016x} {lid} 1[  ] {link} 1 {lid}[  ] "leaf" ( )']
    assert [*on(written("\n".join(lines)))._setup.topology.host_names] == ["one", "two"]


@pytest.mark.parametrize("line", ["width=2", 'do Unlink "sw"[1]'])
def test_a_directive_of_ibsim_gets_a_warning(line):
    text = (SITE / "ring.net").read_text()
    described = on(written(f"{text}\n{line}\n"), {"routing.kind": "up_down"})
    assert any("is left out" in each for each in described._warnings)
