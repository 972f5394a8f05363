#include "engine/districts.h"

#include <algorithm>
#include <limits>

namespace lanner {
namespace {

constexpr std::uint32_t unplaced = std::numeric_limits<std::uint32_t>::max();

Time longest_cable_between_switches(const Netlist& netlist) {
    Time longest = 0;
    for (NodeId node = 0; node < netlist.switches(); ++node) {
        for (int port = 0; port < netlist.ports(node); ++port) {
            const Netlist::Plug& plug = netlist.plug(node, port);
            if (plug.connected() && !netlist.is_host(plug.peer))
                longest = std::max(longest, netlist.cable(plug).latency);
        }
    }
    return longest;
}

/// Places all that `first` reaches without a cable of `cut` or longer. Returns their ports.
int place_neighbourhood(const Netlist& netlist, NodeId first, Time cut, std::uint32_t district,
                        std::vector<std::uint32_t>& of_node) {
    int ports = 0;
    of_node[first] = district;
    for (std::vector<NodeId> open = {first}; !open.empty();) {
        const NodeId node = open.back();
        open.pop_back();
        ports += netlist.ports(node);
        for (int port = 0; port < netlist.ports(node); ++port) {
            const Netlist::Plug& plug = netlist.plug(node, port);
            if (!plug.connected() || of_node[plug.peer] != unplaced) continue;
            if (!netlist.is_host(plug.peer) && netlist.cable(plug).latency >= cut) continue;
            of_node[plug.peer] = district;
            open.push_back(plug.peer);
        }
    }
    return ports;
}

Districts cut_at_longest_cables(const NetworkConfig& network, int region, Time longest_window,
                                int least_ports) {
    const Netlist& netlist = network.netlist;
    const Time cut = longest_cable_between_switches(netlist);
    const Time window =
        std::min({cut, longest_window, network.side_band ? network.side_band->leg() : never});
    if (window < 2 * network.lookahead()) return {};

    Districts districts{std::vector<std::uint32_t>(network.kernel_nodes(), unplaced), window};
    std::uint32_t district = 0;
    int ports = 0;
    for (NodeId node = 0; node < netlist.switches(); ++node) {
        if (netlist.region(node) != region || districts.of_node[node] != unplaced) continue;
        if (ports >= least_ports) {
            ++district;
            ports = 0;
        }
        ports += place_neighbourhood(netlist, node, cut, district, districts.of_node);
    }
    std::replace(districts.of_node.begin(), districts.of_node.end(), unplaced, 0U);
    return district == 0 ? Districts{} : districts;
}

}  // namespace

Districts districts_of(const NetworkConfig& network, int region, Time longest_window,
                       int least_ports) {
    Districts districts = cut_at_longest_cables(network, region, longest_window, least_ports);
    if (!network.clusters_hosts) return districts;
    const Netlist& netlist = network.netlist;
    for (NodeId node = 0; node < network.kernel_nodes(); ++node) {
        const bool is_host = node < netlist.nodes() && netlist.is_host(node);
        districts.cluster_of_node.push_back(is_host ? netlist.plug(node, 0).peer : node);
    }
    return districts;
}

}  // namespace lanner
