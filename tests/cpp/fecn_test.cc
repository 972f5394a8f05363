// The marking of FECN and of DCQCN, and FECN's table of delays.
#include <gtest/gtest.h>

#include "congestion/congestion.h"

namespace lanner {
namespace {

constexpr int flit_bytes = 64;
constexpr double link_rate = 100e9;

std::unique_ptr<CongestionConfig> scheme(const char* kind, Settings settings) {
    settings["kind"] = kind;
    return configure(models<CongestionModel>(), settings, "", TrafficClasses{{"p", 4096}});
}

/// Port 0 leads to a host and port 1 to a switch. Each queue holds 1,600 flits.
class TwoPorts final : public SwitchView {
public:
    TwoPorts(const char* kind, const Settings& settings)
        : config_(scheme(kind, settings)),
          point_(config_->at_switch({*this,
                                     0,
                                     1,
                                     flit_bytes,
                                     {{true, true, link_rate, 1600, 1600, 1600},
                                      {false, false, link_rate, 1600, 1600, 1600}}})) {}

    /// The share of packets that are marked as they leave a queue of that length.
    double marked(int port, int queued, bool has_credit = true, int flits = 1) {
        constexpr int packets = 20'000;
        queued_ = queued;
        has_credit_ = has_credit;
        marks_ = 0;
        Packet packet{};
        packet.flits = static_cast<std::uint16_t>(flits);
        packet.bytes = flits * flit_bytes;
        for (int each = 0; each < packets; ++each) point_->leave_output(port, packet, 0);
        return static_cast<double>(marks_) / packets;
    }

    void mark(Packet& /*packet*/, int /*port*/, Time /*now*/) override { ++marks_; }
    int flits_queued_with(const Packet& packet, int /*port*/) const override {
        return queued_ - packet.flits;
    }
    int room_of_queue(const Packet& /*packet*/, int /*port*/) const override { return 1600; }
    bool is_cleared(const Packet& /*packet*/, int /*port*/) const override { return has_credit_; }

    void count(const Counter& /*counter*/, int /*port*/, int /*level*/, Time /*now*/) override {}
    const Packet* next_at_output(int /*port*/, Mask /*classes*/) const override { return nullptr; }
    void for_each_at_input(int /*port*/,
                           const std::function<void(const Packet&)>& /*visit*/) const override {}
    int port_of(HostId /*host*/) const override { return -1; }
    void call_after_allocation() override {}
    void notify_source(const Packet& /*about*/, int /*port*/, int /*feedback*/,
                       Time /*now*/) override {}
    void warn_routing(int /*port*/, int /*feedback*/, Time /*now*/) override {}
    void warn_routing_about(const Packet& /*packet*/, int /*output*/, int /*feedback*/,
                            Time /*now*/) override {}

private:
    std::unique_ptr<CongestionConfig> config_;
    std::unique_ptr<CongestionPoint> point_;
    int queued_ = 0;
    int marks_ = 0;
    bool has_credit_ = true;
};

class Sender final : public Recorder {
public:
    explicit Sender(const Settings& settings)
        : config_(scheme("fecn", settings)),
          point_(config_->at_sender({*this, 0, 0, link_rate, flit_bytes})) {}

    void add(const Counter& /*counter*/, std::uint64_t /*amount*/, NodeId /*node*/, int /*port*/,
             int /*level*/, Time /*now*/) override {}

    void receive_becns(int count, HostId from, Time now = 0) {
        Packet becn{};
        becn.source = from;
        for (int each = 0; each < count; ++each) point_->receive_notification(becn, now);
    }

    /// The flow's share of the link, by the wait after one packet.
    double rate(HostId destination, Time now = 0) {
        constexpr double on_wire = 8.0 * 128 * flit_bytes * second / link_rate;
        Packet packet{};
        packet.destination = destination;
        packet.flits = 128;
        const Time class_next = point_->send(packet, now);
        const Time next = std::max(class_next, point_->earliest_start(destination, packet.flits));
        return next <= now ? 1 : on_wire / static_cast<double>(next - now);
    }

private:
    std::unique_ptr<CongestionConfig> config_;
    std::unique_ptr<ReactionPoint> point_;
};

TEST(FecnMarking, BeginsAboveSixteenthsOfTheQueue) {
    TwoPorts half("fecn", {});
    EXPECT_EQ(half.marked(1, 800), 0);
    EXPECT_EQ(half.marked(1, 801), 1);
    TwoPorts keenest("fecn", {{"threshold", "15"}});
    EXPECT_EQ(keenest.marked(1, 100), 0);
    EXPECT_EQ(keenest.marked(1, 101), 1);
    EXPECT_EQ(keenest.marked(1, 128, true, 128), 0);
    EXPECT_EQ(TwoPorts("fecn", {{"threshold", "1"}}).marked(1, 1500, true, 300), 1);
}

TEST(FecnMarking, AVictimMarksOnlyIfItIsNamed) {
    const auto as_victims = [](const Settings& settings) {
        TwoPorts ports("fecn", settings);
        return std::vector{ports.marked(0, 1000, false), ports.marked(1, 1000, false)};
    };
    EXPECT_EQ(as_victims({}), (std::vector{1., 0.}));
    EXPECT_EQ(as_victims({{"victims", "none"}}), (std::vector{0., 0.}));
    EXPECT_EQ(as_victims({{"victims", "all"}}), (std::vector{1., 1.}));
    EXPECT_EQ(as_victims({{"victim_mask", "0xF2"}}), (std::vector{0., 1.}));
}

TEST(FecnMarking, SparesShortPacketsAndAllButOneInTheMarkingRate) {
    TwoPorts ports("fecn", {{"least_packet", "512B"}, {"marking_rate", "3"}});
    EXPECT_EQ(ports.marked(1, 1000, true, 7), 0);
    EXPECT_NEAR(ports.marked(1, 1000, true, 8), 0.25, 0.01);
}

TEST(RedMarking, RisesFromKminToPmaxAtKmaxAndThenMarksAll) {
    TwoPorts ports("dcqcn", {{"k_min", "6400B"}, {"k_max", "32000B"}, {"p_max", "0.2"}});
    EXPECT_EQ(ports.marked(1, 101), 0);
    EXPECT_NEAR(ports.marked(1, 301), 0.1, 0.01);
    EXPECT_NEAR(ports.marked(1, 501), 0.2, 0.01);
    EXPECT_EQ(ports.marked(1, 502), 1);
}

TEST(Cnps, GoToAFlowAtMostOnceInTheInterval) {
    const auto config = scheme("dcqcn", {});
    const auto receiver = config->at_receiver();
    Packet packet{};
    EXPECT_TRUE(receiver->notifies(packet, 0));
    EXPECT_FALSE(receiver->notifies(packet, 50'000 * nanosecond - 1));
    EXPECT_TRUE(receiver->notifies(packet, 50'000 * nanosecond));
    packet.source = 1;
    EXPECT_TRUE(receiver->notifies(packet, 50'000 * nanosecond));
    packet.level = 1;
    EXPECT_TRUE(receiver->notifies(packet, 50'000 * nanosecond));
}

TEST(FecnTable, AnIndexGivesTheRateOfItsEntryToItsFlowAlone) {
    Sender sender({{"table", "0:0,2:1,0:3"}, {"timer", "0ps"}});
    sender.receive_becns(1, 7);
    EXPECT_NEAR(sender.rate(7), 1 / (1 + 1.0 / 4), 1e-5);
    sender.receive_becns(9, 7);
    EXPECT_NEAR(sender.rate(7, second), 0.25, 1e-5);
    EXPECT_EQ(sender.rate(8), 1);
}

TEST(FecnTable, AnIndexForTheClassSlowsEveryFlow) {
    Sender sender({{"table", "0:0,0:1"}, {"index_for", "class"}});
    sender.receive_becns(1, 7);
    EXPECT_NEAR(sender.rate(8), 0.5, 1e-5);
}

TEST(FecnTable, OmniPathsDefaultsEndAt100EighthsAndRecoverIn127Timers) {
    constexpr Time timer = 10'240 * nanosecond;
    Sender sender({{"index_increase", "5"}, {"timer", "10.24us"}});
    sender.receive_becns(26, 1);
    EXPECT_NEAR(sender.rate(1), 1 / (1 + 100.0 / 8), 1e-5);
    EXPECT_LT(sender.rate(1, 125 * timer), 1);
    EXPECT_EQ(sender.rate(1, 127 * timer), 1);
}

TEST(FecnTable, OneBecnInFiveTimersHoldsTheIndex) {
    constexpr Time timer = 10'240 * nanosecond;
    Sender sender({{"index_increase", "5"}, {"timer", "10.24us"}});
    sender.receive_becns(8, 1);
    const double held = sender.rate(1);
    for (int round = 1; round <= 100; ++round) sender.receive_becns(1, 1, 5 * timer * round);
    EXPECT_EQ(sender.rate(1, 500 * timer), held);
}

TEST(FecnTable, EveryFlowStartsAtTheLeastIndex) {
    EXPECT_NEAR(Sender({{"table", "0:0,0:1"}, {"least_index", "1"}}).rate(3), 0.5, 1e-5);
}

}  // namespace
}  // namespace lanner
