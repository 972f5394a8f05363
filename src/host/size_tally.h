#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/packet.h"
#include "core/statistics.h"
#include "host/reassembly.h"

namespace lanner {

/// What became of a job's messages, by their size.
class SizeTally {
public:
    struct Bin {
        std::int64_t largest = 0;
        /// Of those delivered in the measured window.
        std::uint64_t bytes = 0;
        Histogram latency{};
        /// Over the whole run, with the sums of the times at which they were created. A message
        /// has ended if it was delivered or lost.
        std::uint64_t created = 0;
        std::uint64_t ended = 0;
        uint128 created_sum = 0;
        uint128 ended_created_sum = 0;
    };

    SizeTally(const std::vector<std::int64_t>& largest_sizes, std::int64_t mtu) : mtu_(mtu) {
        for (const std::int64_t largest : largest_sizes) bins_.push_back({largest});
    }

    [[gnu::noinline]] void create(Time created, std::int64_t bytes) {
        Bin& bin = bin_of(bytes);
        ++bin.created;
        bin.created_sum += static_cast<uint128>(created);
    }

    [[gnu::noinline]] void arrive(const Packet& packet, std::uint32_t payload,
                                  Reassembly::State state, Time now, Time warmup) {
        const std::uint64_t key = packet.message_key();
        if (state == Reassembly::State::partial) {
            if (packet.is_last) early_tails_[key] = payload;
            return;
        }
        if (!packet.is_last) payload = early_tails_.extract(key).mapped();
        const std::int64_t bytes = (packet.data.packets - 1) * mtu_ + payload;
        Bin& bin = bin_of(bytes);
        ++bin.ended;
        bin.ended_created_sum += static_cast<uint128>(packet.created);
        if (now < warmup || state != Reassembly::State::whole) return;
        bin.bytes += bytes;
        bin.latency.add(now - packet.created);
    }

    const std::vector<Bin>& bins() const { return bins_; }

private:
    Bin& bin_of(std::int64_t bytes) {
        return *std::partition_point(bins_.begin(), bins_.end() - 1,
                                     [&](const Bin& bin) { return bin.largest < bytes; });
    }

    std::int64_t mtu_;
    std::vector<Bin> bins_;
    /// The payloads of last packets that have overtaken another, by source and message.
    std::unordered_map<std::uint64_t, std::uint32_t> early_tails_;
};

}  // namespace lanner
