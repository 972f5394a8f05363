#include "workload/mpi/program.h"

#include <array>
#include <numeric>

namespace lanner {

const char* name_of(Collective collective) {
    static constexpr std::array names = {
        "barrier",  "broadcast", "reduce",         "allreduce", "gather",
        "gatherv",  "scatter",   "scatterv",       "allgather", "allgatherv",
        "alltoall", "alltoallv", "reduce_scatter", "scan",      "new_communicator"};
    return names.at(static_cast<std::size_t>(collective));
}

Communicator world_of(std::uint32_t ranks) {
    Communicator world{0, std::vector<std::uint32_t>(ranks)};
    std::iota(world.members.begin(), world.members.end(), 0);
    return world;
}

}  // namespace lanner
