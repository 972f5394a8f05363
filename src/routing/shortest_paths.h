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

    /// With `start_anywhere`, there are channels for packets that any switch sends, too.
    explicit ShortestPaths(NetworkGraph network, bool start_anywhere = false);

    const NetworkGraph& graph() const { return graph_; }
    /// Leaves are numbered in the order of their first hosts.
    std::uint32_t leaves() const { return static_cast<std::uint32_t>(leaves_.size()); }
    NodeId switch_of(std::uint32_t leaf) const { return leaves_[leaf]; }
    std::uint32_t leaf_of(HostId host) const { return leaf_of_host_[host]; }

    int hops(NodeId from, std::uint32_t leaf) const {
        return hops_[std::size_t{leaf} * graph_.switches() + from];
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
    void find_levels();
    /// Gives up, and returns false, if unordered levels need too many channels.
    bool search(bool start_anywhere);
    void search_from(std::uint32_t leaf, bool start_anywhere);

    NetworkGraph graph_;
    std::vector<NodeId> leaves_;
    std::vector<std::uint32_t> leaf_of_host_;
    std::vector<std::uint8_t> levels_;
    /// By leaf, then by switch.
    std::vector<std::uint8_t> hops_;
    int channels_ = 1;
    bool orders_levels_ = false;
};

}  // namespace lanner
