#pragma once

#include <algorithm>
#include <cstdint>

#include "host/memory_bus.h"

namespace lanner {

/// The core of one rank. It does MPI's work in order, and interrupts computing for it. Each piece
/// of work returns the time at which it will be done.
class Cpu {
public:
    Cpu(const HostCosts& costs, MemoryBus& memory) : costs_(costs), memory_(memory) {}

    Time send(std::int64_t bytes, std::int64_t copied_bytes, Time now) {
        return work(costs_.send_overhead_of(bytes), copied_bytes, costs_.copy_bandwidth, now);
    }
    Time receive(std::int64_t copied_bytes, Time now) {
        return work(costs_.receive_overhead, copied_bytes, costs_.copy_bandwidth, now);
    }
    Time reduce(std::int64_t bytes, Time now) {
        return work(0, bytes, costs_.reduce_bandwidth, now);
    }
    /// An ideal host's MPI takes no time of the core, so there the copies only follow each other.
    Time copy_within_host(std::int64_t bytes, double rate, Time now) {
        copies_end_ = costs_.occupy_core ? work(0, bytes, rate, now)
                                         : memory_.copy(bytes, rate, costs_.memory_bandwidth,
                                                        std::max(copies_end_, now), now);
        return copies_end_;
    }
    Time copies_end() const { return copies_end_; }
    void compute_until(Time end) { resumes_at_ = end; }

    /// When the program can make its next call.
    Time resumes_at() const { return resumes_at_; }
    bool has_work_at(Time time) const { return free_at_ > 0 && free_at_ >= time; }

private:
    Time work(Time overhead, std::int64_t bytes, double rate, Time now) {
        if (rate == 0) bytes = 0;
        const Time start = std::max(free_at_, now);
        if (overhead == 0 && bytes == 0) return start;
        free_at_ = memory_.copy(bytes, rate, costs_.memory_bandwidth, start + overhead, now);
        resumes_at_ = std::max(resumes_at_, start) + free_at_ - start;
        return free_at_;
    }

    const HostCosts& costs_;
    MemoryBus& memory_;
    Time free_at_ = 0;
    Time resumes_at_ = 0;
    Time copies_end_ = 0;
};

}  // namespace lanner
