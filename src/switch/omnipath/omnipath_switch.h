// MPorts of four ports around a buffered central crossbar. Cano-Cano et al., "QoS Provision in
// Hierarchical and non-Hierarchical Switch Architectures", sections 2.2 and 3.2.
//
// Each link to the centre is a further terminal of the allocator: an output of its MPort's
// crossbar, and an input of the central one. Each input queue has a counterpart in the centre, so
// no new cycle of waits can form. A packet takes whichever link is free, unless earlier ones of
// its queue are still in the centre: it then follows them, so that packets stay in order.
#pragma once

#include "switch/crossbar_switch.h"
#include "switch/omnipath/centre_buffer.h"
#include "switch/omnipath/omnipath.h"

namespace lanner {

inline std::size_t mports_of(const SwitchContext& context) {
    return divide_up<std::size_t>(context.ports.size(), mport_size);
}

class OmniPathSwitch : public CrossbarSwitch<OmniPathSwitch> {
public:
    OmniPathSwitch(const OmniPath& config, SwitchContext& context)
        : CrossbarSwitch(
              config, context,
              std::vector<int>(mports_of(context) * config.links,
                               mport_size * config.lanes.lanes() * context.most_channels())),
          mport_rate_(multiple_of_fastest_link(context, config.speedup)),
          link_rate_(multiple_of_fastest_link(context, config.link_speedup)),
          centre_rate_(multiple_of_fastest_link(context, config.centre_speedup)),
          centre_latency_(config.centre_latency),
          links_(config.links),
          channels_(context.most_channels()),
          queues_per_port_(config.lanes.lanes() * channels_) {
        const BufferPlan plan = config.centre_plan(*context.classes, channels_);
        centres_.reserve(mports_of(context));
        while (centres_.size() < mports_of(context)) {
            CentreBuffer& centre = centres_.emplace_back(plan);
            for (int queue = 0; queue < mport_size * queues_per_port_; ++queue)
                centre.come_by(queue, queue / queues_per_port_ % links_);
        }
        for (const PortPlan& port : context.ports)
            port_channels_.push_back(static_cast<std::uint8_t>(port.link.channels));
        let_packets_pass_outputs(
            context, config.speedup > config.centre_speedup ? mport_rate_ : centre_rate_);
    }

    static constexpr bool outputs_share_room = true;

    Terminal route(Terminal from, Packet& packet) {
        if (is_link(from)) return output_queue(packet.tag, packet);
        const int port = choose_port(from.port, packet);
        packet.tag = static_cast<std::uint16_t>(port);
        // It may cross the centre within this slot, too soon for `prepare`.
        prefetch(&ports_[port], sizeof(OutputPort) / cache_line);
        return port / mport_size == from.port / mport_size
                   ? output_queue(port, packet)
                   : centre_queue(from.port, lane_major(from));
    }

    bool admits(Terminal to, int flits, Time now) {
        if (!is_link(to)) return CrossbarSwitch::admits(to, flits, now);
        const int mport = mport_of(to);
        return centres_[mport].admits(to.queue, flits, now, Reminder{*this, mport});
    }

    OutputRange equal_outputs(Terminal to) const {
        if (!is_link(to) || !centres_[mport_of(to)].is_empty(to.queue)) return {};
        return {first_link(mport_of(to)), first_link(mport_of(to) + 1)};
    }

    Time cross(Terminal from, Terminal to, Packet* packet, Time now) {
        const Time free_at = transfer(*packet,
                                      is_link(to)     ? link_rate_
                                      : is_link(from) ? centre_rate_
                                                      : mport_rate_,
                                      now);
        if (is_link(from)) {
            const int mport = mport_of(from);
            centres_[mport].leave(from.queue / queues_per_port_, from.queue, packet->flits,
                                  packet->tail, now, Reminder{*this, mport});
        } else {
            leave_input(from, *packet, now);
        }
        if (is_link(to)) {
            const int mport = from.port / mport_size;
            centres_[mport].take(to.queue, packet->flits);
            centres_[mport].come_by(to.queue, to.port - first_link(mport));
            packet->tail += centre_latency_;
            if (unlikely(context_.probe != nullptr))
                context_.probe->cross(*packet, centre_latency_);
            context_.kernel->wake(Event::arrival(
                now + centre_latency_, node_, port_count_ + from.port, lane_major(from), packet));
        } else {
            enter_output(to, packet, now);
        }
        return free_at;
    }

    bool is_inner(const Event& event) const { return event.port >= port_count_; }

    Terminal inner_entrance(const Event& arrival) const {
        return centre_queue(arrival.port - port_count_, arrival.queue);
    }

    void inner_credit(const Event& event) {
        const int source = event.port - port_count_;
        const int mport = source / mport_size;
        centres_[mport].give(in_mport(source, event.queue), static_cast<int>(event.value));
        for (int link = 0; link < links_; ++link) allocator_.retry(first_link(mport) + link);
    }

    bool will_have_room(Terminal to, int flits) const {
        return is_link(to) ? centres_[mport_of(to)].will_have_room(to.queue, flits)
                           : CrossbarSwitch::will_have_room(to, flits);
    }

    Place place(Terminal at, Place::Stage stage) const {
        if (!is_link(at)) return CrossbarSwitch::place(at, stage);
        const int queue = at.queue % queues_per_port_;
        return {node_, Place::Stage::centre, source_of(at), queue / channels_, queue % channels_};
    }

private:
    friend struct OmniPathPrefetch;

    /// Brings `inner_credit` about.
    struct Reminder {
        void operator()(Time tail, int queue, int flits) const {
            const int source = mport * mport_size + queue / self.queues_per_port_;
            self.context_.kernel->wake(Event::of(EventKind::credit, tail, self.node_,
                                                 self.port_count_ + source,
                                                 queue % self.queues_per_port_, flits));
        }

        const OmniPathSwitch& self;
        int mport;
    };

    bool is_link(Terminal terminal) const { return terminal.port >= port_count_; }
    int mport_of(Terminal link) const { return (link.port - port_count_) / links_; }
    int source_of(Terminal link) const {
        return mport_of(link) * mport_size + link.queue / queues_per_port_;
    }

    /// An input queue's number if its link had as many channels as any.
    int lane_major(Terminal input) const {
        const int channels = port_channels_[input.port];
        return channels == channels_ ? input.queue
                                     : input.queue / channels * channels_ + input.queue % channels;
    }

    int first_link(int mport) const { return port_count_ + mport * links_; }

    /// The number of a port's queue among those of its MPort.
    int in_mport(int source, int queue) const {
        return source % mport_size * queues_per_port_ + queue;
    }

    /// On the link that it took last.
    Terminal centre_queue(int source, int queue) const {
        const int mport = source / mport_size;
        const int number = in_mport(source, queue);
        return Terminal::of(first_link(mport) + centres_[mport].link_of(number), number);
    }

    std::vector<CentreBuffer> centres_;
    std::vector<std::uint8_t> port_channels_;
    FlitRate mport_rate_;
    FlitRate link_rate_;
    FlitRate centre_rate_;
    Time centre_latency_;
    int links_;
    int channels_;
    int queues_per_port_;
};

}  // namespace lanner
