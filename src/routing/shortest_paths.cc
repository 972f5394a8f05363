#include "routing/shortest_paths.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "routing/tables.h"

namespace lanner {

ShortestPaths::ShortestPaths(NetworkGraph network, bool start_anywhere, Metric metric)
    : graph_(std::move(network)), levels_(graph_.switches(), unreachable) {
    std::vector<std::uint32_t> leaf_of_switch(graph_.switches());
    for (HostId host = 0; host < graph_.hosts(); ++host) {
        const NodeId node = graph_.attachment(host).node;
        if (std::exchange(levels_[node], 0) != 0) {
            leaf_of_switch[node] = leaves();
            leaves_.push_back(node);
        }
        leaf_of_host_.push_back(leaf_of_switch[node]);
    }
    if (metric == Metric::global_hops_first)
        global_hops_.resize(leaves_.size() * graph_.switches());
    find_levels();
    if (search(start_anywhere)) return;
    orders_levels_ = true;
    search(start_anywhere);
}

bool ShortestPaths::search(bool start_anywhere) {
    // A dragonfly's way round a failure has up to five hops.
    const int most_by_hops = counts_global_hops() ? 5 : 3;
    hops_.assign(leaves_.size() * graph_.switches(), unreachable);
    if (counts_global_hops()) global_hops_ = hops_;
    channels_ = 1;
    for (std::uint32_t leaf = 0; leaf < leaves(); ++leaf) {
        count_channels(leaf, search_from(leaf), start_anywhere);
        if (!orders_levels_ && channels_ > most_by_hops) return false;
    }
    return true;
}

bool ShortestPaths::shares_channels() const {
    bool has_link_in_level = false;
    for (NodeId node = 0; node < graph_.switches() && orders_levels_; ++node) {
        graph_.for_each_neighbour(node, [&](int /*port*/, NodeId peer) {
            has_link_in_level = has_link_in_level || levels_[peer] == levels_[node];
        });
    }
    return has_link_in_level;
}

void ShortestPaths::find_levels() {
    const Distances from_leaves(graph_, leaves_);
    for (const NodeId node : from_leaves.order)
        levels_[node] =
            static_cast<std::uint8_t>(std::min<std::uint32_t>(from_leaves.hops[node], unreachable));
}

std::vector<NodeId> ShortestPaths::search_from(std::uint32_t leaf) {
    const std::size_t row = std::size_t{leaf} * graph_.switches();
    std::uint8_t* const hops = &hops_[row];
    std::vector<NodeId> reached;
    // The switches that one more global hop leads to, each with the hops to there.
    std::vector<std::pair<int, NodeId>> entries = {{0, leaves_[leaf]}};
    for (std::uint8_t global_hops = 0; !entries.empty(); ++global_hops) {
        const auto reach = [&](NodeId node, int distance) {
            if (hops[node] != unreachable) return;
            if (distance == unreachable - 1) {
                throw InputError("topology", "some switches are over ", distance - 1,
                                 " hops apart, which is too far for this routing; add cables");
            }
            hops[node] = static_cast<std::uint8_t>(distance);
            if (counts_global_hops()) global_hops_[row + node] = global_hops;
            reached.push_back(node);
        };
        // Both they and the switches behind them are taken in the order of their hops.
        const auto starts = std::exchange(entries, {});
        auto start = starts.begin();
        for (std::size_t next = reached.size(); next < reached.size() || start != starts.end();) {
            if (start != starts.end() &&
                (next == reached.size() || start->first <= hops[reached[next]] + 1)) {
                reach(start->second, start->first);
                ++start;
                continue;
            }
            const NodeId node = reached[next++];
            graph_.for_each_neighbour(node, [&](int /*port*/, NodeId peer) {
                if (!is_global(node, peer)) {
                    reach(peer, hops[node] + 1);
                } else if (hops[peer] == unreachable) {
                    entries.emplace_back(hops[node] + 1, peer);
                }
            });
        }
    }
    return reached;
}

// A path has as many turns from down to up one way as the other, so they can be counted backwards.
void ShortestPaths::count_channels(std::uint32_t leaf, const std::vector<NodeId>& reached,
                                   bool start_anywhere) {
    // The most turns on a path to each switch: so far, and if it went on upwards.
    std::vector<std::uint8_t> turns(graph_.switches());
    std::vector<std::uint8_t> turns_if_up(graph_.switches());
    for (const NodeId node : reached) {
        if (start_anywhere || levels_[node] == 0) channels_ = std::max(channels_, turns[node] + 1);
        graph_.for_each_neighbour(node, [&](int /*port*/, NodeId peer) {
            if (!leads_closer(peer, node, leaf)) return;
            const int so_far = goes_up(node, peer) ? turns_if_up[node] : turns[node];
            turns[peer] = std::max<int>(turns[peer], so_far);
            turns_if_up[peer] =
                std::max<int>(turns_if_up[peer], so_far + (goes_up(peer, node) ? 1 : 0));
        });
    }
}

}  // namespace lanner
