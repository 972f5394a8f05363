#pragma once

#include <cmath>
#include <cstdint>

#include "core/packet.h"
#include "core/random.h"
#include "workload/job.h"

namespace lanner {

enum class Process : std::uint8_t { bernoulli, poisson, constant };

/// The times at which one host creates messages of one size at a given load.
class Arrivals {
public:
    Arrivals(Process process, double load, std::int64_t bytes, const Uplink& uplink, Random random)
        : process_(process),
          load_(load),
          message_time_(8.0 * static_cast<double>(bytes) * second / uplink.bandwidth),
          trial_rate_(load < 1 ? -Random::log(1 - load) : HUGE_VAL),
          random_(random) {
        if (process == Process::poisson || load == 0) return;
        // Hosts start out of step by whole flits, anywhere within one trial or one period.
        const double flit_time = 8.0 * uplink.flit_bytes * second / uplink.bandwidth;
        const double span = process == Process::bernoulli ? message_time_ : message_time_ / load;
        offset_ = std::floor((1 - random_.unit()) * span / flit_time) * flit_time;
        steps_ = -1;
    }

    /// The next arrival, counted from the job's start; `never` if it is beyond any run.
    Time next() {
        if (load_ == 0) return never;
        double message_times = 0;
        if (process_ == Process::bernoulli) {
            // The failures before a success are geometric, so one draw skips them all.
            message_times = steps_ += 1 + std::floor(random_.exponential() / trial_rate_);
        } else {
            message_times =
                (steps_ += process_ == Process::poisson ? random_.exponential() : 1) / load_;
        }
        const double time = offset_ + message_times * message_time_;
        return time < static_cast<double>(never) / 2 ? static_cast<Time>(time) : never;
    }

private:
    Process process_;
    double load_;
    double message_time_;
    double trial_rate_;
    double offset_ = 0;
    /// Trials or mean periods so far. Times derive from this count, so rounding never adds up.
    double steps_ = 0;
    Random random_;
};

}  // namespace lanner
