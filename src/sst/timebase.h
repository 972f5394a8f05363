#pragma once

#include <cstdint>
#include <numeric>

#include "core/bits.h"
#include "core/time.h"
#include "sst/headers.h"

namespace lanner {

/// Converts between picoseconds and SST's ticks, which may be longer or shorter. Both ways
/// round up, so that nothing happens early.
class Timebase {
public:
    explicit Timebase(const SST::BaseComponent& component) {
        constexpr std::uint64_t attoseconds_per_picosecond = 1'000'000;
        const auto tick = static_cast<std::uint64_t>(
            (component.getCoreTimeBase() / SST::UnitAlgebra("1as")).getRoundedValue());
        const std::uint64_t common = std::gcd(tick, attoseconds_per_picosecond);
        picoseconds_ = tick / common;
        ticks_ = attoseconds_per_picosecond / common;
    }

    Time time(SST::SimTime_t ticks) const {
        return static_cast<Time>(scale(ticks, picoseconds_, ticks_));
    }
    SST::SimTime_t ticks(Time time) const { return scale(time, ticks_, picoseconds_); }
    /// The shortest time that is whole in both units.
    Time grain() const { return static_cast<Time>(picoseconds_); }

private:
    static std::uint64_t scale(std::uint64_t value, std::uint64_t times, std::uint64_t over) {
        return over == 1 ? value * times : divide_up(value * times, over);
    }

    /// So many picoseconds last so many ticks.
    std::uint64_t picoseconds_;
    std::uint64_t ticks_;
};

}  // namespace lanner
