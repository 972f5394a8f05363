#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "workload/mpi/program.h"
#include "workload/trace/dumpi_file.h"

namespace lanner {

// DUMPI's numbers for the predefined communicators.
inline constexpr std::int64_t dumpi_null = 1;
inline constexpr std::int64_t dumpi_world = 2;
inline constexpr std::int64_t dumpi_self = 3;

/// If the record makes a communicator, the one from which it does. The new one is its last number.
std::optional<std::int64_t> parent_communicator(const DumpiRecord& record);
bool makes_group(const DumpiRecord& record);

/// Who is in the communicators that a trace makes. One rank's file cannot tell: a split depends on
/// what the others passed.
struct DumpiCommunicators {
    /// `records` holds each rank's calls that make a group or a communicator.
    DumpiCommunicators(const std::string& prefix,
                       const std::vector<std::vector<DumpiRecord>>& records);

    Membership world(std::uint32_t rank) const { return {&all.front(), static_cast<int>(rank)}; }
    Membership self(std::uint32_t rank) const { return {&all[1 + rank], 0}; }

    std::deque<Communicator> all;
    /// For each rank, what each of its calls made; null where it is no member, and for
    /// intercommunicators.
    std::vector<std::vector<Membership>> made;
};

}  // namespace lanner
