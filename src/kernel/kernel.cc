#include "kernel/kernel.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace lanner {
namespace {

/// A sweep pays if it fetches no more lines than this for each event that follows.
constexpr std::size_t lines_per_event = 16;
/// About the size of a switch or a host, without its vectors.
constexpr std::size_t node_lines = 6;
/// In a wider slot a node's events need sorting, and a narrower one is not worth its overhead.
constexpr std::size_t fewest_in_slot = 10;
constexpr std::size_t most_in_slot = 30;
/// The slots that are run before their width is judged, and the most that span the horizon.
constexpr std::size_t slots_in_sample = 1024;
constexpr Time most_slots = 4096;
/// Events in the slot across a window's end are copied twice, so a district's slots are short.
constexpr Time slots_in_window = 4;

}  // namespace

Kernel::Kernel(NodeId nodes, Time lookahead, Time horizon, Districts districts,
               RemoteSink* remote_sink)
    : nodes_(nodes),
      lookahead_(lookahead),
      horizon_(horizon),
      window_(districts.window),
      turn_end_(districts.of_node.empty() ? std::numeric_limits<Time>::max() : 0),
      remote_sink_(remote_sink),
      wheel_(lookahead, std::min(horizon, window_), chunks_),
      active_(nodes + 1),
      node_events_(lookahead),
      cluster_of_node_(std::move(districts.cluster_of_node)) {
    if (districts.of_node.empty()) return;
    const auto last = *std::max_element(districts.of_node.begin(), districts.of_node.end());
    const Time width = std::max<Time>(1, window_ / slots_in_window);
    districts_.reserve(last + 1);
    while (districts_.size() <= last) districts_.push_back({{width, horizon, chunks_}});
    for (NodeId id = 0; id < nodes; ++id) {
        District& district = districts_[districts.of_node[id]];
        district.nodes.push_back(id);
        nodes_[id].later = &district.later;
    }
}

void Kernel::end_everywhere(Time end) {
    end_at(end);
    if (remote_sink_ != nullptr) remote_sink_->announce_end(end);
}

void Kernel::advance_to(Time limit) {
    if (!std::exchange(has_begun_, true)) list_footprints();
    if (districts_.empty()) {
        run_wheel(limit);
        if (slots_run_ >= slots_in_sample) fit_slots_to_load();
        return;
    }
    while (reached_ < std::min(limit, end_)) {
        Time first = never;
        for (const District& each : districts_) first = std::min(first, each.later.first_slot());
        const Time start = std::max(reached_, first);
        window_end_ = std::min({limit, end_, start + window_});
        for (District& district : districts_) run_turn(district, start);
        reached_ = window_end_;
    }
}

Footprint Kernel::footprint_of(const std::vector<NodeId>& nodes) const {
    Footprint footprint;
    for (const NodeId id : nodes) {
        if (owns(id) && footprint.lines() <= cached_lines_) nodes_[id].node->add_to(footprint);
    }
    return footprint;
}

void Kernel::list_footprints() {
    std::size_t lines = 0;
    if (districts_.empty()) {
        std::vector<NodeId> all(size());
        std::iota(all.begin(), all.end(), 0);
        lines = footprint_of(all).lines();
    }
    for (District& district : districts_) {
        district.footprint = footprint_of(std::exchange(district.nodes, {}));
        lines += district.footprint.lines();
        if (district.footprint.lines() > cached_lines_) district.footprint = {};
        district.footprint.tidy();
    }
    is_cold_ = is_large_ = lines > cached_lines_;
}

void Kernel::fit_slots_to_load() {
    const std::size_t in_slot = std::exchange(events_run_, 0) / std::exchange(slots_run_, 0);
    // A large network fetches for many events at once, and so needs wide slots.
    if (is_large_ || !cluster_of_node_.empty()) return;
    const Time width = wheel_.width();
    if (in_slot > most_in_slot && width > divide_up(horizon_ + 1, most_slots)) {
        wheel_.set_width(width / 2, horizon_);
    } else if (in_slot < fewest_in_slot && 2 * width <= lookahead_) {
        wheel_.set_width(2 * width, horizon_);
    }
}

void Kernel::run_turn(District& district, Time start) {
    const std::size_t last_events = std::exchange(district.events, 0);
    if (district.later.first_slot() >= window_end_) return;
    reached_ = start;
    turn_end_ = window_end_;
    wheel_.reset(start);
    district.later.hand_over(turn_end_, wheel_);

    const std::size_t lines = district.footprint.lines();
    const bool sweep_pays = last_events * lines_per_event > lines && lines > 0;
    if (sweep_pays) district.footprint.fetch();
    is_cold_ = is_large_ && !sweep_pays;

    run_wheel(turn_end_);
    district.events = std::exchange(events_run_, 0);
    turn_end_ = 0;
}

void Kernel::run_wheel(Time limit) {
    while (reached_ < std::min(limit, end_)) {
        const Time stop = std::min(limit, end_);
        const Time start = std::min(wheel_.first_slot(), stop);
        reached_ = std::min(start + wheel_.width(), stop);
        if (start == never) break;
        const TimingWheel::Slot slot = wheel_.take(start);
        events_run_ += slot.size();
        ++slots_run_;
        if (likely(cluster_of_node_.empty())) {
            run_nodes(slot);
        } else {
            run_clusters(slot, start);
        }
        wheel_.recycle(slot);
    }
}

Time Kernel::next_time() const {
    Time first = wheel_.first_event();
    for (const District& each : districts_) first = std::min(first, each.later.first_event());
    return first;
}

template <class GroupOf>
[[gnu::always_inline]] inline NodeId* Kernel::gather(const TimingWheel::Slot& slot,
                                                     GroupOf group_of) {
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
            wheel_.push(event);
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

inline void Kernel::run_nodes(const TimingWheel::Slot& slot) {
    NodeId* const last = gather(slot, [](NodeId node) { return node; });
    if (is_cold_) {
        run_cold_nodes(last, slot.size());
        return;
    }
    reorder(active_.data(), last);
    for (const NodeId* id = active_.data(); id != last; ++id) run_node(nodes_[*id]);
}

inline void Kernel::run_node(NodeSlot& running) {
    Node& node = *running.node;
    const Due* const due = std::exchange(running.due, nullptr);
    if (due->next == nullptr) {
        node.step(due->event->time, {due->event, due->event + 1});
    } else if (due->next->next == nullptr) {
        node_events_.begin(*due->event, *due->next->event);
    } else {
        node_events_.begin({copies_.data(), copy_events(due, copies_.data())});
    }
    run_node_events(node);
}

inline Event* Kernel::copy_events(const Due* due, Event* copy) const {
    for (; due != nullptr; due = due->next) {
        if (is_large_) prefetch(packet_or_self(*due->event));
        *copy++ = *due->event;
    }
    return copy;
}

[[gnu::always_inline]] inline void Kernel::run_node_events(Node& node) {
    while (!node_events_.empty()) {
        const Inbox inbox = node_events_.take();
        node.step(inbox.first->time, inbox);
    }
}

[[gnu::noinline]] void Kernel::run_cold_nodes(NodeId* last, std::size_t events) {
    const auto count = static_cast<std::size_t>(last - active_.data());
    // In the order of their numbers, nodes come kind by kind and their memory page by page.
    if (count > size() / 8) {
        NodeId* active = active_.data();
        for (NodeId id = 0; id < size(); ++id) {
            *active = id;
            active += nodes_[id].due != nullptr ? 1 : 0;
        }
    }
    reorder(active_.data(), last);
    preparing_.run(events, [&](bool prepares) { run_in_stages(count, prepares); });
}

inline void Kernel::run_in_stages(std::size_t count, bool prepares) {
    struct Coming {
        Node* node;
        Inbox events;
    };
    constexpr std::size_t stages = Node::depths + 1;
    std::array<Coming, stages> ring{};
    Event* copy = copies_.data();
    for (std::size_t at = 0; at < count + stages; ++at) {
        const Coming ready = ring[at % stages];
        if (at < count) {
            NodeSlot& slot = nodes_[active_[at]];
            prefetch(slot.node.get(), node_lines);
            Event* const end = copy_events(std::exchange(slot.due, nullptr), copy);
            ring[at % stages] = {slot.node.get(), {std::exchange(copy, end), end}};
        }
        for (int depth = 0; prepares && depth < Node::depths; ++depth) {
            // Before the first node this wraps round, and so fails the test too.
            const std::size_t earlier = at - depth - 1;
            if (earlier < count)
                ring[earlier % stages].node->prepare(ring[earlier % stages].events, depth);
        }
        if (at < stages) continue;
        if (ready.events.first + 1 == ready.events.last) {
            ready.node->step(ready.events.first->time, ready.events);
        } else {
            node_events_.begin(ready.events);
        }
        run_node_events(*ready.node);
    }
}

[[gnu::noinline]] void Kernel::run_clusters(const TimingWheel::Slot& slot, Time start) {
    NodeId* const last = gather(slot, [&](NodeId node) { return cluster_of_node_[node]; });
    reorder(active_.data(), last);
    // Alarms now go to the wheel as messages do, so the slot shows all that a step has added to it.
    const Time limit = std::exchange(reached_, start);
    const auto take_added = [&] {
        if (!wheel_.is_refilled()) return;
        const TimingWheel::Slot added = wheel_.take(start);
        added.for_each([&](const Event& event) {
            if (likely(event.time < limit)) {
                cluster_events_.insert(event);
            } else {
                postponed_.push_back(event);
            }
        });
        wheel_.recycle(added);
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
    for (const Event& event : postponed_) wheel_.push(event);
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
