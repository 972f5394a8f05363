#include "host/host.h"

#include <algorithm>
#include <cmath>
#include <limits>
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
        joined({{{"mtu", Unit::size, "4KiB", "1B..1MiB", "The most payload in one packet.", true},
                 {"header", Unit::size, "0B", "0B..1KiB",
                  "Added to each packet on the wire; not counted as throughput."},
                 {"input_buffer", Unit::size, "224KiB", "1B..1GiB",
                  "For arriving packets, shared by all lanes."}},
                ReactionRules::parameters()})};
    return info;
}

NicDesign::NicDesign(const Params& params, std::size_t classes, LaneMap lane_map)
    : header_bytes(static_cast<int>(params.integer("header"))),
      input_buffer{params.key("input_buffer"), params.key(""), params.integer("input_buffer"),
                   true},
      lanes(std::move(lane_map)),
      reaction(params) {
    for (const double bytes : params.per_class("mtu", classes)) mtu.push_back(std::llround(bytes));
}

Host::Host(const NicDesign& design, const PortContext& context, NodeId node, HostId id,
           const PortPlan& plan, std::vector<JobAccount>& accounts,
           std::optional<SideBand> side_band)
    : port_(context, node, 0, plan),
      design_(design),
      accounts_(accounts),
      kernel_(*context.kernel),
      context_(context),
      node_(node),
      id_(id),
      flit_bytes_(context.flit_bytes) {
    if (side_band) reporter_ = std::make_unique<ProgressReporter>(kernel_, node, *side_band);
    kernel_.wake(Event::of(EventKind::wake_up, 0, node_));
}

Host::ClassQueue& Host::queue_of(int account) {
    const int level = accounts_[account].level;
    const auto queue = std::find_if(queues_.begin(), queues_.end(),
                                    [&](const ClassQueue& each) { return each.level == level; });
    if (queue != queues_.end()) return *queue;
    queues_.emplace_back().level = level;
    return queues_.back();
}

void Host::add_source(int account, std::unique_ptr<Source> source) {
    ClassQueue& queue = queue_of(account);
    const Time next_time = source->next_time();
    queue.due = std::min(queue.due, next_time);
    queue.feeds.push_back({next_time, account, std::move(source)});
    if (reporter_ && accounts_[account].finite) reporter_->source_waits_until(next_time, 0);
}

void Host::add_application(int first_account, int accounts,
                           std::unique_ptr<Application> application) {
    for (int account = first_account; account < first_account + accounts; ++account) {
        accounts_[account].is_program = true;
        queue_of(account).feeds.push_back({never, account, std::make_unique<Outbox>()});
    }
    tenants_.push_back({first_account, first_account + accounts, std::move(application)});
}

void Host::post(int account, HostId destination, std::int64_t bytes, const Envelope& envelope,
                Time now) {
    ClassQueue& queue = queue_of(account);
    Feed& feed = *std::find_if(queue.feeds.begin(), queue.feeds.end(),
                               [&](const Feed& each) { return each.account == account; });
    Envelope* const carried = kernel_.envelopes().take();
    *carried = envelope;
    static_cast<Outbox&>(*feed.source).push({now, destination, bytes, carried});
    feed.next_time = feed.source->next_time();
    queue.due = std::min(queue.due, now);
    if (reporter_) reporter_->message_taken(now);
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
    for (Tenant& tenant : tenants_) {
        if (tenant.application->next_time() > now) continue;
        tenant.application->run(now);
        may_send = true;
    }
    if (may_send) send(now);
    for (Tenant& tenant : tenants_) follow(tenant, now);
    if (reporter_) reporter_->step(now);
}

void Host::send(Time now) {
    for (ClassQueue& queue : queues_) {
        if (queue.ready_at() <= now && !port_.holds(queue.level)) cut_packet(queue, now);
    }
    port_.transmit(now, [&](const Packet& packet) {
        ++accounts_[packet.job].tally.injected;
        if (packet.envelope() != nullptr)
            application_of(packet.job).sent(*packet.envelope(), port_.free_at());
    });
    set_alarm(now);
}

void Host::follow(Tenant& tenant, Time now) {
    const Time next = tenant.application->next_time();
    if (next != never && std::exchange(tenant.alarm, next) != next) {
        kernel_.wake(Event::of(EventKind::wake_up, next, node_));
        if (reporter_) reporter_->source_waits_until(next, now);
    }
    if (tenant.has_ended || !tenant.application->done()) return;
    tenant.has_ended = true;
    Time& last = accounts_[tenant.first_account].tally.last_delivery;
    last = std::max(last, now);
    if (!reporter_) return;
    reporter_->packet_delivered(false, now);
    reporter_->source_waits_until(never, now);
}

Application& Host::application_of(int account) {
    return *std::find_if(tenants_.begin(), tenants_.end(), [&](const Tenant& each) {
                return account < each.end_account;
            })->application;
}

void Host::receive(const Event& event, Time now) {
    Packet& packet = *event.packet;
    if (packet.is_data()) {
        deliver(packet, now);
    } else {
        react(packet, now);
    }
    port_.return_credit(now, event.queue, packet.flits);
    kernel_.packets().give(&packet);
}

void Host::deliver(Packet& packet, Time now) {
    JobAccount& account = accounts_[packet.job];
    const bool ends_message = reassembly_.completes_message(packet);
    account.tally.deliver(packet, packet.bytes - design_.header_bytes, ends_message, now);
    if (reporter_ && account.finite) reporter_->packet_delivered(ends_message, now);
    if (ends_message && packet.envelope() != nullptr) {
        application_of(packet.job).receive(*packet.envelope(), now);
        kernel_.envelopes().give(packet.envelope());
    }
}

void Host::react(const Packet& notice, Time now) {
    for (ClassQueue& queue : queues_) {
        if (queue.level != notice.job) continue;
        if (!queue.limiter)
            queue.limiter =
                std::make_unique<ReactionPoint>(design_.reaction, port_.link().bandwidth);
        queue.limiter->cut(static_cast<int>(notice.message), now);
        context_.recorder->count(Counter::rate_cuts, node_, 0, queue.level, now);
    }
}

void Host::take_message(ClassQueue& queue, Time now) {
    Feed& feed = earliest(queue.feeds);
    queue.message = feed.source->take();
    feed.next_time = feed.source->next_time();
    const std::int64_t bytes = queue.message.bytes;
    const std::int64_t mtu = design_.mtu[queue.level];
    const std::int64_t packets = bytes <= mtu ? 1 : (bytes + mtu - 1) / mtu;
    if (packets > std::numeric_limits<std::uint32_t>::max())
        throw InputError("nic.mtu", "a ", bytes, "B message has too many packets; raise it");
    queue.account = feed.account;
    queue.number = next_message_++;
    queue.packets = static_cast<std::uint32_t>(packets);
    queue.uncut_bytes = bytes;

    JobAccount& account = accounts_[feed.account];
    account.tally.offer(queue.message.created, bytes);
    if (reporter_ && account.finite && !account.is_program) {
        reporter_->message_taken(now);
        reporter_->source_waits_until(feed.next_time, now);
    }
}

void Host::cut_packet(ClassQueue& queue, Time now) {
    if (queue.uncut_bytes == 0) take_message(queue, now);
    const std::int64_t payload = std::min(queue.uncut_bytes, design_.mtu[queue.level]);
    queue.uncut_bytes -= payload;

    Packet* const packet = kernel_.packets().take();
    *packet = {};
    if (queue.uncut_bytes == 0) {
        queue.due = earliest(queue.feeds).next_time;
        packet->cargo = queue.message.envelope;
    }
    packet->created = queue.message.created;
    packet->source = id_;
    packet->destination = queue.message.destination;
    packet->message = queue.number;
    packet->message_packets = queue.packets;
    packet->bytes = static_cast<std::uint32_t>(payload + design_.header_bytes);
    packet->flits = static_cast<std::uint16_t>(flits_for(packet->bytes, flit_bytes_));
    packet->job = static_cast<std::uint16_t>(queue.account);
    packet->level = static_cast<std::uint8_t>(queue.level);
    packet->lane = design_.lanes.lane(node_, 0, 0, *packet);
    if (queue.limiter) queue.held_until = queue.limiter->send(packet->bytes, now);
    port_.enqueue(queue.level, packet);
}

void Host::set_alarm(Time now) {
    Time due = never;
    for (const ClassQueue& queue : queues_) {
        if (!port_.holds(queue.level)) due = std::min(due, queue.ready_at());
    }
    due = std::max(due, port_.free_at());
    if (due != never && due > now && std::exchange(alarm_, due) != due) {
        kernel_.wake(Event::of(EventKind::wake_up, due, node_));
    }
}

void Host::finish(Time end, Survey& survey) {
    for (ClassQueue& queue : queues_) {
        for (Feed& feed : queue.feeds) {
            JobTally& tally = accounts_[feed.account].tally;
            while (feed.source->next_time() < end) {
                const Message backlog = feed.source->take();
                tally.offer(backlog.created, backlog.bytes);
            }
            if (feed.source->next_time() != never) ++tally.open_sources;
        }
    }
    for (Tenant& tenant : tenants_) {
        tenant.application->finish();
        if (!tenant.has_ended) ++accounts_[tenant.first_account].tally.open_sources;
    }
    port_.finish(end, survey);
}

}  // namespace lanner
