#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "arbiter/contest.h"
#include "port/busy_list.h"
#include "port/credit.h"
#include "port/port_context.h"
#include "port/port_meter.h"
#include "port/port_plan.h"
#include "port/retention.h"
#include "port/work_list.h"

namespace lanner {

/// The sending side of a link: its buffer, its credits and its arbiter.
///
/// It sets a `link_alarm` for its node whenever time alone may let it send or free room.
class alignas(cache_line) OutputPort : public Listed<OutputPort> {
public:
    /// `context` must outlive it.
    OutputPort(const PortContext& context, NodeId node, int port, const PortPlan& plan);

    int channels() const { return channels_; }
    bool uses_pfc() const { return uses_pfc_; }
    int number() const { return port_; }
    const Link& link() const { return link_; }
    Time wire_time(int flits) const { return rate_.time(flits); }
    Time free_at() const { return free_at_; }
    bool has_alarm_at(Time time) const { return alarm_ == time; }
    bool has_packets() const { return !busy_.empty(); }
    bool waits_for_credit(Time now) const { return free_at_ <= now && meter_.is_without_credit(); }
    bool holds(int queue) const { return !queues_[queue].packets.empty(); }
    /// The room that a queue takes, which includes what is retained.
    int flits_in(int queue) const { return queues_[queue].own.used; }
    /// The same before this instant's packets start, with one that has passed.
    int flits_in_before(int queue, Time now) const {
        return flits_in(queue) + (queues_[queue].last_served >= now ? sending_flits_ : 0);
    }
    /// The flits that have yet to start on the link.
    int flits_waiting_in(int queue) const {
        return flits_in(queue) - (retains_ ? retention_->flits_of(queue) : 0);
    }
    Time retains_until(int queue) const {
        return retains_ ? retention_->last_release_of(queue) : 0;
    }
    /// The most flits that a queue could hold beside what the others hold.
    int room_of(int queue) const { return own_pool_.most_for(queues_[queue].own); }
    /// The queue that a packet takes in the peer's buffer.
    int queue_on_link(const Packet& packet) const {
        return packet.lane * channels_ + packet.channel;
    }

    /// Whether the buffer has room now. If not, an alarm follows when it may have.
    bool admits(int queue, int flits, Time now) {
        release_sent(now);
        Queue& wanted = queues_[queue];
        flits = wanted.guard.room_for(flits);
        const auto leaving = select<int>(&wanted == sending_, sending_flits_, 0);
        return wanted.own.has_reserved(leaving + flits) ||
               admits_beyond_reserve(wanted, flits, now);
    }

    /// The link has stood still only for its NIC's gap, so the arbiter must not take it for idle.
    void end_gap(Time now) { free_at_ = std::max(free_at_, now); }

    /// Whether room was refused since this was last asked.
    bool room_was_wanted() { return std::exchange(room_wanted_, false); }

    void enqueue(int index, Packet* packet) {
        take_room(index, packet->flits);
        join(index, packet);
    }

    void take_room(int index, int flits) {
        own_pool_.take(queues_[index].own, flits);
        queues_[index].guard.entered(flits);
    }

    /// For a packet that has taken its room.
    void join(int index, Packet* packet) {
        Queue& queue = queues_[index];
        if (queue.packets.empty()) busy_.add(queue);
        queue.packets.push(packet);
        if (unlikely(!packet->is_data())) ++control_packets_;
    }

    /// In the fullest of these classes, the head of the queue served longest ago. Null without any.
    const Packet* oldest_of(Mask classes) const;

    void receive_credit(const Event& credit) {
        credit_pool_.give(queues_[credit.queue].credits.share, static_cast<int>(credit.value));
    }

    /// Each frame reverses the state, so a pause and a resume that share one come in any order.
    void receive_pfc_frame(const Event& frame) { queues_[frame.queue].is_paused ^= true; }

    /// Pauses one of the peer's queues, or lets it go on, with a frame ahead of all that waits.
    /// Returns when the frame arrives.
    Time send_pfc_frame(int queue, bool pauses, Time now);

    /// Whether flow control would let the packet start now.
    bool is_cleared(const Packet& packet) const {
        const Queue& on_link = queues_[queue_on_link(packet)];
        return likely(!uses_pfc_) ? on_link.credits.cover(packet.flits, credit_pool_)
                                  : !on_link.is_paused;
    }

    /// Whether one queue holds packets, and flow control would let its head start.
    bool has_one_cleared_queue() const {
        return !busy_.empty() && busy_.first()->next_busy == nullptr &&
               is_cleared(*busy_.first()->packets.front());
    }

    /// Allows `pass`. A packet that passes takes no room while it waits for the link, so the buffer
    /// must be so large that, filling at `inflow`, it could not have refused another meanwhile.
    void allow_passing(const PortPlan& plan, FlitRate inflow, int largest_packet);
    bool lets_pass() const { return lets_pass_; }

    /// Sends a packet that has no rival without queueing it, and says whether it did. On a port
    /// with one queue nothing can overtake it, so it may even be sent ahead, for when the link is
    /// free.
    [[gnu::always_inline]] bool pass(int index, Packet* packet, Time now) {
        Queue& queue = queues_[index];
        const Time start = std::max(now, free_at_);
        const Time rivals_until = select(sends_ahead_, queue.last_served + 1, free_at_);
        if (!busy_.empty() | (rivals_until > now)) return false;
        if (unlikely(start >= context_.kernel->limit() || !is_cleared(*packet))) return false;
        queue.guard.entered(packet->flits);
        note_leaving(queue, packet->flits);
        occupy_link(queue, queue, *packet, start);
        hand_to_peer(packet, index, start);
        return true;
    }

    /// Starts the packet that the arbiter picks, if any can go. `leaving` sees it first.
    template <class Observer>
    [[gnu::always_inline]] void transmit(Time now, Observer&& leaving) {
        if (busy_.empty()) return;
        if (free_at_ > now) {
            set_alarm(free_at_);
            return;
        }
        Queue* queue = busy_.first();
        if (arbiter_ != nullptr || queue->next_busy != nullptr) {
            queue = choose(now);
            if (queue == nullptr) return;
        } else if (!may_start(*queue->packets.front(), now)) {
            return;
        }
        const int on_link = queue_on_link(*queue->packets.front());
        Packet* const packet = start(*queue, queues_[on_link], now);
        leaving(*packet);
        if (unlikely(context_.probe != nullptr))
            context_.probe->leave({node_, port_, link_, now, free_at_}, *packet);
        hand_to_peer(packet, on_link, now);
    }

    /// Whether a buffer without retention would have room once the packet now leaving has gone.
    bool will_have_room(int queue, int flits) const {
        return own_pool_.fits(queues_[queue].own, queues_[queue].guard.room_for(flits));
    }

    /// Whether credit covers the queue and one more packet. An empty queue takes one without,
    /// so that a wait for credit is always a wait at an output.
    bool has_credit_for(int index, int flits) const {
        const Queue& queue = queues_[index];
        return queue.own.used == 0 ||
               queue.credits.cover(queue.own.used + queue.guard.room_for(flits), credit_pool_);
    }

    /// Turns a packet away. An alarm follows when the next one has left.
    void refuse(int queue, int flits, Time now);

    void show_queues(QueueVisitor& visitor) const;
    void finish(Time end, FinalStateVisitor& visitor);

private:
    friend struct PortPrefetch;

    struct alignas(cache_line) Queue {
        PacketQueue packets;
        Queue* next_busy = nullptr;
        Time last_served = 0;
        Share own;
        StarvationGuard guard;
        // Flow control, for the packets that take this queue's number on the link. On a NIC, whose
        // queues are classes, those may come from other queues.
        bool is_paused = false;
        Credits credits;
    };

    static_assert(sizeof(Queue) == cache_line);

    [[gnu::always_inline]] bool may_start(const Packet& packet, Time now) {
        // It may still be in the crossbar.
        const Time earliest = packet.tail - wire_time(packet.flits);
        if (unlikely(earliest > now)) {
            set_alarm(earliest);
            return false;
        }
        if (likely(is_cleared(packet))) return true;
        queues_[queue_on_link(packet)].credits.guard.refused(packet.flits);
        meter_.lacks_credit(now);
        return false;
    }

    /// The network's own packets go first. Null if nothing may start.
    Queue* choose(Time now);
    Queue* choose_data(Time now) {
        return arbiter_ == nullptr ? least_recent(now, true) : arbitrate(now);
    }
    bool data_is_due();
    Queue* least_recent(Time now, bool of_data);
    Queue* arbitrate(Time now);
    int share_lane(int winner, Contest<Queue*>& contest);

    [[gnu::always_inline]] Packet* start(Queue& queue, Queue& on_link, Time now) {
        Packet* const packet = queue.packets.pop();
        const int flits = packet->flits;
        if (queue.packets.empty()) {
            busy_.remove(queue);
        } else {
            prefetch(queue.packets.front());
        }
        if (unlikely(!packet->is_data())) --control_packets_;
        occupy_link(queue, on_link, *packet, now);
        if (unlikely(retains_)) {
            retain(queue, flits, now);
        } else {
            own_pool_.give(queue.own, flits);
            note_leaving(queue, flits);
        }
        return packet;
    }

    [[gnu::always_inline]] void occupy_link(Queue& queue, Queue& on_link, const Packet& packet,
                                            Time now) {
        if (likely(!uses_pfc_)) credit_pool_.take(on_link.credits.share, packet.flits);
        on_link.credits.guard.entered(packet.flits);
        queue.last_served = now;
        free_at_ = now + wire_time(packet.flits);
        meter_.has_credit(now, context_.warmup);
        meter_.add_busy(PortMeter::measured(now, free_at_, context_.warmup));
        meter_.add_packet(packet, now >= context_.warmup);
        if (!busy_.empty() || room_wanted_) set_alarm(free_at_);
    }

    void note_leaving(Queue& queue, int flits) {
        sending_ = &queue;
        sending_flits_ = static_cast<std::uint16_t>(flits);
    }

    [[gnu::always_inline]] void hand_to_peer(Packet* packet, int on_link, Time start) {
        const Time leaves = select(link_.delivers_at_tail, free_at_, start);
        if (link_.peer_receives_ahead &&
            context_.kernel->node(link_.peer)
                .receive_ahead(*packet, on_link, link_.arrival_of(leaves)))
            return;
        context_.kernel->send(link_.carrying(packet, leaves, on_link));
    }

    /// A packet's room comes free with its tail; this catches up on that when someone looks.
    void release_sent(Time now) {
        sending_flits_ = select<std::uint16_t>(free_at_ <= now, 0, sending_flits_);
    }

    bool admits_beyond_reserve(Queue& queue, int flits, Time now);
    void retain(const Queue& queue, int flits, Time now);
    /// Only when the buffer seems full, or to keep another.
    void release_retained(Time now);

    [[gnu::always_inline]] void set_alarm(Time time) {
        // The link and the buffer's retention each wait for a time, and ask for it by turns.
        if (time != alarm_ && time != earlier_alarm_) {
            earlier_alarm_ = std::exchange(alarm_, time);
            Event alarm = Event::of(EventKind::link_alarm, time, node_, port_);
            if (!busy_.empty()) alarm.packet = busy_.first()->packets.front();
            context_.kernel->wake(alarm);
        }
    }

    // In the order of use: a credit and a full buffer touch only the first cache line.
    std::unique_ptr<Queue[]> queues_;
    BusyList<Queue> busy_;
    Time free_at_ = 0;
    FlitRate rate_;
    /// The last packet's queue, which no longer counts it. `sending_flits_` does, until its tail.
    Queue* sending_ = nullptr;
    CommonPool own_pool_;
    CommonPool credit_pool_;
    std::uint16_t sending_flits_ = 0;
    std::uint16_t port_;
    std::uint8_t channels_;
    bool uses_pfc_;
    bool retains_;
    bool room_wanted_ = false;

    const PortContext& context_;
    std::unique_ptr<Arbiter> arbiter_;
    Time alarm_ = 0;
    Time earlier_alarm_ = 0;
    const Stalls* stalls_ = nullptr;
    NodeId node_;
    std::uint32_t control_packets_ : 29;
    bool lets_pass_ : 1;
    bool sends_ahead_ : 1;
    /// Whether there are any `lane_arbiters_`.
    bool shares_lanes_ : 1;
    Link link_;
    PortMeter meter_;

    std::unique_ptr<Retention> retention_;
    /// By lane, for those that a NIC's classes share.
    std::unique_ptr<std::unique_ptr<Arbiter>[]> lane_arbiters_;
    /// When the last PFC frame starts. Until then it can take more priorities.
    Time frame_start_ = -1;
    /// The control packets that have gone ahead of data since so many data packets had been sent.
    std::uint64_t streak_after_ = 0;
    int control_streak_ = 0;
    int patience_;
    int queue_count_;
    bool hands_over_;
};

}  // namespace lanner
