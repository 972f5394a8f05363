#include "workload/video/station.h"

#include <algorithm>

namespace lanner {

Station::Station(const Video& job, std::uint32_t position, const HostContext& context)
    : job_(job),
      host_(context.host),
      accounts_(context.accounts),
      account_(context.first_account),
      position_(position),
      most_unsent_(std::max(least_posted_ahead, static_cast<int>(context.host.open_messages()))) {
    for (std::uint32_t slot = 0; slot < job.streams_of[position]; ++slot) {
        StreamHeader label;
        label.stream = position * job.slots_per_host + slot;
        label.target = job.streams[label.stream].target;
        label.source_vc = slot;
        outgoing_.push_back({label, Random(job.seed, label.stream, Purpose::arrivals)});
    }
}

Time Station::next_time() const {
    if (!has_begun_ || !signals_.empty()) return signalled_at_;
    return schedule_.empty() || unsent_ >= most_unsent_
               ? never
               : std::max(last_sent_, schedule_.top().first);
}

void Station::run(Time now) {
    for (std::uint32_t slot = 0; !has_begun_ && slot < outgoing_.size(); ++slot) {
        const bool has_vc = job_.circuits == 0 || slot < static_cast<std::uint32_t>(job_.circuits);
        const Video::Stream& drawn = job_.streams[outgoing_[slot].label.stream];
        if (!drawn.is_admitted || !has_vc) {
            ++account().program.connections.refused;
        } else if (job_.circuits > 0) {
            probe(slot, now);
        } else {
            ++account().program.connections.attempted;
            const auto any_vc = static_cast<std::uint32_t>(outgoing_[slot].random.word());
            outgoing_[slot].label.target_vc = drawn.vc ? *drawn.vc : any_vc;
            start(slot, now);
        }
    }
    has_begun_ = true;
    for (const StreamHeader& word : std::exchange(signals_, {})) answer(word, now);
    while (!schedule_.empty() && schedule_.top().first <= now && unsent_ < most_unsent_) {
        const auto [due, slot] = schedule_.top();
        const StreamHeader label = outgoing_[slot].label;
        const Time vtick = outgoing_[slot].vtick;
        ++unsent_;
        host_.post(account_, job_.hosts[label.target], advance(slot),
                   MessageHeader::of(label, vtick), due);
    }
}

void Station::probe(std::uint32_t slot, Time now) {
    Outgoing& stream = outgoing_[slot];
    if (stream.attempts++ > 0) stream.label.target = job_.draw_target(position_, stream.random);
    stream.label.kind = StreamHeader::Kind::probe;
    stream.label.target_vc = stream.random.below(job_.circuits);
    ++account().program.connections.attempted;
    host_.post(account_, job_.hosts[stream.label.target], job_.flit_bytes,
               MessageHeader::of(stream.label), now);
}

void Station::answer(StreamHeader word, Time now) {
    if (word.kind == StreamHeader::Kind::probe) {
        const bool has_room = accepted_ < job_.most_circuits_to[position_];
        accepted_ += has_room ? 1 : 0;
        word.kind = has_room ? StreamHeader::Kind::acceptance : StreamHeader::Kind::rejection;
        host_.post(account_, job_.hosts[word.stream / job_.slots_per_host], job_.flit_bytes,
                   MessageHeader::of(word), now);
    } else if (word.kind == StreamHeader::Kind::acceptance) {
        start(word.source_vc, now);
    } else {
        ++account().program.connections.dropped;
        Outgoing& stream = outgoing_[word.source_vc];
        stream.label.was_blocked = word.was_blocked;
        if (stream.attempts < job_.most_attempts) {
            probe(word.source_vc, now);
        } else {
            ++account().program.connections.abandoned;
        }
    }
}

void Station::start(std::uint32_t slot, Time now) {
    Outgoing& stream = outgoing_[slot];
    ProgramTally::Connections& counts = account().program.connections;
    ++counts.established;
    counts.diverted += stream.label.was_blocked ? 1 : 0;
    counts.last_established = std::max(counts.last_established, now);
    stream.label.kind = StreamHeader::Kind::video;
    stream.frame_start =
        now + static_cast<Time>(stream.random.unit() * static_cast<double>(job_.frame_interval));
    begin_frame(stream);
    schedule(slot);
}

// A message leaves at the end of its part of the interval, so every frame ends on time.
void Station::schedule(std::uint32_t slot) {
    const Outgoing& stream = outgoing_[slot];
    const std::int64_t later = stream.label.messages_in_frame - 1 - stream.next_message;
    schedule_.emplace(stream.frame_start + job_.frame_interval -
                          job_.frame_interval / stream.label.messages_in_frame * later,
                      slot);
}

void Station::begin_frame(Outgoing& stream) const {
    stream.uncut_bytes = job_.frame_at(stream.random.normal());
    stream.next_message = 0;
    StreamHeader& label = stream.label;
    ++label.frame;
    label.messages_in_frame = divide_up(stream.uncut_bytes, job_.message_payload);
    stream.vtick = std::max<Time>(1, job_.frame_interval / job_.flits_of_frame(stream.uncut_bytes));
}

std::int64_t Station::advance(std::uint32_t slot) {
    Outgoing& stream = outgoing_[slot];
    const std::int64_t bytes = std::min(stream.uncut_bytes, job_.message_payload);
    stream.uncut_bytes -= bytes;
    ++stream.next_message;
    if (stream.uncut_bytes == 0) {
        stream.frame_start += job_.frame_interval;
        begin_frame(stream);
    }
    schedule_.pop();
    schedule(slot);
    return bytes;
}

void Station::sent(const MessageHeader& header, Time time) {
    if (header.body<StreamHeader>().kind != StreamHeader::Kind::video) return;
    if (unsent_-- == most_unsent_) last_sent_ = time;
}

void Station::receive(const MessageHeader& arrived, Time now) {
    const auto& header = arrived.body<StreamHeader>();
    if (header.kind == StreamHeader::Kind::video) {
        watch(header, now);
        return;
    }
    // Probes and answers can arrive at the same instant; sorting by stream fixes their order.
    const auto by_stream = [](const StreamHeader& one, const StreamHeader& other) {
        return one.stream < other.stream;
    };
    signals_.insert(std::upper_bound(signals_.begin(), signals_.end(), header, by_stream), header);
    signalled_at_ = now;
}

bool Station::completes_frame(Incoming& stream, const StreamHeader& message, bool is_lost) {
    auto frame = std::find_if(stream.partial.begin(), stream.partial.end(),
                              [&](const Frame& each) { return each.number == message.frame; });
    if (frame == stream.partial.end()) frame = stream.partial.insert(frame, {message.frame});
    frame->is_damaged |= is_lost;
    if (++frame->messages < message.messages_in_frame) return false;
    const bool is_whole = !frame->is_damaged;
    stream.partial.erase(frame);
    return is_whole;
}

void Station::lost(const MessageHeader& dropped) {
    const auto& message = dropped.body<StreamHeader>();
    completes_frame(incoming_[message.stream], message, true);
}

void Station::watch(const StreamHeader& message, Time now) {
    Incoming& stream = incoming_[message.stream];
    if (!completes_frame(stream, message, false)) return;
    const Time last = std::exchange(stream.last_frame, now);
    if (last == never || now < account().tally.warmup) return;
    const auto interval = static_cast<std::uint64_t>(now - last);
    ++stream.tally.intervals;
    stream.tally.sum += interval;
    stream.tally.sum_of_squares += uint128{interval} * interval;
}

void Station::finish(Time end) {
    while (!schedule_.empty() && schedule_.top().first < end) {
        const auto [due, slot] = schedule_.top();
        account().tally.offer_too_late(due, advance(slot), end);
    }
    for (auto& [number, stream] : incoming_) {
        stream.tally.stream = number;
        stream.tally.source = job_.hosts[number / job_.slots_per_host];
        stream.tally.destination = job_.hosts[position_];
        account().program.streams.push_back(stream.tally);
    }
}

}  // namespace lanner
