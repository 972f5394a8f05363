#pragma once

#include <cstdint>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/statistics.h"
#include "sst/merlin_facing.h"
#include "sst/router/switch_settings.h"

namespace lanner {

/// What one switch in a Merlin network adds to the results of `lanner swap --out`: the packets
/// that enter and leave the network there, and the use of its links.
class TrafficLog final : private FinalStateVisitor {
public:
    TrafficLog(MerlinFacing& owner, const SwitchSettings& settings);

    /// A packet's head reaches the switch at `time`, or leaves it.
    void arrived(const Packet& packet, int port, Time time);
    void left(const Packet& packet, int port, Time time);

    /// `groups` are those of the ports.
    void write(const SwitchSettings& settings, Node& node, const std::vector<std::string>& groups);

private:
    struct Bin {
        Bin& operator+=(const Bin& other);

        std::uint64_t injected = 0;
        std::uint64_t injected_bytes = 0;
        std::uint64_t delivered = 0;
        std::uint64_t delivered_bytes = 0;
        uint128 latency_sum = 0;
    };

    struct OfClass {
        std::string name;
        TimeSeries<Bin> bins;
        Histogram latency{};
        std::uint64_t fingerprint = 0;
    };

    struct OfPort {
        PortCounters sent;
        /// From a NIC.
        PortCounters received;
        Mask classes_received = 0;
    };

    void queue(const QueueState& /*state*/) override {}
    void backlog(const Place& /*place*/, int /*account*/) override {}
    void figure(const char* /*name*/, NodeId /*node*/, std::int64_t /*value*/) override {}
    void port(NodeId node, int port, const PortCounters& counters) override;

    MerlinFacing& owner_;
    bool delivers_at_tail_;
    std::vector<OfClass> classes_;
    std::vector<OfPort> ports_;
    std::unordered_set<const Packet*> held_;
    Time last_activity_ = 0;
};

}  // namespace lanner
