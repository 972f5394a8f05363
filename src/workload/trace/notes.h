#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "workload/mpi/program.h"

namespace lanner {

/// What the checking pass over a trace finds out, and a rank cannot tell as it reads its own file.
struct TraceNotes {
    /// A record's offset in its file, and a call's position among those that the record becomes.
    using CallPosition = std::pair<std::uint64_t, std::uint64_t>;

    /// What became of a call: a wildcard's source and tag, or nothing at all.
    struct Outcome {
        bool had_effect = false;
        int source = any_source;
        std::int64_t tag = any_tag;
    };

    struct OfRank {
        /// What each of its calls that make a communicator made; null where it is no member.
        std::vector<Membership> made;
        std::map<CallPosition, Outcome> outcomes;
        /// By the offset of a record: later ones, of other threads, that began before it ended.
        std::multimap<std::uint64_t, std::uint64_t> begun_before;
    };

    explicit TraceNotes(std::uint32_t rank_count) : ranks(rank_count) {}
    TraceNotes(const TraceNotes&) = delete;
    TraceNotes& operator=(const TraceNotes&) = delete;

    /// The format is private, and leaves out the warnings and the share of polling.
    void save(const std::string& path) const;
    void load(const std::string& path);

    std::deque<Communicator> communicators;
    std::vector<OfRank> ranks;
    /// Contexts, with a rank in the job that gets more messages there than it has receives.
    std::set<std::pair<std::uint32_t, std::uint32_t>> short_of_receives;
    /// Contexts, with the number of an all-to-all of varying sizes there that was in place.
    std::set<std::pair<std::uint32_t, std::uint32_t>> in_place;
    /// On a clock that starts as each rank's first call ends; `never` if there is none.
    Time first_communication = never;
    /// The part of the time between calls that lies between two tests or probes that failed.
    double polling_share = 0;
    std::vector<std::string> warnings;
};

}  // namespace lanner
