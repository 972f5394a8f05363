#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/network_config.h"

namespace lanner {

/// Tells the completion detector which of a node's queues hold finite jobs' packets, and which have
/// not moved since it last asked.
class SideBandInspector final : public Inspector, QueueVisitor {
public:
    SideBandInspector(const NetworkConfig& network, Kernel& kernel,
                      const std::vector<JobAccount>& accounts)
        : network_(network),
          side_band_(network.side_band.value_or(SideBand{})),
          kernel_(kernel),
          accounts_(accounts),
          starvable_levels_(network.arbiter_config->make()->starvable_levels() |
                            network.nic_arbiter_config->make()->starvable_levels()) {}

    void inspect(NodeId id, const Node& node, Time now) override;

private:
    using States = std::unordered_set<std::uint64_t>;

    void queue(const QueueState& state) override;
    void backlog(const Place& place, int account) override;
    WaitGraph::Queue number_of(const Place& place) const;

    const NetworkConfig& network_;
    /// Without one there is no detector, and so no inspection.
    SideBand side_band_;
    Kernel& kernel_;
    const std::vector<JobAccount>& accounts_;
    Mask starvable_levels_;
    /// For each node, a hash of each queue's head and wait at the last inspection.
    std::unordered_map<NodeId, States> states_;

    // Of the inspection in progress.
    Time now_ = 0;
    States before_;
    States after_;
};

}  // namespace lanner
