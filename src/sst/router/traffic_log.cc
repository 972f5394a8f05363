#include "sst/router/traffic_log.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "engine/record_file.h"
#include "sst/router/merlin_routing.h"

namespace lanner {
namespace {

// Bins double in width as the run grows. python/lanner/_tools/swap_traffic.py joins them.
constexpr Time first_bin_width = nanosecond;
constexpr std::int64_t most_bins = 128;

/// Merlin's NICs note it in whole nanoseconds.
Time injection_time(const Packet& packet) {
    return static_cast<Time>(wrapper_of(packet).getEncapsulatedEvent()->getInjectionTime()) *
           nanosecond;
}

void write_histogram(RecordFile& file, int level, const char* name, const Histogram& times) {
    file.write_histogram("times", {{"level", level}}, times, name);
}

}  // namespace

TrafficLog::Bin& TrafficLog::Bin::operator+=(const Bin& other) {
    injected += other.injected;
    injected_bytes += other.injected_bytes;
    delivered += other.delivered;
    delivered_bytes += other.delivered_bytes;
    latency_sum += other.latency_sum;
    return *this;
}

TrafficLog::TrafficLog(MerlinFacing& owner, const SwitchSettings& settings)
    : owner_(owner), delivers_at_tail_(settings.delivers_at_tail), ports_(owner.port_count()) {
    for (const TrafficClass& each : settings.classes)
        classes_.push_back({each.name, {first_bin_width, most_bins}});
}

void TrafficLog::arrived(const Packet& packet, int port, Time time) {
    held_.insert(&packet);
    const Time wire_time = owner_.port(port).wire_time(packet.flits);
    last_activity_ = std::max(last_activity_, time + wire_time);
    if (!owner_.port(port).offer().to_nic) return;
    Bin& bin = classes_[packet.level].bins.at(time);
    ++bin.injected;
    bin.injected_bytes += packet.bytes;
    OfPort& from = ports_[port];
    from.classes_received |= bit(packet.level);
    ++from.received.packets;
    from.received.bytes += packet.bytes;
    from.received.busy += wire_time;
}

void TrafficLog::left(const Packet& packet, int port, Time time) {
    held_.erase(&packet);
    ++ports_[port].sent.packets;
    ports_[port].sent.bytes += packet.bytes;
    const MerlinPort& output = owner_.port(port);
    const Time wire_time = output.wire_time(packet.flits);
    ports_[port].sent.busy += wire_time;
    const bool to_nic = output.offer().to_nic;
    const Time sent = time + (to_nic && delivers_at_tail_ ? 0 : wire_time);
    last_activity_ = std::max(last_activity_, sent);
    if (!to_nic) return;
    const Time tail = sent + owner_.timebase().time(latency_of(*output.link()));
    const Time latency = tail - injection_time(packet);
    last_activity_ = std::max(last_activity_, tail);
    OfClass& counted = classes_[packet.level];
    counted.latency.add(latency);
    counted.fingerprint += hash_of(packet.source, packet.destination, packet.level, latency, tail);
    Bin& bin = counted.bins.at(tail);
    ++bin.delivered;
    bin.delivered_bytes += packet.bytes;
    bin.latency_sum += static_cast<uint128>(latency);
}

void TrafficLog::port(NodeId /*node*/, int port, const PortCounters& counters) {
    // A model may have ports of its own inside.
    if (port >= static_cast<int>(ports_.size())) return;
    // The port's count stops with SST, before the last tail, and ours lacks worms that are still
    // leaving.
    ports_[port].sent.busy = std::max(ports_[port].sent.busy, counters.busy);
    ports_[port].sent.without_credit = counters.without_credit;
}

void TrafficLog::write(const SwitchSettings& settings, Node& node,
                       const std::vector<std::string>& groups) {
    const bool ran_dry = owner_.end_of_run() == never;
    const Time end = ran_dry ? last_activity_ : owner_.end_of_run();
    node.finish(end, *this);

    const std::string path = concat(settings.params().text("records"), "/switch", owner_.getId());
    std::ofstream stream(path);
    RecordFile file(stream);
    file.write("switch", {{"component", owner_.getId()}}, owner_.getName());
    file.write("arbiter", {{"level", 0}}, settings.arbiter_kind());
    for (const std::string& warning : settings.warnings)
        file.write("warning", {{"level", 0}}, warning);
    if (owner_.timebase().grain() > nanosecond) {
        file.write("warning", {{"level", 0}},
                   "under a timebase above 1 ns, Merlin's own NICs note wrong times of injection, "
                   "so latencies are right only with LannerNIC");
    }
    for (int index = 0; index < owner_.port_count(); ++index) {
        const MerlinPort& link = owner_.port(index);
        if (link.link() == nullptr) continue;
        const auto& [sent, received, classes_received] = ports_[index];
        file.write("link",
                   {{"port", index},
                    {"to_nic", link.offer().to_nic},
                    {"peer", link.offer().to_nic ? link.offer().id : link.peer_component()},
                    {"peer_port", link.peer_port()},
                    {"bandwidth", static_cast<std::int64_t>(link.bandwidth())},
                    {"latency", owner_.timebase().time(latency_of(*link.link()))},
                    {"packets", sent.packets},
                    {"bytes", sent.bytes},
                    {"busy", sent.busy},
                    {"without_credit", sent.without_credit},
                    {"received_packets", received.packets},
                    {"received_bytes", received.bytes},
                    {"received_busy", received.busy},
                    {"received_classes", classes_received}},
                   groups[index]);
    }
    std::vector<Histogram> ages(classes_.size());
    for (const Packet* const packet : held_)
        ages[packet->level].add(std::max<Time>(0, end - injection_time(*packet)));
    for (int level = 0; level < static_cast<int>(classes_.size()); ++level) {
        const OfClass& counted = classes_[level];
        file.write("class", {{"level", level}, {"fingerprint", counted.fingerprint}}, counted.name);
        write_histogram(file, level, "latency", counted.latency);
        write_histogram(file, level, "ages", ages[level]);
        counted.bins.for_each([&](Time start, const Bin& bin) {
            if (bin.injected + bin.delivered == 0) return;
            file.write("bin", {{"level", level},
                               {"start", start},
                               {"injected", bin.injected},
                               {"injected_bytes", bin.injected_bytes},
                               {"delivered", bin.delivered},
                               {"delivered_bytes", bin.delivered_bytes},
                               {"latency_sum", bin.latency_sum}});
        });
    }
    file.write("end", {{"time", end},
                       {"last_activity", last_activity_},
                       {"ran_dry", ran_dry},
                       {"held", held_.size()}});
    if (!stream.flush()) throw InputError(path, "cannot be written: ", std::strerror(errno));
}

}  // namespace lanner
