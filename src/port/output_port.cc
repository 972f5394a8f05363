#include "port/output_port.h"

#include "arbiter/stalls.h"

namespace lanner {

OutputPort::OutputPort(const PortContext& context, NodeId node, int port, const PortPlan& plan)
    : own_pool_(plan.own.pool),
      credit_pool_(plan.downstream.pool),
      port_(static_cast<std::uint16_t>(port)),
      channels_(static_cast<std::uint8_t>(plan.link.channels)),
      uses_pfc_(plan.link.uses_pfc),
      retains_(plan.retention > 0),
      context_(context),
      node_(node),
      control_packets_(0),
      lets_pass_(false),
      sends_ahead_(false),
      shares_lanes_(false),
      link_(plan.link),
      patience_(plan.patience),
      queue_count_(
          static_cast<int>(std::max(plan.own.shares.size(), plan.downstream.shares.size()))),
      hands_over_(plan.hands_over) {
    if (!link_.connected()) return;
    constexpr double at_once = 1e18;
    rate_ = FlitRate(context.flit_bytes, hands_over_ ? at_once : link_.bandwidth);
    queues_ = std::make_unique<Queue[]>(queue_count_);
    sending_ = queues_.get();
    for (std::size_t index = 0; index < static_cast<std::size_t>(queue_count_); ++index) {
        Queue& queue = queues_[index];
        // Distinct from the start, so that the least recent queue is always unique.
        queue.last_served = static_cast<Time>(index) - queue_count_;
        if (index < plan.own.shares.size()) queue.own = plan.own.shares[index];
        if (index < plan.downstream.shares.size())
            queue.credits.share = plan.downstream.shares[index];
    }
    if (retains_) retention_ = std::make_unique<Retention>(plan.retention);
    if (context.arbiter_config == nullptr) return;
    arbiter_ = context.arbiter_config->make();
    stalls_ = arbiter_->stalls();
    shares_lanes_ = plan.shared_lanes != 0 && arbiter_->forgets_blocked();
    if (!shares_lanes_) return;
    lane_arbiters_ = std::make_unique<std::unique_ptr<Arbiter>[]>(max_lanes);
    for (Mask left = plan.shared_lanes; left != 0; left &= left - 1)
        lane_arbiters_[lowest_bit(left)] = context.arbiter_config->make();
}

void OutputPort::allow_passing(const PortPlan& plan, FlitRate inflow, int largest_packet) {
    if (!plan.lets_pass || arbiter_ != nullptr || uses_pfc_ || retains_) return;
    for (int queue = 0; queue < queue_count_; ++queue) {
        // The packet on the link, the one that has passed, one in the crossbar and one that asks.
        const int spare =
            std::min(room_of(queue), max_packet_flits) / std::max(1, largest_packet) - 4;
        const bool is_roomy = spare * (inflow.time(largest_packet) - 1) > wire_time(largest_packet);
        if (room_of(queue) > 0 && !is_roomy) return;
    }
    lets_pass_ = true;
    sends_ahead_ = plan.sends_ahead && queue_count_ == 1;
}

OutputPort::Queue* OutputPort::choose(Time now) {
    Queue* const control = control_packets_ > 0 ? least_recent(now, false) : nullptr;
    if (control != nullptr && !data_is_due()) return control;
    Queue* const data = choose_data(now);
    return data != nullptr ? data : control;
}

// The acknowledgements of one-flit packets can fill a link. The longer their queue, the rarer
// data's turns, so that the queue hardly grows.
bool OutputPort::data_is_due() {
    if (busy_.first()->next_busy == nullptr) return false;
    if (std::exchange(streak_after_, meter_.data_packets()) != meter_.data_packets())
        control_streak_ = 0;
    if (++control_streak_ <= patience_ + static_cast<int>(control_packets_)) return false;
    control_streak_ = 0;
    return true;
}

OutputPort::Queue* OutputPort::least_recent(Time now, bool of_data) {
    Queue* best = nullptr;
    for (Queue* queue = busy_.first(); queue != nullptr; queue = queue->next_busy) {
        const Packet& head = *queue->packets.front();
        if (head.is_data() != of_data || !may_start(head, now)) continue;
        if (best == nullptr || queue->last_served < best->last_served) best = queue;
    }
    return best;
}

OutputPort::Queue* OutputPort::arbitrate(Time now) {
    Contest<Queue*> contest;
    contest.begin(now, now > free_at_);
    const bool by_lane = context_.arbiter_config->by() == ArbiterConfig::By::lane;
    if (unlikely(shares_lanes_)) {
        // Once the guard knows a lane's longest packet, its classes have credit all or none.
        for (Queue* queue = busy_.first(); queue != nullptr; queue = queue->next_busy)
            may_start(*queue->packets.front(), now);
    }
    for (Queue* queue = busy_.first(); queue != nullptr; queue = queue->next_busy) {
        const Packet& head = *queue->packets.front();
        if (!head.is_data() || !may_start(head, now)) continue;
        contest.enter(by_lane ? head.lane : head.level, queue, queue->last_served, [&] {
            const Time time = wire_time(head.flits);
            // In a NIC, a packet has waited since its message was created.
            return Contenders::Head::of_packet(head.bytes, head.flits, time, head.level,
                                               std::max(head.created, head.tail - time),
                                               head.vtick());
        });
    }
    if (contest.entered() == 0) return nullptr;
    const int winner = contest.decide(*arbiter_);
    if (stalls_ != nullptr) {
        stalls_->report(winner, [&](const Counter& counter, int level) {
            context_.recorder->count(counter, node_, port_, level, now);
        });
    }
    return contest.queue_of(unlikely(shares_lanes_) ? share_lane(winner, contest) : winner);
}

// The link's arbiter forgets deficits and turns whenever a lane waits for credit, so one of the
// lane's classes could take all of it. The lane's own arbiter sees no wait, and keeps the shares.
int OutputPort::share_lane(int winner, Contest<Queue*>& contest) {
    const Packet& head = *contest.queue_of(winner)->packets.front();
    Arbiter* const of_lane = lane_arbiters_[head.lane].get();
    if (of_lane == nullptr || !queues_[queue_on_link(head)].credits.guard.is_set()) return winner;
    Mask in_lane = 0;
    for (Mask left = contest.entered(); left != 0; left &= left - 1) {
        if (contest.queue_of(lowest_bit(left))->packets.front()->lane == head.lane)
            in_lane |= bit(lowest_bit(left));
    }
    contest.narrow_to(in_lane);
    return contest.decide(*of_lane);
}

bool OutputPort::admits_beyond_reserve(Queue& queue, int flits, Time now) {
    if (retains_ && !own_pool_.fits(queue.own, flits)) release_retained(now);
    own_pool_.take(sending_->own, sending_flits_);
    const bool fits = own_pool_.fits(queue.own, flits);
    own_pool_.give(sending_->own, sending_flits_);
    if (!fits) refuse(static_cast<int>(&queue - queues_.get()), flits, now);
    return fits;
}

void OutputPort::refuse(int queue, int flits, Time now) {
    queues_[queue].guard.refused(flits);
    room_wanted_ = true;
    if (retains_ && !retention_->empty()) {
        set_alarm(retention_->front().until);
    } else if (free_at_ > now) {
        set_alarm(free_at_);
    }
}

void OutputPort::retain(const Queue& queue, int flits, Time now) {
    if (retention_->is_full()) release_retained(now);
    retention_->push({std::max(free_at_, now + retention_->time()),
                      static_cast<int>(&queue - queues_.get()), flits});
}

void OutputPort::release_retained(Time now) {
    for (Retention& kept = *retention_; !kept.empty() && kept.front().until <= now; kept.pop())
        own_pool_.give(queues_[kept.front().queue].own, kept.front().flits);
}

const Packet* OutputPort::oldest_of(Mask classes) const {
    std::array<int, max_lanes> held{};
    for (const Queue* queue = busy_.first(); queue != nullptr; queue = queue->next_busy) {
        const int level = queue->packets.front()->level;
        if (has_bit(classes, level))
            held[level] += queue->own.used + (queue == sending_ ? sending_flits_ : 0);
    }
    const auto fullest = std::max_element(held.begin(), held.end()) - held.begin();
    if (held[fullest] == 0) return nullptr;
    const Queue* oldest = nullptr;
    for (const Queue* queue = busy_.first(); queue != nullptr; queue = queue->next_busy) {
        if (queue->packets.front()->level != fullest) continue;
        if (oldest == nullptr || queue->last_served < oldest->last_served) oldest = queue;
    }
    return oldest == nullptr ? nullptr : oldest->packets.front();
}

Time OutputPort::send_pfc_frame(int queue, bool pauses, Time now) {
    if (frame_start_ < now) {
        release_sent(now);
        frame_start_ = std::max(now, free_at_);
        free_at_ = frame_start_ +
                   wire_time(static_cast<int>(flits_for(pfc_frame_bytes, context_.flit_bytes)));
        meter_.add_busy(PortMeter::measured(frame_start_, free_at_, context_.warmup));
    }
    if (pauses && now >= context_.warmup) meter_.add_pause();
    context_.kernel->send(link_.signal(EventKind::pfc_frame, free_at_, queue, 0));
    return free_at_ + link_.latency;
}

void OutputPort::finish(Time end, FinalStateVisitor& visitor) {
    if (link_.connected() && !hands_over_)
        visitor.port(node_, port_, meter_.close(end, free_at_, context_.warmup));
}

void OutputPort::show_queues(QueueVisitor& visitor) const {
    for (const Queue* queue = busy_.first(); queue != nullptr; queue = queue->next_busy) {
        const Packet& head = *queue->packets.front();
        std::optional<Wait> wait;
        if (!is_cleared(head)) {
            wait = {{link_.peer, Place::Stage::input, link_.peer_port, head.lane, head.channel},
                    queues_[queue_on_link(head)].credits.share.used};
            if (link_.uses_pfc) wait->unreturned.reset();
        }
        visitor.queue({{node_, Place::Stage::output, port_, head.lane, head.channel},
                       queue->packets,
                       wait,
                       true,
                       queue->last_served});
    }
}

}  // namespace lanner
