#include "routing/shortest_paths.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "routing/tables.h"

namespace lanner {

ShortestPaths::ShortestPaths(NetworkGraph network, bool start_anywhere)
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
    find_levels();
    if (search(start_anywhere)) return;
    orders_levels_ = true;
    search(start_anywhere);
}

bool ShortestPaths::search(bool start_anywhere) {
    constexpr int most_by_hops = 3;
    hops_.assign(leaves_.size() * graph_.switches(), unreachable);
    channels_ = 1;
    for (std::uint32_t leaf = 0; leaf < leaves(); ++leaf) {
        search_from(leaf, start_anywhere);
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

// A path has as many turns from down to up one way as the other, so the search can count them.
void ShortestPaths::search_from(std::uint32_t leaf, bool start_anywhere) {
    std::uint8_t* const hops = &hops_[std::size_t{leaf} * graph_.switches()];
    // The most turns on a path to each switch: so far, and if it went on upwards.
    std::vector<std::uint8_t> turns(graph_.switches());
    std::vector<std::uint8_t> turns_if_up(graph_.switches());
    std::vector<NodeId> reached = {leaves_[leaf]};
    hops[leaves_[leaf]] = 0;
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const NodeId node = reached[next];
        const int further = hops[node] + 1;
        if (further == unreachable) {
            throw InputError("topology", "some switches are over ", further - 2,
                             " hops apart, which is too far for this routing; add cables");
        }
        if (start_anywhere || levels_[node] == 0) channels_ = std::max(channels_, turns[node] + 1);
        graph_.for_each_neighbour(node, [&](int /*port*/, NodeId peer) {
            if (hops[peer] < further) return;
            if (std::exchange(hops[peer], further) == unreachable) reached.push_back(peer);
            const int so_far = goes_up(node, peer) ? turns_if_up[node] : turns[node];
            turns[peer] = std::max<int>(turns[peer], so_far);
            turns_if_up[peer] =
                std::max<int>(turns_if_up[peer], so_far + (goes_up(peer, node) ? 1 : 0));
        });
    }
}

}  // namespace lanner
