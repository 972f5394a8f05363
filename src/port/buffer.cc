#include "port/buffer.h"

#include "core/error.h"
#include "core/packet.h"

namespace lanner {
namespace {

template <class Iterator>
int count_used(Iterator first, Iterator last) {
    return static_cast<int>(
        std::count_if(first, last, [](const QueueNeed& need) { return need.used; }));
}

/// With one packet of its own, a queue would get one packet per round trip beside a full one.
void reserve_part_of_pool(BufferPlan& plan, const std::vector<QueueNeed>& needs, int queues,
                          double part) {
    const int each = static_cast<int>(plan.pool.free * part) / std::max(1, queues);
    for (std::size_t queue = 0; queue < needs.size(); ++queue) {
        if (!needs[queue].used) continue;
        Share& share = plan.shares[queue];
        const int more = std::min(each, share.limit - share.reserved);
        share.reserved += more;
        plan.pool.free -= more;
    }
}

void limit_borrowing(BufferPlan& plan, const std::vector<QueueNeed>& needs, double part,
                     int flit_bytes) {
    const auto most = static_cast<int>(plan.pool.free * part);
    for (std::size_t queue = 0; queue < needs.size(); ++queue) {
        Share& share = plan.shares[queue];
        const auto packet =
            static_cast<int>(flits_for(needs[queue].largest_packet_bytes, flit_bytes));
        share.limit = std::min(share.limit, std::max(packet, share.reserved + most));
    }
}

}  // namespace

BufferPlan BufferPlan::fixed(const std::vector<int>& flits) {
    BufferPlan plan;
    for (const int size : flits) plan.shares.push_back({size, size});
    return plan;
}

int BufferPlan::size() const {
    std::int64_t flits = pool.free;
    for (const Share& share : shares) flits += share.reserved;
    return static_cast<int>(std::min<std::int64_t>(flits, no_bound));
}

int BufferPlan::largest_limit() const {
    int most = 0;
    for (const Share& share : shares)
        most = std::max(most, std::min(share.limit, share.reserved + pool.free));
    return most;
}

int BufferPlan::certain_room() const {
    int least = no_bound;
    for (const Share& share : shares) {
        if (share.limit > 0) least = std::min({least, share.limit, share.reserved + pool.free});
    }
    return least;
}

int BufferPlan::certain_room_of(std::size_t first, std::size_t count) const {
    std::int64_t reserved = 0;
    std::int64_t limit = 0;
    std::int64_t left = pool.free;
    for (std::size_t queue = 0; queue < shares.size(); ++queue) {
        const Share& share = shares[queue];
        if (queue < first || queue >= first + count) {
            left -= share.limit - share.reserved;
        } else {
            reserved += share.reserved;
            limit += share.limit;
        }
    }
    return static_cast<int>(
        std::min({limit, reserved + std::max<std::int64_t>(0, left), std::int64_t{no_bound}}));
}

BufferPlan BufferPolicy::plan(const std::vector<QueueNeed>& needs, int channels,
                              int flit_bytes) const {
    const auto whole_flits = [&](std::int64_t bytes) {
        return static_cast<int>(bytes / flit_bytes);
    };
    const int queues = count_used(needs.begin(), needs.end());
    BufferPlan plan{std::vector<Share>(needs.size()), {whole_flits(size)}};
    std::int64_t reserved = 0;

    for (std::size_t queue = 0; queue < needs.size(); ++queue) {
        const QueueNeed& need = needs[queue];
        if (!need.used) continue;
        const auto packet = static_cast<int>(flits_for(need.largest_packet_bytes, flit_bytes));
        const auto divide = [&](std::int64_t bytes, int ways, const char* among,
                                const std::string& named) {
            if (whole_flits(bytes) / ways >= packet) return whole_flits(bytes) / ways;
            // Advice for this queue alone could still be too little for another.
            const QueueNeed& most = *std::max_element(
                needs.begin(), needs.end(), [](const QueueNeed& one, const QueueNeed& other) {
                    return std::pair(one.used, one.largest_packet_bytes) <
                           std::pair(other.used, other.largest_packet_bytes);
                });
            throw InputError(named, bytes, "B",
                             ways > 1 ? concat(", split among ", ways, among) : "",
                             " cannot hold a ", most.largest_packet_bytes, "B packet of class \"",
                             most.class_name, "\"; raise it to ",
                             flits_for(most.largest_packet_bytes, flit_bytes) * ways * flit_bytes,
                             "B or send smaller packets");
        };
        Share& share = plan.shares[queue];
        if (dynamic) {
            const char* const among = " routing channels,";
            const auto lane = needs.begin() + static_cast<std::ptrdiff_t>(queue - queue % channels);
            const int ways = count_used(lane, lane + channels);
            share.reserved = lane_min != 0   ? divide(lane_min, ways, among, prefix + "lane_min")
                             : reserves_flit ? std::min(1, divide(size, 1, "", key))
                                             : packet;
            share.limit = lane_max == 0 ? whole_flits(size)
                                        : divide(lane_max, ways, among, prefix + "lane_max");
        } else {
            share.reserved = share.limit = divide(size, is_per_queue ? 1 : queues, " queues,", key);
        }
        reserved += share.reserved;
    }

    if (is_per_queue) return {plan.shares, {}};
    if (reserved > plan.pool.free) {
        throw InputError(key, size, "B is less than the ", reserved * flit_bytes,
                         "B reserved for its ", queues, queues == 1 ? " queue" : " queues",
                         channels > 1 ? concat(", as the routing gives a lane up to ", channels,
                                               " virtual channels")
                                      : "",
                         "; raise it, or ",
                         lane_min == 0 ? "send smaller packets" : "lower " + prefix + "lane_min");
    }
    plan.pool.free -= static_cast<int>(reserved);
    if (dynamic && lane_min == 0) reserve_part_of_pool(plan, needs, queues, reserve);
    if (pool_share < 1) limit_borrowing(plan, needs, pool_share, flit_bytes);
    return plan;
}

}  // namespace lanner
