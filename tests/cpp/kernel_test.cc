#include "kernel/kernel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>

#include "core/random.h"

namespace lanner {
namespace {

using Seen = std::tuple<Time, std::uint32_t>;

/// Passes each event on to a random node, near or far, and sometimes wakes itself.
class Relay final : public Node {
public:
    static constexpr Time lookahead = 100;

    /// Messages take as little as 1 ps between the nodes below `clustered`.
    Relay(Kernel& kernel, NodeId id, NodeId clustered, std::vector<std::vector<Seen>>& due,
          std::vector<Seen>& seen)
        : kernel_(kernel),
          id_(id),
          clustered_(clustered),
          due_(due),
          seen_(seen),
          random_(3, id, Purpose::routing) {}

    void step(Time now, Inbox inbox) override {
        EXPECT_GT(now, last_step_) << "one step must get all that is due";
        last_step_ = now;
        for (const Event& event : inbox) {
            seen_.emplace_back(event.time, event.rank());
            if (event.kind == EventKind::wake_up) continue;
            const auto to = static_cast<NodeId>(random_.below(due_.size()));
            const Time least = std::max(id_, to) < clustered_ ? 1 : lookahead;
            const Time delay = least + (Time{random_.below(8)} << random_.below(18));
            const auto port = static_cast<int>(random_.below(4));
            kernel_.send(expected(Event::of(EventKind::side_band, now + delay, to, port)));
            kernel_.wake(
                expected(Event::of(EventKind::wake_up, now + 1 + random_.below(150), id_)));
        }
    }

    void finish(Time /*end*/, FinalStateVisitor& /*visitor*/) override {}

    Event expected(const Event& event) {
        due_[event.node].emplace_back(event.time, event.rank());
        return event;
    }

private:
    Kernel& kernel_;
    NodeId id_;
    NodeId clustered_;
    std::vector<std::vector<Seen>>& due_;
    std::vector<Seen>& seen_;
    Random random_;
    Time last_step_ = -1;
};

/// Runs relays from so many first events each, and checks that each saw all its events in order.
void expect_relayed(Kernel& kernel, NodeId clustered, int first_events, Time stride, Time end) {
    const NodeId nodes = kernel.size();
    std::vector<std::vector<Seen>> due(nodes);
    std::vector<std::vector<Seen>> seen(nodes);
    for (NodeId id = 0; id < nodes; ++id) {
        auto relay = std::make_unique<Relay>(kernel, id, clustered, due, seen[id]);
        for (int port = 0; port < first_events; ++port)
            kernel.send(relay->expected(Event::of(EventKind::side_band, 0, id, port)));
        kernel.add(id, std::move(relay));
    }
    kernel.end_at(end);
    for (Time limit = 0; limit < end;) kernel.run_until(limit += stride);

    for (NodeId id = 0; id < nodes; ++id) {
        std::sort(due[id].begin(), due[id].end());
        due[id].erase(std::lower_bound(due[id].begin(), due[id].end(), Seen{end, 0}),
                      due[id].end());
        EXPECT_GT(seen[id].size(), 1000);
        EXPECT_EQ(seen[id], due[id]);
    }
}

/// How far each call runs, whether there are districts, and whether three nodes form a cluster.
class KernelInStrides : public testing::TestWithParam<std::tuple<Time, bool, bool>> {};

TEST_P(KernelInStrides, GivesEachNodeItsEventsOnceAndInOrder) {
    constexpr NodeId nodes = 5;
    const auto [stride, has_districts, has_cluster] = GetParam();
    const std::vector<NodeId> groups =
        has_cluster ? std::vector<NodeId>{1, 1, 1, 3, 4} : std::vector<NodeId>{0, 1, 2, 3, 4};
    Districts districts = has_districts ? Districts{groups, Relay::lookahead} : Districts{};
    if (has_cluster) districts.cluster_of_node = groups;
    Kernel kernel(nodes, has_districts ? Relay::lookahead / 4 : Relay::lookahead, 1000, districts);
    expect_relayed(kernel, has_cluster ? 3 : 0, 20, stride, 5'000'000);
}

INSTANTIATE_TEST_SUITE_P(Kernel, KernelInStrides,
                         testing::Combine(testing::Values(37, 64, 10'000, 10'000'000),
                                          testing::Bool(), testing::Bool()));

/// Notes whether any slot was narrower than the widest that its lookahead allows.
class SlotWatcher final : public Kernel {
public:
    static constexpr Time widest = 64;

    SlotWatcher() : Kernel(5, Relay::lookahead, 1000) {}

    bool has_narrowed = false;

private:
    void reorder(NodeId* /*first*/, NodeId* /*last*/) override {
        has_narrowed = has_narrowed || window_end() % widest != 0;
    }
};

TEST(Kernel, NarrowsItsSlotsOnlyUnderAHeavyLoadAndKeepsTheOrder) {
    for (const int first_events : {100, 4000}) {
        SlotWatcher kernel;
        expect_relayed(kernel, 0, first_events, 100 * SlotWatcher::widest,
                       3000 * SlotWatcher::widest);
        EXPECT_EQ(kernel.has_narrowed, first_events > 100);
    }
}

std::vector<Time> drain(TimingWheel& wheel) {
    std::vector<Time> times;
    for (Time start = wheel.first_slot(); start != never; start = wheel.first_slot()) {
        const TimingWheel::Slot slot = wheel.take(start);
        slot.for_each([&](const Event& event) {
            EXPECT_EQ(event.time - event.time % wheel.width(), start);
            times.push_back(event.time);
        });
        wheel.recycle(slot);
    }
    std::sort(times.begin(), times.end());
    return times;
}

/// From `first` on, both within the wheel's reach and far beyond it.
std::vector<Time> fill(TimingWheel& wheel, Time first) {
    Random random(5, 0, Purpose::routing);
    std::vector<Time> times(2000);
    for (Time& time : times) {
        time = first + (Time{random.below(1000)} << random.below(12));
        wheel.push(Event::of(EventKind::wake_up, time, 0));
    }
    std::sort(times.begin(), times.end());
    return times;
}

TEST(TimingWheel, KeepsItsEventsAtAnyNewWidth) {
    for (const Time width : {1, 8, 64, 1024}) {
        Pool<TimingWheel::Chunk> chunks;
        TimingWheel wheel(64, 10'000, chunks);
        wheel.take(12'345);
        const std::vector<Time> times = fill(wheel, 12'345);
        wheel.set_width(width, 10'000);
        EXPECT_EQ(wheel.width(), width);
        EXPECT_EQ(drain(wheel), times);
    }
}

TEST(TimingWheel, HandsOverJustTheEventsBeforeTheLimit) {
    for (const Time limit : {0, 1, 500, 512, 513, 100'000, 10'000'000}) {
        Pool<TimingWheel::Chunk> chunks;
        TimingWheel coarse(256, 10'000, chunks);
        TimingWheel fine(4, 1000, chunks);
        const std::vector<Time> times = fill(coarse, 0);
        coarse.hand_over(limit, fine);
        const auto middle = std::lower_bound(times.begin(), times.end(), limit);
        EXPECT_EQ(drain(fine), std::vector<Time>(times.begin(), middle));
        EXPECT_EQ(drain(coarse), std::vector<Time>(middle, times.end()));
    }
}

/// A clock that only the test moves.
struct SteppedClock : std::chrono::steady_clock {
    static time_point now() { return time; }
    static inline time_point time;
};

TEST(SpeedTrial, FollowsTheWayThatCostsLessForEachEvent) {
    SpeedTrial<SteppedClock> trial;
    const auto aided_share = [&](int aided_cost) {
        constexpr int calls = 3200;
        int aided = 0;
        for (int call = 0; call < calls; ++call) {
            const int events = 1 + call % 2 * 9;
            trial.run(events, [&](bool is_aided) {
                aided += is_aided ? 1 : 0;
                SteppedClock::time +=
                    std::chrono::nanoseconds(events * (is_aided ? aided_cost : 100));
            });
        }
        return static_cast<double>(aided) / calls;
    };
    EXPECT_GT(aided_share(80), 0.9);
    EXPECT_LT(aided_share(120), 0.1);
    EXPECT_GT(aided_share(80), 0.9);
}

}  // namespace
}  // namespace lanner
