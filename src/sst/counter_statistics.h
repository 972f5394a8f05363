#pragma once

#include <array>

#include "core/recorder.h"
#include "sst/headers.h"

namespace lanner {

// One for each of `counter_names`, for SST_ELI_DOCUMENT_STATISTICS.
// clang-format off
#define LANNER_COUNTER_STATISTICS                                                              \
    {"arbitrations", "Packets that two_rate let go", "packets", 1},                            \
    {"green_stalls", "Turns that a class lost within its assured rate", "stalls", 1},          \
    {"yellow_stalls", "Turns that it lost between its assured and its peak rate", "stalls", 1}, \
    {"red_stalls", "Turns that it lost beyond its peak rate", "stalls", 1}
// clang-format on

/// The counters under one sub-id, as SST's statistics.
class CounterStatistics {
public:
    /// `make(name)` registers one.
    template <class Make>
    explicit CounterStatistics(const Make& make) {
        for (std::size_t index = 0; index < counter_names.size(); ++index)
            statistics_[index] = make(counter_names[index]);
    }

    void add(Counter counter, std::uint64_t count = 1) const {
        statistics_[static_cast<std::size_t>(counter)]->addData(count);
    }

private:
    std::array<Statistic*, counter_names.size()> statistics_{};
};

}  // namespace lanner
