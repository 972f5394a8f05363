#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "routing/dragonfly.h"

namespace lanner {

/// The paths of a dragonfly by way of one intermediate group or switch, and their channels.
/// Each hop takes a later channel than the one before, so no cycle of waits can form.
class Detours {
public:
    /// The local hops that a packet may make in its first, second and third group.
    using LocalHops = std::array<int, 3>;

    Detours(const Params& params, const RoutingContext& shape, const LocalHops& hops,
            bool via_switches = false)
        : wiring(shape),
          first_local_{0, hops[0], hops[0] + hops[1], hops[0] + hops[1] + hops[2]},
          via_switches_(via_switches) {
        wiring.ordered_levels = 0;
        const auto kinds = params.choices("class_kind", shape.classes().size());
        for (int level = 0; level < static_cast<int>(kinds.size()); ++level)
            wiring.ordered_levels |= kinds[level] == "minimal" ? bit(level) : 0;
        constexpr std::uint32_t most = std::numeric_limits<decltype(Packet::via)>::max();
        if (wiring.groups > most)
            params.refuse("kind", "detours need at most ", most, " groups; choose minimal");
        if (via_switches && wiring.groups * wiring.switches_per_group > most)
            params.refuse("intermediate", "needs at most ", most, " switches; choose \"group\"");
    }

    int channels(LinkKind kind) const {
        if (kind == LinkKind::host) return 1;
        return kind == LinkKind::local ? first_local_[3] : 2;
    }

    /// Whether a packet that makes so many local hops in each group can take a port's channel.
    bool uses_channel(const LocalHops& hops, int port, int channel) const {
        const bool has_third_group = hops[2] > 0 && wiring.groups > 2;
        if (wiring.kind_of(port) != LinkKind::local) return channel == 0 || has_third_group;
        const int group = group_of_local(channel);
        if (group == 2 && !has_third_group) return false;
        return channel - first_local_[group] < hops[group];
    }

    /// The hop out of `port` of a packet that came in by `input`.
    Hop hop(int port, const Packet& packet, int input) const {
        const LinkKind in = wiring.kind_of(input);
        const LinkKind out = wiring.kind_of(port);
        if (out == LinkKind::host || in == LinkKind::host) return {port};
        if (in == LinkKind::global) {
            const int global_hops = packet.channel + 1;
            return {port, out == LinkKind::global ? global_hops : first_local_[global_hops]};
        }
        return {port,
                out == LinkKind::global ? group_of_local(packet.channel) : packet.channel + 1};
    }

    /// The next port of a packet at `here`: for its intermediate group or switch first, if any.
    int next_port(Dragonfly::Location here, const Packet& packet) const {
        if (packet.via == 0) return wiring.minimal_port(here, packet);
        return port_to(packet.via - 1U, here, packet);
    }

    /// `via` is a group, or a switch other than the one at `here`.
    int port_to(std::uint32_t via, Dragonfly::Location here, const Packet& packet) const {
        if (unlikely(via_switches_)) {
            const Dragonfly::Location location = wiring.location_of(via);
            if (location.group == here.group)
                return wiring.local_port(here.position, location.position);
            via = location.group;
        }
        return wiring.port_towards(here.position, wiring.link(here.group, via, packet));
    }

    /// A packet's first global hop takes it to its intermediate group.
    void note_arrival(Packet& packet, NodeId node, int input) const {
        if (via_switches_ ? packet.via == node + 1 : wiring.kind_of(input) == LinkKind::global)
            packet.via = 0;
    }

    Dragonfly wiring;

private:
    int group_of_local(int channel) const {
        return channel < first_local_[1] ? 0 : channel < first_local_[2] ? 1 : 2;
    }

    std::array<int, 4> first_local_;
    bool via_switches_;
};

}  // namespace lanner
