#pragma once

#include <vector>

#include "congestion/congestion.h"

namespace lanner {

/// When a switch's input counts as congested.
struct OccupancyRule {
    double threshold = 1;
    /// Whether that is a share of the whole input buffer, or of the most that one queue may hold.
    bool is_of_buffer = false;
};

/// The flits of data in each input buffer of a switch, against that rule.
class InputOccupancy {
public:
    InputOccupancy(const std::vector<PortInfo>& ports, OccupancyRule rule) {
        for (const PortInfo& port : ports) {
            const int basis = rule.is_of_buffer ? port.input_buffer : port.input_queue;
            room_.push_back(static_cast<int>(rule.threshold * basis));
        }
    }

    bool is_congested(int port) const { return room_[port] < 0; }
    void enter(int port, int flits) { room_[port] -= flits; }
    void leave(int port, int flits) { room_[port] += flits; }

private:
    /// What each input can still take before it is congested.
    std::vector<int> room_;
};

}  // namespace lanner
