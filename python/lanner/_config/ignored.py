"""Finds the keys that a user set in vain, or most likely by mistake."""

from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from lanner._base import units
from lanner._base.checks import as_list
from lanner._base.declarations import LINK_KINDS
from lanner._base.engine import constant
from lanner._base.errors import show
from lanner._base.typed import Bytes
from lanner._config.idle import has_parallel_global_links
from lanner._config.ignored_by_jobs import rules_of_host, rules_of_job
from lanner._config.job_warnings import patterns_of
from lanner._config.setup import Setup

_Key = tuple[str, ...]
_Rule = tuple[object, str, str]
"""A condition, the patterns of the keys that have no effect if it is true, and the reason."""


def warnings_about_keys(
    given: Mapping[str, Any], setup: Setup, changed: Collection[_Key]
) -> Iterator[str]:
    """`changed` are the keys and whole tables that were set after the experiment was given."""
    # A result's experiment has every default filled in, and nobody chose those.
    # Results of the first release have no [congestion] and no [host].
    has_all_tables = {*given, "congestion", "host"} == {*setup.filled}
    is_filled_in = has_all_tables and given["links"].keys() >= {*LINK_KINDS}
    values = dict(_leaves(given))
    chosen = [k for k in values if not is_filled_in or any(k[: len(c)] == c for c in changed)]
    for table, rules in _rules(setup):
        # A plug-in's parameters may share their names with ours, but not their meanings.
        if (model := setup.models.get(".".join(table))) and model.plugin:
            continue
        names = [".".join(key[len(table) :]) for key in chosen if key[: len(table)] == table]
        for applies, patterns, reason in rules if names else ():
            vain = [n for n in names if any(fnmatchcase(n, each) for each in patterns.split())]
            if applies and vain:
                names = [name for name in names if name not in vain]
                keys = ", ".join(".".join((*table, name)) for name in vain)
                yield f"{keys}: {'has' if len(vain) == 1 else 'have'} no effect, as {reason}"
    for key, value in values.items():
        yield from _sizes_in_bits(key, value, setup)


def _leaves(table: Mapping[str, Any], prefix: _Key = ()) -> Iterator[tuple[_Key, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, (*prefix, name))
        else:
            yield (*prefix, name), value


def _sizes_in_bits(key: _Key, value: object, setup: Setup) -> Iterator[str]:
    # The last part of a key may be a class. Flits are commonly sized in bits.
    typed = setup.values.get(".".join(key), setup.values.get(".".join(key[:-1])))
    if not any(isinstance(each, Bytes) for each in as_list(typed)) or "flit" in key:
        return
    for text in as_list(value):
        if (size := units.parse(text, "size")) and text.strip().endswith("b"):
            yield (
                f"{'.'.join(key)}: {show(text)} is in bits, and so {int(size):,} bytes; "
                f"for bytes, write {show(text.strip()[:-1] + 'B')}"
            )


def _rules(setup: Setup) -> Iterator[tuple[_Key, Iterator[_Rule]]]:
    yield ("run",), _run(setup)
    yield ("links",), _links(setup)
    yield ("routing",), _routing(setup)
    yield ("switch",), _switch(setup)
    yield ("nic",), _nic(setup)
    yield ("congestion",), _congestion(setup)
    yield ("arbiter",), _arbiter(setup)
    yield ("host",), rules_of_host(setup)
    for name, job in setup.filled["job"].items():
        yield ("job", name), _job(name, job, setup)


def _run(setup: Setup) -> Iterator[_Rule]:
    yield setup.time("duration"), "notice_delay *_timeout", "run.duration ends the run"


def _links(setup: Setup) -> Iterator[_Rule]:
    topology, links = setup.topology, setup.filled["links"]
    present = topology.link_kinds
    for kind in LINK_KINDS:
        yield kind not in present, f"{kind}.*", f"this topology has no {kind} links"
    yield present == ["host"], "error_rate", "this topology has no links between switches"
    own = {"bandwidth": topology.bandwidths, "latency": topology.latencies, "error_rate": {}}
    for name, figures in own.items():
        stated = topology.kinds_with_own(figures)
        noun = "speed" if name == "bandwidth" else name
        reason = f"the fabric's file gives the {noun} of each such link"
        yield stated == present, name, reason
        yield True, " ".join(f"{kind}.{name}" for kind in stated), reason
        users = [kind for kind in present if name in links[kind] and kind not in stated]
        is_replaced = all(name in setup.given["links"].get(kind, {}) for kind in users)
        yield is_replaced, name, "each kind of link has its own"


def _routing(setup: Setup) -> Iterator[_Rule]:
    routing = setup.filled["routing"]
    used = setup.routing_algorithms()
    yield (
        not used & {"ugal", "piggyback", "par"},
        "threshold threshold_share candidates load* discount_round_trip parallel_links",
        "no class is routed by ugal, piggyback or par",
    )
    yield "threshold_share" in routing, "threshold", "routing.threshold_share is set"
    yield used == {"minimal"}, "intermediate", "no class takes detours"
    topology = setup.topology
    is_dragonfly = topology.model.name == "dragonfly" and not topology.damage
    yield not is_dragonfly, "parallel_links", "other networks always weigh parallel links"
    yield "par" not in used, "bias", "no class is routed by par"
    yield "piggyback" not in used, "flag_*", "no class is routed by piggyback"
    shape = topology.values
    if is_dragonfly:
        yield (
            not has_parallel_global_links(topology),
            "parallel_links",
            "one link joins each two groups",
        )
    elif shape["kind"] != "dragonfly":
        yield "valiant" not in used, "intermediate", "detours here always pass a third group's leaf"
    has_ties = shape["kind"] == "torus" and any(n % 2 == 0 for n in as_list(shape["shape"]))
    is_single = set(as_list(shape.get("trunk", 1))) == {1}
    yield is_single and not has_ties, "spread", "each hop has only one link to take"
    yield (
        routing.get("feedback_comparison") is False,
        "lower_threshold upper_threshold feedback_half_life",
        "routing.feedback_comparison is off",
    )
    yield topology.switches == 1, "up spread avoid_deadlock", "there is only one switch"


def _switch(setup: Setup) -> Iterator[_Rule]:
    switch, nic = setup.filled["switch"], setup.filled["nic"]
    stash = switch.get("stash", {}).get("use")
    yield (
        switch.get("buffer_sharing") == "static",
        "lane_reserve least_reserve pool_share.*",
        "buffers are static",
    )
    has_one_mport = setup.topology.ports <= int(constant("mport_ports"))
    # Omni-Path's central buffer has no lane_min.
    has_centre = switch["kind"] == "omnipath" and not has_one_mport
    yield (
        "lane_min" in switch,
        "least_reserve" + " lane_reserve" * (not has_centre),
        "switch.lane_min is set",
    )
    yield (
        not nic["ecn"]["react"] and stash != "congestion",
        "ecn_*",
        "nic.ecn.react is off",
    )
    yield stash == "none", "stash.capacity stash.*_*", 'switch.stash.use is "none"'
    yield stash == "congestion", "stash.side_band_latency", "only retransmission uses a side band"
    for kind in LINK_KINDS:
        keys = f"stash.{kind}_share pool_share.{kind}"
        yield kind not in setup.topology.link_kinds, keys, f"no link is {kind}"
    yield has_one_mport, "centre_*", "a switch has only one MPort"
    yield setup.topology.switches == 1, "vc_choice", "there is only one switch"
    if switch["kind"] == "ethernet":
        yield from _ethernet(setup)


def _ethernet(setup: Setup) -> Iterator[_Rule]:
    switch = setup.filled["switch"]
    yield "input_buffer" in switch, "injection_queue", "switch.input_buffer is set"
    yield {"input_buffer", "output_buffer"} <= {*switch}, "transit_queue", "both buffers are set"
    yield not _pauses(setup), "headroom pause_threshold resume_threshold", "links have credits"
    yield _pauses(setup) and not setup.external, "credit_return", "links have no credits"
    yield setup.topology.switches == 1, "credit_check", "there is only one switch"
    sampling, routing = "sampling equilibrium *weight sample_* notice*", setup.models["routing"]
    yield _scheme(setup) == "qcn", sampling, 'congestion.kind "qcn" reads these from [congestion]'
    yield (
        routing.name != "qcn" and not routing.plugin and not setup.values["nic.qcn.react"],
        sampling,
        'nothing reacts to CNMs without nic.qcn.react or routing.kind "qcn"',
    )


def _scheme(setup: Setup) -> str:
    return setup.models["congestion"].name


def _congestion(setup: Setup) -> Iterator[_Rule]:
    yield _scheme(setup) == "none", "classes", 'congestion.kind is "none"'
    own = setup.filled["congestion"]
    yield _pauses(setup), "victims victim_mask", "under PFC every port that sends is a root"
    yield "victim_mask" in own, "victims", "congestion.victim_mask is set"
    yield "table" in own, "limit max_delay*", "congestion.table is set"
    yield own.get("form") == "paper", "cut_period", "each CNP cuts the rate in the paper's form"
    yield own.get("form") == "adapter", "increase_bytes", "an adapter counts no bytes"


def _pauses(setup: Setup) -> bool:
    return bool(setup.filled["switch"].get("flow_control") == "pause")


def _nic(setup: Setup) -> Iterator[_Rule]:
    nic = setup.filled["nic"]
    ecn, qcn = nic["ecn"]["react"], nic["qcn"]["react"]
    resends = setup.filled["switch"].get("stash", {}).get("use") == "retransmission"
    yield not ecn, "ecn.window* ecn.decrease ecn.recovery", "nic.ecn.react is off"
    yield not qcn, "qcn.gain qcn.*increase qcn.*_*", "nic.qcn.react is off"
    by_class = nic["send_queues"] == "class"
    # Any scheme that may hold back single flows has queues by destination.
    may_limit_flows = ecn or _scheme(setup) not in ("none", "qcn")
    limits_flows = _scheme(setup) == "dcqcn" or setup.values.get("congestion.index_for") == "flow"
    yield (
        by_class and limits_flows,
        "send_queues",
        "slowing single flows needs queues by destination",
    )
    has_windows = ecn or _scheme(setup) == "ecn"
    yield by_class and not may_limit_flows, "open_messages", 'nic.send_queues is "class"'
    yield by_class and has_windows, "send_queues", "ECN needs queues by destination"
    yield (
        not nic["acknowledge"] and (has_windows or resends),
        "acknowledge",
        "ECN and retransmission need acknowledgements",
    )
    is_synthetic = (job["kind"] == "synthetic" for job in setup.filled["job"].values())
    yield not any(is_synthetic), "backlog", "no job is synthetic"
    yield _pauses(setup) and not setup.external, "input_buffer", "a NIC never sends PFC frames"


def _arbiter(setup: Setup) -> Iterator[_Rule]:
    yield "opafm" in setup.filled["arbiter"], "force_qos", "the file is not an opensm.conf"


def _job(name: str, job: Mapping[str, Any], setup: Setup) -> Iterator[_Rule]:
    if job["kind"] == "synthetic":
        yield from _synthetic(name, job, setup)
    yield job["placement"] != "stride", "stride", 'placement is not "stride"'
    yield from rules_of_job(job)
    yield "trace" not in job, "trace_from", "trace is not set"
    yield "small_class" not in job, "small_limit", "small_class is not set"
    yield job.get("compute") is False, "compute_scale", "compute is off"
    yield job.get("compute") is False, "skip_to*", "compute is off"
    yield job.get("compute_scale") == 0, "skip_to*", "compute_scale is 0"
    yield job["kind"] in ("halo3d", "fft"), "long_allreduce", "the program has no allreduce"
    yield job["kind"] == "halo3d", "collective_class", "the program has no collective"
    yield (
        job["kind"] != "trace" and job.get("ranks_per_host") == 1,
        "local_*",
        "no two ranks share a host",
    )
    yield job.get("encoding") == "cbr", "frame_deviation", 'encoding is "cbr"'
    yield "streams" in job, "load", "streams is set"
    has_circuits = setup.filled["switch"]["kind"] == "pcs"
    yield not has_circuits, "most_attempts", 'switch.kind is not "pcs"'
    yield has_circuits, "streams_per_vc", "a circuit has a VC of its own"


def _synthetic(name: str, job: Mapping[str, Any], setup: Setup) -> Iterator[_Rule]:
    patterns = patterns_of(job)
    for pattern, keys in {
        "connections": "connections",
        "hot_region": "hot_*",
        "incast": "fan_in",
    }.items():
        yield pattern not in patterns, keys, f"the pattern is not {show(pattern)}"
    yield len(patterns) == 1, "later_pattern change_at", "later_pattern is the same as pattern"
    yield patterns == {"incast"}, "include_self", "an incast's receivers never send"
    yield job["arrivals"] != "burst", "burst", 'arrivals is not "burst"'
    end = setup.time("warmup") + setup.time("duration")
    yield (
        setup.time("duration") and setup.values.get(f"job.{name}.change_at", 0) >= end,
        "later_pattern change_at",
        "the run ends before change_at",
    )
    start, change, stop = (
        setup.values.get(f"job.{name}.{k}") for k in ("start", "change_at", "stop")
    )
    if change is not None:
        yield stop and change >= stop, "later_pattern change_at", "the job stops before change_at"
        yield change <= start, "pattern", "change_at is not after start"
