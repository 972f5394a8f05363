#include "engine/network_config.h"

#include <algorithm>
#include <limits>

#include "core/text.h"

namespace lanner {
namespace {

/// A cluster's events of a slot are sorted together, so wider slots would cost more than they save.
constexpr Time longest_cluster_lookahead = 10 * nanosecond;
/// Clusters pay if they widen the kernel's slots at least so many times.
constexpr Time least_cluster_gain = 16;

TrafficClasses classes_of(const Netlist& netlist) {
    TrafficClasses classes;
    for (const std::string& name : netlist.list("classes")) classes.push_back({name});
    return classes;
}

RoutingContext routing_context_of(const Netlist& netlist, const TrafficClasses& classes) {
    RoutingContext context(netlist.settings(), netlist.integer("seed"), classes);
    context.graph = [&] { return netlist.graph(); };
    context.switches_send =
        netlist.text("nic.qcn.react") == "true" || netlist.text("congestion.kind") != "none";
    return context;
}

std::uint64_t seed_of_job(std::uint64_t seed, const std::string& name) {
    for (const char letter : name) seed = hash_of(seed, static_cast<unsigned char>(letter));
    return seed;
}

}  // namespace

NetworkConfig::NetworkConfig(const Netlist& described)
    : netlist(described),
      warmup(netlist.integer("run.warmup")),
      end(netlist.integer("run.duration") > 0 ? warmup + netlist.integer("run.duration") : never),
      classes(classes_of(netlist)),
      user_classes(static_cast<int>(classes.size())),
      switch_config(configure(models<SwitchModel>(), netlist.settings(), "switch.", classes)),
      routing(configure_routing(netlist.settings(), routing_context_of(netlist, classes))),
      nic(Params(netlist.settings(), "nic.", NicConfig::info().parameters), classes.size(),
          switch_config->nic_lanes(), switch_config->retransmits()) {
    nic.costs = HostCosts(Params(netlist.settings(), "host.", HostCosts::info().parameters));
    for (const std::string& name : netlist.list("jobs")) add_job(name, true);
    for (const std::string& name : netlist.list("disabled_jobs")) add_job(name, false);
    if (netlist.settings().count("endpoints") != 0) attach_endpoints();
    // After the jobs, so that an arbiter can read the classes' largest packets.
    nic_arbiter_config = arbiter_config =
        configure(models<ArbiterModel>(), netlist.settings(), "arbiter.", classes);
    if (netlist.settings().count("nic_arbiter.kind") != 0)
        nic_arbiter_config =
            configure(models<ArbiterModel>(), netlist.settings(), "nic_arbiter.", classes);
    for (const TrafficClass& each : classes) nic.largest_packets.push_back(each.largest_packet);
    configure_congestion();
    add_control_class();
    check_flow_control();
    clusters_hosts = shortest_cable(true) * least_cluster_gain <= lookahead_of_clusters();
    if (end != never || !endpoints.empty()) return;
    if (std::none_of(jobs.begin(), jobs.end(),
                     [](const PlacedJob& placed) { return placed.job->finite(); })) {
        throw InputError("run.duration",
                         "nothing would end this run; set it, or give a job messages or stop");
    }
    side_band = {netlist.nodes(), netlist.integer("run.notice_delay")};
    // Nobody knows yet when this run will end.
    runs_ahead = false;
}

void NetworkConfig::add_job(const std::string& name, bool enabled) {
    const std::string prefix = "job." + name + ".";
    const auto own_level = static_cast<int>(netlist.integer(prefix + "class"));
    const auto hosts = parse_ranges(prefix + "hosts", netlist.text(prefix + "hosts"));
    const JobContext context{seed_of_job(netlist.integer("seed"), name),
                             own_level,
                             hosts,
                             [this] { return netlist.groups_of_hosts(); },
                             [this](HostId host) { return uplink(host); },
                             nic.header_bytes,
                             nic.mtu[own_level],
                             switch_config->circuits(own_level),
                             switch_config->host_vcs(own_level),
                             concat(netlist.path(), "-job-", jobs.size())};
    auto job = configure(models<JobModel>(), netlist.settings(), prefix, context);
    if (context.circuits > 0 && (!job->is_video() || classes[own_level].largest_packet > 0)) {
        throw InputError(prefix + (job->is_video() ? "class" : "kind"),
                         "pcs carries video only, one job to a class; change it, or set "
                         "switch.kind to \"mediaworm\"");
    }

    std::uint32_t first_sender = 0;
    while (first_sender < context.hosts.size() && !job->sends(first_sender)) ++first_sender;
    if (first_sender == context.hosts.size()) {
        throw InputError(prefix + "hosts", "no host has another to send to; add hosts or targets");
    }

    for (const int level : job->levels())
        expect_packets(level, std::min(job->largest_message(), nic.mtu[level]));
    // A disabled job keeps its lanes' share of the buffers, so that the network stays the same.
    if (!enabled) return;

    for (const int level : job->levels()) {
        for (const HostId host : context.hosts) levels_of_host_[host] |= bit(level);
    }
    const int first_account = accounts_;
    accounts_ += static_cast<int>(job->levels().size());
    if (accounts_ > std::numeric_limits<std::uint16_t>::max())
        throw InputError("job", "there are too many jobs and classes of theirs; merge some");
    jobs.push_back({name, first_account, context.hosts, std::move(job)});
}

Uplink NetworkConfig::uplink(HostId host) const {
    return {netlist.cable(netlist.plug(netlist.switches() + host, 0)).bandwidth,
            switch_config->flit_bytes};
}

void NetworkConfig::check_flow_control() const {
    if (routing->needs_credits() && (switch_config->pfc || switch_config->moves_flits())) {
        throw InputError(
            "routing.kind", "piggyback reads credits for whole packets; ",
            switch_config->pfc ? "set switch.flow_control to \"credit\"" : "choose another");
    }
    if (!switch_config->moves_flits()) return;
    const auto refuse = [](const char* key) {
        throw InputError(key, "works on packet switches only; remove it");
    };
    if (has_feedback()) refuse(key_of_feedback());
    if (netlist.integer("run.monitor") != 0) refuse("run.monitor");
    for (const PlacedJob& placed : jobs) {
        const std::string key = "job." + placed.name + ".trace";
        if (netlist.settings().count(key) != 0) refuse(key.c_str());
    }
    for (const auto& type : netlist.cable_types()) {
        if (type.error_rate > 0) refuse("links.error_rate");
    }
    if (switch_config->switching == Switching::circuits && !endpoints.empty())
        refuse("external.hosts");
}

void NetworkConfig::attach_endpoints() {
    endpoints = parse_ranges("external.hosts", netlist.text("endpoints"));
    for (const auto& type : netlist.cable_types()) {
        if (type.error_rate == 0 || switch_config->retransmits()) continue;
        throw InputError("links.error_rate",
                         "SST's endpoints would wait for ever for a dropped "
                         "packet; remove it, or use tiled switches with retransmission");
    }
    // Their NICs count credits, and the last event in the kernel can time the end of the run.
    saves_credits = false;
    is_endpoint_.resize(netlist.nodes());
    for (const HostId host : endpoints) is_endpoint_[netlist.switches() + host] = true;
    for (int level = 0; level < static_cast<int>(classes.size()); ++level)
        expect_packets(level, nic.mtu[level]);
}

void NetworkConfig::expect_packets(int level, std::int64_t payload) {
    const auto packet = static_cast<int>(payload + nic.header_bytes);
    if (flits_for(packet, switch_config->flit_bytes) > max_packet_flits) {
        throw InputError("nic.mtu", "a ", packet, "B packet has more than ", max_packet_flits,
                         " flits; lower it, or raise switch.flit");
    }
    classes[level].largest_packet = std::max(classes[level].largest_packet, packet);
}

Time NetworkConfig::shortest_cable(bool to_hosts) const {
    Time least = never;
    for (NodeId node = 0; node < netlist.switches(); ++node) {
        for (int port = 0; port < netlist.ports(node); ++port) {
            const Netlist::Plug& plug = netlist.plug(node, port);
            if (plug.connected() && netlist.is_host(plug.peer) == to_hosts)
                least = std::min(least, netlist.cable(plug).latency);
        }
    }
    return least;
}

Time NetworkConfig::lookahead_of_clusters() const {
    return std::min(shortest_cable(false), longest_cluster_lookahead);
}

Time NetworkConfig::lookahead() const {
    const Time of_cables = clusters_hosts ? lookahead_of_clusters()
                                          : std::min(shortest_cable(true), shortest_cable(false));
    return std::min(of_cables, side_band ? side_band->leg() : never);
}

Time NetworkConfig::horizon() const {
    const int packet = largest_packet_of(classes);
    Time longest = 0;
    for (const auto& type : netlist.cable_types()) {
        longest = std::max(longest, type.latency + FlitRate(1, type.bandwidth).time(packet));
    }
    // Sources sleep for several packet times.
    return 4 * (longest + switch_config->input_latency + switch_config->output_latency);
}

}  // namespace lanner
