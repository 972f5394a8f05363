// Conservation laws of the collective algorithms, with vectors and blocks that do not divide
// evenly.
#include "workload/mpi/collectives.h"

#include <gtest/gtest.h>

#include <memory>
#include <numeric>
#include <vector>

#include "core/bits.h"

namespace lanner {
namespace {

constexpr std::int64_t vector_bytes = 1009;

using ByMember = std::vector<std::int64_t>;

std::int64_t sum(const ByMember& bytes) {
    return std::accumulate(bytes.begin(), bytes.end(), std::int64_t{0});
}

struct Totals {
    ByMember received;
    ByMember reduced;
};

/// Runs all members in step. Each receive must meet a send, and reduce all of that or nothing.
Totals play(Collective collective, Algorithm algorithm, int size, const ByMember& blocks = {}) {
    const Communicator world = world_of(size);
    Call call;
    call.collective = collective;
    call.bytes = vector_bytes;
    if (!blocks.empty()) call.sizes = std::make_shared<Sizes>(Sizes{blocks, {}});
    Totals totals{ByMember(size), ByMember(size)};
    const auto exchange = [&](int rank, int round) {
        call.on = {&world, rank};
        return exchange_of(call, round, algorithm);
    };
    for (int round = 0; exchange(0, round); ++round) {
        for (int rank = 0; rank < size; ++rank) {
            const Exchange own = exchange(rank, round).value_or(Exchange{});
            if (own.from == Exchange::nobody) continue;
            const Exchange sender = exchange(own.from, round).value_or(Exchange{});
            EXPECT_EQ(sender.to, rank);
            EXPECT_TRUE(own.reduced == 0 || own.reduced == sender.bytes);
            totals.received[rank] += sender.bytes;
            totals.reduced[rank] += own.reduced;
        }
    }
    return totals;
}

class CollectiveOfSize : public testing::TestWithParam<int> {
protected:
    std::int64_t reduced_in_all(Collective collective, Algorithm algorithm = Algorithm::usual,
                                const ByMember& blocks = {}) const {
        return sum(play(collective, algorithm, size_, blocks).reduced);
    }

    int size_ = GetParam();
};

TEST_P(CollectiveOfSize, CombinesEachVectorButTheFirstOnce) {
    EXPECT_EQ(reduced_in_all(Collective::reduce), (size_ - 1) * vector_bytes);
    EXPECT_EQ(reduced_in_all(Collective::allreduce, Algorithm::ring), (size_ - 1) * vector_bytes);
    EXPECT_EQ(reduced_in_all(Collective::gather), 0);
}

TEST_P(CollectiveOfSize, DoublingCombinesAllThatComesBeforeTheResult) {
    const int steps = highest_bit(size_);
    const int core = 1 << steps;
    EXPECT_EQ(reduced_in_all(Collective::allreduce, Algorithm::recursive_doubling),
              (core * steps + size_ - core) * vector_bytes);
    const Totals scan = play(Collective::scan, Algorithm::usual, size_);
    EXPECT_EQ(scan.reduced, scan.received);
}

TEST_P(CollectiveOfSize, ReducesAndScattersBlocksOfDifferentSizes) {
    ByMember blocks(size_);
    std::iota(blocks.begin(), blocks.end(), 100);
    for (const Algorithm algorithm :
         {Algorithm::pairwise, Algorithm::ring, Algorithm::recursive_halving}) {
        EXPECT_EQ(reduced_in_all(Collective::reduce_scatter, algorithm, blocks),
                  (size_ - 1) * sum(blocks));
    }
    const Totals halving =
        play(Collective::reduce_scatter, Algorithm::recursive_halving, size_, blocks);
    for (int rank = 0; rank < 2 * (size_ - (1 << highest_bit(size_))); rank += 2)
        EXPECT_EQ(halving.received[rank], blocks[rank]) << "from the member that stands in for it";
}

TEST_P(CollectiveOfSize, BroadcastsEveryByteOfAVectorInPieces) {
    const Totals totals = play(Collective::broadcast, Algorithm::scatter_allgather, size_);
    for (int rank = 1; rank < size_; ++rank) EXPECT_GE(totals.received[rank], vector_bytes);
}

TEST_P(CollectiveOfSize, ReducesOneVectorFromEachMemberOfTheOtherSide) {
    Communicator across = world_of(size_);
    across.local_size = 5;
    Call call;
    call.collective = Collective::allreduce;
    call.bytes = vector_bytes;
    call.on = {&across, 3};
    std::int64_t reduced = 0;
    for (int round = 0; const auto exchange = exchange_of(call, round, Algorithm::usual); ++round)
        reduced += exchange->reduced;
    EXPECT_EQ(reduced, size_ * vector_bytes);
}

INSTANTIATE_TEST_SUITE_P(Collectives, CollectiveOfSize, testing::Range(2, 14));

}  // namespace
}  // namespace lanner
