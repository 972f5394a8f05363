#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "core/time.h"

namespace lanner {

class Algorithms;
class Params;
struct ProgramTally;

inline constexpr int any_source = -1;
inline constexpr std::int64_t any_tag = -1;
inline constexpr std::int64_t largest_mpi_message = std::int64_t{1} << 36;

struct Communicator {
    /// Keeps its messages apart from those of every other that shares a member.
    std::uint32_t context = 0;
    /// Their ranks in the job. Each side of an intercommunicator lists the other side's.
    std::vector<std::uint32_t> members;
    /// The number of ranks on this side of an intercommunicator; zero for any other.
    int local_size = 0;

    int size() const { return static_cast<int>(members.size()); }
};

struct Membership {
    const Communicator* communicator = nullptr;
    int rank = 0;
};

enum class Collective : std::uint8_t {
    barrier,
    broadcast,
    reduce,
    allreduce,
    gather,
    gatherv,
    scatter,
    scatterv,
    allgather,
    allgatherv,
    alltoall,
    alltoallv,
    reduce_scatter,
    scan,
    new_communicator,
};

inline constexpr std::array collective_names = {
    "barrier",  "broadcast", "reduce",         "allreduce", "gather",
    "gatherv",  "scatter",   "scatterv",       "allgather", "allgatherv",
    "alltoall", "alltoallv", "reduce_scatter", "scan",      "new_communicator"};

inline const char* name_of(Collective collective) {
    return collective_names.at(static_cast<std::size_t>(collective));
}

inline bool has_root(Collective collective) {
    return collective >= Collective::broadcast && collective <= Collective::scatterv &&
           collective != Collective::allreduce;
}

/// Bytes by member, for the collectives in which they differ. Where a list is empty, all have
/// the call's `bytes`.
struct Sizes {
    std::vector<std::int64_t> sent;
    std::vector<std::int64_t> received;
    /// At the root of a gatherv or a scatterv: the members that have no data, if that is known.
    std::vector<bool> empty{};
};

/// One step of a rank. An MPI call is one or several.
struct Call {
    enum class Kind : std::uint8_t {
        nothing,
        skipped,
        send,
        receive,
        wait,
        collective,
        probe,
        cancel,
        forget,
        put,
        get,
        /// Waits for every request of that name.
        flush
    };
    static constexpr std::array kind_names = {"nothing", "skipped",    "send",  "receive",
                                              "wait",    "collective", "probe", "cancel",
                                              "forget",  "put",        "get",   "flush"};
    enum class Mode : std::uint8_t { standard, synchronous, buffered };

    static constexpr std::int64_t blocking = std::numeric_limits<std::int64_t>::min();
    /// The `peer` of a collective on an intercommunicator: at the root, and on the rest of its
    /// side.
    static constexpr int is_root = -3;
    static constexpr int beside_root = -2;
    /// The `peer` of a barrier on an intercommunicator in which only each side's first rank meets.
    static constexpr int leaders_only = -4;

    Kind kind = Kind::nothing;
    Mode mode = Mode::standard;
    Collective collective = Collective::barrier;
    /// False for the further steps of one MPI call.
    bool is_first = true;
    /// Such a send has no rendezvous, and ends once the target confirms its arrival. So it needs no
    /// receive, which may be missing from a trace.
    bool is_acknowledged = false;
    /// A collective that has no data here, as its peers know too. MPI then sends nothing.
    bool is_empty = false;
    /// The other end, or a collective's root, as a rank of the communicator.
    int peer = 0;
    /// Of the MPI function. It outlives the run.
    const char* name = "";
    /// Spent before the call.
    Time compute = 0;
    /// Spent in the call when it was recorded. A replay does not take this time.
    Time recorded = 0;
    Membership on;
    std::int64_t tag = 0;
    std::int64_t bytes = 0;
    /// The program's name for the request. Of several with one name, the oldest is meant.
    std::int64_t request = blocking;
    std::shared_ptr<const Sizes> sizes;

    bool communicates() const {
        return kind == Kind::send || kind == Kind::put || kind == Kind::get ||
               (kind == Kind::collective &&
                on.communicator->size() + on.communicator->local_size > 1);
    }
};

/// One rank's calls, made a few at a time.
class Program {
public:
    virtual ~Program() = default;
    /// Appends some calls, or returns false at the end.
    virtual bool more(std::vector<Call>& calls) = 0;
    /// Called before `more`, at the time when all earlier calls have ended.
    virtual void resume(Time /*now*/, ProgramTally& /*tally*/) {}
    /// One of its receives has matched a point-to-point message.
    virtual void received(std::uint32_t /*context*/, std::int64_t /*tag*/) {}
};

/// What all ranks of a job run. It must outlive its programs.
class Workload {
public:
    virtual ~Workload() = default;
    virtual std::uint32_t ranks() const = 0;
    virtual std::unique_ptr<Program> program(std::uint32_t rank) const = 0;
    /// Reads the algorithms of its collectives: by default, from the table `algorithms`.
    virtual void choose(Algorithms& algorithms, const Params& params);
    /// For a program whose background ranks may send in a class of their own: that class's key.
    virtual const char* background_class_key() const { return nullptr; }
    virtual bool is_background(std::uint32_t /*rank*/) const { return false; }
    /// If not, no buffers are set aside for `collective_class`.
    virtual bool may_call_collectives() const { return true; }
    /// Refuses the faults of a program that comes from a file, and returns its warnings.
    virtual std::vector<std::string> check() const { return {}; }
};

/// The communicator of all ranks, in context 0.
Communicator world_of(std::uint32_t ranks);

}  // namespace lanner
