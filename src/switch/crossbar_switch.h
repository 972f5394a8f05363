#pragma once

#include <algorithm>
#include <vector>

#include "port/allocator.h"
#include "switch/packet_switch.h"

namespace lanner {

/// A switch with one allocator between its input and output queues. `Fabric` derives from it and
/// tells the allocator what lies between the ports.
template <class Fabric>
class CrossbarSwitch : public PacketSwitch {
public:
    /// GCC would otherwise inline only what it calls from one place.
    [[gnu::flatten]] void step(Time now, Inbox inbox) final {
        if (inbox.last == inbox.first + 1 && inbox.first->kind == EventKind::packet) {
            if (const auto at = entrance(*inbox.first, now))
                allocator_.pass(*at, inbox.first->packet, now);
        } else {
            for (const Event& event : inbox) file(event, now);
        }
        allocator_.allocate(now);
        transmit(now);
    }

    void show_queues(QueueVisitor& visitor) const final {
        allocator_.for_each_queue([&](Terminal from, Terminal to, const PacketQueue& packets) {
            std::optional<Wait> wait;
            if (!fabric().will_have_room(to, packets.front()->flits)) {
                wait = {fabric().place(to, Place::Stage::output), std::nullopt,
                        fabric().resumes_sender_at(from)};
            }
            visitor.queue({fabric().place(from, Place::Stage::input), packets, wait});
        });
        show_output_queues(visitor);
    }

    /// When the last PFC frame that resumed an input queue's sender arrives there.
    static Time resumes_sender_at(Terminal /*input*/) { return 0; }

protected:
    friend class Allocator<Fabric>;
    friend struct SwitchPrefetch;

    /// `inner` gives the queues at further terminals, numbered after the ports on both sides.
    CrossbarSwitch(const SwitchConfig& config, SwitchContext& context,
                   const std::vector<int>& inner = {})
        : PacketSwitch(config, context),
          allocator_(*this, *context.shared.kernel, context.node,
                     queue_counts(config, context, inner), config.patience) {}

    /// Moves a packet at `rate` from now on, and returns when the crossbar is free again. Its tail
    /// may follow later: flits that are still arriving use the gaps between other transfers.
    static Time transfer(Packet& packet, const FlitRate& rate, Time now) {
        const Time free_at = now + rate.time(packet.flits);
        packet.tail = std::max(packet.tail, free_at);
        return free_at;
    }

    /// Whether an arriving packet joins its input queue. A fabric that can overflow replaces this.
    static bool accepts(Terminal /*at*/, Packet& /*packet*/, Time /*now*/) { return true; }

    /// Zero at an inner terminal, where no link could go on sending.
    int flits_behind(Terminal to, Time now) const {
        return to.port < port_count_ ? ports_[to.port].flits_in_before(to.queue, now) : 0;
    }

    // A fabric with inner terminals extends these five, and `place`.

    bool admits(Terminal to, int flits, Time now) {
        return ports_[to.port].admits(to.queue, flits, now);
    }

    bool will_have_room(Terminal to, int flits) const {
        return ports_[to.port].will_have_room(to.queue, flits);
    }

    static bool is_inner(const Event& /*event*/) { return false; }
    static Terminal inner_entrance(const Event& /*arrival*/) { return {}; }
    static void inner_credit(const Event& /*credit*/) {}

    Allocator<Fabric> allocator_;

private:
    static std::vector<int> queue_counts(const SwitchConfig& config, const SwitchContext& context,
                                         const std::vector<int>& inner) {
        std::vector<int> counts;
        counts.reserve(context.ports.size() + inner.size());
        for (const PortPlan& port : context.ports)
            counts.push_back(config.lanes.lanes() * port.link.channels);
        counts.insert(counts.end(), inner.begin(), inner.end());
        return counts;
    }

    Fabric& fabric() { return static_cast<Fabric&>(*this); }
    const Fabric& fabric() const { return static_cast<const Fabric&>(*this); }

    void for_each_at_input(int port, const std::function<void(const Packet&)>& visit) const final {
        allocator_.for_each_packet(port, visit);
    }

    /// The queue for a packet that has arrived, unless it ends here.
    std::optional<Terminal> entrance(const Event& arrival, Time now) {
        if (fabric().is_inner(arrival)) return fabric().inner_entrance(arrival);
        const Terminal at{arrival.port, arrival.queue};
        Packet& packet = *arrival.packet;
        if (!arrive(at, packet, now) || !fabric().accepts(at, packet, now)) return std::nullopt;
        return at;
    }

    void file(const Event& event, Time now) {
        switch (event.kind) {
            case EventKind::credit:
                if (fabric().is_inner(event)) {
                    fabric().inner_credit(event);
                } else {
                    fabric().receive_credit(event);
                }
                break;
            case EventKind::pfc_frame:
                receive_pfc_frame(event);
                break;
            case EventKind::side_band:
                router_->hear(event);
                break;
            case EventKind::packet:
                if (const auto at = entrance(event, now)) allocator_.enqueue(*at, event.packet);
                break;
            case EventKind::link_alarm:
                to_transmit_.add(ports_[event.port]);
                if (ports_[event.port].room_was_wanted()) allocator_.retry(event.port);
                break;
            case EventKind::crossbar_input_free:
                allocator_.input_freed(event.port);
                break;
            case EventKind::crossbar_output_free:
                allocator_.retry(event.port);
                break;
            case EventKind::inspection:
                context_.inspector->inspect(node_, *this, now);
                break;
            case EventKind::flit:
            case EventKind::wake_up:
                break;
        }
    }
};

}  // namespace lanner
