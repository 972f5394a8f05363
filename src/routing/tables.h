// Forwarding tables, as a subnet manager would compute them from a network's graph.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "routing/graph.h"

namespace lanner {

/// The port by which each switch sends packets for each host.
class ForwardingTables {
public:
    explicit ForwardingTables(const NetworkGraph& graph)
        : hosts_(graph.hosts()), ports_(std::size_t{graph.switches()} * hosts_) {
        for (HostId host = 0; host < hosts_; ++host)
            set(graph.attachment(host).node, host, graph.attachment(host).port);
    }

    const std::uint16_t* of(NodeId node) const { return &ports_[std::size_t{node} * hosts_]; }
    void set(NodeId node, HostId host, int port) {
        ports_[std::size_t{node} * hosts_ + host] = static_cast<std::uint16_t>(port);
    }

private:
    HostId hosts_;
    std::vector<std::uint16_t> ports_;
};

/// A switch with hosts.
struct Leaf {
    NodeId node;
    /// In the order of their ports, in which a subnet manager routes them.
    std::vector<HostId> hosts;
};

/// In the order of their first hosts.
std::vector<Leaf> leaves_of(const NetworkGraph& graph);

/// A breadth-first search from some switches.
struct Distances {
    static constexpr std::uint32_t unreached = std::numeric_limits<std::uint32_t>::max();

    Distances(const NetworkGraph& graph, std::vector<NodeId> starts);

    /// The switches that it reached, nearest first.
    std::vector<NodeId> order;
    std::vector<std::uint32_t> hops;
};

/// Each switch's hops from a tree's lowest level, which has the empty leaves and no spine.
using TreeLevels = std::vector<std::uint32_t>;

ForwardingTables min_hop_tables(const NetworkGraph& graph);
/// Refuses roots between which some packet would have to go down and then up.
ForwardingTables up_down_tables(const NetworkGraph& graph, const std::vector<NodeId>& roots);
ForwardingTables fat_tree_tables(const NetworkGraph& graph, const TreeLevels& levels);

}  // namespace lanner
