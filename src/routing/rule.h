// The interface of a routing rule, which chooses among the shortest ways to a packet's destination.
// Lanner finds those ways on any topology, and picks the virtual channels that prevent deadlock.
#pragma once

#include <cstdint>
#include <memory>

#include "core/model.h"
#include "core/packet.h"
#include "core/random.h"
#include "core/traffic_class.h"

namespace lanner {

/// For each candidate, the flits of the packet's lane that are queued for the port or await credit.
class Loads {
public:
    explicit Loads(const int* flits = nullptr) : flits_(flits) {}

    int operator[](int position) const {
        if (flits_ == nullptr)
            throw InputError("routing.kind", "the rule reads loads, so it must set watches_load");
        return flits_[position];
    }

private:
    const int* flits_;
};

/// The output ports that each bring a packet one hop closer. There are at least two.
struct Candidates {
    int count;
    const std::uint16_t* ports;
    /// Only for a rule whose `RuleConfig` says that it `watches_load`.
    Loads loads;
};

/// Chooses at one switch.
class RoutingRule {
public:
    virtual ~RoutingRule() = default;
    /// Returns a position among the candidates. `random` is the switch's own stream.
    virtual int choose(const Packet& packet, const Candidates& candidates, Random& random) = 0;
};

/// A rule's settings, which all switches share. It must outlive its rules.
class RuleConfig {
public:
    static constexpr const char* section = "routing";
    /// Each topology names its own.
    static constexpr const char* default_kind = "";

    virtual ~RuleConfig() = default;
    /// `salt` differs from switch to switch and from seed to seed, for rules that hash.
    virtual std::unique_ptr<RoutingRule> make(std::uint64_t salt) const = 0;

    /// The constructor of a rule that reads `Candidates::loads` sets this.
    bool watches_load = false;
    /// Whether a load leaves out the credits that a busy cable has under way anyhow.
    bool discounts_round_trip = false;
};

using RuleModel = Model<RuleConfig, TrafficClasses>;

}  // namespace lanner
