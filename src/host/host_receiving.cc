// What a host does with the packets that reach it.
#include "host/host.h"

namespace lanner {

inline void Host::drain(const Packet& packet, int queue, Time now) {
    input_.arrive(packet.flits, now, kernel_);
    input_.return_credit(queue, packet.flits, now, now, kernel_);
}

[[gnu::flatten]] bool Host::receive_ahead(Packet& packet, int queue, Time arrival) {
    const bool may_be_answered = !packet.is_data() || packet.is_marked || !apps_.empty();
    const bool would_overtake = awaited_arrival_ != 0;
    if (unlikely(may_be_answered || would_overtake || arrival >= kernel_.limit())) {
        awaited_arrival_ = arrival;
        return false;
    }
    drain(packet, queue, arrival);
    deliver(packet, arrival);
    kernel_.packets().give(&packet);
    return true;
}

bool Host::receive(const Event& event, Time now) {
    Packet& packet = *event.packet;
    if (now == awaited_arrival_) awaited_arrival_ = 0;
    drain(packet, event.queue, now);
    bool may_send = false;
    if (!packet.is_data()) {
        may_send = react(packet, now);
    } else if (packet.is_corrupt && config_.sends_nacks) {
        count(counters::refusals, packet.level, now);
        port_.enqueue(context_.control.level, context_.turn_into_nack(packet));
        return true;
    } else {
        may_send = has_bit(config_.acknowledged, packet.level);
        if (may_send) {
            count(counters::acknowledgements, packet.level, now);
            port_.enqueue(context_.control.level, context_.ack_for(packet));
        }
        if (unlikely(packet.is_marked)) may_send = notify_source(packet, now) || may_send;
        deliver(packet, now);
    }
    kernel_.packets().give(&packet);
    return may_send;
}

void Host::deliver(Packet& packet, Time now) {
    JobAccount& account = accounts_[packet.account];
    const Reassembly::State state = reassembly_.add(packet);
    const bool is_whole = state == Reassembly::State::whole;
    const std::uint32_t payload = packet.bytes - header_bytes(packet.account);
    if (packet.is_corrupt) {
        account.tally.drop(payload, now);
    } else {
        account.tally.deliver(packet, payload, is_whole, now);
    }
    const bool ends_message = state != Reassembly::State::partial;
    if (unlikely(account.tally.by_size != nullptr))
        account.tally.by_size->arrive(packet, payload, state, now, account.tally.warmup);
    if (reporter_ && account.finite) reporter_->packet_delivered(ends_message, now);
    if (!ends_message) return;
    if (!is_whole) ++account.tally.lost_messages;
    if (packet.header() == nullptr) return;
    if (is_whole) {
        application_of(packet.account).receive(*packet.header(), now);
    } else {
        application_of(packet.account).lost(*packet.header());
    }
    kernel_.headers().give(packet.header());
}

bool Host::react(const Packet& feedback, Time now) {
    const bool is_ack = feedback.kind == Packet::Kind::ack;
    const int level = is_ack ? feedback.ack.level : feedback.notification.level;
    ClassQueue* const queue = find_queue(level);
    if (queue == nullptr) return false;
    bool may_start_earlier = false;
    for (const auto& reaction : queue->reactions) {
        if (is_ack) {
            may_start_earlier = reaction->receive_ack(feedback, now) || may_start_earlier;
        } else {
            reaction->receive_notification(feedback, now);
        }
    }
    if (!may_start_earlier || !queue->by_destination) return false;
    if (queue->by_destination->size() == 0 && !queue->has_urgent()) return false;
    queue->resume_at = now;
    schedule_cut(*queue);
    return true;
}

bool Host::notify_source(const Packet& marked, Time now) {
    bool has_notified = false;
    for (std::size_t index = 0; index < config_.congestion.size(); ++index) {
        const CongestionConfig& scheme = *config_.congestion[index];
        if (index == notification_points_.size())
            notification_points_.push_back(scheme.at_receiver());
        NotificationPoint* const point = notification_points_[index].get();
        if (point == nullptr || !point->notifies(marked, now)) continue;
        count(counters::notices, marked.level, now);
        port_.enqueue(context_.control.level,
                      context_.notification_for(marked, NotificationHeader::Origin::nic, 1,
                                                scheme.notification_bytes));
        has_notified = true;
    }
    return has_notified;
}

}  // namespace lanner
