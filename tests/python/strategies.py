"""Random valid experiments, small enough to run in a moment."""

from hypothesis import strategies as st

import lanner

pick = st.sampled_from

TOPOLOGIES = st.one_of(
    st.fixed_dictionaries({"kind": st.just("single_switch"), "hosts": st.integers(2, 13)}),
    st.fixed_dictionaries(
        {"kind": st.just("fat_tree"), "arity": pick([2, 3]), "levels": pick([2, 3])}
    ),
    st.fixed_dictionaries(
        {
            "kind": st.just("dragonfly"),
            "hosts_per_switch": pick([1, 2]),
            "switches_per_group": pick([2, 3]),
            "global_links_per_switch": pick([1, 2]),
        },
        optional={"groups": pick([2, 3])},
    ),
    st.fixed_dictionaries(
        {
            "kind": pick(["torus", "mesh", "fat_mesh"]),
            "shape": pick([[2], [7], [4, 3], [2, 2, 5]]),
            "hosts_per_switch": pick([1, 2]),
            "trunk": pick([1, 2]),
        }
    ),
)


def arbiters(classes):
    weights = st.lists(st.integers(1, 40), min_size=classes, max_size=classes)
    return st.one_of(
        pick(
            [
                {"kind": "round_robin"},
                {"kind": "strict_priority"},
                {"kind": "vlarb"},
                {"kind": "fifo"},
            ]
        ),
        weights.map(lambda each: {"kind": "virtual_clock", "rate": [n // 2 / 60 for n in each]}),
        weights.map(lambda each: {"kind": "dtable", "table": [*map(list, enumerate(each))]}),
        weights.map(lambda each: {"kind": "scfq", "weight": each}),
        weights.map(
            lambda each: {"kind": "two_rate", "assured": [n / 120 for n in each], "peak": 0.5}
        ),
        weights.map(
            lambda each: {"kind": "deficit_round_robin", "quantum": [f"{9 * n}B" for n in each]}
        ),
    )


def routings(topology, classes):
    unordered = {"fat_tree": {"up": "random"}, "torus": {"spread": "packets"}}
    if topology["kind"] != "dragonfly":
        return pick([{}, unordered.get(topology["kind"], {})])
    kinds = ["minimal", "valiant", "ugal", "piggyback", "par"]
    return st.one_of(
        pick([{}, {"kind": "par", "local_detours": True, "threshold": 0}]),
        st.fixed_dictionaries(
            {"kind": pick(kinds[1:])},
            optional={
                "class_kind": st.lists(pick(kinds), min_size=classes, max_size=classes),
                "load": pick(["channel", "class", "port"]),
                "candidates": st.just(2),
                "flag_threshold": st.just(0),
            },
        ),
    )


def switches(classes):
    lanes = st.lists(st.integers(0, 2), min_size=classes, max_size=classes)
    common = {
        "flit": pick(["16B", "64B"]),
        "latency": pick(["3ns", "40ns"]),
        "crossbar_latency": pick(["0ns", "2ns"]),
        "speedup": pick([1, 1.3, 4]),
        "input_buffer": pick(["2KiB", "8KiB"]),
        "output_buffer": pick(["2KiB", "8KiB"]),
        "buffer_sharing": pick(["static", "dynamic"]),
        "credit_return": pick(["tail", "head"]),
    }
    return st.one_of(
        st.fixed_dictionaries({"kind": st.just("infiniband"), **common}, optional={"sl2vl": lanes}),
        st.fixed_dictionaries(
            {"kind": st.just("omnipath"), **common},
            optional={
                "centre_links": pick([1, 3]),
                "centre_link_speedup": pick([0.5, 1]),
                "centre_buffer": st.just("8KiB"),
                "sc2sl": st.just([f"c{level}" for level in range(classes)] * 2),
                "sc2vl": st.lists(st.integers(0, 2), min_size=6, max_size=6),
            },
        ).filter(lambda switch: "sc2sl" not in switch or "sc2vl" in switch),
    )


ETHERNETS = st.fixed_dictionaries(
    {
        "kind": st.just("ethernet"),
        "latency": pick(["3ns", "40ns"]),
        "speedup": pick([1, 2]),
        "flow_control": pick(["pause", "credit"]),
        "transit_queue": st.just("10kB"),
        "injection_queue": st.just("10kB"),
        "sampling": pick(["input", "output"]),
        "equilibrium": pick([0.02, 0.2]),
        "sample_packets": pick([1, 20]),
    }
)
TILEDS = st.fixed_dictionaries(
    {
        "kind": st.just("tiled"),
        "latency": pick(["3ns", "40ns"]),
        "speedup": pick([1, 1.3]),
        "input_buffer": st.just("12kB"),
        "output_buffer": st.just("12kB"),
        "tile_packets": pick([1, 4]),
        "ecn_threshold": pick([0.05, 0.5]),
        "stash": st.fixed_dictionaries(
            {
                "use": pick(["none", "retransmission", "congestion"]),
                "capacity": pick([0.03, 1]),
                "host_share": st.just(0.75),
                "local_share": st.just(0.25),
            }
        ),
    },
    optional={"rows": pick([1, 3]), "columns": pick([1, 2])},
)
WORMHOLES = st.fixed_dictionaries(
    {
        "kind": st.just("mediaworm"),
        "flit": pick(["16B", "64B"]),
        "vcs": pick([1, 3]),
        "buffer_flits": pick([1, 3, 20]),
        "crossbar": pick(["multiplexed", "full"]),
        "latency": pick(["0ns", "3ns"]),
        "input_buffer": st.just("2KiB"),
    }
)
QCNS = st.fixed_dictionaries(
    {"kind": st.just("qcn"), "trace": st.just(0)},
    optional={
        "feedback_comparison": st.just(False),
        "source_processing": st.just(True),
        "feedback_half_life": st.just("100ns"),
    },
)


@st.composite
def fabrics(draw, topology, classes):
    """Routing, switch and NIC that suit each other."""
    routing, switch = (
        draw(routings(topology, classes)),
        draw(switches(classes) | ETHERNETS | TILEDS | WORMHOLES),
    )
    nic = {"mtu": "256B", "header": draw(pick(["0B", "20B"]))}
    if switch["kind"] == "mediaworm":
        return {
            "routing": {} if "piggyback" in str(routing) else routing,
            "switch": switch,
            "nic": nic,
        }
    nic |= draw(
        pick([{}, {}, {"send_queues": "destination"}, {"ecn": {"react": True, "window": 60}}])
    )
    if switch["kind"] == "ethernet":
        if topology["kind"] == "dragonfly" and draw(st.booleans()):
            routing = draw(QCNS)
        if "piggyback" in str(routing):
            switch |= {"flow_control": "credit"}
        nic["qcn"] = {"react": draw(st.booleans()), "least_rate": "1Gb/s"}
    elif switch["kind"] != "tiled" and ("kind" in routing or "ecn" in nic):
        switch |= dict.fromkeys(["input_buffer", "output_buffer"], "8KiB")
        switch |= {"centre_buffer": "32KiB"} if "centre_buffer" in switch else {}
    return {"routing": routing, "switch": switch, "nic": nic}


def jobs(names, finite):
    return st.fixed_dictionaries(
        {
            "class": pick(names),
            "pattern": pick(["uniform", "permutation", "incast", "hot_region", "connections"]),
            "arrivals": pick(["bernoulli", "poisson", "constant", "burst"]),
            "load": pick([0.1, 0.6, 1.0]),
            "message": pick(["1B", "64B", "200B", "1000B"]),
            **({"messages": st.integers(1, 40)} if finite else {}),
        }
    )


@st.composite
def experiments(draw, finite=None):
    """With finite jobs only, or else with a duration."""
    finite = draw(st.booleans()) if finite is None else finite
    names = [f"c{level}" for level in range(draw(st.integers(1, 3)))]
    link = st.fixed_dictionaries(
        {
            "bandwidth": pick(["16GB/s", "64GB/s", "100Gb/s"]),
            "latency": pick(["1ns", "7ns", "50ns"]),
        }
    )
    topology = draw(TOPOLOGIES)
    return lanner.Experiment(
        {
            "seed": draw(st.integers(0, 99)),
            "classes": names,
            "run": {} if finite else {"warmup": "500ns", "duration": "2us"},
            "topology": topology,
            **draw(fabrics(topology, len(names))),
            "links": {kind: draw(link) for kind in ("host", "local", "global")},
            "arbiter": draw(arbiters(len(names))),
            "job": {f"j{n}": draw(jobs(names, finite)) for n in range(draw(st.integers(1, 3)))},
        }
    )
