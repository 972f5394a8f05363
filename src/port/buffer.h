#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/bits.h"

namespace lanner {

/// One queue's claim on a buffer, in flits.
struct Share {
    int reserved = 0;
    int limit = 0;
    int used = 0;

    bool has_reserved(int flits) const { return likely(used + flits <= reserved); }
    /// How much of `flits` more would have to come from the common pool.
    int borrowed_for(int flits) const { return std::clamp(used + flits - reserved, 0, flits); }
};

/// Remembers the longest packet that a queue has turned away. Until one as long gets in, shorter
/// ones need as much room, or they would take every flit as it came free.
class StarvationGuard {
public:
    int room_for(int flits) const { return std::max<int>(flits, flits_); }
    bool is_set() const { return flits_ > 0; }
    void refused(int flits) { flits_ = static_cast<std::uint16_t>(room_for(flits)); }
    void entered(int flits) { flits_ = flits < flits_ ? flits_ : 0; }

private:
    std::uint16_t flits_ = 0;
};

/// The part of a buffer that no queue has reserved. Static buffers have none.
struct CommonPool {
    int free = 0;

    bool fits(const Share& share, int flits) const {
        if (share.has_reserved(flits)) return true;
        // Only a queue that reserves less than a packet gets here empty. It may overdraw the pool.
        return share.used + flits <= share.limit &&
               (share.borrowed_for(flits) <= free || share.used == 0);
    }

    /// The most that a queue could hold beside what the others have borrowed.
    int most_for(const Share& share) const {
        return std::min(share.limit, std::max(share.used, share.reserved) + std::max(0, free));
    }

    void take(Share& share, int flits) {
        if (!share.has_reserved(flits)) free -= share.borrowed_for(flits);
        share.used += flits;
    }

    void give(Share& share, int flits) {
        share.used -= flits;
        if (!share.has_reserved(flits)) free += share.borrowed_for(flits);
    }
};

/// An empty buffer, divided among queues.
struct BufferPlan {
    std::vector<Share> shares;
    CommonPool pool;

    /// Each queue has the given number of flits to itself.
    static BufferPlan fixed(const std::vector<int>& flits);
    static BufferPlan unbounded(std::size_t queues) {
        return fixed(std::vector<int>(queues, no_bound));
    }

    /// What all queues can hold together.
    int size() const;

    /// The most that any one queue can hold.
    int largest_limit() const;

    /// The most that the queues can hold together without refusing any of them.
    int certain_room() const;

    /// The most that `count` queues from `first` on can hold together, whatever the others hold.
    int certain_room_of(std::size_t first, std::size_t count) const;

    static constexpr int no_bound = 1 << 28;
};

/// What one queue of a buffer must be able to hold.
struct QueueNeed {
    /// False for a lane that no class takes on this link.
    bool used = false;
    int largest_packet_bytes = 0;
    /// The class of that packet.
    std::string class_name;
};

/// How a user sized a buffer. Sizes are in bytes.
struct BufferPolicy {
    /// The parameter that sets the size, and the table that holds `lane_min` and `lane_max`.
    std::string key;
    std::string prefix;
    std::int64_t size = 0;
    bool dynamic = false;
    /// Zero stands for unset.
    std::int64_t lane_min = 0;
    std::int64_t lane_max = 0;
    /// Whether `size` is that of each queue.
    bool is_per_queue = false;
    /// Without `lane_min`: the part of the rest that the queues reserve beyond one packet each.
    double reserve = 0.5;
    /// The part of the common pool that one queue may take.
    double pool_share = 1;
    /// Without `lane_min`: whether each queue reserves one flit in place of its largest packet.
    bool reserves_flit = false;

    static BufferPolicy each_queue(const std::string& key, std::int64_t size) {
        return {key, "", size, false, 0, 0, true};
    }

    /// Divides the buffer among queues, `channels` to a lane. Every queue gets room of its own
    /// for its largest packet, without which lanes could block each other for ever.
    BufferPlan plan(const std::vector<QueueNeed>& needs, int channels, int flit_bytes) const;
};

}  // namespace lanner
