#pragma once

#include <vector>

#include "core/recorder.h"
#include "sst/headers.h"

namespace lanner {

/// An element's own statistics, followed by the first `counters` of Lanner's counters.
inline std::vector<SST::ElementInfoStatistic> with_counters(
    std::vector<SST::ElementInfoStatistic> own, std::size_t counters) {
    for (std::size_t index = 0; index < counters; ++index)
        own.push_back({counter_infos[index].name, counter_infos[index].help, "count", 1});
    return own;
}

// Declares them to SST.
#define LANNER_ELI_STATISTICS(counters, ...)                                   \
    static const std::vector<SST::ElementInfoStatistic>& ELI_getStatistics() { \
        static const auto listed = with_counters({__VA_ARGS__}, counters);     \
        return listed;                                                         \
    }

/// The first so many counters, as statistics under one sub-id.
class CounterStatistics {
public:
    /// `make(name)` registers one.
    template <class Make>
    CounterStatistics(std::size_t counters, const Make& make) {
        for (std::size_t index = 0; index < counters; ++index)
            statistics_.push_back(make(counter_infos[index].name));
    }

    void add(Counter counter, std::uint64_t count = 1) const {
        const auto index = static_cast<std::size_t>(counter);
        if (index < statistics_.size()) statistics_[index]->addData(count);
    }

private:
    std::vector<Statistic*> statistics_;
};

}  // namespace lanner
