#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/netlist.h"
#include "host/host.h"
#include "switch/switch.h"
#include "workload/job.h"

namespace lanner {

/// A netlist's models, configured and checked against each other. It holds no simulated state.
class NetworkConfig {
public:
    struct PlacedJob {
        std::string name;
        int first_account;
        std::vector<HostId> hosts;
        std::unique_ptr<Job> job;
    };

    explicit NetworkConfig(const Netlist& described);

    /// The link and buffers of one port. Refuses a set-up in which a packet could never leave it.
    PortPlan plan(NodeId node, int port) const;

    /// Plans every port, for the refusals alone, and returns what is legal but likely a mistake.
    std::vector<std::string> check() const;

    Uplink uplink(HostId host) const;

    /// The least delay of any message, but for those within a cluster.
    Time lookahead() const;
    /// How far ahead most events lie.
    Time horizon() const;
    NodeId kernel_nodes() const { return netlist.nodes() + 1; }

    const Netlist& netlist;
    Time warmup;
    /// `never` if the run has no duration.
    Time end;
    std::optional<SideBand> side_band;
    /// The user's, then the control class if the network sends packets of its own.
    TrafficClasses classes;
    int user_classes;
    ControlClass control;
    /// Whether inputs may save up credits. No result depends on it.
    bool saves_credits = true;
    /// Whether packets may be sent and received ahead of time. No result depends on it.
    bool runs_ahead = true;
    /// Whether the kernel runs each switch and its hosts as a cluster. No result depends on it.
    bool clusters_hosts = false;
    std::unique_ptr<SwitchConfig> switch_config;
    std::shared_ptr<const ArbiterConfig> arbiter_config;
    /// The same, unless a site's file gives adapters tables of their own.
    std::shared_ptr<const ArbiterConfig> nic_arbiter_config;
    std::unique_ptr<RoutingConfig> routing;
    NicConfig nic;
    std::vector<std::unique_ptr<CongestionConfig>> congestion;
    std::vector<PlacedJob> jobs;
    /// The hosts on which SST endpoints sit. If there are any, they end the run.
    std::vector<HostId> endpoints;

    bool has_control_class() const { return static_cast<int>(classes.size()) > user_classes; }
    bool is_endpoint(NodeId node) const { return !is_endpoint_.empty() && is_endpoint_[node]; }
    /// The link out of a port.
    Link link(NodeId node, int port) const;

private:
    // In port_planning.cc.
    /// Of the queues on the link out of a port.
    std::vector<QueueNeed> needs(NodeId node, int port) const;
    Mask shared_lanes(NodeId host) const;
    bool sends_several_classes(NodeId host) const;
    /// Of the peer that sends into `input`.
    CreditSlack slack(const Link& out, const BufferPlan& input) const;

    struct PortSurvey {
        SwitchConfig::LinkDemands links;
        /// The least, over the switches' outputs, of the flits that one queue may hold.
        int shortest_queue = BufferPlan::no_bound;
        /// Whether data leaves some switch's output in more than one lane.
        bool has_rival_lanes = false;
        /// A cable whose queue holds too little when it resumes its sender; zero if there is none.
        Time cable_that_runs_dry = 0;
        std::string why_shares_are_missed;
        std::string why_credits_miss_shares;
    };

    // In setup_warnings.cc. A reason is empty if there is nothing to warn of.
    PortSurvey survey_ports(bool with_shares) const;
    std::string why_arbiter_has_no_say(bool has_rival_lanes) const;
    Mask data_lanes(NodeId node, int port) const;
    std::string why_buffers_miss_shares(const PortPlan& output,
                                        const std::vector<QueueNeed>& queues) const;
    /// What the arbiter gives each class of this port's link while all have their largest packets.
    /// All zero where that is not known.
    std::vector<double> shares_in_overload(NodeId node, int port) const;
    std::string why_credits_miss_shares(NodeId node, int port, const PortPlan& output,
                                        const std::vector<double>& shares) const;
    std::string why_queue_is_too_short(int flits) const;
    std::string why_worms_are_slow() const;

    // In congestion_setup.cc.
    void configure_congestion();
    /// Whether there are ACKs or congestion control, and if so the key that turned them on.
    bool has_feedback() const { return nic.acknowledged != 0 || !congestion.empty(); }
    const char* key_of_feedback() const;
    void add_control_class();

    /// Of the cables to hosts, or of those between switches; `never` if there are none.
    Time shortest_cable(bool to_hosts) const;
    Time lookahead_of_clusters() const;
    void check_flow_control() const;
    void attach_endpoints();
    void expect_packets(int level, std::int64_t payload);
    void add_job(const std::string& name, bool enabled);

    int accounts_ = 0;
    /// The classes in which its jobs may send.
    std::vector<Mask> levels_of_host_ = std::vector<Mask>(netlist.nodes() - netlist.switches());
    std::vector<bool> is_endpoint_;
};

}  // namespace lanner
