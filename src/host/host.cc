#include "host/host.h"

#include <algorithm>
#include <utility>

namespace lanner {

Host::Host(const NicConfig& config, const PortContext& context, NodeId node, HostId id,
           const PortPlan& plan, std::vector<JobAccount>& accounts,
           std::optional<SideBand> side_band)
    : config_(config),
      accounts_(accounts),
      kernel_(*context.kernel),
      context_(context),
      node_(node),
      id_(id),
      sends_ahead_(plan.sends_ahead),
      sent_levels_(plan.sent_levels),
      input_(plan, context.flit_bytes),
      port_(context, node, 0, plan) {
    if (side_band) reporter_ = std::make_unique<ProgressReporter>(kernel_, node, *side_band);
    kernel_.wake(Event::of(EventKind::wake_up, 0, node_));
}

Time Host::longest_rival_of(int level) const {
    int bytes = 0;
    for (Mask left = sent_levels_ & ~bit(level); left != 0; left &= left - 1)
        bytes = std::max(bytes, config_.largest_packets[lowest_bit(left)]);
    return bytes == 0 ? 0
                      : port_.wire_time(static_cast<int>(flits_for(bytes, context_.flit_bytes)));
}

Host::ClassQueue& Host::queue_of(int account) {
    const int level = accounts_[account].level;
    if (ClassQueue* const queue = find_queue(level)) return *queue;
    queues_.emplace_back().level = level;
    queues_.back().number = static_cast<int>(queues_.size() - 1);
    queue_numbers_[level] = static_cast<std::uint8_t>(queues_.size());
    if (has_bit(config_.queued_by_destination, level))
        queues_.back().by_destination = std::make_unique<SendQueues>();
    for (const CongestionConfig* const scheme : config_.congestion) {
        if (!has_bit(scheme->classes, level)) continue;
        const NicInfo nic{
            *context_.recorder,     node_, level, port_.link().bandwidth, context_.flit_bytes,
            longest_rival_of(level)};
        auto reaction = scheme->at_sender(nic);
        if (reaction == nullptr) continue;
        if (!scheme->limits_flows && reaction->earliest_start(id_, 1) != ReactionPoint::no_limit) {
            throw InputError("congestion.kind",
                             "the scheme has an earliest_start, so it must set limits_flows");
        }
        queues_.back().reactions.push_back(std::move(reaction));
    }
    if (config_.backlog_bytes > 0)
        queues_.back().backlog = std::make_unique<BoundedBacklog>(config_.backlog_bytes);
    return queues_.back();
}

void Host::add_source(int account, std::unique_ptr<Source> source) {
    ClassQueue& queue = queue_of(account);
    const Time next_time = source->next_time();
    queue.due = std::min(queue.due, next_time);
    schedule_cut(queue);
    queue.feeds.push_back({next_time, account, std::move(source)});
    if (reporter_ && accounts_[account].finite) reporter_->source_waits_until(next_time, 0);
}

void Host::add_application(int first_account, int accounts,
                           std::unique_ptr<Application> application) {
    for (int account = first_account; account < first_account + accounts; ++account) {
        accounts_[account].is_program = true;
        queue_of(account).feeds.push_back({never, account, std::make_unique<Outbox>()});
    }
    // What an application sends depends on what it receives.
    sends_ahead_ = false;
    apps_.push_back({first_account, first_account + accounts, std::move(application)});
}

void Host::post(int account, HostId destination, std::int64_t bytes, const MessageHeader& header,
                Time now) {
    ClassQueue& queue = queue_of(account);
    Feed& feed = *std::find_if(queue.feeds.begin(), queue.feeds.end(),
                               [&](const Feed& each) { return each.account == account; });
    static_cast<Outbox&>(*feed.source).push(posted(account, destination, bytes, header, now));
    feed.next_time = feed.source->next_time();
    queue.due = std::min(queue.due, now);
    schedule_cut(queue);
}

Message Host::posted(int account, HostId destination, std::int64_t bytes,
                     const MessageHeader& header, Time now) {
    if (reporter_ && accounts_[account].finite) reporter_->message_taken(now);
    MessageHeader* const carried = kernel_.headers().take();
    *carried = header;
    return {now, destination, bytes, carried};
}

void Host::step(Time now, Inbox inbox) {
    bool may_send = now == alarm_;
    for (const Event& event : inbox) {
        if (event.kind == EventKind::packet) {
            may_send = receive(event, now) || may_send;
        } else if (event.kind == EventKind::credit) {
            port_.receive_credit(event);
            may_send = may_send || port_.has_packets();
        } else if (event.kind == EventKind::pfc_frame) {
            port_.receive_pfc_frame(event);
            may_send = may_send || port_.has_packets();
        } else if (event.kind == EventKind::link_alarm) {
            may_send = true;
        } else if (unlikely(event.kind == EventKind::inspection)) {
            context_.inspector->inspect(node_, *this, now);
        }
    }
    for (AppSlot& app : apps_) {
        if (app.application->next_time() > now) continue;
        app.application->run(now);
        may_send = true;
    }
    if (may_send) send(now);
    for (AppSlot& app : apps_) follow(app, now);
    if (reporter_) reporter_->step(now);
}

void Host::follow(AppSlot& app, Time now) {
    const Time next = app.application->next_time();
    if (next != never && std::exchange(app.alarm, next) != next) {
        kernel_.wake(Event::of(EventKind::wake_up, next, node_));
        if (reporter_ && accounts_[app.first_account].finite)
            reporter_->source_waits_until(next, now);
    }
    if (app.has_ended || !app.application->done()) return;
    app.has_ended = true;
    Time& last = accounts_[app.first_account].tally.last_delivery;
    last = std::max(last, now);
    if (reporter_) reporter_->source_waits_until(never, now);
}

Application& Host::application_of(int account) {
    return *std::find_if(apps_.begin(), apps_.end(), [&](const AppSlot& each) {
                return account < each.end_account;
            })->application;
}

void Host::show_queues(QueueVisitor& visitor) const {
    port_.show_queues(visitor);
    for (const ClassQueue& queue : queues_) {
        Packet of_class{};
        of_class.level = static_cast<std::uint8_t>(queue.level);
        const Place place{node_, Place::Stage::output, 0, config_.lanes.lane(node_, 0, 0, of_class),
                          0};
        queue.for_each_open([&](const OpenMessage& open) { visitor.backlog(place, open.account); });
        for (const Feed& feed : queue.feeds) {
            if (feed.next_time != never) visitor.backlog(place, feed.account);
        }
    }
}

void Host::finish(Time end, FinalStateVisitor& visitor) {
    const auto add_age = [&](int account, Time created) {
        accounts_[account].tally.leave_undelivered(created, end);
    };
    reassembly_.for_each_out_of_order(add_age);
    for (ClassQueue& queue : queues_) {
        queue.for_each_open(
            [&](const OpenMessage& open) { add_age(open.account, open.message.created); });
        count_unsent(queue, end);
        for (const Feed& feed : queue.feeds) {
            if (feed.next_time != never) ++accounts_[feed.account].tally.open_sources;
        }
    }
    for (AppSlot& app : apps_) {
        app.application->finish(end);
        if (!app.has_ended) ++accounts_[app.first_account].tally.open_sources;
    }
    port_.finish(end, visitor);
}

}  // namespace lanner
