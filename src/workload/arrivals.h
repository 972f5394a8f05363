#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/packet.h"
#include "core/random.h"
#include "workload/job.h"

namespace lanner {

enum class Process : std::uint8_t { bernoulli, poisson, constant };

/// The failures before a success, in trials of one chance. One draw skips them all.
class Geometric {
public:
    explicit Geometric(double chance)
        : rate_(chance < 1 ? std::abs(Random::log(1 - chance)) : HUGE_VAL) {
        constexpr double rounding = 1e-9;
        for (std::uint64_t cell = 0; cell < known_.size(); ++cell) {
            const double most = unrounded(cell << cell_shift) + rounding;
            const double least = unrounded(((cell + 1) << cell_shift) - 1) - rounding;
            const bool is_known =
                most < unknown && std::floor(most) == std::floor(std::max(0.0, least));
            known_[cell] = is_known ? static_cast<std::uint8_t>(most) : unknown;
        }
    }

    double of(std::uint64_t word) const {
        const std::uint8_t known = known_[word >> cell_shift];
        return known != unknown ? known : std::floor(unrounded(word));
    }

private:
    static constexpr int cell_shift = 56;
    static constexpr std::uint8_t unknown = 255;

    double unrounded(std::uint64_t word) const {
        return -Random::log(Random::unit_of(word)) / rate_;
    }

    double rate_;
    /// A word's first byte mostly settles the count, which spares the logarithm.
    std::array<std::uint8_t, 256> known_{};
};

/// The times at which one host creates messages at a given load.
class Arrivals {
public:
    /// `bytes` is their mean size. `failures` is for Bernoulli trials at this load, and must
    /// outlive it.
    Arrivals(Process process, double load, const Geometric& failures, double bytes,
             const Uplink& uplink, Random random)
        : process_(process),
          load_(load),
          message_time_(8.0 * bytes * second / uplink.bandwidth),
          failures_(failures),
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
            message_times = steps_ += 1 + failures_.of(random_.word());
        } else {
            message_times =
                (steps_ += process_ == Process::poisson ? random_.exponential() : 1) / load_;
        }
        const double time = offset_ + message_times * message_time_;
        return time < static_cast<double>(never) / 2 ? static_cast<Time>(time) : never;
    }

    /// When an arrival that came `gap` after the last would have come, had the process begun anew.
    Time as_first(Time gap) const {
        if (process_ == Process::poisson) return gap;
        const double wait =
            process_ == Process::constant ? 0 : static_cast<double>(gap) - message_time_;
        return static_cast<Time>(offset_ + std::max(0.0, wait));
    }

private:
    Process process_;
    double load_;
    double message_time_;
    const Geometric& failures_;
    double offset_ = 0;
    /// Trials or mean periods so far. Times derive from this count, so rounding never adds up.
    double steps_ = 0;
    Random random_;
};

}  // namespace lanner
