"""Small experiments whose deliveries are pinned to the picosecond.

A commit that changes a fingerprint says which wrong result it corrects.
"""

import pytest

import lanner
from helpers import DRAGONFLY, DRAGONFLY_PLUS, EXAMPLES, ROOT, SITE, TREE, experiment
from lanner._config.catalogue import kinds

BASE = {
    "classes": ["p", "q"],
    "run": {"warmup": "1us", "duration": "6us"},
    "topology": {"kind": "single_switch", "hosts": 8},
    "links": {"bandwidth": "200Gb/s", "latency": "10ns"},
    "nic": {"mtu": "512B"},
    "job": {
        "a": {"class": "p", "message": "128B", "load": 0.35},
        "b": {"class": "q", "message": "1KiB", "load": 0.45},
    },
}
CROWDED = {"job.a.pattern": "incast", "job.b.pattern": "incast", "job.a.load": 0.1}
SMALL_BUFFERS = {"switch.input_buffer": "4KiB", "switch.output_buffer": "4KiB"}
GROUPS = {"topology": DRAGONFLY, "links.global.latency": "50ns", "job.b.pattern": "adversarial"}
QUEUES = {"transit_queue": "12kB", "injection_queue": "12kB", "sample_tick": "1ns"}
ETHERNET = {"switch": {"kind": "ethernet", "latency": "20ns", **QUEUES}}
TILED = {"switch": {"kind": "tiled", "input_buffer": "40kB", "output_buffer": "40kB"}}
VIDEO = {"kind": "video", "frame": "300B", "frame_deviation": "90B", "frame_interval": "700ns"}
HOST_COSTS = {
    "host": {"send_overhead": "30ns", "delay": "200ns", "gap": "40ns", "control_first": True}
}
RING = {"kind": "file", "path": str(SITE / "ring.net")}
CLUSTER = {"kind": "file", "path": str(EXAMPLES / "site" / "cluster.ibnetdiscover")}
CLOS = {"kind": "clos", "down": [3, 4], "up": [3]}
SQUARE = {"kind": "graph", "edges": [[0, 1], [1, 2, "30ns"], [2, 3], [3, 0, "100Gb/s"]]}


def arbiter(kind, **table):
    return CROWDED | {"arbiter": {"kind": kind, **table}}


def grid(kind, **table):
    return {"topology": {"kind": kind, "shape": [3, 3], **table}}


def program(kind, **table):
    return {"run": {}, "topology": TREE, "job.a": {"kind": kind, **table}, "job.b.load": 0.2}


CASES = {
    "round_robin": ("0fd247d68e2406ab", arbiter("round_robin")),
    "strict_priority": ("cf4ddd5ca62051fb", arbiter("strict_priority")),
    "vlarb": ("07da60571147ad61", arbiter("vlarb", high="0:4", low="1:16", high_limit=1)),
    "opensm": (
        "eeed621cd1d7988a",
        arbiter("vlarb", opensm=str(EXAMPLES / "site" / "after.conf")) | {"nic.header": "0B"},
    ),
    "opensm_with_headers": (
        "33d039eca9a6bc52",
        arbiter("vlarb", opensm=str(EXAMPLES / "site" / "after.conf")),
    ),
    "dtable": ("f5d8f45e13c271a4", arbiter("dtable", table="p:3,q:10")),
    "deficit_round_robin": (
        "5b18a4d82c82f045",
        arbiter("deficit_round_robin", quantum=["300B", "2KiB"]),
    ),
    "scfq": ("d93895063b5b5798", arbiter("scfq", weight=[1, 3])),
    "two_rate": ("2b3869e62df7a855", arbiter("two_rate", assured=[0.1, 0.4], peak=[0.2, 0.6])),
    "virtual_clock": ("478ce1854a8281c5", arbiter("virtual_clock", rate=[0.2, 0.5])),
    "fifo": ("a4a40d7785672c86", arbiter("fifo")),
    "head_of_line": ("ee4606c623ec3b57", {"switch.speedup": 1, "job.b.class": "p"}),
    "shared_lane": (
        "f80f1f6cc2854634",
        arbiter("scfq", weight=[1, 3]) | SMALL_BUFFERS | {"switch.sl2vl": 0},
    ),
    "static_buffers": (
        "2ed7cfc622e18c88",
        CROWDED | SMALL_BUFFERS | {"switch.buffer_sharing": "static"},
    ),
    "tree": (
        "b11b8a1520991875",
        {"topology": TREE, "job.a.pattern": "bit_reversal", "job.a.arrivals": "poisson"},
    ),
    "tree_at_random": (
        "42012885a6d7d0d1",
        {"topology": TREE, "routing.up": "random", "job.a.arrivals": "burst"},
    ),
    "torus": ("e8c739d01c3f3ace", grid("torus", trunk=2) | {"job.a.pattern": "permutation"}),
    "mesh": (
        "fb40d7539fdae523",
        grid("mesh") | {"job.a.pattern": "hot_region", "job.b.arrivals": "constant"},
    ),
    "fat_mesh": ("e16bf096bf9f7931", grid("fat_mesh") | {"job.a.pattern": "connections"}),
    "clos": ("ae91c32257484886", {"topology": CLOS}),
    "ftree": ("f65ead7bebe25cca", {"topology": CLOS, "routing.kind": "ftree"}),
    "spray": (
        "b835a3a6a3b6b594",
        {"topology": CLOS | {"failed_link_share": 0.2}, "routing.kind": "spray"},
    ),
    "hyperx": ("ea73bfe115f5ce33", grid("hyperx", trunk=2)),
    "hyperx_with_detours": ("cca428bdc453c1ae", grid("hyperx") | {"routing.kind": "valiant"}),
    "graph": ("cb3d8274c5809fe4", {"topology": SQUARE, "routing.kind": "adaptive"}),
    "dragonfly_plus": (
        "1cd6a03dfa5a0d10",
        GROUPS | {"topology": DRAGONFLY_PLUS, "routing.kind": "par"},
    ),
    "min_hop": ("3929588fdd1f3c21", {"topology": CLUSTER, "routing.kind": "min_hop"}),
    "up_down": ("4c68ba875eb25baa", {"topology": RING, "routing.kind": "up_down"}),
    "tables": (
        "0f5419dfa20b0c0c",
        {
            "topology": {"kind": "file", "path": str(SITE / "fabric.ibnetdiscover")},
            "routing": {"kind": "tables", "path": str(SITE / "fabric.fts")},
        },
    ),
    "minimal": ("e29a8a79e95d1dfb", GROUPS),
    "valiant": ("6582cb4005b79dd0", GROUPS | {"routing.kind": "valiant"}),
    "ugal": ("213333c30dcb3db4", GROUPS | {"routing.kind": "ugal"}),
    "piggyback": ("807772d0a74aef42", GROUPS | {"routing.kind": "piggyback"}),
    "par": ("93c394386d0208c1", GROUPS | {"routing": {"kind": "par", "local_detours": True}}),
    "qcn": ("4861e7e831002748", GROUPS | ETHERNET | {"routing.kind": "qcn"}),
    "pause": ("2ed04fc6e2c69c58", CROWDED | ETHERNET),
    "rate_limiters": ("558b5cdffd99b6b1", CROWDED | ETHERNET | {"nic.qcn.react": True}),
    "fecn": (
        "c4b7f1aa8a62d26f",
        CROWDED
        | SMALL_BUFFERS
        | {"congestion": {"kind": "fecn", "timer": "2us", "index_increase": 40}},
    ),
    "dcqcn": ("ffb66c07526a0cdb", CROWDED | ETHERNET | {"congestion.kind": "dcqcn"}),
    "dcqcn_of_adapters": (
        "9389b294de765f04",
        CROWDED
        | ETHERNET
        | {"congestion": {"kind": "dcqcn", "form": "adapter", "cut_period": "1us"}},
    ),
    "omnipath": ("64f321d4556dacf6", {"switch.kind": "omnipath", "topology.hosts": 12}),
    "omnipath_torus": (
        "7ba5aa3830c160f3",
        grid("torus", hosts_per_switch=4) | {"switch.kind": "omnipath"},
    ),
    "tiled": ("9a9e398c25c32db8", TILED),
    "resending": (
        "a8d118b25bad06ed",
        TILED | {"topology": TREE, "switch.stash.use": "retransmission", "links.error_rate": 0.05},
    ),
    "stashing": (
        "32d7a7f269e9556c",
        TILED | CROWDED | {"switch.stash.use": "congestion", "nic.ecn.react": True},
    ),
    "dropping": (
        "9b65481899f13164",
        {"topology": TREE, "links.error_rate": 0.05, "nic.acknowledge": True},
    ),
    "mediaworm": (
        "52aa27362d38e213",
        {"switch.kind": "mediaworm", "arbiter.kind": "virtual_clock", "job.a": VIDEO},
    ),
    "pcs": ("7ca59c56a8fbedba", {"switch.kind": "pcs", "job": {"a": VIDEO | {"load": 0.05}}}),
    "allreduce": ("63e4c1e50ed1a25d", program("allreduce", message="20KiB", iterations=2)),
    "halo3d": ("1655554142e822f9", program("halo3d", cells=8, iterations=2)),
    "fft": ("473865f147664c36", program("fft", points=16, iterations=2)),
    "multigrid": ("9da117f691d34631", program("multigrid", cells=8, iterations=1)),
    "conjugate_gradient": (
        "ea3292384b6d087b",
        program("conjugate_gradient", cells=8, iterations=2),
    ),
    "gpcnet": (
        "4fead148db48ca5c",
        program("gpcnet", rings=1, latency_iterations=2, settle_time="1us") | {"topology": CLOS},
    ),
    "ping_pong": ("3578628e5abd42da", program("ping_pong", message="1KiB", iterations=3)),
    "host_costs": (
        "90a8c7a1f0cd5512",
        program("bandwidth_test", message="20KiB", window=3) | HOST_COSTS,
    ),
    "collective": (
        "66276230b1074546",
        program("collective", algorithm="ring", message="20KiB", iterations=1),
    ),
    "sizes_in_periods": (
        "9e7bfa8fafc3b515",
        {"job.b": {"size_cdf": [[0, 0], [2000, 1]], "period": "2us", "on_time": "1us"}},
    ),
    "trace": (
        "b255c70217ae7d8f",
        program("trace", path=str(ROOT / "traces" / "tour-6"), compute=False),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_deliveries_are_as_pinned(name):
    fingerprint, settings = CASES[name]
    assert lanner.run(experiment(settings, BASE)).fingerprint == fingerprint


@pytest.mark.parametrize("section", ["topology", "routing", "switch", "arbiter", "job"])
def test_every_model_is_pinned(section):
    tables = [experiment(settings, BASE).to_dict()[section] for _, settings in CASES.values()]
    if section == "job":
        tables = [job for jobs in tables for job in jobs.values()]
    assert {table["kind"] for table in tables} == set(kinds(section))
