#pragma once

#include <algorithm>
#include <vector>

#include "switch/switch.h"

namespace lanner {

/// Yum et al., "Investigating QoS Support for Traffic Mixes with the MediaWorm Router": its
/// wormhole router, or the circuit switching one. The defaults are those of its Table 1.
class Wormhole final : public SwitchConfig {
public:
    Wormhole(const Params& params, const TrafficClasses& classes, Switching how);

    std::unique_ptr<Node> build(SwitchContext context) const override;
    std::string why_outputs_stay_empty() const override { return {}; }
    std::string why_shares_are_missed(const ArbiterConfig& arbiter, int /*ports*/) const override {
        if (has_full_crossbar) {
            if (std::count(vcs.begin(), vcs.end(), 1) == 0) return {};
            return "a class with one VC has nothing to send between two worms; raise switch.vcs";
        }
        if (!arbiter.weighs_classes) return {};
        return "a multiplexed crossbar has it at each input, where it cannot weigh one input "
               "against another; set switch.crossbar to \"full\"";
    }
    std::vector<std::string> check(const LinkDemands& links) const override;
    int circuits(int level) const override {
        return switching == Switching::circuits ? vcs[level] : 0;
    }
    int host_vcs(int level) const override { return vcs[level]; }

    /// By class.
    std::vector<int> vcs;
    int buffer_flits;
    bool has_full_crossbar;
    /// Whether the VCs between routers are drawn too, as those on a host's link are.
    bool draws_every_vc;
    /// Null where the experiment's arbiter also interleaves the flits on each NIC's link.
    std::unique_ptr<const ArbiterConfig> nic_multiplexer;
};

}  // namespace lanner
