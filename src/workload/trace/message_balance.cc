#include "workload/trace/message_balance.h"

#include <cstdlib>

#include "core/error.h"
#include "core/text.h"

namespace lanner {

void MessageBalance::add(std::uint32_t rank, const Call& call) {
    if (call.communicates())
        first_communication_ = std::min(first_communication_, clocks_[rank] + call.compute);
    clocks_[rank] = later_by(clocks_[rank], call);
    const bool polls = call.kind == Call::Kind::nothing &&
                       (starts_with(call.name, "MPI_Test") || starts_with(call.name, "MPI_Iprobe"));
    computing_ += static_cast<double>(call.compute);
    polling_ += polls && is_polling_[rank] ? static_cast<double>(call.compute) : 0;
    if (call.kind != Call::Kind::skipped) is_polling_[rank] = polls;
    const Communicator* const on = call.on.communicator;
    if (call.kind == Call::Kind::send) ++surplus(on->context, on->members[call.peer]);
    if (call.kind == Call::Kind::receive) --surplus(on->context, rank);
}

void MessageBalance::close(TraceNotes& notes) const {
    notes.first_communication = first_communication_;
    notes.polling_share = computing_ > 0 ? polling_ / computing_ : 0;
    if (first_communication_ == never) {
        notes.warnings.emplace_back(
            "the trace has no message; check that the tracer was set to record MPI calls");
    }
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
