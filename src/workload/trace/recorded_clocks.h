#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/text.h"
#include "workload/trace/notes.h"

namespace lanner {

/// A sum of recorded times, which stays below `never` whatever a damaged trace holds.
inline Time later_by(Time clock, const Call& call) {
    return std::min(never / 4, clock + call.compute + call.recorded);
}

/// Follows each rank's recorded clock, to find when communication begins and how much of the time
/// between calls was only polling.
class RecordedClocks {
public:
    explicit RecordedClocks(std::uint32_t ranks) : clocks_(ranks), is_polling_(ranks) {}

    /// Each rank's calls must come in their order.
    void add(std::uint32_t rank, const Call& call) {
        if (call.communicates())
            first_communication_ = std::min(first_communication_, clocks_[rank] + call.compute);
        clocks_[rank] = later_by(clocks_[rank], call);
        const bool polls =
            call.kind == Call::Kind::nothing &&
            (starts_with(call.name, "MPI_Test") || starts_with(call.name, "MPI_Iprobe"));
        computing_ += static_cast<double>(call.compute);
        polling_ += polls && is_polling_[rank] ? static_cast<double>(call.compute) : 0;
        if (call.kind != Call::Kind::skipped) is_polling_[rank] = polls;
    }

    void close(TraceNotes& notes) const {
        notes.first_communication = first_communication_;
        notes.polling_share = computing_ > 0 ? polling_ / computing_ : 0;
        if (first_communication_ == never) {
            notes.warnings.emplace_back(
                "the trace has no message; check that the tracer was set to record MPI calls");
        }
    }

private:
    std::vector<Time> clocks_;
    Time first_communication_ = never;
    /// Whether each rank's last call was a test or a probe that failed.
    std::vector<bool> is_polling_;
    double computing_ = 0;
    double polling_ = 0;
};

}  // namespace lanner
