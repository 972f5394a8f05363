// What models count beside the jobs' own traffic.
#pragma once

#include <cstdint>
#include <vector>

#include "core/packet.h"

namespace lanner {

/// A count that the results give by class and over time. Declare one with `LANNER_COUNTER`.
struct Counter {
    /// With a `column`, it is also kept by port, in that column of the table of stalls.
    Counter(const char* name, const char* help, int column = -1);

    std::size_t index = 0;
    int port_column;
};

/// Declares `counters::name`. The priority puts this before SST lists the elements' statistics.
#define LANNER_COUNTER(name, ...)                                                        \
    namespace counters {                                                                 \
    [[gnu::init_priority(200)]] inline const ::lanner::Counter name{#name, __VA_ARGS__}; \
    }

struct CounterInfo {
    const char* name;
    const char* help;
    bool is_by_port;
    bool is_built_in;
};

/// By `Counter::index`.
std::vector<CounterInfo> registered_counters();

class Gauge;

/// Keeps what nodes count, for the results or for SST's statistics.
class Recorder {
public:
    virtual ~Recorder() = default;
    virtual void add(const Counter& counter, std::uint64_t amount, NodeId node, int port, int level,
                     Time now) = 0;
    /// For an amount that accrues evenly from `now` for `period`.
    virtual void spread(const Counter& counter, std::uint64_t amount, NodeId node, int level,
                        Time now, Time /*period*/) {
        add(counter, amount, node, 0, level, now);
    }
    /// A gauge that lasts as long as the recorder, or null if none is kept. `name` is a literal.
    virtual Gauge* gauge(const char* /*name*/, NodeId /*node*/, int /*port*/) { return nullptr; }

    void count(const Counter& counter, NodeId node, int port, int level, Time now) {
        add(counter, 1, node, port, level, now);
    }
};

}  // namespace lanner
