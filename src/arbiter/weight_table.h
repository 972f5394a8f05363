#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/bits.h"
#include "core/params.h"
#include "core/traffic_class.h"

namespace lanner {

/// A cyclic arbitration table that finds the next ready entry without walking to it.
class WeightTable {
public:
    /// Entries of weight 0 are left out, as they are always skipped.
    explicit WeightTable(const std::vector<Weighted>& entries) {
        for (const Weighted& entry : entries) {
            if (entry.weight == 0) continue;
            entries_.push_back(entry);
            owners_ |= bit(entry.owner);
        }
        steps_.resize(entries_.size());
        for (int from = 0; from < size(); ++from) {
            for (int steps = size(); steps > 0; --steps) {
                steps_[from][entries_[(from + steps) % size()].owner] =
                    static_cast<std::uint16_t>(steps);
            }
        }
    }

    int size() const { return static_cast<int>(entries_.size()); }
    Mask owners() const { return owners_; }
    const Weighted& operator[](int position) const { return entries_[position]; }

    /// The first position after `position` that a member of `ready` owns. There must be one.
    int next(int position, Mask ready) const {
        int steps = size();
        for (Mask left = ready & owners_; left != 0; left &= left - 1) {
            steps = std::min<int>(steps, steps_[position][lowest_bit(left)]);
        }
        position += steps;
        return position < size() ? position : position - size();
    }

private:
    std::vector<Weighted> entries_;
    Mask owners_ = 0;
    /// From each position, the distance to each owner's next entry.
    std::vector<std::array<std::uint16_t, max_lanes>> steps_;
};

}  // namespace lanner
