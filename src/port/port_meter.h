#pragma once

#include <algorithm>
#include <utility>

#include "kernel/node.h"

namespace lanner {

/// Keeps the counters of one direction of a link. The measured window opens at `warmup`.
class PortMeter {
public:
    /// How much of a span lies in the measured window.
    static Time measured(Time from, Time to, Time warmup) {
        return std::max<Time>(0, to - std::max(from, warmup));
    }

    void lacks_credit(Time now) { without_credit_since_ = std::min(without_credit_since_, now); }

    void has_credit(Time now, Time warmup) {
        if (likely(without_credit_since_ == never)) return;
        counters_.without_credit +=
            measured(std::exchange(without_credit_since_, never), now, warmup);
    }

    bool is_without_credit() const { return without_credit_since_ != never; }
    std::uint64_t data_packets() const { return counters_.run_packets; }
    void add_busy(Time time) { counters_.busy += time; }
    void add_pause() { ++counters_.pauses; }

    void add_packet(const Packet& packet, bool is_measured) {
        counters_.run_packets += packet.is_data() ? 1 : 0;
        if (!is_measured) return;
        ++counters_.packets;
        counters_.bytes += packet.bytes;
    }

    /// For a run that ends with the link taken until `free_at`.
    const PortCounters& close(Time end, Time free_at, Time warmup) {
        counters_.busy = std::max<Time>(0, counters_.busy - measured(end, free_at, warmup));
        has_credit(end, warmup);
        return counters_;
    }

private:
    Time without_credit_since_ = never;
    PortCounters counters_;
};

}  // namespace lanner
