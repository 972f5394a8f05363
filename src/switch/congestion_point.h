#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/params.h"
#include "core/time.h"

namespace lanner {

/// How QCN's congestion points sample. Benito et al., "Non-minimal Adaptive Routing Based on
/// Explicit Congestion Notifications", section 2.3 and Table I.
struct SamplingRules {
    static Parameters parameters() {
        return {
            {"sampling", Unit::choice, "output", "output|input",
             "Which queues have congestion points. They work if the routing or the NICs react."},
            {"equilibrium", Unit::number, "0.2", "0.0001..1",
             "Qeq, as a share of one queue's size."},
            {"weight", Unit::number, "0", "0..100", "w: how much a queue's growth counts."},
            {"sample_packets", Unit::integer, "100", "1..1000000",
             "CPC: the packets from one sample of a port to the next."},
            {"sample_tick", Unit::time, "40ns", "0ps..1s",
             "Each such time counts as a packet too, as FOGSim's cycles do. At 0, none does."},
            {"notice_share", Unit::number, "0.3", "0..1",
             "%CNMs: the share of congested samples that bring a notice."},
            {"notice", Unit::size, "64B", "1B..64KiB", "The length of a notice."},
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

/// Watches the data in one port's buffer. It samples when a packet enters, so it needs no timer.
class CongestionPoint {
public:
    static constexpr int most_feedback = 63;

    /// A point on a queue of no flits is switched off.
    CongestionPoint(const SamplingRules& rules, int queue_flits)
        : equilibrium_(rules.equilibrium * queue_flits) {}

    /// Returns Fb, which is positive if a sample was due and found congestion.
    int enter(int flits, const SamplingRules& rules, Time now) {
        queue_ += flits;
        const std::int64_t left = rules.packets - ++packets_;
        if (left > 0 && (rules.tick == 0 || now - sampled_at_ < left * rules.tick)) return 0;
        packets_ = 0;
        sampled_at_ = now;
        const int growth = queue_ - std::exchange(last_sample_, queue_);
        if (equilibrium_ == 0) return 0;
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

}  // namespace lanner
