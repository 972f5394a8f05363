#include "sst/region/endpoints.h"

#include <utility>

#include "sst/declarations.h"

namespace lanner {

namespace {

/// Each class has an equal part of what the network's own packets leave of an input buffer.
int credits_for_each(const BufferPlan& input, const NetworkConfig& network) {
    const BufferPolicy policy = network.switch_config->input_buffer_on(LinkKind::host);
    auto flits = static_cast<int>(policy.size / network.switch_config->flit_bytes);
    if (policy.is_per_queue) return flits;
    if (network.has_control_class()) flits -= input.shares[network.control.lane].reserved;
    return flits / network.user_classes;
}

}  // namespace

Endpoints::Endpoints(MerlinFacing& component, const NetworkConfig& network, int region)
    : component_(component), network_(network) {
    const Netlist& netlist = network.netlist;
    const auto classes = network.user_classes;
    const int flit_bytes = network.switch_config->flit_bytes;
    for (int number = 0; number < static_cast<int>(network.endpoints.size()); ++number) {
        const NodeId node = netlist.switches() + network.endpoints[number];
        if (netlist.region(node) != region) continue;
        const Netlist::Plug& plug = netlist.plug(node, 0);
        const int credits = credits_for_each(network.plan(node, 0).downstream, network);
        const Time grain = component.timebase().grain();
        const Time latency = std::max(grain, netlist.cable(plug).latency - grain);
        notice_ = std::min(notice_, latency);
        port_of_node_[node] = component.port_count();
        attached_.push_back({node, plug, latency, {}, {}});
        component.add_port(concat("endpoint", number),
                           {true, number, number, netlist.cable(plug).bandwidth, flit_bytes,
                            classes, credits, "switch.input_buffer"});
    }
}

int Endpoints::region_of(const merlin::RtrEvent& packet) const {
    if (packet.getDest() < 0 ||
        packet.getDest() >= static_cast<std::int64_t>(network_.endpoints.size())) {
        throw InputError("external.hosts", "has ", network_.endpoints.size(),
                         " hosts, but a packet is for endpoint ", packet.getDest());
    }
    return network_.netlist.region(network_.netlist.switches() +
                                   network_.endpoints[packet.getDest()]);
}

Endpoints::Silence Endpoints::longest_silence() const {
    Silence longest;
    for (int port = 0; port < component_.port_count(); ++port) {
        if (attached_[port].silent_since < longest.since)
            longest = {component_.port(port).offer().id, attached_[port].silent_since};
    }
    return longest;
}

bool Endpoints::has_slow_nic(int port) const {
    // The rate comes back from the handshake rounded.
    constexpr double same = 0.999;
    return component_.port(port).bandwidth() <
           same * network_.netlist.cable(attached_[port].plug).bandwidth;
}

void Endpoints::warn_of_slow_nics() const {
    for (int port = 0; port < component_.port_count(); ++port) {
        if (!has_slow_nic(port)) continue;
        warn_once(
            "link_bw: a NIC is slower than its host's link in the experiment. It sends and "
            "receives at its own rate, but the switch times and arbitrates its packets at the "
            "link's; set links.host.bandwidth to the NIC's");
    }
}

void Endpoints::note_class(Attached& from, int level) const {
    if (has_bit(from.classes_sent, level)) return;
    const bool is_first = std::exchange(from.classes_sent, from.classes_sent | bit(level)) == 0;
    if (is_first || network_.netlist.text("arbiter.kind") == ArbiterConfig::default_kind) return;
    warn_once(
        "arbiter: an endpoint sends in several classes, and its own NIC chooses among them; for "
        "the experiment's arbiter to act there too, a LannerNIC needs the same one");
}

void Endpoints::receive_packet(int port, merlin::RtrEvent* event) {
    Attached& from = attached_[port];
    static_cast<void>(region_of(*event));
    Packet* const packet = component_.admit(port, *event, event, component_.now());
    const TrafficClass& carried = network_.classes[packet->level];
    if (static_cast<int>(packet->bytes) > carried.largest_packet) {
        throw InputError("nic.mtu", "endpoint ", event->getTrustedSrc(), " sends a ", packet->bytes,
                         "B packet in class \"", carried.name, "\"; raise it to that");
    }
    note_class(from, packet->level);
    ++under_way_;
    last_activity_ = component_.now();
    packet->source = from.node - network_.netlist.switches();
    packet->destination = network_.endpoints[event->getDest()];
    packet->lane = network_.nic.lanes.lane(from.node, 0, 0, *packet);
    from.inbound.spend(packet->lane, packet->level, packet->flits);
    const Time due = component_.now() + from.latency + network_.switch_config->input_latency;
    component_.arrive(
        port, Event::arrival(due, from.plug.peer, from.plug.peer_port, packet->lane, packet));
}

void Endpoints::receive_credit(int port, int level, int flits) {
    Attached& from = attached_[port];
    const Time due = component_.now() + from.latency;
    from.unread_flits = std::max<std::int64_t>(0, from.unread_flits - flits);
    from.silent_since = from.unread_flits > 0 ? component_.now() : never;
    from.outbound.settle(level, flits, [&](int lane, int part) {
        component_.kernel().send(
            Event::of(EventKind::credit, due, from.plug.peer, from.plug.peer_port, lane, part));
        component_.run_by(due);
    });
}

void Endpoints::carry(const Event& event) {
    const int port = port_of_node_.at(event.node);
    Attached& to = attached_[port];
    Time leaves = std::max(component_.now(), event.time - component_.timebase().grain());
    if (event.kind == EventKind::credit) {
        to.inbound.settle(event.queue, static_cast<int>(event.value), [&](int level, int part) {
            component_.return_credit(port, leaves, level, part);
        });
        return;
    }
    --under_way_;
    last_activity_ = leaves;
    to.unread_flits += event.packet->flits;
    to.silent_since = std::min(to.silent_since, leaves);
    const int level = event.packet->level;
    to.outbound.spend(level, event.queue, event.packet->flits);
    MerlinPort& output = component_.port(port);
    if (has_slow_nic(port)) {
        leaves = std::max(leaves, to.drained_at);
        to.drained_at = leaves + output.wire_time(event.packet->flits);
    }
    auto* const packet = static_cast<merlin::RtrEvent*>(component_.release(event.packet, leaves));
    if (output.link() == nullptr) {
        throw InputError(concat("endpoint", packet->getDest()),
                         "has no link, but a packet is for it");
    }
    output.check_departure(*packet, level);
    output.link()->send(component_.ticks_until(leaves), packet);
}

void Endpoints::deliver_untimed(merlin::RtrEvent& packet) {
    const bool to_all = packet.getDest() == merlin::UNTIMED_BROADCAST_ADDR;
    for (int port = 0; port < component_.port_count(); ++port) {
        const MerlinPort& output = component_.port(port);
        const int id = output.offer().id;
        if (output.link() != nullptr &&
            (to_all ? id != packet.getTrustedSrc() : id == packet.getDest())) {
            output.link()->sendUntimedData(packet.clone());
        }
    }
}

}  // namespace lanner
