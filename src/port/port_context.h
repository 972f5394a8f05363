#pragma once

#include <cstdint>
#include <utility>

#include "arbiter/arbiter.h"
#include "core/recorder.h"
#include "kernel/kernel.h"
#include "port/port_probe.h"

namespace lanner {

LANNER_COUNTER(acknowledgements, "ACKs sent, by the class of the data packet that they answer")
LANNER_COUNTER(refusals, "NACKs sent for corrupt packets, by the class of those")

/// The class of the network's own packets. It follows the user's classes, and goes before them.
struct ControlClass {
    std::uint8_t level = 0;
    std::uint8_t lane = 0;
};

/// What all ports of a network share.
struct PortContext {
    Packet* control_packet(Packet::Kind kind, HostId source, HostId destination, int bytes) const {
        return &address(*kernel->packets().make(), kind, source, destination, bytes);
    }

    Packet* ack_for(const Packet& data) const {
        Packet* const ack =
            control_packet(Packet::Kind::ack, data.destination, data.source, flit_bytes);
        ack->ack = {data.flits, data.tag, data.level, data.is_marked};
        return ack;
    }

    /// Turns a corrupt packet into its own NACK.
    Packet* turn_into_nack(Packet& data) const {
        data.is_misrouted = data.is_corrupt = false;
        return &address(data, Packet::Kind::nack, data.destination, data.source, flit_bytes);
    }

    /// A congestion notification to the source of `about`.
    Packet* notification_for(const Packet& about, NotificationHeader::Origin origin, int feedback,
                             int bytes) const {
        Packet* const packet =
            control_packet(Packet::Kind::notification, about.destination, about.source, bytes);
        packet->notification = {static_cast<std::uint32_t>(feedback), about.level, origin};
        return packet;
    }

    Kernel* kernel;
    /// Null where there is only one class, and so nothing to decide.
    const ArbiterConfig* arbiter_config;
    int flit_bytes;
    /// When the measured window opens.
    Time warmup;
    Recorder* recorder;
    /// The node of host 0.
    NodeId first_host = 0;
    ControlClass control{};
    /// Null where no completion detector can ask for an inspection.
    Inspector* inspector = nullptr;
    /// Null unless the run is monitored or traced.
    PortProbe* probe = nullptr;

private:
    Packet& address(Packet& packet, Packet::Kind kind, HostId source, HostId destination,
                    int bytes) const {
        packet.kind = kind;
        packet.source = source;
        packet.destination = destination;
        packet.bytes = static_cast<std::uint32_t>(bytes);
        packet.flits = static_cast<std::uint16_t>(flits_for(bytes, flit_bytes));
        packet.level = control.level;
        packet.lane = control.lane;
        packet.channel = 0;
        return packet;
    }
};

}  // namespace lanner
