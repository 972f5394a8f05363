#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "host/application.h"
#include "host/bounded_backlog.h"
#include "host/completion_detector.h"
#include "host/memory_bus.h"
#include "host/nic_config.h"
#include "host/outbox.h"
#include "host/reassembly.h"
#include "host/send_queues.h"
#include "host/source.h"
#include "host/tally.h"
#include "port/credit.h"
#include "port/lane_map.h"
#include "port/output_port.h"

namespace lanner {

/// What a host knows of one job's traffic in one class. A packet's `account` is one of these.
struct JobAccount {
    int job;
    int level;
    bool finite;
    JobTally tally;
    /// Whether an application sends it. If so, the job's first account has its ranks' figures.
    bool is_program = false;
    /// What its packets have on top of the NIC's header.
    int header_bytes = 0;
    ProgramTally program{};
};

/// A host and its NIC: it queues messages per class, cuts them into packets, and drains what
/// arrives at link rate.
class Host final : public Node {
public:
    /// `config` and `context` must outlive it.
    Host(const NicConfig& config, const PortContext& context, NodeId node, HostId id,
         const PortPlan& plan, std::vector<JobAccount>& accounts,
         std::optional<SideBand> side_band);

    // Only before the run, and in the order of the accounts.
    void add_source(int account, std::unique_ptr<Source> source);
    void add_application(int first_account, int accounts, std::unique_ptr<Application> application);

    /// Queues a message, for an application that is running. `now` may lie in the past.
    void post(int account, HostId destination, std::int64_t bytes, const MessageHeader& header,
              Time now);
    /// The same for a message that goes ahead of its class's others, even of one that has begun.
    void post_urgent(int account, HostId destination, std::int64_t bytes,
                     const MessageHeader& header, Time now);

    const HostCosts& costs() const { return config_.costs; }
    std::size_t open_messages() const { return config_.open_messages; }
    MemoryBus& memory() { return memory_; }

    void step(Time now, Inbox inbox) override;
    bool receive_ahead(Packet& packet, int queue, Time arrival) override;
    void show_queues(QueueVisitor& visitor) const override;
    void finish(Time end, FinalStateVisitor& visitor) override;

    // In prefetch.cc.
    void add_to(Footprint& footprint) const override;
    void prepare(Inbox coming, int depth) const override;

private:
    struct Feed {
        Time next_time;
        int account;
        std::unique_ptr<Source> source;
    };

    /// A class's messages are opened in the order of their creation. Only the next packet exists,
    /// and waits in the port's queue for the class.
    struct alignas(cache_line) ClassQueue {
        template <class Visit>
        void for_each_open(Visit&& visit) const {
            if (by_destination) by_destination->for_each(visit);
            if (open.uncut_bytes > 0) visit(open);
            if (urgent) std::for_each(urgent->begin(), urgent->end(), visit);
        }
        bool has_urgent() const { return urgent && !urgent->empty(); }
        Time ready_at(std::size_t most_open) const {
            const bool is_full = by_destination && by_destination->size() == most_open;
            return std::max(held_until, std::min(resume_at, is_full ? never : due));
        }

        /// When the next packet is cut; `never` while the last one is in the port.
        Time cut_at = never;
        /// Its place among the host's queues, and its class.
        int number = 0;
        int level = 0;
        std::vector<Feed> feeds;
        /// When the next message is created, and when an open one can next yield a packet.
        Time due = never;
        Time resume_at = never;
        /// Until when congestion control holds it back.
        Time held_until = 0;
        /// The share of its message's gap that falls to the packet in the port's queue.
        Time packet_gap = 0;
        /// Null where one message is open at a time.
        std::unique_ptr<SendQueues> by_destination;
        /// Null until an urgent message is posted.
        std::unique_ptr<std::deque<OpenMessage>> urgent;
        OpenMessage open;
        /// One for each congestion scheme of the class.
        std::vector<std::unique_ptr<ReactionPoint>> reactions;
        /// Null where it has no bound.
        std::unique_ptr<BoundedBacklog> backlog;
    };

    struct AppSlot {
        int first_account;
        int end_account;
        std::unique_ptr<Application> application;
        Time alarm = never;
        bool has_ended = false;
    };

    ClassQueue& queue_of(int account);
    Time longest_rival_of(int level) const;
    /// Null if the host sends nothing in that class.
    ClassQueue* find_queue(int level) {
        return queue_numbers_[level] == 0 ? nullptr : &queues_[queue_numbers_[level] - 1];
    }
    /// Notes when the class can next yield a packet. It must follow every change to that.
    void schedule_cut(ClassQueue& queue) {
        queue.cut_at = port_.holds(queue.level) ? never : queue.ready_at(config_.open_messages);
        next_cut_ = std::min(next_cut_, queue.cut_at);
    }
    Time share_of_gap(const OpenMessage& open, std::int64_t payload, std::int64_t mtu) const;
    /// Makes an application's message, and tells the completion detector of it.
    Message posted(int account, HostId destination, std::int64_t bytes, const MessageHeader& header,
                   Time now);
    Application& application_of(int account);
    /// Sets an application's alarm, and notes its end.
    void follow(AppSlot& app, Time now);
    int header_bytes(int account) const {
        return config_.header_bytes + accounts_[account].header_bytes;
    }
    void count(const Counter& counter, int level, Time now) const {
        context_.recorder->count(counter, node_, 0, level, now);
    }

    // In host_sending.cc.
    void send(Time now);
    /// Starts the next few packets at their times, while nothing that may yet arrive could change
    /// them.
    void send_ahead(Time now);
    void transmit(Time now);
    void set_alarm(Time time);
    /// When the link can next take a packet that has yet to be cut.
    Time next_start() const { return std::max(next_cut_, port_.free_at()); }
    /// Gives each class whose time has come its next packet.
    void cut_packets(Time now);
    /// When congestion control lets the message's next packet go.
    Time opens_at(const ClassQueue& queue, const OpenMessage& open, Time now) const;
    /// Whether the next message can join the queues by destination. It may skip some before that.
    bool may_open(ClassQueue& queue, Time now);
    void serve_destinations(ClassQueue& queue, Time now);
    void serve_urgent(ClassQueue& queue, Time now);
    /// Opens the class's oldest message in `open`.
    void take_message(ClassQueue& queue, OpenMessage& open, Time now);
    /// Numbers the message that `open` has been given, and counts it as offered.
    void open_message(OpenMessage& open, int account, int level);
    /// Skips the synthetic messages, created up to `until`, that found the backlog full.
    void suppress_while_full(ClassQueue& queue, Time until, Time now);
    /// Counts the messages that the NIC had not begun when the run ended.
    void count_unsent(ClassQueue& queue, Time end);
    void cut_packet(ClassQueue& queue, OpenMessage& open, Time now);

    // In host_receiving.cc. Those with a result say whether there may now be something to send.
    bool receive(const Event& event, Time now);
    /// The packet leaves the input buffer as soon as it has come.
    void drain(const Packet& packet, int queue, Time now);
    void deliver(Packet& packet, Time now);
    bool react(const Packet& feedback, Time now);
    bool notify_source(const Packet& marked, Time now);

    /// Only for the classes that this host sends.
    std::vector<ClassQueue> queues_;
    /// The earliest `cut_at` among them.
    Time next_cut_ = never;
    /// By class, one more than its place in `queues_`; zero if it has none.
    std::array<std::uint8_t, max_lanes> queue_numbers_{};
    std::vector<AppSlot> apps_;
    const NicConfig& config_;
    std::vector<JobAccount>& accounts_;
    Kernel& kernel_;
    const PortContext& context_;
    NodeId node_;
    HostId id_;
    std::uint32_t next_message_ = 0;
    /// When it next tries to send. The event for that is the last wake-up, or the port's alarm.
    Time alarm_ = 0;
    Time last_wake_up_ = 0;
    /// Until when the gap after the last packet keeps the NIC from sending.
    Time gap_ends_ = 0;
    /// The latest time for which packets were cut before it had come.
    Time cut_ahead_to_ = 0;
    /// The arrival of the last packet that could not be received ahead; zero once it has come.
    Time awaited_arrival_ = 0;
    bool sends_ahead_;
    Mask sent_levels_;
    /// Null unless the run ends with its finite jobs.
    std::unique_ptr<ProgressReporter> reporter_;
    CreditReturn input_;
    OutputPort port_;
    Reassembly reassembly_;
    MemoryBus memory_;
    /// In the order of the congestion schemes; empty until a marked packet has come.
    std::vector<std::unique_ptr<NotificationPoint>> notification_points_;
};

}  // namespace lanner
