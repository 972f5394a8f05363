#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "port/credit.h"
#include "port/link_errors.h"
#include "port/terminal.h"
#include "port/work_list.h"
#include "switch/rate_matching.h"
#include "switch/switch.h"

namespace lanner {

/// What every cut-through switch has: its ports, their flow control, its router and its congestion
/// points. What lies between the input and the output buffers is left to the architecture.
class PacketSwitch : public Node, private SwitchView {
public:
    void finish(Time end, FinalStateVisitor& visitor) override;

protected:
    PacketSwitch(const SwitchConfig& config, SwitchContext& context);

    static FlitRate multiple_of_fastest_link(const SwitchContext& context, double multiple);
    static std::vector<PortInfo> port_infos(const SwitchContext& context);

    /// For an architecture whose crossbar fills an output buffer no faster than at `inflow`.
    void let_packets_pass_outputs(const SwitchContext& context, FlitRate inflow);

    void receive_credit(const Event& credit) {
        OutputPort& port = ports_[credit.port];
        port.receive_credit(credit);
        if (unlikely(load_ != nullptr))
            load_->credited(credit.port, credit.queue, static_cast<int>(credit.value));
        // A credit that nobody waits for may be saved up, so it must not reorder the outputs.
        if (port.waits_for_credit(credit.time)) to_transmit_.add(port);
    }

    void receive_pfc_frame(const Event& frame) {
        OutputPort& port = ports_[frame.port];
        port.receive_pfc_frame(frame);
        if (port.has_packets()) to_transmit_.add(port);
    }

    /// A packet's head has reached its input buffer. Returns false if its way ends here.
    bool arrive(Terminal at, Packet& packet, Time now) {
        packet.tail = credit_returns_[at.port].arrive(packet.flits, now, *context_.kernel);
        if (likely(!inspects_arrivals_)) return true;
        if (unlikely(!packet.is_data())) return !is_absorbed(at, packet, now);
        if (errors_ != nullptr && errors_->corrupt(at.port, packet))
            count(counters::corruptions, at.port, packet.level, now);
        if (watches_inputs_)
            tell(input_points_, &CongestionPoint::enter_input, at.port, packet, now);
        return true;
    }

    /// Chooses the output port, and there the lane and the virtual channel.
    [[gnu::always_inline]] int choose_port(int input, Packet& packet) {
        const Hop hop = router_->route(packet, input);
        packet.channel = static_cast<std::uint8_t>(hop.channel);
        packet.lane = lanes_.lane(node_, input, hop.port, packet);
        if (unlikely(load_ != nullptr))
            load_->routed(hop.port, ports_[hop.port].queue_on_link(packet), packet.flits);
        return hop.port;
    }

    [[gnu::always_inline]] Terminal route_to_port(int input, Packet& packet) {
        return output_queue(choose_port(input, packet), packet);
    }

    Terminal output_queue(int port, const Packet& packet) const {
        return Terminal::of(port, ports_[port].queue_on_link(packet));
    }

    /// For a packet that has been routed, and will not leave after all.
    void forget_route(Terminal to, int flits) {
        if (unlikely(load_ != nullptr)) load_->routed(to.port, to.queue, -flits);
    }

    void leave_input(Terminal from, Packet& packet, Time now) {
        credit_returns_[from.port].return_credit(
            from.queue, packet.flits, credit_at_head_ ? now : packet.tail, now, *context_.kernel);
        if (unlikely(watches_inputs_))
            tell(input_points_, &CongestionPoint::leave_input, from.port, packet, now);
    }

    void enter_output(Terminal to, Packet* packet, Time now) {
        OutputPort& port = ports_[to.port];
        const Time length = port.wire_time(packet->flits);
        const Time ready_at = std::max(packet->tail - length, now);
        packet->tail = ready_at + length + crossbar_latency_;
        if (port.lets_pass() && likely(ready_at == now && rate_matching_.entries().empty()) &&
            port.pass(to.queue, packet, now))
            return;
        port.take_room(to.queue, packet->flits);
        if (unlikely(context_.probe != nullptr))
            context_.probe->enter(node_, to.port, *packet, now);
        if (unlikely(observer_ != nullptr)) observer_->changed(to.port, *packet, packet->flits);
        if (likely(ready_at == now)) {
            join_queue(to, packet, now);
        } else {
            await_tail({ready_at, to, packet});
        }
    }

    /// Ends a step: the outputs that have something new to look at start their next packets.
    void transmit(Time now) {
        if (unlikely(rate_matching_.has_ready(now))) queue_ready_packets(now);
        do {
            if (unlikely(points_want_call_)) call_points_after_allocation(now);
            to_transmit_.drain([&](OutputPort& port) {
                port.transmit(now, [&](Packet& packet) {
                    if (unlikely(watches_outputs_))
                        tell(output_points_, &CongestionPoint::leave_output, port.number(), packet,
                             now);
                    if (unlikely(observer_ != nullptr))
                        observer_->changed(port.number(), packet, -packet.flits);
                    if (unlikely(load_ != nullptr))
                        load_->sent(port.number(), port.queue_on_link(packet), packet.flits);
                });
            });
        } while (unlikely(points_want_call_));
        if (unlikely(router_watches_)) router_->end_step(now);
    }

    void show_output_queues(QueueVisitor& visitor) const;

    Place place(Terminal at, Place::Stage stage) const {
        const int channels = ports_[at.port].channels();
        return {node_, stage, at.port, at.queue / channels, at.queue % channels};
    }

    void count(const Counter& counter, int port, int level, Time now) final {
        context_.recorder->count(counter, node_, port, level, now);
    }

    const PortContext& context_;
    std::vector<OutputPort> ports_;
    WorkList<OutputPort> to_transmit_;
    int port_count_;
    NodeId node_;
    std::unique_ptr<Router> router_;

private:
    friend struct SwitchPrefetch;

    struct Watcher {
        CongestionPoint* point;
        Mask classes;
    };

    using Hook = void (CongestionPoint::*)(int, Packet&, Time);

    /// No scheme's classes include that of the control packets.
    [[gnu::always_inline]] static void tell(const std::vector<Watcher>& watchers, Hook hook,
                                            int port, Packet& packet, Time now) {
        for (const Watcher& each : watchers) {
            if (has_bit(each.classes, packet.level)) (each.point->*hook)(port, packet, now);
        }
    }

    [[gnu::always_inline]] void join_queue(Terminal to, Packet* packet, Time now) {
        OutputPort& port = ports_[to.port];
        port.join(to.queue, packet);
        to_transmit_.add(port);
        if (unlikely(watches_outputs_))
            tell(output_points_, &CongestionPoint::enter_output, to.port, *packet, now);
    }

    [[gnu::noinline]] void await_tail(const RateMatching::Entry& entry);
    [[gnu::noinline]] void queue_ready_packets(Time now);

    // In switch_view.cc: the switch as its congestion points see it.
    void add_congestion_points(const SwitchContext& context);
    bool is_absorbed(Terminal at, Packet& control, Time now);
    /// Refuses a port that the switch lacks, as a plug-in may name one.
    const OutputPort& output_for_point(int port) const;
    void call_points_after_allocation(Time now);
    void mark(Packet& packet, int port, Time now) final;
    int flits_queued_with(const Packet& packet, int port) const final;
    int room_of_queue(const Packet& packet, int port) const final;
    bool is_cleared(const Packet& packet, int port) const final;
    const Packet* next_at_output(int port, Mask classes) const final;
    int port_of(HostId host) const final;
    void call_after_allocation() final;
    void notify_source(const Packet& about, int port, int feedback, Time now) final;
    void warn_routing(int port, int feedback, Time now) final;
    void warn_routing_about(const Packet& packet, int output, int feedback, Time now) final;

    std::vector<CreditReturn> credit_returns_;
    PortLoad* load_ = nullptr;
    OccupancyObserver* observer_;
    const LaneMap& lanes_;
    Time crossbar_latency_;
    bool credit_at_head_;
    bool router_watches_ = false;
    bool inspects_arrivals_ = false;
    bool watches_inputs_ = false;
    bool watches_outputs_ = false;
    bool points_want_call_ = false;
    bool is_after_allocation_ = false;
    int notification_bytes_ = 0;
    RateMatching rate_matching_;
    std::vector<Watcher> input_points_;
    std::vector<Watcher> output_points_;
    /// Null where no cable corrupts packets.
    std::unique_ptr<LinkErrors> errors_;
    std::vector<std::unique_ptr<CongestionPoint>> points_;
};

}  // namespace lanner
