#pragma once

#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "port/buffer.h"
#include "port/busy_list.h"
#include "port/link.h"
#include "port/pause.h"
#include "port/port_context.h"

namespace lanner {

struct PortPlan {
    Link link;
    BufferPlan own;
    /// The peer's input buffer, of which the credits are a mirror.
    BufferPlan downstream;
    /// A switch's own input buffer at this port.
    BufferPlan input;
    PauseLevels pause_levels;
    /// The chance that a data packet arrives corrupt.
    double error_rate = 0;
    /// How long the buffer keeps a packet from its start, in case the link must send it again.
    Time retention = 0;
    /// Whether packets leave at once, for a peer that itself sends them over the link as flits.
    bool hands_over = false;
};

/// The sending side of a link: its buffer, its credits and its arbiter.
///
/// It sets a `link_alarm` for its node whenever time alone may let it send or free room.
class OutputPort {
public:
    OutputPort(const PortContext& context, NodeId node, int port, const PortPlan& plan);

    const Link& link() const { return link_; }
    Time wire_time(int flits) const { return rate_.time(flits); }
    Time free_at() const { return free_at_; }
    bool has_packets() const { return !busy_.empty(); }
    bool holds(int queue) const { return !queues_[queue].packets.empty(); }
    /// The queue that a packet takes in the peer's buffer.
    int queue_on_link(const Packet& packet) const {
        return packet.lane * link_.channels + packet.channel;
    }

    /// Whether the buffer has room now. If not, an alarm follows when it may have.
    bool admits(int queue, int flits, Time now) {
        release_sent(now);
        if (own_pool_.fits(queues_[queue].own, flits)) return true;
        room_wanted_ = true;
        if (retained_ != nullptr && !retained_->packets.empty()) {
            set_alarm(retained_->packets.front().until);
        } else if (free_at_ > now) {
            set_alarm(free_at_);
        }
        return false;
    }

    /// Whether room was refused since this was last asked.
    bool room_was_wanted() { return std::exchange(room_wanted_, false); }

    void enqueue(int index, Packet* packet) {
        Queue& queue = queues_[index];
        own_pool_.take(queue.own, packet->flits);
        if (queue.packets.empty()) busy_.add(queue);
        queue.packets.push(packet);
        control_packets_ += packet->is_data() ? 0 : 1;
    }

    /// In the class that holds most, the head of the queue served longest ago. Null without data.
    const Packet* oldest_data() const;

    void receive_credit(const Event& credit) {
        Share& share = queues_[credit.queue].credit;
        if (link_.pauses) {
            share.used -= static_cast<int>(credit.value);
        } else {
            credit_pool_.give(share, static_cast<int>(credit.value));
        }
    }

    /// Stops one of the peer's queues, or lets it go on, with a frame ahead of all that waits.
    void send_pause(int queue, bool stop, Time now);

    /// Tells the peer that, at `time`, a packet of its has left this node's input buffer.
    void return_credit(Time time, int queue, int flits) const {
        if (link_.pauses) return;
        kernel_->send(Event::of(EventKind::credit, time + link_.latency, link_.peer,
                                link_.peer_port, queue, flits));
    }

    /// Starts the packet that the arbiter picks, if any can go. `leaving` sees it first.
    template <class Observer>
    void transmit(Time now, Observer&& leaving) {
        if (busy_.empty()) return;
        if (free_at_ > now) {
            set_alarm(free_at_);
            return;
        }
        Queue* queue = control_packets_ > 0 ? least_recent<true>(now) : nullptr;
        if (queue == nullptr)
            queue = arbiter_ == nullptr ? least_recent<false>(now) : arbitrate(now);
        if (queue == nullptr) return;
        Packet* const packet = start(*queue, now);
        leaving(*packet);
        const Time handed_over = link_.delivers_at_tail ? free_at_ : now;
        kernel_->send(Event::arrival(handed_over + link_.latency + link_.pipeline, link_.peer,
                                     link_.peer_port, queue_on_link(*packet), packet));
    }

    /// Whether the buffer would have room once the packet now leaving has gone.
    bool will_have_room(int queue, int flits);
    void finish(Time end, Survey& survey);

private:
    struct Queue {
        PacketQueue packets;
        Queue* next_busy = nullptr;
        Time last_served = 0;
        Share own;
        /// For packets that take this queue's number on the link. On a NIC, whose queues are
        /// classes, those may come from other queues.
        Share credit;
    };

    struct Retained {
        struct Sent {
            Time until;
            Queue* queue;
            int flits;
        };

        Time time;
        std::deque<Sent> packets;
    };

    bool has_credit(const Packet& packet) const {
        return credit_pool_.fits(queues_[queue_on_link(packet)].credit, packet.flits);
    }

    bool may_start(const Packet& packet, Time now) {
        // Onto a faster link, the head must not leave so early that it outruns the tail.
        const Time earliest = packet.tail - wire_time(packet.flits);
        if (earliest > now) {
            set_alarm(earliest);
            return false;
        }
        if (has_credit(packet)) return true;
        without_credit_since_ = std::min(without_credit_since_, now);
        return false;
    }

    template <bool control_only>
    Queue* least_recent(Time now) {
        Queue* best = nullptr;
        for (Queue* queue = busy_.first(); queue != nullptr; queue = queue->next_busy) {
            const Packet& head = *queue->packets.front();
            if ((control_only && head.is_data()) || !may_start(head, now)) continue;
            if (best == nullptr || queue->last_served < best->last_served) best = queue;
        }
        return best;
    }

    Queue* arbitrate(Time now);

    Packet* start(Queue& queue, Time now) {
        release_sent(now);
        Packet* const packet = queue.packets.pop();
        if (queue.packets.empty()) busy_.remove(queue);
        if (!link_.pauses) credit_pool_.take(queues_[queue_on_link(*packet)].credit, packet->flits);
        control_packets_ -= packet->is_data() ? 0 : 1;
        queue.last_served = now;
        free_at_ = now + wire_time(packet->flits);
        if (retained_ == nullptr) {
            sending_ = &queue;
            sending_flits_ = packet->flits;
        } else {
            retained_->packets.push_back(
                {std::max(free_at_, now + retained_->time), &queue, packet->flits});
        }
        count(*packet, now);
        if (!busy_.empty() || room_wanted_) set_alarm(free_at_);
        return packet;
    }

    /// A packet's room comes free with its tail; this catches up on that when someone looks.
    void release_sent(Time now) {
        if (sending_ != nullptr && free_at_ <= now) {
            own_pool_.give(std::exchange(sending_, nullptr)->own, sending_flits_);
        }
        if (retained_ == nullptr) return;
        for (auto& sent = retained_->packets; !sent.empty() && sent.front().until <= now;
             sent.pop_front())
            own_pool_.give(sent.front().queue->own, sent.front().flits);
    }

    void count(const Packet& packet, Time now) {
        counters_.run_packets += packet.is_data() ? 1 : 0;
        counters_.busy += measured(now, free_at_);
        counters_.without_credit += measured(std::exchange(without_credit_since_, never), now);
        if (now >= warmup_) {
            ++counters_.packets;
            counters_.bytes += packet.bytes;
        }
    }

    Time measured(Time from, Time to) const {
        return std::max<Time>(0, to - std::max(from, warmup_));
    }

    void set_alarm(Time time) {
        // The link and the buffer's retention each wait for a time, and ask for it by turns.
        if (time != alarm_ && time != earlier_alarm_) {
            earlier_alarm_ = std::exchange(alarm_, time);
            kernel_->wake(Event::of(EventKind::link_alarm, time, node_, port_));
        }
    }

    std::vector<Queue> queues_;
    BusyList<Queue> busy_;
    CommonPool own_pool_;
    CommonPool credit_pool_;
    Time free_at_ = 0;
    Queue* sending_ = nullptr;
    /// Null unless packets are kept once they have left.
    std::unique_ptr<Retained> retained_;
    int sending_flits_ = 0;
    int control_packets_ = 0;
    bool room_wanted_ = false;
    bool by_lane_ = false;

    Kernel* kernel_;
    FlitRate rate_;
    Link link_;
    std::unique_ptr<Arbiter> arbiter_;
    const Stalls* stalls_ = nullptr;
    Recorder* recorder_;

    Time alarm_ = 0;
    Time earlier_alarm_ = 0;
    bool hands_over_;
    NodeId node_;
    int port_;
    Time warmup_;
    Time without_credit_since_ = never;
    PortCounters counters_;
    int pause_frame_flits_;
    /// When the last pause frame starts. Until then it can take more priorities.
    Time frame_start_ = -1;
};

}  // namespace lanner
