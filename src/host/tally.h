#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/packet.h"
#include "core/statistics.h"
#include "host/size_tally.h"

namespace lanner {

struct TrafficBin {
    void deliver(const Packet& packet, std::uint32_t payload, bool ends_message, Time now) {
        accepted_bytes += payload;
        ++packets;
        misrouted += packet.is_misrouted ? 1 : 0;
        if (!ends_message) return;
        ++messages;
        latency_sum += static_cast<uint128>(now - packet.created);
        latency_max = std::max(latency_max, now - packet.created);
        network_latency_sum += static_cast<uint128>(now - packet.injected());
    }

    TrafficBin& operator+=(const TrafficBin& other) {
        offered_bytes += other.offered_bytes;
        accepted_bytes += other.accepted_bytes;
        dropped_bytes += other.dropped_bytes;
        messages += other.messages;
        packets += other.packets;
        misrouted += other.misrouted;
        latency_sum += other.latency_sum;
        network_latency_sum += other.network_latency_sum;
        latency_max = std::max(latency_max, other.latency_max);
        return *this;
    }

    std::uint64_t offered_bytes = 0;
    std::uint64_t accepted_bytes = 0;
    std::uint64_t dropped_bytes = 0;
    std::uint64_t messages = 0;
    std::uint64_t packets = 0;
    std::uint64_t misrouted = 0;
    Time latency_max = 0;
    uint128 latency_sum = 0;
    uint128 network_latency_sum = 0;
};

/// What became of the messages that were created in one time bin.
struct CreationBin {
    CreationBin& operator+=(const CreationBin& other) {
        messages += other.messages;
        undelivered += other.undelivered;
        packets += other.packets;
        misrouted += other.misrouted;
        latency_sum += other.latency_sum;
        network_latency_sum += other.network_latency_sum;
        age_sum += other.age_sum;
        return *this;
    }

    std::uint64_t messages = 0;
    std::uint64_t undelivered = 0;
    std::uint64_t packets = 0;
    std::uint64_t misrouted = 0;
    uint128 latency_sum = 0;
    uint128 network_latency_sum = 0;
    uint128 age_sum = 0;
};

/// What the hosts of one kernel have counted for one job. Every figure is a sum, a minimum or a
/// maximum, so neither the order of hosts nor their division among kernels shows in the result.
struct JobTally {
    JobTally(Time warmup_end, TimeSeries<TrafficBin> empty_series)
        : warmup(warmup_end), series(std::move(empty_series)) {}

    void offer(Time created, std::int64_t message_bytes) {
        count_offer(created, message_bytes);
        if (unlikely(by_size != nullptr)) by_size->create(created, message_bytes);
    }

    void count_offer(Time created, std::int64_t message_bytes) {
        ++offered_messages;
        add_to_bins(created, [&](TrafficBin& bin) { bin.offered_bytes += message_bytes; });
        if (created >= warmup) offered_bytes += message_bytes;
    }

    void deliver(const Packet& packet, std::uint32_t payload, bool ends_message, Time now) {
        ++delivered;
        bytes += payload;
        last_delivery = std::max(last_delivery, now);
        fingerprint += hash_of(packet.message_key(),
                               std::uint64_t{packet.destination} << 32U | packet.bytes, now);
        add_to_bins(now, [&](TrafficBin& bin) { bin.deliver(packet, payload, ends_message, now); });
        if (now >= warmup) {
            accepted_bytes += payload;
            ++accepted_packets;
            misrouted += packet.is_misrouted ? 1 : 0;
        }
        if (unlikely(by_creation.has_value())) deliver_by_creation(packet, ends_message, now);
        if (!ends_message) return;
        ++messages;
        if (now < warmup) return;
        latency.add(now - packet.created);
        network_latency.add(now - packet.injected());
    }

    template <class Add>
    [[gnu::always_inline]] void add_to_bins(Time time, Add&& add) {
        if (unlikely(trend != nullptr)) add(trend->at(time));
        add(series.at(time));
    }

    [[gnu::noinline]] void deliver_by_creation(const Packet& packet, bool ends_message, Time now) {
        if (!by_creation) return;
        CreationBin& bin = by_creation->at(packet.created);
        ++bin.packets;
        bin.misrouted += packet.is_misrouted ? 1 : 0;
        if (!ends_message) return;
        ++bin.messages;
        bin.latency_sum += static_cast<uint128>(now - packet.created);
        bin.network_latency_sum += static_cast<uint128>(now - packet.injected());
    }

    /// For a message that its source did not create, as the NIC's backlog was full.
    void suppress(Time due, std::int64_t message_bytes, bool is_last) {
        count_offer(due, message_bytes);
        ++suppressed;
        // A finite job may end with a message that it never sends.
        if (is_last) last_delivery = std::max(last_delivery, due);
    }

    void leave_undelivered(Time created, Time end) {
        const Time age = std::max<Time>(0, end - created);
        ages.add(age);
        if (!by_creation) return;
        CreationBin& bin = by_creation->at(created);
        ++bin.undelivered;
        bin.age_sum += static_cast<uint128>(age);
    }

    /// For a message that the NIC had not begun when the run ended.
    void offer_too_late(Time created, std::int64_t message_bytes, Time end) {
        offer(created, message_bytes);
        leave_undelivered(created, end);
    }

    void drop(std::uint32_t payload, Time now) {
        ++dropped;
        last_delivery = std::max(last_delivery, now);
        add_to_bins(now, [&](TrafficBin& bin) { bin.dropped_bytes += payload; });
    }

    struct Payload {
        std::uint64_t messages = 0;
        std::uint64_t bytes = 0;
    };

    Time warmup;

    // Over the whole run.
    std::uint64_t injected = 0;
    std::uint64_t delivered = 0;
    std::uint64_t dropped = 0;
    std::uint64_t offered_messages = 0;
    std::uint64_t lost_messages = 0;
    std::uint64_t suppressed = 0;
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
    std::uint64_t fingerprint = 0;
    Time last_delivery = 0;
    /// Sources that had more to create when the run ended.
    std::uint64_t open_sources = 0;
    TimeSeries<TrafficBin> series;
    /// The same in automatic bins, from which saturation is judged. Null if `series` has those.
    std::unique_ptr<TimeSeries<TrafficBin>> trend;
    std::optional<TimeSeries<CreationBin>> by_creation;
    /// Null unless the job draws its sizes.
    std::unique_ptr<SizeTally> by_size;
    /// An MPI job's messages as MPI counts them, between ranks on one host too.
    Payload point_to_point;
    Payload collective;

    // In the measured window.
    std::uint64_t offered_bytes = 0;
    std::uint64_t accepted_bytes = 0;
    std::uint64_t accepted_packets = 0;
    std::uint64_t misrouted = 0;
    Histogram latency;
    /// From the injection of a message's first packet.
    Histogram network_latency;

    /// Of the messages that are undelivered at the end. Each is counted where its last packet is.
    Histogram ages;
    /// Since its injection, of each such packet that waits in a switch.
    Histogram network_ages;
    /// The undelivered messages whose last packet is on a link, and not in a queue.
    std::uint64_t on_links = 0;
};

}  // namespace lanner
