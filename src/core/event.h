#pragma once

#include <array>
#include <cstdint>

#include "core/bits.h"
#include "core/packet.h"
#include "core/time.h"

namespace lanner {

/// A node receives simultaneous events in this order, and by port within a kind.
enum class EventKind : std::uint8_t {
    credit,
    /// A PFC frame that stops one queue of the output or, if it is stopped, lets it go on.
    pfc_frame,
    /// A message outside the data path: between routers, or to the completion detector.
    side_band,
    packet,
    /// A flit of a worm other than its head, which is a `packet`.
    flit,
    /// A node's own alarms.
    link_alarm,
    crossbar_input_free,
    crossbar_output_free,
    wake_up,
    /// From the completion detector, which asks whether the node's queues move.
    inspection,
};

struct Event {
    Time time;
    union {
        Packet* packet;
        std::int64_t value;
    };
    NodeId node;
    EventKind kind;
    std::uint8_t queue;
    std::uint16_t port;

    static Event of(EventKind kind, Time time, NodeId node, int port = 0, int queue = 0,
                    std::int64_t value = 0) {
        Event event{time,
                    {},
                    node,
                    kind,
                    static_cast<std::uint8_t>(queue),
                    static_cast<std::uint16_t>(port)};
        event.value = value;
        return event;
    }

    static Event arrival(Time time, NodeId node, int port, int queue, Packet* packet) {
        Event event = of(EventKind::packet, time, node, port, queue);
        event.packet = packet;
        return event;
    }

    /// An arrival has its packet. A link's alarm may name one that waits, only to have it fetched.
    bool names_packet() const {
        constexpr Mask kinds =
            bit(static_cast<int>(EventKind::packet)) | bit(static_cast<int>(EventKind::link_alarm));
        return has_bit(kinds, static_cast<int>(kind)) & (value != 0);
    }

    /// Orders the simultaneous events of one node. Events of equal rank must commute.
    std::uint32_t rank() const {
        // Kind, port and queue, in a form that compiles to one load and a rotation.
        const std::uint32_t stored = std::uint32_t{port} << 16U | std::uint32_t{queue} << 8U |
                                     static_cast<std::uint8_t>(kind);
        return stored >> 8U | stored << 24U;
    }

    /// Time and rank as one number, which compares without a branch.
    uint128 order() const { return uint128{static_cast<std::uint64_t>(time)} << 64U | rank(); }
};

/// Everything that is due at one node at one time.
struct Inbox {
    const Event* first;
    const Event* last;

    const Event* begin() const { return first; }
    const Event* end() const { return last; }
};

}  // namespace lanner
