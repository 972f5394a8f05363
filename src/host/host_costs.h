#pragma once

#include <cstdint>

#include "core/model.h"
#include "core/time.h"
#include "host/size_table.h"

namespace lanner {

inline constexpr const char* default_eager_limit = "16KiB";
inline constexpr const char* eager_limit_range = "0B..64GiB";

/// The time for some bytes at a rate in bits per second. A rate of zero stands for no bound.
inline Time time_at_rate(std::int64_t bytes, double rate) {
    return rate > 0 ? static_cast<Time>(8.0 * static_cast<double>(bytes) * second / rate) : 0;
}

/// What a host adds to the network's time for a message. All zero, the host is ideal.
struct HostCosts {
    static const ModelInfo& info();

    HostCosts() = default;
    explicit HostCosts(const Params& params);

    Time send_overhead_of(std::int64_t bytes) const {
        return send_overhead + static_cast<Time>(interpolated(send_overhead_by_size, bytes));
    }
    Time delay_of(std::int64_t bytes) const {
        return delay + static_cast<Time>(interpolated(delay_by_size, bytes));
    }
    /// The least time from the start of a message to that of the next. A synthetic job has no
    /// ranks to pay for its sends, so they count here, as those of one core.
    Time gap_of(std::int64_t bytes, bool is_synthetic) const;

    Time send_overhead = 0;
    Time receive_overhead = 0;
    Time delay = 0;
    Time gap = 0;
    Time rendezvous = 0;
    double copy_bandwidth = 0;
    double reduce_bandwidth = 0;
    double memory_bandwidth = 0;
    std::int64_t eager_limit = 0;
    bool control_first = false;
    SizeTable send_overhead_by_size;
    SizeTable delay_by_size;
    SizeTable gap_by_size;
    /// Whether `gap_of` can be above zero.
    bool paces_nic = false;
    /// Whether messages are work for a rank's core.
    bool occupy_core = false;
};

}  // namespace lanner
