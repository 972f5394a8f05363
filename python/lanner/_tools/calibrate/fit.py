"""Fits host costs to a closed form of two hosts on one switch. Times are in nanoseconds.

The costs that have a cause come first, and exceed no measurement by much. What is left
at each size goes into the tables by size.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from lanner._base.size_tables import LEAST_EAGER_LIMIT
from lanner._tools.calibrate.benchmarks import Curve, Measured

Array = NDArray[Any]

WINDOW = 64
"""The messages that osu_bw sends before it awaits an answer, unless told otherwise."""
ASSUMED_CPU_SHARE = 0.15
"""Without osu_bw: the share of the least latency that is CPU time at each end, as on CSD3."""
SHORT_MESSAGE = 64
"""Only a message of at most so many bytes shows the costs that do not grow with its size."""

_OSU_BW_ANSWER_BYTES = 4
_USUAL_EAGER_LIMIT = 16384
_SHORT_MESSAGES_PER_RENDEZVOUS = 2.6
_LONG_MESSAGE = 262144
_WIDEST_SPACING = 4
# A row of a table must change a result by more than this.
_TOLERANCE = 0.025
# The most by which the fit may slow osu_bw's windows, to come nearer to an endless stream.
_MOST_SHIFT = 0.11
# Beyond this error in latency, a higher eager limit is tried.
_MOST_ERROR = 0.1


@dataclass(frozen=True)
class Wire:
    """The network between the two hosts."""

    latency: float
    per_flit: float
    flit: int
    mtu: int
    header: int
    control: int
    """The bytes of an empty message."""

    def time(self, sizes: Array, gaps: Array | float = 0.0) -> Array:
        """From a message's first byte to its last, with its gap spread over its packets."""
        sizes = np.where(sizes > 0, sizes, self.control)
        full = np.ceil(sizes / self.mtu) - 1
        spacing = np.maximum(self._packet(np.array(self.mtu)), gaps / (full + 1))
        return np.asarray(full * spacing + self._packet(sizes - full * self.mtu))

    def _packet(self, payloads: Array) -> Array:
        return np.asarray(np.ceil((payloads + self.header) / self.flit) * self.per_flit)


@dataclass(frozen=True)
class Costs:
    wire: Wire
    eager_limit: int
    overhead: float
    """At each end."""
    delay: float
    copy_per_byte: float
    rendezvous: float
    delay_by_size: Curve = field(default_factory=dict)
    gap_by_size: Curve = field(default_factory=dict)
    send_overhead_by_size: Curve = field(default_factory=dict)
    is_limit_seen: bool = False
    """Whether the latency has a step at the eager limit."""

    def cpu(self, sizes: Array) -> Array:
        return np.asarray(self.overhead + self.copy_per_byte * sizes * (sizes <= self.eager_limit))

    def sender(self, sizes: Array) -> Array:
        return np.asarray(self.cpu(sizes) + _at(self.send_overhead_by_size, sizes))

    def gap(self, sizes: Array) -> Array:
        beyond = np.maximum(1, sizes / max(self.gap_by_size, default=1))
        return np.asarray(_at(self.gap_by_size, sizes) * beyond)

    def latency(self, sizes: Array) -> Array:
        handshake = 2 * self._flight(np.array(self.wire.control)) + self.rendezvous
        at_cpus = self.sender(sizes) + self.cpu(sizes)
        return np.asarray(at_cpus + self._flight(sizes) + handshake * (sizes > self.eager_limit))

    def period(self, sizes: Array) -> Array:
        """The time of each message in a stream."""
        at_nic = np.maximum(self.wire.time(sizes), self.gap(sizes))
        return np.asarray(np.maximum(self.sender(sizes), at_nic + self.request(sizes)))

    def request(self, sizes: Array) -> Array:
        """What the request for a rendezvous takes at the NIC."""
        control = np.array(self.wire.control)
        time = np.maximum(self.wire.time(control), self.gap(control))
        return np.asarray(time * (sizes > self.eager_limit))

    def _flight(self, sizes: Array) -> Array:
        on_wire = self.wire.latency + self.wire.time(sizes, self.gap(sizes))
        return np.asarray(on_wire + self.delay + _at(self.delay_by_size, sizes))


def _at(curve: Curve, sizes: Array) -> Array:
    return np.asarray(np.interp(sizes, list(curve) or [0], list(curve.values()) or [0]))


def _curve(sizes: Array, values: Array) -> Curve:
    return dict(zip(sizes.tolist(), values.tolist(), strict=True))


def _arrays(curve: Curve) -> tuple[Array, Array]:
    return np.array(list(curve), int), np.array(list(curve.values()), float)


def has_short(curve: Curve) -> bool:
    return any(size <= SHORT_MESSAGE for size in curve)


def fit(measured: Measured, wire: Wire) -> Costs:
    latency = {size: 1000 * time for size, time in measured.latency.items()}
    periods = _periods(measured.bandwidth, latency)
    limit, is_seen = _eager_limit(latency, wire)
    sizes, times = _arrays(latency)
    fits = [_fit_at(limit, is_seen, wire, latency, periods)]

    def error(costs: Costs) -> float:
        return float(abs(costs.latency(sizes) / times - 1).max())

    # Where short messages are slow, as over TCP, a rendezvous may cost more than was measured.
    for higher in sizes[sizes > limit].tolist():
        if error(fits[-1]) <= _MOST_ERROR:
            break
        fits.append(_fit_at(higher, False, wire, latency, periods))
    return fits[-1] if error(fits[-1]) <= _MOST_ERROR else fits[0]


def _fit_at(eager_limit: int, is_seen: bool, wire: Wire, latency: Curve, periods: Curve) -> Costs:
    long_periods = _extended(periods, latency, wire)
    if not has_short(periods):
        # Else a short message would take the time of the shortest that was measured.
        long_periods = {1: 0.0} | long_periods
    costs = _fit_causes(wire, eager_limit, latency, periods, long_periods)
    costs = replace(costs, is_limit_seen=is_seen)
    # The tables by size must not carry what is left of the eager protocol over to the rendezvous.
    latency = _latency_around_limit(latency, costs)
    if _is_dense_above(periods, eager_limit) and eager_limit in periods:
        periods, long_periods = (
            _around_limit(each, eager_limit) for each in (periods, long_periods)
        )
    if (first := eager_limit + 1) in latency:
        excess = max(0.0, float(costs.latency(np.array(first))) - latency[first])
        costs = replace(costs, rendezvous=max(0.0, costs.rendezvous - excess))
    costs = _with_overheads(costs, periods, latency)
    return _with_delays(_with_gaps(costs, long_periods, latency), latency)


def _is_dense_above(curve: Curve, limit: int) -> bool:
    """Whether its sizes tell what happens just above the limit."""
    return any(limit < size <= _WIDEST_SPACING * limit for size in curve)


def _around_limit(curve: Curve, limit: int) -> Curve:
    """With the longest eager message and the shortest other, where they lie between its sizes."""
    sizes = np.array([limit, limit + 1] if curve and min(curve) <= limit < max(curve) else [], int)
    return dict(sorted((_curve(sizes, _at(curve, sizes)) | curve).items()))


def _latency_around_limit(latency: Curve, costs: Costs) -> Curve:
    """A step lies right at the limit, so the line through the next two sizes leads back to it."""
    limit = costs.eager_limit
    filled = _around_limit(latency, limit)
    if costs.is_limit_seen and _is_dense_above(latency, limit):
        sizes, times = _arrays({size: time for size, time in latency.items() if size > limit})
        slope = np.diff(times[:2]).sum() / max(1, np.diff(sizes[:2]).sum())
        slope = max(slope, costs.wire.per_flit / costs.wire.flit)
        filled[limit + 1] = max(filled[limit], times[0] - slope * (sizes[0] - limit - 1))
    return filled


def _eager_limit(latency: Curve, wire: Wire) -> tuple[int, bool]:
    """The size after which latency steps up, and True; without a step, a limit that can hold."""
    sizes, times = _arrays(latency)
    at_hosts, least = times - wire.time(sizes), times.min()
    slopes = np.maximum(0, np.diff(at_hosts) / np.diff(sizes))
    steps = np.diff(at_hosts)[1:] - slopes[:-1] * np.diff(sizes)[1:]
    # No rendezvous fits in a message that is faster than about three short ones.
    lowest = sizes[at_hosts < _SHORT_MESSAGES_PER_RENDEZVOUS * least].max(initial=0)
    limits = sizes[1:-1]
    is_step = (steps > least / 2) & (steps > times[1:-1] / 5)
    is_step &= (limits >= max(lowest, LEAST_EAGER_LIMIT)) & (limits <= _LONG_MESSAGE)
    if is_step.any():
        return int(limits[np.argmax(is_step * steps / times[1:-1])]), True
    return int(max(lowest, _USUAL_EAGER_LIMIT)), False


def _periods(bandwidth: Curve, latency: Curve) -> Curve:
    """The time of each message in a stream.

    osu_bw does not print its window, whose last message and answer cross the network alone. The
    result lies between the usual window and one without end, so that both come out near.
    """
    sizes, rates = _arrays({size: rate for size, rate in bandwidth.items() if size > 0})
    endless = 1000 * sizes / rates
    round_trip = _at(latency, sizes) + _at(latency, np.array(_OSU_BW_ANSWER_BYTES))
    windowed = np.maximum(0, WINDOW * endless - round_trip) / (WINDOW - 1)
    shift = np.minimum((endless - windowed) / 2, _MOST_SHIFT * endless)
    return _curve(sizes, windowed + shift)


def _extended(periods: Curve, latency: Curve, wire: Wire) -> Curve:
    """Goes on where osu_bw stops early, as the rate of short messages is not that of long ones."""
    last = max(periods, default=0)
    if last >= _LONG_MESSAGE:
        return periods
    beyond = {size: time for size, time in _periods_by_slope(latency, wire).items() if size > last}
    return periods | (beyond or {2 * last + 1: 0})


def _periods_by_slope(latency: Curve, wire: Wire) -> Curve:
    """The longest messages show a NIC that is slower than its link."""
    sizes, times = _arrays(latency)
    if sizes[-1] < _LONG_MESSAGE:
        return {}
    slope = np.polyfit(sizes[-3:], times[-3:], 1)[0]
    sizes = sizes[sizes > wire.mtu]
    return _curve(sizes, min(slope, times[-1] / sizes[-1]) * sizes) if slope > 0 else {}


def _fit_causes(
    wire: Wire, eager_limit: int, latency: Curve, periods: Curve, long_periods: Curve
) -> Costs:
    """The costs that explain most of the measurements and exceed none: a linear program."""
    sizes, times = _arrays(latency)
    streamed, wanted = _arrays(periods)
    measured = np.concatenate([times, np.maximum(wanted, wire.time(streamed))])

    def shares(unknowns: Array) -> Array:
        # The gap leaves room for a NIC that is as slow as the stream was.
        costs = replace(Costs(wire, eager_limit, *unknowns.tolist()), gap_by_size=long_periods)
        return np.asarray(np.concatenate([costs.latency(sizes), costs.cpu(streamed)]) / measured)

    of_network = shares(np.zeros(4))
    slopes = np.column_stack([shares(unit) - of_network for unit in np.eye(4)])
    room = np.maximum(0, 1 + _TOLERANCE - of_network)
    # An unknown that no measurement depends on is zero.
    most = [None if column.any() else 0.0 for column in slopes.T]
    least = [0.0] * 4
    if not has_short(periods):
        affordable = (room[slopes[:, 0] > 0] / slopes[slopes[:, 0] > 0, 0]).min()
        least[0] = most[0] = min(ASSUMED_CPU_SHARE * times.min(), affordable)
    if not any(size <= eager_limit for size in periods):
        most[2] = 0.0
    best = linprog(-slopes.sum(axis=0), slopes, room, bounds=list(zip(least, most, strict=True)))
    return Costs(wire, eager_limit, *best.x.tolist())


def _with_overheads(costs: Costs, periods: Curve, latency: Curve) -> Costs:
    """A slow stream of eager messages is put down to the sender's CPU, where latency allows it."""
    sizes, wanted = _arrays(periods)
    missing = wanted - costs.cpu(sizes)
    has_room = missing <= (1 + _TOLERANCE) * _at(latency, sizes) - costs.latency(sizes)
    is_short = wanted > costs.period(sizes) * (1 + _TOLERANCE)
    extra = missing * (is_short & has_room & (sizes <= costs.eager_limit))
    if not extra.any():
        return costs
    by_size = _thinned(sizes, extra, _TOLERANCE / 2 * wanted)
    return replace(
        costs, send_overhead_by_size=by_size if has_short(periods) else {1: 0.0} | by_size
    )


def _with_gaps(costs: Costs, periods: Curve, latency: Curve) -> Costs:
    sizes, wanted = _arrays(periods)
    is_short = wanted > costs.period(sizes) * (1 + 1.5 * _TOLERANCE)
    if not is_short.any():
        return costs
    costs = replace(costs, gap_by_size=_curve(sizes, wanted * is_short))
    gaps = np.maximum(0, wanted - costs.request(sizes)) * is_short
    # A gap slows a long message on its own too. Where that is too much, both give way alike.
    costs = replace(costs, gap_by_size=_curve(sizes, gaps))
    excess = np.maximum(0, costs.latency(sizes) - _at(latency, sizes))
    gaps -= np.minimum(excess / 2, gaps / 2) * (sizes > costs.wire.mtu) * (sizes <= max(latency))
    return replace(costs, gap_by_size=_thinned(sizes, gaps, _TOLERANCE * wanted))


def _with_delays(costs: Costs, latency: Curve) -> Costs:
    sizes, times = _arrays(latency)
    delays = np.zeros(len(sizes))
    # The second pass allows for what the first added to the control messages of a rendezvous.
    for _ in range(2):
        so_far = replace(costs, delay_by_size=_curve(sizes, delays))
        delays = np.maximum(0, delays + times - so_far.latency(sizes))
    if (delays <= _TOLERANCE * times).all():
        return costs
    return replace(costs, delay_by_size=_thinned(sizes, delays, _TOLERANCE * times))


def _thinned(sizes: Array, values: Array, slack: Array) -> Curve:
    """Leaves out the inner rows that their neighbours give to within the slack."""
    curve = _curve(sizes, values)
    for size in sizes[1:-1].tolist():
        without = {other: value for other, value in curve.items() if other != size}
        if (abs(_at(without, sizes) - values) <= slack).all():
            curve = without
    return curve
