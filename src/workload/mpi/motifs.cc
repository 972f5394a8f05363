// The communication of five common kinds of program. Values are doubles.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/bits.h"
#include "workload/mpi/generated.h"

namespace lanner {
namespace {

constexpr std::int64_t value_bytes = 8;
constexpr Parameter cells = {"cells", Unit::integer, "32", "1..65536",
                             "The edge of each rank's cube of cells."};

class Allreduce final : public Generated {
public:
    Allreduce(const Params& params, const JobContext& context)
        : Generated(params, context), bytes_(params.integer("message")) {}

    void iterate(Script& script) const override {
        script.compute(compute_time);
        script.allreduce(bytes_);
    }

private:
    std::int64_t bytes_;
};

class Halo : public Generated {
public:
    Halo(const Params& params, const JobContext& context)
        : Generated(params, context), edge_(params.integer("cells")), grid_(ranks(), 3) {}

    void iterate(Script& script) const override { sweep(script, edge_, compute_time); }
    std::vector<std::string> check() const override { return grid_.check(); }

protected:
    void sweep(Script& script, std::int64_t edge, Time time) const {
        script.compute(time);
        script.swap_faces(grid_, edge * edge * value_bytes);
    }

    std::int64_t edge_;

private:
    ProcessGrid grid_;
};

/// A product of matrix and vector, and two dot products.
class ConjugateGradient final : public Halo {
public:
    using Halo::Halo;

    void iterate(Script& script) const override {
        Halo::iterate(script);
        script.allreduce(value_bytes);
        script.allreduce(value_bytes);
    }
};

/// One sweep on each level on the way down and on the way up, then the residual's norm.
class Multigrid final : public Halo {
public:
    using Halo::Halo;

    void iterate(Script& script) const override {
        const int coarsest = highest_bit(edge_);
        // Each level has an eighth of the cells of the one before, and so of its time.
        double in_all = 0;
        for (int step = -coarsest; step <= coarsest; ++step)
            in_all += std::ldexp(1, -3 * (coarsest - std::abs(step)));
        const auto finest = static_cast<Time>(static_cast<double>(compute_time) / in_all);
        for (int step = -coarsest; step <= coarsest; ++step) {
            const int level = coarsest - std::abs(step);
            sweep(script, edge_ >> level, finest >> (3 * level));
        }
        script.allreduce(value_bytes);
    }
};

/// Pencils of complex values are transposed within the rows of a 2D grid, then within its columns.
class Fft final : public Generated {
public:
    Fft(const Params& params, const JobContext& context)
        : Generated(params, context), grid_(ranks(), 2) {
        const std::int64_t points = params.integer("points");
        bytes_per_rank_ =
            divide_up<std::int64_t>(points * points * points * 2 * value_bytes, ranks());
        for (int dimension = 0; dimension < 2; ++dimension) {
            lines_[dimension].resize(grid_.size(1 - dimension),
                                     {static_cast<std::uint32_t>(1 + dimension), {}});
            for (std::uint32_t rank = 0; rank < ranks(); ++rank)
                lines_[dimension][grid_.position(rank, 1 - dimension)].members.push_back(rank);
        }
    }

    void iterate(Script& script) const override {
        for (int dimension = 0; dimension < 2; ++dimension) {
            const Communicator& line =
                lines_[dimension][grid_.position(script.rank(), 1 - dimension)];
            script.compute(compute_time / 2);
            script.alltoall({&line, grid_.position(script.rank(), dimension)},
                            divide_up<std::int64_t>(bytes_per_rank_, line.size()));
        }
    }

    std::vector<std::string> check() const override { return grid_.check(); }

private:
    ProcessGrid grid_;
    std::int64_t bytes_per_rank_;
    std::array<std::vector<Communicator>, 2> lines_;
};

}  // namespace

LANNER_MODEL(JobModel, allreduce) {
    return {{"allreduce", "An MPI program of repeated allreduces.",
             Generated::parameters_after({{"message", Unit::size, "8B", "1B..2GiB",
                                           "The size of the vector that is reduced."}})},
            Generated::job<Allreduce>};
}

LANNER_MODEL(JobModel, halo3d) {
    return {{"halo3d", "An MPI program in which a 3D grid of ranks swaps faces.",
             Generated::parameters_after({cells})},
            Generated::job<Halo>};
}

LANNER_MODEL(JobModel, fft) {
    return {{"fft", "An MPI program of 3D FFTs on a 2D grid of ranks: two all-to-alls each.",
             Generated::parameters_after(
                 {{"points", Unit::integer, "128", "1..2048",
                   "The edge of the whole cube that is transformed, in points."}})},
            Generated::job<Fft>};
}

LANNER_MODEL(JobModel, multigrid) {
    return {{"multigrid", "An MPI program of V-cycles: ever smaller faces, and back.",
             Generated::parameters_after({cells})},
            Generated::job<Multigrid>};
}

LANNER_MODEL(JobModel, conjugate_gradient) {
    return {{"conjugate_gradient", "An MPI program that swaps faces, then takes two dot products.",
             Generated::parameters_after({cells})},
            Generated::job<ConjugateGradient>};
}

}  // namespace lanner
