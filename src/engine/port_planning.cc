// From a network's configuration to the link and the buffers of one port.
#include "engine/network_config.h"

namespace lanner {

Link NetworkConfig::link(NodeId node, int port) const {
    const Netlist::Plug& plug = netlist.plug(node, port);
    const Netlist::CableType& cable = netlist.cable(plug);
    const bool to_host = netlist.is_host(plug.peer);
    const bool to_own_host = to_host && !is_endpoint(plug.peer);
    return {plug.peer,
            plug.peer_port,
            cable.bandwidth,
            cable.latency,
            (netlist.is_host(node) ? 0 : switch_config->output_latency) +
                (to_host ? 0 : switch_config->input_latency),
            routing->channels(cable.kind),
            cable.kind,
            to_own_host,
            switch_config->pfc && !is_endpoint(node) && !is_endpoint(plug.peer),
            to_own_host && runs_ahead && nic.acknowledged == 0};
}

std::vector<QueueNeed> NetworkConfig::needs(NodeId node, int port) const {
    const bool from_host = netlist.is_host(node);
    const auto lanes_of_level = (from_host ? nic.lanes : switch_config->lanes)
                                    .lanes_out_of(node, netlist.ports(node), port);
    for (int level = 0; level < user_classes; ++level) {
        if (classes[level].largest_packet == 0) continue;
        for (Mask lanes = lanes_of_level[level]; lanes != 0; lanes &= lanes - 1) {
            (from_host ? nic_arbiter_config : arbiter_config)
                ->require_service(classes, level, lowest_bit(lanes));
        }
    }
    return switch_config->lanes.needs(
        lanes_of_level, classes, link(node, port).channels, [&](int channel, int level) {
            return from_host || routing->uses_channel(node, port, channel, level);
        });
}

Mask NetworkConfig::shared_lanes(NodeId host) const {
    const auto lanes_of_level = nic.lanes.lanes_out_of(host, 1, 0);
    Mask used = 0;
    Mask shared = 0;
    for (int level = 0; level < user_classes; ++level) {
        if (classes[level].largest_packet == 0) continue;
        shared |= used & lanes_of_level[level];
        used |= lanes_of_level[level];
    }
    return shared;
}

bool NetworkConfig::sends_several_classes(NodeId host) const {
    const Mask levels = levels_of_host_[host - netlist.switches()];
    return has_control_class() || (levels & (levels - 1)) != 0;
}

CreditSlack NetworkConfig::slack(const Link& out, const BufferPlan& input) const {
    // A credit also lets a NIC cut other classes' packets, and a router or a crossbar may see it.
    const bool switch_watches = routing->watches_load() || switch_config->crosses_on_credit;
    const bool is_watched = netlist.is_host(out.peer)
                                ? sends_several_classes(out.peer)
                                : out.kind != LinkKind::host && switch_watches;
    if (!saves_credits || is_watched || out.uses_pfc) return {};
    return {input.certain_room(),
            static_cast<int>(flits_for(largest_packet_of(classes), switch_config->flit_bytes)),
            2 * out.latency + link(out.peer, out.peer_port).pipeline};
}

PortPlan NetworkConfig::plan(NodeId node, int port) const {
    if (!netlist.plug(node, port).connected()) return {};
    PortPlan plan;
    const Link& out = plan.link = link(node, port);
    plan.patience = switch_config->patience.turns;
    const auto divide = [&](const BufferPolicy& buffer, const std::vector<QueueNeed>& among) {
        return buffer.plan(among, out.channels, switch_config->flit_bytes);
    };
    const BufferPolicy input = switch_config->input_buffer_on(out.kind);
    const auto outbound = needs(node, port);
    // Between routers that move flits, no buffer need hold a packet.
    if (switch_config->moves_flits() && out.kind != LinkKind::host) return plan;
    plan.downstream = divide(netlist.is_host(out.peer) ? nic.input_buffer : input, outbound);
    if (out.uses_pfc) plan.downstream = BufferPlan::unbounded(outbound.size());
    if (netlist.is_host(node)) {
        plan.own = BufferPlan::unbounded(classes.size());
        plan.shared_lanes = shared_lanes(node);
        plan.sent_levels = levels_of_host_[node - netlist.switches()];
        plan.hands_over = switch_config->moves_flits();
        plan.sends_ahead = runs_ahead && !has_feedback() && !out.uses_pfc && !nic.costs.paces_nic;
        if (!plan.hands_over)
            plan.slack = slack(out, divide(nic.input_buffer, needs(out.peer, out.peer_port)));
        return plan;
    }
    if (switch_config->moves_flits()) return plan;
    plan.own = divide(switch_config->output_buffer_on(out.kind), outbound);
    // The last event in the kernel can time the end of a run with SST's endpoints.
    plan.lets_pass = switch_config->skips_idle_queues && endpoints.empty();
    plan.sends_ahead = runs_ahead;
    plan.error_rate = netlist.cable(netlist.plug(node, port)).error_rate;
    if (switch_config->retains_output) plan.retention = 2 * out.latency;
    plan.input = divide(input, needs(out.peer, out.peer_port));
    plan.slack = slack(out, plan.input);
    if (const auto& pfc = switch_config->pfc; pfc && out.uses_pfc) {
        plan.pfc_levels =
            pfc->levels(plan.input.largest_limit(), input.key, link(out.peer, out.peer_port),
                        largest_packet_of(classes), switch_config->flit_bytes);
    }
    return plan;
}

}  // namespace lanner
