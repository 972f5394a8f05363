"""Warns of mechanisms that an experiment turns on, or expects, but that cannot act in it."""

from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

from lanner._base.errors import show
from lanner._config.settings import Settings
from lanner._network.topology import Topology


def about_routing(
    settings: Settings, topology: Topology, given: Mapping[str, Any]
) -> Iterator[str]:
    routing = settings.filled["routing"]
    if settings.models["routing"].plugin:
        return
    usual = (topology.own_routings or topology.routings)[0]
    if given.get("kind", "minimal") == "minimal" and usual not in topology.routings:
        yield (
            f"routing.kind: is {show(routing['kind'])}, as {show(usual)} cannot go round failures; "
            "set it on the intact network too, or a comparison will show the change of routing"
        )
    if topology.damage and has_parallel_global_links(topology):
        for name in sorted(settings.routing_algorithms() & {"minimal", "valiant"}):
            yield (
                f"routing.kind: with failures, {show(name)} takes the nearest of parallel global "
                'links, and without them any; compare the two under "ecmp" or "ugal", or '
                "shorter paths will hide the damage"
            )
    is_intact_dragonfly = topology.model.name == "dragonfly" and not topology.damage
    passes_any_switch = (
        routing.get("intermediate") == "switch" and "valiant" in settings.routing_algorithms()
    )
    if "intermediate" in routing and (is_intact_dragonfly or not passes_any_switch):
        leaves = (topology.attachment(host)[0] for host in range(topology.hosts))
        if len(set(map(topology.group_of, leaves))) < 3:
            yield (
                f"routing.kind: {show(routing['kind'])} takes no detour through a third "
                "group, as the network has none"
            )
    is_flagging = (
        "piggyback" in settings.routing_algorithms() and topology.model.name == "dragonfly"
    )
    if is_flagging and topology.values["global_links_per_switch"] <= routing["flag_factor"]:
        yield (
            "routing.flag_factor: piggyback flags no link and so acts as ugal, as no link's load "
            "can be over that many times the mean of a switch's global links; lower it"
        )


def has_parallel_global_links(topology: Topology) -> bool:
    if topology.model.name != "dragonfly":
        return False
    shape = topology.values
    links = shape["switches_per_group"] * shape["global_links_per_switch"]
    return bool(links >= 2 * (shape["groups"] - 1) > 0)


def about_placement(settings: Settings, topology: Topology) -> Iterator[str]:
    for name, job in settings.filled["job"].items():
        if job["placement"] == "group":
            leaves = {topology.attachment(host)[0] for host in range(topology.hosts)}
            if len(set(map(topology.group_of, leaves))) == len(leaves):
                yield f'job.{name}.placement: acts as "switch", as no group has several with hosts'
            return


def about_switch(settings: Settings, topology: Topology) -> Iterator[str]:
    ports, switch = topology.ports, settings.filled["switch"]
    for name in ("rows", "columns"):
        if name in switch and (used := ceil(ports / ceil(ports / switch[name]))) < switch[name]:
            yield (
                f"switch.{name}: the {ports} ports fill only {used} of the {switch[name]} {name}, "
                f"as the tiles are all alike and take {ceil(ports / switch[name])} each"
            )
    for position, rule in enumerate(settings.values.get("switch.port_sl2vl", ())):
        if any(min(chosen, default=0) >= ports for chosen in (rule.inputs, rule.outputs)):
            yield (
                f"switch.port_sl2vl[{position}]: has no effect, as no switch has a port above "
                f"{ports - 1}"
            )


def about_congestion_control(settings: Settings, topology: Topology) -> Iterator[str]:
    values, host_rate = settings.values, settings.link("host", "bandwidth")
    tables = ["congestion"] * (not settings.models["congestion"].plugin)
    for table in tables + ["nic.qcn"] * values["nic.qcn.react"]:
        if values.get(f"{table}.gain") == 0:
            yield f"{table}.gain: QCN slows nothing, as it is 0"
        if values.get(f"{table}.least_rate", 0) >= host_rate:
            yield f"{table}.least_rate: is not below the hosts' rate, so none is ever slowed"
    for table in tables + ["nic.ecn"] * values["nic.ecn.react"]:
        if values.get(f"{table}.decrease") == 1:
            yield f"{table}.decrease: ECN slows nothing, as a mark multiplies the window by 1"
    longest = max(settings.per_class("nic.mtu")) + values["nic.header"]
    if values["congestion.kind"] == "fecn" and values["congestion.least_packet"] > longest:
        yield "congestion.least_packet: FECN marks nothing, as every packet is shorter"
    for table in ("switch", *tables):
        if settings.filled[table].get("sampling") == "input" and topology.switches == 1:
            yield f"{table}.sampling: QCN samples nothing, as every input is from a host"


def about_endpoints(settings: Settings) -> Iterator[str]:
    """For an experiment with `external.hosts`, whose NICs are SST's."""
    values = settings.values
    nics_react = values["nic.ecn.react"] or values["nic.qcn.react"]
    if settings.filled["congestion"]["kind"] != "none" or nics_react:
        yield (
            "external.hosts: congestion control slows only the experiment's own jobs; "
            "SST's endpoints neither return marks nor slow down"
        )
    costs = ["nic.header"] * bool(values["nic.header"]) + ["[host]"] * settings.has_host_costs()
    if costs:
        yield (
            f"external.hosts: only the experiment's own jobs pay the costs of {' and '.join(costs)}"
            "; give SST's endpoints theirs in their own models"
        )
