#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "port/port_meter.h"
#include "port/terminal.h"
#include "switch/wormhole/flit_buffer.h"
#include "switch/wormhole/stream_header.h"
#include "switch/wormhole/vc_multiplexer.h"
#include "switch/wormhole/wormhole.h"

namespace lanner {

/// A router that moves flits, cycle by cycle while any can move.
///
/// It also runs its hosts' links: a NIC hands it whole messages, which it queues by VC and sends
/// on as flits. That spares an event for each flit, and lets any NIC feed it.
class WormRouter final : public Node {
public:
    WormRouter(const Wormhole& config, SwitchContext& context);

    void step(Time now, Inbox inbox) override;
    void show_queues(QueueVisitor& visitor) const override;
    void finish(Time end, FinalStateVisitor& visitor) override;

private:
    /// One direction of a cable, which may be slower than the router.
    struct Wire {
        Time flit_time = 0;
        Time free_at = 0;
        PortMeter meter;
    };

    /// Each of its vectors is indexed by VC.
    struct Port {
        Port(const PortPlan& plan, const Wormhole& config, const ArbiterConfig& arbiter_config,
             Time cycle);

        Link link;
        VcLayout layout;

        /// Empty unless it leads to a host.
        std::vector<MessageQueue> nic;
        Mask nic_waiting = 0;
        VcMultiplexer nic_multiplexer;
        Wire from_nic;

        std::vector<FlitBuffer> inputs;
        /// The output VC that each front worm holds, or wants.
        std::vector<Terminal> targets;
        Mask inputs_waiting = 0;
        Mask inputs_full = 0;
        /// Those whose only flit is in the first stage, and those whose worm holds an output VC.
        Mask just_arrived = 0;
        Mask connected = 0;
        /// Before a multiplexed crossbar, or after a full one.
        VcMultiplexer multiplexer;

        std::vector<FlitBuffer> outputs;
        Mask outputs_waiting = 0;
        Mask outputs_full = 0;
        Mask held = 0;
        Mask credited = 0;
        std::vector<int> credits;
        /// For a host: the room in its buffer, and the packets whose tails are still to leave.
        BufferPlan host_room;
        std::vector<Packet*> leaving;
        /// For a host that gets a worm with its head: the time after which the tail is late.
        std::vector<Time> tail_due;
        /// The last cycle in which the crossbar brought a flit.
        Time filled_at = -1;
        Wire to_peer;

        struct Claim {
            Terminal from;
            Mask vcs;
        };
        /// Heads that wait for one of its VCs, oldest first.
        std::vector<Claim> claims;
        /// With circuits: the input VC to which each output VC is reserved.
        std::vector<Terminal> reserved_for;
        /// With circuits: when the last probe or answer left.
        Time signalled_at = 0;

        bool to_host() const { return link.kind == LinkKind::host; }
    };

    /// A head in the second and third stages.
    struct Decoding {
        Time done_at;
        Terminal at;
    };

    void file(const Event& event, Time now);
    void receive_from_nic(int index, Packet* packet, Time now);
    void receive_flit(int index, int vc, Packet* head, Time edge);
    void reach_front(int index, int vc, Time edge);
    void run_cycle(Time now);
    void send_from_nic(int index, Time now);
    void route_heads(Time now);
    Terminal route(int input, Packet& packet);
    Mask vcs_for(const Packet& packet, const Port& output) const;
    void grant_vcs(int index);
    void cross(int index, Time now);
    void cross_flit(int index, int vc, Time now);
    void send_to_peer(int index, Time now);
    void send_to_host(int index, int vc, Packet* head, Time sent);
    void watch_tail(Port& port, int vc, const Packet* head, Time sent);
    /// Whether the wire can start a flit in this cycle. If it will later, the router stays awake.
    bool is_free(const Wire& wire, Time now);
    Time occupy(Wire& wire, const Packet* head, Time now);
    Time next_edge(Time time) const { return divide_up(time, cycle_) * cycle_; }

    // In final_state.cc.
    Place place(Place::Stage stage, Terminal at) const;
    /// The output VCs that an input's front worm holds or could take, if all of them are full.
    Mask awaited_vcs(Terminal from) const;
    void show_input(Terminal at, QueueVisitor& visitor) const;
    void show_output(Terminal at, QueueVisitor& visitor) const;

    // In circuits.cc.
    void signal(int input, int vc, Packet* packet, Time now);
    void pass_signal(Terminal to, Packet* packet, Time now);

    const Wormhole& config_;
    Kernel& kernel_;
    Inspector* inspector_;
    NodeId node_;
    std::uint64_t seed_;
    Time warmup_;
    Time cycle_ = never;
    bool has_circuits_;
    std::unique_ptr<Router> router_;
    PortLoad* load_;
    OccupancyObserver* observer_;
    std::vector<Port> ports_;
    std::deque<Decoding> decoding_;
    /// The outputs at which a tail has freed a VC in this cycle.
    std::vector<int> released_;

    Time next_cycle_ = never;
    /// Whether the running cycle has left anything to do for the next.
    bool is_busy_ = false;
    /// The input that the crossbar serves first.
    std::size_t first_input_ = 0;
};

}  // namespace lanner
