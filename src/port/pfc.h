// Priority flow control (PFC, IEEE 802.1Qbb): a receiver pauses a priority before it overflows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/params.h"
#include "core/recorder.h"
#include "port/link.h"

namespace lanner {

LANNER_COUNTER(pauses, "PFC frames by which a switch paused a priority on a link")
LANNER_COUNTER(overflows, "Data packets that were dropped because a PFC input queue was full")

/// The shortest Ethernet frame.
inline constexpr int pfc_frame_bytes = 64;

/// When one input queue pauses its sender and when it lets it go on, in flits.
struct PfcLevels {
    int capacity = 0;
    int pause = 0;
    int resume = 0;
};

/// The receiving side at one switch: how full its input queues are, and which have paused.
class PfcInputs {
public:
    enum class Arrival : std::uint8_t { fits, must_pause, overflows };

    void add_port(const PfcLevels& levels, std::size_t queues) {
        ports_.push_back({levels, static_cast<int>(queues_.size())});
        queues_.resize(queues_.size() + queues);
    }

    std::size_t queues() const { return queues_.size(); }
    int number_of(int port, int queue) const { return ports_[port].first_queue + queue; }

    Arrival arrive(int port, int queue, int flits) {
        const PfcLevels& levels = ports_[port].levels;
        Queue& held = queues_[number_of(port, queue)];
        if (held.flits + flits > levels.capacity) return Arrival::overflows;
        held.flits += flits;
        if (held.flits < levels.pause || held.is_paused) return Arrival::fits;
        held.is_paused = true;
        return Arrival::must_pause;
    }

    /// Returns whether the sender must now be told to go on.
    bool leave(int port, int queue, int flits) {
        Queue& held = queues_[number_of(port, queue)];
        held.flits -= flits;
        return held.flits <= ports_[port].levels.resume && std::exchange(held.is_paused, false);
    }

private:
    friend struct PortPrefetch;

    struct Port {
        PfcLevels levels;
        int first_queue;
    };

    struct Queue {
        int flits = 0;
        bool is_paused = false;
    };

    std::vector<Port> ports_;
    std::vector<Queue> queues_;
};

/// How a user set the levels of priority flow control. Sizes are in bytes.
class PfcPolicy {
public:
    static Parameters parameters();

    explicit PfcPolicy(const Params& params);

    /// For a queue of `capacity` flits, which `capacity_key` sets, at the end of `inbound`.
    /// Refuses levels that could lose a packet.
    PfcLevels levels(int capacity, const std::string& capacity_key, const Link& inbound,
                     int largest_packet, int flit_bytes) const;

private:
    std::string prefix_;
    std::optional<std::int64_t> headroom_;
    std::optional<std::int64_t> pause_;
    std::optional<std::int64_t> resume_;
};

}  // namespace lanner
