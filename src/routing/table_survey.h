// What forwarding tables do to a network as a whole.
#pragma once

#include <vector>

#include "port/lane_map.h"
#include "routing/tables.h"

namespace lanner {

/// Links are those between switches, and each direction counts.
struct TableSurvey {
    TableSurvey(const NetworkGraph& graph, const ForwardingTables& tables,
                const TreeLevels& levels);

    std::size_t links = 0;
    /// Those on no path between two hosts.
    std::size_t idle_links = 0;
    /// Whether some path goes down a tree's levels and up again. If none does, none can deadlock.
    bool has_valley = false;
};

struct LaneOfLink {
    NetworkGraph::End sender;
    int lane;
};

/// A cycle in which each lane may wait for credit from the next; empty if there is none.
std::vector<LaneOfLink> find_credit_loop(const NetworkGraph& graph, const ForwardingTables& tables,
                                         const LaneMap& lanes, int classes);

}  // namespace lanner
