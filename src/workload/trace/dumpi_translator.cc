#include "workload/trace/dumpi_translator.h"

#include <algorithm>
#include <utility>

#include "workload/trace/dumpi_collectives.h"
#include "workload/trace/dumpi_communicators.h"

namespace lanner {
namespace {

constexpr std::int64_t sendrecv_request = dumpi_added_requests;
/// All puts and gets on a window share this request number, plus the window's handle.
constexpr std::int64_t window_requests = 2 * dumpi_added_requests;

bool is_send(Mpi function) {
    return function == Mpi::send || (function >= Mpi::bsend && function <= Mpi::rsend) ||
           (function >= Mpi::isend && function <= Mpi::irsend) ||
           (function >= Mpi::send_init && function <= Mpi::rsend_init);
}

bool is_receive(Mpi function) {
    return function == Mpi::recv || function == Mpi::irecv || function == Mpi::recv_init;
}

Call::Mode mode_of(Mpi function) {
    if (function == Mpi::bsend || function == Mpi::ibsend || function == Mpi::bsend_init)
        return Call::Mode::buffered;
    const bool synchronous =
        function == Mpi::ssend || function == Mpi::issend || function == Mpi::ssend_init;
    return synchronous ? Call::Mode::synchronous : Call::Mode::standard;
}

Call on_request(Call::Kind kind, std::int64_t request) {
    Call call;
    call.kind = kind;
    call.request = request;
    return call;
}

Call barrier_on(const Membership& membership, Collective reason) {
    Call call;
    call.kind = membership.communicator == nullptr ? Call::Kind::skipped : Call::Kind::collective;
    call.collective = reason;
    call.on = membership;
    return call;
}

}  // namespace

DumpiTranslator::DumpiTranslator(const DumpiFile& file, const TraceNotes& notes, std::uint32_t rank)
    : file_(file),
      types_(file),
      made_(notes.ranks[rank].made),
      communicators_{{dumpi_world, world_in(notes, rank)}, {dumpi_self, self_in(notes, rank)}} {}

void DumpiTranslator::translate(const DumpiRecord& record, std::vector<Call>& calls) {
    record_ = &record;
    const std::size_t first = calls.size();
    translate_any(calls);
    if (calls.size() == first) calls.emplace_back();
    for (std::size_t at = first; at < calls.size(); ++at) {
        calls[at].name = record.name();
        calls[at].is_first = at == first;
    }
}

void DumpiTranslator::set_times(Call& first, Call& last, const DumpiRecord& record) {
    // The time in a skipped call stays, as part of the computing before the next.
    if (first.kind == Call::Kind::skipped) return;
    if (last_stop_) {
        first.compute = std::max<Time>(0, record.start - *last_stop_) * nanosecond;
        last.recorded =
            std::max<Time>(0, record.stop - std::max(record.start, *last_stop_)) * nanosecond;
    }
    last_stop_ = record.stop;
}

void DumpiTranslator::translate_any(std::vector<Call>& calls) {
    const DumpiRecord& record = *record_;
    const Mpi function = record.function;
    const auto& n = record.numbers;
    const auto receive = [&](Call::Kind kind, std::size_t source) {
        return between(kind, n[source], n[source + 1], communicator(n[source + 2]));
    };
    if (is_send(function) || is_receive(function)) {
        Call call = is_send(function) ? send(n[0], n[1], n[2], n[3], n[4])
                                      : receive(Call::Kind::receive, 2);
        call.mode = mode_of(function);
        if (n.size() > 5) call.request = n[5];
        (function >= Mpi::send_init ? persistent_[n[5]] : calls.emplace_back()) = std::move(call);
    } else if (function == Mpi::sendrecv || function == Mpi::sendrecv_replace) {
        const std::size_t source = function == Mpi::sendrecv ? 6 : 4;
        if (calls.emplace_back(receive(Call::Kind::receive, source)).kind == Call::Kind::skipped)
            return;
        calls.back().request = sendrecv_request;
        calls.push_back(send(n[0], n[1], n[2], n[3], n[source + 2]));
        calls.push_back(on_request(Call::Kind::wait, sendrecv_request));
    } else if (function == Mpi::probe || function == Mpi::iprobe) {
        if (function == Mpi::probe || n[3] != 0) calls.push_back(receive(Call::Kind::probe, 0));
    } else if (const auto parent = parent_communicator(record)) {
        make_communicator(*parent, calls);
    } else if (!translate_request(calls) && !translate_one_sided(calls) && !makes_group(record) &&
               !types_.learn(record) && function != Mpi::init && function != Mpi::init_thread &&
               function != Mpi::finalize && function != Mpi::buffer_detach) {
        if (frees_communicator(record)) communicators_.erase(n[0]);
        Call& call = calls.emplace_back();
        call.kind = Call::Kind::skipped;
        translate_collective(
            file_, record, types_, [&](std::int64_t handle) { return communicator(handle); }, call);
    }
}

/// A test that succeeded becomes a wait. A wait for any or some is for those that it got.
bool DumpiTranslator::translate_request(std::vector<Call>& calls) {
    const auto& n = record_->numbers;
    const auto wait_at = [&](std::int64_t index) {
        const auto& requests = record_->lists[0];
        if (static_cast<std::size_t>(index) < requests.size())
            calls.push_back(on_request(Call::Kind::wait, requests[index]));
    };
    switch (record_->function) {
        case Mpi::wait:
        case Mpi::test:
            if (n.size() == 1 || n[1] != 0) calls.push_back(on_request(Call::Kind::wait, n[0]));
            return true;
        case Mpi::waitany:
        case Mpi::testany:
            if (n.size() == 2 || n[2] != 0) wait_at(n[1]);
            return true;
        case Mpi::waitall:
        case Mpi::testall:
            if (n.size() == 2 && n[1] == 0) return true;
            for (const std::int32_t request : record_->lists[0])
                calls.push_back(on_request(Call::Kind::wait, request));
            return true;
        case Mpi::waitsome:
        case Mpi::testsome:
            for (const std::int32_t index : record_->lists[1]) wait_at(index);
            return true;
        case Mpi::request_free:
            persistent_.erase(n[0]);
            calls.push_back(on_request(Call::Kind::forget, n[0]));
            return true;
        case Mpi::cancel:
            calls.push_back(on_request(Call::Kind::cancel, n[0]));
            return true;
        case Mpi::start:
            start(n[0], calls);
            return true;
        case Mpi::startall:
            for (const std::int32_t request : record_->lists[0]) start(request, calls);
            return true;
        default:
            return false;
    }
}

void DumpiTranslator::start(std::int64_t request, std::vector<Call>& calls) {
    auto found = persistent_.find(request);
    if (found == persistent_.end()) {
        // Open MPI gives a buffered send a new handle if its last message is still under way.
        const auto is_buffered = [](const auto& each) {
            return each.second.mode == Call::Mode::buffered;
        };
        if (std::count_if(persistent_.begin(), persistent_.end(), is_buffered) != 1) {
            ++orphans.starts;
            calls.push_back(on_request(Call::Kind::skipped, request));
            return;
        }
        auto moved =
            persistent_.extract(std::find_if(persistent_.begin(), persistent_.end(), is_buffered));
        moved.key() = moved.mapped().request = request;
        found = persistent_.insert(std::move(moved)).position;
    }
    calls.push_back(found->second);
}

bool DumpiTranslator::translate_one_sided(std::vector<Call>& calls) {
    const Mpi function = record_->function;
    if ((function < Mpi::accumulate || function > Mpi::win_free) && function != Mpi::win_unlock)
        return false;
    const auto& n = record_->numbers;
    const std::int64_t handle = n.back();
    if (function == Mpi::win_create) {
        windows_[handle] = communicator(n[3]);
        calls.push_back(barrier_on(windows_[handle], Collective::new_communicator));
        return true;
    }
    const Membership on = windows_[handle];
    if (on.communicator == nullptr) {
        ++orphans.on_windows;
        calls.emplace_back().kind = Call::Kind::skipped;
    } else if (function <= Mpi::put) {
        const auto kind = function == Mpi::get ? Call::Kind::get : Call::Kind::put;
        Call& call = calls.emplace_back(between(kind, n[2], 0, on));
        call.bytes = types_.bytes(*record_, n[0], n[1]);
        call.request = window_requests + handle;
    } else {
        calls.push_back(on_request(Call::Kind::flush, window_requests + handle));
        if (function == Mpi::win_fence || function == Mpi::win_free)
            calls.push_back(barrier_on(on, Collective::barrier));
        if (function == Mpi::win_free) windows_.erase(handle);
    }
    return true;
}

Membership DumpiTranslator::communicator(std::int64_t handle) {
    const Membership found = communicators_[handle];
    if (found.communicator == nullptr) ++orphans.on_communicators;
    return found;
}

Call DumpiTranslator::between(Call::Kind kind, std::int64_t peer, std::int64_t tag,
                              const Membership& on) {
    const bool takes_wildcard = kind == Call::Kind::receive || kind == Call::Kind::probe;
    Call call;
    call.on = on;
    if (on.communicator == nullptr) {
        call.kind = Call::Kind::skipped;
    } else if (peer >= 0 || (takes_wildcard && peer == any_source)) {
        if (peer >= on.communicator->size())
            file_.refuse(*record_, "names rank ", peer, " of ", on.communicator->size());
        call.kind = kind;
    }
    call.peer = static_cast<int>(peer);
    call.tag = tag;
    return call;
}

Call DumpiTranslator::send(std::int64_t count, std::int64_t type, std::int64_t to, std::int64_t tag,
                           std::int64_t handle) {
    Call call = between(Call::Kind::send, to, tag, communicator(handle));
    if (call.kind == Call::Kind::send) call.bytes = types_.bytes(*record_, count, type);
    return call;
}

void DumpiTranslator::make_communicator(std::int64_t parent, std::vector<Call>& calls) {
    if (next_made_ == made_.size())
        file_.refuse(*record_, "was not there when the file was first read");
    const Call on_parent = barrier_on(communicator(parent), Collective::new_communicator);
    calls.push_back(on_parent);
    const Membership made = communicators_[record_->numbers.back()] = made_[next_made_++];
    if (record_->function != Mpi::intercomm_create || made.communicator == nullptr) return;
    // The sides have no parent in common. Their leaders meet, and then each tells its own side.
    calls.emplace_back(barrier_on(made, Collective::new_communicator)).peer = Call::leaders_only;
    calls.push_back(on_parent);
}

}  // namespace lanner
