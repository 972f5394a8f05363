#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "host/application.h"
#include "workload/mpi/algorithms.h"
#include "workload/mpi/cpu.h"
#include "workload/mpi/matcher.h"
#include "workload/mpi/program.h"

namespace lanner {

/// What a rank needs of the host that it runs on.
class RankContext {
public:
    virtual ~RankContext() = default;
    /// Hands a message over at `ready`, which is `now` or later.
    virtual void transmit(const Envelope& envelope, Time ready, Time now) = 0;
    /// Whether that rank is on this host.
    virtual bool is_local(std::uint32_t rank) const = 0;
    /// Calls the rank's `complete` at that time.
    virtual void complete_at(Time time, std::uint32_t rank, std::uint32_t slot) = 0;
};

struct MpiRules {
    std::int64_t eager_limit;
    Algorithms algorithms;
    double compute_scale;
};

/// One MPI process: it runs its program until a call blocks.
class Rank {
public:
    Rank(std::uint32_t id, std::unique_ptr<Program> program, const MpiRules& rules,
         RankContext& context, ProgramTally& tally, const Cpu& cpu)
        : id_(id),
          program_(std::move(program)),
          rules_(rules),
          context_(context),
          tally_(tally),
          cpu_(cpu),
          spent_{id} {}

    void arrive(const Envelope& envelope, Time now);
    void complete(std::uint32_t slot, Time now);
    /// Returns true the one time that it ends.
    bool run(Time now);
    /// Tallies what the end of the run finds it in.
    void finish(Time end) const;
    Cpu& cpu() { return cpu_; }

private:
    /// A collective that has begun. It goes on by itself, whatever call the rank is in.
    struct Progress {
        Call call;
        /// Among the collectives of its communicator.
        std::int64_t number;
        Time start;
        /// Of the request that ends with it.
        std::uint32_t slot;
        int round = 0;
        /// The requests of this round that have not ended.
        int awaited = 0;
        /// What it has to reduce once they have.
        std::int64_t unreduced = 0;
    };

    struct Request {
        /// A one-sided put or get counts as a send. An overhead is MPI's own work on the CPU.
        enum class Role : std::uint8_t { free, compute, overhead, send, receive, collective };
        /// Who will collect it: a later call, the call in progress, a collective, or nobody.
        enum class Holder : std::uint8_t { program, call, collective, nobody };

        bool awaits_peer() const { return !done && (role == Role::send || role == Role::receive); }

        Role role = Role::free;
        Holder holder = Holder::program;
        bool done = false;
        /// For a send, `source` is the destination.
        Wanted other;
        Progress* part_of = nullptr;
    };

    struct Sequences {
        std::uint32_t sent = 0;
        std::uint32_t matched = 0;
    };

    /// What it waits for from other ranks; nothing unless that holds up its call.
    std::vector<ProgramTally::Blocked> why_blocked() const;
    bool has_call(Time now);
    void run_calls(Time now);
    /// Returns whether the call is over, but for the requests that it waits for.
    bool execute(const Call& call, Time now);
    std::uint32_t begin_collective(const Call& call, Time now);
    /// Starts rounds until one has to wait. After the last, `progress` is gone.
    void advance(Progress& progress, Time now);
    std::uint32_t access_window(const Call& call, Time now);
    std::uint32_t open(Request::Role role, const Wanted& other);
    /// Opens the request that the message completes.
    Envelope envelope_to(const Wanted& to, std::int64_t bytes);
    std::uint32_t send(const Wanted& to, std::int64_t bytes, const Call& call, Time now);
    std::uint32_t receive(const Wanted& wanted, Time now);
    void hand_over(std::uint32_t slot, Request::Holder holder);
    void name_or_await(const Call& call, std::uint32_t slot);
    void act_on_request(const Call& call, Time now);
    /// Completes the receive once the CPU has taken the message.
    void take_in(const Envelope& envelope, std::uint32_t slot, Time now);
    /// The bytes that the CPU copies at each end.
    std::int64_t copied_bytes(const Envelope& envelope, std::uint32_t peer) const;
    /// Opens a request that ends at that time.
    std::uint32_t open_until(Request::Role role, Time end);
    void release(std::uint32_t slot);
    void offer(const Envelope& envelope, Time now);
    void accept(Envelope envelope, std::uint32_t slot, Time now);
    Sequences& sequences_with(std::uint32_t peer, std::uint32_t context) {
        return sequences_[std::uint64_t{peer} << 32U | context];
    }

    std::uint32_t id_;
    /// Null once it has no more calls.
    std::unique_ptr<Program> program_;
    const MpiRules& rules_;
    RankContext& context_;
    ProgramTally& tally_;
    Cpu cpu_;

    std::vector<Call> calls_;
    std::size_t next_call_ = 0;
    const char* call_name_ = "";
    /// How many requests the call in progress waits for.
    int awaited_ = 0;
    int open_sends_ = 0;
    std::optional<Wanted> probing_;
    bool finished_ = false;

    ProgramTally::Spent spent_;
    /// What the time since it last ran counts as; null before its start and after its end.
    Time ProgramTally::Spent::* activity_ = nullptr;
    Time last_run_ = 0;

    std::vector<std::unique_ptr<Progress>> collectives_;
    std::unordered_map<std::uint32_t, std::uint32_t> collectives_begun_;

    std::vector<Request> requests_;
    std::vector<std::uint32_t> free_slots_;
    std::multimap<std::int64_t, std::uint32_t> slot_of_name_;
    Matcher matcher_;
    std::unordered_map<std::uint64_t, Sequences> sequences_;
    /// Messages that have overtaken another, by source, context and sequence.
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, Envelope> early_;
};

}  // namespace lanner
