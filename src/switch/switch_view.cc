// A packet switch as its congestion points see it.
#include "switch/packet_switch.h"

namespace lanner {

std::vector<PortInfo> PacketSwitch::port_infos(const SwitchContext& context) {
    std::vector<PortInfo> infos;
    infos.reserve(context.ports.size());
    for (const PortPlan& port : context.ports) {
        infos.push_back({port.link.kind == LinkKind::host, port.link.delivers_at_tail,
                         port.link.bandwidth, port.input.size(), port.input.largest_limit(),
                         port.own.largest_limit()});
    }
    return infos;
}

void PacketSwitch::add_congestion_points(const SwitchContext& context) {
    for (const CongestionConfig* const scheme : context.congestion) {
        auto point = scheme->at_switch(
            {*this, node_, context.seed, context_.flit_bytes, port_infos(context)});
        if (point == nullptr) continue;
        if (!scheme->watches_inputs && !scheme->watches_outputs) {
            throw InputError("congestion.kind",
                             "the scheme has a part in switches, so it must set ",
                             "watches_inputs or watches_outputs");
        }
        if (scheme->watches_inputs) input_points_.push_back({point.get(), scheme->classes});
        if (scheme->watches_outputs) output_points_.push_back({point.get(), scheme->classes});
        notification_bytes_ = std::max(notification_bytes_, scheme->notification_bytes);
        points_.push_back(std::move(point));
    }
    watches_inputs_ = !input_points_.empty();
    watches_outputs_ = !output_points_.empty();
}

bool PacketSwitch::is_absorbed(Terminal at, Packet& control, Time now) {
    if (control.kind != Packet::Kind::notification) return false;
    for (const auto& point : points_) {
        if (!point->absorbs(at.port, control, now)) continue;
        leave_input(at, control, now);
        context_.kernel->packets().give(&control);
        return true;
    }
    return false;
}

const OutputPort& PacketSwitch::output_for_point(int port) const {
    if (port < 0 || port >= port_count_ || !ports_[port].link().connected())
        throw InputError("congestion.kind", "the scheme names port ", port, ", which has no cable");
    return ports_[port];
}

void PacketSwitch::call_after_allocation() {
    if (is_after_allocation_) {
        throw InputError("congestion.kind",
                         "the scheme calls call_after_allocation from after_allocation, so time "
                         "would never advance; ask from another hook");
    }
    points_want_call_ = true;
}

void PacketSwitch::call_points_after_allocation(Time now) {
    points_want_call_ = false;
    is_after_allocation_ = true;
    for (const auto& point : points_) point->after_allocation(now);
    is_after_allocation_ = false;
}

void PacketSwitch::mark(Packet& packet, int port, Time now) {
    if (!packet.is_marked)
        count(counters::marks, output_for_point(port).number(), packet.level, now);
    packet.is_marked = true;
}

int PacketSwitch::flits_queued_with(const Packet& packet, int port) const {
    const OutputPort& output = output_for_point(port);
    const Terminal at = output_queue(port, packet);
    return output.flits_waiting_in(at.queue) - rate_matching_.flits_for(at);
}

int PacketSwitch::room_of_queue(const Packet& packet, int port) const {
    const OutputPort& output = output_for_point(port);
    return output.room_of(output.queue_on_link(packet));
}

bool PacketSwitch::is_cleared(const Packet& packet, int port) const {
    return output_for_point(port).is_cleared(packet);
}

const Packet* PacketSwitch::next_at_output(int port, Mask classes) const {
    return output_for_point(port).oldest_of(classes);
}

int PacketSwitch::port_of(HostId host) const {
    for (int port = 0; port < port_count_; ++port) {
        if (ports_[port].link().peer == context_.first_host + host) return port;
    }
    return -1;
}

void PacketSwitch::notify_source(const Packet& about, int port, int feedback, Time now) {
    if (notification_bytes_ == 0)
        throw InputError("congestion.kind",
                         "the scheme notifies, so it must set notification_bytes");
    if (!is_after_allocation_) {
        throw InputError("congestion.kind",
                         "the scheme may call notify_source only from after_allocation; ask for "
                         "that with call_after_allocation");
    }
    using Origin = NotificationHeader::Origin;
    const bool is_at_host = output_for_point(port).link().kind == LinkKind::host;
    Packet* const packet =
        context_.notification_for(about, is_at_host ? Origin::port_to_host : Origin::port_to_switch,
                                  feedback, notification_bytes_);
    const Terminal to = route_to_port(Router::originated, *packet);
    if (ports_[to.port].admits(to.queue, packet->flits, now)) {
        enter_output(to, packet, now);
        return;
    }
    forget_route(to, packet->flits);
    count(counters::dropped_notices, port, about.level, now);
    context_.kernel->packets().give(packet);
}

void PacketSwitch::warn_routing(int port, int feedback, Time now) {
    router_->notified(port, feedback, now);
}

void PacketSwitch::warn_routing_about(const Packet& packet, int output, int feedback, Time now) {
    router_->sent_notification(packet, output, feedback, now);
}

}  // namespace lanner
