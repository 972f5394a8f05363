#include "workload/trace/message_balance.h"

#include <cstdlib>

#include "core/error.h"
#include "core/text.h"

namespace lanner {

void MessageBalance::add(std::uint32_t rank, const Call& call) {
    const Communicator* const on = call.on.communicator;
    if (call.kind == Call::Kind::send) ++surplus(on->context, on->members[call.peer]);
    if (call.kind == Call::Kind::receive) --surplus(on->context, rank);
}

void MessageBalance::close(TraceNotes& notes) const {
    std::int64_t unreceived = 0;
    std::int64_t unsent = 0;
    for (const auto& [key, surplus] : surplus_) {
        (surplus > 0 ? unreceived : unsent) += std::abs(surplus);
        if (surplus > 0) notes.short_of_receives.emplace(key >> 32U, key & 0xffffffffU);
    }
    if (unreceived > 0) {
        notes.warnings.push_back(
            concat("the trace has no receive for ", unreceived,
                   " of its messages, probably as MPI_Mrecv or MPI_Imrecv was not recorded; "
                   "messages to those ranks go without a rendezvous, and nobody waits for them"));
    }
    if (unsent > 0) {
        notes.warnings.push_back(
            concat("the trace has no send for ", unsent,
                   " of its receives, probably as MPI_Isendrecv, or MPI_Start on a request that "
                   "changed its handle, was not recorded in full; the replay may stall"));
    }
}

}  // namespace lanner
