// Minimal routing on a dragonfly: at most a local, a global and a local hop. A local hop after
// the global one takes a second channel, which breaks every cycle.
#include "routing/dragonfly.h"

namespace lanner {
namespace {

class MinimalRouter final : public Router {
public:
    MinimalRouter(const Dragonfly& shape, NodeId node, int last_channel)
        : shape_(shape),
          group_(node / shape.switches_per_group),
          position_(node % shape.switches_per_group),
          last_channel_(last_channel) {}

    Hop route(const Packet& packet, int input) override {
        const std::uint32_t target = packet.destination / shape_.hosts_per_switch;
        const std::uint32_t group = target / shape_.switches_per_group;
        if (group != group_) return towards(group, packet);
        const std::uint32_t position = target % shape_.switches_per_group;
        if (position == position_)
            return {static_cast<int>(packet.destination % shape_.hosts_per_switch)};
        return {shape_.local_port(position_, position),
                input >= shape_.global_port(0) ? last_channel_ : 0};
    }

private:
    Hop towards(std::uint32_t group, const Packet& packet) const {
        std::uint32_t link = shape_.first_link(group_, group);
        if (shape_.links_per_pair > 1) {
            // Every switch of the group picks the same link, so one local hop is enough.
            link +=
                (packet.source + packet.destination) % shape_.links_per_pair * (shape_.groups - 1);
        }
        const std::uint32_t owner = link / shape_.global_links_per_switch;
        if (owner != position_) return {shape_.local_port(position_, owner)};
        return {shape_.global_port(link % shape_.global_links_per_switch)};
    }

    Dragonfly shape_;
    std::uint32_t group_;
    std::uint32_t position_;
    int last_channel_;
};

class Minimal final : public Routing {
public:
    Minimal(const Params& params, const Shape& shape)
        : shape_(shape),
          local_channels_(params.flag("avoid_deadlock") && shape_.groups > 1 ? 2 : 1) {}

    std::unique_ptr<Router> make(NodeId node) const override {
        return std::make_unique<MinimalRouter>(shape_, node, local_channels_ - 1);
    }

    int channels(LinkKind kind) const override {
        return kind == LinkKind::local ? local_channels_ : 1;
    }

private:
    Dragonfly shape_;
    int local_channels_;
};

}  // namespace

RoutingModel minimal() {
    return {
        {"minimal",
         "For a dragonfly: over one global link. On other topologies, their default routing.",
         {{"avoid_deadlock", Unit::flag, "true", "",
           "Give each lane two channels on local links. Without them the network can deadlock."}}},
        RoutingModel::construct<Minimal>};
}

}  // namespace lanner
