#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/event.h"
#include "kernel/footprint.h"

namespace lanner {

/// Where a queue sits.
struct Place {
    enum class Stage : std::uint8_t { input, centre, output };
    static constexpr std::array stage_names = {"input", "centre", "output"};

    NodeId node;
    Stage stage;
    int port;
    int lane;
    int channel;
};

/// What the head of a queue waits for: room in another queue. Of several waits at one place, the
/// end of any may free it.
struct Wait {
    Place on;
    /// Across a link, the flits that the sender has no credit back for. Unless the other queue
    /// holds just as many, something is still on the wire and the wait may end by itself.
    std::optional<int> unreturned;
    /// Until then, something that is already under way may still make room here or upstream.
    Time eases_until = 0;
};

/// What one output sent in the measured window, and in the whole run.
struct PortCounters {
    std::uint64_t run_packets = 0;
    std::uint64_t packets = 0;
    std::uint64_t bytes = 0;
    Time busy = 0;
    Time without_credit = 0;
    std::uint64_t pauses = 0;
};

struct QueueState {
    Place place;
    const PacketQueue& packets;
    std::optional<Wait> wait;
    /// Whether an arbiter decides when its head goes. Only such a queue can starve.
    bool is_arbitrated = false;
    /// When it last moved; known at output ports and in wormhole routers only.
    Time last_served = 0;
};

class QueueVisitor {
public:
    virtual ~QueueVisitor() = default;
    virtual void queue(const QueueState& state) = 0;
    /// A NIC has messages of this account still to cut, for its queue at `place`.
    virtual void backlog(const Place& place, int account) = 0;
};

/// Is shown the state of every node when a run ends.
class FinalStateVisitor : public QueueVisitor {
public:
    virtual void port(NodeId node, int port, const PortCounters& counters) = 0;
    /// A figure of the node's own. `name` is a literal.
    virtual void figure(const char* name, NodeId node, std::int64_t value) = 0;
};

/// A switch or a host. Nodes affect each other only through events.
class Node {
public:
    virtual ~Node() = default;

    /// Files all that is due, then decides. A `wake_up` that it did not ask for changes nothing.
    virtual void step(Time now, Inbox inbox) = 0;

    /// Takes a packet that is still on its link, if it need only be counted, and says whether it
    /// did. If not, the packet arrives by a step.
    virtual bool receive_ahead(Packet& /*packet*/, int /*queue*/, Time /*arrival*/) {
        return false;
    }

    /// Changes nothing, so it may be called during a run.
    virtual void show_queues(QueueVisitor& /*visitor*/) const {}

    /// Called once, when the run has ended and the queues have been shown.
    virtual void finish(Time end, FinalStateVisitor& visitor) = 0;

    /// Adds the memory that its steps work in.
    virtual void add_to(Footprint& /*footprint*/) const {}

    static constexpr int depths = 3;

    /// Asks for the memory that the coming steps will need. It is called for each depth in turn,
    /// and may follow the pointers that the depth before has fetched.
    virtual void prepare(Inbox /*coming*/, int /*depth*/) const {}
};

/// Answers an `inspection` for a node.
class Inspector {
public:
    virtual ~Inspector() = default;
    virtual void inspect(NodeId id, const Node& node, Time now) = 0;
};

}  // namespace lanner
