// Quantized congestion notification (QCN, IEEE 802.1Qau), as in Benito et al., "Non-minimal
// Adaptive Routing Based on Explicit Congestion Notifications", section 2.3 and Table I.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "congestion/congestion.h"

namespace lanner {

/// How congestion points sample their queues, and when they send a notification (CNM).
struct SamplingRules {
    static Parameters parameters() {
        return {
            {"sampling", Unit::choice, "output", "output|input",
             "Whether QCN's congestion points sample a switch's output queues, or its input queues "
             "from other switches."},
            {"equilibrium", Unit::number, "0.2", "0.0001..1",
             "The queue length that QCN aims at (Qeq), as a share of one queue's size."},
            {"weight", Unit::number, "0", "0..100",
             "How much a queue's growth since the last sample counts in QCN's feedback (w).", false,
             "growth_weight"},
            {"sample_packets", Unit::integer, "100", "1..1000000",
             "The packets from one QCN sample of a port to the next (CPC)."},
            {"sample_tick", Unit::time, "40ns", "0ps..1s",
             "Time that counts as one more packet towards the next QCN sample, as a cycle does in "
             "FOGSim. At 0, only packets count."},
            {"notice_share", Unit::number, "0.3", "0..1",
             "The share of congested QCN samples that bring a notification (%CNMs)."},
            {"notice", Unit::size, "64B", "1B..64KiB", "The length of a QCN notification (CNM)."},
        };
    }

    explicit SamplingRules(const Params& params)
        : at_inputs(params.choice("sampling") == "input"),
          equilibrium(params.number("equilibrium")),
          weight(params.number("weight")),
          packets(params.integer("sample_packets")),
          tick(params.integer("sample_tick")),
          notice_share(params.number("notice_share")),
          notice_bytes(static_cast<int>(params.integer("notice"))) {}

    bool at_inputs;
    double equilibrium;
    double weight;
    std::int64_t packets;
    Time tick;
    double notice_share;
    int notice_bytes;
};

/// The constants of a NIC's rate limiter. Rates are in bits per second.
struct ReactionRules {
    static Parameters parameters() {
        return {
            {"gain", Unit::number, "0.0078125", "0..0.015625",
             "A QCN notification cuts the rate by this share for each unit of its feedback (Gd)."},
            {"cycle_bytes", Unit::size, "150kB", "2B..1GiB",
             "The bytes sent in one cycle of QCN's recovery; half as many after fast recovery."},
            {"cycle_time", Unit::time, "15ms", "1ns..10000s",
             "The time of one cycle of QCN's recovery timer; half as long after fast recovery."},
            {"fast_cycles", Unit::integer, "5", "0..1000",
             "The cycles of QCN's fast recovery, which close in on the rate before the cut."},
            {"increase", Unit::bandwidth, "5Mb/s", "1b/s..1000Tb/s",
             "What each cycle after fast recovery adds to QCN's target rate.", false,
             "additive_increase"},
            {"hyper_increase", Unit::bandwidth, "50Mb/s", "1b/s..1000Tb/s",
             "Once both the bytes and the timer are past fast recovery, each cycle adds this to "
             "QCN's target rate, times the cycles since."},
            {"least_rate", Unit::bandwidth, "10Mb/s", "1kb/s..1000Tb/s",
             "QCN cuts no rate below this."},
        };
    }

    explicit ReactionRules(const Params& params)
        : gain(params.number("gain")),
          cycle_bytes(params.integer("cycle_bytes")),
          cycle_time(params.integer("cycle_time")),
          fast_cycles(params.integer("fast_cycles")),
          increase(params.number("increase")),
          hyper_increase(params.number("hyper_increase")),
          least_rate(params.number("least_rate")) {}

    double gain;
    std::int64_t cycle_bytes;
    Time cycle_time;
    std::int64_t fast_cycles;
    double increase;
    double hyper_increase;
    double least_rate;
};

/// Without `reaction`, the notifications are for the routing alone.
std::unique_ptr<CongestionConfig> make_qcn(const SamplingRules& sampling,
                                           const std::optional<ReactionRules>& reaction);

/// Watches the data in one port's buffer. It samples when a packet enters, so it needs no timer.
class QcnSampler {
public:
    static constexpr int most_feedback = 63;

    /// A point on a queue of no flits is switched off.
    QcnSampler(const SamplingRules& rules, int queue_flits)
        : equilibrium_(rules.equilibrium * queue_flits) {}

    /// Returns Fb, which is positive if a sample was due and found congestion.
    int enter(int flits, const SamplingRules& rules, Time now) {
        queue_ += flits;
        const std::int64_t left = rules.packets - ++packets_;
        if (left > 0 && (rules.tick == 0 || now - sampled_at_ < left * rules.tick)) return 0;
        packets_ = 0;
        sampled_at_ = now;
        const int growth = queue_ - std::exchange(last_sample_, queue_);
        // A packet that meets no other is no congestion, even if it is longer than Qeq.
        if (equilibrium_ == 0 || queue_ == flits) return 0;
        const double feedback = queue_ - equilibrium_ + rules.weight * growth;
        const double most = equilibrium_ * (2 * rules.weight + 1);
        return static_cast<int>(most_feedback * std::clamp(feedback / most, 0.0, 1.0));
    }

    void leave(int flits) { queue_ -= flits; }

private:
    double equilibrium_;
    Time sampled_at_ = 0;
    int queue_ = 0;
    int last_sample_ = 0;
    int packets_ = 0;
};

/// One rate limiter. Its timer is caught up with when it is next used.
class QcnRateLimiter {
public:
    QcnRateLimiter(const ReactionRules& rules, double link_rate)
        : rules_(rules), link_rate_(link_rate), rate_(link_rate), target_(link_rate) {}

    double rate() const { return rate_; }

    /// Returns whether the rate fell.
    bool cut(int feedback, Time now) {
        run_timer(now);
        const double before = rate_;
        // Cuts in quick succession keep the target of the first.
        if (byte_cycles_ > 0 || rate_ == link_rate_) {
            target_ = rate_;
            bytes_left_ = rules_.cycle_bytes;
        }
        rate_ = std::min(rate_, std::max(rules_.least_rate, rate_ * (1 - rules_.gain * feedback)));
        byte_cycles_ = timer_cycles_ = 0;
        timer_ = now + rules_.cycle_time;
        return rate_ < before;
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
