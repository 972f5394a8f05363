#include "workload/mpi/generated.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/text.h"

namespace lanner {
namespace {

class Iterating final : public Program {
public:
    Iterating(const Generated& workload, std::uint32_t rank)
        : workload_(workload),
          world_{&workload.world, static_cast<int>(rank)},
          left_(workload.iterations) {}

    bool more(std::vector<Call>& calls) override {
        if (left_-- == 0) return false;
        Script script(calls, world_);
        workload_.iterate(script);
        return true;
    }

private:
    const Generated& workload_;
    Membership world_;
    std::int64_t left_;
};

std::uint32_t ranks_of(const Params& params, const JobContext& context) {
    const std::int64_t that_fit =
        static_cast<std::int64_t>(context.hosts.size()) * params.integer("ranks_per_host");
    return Generated::checked_ranks(params, params.integer_or("ranks", that_fit));
}

}  // namespace

std::uint32_t Generated::checked_ranks(const Params& params, std::int64_t ranks) {
    constexpr std::int64_t most = 1U << 24U;
    if (ranks > most) params.refuse("ranks_per_host", "gives over ", most, " ranks; lower it");
    return static_cast<std::uint32_t>(ranks);
}

ProcessGrid::ProcessGrid(std::uint32_t ranks, int dimensions) : sizes_(dimensions, 1) {
    std::vector<int> primes;
    for (std::uint32_t factor = 2; ranks > 1; ++factor) {
        for (; ranks % factor == 0; ranks /= factor) primes.push_back(static_cast<int>(factor));
    }
    for (auto prime = primes.rbegin(); prime != primes.rend(); ++prime)
        *std::min_element(sizes_.begin(), sizes_.end()) *= *prime;
    std::sort(sizes_.begin(), sizes_.end(), std::greater<>());
}

std::vector<std::string> ProcessGrid::check() const {
    const int ranks = stride(dimensions());
    if (sizes_.back() > 1 || ranks <= 1 << dimensions()) return {};
    std::vector<std::string> sides;
    sides.reserve(sizes_.size());
    for (const int side : sizes_) sides.push_back(concat(side));
    return {concat(ranks, " ranks form a flat grid of ", join(sides, " x "),
                   ", which communicates unlike one of ", dimensions(),
                   " dimensions; choose a number with more prime factors")};
}

Call& Script::add(const char* name, Call::Kind kind) {
    Call& call = calls_.emplace_back();
    call.name = name;
    call.kind = kind;
    call.on = world_;
    call.compute = std::exchange(compute_, 0);
    return call;
}

void Script::collective(const char* name, Collective operation, Membership among,
                        std::int64_t bytes) {
    Call& call = add(name, Call::Kind::collective);
    call.collective = operation;
    call.on = among;
    call.bytes = bytes;
}

void Script::blocking(bool sends, int peer, std::int64_t bytes) {
    Call& call = sends ? add("MPI_Send", Call::Kind::send) : add("MPI_Recv", Call::Kind::receive);
    call.peer = peer;
    call.bytes = bytes;
}

void Script::start(bool sends, int peer, std::int64_t bytes, std::int64_t request) {
    blocking(sends, peer, bytes);
    calls_.back().name = sends ? "MPI_Isend" : "MPI_Irecv";
    calls_.back().request = request;
}

void Script::swap_faces(const ProcessGrid& grid, std::int64_t bytes) {
    std::int64_t requests = 0;
    for (const bool sends : {false, true}) {
        for (int dimension = 0; dimension < grid.dimensions(); ++dimension) {
            for (const int way : {-1, 1}) {
                const int there = grid.position(rank(), dimension) + way;
                if (there < 0 || there == grid.size(dimension)) continue;
                start(sends, world_.rank + way * grid.stride(dimension), bytes, requests++);
            }
        }
    }
    wait_for_all(requests);
}

void Script::wait_for(std::int64_t request) { add("MPI_Wait", Call::Kind::wait).request = request; }

void Script::wait_for_all(std::int64_t requests) {
    add("MPI_Waitall", Call::Kind::nothing);
    for (std::int64_t request = 0; request < requests; ++request) {
        Call& call = add("MPI_Waitall", Call::Kind::wait);
        call.request = request;
        call.is_first = false;
    }
}

Parameters Generated::parameters_after(const Parameters& own) {
    return joined({parameters_of_benchmark(joined({own, {any_ranks}})), Algorithms::parameters()});
}

Parameters Generated::parameters_of_benchmark(const Parameters& own) {
    const Parameters common = {
        {"iterations", Unit::integer, "10", "1..1000000000000", "How often the program repeats."},
        {"compute_time", Unit::time, "0ns", "0ps..100s",
         "What each rank computes in one iteration."}};
    return MpiJob::parameters_after(joined({own, common}));
}

Generated::Generated(const Params& params, const JobContext& context)
    : world(world_of(ranks_of(params, context))),
      iterations(params.integer("iterations")),
      compute_time(params.integer("compute_time")) {}

std::unique_ptr<Program> Generated::program(std::uint32_t rank) const {
    return std::make_unique<Iterating>(*this, rank);
}

}  // namespace lanner
