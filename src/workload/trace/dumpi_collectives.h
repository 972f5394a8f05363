#pragma once

#include <functional>

#include "workload/mpi/program.h"
#include "workload/trace/dumpi_types.h"

namespace lanner {

/// If the record is of a collective, fills in the call and returns true. The call stays a skipped
/// one if `membership` does not know its communicator.
bool translate_collective(const DumpiFile& file, const DumpiRecord& record, const DumpiTypes& types,
                          const std::function<Membership(std::int64_t)>& membership, Call& call);

}  // namespace lanner
