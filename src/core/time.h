#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace lanner {

/// Simulated time, in picoseconds.
using Time = std::int64_t;

inline constexpr Time nanosecond = 1000;
inline constexpr Time second = 1'000'000'000'000;
/// Later than any run, yet far enough from overflow that a delay may be added to it.
inline constexpr Time never = std::numeric_limits<Time>::max() / 2;

/// The time that flits take at a bandwidth. Fixed point, so that a packet is rounded only once.
class FlitRate {
public:
    FlitRate() = default;
    FlitRate(int flit_bytes, double bits_per_second)
        : per_flit_(static_cast<Time>(8.0 * flit_bytes * second * one / bits_per_second)) {}

    Time time(int flits) const { return std::max<Time>(1, (flits * per_flit_ + one - 1) >> bits); }

private:
    static constexpr int bits = 16;
    static constexpr Time one = Time{1} << bits;
    Time per_flit_ = 0;
};

}  // namespace lanner
