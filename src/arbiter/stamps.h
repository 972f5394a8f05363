#pragma once

#include <algorithm>
#include <array>

#include "core/bits.h"
#include "core/time.h"
#include "core/traffic_class.h"

namespace lanner {

/// A time stamp for each contender's head, given when it first contends and kept until it goes.
class Stamps {
public:
    /// The member of `ready` with the lowest stamp. `stamp(index)` makes those that are missing.
    template <class Stamp>
    int take_lowest(Mask ready, Stamp&& stamp) {
        for (Mask left = ready & ~stamped_; left != 0; left &= left - 1)
            stamps_[lowest_bit(left)] = stamp(lowest_bit(left));
        int first = lowest_bit(ready);
        Time lowest = stamps_[first];
        for (Mask left = ready & (ready - 1); left != 0; left &= left - 1) {
            const Time rival = stamps_[lowest_bit(left)];
            first = rival < lowest ? lowest_bit(left) : first;
            lowest = std::min(lowest, rival);
        }
        stamped_ = (stamped_ | ready) & ~bit(first);
        return first;
    }

    /// The last that a contender was given.
    Time operator[](int index) const { return stamps_[index]; }

private:
    std::array<Time, max_lanes> stamps_{};
    Mask stamped_ = 0;
};

}  // namespace lanner
