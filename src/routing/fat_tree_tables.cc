// Tables for a fat tree, after Zahavi et al., "Optimized InfiniBand Fat-Tree Routing for Shift
// All-to-All Communication Patterns". Each host gets one way down from the top, on the links that
// carry the fewest hosts so far, and all traffic for it climbs to meet that way.
#include <algorithm>
#include <utility>

#include "routing/tables.h"

namespace lanner {
namespace {

class FatTreeRouting {
public:
    FatTreeRouting(const NetworkGraph& graph, const TreeLevels& levels)
        : tables(graph),
          graph_(graph),
          leaves_(leaves_of(graph)),
          levels_(levels),
          carried_(graph.all_ports()),
          carried_from_above_(graph.all_ports()),
          routes_(graph.switches()) {
        std::size_t most_hosts = 0;
        for (const Leaf& leaf : leaves_) {
            (levels_[leaf.node] == 0 ? lowest_sources_ : higher_sources_).push_back(leaf.node);
            if (levels_[leaf.node] == 0) most_hosts = std::max(most_hosts, leaf.hosts.size());
        }
        for (const Leaf& leaf : leaves_) {
            const Distances distances(graph, {leaf.node});
            hops_ = distances.hops;
            // No packet from a host passes most switches, but a switch's own may start there.
            for (const NodeId node : distances.order) {
                if (node == leaf.node) continue;
                const int port = least_used_port(node);
                for (const HostId host : leaf.hosts) tables.set(node, host, port);
            }
            for (const HostId host : leaf.hosts) route_to(host, leaf.node);
            // Routing a leaf's missing hosts too keeps the later leaves' ways in step.
            for (auto n = leaf.hosts.size(); n < most_hosts && levels_[leaf.node] == 0; ++n)
                route_to(missing_host, leaf.node);
        }
    }

    ForwardingTables tables;

private:
    using End = NetworkGraph::End;

    static constexpr HostId missing_host = std::numeric_limits<HostId>::max();

    /// A switch's port for the last host for which it was given one.
    struct Route {
        std::size_t turn = 0;
        int port = 0;
    };

    void route_to(HostId host, NodeId leaf) {
        host_ = host;
        routes_[leaf].turn = ++turn_;
        for (NodeId node = leaf; node != NetworkGraph::no_switch; node = climb_from(node))
            gather_below(node);
        // Where cables are missing, some leaves cannot meet the way down by a shortest path.
        for (const NodeId source : lowest_sources_) join_from(source);
        // If the few hosts of a spine counted as load, the ways down would shun that spine.
        std::swap(carried_, carried_from_above_);
        for (const NodeId source : higher_sources_) join_from(source);
        std::swap(carried_, carried_from_above_);
    }

    /// Routes the host from that switch to the first one that has a port for it.
    void join_from(NodeId node) {
        while (!is_routed(node)) {
            const End end{node, least_used_port(node)};
            take(end);
            node = graph_.peer(end).node;
        }
    }

    /// Extends the way down by one level. Returns its new top, if there is one.
    NodeId climb_from(NodeId node) {
        End best;
        graph_.for_each_neighbour(node, [&](int port, NodeId peer) {
            if (levels_[peer] <= levels_[node] || hops_[peer] <= hops_[node]) return;
            const End down = graph_.peer({node, port});
            if (best.node == NetworkGraph::no_switch || carried(down) < carried(best)) best = down;
        });
        if (best.node != NetworkGraph::no_switch) take(best);
        return best.node;
    }

    /// Sends the switches beneath `top` up to it, where that is a shortest way.
    void gather_below(NodeId top) {
        open_ = {top};
        while (!open_.empty()) {
            const NodeId node = open_.back();
            open_.pop_back();
            const std::size_t first_child = open_.size();
            graph_.for_each_neighbour(node, [&](int port, NodeId child) {
                if (levels_[child] >= levels_[node] || hops_[child] <= hops_[node]) return;
                const End up = graph_.peer({node, port});
                if (!is_routed(child)) {
                    take(up);
                    open_.push_back(child);
                } else if (const End taken{child, routes_[child].port};
                           graph_.peer(taken).node == node && carried(up) + 1 < carried(taken)) {
                    // A parallel cable carries fewer hosts.
                    --carried(taken);
                    take(up);
                }
            });
            if (levels_[node] == 1) open_.resize(first_child);
        }
    }

    int least_used_port(NodeId node) {
        int best = -1;
        graph_.for_each_neighbour(node, [&](int port, NodeId peer) {
            if (hops_[peer] >= hops_[node]) return;
            if (best < 0 || carried({node, port}) < carried({node, best})) best = port;
        });
        return best;
    }

    void take(End end) {
        if (host_ != missing_host) tables.set(end.node, host_, end.port);
        routes_[end.node] = {turn_, end.port};
        ++carried(end);
    }

    bool is_routed(NodeId node) const { return routes_[node].turn == turn_; }
    std::uint32_t& carried(End end) { return carried_[graph_.number_of(end)]; }

    const NetworkGraph& graph_;
    std::vector<Leaf> leaves_;
    const TreeLevels& levels_;
    /// The switches with hosts: those on the lowest level, and those above it.
    std::vector<NodeId> lowest_sources_;
    std::vector<NodeId> higher_sources_;
    /// For each port, how many hosts' traffic leaves by it.
    std::vector<std::uint32_t> carried_;
    /// The same for the traffic of hosts above the lowest level, which is balanced by itself.
    std::vector<std::uint32_t> carried_from_above_;
    std::vector<Route> routes_;
    /// The host that is being routed, how many were before it, and each switch's hops to it.
    HostId host_ = 0;
    std::size_t turn_ = 0;
    std::vector<std::uint32_t> hops_;
    std::vector<NodeId> open_;
};

/// A cable between two leaves would be a shortest path, and overloaded or part of a credit loop.
NetworkGraph without_cables_between_leaves(NetworkGraph graph, const TreeLevels& levels) {
    for (NodeId node = 0; node < graph.switches(); ++node) {
        graph.for_each_neighbour(node, [&](int port, NodeId peer) {
            if (levels[node] == 0 && levels[peer] == 0) graph.connect({node, port}, {});
        });
    }
    return graph;
}

}  // namespace

ForwardingTables fat_tree_tables(const NetworkGraph& graph, const TreeLevels& levels) {
    const NetworkGraph tree = without_cables_between_leaves(graph, levels);
    return std::move(FatTreeRouting(tree, levels).tables);
}

}  // namespace lanner
