#include "sst/merlin_facing.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "sst/events.h"

namespace lanner {
namespace {

// Probes come ever more rarely, so they cost nothing and do not keep a finished run alive.
constexpr Time first_probe = 10'000 * nanosecond;
constexpr Time last_probe = second;
/// A NIC that has just begun to send looks quiet, and could gain a round trip from the loan.
constexpr Time round_trips_before_loan = 100;

Packet foreign_packet(void* payload, Time arrival, HostId source, HostId destination,
                      std::uint32_t bytes, int flits, int vn) {
    Packet packet{};
    packet.payload = payload;
    packet.is_foreign = true;
    packet.created = arrival;
    packet.source = source;
    packet.destination = destination;
    packet.bytes = bytes;
    packet.flits = static_cast<std::uint16_t>(flits);
    packet.level = packet.lane = static_cast<std::uint8_t>(vn);
    return packet;
}

}  // namespace

void MerlinFacing::add_port(const std::string& name, const MerlinPort::Offer& offer) {
    SST::Link* const link =
        isPortConnected(name)
            ? configureLink(name, tick(), handler<&MerlinFacing::receive>(this, port_count()))
            : nullptr;
    ports_.emplace_back(link, offer);
    last_arrival_.push_back(0);
    if (link != nullptr && offer.to_nic && probe_link_ == nullptr) {
        probe_link_ = configureSelfLink("probe", tick(), handler<&MerlinFacing::probe_nics>(this));
    }
}

void MerlinFacing::register_statistics(const TrafficClasses& classes,
                                       const std::string& latency_name) {
    for (const TrafficClass& counted : classes) {
        statistics_.push_back({registerStatistic<std::uint64_t>("packet_bytes", counted.name),
                               registerStatistic<std::uint64_t>(latency_name, counted.name),
                               registerStatistic<std::uint64_t>("departure_time", counted.name)});
        const auto& [bytes, latency, departure] = statistics_.back();
        has_statistics_ |= is_enabled(bytes) || is_enabled(latency) || is_enabled(departure);
    }
}

void MerlinFacing::init(unsigned int phase) {
    or_fatal(*this, [&] {
        for (MerlinPort& each : ports_) each.shake_hands(phase);
        if (phase >= 2) forward_untimed();
    });
}

void MerlinFacing::complete(unsigned int /*phase*/) {
    or_fatal(*this, [&] { forward_untimed(); });
}

void MerlinFacing::forward_untimed() {
    for (int index = 0; index < port_count(); ++index) {
        while (SST::Event* const event = ports_[index].receive_untimed())
            route_untimed(index, event);
    }
}

void MerlinFacing::setup() {
    or_fatal(*this, [&] {
        for (MerlinPort& each : ports_) each.greet_silent_nic();
    });
    if (std::any_of(ports_.begin(), ports_.end(),
                    [](const MerlinPort& each) { return each.to_stock_nic(); })) {
        probe_link_->send(ticks_until(first_probe), nullptr);
    }
}

void MerlinFacing::probe_nics(SST::Event* /*alarm*/) {
    bool goes_on = now() < last_probe;
    for (MerlinPort& each : ports_) {
        if (!each.to_stock_nic()) continue;
        const Time round_trip = 2 * timebase().time(latency_of(*each.link()));
        // Twice that time leaves room for two loans, of which the first may find the link in use.
        goes_on |= now() / round_trips_before_loan < 2 * round_trip;
        if (now() / round_trips_before_loan < round_trip) continue;
        // The stock NIC looks at its credit one flit time after it gets some.
        each.flush_out_oversize(timebase().ticks(each.wire_time(2)) + 1);
    }
    if (goes_on) probe_link_->send(ticks_until(2 * now()), nullptr);
}

void MerlinFacing::receive(SST::Event* event, int port) {
    or_fatal(*this, [&] {
        if (type_of(event) == merlin::BaseRtrEvent::CREDIT) {
            const std::unique_ptr<merlin::credit_event> credit(
                static_cast<merlin::credit_event*>(event));
            ports_[port].note_credit(*credit);
            receive_credit(port, credit->vc, credit->credits);
        } else if (type_of(event) == merlin::BaseRtrEvent::CTRL) {
            throw InputError(
                "enable_congestion_management",
                "Lanner does not forward Merlin's control packets; turn it off on the hr_routers");
        } else {
            receive_packet(port, event);
        }
    });
}

Packet* MerlinFacing::admit(int port, merlin::RtrEvent& event, void* payload, Time time) {
    ports_[port].check_arrival(event);
    if (has_worms_ && event.getSizeInFlits() == 0) {
        throw InputError(concat("endpoint ", event.getTrustedSrc()),
                         "sends an empty packet, and a worm needs a head flit; give packets a "
                         "size, or choose a packet switch");
    }
    if (event.getSizeInFlits() > max_packet_flits) {
        throw InputError("flit_size", "a packet has more than ", max_packet_flits,
                         " flits; raise it");
    }
    ports_[port].note_held(event.getSizeInFlits());
    Packet* const packet = kernel().packets().take();
    *packet = foreign_packet(payload, time, static_cast<HostId>(event.getTrustedSrc()),
                             static_cast<HostId>(event.getDest()), bytes_of(event),
                             event.getSizeInFlits(), event.getRouteVN());
    return packet;
}

void MerlinFacing::arrive(int port, Event arrival) {
    // Empty packets, or long ticks, can bring two at once; the kernel would not keep their order.
    arrival.time = last_arrival_[port] = std::max(arrival.time, last_arrival_[port] + 1);
    kernel().send(arrival);
    run_by(arrival.time);
}

void MerlinFacing::count_departure(const Packet& packet, Time time) {
    if (!has_statistics_) return;
    statistics_[packet.level].bytes->addData(std::uint64_t{packet.bytes});
    statistics_[packet.level].latency->addData(time - packet.created);
    statistics_[packet.level].departure->addData(time);
}

void MerlinFacing::pass_on(Packet& packet, Time time, Time arrival) {
    count_departure(packet, time);
    // Made anew, so that nothing of this switch's own reaches the next.
    packet = foreign_packet(packet.payload, arrival, packet.source, packet.destination,
                            packet.bytes, packet.flits, packet.level);
}

void* MerlinFacing::release(Packet* packet, Time time) {
    count_departure(*packet, time);
    void* const payload = packet->payload;
    kernel().packets().give(packet);
    return payload;
}

void MerlinFacing::return_credit(int port, Time time, int queue, int flits) {
    ports_[port].note_held(-flits);
    ports_[port].link()->send(ticks_until(time), new merlin::credit_event(queue, flits));
}

}  // namespace lanner
