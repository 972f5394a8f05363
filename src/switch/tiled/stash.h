#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/gauge.h"
#include "core/packet.h"

namespace lanner {

/// The room in a switch's stash, port by port, and its credits. A packet claims room first in a
/// column and then at one of its ports, each time where most is free.
class StashSpace {
public:
    static constexpr int nowhere = -1;

    /// The flits that each port stores, and the column in which it sits. `gauge` may be null.
    StashSpace(const std::vector<int>& flits, const std::vector<int>& column_of, int columns,
               Gauge* gauge)
        : port_free_(flits),
          column_of_(column_of),
          column_free_(columns),
          ports_in_(columns),
          gauge_(gauge) {
        for (int port = 0; port < static_cast<int>(flits.size()); ++port) {
            if (flits[port] == 0) continue;
            ports_in_[column_of[port]].push_back(port);
            column_free_[column_of[port]] += flits[port];
            capacity_ += flits[port];
        }
    }

    std::int64_t capacity() const { return capacity_; }
    std::int64_t held() const { return held_; }

    template <class IsOpen>
    int best_column(int flits, IsOpen&& is_open) const {
        int best = nowhere;
        for (int column = 0; column < static_cast<int>(column_free_.size()); ++column) {
            if (column_free_[column] < flits || !is_open(column)) continue;
            if (best == nowhere || column_free_[column] > column_free_[best]) best = column;
        }
        return best;
    }

    void claim_column(int column, int flits, Time now) {
        column_free_[column] -= flits;
        change(flits, now);
    }

    /// `nowhere` if the column's room is in pieces that are too small.
    int claim_port(int column, int flits) {
        const int best = *std::max_element(
            ports_in_[column].begin(), ports_in_[column].end(),
            [&](int one, int other) { return port_free_[one] < port_free_[other]; });
        if (port_free_[best] < flits) return nowhere;
        port_free_[best] -= flits;
        return best;
    }

    void release(int port, int flits, Time now) {
        port_free_[port] += flits;
        column_free_[column_of_[port]] += flits;
        change(-flits, now);
    }

private:
    void change(int flits, Time now) {
        held_ += flits;
        if (gauge_ != nullptr)
            gauge_->set(static_cast<double>(held_) / static_cast<double>(capacity_), now);
    }

    std::vector<int> port_free_;
    std::vector<int> column_of_;
    std::vector<std::int64_t> column_free_;
    std::vector<std::vector<int>> ports_in_;
    std::int64_t capacity_ = 0;
    std::int64_t held_ = 0;
    Gauge* gauge_;
};

}  // namespace lanner
