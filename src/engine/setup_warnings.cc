// What is known before a run to make its results other than a user would expect.
#include <algorithm>
#include <cmath>

#include "engine/network_config.h"

namespace lanner {

std::string NetworkConfig::why_arbiter_has_no_say() const {
    int busy_classes = 0;
    Mask busy_lanes = 0;
    const auto lanes_of_level = nic.lanes.lanes_out_of(0, 1, 0);
    for (int level = 0; level < user_classes; ++level) {
        if (classes[level].largest_packet == 0) continue;
        ++busy_classes;
        busy_lanes |= lanes_of_level[level];
    }
    if (switch_config->moves_flits()) return {};
    if (busy_classes == 1) return "all jobs are in one class; give them different classes";
    if ((busy_lanes & (busy_lanes - 1)) == 0 && switch_config->lanes.lanes() == nic.lanes.lanes()) {
        return "all classes share one lane, which is first in, first out; map them to different "
               "lanes";
    }
    return switch_config->why_outputs_stay_empty();
}

// With room for one packet only, a class has none waiting whenever it has just sent one.
std::string NetworkConfig::why_output_misses_shares(NodeId node, int port) const {
    const PortPlan output = plan(node, port);
    if (!output.link.connected()) return {};
    const std::vector<QueueNeed> queues = needs(node, port);
    const std::size_t channels = output.link.channels;
    const std::size_t data_queues = has_control_class() ? control.lane * channels : queues.size();
    for (std::size_t first = 0; first < data_queues; first += channels) {
        const QueueNeed& need = queues[first];
        const auto packet = flits_for(need.largest_packet_bytes, switch_config->flit_bytes);
        if (!need.used || output.own.certain_room_of(first, channels) >= 2 * packet) continue;
        return concat("class \"", need.class_name,
                      "\" is sure of room for only one packet at an output; ",
                      output.own.pool.free >= packet ? "set switch.buffer_sharing to \"static\""
                                                     : "enlarge the switch's output buffers");
    }
    return {};
}

std::string NetworkConfig::why_shares_are_missed() const {
    std::string why = switch_config->why_shares_are_missed(*arbiter_config);
    if (switch_config->moves_flits()) return why;
    for (NodeId node = 0; node < netlist.switches(); ++node) {
        for (int port = 0; port < netlist.ports(node) && why.empty(); ++port)
            why = why_output_misses_shares(node, port);
    }
    return why;
}

std::string NetworkConfig::why_worms_are_slow() const {
    constexpr double least_share = 0.995;
    const int flit = switch_config->flit_bytes;
    for (const auto& cable : netlist.cable_types()) {
        const double share = 8.0 * flit * second / cable.bandwidth /
                             static_cast<double>(FlitRate(flit, cable.bandwidth).time(1));
        if (share >= least_share) continue;
        return concat("a flit's time is rounded up to whole picoseconds, which leaves a link ",
                      std::floor(100 * share), "% of its rate; raise switch.flit");
    }
    return {};
}

std::vector<std::string> NetworkConfig::check() const {
    int channels = 1;
    for (NodeId node = 0; node < netlist.nodes(); ++node) {
        for (int port = 0; port < netlist.ports(node); ++port)
            channels = std::max(channels, plan(node, port).link.channels);
    }
    switch_config->smallest_inner_queue(classes, channels);
    std::vector<std::string> warnings = routing->check(switch_config->lanes, user_classes);
    const auto warn = [&](const std::string& what, const std::string& why) {
        if (!why.empty()) warnings.push_back(what + why);
    };
    for (const PlacedJob& placed : jobs) {
        for (const std::string& warning : placed.job->check())
            warn(concat("job \"", placed.name, "\": "), warning);
    }
    if (std::any_of(congestion.begin(), congestion.end(),
                    [](const auto& scheme) { return scheme->watches_outputs; })) {
        warn("congestion control may find no queue at the outputs: ",
             switch_config->why_outputs_stay_empty());
    }
    for (const auto& scheme : congestion) {
        if ((scheme->watches_inputs || scheme->watches_outputs) && !scheme->needs_acks &&
            scheme->notification_bytes == 0) {
            warnings.emplace_back(
                "no sender hears what the congestion scheme finds, as it sets neither needs_acks "
                "nor notification_bytes");
        }
    }
    if (switch_config->moves_flits()) {
        warn("in a wormhole router, ", why_worms_are_slow());
        if (arbiter_config->make()->stalls() != nullptr)
            warnings.emplace_back(
                "a wormhole router does not count its arbiter's stalls, so the counts of zero say "
                "nothing");
    }
    const std::string& kind = netlist.text("arbiter.kind");
    if (kind == ArbiterConfig::default_kind) return warnings;
    const std::string arbiter = concat("the arbiter \"", kind, "\" ");
    if (const std::string why = why_arbiter_has_no_say(); !why.empty()) {
        warn(arbiter + "has no say in the switches: ", why);
    } else if (user_classes > 1) {
        warn(arbiter + "may miss its shares: ", why_shares_are_missed());
    }
    return warnings;
}

}  // namespace lanner
