// A flat crossbar between input and output buffers. Cano-Cano et al., "QoS Provision in
// Hierarchical and non-Hierarchical Switch Architectures", sections 2.1 and 3.1.
#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "switch/prefetch.h"

namespace lanner {
namespace {

constexpr std::size_t service_levels = 16;

class InfiniBandSwitch : public CrossbarSwitch<InfiniBandSwitch> {
public:
    InfiniBandSwitch(const SwitchConfig& config, SwitchContext& context)
        : CrossbarSwitch(config, context),
          crossbar_(multiple_of_fastest_link(context, config.speedup)) {
        let_packets_pass_outputs(context, crossbar_);
    }

    static constexpr bool outputs_share_room = false;

    Terminal route(Terminal from, Packet& packet) { return route_to_port(from.port, packet); }

    Time cross(Terminal from, Terminal to, Packet* packet, Time now) {
        const Time free_at = transfer(*packet, crossbar_, now);
        leave_input(from, *packet, now);
        enter_output(to, packet, now);
        return free_at;
    }

private:
    FlitRate crossbar_;
};

template <class Lanes>
LaneMap::Table one_lane_each(const Lanes& lanes) {
    LaneMap::Table table;
    for (const auto lane : lanes) table.push_back({static_cast<std::uint8_t>(lane)});
    return table;
}

/// Reads "switches/inputs/outputs/lanes;...", the flat form of `port_sl2vl`.
std::vector<LaneMap::PortTable> port_tables(const Params& params) {
    std::vector<LaneMap::PortTable> exceptions;
    for (const std::string& rule : split(params.text("port_sl2vl"), ';')) {
        const auto fields = split(rule, '/');
        const auto list = [&](std::size_t field) {
            return parse_ranges(params.key("port_sl2vl"), fields.at(field));
        };
        exceptions.push_back({list(0), list(1), list(2), one_lane_each(list(3))});
    }
    return exceptions;
}

LaneMap sl2vl(const Params& params, const TrafficClasses& classes) {
    if (classes.size() > service_levels) {
        throw InputError("classes", "InfiniBand has ", service_levels, " service levels, not ",
                         classes.size(), "; merge some classes");
    }
    std::vector<std::int64_t> lanes(classes.size());
    std::iota(lanes.begin(), lanes.end(), 0);
    if (params.has("sl2vl")) lanes = params.integer_per_class("sl2vl", classes.size());
    return LaneMap(one_lane_each(lanes), port_tables(params));
}

class InfiniBand final : public SwitchConfig {
public:
    InfiniBand(const Params& params, const TrafficClasses& classes)
        : SwitchConfig(params, sl2vl(params, classes)) {}

    std::unique_ptr<Node> build(SwitchContext context) const override {
        return std::make_unique<Prefetched<InfiniBandSwitch>>(*this, context);
    }

    const char* lanes_key() const override { return "sl2vl"; }
};

}  // namespace

LANNER_MODEL(SwitchModel, infiniband) {
    return {{"infiniband",
             "A cut-through switch with one crossbar, credits and up to 16 virtual lanes.",
             SwitchConfig::parameters_and({{"sl2vl", Unit::integer, "", "0..15",
                                            "The lane of each class, on NICs too. Unset, each "
                                            "class has the lane of its position.",
                                            true},
                                           {"port_sl2vl", Unit::port_tables, "", "0..15",
                                            "Tables that replace sl2vl between some ports: a list "
                                            "of {switches, inputs, outputs, sl2vl}."}})},
            SwitchModel::construct<InfiniBand>};
}

}  // namespace lanner
