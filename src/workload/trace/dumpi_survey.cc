#include "workload/trace/dumpi_survey.h"

#include <algorithm>
#include <memory>

#include "core/bits.h"
#include "workload/trace/dumpi_communicators.h"
#include "workload/trace/dumpi_outcomes.h"
#include "workload/trace/dumpi_translator.h"
#include "workload/trace/recorded_clocks.h"

namespace lanner {
namespace {

/// DUMPI's number for MPI_THREAD_MULTIPLE.
constexpr std::int64_t thread_multiple = 4;

/// A rank whose file has been read in part.
struct Reading {
    Reading(const std::string& prefix, const TraceNotes& notes, std::uint32_t rank)
        : file(prefix, rank), translator(file, notes, rank) {}

    struct Ended {
        std::int64_t stop;
        std::uint64_t offset;
        std::uint16_t thread;
    };

    DumpiFile file;
    DumpiTranslator translator;
    DumpiRecord record;
    /// By context: how many all-to-alls of varying sizes there have been.
    std::map<std::uint32_t, std::uint32_t> alltoalls;
    bool threads_may_overlap = false;
    /// Kept only if they may.
    std::vector<Ended> history;
};

class DumpiSurvey {
public:
    DumpiSurvey(const std::string& prefix, TraceNotes& notes)
        : notes_(notes),
          communicators_(notes),
          clocks_(static_cast<std::uint32_t>(notes.ranks.size())),
          readings_(notes.ranks.size()) {
        for (std::uint32_t rank = 0; rank < readings_.size(); ++rank) outcomes_.emplace_back(rank);
        for (auto& ready = communicators_.ready; !ready.empty(); ready.pop_front())
            read_on(prefix, ready.front());
        for (const auto& reading : readings_) {
            if (reading != nullptr)
                reading->file.refuse(reading->record,
                                     "is not called by all ranks of its communicator");
        }
    }

    void close() {
        const bool is_mpich = std::any_of(outcomes_.begin(), outcomes_.end(),
                                          [](const auto& each) { return each.shows_mpich; });
        std::uint64_t waits = 0;
        std::uint64_t left_open = 0;
        for (std::size_t rank = 0; rank < outcomes_.size(); ++rank)
            outcomes_[rank].settle_by_statuses(balance_, notes_.ranks[rank]);
        for (std::size_t rank = 0; rank < outcomes_.size(); ++rank) {
            outcomes_[rank].settle_the_rest(is_mpich, balance_, notes_.ranks[rank]);
            waits += outcomes_[rank].waits_on_nothing;
            left_open += outcomes_[rank].left_open;
        }
        for (const auto& [call, imbalance] : imbalances_) {
            if (imbalance != 0) notes_.in_place.insert(call);
        }
        warn(waits, "waits and tests are for a request that nothing in it made",
             "a non-blocking collective, MPI_Imrecv or MPI_Rput", "that traffic is missing");
        warn(orphans_.starts, "starts are of a request that nothing in it made",
             "a persistent collective or MPI_Psend_init", "they are skipped");
        warn(orphans_.on_communicators, "calls are on a communicator that nothing in it created",
             "MPI_Comm_split_type, MPI_Comm_create_group, MPI_Comm_idup or MPI_Dist_graph_create",
             "they are skipped, as are those on a part of an intercommunicator");
        warn(orphans_.on_windows, "calls are on a window that nothing in it created",
             "MPI_Win_allocate or MPI_Win_create_dynamic", "they are skipped");
        if (unrecorded_ > 0) {
            notes_.warnings.push_back(
                concat("DUMPI was off for ", unrecorded_,
                       " of the program's sends and collectives, so they are missing, and the time "
                       "of those before a recorded call counts as computing"));
        }
        if (!has_times_ && has_calls_) {
            notes_.warnings.emplace_back(
                "the trace has no timestamps, so its ranks do no computing, whatever "
                "compute_scale");
        }
        if (left_open > 0) {
            notes_.warnings.push_back(
                concat("the trace has no status for ", left_open,
                       " of its wildcard or cancelled receives, as the program or dumpi.conf "
                       "ignored them; the replay decides them afresh, and stalls if the program "
                       "relied on their outcome"));
        }
        clocks_.close(notes_);
        balance_.close(notes_);
    }

private:
    /// Until the rank's end, or a call that other ranks have yet to reach.
    void read_on(const std::string& prefix, std::uint32_t rank) {
        std::unique_ptr<Reading>& reading = readings_[rank];
        if (reading == nullptr) {
            reading = std::make_unique<Reading>(prefix, notes_, rank);
        } else {
            take(rank, *reading);
        }
        while (reading->file.read(reading->record)) {
            if (reading->record.function >= Mpi::function_enter) continue;
            if (!communicators_.take(rank, reading->record)) return;
            take(rank, *reading);
        }
        orphans_.on_communicators += reading->translator.orphans.on_communicators;
        orphans_.on_windows += reading->translator.orphans.on_windows;
        orphans_.starts += reading->translator.orphans.starts;
        unrecorded_ += reading->file.unrecorded_transfers();
        reading.reset();
    }

    void take(std::uint32_t rank, Reading& reading) {
        const DumpiRecord& record = reading.record;
        has_calls_ = true;
        has_times_ = has_times_ || record.has_times;
        calls_.clear();
        reading.translator.translate(record, calls_);
        reading.translator.set_times(calls_.front(), calls_.back(), record);
        outcomes_[rank].take(record, calls_);
        for (const Call& call : calls_) {
            clocks_.add(rank, call);
            balance_.add(rank, call);
        }
        const Call& call = calls_.front();
        if (call.kind == Call::Kind::collective && call.collective == Collective::alltoallv)
            compare_sides(call, reading.alltoalls[call.on.communicator->context]++);
        if (record.function == Mpi::init_thread)
            reading.threads_may_overlap = record.numbers.back() == thread_multiple;
        if (reading.threads_may_overlap) note_overlap(reading, notes_.ranks[rank]);
    }

    /// DUMPI does not record MPI_IN_PLACE, but senders and receivers then disagree on the sizes.
    void compare_sides(const Call& call, std::uint32_t number) {
        std::uint64_t& imbalance = imbalances_[{call.on.communicator->context, number}];
        const auto members = static_cast<std::uint64_t>(call.on.communicator->size());
        const auto own = static_cast<std::uint64_t>(call.on.rank);
        for (std::uint64_t other = 0; other < members; ++other) {
            imbalance += hash_of(own, other, call.sizes->sent[other]) -
                         hash_of(other, own, call.sizes->received[other]);
        }
    }

    void note_overlap(Reading& reading, TraceNotes::OfRank& notes) const {
        const DumpiRecord& record = reading.record;
        const bool posts = std::any_of(calls_.begin(), calls_.end(), [](const Call& call) {
            return call.kind == Call::Kind::send || call.kind == Call::Kind::receive ||
                   call.kind == Call::Kind::collective;
        });
        const bool may_move = posts && !parent_communicator(record) &&
                              (record.function <= Mpi::scan || record.function >= Mpi::alltoallw);
        auto earliest = reading.history.rbegin();
        while (may_move && earliest != reading.history.rend() &&
               earliest->thread != record.thread && earliest->stop > record.start)
            ++earliest;
        if (earliest != reading.history.rbegin())
            notes.begun_before.emplace(std::prev(earliest)->offset, record.offset);
        reading.history.push_back({record.stop, record.offset, record.thread});
    }

    void warn(std::uint64_t count, const char* what, const char* likely, const char* effect) {
        if (count == 0) return;
        notes_.warnings.push_back(concat(count, " of the trace's ", what,
                                         "; DUMPI does not record ", likely, ", so ", effect));
    }

    TraceNotes& notes_;
    DumpiCommunicators communicators_;
    RecordedClocks clocks_;
    MessageBalance balance_;
    /// Null for a rank that has not begun, or has ended.
    std::vector<std::unique_ptr<Reading>> readings_;
    std::vector<DumpiOutcomes> outcomes_;
    DumpiTranslator::Orphans orphans_;
    /// By context and number: zero for an all-to-all whose senders and receivers agree.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> imbalances_;
    std::vector<Call> calls_;
    std::uint64_t unrecorded_ = 0;
    bool has_calls_ = false;
    bool has_times_ = false;
};

}  // namespace

void survey_dumpi(const std::string& prefix, TraceNotes& notes) {
    DumpiSurvey(prefix, notes).close();
}

}  // namespace lanner
