#include "routing/tables.h"

#include <algorithm>
#include <utility>

#include "core/error.h"

namespace lanner {
namespace {

/// Deals hosts out to ports: each in turn gets the first of those that have the fewest so far.
class Dealer {
public:
    explicit Dealer(const NetworkGraph& graph)
        : tables(graph), graph_(graph), dealt_(graph.all_ports()) {}

    void deal(NodeId node, const std::vector<int>& ports, const std::vector<HostId>& hosts) {
        std::uint32_t* const dealt = &dealt_[graph_.number_of({node, 0})];
        std::uint32_t fewest = std::numeric_limits<std::uint32_t>::max();
        for (const int port : ports) fewest = std::min(fewest, dealt[port]);
        for (auto host = hosts.begin(); host != hosts.end(); ++fewest) {
            for (auto port = ports.begin(); port != ports.end() && host != hosts.end(); ++port) {
                if (dealt[*port] != fewest) continue;
                ++dealt[*port];
                tables.set(node, *host++, *port);
            }
        }
    }

    ForwardingTables tables;

private:
    const NetworkGraph& graph_;
    std::vector<std::uint32_t> dealt_;
};

/// The order in which OpenSM's minhop and updn deal hosts out.
std::vector<Leaf> fullest_leaves_first(const NetworkGraph& graph) {
    std::vector<Leaf> leaves = leaves_of(graph);
    std::stable_sort(leaves.begin(), leaves.end(), [](const Leaf& one, const Leaf& other) {
        return one.hosts.size() > other.hosts.size();
    });
    return leaves;
}

}  // namespace

std::vector<Leaf> leaves_of(const NetworkGraph& graph) {
    std::vector<Leaf> leaves;
    std::vector<std::size_t> one_past(graph.switches());
    for (HostId host = 0; host < graph.hosts(); ++host) {
        const NodeId node = graph.attachment(host).node;
        if (one_past[node] == 0) {
            leaves.push_back({node, {}});
            one_past[node] = leaves.size();
        }
        leaves[one_past[node] - 1].hosts.push_back(host);
    }
    for (Leaf& leaf : leaves) {
        std::sort(leaf.hosts.begin(), leaf.hosts.end(), [&](HostId one, HostId other) {
            return graph.attachment(one).port < graph.attachment(other).port;
        });
    }
    return leaves;
}

Distances::Distances(const NetworkGraph& graph, std::vector<NodeId> starts)
    : order(std::move(starts)), hops(graph.switches(), unreached) {
    for (const NodeId start : order) hops[start] = 0;
    for (std::size_t next = 0; next < order.size(); ++next) {
        const NodeId node = order[next];
        graph.for_each_neighbour(node, [&](int /*port*/, NodeId peer) {
            if (hops[peer] != unreached) return;
            hops[peer] = hops[node] + 1;
            order.push_back(peer);
        });
    }
}

ForwardingTables min_hop_tables(const NetworkGraph& graph) {
    Dealer dealer(graph);
    std::vector<int> ports;
    for (const Leaf& leaf : fullest_leaves_first(graph)) {
        const Distances distances(graph, {leaf.node});
        for (const NodeId node : distances.order) {
            ports.clear();
            graph.for_each_neighbour(node, [&](int port, NodeId peer) {
                if (distances.hops[peer] < distances.hops[node]) ports.push_back(port);
            });
            if (node != leaf.node) dealer.deal(node, ports, leaf.hosts);
        }
    }
    return std::move(dealer.tables);
}

ForwardingTables up_down_tables(const NetworkGraph& graph, const std::vector<NodeId>& roots) {
    const std::vector<NodeId> order = Distances(graph, roots).order;
    std::vector<std::size_t> depth(graph.switches());
    for (std::size_t place = 0; place < order.size(); ++place) depth[order[place]] = place;
    Dealer dealer(graph);
    std::vector<int> ports;
    const std::vector<Leaf> leaves = fullest_leaves_first(graph);
    for (const Leaf& leaf : leaves) {
        std::vector<std::uint32_t> hops(graph.switches(), Distances::unreached);
        hops[leaf.node] = 0;
        const auto route = [&](NodeId node, bool downwards) {
            if (hops[node] != Distances::unreached) return;
            std::uint32_t least = Distances::unreached;
            graph.for_each_neighbour(node, [&](int port, NodeId peer) {
                if (peer == node || (depth[peer] > depth[node]) != downwards || hops[peer] > least)
                    return;
                if (std::exchange(least, hops[peer]) != hops[peer]) ports.clear();
                ports.push_back(port);
            });
            if (least == Distances::unreached) return;
            hops[node] = least + 1;
            dealer.deal(node, ports, leaf.hosts);
        };
        // A switch that can get there downwards must, as it cannot tell how a packet came.
        std::for_each(order.rbegin(), order.rend(), [&](NodeId node) { route(node, true); });
        for (const NodeId node : order) route(node, false);
        for (const Leaf& source : leaves) {
            if (hops[source.node] != Distances::unreached) continue;
            throw InputError("routing.root", "no way leads up from host ", source.hosts.front(),
                             " and then down to host ", leaf.hosts.front(),
                             " under these roots; name a single switch");
        }
    }
    return std::move(dealer.tables);
}

}  // namespace lanner
