#pragma once

#include <map>
#include <optional>
#include <vector>

#include "routing/routing.h"
#include "routing/rule.h"
#include "routing/shortest_paths.h"

namespace lanner {

/// Routing on any graph: a set of candidate ports, and a rule that chooses among them.
class Multipath : public RoutingConfig {
public:
    Multipath(const RoutingContext& context, std::unique_ptr<RuleConfig> chosen_by,
              ShortestPaths::Metric metric = ShortestPaths::Metric::hops)
        : paths(context.graph(), context.switches_send, metric),
          rule(std::move(chosen_by)),
          seed(context.seed()) {}

    std::unique_ptr<Router> make(NodeId node) const override;
    int channels(LinkKind kind) const override {
        return kind == LinkKind::host || !changes_channels ? 1 : paths.channels();
    }
    bool watches_load() const override { return rule->watches_load; }
    std::vector<std::string> check(const LaneMap& lanes, int levels) const override;

    /// Whether a packet for `leaf` may go from a switch to that neighbour.
    virtual bool is_candidate(NodeId node, NodeId neighbour, std::uint32_t leaf) const {
        return paths.leads_closer(node, neighbour, leaf);
    }

    ShortestPaths paths;
    std::unique_ptr<RuleConfig> rule;
    std::uint64_t seed;
    /// False where the candidates cannot deadlock on one channel.
    bool changes_channels = true;
};

/// A dragonfly's minimal path has one global hop, even where a path over two is as short.
inline ShortestPaths::Metric minimal_metric(const RoutingContext& network) {
    return network.text("kind") == "dragonfly" ? ShortestPaths::Metric::global_hops_first
                                               : ShortestPaths::Metric::hops;
}

class MultipathRouter : public Router {
public:
    MultipathRouter(const Multipath& config, NodeId node);

    void attach(const RouterContext& context) override;
    PortLoad* load() override { return load_ ? &*load_ : nullptr; }
    Hop route(Packet& packet, int input) override;

protected:
    /// The port that the rule chooses towards another leaf than this switch.
    int choose(RoutingRule& rule, const Packet& packet, int input, std::uint32_t leaf);
    /// The hop out of a port to another switch.
    Hop hop(int port, const Packet& packet, int input) const {
        const Direction in = input == originated ? Direction::to_host : directions_[input];
        if (in == Direction::to_host) return {port};
        // A packet that came in by a port that leads up was going down.
        return {port, packet.channel +
                          (in == Direction::up && directions_[port] == Direction::up ? 1 : 0)};
    }

    const ShortestPaths& paths_;
    NodeId node_;
    Random random_;
    std::unique_ptr<RoutingRule> rule_;
    const LaneMap* lanes_ = nullptr;
    std::optional<PortLoad> load_;

private:
    enum class Direction : std::uint8_t { to_host, up, down };

    /// Returns where the candidates for that leaf begin in `sets_`.
    std::uint32_t find_candidates(std::uint32_t leaf);

    /// By leaf; zero until a packet has gone there.
    std::vector<std::uint32_t> set_of_leaf_;
    /// Each distinct set of candidates once: their number, then their ports.
    std::vector<std::uint16_t> sets_ = {0};
    std::vector<Direction> directions_;
    std::vector<int> loads_;
    const Multipath& config_;
    std::map<std::vector<std::uint16_t>, std::uint32_t> known_sets_;
};

}  // namespace lanner
