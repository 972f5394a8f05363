#pragma once

#include <algorithm>
#include <cstdint>

#include "core/params.h"
#include "core/time.h"
#include "workload/arrivals.h"

namespace lanner {

/// A job that sends at the start of each period, for a time or for a number of messages.
struct PeriodConfig {
    explicit PeriodConfig(const Params& params)
        : period(params.integer_or("period", 0)),
          on_time(params.integer_or("on_time", 0)),
          messages(params.integer_or("messages_per_period", 0)) {
        if (period == 0 && (on_time > 0 || messages > 0))
            params.refuse("period", "is missing; on_time and messages_per_period need it");
        if (period > 0 && (on_time > 0) == (messages > 0))
            params.refuse("period", "needs either on_time or messages_per_period; set one");
        if (on_time > period) params.refuse("on_time", "is longer than period; shorten it");
    }

    /// Zero for a job that is not periodic.
    Time period;
    Time on_time;
    std::int64_t messages;
};

/// Spreads one sender's arrivals over the periods: their clock stands still between its turns.
class PeriodClock {
public:
    /// When the next arrival falls, counted from the job's start.
    Time place(const PeriodConfig& config, Arrivals& arrivals) {
        const Time arrival = arrivals.next();
        if (arrival == never) return never;
        if (config.on_time > 0)
            return start_of(config, arrival / config.on_time, arrival % config.on_time);
        if (created_ == config.messages) {
            // A turn that outlasts its period delays the next.
            const Time start = start_of(config, ++turn_, 0);
            if (start == never) return never;
            paused_ =
                std::max(paused_, start + arrivals.as_first(arrival - last_arrival_) - arrival);
            created_ = 0;
        }
        last_arrival_ = arrival;
        return arrival + paused_ < never / 2 ? arrival + paused_ : never;
    }

    /// Counts a burst, and returns how many of its messages the turn still has room for.
    std::int64_t admit(const PeriodConfig& config, std::int64_t burst) {
        if (config.messages > 0) burst = std::min(burst, config.messages - created_);
        created_ += burst;
        return burst;
    }

private:
    static Time start_of(const PeriodConfig& config, std::int64_t turn, Time offset) {
        return turn < never / 2 / config.period ? turn * config.period + offset : never;
    }

    std::int64_t turn_ = 0;
    std::int64_t created_ = 0;
    Time last_arrival_ = 0;
    Time paused_ = 0;
};

}  // namespace lanner
