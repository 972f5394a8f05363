// A host's way from messages to packets on the link.
#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "host/host.h"

namespace lanner {
namespace {

/// More would save little, and take memory.
constexpr int most_packets_ahead = 8;

template <class Feeds>
auto& earliest(Feeds& feeds) {
    return *std::min_element(feeds.begin(), feeds.end(), [](const auto& one, const auto& other) {
        return one.next_time < other.next_time;
    });
}

}  // namespace

void Host::send(Time now) {
    if (unlikely(now < cut_ahead_to_)) return;
    if (next_cut_ <= now) cut_packets(now);
    if (unlikely(now < gap_ends_)) {
        set_alarm(gap_ends_);
        return;
    }
    if (unlikely(now == gap_ends_)) port_.end_gap(now);
    transmit(now);
    if (sends_ahead_ && !port_.has_packets()) send_ahead(now);
    const bool holds_packets_cut_ahead = cut_ahead_to_ > now && port_.has_packets();
    const Time due = holds_packets_cut_ahead ? cut_ahead_to_ : next_start();
    if (due != never && due > now) set_alarm(due);
}

[[gnu::always_inline]] inline void Host::set_alarm(Time time) {
    alarm_ = time;
    if (!port_.has_alarm_at(time) && std::exchange(last_wake_up_, time) != time)
        kernel_.wake(Event::of(EventKind::wake_up, time, node_));
}

inline void Host::send_ahead(Time now) {
    const Time limit = std::min(kernel_.limit(), now + kernel_.horizon());
    for (int left = most_packets_ahead; left > 0 && next_start() < limit; --left) {
        cut_ahead_to_ = next_start();
        cut_packets(cut_ahead_to_);
        // Credit that is still to come could let a packet go, or change the arbiter's pick.
        if (!port_.has_one_cleared_queue()) return;
        transmit(cut_ahead_to_);
    }
}

[[gnu::always_inline]] inline void Host::transmit(Time now) {
    port_.transmit(now, [&](Packet& packet) {
        if (!packet.is_data()) return;
        ClassQueue& queue = *find_queue(packet.level);
        schedule_cut(queue);
        if (unlikely(config_.costs.paces_nic)) gap_ends_ = now + queue.packet_gap;
        packet.inject_at(now);
        ++accounts_[packet.account].tally.injected;
        if (packet.header() != nullptr)
            application_of(packet.account).sent(*packet.header(), port_.free_at());
    });
}

inline void Host::cut_packets(Time now) {
    Mask due = 0;
    Time later = never;
    for (const ClassQueue& queue : queues_) {
        due |= Mask{queue.cut_at <= now} << queue.number;
        later = std::min(later, queue.cut_at <= now ? never : queue.cut_at);
    }
    next_cut_ = later;
    for (; due != 0; due &= due - 1) {
        ClassQueue& queue = queues_[lowest_bit(due)];
        if (unlikely(queue.has_urgent())) {
            serve_urgent(queue, now);
        } else if (queue.by_destination) {
            serve_destinations(queue, now);
        } else {
            if (queue.open.uncut_bytes == 0) {
                take_message(queue, queue.open, now);
                if (unlikely(queue.backlog != nullptr)) {
                    queue.backlog->begin(queue.open.message.bytes, now);
                    suppress_while_full(queue, never, now);
                }
            }
            cut_packet(queue, queue.open, now);
            queue.resume_at = queue.open.uncut_bytes > 0 ? now : never;
        }
        schedule_cut(queue);
    }
}

inline Time Host::opens_at(const ClassQueue& queue, const OpenMessage& open, Time now) const {
    Time earliest = now;
    if (queue.reactions.empty()) return earliest;
    const std::int64_t bytes =
        std::min(open.uncut_bytes, config_.mtu[queue.level]) + header_bytes(open.account);
    const auto flits = static_cast<int>(flits_for(bytes, context_.flit_bytes));
    for (const auto& reaction : queue.reactions)
        earliest = std::max(earliest, reaction->earliest_start(open.message.destination, flits));
    return earliest;
}

bool Host::may_open(ClassQueue& queue, Time now) {
    if (queue.by_destination->size() == config_.open_messages) return false;
    if (!queue.backlog) return queue.due <= now;
    // Nobody knows yet which of the open messages will have begun by now, or by a later time.
    suppress_while_full(queue, now - 1, now);
    return queue.due <= now && (accounts_[earliest(queue.feeds).account].is_program ||
                                !queue.backlog->was_full_at(queue.due));
}

void Host::serve_destinations(ClassQueue& queue, Time now) {
    bool has_cut = false;
    do {
        while (may_open(queue, now)) {
            OpenMessage open;
            take_message(queue, open, now);
            queue.by_destination->add(open);
        }
        queue.resume_at = queue.by_destination->serve(
            now, [&](const OpenMessage& open) { return opens_at(queue, open, now); },
            [&](OpenMessage& open) {
                if (queue.backlog && open.uncut_bytes == open.message.bytes)
                    queue.backlog->begin(open.uncut_bytes, now);
                cut_packet(queue, open, now);
                has_cut = true;
            });
        if (queue.backlog) suppress_while_full(queue, now, now);
    } while (!has_cut && may_open(queue, now));
}

inline void Host::open_message(OpenMessage& open, int account, int level) {
    const std::int64_t bytes = open.message.bytes;
    const std::int64_t mtu = config_.mtu[level];
    const std::int64_t packets = bytes <= mtu ? 1 : divide_up(bytes, mtu);
    if (packets > std::numeric_limits<std::uint32_t>::max())
        throw InputError("nic.mtu", "a ", bytes, "B message has too many packets; raise it");
    accounts_[account].tally.offer(open.message.created, bytes);
    open.uncut_bytes = bytes;
    open.account = account;
    open.number = next_message_++;
    open.packets = static_cast<std::uint32_t>(packets);
}

void Host::post_urgent(int account, HostId destination, std::int64_t bytes,
                       const MessageHeader& header, Time now) {
    ClassQueue& queue = queue_of(account);
    if (!queue.urgent) queue.urgent = std::make_unique<std::deque<OpenMessage>>();
    queue.urgent->push_back({posted(account, destination, bytes, header, now)});
    open_message(queue.urgent->back(), account, queue.level);
    queue.resume_at = std::min(queue.resume_at, now);
    schedule_cut(queue);
}

void Host::serve_urgent(ClassQueue& queue, Time now) {
    std::deque<OpenMessage>& urgent = *queue.urgent;
    Time earliest = never;
    for (auto open = urgent.begin(); open != urgent.end(); ++open) {
        earliest = std::min(earliest, queue.by_destination ? opens_at(queue, *open, now) : now);
        if (earliest > now) continue;
        cut_packet(queue, *open, now);
        if (open->uncut_bytes == 0) urgent.erase(open);
        const bool has_more = !urgent.empty() || queue.open.uncut_bytes > 0 ||
                              (queue.by_destination && queue.by_destination->size() > 0);
        queue.resume_at = has_more ? now : never;
        return;
    }
    // Congestion control holds them all, but perhaps not every destination.
    serve_destinations(queue, now);
    queue.resume_at = std::min(queue.resume_at, earliest);
}

void Host::take_message(ClassQueue& queue, OpenMessage& open, Time now) {
    Feed& feed = earliest(queue.feeds);
    // In place: copying what has just been written would stall the processor.
    new (&open.message) Message(feed.source->take());
    feed.next_time = feed.source->next_time();
    queue.due = earliest(queue.feeds).next_time;
    const JobAccount& account = accounts_[feed.account];
    open_message(open, feed.account, queue.level);
    if (reporter_ && account.finite && !account.is_program) {
        reporter_->message_taken(now);
        reporter_->source_waits_until(feed.next_time, now);
    }
    if (unlikely(queue.backlog != nullptr)) queue.backlog->admit(open.message.bytes);
}

void Host::suppress_while_full(ClassQueue& queue, Time until, Time now) {
    for (; queue.due <= until && queue.backlog->was_full_at(queue.due);
         queue.due = earliest(queue.feeds).next_time) {
        Feed& feed = earliest(queue.feeds);
        JobAccount& account = accounts_[feed.account];
        if (account.is_program) return;
        const Message skipped = feed.source->take();
        feed.next_time = feed.source->next_time();
        account.tally.suppress(skipped.created, skipped.bytes, feed.next_time == never);
        if (reporter_ && account.finite) reporter_->source_waits_until(feed.next_time, now);
    }
}

void Host::count_unsent(ClassQueue& queue, Time end) {
    for (; queue.due < end; queue.due = earliest(queue.feeds).next_time) {
        Feed& feed = earliest(queue.feeds);
        const Message unsent = feed.source->take();
        feed.next_time = feed.source->next_time();
        JobAccount& account = accounts_[feed.account];
        if (queue.backlog) {
            if (!account.is_program && queue.backlog->was_full_at(unsent.created)) {
                account.tally.suppress(unsent.created, unsent.bytes, feed.next_time == never);
                continue;
            }
            queue.backlog->admit(unsent.bytes);
        }
        account.tally.offer_too_late(unsent.created, unsent.bytes, end);
    }
}

// By flits: with equal shares, a short last packet would wait for a full one and then for its own.
Time Host::share_of_gap(const OpenMessage& open, std::int64_t payload, std::int64_t mtu) const {
    const auto flits = [&](std::int64_t bytes) {
        return flits_for(bytes + header_bytes(open.account), context_.flit_bytes);
    };
    const std::int64_t full = open.packets - 1;
    const std::int64_t in_all = full * flits(mtu) + flits(open.message.bytes - full * mtu);
    const Time gap = config_.costs.gap_of(open.message.bytes, !accounts_[open.account].is_program);
    return static_cast<Time>(static_cast<uint128>(gap) * flits(payload) / in_all);
}

void Host::cut_packet(ClassQueue& queue, OpenMessage& open, Time now) {
    const std::int64_t payload = std::min(open.uncut_bytes, config_.mtu[queue.level]);
    open.uncut_bytes -= payload;
    if (unlikely(config_.costs.paces_nic))
        queue.packet_gap = share_of_gap(open, payload, config_.mtu[queue.level]);

    const auto bytes = static_cast<std::uint32_t>(payload + header_bytes(open.account));
    const bool is_last = open.uncut_bytes == 0;
    MessageHeader* const header = is_last ? open.message.header : nullptr;

    Packet* const packet = kernel_.packets().make();
    // These three share a word. Set together, they need no load of what was just stored.
    packet->bytes = bytes;
    packet->is_last = is_last;
    packet->attach(header);
    packet->created = open.message.created;
    packet->source = id_;
    packet->destination = open.message.destination;
    packet->data.message = open.number;
    packet->data.packets = open.packets;
    packet->flits = static_cast<std::uint16_t>(flits_for(bytes, context_.flit_bytes));
    packet->account = static_cast<std::uint16_t>(open.account);
    packet->level = static_cast<std::uint8_t>(queue.level);
    packet->lane = config_.lanes.lane(node_, 0, 0, *packet);
    for (const auto& reaction : queue.reactions)
        queue.held_until = std::max(queue.held_until, reaction->send(*packet, now));
    port_.enqueue(queue.level, packet);
}

}  // namespace lanner
