#pragma once

#include <cstdint>
#include <optional>

#include "core/event.h"
#include "core/footprint.h"

namespace lanner {

/// Where a queue sits.
struct Place {
    enum class Stage : std::uint8_t { input, centre, output };

    NodeId node;
    Stage stage;
    int port;
    int lane;
    int channel;
};

/// What the head of a queue waits for: room in another queue.
struct Wait {
    Place on;
    /// Across a link, the flits that the sender has no credit back for. Unless the other queue
    /// holds just as many, something is still on the wire and the wait may end by itself.
    std::optional<int> unreturned;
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

/// Is shown the state of every node when a run ends.
class Survey {
public:
    virtual ~Survey() = default;
    virtual void queue(const Place& place, const PacketQueue& packets,
                       std::optional<Wait> wait) = 0;
    virtual void port(NodeId node, int port, const PortCounters& counters) = 0;
    /// One switch's, in bytes.
    virtual void stash(std::int64_t capacity, std::int64_t held) = 0;
};

/// A switch or a host. Nodes affect each other only through events.
class Node {
public:
    virtual ~Node() = default;

    /// Files all that is due, then decides. A `wake_up` that it did not ask for changes nothing.
    virtual void step(Time now, Inbox inbox) = 0;

    /// Called once, when the run has ended.
    virtual void finish(Time end, Survey& survey) = 0;

    /// Adds the memory that its steps work in.
    virtual void add_to(Footprint& /*footprint*/) const {}

    /// Touches what the coming steps will need, so that their cache misses overlap.
    virtual void prepare(Inbox /*coming*/) const {}
};

}  // namespace lanner
