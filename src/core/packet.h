#pragma once

#include <cstdint>

#include "core/bits.h"
#include "core/message_header.h"
#include "core/time.h"

namespace lanner {

using HostId = std::uint32_t;
/// Switches come first, then hosts.
using NodeId = std::uint32_t;

inline constexpr int max_packet_flits = 65535;

constexpr std::int64_t flits_for(std::int64_t bytes, int flit_bytes) {
    return divide_up<std::int64_t>(bytes, flit_bytes);
}

struct DataHeader {
    /// The message's number at its source, and how many packets it has.
    std::uint32_t message;
    std::uint32_t packets;
};

/// What an ACK says of the data packet that it answers.
struct AckHeader {
    std::uint32_t flits;
    /// The number under which the packet's first switch keeps a copy, if it does.
    std::uint16_t ticket;
    std::uint8_t level;
    /// Whether the packet arrived with a congestion mark.
    bool echoes_mark;
};

/// A congestion notification: QCN's CNM, InfiniBand's BECN or RoCE's CNP. The packet goes from
/// the congested flow's destination, or from a switch in its name, to the flow's source.
struct NotificationHeader {
    enum class Origin : std::uint8_t { port_to_switch, port_to_host, nic };

    /// How severe the congestion is, in the scheme's own measure.
    std::uint32_t feedback;
    /// The class of the congested flow.
    std::uint8_t level;
    Origin origin;
};

struct alignas(64) Packet {
    /// A NACK is the corrupt data packet itself, turned round, so it keeps that packet's header.
    enum class Kind : std::uint8_t { data, notification, ack, nack };

    Packet* next = nullptr;
    /// The earliest time at which the last flit can leave the queue that holds the packet.
    Time tail = 0;
    /// When the message was created.
    Time created = 0;
    /// A packet with a `MessageHeader` keeps its time of injection there.
    union {
        /// A `MessageHeader`, or the SST event for which a foreign packet stands in.
        void* payload = nullptr;
        Time injected_without_payload;
    };
    HostId source = 0;
    HostId destination = 0;
    /// `kind` says which.
    union {
        DataHeader data{0, 1};
        AckHeader ack;
        NotificationHeader notification;
    };
    /// On the wire, header included.
    std::uint32_t bytes : 24;
    Kind kind : 2;
    /// Whether an SST endpoint sent it.
    bool is_foreign : 1;
    /// The congestion mark: ECN, or InfiniBand's FECN.
    bool is_marked : 1;
    bool is_corrupt : 1;
    /// Whether it has left the minimal path.
    bool is_misrouted : 1;
    /// Whether it is the last that was cut from its message.
    bool is_last : 1;
    bool has_header : 1;
    std::uint16_t flits = 0;
    /// Stands for the job and the class in which a data packet is counted.
    std::uint16_t account = 0;
    /// For a switch's own use: the port by which the packet will leave it, or its copy's ticket.
    std::uint16_t tag = 0;
    /// One more than the group or switch that a detour is to pass through; zero for none.
    std::uint16_t via = 0;
    /// The service level: the position of the packet's class.
    std::uint8_t level = 0;
    /// The lane, and the virtual channel beneath it, on the link last chosen.
    std::uint8_t lane = 0;
    std::uint8_t channel = 0;

    bool is_data() const { return kind == Kind::data; }
    /// Whether a job injected it, or it stands for such a packet until that is resent.
    bool is_tallied() const { return (is_data() || kind == Kind::nack) && !is_foreign; }
    /// Tells a data packet's message from those of all sources.
    std::uint64_t message_key() const { return std::uint64_t{source} << 32U | data.message; }
    /// The first word of whichever header it has, for hashes that should differ between messages.
    std::uint32_t entropy() const { return data.message; }

    MessageHeader* header() const {
        return has_header ? static_cast<MessageHeader*>(payload) : nullptr;
    }

    void attach(MessageHeader* carried) {
        has_header = carried != nullptr;
        payload = carried;
    }

    /// When its head left its NIC. A foreign packet does not know.
    Time injected() const { return has_header ? header()->injected : injected_without_payload; }

    void inject_at(Time time) {
        if (has_header) {
            header()->injected = time;
        } else {
            injected_without_payload = time;
        }
    }

    Time vtick() const { return has_header ? header()->vtick : 0; }
};

static_assert(sizeof(Packet) == 64);

/// A FIFO threaded through its packets.
class PacketQueue {
public:
    bool empty() const { return front_ == nullptr; }
    Packet* front() const { return front_; }

    void push(Packet* packet) {
        packet->next = nullptr;
        (empty() ? front_ : back_->next) = packet;
        back_ = packet;
    }

    Packet* pop() {
        Packet* const packet = front_;
        front_ = packet->next;
        return packet;
    }

private:
    Packet* front_ = nullptr;
    Packet* back_ = nullptr;
};

}  // namespace lanner
