// The way of packets and credits through a switch in a Merlin network.
#include "sst/router/merlin_switch.h"

#include <memory>
#include <utility>

#include "sst/declarations.h"
#include "sst/trace.h"

namespace lanner {

using Request = SST::Interfaces::SimpleNetwork::Request;

void MerlinSwitch::receive_packet(int index, SST::Event* event) {
    if (port(index).offer().has_worms) {
        receive_worm(index, static_cast<WormEvent*>(event));
    } else if (to_nic(index)) {
        auto* const wrapper = topology_->process_input(static_cast<merlin::RtrEvent*>(event));
        file_packet(index, stand_in(index, wrapper));
    } else {
        auto* const wrapper = static_cast<merlin::internal_router_event*>(event);
        file_packet(index, stand_in(index, wrapper));
    }
}

void MerlinSwitch::receive_credit(int index, int queue, int flits) {
    const Time due = now() + cables_[index].input_delay;
    kernel().send(Event::of(EventKind::credit, due, inside_, index,
                            to_nic(index) ? queue : numbering_.queue(queue), flits));
    if (group_->held > 0 || has_worms()) run_by(due);
}

void MerlinSwitch::receive_worm(int index, WormEvent* event) {
    const std::unique_ptr<WormEvent> flit(event);
    Event arrival = Event::of(static_cast<EventKind>(flit->kind),
                              now() + cables_[index].input_delay, inside_, index, flit->vc, 1);
    if (merlin::internal_router_event* const wrapper = std::exchange(flit->head, nullptr)) {
        arrival.packet = stand_in(index, wrapper);
    }
    kernel().send(arrival);
    run_by(arrival.time);
}

Packet* MerlinSwitch::stand_in(int index, merlin::internal_router_event* wrapper) {
    merlin::RtrEvent& event = *wrapper->getEncapsulatedEvent();
    group_->has_traces |= event.getTraceType() != Request::NONE;
    ++group_->held;
    Packet* const packet = admit(index, event, wrapper, now());
    log_arrival(index, *packet, now());
    return packet;
}

void MerlinSwitch::file_packet(int index, Packet* packet) {
    merlin::internal_router_event& wrapper = wrapper_of(*packet);
    const int vn = packet->level;
    if (!to_nic(index) && !numbering_.is_in(vn, wrapper.getVC()))
        refuse_vc(*wrapper.getEncapsulatedEvent(), wrapper.getVC());
    require_arbitration(vn);
    arrive(index, Event::arrival(now() + cables_[index].input_delay, inside_, index,
                                 to_nic(index) ? vn : numbering_.queue(wrapper.getVC()), packet));
}

void MerlinSwitch::require_arbitration(int vn) {
    if (likely(has_bit(classes_seen_, vn))) return;
    require_service(*settings_.arbiter_config, settings_.classes, vn);
    classes_seen_ |= bit(vn);
}

void MerlinSwitch::log_arrival(int index, const Packet& packet, Time time) {
    if (log_ != nullptr) log_->arrived(packet, index, time);
    merlin::internal_router_event& wrapper = wrapper_of(packet);
    if (unlikely(group_->has_traces) && wrapper.getTraceType() != Request::NONE) {
        print_trace(*wrapper.getEncapsulatedEvent(), time,
                    concat(getName(), " receives it on port ", index, ", VC ", wrapper.getVC()));
    }
}

Hop MerlinSwitch::route(const Packet& packet, int input) {
    merlin::internal_router_event& wrapper = wrapper_of(packet);
    topology_->route_packet(input, wrapper.getVC(), &wrapper);
    const int output = wrapper.getNextPort();
    const int vc = wrapper.getVC();
    if (unlikely(static_cast<std::size_t>(output) >= cables_.size() ||
                 packet.flits > cables_[output].safe_flits || !numbering_.is_in(packet.level, vc) ||
                 !has_bit(classes_seen_, packet.level))) {
        // The kernel may be another switch's, and the message should name this one.
        or_fatal(*this, [&] { check_route(packet, output, vc); });
    }
    if (port_statistics_ != nullptr) port_statistics_->routed(packet, input);
    return {output, to_nic(output) ? 0 : numbering_.channel(packet.level, vc)};
}

void MerlinSwitch::check_route(const Packet& packet, int output, int vc) {
    require_arbitration(packet.level);
    merlin::RtrEvent& event = *wrapper_of(packet).getEncapsulatedEvent();
    if (output < 0 || output >= port_count() || port(output).link() == nullptr) {
        throw InputError(concat("port", output), "has no link, but endpoint ",
                         event.getTrustedSrc(), " sends through it to endpoint ", event.getDest());
    }
    // A NIC knows nothing of VCs.
    if (to_nic(output) ? !numbering_.has(vc) : !numbering_.is_in(packet.level, vc))
        refuse_vc(event, vc);
    if (packet.flits > cables_[output].most_flits && !has_worms()) refuse_size(event, output);
    // Comparing the packet's own length first leaves Merlin's event out of the cache.
    const int queue = to_nic(output) ? packet.level : vc;
    if (packet.flits > port(output).peer_credits(queue)) port(output).check_departure(event, queue);
}

void MerlinSwitch::refuse_size(merlin::RtrEvent& event, int output) {
    const SwitchSettings::Buffer& own = settings_.ports[output].output_buffer;
    const auto inner =
        settings_.switch_config->smallest_inner_queue(settings_.classes, numbering_.channels());
    port(output).refuse_size(event, cables_[output].most_flits,
                             inner && inner->flits < own.flits ? inner->key : own.key.c_str(), "");
}

void MerlinSwitch::changed(int output, const Packet& packet, int flits) {
    occupancy_.changed(output, packet, flits);
    if (likely(port_statistics_ == nullptr)) return;
    const Time length = port(output).wire_time(packet.flits);
    // An empty packet has no sign to tell by.
    if (flits > 0 || (flits == 0 && port_statistics_->is_first_sight_of(packet))) {
        port_statistics_->crossed(packet, output, has_worms() ? 0 : packet.tail - length);
    } else {
        port_statistics_->sent(packet, output, length);
    }
}

void MerlinSwitch::tail_was_late() {
    if (std::exchange(has_late_tails_, true)) return;
    warn_once(settings_.warnings.emplace_back(
        "latencies are too low: NICs get each packet with its head flit, and other worms, a slower "
        "link or small buffers held tails up; set the wormhole router's deliver_at to \"tail\""));
}

void MerlinSwitch::carry(const Event& event) {
    MerlinSwitch& sender = *group_->members[event.node / 2];
    if (sender.has_worms() && !sender.to_nic(event.port)) {
        sender.send_worm(event);
    } else if (event.kind == EventKind::credit) {
        sender.send_credit(event);
    } else {
        sender.send_packet(event);
    }
}

void MerlinSwitch::send_credit(const Event& event) {
    const Cable& cable = cables_[event.port];
    const Time time = event.time + cable.output_delay;
    if (cable.peer == nullptr) {
        return_credit(event.port, time, cable.to_nic ? event.queue : numbering_.vc(event.queue),
                      static_cast<int>(event.value));
    } else {
        kernel().send(Event::of(EventKind::credit, across(cable, time) + cable.peer_input_delay,
                                cable.peer_node, cable.peer_port, event.queue, event.value));
    }
}

void MerlinSwitch::send_packet(const Event& event) {
    Cable& cable = cables_[event.port];
    const Time time = event.time + cable.output_delay;
    log_departure(event.port, *event.packet, time);
    if (cable.peer != nullptr) {
        const Time arrival = across(cable, time);
        pass_on(*event.packet, time, arrival);
        if (group_->has_logs || group_->has_traces)
            cable.peer->log_arrival(cable.peer_port, *event.packet, arrival);
        // Empty packets can come two at once, and the kernel would not keep their order.
        cable.last_due = std::max(arrival + cable.peer_input_delay, cable.last_due + 1);
        kernel().send(Event::arrival(cable.last_due, cable.peer_node, cable.peer_port, event.queue,
                                     event.packet));
        return;
    }
    --group_->held;
    auto* const wrapper = static_cast<merlin::internal_router_event*>(release(event.packet, time));
    SST::Event* leaving = wrapper;
    if (cable.to_nic) {
        leaving = wrapper->getEncapsulatedEvent();
        wrapper->setEncapsulatedEvent(nullptr);
        delete wrapper;
    }
    port(event.port).link()->send(ticks_until(time), leaving);
}

void MerlinSwitch::send_worm(const Event& event) {
    const Time time = event.time + cables_[event.port].output_delay;
    merlin::internal_router_event* head = nullptr;
    if (event.kind == EventKind::packet) {
        log_departure(event.port, *event.packet, time);
        --group_->held;
        head = static_cast<merlin::internal_router_event*>(release(event.packet, time));
    }
    port(event.port).link()->send(ticks_until(time), new WormEvent(event.kind, event.queue, head));
}

void MerlinSwitch::log_departure(int index, const Packet& packet, Time time) {
    merlin::internal_router_event& wrapper = wrapper_of(packet);
    if (log_ != nullptr) log_->left(packet, index, time);
    if (!inspectors_.empty()) {
        for (Inspector* const inspector : inspectors_[index])
            inspector->inspectNetworkData(wrapper.inspectRequest());
    }
    if (unlikely(group_->has_traces) && wrapper.getTraceType() == Request::FULL) {
        print_trace(*wrapper.getEncapsulatedEvent(), time,
                    concat(getName(), " sends it from port ", index, ", VC ", wrapper.getVC()));
    }
}

void MerlinSwitch::route_untimed(int index, SST::Event* event) {
    const std::unique_ptr<merlin::internal_router_event> wrapper(
        to_nic(index) ? topology_->process_UntimedData_input(static_cast<merlin::RtrEvent*>(event))
                      : static_cast<merlin::internal_router_event*>(event));
    std::vector<int> outputs;
    topology_->routeUntimedData(index, wrapper.get(), outputs);
    for (const int output : outputs) {
        if (port(output).link() == nullptr) continue;
        merlin::RtrEvent* const copy = wrapper->getEncapsulatedEvent()->clone();
        if (to_nic(output)) {
            port(output).link()->sendUntimedData(copy);
            continue;
        }
        // A wrapper's clone shares the packet inside.
        merlin::internal_router_event* const wrapped = wrapper->clone();
        wrapped->setEncapsulatedEvent(copy);
        port(output).link()->sendUntimedData(wrapped);
    }
}

}  // namespace lanner
