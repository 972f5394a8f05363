#include "workload/mpi/mpi_job.h"

#include <algorithm>
#include <deque>
#include <list>
#include <queue>
#include <utility>

namespace lanner {
namespace {

constexpr int not_set = -1;

/// One host's ranks, and what is due to them.
class HostedRanks final : public Application, RankContext {
public:
    HostedRanks(const MpiJob& job, std::uint32_t position, const HostContext& context)
        : job_(job),
          host_(context.host),
          accounts_(context.accounts),
          first_account_(context.first_account),
          first_rank_(position * job.ranks_per_host) {
        const std::uint32_t end = std::min(job.workload->ranks(), first_rank_ + job.ranks_per_host);
        for (std::uint32_t id = first_rank_; id < end; ++id) {
            ranks_.emplace_back(id, job.workload->program(id), job.rules,
                                static_cast<RankContext&>(*this), tally(),
                                Cpu(host_.costs(), host_.memory()));
            schedule(job.start, Action::start, id, {});
        }
        running_ = ranks_.size();
        waiting_copies_.resize(ranks_.size());
        tally().warmup = accounts_[first_account_].tally.warmup;
        tally().under_way.resize(job.workload->ranks());
    }

    void receive(const MessageHeader& header, Time now) override {
        const auto& envelope = header.body<Envelope>();
        const HostCosts& costs = host_.costs();
        Time delay = costs.delay_of(envelope.has_payload() ? envelope.bytes : job_.control_bytes);
        // A short synchronous send has a request too, but no memory to register.
        if (envelope.kind == Envelope::Kind::request_to_send &&
            envelope.bytes > job_.rules.eager_limit)
            delay += costs.rendezvous;
        schedule(now + delay, Action::arrive, envelope.to, envelope);
    }

    void lost(const MessageHeader& header) override {
        --tally().under_way[header.body<Envelope>().from];
    }

    void sent(const MessageHeader& header, Time time) override {
        const auto& envelope = header.body<Envelope>();
        if (envelope.has_payload() && envelope.send_slot != Envelope::no_slot &&
            envelope.receive_slot != Envelope::no_slot)
            complete_at(time, envelope.from, envelope.send_slot);
    }

    Time next_time() const override { return schedule_.empty() ? never : schedule_.top().time; }

    void run(Time now) override {
        while (next_time() <= now) {
            const Item item = schedule_.top();
            schedule_.pop();
            if (item.action == Action::dispatch) {
                dispatch(item.envelope, now);
                continue;
            }
            if (item.action == Action::copy) {
                copy_next(item.rank, now);
                continue;
            }
            Rank& rank = ranks_[item.rank - first_rank_];
            if (item.action == Action::complete) rank.complete(item.envelope.send_slot, now);
            if (item.action == Action::arrive) {
                --tally().under_way[item.envelope.from];
                count(item.envelope);
                rank.arrive(item.envelope, now);
            }
            if (rank.run(now)) --running_;
        }
    }

    bool done() const override { return running_ == 0 && schedule_.empty(); }

    void finish(Time end) override {
        for (const Rank& rank : ranks_) rank.finish(end);
    }

private:
    enum class Action : std::uint8_t { start, complete, dispatch, copy, arrive };

    struct Item {
        Time time;
        std::uint64_t order;
        Action action;
        std::uint32_t rank;
        Envelope envelope;

        bool operator<(const Item& other) const {
            return std::tie(time, order) > std::tie(other.time, other.order);
        }
    };

    ProgramTally& tally() { return accounts_[first_account_].program; }

    void schedule(Time time, Action action, std::uint32_t rank, const Envelope& envelope) {
        schedule_.push({time, scheduled_++, action, rank, envelope});
    }

    void complete_at(Time time, std::uint32_t rank, std::uint32_t slot) override {
        Envelope of_slot;
        of_slot.send_slot = slot;
        schedule(time, Action::complete, rank, of_slot);
    }

    bool is_local(std::uint32_t rank) const override { return rank - first_rank_ < ranks_.size(); }

    void transmit(const Envelope& envelope, Time ready, Time now) override {
        ++tally().under_way[envelope.from];
        if (ready > now) {
            schedule(ready, Action::dispatch, envelope.from, envelope);
        } else {
            dispatch(envelope, now);
        }
    }

    /// Gives a message to the NIC, or copies it within the host.
    void dispatch(const Envelope& envelope, Time now) {
        const std::int64_t bytes = length_of(envelope);
        if (!is_local(envelope.to)) {
            const MessageHeader header = MessageHeader::of(envelope);
            const int account = first_account_ + job_.level_index(envelope);
            const HostId destination = job_.hosts[envelope.to / job_.ranks_per_host];
            if (host_.costs().control_first && !envelope.has_payload()) {
                host_.post_urgent(account, destination, bytes, header, now);
            } else {
                host_.post(account, destination, bytes, header, now);
            }
            return;
        }
        if (!envelope.has_payload()) {
            // Control messages go between a core's copies of data, and past the memory's limit.
            end_copy(envelope, now + time_at_rate(bytes, job_.local_bandwidth));
            return;
        }
        const bool is_get =
            envelope.kind == Envelope::Kind::data && envelope.send_slot == Envelope::no_slot;
        const std::uint32_t rank = is_get ? envelope.to : envelope.from;
        std::list<Envelope>& waiting = waiting_copies_[rank - first_rank_];
        const Time free_at = cpu_of(rank).copies_end();
        // Booked any earlier, a rank's whole window would come before the other ranks' copies.
        if (host_.costs().memory_bandwidth > 0 && (free_at > now || !waiting.empty())) {
            if (waiting.empty()) schedule(free_at, Action::copy, rank, {});
            waiting.push_back(envelope);
        } else {
            begin_copy(rank, envelope, now);
        }
    }

    Cpu& cpu_of(std::uint32_t rank) { return ranks_[rank - first_rank_].cpu(); }

    void copy_next(std::uint32_t rank, Time now) {
        std::list<Envelope>& waiting = waiting_copies_[rank - first_rank_];
        begin_copy(rank, waiting.front(), now);
        waiting.pop_front();
        if (!waiting.empty()) schedule(cpu_of(rank).copies_end(), Action::copy, rank, {});
    }

    void begin_copy(std::uint32_t rank, const Envelope& envelope, Time now) {
        end_copy(envelope,
                 cpu_of(rank).copy_within_host(length_of(envelope), job_.local_bandwidth, now));
    }

    void end_copy(const Envelope& envelope, Time end) {
        sent(MessageHeader::of(envelope), end);
        schedule(end + job_.local_latency, Action::arrive, envelope.to, envelope);
    }

    std::int64_t length_of(const Envelope& envelope) const {
        return envelope.has_payload() && envelope.bytes > 0 ? envelope.bytes : job_.control_bytes;
    }

    void count(const Envelope& envelope) {
        if (!envelope.has_payload()) return;
        JobTally& counted = accounts_[first_account_ + job_.level_index(envelope)].tally;
        JobTally::Payload& payload =
            envelope.collective ? counted.collective : counted.point_to_point;
        ++payload.messages;
        payload.bytes += envelope.bytes;
    }

    const MpiJob& job_;
    Host& host_;
    std::vector<JobAccount>& accounts_;
    int first_account_;
    std::uint32_t first_rank_;
    std::deque<Rank> ranks_;
    /// For each rank, the messages within the host that it has yet to copy.
    std::vector<std::list<Envelope>> waiting_copies_;
    std::size_t running_;
    std::priority_queue<Item> schedule_;
    std::uint64_t scheduled_ = 0;
};

}  // namespace

Parameters MpiJob::parameters_after(const Parameters& own) {
    const Parameters common = {
        {"start", Unit::time, "0ns", "0ps..10000s", "When the ranks begin."},
        {"ranks_per_host", Unit::integer, "1", "1..4096",
         "How many consecutive ranks share each host."},
        {"collective_class", Unit::class_name, "", "0..31",
         "The class of the messages of collectives. Unset, they are treated as all others."},
        {"small_class", Unit::class_name, "", "0..31",
         "The class of messages up to small_limit, and of rendezvous control. Unset, the job's."},
        {"small_limit", Unit::size, "256B", "0B..64GiB",
         "The longest message that goes in small_class."},
        {"eager_limit", Unit::size, default_eager_limit, eager_limit_range,
         "Messages longer than this wait for their receive, in a rendezvous. host.eager_limit "
         "replaces the default."},
        {"long_allreduce", Unit::size, "16KiB", "1B..64GiB",
         "An allreduce longer than this is a reduce-scatter and an allgather."},
        {"control_message", Unit::size, "16B", "1B..1KiB",
         "The size of each MPI message without payload: an empty send, a rendezvous's RTS or "
         "CTS, a get's request, or a put's answer."},
        {"local_latency", Unit::time, "200ns", "0ps..1s",
         "The latency of a message between two ranks on one host."},
        {"local_bandwidth", Unit::bandwidth, "20GB/s", "1Gb/s..1000Tb/s",
         "The rate at which a rank copies its messages to others on its host, one at a time."}};
    return joined({own, common});
}

MpiJob::MpiJob(const Params& params, const JobContext& context, std::unique_ptr<Workload> programs,
               double compute_scale)
    : workload(std::move(programs)),
      hosts(context.hosts),
      ranks_per_host(static_cast<std::uint32_t>(params.integer("ranks_per_host"))),
      rules{params.integer("eager_limit"), Algorithms(params.integer("long_allreduce")),
            compute_scale},
      control_bytes(params.integer("control_message")),
      local_latency(params.integer("local_latency")),
      local_bandwidth(params.number("local_bandwidth")),
      start(params.integer("start")),
      levels_{context.level},
      collective_index_(workload->may_call_collectives() ? add_level(params, "collective_class")
                                                         : not_set),
      small_index_(add_level(params, "small_class")),
      background_index_(add_level(params, workload->background_class_key())),
      small_limit_(params.integer("small_limit")) {
    workload->choose(rules.algorithms, params);
    if (std::uint64_t{ranks_per_host} * hosts.size() < workload->ranks()) {
        params.refuse("hosts", "there are ", hosts.size(), " for ", workload->ranks(),
                      " ranks; add hosts, or raise ranks_per_host");
    }
}

int MpiJob::add_level(const Params& params, const char* name) {
    if (name == nullptr || !params.has(name)) return not_set;
    const auto level = static_cast<int>(params.integer(name));
    const auto index = std::find(levels_.begin(), levels_.end(), level) - levels_.begin();
    if (index == static_cast<std::ptrdiff_t>(levels_.size())) levels_.push_back(level);
    return static_cast<int>(index);
}

int MpiJob::level_index(const Envelope& envelope) const {
    if (background_index_ != not_set && workload->is_background(envelope.from))
        return background_index_;
    if (envelope.collective && collective_index_ != not_set) return collective_index_;
    const bool is_small = !envelope.has_payload() || envelope.bytes <= small_limit_;
    return is_small && small_index_ != not_set ? small_index_ : 0;
}

void MpiJob::install(std::uint32_t position, const HostContext& context) const {
    context.host.add_application(context.first_account, static_cast<int>(levels_.size()),
                                 std::make_unique<HostedRanks>(*this, position, context));
}

}  // namespace lanner
