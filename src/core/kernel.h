#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/node.h"
#include "core/pool.h"
#include "core/timing_wheel.h"

namespace lanner {

/// The way to nodes that another kernel, or another simulator, runs.
class Outlet {
public:
    virtual ~Outlet() = default;
    /// Takes the event over, with its packet if it has one.
    virtual void carry(const Event& event) = 0;
    virtual void announce_end(Time /*end*/) {}
};

/// Sets of nodes between which no message takes less than `window`. Empty for one set of all.
struct Districts {
    std::vector<std::uint32_t> of_node;
    Time window = never;
};

/// A sequential event loop over a set of nodes.
///
/// No message takes less than the lookahead, so nodes cannot affect each other within one slot of
/// the wheel. The kernel therefore runs a slot node by node and sorts only each node's own events.
/// Likewise it runs a window district by district, so that each is fetched into the cache once.
class Kernel {
public:
    /// `horizon` is how far ahead most events lie; it affects speed only.
    Kernel(NodeId nodes, Time lookahead, Time horizon, Districts districts = {},
           Outlet* outlet = nullptr);
    virtual ~Kernel() = default;

    void add(NodeId id, std::unique_ptr<Node> node) { nodes_[id] = std::move(node); }
    NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
    bool owns(NodeId id) const { return nodes_[id] != nullptr; }
    Pool<Packet>& packets() { return packets_; }
    Pool<Envelope>& envelopes() { return envelopes_; }

    /// A message to another node, due at least the lookahead from now.
    void send(const Event& event) {
        if (outlet_ != nullptr && !owns(event.node)) {
            outlet_->carry(event);
        } else {
            file(event);
        }
    }

    /// An event from a node to itself, due at any later time.
    void wake(const Event& event) {
        if (event.time < reached_) {
            insert_own(event);
        } else {
            file(event);
        }
    }

    /// Ends the run here and in every other kernel; `end` lies at least the lookahead from now.
    void end_everywhere(Time end);
    void end_at(Time end) { end_ = std::min(end_, end); }
    Time end() const { return end_; }

    /// Runs all that is due before `limit` and before the end.
    void run_until(Time limit);
    Time next_time() const;

    void finish(Time end, Survey& survey);
    /// Those of the jobs only.
    std::uint64_t packets_on_links() const;

protected:
    /// Lets a test kernel reorder the nodes that are about to run.
    virtual void reorder(NodeId* /*first*/, NodeId* /*last*/) {}
    /// No district has run beyond this.
    Time window_end() const { return wheels_.size() == 1 ? reached_ : window_end_; }

private:
    /// An event of the current slot, chained to the others for its node.
    struct Due {
        Event event;
        std::uint32_t previous;
    };

    void file(const Event& event) { wheels_[district_of_[event.node]].push(event); }
    void run_district(TimingWheel& wheel, Time limit);
    std::size_t gather_slot(TimingWheel& wheel);
    void run_node(NodeId id);
    void insert_own(Event event);

    std::vector<TimingWheel> wheels_;
    std::vector<std::uint32_t> district_of_;
    Time window_;
    Time window_end_ = 0;
    Outlet* outlet_;
    Time reached_ = 0;
    Time end_ = never;
    Pool<Packet> packets_;
    Pool<Envelope> envelopes_;
    std::vector<std::unique_ptr<Node>> nodes_;

    /// Entry 0 of `due_` is unused, so that 0 ends a chain.
    std::vector<Due> due_;
    std::vector<std::uint32_t> last_due_;
    std::vector<NodeId> active_;
    /// The running node's remaining events, latest first, and those it is being handed.
    std::vector<Event> own_;
    std::vector<Event> inbox_;
};

}  // namespace lanner
