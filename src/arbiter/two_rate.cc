// Brown et al., "A Tunable Implementation of Quality-of-Service Classes for Dragonfly Networks",
// section III-A. A token is a millionth of a unit of the link's time.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "arbiter/arbiter.h"
#include "arbiter/stalls.h"

namespace lanner {
namespace {

constexpr std::int64_t whole_link = 1'000'000;

struct Preset {
    const char* name;
    const char* classes;
    std::vector<double> assured;
    std::vector<double> peak;
    /// Empty where the preset leaves the depth of the buckets open.
    std::vector<std::int64_t> depth{};
};

const Preset& preset_named(const std::string& name) {
    const char* const four = "low latency, bulk data, best effort, Ethernet";
    static const std::vector<Preset> presets = {
        {"paper",
         "low latency, best effort, bulk data, scavenger",
         {0.05, 0.3, 0.2, 0.05},
         {0.1, 0.8, 0.6, 0.2}},
        {"slingshot_hpc",
         "dedicated access, low latency, bulk data, best effort, Ethernet",
         {0.5, 0.15, 0.15, 0.1, 0.1},
         {1, 0.3, 1, 1, 1}},
        {"slingshot_ll_be_bd_et", four, {0.02, 0.1, 0.1, 0.1}, {0.05, 1, 1, 1}},
        {"slingshot_ll_be_bd_et_fabric", four, {0.02, 0.2, 0.5, 0.2}, {0.05, 1, 1, 1}},
        {"hpe_hpc",
         "low latency, dedicated access, bulk data, best effort, Ethernet",
         {0.15, 0.5, 0.15, 0.1, 0.1},
         {0.3, 1, 1, 1, 1},
         {4, 4, 2, 2, 2}},
        {"hpe_ll_be_bd_et", four, {0.02, 0.1, 0.1, 0.1}, {0.05, 1, 1, 1}, {4, 2, 2, 2}},
    };
    return *std::find_if(presets.begin(), presets.end(),
                         [&](const Preset& each) { return name == each.name; });
}

struct RateLimits : ForAllClasses {
    struct OfClass {
        std::int64_t assured;
        std::int64_t peak;
        std::int64_t depth;
    };

    RateLimits(const Params& params, const TrafficClasses& classes) : by_priority(classes.size()) {
        std::vector<std::int64_t> depth(
            classes.size(), std::max<std::int64_t>(4, static_cast<std::int64_t>(classes.size())));
        auto assured = params.per_class("assured", classes.size());
        auto peak = params.per_class("peak", classes.size());
        if (params.has("preset")) use_preset(params, assured, peak, depth);
        if (params.has("depth")) depth = params.integer_per_class("depth", classes.size());

        std::int64_t all_assured = 0;
        for (std::size_t level = 0; level < classes.size(); ++level) {
            if (assured[level] > peak[level]) {
                params.refuse("peak", "is below the assured rate of class \"", classes[level].name,
                              "\"; raise it to ", assured[level], " or more");
            }
            rates.push_back({std::llround(assured[level] * whole_link),
                             std::llround(peak[level] * whole_link), depth[level]});
            all_assured += rates.back().assured;
        }
        // Each may have been rounded up.
        if (all_assured > whole_link + max_lanes) {
            params.refuse("assured", "adds up to ", static_cast<double>(all_assured) / whole_link,
                          " of the link; lower the rates to 1 in all");
        }

        const auto priority = params.per_class("priority", classes.size());
        std::iota(by_priority.begin(), by_priority.end(), 0);
        std::stable_sort(by_priority.begin(), by_priority.end(),
                         [&](int one, int other) { return priority[one] < priority[other]; });
    }

    static void use_preset(const Params& params, std::vector<double>& assured,
                           std::vector<double>& peak, std::vector<std::int64_t>& depth) {
        const Preset& preset = preset_named(params.choice("preset"));
        if (assured != std::vector<double>(assured.size(), 0) ||
            peak != std::vector<double>(peak.size(), 1)) {
            params.refuse("preset", "sets assured and peak itself; remove it, or them");
        }
        if (preset.assured.size() != assured.size()) {
            params.refuse("preset", "\"", preset.name, "\" has ", preset.assured.size(),
                          " classes, not ", assured.size(),
                          "; list these, under any names: ", preset.classes);
        }
        assured = preset.assured;
        peak = preset.peak;
        if (!preset.depth.empty()) depth = preset.depth;
    }

    std::vector<OfClass> rates;
    std::vector<int> by_priority;
};

class TwoRate final : public Arbiter {
public:
    explicit TwoRate(const RateLimits& limits) : limits_(limits), buckets_(limits.rates.size()) {}

    int pick(const Contenders& contenders) override {
        colour(contenders);
        const int level = stalls_.green != 0    ? first_by_priority(stalls_.green)
                          : stalls_.yellow != 0 ? first_by_priority(stalls_.yellow)
                                                : (last_red_ = next_bit(stalls_.red, last_red_));
        const uint128 cost = tokens_for(contenders.heads[level].time);
        if (has_bit(stalls_.green, level)) buckets_[level].assured -= cost;
        if (!has_bit(stalls_.red, level)) buckets_[level].peak -= cost;
        for (Mask* const colour : {&stalls_.green, &stalls_.yellow, &stalls_.red})
            *colour &= ~bit(level);
        return level;
    }

    const Stalls* stalls() const override { return &stalls_; }
    bool may_starve() const override { return true; }

private:
    struct Buckets {
        uint128 assured = 0;
        uint128 peak = 0;
        Time filled_at = 0;
    };

    static uint128 tokens_for(Time time, std::int64_t rate = whole_link) {
        return uint128{static_cast<std::uint64_t>(time)} * static_cast<std::uint64_t>(rate);
    }

    void colour(const Contenders& contenders) {
        stalls_ = {};
        for (Mask left = contenders.ready; left != 0; left &= left - 1)
            longest_ = std::max(longest_, contenders.heads[lowest_bit(left)].time);

        for (Mask left = contenders.ready; left != 0; left &= left - 1) {
            const int level = lowest_bit(left);
            Buckets& buckets = buckets_[level];
            const RateLimits::OfClass& rates = limits_.rates[level];
            const uint128 full = tokens_for(longest_ * rates.depth);
            const Time elapsed = contenders.now - std::exchange(buckets.filled_at, contenders.now);
            buckets.assured = std::min(full, buckets.assured + tokens_for(elapsed, rates.assured));
            buckets.peak = std::min(full, buckets.peak + tokens_for(elapsed, rates.peak));

            const uint128 cost = tokens_for(contenders.heads[level].time);
            (buckets.peak < cost      ? stalls_.red
             : buckets.assured < cost ? stalls_.yellow
                                      : stalls_.green) |= bit(level);
        }
    }

    int first_by_priority(Mask levels) const {
        return *std::find_if(limits_.by_priority.begin(), limits_.by_priority.end(),
                             [&](int level) { return has_bit(levels, level); });
    }

    const RateLimits& limits_;
    std::vector<Buckets> buckets_;
    /// Of any packet that has contended here.
    Time longest_ = 0;
    Stalls stalls_;
    int last_red_ = -1;
};

}  // namespace

LANNER_MODEL(ArbiterModel, two_rate) {
    return {
        {"two_rate",
         "Classes with a priority, an assured and a peak rate. Green packets go first, then "
         "yellow, then red.",
         {{"assured", Unit::number, "0", "0..1",
           "The share of the link up to which a class's packets are green.", true},
          {"peak", Unit::number, "1", "0..1",
           "The share of the link up to which a class's packets are yellow. Beyond it they are "
           "red, and go only when no other colour can.",
           true},
          {"priority", Unit::integer, "0", "0..31",
           "Among packets of one colour, the class with the lowest number goes first; among "
           "equals, the first class.",
           true},
          {"depth", Unit::integer, "", "1..65536",
           "What a class's buckets hold, in the longest packets that their link has seen. Unset, "
           "the preset's, or else one for each class and at least 4.",
           true, "depth_packets"},
          {"preset", Unit::choice, "",
           "paper|slingshot_hpc|slingshot_ll_be_bd_et|slingshot_ll_be_bd_et_fabric|hpe_hpc|hpe_ll_"
           "be_bd_et",
           "In place of assured and peak: a set of rates, for the classes in their order."}}},
        ArbiterModel::construct<SharedConfig<TwoRate, RateLimits>>};
}

}  // namespace lanner
