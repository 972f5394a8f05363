#include "host/reassembly.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "core/random.h"

namespace lanner {
namespace {

/// What has arrived of one message.
struct Arrived {
    std::uint32_t missing = 0;
    bool is_damaged = false;
    bool has_last = false;
    Time first_injected = never;
};

constexpr std::uint32_t sources = 7;

/// Shuffled. A packet's time of creation is its message's place among all.
std::vector<Packet> packets_of(std::vector<Arrived>& messages, Random& random) {
    std::vector<Packet> packets;
    for (std::uint32_t index = 0; index < messages.size(); ++index) {
        const std::uint32_t count = messages[index].missing = 1 + random.below(4);
        for (std::uint32_t number = 1; number <= count; ++number) {
            Packet& packet = packets.emplace_back();
            packet.created = index;
            packet.source = index % sources;
            packet.data = {index / sources, count};
            packet.is_last = number == count;
            packet.is_corrupt = random.below(10) == 0;
            packet.inject_at(random.below(1000));
        }
    }
    random.shuffle(packets);
    return packets;
}

int overtaken(const Reassembly& reassembly) {
    int count = 0;
    reassembly.for_each_out_of_order([&](int /*account*/, Time /*created*/) { ++count; });
    return count;
}

TEST(Reassembly, EndsEachMessageWithItsFinalPacketInAnyOrder) {
    for (std::uint64_t seed = 1; seed <= 60; ++seed) {
        Random random(seed, 0, Purpose::sampling);
        std::vector<Arrived> messages(4 * seed);
        Reassembly reassembly;
        for (Packet& packet : packets_of(messages, random)) {
            Arrived& message = messages[packet.created];
            message.is_damaged = message.is_damaged || packet.is_corrupt;
            message.has_last = message.has_last || packet.is_last;
            message.first_injected = std::min(message.first_injected, packet.injected());
            const Reassembly::State state = reassembly.add(packet);
            if (--message.missing > 0) {
                ASSERT_EQ(state, Reassembly::State::partial);
            } else {
                ASSERT_EQ(state,
                          message.is_damaged ? Reassembly::State::lost : Reassembly::State::whole);
                ASSERT_EQ(packet.injected(), message.first_injected);
            }
            ASSERT_EQ(overtaken(reassembly),
                      std::count_if(messages.begin(), messages.end(), [](const Arrived& each) {
                          return each.missing > 0 && each.has_last;
                      }));
        }
    }
}

}  // namespace
}  // namespace lanner
