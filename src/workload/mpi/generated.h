#pragma once

#include <memory>
#include <vector>

#include "workload/job.h"
#include "workload/mpi/mpi_job.h"

namespace lanner {

/// Ranks arranged in a box whose sides are near each other, as far as their prime factors allow.
class ProcessGrid {
public:
    ProcessGrid(std::uint32_t ranks, int dimensions);

    int dimensions() const { return static_cast<int>(sizes_.size()); }
    int size(int dimension) const { return sizes_[dimension]; }
    int stride(int dimension) const {
        return dimension == 0 ? 1 : stride(dimension - 1) * sizes_[dimension - 1];
    }
    int position(std::uint32_t rank, int dimension) const {
        return static_cast<int>(rank) / stride(dimension) % sizes_[dimension];
    }

    /// Warns if it lacks a dimension although there are ranks enough.
    std::vector<std::string> check() const;

private:
    std::vector<int> sizes_;
};

/// Appends one rank's calls.
class Script {
public:
    Script(std::vector<Call>& calls, Membership world) : calls_(calls), world_(world) {}

    std::uint32_t rank() const { return world_.rank; }
    /// Before the next call.
    void compute(Time time) { compute_ += time; }
    void allreduce(std::int64_t bytes) {
        collective("MPI_Allreduce", Collective::allreduce, world_, bytes);
    }
    void alltoall(Membership among, std::int64_t bytes) {
        collective("MPI_Alltoall", Collective::alltoall, among, bytes);
    }
    void collective(const char* name, Collective operation, Membership among, std::int64_t bytes);
    /// A send or a receive that blocks.
    void blocking(bool sends, int peer, std::int64_t bytes);
    /// One that does not. Requests are numbered from 0 until they are waited for.
    void start(bool sends, int peer, std::int64_t bytes, std::int64_t request);
    void wait_for(std::int64_t request);
    void wait_for_all(std::int64_t requests);
    /// Swaps a face with each neighbour in the grid, whose ends are open.
    void swap_faces(const ProcessGrid& grid, std::int64_t bytes);

private:
    Call& add(const char* name, Call::Kind kind);

    std::vector<Call>& calls_;
    Membership world_;
    Time compute_ = 0;
};

/// A program that repeats one iteration, on any number of ranks.
class Generated : public Workload {
public:
    static constexpr Parameter any_ranks = {
        "ranks", Unit::integer, "", "1..16777216",
        "The number of MPI ranks. Unset, as many as the job's hosts hold."};

    static std::uint32_t checked_ranks(const Params& params, std::int64_t ranks);
    static Parameters parameters_after(const Parameters& own);
    /// For a program that declares `ranks` itself, and has no table of algorithms.
    static Parameters parameters_of_benchmark(const Parameters& own);

    /// The `configure` of the job that runs a `Concrete`.
    template <class Concrete>
    static std::unique_ptr<Job> job(const Params& params, const JobContext& context) {
        return std::make_unique<MpiJob>(params, context,
                                        std::make_unique<Concrete>(params, context), 1);
    }

    Generated(const Params& params, const JobContext& context);

    std::uint32_t ranks() const final { return static_cast<std::uint32_t>(world.size()); }
    std::unique_ptr<Program> program(std::uint32_t rank) const final;
    virtual void iterate(Script& script) const = 0;

    Communicator world;
    std::int64_t iterations;
    Time compute_time;
};

}  // namespace lanner
