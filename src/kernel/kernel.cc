#include "kernel/kernel.h"

#include <algorithm>
#include <utility>

namespace lanner {
namespace {

/// A sweep pays if it fetches no more lines than this for each event that follows.
constexpr std::size_t lines_per_event = 16;
/// About the size of a switch or a host, without its vectors.
constexpr std::size_t node_lines = 6;

}  // namespace

Kernel::Kernel(NodeId nodes, Time lookahead, Time horizon, Districts districts,
               RemoteSink* remote_sink)
    : nodes_(nodes),
      horizon_(horizon),
      window_(districts.window),
      remote_sink_(remote_sink),
      active_(nodes + 1),
      node_events_(lookahead),
      cluster_of_node_(std::move(districts.cluster_of_node)) {
    districts.of_node.resize(nodes);
    const auto last = *std::max_element(districts.of_node.begin(), districts.of_node.end());
    districts_.reserve(last + 1);
    while (districts_.size() <= last) districts_.push_back({{lookahead, horizon, chunks_}});
    for (NodeId id = 0; id < nodes; ++id) {
        District& district = districts_[districts.of_node[id]];
        district.nodes.push_back(id);
        nodes_[id].wheel = &district.wheel;
    }
}

void Kernel::end_everywhere(Time end) {
    end_at(end);
    if (remote_sink_ != nullptr) remote_sink_->announce_end(end);
}

void Kernel::advance_to(Time limit) {
    if (!std::exchange(has_begun_, true)) list_footprints();
    if (districts_.size() == 1) {
        run_district(districts_.front(), limit);
        return;
    }
    while (reached_ < std::min(limit, end_)) {
        Time first = never;
        for (const District& each : districts_)
            first = std::min(first, each.wheel.has_mail() ? reached_ : each.wheel.first_slot());
        const Time start = std::max(reached_, first);
        window_end_ = std::min({limit, end_, start + window_});
        const Time reached = reached_;
        for (District& district : districts_) {
            reached_ = reached;
            district.wheel.resume();
            fetch(district);
            run_district(district, window_end_);
            district.wheel.rest();
        }
    }
}

void Kernel::list_footprints() {
    std::size_t lines = 0;
    for (District& district : districts_) {
        for (const NodeId id : std::exchange(district.nodes, {})) {
            if (owns(id) && district.footprint.lines() <= cached_lines_)
                nodes_[id].node->add_to(district.footprint);
        }
        lines += district.footprint.lines();
        if (districts_.size() == 1 || district.footprint.lines() > cached_lines_)
            district.footprint = {};
        district.footprint.tidy();
    }
    is_cold_ = is_large_ = lines > cached_lines_;
}

void Kernel::fetch(District& district) {
    const std::size_t lines = district.footprint.lines();
    const bool pays = std::exchange(district.events, 0) * lines_per_event > lines && lines > 0;
    is_cold_ = is_large_ && !pays;
    if (!pays) return;
    district.footprint.fetch();
    if (is_large_) district.wheel.fetch(window_end_);
}

void Kernel::run_district(District& district, Time limit) {
    TimingWheel& wheel = district.wheel;
    while (reached_ < std::min(limit, end_)) {
        const Time stop = std::min(limit, end_);
        const Time start = std::min(wheel.first_slot(), stop);
        reached_ = std::min(start + wheel.width(), stop);
        if (start == never) break;
        const TimingWheel::Slot slot = wheel.take(start);
        district.events += slot.size();
        if (likely(cluster_of_node_.empty())) {
            run_nodes(slot, wheel);
        } else {
            run_clusters(slot, wheel, start);
        }
        wheel.recycle(slot);
    }
}

Time Kernel::next_time() const {
    Time first = never;
    for (const District& each : districts_) first = std::min(first, each.wheel.first_event());
    return first;
}

template <class GroupOf>
NodeId* Kernel::gather(const TimingWheel::Slot& slot, TimingWheel& wheel, GroupOf group_of) {
    if (due_.size() < slot.size()) {
        due_.resize(slot.size());
        copies_.resize(slot.size());
    }
    NodeSlot* const nodes = nodes_.data();
    const Time reached = reached_;
    Due* due = due_.data();
    NodeId* active = active_.data();
    slot.for_each([&](const Event& event) {
        if (unlikely(event.time >= reached)) {
            wheel.push(event);
            return;
        }
        // A large network's slot has more packets than the cache would keep until their steps.
        if (!is_large_) prefetch(packet_or_self(event));
        const NodeId group = group_of(event.node);
        *due = {&event, std::exchange(nodes[group].due, due)};
        *active = group;
        active += (due++)->next == nullptr ? 1 : 0;
    });
    return active;
}

inline void Kernel::run_nodes(const TimingWheel::Slot& slot, TimingWheel& wheel) {
    NodeId* const last = gather(slot, wheel, [](NodeId node) { return node; });
    reorder(active_.data(), last);
    for (const NodeId* id = active_.data(); id != last; ++id) {
        if (is_cold_ && last - id > 2) prefetch(nodes_[id[2]].node.get(), node_lines);
        run_node(nodes_[*id]);
    }
}

inline void Kernel::run_node(NodeSlot& running) {
    Node& node = *running.node;
    const Due* due = std::exchange(running.due, nullptr);
    if (due->next == nullptr) {
        node.step(due->event->time, {due->event, due->event + 1});
    } else if (due->next->next == nullptr && !is_cold_) {
        node_events_.begin(*due->event, *due->next->event);
    } else {
        Event* const first = copies_.data();
        Event* last = first;
        for (; due != nullptr; due = due->next) {
            if (is_large_) prefetch(packet_or_self(*due->event));
            *last++ = *due->event;
        }
        node_events_.begin({first, last});
        if (is_cold_) node.prepare({first, last});
    }
    while (!node_events_.empty()) {
        const Inbox inbox = node_events_.take();
        node.step(inbox.first->time, inbox);
    }
}

[[gnu::noinline]] void Kernel::run_clusters(const TimingWheel::Slot& slot, TimingWheel& wheel,
                                            Time start) {
    NodeId* const last = gather(slot, wheel, [&](NodeId node) { return cluster_of_node_[node]; });
    reorder(active_.data(), last);
    // Alarms now go to the wheel as messages do, so the slot shows all that a step has added to it.
    const Time limit = std::exchange(reached_, start);
    const auto take_added = [&] {
        if (!wheel.is_refilled()) return;
        const TimingWheel::Slot added = wheel.take(start);
        added.for_each([&](const Event& event) {
            if (likely(event.time < limit)) {
                cluster_events_.insert(event);
            } else {
                postponed_.push_back(event);
            }
        });
        wheel.recycle(added);
    };
    for (const NodeId* id = active_.data(); id != last; ++id) {
        for (const Due* due = std::exchange(nodes_[*id].due, nullptr); due != nullptr;
             due = due->next)
            cluster_events_.append(*due->event);
        cluster_events_.sort();
        while (!cluster_events_.empty()) {
            const Inbox inbox = cluster_events_.take();
            nodes_[inbox.first->node].node->step(inbox.first->time, inbox);
            take_added();
        }
        cluster_events_.clear();
    }
    for (const Event& event : postponed_) wheel.push(event);
    postponed_.clear();
    reached_ = limit;
}

void Kernel::finish(Time end, FinalStateVisitor& visitor) {
    for (const NodeSlot& running : nodes_) {
        if (running.node == nullptr) continue;
        running.node->show_queues(visitor);
        running.node->finish(end, visitor);
    }
}

}  // namespace lanner
