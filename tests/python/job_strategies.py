"""Random jobs that suit a drawn network, and the costs of their hosts."""

import math

from dice import Dice
from helpers import ROOT

# In overload, these arbiters let a message wait for all older ones, of which there are ever more.
BY_AGE = ("fifo", "virtual_clock")
# Ranks, then point-to-point messages and bytes, as the traced programs count them.
TRACES = {"jacobi-8": (8, 280, 1_146_880), "tour-6": (6, 45, 407_138)}
ALGORITHMS = {
    "allreduce": ["recursive_doubling", "rabenseifner", "ring"],
    "allgather": ["bruck", "recursive_doubling", "ring"],
    "alltoall": ["pairwise", "bruck"],
    "reduce_scatter": ["pairwise", "recursive_halving", "ring"],
    "broadcast": ["binomial", "scatter_allgather"],
}


class JobDraw(Dice):
    def __init__(self, network):
        super().__init__(network.source)
        self.network, self.classes, self.hosts = network, network.classes, network.hosts

    def draw_host(self):
        if self.pick(False, True):
            return {}
        by_size = [[["0B", "0ns"], ["1kB", "9ns"]], [["64B", "30ns"], ["200B", "1ns"]]]
        return self.some_of(
            send_overhead=["3ns"],
            send_overhead_by_size=by_size,
            receive_overhead=["5ns"],
            delay=["1ps", "90ns"],
            delay_by_size=by_size,
            gap=["2ns", "25ns"],
            gap_by_size=by_size,
            copy_bandwidth=["20GB/s"],
            eager_limit=["0B", "1KiB"],
            rendezvous=["40ns"],
            control_first=[True],
            reduce_bandwidth=["10GB/s"],
            memory_bandwidth=["15GB/s"],
        )

    def draw_jobs(self):
        if self.network.kind == "pcs":
            return {f"in_{name}": self.draw_video(name) for name in self.classes}
        if self.network.ending == "overload":
            return self.draw_overload()
        jobs, classes = {}, self.classes
        if self.network.ending == "background":
            # In the last class, so that neither priority nor its backlog holds up the others.
            *classes, last = classes
            jobs["background"] = self.draw_synthetic(last, ends=False) | {"load": 0.3}
        for number in range(self.source.randint(1, 3)):
            name, kind = self.pick(*classes), self.pick("synthetic", "synthetic", "other")
            if kind == "other" and self.network.ending == "duration" and self.chance(likely=True):
                job = self.draw_video(name)
            elif kind == "other" and not self.network.loses:
                job = self.draw_mpi(name, classes)
            else:
                job = self.draw_synthetic(
                    name, ends=self.network.ending != "duration" or self.chance()
                )
            jobs[f"j{number}"] = job
        if self.pick(False, True):
            # The least latency of one pair says more than that of all pairs.
            source, target = self.source.sample(range(self.hosts), 2)
            jobs["probe"] = {
                "class": classes[0],
                "hosts": str(source),
                "targets": str(target),
                "message": self.pick("1B", "200B", "1000B"),
                "messages": 1,
                "load": 1.0,
            }
        return jobs

    def draw_overload(self):
        """Endless jobs that fill their paths, often in lockstep, and later some finite ones."""
        hot = self.source.sample(range(self.hosts), 2)
        jobs = {}
        for number in range(self.source.randint(1, 4)):
            job = self.draw_synthetic(self.pick(*self.classes), ends=False)
            if self.chance(likely=True):
                job = self.draw_flow(job["class"], self.pick(1, 2, 3), hot)
            jobs[f"endless{number}"] = job | {"load": 1.0}
        by_age = self.network.arbiter["kind"] in BY_AGE
        in_use = self.classes if by_age else [job["class"] for job in jobs.values()]
        for number in range(self.source.randint(1, 3)):
            name = self.pick(*self.classes)
            if name not in in_use and not self.network.loses and self.chance():
                job = self.draw_mpi(name, [name])
            else:
                job = self.draw_flow(name, 1, hot) | {"messages": self.pick(1, 3), "load": 1.0}
            jobs[f"j{number}"] = job | {"start": self.pick("300ns", "2us")}
            if name in in_use and (by_age or self.shares_a_nic(job, jobs)):
                jobs[f"j{number}"]["start"] = "20ns"
        return jobs

    def shares_a_nic(self, job, jobs):
        return any(
            "messages" not in other
            and other["class"] == job["class"]
            and job["hosts"] in other.get("hosts", job["hosts"]).split(",")
            for other in jobs.values()
        )

    def draw_flow(self, name, senders, hot):
        target = self.pick(*hot)
        others = [host for host in range(self.hosts) if host != target][:5]
        return {
            "kind": "synthetic",
            "class": name,
            "hosts": ",".join(map(str, self.source.sample(others, min(senders, len(others))))),
            "targets": str(target),
            "message": self.pick("64B", "128B", "128B", "1000B"),
        }

    def some_hosts(self, count=None):
        count = count or self.pick(self.hosts, self.source.randint(2, self.hosts))
        return ",".join(map(str, self.source.sample(range(self.hosts), count)))

    def draw_synthetic(self, name, ends):
        job = {"kind": "synthetic", "class": name} | self.all_of(
            arrivals=["bernoulli", "poisson", "constant", "burst"],
            message=["64B", "200B", "1000B", *["1B"] * ends],
        )
        job["load"] = self.pick(0.1, 0.6, 1.0, 1.0 if job["arrivals"] == "bernoulli" else 3.0)
        if ends:
            job["messages"] = self.source.randint(1, 30)
            if job["message"] != "1B" and self.chance():
                job["stop"] = "400ns"
        patterns = ["uniform", "permutation", "incast", "hot_region", "connections", "fixed"]
        patterns += ["bit_complement", *["bit_reversal"] * (self.hosts >= 4)]
        groups = self.network.topology["kind"] not in ("single_switch", "file")
        job["pattern"] = pattern = self.pick(*patterns, *["adversarial"] * groups)
        if pattern.startswith("bit_"):
            job["hosts"] = self.some_hosts(1 << (self.hosts.bit_length() - 1))
        elif pattern == "fixed":
            job["targets"] = self.some_hosts(self.pick(1, self.hosts - 1))
            job["include_self"] = True
        elif pattern != "adversarial":
            job["hosts"] = self.some_hosts()
        if self.chance():
            job |= {"later_pattern": "uniform", "change_at": "300ns"}
        if self.chance():
            del job["message"]
            job |= self.pick(
                {"sizes": [["64B", 5], ["1000B", 1]]},
                {"size_cdf": [["64B", 0.2], ["300B", 0.9], ["1000B", 1]]},
            )
        if self.chance():
            job |= {"period": "250ns"} | self.pick({"on_time": "90ns"}, {"messages_per_period": 3})
        return job | self.some_of(start=["77ns"])

    def draw_mpi(self, name, classes):
        sizes = {
            "allreduce": {"message": ["8B", "3000B"], "long_allreduce": ["1KiB"]},
            "halo3d": {"cells": [1, 9]},
            "multigrid": {"cells": [1, 8]},
            "conjugate_gradient": {"cells": [1, 9]},
            "fft": {"points": [4, 10]},
            "ping_pong": {"message": ["0B", "3000B"]},
            "bandwidth_test": {"message": ["8B", "3000B"], "window": [1, 5]},
            "collective": {"message": ["5B", "3000B"], "operation": [*ALGORITHMS, "barrier"]},
        }
        kind = self.pick(*sizes, "trace")
        job = {"kind": kind, "class": name} | self.some_of(
            eager_limit=["0B", "1KiB"],
            small_class=classes,
            collective_class=classes,
            start=["77ns"],
            local_latency=["0ns"],
        )
        # GPCNeT sends megabytes whatever its settings, so a duration must cut it off.
        if self.hosts >= 10 and self.network.ending == "duration" and self.pick(False, True):
            job |= {"kind": "gpcnet", "rings": 1, "latency_iterations": 1, "settle_time": "100ns"}
            return job | self.some_of(congestor_class=classes)
        if kind == "trace":
            trace = self.pick(*TRACES)
            ranks = TRACES[trace][0]
            hosts = min(self.hosts, self.pick(ranks, 3))
            job |= {"path": str(ROOT / "traces" / trace), "hosts": self.some_hosts(hosts)}
            job |= self.pick({"compute": False}, {"compute_scale": 0.0001})
            job["algorithms"] = self.some_of(**ALGORITHMS)
            # The traced programs count on short sends that do not wait for their receives.
            return job | {"ranks_per_host": math.ceil(ranks / hosts), "eager_limit": "16KiB"}
        job |= self.all_of(ranks_per_host=[1, 3], iterations=[1, 2], compute_time=["0ns", "30ns"])
        job |= self.all_of(**sizes[kind]) | {"hosts": self.some_hosts()}
        if job.get("operation") in ALGORITHMS:
            job["algorithm"] = self.pick(*ALGORITHMS[job["operation"]])
        if kind in ("ping_pong", "bandwidth_test"):
            job["ranks"] = 2 * (job["ranks_per_host"] * len(job["hosts"].split(",")) // 2)
        return job

    def draw_video(self, name):
        # That fabric's links carry only 8 Gb/s.
        frame = (
            60 if self.network.topology.get("path", "").endswith("fabric.ibnetdiscover") else 300
        )
        return {
            "kind": "video",
            "class": name,
            "hosts": self.some_hosts(),
            "frame": f"{frame}B",
            "frame_deviation": f"{frame // 3}B",
            "frame_interval": "700ns",
            "message_flits": self.pick(2, min(self.network.mtu) // self.network.flit),
            "load": self.pick(0.2, 0.6, 1.2),
            "encoding": self.pick("vbr", "cbr"),
        } | self.some_of(
            admission_limit=[0.5], most_attempts=[3], streams_per_vc=[1, 2], include_self=[True]
        )
