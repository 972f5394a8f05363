#include "engine/counter_log.h"

#include <algorithm>

namespace lanner {

CounterLog::CounterLog(const NetworkConfig& network)
    : netlist_(network.netlist),
      levels_(network.classes.size()),
      totals_(registered_counters().size() * levels_,
              {netlist_.integer("run.bin"), netlist_.integer("run.most_bins")}),
      no_stalls_(netlist_.integer("run.bin"), netlist_.integer("run.most_port_bins")) {}

void CounterLog::add(const Counter& counter, std::uint64_t amount, NodeId node, int port, int level,
                     Time now) {
    totals_[counter.index * levels_ + level].at(now) += amount;
    if (counter.port_column < 0) return;
    constexpr std::size_t batch = 256;
    // In place: `push_back` would copy it from the stack, which stalls the processor.
    entries_.emplace_back() = {now, netlist_.plug_number(node, port), level, counter.port_column};
    if (entries_.size() == batch) post_entries();
}

void CounterLog::spread(const Counter& counter, std::uint64_t amount, NodeId /*node*/, int level,
                        Time now, Time period) {
    for (; !accruals_.empty() && accruals_.top().to <= now; accruals_.pop())
        post(accruals_.top(), now);
    accruals_.push({now, now + std::max<Time>(1, period), amount, counter.index * levels_ + level});
}

void CounterLog::close(Time end) {
    for (; !accruals_.empty(); accruals_.pop()) post(accruals_.top(), end);
}

// As differences of one sum, the parts are the same whether or not their bins have merged yet.
void CounterLog::post(const Accrual& accrual, Time until) {
    const auto accrued_by = [&](Time time) {
        return static_cast<std::uint64_t>(uint128{accrual.amount} * (time - accrual.from) /
                                          (accrual.to - accrual.from));
    };
    TimeSeries<std::uint64_t>& series = totals_[accrual.total];
    const Time end = std::min(accrual.to, until);
    for (Time time = accrual.from; time < end; time = series.bin_end()) {
        std::uint64_t& bin = series.at(time);
        bin += accrued_by(std::min(end, series.bin_end())) - accrued_by(time);
    }
}

void CounterLog::post_entries() {
    if (!entries_.empty()) stalls_.resize(netlist_.plugs());
    for (const PortEntry& entry : entries_) {
        auto& of_port = stalls_[entry.plug];
        if (of_port.empty()) of_port.assign(levels_, no_stalls_);
        prefetch(&of_port[entry.level]);
    }
    for (const PortEntry& entry : entries_) {
        Stalls& bin = stalls_[entry.plug][entry.level].at(entry.time);
        ++bin.counts[entry.column];
    }
    entries_.clear();
}

Gauge* CounterLog::gauge(const char* name, NodeId node, int port) {
    const TimeSeries<uint128> empty(netlist_.integer("run.bin"),
                                    netlist_.integer("run.most_switch_bins"));
    gauges_.push_back({name, node, port, Gauge(empty)});
    return &gauges_.back().gauge;
}

const std::vector<TimeSeries<CounterLog::Stalls>>& CounterLog::stalls(NodeId node, int port) {
    post_entries();
    static const std::vector<TimeSeries<Stalls>> none;
    return stalls_.empty() ? none : stalls_[netlist_.plug_number(node, port)];
}

}  // namespace lanner
