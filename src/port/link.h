#pragma once

#include "core/event.h"

namespace lanner {

enum class LinkKind : std::uint8_t { host, local, global };

/// A cable as one of its ends sees it.
struct Link {
    NodeId peer = 0;
    int peer_port = 0;
    /// Bits per second; zero on a port without a cable.
    double bandwidth = 0;
    /// The cable's one-way delay, which is all that a credit takes.
    Time latency = 0;
    /// What a head takes on top of that: the pipeline stages on both sides that decide nothing.
    Time pipeline = 0;
    /// The virtual channels that routing needs beneath each lane.
    int channels = 1;
    LinkKind kind = LinkKind::local;
    /// Whether the peer is handed a packet when its tail arrives, rather than its head.
    bool delivers_at_tail = false;
    /// Whether PFC takes the place of credits, in both directions.
    bool uses_pfc = false;
    /// Whether the peer is a host that may count a packet as soon as it is sent.
    bool peer_receives_ahead = false;

    bool connected() const { return bandwidth > 0; }

    /// A credit, a PFC frame or a side-band message that leaves at `time`.
    Event signal(EventKind of_kind, Time time, int queue, std::int64_t value) const {
        return Event::of(of_kind, time + latency, peer, peer_port, queue, value);
    }

    Time arrival_of(Time departure) const { return departure + latency + pipeline; }

    /// A packet, or without one a later flit of its worm, that the peer may have from `time` on.
    Event carrying(Packet* packet, Time time, int queue) const {
        Event event = Event::arrival(arrival_of(time), peer, peer_port, queue, packet);
        if (packet == nullptr) event.kind = EventKind::flit;
        return event;
    }
};

/// How many flits a link carries in a time.
inline double flits_in(Time time, const Link& link, int flit_bytes) {
    return static_cast<double>(time) * link.bandwidth / 8 / flit_bytes / second;
}

/// How many a busy link has sent and not yet been credited for.
inline double round_trip_flits(const Link& link, int flit_bytes) {
    return flits_in(2 * link.latency + link.pipeline, link, flit_bytes);
}

}  // namespace lanner
