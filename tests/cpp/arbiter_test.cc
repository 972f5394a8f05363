#include "arbiter/arbiter.h"

#include <gtest/gtest.h>

#include "core/random.h"

namespace lanner {
namespace {

/// One link whose contenders each send packets of one size, in flits of 64 bytes.
class Link {
public:
    Link(const Settings& settings, const std::vector<std::uint32_t>& flits)
        : discipline_(configure(arbiter_models(), settings, "", TrafficClasses(flits.size()))),
          arbiter_(discipline_->make()),
          everyone_(bit(static_cast<int>(flits.size())) - 1) {
        for (std::size_t index = 0; index < flits.size(); ++index)
            contenders_.heads[index] =
                Contenders::Head::of_packet(flits[index] * 64, static_cast<int>(flits[index]),
                                            flits[index], static_cast<int>(index), 0);
    }

    int pick(Mask ready) {
        contenders_.ready = ready;
        return arbiter_->pick(contenders_);
    }

    /// The next picks as digits, while `ready`, or else everyone, can send.
    std::string picks(int count, Mask ready = 0) {
        std::string digits;
        while (count-- > 0) digits += std::to_string(pick(ready == 0 ? everyone_ : ready));
        return digits;
    }

    /// Each contender's share of the flits, with everyone busy.
    std::vector<double> shares() {
        std::vector<double> flits(highest_bit(everyone_) + 1);
        double total = 0;
        for (int packet = 0; packet < 100'000; ++packet) {
            const int picked = pick(everyone_);
            flits[picked] += contenders_.heads[picked].flits;
            total += contenders_.heads[picked].flits;
        }
        for (double& share : flits) share /= total;
        return flits;
    }

private:
    std::unique_ptr<Discipline> discipline_;
    std::unique_ptr<Arbiter> arbiter_;
    Mask everyone_;
    Contenders contenders_{};
};

TEST(RoundRobin, SkipsLanesThatCannotSend) {
    Link link({{"kind", "round_robin"}}, {1, 9, 1});
    EXPECT_EQ(link.picks(4), "0120");
    EXPECT_EQ(link.picks(3, 0b101), "202");
}

TEST(StrictPriority, ServesTheFirstThatCanSend) {
    Link link({{"kind", "strict_priority"}}, {1, 1, 1});
    EXPECT_EQ(link.picks(2), "00");
    EXPECT_EQ(link.picks(2, 0b110), "11");
}

// Cano-Cano et al., Figure 3: a weight of 3 and packets of 2 give one packet, then two.
TEST(DTable, FollowsFigure3) {
    Link link({{"kind", "dtable"}, {"table", "0:3,1:2"}}, {2, 2});
    EXPECT_EQ(link.picks(10), "0100101001");

    // As drawn, with level 1 idle: the three packets use up exactly two turns.
    Link alone({{"kind", "dtable"}, {"table", "0:3,1:2"}}, {2, 2});
    EXPECT_EQ(alone.picks(3, 0b01), "000");
    EXPECT_EQ(alone.picks(3), "101");
}

TEST(DTable, AnInactiveLevelLosesItsDeficit) {
    Link link({{"kind", "dtable"}, {"table", "0:3,1:4"}}, {2, 2});
    EXPECT_EQ(link.picks(2), "01");
    EXPECT_EQ(link.picks(1, 0b10), "1");
    EXPECT_EQ(link.picks(3), "011");
}

TEST(DTable, SharesFollowWeightsWhateverThePacketSizes) {
    Random random(5, 0, Purpose::routing);
    for (int trial = 0; trial < 20; ++trial) {
        std::vector<double> weights(3);
        std::string table;
        for (int entry = 0; entry < 9; ++entry) {
            const std::uint32_t weight = 1 + random.below(60);
            weights[entry % 3] += weight;
            table += concat(entry == 0 ? "" : ",", entry % 3, ":", weight);
        }
        const auto shares = Link({{"kind", "dtable"}, {"table", table}},
                                 {1 + random.below(40), 1 + random.below(40), 1})
                                .shares();
        for (int level = 0; level < 3; ++level) {
            EXPECT_NEAR(shares[level], weights[level] / (weights[0] + weights[1] + weights[2]),
                        0.002)
                << table;
        }
    }
}

TEST(DeficitRoundRobin, CarriesWhatATurnLeavesOverButNotThroughARest) {
    const Settings settings = {{"kind", "deficit_round_robin"}, {"quantum", "192B,128B"}};
    EXPECT_EQ(Link(settings, {2, 2}).picks(10), "0100101001");
    Link resting(settings, {2, 2});
    EXPECT_EQ(resting.picks(1), "0");
    EXPECT_EQ(resting.picks(1, 0b10), "1");
    EXPECT_EQ(resting.picks(2), "01");
}

// The tags are 2, 4, 6, ... for level 0 and 5, 10, ... for level 1.
TEST(SelfClockedFairQueueing, SendsInTheOrderOfTags) {
    EXPECT_EQ(Link({{"kind", "scfq"}, {"weight", "1,2"}}, {2, 10}).picks(7), "0010001");
}

TEST(SelfClockedFairQueueing, ALateLevelStartsAtTheVirtualTime) {
    Link link({{"kind", "scfq"}}, {1, 1});
    link.picks(100, 0b01);
    EXPECT_EQ(link.picks(6), "010101");
}

Settings vlarb(const char* high, const char* low, const char* limit, const char* carry = "false") {
    return {{"kind", "vlarb"},
            {"high", high},
            {"low", low},
            {"high_limit", limit},
            {"carry_deficit", carry}};
}

TEST(VlArbitration, ATurnIsRoundedUpToWholePackets) {
    EXPECT_EQ(Link(vlarb("0:0", "0:40,1:128,2:8", "0"), {32, 32, 32}).picks(14), "00111120011112");
}

TEST(VlArbitration, TheHighLimitLetsOneLowPacketThrough) {
    EXPECT_EQ(Link(vlarb("0:255", "1:255", "0"), {32, 32}).picks(6), "010101");
    // The counter expires when it goes negative, so 4 KiB allows a third 2 KiB packet.
    EXPECT_EQ(Link(vlarb("0:255", "1:255", "1"), {32, 32}).picks(8), "00010001");
    EXPECT_EQ(Link(vlarb("0:1", "1:255", "255"), {64, 64}).picks(900).find('1'), std::string::npos);
}

TEST(VlArbitration, OpenSmDefaultsGiveLaneZeroHalf) {
    EXPECT_NEAR(Link({{"kind", "vlarb"}}, {64, 64, 64, 64}).shares()[0], 0.5, 0.001);
}

TEST(VlArbitration, ACarriedDeficitMakesSmallWeightsCount) {
    EXPECT_NEAR(Link(vlarb("0:0", "0:16,1:48", "0"), {64, 64}).shares()[0], 0.5, 0.001);
    EXPECT_NEAR(Link(vlarb("0:0", "0:16,1:48", "0", "true"), {64, 64}).shares()[0], 0.25, 0.001);
}

TEST(EveryArbiter, PicksOnlyThoseThatCanSendAndInTheEndEachOfThem) {
    for (const ArbiterModel& model : arbiter_models()) {
        Link link({{"kind", model.info.name}, {"table", "0:1,1:50,2:3,3:7"}}, {5, 1, 40, 8});
        Random random(6, 0, Purpose::routing);
        Mask served = 0;
        for (int step = 0; step < 5000; ++step) {
            const Mask ready = 1 + random.below(15);
            const int picked = link.pick(ready);
            ASSERT_TRUE(has_bit(ready, picked)) << model.info.name;
            served |= bit(picked);
        }
        EXPECT_EQ(served, 15) << model.info.name;
    }
}

}  // namespace
}  // namespace lanner
