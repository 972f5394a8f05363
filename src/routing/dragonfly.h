#pragma once

#include <cstdint>

#include "core/divisor.h"
#include "routing/routing.h"

namespace lanner {

/// A dragonfly's wiring. A switch's ports lead to its hosts, then to the other switches of its
/// group, then to other groups. A group's global link j leads j % (groups - 1) + 1 groups onward.
struct Dragonfly {
    /// A switch's group, and its position in that.
    struct Location {
        std::uint32_t group;
        std::uint32_t position;
    };

    explicit Dragonfly(const RoutingContext& shape)
        : hosts_per_switch(shape["hosts_per_switch"]),
          switches_per_group(shape["switches_per_group"]),
          global_links_per_switch(shape["global_links_per_switch"]),
          groups(shape["groups"]),
          links_per_pair(groups > 1 ? switches_per_group * global_links_per_switch / (groups - 1)
                                    : 0) {}

    Location location_of(NodeId node) const {
        return {node / switches_per_group, node % switches_per_group};
    }
    Location location_of_host(HostId host) const { return location_of(host / hosts_per_switch); }
    int host_port(HostId host) const { return static_cast<int>(host % hosts_per_switch); }

    int local_port(std::uint32_t from, std::uint32_t to) const {
        return static_cast<int>(hosts_per_switch + to - (to > from ? 1 : 0));
    }

    int global_port(std::uint32_t nth) const {
        return static_cast<int>(hosts_per_switch + switches_per_group - 1 + nth);
    }

    LinkKind kind_of(int port) const {
        if (port < static_cast<int>(hosts_per_switch)) return LinkKind::host;
        return port < global_port(0) ? LinkKind::local : LinkKind::global;
    }

    /// The link that a packet takes between two groups. Every switch of the group picks the same,
    /// so one local hop is enough. Each group draws anew, or detours would cross a group only
    /// between the few switches that have the same copy of the parallel links.
    std::uint32_t link(std::uint32_t from, std::uint32_t to, const Packet& packet) const {
        const std::uint32_t first = to - from + select(to > from, 0U, groups) - 1;
        if (links_per_pair == 1) return first;
        const auto choice = static_cast<std::uint32_t>(
            has_bit(ordered_levels, packet.level)
                ? packet.source + packet.destination
                : hash_of(packet.source, packet.destination, packet.entropy(), from));
        return first + choice % links_per_pair * (groups - 1);
    }

    std::uint32_t owner_of(std::uint32_t link) const { return link / global_links_per_switch; }

    /// The same link's number in the group at its other end.
    std::uint32_t far_end(std::uint32_t link) const {
        return link - 2 * (link % (groups - 1)) + groups - 2;
    }

    /// The port by which the switch at `position` gets a packet closer to one of its group's links.
    int port_towards(std::uint32_t position, std::uint32_t link) const {
        const std::uint32_t owner = owner_of(link);
        return select(owner == position, global_port(link - owner * global_links_per_switch),
                      local_port(position, owner));
    }

    [[gnu::always_inline]] int minimal_port(Location here, const Packet& packet) const {
        const Location target = location_of_host(packet.destination);
        const int in_group = select(target.position == here.position, host_port(packet.destination),
                                    local_port(here.position, target.position));
        if (unlikely(links_per_pair != 1) && target.group == here.group) return in_group;
        return select(target.group == here.group, in_group,
                      port_towards(here.position, link(here.group, target.group, packet)));
    }

    Divisor hosts_per_switch;
    Divisor switches_per_group;
    Divisor global_links_per_switch;
    std::uint32_t groups;
    std::uint32_t links_per_pair;
    /// In these classes a pair of hosts keeps to one parallel link; in others each message draws
    /// one.
    Mask ordered_levels = ~Mask{0};
};

}  // namespace lanner
