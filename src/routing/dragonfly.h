#pragma once

#include <cstdint>

#include "routing/routing.h"

namespace lanner {

/// A dragonfly's wiring. A switch's ports lead to its hosts, then to the other switches of its
/// group, then to other groups. A group's global link j leads j % (groups - 1) + 1 groups onward.
struct Dragonfly {
    explicit Dragonfly(const Shape& shape)
        : hosts_per_switch(shape["hosts_per_switch"]),
          switches_per_group(shape["switches_per_group"]),
          global_links_per_switch(shape["global_links_per_switch"]),
          groups(shape["groups"]),
          links_per_pair(groups > 1 ? switches_per_group * global_links_per_switch / (groups - 1)
                                    : 0) {}

    int local_port(std::uint32_t from, std::uint32_t to) const {
        return static_cast<int>(hosts_per_switch + to - (to > from ? 1 : 0));
    }

    int global_port(std::uint32_t nth) const {
        return static_cast<int>(hosts_per_switch + switches_per_group - 1 + nth);
    }

    /// The first of the links from one group to another; the rest follow every groups - 1.
    std::uint32_t first_link(std::uint32_t from, std::uint32_t to) const {
        return (to > from ? to - from : to + groups - from) - 1;
    }

    std::uint32_t hosts_per_switch;
    std::uint32_t switches_per_group;
    std::uint32_t global_links_per_switch;
    std::uint32_t groups;
    std::uint32_t links_per_pair;
};

}  // namespace lanner
