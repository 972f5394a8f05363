#include <gtest/gtest.h>

#include "core/error.h"
#include "switch/wormhole/vc_multiplexer.h"

namespace lanner {
namespace {

/// Endless messages of one flit, all there from the start.
struct Backlog {
    static Time front_arrival() { return 0; }
    static bool is_at_head() { return true; }
    Time front_vtick() const { return vtick; }

    Time vtick;
};

TEST(VcMultiplexer, OnlyACircuitKeepsItsClockFromMessageToMessage) {
    const Settings settings = {{"kind", "virtual_clock"}};
    const auto arbiter_config = configure(models<ArbiterModel>(), settings, "", TrafficClasses(1));
    const std::array<Backlog, 2> vcs = {{{10}, {25}}};
    for (const bool is_circuit : {false, true}) {
        VcMultiplexer multiplexer(*arbiter_config, 4, 1, 1, is_circuit);
        std::string picks;
        for (Time now = 0; now < 4; ++now)
            picks += std::to_string(multiplexer.pick(0b11, vcs.data(), VcLayout({2}, 1), now));
        EXPECT_EQ(picks, is_circuit ? "0010" : "0000");
    }
}

}  // namespace
}  // namespace lanner
