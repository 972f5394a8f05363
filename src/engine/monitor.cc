#include "engine/monitor.h"

#include <algorithm>
#include <string>
#include <utility>

namespace lanner {
namespace {

constexpr std::size_t fullest_ports = 8;
/// Chance alone seldom keeps a buffer from running empty while so many packets leave it.
constexpr std::int64_t departures_of_standing_queue = 32;

std::uint64_t key_of_port(NodeId node, int port, std::uint16_t account) {
    return std::uint64_t{node} << 32U | static_cast<std::uint64_t>(port) << 16U | account;
}

bool is_last_of_job(const Packet& packet) {
    return packet.is_data() && !packet.is_foreign && packet.is_last;
}

std::uint64_t node_in_key(std::uint64_t key) { return key >> 32U; }
std::uint16_t port_in_key(std::uint64_t key) { return static_cast<std::uint16_t>(key >> 16U); }

std::int64_t job_setting(const Netlist& netlist, const std::string& job, const char* name,
                         std::int64_t unset) {
    const std::string key = concat("job.", job, ".", name);
    return netlist.settings().count(key) != 0 ? netlist.integer(key) : unset;
}

}  // namespace

std::unique_ptr<Monitor> Monitor::if_wanted(const NetworkConfig& network,
                                            const std::vector<JobAccount>& accounts) {
    const bool traces = std::any_of(network.jobs.begin(), network.jobs.end(), [&](const auto& job) {
        return job_setting(network.netlist, job.name, "trace", 0) > 0;
    });
    if (!traces && network.netlist.integer("run.monitor") == 0) return nullptr;
    return std::make_unique<Monitor>(network, accounts);
}

Monitor::Monitor(const NetworkConfig& network, const std::vector<JobAccount>& accounts)
    : network_(network),
      accounts_(accounts),
      watches_ports_(network.netlist.integer("run.monitor") != 0),
      empty_series_(network.netlist.integer("run.bin"),
                    network.netlist.integer("run.most_port_bins")),
      occupancies_(watches_ports_ ? network.netlist.plugs() : 0),
      delays_(network.jobs.size()) {
    for (const NetworkConfig::PlacedJob& job : network.jobs) {
        traces_.push_back(
            {static_cast<std::size_t>(job_setting(network.netlist, job.name, "trace", 0)),
             job_setting(network.netlist, job.name, "trace_from", network.warmup),
             {}});
    }
}

void Monitor::enter(NodeId node, int port, const Packet& packet, Time now) {
    if (watches_ports_) change_occupancy(node, port, packet.flits, now);
    // The crossbar's latency, and onto a faster link the time that its tail needs to catch up.
    const FlitRate rate(network_.switch_config->flit_bytes,
                        network_.netlist.cable(network_.netlist.plug(node, port)).bandwidth);
    cross(packet, packet.tail - rate.time(packet.flits) - now);
}

void Monitor::cross(const Packet& packet, Time delay) {
    if (delay <= 0 || !is_last_of_job(packet)) return;
    const int job = accounts_[packet.account].job;
    if (Path* const path = path_of(packet, traces_[job])) path->crossing += delay;
    if (watches_ports_) wire_time(packet) += delay;
}

void Monitor::leave(const Departure& departure, const Packet& packet) {
    const bool from_switch = !network_.netlist.is_host(departure.node);
    const bool is_backlogged =
        watches_ports_ && from_switch &&
        change_occupancy(departure.node, departure.port, -packet.flits, departure.head);
    if (!packet.is_data() || packet.is_foreign) return;
    const int job = accounts_[packet.account].job;
    if (Path* const path = path_of(packet, traces_[job])) {
        path->hops.push_back({departure.node, departure.port, packet.lane, departure.head,
                              departure.tail, departure.link.latency, departure.link.pipeline,
                              std::exchange(path->crossing, 0)});
    }
    if (!watches_ports_) return;
    if (packet.is_last && from_switch)
        wire_time(packet) += departure.link.latency + departure.link.pipeline;
    if (network_.netlist.is_host(departure.link.peer)) deliver(departure, packet);
    if (departure.head < network_.warmup) return;
    Traffic& traffic = traffic_[key_of_port(departure.node, departure.port, packet.account)];
    ++traffic.packets;
    traffic.bytes += packet.bytes;
    traffic.backlogged_bytes += is_backlogged ? packet.bytes : 0;
}

Time Monitor::hand_over(const Packet& packet) {
    if (!watches_ports_ || !is_last_of_job(packet)) return 0;
    const auto entry = wire_times_.extract(packet.message_key());
    return entry.empty() ? 0 : entry.mapped();
}

void Monitor::take_over(const Packet& packet, Time on_wire) {
    if (on_wire > 0) wire_times_[packet.message_key()] = on_wire;
}

Time& Monitor::wire_time(const Packet& packet) {
    const auto [entry, is_new] = wire_times_.try_emplace(packet.message_key());
    // It begins at the first switch, since a resent packet does too.
    if (is_new) {
        const Link first = network_.link(network_.netlist.switches() + packet.source, 0);
        entry->second = first.latency + first.pipeline;
    }
    return entry->second;
}

void Monitor::deliver(const Departure& departure, const Packet& packet) {
    if (packet.is_corrupt && network_.nic.sends_nacks) {
        if (packet.is_last) wire_times_.erase(packet.message_key());
        return;
    }
    if (packet.is_last) wire_time(packet) += departure.tail - departure.head;
    // Reassembly moves the time in a message's header back to the first packet's.
    const Time injected = packet.injected();
    Packet copy = packet;
    const Reassembly::State state = reassemblies_[departure.link.peer].add(copy);
    if (state == Reassembly::State::partial) return;
    const auto on_wire = wire_times_.extract(packet.message_key());
    if (state == Reassembly::State::whole)
        add_latency(departure, packet, injected, on_wire.empty() ? 0 : on_wire.mapped());
}

bool Monitor::change_occupancy(NodeId node, int port, std::int64_t flits, Time now) {
    auto& entry = occupancies_[network_.netlist.plug_number(node, port)];
    if (!entry) entry = std::make_unique<Occupancy>(Occupancy{node, port, Gauge(empty_series_)});
    Occupancy& occupancy = *entry;
    if (occupancy.bytes == 0) occupancy.filled_at = now;
    occupancy.bytes += flits * network_.switch_config->flit_bytes;
    occupancy.gauge.set(static_cast<double>(occupancy.bytes), now);
    if (flits < 0) ++occupancy.departures;
    const bool is_standing = occupancy.departures >= departures_of_standing_queue;
    if (occupancy.bytes == 0) {
        occupancy.backlogged += standing_time(occupancy, now);
        occupancy.departures = 0;
    }
    return is_standing;
}

Time Monitor::standing_time(const Occupancy& occupancy, Time now) const {
    if (occupancy.departures < departures_of_standing_queue) return 0;
    return std::max<Time>(0, now - std::max(occupancy.filled_at, network_.warmup));
}

void Monitor::add_latency(const Departure& departure, const Packet& packet, Time injected,
                          Time on_wire) {
    const Time arrival = departure.link.arrival_of(departure.tail);
    if (arrival < network_.warmup) return;
    const int flit_bytes = network_.switch_config->flit_bytes;
    const std::int64_t full_packet = network_.nic.mtu[packet.level] + network_.nic.header_bytes;
    // A message's earlier packets leave before its last one can, which is not waiting.
    const FlitRate rate(flit_bytes, network_.uplink(packet.source).bandwidth);
    const Time earlier_packets =
        (packet.data.packets - 1) * rate.time(static_cast<int>(flits_for(full_packet, flit_bytes)));
    const Time in_nic = injected - packet.created;
    const Time sending = std::min(earlier_packets, in_nic);
    const Time in_network = arrival - injected;
    const Time crossing = std::min(on_wire, in_network);
    arriving_.push_back({arrival, accounts_[packet.account].job, in_nic - sending,
                         in_network - crossing, sending + crossing});
    for (; arriving_.front().arrival <= departure.head; arriving_.pop_front())
        count_delays(arriving_.front());
}

void Monitor::count_delays(const Arriving& message) {
    Delays& delays = delays_[message.job];
    ++delays.messages;
    delays.in_nic += static_cast<uint128>(message.in_nic);
    delays.in_switches += static_cast<uint128>(message.in_switches);
    delays.on_wire += static_cast<uint128>(message.on_wire);
}

Monitor::Path* Monitor::path_of(const Packet& packet, Trace& trace) {
    if (trace.most == 0 || !packet.is_last || packet.created < trace.from) return nullptr;
    auto& messages = trace.messages;
    const MessageKey key{packet.created, packet.source, packet.data.message, packet.destination};
    if (messages.size() == trace.most && messages.rbegin()->first < key) return nullptr;
    Path& path = messages[key];
    if (messages.size() > trace.most) messages.erase(std::prev(messages.end()));
    return &path;
}

void Monitor::write(RecordFile& file, Time end) {
    for (const auto& [key, traffic] : traffic_) {
        const JobAccount& account = accounts_[static_cast<std::uint16_t>(key)];
        file.write("link", {{"node", node_in_key(key)},
                            {"port", port_in_key(key)},
                            {"job", account.job},
                            {"level", account.level},
                            {"packets", traffic.packets},
                            {"bytes", traffic.bytes},
                            {"backlogged_bytes", traffic.backlogged_bytes}});
    }
    for (const auto& occupancy : occupancies_) {
        const Time time = occupancy ? occupancy->backlogged + standing_time(*occupancy, end) : 0;
        if (time == 0) continue;
        file.write("backlogged",
                   {{"node", occupancy->node}, {"port", occupancy->port}, {"time", time}});
    }
    write_fullest(file, end);
    for (const Arriving& message : arriving_) {
        if (message.arrival < end) count_delays(message);
    }
    for (std::size_t job = 0; job < traces_.size(); ++job) {
        const Delays& delays = delays_[job];
        file.write("delays", {{"job", job},
                              {"messages", delays.messages},
                              {"in_nic", delays.in_nic},
                              {"in_switches", delays.in_switches},
                              {"on_wire", delays.on_wire}});
        for (const auto& [key, path] : traces_[job].messages) {
            const auto& [created, source, message, destination] = key;
            for (const Hop& hop : path.hops) {
                file.write("hop", {{"job", job},
                                   {"created", created},
                                   {"source", source},
                                   {"message", message},
                                   {"destination", destination},
                                   {"node", hop.node},
                                   {"port", hop.port},
                                   {"peer", network_.netlist.plug(hop.node, hop.port).peer},
                                   {"lane", hop.lane},
                                   {"head", hop.head},
                                   {"tail", hop.tail},
                                   {"latency", hop.latency},
                                   {"pipeline", hop.pipeline},
                                   {"crossing", hop.crossing}});
            }
        }
    }
}

void Monitor::write_fullest(RecordFile& file, Time end) {
    // The total is inverted, so that the fullest come first, and among equals the lowest port.
    std::vector<std::pair<uint128, std::size_t>> ranked;
    for (std::size_t plug = 0; plug < occupancies_.size(); ++plug) {
        if (!occupancies_[plug]) continue;
        Gauge& gauge = occupancies_[plug]->gauge;
        gauge.run_until(end);
        uint128 total = 0;
        gauge.series().for_each([&](Time /*start*/, uint128 sum) { total += sum; });
        if (total > 0) ranked.emplace_back(~total, plug);
    }
    std::sort(ranked.begin(), ranked.end());
    ranked.resize(std::min(ranked.size(), fullest_ports));
    for (const auto& each : ranked) {
        const Occupancy& occupancy = *occupancies_[each.second];
        occupancy.gauge.series().for_each([&](Time start, uint128 sum) {
            file.write("occupancy", {{"node", occupancy.node},
                                     {"port", occupancy.port},
                                     {"start", start},
                                     {"sum", sum / Gauge::one},
                                     {"most_ports", fullest_ports}});
        });
    }
}

}  // namespace lanner
