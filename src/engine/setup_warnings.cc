// What is known before a run to make its results other than a user would expect.
#include <algorithm>
#include <cmath>

#include "arbiter/contest.h"
#include "engine/network_config.h"

namespace lanner {
namespace {

bool is_plugin_arbiter(const std::string& kind) {
    const auto all = registered_models();
    return std::any_of(all.begin(), all.end(), [&](const RegisteredModel& each) {
        return each.section == ArbiterConfig::section && kind == each.info.name &&
               !each.plugin.empty();
    });
}

std::string key_that_bounds_a_lane(const BufferPolicy& buffer, std::int64_t wanted_bytes) {
    if (!buffer.dynamic) return buffer.key;
    if (buffer.lane_max != 0 && buffer.lane_max < wanted_bytes) return buffer.prefix + "lane_max";
    return buffer.lane_min != 0 ? buffer.prefix + "lane_min" : buffer.key;
}

}  // namespace

std::string NetworkConfig::why_arbiter_has_no_say(bool has_rival_lanes) const {
    if (switch_config->moves_flits() && arbiter_config->ranks_vcs()) return {};
    const auto busy_classes =
        std::count_if(classes.begin(), classes.begin() + user_classes,
                      [](const TrafficClass& each) { return each.largest_packet > 0; });
    if (busy_classes == 1) return "all jobs are in one class; give them different classes";
    if (!has_rival_lanes && !switch_config->moves_flits()) {
        return "all classes share one lane, which is first in, first out; map them to different "
               "lanes";
    }
    return switch_config->why_outputs_stay_empty();
}

Mask NetworkConfig::data_lanes(NodeId node, int port) const {
    const auto lanes_of_level = switch_config->lanes.lanes_out_of(node, netlist.ports(node), port);
    Mask lanes = 0;
    for (int level = 0; level < user_classes; ++level) {
        if (classes[level].largest_packet > 0) lanes |= lanes_of_level[level];
    }
    return lanes;
}

NetworkConfig::PortSurvey NetworkConfig::survey_ports(bool with_shares) const {
    PortSurvey survey;
    std::vector<double> shares;
    for (NodeId node = 0; node < netlist.nodes(); ++node) {
        for (int port = 0; port < netlist.ports(node); ++port) {
            const PortPlan output = plan(node, port);
            const Link& out = output.link;
            if (!out.connected()) continue;
            if (out.kind != LinkKind::host) {
                SwitchConfig::LinkDemands& most = survey.links;
                most.channels = std::max(most.channels, out.channels);
                most.round_trip_flits = std::max(most.round_trip_flits,
                                                 round_trip_flits(out, switch_config->flit_bytes));
            }
            if (switch_config->moves_flits()) continue;
            if (with_shares && survey.why_credits_miss_shares.empty()) {
                if (shares.empty()) shares = shares_in_overload(node, port);
                survey.why_credits_miss_shares =
                    why_credits_miss_shares(node, port, output, shares);
            }
            if (netlist.is_host(node)) continue;
            survey.shortest_queue = std::min(survey.shortest_queue, output.own.largest_limit());
            if (out.uses_pfc && 2.0 * output.pfc_levels.resume <
                                    flits_in(2 * out.latency, out, switch_config->flit_bytes))
                survey.cable_that_runs_dry = std::max(survey.cable_that_runs_dry, out.latency);
            if (!with_shares) continue;
            if (!survey.has_rival_lanes) {
                const Mask lanes = data_lanes(node, port);
                survey.has_rival_lanes = (lanes & (lanes - 1)) != 0;
            }
            if (survey.why_shares_are_missed.empty())
                survey.why_shares_are_missed = why_buffers_miss_shares(output, needs(node, port));
        }
    }
    return survey;
}

// With room for one packet only, a class has none waiting whenever it has just sent one.
std::string NetworkConfig::why_buffers_miss_shares(const PortPlan& output,
                                                   const std::vector<QueueNeed>& queues) const {
    const std::size_t channels = output.link.channels;
    const bool has_credits = !output.link.uses_pfc && output.link.kind != LinkKind::host;
    const auto used = std::count_if(queues.begin(), queues.end(),
                                    [](const QueueNeed& each) { return each.used; });
    const int smaller =
        std::min(output.own.size(), has_credits ? output.downstream.size() : BufferPlan::no_bound);
    const bool is_shared = switch_config->output_buffer.dynamic;
    const std::size_t end = has_control_class() ? control.lane * channels : queues.size();
    for (std::size_t first = 0; first < end; first += channels) {
        const QueueNeed& need = queues[first];
        if (!need.used) continue;
        const auto two = 2 * flits_for(need.largest_packet_bytes, switch_config->flit_bytes);
        const bool fits_if_static = smaller / used >= two;
        if (is_shared ? output.own.certain_room_of(first, channels) >= two : fits_if_static)
            continue;
        return concat("class \"", need.class_name,
                      "\" is sure of room for only one packet in a queue; ",
                      fits_if_static ? "" : "enlarge the switch's buffers",
                      is_shared && !fits_if_static ? ", and " : "",
                      is_shared ? "set switch.buffer_sharing to \"static\"" : "");
    }
    return {};
}

std::vector<double> NetworkConfig::shares_in_overload(NodeId node, int port) const {
    constexpr int picks = 20000;
    std::vector<double> shares(user_classes);
    // A plug-in is shown only the packets of the run.
    if (is_plugin_arbiter(netlist.text("arbiter.kind"))) return shares;
    const auto lanes_of_level = switch_config->lanes.lanes_out_of(node, netlist.ports(node), port);
    const FlitRate rate(switch_config->flit_bytes, link(node, port).bandwidth);
    const bool by_lane = arbiter_config->by() == ArbiterConfig::By::lane;
    const auto flits_of = [&](int level) {
        return static_cast<int>(
            flits_for(classes[level].largest_packet, switch_config->flit_bytes));
    };
    const auto arbiter = arbiter_config->make();
    std::vector<Time> last_served(user_classes);
    Time now = 0;
    for (int pick = 0; pick < picks && now < second; ++pick) {
        Contest<int> contest;
        contest.begin(now, pick == 0);
        for (int level = 0; level < user_classes; ++level) {
            if (flits_of(level) == 0 || lanes_of_level[level] == 0) continue;
            contest.enter(by_lane ? lowest_bit(lanes_of_level[level]) : level, level,
                          last_served[level], [&] {
                              return Contenders::Head::of_packet(
                                  classes[level].largest_packet, flits_of(level),
                                  rate.time(flits_of(level)), level, last_served[level]);
                          });
        }
        if (contest.entered() == 0) return shares;
        const int winner = contest.queue_of(contest.decide(*arbiter));
        last_served[winner] = now += rate.time(flits_of(winner));
        shares[winner] += static_cast<double>(rate.time(flits_of(winner)));
    }
    for (double& share : shares) share /= static_cast<double>(now);
    return shares;
}

// The other classes may hold all the shared room, and a class's share may all come by one link.
std::string NetworkConfig::why_credits_miss_shares(NodeId node, int port, const PortPlan& output,
                                                   const std::vector<double>& shares) const {
    const Link& out = output.link;
    if (out.uses_pfc || netlist.is_host(out.peer)) return {};
    const int flit = switch_config->flit_bytes;
    const double round_trip = round_trip_flits(out, flit);
    const auto lanes_of_level = (netlist.is_host(node) ? nic.lanes : switch_config->lanes)
                                    .lanes_out_of(node, netlist.ports(node), port);
    for (int level = 0; level < user_classes; ++level) {
        // All of the link is a priority, and no share.
        if (shares[level] == 0 || shares[level] == 1) continue;
        const auto packet = static_cast<double>(flits_for(classes[level].largest_packet, flit));
        const auto wanted = static_cast<std::int64_t>(
            flit * packet * std::ceil(shares[level] * (1 + round_trip / packet)));
        std::int64_t sure = 0;
        for (Mask left = lanes_of_level[level]; left != 0; left &= left - 1)
            sure += std::int64_t{flit} *
                    output.downstream.certain_room_of(
                        static_cast<std::size_t>(lowest_bit(left)) * out.channels, out.channels);
        if (sure >= wanted || sure == 0) continue;
        return concat("class \"", classes[level].name, "\" is sure of only ", sure,
                      "B at a switch's input, and its share takes ", wanted, "B of credit; raise ",
                      key_that_bounds_a_lane(switch_config->input_buffer_on(out.kind), wanted));
    }
    return {};
}

std::string NetworkConfig::why_queue_is_too_short(int flits) const {
    constexpr int least_packets = 5;
    const auto packet = flits_for(largest_packet_of(classes), switch_config->flit_bytes);
    const auto packets = flits / packet;
    if (packets >= least_packets) return {};
    return concat("an output queue holds only ", packets, packets == 1 ? " packet" : " packets",
                  "; enlarge the switch's output buffers, or send smaller packets");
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
    const std::string& kind = netlist.text("arbiter.kind");
    const bool has_qos = kind != ArbiterConfig::default_kind;
    const PortSurvey ports = survey_ports(has_qos && user_classes > 1);
    switch_config->smallest_inner_queue(classes, ports.links.channels);
    std::vector<std::string> warnings = routing->check(switch_config->lanes, user_classes);
    const auto warn = [&](const std::string& what, const std::string& why) {
        if (!why.empty()) warnings.push_back(what + why);
    };
    if (ports.cable_that_runs_dry > 0) {
        warnings.push_back(concat(
            "a cable of ", ports.cable_that_runs_dry / 1000.0,
            "ns runs dry after each PFC pause, as its queue resumes it with under half a round "
            "trip left; enlarge the switch's queues, and leave their thresholds unset"));
    }
    for (const std::string& warning : switch_config->check(ports.links)) warn("", warning);
    for (const PlacedJob& placed : jobs) {
        for (const std::string& warning : placed.job->check())
            warn(concat("job \"", placed.name, "\": "), warning);
    }
    if (std::any_of(congestion.begin(), congestion.end(),
                    [](const auto& scheme) { return scheme->watches_outputs; })) {
        warn("congestion control may find no queue at the outputs: ",
             switch_config->why_outputs_stay_empty());
        warn("congestion control cannot tell congestion from chance: ",
             why_queue_is_too_short(ports.shortest_queue));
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
        if (!endpoints.empty()) {
            warnings.emplace_back(
                "external.hosts: a wormhole router hands SST's endpoints each packet with its head "
                "flit, so they do not see other worms delay its tail");
        }
        if (arbiter_config->make()->stalls() != nullptr)
            warnings.emplace_back(
                "a wormhole router does not count its arbiter's stalls, so the counts of zero say "
                "nothing");
    }
    if (!has_qos) return warnings;
    const std::string arbiter = concat("the arbiter \"", kind, "\" ");
    if (const std::string why = why_arbiter_has_no_say(ports.has_rival_lanes); !why.empty()) {
        warn(arbiter + "has no say in the switches: ", why);
    } else if (user_classes > 1) {
        const std::string of_switch =
            switch_config->why_shares_are_missed(*arbiter_config, netlist.ports(0));
        const std::string& of_buffers = ports.why_shares_are_missed.empty()
                                            ? ports.why_credits_miss_shares
                                            : ports.why_shares_are_missed;
        warn(arbiter + "may miss its shares: ", of_switch.empty() ? of_buffers : of_switch);
    }
    return warnings;
}

}  // namespace lanner
