// The programs by which machines are measured, after the OSU Micro-Benchmarks.
#include "core/bits.h"
#include "workload/mpi/generated.h"

namespace lanner {
namespace {

constexpr Parameter paired_ranks = {
    "ranks", Unit::integer, "2", "2..16777216",
    "The number of MPI ranks. Each of the first half is paired with one of the second."};
constexpr Parameter paired_message = {"message", Unit::size, "8B", "0B..2GiB",
                                      "The payload of each message."};

class Paired : public Generated {
public:
    Paired(const Params& params, const JobContext& context)
        : Generated(params, context), bytes_(params.integer("message")) {
        if (ranks() % 2 != 0) params.refuse("ranks", "is odd, and ranks work in pairs; add one");
    }

    void choose(Algorithms& /*algorithms*/, const Params& /*params*/) override {}
    bool may_call_collectives() const override { return false; }

protected:
    bool leads(const Script& script) const { return script.rank() < ranks() / 2; }
    int partner(const Script& script) const {
        return static_cast<int>((script.rank() + ranks() / 2) % ranks());
    }

    std::int64_t bytes_;
};

class PingPong final : public Paired {
public:
    using Paired::Paired;

    void iterate(Script& script) const override {
        script.compute(compute_time);
        script.blocking(leads(script), partner(script), bytes_);
        script.blocking(!leads(script), partner(script), bytes_);
    }
};

class BandwidthTest final : public Paired {
public:
    BandwidthTest(const Params& params, const JobContext& context)
        : Paired(params, context), window_(params.integer("window")) {}

    void iterate(Script& script) const override {
        constexpr std::int64_t answer_bytes = 4;
        script.compute(compute_time);
        for (std::int64_t request = 0; request < window_; ++request)
            script.start(leads(script), partner(script), bytes_, request);
        script.wait_for_all(window_);
        script.blocking(!leads(script), partner(script), answer_bytes);
    }

    std::vector<std::string> check() const override {
        if (compute_time == 0 || ranks() == 2) return {};
        return {
            "pairs may send while others compute, so their pair_gbps can add up to more than a "
            "link that they share carries; without compute_time they all contend"};
    }

private:
    std::int64_t window_;
};

class OneCollective final : public Generated {
public:
    OneCollective(const Params& params, const JobContext& context)
        : Generated(params, context), vector_bytes_(params.integer("message")) {}

    void choose(Algorithms& algorithms, const Params& params) override {
        operation_ = algorithms.read_one(params);
    }

    void iterate(Script& script) const override {
        script.compute(compute_time);
        script.collective(name_of(operation_), operation_,
                          {&world, static_cast<int>(script.rank())},
                          has_blocks() ? block_bytes() : vector_bytes_);
    }

    std::vector<std::string> check() const override {
        if (!has_blocks() || vector_bytes_ % ranks() == 0) return {};
        return {concat("message is the whole vector, and ", vector_bytes_,
                       "B does not divide among ", ranks(), " ranks; each block is rounded up to ",
                       block_bytes(), "B")};
    }

private:
    bool has_blocks() const {
        return operation_ == Collective::allgather || operation_ == Collective::alltoall ||
               operation_ == Collective::reduce_scatter;
    }
    std::int64_t block_bytes() const { return divide_up<std::int64_t>(vector_bytes_, ranks()); }

    std::int64_t vector_bytes_;
    Collective operation_ = Collective::allreduce;
};

}  // namespace

LANNER_MODEL(JobModel, ping_pong) {
    return {
        {"ping_pong", "An MPI program that sends a message there and back, as osu_latency does.",
         Generated::parameters_of_benchmark({paired_message, paired_ranks})},
        Generated::job<PingPong>};
}

LANNER_MODEL(JobModel, bandwidth_test) {
    return {{"bandwidth_test",
             "An MPI program that sends a window of messages and awaits an answer, as osu_bw does.",
             Generated::parameters_of_benchmark(
                 {paired_message,
                  {"window", Unit::integer, "64", "1..65536",
                   "How many messages are sent before the answer is awaited."},
                  paired_ranks})},
            Generated::job<BandwidthTest>};
}

LANNER_MODEL(JobModel, collective) {
    return {{"collective", "An MPI program that repeats one collective, by a chosen algorithm.",
             Generated::parameters_of_benchmark(
                 joined({Algorithms::parameters_of_one(),
                         {{"message", Unit::size, "8B", "1B..2GiB",
                           "The whole vector. An allgather, an alltoall or a reduce-scatter cuts "
                           "it into a block for each rank."},
                          Generated::any_ranks}}))},
            Generated::job<OneCollective>};
}

}  // namespace lanner
