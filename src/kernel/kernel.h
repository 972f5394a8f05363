#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernel/cluster_event_queue.h"
#include "kernel/node.h"
#include "kernel/node_event_queue.h"
#include "kernel/pool.h"
#include "kernel/speed_trial.h"
#include "kernel/timing_wheel.h"

namespace lanner {

/// The way to nodes that another kernel, or another simulator, runs.
class RemoteSink {
public:
    virtual ~RemoteSink() = default;
    /// Takes the event over, with its packet if it has one.
    virtual void carry(const Event& event) = 0;
    virtual void announce_end(Time /*end*/) {}
};

/// Sets of nodes between which no message takes less than `window`. Empty for one set of all.
struct Districts {
    std::vector<std::uint32_t> of_node;
    Time window = never;
    /// For each node, one that stands for its cluster: nodes of one district whose messages to each
    /// other may take less than the lookahead. Empty if every node is a cluster of its own.
    std::vector<NodeId> cluster_of_node{};
};

/// A sequential event loop over a set of nodes.
///
/// No message takes less than the lookahead, so nodes cannot affect each other within one slot of
/// the wheel. The kernel therefore runs a slot node by node and sorts only each node's own events.
/// Likewise it runs a window district by district, so that each is fetched into the cache once.
/// Where a few links are much shorter than the rest, it runs the nodes that they join as a cluster.
class Kernel {
public:
    /// `horizon` is how far ahead most events lie; it affects speed only.
    Kernel(NodeId nodes, Time lookahead, Time horizon, Districts districts = {},
           RemoteSink* remote_sink = nullptr);
    virtual ~Kernel() = default;

    void add(NodeId id, std::unique_ptr<Node> node) { nodes_[id].node = std::move(node); }
    NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
    bool owns(NodeId id) const { return nodes_[id].node != nullptr; }
    /// One that it owns.
    Node& node(NodeId id) { return *nodes_[id].node; }
    Pool<Packet>& packets() { return packets_; }
    Pool<MessageHeader>& headers() { return headers_; }

    /// A message to another node, due at least the lookahead from now, or any later time within a
    /// cluster.
    [[gnu::always_inline]] void send(const Event& event) {
        if (likely(owns(event.node)) || remote_sink_ == nullptr) {
            file(event);
        } else {
            // A copy, so that on the usual way the event need never leave the registers.
            remote_sink_->carry(Event(event));
        }
    }

    /// An event from a node to itself, due at any later time.
    [[gnu::always_inline]] void wake(const Event& event) {
        if (event.time < reached_) {
            node_events_.add(event);
        } else {
            file(event);
        }
    }

    /// Ends the run here and in every other kernel. `end` lies at least the lookahead from now, and
    /// the districts' window too.
    void end_everywhere(Time end);
    void end_at(Time end) { end_ = std::min(end_, end); }
    Time end() const { return end_; }

    /// Says, before the run, that another simulator's work will fill most of the cache.
    void share_cache() { cached_lines_ /= 8; }

    /// Runs all that is due before `limit` and before the end.
    void run_until(Time limit) {
        limit_ = std::min(limit, end_);
        advance_to(limit);
    }
    /// Runs all that is due before the end. It calls `reached(time)` about once in a `stride`.
    template <class Reached>
    void run_to_end(Time stride, Reached&& reached) {
        limit_ = end_;
        for (Time next = next_time(); next < end_; next = next_time()) {
            reached(next);
            advance_to(next + stride);
        }
    }
    /// Where the running `run_until` or `run_to_end` stops, unless a node ends the run sooner.
    Time limit() const { return limit_; }
    /// Events that lie further ahead cost more.
    Time horizon() const { return horizon_; }
    Time next_time() const;

    void finish(Time end, FinalStateVisitor& visitor);

    /// Calls `visit(arrival)` for each packet on a link.
    template <class Visit>
    void for_each_arrival(Visit&& visit) const {
        const auto visit_arrival = [&](const Event& event) {
            if (event.kind == EventKind::packet) visit(event);
        };
        wheel_.for_each(visit_arrival);
        for (const District& district : districts_) district.later.for_each(visit_arrival);
    }

protected:
    /// Lets a test kernel reorder the nodes that are about to run.
    virtual void reorder(NodeId* /*first*/, NodeId* /*last*/) {}
    /// No district has run beyond this.
    Time window_end() const { return districts_.empty() ? reached_ : window_end_; }

    /// What the caches may be trusted to keep: a core's share of a server's L3.
    std::size_t cached_lines_ = (std::size_t{4} << 20U) / cache_line;

private:
    /// A list of one node's events in the running slot.
    struct Due {
        const Event* event;
        const Due* next;
    };

    struct NodeSlot {
        std::unique_ptr<Node> node;
        /// Its district's, if there are any.
        TimingWheel* later = nullptr;
        const Due* due = nullptr;
    };

    struct District {
        /// The events that its turns have yet to reach, in a few slots to a window.
        TimingWheel later;
        /// Until the footprint is listed.
        std::vector<NodeId> nodes{};
        Footprint footprint{};
        /// In its last window.
        std::size_t events = 0;
    };

    [[gnu::always_inline]] void file(const Event& event) {
        // A table, as the processor could not predict a branch.
        const std::array<TimingWheel*, 2> wheels = {nodes_[event.node].later, &wheel_};
        wheels[event.time < turn_end_ ? 1 : 0]->push(event);
    }
    void advance_to(Time limit);
    /// It stops listing where the footprint outgrows the caches.
    Footprint footprint_of(const std::vector<NodeId>& nodes) const;
    void list_footprints();
    void fit_slots_to_load();
    /// Runs one district from `start` to the window's end.
    void run_turn(District& district, Time start);
    void run_wheel(Time limit);
    /// Groups a slot's events by `group_of(node)`, and returns the end of the list of groups.
    template <class GroupOf>
    NodeId* gather(const TimingWheel::Slot& slot, GroupOf group_of);
    void run_nodes(const TimingWheel::Slot& slot);
    void run_node(NodeSlot& running);
    /// Returns the end of the copies.
    Event* copy_events(const Due* due, Event* copy) const;
    void run_node_events(Node& node);
    void run_cold_nodes(NodeId* last, std::size_t events);
    /// While one node runs, the memory of the next few is on its way, each at its own depth.
    void run_in_stages(std::size_t count, bool prepares);
    void run_clusters(const TimingWheel::Slot& slot, Time start);

    std::vector<NodeSlot> nodes_;
    Time lookahead_;
    Time reached_ = 0;
    Time limit_ = 0;
    Time end_ = never;
    Time horizon_;
    Time window_;
    Time window_end_ = 0;
    /// Events before this go on `wheel_`, and the others to their districts.
    Time turn_end_;
    RemoteSink* remote_sink_;
    bool has_begun_ = false;
    /// Whether the nodes outgrow the caches, and whether those about to run are outside them.
    bool is_large_ = false;
    bool is_cold_ = false;
    /// Since the last turn, or since the slots' width was last judged.
    std::size_t events_run_ = 0;
    std::size_t slots_run_ = 0;
    Pool<Packet> packets_;
    Pool<MessageHeader> headers_;
    Pool<TimingWheel::Chunk> chunks_;
    /// With districts, it holds only the running turn's events, and so stays in the cache.
    TimingWheel wheel_;
    std::vector<District> districts_;

    std::vector<Due> due_;
    /// Nodes' events, side by side.
    std::vector<Event> copies_;
    std::vector<NodeId> active_;
    NodeEventQueue node_events_;
    SpeedTrial<> preparing_;

    std::vector<NodeId> cluster_of_node_;
    ClusterEventQueue cluster_events_;
    /// Events of the running slot that lie beyond the limit of the run.
    std::vector<Event> postponed_;
};

}  // namespace lanner
