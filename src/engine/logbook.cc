#include "engine/logbook.h"

namespace lanner {

Logbook::Logbook(const Blueprint& blueprint)
    : netlist_(blueprint.netlist),
      levels_(blueprint.classes.size()),
      totals_(counter_infos.size() * levels_,
              {netlist_.integer("run.bin"), netlist_.integer("run.most_bins")}),
      no_stalls_(netlist_.integer("run.bin"), netlist_.integer("run.most_port_bins")) {}

void Logbook::count(Counter counter, NodeId node, int port, int level, Time now) {
    const auto index = static_cast<std::size_t>(counter);
    ++totals_[index * levels_ + level].at(now);
    if (index >= arbiter_counters) return;
    constexpr std::size_t batch = 256;
    entries_.push_back({now, netlist_.plug_number(node, port), level, counter});
    if (entries_.size() == batch) post_entries();
}

void Logbook::post_entries() {
    if (!entries_.empty()) stalls_.resize(netlist_.plugs());
    for (const PortEntry& entry : entries_) {
        auto& of_port = stalls_[entry.plug];
        if (of_port.empty()) of_port.assign(levels_, no_stalls_);
        prefetch(&of_port[entry.level]);
    }
    for (const PortEntry& entry : entries_) {
        Stalls& bin = stalls_[entry.plug][entry.level].at(entry.time);
        ++bin.counts[static_cast<std::size_t>(entry.counter)];
    }
    entries_.clear();
}

Gauge* Logbook::gauge(const char* name, NodeId node, int port) {
    const TimeSeries<Wide> empty(netlist_.integer("run.bin"),
                                 netlist_.integer("run.most_switch_bins"));
    gauges_.push_back({name, node, port, Gauge(empty)});
    return &gauges_.back().gauge;
}

const std::vector<TimeSeries<Logbook::Stalls>>& Logbook::stalls(NodeId node, int port) {
    post_entries();
    static const std::vector<TimeSeries<Stalls>> none;
    return stalls_.empty() ? none : stalls_[netlist_.plug_number(node, port)];
}

}  // namespace lanner
