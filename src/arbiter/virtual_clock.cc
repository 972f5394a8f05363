// Zhang's Virtual Clock, as in Yum et al., "Investigating QoS Support for Traffic Mixes with the
// MediaWorm Router", section 3.3. A contender's last stamp is its auxVC.
#include <algorithm>
#include <array>

#include "arbiter/arbiter.h"
#include "arbiter/stamps.h"

namespace lanner {
namespace {

struct ClassRates : ForAllClasses {
    ClassRates(const Params& params, const TrafficClasses& classes)
        : shares(params.per_class("rate", classes.size())) {}

    std::vector<double> shares;
};

class VirtualClock final : public Arbiter {
public:
    explicit VirtualClock(const ClassRates& rates) : shares_(rates.shares) {}

    int pick(const Contenders& contenders) override {
        return stamps_.take_lowest(contenders.ready, [&](int index) {
            const Contenders::Head& head = contenders.heads[index];
            return last_of_class_[head.level] = stamp(index, head);
        });
    }

    /// A finite stamp is reached in the end, however far the others' clocks lag.
    Mask starvable_levels() const override {
        Mask best_effort = 0;
        for (std::size_t level = 0; level < shares_.size(); ++level) {
            if (shares_[level] == 0) best_effort |= bit(static_cast<int>(level));
        }
        return best_effort;
    }

private:
    Time stamp(int index, const Contenders::Head& head) const {
        // A message with a Vtick is a connection of its own, which starts with a fresh clock.
        if (head.vtick > 0)
            return std::max(head.arrived, head.continues ? finite(stamps_[index]) : 0) +
                   head.vtick * head.flits;
        // Infinite, yet in the order in which the messages came.
        if (shares_[head.level] == 0) return head.continues ? stamps_[index] : never + head.arrived;
        // The VCs of a class share one clock, or each would get the class's whole rate.
        const double tick = static_cast<double>(head.time) / shares_[head.level];
        return static_cast<Time>(std::min(static_cast<double>(never) / 2, tick)) +
               std::max(head.arrived, finite(last_of_class_[head.level]));
    }

    static Time finite(Time stamp) { return stamp < never ? stamp : 0; }

    const std::vector<double>& shares_;
    Stamps stamps_;
    std::array<Time, max_lanes> last_of_class_{};
};

class VirtualClockConfig final : public SharedConfig<VirtualClock, ClassRates, true> {
public:
    VirtualClockConfig(const Params& params, const TrafficClasses& classes)
        : SharedConfig(params, classes) {
        for (const double share : ClassRates(params, classes).shares) weighs_classes |= share > 0;
    }
};

}  // namespace

LANNER_MODEL(ArbiterModel, virtual_clock) {
    return {{"virtual_clock",
             "What is due first at the rate that it asks for goes. Video brings its own rate.",
             {{"rate", Unit::number, "0", "0..1",
               "The share of the link that a class asks for; video messages bring their own rate. "
               "At 0 the class is best effort.",
               true}}},
            ArbiterModel::construct<VirtualClockConfig>};
}

}  // namespace lanner
