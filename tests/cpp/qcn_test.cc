#include <gtest/gtest.h>

#include "congestion/qcn.h"
#include "routing/routing.h"

namespace lanner {
namespace {

template <class Rules>
Rules rules_of(const Settings& settings) {
    return Rules(Params(settings, "", Rules::parameters()));
}

TEST(QcnSampler, SamplesEveryFewPacketsAndSaturatesAtTwiceTheEquilibrium) {
    const auto rules = rules_of<SamplingRules>({{"sample_packets", "10"}, {"sample_tick", "0ns"}});
    QcnSampler point(rules, 100);
    std::vector<int> feedback;
    for (int packet = 1; packet <= 50; ++packet) {
        const int value = point.enter(1, rules, packet * second);
        if (packet % 10 == 0) feedback.push_back(value);
        EXPECT_TRUE(packet % 10 == 0 || value == 0);
    }
    EXPECT_EQ(feedback, (std::vector{0, 0, 31, 63, 63}));
}

TEST(QcnSampler, WeighsGrowthAndCountsTicks) {
    const auto rules = rules_of<SamplingRules>({{"weight", "2"}});
    QcnSampler point(rules, 100);
    EXPECT_EQ(point.enter(10, rules, 98 * rules.tick), 0);
    // (20 - 20) + 2 x 20, of at most 20 x 5.
    EXPECT_EQ(point.enter(10, rules, 98 * rules.tick), 63 * 40 / 100);
}

TEST(QcnSampler, MeasuresGrowthAndTicksFromItsLastSample) {
    const auto rules = rules_of<SamplingRules>({{"weight", "2"}, {"sample_packets", "2"}});
    QcnSampler point(rules, 100);
    EXPECT_EQ(point.enter(10, rules, 0), 0);
    EXPECT_EQ(point.enter(20, rules, rules.tick), 63 * (10 + 2 * 30) / 100);
    point.leave(5);
    EXPECT_EQ(point.enter(5, rules, rules.tick), 0);
    EXPECT_EQ(point.enter(10, rules, rules.tick), 63 * (20 + 2 * 10) / 100);
}

TEST(QcnSampler, FindsNoCongestionInALonePacketLongerThanTheEquilibrium) {
    const auto rules = rules_of<SamplingRules>({{"sample_packets", "1"}});
    QcnSampler point(rules, 100);
    EXPECT_EQ(point.enter(40, rules, 0), 0);
    EXPECT_EQ(point.enter(40, rules, 0), 63);
}

TEST(QcnRateLimiter, CutsByTheFeedbackAndRecoversByHalves) {
    const auto rules = rules_of<ReactionRules>({});
    QcnRateLimiter point(rules, 1e10);
    point.cut(32, 0);
    EXPECT_EQ(point.rate(), 7.5e9);
    EXPECT_EQ(point.send(75'000, 0), 80'000 * nanosecond);
    point.send(75'000, 0);
    EXPECT_EQ(point.rate(), 8.75e9);
    point.cut(32, 0);
    for (int cycle = 0; cycle < 5; ++cycle) point.send(150'000, 0);
    const double gap = 8.75e9 / 4 / 32;
    EXPECT_EQ(point.rate(), 8.75e9 - gap);
    point.send(75'000, 0);
    EXPECT_EQ(point.rate(), 8.75e9 + (5e6 - gap) / 2);
    point.send(1, second);
    EXPECT_EQ(point.rate(), 1e10);
}

TEST(QcnRateLimiter, QuickCutsKeepTheFirstTargetAndStopAtTheLeastRate) {
    const auto rules = rules_of<ReactionRules>({{"least_rate", "4Gb/s"}});
    QcnRateLimiter point(rules, 1e10);
    for (int cut = 0; cut < 9; ++cut) point.cut(32, 0);
    EXPECT_EQ(point.rate(), 4e9);
    point.send(rules.cycle_bytes, 0);
    EXPECT_EQ(point.rate(), 7e9);
}

TEST(QcnRateLimiter, ATargetOverTenTimesTheRateIsDividedByEight) {
    const auto rules = rules_of<ReactionRules>({{"least_rate", "500Mb/s"}});
    QcnRateLimiter point(rules, 1e10);
    for (int cut = 0; cut < 20; ++cut) point.cut(32, 0);
    point.send(rules.cycle_bytes, 0);
    EXPECT_EQ(point.rate(), (5e8 + 1e10 / 8) / 2);
}

TEST(QcnRateLimiter, ACutRestartsTheTimerAndFastRecovery) {
    const auto rules = rules_of<ReactionRules>({{"fast_cycles", "1"}});
    const Time cycle = rules.cycle_time;
    QcnRateLimiter point(rules, 1e10);
    point.cut(64, 0);
    point.send(rules.cycle_bytes, cycle);
    EXPECT_EQ(point.rate(), 8.75e9);
    point.cut(64, cycle + 1);
    point.send(1, 2 * cycle);
    EXPECT_EQ(point.rate(), 8.75e9 / 2);
    point.send(rules.cycle_bytes, 2 * cycle + 1);
    EXPECT_EQ(point.rate(), 8.75e9 * 7 / 8);
}

TEST(QcnRateLimiter, IncreasesByEverLargerStepsOnceBytesAndTimerArePastFastRecovery) {
    const auto rules = rules_of<ReactionRules>({{"fast_cycles", "0"}});
    QcnRateLimiter point(rules, 1e10);
    point.cut(64, 0);
    // Each cycle halves the way to the target, which gives the target away.
    const auto target_after = [&](std::int64_t bytes, Time now) {
        const double before = point.rate();
        point.send(bytes, now);
        return 2 * point.rate() - before;
    };
    EXPECT_EQ(target_after(rules.cycle_bytes, 0), 1e10 + 5e6);
    EXPECT_EQ(target_after(rules.cycle_bytes, 0), 1e10 + 10e6);
    EXPECT_EQ(target_after(1, rules.cycle_time), 1e10 + 10e6 + 50e6);
    EXPECT_EQ(target_after(1, rules.cycle_time * 3 / 2), 1e10 + 10e6 + 150e6);
}

/// Switch 0 of Figure 3's dragonfly: 2 hosts, then 3 local and 2 global ports.
class QcnSwitchZero {
public:
    explicit QcnSwitchZero(Settings settings) {
        settings.insert({{"kind", "qcn"},
                         {"topology.hosts_per_switch", "2"},
                         {"topology.switches_per_group", "4"},
                         {"topology.global_links_per_switch", "2"},
                         {"topology.groups", "9"}});
        routing_ = configure(models<RoutingModel>(), settings, "",
                             RoutingContext(settings, 1, TrafficClasses(1)));
        router_ = routing_->make(0);
        std::vector<PortPlan> ports(7);
        for (PortPlan& port : ports) port.link.bandwidth = 1;
        router_->attach({{}, 0, ports, LaneMap::one_each(1), {}});
    }

    Router* operator->() { return router_.get(); }

    /// Of packets for the last group, whose minimal port is 4.
    double minimal_share() {
        constexpr int packets = 20'000;
        int minimal = 0;
        for (int count = 0; count < packets; ++count) {
            Packet packet{};
            packet.destination = 71;
            const int port = router_->route(packet, 1).port;
            EXPECT_EQ(port, packet.is_misrouted ? 6 : 4);
            minimal += port == 4 ? 1 : 0;
        }
        return static_cast<double>(minimal) / packets;
    }

private:
    std::unique_ptr<RoutingConfig> routing_;
    std::unique_ptr<Router> router_;
};

TEST(QcnSwitch, TheBaseDesignDecreasesByAFactorAndIncreasesByAStep) {
    QcnSwitchZero router({{"feedback_comparison", "false"}, {"increase", "0.25"}});
    router->notified(4, 48, 0);
    EXPECT_NEAR(router.minimal_share(), 0.25, 0.01);
    router->end_step(0);
    EXPECT_NEAR(router.minimal_share(), 0.5, 0.01);
}

// Figure 4: a feedback of 60 among high ones, and alone.
TEST(QcnSwitch, ComparisonTellsUniformFromAdversarial) {
    QcnSwitchZero uniform(Settings{});
    for (const int port : {2, 3, 5, 6}) uniform->notified(port, 25, 0);
    uniform->notified(4, 60, 0);
    EXPECT_EQ(uniform.minimal_share(), 1);

    QcnSwitchZero adversarial(Settings{{"increase", "0.1"}});
    adversarial->notified(4, 60, 0);
    EXPECT_NEAR(adversarial.minimal_share(), 1 - 48.0 / 64, 0.01);
    adversarial->notified(2, 20, 0);
    adversarial->notified(4, 1, 0);
    EXPECT_NEAR(adversarial.minimal_share(), 0.35, 0.01);
}

TEST(QcnSwitch, OldFeedbackFades) {
    QcnSwitchZero router(Settings{{"feedback_half_life", "1ns"}});
    for (const int port : {2, 3, 5, 6}) router->notified(port, 25, 0);
    router->notified(4, 60, 2 * nanosecond);
    EXPECT_NEAR(router.minimal_share(), 1 - (60 - 17) / 64.0, 0.01);
}

}  // namespace
}  // namespace lanner
