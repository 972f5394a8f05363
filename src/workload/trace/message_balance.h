#pragma once

#include <cstdint>
#include <unordered_map>

#include "workload/trace/notes.h"

namespace lanner {

/// Sets a trace's sends against its receives, which shows calls that its tracer did not record.
class MessageBalance {
public:
    void add(std::uint32_t rank, const Call& call);
    /// The messages to a rank in a context, less its receives there.
    std::int64_t& surplus(std::uint32_t context, std::uint32_t rank) {
        return surplus_[std::uint64_t{context} << 32U | rank];
    }
    void close(TraceNotes& notes) const;

private:
    std::unordered_map<std::uint64_t, std::int64_t> surplus_;
};

}  // namespace lanner
