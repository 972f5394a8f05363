#pragma once

#include <cstdint>
#include <vector>

#include "routing/graph.h"

namespace lanner {

/// The hops from every switch to every leaf, which is a switch with hosts, and the virtual channels
/// that keep all shortest paths free of deadlock.
///
/// A switch's level is its distance from the nearest leaf. A packet takes the next channel whenever
/// it turns: it comes in by a port that leads up, and leaves by another. Within one channel paths
/// then go up and then down, which cannot form a cycle; a tree needs only one.
///
/// A link within a level leads up from both ends, so that in a flat network each hop has a channel
/// of its own and overload does not spread. Where that takes too many channels, such a link leads
/// up only towards the higher number.
class ShortestPaths {
public:
    static constexpr std::uint8_t unreachable = 255;

    /// What makes one path shorter than another.
    enum class Metric : std::uint8_t { hops, global_hops_first };

    /// With `start_anywhere`, there are channels for packets that any switch sends, too.
    explicit ShortestPaths(NetworkGraph network, bool start_anywhere = false,
                           Metric metric = Metric::hops);

    const NetworkGraph& graph() const { return graph_; }
    /// Leaves are numbered in the order of their first hosts.
    std::uint32_t leaves() const { return static_cast<std::uint32_t>(leaves_.size()); }
    NodeId switch_of(std::uint32_t leaf) const { return leaves_[leaf]; }
    std::uint32_t leaf_of(HostId host) const { return leaf_of_host_[host]; }

    int hops(NodeId from, std::uint32_t leaf) const {
        return hops_[std::size_t{leaf} * graph_.switches() + from];
    }

    /// Whether a shortest path from a switch to the leaf goes by way of that neighbour.
    bool leads_closer(NodeId from, NodeId neighbour, std::uint32_t leaf) const {
        const int step = is_global(from, neighbour) ? global_hop + 1 : 1;
        return length(neighbour, leaf) + step == length(from, leaf);
    }

    /// Whether a shortest path from a switch to the leaf `target` passes the leaf `via`.
    bool lies_between(NodeId from, std::uint32_t via, std::uint32_t target) const {
        return length(from, via) + length(switch_of(via), target) == length(from, target);
    }

    bool goes_up(NodeId from, NodeId to) const {
        return levels_[from] != levels_[to] ? levels_[from] < levels_[to]
                                            : !orders_levels_ || from < to;
    }

    /// What the path with the most turns needs.
    int channels() const { return channels_; }
    /// Whether hops within a level share channels, as one for each would take too many.
    bool shares_channels() const;

private:
    /// More than the hops of any two paths together.
    static constexpr int global_hop = 2 * unreachable;

    bool counts_global_hops() const { return !global_hops_.empty(); }

    int length(NodeId from, std::uint32_t leaf) const {
        const std::size_t place = std::size_t{leaf} * graph_.switches() + from;
        return hops_[place] + (counts_global_hops() ? global_hop * global_hops_[place] : 0);
    }

    void find_levels();
    /// Gives up, and returns false, if unordered levels need too many channels.
    bool search(bool start_anywhere);
    /// Fills in the hops to the leaf. Returns the switches that reach it, each after its next hops.
    std::vector<NodeId> search_from(std::uint32_t leaf);
    void count_channels(std::uint32_t leaf, const std::vector<NodeId>& reached,
                        bool start_anywhere);
    bool is_global(NodeId from, NodeId to) const {
        return counts_global_hops() && graph_.group(from) != graph_.group(to);
    }

    NetworkGraph graph_;
    std::vector<NodeId> leaves_;
    std::vector<std::uint32_t> leaf_of_host_;
    std::vector<std::uint8_t> levels_;
    /// By leaf, then by switch.
    std::vector<std::uint8_t> hops_;
    /// Likewise; empty if they do not count.
    std::vector<std::uint8_t> global_hops_;
    int channels_ = 1;
    bool orders_levels_ = false;
};

}  // namespace lanner
