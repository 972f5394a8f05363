#include <gtest/gtest.h>

#include <cmath>

#include "core/divisor.h"
#include "core/random.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/units.h"
#include "workload/arrivals.h"

namespace lanner {
namespace {

TEST(Units, ReadAsSstSpellsThem) {
    EXPECT_EQ(parse_quantity("12.5GB/s", Unit::bandwidth),
              parse_quantity("100 Gb/s", Unit::bandwidth));
    EXPECT_EQ(parse_quantity("4KiB", Unit::size), 4096);
    EXPECT_EQ(parse_quantity("4kB", Unit::size), 4000);
    EXPECT_EQ(parse_quantity("1.5us", Unit::time), 1'500'000);
    EXPECT_FALSE(parse_quantity("4", Unit::size));
    EXPECT_FALSE(parse_quantity("4ns", Unit::size));
    EXPECT_FALSE(parse_quantity("nan", Unit::number));
}

TEST(Text, ReadsAPythonListLikeAPlainOne) { EXPECT_EQ(split("[1, 'a']", ','), split("1,a", ',')); }

TEST(FlitRate, RoundsAPacketOnceAndNotEachFlit) {
    const FlitRate rate(1, 3e9);
    EXPECT_EQ(rate.time(1), 2667);
    EXPECT_EQ(rate.time(3000), 8'000'000);
}

TEST(Divisor, AgreesWithDivisionOnBothSidesOfEveryKindOfMultiple) {
    Random random(1, 0, Purpose::routing);
    for (int draw = 0; draw < 10'000; ++draw) {
        const auto value = static_cast<std::uint32_t>(1 + random.below(UINT32_MAX >> draw % 32));
        const auto multiple = static_cast<std::uint32_t>(random.word()) / value * value;
        for (const std::uint32_t dividend : {0U, multiple - 1, multiple, UINT32_MAX}) {
            ASSERT_EQ(dividend / Divisor(value), dividend / value);
            ASSERT_EQ(dividend % Divisor(value), dividend % value);
        }
    }
}

TEST(Random, LogAgreesWithTheLibrary) {
    Random random(1, 0, Purpose::arrivals);
    for (int draw = 0; draw < 10'000; ++draw) {
        const double value = random.unit();
        ASSERT_NEAR(Random::log(value), std::log(value), 1e-12);
    }
}

TEST(Geometric, LooksUpWhatTheLogarithmGives) {
    Random random(1, 0, Purpose::arrivals);
    for (const double chance : {0.001, 0.1, 0.4, 0.5, 0.99}) {
        const Geometric failures(chance);
        for (int draw = 0; draw < 10'000; ++draw) {
            const std::uint64_t word = random.word();
            ASSERT_EQ(failures.of(word),
                      std::floor(Random::log(Random::unit_of(word)) / Random::log(1 - chance)));
        }
    }
}

TEST(Geometric, WaitsForEverAtAChanceThatRoundsToNothing) {
    EXPECT_EQ(Geometric(1e-20).of(12345), HUGE_VAL);
    EXPECT_EQ(Geometric(1).of(12345), 0);
}

TEST(Random, StreamsDifferByPurposeAndNode) {
    const auto first = [](int node, Purpose purpose) { return Random(1, node, purpose).word(); };
    EXPECT_NE(first(0, Purpose::arrivals), first(0, Purpose::routing));
    EXPECT_NE(first(0, Purpose::arrivals), first(1, Purpose::arrivals));
}

TEST(Histogram, PlacesAnyValueWithinItsPrecision) {
    Random random(2, 0, Purpose::arrivals);
    for (int draw = 0; draw < 2000; ++draw) {
        const auto value = static_cast<Time>(random.word() >> (4 + random.below(60)));
        Histogram histogram;
        histogram.add(value);
        Time found = -1;
        histogram.for_each([&](Time middle, std::uint64_t /*count*/) { found = middle; });
        ASSERT_LE(std::abs(found - value), value / 512) << value;
    }
}

TEST(TimeSeries, StaysBoundedAndLosesNothing) {
    TimeSeries<std::uint64_t> series(1, 10);
    for (Time time = 0; time < 100'000; time += 100) ++series.at(time);
    std::uint64_t total = 0;
    int bins = 0;
    series.for_each([&](Time /*start*/, std::uint64_t bin) {
        total += bin;
        ++bins;
    });
    EXPECT_EQ(total, 1000);
    EXPECT_LE(bins, 10);
}

TEST(Params, AReaderThatDoesNotSuitTheDeclarationIsRefused) {
    const Parameters declared = {{"share", Unit::number, "0.5", "0..1", "", true}};
    const Settings settings = {{"share", "0.2,0.8"}};
    const Params params(settings, "", declared);
    EXPECT_THROW(params.integer_per_class("share", 2), InputError);
    EXPECT_THROW(params.number("share"), InputError);
    EXPECT_EQ(params.per_class("share", 2), (std::vector{0.2, 0.8}));
}

}  // namespace
}  // namespace lanner
