#pragma once

#include <cstdint>
#include <vector>

#include "core/bits.h"
#include "core/time.h"

namespace lanner {

/// Latencies in buckets at most 1/256 of their value wide. Sums of integers, so the histograms of
/// several kernels merge exactly.
class Histogram {
public:
    void add(Time value) {
        const int shift = std::max(0, highest_bit(value | 1) - precision);
        const auto bucket = static_cast<std::size_t>((Time{shift} << precision) + (value >> shift));
        if (bucket >= counts_.size()) counts_.resize(bucket + 1);
        ++counts_[bucket];
        sum_ += static_cast<Wide>(value);
        least_ = std::min(least_, value);
        most_ = std::max(most_, value);
    }

    /// Calls `visit(middle, count)` for each bucket that is not empty.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (Time bucket = 0; bucket < static_cast<Time>(counts_.size()); ++bucket) {
            const Time shift = std::max<Time>(0, (bucket >> precision) - 1);
            const Time low = (bucket - (shift << precision)) << shift;
            if (counts_[bucket] != 0) visit(low + (Time{1} << shift) / 2, counts_[bucket]);
        }
    }

    Wide sum() const { return sum_; }
    Time least() const { return least_; }
    Time most() const { return most_; }

private:
    static constexpr int precision = 8;
    std::vector<std::uint64_t> counts_;
    Wide sum_ = 0;
    Time least_ = never;
    Time most_ = 0;
};

/// Traffic over time. When a run outgrows the bins, neighbours merge, so memory stays bounded.
class TimeSeries {
public:
    struct Bin {
        std::uint64_t offered_bytes = 0;
        std::uint64_t accepted_bytes = 0;
        std::uint64_t messages = 0;
        Wide latency_sum = 0;
    };

    TimeSeries(Time width, std::size_t most_bins) : width_(width), most_bins_(most_bins) {}

    Bin& at(Time time) {
        const auto index = static_cast<std::size_t>(time / width_);
        return index < bins_.size() ? bins_[index] : reach(time);
    }

    Time width() const { return width_; }
    const std::vector<Bin>& bins() const { return bins_; }

private:
    Bin& reach(Time time);

    Time width_;
    std::size_t most_bins_;
    std::vector<Bin> bins_;
};

}  // namespace lanner
