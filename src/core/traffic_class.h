#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace lanner {

/// The most classes, and the most lanes, that any model has. A set of either fits one word.
inline constexpr int max_lanes = 32;

struct TrafficClass {
    std::string name;
    /// Bytes on the wire of its largest packet; zero if nothing is known to use the class. Switches
    /// and routing are configured before the jobs, and see zero then.
    int largest_packet = 0;
};

/// Indexed by service level.
using TrafficClasses = std::vector<TrafficClass>;

inline int largest_packet_of(const TrafficClasses& classes) {
    int bytes = 1;
    for (const TrafficClass& each : classes) bytes = std::max(bytes, each.largest_packet);
    return bytes;
}

}  // namespace lanner
