#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "port/allocator.h"
#include "switch/switch.h"

namespace lanner {

/// What input- and output-queued cut-through switches share: ports, routing and the order of a
/// step. `Fabric` derives from it and tells the allocator what lies between the ports.
template <class Fabric>
class CrossbarSwitch : public Node {
public:
    void step(Time now, Inbox inbox) final {
        for (const Event& event : inbox) {
            if (event.port < port_count_ || event.kind >= EventKind::crossbar_input_free) {
                file(event, now);
            } else {
                fabric().file_inner(event);
            }
        }
        allocator_.allocate(now);
        fabric().after_allocation(now);
        to_transmit_.drain([&](int port) {
            ports_[port].transmit(now, [&](const Packet& packet) {
                fabric().leaving(port, packet, now);
                if (observer_ != nullptr) observer_->changed(port, packet, -packet.flits);
                if (load_ != nullptr)
                    load_->sent(port, ports_[port].queue_on_link(packet), packet.flits);
            });
        });
        if (router_watches_) router_->end_step(now);
    }

    void finish(Time end, Survey& survey) final {
        allocator_.for_each_queue([&](Terminal from, Terminal to, const PacketQueue& packets) {
            std::optional<Wait> wait;
            if (!fabric().will_have_room(to, packets.front()->flits)) {
                wait = {fabric().place(to, Place::Stage::output), std::nullopt};
            }
            survey.queue(fabric().place(from, Place::Stage::input), packets, wait);
        });
        for (OutputPort& port : ports_) port.finish(end, survey);
    }

protected:
    /// `inner` gives the queues at further terminals, numbered after the ports on both sides.
    CrossbarSwitch(const SwitchDesign& design, SwitchSite& site, const std::vector<int>& inner = {})
        : allocator_(fabric(), *site.context.kernel, site.node, queue_counts(design, site, inner),
                     queue_counts(design, site, inner)),
          to_transmit_(site.ports.size()),
          port_count_(static_cast<int>(site.ports.size())),
          node_(site.node),
          router_(std::move(site.router)),
          observer_(site.observer),
          lanes_(design.lanes),
          crossbar_latency_(design.crossbar_latency),
          credit_at_head_(design.credit_at_head) {
        router_->attach({site.context, node_, site.ports, lanes_, *site.classes});
        load_ = router_->load();
        router_watches_ = router_->watches_steps();
        ports_.reserve(site.ports.size());
        for (int port = 0; port < port_count_; ++port) {
            ports_.emplace_back(site.context, node_, port, site.ports[port]);
        }
    }

    static FlitRate multiple_of_fastest_link(const SwitchSite& site, double multiple) {
        double fastest = site.nominal_bandwidth;
        for (const PortPlan& port : site.ports) fastest = std::max(fastest, port.link.bandwidth);
        return {site.context.flit_bytes, fastest * multiple};
    }

    /// Chooses the output port, and there the lane and the channel.
    Terminal route_to_port(int input, Packet& packet) {
        const Hop hop = router_->route(packet, input);
        packet.channel = static_cast<std::uint8_t>(hop.channel);
        packet.lane = lanes_.lane(node_, input, hop.port, packet);
        const int queue = ports_[hop.port].queue_on_link(packet);
        if (load_ != nullptr) load_->routed(hop.port, queue, packet.flits);
        return {static_cast<std::uint16_t>(hop.port), static_cast<std::uint16_t>(queue)};
    }

    /// Moves a packet at `rate` from now on, and returns when the crossbar is free again. Its tail
    /// may follow later: flits that are still arriving use the gaps between other transfers.
    static Time transfer(Packet& packet, const FlitRate& rate, Time now) {
        const Time free_at = now + rate.time(packet.flits);
        packet.tail = std::max(packet.tail, free_at);
        return free_at;
    }

    void leave_input(Terminal from, const Packet& packet, Time now) {
        ports_[from.port].return_credit(credit_at_head_ ? now : packet.tail, from.queue,
                                        packet.flits);
    }

    void enter_output(Terminal to, Packet* packet, Time now) {
        OutputPort& port = ports_[to.port];
        packet->tail =
            std::max(packet->tail, now + port.wire_time(packet->flits)) + crossbar_latency_;
        port.enqueue(to.queue, packet);
        to_transmit_.add(to.port);
        if (observer_ != nullptr) observer_->changed(to.port, *packet, packet->flits);
    }

    /// Routes a packet of the switch's own into an output buffer. Returns whether it had room.
    bool originate(Packet* packet, Time now) {
        const Hop hop = router_->route(*packet, 0);
        packet->channel = static_cast<std::uint8_t>(hop.channel);
        const int queue = ports_[hop.port].queue_on_link(*packet);
        if (!ports_[hop.port].admits(queue, packet->flits, now)) return false;
        if (load_ != nullptr) load_->routed(hop.port, queue, packet->flits);
        enter_output({static_cast<std::uint16_t>(hop.port), static_cast<std::uint16_t>(queue)},
                     packet, now);
        return true;
    }

    Router& router() { return *router_; }

    // A fabric that watches its packets replaces these three.

    static bool accepts(Terminal /*at*/, Packet& /*packet*/, Time /*now*/) { return true; }
    static void after_allocation(Time /*now*/) {}
    static void leaving(int /*port*/, const Packet& /*packet*/, Time /*now*/) {}

    // A fabric with inner terminals extends these four.

    bool admits(Terminal to, int flits, Time now) {
        return ports_[to.port].admits(to.queue, flits, now);
    }

    bool will_have_room(Terminal to, int flits) {
        return ports_[to.port].will_have_room(to.queue, flits);
    }

    Place place(Terminal at, Place::Stage stage) const {
        const int channels = ports_[at.port].link().channels;
        return {node_, stage, at.port, at.queue / channels, at.queue % channels};
    }

    void file_inner(const Event& /*event*/) {}

    Allocator<Fabric> allocator_;
    std::vector<OutputPort> ports_;
    WorkList to_transmit_;
    int port_count_;
    NodeId node_;

private:
    static std::vector<int> queue_counts(const SwitchDesign& design, const SwitchSite& site,
                                         const std::vector<int>& inner) {
        std::vector<int> counts;
        counts.reserve(site.ports.size() + inner.size());
        for (const PortPlan& port : site.ports)
            counts.push_back(design.lanes.lanes() * port.link.channels);
        counts.insert(counts.end(), inner.begin(), inner.end());
        return counts;
    }

    Fabric& fabric() { return static_cast<Fabric&>(*this); }

    void file(const Event& event, Time now) {
        switch (event.kind) {
            case EventKind::credit:
                ports_[event.port].receive_credit(event);
                if (load_ != nullptr)
                    load_->credited(event.port, event.queue, static_cast<int>(event.value));
                if (ports_[event.port].has_packets()) to_transmit_.add(event.port);
                break;
            case EventKind::packet:
                event.packet->tail = now + ports_[event.port].wire_time(event.packet->flits);
                if (fabric().accepts({event.port, event.queue}, *event.packet, now))
                    allocator_.enqueue({event.port, event.queue}, event.packet);
                break;
            case EventKind::link_alarm:
                to_transmit_.add(event.port);
                if (ports_[event.port].room_was_wanted()) allocator_.retry(event.port);
                break;
            case EventKind::crossbar_input_free:
                allocator_.input_freed(event.port);
                break;
            case EventKind::crossbar_output_free:
                allocator_.retry(event.port);
                break;
            case EventKind::notice:
                router_->hear(event);
                break;
            case EventKind::wake_up:
                break;
        }
    }

    std::unique_ptr<Router> router_;
    PortLoad* load_ = nullptr;
    bool router_watches_ = false;
    OccupancyObserver* observer_;
    const LaneMap& lanes_;
    Time crossbar_latency_;
    bool credit_at_head_;
};

}  // namespace lanner
