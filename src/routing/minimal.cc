// Minimal routing on a dragonfly: at most a local, a global and a local hop. A local hop after
// the global one takes a second channel, which breaks every cycle.
#include "routing/dragonfly.h"
#include "routing/multipath.h"
#include "routing/rules.h"

namespace lanner {
namespace {

class MinimalRouter final : public Router {
public:
    MinimalRouter(const Dragonfly& wiring, NodeId node, int last_channel)
        : wiring_(wiring), here_(wiring.location_of(node)), last_channel_(last_channel) {}

    Hop route(Packet& packet, int input) override {
        const int port = wiring_.minimal_port(here_, packet);
        const bool is_to_local = static_cast<std::uint32_t>(port) - wiring_.hosts_per_switch <
                                 wiring_.switches_per_group - 1;
        return {port,
                select(input >= wiring_.global_port(0), select(is_to_local, last_channel_, 0), 0)};
    }

private:
    const Dragonfly& wiring_;
    Dragonfly::Location here_;
    int last_channel_;
};

/// The same where one link joins each pair of groups, from a table that all groups share.
class TabledRouter final : public Router {
public:
    /// Where a packet goes if it came over a global link.
    struct Way {
        std::uint16_t port;
        std::uint16_t channel;
    };

    /// For each position: the ways to the group's switches, then to the groups by how far on.
    using Table = std::vector<std::vector<Way>>;

    static Table table(const Dragonfly& wiring, int last_channel) {
        Table table;
        for (NodeId position = 0; position < wiring.switches_per_group; ++position) {
            std::vector<Way>& ways = table.emplace_back();
            MinimalRouter router(wiring, position, last_channel);
            const auto add_way_to = [&](NodeId target) {
                Packet packet{};
                packet.destination = target * wiring.hosts_per_switch;
                const Hop hop = router.route(packet, wiring.global_port(0));
                ways.push_back({static_cast<std::uint16_t>(hop.port),
                                static_cast<std::uint16_t>(hop.channel)});
            };
            for (NodeId target = 0; target < wiring.switches_per_group; ++target)
                add_way_to(target);
            for (std::uint32_t group = 1; group < wiring.groups; ++group)
                add_way_to(group * wiring.switches_per_group);
        }
        return table;
    }

    TabledRouter(const Dragonfly& wiring, NodeId node, const Table& table)
        : ways_(table[wiring.location_of(node).position].data()),
          first_host_(node * wiring.hosts_per_switch),
          hosts_per_switch_(wiring.hosts_per_switch),
          hosts_per_group_(wiring.switches_per_group * hosts_per_switch_),
          first_host_of_group_(wiring.location_of(node).group * hosts_per_group_),
          hosts_(wiring.groups * hosts_per_group_),
          last_position_(wiring.switches_per_group - 1),
          first_global_(wiring.global_port(0)) {}

    Hop route(Packet& packet, int input) override {
        const HostId host = packet.destination;
        const HostId onward =
            host - first_host_of_group_ + select(host < first_host_of_group_, hosts_, 0U);
        const Way way = ways_[select(onward < hosts_per_group_, onward / hosts_per_switch_,
                                     last_position_ + onward / hosts_per_group_)];
        const HostId here = host - first_host_;
        return {way.port + static_cast<int>(select(here < hosts_per_switch_, here, 0U)),
                select<int>(input >= first_global_, way.channel, 0)};
    }

private:
    const Way* ways_;
    HostId first_host_;
    Divisor hosts_per_switch_;
    Divisor hosts_per_group_;
    HostId first_host_of_group_;
    std::uint32_t hosts_;
    std::uint32_t last_position_;
    int first_global_;
};

class Minimal final : public RoutingConfig {
public:
    Minimal(const Params& params, const RoutingContext& shape)
        : shape_(shape),
          local_channels_(params.flag("avoid_deadlock") && shape_.groups > 1 ? 2 : 1) {
        if (shape_.links_per_pair == 1) table_ = TabledRouter::table(shape_, local_channels_ - 1);
    }

    std::unique_ptr<Router> make(NodeId node) const override {
        if (!table_.empty()) return std::make_unique<TabledRouter>(shape_, node, table_);
        return std::make_unique<MinimalRouter>(shape_, node, local_channels_ - 1);
    }

    int channels(LinkKind kind) const override {
        return kind == LinkKind::local ? local_channels_ : 1;
    }

private:
    Dragonfly shape_;
    int local_channels_;
    TabledRouter::Table table_;
};

}  // namespace

LANNER_MODEL(RoutingModel, minimal) {
    return {
        {"minimal",
         "For a dragonfly or a Dragonfly+: over one global link. On other topologies, their "
         "default routing.",
         {{"avoid_deadlock", Unit::flag, "true", "",
           "Give each lane the virtual channels that its paths need. Without them the network can "
           "deadlock."}}},
        [](const Params& params, const RoutingContext& shape) -> std::unique_ptr<RoutingConfig> {
            if (shape.is_intact("dragonfly")) return std::make_unique<Minimal>(params, shape);
            auto shortest = std::make_unique<Multipath>(shape, by_flow(), minimal_metric(shape));
            shortest->changes_channels = params.flag("avoid_deadlock");
            return shortest;
        }};
}

}  // namespace lanner
