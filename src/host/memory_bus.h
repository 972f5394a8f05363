#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "host/host_costs.h"

namespace lanner {

/// A host's memory, in which its ranks copy and reduce side by side. Each copy gets its own rate,
/// or what the copies booked before it have left.
class MemoryBus {
public:
    /// Books a copy that begins at `start`, and returns its end. Rates are in bits per second.
    Time copy(std::int64_t bytes, double rate, double limit, Time start, Time now) {
        const Time alone = time_at_rate(bytes, rate);
        if (limit == 0 || alone == 0) return start + alone;
        // Adding a step may move them all, so it comes before any iterator is taken.
        const auto past = static_cast<std::ptrdiff_t>(step_at(now));
        steps_.erase(steps_.begin(), steps_.begin() + past);
        // What is left of the copy, as the time that it takes at its own rate.
        auto left = static_cast<double>(alone);
        for (std::size_t index = step_at(start);; ++index) {
            const Time from = steps_[index].from;
            const Time until = index + 1 < steps_.size() ? steps_[index + 1].from : never;
            const double share = std::clamp(limit - steps_[index].booked, 0.0, rate);
            const double progress = static_cast<double>(until - from) * (share / rate);
            if (progress >= left) {
                const Time end = std::min<Time>(until, from + std::llround(left / (share / rate)));
                step_at(end);
                if (end > from) steps_[index].booked += share;
                return end;
            }
            left -= progress;
            steps_[index].booked += share;
        }
    }

private:
    /// The rate that is booked from a time until the next step.
    struct Step {
        Time from;
        double booked;
    };

    /// The index of the step that begins at that time, which is added if need be.
    std::size_t step_at(Time time) {
        auto step = std::partition_point(steps_.begin(), steps_.end(),
                                         [&](const Step& each) { return each.from < time; });
        if (step == steps_.end() || step->from != time)
            step = steps_.insert(step, {time, step == steps_.begin() ? 0 : (step - 1)->booked});
        return step - steps_.begin();
    }

    std::vector<Step> steps_;
};

}  // namespace lanner
