// When a packet leaves the minimal path. Valiant and UGAL: Kim et al., "Technology-Driven,
// Highly-Scalable Dragonfly Topology". Piggyback and progressive: Jiang et al., "Indirect Adaptive
// Routing on Large Scale Interconnection Networks".
#pragma once

#include <algorithm>
#include <vector>

#include "core/random.h"
#include "routing/routing.h"

namespace lanner {

enum class RoutingAlgorithm : std::uint8_t { minimal, valiant, ugal, piggyback, par };

/// The settings that routing with detours has on every topology.
struct DetourPolicy {
    DetourPolicy(const Params& params, std::size_t classes, RoutingAlgorithm usual);

    bool has(RoutingAlgorithm algorithm) const {
        return std::find(algorithms.begin(), algorithms.end(), algorithm) != algorithms.end();
    }

    bool weighs_loads() const {
        return has(RoutingAlgorithm::ugal) || has(RoutingAlgorithm::piggyback) ||
               has(RoutingAlgorithm::par);
    }

    /// The flits ahead of a packet at an output. `lane()` and `channel()` say which it would take
    /// there, and are called only if that counts.
    template <class Lane, class Channel>
    int load_at(const PortLoad& load, int port, Lane&& lane, Channel&& channel) const {
        if (by_port) return load.of_port(port);
        return by_class ? load.of_lane(port, lane()) : load.of_channel(port, lane(), channel());
    }

    /// By service level.
    std::vector<RoutingAlgorithm> algorithms;
    bool via_switches;
    double threshold;
    /// Zero where `threshold` applies.
    double threshold_share;
    double bias;
    int candidates;
    bool by_port;
    bool by_class;
    bool discount;
};

/// One of so many groups, other than the two given, which differ.
inline std::uint32_t draw_third_group(Random& random, std::size_t groups, std::uint32_t one,
                                      std::uint32_t other) {
    std::uint32_t group = random.below(groups - 2);
    group += group >= std::min(one, other) ? 1 : 0;
    return group + (group >= std::max(one, other) ? 1 : 0);
}

inline void send_via(Packet& packet, std::uint32_t via) {
    packet.via = static_cast<std::uint16_t>(via + 1);
    packet.is_misrouted = true;
}

/// By how much a detour must beat each direct port of one switch.
class DetourMargins {
public:
    void attach(const DetourPolicy& policy, const std::vector<PortPlan>& ports);

    /// In flits.
    double of(int direct_port, const Packet& packet) const {
        return of_port_.empty() ? packets_ * packet.flits : of_port_[direct_port];
    }

private:
    double packets_ = 0;
    /// Empty unless the margins are relative to the buffers.
    std::vector<double> of_port_;
};

/// On an intact dragonfly, whose shape gives the ports.
std::unique_ptr<RoutingConfig> dragonfly_detours(const Params& params, const RoutingContext& shape,
                                                 RoutingAlgorithm usual);
/// On any other network.
std::unique_ptr<RoutingConfig> graph_detours(const Params& params, const RoutingContext& network,
                                             RoutingAlgorithm usual);

}  // namespace lanner
