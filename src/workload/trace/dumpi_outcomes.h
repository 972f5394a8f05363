#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "workload/trace/dumpi_file.h"
#include "workload/trace/message_balance.h"

namespace lanner {

/// Follows one rank's requests, to find which message each wildcard got and which cancels
/// succeeded.
class DumpiOutcomes {
public:
    explicit DumpiOutcomes(std::uint32_t rank) : rank_(rank) {}

    /// `calls` are what the record was translated to.
    void take(const DumpiRecord& record, const std::vector<Call>& calls);
    /// Each notes outcomes, and corrects the balance by them. All ranks must be in the balance
    /// before the first, and have had the first before the second.
    void settle_by_statuses(MessageBalance& balance, TraceNotes::OfRank& notes);
    void settle_the_rest(bool minus_one_may_be_nobody, MessageBalance& balance,
                         TraceNotes::OfRank& notes);

    /// MPICH's MPI_PROC_NULL is -1, which DUMPI also writes for MPI_ANY_SOURCE.
    bool shows_mpich = false;
    std::uint64_t waits_on_nothing = 0;
    /// Receives and cancels whose outcome neither a status nor the count of messages tells.
    std::uint64_t left_open = 0;

private:
    /// A call whose effect is not plain from its arguments.
    struct Question {
        TraceNotes::CallPosition place;
        Call::Kind kind;
        const Communicator* on;
        int peer;
        std::int64_t tag;
        std::optional<DumpiStatus> status;
        std::optional<TraceNotes::CallPosition> cancel;
        /// False if nothing waited for it, so that it may never have got a message.
        bool has_ended = true;

        bool is_wildcard() const { return peer == any_source || tag == any_tag; }
    };

    struct Doubts {
        std::vector<const Question*> matched;
        std::vector<const Question*> from_minus_one;
        std::vector<const Question*> cancelled;
    };

    void end(Question question, const std::optional<DumpiStatus>& status);
    void strike(const Question& question, MessageBalance& balance, TraceNotes::OfRank& notes) const;
    void settle_by_count(std::int64_t surplus, Doubts& doubts, MessageBalance& balance,
                         TraceNotes::OfRank& notes);

    std::uint32_t rank_;
    /// Open MPI gives one handle to all sends that ended at once.
    std::multimap<std::int64_t, Question> open_;
    /// Handles that stay valid after a wait.
    std::set<std::int64_t> persistent_;
    std::vector<Question> questions_;
};

}  // namespace lanner
