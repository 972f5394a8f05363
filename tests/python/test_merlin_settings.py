"""What hr_router and linkcontrol take and count is honoured, refused or warned of."""

import re
from pathlib import Path

import pytest
from pytest import approx

import lanner
from helpers import ONE_SWITCH, simulated_ns, sst, warnings_of
from merlin_helpers import GROUPS, merlin, peers, shifted, statistic

pytestmark = pytest.mark.sst

MINIMAL = ["topoDragonFly", GROUPS | {"algorithm": "minimal"}]
ENDPOINTS = {key: ONE_SWITCH[key] for key in ("topology", "links")} | {"external": {"hosts": "0-3"}}
WORMS_AND_ENDPOINTS = ENDPOINTS | {"switch": {"kind": "mediaworm"}, "external": {"hosts": "0,1"}}
ONE_PACKET = shifted(4, 1, 1)


@pytest.mark.parametrize(
    ("raw", "packets"),
    [
        ({"link_bw:global": "0.5GB/s"}, 100),
        ({"input_latency:global": "900ns", "output_latency:host": "500ns"}, 1),
        ({"input_buf_size:global": "64B"}, 100),
    ],
    ids=str,
)
def test_a_group_of_ports_has_its_own_settings_as_in_hr_router(raw, packets):
    def finish(router, **more):
        network = {"topology": MINIMAL, "peers": shifted(16, 4, packets)}
        return peers(routers=[router], **network, **more)["last0"].max()

    assert finish("InfiniBandSwitch", raw=raw) == approx(finish("hr_router", raw=raw), rel=0.03)


@pytest.mark.parametrize("nic", ["stock", "lanner"])
def test_the_routers_vn_remap_gives_each_endpoint_its_class(nic):
    remap = [0, -1, -1, 0, 0, -1, -1, 0]
    merlin(
        router={"num_vns": 2, "vn_remap": remap, "vn_remap_shm": "map"},
        nic_kind=nic,
        peers={"0": {"target": 2, "packets": 3}, "1": {"target": 3, "packets": 5}},
        statistics=["packet_bytes"],
    )
    assert statistic("packet_bytes")["Count"].to_list() == [3, 5]


@pytest.mark.parametrize(
    "raw",
    [
        {"qos_settings": [75, -1]},
        {
            "portcontrol.output_arb": "merlin.arb.output.qos.multi",
            # The half that is left goes to both alike.
            "portcontrol.arbitration.qos_settings": [50, 0],
        },
        {
            "portcontrol.output_arb": "lanner.arbiter",
            "portcontrol.arbitration.kind": "dtable",
            "portcontrol.arbitration.table": "0:96,1:32",
        },
    ],
    ids=["template", "merlin", "installed"],
)
def test_hr_routers_output_arbiter_becomes_one_with_its_shares(raw):
    senders = {str(vn): {"target": 3, "packets": 1000, "nic": {"vn_remap": [vn]}} for vn in (0, 1)}
    merlin(
        router={"num_vns": 2, "xbar_bw": "16GB/s"},
        raw=raw,
        nic_kind="lanner",
        peers=senders | {"all": {"bytes": 256}, "3": {"vns": 2, "expected": 1000}},
        statistics=["packet_bytes"],
    )
    assert statistic("packet_bytes")["Count"].to_list() == approx([750, 250], abs=5)


def test_a_nic_may_leave_out_a_virtual_network():
    unused = shifted(4, 1, 2, vns=2, sending_vns=1, expected=2)
    seen = peers(nic_kind="lanner", nic={"vn_remap": [0, -1]}, peers=unused)
    assert seen["received"].to_list() == [2] * 4


def test_nid_map_name_numbers_the_endpoints_of_a_group():
    # In reverse, so that an endpoint's own number leads to the opposite one.
    nics = {node: {"raw_nic": {"logical_nid": 3 - node}} for node in range(4)}
    nics[0] |= {"target": 0, "packets": 1}
    seen = peers(nic_kind="lanner", nic={"nid_map_name": "reversed"}, peers=nics)
    assert seen["received"].to_list() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"raw": {"portcontrol.enable_congestion_management": True}}, "congestion_management: L"),
        ({"raw": {"portcontrol.output_arb": "my.arbiter"}}, "my.arbiter runs only in hr_router"),
        ({"raw": {"arbiter.table": "0:1"}}, "arbiter.table: the arbiter round_robin has no"),
        ({"raw": {"vn_remap": [0, 0, -1, 0]}}, "vn_remap: has no entry 0 for endpoint 2"),
        ({"router": {"xbar_bw": "0.2GB/s"}}, "xbar_bw: over link_bw is the crossbar's speedup"),
        ({"raw": {"classes": "a,a", "num_vns": 2}}, 'classes: "a" is listed twice'),
        ({"routers": ["MediaWormRouter"], "peers": shifted(4, 1, 1, bytes=0)}, "an empty packet"),
        (
            {"experiment": WORMS_AND_ENDPOINTS, "peers": shifted(2, 1, 1, bytes=0)},
            "sends an empty packet, and a worm needs a head flit",
        ),
        ({"nic_kind": "lanner", "nic": {"vn_remap": [-1]}}, "vn_remap: leaves out virtual network"),
        (
            {
                "routers": ["hr_router"],
                "nic_kind": "lanner",
                "options": ["--checkpoint-sim-period=10ns"],
            },
            "checkpoint: Lanner's elements",
        ),
        (
            # Merlin's mesh declares one VC for each virtual network, and uses two.
            {
                "topology": ["topoMesh", {"shape": "3x3", "width": "1x1", "local_ports": 1}],
                "router": {"num_vns": 2},
                "peers": shifted(9, 4, 1),
            },
            "topology: puts a packet of virtual network 0 on VC 1",
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_component_refuses_by_name(given, message):
    assert message in merlin(fails=True, **{"peers": ONE_PACKET, **given})


@pytest.mark.parametrize(
    ("given", "warning"),
    [
        ({"router": {"xbar_bw": "2GB/s"}}, "xbar_bw: is below link_bw"),
        (
            {
                "routers": ["MediaWormRouter"],
                "peers": shifted(4, 1, 3) | {"0": {"target": 1, "nic": {"link_bw": "1GB/s"}}},
            },
            "latencies are too low",
        ),
    ],
    ids=["crossbar", "worms"],
)
def test_rates_that_do_not_fit_together_get_a_warning(given, warning):
    assert warning in merlin(**{"peers": ONE_PACKET, **given})
    assert warning not in merlin(peers=ONE_PACKET, routers=given.get("routers", ["TiledSwitch"]))


@pytest.mark.parametrize("nic", ["stock", "lanner"])
def test_a_nic_that_is_slower_than_the_experiments_link_receives_at_its_own_rate(nic):
    senders = {str(node): {"target": 0, "packets": 100} for node in (1, 2, 3)}
    given = {"experiment": ENDPOINTS, "nic_kind": nic, "peers": senders | {"0": {"expected": 300}}}
    output = merlin(**given)
    assert "a NIC is slower than its host's link" in output
    # 300 packets of 64 B at 4 GB/s.
    assert simulated_ns(output) == approx(300 * 16, rel=0.03)
    assert "warning" not in merlin(**given, nic={"link_bw": "64GB/s"})


def test_each_key_without_effect_gets_one_warning():
    keys = ["xbar_arb", "link_bw.host", "link_bw:spine", "ecn_basis", "portcontrol.mtu", "flitsize"]
    nics = {"all": {"raw_nic": {"linkbw": "1GB/s"}}}
    output = merlin(topology=MINIMAL, raw=dict.fromkeys(keys, "1"), nic_kind="lanner", peers=nics)
    assert sorted(re.findall(r"warning: (\S+): has no effect", output)) == sorted([*keys, "linkbw"])


def test_inspectors_see_and_traces_follow_each_packet():
    output = merlin(
        router={"network_inspectors": "merlin.test_network_inspector"},
        nic_kind="lanner",
        peers={"0": {"target": 2, "packets": 1, "trace": True}, "1": {"target": 3, "packets": 4}},
        statistics=["--ALL--"],
    )
    assert statistic("test_count")["Sum"].to_list() == [0, 0, 1, 4]
    times = sorted(map(int, re.findall(r"TRACE\(0\): (\d+) ns", output)))
    # Queued and sent by one NIC, into and out of the switch, received and read at the other.
    assert times == [0, 2, 22, 64, 84, 84]


def test_merlins_statistics_have_its_names_and_units():
    def sums(router, nic):
        # The NIC's small buffer stalls the port to it, and that fills the crossbar's way.
        incast = {str(node): {"target": 3, "packets": 300} for node in (0, 1)}
        incast["3"] = {"expected": 600, "nic": {"input_buf_size": "128B"}}
        merlin(routers=[router], nic_kind=nic, peers=incast, statistics=["--ALL--"])
        names = ("send_bit_count", "send_packet_count", "output_port_stalls", "idle_time")
        latency = "packet_latency_ns" if nic == "lanner" else "packet_latency"
        return {
            (name.removesuffix("_ns"), row.ComponentName, str(row.StatisticSubId)): row.Sum
            for name in (*names, "xbar_stalls", "width_adj_count", latency)
            for row in statistic(name).itertuples()
        }

    ours, stock = sums("InfiniBandSwitch", "lanner"), sums("hr_router", "stock")
    assert ours.keys() == stock.keys()
    for key, value in stock.items():
        # linkcontrol ends its idle time at the first arrival.
        if key[:2] != ("idle_time", "peer3:nic"):
            slack = 10**5 if key[0] == "idle_time" else 0
            assert ours[key] == approx(value, rel=0.1, abs=slack), key


def test_packets_left_unread_in_init_do_not_come_back_in_complete():
    seen = peers(nic_kind="lanner", peers=shifted(4, 1, 1, untimed=True, read_in_init=False))
    assert seen["untimed"].to_list() == [3] * 4


def test_a_regions_statistics_come_as_it_runs():
    experiment = ONE_SWITCH | {"external": {"hosts": "0,1"}, "run": {}}
    how = {"statistics": ["job_bytes", "job_latency"], "rate": "2us"}
    merlin(experiment=experiment, peers=shifted(2, 1, 600), **how)
    job = lanner.collect("out").jobs.loc["a"]
    for name, column, total in (
        ("job_bytes", "Sum", "bytes"),
        ("job_latency", "Count", "messages"),
    ):
        so_far = statistic(name)[column].to_list()
        assert so_far[:4] == approx([so_far[3] * part / 4 for part in (1, 2, 3, 4)], rel=0.05)
        assert 0 < so_far[3] < so_far[-1] == job[total]


@pytest.mark.parametrize("run", [{}, {"duration": "50us"}], ids=["finite", "timed"])
def test_stop_at_is_a_warning_and_not_a_stall(run):
    experiment = ONE_SWITCH | {"run": run, "job": {"a": {"message": "64B", "messages": 10**5}}}
    Path("script.py").write_text(f"import lanner\nlanner.build_in_sst({experiment}, 'out')")
    sst("script.py", options=["--stop-at=3us"])
    result = lanner.collect("out")
    assert result.status == "ok"
    assert "SST stopped the run at 3 us" in result.summary["warnings"][0]


def test_an_arbiter_behind_hr_routers_slow_crossbar_gets_a_warning():
    for rate, warnings in (("4GB/s", 1), ("8GB/s", 0)):
        router = {"num_vns": 2, "arbiter": {"kind": "strict_priority"}, "xbar_bw": rate}
        output = merlin(routers=["hr_router"], router=router, peers=shifted(4, 1, 1))
        assert output.count("has no say in hr_router") == warnings


def test_classes_in_another_order_at_the_nics_get_a_warning():
    router = {"num_vns": 2, "classes": ["a", "b"]}
    for classes, warnings in (("ba", 1), ("ab", 0)):
        output = merlin(
            router=router, nic_kind="lanner", nic={"classes": [*classes]}, peers=shifted(4, 1, 1)
        )
        assert output.count("list the classes in one order") == warnings


@pytest.mark.parametrize(("deliver_at", "warns"), [("head", True), ("tail", False)])
def test_worms_that_share_a_link_end_no_sooner_than_it_allows(deliver_at, warns):
    senders = {str(n): {"target": 0, "packets": 1, "sending_vns": 2} for n in (1, 2)}
    output = merlin(
        routers=["hr_router"],
        router={"num_vns": 2},
        swap={"router": "mediaworm", "settings": {"switch.deliver_at": deliver_at}, "out": "out"},
        peers=senders | {"all": {"vns": 2, "bytes": 2048}, "0": {"expected": 4}},
    )
    assert ("latencies are too low" in output) == warns
    if not warns:
        # Four packets of 2 KiB take 2048 ns at 4 GB/s, and the links and the router 80 ns.
        assert simulated_ns(output) == approx(2128, abs=20)
        worst = max(
            each["latency_ns"]["max"] for each in lanner.collect("out").summary["jobs"].values()
        )
        assert 1500 < worst <= simulated_ns(output)


def test_a_lone_worm_gets_no_warning_of_its_tail():
    assert "too low" not in merlin(routers=["MediaWormRouter"], peers=shifted(4, 1, 20))


def test_endpoints_on_an_experiments_wormhole_routers_are_told_what_they_miss():
    output = merlin(experiment=WORMS_AND_ENDPOINTS, peers=shifted(2, 1, 1))
    assert "each packet with its head flit" in output


@pytest.mark.parametrize(
    ("given", "warning"),
    [
        ({"router": {"flit_size": "66b"}}, "flit_size: counts as 8B"),
        (
            {"routers": ["MediaWormRouter"], "router": {"num_vns": 2, "qos_settings": [20, 80]}},
            "may miss its shares: a multiplexed crossbar",
        ),
        (
            {
                "routers": ["OmniPathSwitch"],
                "router": {"num_vns": 2, "qos_settings": [20, 80], "xbar_bw": "4GB/s"},
            },
            "may miss its shares: on some paths",
        ),
        (
            {"topology": MINIMAL, "raw": {"link_bw:global": "1GB/s", "switch.link_bw": "4GB/s"}},
            "link_bw:global: has no effect; the swap's setting replaces it",
        ),
    ],
    ids=["flit", "worms", "omnipath", "group"],
)
def test_a_setting_that_is_not_kept_as_it_is_gets_a_warning(given, warning):
    assert warning in merlin(peers=ONE_PACKET, **given)


def test_a_wormhole_routers_buffers_follow_either_name():
    def finish(raw):
        topology = ["topoDragonFly", MINIMAL[1] | {"link_latency": "200ns"}]
        given = {"routers": ["MediaWormRouter"], "topology": topology, "raw": raw}
        return simulated_ns(merlin(peers=shifted(16, 4, 50), **given))

    # Minimal routing has two VCs.
    assert finish({"switch.input_buffer": "8KiB"}) == approx(finish({}), rel=0.01)


def test_a_coarse_timebase_leaves_a_nic_its_rate():
    fast = {"link_bw": "50GB/s"}
    given = {"router": fast | {"xbar_bw": "100GB/s"}, "nic": fast, "nic_kind": "lanner"}
    output = merlin(options=["--timebase=1ns"], peers=shifted(4, 1, 2000), **given)
    # 2000 packets of 64 B, and 80 ns on the way.
    assert simulated_ns(output) == approx(2000 * 64 / 50 + 80, rel=0.02)


def test_virtual_networks_of_one_class_all_hear_of_room():
    given = {"nic_kind": "lanner", "nic": {"traffic_class": 1}, "router": {"num_vns": 2}}
    seen = peers(peers=shifted(4, 1, 200, vns=2, bytes=512), **given)
    assert seen["received"].to_list() == [400] * 4


def test_a_map_that_hr_router_would_ignore_gets_a_warning():
    output = merlin(router={"vn_remap": [0] * 4}, peers=ONE_PACKET)
    assert "hr_router ignores it without vn_remap_shm" in output


@pytest.mark.parametrize(
    ("read", "stop", "status", "is_cut"),
    [
        (True, "", "ok", False),
        (True, "2us", "ok", True),
        (False, "", "stalled", False),
        (False, "3ms", "stalled", False),
    ],
)
def test_an_experiment_says_what_became_of_its_endpoints_packets(read, stop, status, is_cut):
    options = [f"--stop-at={stop}"] if stop else []
    # Unread packets must overfill nic.input_buffer.
    senders = shifted(4, 1, 500, read=read, bytes=64 if read else 1024)
    merlin(experiment=ENDPOINTS, peers=senders, options=options)
    summary = lanner.collect("out").summary
    assert summary["status"] == status
    assert any("endpoints on the way" in each for each in summary["warnings"]) == is_cut


@pytest.mark.parametrize(("vns", "warns"), [(1, False), (2, True)])
def test_an_endpoint_with_several_classes_is_told_that_it_arbitrates_itself(vns, warns):
    tables = ENDPOINTS | {"classes": ["a", "b"], "arbiter": {"kind": "strict_priority"}}
    output = merlin(experiment=tables, nic_kind="lanner", peers=shifted(4, 1, 1, vns=vns))
    assert ("its own NIC chooses" in output) == warns


def test_an_endpoint_that_reads_nothing_is_named_although_others_go_on():
    busy = {"2": {"packets": 300, "target": 3, "bytes": 1024}, "3": {"expected": 300}}
    stuck = {"all": {"packets": 0}, "0": {"packets": 2, "target": 1}, "1": {"read": False}}
    job = {"a": {"hosts": "4-7", "load": 0.01}}
    tables = ENDPOINTS | {"run": {"stall_timeout": "10us"}, "job": job}
    assert "endpoint 1 has read none" in merlin(experiment=tables, peers=stuck | busy)
    assert "endpoint 1 read none" in warnings_of(lanner.collect("out"))
    assert "read none" not in merlin(experiment=tables, peers=busy | {"all": {"packets": 0}})


@pytest.mark.parametrize("read", [True, False])
@pytest.mark.parametrize(
    "network", [{"experiment": ENDPOINTS}, {"routers": ["hr_router"], "swap": {"out": "out"}}]
)
def test_a_run_that_no_component_ends_gets_a_warning(network, read):
    merlin(peers=shifted(4, 1, 2, read=read), **network)
    assert ("want of events" in warnings_of(lanner.collect("out"))) != read


@pytest.mark.parametrize("timebase", ["1ns", "2ns"])
def test_a_coarse_timebase_leaves_the_swap_its_latencies(timebase):
    def latency(*options):
        given = {"routers": ["hr_router"], "swap": {"out": "out"}, "nic_kind": "lanner"}
        merlin(options=options, peers=shifted(4, 1, 200, bytes=512), **given)
        return lanner.collect("out").classes.at["vn0", "latency_mean_ns"]

    assert latency(f"--timebase={timebase}") == approx(latency(), rel=0.03)


def last_arrival(packets, size, target=1, **given):
    sender = {"target": target, "packets": packets, "bytes": size}
    seen = peers(peers={"0": sender, str(target): {"expected": packets}}, **given)
    return seen.at[target, "last0"]


def test_a_long_cable_gets_no_loan_of_credit():
    given = {"topology": ["topoSingle", {"num_ports": 2, "link_latency": "100us"}]}
    given["nic"] = {"input_buf_size": "1MiB"}
    merlins = last_arrival(4, 2048, routers=["hr_router"], **given)
    assert last_arrival(4, 2048, **given) == approx(merlins, rel=0.001)


def test_an_oversize_packet_is_found_behind_a_very_long_cable():
    topology = ["topoSingle", {"num_ports": 2, "link_latency": "10ms"}]
    senders = {"0": {"target": 1, "packets": 1, "bytes": 8192}, "1": {"expected": 1}}
    output = merlin(topology=topology, nic={"output_buf_size": "16KiB"}, peers=senders, fails=True)
    assert "cannot hold a 8192B packet" in output


def test_the_swap_counts_the_flits_of_worms_that_a_stop_cuts_off():
    settings = {"switch.vcs": 4, "switch.deliver_at": "tail"}
    senders = {str(n): {"target": 0, "packets": 1, "bytes": 2048} for n in (1, 2, 3)}
    swap = {"out": "out", "router": "mediaworm", "settings": settings}
    given = {"peers": senders | {"0": {"expected": 3}}, "options": ["--stop-at=1us"]}
    merlin(routers=["hr_router"], swap=swap, **given)
    assert lanner.collect("out").ports.query("peer == 'host 0'")["utilisation"].item() > 0.9


def test_the_nic_rounds_its_input_buffer_as_linkcontrol_does():
    given = {"router": {"flit_size": "64B"}, "nic": {"input_buf_size": "1kB"}}
    given["topology"] = ["topoSingle", {"num_ports": 2, "link_latency": "500ns"}]
    stock, own = (last_arrival(100, 512, nic_kind=kind, **given) for kind in ("stock", "lanner"))
    assert own == approx(stock, rel=0.01)


def test_a_wormhole_routers_cycles_come_out_of_both_latencies():
    router = {"flit_size": "64B", "xbar_bw": "4GB/s", "output_latency": "80ns"}
    merlins, own = (
        last_arrival(1, 2048, routers=[kind], router=router)
        for kind in ("hr_router", "MediaWormRouter")
    )
    assert own == approx(merlins, abs=16)
    short = merlin(routers=["MediaWormRouter"], router={"flit_size": "64B"}, peers={})
    assert "five cycles take 24000ps longer" in short


def test_a_tail_is_waited_for_once():
    given = {"routers": ["MediaWormRouter"], "router": {"deliver_at": "tail"}, "nic_kind": "lanner"}
    head, tail = (last_arrival(1, 2048, nic={"deliver_at": at}, **given) for at in ("head", "tail"))
    assert head == tail


def test_the_swap_finds_a_packets_two_links_equally_busy():
    last_arrival(1, 2048, routers=["hr_router"], swap={"out": "out"})
    into, out_of = lanner.collect("out").ports.query("bytes > 0")["utilisation"]
    assert into == out_of


def test_a_second_arbiter_in_hr_router_keeps_nothing_of_the_first():
    plain, weighted = {"kind": "scfq"}, {"kind": "scfq", "weight": [4, 1]}
    senders = {str(n): {"target": 0, "packets": 20} for n in (1, 2)}
    given = {"peers": senders | {"all": {"vns": 2, "bytes": 512}, "0": {"expected": 80}}}
    alone, second, first = (
        peers(routers=["hr_router"], router={"num_vns": 2, "arbiter": each}, **given)["last0"][0]
        for each in (plain, [weighted, plain], weighted)
    )
    assert alone == second != first


def test_an_experiments_topology_refuses_settings_for_merlins_router():
    output = merlin(experiment=ENDPOINTS, router={"link_bw": "1GB/s"}, peers={}, fails=True)
    assert "choose them in its [switch] table" in output
