"""Random valid experiments, small enough to run in a moment."""

import math
import random

from hypothesis import strategies as st

import lanner
from dice import Dice
from helpers import EXAMPLES, SITE
from job_strategies import BY_AGE, JobDraw

POOL_SHARES = [{"host": 0, "local": 0.6}, {"local": 0, "global": 0.5}]
ADAPTIVE = ["valiant", "ugal", "piggyback", "par"]
WORMHOLES = ["mediaworm", "pcs"]
GIGABITS = [40, 100, 128, 512]


def experiments(finite=None):
    """With `finite`, only jobs that end and no link that loses packets; else any."""
    ending = {True: "drain", False: "duration", None: None}[finite]
    return st.randoms(use_true_random=False).map(
        lambda source: lanner.Experiment(Draw(source, ending, lossless=bool(finite)).tables)
    )


def draws(seed, ending=None):
    """The tables of one experiment after another."""
    source = random.Random(seed)
    while True:
        yield Draw(source, ending).tables


def connected_edges(source, switches, extra):
    """A random tree with some further edges, which may be parallel."""
    pairs = [(n, source.randrange(n)) for n in range(1, switches)]
    pairs += [source.sample(range(switches), 2) for _ in range(extra)]
    return [[f"s{one}", f"s{other}"] for one, other in pairs]


class Draw(Dice):
    """One experiment. Each part suits those before it, and buffers are often the least allowed.

    It ends after a "duration"; or all its jobs "drain"; or some do, beside a "background" job
    in a class of its own, or beside endless "overload" in any class.
    """

    def __init__(self, source, ending=None, lossless=False):
        super().__init__(source)
        self.ending = ending or self.pick("drain", "drain", "duration", "duration", "background")
        kinds = ["infiniband", "omnipath", "ethernet", "ethernet", "tiled", "tiled", "mediaworm"]
        self.kind = self.pick(*kinds, *["pcs"] * (self.ending == "duration"))
        least_classes = 2 if self.ending == "background" else 1
        self.classes = [f"c{level}" for level in range(source.randint(least_classes, 3))]
        self.flit = self.pick(10, 16, 64)
        self.mtu = self.each_class(128, 256)
        self.header = self.pick(0, 20)
        self.seed = source.randint(0, 9999)
        self.topology, self.hosts = self.draw_topology()
        self.routing, self.channels = self.draw_routing()
        self.nic = self.draw_nic()
        self.congestion = self.draw_congestion()
        self.links = self.draw_links()
        self.arbiter = self.draw_arbiter()
        self.switch = self.draw_switch()
        resends = self.switch.get("stash", {}).get("use") == "retransmission"
        errs = self.kind not in WORMHOLES and (resends or not lossless) and self.chance(resends)
        if errs:
            self.links["error_rate"] = self.pick(0.02, 0.2)
        self.loses = errs and not resends
        self.tables = {
            "seed": self.seed,
            "classes": self.classes,
            "run": self.draw_run(),
            "topology": self.topology,
            "routing": self.routing,
            "links": self.links,
            "nic": self.nic,
            "congestion": self.congestion,
            "arbiter": self.arbiter,
            "switch": self.switch,
            "job": JobDraw(self).draw_jobs(),
            "host": JobDraw(self).draw_host(),
        }

    def each_class(self, *options):
        return [self.pick(*options) for _ in self.classes]

    def draw_run(self):
        if self.ending != "duration":
            # A job behind another's backlog slows down for ever, and would wait out the default.
            may_wait = self.ending == "background" and self.arbiter["kind"] in BY_AGE
            limit = {"slow_timeout": "1ms"} if may_wait else {}
            return self.some_of(notice_delay=["100ns"]) | limit
        bins = {} if self.chance() else {"bin": "500ns"}
        bins |= self.some_of(bins_by_creation=[True])
        return self.all_of(warmup=["0ns", "500ns"], duration=["2us", "3001ns"]) | bins

    def draw_topology(self):
        """And its hosts."""
        grids = ["torus", "mesh", "fat_mesh"]
        others = ["single_switch", "fat_tree", "clos", "dragonfly_plus", "hyperx", "graph"]
        kind = self.pick(*others, *grids, *["file"] * 2, *["dragonfly"] * 5)
        if kind == "single_switch":
            table = {"hosts": (hosts := self.source.randint(2, 13))}
        elif kind == "fat_tree":
            arity, levels = self.pick((2, 2), (2, 3), (3, 2), (4, 2), (3, 3))
            table, hosts = {"arity": arity, "levels": levels}, arity**levels
        elif kind == "dragonfly":
            p, a, h = self.pick(1, 2), self.pick(2, 3), self.pick(1, 2)
            groups = self.pick(3, 2, min(5, a * h + 1))
            table = {"hosts_per_switch": p, "switches_per_group": a, "global_links_per_switch": h}
            table, hosts = table | {"groups": groups}, p * a * groups
        elif kind == "clos":
            down, up, trunk = self.pick(
                ([3, 4], [2], [1]), ([2, 6], [4], [2]), ([2, 2, 3], [2, 1], [1, 1])
            )
            table, hosts = {"down": down, "up": up, "trunk": trunk}, math.prod(down) // trunk[0]
        elif kind == "dragonfly_plus":
            table = self.all_of(leaves_per_group=[1, 2], hosts_per_leaf=[1, 2], groups=[2, 3])
            hosts = math.prod(table.values())
            table |= self.all_of(spines_per_group=[2], global_links_per_spine=[1, 2])
        elif kind == "graph":
            switches = self.source.randint(2, 6)
            edges = connected_edges(self.source, switches, self.source.randint(0, 6))
            figures = [[], [], ["40Gb/s"], ["7ns", "global"]]
            table = {"edges": [edge + self.pick(*figures) for edge in edges], "hosts_per_switch": 2}
            hosts = 2 * switches
        elif kind == "file":
            path, hosts, spare = self.pick(
                (SITE / "fabric.ibnetdiscover", 5, "left[5]"),
                (EXAMPLES / "site" / "cluster.ibnetdiscover", 12, "leaf1[11]"),
                (SITE / "ring.net", 6, "s2[2]"),
            )
            table = {"path": str(path)} | ({"failed_links": spare} if self.chance() else {})
        else:
            shapes = [[2], [7], [4, 3], [2, 2, 3]]
            table = self.all_of(shape=shapes, hosts_per_switch=[1, 2], trunk=[1, 2])
            hosts = math.prod(table["shape"]) * table["hosts_per_switch"]
        table["kind"] = kind
        if kind != "single_switch" and self.chance():
            return self.with_failures(table) or (table, hosts)
        return table, hosts

    def with_failures(self, table):
        """And its hosts, unless the failures leave too few or cut the network in two."""
        table = table | self.pick({"failed_link_share": 0.2}, {"failed_switch_share": 0.15})
        tables = {"seed": self.seed, "topology": table, "job": {"a": {}}}
        try:
            topology = lanner.Experiment(tables)._setup.topology
        except lanner.InputError:
            return None
        # The bounds on channels below hold for short paths only.
        is_small = topology.switches <= 9
        return (table, topology.hosts) if is_small and topology.hosts >= 4 else None

    def draw_routing(self):
        """And the most channels that it puts beneath a lane."""
        kind, has_failures = self.topology["kind"], "_share" in str([*self.topology])
        if kind == "file" and has_failures:
            return {"kind": "up_down"}, 1
        if kind in ("clos", "fat_tree") and not has_failures and self.pick(False, False, True):
            return {"kind": "ftree"}, 1
        if has_failures or kind in ("clos", "dragonfly_plus", "graph") or self.chance():
            return self.draw_multipath_routing()
        match kind:
            case "single_switch":
                return {"kind": "direct"}, 1
            case "fat_tree":
                return {"kind": "tree", "up": self.pick("deterministic", "random")}, 1
            case "dragonfly":
                return self.draw_dragonfly_routing()
            case "file":
                path = self.topology["path"]
                if path.endswith("fabric.ibnetdiscover") and "failed_links" not in self.topology:
                    tables = {"kind": "tables", "path": str(SITE / "fabric.fts")}
                    return self.pick(tables, {"kind": "min_hop"}), 1
                loops = path.endswith("ring.net")
                return {"kind": "up_down" if loops else self.pick("min_hop", "up_down")}, 1
        table = {"kind": "dimension_order", "spread": self.pick("flows", "packets", "load")}
        return table, 2 if self.topology["kind"] == "torus" else 1

    def draw_multipath_routing(self):
        kind = self.topology["kind"]
        detours = ["valiant", "ugal", *["par"] * (kind in ("dragonfly_plus", "graph"))]
        table = {"kind": self.pick("ecmp", "spray", "adaptive", *detours)}
        channels = 5 if kind == "dragonfly" else 4
        if table["kind"] not in detours:
            return table, channels
        return table | self.some_of(
            class_kind=[self.each_class("default", "minimal", *detours)],
            load=["channel", "class", "port"],
            threshold=[0],
            candidates=[2],
            intermediate=["switch"],
        ), 2 * channels

    def draw_dragonfly_routing(self):
        kinds = [kind for kind in ADAPTIVE if kind != "piggyback" or self.kind not in WORMHOLES]
        kind = self.pick("minimal", *kinds, *["qcn"] * 4 * (self.kind == "ethernet"))
        if kind == "minimal":
            return {"kind": kind}, 2
        if kind == "qcn":
            return {"kind": kind} | self.some_of(
                trace=[0],
                feedback_comparison=[False],
                source_processing=[True],
                feedback_half_life=["100ns"],
                increase_packets=[3],
                class_kind=[self.each_class("default", "minimal")],
            ), 4
        table = {"kind": kind} | self.some_of(
            class_kind=[self.each_class("default", "minimal", *kinds)],
            load=["channel", "class", "port"],
            threshold=[0],
            candidates=[2],
            flag_threshold=[0],
            discount_round_trip=[False, True],
            intermediate=["switch"],
        )
        if self.kind not in WORMHOLES:
            table |= self.some_of(threshold_share=[0.05])
        more = int("intermediate" in table)
        if kind == "par" and "class_kind" not in table and self.pick(False, True):
            return table | {"local_detours": True}, 6 + more
        return table, 4 + more

    def draw_nic(self):
        nic = {"mtu": [f"{size}B" for size in self.mtu], "header": f"{self.header}B"}
        nic |= self.some_of(
            send_queues=["destination"], open_messages=[1, 3], backlog=["1B", "2kB"]
        )
        if self.kind in WORMHOLES:
            return nic
        ecn = {"react": True} | self.all_of(window=[1, 60], recovery=["1ns", "30ns"])
        nic |= self.pick({}, {}, {"acknowledge": True}, {"ecn": ecn})
        if self.kind == "ethernet" and self.pick(False, True):
            nic["qcn"] = {"react": True, "least_rate": "4Gb/s"}
            nic["qcn"] |= self.some_of(cycle_bytes=["1kB"], cycle_time=["200ns"], fast_cycles=[1])
        return nic

    def draw_congestion(self):
        """Quick to throttle and to recover, so that a short run does both."""
        if self.kind in WORMHOLES or {"ecn", "qcn"} & {*self.nic} or self.pick(False, True):
            return {"kind": "none"}
        table = self.some_of(classes=[self.classes[:1]])
        kind = self.pick("fecn", "fecn", "dcqcn", "dcqcn", "ecn", "qcn")
        if kind == "fecn":
            table |= self.all_of(threshold=[1, 15], timer=["50ns", "1us"], index_increase=[1, 40])
            table |= self.some_of(
                victims=["none", "all"],
                marking_rate=[2],
                least_index=[1],
                index_for=["class"],
                table=["0:0,2:1,0:4"],
            )
        elif kind == "dcqcn":
            table |= {"k_min": "0B", "least_rate": "4Gb/s", "increase_period": "200ns"}
            table |= self.all_of(form=["paper", "adapter"], p_max=[0.1, 1], cut_period=["100ns"])
            table |= self.some_of(cnp_interval=["100ns"], increase_bytes=["1KiB"])
        elif kind == "ecn":
            table |= self.all_of(window=[1, 60], threshold=[0.05, 0.5])
        else:
            table |= {"least_rate": "4Gb/s", "sample_tick": "1ns"}
        return {"kind": kind} | table

    def draw_links(self):
        def link():
            bandwidth = f"{self.pick(*GIGABITS)}Gb/s"
            return {"bandwidth": bandwidth, "latency": self.pick("1ns", "7ns", "50ns")}

        return self.pick(link(), *[{kind: link() for kind in ("host", "local", "global")}] * 2)

    def draw_arbiter(self):
        weights = self.each_class(1, 2, 7, 40)
        entries = [[level, weight] for level, weight in enumerate(weights)]
        # An endless job may starve best effort for good.
        least_rate = 0.01 if self.ending == "background" else 0
        lanes = [f"{lane}:{self.pick(1, 4, 40)}" for lane in range(3)]
        table = {
            "round_robin": {},
            "strict_priority": {},
            "fifo": {},
            "vlarb": {"high": lanes[0], "low": ",".join(lanes[self.pick(0, 1) :])}
            | self.some_of(high_limit=[1, 255], carry_deficit=[True]),
            "dtable": {"table": entries + self.pick([], entries[:1])},
            "deficit_round_robin": {"quantum": [f"{9 * weight}B" for weight in weights]},
            "scfq": {"weight": weights},
            "two_rate": {"assured": [0.05 + weight / 160 for weight in weights], "peak": 0.5}
            | self.some_of(priority=[self.each_class(0, 1)], depth=[1]),
            "virtual_clock": {"rate": self.each_class(least_rate, 0.05, 0.3)},
        }
        kind = self.pick(*table)
        if kind == "vlarb" and self.kind == "infiniband" and self.pick(False, True):
            return {"kind": kind, "opensm": str(EXAMPLES / "site" / "after.conf")}
        if self.ending == "background" and kind == "vlarb":
            table[kind]["high_limit"] = 1
        return {"kind": kind} | table[kind]

    def packet(self):
        """The longest, padded."""
        return math.ceil((max(self.mtu) + self.header) / self.flit) * self.flit

    def room(self, queues):
        return queues * self.packet() * self.pick(1, 2, 8)

    def draw_switch(self):
        switch = {"kind": self.kind, "flit": f"{self.flit}B"}
        switch |= self.all_of(latency=["3ns", "40ns"], output_latency=["0ns", "1ns"])
        if self.kind == "mediaworm":
            switch |= self.some_of(vc_choice=["drawn"])
        if self.kind in WORMHOLES:
            switch |= self.some_of(nic_multiplexer=["fifo"])
            return switch | self.all_of(
                vcs=[self.each_class(1, 3, 6)],
                buffer_flits=[1, 3, 20],
                crossbar=["multiplexed", "full"],
                input_buffer=[f"{self.room(len(self.classes))}B"],
            )
        switch |= self.all_of(
            crossbar_latency=["0ns", "2ns"],
            speedup=[1, 1.3, 4, 0.7],
            credit_return=["tail", "head"],
            ecn_threshold=[0.05, 0.5],
            ecn_basis=["queue", "buffer"],
        )
        return switch | getattr(self, f"draw_{self.kind}")()

    def queues(self, lanes=None):
        """At one port. Acknowledgements and notices have a lane of their own."""
        controlled = {"acknowledge", "ecn", "qcn"} & {*self.nic, self.routing["kind"]}
        controlled = controlled or self.congestion["kind"] != "none"
        return ((lanes or len(self.classes)) + bool(controlled)) * self.channels

    def draw_buffers(self, queues):
        self.nic |= self.some_of(input_buffer=[f"{self.room(queues)}B"])
        table = {f"{side}_buffer": f"{self.room(queues)}B" for side in ("input", "output")}
        if self.pick(False, True):
            return table | {"buffer_sharing": "static"}
        least = self.packet() * self.channels
        bounds = self.some_of(lane_min=[f"{least}B"], lane_max=[f"{least}B", f"{3 * least}B"])
        bounds |= self.some_of(pool_share=POOL_SHARES, least_reserve=["flit"])
        return table | {"buffer_sharing": "dynamic", "lane_reserve": self.pick(0, 0.5, 1)} | bounds

    def draw_infiniband(self):
        if "opensm" in self.arbiter:
            return self.draw_buffers(self.queues())
        lanes = range(len(self.classes))
        table = self.some_of(sl2vl=[self.each_class(*lanes)])
        if self.chance():
            table["port_sl2vl"] = [{"switches": "0", "sl2vl": self.each_class(*lanes)}]
        return table | self.draw_buffers(self.queues())

    def draw_omnipath(self):
        table, lanes = {}, len(self.classes)
        if self.pick(False, True):
            lanes = 3
            table["sc2sl"] = self.classes * 2
            table["sc2vl"] = [self.source.randrange(lanes) for _ in table["sc2sl"]]
        table |= self.draw_buffers(self.queues(lanes))
        return table | self.some_of(
            centre_links=[1, 3],
            centre_link_speedup=[0.5, 1],
            centre_speedup=[1],
            centre_latency=["1ps", "33ns"],
            centre_buffer=[f"{self.room(4 * self.queues(lanes))}B"],
        )

    def draw_ethernet(self):
        table = self.all_of(
            sampling=["input", "output"],
            equilibrium=[0.02, 0.2],
            sample_packets=[1, 20],
            sample_tick=["0ns", "5ns"],
            weight=[0, 2],
        )
        if "piggyback" in str(self.routing) or self.pick(False, False, True):
            table |= self.some_of(credit_check=["crossbar"])
            return table | {"flow_control": "credit"} | self.draw_buffers(self.queues())
        links = [self.links.get(kind, self.links) for kind in ("host", "local", "global")]
        gigabits = max(int(link["bandwidth"].removesuffix("Gb/s")) for link in links)
        # A fabric's file may raise the rate to 100 Gb/s, and a graph's edge the latency to 7 ns.
        cable = max(7, *(int(link["latency"].removesuffix("ns")) for link in links))
        headroom = max(gigabits, 100) * (2 * cable + 41) // 8 + 2 * self.packet() + 64
        sizes = [f"{headroom + 3 * self.flit + spare * self.packet()}B" for spare in (0, 1, 6)]
        table |= self.all_of(transit_queue=sizes, injection_queue=sizes)
        return table | {"flow_control": "pause"} | self.some_of(resume_threshold=["0B"])

    def draw_tiled(self):
        use = self.pick("none", "retransmission", "congestion")
        table = self.all_of(
            tile_packets=[1, 4],
            port_order=["random", "consecutive"],
            output_queues=["separate", "shared"],
        ) | self.some_of(rows=[1, 3], columns=[1, 2])
        if use == "none":
            return table | self.draw_buffers(self.queues()) | {"stash": {"use": use}}
        # Up to three quarters go to the stash.
        size = 4 * self.room((len(self.classes) + 1) * self.channels)
        stash = self.all_of(
            capacity=[1, round(self.packet() / size, 4)],
            local_share=[0, 0.75],
            global_share=[0, 0.25],
            side_band_latency=["1ps", "10ns", "200ns"],
        )
        table |= dict.fromkeys(["input_buffer", "output_buffer"], f"{size}B")
        table |= self.some_of(pool_share=POOL_SHARES, least_reserve=["flit"])
        return table | {"stash": stash | {"use": use, "host_share": 0.75}}
