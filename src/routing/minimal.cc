// Minimal routing on a dragonfly: at most a local, a global and a local hop. A local hop after
// the global one takes a second channel, which breaks every cycle.
#include "routing/dragonfly.h"

namespace lanner {
namespace {

class MinimalRouter final : public Router {
public:
    MinimalRouter(const Dragonfly& wiring, NodeId node, int last_channel)
        : wiring_(wiring), here_(wiring.seat_of(node)), last_channel_(last_channel) {}

    Hop route(Packet& packet, int input) override {
        const int port = wiring_.minimal_port(here_, packet);
        const bool is_to_local = static_cast<std::uint32_t>(port) - wiring_.hosts_per_switch <
                                 wiring_.switches_per_group - 1;
        return {port,
                either(input >= wiring_.global_port(0), either(is_to_local, last_channel_, 0), 0)};
    }

private:
    const Dragonfly& wiring_;
    Dragonfly::Seat here_;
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
