#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "workload/trace/notes.h"

namespace lanner {

/// Sets a trace's sends against its receives, which shows calls that its tracer did not record.
/// It also follows each rank's recorded clock.
class MessageBalance {
public:
    explicit MessageBalance(std::uint32_t ranks) : clocks_(ranks), is_polling_(ranks) {}

    /// Each rank's calls must come in their order.
    void add(std::uint32_t rank, const Call& call);
    /// The messages to a rank in a context, less its receives there.
    std::int64_t& surplus(std::uint32_t context, std::uint32_t rank) {
        return surplus_[std::uint64_t{context} << 32U | rank];
    }
    void close(TraceNotes& notes) const;

private:
    std::unordered_map<std::uint64_t, std::int64_t> surplus_;
    std::vector<Time> clocks_;
    Time first_communication_ = never;
    /// Whether each rank's last call was a test or a probe that failed.
    std::vector<bool> is_polling_;
    double computing_ = 0;
    double polling_ = 0;
};

/// A sum of recorded times, which stays below `never` whatever a damaged trace holds.
inline Time later_by(Time clock, const Call& call) {
    return std::min(never / 4, clock + call.compute + call.recorded);
}

}  // namespace lanner
