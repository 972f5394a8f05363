// Turns DUMPI's records into calls.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "workload/trace/dumpi_collectives.h"
#include "workload/trace/dumpi_communicators.h"
#include "workload/trace/trace.h"

namespace lanner {
namespace {

/// Outside the range of the trace's own requests.
constexpr std::int64_t sendrecv_request = std::int64_t{1} << 40;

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

/// What a first pass over all ranks finds.
struct Overview {
    Overview(const std::string& prefix, std::uint32_t ranks) {
        DumpiRecord record;
        for (std::uint32_t rank = 0; rank < ranks; ++rank) {
            DumpiFile file(prefix, rank);
            structure.emplace_back();
            while (file.read(record)) {
                if (makes_group(record) || parent_communicator(record))
                    structure.back().push_back(record);
                const bool both =
                    record.function == Mpi::sendrecv || record.function == Mpi::sendrecv_replace;
                if (both || is_send(record.function)) note_send(record.numbers[2]);
                if (both || is_receive(record.function)) {
                    const std::size_t source = !both ? 2 : record.function == Mpi::sendrecv ? 6 : 4;
                    unclaimed -= record.numbers[source] >= 0 ? 1 : 0;
                }
            }
        }
    }

    void note_send(std::int64_t destination) {
        unclaimed += destination >= 0 ? 1 : 0;
        sends_to_minus_one = sends_to_minus_one || destination == -1;
    }

    /// Under MPICH, DUMPI writes -1 for both MPI_ANY_SOURCE and MPI_PROC_NULL. It is the latter if
    /// sends use it too, and every real send has a receive that names its source.
    bool minus_one_is_nobody() const { return sends_to_minus_one && unclaimed == 0; }

    std::vector<std::vector<DumpiRecord>> structure;
    std::int64_t unclaimed = 0;
    bool sends_to_minus_one = false;
};

class Dumpi final : public Workload {
public:
    Dumpi(const std::string& file_prefix, const Overview& overview)
        : prefix(file_prefix),
          communicators(file_prefix, overview.structure),
          minus_one_is_nobody(overview.minus_one_is_nobody()) {}

    std::uint32_t ranks() const override {
        return static_cast<std::uint32_t>(communicators.made.size());
    }
    std::unique_ptr<Program> program(std::uint32_t rank) const override;
    bool is_from_file() const override { return true; }

    std::string prefix;
    DumpiCommunicators communicators;
    bool minus_one_is_nobody;
};

class DumpiProgram final : public Program {
public:
    DumpiProgram(const Dumpi& trace, std::uint32_t rank)
        : trace_(trace),
          file_(trace.prefix, rank),
          types_(file_),
          made_(trace.communicators.made[rank]),
          communicators_{{dumpi_world, trace.communicators.world(rank)},
                         {dumpi_self, trace.communicators.self(rank)}} {}

    bool more(std::vector<Call>& calls) override {
        if (!file_.read(record_)) return false;
        if (record_.function >= Mpi::function_enter) return true;
        const std::size_t first = calls.size();
        translate(calls);
        if (calls.size() == first) calls.emplace_back();
        for (std::size_t at = first; at < calls.size(); ++at) {
            calls[at].name = record_.name();
            calls[at].is_first = at == first;
        }
        // The time in a skipped call stays, as part of the computing before the next.
        if (calls[first].kind == Call::Kind::skipped) return true;
        if (last_stop_)
            calls[first].compute = std::max<Time>(0, record_.start - *last_stop_) * nanosecond;
        last_stop_ = record_.stop;
        return true;
    }

private:
    void translate(std::vector<Call>& calls) {
        const Mpi function = record_.function;
        const auto& n = record_.numbers;
        if (is_send(function) || is_receive(function)) {
            Call call = is_send(function) ? send(n[0], n[1], n[2], n[3], n[4])
                                          : receive(Call::Kind::receive, n[2], n[3], n[4]);
            call.mode = mode_of(function);
            if (n.size() > 5) call.request = n[5];
            (function >= Mpi::send_init ? persistent_[n[5]] : calls.emplace_back()) =
                std::move(call);
        } else if (function == Mpi::sendrecv || function == Mpi::sendrecv_replace) {
            const std::size_t source = function == Mpi::sendrecv ? 6 : 4;
            calls
                .emplace_back(receive(Call::Kind::receive, n[source], n[source + 1], n[source + 2]))
                .request = sendrecv_request;
            calls.push_back(send(n[0], n[1], n[2], n[3], n[source + 2]));
            calls.push_back(on_request(Call::Kind::wait, sendrecv_request));
        } else if (function == Mpi::probe || function == Mpi::iprobe) {
            if (function == Mpi::probe || n[3] != 0)
                calls.push_back(receive(Call::Kind::probe, n[0], n[1], n[2]));
        } else if (const auto parent = parent_communicator(record_)) {
            make_communicator(*parent, calls.emplace_back());
        } else if (!translate_request(calls) && !makes_group(record_) && !types_.learn(record_) &&
                   function != Mpi::init && function != Mpi::init_thread &&
                   function != Mpi::finalize) {
            Call& call = calls.emplace_back();
            call.kind = Call::Kind::skipped;
            translate_collective(
                file_, record_, types_, [&](std::int64_t id) { return communicators_[id]; }, call);
        }
    }

    /// A test that succeeded becomes a wait. A wait for any or some is for those that it got.
    bool translate_request(std::vector<Call>& calls) {
        const auto& n = record_.numbers;
        const auto wait_at = [&](std::int64_t index) {
            const auto& requests = record_.lists[0];
            if (static_cast<std::size_t>(index) < requests.size())
                calls.push_back(on_request(Call::Kind::wait, requests[index]));
        };
        const auto start = [&](std::int64_t request) {
            if (const auto found = persistent_.find(request); found != persistent_.end())
                calls.push_back(found->second);
        };
        switch (record_.function) {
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
                for (const std::int32_t request : record_.lists[0])
                    calls.push_back(on_request(Call::Kind::wait, request));
                return true;
            case Mpi::waitsome:
            case Mpi::testsome:
                for (const std::int32_t index : record_.lists[1]) wait_at(index);
                return true;
            case Mpi::request_free:
                persistent_.erase(n[0]);
                calls.push_back(on_request(Call::Kind::forget, n[0]));
                return true;
            case Mpi::cancel:
                calls.push_back(on_request(Call::Kind::cancel, n[0]));
                return true;
            case Mpi::start:
                start(n[0]);
                return true;
            case Mpi::startall:
                for (const std::int32_t request : record_.lists[0]) start(request);
                return true;
            default:
                return false;
        }
    }

    static Call on_request(Call::Kind kind, std::int64_t request) {
        Call call;
        call.kind = kind;
        call.request = request;
        return call;
    }

    Call between(Call::Kind kind, std::int64_t peer, std::int64_t tag, std::int64_t communicator,
                 bool is_nobody) {
        Call call;
        call.on = communicators_[communicator];
        if (call.on.communicator == nullptr) {
            call.kind = Call::Kind::skipped;
        } else if (!is_nobody) {
            if (peer >= call.on.communicator->size())
                file_.refuse(record_, "names rank ", peer, " of ", call.on.communicator->size());
            call.kind = kind;
            call.peer = static_cast<int>(peer);
            call.tag = tag;
        }
        return call;
    }

    Call send(std::int64_t count, std::int64_t type, std::int64_t to, std::int64_t tag,
              std::int64_t communicator) {
        Call call = between(Call::Kind::send, to, tag, communicator, to < 0);
        if (call.kind == Call::Kind::send) call.bytes = types_.bytes(record_, count, type);
        return call;
    }

    Call receive(Call::Kind kind, std::int64_t from, std::int64_t tag, std::int64_t communicator) {
        return between(kind, from, tag, communicator,
                       from < any_source || (from == any_source && trace_.minus_one_is_nobody));
    }

    void make_communicator(std::int64_t parent, Call& call) {
        if (next_made_ == made_.size())
            file_.refuse(record_, "was not there when the file was first read");
        call.on = communicators_[parent];
        const bool is_inter =
            record_.function == Mpi::intercomm_create || record_.function == Mpi::intercomm_merge;
        call.kind = is_inter || call.on.communicator == nullptr ? Call::Kind::skipped
                                                                : Call::Kind::collective;
        call.collective = Collective::new_communicator;
        communicators_[record_.numbers.back()] = made_[next_made_++];
    }

    const Dumpi& trace_;
    DumpiFile file_;
    DumpiRecord record_;
    DumpiTypes types_;
    const std::vector<Membership>& made_;
    std::size_t next_made_ = 0;
    std::unordered_map<std::int64_t, Membership> communicators_;
    std::unordered_map<std::int64_t, Call> persistent_;
    std::optional<std::int64_t> last_stop_;
};

std::unique_ptr<Program> Dumpi::program(std::uint32_t rank) const {
    return std::make_unique<DumpiProgram>(*this, rank);
}

}  // namespace

std::unique_ptr<Workload> open_dumpi(const std::string& prefix, std::uint32_t ranks) {
    return std::make_unique<Dumpi>(prefix, Overview(prefix, ranks));
}

}  // namespace lanner
