#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "core/gauge.h"
#include "engine/network_config.h"
#include "engine/record_file.h"
#include "host/reassembly.h"
#include "port/port_probe.h"

namespace lanner {

/// Records what `run.monitor` and a job's `trace` ask for, in one region.
class Monitor final : public PortProbe {
public:
    /// Null if nothing is asked for. Both arguments must outlive it.
    static std::unique_ptr<Monitor> if_wanted(const NetworkConfig& network,
                                              const std::vector<JobAccount>& accounts);

    Monitor(const NetworkConfig& network, const std::vector<JobAccount>& accounts);

    void enter(NodeId node, int port, const Packet& packet, Time now) override;
    void cross(const Packet& packet, Time delay) override;
    void leave(const Departure& departure, const Packet& packet) override;
    /// A packet that goes to another region takes its time on the wire along.
    Time hand_over(const Packet& packet);
    void take_over(const Packet& packet, Time on_wire);
    void write(RecordFile& file, Time end);

private:
    struct Traffic {
        std::uint64_t packets = 0;
        std::uint64_t bytes = 0;
        /// Those that left a standing queue.
        std::uint64_t backlogged_bytes = 0;
    };

    struct Occupancy {
        NodeId node;
        int port;
        Gauge gauge;
        std::int64_t bytes = 0;
        /// When the buffer was last empty, and how many packets have left it since.
        Time filled_at = 0;
        std::int64_t departures = 0;
        /// In the window: the time for which it held a standing queue.
        Time backlogged = 0;
    };

    /// The parts of a job's latencies, summed over its messages.
    struct Delays {
        std::uint64_t messages = 0;
        uint128 in_nic = 0;
        uint128 in_switches = 0;
        uint128 on_wire = 0;
    };

    /// The parts of one message's latency, kept until the run is sure to last until it arrives.
    struct Arriving {
        Time arrival;
        int job;
        Time in_nic;
        Time in_switches;
        Time on_wire;
    };

    struct Hop {
        NodeId node;
        int port;
        int lane;
        Time head;
        Time tail;
        Time latency;
        Time pipeline;
        /// The part of its time in the node that was not spent waiting.
        Time crossing;
    };

    struct Path {
        std::vector<Hop> hops;
        /// That of the hop to come.
        Time crossing = 0;
    };

    /// The time of creation, the source, the message's number there, and the destination.
    using MessageKey = std::tuple<Time, HostId, std::uint32_t, HostId>;

    /// Each region keeps its `most` earliest messages, among which are the run's earliest.
    struct Trace {
        std::size_t most = 0;
        Time from = 0;
        std::map<MessageKey, Path> messages;
    };

    /// Returns whether the buffer held a standing queue.
    bool change_occupancy(NodeId node, int port, std::int64_t flits, Time now);
    /// The time in the window, up to `now`, of the queue that it holds; zero for a short one.
    Time standing_time(const Occupancy& occupancy, Time now) const;
    /// What the last packet of this one's message has spent on cables and in switches' own delays.
    Time& wire_time(const Packet& packet);
    /// For a packet that starts on the link to its destination.
    void deliver(const Departure& departure, const Packet& packet);
    void add_latency(const Departure& departure, const Packet& packet, Time injected, Time on_wire);
    void count_delays(const Arriving& message);
    /// Null unless the packet is traced.
    static Path* path_of(const Packet& packet, Trace& trace);
    void write_fullest(RecordFile& file, Time end);

    const NetworkConfig& network_;
    const std::vector<JobAccount>& accounts_;
    bool watches_ports_;
    TimeSeries<uint128> empty_series_;
    /// By node, port and account.
    std::unordered_map<std::uint64_t, Traffic> traffic_;
    /// By plug; null for an output that has held no packet.
    std::vector<std::unique_ptr<Occupancy>> occupancies_;
    /// By source and message, for those whose last packet has reached a switch of this region.
    std::unordered_map<std::uint64_t, Time> wire_times_;
    /// By host.
    std::unordered_map<NodeId, Reassembly> reassemblies_;
    std::deque<Arriving> arriving_;
    /// By job.
    std::vector<Delays> delays_;
    std::vector<Trace> traces_;
};

}  // namespace lanner
