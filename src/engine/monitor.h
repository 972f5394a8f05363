#pragma once

#include <cstdint>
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
    void cross(const Packet& packet, Time delay, Time now) override;
    void leave(const Departure& departure, const Packet& packet) override;
    void write(RecordFile& file, Time end);

private:
    struct Traffic {
        std::uint64_t packets = 0;
        std::uint64_t bytes = 0;
    };

    struct Occupancy {
        std::int64_t bytes;
        Gauge gauge;
        /// When the buffer was last empty, and how many packets have left it since.
        Time filled_at = 0;
        std::int64_t departures = 0;
        /// In the window: the time for which it held a standing queue.
        Time backlogged = 0;
    };

    /// Sums over the packets that completed a job's messages.
    struct Delays {
        std::uint64_t messages = 0;
        /// Of the packets that went before those.
        std::uint64_t earlier_flits = 0;
        uint128 in_nic = 0;
        uint128 in_network = 0;
        /// The last packets of messages that reached a host, corrupt ones too.
        std::uint64_t trips = 0;
        /// Of those trips: the cables, the switches' own delays, and the time on the last link.
        uint128 on_wire = 0;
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

    void change_occupancy(NodeId node, int port, std::int64_t flits, Time now);
    /// The time in the window, up to `now`, of the queue that it holds; zero for a short one.
    Time standing_time(const Occupancy& occupancy, Time now) const;
    /// Whether the packet goes to a host that has all the rest of its message, and sound.
    bool completes_message(NodeId peer, const Packet& packet);
    void add_wire_time(const Departure& departure, Delays& delays) const;
    void add_latency(const Departure& departure, const Packet& packet, Time injected,
                     Delays& delays) const;
    /// Null unless the packet is traced.
    static Path* path_of(const Packet& packet, Trace& trace);
    void write_fullest(RecordFile& file, Time end);

    const NetworkConfig& network_;
    const std::vector<JobAccount>& accounts_;
    bool watches_ports_;
    TimeSeries<uint128> empty_series_;
    /// By node, port and account.
    std::unordered_map<std::uint64_t, Traffic> traffic_;
    /// By node and port.
    std::unordered_map<std::uint64_t, Occupancy> occupancies_;
    /// By host.
    std::unordered_map<NodeId, Reassembly> reassemblies_;
    /// By job.
    std::vector<Delays> delays_;
    std::vector<Trace> traces_;
};

}  // namespace lanner
