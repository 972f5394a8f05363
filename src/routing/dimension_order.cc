// Dimension-order routing. On a torus or a mesh, a switch's ports lead to its hosts, then for each
// dimension a trunk up and a trunk down; the first dimension varies fastest in switch numbers.
// On a torus a packet takes channel 1 from the link that wraps round until it leaves that ring.
#include <array>
#include <utility>

#include "core/bits.h"
#include "core/text.h"
#include "routing/multipath.h"
#include "routing/rules.h"

namespace lanner {
namespace {

class DimensionOrder final : public RoutingConfig {
public:
    DimensionOrder(const Params& params, const RoutingContext& shape)
        : sizes(parse_ranges("topology.shape", shape.text("shape"))),
          hosts_per_switch(shape["hosts_per_switch"]),
          trunk(shape["trunk"]),
          wraps(shape.text("kind") == "torus"),
          spreads_packets(params.choice("spread") == "packets"),
          follows_load(params.choice("spread") == "load"),
          salt((shape.seed() - 1) << 32U) {}

    std::unique_ptr<Router> make(NodeId node) const override;

    int channels(LinkKind kind) const override { return wraps && kind != LinkKind::host ? 2 : 1; }

    bool watches_load() const override { return follows_load; }

    bool uses_channel(NodeId node, int port, int channel, int /*level*/) const override {
        if (!wraps || port < static_cast<int>(hosts_per_switch)) return true;
        const std::uint32_t direction = direction_of(port);
        const std::uint32_t size = sizes[direction / 2];
        const std::uint32_t position = coordinates(node)[direction / 2];
        const std::uint32_t links_since_wrap =
            direction % 2 == 0 ? (position + 1) % size : (size - position) % size;
        return channel == 0 ? links_since_wrap > 0 : links_since_wrap < size / 2;
    }

    /// Twice the dimension, plus one for down.
    std::uint32_t direction_of(int port) const { return (port - hosts_per_switch) / trunk; }

    std::vector<std::uint32_t> coordinates(NodeId node) const {
        std::vector<std::uint32_t> digits;
        digits.reserve(sizes.size());
        for (const std::uint32_t size : sizes)
            digits.push_back(std::exchange(node, node / size) % size);
        return digits;
    }

    std::vector<std::uint32_t> sizes;
    std::uint32_t hosts_per_switch;
    std::uint32_t trunk;
    bool wraps;
    bool spreads_packets;
    bool follows_load;
    /// Hashed with a flow, so that each seed spreads the flows anew.
    std::uint64_t salt;
};

class DimensionOrderRouter final : public Router {
public:
    DimensionOrderRouter(const DimensionOrder& grid, NodeId node) : grid_(grid), node_(node) {
        const auto here = grid.coordinates(node);
        for (std::size_t dimension = 0; dimension < here.size(); ++dimension)
            axes_.at(dimension).here = here[dimension];
    }

    void attach(const RouterContext& context) override {
        if (grid_.follows_load)
            load_ = std::make_unique<PortLoad>(context.ports, context.lanes.lanes(),
                                               context.shared.flit_bytes, false);
    }

    PortLoad* load() override { return load_.get(); }

    Hop route(Packet& packet, int input) override {
        std::uint32_t target = packet.destination / grid_.hosts_per_switch;
        for (std::uint32_t dimension = 0; dimension < grid_.sizes.size(); ++dimension) {
            const std::uint32_t size = grid_.sizes[dimension];
            const std::uint32_t there = std::exchange(target, target / size) % size;
            if (there != axes_[dimension].here) return along(dimension, there, packet, input);
        }
        return {static_cast<int>(packet.destination % grid_.hosts_per_switch)};
    }

private:
    struct Axis {
        std::uint32_t here = 0;
        /// Of the trunks up and down.
        std::array<std::uint16_t, 2> next_link{};
    };

    Hop along(std::uint32_t dimension, std::uint32_t there, const Packet& packet, int input) {
        const std::uint32_t size = grid_.sizes[dimension];
        const std::uint32_t here = axes_[dimension].here;
        const std::uint64_t flow =
            hash_of(std::uint64_t{packet.source} << 32U | packet.destination, grid_.salt | node_);
        const std::uint32_t hops_up = there > here ? there - here : there + size - here;
        bool down = there < here;
        if (grid_.wraps)
            down = 2 * hops_up == size ? breaks_tie_down(flow, dimension) : 2 * hops_up > size;

        const std::uint64_t link =
            grid_.spreads_packets ? next_link(dimension, down) : flow % grid_.trunk;
        const bool wraps_now = here == (down ? 0 : size - 1);
        const bool has_wrapped = packet.channel == 1 && grid_.direction_of(input) / 2 == dimension;
        const auto first = first_port(dimension, down);
        return {least_loaded(first, first + static_cast<int>(link)),
                wraps_now || has_wrapped ? 1 : 0};
    }

    int first_port(std::uint32_t dimension, bool down) const {
        const std::uint32_t direction = 2 * dimension + (down ? 1 : 0);
        return static_cast<int>(grid_.hosts_per_switch + direction * grid_.trunk);
    }

    std::uint16_t next_link(std::uint32_t dimension, bool down) {
        std::uint16_t& next = axes_[dimension].next_link[down ? 1 : 0];
        return std::exchange(next, next + 1U == grid_.trunk ? 0 : next + 1);
    }

    /// Of the trunk that starts at `first`; `best` unless another has less.
    int least_loaded(int first, int best) const {
        if (!load_) return best;
        for (int port = first; port < first + static_cast<int>(grid_.trunk); ++port) {
            if (load_->of_port(port) < load_->of_port(best)) best = port;
        }
        return best;
    }

    bool breaks_tie_down(std::uint64_t flow, std::uint32_t dimension) {
        if (load_) {
            const auto least_load = [&](bool down) {
                const int first = first_port(dimension, down);
                return load_->of_port(least_loaded(first, first));
            };
            const auto down = least_load(true);
            const auto up = least_load(false);
            if (down != up) return down < up;
        }
        ties_ ^= bit(static_cast<int>(dimension));
        return grid_.spreads_packets ? has_bit(ties_, static_cast<int>(dimension))
                                     : flow >> 63U != 0;
    }

    const DimensionOrder& grid_;
    NodeId node_;
    Mask ties_ = 0;
    std::unique_ptr<PortLoad> load_;
    /// In place, so that they come into the cache with the router. No grid has more.
    std::array<Axis, 24> axes_;
};

std::unique_ptr<Router> DimensionOrder::make(NodeId node) const {
    return std::make_unique<DimensionOrderRouter>(*this, node);
}

/// On a HyperX one hop settles a dimension, so one channel is enough.
class HyperXOrder final : public Multipath {
public:
    HyperXOrder(const Params& params, const RoutingContext& shape)
        : Multipath(shape, rule_for(params.choice("spread"))),
          sizes_(parse_ranges("topology.shape", shape.text("shape"))) {
        changes_channels = false;
    }

    bool is_candidate(NodeId node, NodeId neighbour, std::uint32_t leaf) const override {
        NodeId target = paths.switch_of(leaf);
        for (const std::uint32_t size : sizes_) {
            if (node % size != target % size) return neighbour % size == target % size;
            node /= size;
            neighbour /= size;
            target /= size;
        }
        return false;
    }

private:
    static std::unique_ptr<RuleConfig> rule_for(const std::string& spread) {
        if (spread == "flows") return by_flow();
        return spread == "packets" ? by_packet() : by_load();
    }

    std::vector<std::uint32_t> sizes_;
};

}  // namespace

LANNER_MODEL(RoutingModel, dimension_order) {
    return {{"dimension_order",
             "For a torus, a mesh or a HyperX: one dimension after the other, each the shorter way "
             "round.",
             {{"spread", Unit::choice, "flows", "flows|packets|load",
               "Over a trunk's links, and both ways half round a ring: by source and destination, "
               "which keeps order, or packet by packet. With load, a packet takes the least loaded "
               "link."}}},
            [](const Params& params, const RoutingContext& shape) {
                return shape.is_intact("hyperx")
                           ? RoutingModel::construct<HyperXOrder>(params, shape)
                           : RoutingModel::construct<DimensionOrder>(params, shape);
            }};
}

}  // namespace lanner
