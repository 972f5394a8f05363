// The rate of one flow under DCQCN. Zhu et al., "Congestion Control for Large-Scale RDMA
// Deployments". The adapters' form is as in the simulator of Li et al., "HPCC: High Precision
// Congestion Control".
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/params.h"
#include "core/time.h"

namespace lanner {

/// Rates are in bits per second.
struct DcqcnRules {
    static Parameters parameters();
    explicit DcqcnRules(const Params& params);

    bool is_adapter;
    double g;
    Time alpha_period;
    Time cut_period;
    Time increase_period;
    std::int64_t increase_bytes;
    std::int64_t fast_stages;
    double additive_increase;
    double hyper_increase;
    double least_rate;
};

/// Its timers are caught up with when it is next used. Once the rate is back at the link's, the
/// flow is as new.
class DcqcnRate {
public:
    DcqcnRate(const DcqcnRules& rules, double link_rate)
        : rules_(&rules), link_rate_(link_rate), rate_(link_rate), target_(link_rate) {}

    double rate_at(Time now) {
        if (cut_at_ <= now) {
            const Time due = cut_at_;
            cut_at_ = never;
            run_increase_timer(due);
            run_alpha_timer(due);
            cut(due, time_stages_ > 0);
        }
        run_increase_timer(now);
        return rate_;
    }

    bool is_released(Time now) { return rate_at(now) == link_rate_ && cut_at_ == never; }
    double alpha() const { return alpha_; }

    /// Returns whether this CNP brings a cut. An adapter makes one for all in a period.
    bool receive_cnp(Time now) {
        const bool is_first = is_released(now);
        if (is_first) {
            *this = {*rules_, link_rate_};
            last_cut_ = now;
            alpha_at_ = now + rules_->alpha_period;
        }
        run_alpha_timer(now);
        if (!rules_->is_adapter) {
            const bool can_fall = rate_ > rules_->least_rate;
            cut(now, true);
            alpha_ = (1 - rules_->g) * alpha_ + rules_->g;
            alpha_at_ = now + rules_->alpha_period;
            return can_fall;
        }
        is_notified_ = !is_first;
        if (cut_at_ != never) return false;
        cut_at_ = now + rules_->cut_period - (now - last_cut_) % rules_->cut_period;
        return rate_ > rules_->least_rate;
    }

    void count_sent(std::int64_t bytes) {
        if (rules_->is_adapter) return;
        for (sent_ += bytes; sent_ >= rules_->increase_bytes; sent_ -= rules_->increase_bytes) {
            ++byte_stages_;
            increase();
        }
    }

private:
    void cut(Time now, bool sets_target) {
        if (sets_target) target_ = rate_;
        rate_ = std::min(rate_, std::max(rules_->least_rate, rate_ * (1 - alpha_ / 2)));
        time_stages_ = byte_stages_ = sent_ = 0;
        last_cut_ = now;
        increase_at_ = now + rules_->increase_period;
    }

    void run_alpha_timer(Time now) {
        if (now < alpha_at_) return;
        std::int64_t periods = (now - alpha_at_) / rules_->alpha_period + 1;
        alpha_at_ += periods * rules_->alpha_period;
        if (is_notified_) {
            alpha_ = (1 - rules_->g) * alpha_ + rules_->g;
            is_notified_ = false;
            --periods;
        }
        // A power by squaring: the C library's rounds differently from one platform to the next.
        for (double factor = 1 - rules_->g; periods > 0; periods /= 2, factor *= factor) {
            if (periods % 2 == 1) alpha_ *= factor;
        }
    }

    void run_increase_timer(Time now) {
        for (; rate_ < link_rate_ && increase_at_ <= now; increase_at_ += rules_->increase_period) {
            ++time_stages_;
            increase();
        }
    }

    /// Fast recovery, then additive increase, then hyper increase.
    void increase() {
        const auto [fewer, more] = std::minmax(time_stages_, byte_stages_);
        const std::int64_t fast = rules_->fast_stages;
        if (rules_->is_adapter && more > fast + 1) {
            target_ += rules_->hyper_increase;
        } else if (fewer > fast) {
            target_ += rules_->hyper_increase * static_cast<double>(fewer - fast);
        } else if (more > fast) {
            target_ += rules_->additive_increase;
        }
        rate_ = std::min(link_rate_, (rate_ + target_) / 2);
    }

    const DcqcnRules* rules_;
    double link_rate_;
    double rate_;
    double target_;
    double alpha_ = 1;
    Time alpha_at_ = never;
    Time cut_at_ = never;
    Time increase_at_ = never;
    Time last_cut_ = 0;
    std::int64_t time_stages_ = 0;
    std::int64_t byte_stages_ = 0;
    std::int64_t sent_ = 0;
    /// Whether a CNP has come in this period of an adapter's alpha timer.
    bool is_notified_ = false;
};

}  // namespace lanner
