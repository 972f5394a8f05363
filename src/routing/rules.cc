#include "routing/rules.h"

namespace lanner {
namespace {

class FlowHash final : public RoutingRule {
public:
    // Without a salt for each switch, the levels of a tree would all pick alike.
    explicit FlowHash(std::uint64_t salt) : salt_(salt) {}

    int choose(const Packet& packet, const Candidates& candidates, Random& /*random*/) override {
        const std::uint64_t flow = std::uint64_t{packet.source} << 32U | packet.destination;
        return static_cast<int>(hash_of(salt_, flow, packet.level) % candidates.count);
    }

private:
    std::uint64_t salt_;
};

class Spraying final : public RoutingRule {
public:
    int choose(const Packet& /*packet*/, const Candidates& candidates, Random& random) override {
        return static_cast<int>(random.below(candidates.count));
    }
};

class LeastLoaded final : public RoutingRule {
public:
    // Ties go to the first after a random start, so that idle switches do not all pick alike.
    int choose(const Packet& /*packet*/, const Candidates& candidates, Random& random) override {
        const auto start = static_cast<int>(random.below(candidates.count));
        int best = start;
        const auto search = [&](int from, int to) {
            for (int each = from; each < to; ++each)
                best = select(candidates.loads[each] < candidates.loads[best], each, best);
        };
        search(start + 1, candidates.count);
        search(0, start);
        return best;
    }
};

template <class Rule>
class ConfigOf final : public RuleConfig {
public:
    ConfigOf() { watches_load = std::is_same_v<Rule, LeastLoaded>; }

    std::unique_ptr<RoutingRule> make([[maybe_unused]] std::uint64_t salt) const override {
        if constexpr (std::is_same_v<Rule, FlowHash>) {
            return std::make_unique<Rule>(salt);
        } else {
            return std::make_unique<Rule>();
        }
    }
};

RuleModel rule_model(const char* name, const char* summary, std::unique_ptr<RuleConfig> (*make)()) {
    return {{name, summary, {}}, [make](const Params&, const TrafficClasses&) { return make(); }};
}

}  // namespace

std::unique_ptr<RuleConfig> by_flow() { return std::make_unique<ConfigOf<FlowHash>>(); }
std::unique_ptr<RuleConfig> by_packet() { return std::make_unique<ConfigOf<Spraying>>(); }
std::unique_ptr<RuleConfig> by_load() { return std::make_unique<ConfigOf<LeastLoaded>>(); }

LANNER_MODEL(RuleModel, ecmp) {
    return rule_model("ecmp",
                      "For any topology: each flow keeps to one shortest path, by a hash of its "
                      "source, destination and class.",
                      by_flow);
}

LANNER_MODEL(RuleModel, spray) {
    return rule_model("spray", "For any topology: each packet takes a random shortest path.",
                      by_packet);
}

LANNER_MODEL(RuleModel, adaptive) {
    return {{"adaptive",
             "For any topology: each switch sends a packet by the least loaded port that lies on a "
             "shortest path.",
             {{"discount_round_trip", Unit::flag, "false", "",
               "Leave out of a load the credits that a busy cable has under way anyhow. Otherwise "
               "a long cable looks congested beside a short one."}}},
            [](const Params& params, const TrafficClasses&) {
                std::unique_ptr<RuleConfig> rule = by_load();
                rule->discounts_round_trip = params.flag("discount_round_trip");
                return rule;
            }};
}

}  // namespace lanner
