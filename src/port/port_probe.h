#pragma once

#include "core/packet.h"
#include "port/link.h"

namespace lanner {

/// A packet that starts on a link at `head`, and has left the port at `tail`.
struct Departure {
    NodeId node;
    int port;
    const Link& link;
    Time head;
    Time tail;
};

/// Watches the packets of all output ports, and changes nothing.
class PortProbe {
public:
    virtual ~PortProbe() = default;
    /// The packet enters a switch's output buffer.
    virtual void enter(NodeId node, int port, const Packet& packet, Time now) = 0;
    /// The packet crosses a stage of a switch that takes this long even when it is idle.
    virtual void cross(const Packet& packet, Time delay) = 0;
    /// The packet leaves a switch or a NIC.
    virtual void leave(const Departure& departure, const Packet& packet) = 0;
};

}  // namespace lanner
