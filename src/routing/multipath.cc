#include "routing/multipath.h"

namespace lanner {

std::unique_ptr<Router> Multipath::make(NodeId node) const {
    return std::make_unique<MultipathRouter>(*this, node);
}

std::vector<std::string> Multipath::check(const LaneMap& /*lanes*/, int /*levels*/) const {
    if (!changes_channels || !paths.shares_channels()) return {};
    return {
        "routing: paths here are too long for a virtual channel at each hop, so hops share them; "
        "beyond saturation, throughput therefore falls steeply"};
}

MultipathRouter::MultipathRouter(const Multipath& config, NodeId node)
    : paths_(config.paths),
      node_(node),
      random_(config.seed, node, Purpose::routing),
      rule_(config.rule->make(hash_of(config.seed, node))),
      set_of_leaf_(paths_.leaves()),
      directions_(paths_.graph().ports(node), Direction::to_host),
      config_(config) {
    paths_.graph().for_each_neighbour(node, [&](int port, NodeId peer) {
        const bool is_up = config.changes_channels && paths_.goes_up(node, peer);
        directions_[port] = is_up ? Direction::up : Direction::down;
    });
}

void MultipathRouter::attach(const RouterContext& context) {
    lanes_ = &context.lanes;
    if (!config_.watches_load()) return;
    load_.emplace(context.ports, context.lanes.lanes(), context.shared.flit_bytes,
                  config_.rule->discounts_round_trip);
    loads_.resize(context.ports.size());
}

Hop MultipathRouter::route(Packet& packet, int input) {
    const NetworkGraph::End last = paths_.graph().attachment(packet.destination);
    if (last.node == node_) return {last.port};
    return hop(choose(*rule_, packet, input, paths_.leaf_of(packet.destination)), packet, input);
}

int MultipathRouter::choose(RoutingRule& rule, const Packet& packet, int input,
                            std::uint32_t leaf) {
    std::uint32_t& first = set_of_leaf_[leaf];
    if (unlikely(first == 0)) first = find_candidates(leaf);
    const int count = sets_[first];
    const std::uint16_t* const ports = &sets_[first + 1];
    if (count == 1) return ports[0];
    for (int each = 0; load_ && each < count; ++each)
        loads_[each] = load_->of_lane(ports[each], lanes_->lane(node_, input, ports[each], packet));
    const int chosen =
        rule.choose(packet, {count, ports, Loads(load_ ? loads_.data() : nullptr)}, random_);
    if (unlikely(chosen < 0 || chosen >= count)) {
        throw InputError("routing.kind", "the rule chose ", chosen, " among ", count,
                         " candidates; choose() must return a position from 0, not a port");
    }
    return ports[chosen];
}

std::uint32_t MultipathRouter::find_candidates(std::uint32_t leaf) {
    std::vector<std::uint16_t> ports;
    paths_.graph().for_each_neighbour(node_, [&](int port, NodeId peer) {
        if (config_.is_candidate(node_, peer, leaf))
            ports.push_back(static_cast<std::uint16_t>(port));
    });
    const auto [known, is_new] = known_sets_.emplace(ports, sets_.size());
    if (is_new) {
        sets_.push_back(static_cast<std::uint16_t>(ports.size()));
        sets_.insert(sets_.end(), ports.begin(), ports.end());
    }
    return known->second;
}

std::unique_ptr<RoutingConfig> configure_routing(const Settings& settings,
                                                 const RoutingContext& context) {
    const std::vector<RuleModel> rules = models<RuleModel>();
    const bool is_rule = std::any_of(rules.begin(), rules.end(), [&](const RuleModel& rule) {
        return settings.at("routing.kind") == rule.info.name;
    });
    if (!is_rule) return configure(models<RoutingModel>(), settings, "routing.", context);
    return std::make_unique<Multipath>(context,
                                       configure(rules, settings, "routing.", context.classes()));
}

}  // namespace lanner
