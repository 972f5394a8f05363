// Valiant's, UGAL and progressive routing on any graph. A detour is a shortest path to a third
// leaf, and another from there. Each half and the turn between them may take new channels.
#include <limits>
#include <utility>

#include "routing/detour_policy.h"
#include "routing/multipath.h"
#include "routing/rules.h"

namespace lanner {
namespace {

class GraphDetours final : public Multipath {
public:
    GraphDetours(const Params& params, const RoutingContext& network, DetourPolicy settings)
        : Multipath(network, settings.weighs_loads() ? by_load() : by_packet(),
                    minimal_metric(network)),
          policy(std::move(settings)),
          minimal_rule(by_flow()),
          valiant_rule(by_packet()),
          turns_in_group(network.text("kind") == "dragonfly" && !policy.via_switches) {
        const auto refuse = [&](const char* key, const char* what) {
            params.refuse(key, what, " needs a dragonfly in which nothing has failed; remove it");
        };
        if (policy.has(RoutingAlgorithm::piggyback)) refuse("class_kind", "piggyback");
        if (params.flag("local_detours")) refuse("local_detours", "this");
        constexpr std::uint32_t most = std::numeric_limits<decltype(Packet::via)>::max();
        if (paths.leaves() > most)
            params.refuse("kind", "detours need at most ", most, " switches with hosts");
        rule->discounts_round_trip = policy.discount;
        list_leaves_by_group();
    }

    std::unique_ptr<Router> make(NodeId node) const override;

    int channels(LinkKind kind) const override {
        return kind == LinkKind::host ? 1 : 2 * paths.channels();
    }

    bool uses_channel(NodeId /*node*/, int /*port*/, int channel, int level) const override {
        return policy.algorithms[level] != RoutingAlgorithm::minimal || channel < paths.channels();
    }

    DetourPolicy policy;
    std::unique_ptr<RuleConfig> minimal_rule;
    std::unique_ptr<RuleConfig> valiant_rule;
    /// Whether a detour turns as it enters its leaf's group, as on an intact dragonfly.
    bool turns_in_group;
    std::vector<std::vector<std::uint32_t>> leaves_of_group;
    std::vector<std::uint32_t> group_of_leaf;

private:
    void list_leaves_by_group() {
        std::map<std::uint32_t, std::uint32_t> numbers;
        for (std::uint32_t leaf = 0; leaf < paths.leaves(); ++leaf) {
            const std::uint32_t group = paths.graph().group(paths.switch_of(leaf));
            const auto [known, is_new] = numbers.emplace(group, numbers.size());
            if (is_new) leaves_of_group.emplace_back();
            leaves_of_group[known->second].push_back(leaf);
            group_of_leaf.push_back(known->second);
        }
    }
};

class GraphDetourRouter final : public MultipathRouter {
public:
    GraphDetourRouter(const GraphDetours& config, NodeId node)
        : MultipathRouter(config, node),
          detours_(config),
          policy_(config.policy),
          minimal_rule_(config.minimal_rule->make(hash_of(config.seed, node))),
          valiant_rule_(config.valiant_rule->make(0)) {}

    void attach(const RouterContext& context) override {
        MultipathRouter::attach(context);
        margins_.attach(policy_, context.ports);
    }

    Hop route(Packet& packet, int input) override {
        const NetworkGraph::End last = paths_.graph().attachment(packet.destination);
        if (packet.via != 0 && has_reached(packet.via - 1U)) packet.via = 0;
        if (last.node == node_) {
            // A shortest path to the intermediate leaf has led through the target.
            if (std::exchange(packet.via, 0) != 0) packet.is_misrouted = false;
            return {last.port};
        }
        const RoutingAlgorithm algorithm = policy_.algorithms[packet.level];
        const std::uint32_t leaf =
            packet.via != 0 ? packet.via - 1U : paths_.leaf_of(packet.destination);
        int port = choose(rule_of(algorithm), packet, input, leaf);
        if (packet.via == 0 && decides_here(algorithm, packet, input))
            port = consider_detour(algorithm, packet, input, port);
        return hop(port, packet, input);
    }

private:
    static constexpr std::uint32_t no_leaf = std::numeric_limits<std::uint32_t>::max();

    bool has_reached(std::uint32_t via) const {
        const NodeId leaf = paths_.switch_of(via);
        return leaf == node_ || (detours_.turns_in_group &&
                                 paths_.graph().group(leaf) == paths_.graph().group(node_));
    }

    RoutingRule& rule_of(RoutingAlgorithm algorithm) {
        if (algorithm == RoutingAlgorithm::minimal) return *minimal_rule_;
        return algorithm == RoutingAlgorithm::valiant ? *valiant_rule_ : *rule_;
    }

    bool decides_here(RoutingAlgorithm algorithm, const Packet& packet, int input) const {
        if (algorithm == RoutingAlgorithm::minimal || input == originated) return false;
        const NodeId previous = paths_.graph().peer({node_, input}).node;
        if (previous == NetworkGraph::no_switch) return true;
        return algorithm == RoutingAlgorithm::par && !packet.is_misrouted &&
               previous == paths_.graph().attachment(packet.source).node;
    }

    int consider_detour(RoutingAlgorithm algorithm, Packet& packet, int input, int direct_port) {
        const std::uint32_t target = paths_.leaf_of(packet.destination);
        std::uint32_t via = no_leaf;
        int port = direct_port;
        double least = std::numeric_limits<double>::infinity();
        const bool always = algorithm == RoutingAlgorithm::valiant;
        for (int drawn = 0; drawn < (always ? 1 : policy_.candidates); ++drawn) {
            const std::uint32_t leaf = draw_leaf(algorithm, paths_.leaf_of(packet.source), target);
            if (leaf == no_leaf) break;
            const int first = choose(rule_of(algorithm), packet, input, leaf);
            const int hops = paths_.hops(node_, leaf) + paths_.hops(paths_.switch_of(leaf), target);
            const double length = algorithm == RoutingAlgorithm::par
                                      ? policy_.bias
                                      : static_cast<double>(hops) / paths_.hops(node_, target);
            const double cost = length * load_of(first, packet, input);
            if (cost >= least) continue;
            least = cost;
            via = leaf;
            port = first;
        }
        if (via == no_leaf) return direct_port;
        if (!always &&
            load_of(direct_port, packet, input) <= least + margins_.of(direct_port, packet))
            return direct_port;
        send_via(packet, via);
        packet.is_misrouted = !paths_.lies_between(node_, via, target);
        return port;
    }

    /// A leaf of a third group, to which a shortest path from `source` leads through this switch.
    /// Valiant over switches takes any leaf.
    std::uint32_t draw_leaf(RoutingAlgorithm algorithm, std::uint32_t source,
                            std::uint32_t target) {
        const std::uint32_t first_group = detours_.group_of_leaf[source];
        const std::uint32_t last_group = detours_.group_of_leaf[target];
        const std::size_t groups = detours_.leaves_of_group.size();
        if (first_group == last_group && groups > 1) return no_leaf;
        if (algorithm == RoutingAlgorithm::valiant && policy_.via_switches) {
            const std::uint32_t leaf = random_.below(paths_.leaves());
            return leaf == source ? no_leaf : leaf;
        }
        if (groups < 3) return no_leaf;
        const NodeId first = paths_.switch_of(source);
        // At a second switch, about one draw in as many as the first has ports will do.
        for (int draws = paths_.graph().ports(first); draws > 0; --draws) {
            const std::uint32_t group = draw_third_group(random_, groups, first_group, last_group);
            const std::vector<std::uint32_t>& leaves = detours_.leaves_of_group[group];
            const std::uint32_t leaf = leaves[random_.below(leaves.size())];
            const bool is_ahead = first == node_ || paths_.leads_closer(first, node_, leaf);
            if (is_ahead && paths_.switch_of(leaf) != node_) return leaf;
        }
        return no_leaf;
    }

    int load_of(int port, const Packet& packet, int input) const {
        if (!load_) return 0;
        return policy_.load_at(
            *load_, port, [&] { return lanes_->lane(node_, input, port, packet); },
            [&] { return hop(port, packet, input).channel; });
    }

    const GraphDetours& detours_;
    const DetourPolicy& policy_;
    std::unique_ptr<RoutingRule> minimal_rule_;
    std::unique_ptr<RoutingRule> valiant_rule_;
    DetourMargins margins_;
};

std::unique_ptr<Router> GraphDetours::make(NodeId node) const {
    return std::make_unique<GraphDetourRouter>(*this, node);
}

}  // namespace

std::unique_ptr<RoutingConfig> graph_detours(const Params& params, const RoutingContext& network,
                                             RoutingAlgorithm usual) {
    return std::make_unique<GraphDetours>(params, network,
                                          DetourPolicy(params, network.classes().size(), usual));
}

}  // namespace lanner
