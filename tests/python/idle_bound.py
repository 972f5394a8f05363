"""The least time that a message can take, from the cabling and the documented delays alone."""

import heapq
from collections import defaultdict
from functools import partial

from lanner._base.declarations import LINK_KINDS
from lanner._base.units import value_of

MPORT = 4
# Of a wormhole router. Data on a circuit have no head.
HEAD_CYCLES, FLIT_CYCLES = 5, 3


class IdleNetwork:
    """Times are in picoseconds, and rounded down."""

    def __init__(self, experiment):
        self.setup = setup = experiment._setup
        self.switch = setup.filled["switch"]
        self.flit = value_of(self.switch["flit"], "size")
        self.latency = value_of(self.switch["latency"], "time")
        self.centre = value_of(self.switch.get("centre_latency", "0ns"), "time")
        topology = setup.topology
        kinds = {k: (setup.link(k, "latency"), setup.link(k, "bandwidth")) for k in LINK_KINDS}
        # By switch and port: the latency, the bandwidth, and the far end. A host has no port.
        self.cables = defaultdict(dict)

        def plug(near, far, kind):
            latency, bandwidth = kinds[kind]
            latency = topology.latencies.get(near, latency)
            self.cables[near[0]][near[1]] = latency, topology.bandwidths.get(near, bandwidth), far

        for host in range(topology.hosts):
            plug(topology.attachment(host), (host, None), "host")
        for one, port, other, other_port, kind in topology.cables():
            plug((one, port), (other, other_port), LINK_KINDS[kind])
            plug((other, other_port), (one, port), LINK_KINDS[kind])

    def wire_time(self, flits, bandwidth):
        return flits * self.flit * 8 * 10**12 // bandwidth

    def crossing(self, switch, into, out, cycles):
        fastest = max(bandwidth for _, bandwidth, _ in self.cables[switch].values())
        centre = self.centre * (into // MPORT != out // MPORT)
        return self.latency + cycles * self.wire_time(1, fastest) + centre

    def least_latency(self, sources, targets, packets, to_self=False):
        """Of a message whose packets have so many bytes. They may part ways between the hosts."""
        flits = [-(-size // self.flit) for size in packets]
        least = partial(self.least_over_paths, sources, targets)
        held = sum(flits), max(flits), sum(flits)
        match self.switch["kind"]:
            case "mediaworm":
                # After a slow link, the tail gains on the head.
                head = least(to_self, HEAD_CYCLES, (0, 0, sum(flits)))
                return max(head, least(to_self, FLIT_CYCLES, held))
            case "pcs":
                # The first router may send a probe straight back.
                return min(least(True, HEAD_CYCLES, (0, 0, 0)), least(to_self, FLIT_CYCLES, held))
        return least(to_self, 0, held)

    def least_over_paths(self, sources, targets, to_self, cycles, flits):
        """The delays add up, and the link that is held longest counts once.

        `flits` cross the first link, each between switches, and the last.
        """
        first, between, last = flits
        paths, seen = [], set()

        def reach(delay, wire, source, place):
            heapq.heappush(paths, (delay + wire, delay, place[1] is None, source, place))

        for source in sources:
            switch, port = self.setup.topology.attachment(source)
            latency, bandwidth, _ = self.cables[switch][port]
            reach(latency, self.wire_time(first, bandwidth), source, (switch, port))
        while True:
            total, delay, has_arrived, source, (switch, into) = heapq.heappop(paths)
            if has_arrived:
                return total
            if (state := (source, switch, into, total - delay)) in seen:
                continue
            seen.add(state)
            for out, (latency, bandwidth, far) in self.cables[switch].items():
                to_host = far[1] is None
                if to_host and (far[0] not in targets or (far[0] == source and not to_self)):
                    continue
                wire = self.wire_time(last if to_host else between, bandwidth)
                onward = delay + self.crossing(switch, into, out, cycles) + latency
                reach(onward, max(wire, total - delay), source, far)

    def least_latency_of(self, name):
        """Of any of a job's messages. Only a synthetic job's are known to have over one byte."""
        setup = self.setup
        job = setup.filled["job"][name]
        hosts = next(placed.hosts for placed in setup.jobs if placed.name == name)
        if job["kind"] != "synthetic":
            return self.least_latency(hosts, hosts, [1], job.get("include_self", False))
        mtu = setup.per_class("nic.mtu")[setup.classes.index(job["class"])]
        header = value_of(setup.filled["nic"]["header"], "size")
        # A table of sizes starts with the least.
        size = value_of(job.get("sizes", job.get("size_cdf", [[job["message"]]]))[0][0], "size")
        packets = [min(mtu, size - start) + header for start in range(0, size, mtu)]
        targets = setup.scope.host_list("targets", job["targets"]) if "targets" in job else hosts
        return self.least_latency(hosts, targets, packets, job["include_self"])
