#pragma once

#include <algorithm>
#include <cstdint>

#include "core/params.h"
#include "core/time.h"

namespace lanner {

/// The constants of 802.1Qau's rate limiter. Rates are in bits per second.
struct ReactionRules {
    static Parameters parameters() {
        return {
            {"qcn.react", Unit::flag, "false", "",
             "Give each class a QCN rate limiter, which notices from ethernet switches lower."},
            {"qcn.gain", Unit::number, "0.0078125", "0..0.015625",
             "Gd: a notice takes this times its feedback off the rate, as a share of it."},
            {"qcn.cycle_bytes", Unit::size, "150kB", "2B..1GiB",
             "The bytes in one cycle of recovery; half as many after fast recovery."},
            {"qcn.cycle_time", Unit::time, "15ms", "1ns..10000s", "Likewise, the timer's cycle."},
            {"qcn.fast_cycles", Unit::integer, "5", "0..1000",
             "The cycles that only close in on the rate before the cut."},
            {"qcn.increase", Unit::bandwidth, "5Mb/s", "1b/s..1000Tb/s",
             "What each later cycle adds to that target."},
            {"qcn.hyper_increase", Unit::bandwidth, "50Mb/s", "1b/s..1000Tb/s",
             "The step, times the cycles since, once both bytes and timer are past fast recovery."},
            {"qcn.least_rate", Unit::bandwidth, "10Mb/s", "1kb/s..1000Tb/s",
             "No cut goes below this."},
        };
    }

    explicit ReactionRules(const Params& params)
        : is_on(params.flag("qcn.react")),
          gain(params.number("qcn.gain")),
          cycle_bytes(params.integer("qcn.cycle_bytes")),
          cycle_time(params.integer("qcn.cycle_time")),
          fast_cycles(params.integer("qcn.fast_cycles")),
          increase(params.number("qcn.increase")),
          hyper_increase(params.number("qcn.hyper_increase")),
          least_rate(params.number("qcn.least_rate")) {}

    bool is_on;
    double gain;
    std::int64_t cycle_bytes;
    Time cycle_time;
    std::int64_t fast_cycles;
    double increase;
    double hyper_increase;
    double least_rate;
};

/// One rate limiter. Its timer is caught up with when it is next used.
class ReactionPoint {
public:
    ReactionPoint(const ReactionRules& rules, double link_rate)
        : rules_(rules), link_rate_(link_rate), rate_(link_rate), target_(link_rate) {}

    double rate() const { return rate_; }

    void cut(int feedback, Time now) {
        run_timer(now);
        // Cuts in quick succession keep the target of the first.
        if (byte_cycles_ > 0 || rate_ == link_rate_) {
            target_ = rate_;
            bytes_left_ = rules_.cycle_bytes;
        }
        rate_ = std::min(rate_, std::max(rules_.least_rate, rate_ * (1 - rules_.gain * feedback)));
        byte_cycles_ = timer_cycles_ = 0;
        timer_ = now + rules_.cycle_time;
    }

    /// Counts a packet that starts now, and returns when the next may.
    Time send(std::int64_t bytes, Time now) {
        run_timer(now);
        if (rate_ == link_rate_) return now;
        const auto gap = static_cast<Time>(8.0 * static_cast<double>(bytes) * second / rate_);
        bytes_left_ -= bytes;
        if (bytes_left_ <= 0) {
            bytes_left_ = length(rules_.cycle_bytes, ++byte_cycles_);
            recover();
        }
        return now + gap;
    }

private:
    std::int64_t length(std::int64_t first, std::int64_t cycles) const {
        return cycles < rules_.fast_cycles ? first : first / 2;
    }

    void run_timer(Time now) {
        while (rate_ < link_rate_ && timer_ <= now) {
            timer_ += length(rules_.cycle_time, ++timer_cycles_);
            recover();
        }
    }

    void recover() {
        const auto [fewer, more] = std::minmax(byte_cycles_, timer_cycles_);
        if (more == 1 && target_ > 10 * rate_) {
            target_ /= 8;
        } else if (fewer > rules_.fast_cycles) {
            target_ += rules_.hyper_increase * static_cast<double>(fewer - rules_.fast_cycles);
        } else if (more > rules_.fast_cycles) {
            target_ += rules_.increase;
        }
        rate_ = std::min(link_rate_, (rate_ + target_) / 2);
    }

    const ReactionRules& rules_;
    double link_rate_;
    double rate_;
    double target_;
    std::int64_t bytes_left_ = 0;
    std::int64_t byte_cycles_ = 0;
    std::int64_t timer_cycles_ = 0;
    Time timer_ = never;
};

}  // namespace lanner
