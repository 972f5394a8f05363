#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/event.h"
#include "sst/headers.h"

namespace lanner {

/// All that one region sends to another in one window.
class Batch final : public SST::Event {
public:
    Batch() = default;
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;

    ~Batch() override {
        for (const merlin::RtrEvent* event : payload) delete event;
    }

    void serialize_order(SST::Core::Serialization::serializer& ser) override {
        Event::serialize_order(ser);
        as_bytes(ser, events);
        as_bytes(ser, packets);
        as_bytes(ser, headers);
        as_bytes(ser, wire_times);
        SST_SER(payload);
        SST_SER(end);
    }

    std::vector<lanner::Event> events;
    /// Those of the events that have a packet, and those of the packets that have a payload, in
    /// order.
    std::vector<Packet> packets;
    std::vector<MessageHeader> headers;
    std::vector<merlin::RtrEvent*> payload;
    /// In a monitored run, each packet's time on the wire so far.
    std::vector<Time> wire_times;
    /// When the run ends, if that is news.
    Time end = never;

private:
    template <class Item>
    static void as_bytes(SST::Core::Serialization::serializer& ser, std::vector<Item>& items) {
        std::uint64_t count = items.size();
        SST_SER(count);
        items.resize(count);
        ser.raw(items.data(), count * sizeof(Item));
    }

    ImplementSerializable(lanner::Batch)
};

/// The first word of Merlin's handshake, by which a switch tells Lanner's NIC from the stock one.
class NicGreeting final : public merlin::RtrInitEvent {
    ImplementSerializable(lanner::NicGreeting)
};

/// A packet from Lanner's NIC. To Merlin it is an ordinary one.
class NumberedPacket final : public merlin::RtrEvent {
public:
    using RtrEvent::RtrEvent;

    void serialize_order(SST::Core::Serialization::serializer& ser) override {
        RtrEvent::serialize_order(ser);
        SST_SER(number);
        SST_SER(created);
    }

    /// Replaces a packet that was made before its NIC knew its own number.
    NumberedPacket* resent_from(std::int64_t source, int flit_bits) {
        const std::unique_ptr<NumberedPacket> old(this);
        auto* const packet = new NumberedPacket(takeRequest(), source, getRouteVN());
        packet->computeSizeInFlits(flit_bits);
        packet->number = number;
        packet->created = created;
        return packet;
    }

    /// Counts the packets from one NIC to another in one class.
    std::uint64_t number = 0;
    Time created = 0;

    ImplementSerializable(lanner::NumberedPacket)
};

/// One word of Merlin's handshake.
using Word = merlin::RtrInitEvent;

template <class Kind = Word>
Kind* handshake(Word::Commands command, int number, const SST::UnitAlgebra& quantity = {}) {
    auto* const word = new Kind();
    word->command = command;
    word->int_value = number;
    word->ua_value = quantity;
    return word;
}

inline SST::UnitAlgebra bits_per_second(double bandwidth) {
    return SST::UnitAlgebra(concat(static_cast<std::int64_t>(bandwidth), "b/s"));
}

inline merlin::BaseRtrEvent::RtrEventType type_of(const SST::Event* event) {
    return static_cast<const merlin::BaseRtrEvent*>(event)->getType();
}

}  // namespace lanner
