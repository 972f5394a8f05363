// Non-minimal routing on a dragonfly, which may differ from class to class. The form with six
// channels: Garcia et al., "Efficient Routing Mechanisms for Dragonfly Networks".
#include <algorithm>
#include <optional>

#include "core/random.h"
#include "routing/detour_policy.h"
#include "routing/detours.h"
#include "routing/link_flags.h"

namespace lanner {
namespace {

class Adaptive : public RoutingConfig, public DetourPolicy {
public:
    Adaptive(const Params& params, const RoutingContext& shape, RoutingAlgorithm usual)
        : DetourPolicy(params, shape.classes().size(), usual),
          local_detours(params.flag("local_detours")),
          paths(params, shape, most_local_hops(), via_switches),
          weighs_parallel_links(paths.wiring.links_per_pair > 1 &&
                                params.choice("parallel_links") == "load"),
          flag_factor(params.number("flag_factor")),
          flag_threshold(params.number("flag_threshold")),
          seed(shape.seed()) {
        if (local_detours && !has(RoutingAlgorithm::par))
            params.refuse("local_detours",
                          "applies to par only; remove it, or set kind to \"par\"");
    }

    std::unique_ptr<Router> make(NodeId node) const override;
    int channels(LinkKind kind) const override { return paths.channels(kind); }
    bool watches_load() const override { return weighs_loads(); }
    bool needs_credits() const override { return has(RoutingAlgorithm::piggyback); }

    bool uses_channel(NodeId /*node*/, int port, int channel, int level) const override {
        return paths.uses_channel(local_hops(algorithms[level]), port, channel);
    }

    Detours::LocalHops local_hops(RoutingAlgorithm algorithm) const {
        if (algorithm == RoutingAlgorithm::minimal) return {1, 1, 0};
        Detours::LocalHops hops{algorithm == RoutingAlgorithm::par ? 2 : 1, 1, 1};
        if (algorithm == RoutingAlgorithm::par && local_detours) hops = {2, 2, 2};
        if (via_switches) ++hops[1];
        if (via_switches && algorithm == RoutingAlgorithm::valiant) ++hops[0];
        return hops;
    }

    Detours::LocalHops most_local_hops() const {
        Detours::LocalHops most{1, 1, 1};
        for (const RoutingAlgorithm algorithm : algorithms) {
            for (std::size_t group = 0; group < most.size(); ++group)
                most[group] = std::max(most[group], local_hops(algorithm)[group]);
        }
        return most;
    }

    bool local_detours;
    Detours paths;
    bool weighs_parallel_links;
    double flag_factor;
    double flag_threshold;
    std::uint64_t seed;
};

class AdaptiveRouter final : public Router {
public:
    AdaptiveRouter(const Adaptive& rules, NodeId node)
        : rules_(rules),
          wiring_(rules.paths.wiring),
          node_(node),
          here_(wiring_.location_of(node)),
          random_(rules.seed, node, Purpose::routing) {}

    void attach(const RouterContext& context) override {
        lanes_ = &context.lanes;
        if (rules_.watches_load())
            load_.emplace(context.ports, context.lanes.lanes(), context.shared.flit_bytes,
                          rules_.discount);
        margins_.attach(rules_, context.ports);
        if (!rules_.has(RoutingAlgorithm::piggyback)) return;
        const auto packet = static_cast<double>(
            flits_for(largest_packet_of(context.classes), context.shared.flit_bytes));
        flags_.emplace(wiring_, context, rules_.flag_factor,
                       static_cast<int>(std::min(1e9, rules_.flag_threshold * packet)));
    }

    PortLoad* load() override { return load_ ? &*load_ : nullptr; }
    bool watches_steps() const override { return flags_.has_value(); }

    void hear(const Event& message) override {
        if (flags_) flags_->hear(message);
    }

    void end_step(Time now) override {
        if (flags_ && load_) flags_->update(*load_, now);
    }

    Hop route(Packet& packet, int input) override {
        const RoutingAlgorithm algorithm = rules_.algorithms[packet.level];
        rules_.paths.note_arrival(packet, node_, input);
        int port = rules_.paths.next_port(here_, packet);
        if (algorithm != RoutingAlgorithm::minimal && wiring_.kind_of(port) != LinkKind::host) {
            if (unlikely(weighs_links(packet)))
                port = lightest_port(next_group(packet), {packet, input, port});
            port = adapt(algorithm, {packet, input, port});
        }
        return rules_.paths.hop(port, packet, input);
    }

private:
    /// A packet, and the port that it would take without a detour.
    struct Choice {
        Packet& packet;
        int input;
        int direct_port;
    };

    bool weighs_links(const Packet& packet) const {
        return rules_.weighs_parallel_links &&
               rules_.algorithms[packet.level] != RoutingAlgorithm::valiant;
    }

    std::uint32_t group_of_via(std::uint32_t via) const {
        return rules_.via_switches ? wiring_.location_of(via).group : via;
    }

    std::uint32_t next_group(const Packet& packet) const {
        return packet.via != 0 ? group_of_via(packet.via - 1U)
                               : wiring_.location_of_host(packet.destination).group;
    }

    int lightest_port(std::uint32_t group, const Choice& choice) const {
        if (group == here_.group) return choice.direct_port;
        return wiring_.port_towards(here_.position, link_to(group, choice));
    }

    /// Of parallel links, the one with the least load times hops to reach it.
    std::uint32_t link_to(std::uint32_t group, const Choice& choice) const {
        std::uint32_t link = wiring_.link(here_.group, group, choice.packet);
        if (likely(!weighs_links(choice.packet))) return link;
        // The channels allow no further local hop to a packet that was sent here for a link.
        const bool was_sent_here = wiring_.kind_of(choice.input) == LinkKind::local;
        const auto cost = [&](std::uint32_t each) {
            const bool is_own = wiring_.owner_of(each) == here_.position;
            const std::int64_t flits = std::int64_t{choice.packet.flits} +
                                       load_of(wiring_.port_towards(here_.position, each), choice);
            return std::pair(was_sent_here && !is_own, is_own ? flits : 2 * flits);
        };
        const std::uint32_t others = wiring_.groups - 1;
        std::uint32_t best = link;
        auto least = cost(link);
        for (std::uint32_t copy = 1; copy < wiring_.links_per_pair; ++copy) {
            link = (link + others) % (others * wiring_.links_per_pair);
            if (const auto own = cost(link); own < least) {
                least = own;
                best = link;
            }
        }
        return best;
    }

    int adapt(RoutingAlgorithm algorithm, const Choice& choice) {
        const Packet& packet = choice.packet;
        const bool is_par = algorithm == RoutingAlgorithm::par;
        const LinkKind in = wiring_.kind_of(choice.input);
        // The progressive algorithm thinks again after a minimal hop in the source group.
        if (in == LinkKind::host ||
            (is_par && in == LinkKind::local && packet.channel == 0 && !packet.is_misrouted)) {
            const Dragonfly::Location target = wiring_.location_of_host(packet.destination);
            if (target.group != here_.group) return consider_group(algorithm, choice, target);
        }
        const bool enters_group = in != LinkKind::local;
        return is_par && rules_.local_detours && enters_group &&
                       wiring_.kind_of(choice.direct_port) == LinkKind::local
                   ? consider_switch(choice)
                   : choice.direct_port;
    }

    int consider_group(RoutingAlgorithm algorithm, const Choice& choice,
                       Dragonfly::Location target) {
        if (wiring_.groups < 3) return choice.direct_port;
        Packet& packet = choice.packet;
        const auto port_to = [&](std::uint32_t via) {
            const int port = rules_.paths.port_to(via, here_, packet);
            if (likely(!weighs_links(packet))) return port;
            return lightest_port(group_of_via(via), {packet, choice.input, port});
        };
        std::uint32_t via = 0;
        if (algorithm == RoutingAlgorithm::valiant && rules_.via_switches) {
            via = random_.below(std::uint64_t{wiring_.groups} * wiring_.switches_per_group);
            if (via == node_) return choice.direct_port;
        } else {
            via = draw_in_third_group(target.group);
        }
        if (algorithm != RoutingAlgorithm::valiant) {
            for (int drawn = 1; drawn < rules_.candidates; ++drawn) {
                const std::uint32_t other = draw_in_third_group(target.group);
                if (load_of(port_to(other), choice) < load_of(port_to(via), choice)) via = other;
            }
            const double length =
                algorithm == RoutingAlgorithm::par
                    ? rules_.bias
                    : static_cast<double>(hops_via(via, choice)) / hops_from(here_, choice);
            const bool is_flagged = algorithm == RoutingAlgorithm::piggyback && flags_ &&
                                    flags_->is_flagged(link_to(target.group, choice));
            if (!is_flagged && !is_better(port_to(via), length, choice)) return choice.direct_port;
        }
        send_via(packet, via);
        return port_to(via);
    }

    /// Two local hops in place of one.
    int consider_switch(const Choice& choice) {
        const std::uint32_t ports = wiring_.switches_per_group - 1;
        if (ports < 2) return choice.direct_port;
        int port = static_cast<int>(wiring_.hosts_per_switch + random_.below(ports - 1));
        port += port >= choice.direct_port ? 1 : 0;
        if (!is_better(port, rules_.bias, choice)) return choice.direct_port;
        choice.packet.is_misrouted = true;
        return port;
    }

    /// Whether a detour by `port`, which is `length` times as long, beats the direct way.
    bool is_better(int port, double length, const Choice& choice) const {
        return load_of(choice.direct_port, choice) >
               length * load_of(port, choice) + margins_.of(choice.direct_port, choice.packet);
    }

    int load_of(int port, const Choice& choice) const {
        if (!load_) return 0;
        return rules_.load_at(
            *load_, port, [&] { return lanes_->lane(node_, choice.input, port, choice.packet); },
            [&] { return rules_.paths.hop(port, choice.packet, choice.input).channel; });
    }

    /// Moves `at` to where the packet enters another group, and returns the hops that this takes.
    int enter_group(Dragonfly::Location& at, std::uint32_t group, const Choice& choice) const {
        const std::uint32_t link = at.group == here_.group
                                       ? link_to(group, choice)
                                       : wiring_.link(at.group, group, choice.packet);
        const int hops = wiring_.owner_of(link) == at.position ? 1 : 2;
        at = {group, wiring_.owner_of(wiring_.far_end(link))};
        return hops;
    }

    /// To the packet's last switch, which is in another group.
    int hops_from(Dragonfly::Location at, const Choice& choice) const {
        const Dragonfly::Location target = wiring_.location_of_host(choice.packet.destination);
        const int hops = enter_group(at, target.group, choice);
        return hops + (at.position == target.position ? 0 : 1);
    }

    int hops_via(std::uint32_t via, const Choice& choice) const {
        Dragonfly::Location at = here_;
        if (!rules_.via_switches) {
            const int hops = enter_group(at, via, choice);
            return hops + hops_from(at, choice);
        }
        const Dragonfly::Location location = wiring_.location_of(via);
        const int hops = enter_group(at, location.group, choice);
        return hops + (at.position == location.position ? 0 : 1) + hops_from(location, choice);
    }

    /// A group other than this one and the target's, or a switch of such a group.
    std::uint32_t draw_in_third_group(std::uint32_t target) {
        const std::uint32_t group = draw_third_group(random_, wiring_.groups, here_.group, target);
        if (!rules_.via_switches) return group;
        return group * wiring_.switches_per_group + random_.below(wiring_.switches_per_group);
    }

    const Adaptive& rules_;
    const Dragonfly& wiring_;
    NodeId node_;
    Dragonfly::Location here_;
    Random random_;
    const LaneMap* lanes_ = nullptr;
    std::optional<PortLoad> load_;
    std::optional<LinkFlags> flags_;
    DetourMargins margins_;
};

std::unique_ptr<Router> Adaptive::make(NodeId node) const {
    return std::make_unique<AdaptiveRouter>(*this, node);
}

}  // namespace

std::unique_ptr<RoutingConfig> dragonfly_detours(const Params& params, const RoutingContext& shape,
                                                 RoutingAlgorithm usual) {
    return std::make_unique<Adaptive>(params, shape, usual);
}

}  // namespace lanner
