#pragma once

#include <cstdint>
#include <optional>

#include "workload/mpi/program.h"

namespace lanner {

/// What one member does in one round of a collective, all at once. Peers are ranks of the
/// communicator.
struct Exchange {
    static constexpr int nobody = -1;

    int to = nobody;
    std::int64_t bytes = 0;
    int from = nobody;
};

/// Rounds count from 0 and follow each other; nothing means that the collective is over. No two
/// members exchange more than one message each way in a round, and both count it in the same one.
/// An allreduce of more than `long_allreduce` bytes is split up.
std::optional<Exchange> exchange_of(const Call& call, int round, std::int64_t long_allreduce);

}  // namespace lanner
