#pragma once

#include <array>
#include <cstdint>

#include "core/event.h"

namespace lanner {

/// What the network counts beside the jobs' own traffic.
enum class Counter : std::uint8_t {
    /// Packets that an arbiter with colours let go.
    arbitrations,
    green_stalls,
    yellow_stalls,
    red_stalls,
};

inline constexpr std::array counter_names = {"arbitrations", "green_stalls", "yellow_stalls",
                                             "red_stalls"};

/// Keeps what nodes count, for the records or for SST's statistics.
class Recorder {
public:
    virtual ~Recorder() = default;
    virtual void count(Counter counter, NodeId node, int port, int level, Time now) = 0;
};

}  // namespace lanner
