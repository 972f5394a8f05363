#pragma once

#include <array>
#include <cstdint>

#include "core/event.h"
#include "core/gauge.h"

namespace lanner {

/// What the network counts beside the jobs' own traffic. An arbiter's counters come first.
enum class Counter : std::uint8_t {
    arbitrations,
    green_stalls,
    yellow_stalls,
    red_stalls,
    pauses,
    overflows,
    notices,
    dropped_notices,
    rate_cuts,
    marks,
    corruptions,
    acknowledgements,
    refusals,
    early_answers,
    resends,
    stash_stores,
    stash_removals,
    stash_stalls,
};

struct CounterInfo {
    const char* name;
    const char* help;
};

inline constexpr std::size_t arbiter_counters = 4;

inline constexpr std::array counter_infos = {
    CounterInfo{"arbitrations", "Packets that two_rate let go"},
    CounterInfo{"green_stalls", "Turns that a class lost within its assured rate"},
    CounterInfo{"yellow_stalls", "Turns that it lost between its assured and its peak rate"},
    CounterInfo{"red_stalls", "Turns that it lost beyond its peak rate"},
    CounterInfo{"pauses", "Times that a switch paused a priority on a link"},
    CounterInfo{"overflows", "Packets that a paused queue had no room for"},
    CounterInfo{"notices", "QCN's congestion notices, by the class of the sampled packet"},
    CounterInfo{"dropped_notices", "Notices that found their own queue full"},
    CounterInfo{"rate_cuts", "Notices that made a NIC lower its rate"},
    CounterInfo{"marks", "Packets that a congested input marked for ECN"},
    CounterInfo{"corruptions", "Packets that a cable corrupted"},
    CounterInfo{"acknowledgements", "Positive ones sent, by the class of the packet"},
    CounterInfo{"refusals", "Negative ones sent"},
    CounterInfo{"early_answers", "Those of both that overtook their copy's location message"},
    CounterInfo{"resends", "Packets sent again from a stash"},
    CounterInfo{"stash_stores", "Packets and copies put into a stash"},
    CounterInfo{"stash_removals", "Those that left it for good"},
    CounterInfo{"stash_stalls", "Packets that had to wait for room in a stash or on the way to it"},
};

/// Keeps what nodes count, for the records or for SST's statistics.
class Recorder {
public:
    virtual ~Recorder() = default;
    virtual void count(Counter counter, NodeId node, int port, int level, Time now) = 0;
    /// A gauge that lasts as long as the recorder, or null if none is kept. `name` is a literal.
    virtual Gauge* gauge(const char* /*name*/, NodeId /*node*/, int /*port*/) { return nullptr; }
};

}  // namespace lanner
