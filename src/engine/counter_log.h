#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <queue>
#include <vector>

#include "core/gauge.h"
#include "core/recorder.h"
#include "core/statistics.h"
#include "engine/network_config.h"

namespace lanner {

/// One region's gauges and counters over time: all of them by class, and the arbiters' also by
/// port.
class CounterLog final : public Recorder {
public:
    /// Arbitrations, then the stalls of each colour.
    struct Stalls {
        Stalls& operator+=(const Stalls& other) {
            for (std::size_t at = 0; at < counts.size(); ++at) counts[at] += other.counts[at];
            return *this;
        }

        std::array<std::uint64_t, 4> counts{};
    };

    struct NamedGauge {
        const char* name;
        NodeId node;
        int port;
        Gauge gauge;
    };

    explicit CounterLog(const NetworkConfig& network);

    void add(const Counter& counter, std::uint64_t amount, NodeId node, int port, int level,
             Time now) override;
    void spread(const Counter& counter, std::uint64_t amount, NodeId node, int level, Time now,
                Time period) override;
    /// Counts as much of what is still accruing as lies before the run's end.
    void close(Time end);

    Gauge* gauge(const char* name, NodeId node, int port) override;
    const std::deque<NamedGauge>& gauges() const { return gauges_; }

    /// By `Counter::index`.
    const TimeSeries<std::uint64_t>& total(std::size_t counter, int level) const {
        return totals_[counter * levels_ + level];
    }

    /// By level; empty for a port at which none was counted.
    const std::vector<TimeSeries<Stalls>>& stalls(NodeId node, int port);

private:
    struct PortEntry {
        Time time;
        std::size_t plug;
        int level;
        int column;
    };

    /// It waits until its time has passed, as bins beyond the run's end would widen all others.
    struct Accrual {
        bool operator<(const Accrual& other) const { return to > other.to; }

        Time from;
        Time to;
        std::uint64_t amount;
        std::size_t total;
    };

    void post_entries();
    void post(const Accrual& accrual, Time until);

    const Netlist& netlist_;
    std::size_t levels_;
    std::vector<TimeSeries<std::uint64_t>> totals_;
    std::priority_queue<Accrual> accruals_;
    std::deque<NamedGauge> gauges_;
    TimeSeries<Stalls> no_stalls_;
    /// By plug; empty until an arbiter counts.
    std::vector<std::vector<TimeSeries<Stalls>>> stalls_;
    /// Counts for `stalls_`. Posted many at a time, their cache misses overlap.
    std::vector<PortEntry> entries_;
};

}  // namespace lanner
