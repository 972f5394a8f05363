#include "switch/packet_switch.h"

#include <utility>

namespace lanner {

PacketSwitch::PacketSwitch(const SwitchConfig& config, SwitchContext& context)
    : context_(context.shared),
      port_count_(static_cast<int>(context.ports.size())),
      node_(context.node),
      router_(std::move(context.router)),
      observer_(context.observer),
      lanes_(config.lanes),
      crossbar_latency_(config.crossbar_latency),
      credit_at_head_(config.credit_at_head) {
    router_->attach({context.shared, node_, context.ports, lanes_, *context.classes});
    load_ = router_->load();
    router_watches_ = router_->watches_steps();
    ports_.reserve(context.ports.size());
    credit_returns_.reserve(context.ports.size());
    for (int port = 0; port < port_count_; ++port) {
        ports_.emplace_back(context_, node_, port, context.ports[port]);
        credit_returns_.emplace_back(context.ports[port], context_.flit_bytes);
    }
    if (LinkErrors::can_occur(context.ports))
        errors_ = std::make_unique<LinkErrors>(context.ports, context.seed, node_);
    add_congestion_points(context);
    inspects_arrivals_ = errors_ != nullptr || !points_.empty();
}

void PacketSwitch::let_packets_pass_outputs(const SwitchContext& context, FlitRate inflow) {
    const bool is_watched = load_ != nullptr || router_watches_ || !points_.empty() ||
                            observer_ != nullptr || context_.probe != nullptr;
    if (is_watched || crossbar_latency_ > 0) return;
    const auto largest_packet =
        static_cast<int>(flits_for(largest_packet_of(*context.classes), context_.flit_bytes));
    for (OutputPort& port : ports_)
        port.allow_passing(context.ports[port.number()], inflow, largest_packet);
}

void PacketSwitch::await_tail(const RateMatching::Entry& entry) {
    rate_matching_.add(entry);
    context_.kernel->wake(Event::of(EventKind::wake_up, entry.ready_at, node_));
}

void PacketSwitch::queue_ready_packets(Time now) {
    while (rate_matching_.has_ready(now)) {
        const RateMatching::Entry ready = rate_matching_.take();
        join_queue(ready.to, ready.packet, now);
    }
}

void PacketSwitch::show_output_queues(QueueVisitor& visitor) const {
    for (const OutputPort& port : ports_) port.show_queues(visitor);
    for (const RateMatching::Entry& each : rate_matching_.entries()) {
        PacketQueue alone;
        alone.push(each.packet);
        visitor.queue({place(each.to, Place::Stage::output), alone, std::nullopt});
    }
}

void PacketSwitch::finish(Time end, FinalStateVisitor& visitor) {
    for (OutputPort& port : ports_) port.finish(end, visitor);
}

FlitRate PacketSwitch::multiple_of_fastest_link(const SwitchContext& context, double multiple) {
    double fastest = context.nominal_bandwidth;
    for (const PortPlan& port : context.ports) fastest = std::max(fastest, port.link.bandwidth);
    // A failed switch has no link.
    return fastest > 0 ? FlitRate(context.shared.flit_bytes, fastest * multiple) : FlitRate();
}

}  // namespace lanner
