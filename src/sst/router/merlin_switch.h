#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "sst/counter_statistics.h"
#include "sst/merlin_facing.h"
#include "sst/router/merlin_routing.h"
#include "sst/router/port_statistics.h"
#include "sst/router/switch_settings.h"
#include "sst/router/traffic_log.h"
#include "sst/worm_event.h"

namespace lanner {

/// One Lanner switch as a Merlin router.
///
/// All of the switch's latency is spent before the kernel sees an event, on credits as in
/// hr_router. That shifts the kernel's clock and nothing else, and makes the windows long.
///
/// The switches of a thread share a kernel, and hand each other packets and credits without SST.
/// Each is due exactly when it would have been, had it crossed SST's link.
class MerlinSwitch : public MerlinFacing, private Recorder, private OccupancyObserver {
public:
    MerlinSwitch(SST::ComponentId_t id, const SwitchModel& model, const SST::Params& params);

    void setup() override;
    void finish() override;

private:
    using Inspector = SST::Interfaces::SimpleNetwork::NetworkInspector;

    class TopologyRouter final : public Router {
    public:
        explicit TopologyRouter(MerlinSwitch& owner) : owner_(owner) {}
        Hop route(Packet& packet, int input) override { return owner_.route(packet, input); }

    private:
        MerlinSwitch& owner_;
    };

    /// The switches in one kernel. The first owns it.
    struct Group {
        std::vector<MerlinSwitch*> members;
        std::unordered_map<std::int64_t, MerlinSwitch*> by_component;
        /// While they hold no packet, their events can wait for the next one.
        int held = 0;
        bool has_kernel = false;
        /// Until a packet asks to be traced, no hop needs to read a packet's request.
        bool has_traces = false;
        bool has_logs = false;
    };

    /// What a packet or a credit needs to know of a port. Reading the peer would miss the cache.
    struct alignas(cache_line) Cable {
        /// Null where the way leads over SST's link.
        MerlinSwitch* peer = nullptr;
        SST::SimTime_t ticks = 0;
        /// From an arrival until the kernel sees it, and from the kernel until a departure.
        Time input_delay = 0;
        Time output_delay = 0;
        Time peer_input_delay = 0;
        /// When the peer's kernel node gets the last packet that was sent.
        Time last_due = 0;
        /// The largest packet that the buffers on the way to this output hold.
        int most_flits = 0;
        /// Up to this length a packet also fits each of the peer's queues. Negative without a link.
        int safe_flits = -1;
        NodeId peer_node = 0;
        std::uint16_t peer_port = 0;
        bool to_nic = false;
    };

    // In switch_setup.cc.
    void build();
    void load_topology();
    void add_ports();
    void register_counters();
    void load_inspectors();
    void join_group();
    void make_groups_kernel();
    void connect(int index);
    PortPlan plan(int index);

    Hop route(const Packet& packet, int input);
    /// Ends the run if the topology has sent a packet where it cannot go.
    void check_route(const Packet& packet, int output, int vc);
    [[noreturn]] void refuse_size(merlin::RtrEvent& event, int output);
    void changed(int output, const Packet& packet, int flits) override;
    void tail_was_late() override;
    bool to_nic(int index) const { return cables_[index].to_nic; }

    void receive_packet(int index, SST::Event* event) override;
    void receive_credit(int index, int queue, int flits) override;
    void receive_worm(int index, WormEvent* event);
    /// The kernel's packet for one that SST has just delivered.
    Packet* stand_in(int index, merlin::internal_router_event* wrapper);
    /// Takes over a packet that SST has just delivered.
    void file_packet(int index, Packet* packet);
    void require_arbitration(int vn);
    void log_arrival(int index, const Packet& packet, Time time);

    void carry(const Event& event) override;
    void send_credit(const Event& event);
    void send_packet(const Event& event);
    void send_worm(const Event& event);
    void log_departure(int index, const Packet& packet, Time time);
    /// When what leaves at `time` reaches the cable's other end.
    Time across(const Cable& cable, Time time) const {
        return timebase().time(timebase().ticks(time) + cable.ticks);
    }

    void route_untimed(int index, SST::Event* event) override;
    void add(const Counter& counter, std::uint64_t amount, NodeId /*node*/, int index, int level,
             Time /*now*/) override {
        if (!counters_.empty())
            counters_[index * settings_.classes.size() + level].add(counter.index, amount);
    }
    Time window_done(Time /*limit*/) override {
        return group_->held > 0 || has_worms() ? kernel().next_time() : never;
    }

    std::shared_ptr<Group> group_;
    /// The switch's node in the kernel. The next number stands for all that lies beyond its ports.
    NodeId inside_ = 0;
    Mask classes_seen_ = 0;
    bool has_late_tails_ = false;
    std::vector<Cable> cables_;
    merlin::Topology* topology_ = nullptr;
    VcNumbering numbering_;
    MerlinOccupancy occupancy_;
    /// These are null or empty unless the script asks for them.
    std::unique_ptr<PortStatistics> port_statistics_;
    std::unique_ptr<TrafficLog> log_;
    /// By port.
    std::vector<std::vector<Inspector*>> inspectors_;
    /// By port, then by class.
    std::vector<CounterStatistics> counters_;

    PortContext context_{};
    Node* node_ = nullptr;
    Time latency_ = 0;
    SwitchSettings settings_;
};

}  // namespace lanner
