#include "host/host.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lanner {
namespace {

template <class Feeds>
auto& earliest(Feeds& feeds) {
    return *std::min_element(feeds.begin(), feeds.end(), [](const auto& one, const auto& other) {
        return one.next_time < other.next_time;
    });
}

}  // namespace

const ModelInfo& NicDesign::info() {
    static const ModelInfo info = {
        "nic",
        "Cuts messages into packets, queues them per class, and drains arrivals at link rate.",
        {{"mtu", Unit::size, "4KiB", "1B..1MiB", "The most payload in one packet.", true},
         {"header", Unit::size, "0B", "0B..1KiB",
          "Added to each packet on the wire; not counted as throughput."},
         {"input_buffer", Unit::size, "224KiB", "1B..1GiB",
          "For arriving packets, shared by all lanes."}}};
    return info;
}

NicDesign::NicDesign(const Params& params, std::size_t classes, LaneMap lane_map)
    : header_bytes(static_cast<int>(params.integer("header"))),
      input_buffer{params.key("input_buffer"), params.key(""), params.integer("input_buffer"),
                   true},
      lanes(std::move(lane_map)) {
    for (const double bytes : params.per_class("mtu", classes)) mtu.push_back(std::llround(bytes));
}

Host::Host(const NicDesign& design, const PortContext& context, NodeId node, HostId id,
           const PortPlan& plan, std::vector<JobAccount>& jobs, std::optional<SideBand> side_band)
    : port_(context, node, 0, plan),
      design_(design),
      jobs_(jobs),
      kernel_(*context.kernel),
      node_(node),
      id_(id),
      flit_bytes_(context.flit_bytes) {
    if (side_band) reporter_ = std::make_unique<ProgressReporter>(kernel_, node, *side_band);
    kernel_.wake(Event::of(EventKind::wake_up, 0, node_));
}

void Host::add_source(int job, std::unique_ptr<Source> source) {
    const int level = jobs_[job].level;
    auto queue = std::find_if(queues_.begin(), queues_.end(), [&](const ClassQueue& candidate) {
        return candidate.level == level;
    });
    if (queue == queues_.end()) queue = queues_.emplace(queue);
    const Time next_time = source->next_time();
    queue->level = level;
    queue->due = std::min(queue->due, next_time);
    queue->feeds.push_back({next_time, job, std::move(source)});
    if (reporter_ && jobs_[job].finite) reporter_->source_waits_until(next_time, 0);
}

void Host::step(Time now, Inbox inbox) {
    bool may_send = now == alarm_;
    for (const Event& event : inbox) {
        if (event.kind == EventKind::packet) {
            receive(event, now);
        } else if (event.kind == EventKind::credit) {
            port_.receive_credit(event);
            may_send = may_send || port_.has_packets();
        } else if (event.kind == EventKind::link_alarm) {
            may_send = true;
        }
    }
    if (may_send) {
        for (ClassQueue& queue : queues_) {
            if (queue.due <= now && !port_.holds(queue.level)) cut_packet(queue, now);
        }
        port_.transmit(now, [&](const Packet& packet) { ++jobs_[packet.job].tally.injected; });
        set_alarm(now);
    }
    if (reporter_) reporter_->step(now);
}

void Host::receive(const Event& event, Time now) {
    Packet* const packet = event.packet;
    JobAccount& job = jobs_[packet->job];
    const bool ends_message = reassembly_.completes_message(*packet);
    job.tally.deliver(*packet, packet->bytes - design_.header_bytes, ends_message, now);
    if (reporter_ && job.finite) reporter_->packet_delivered(ends_message, now);
    port_.return_credit(now, event.queue, packet->flits);
    kernel_.packets().give(packet);
}

void Host::take_message(ClassQueue& queue, Time now) {
    Feed& feed = earliest(queue.feeds);
    queue.message = feed.source->take();
    feed.next_time = feed.source->next_time();
    const std::int64_t bytes = queue.message.bytes;
    const std::int64_t mtu = design_.mtu[queue.level];
    queue.job = feed.job;
    queue.number = next_message_++;
    queue.packets = bytes <= mtu ? 1 : static_cast<std::uint32_t>((bytes + mtu - 1) / mtu);
    queue.uncut_bytes = bytes;

    JobAccount& job = jobs_[feed.job];
    job.tally.offer(queue.message.created, bytes);
    if (reporter_ && job.finite) {
        reporter_->message_taken(now);
        reporter_->source_waits_until(feed.next_time, now);
    }
}

void Host::cut_packet(ClassQueue& queue, Time now) {
    if (queue.uncut_bytes == 0) take_message(queue, now);
    const std::int64_t payload = std::min(queue.uncut_bytes, design_.mtu[queue.level]);
    queue.uncut_bytes -= payload;
    if (queue.uncut_bytes == 0) queue.due = earliest(queue.feeds).next_time;

    Packet* const packet = kernel_.packets().take();
    *packet = {};
    packet->created = queue.message.created;
    packet->source = id_;
    packet->destination = queue.message.destination;
    packet->message = queue.number;
    packet->message_packets = queue.packets;
    packet->bytes = static_cast<std::uint32_t>(payload + design_.header_bytes);
    packet->flits = static_cast<std::uint16_t>(flits_for(packet->bytes, flit_bytes_));
    packet->job = static_cast<std::uint16_t>(queue.job);
    packet->level = static_cast<std::uint8_t>(queue.level);
    packet->lane = design_.lanes.lane(node_, 0, 0, *packet);
    port_.enqueue(queue.level, packet);
}

void Host::set_alarm(Time now) {
    Time due = never;
    for (const ClassQueue& queue : queues_) {
        if (!port_.holds(queue.level)) due = std::min(due, queue.due);
    }
    due = std::max(due, port_.free_at());
    if (due != never && due > now && std::exchange(alarm_, due) != due) {
        kernel_.wake(Event::of(EventKind::wake_up, due, node_));
    }
}

void Host::finish(Time end, Survey& survey) {
    for (ClassQueue& queue : queues_) {
        for (Feed& feed : queue.feeds) {
            JobTally& tally = jobs_[feed.job].tally;
            while (feed.source->next_time() < end) {
                const Message backlog = feed.source->take();
                tally.offer(backlog.created, backlog.bytes);
            }
            if (feed.source->next_time() != never) ++tally.open_sources;
        }
    }
    port_.finish(end, survey);
}

}  // namespace lanner
