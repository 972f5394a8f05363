#include "engine/logbook.h"

namespace lanner {

Logbook::Logbook(const Blueprint& blueprint)
    : netlist_(blueprint.netlist),
      levels_(blueprint.classes.size()),
      totals_(counter_names.size() * levels_,
              {netlist_.integer("run.bin"), netlist_.integer("run.most_bins")}),
      no_stalls_(netlist_.integer("run.bin"), netlist_.integer("run.most_port_bins")) {}

void Logbook::count(Counter counter, NodeId node, int port, int level, Time now) {
    const auto index = static_cast<std::size_t>(counter);
    ++totals_[index * levels_ + level].at(now);
    if (counter > Counter::red_stalls) return;
    if (stalls_.empty()) stalls_.resize(netlist_.plugs());
    auto& of_port = stalls_[netlist_.plug_number(node, port)];
    if (of_port.empty()) of_port.assign(levels_, no_stalls_);
    ++of_port[level].at(now).counts[index];
}

const std::vector<TimeSeries<Logbook::Stalls>>& Logbook::stalls(NodeId node, int port) const {
    static const std::vector<TimeSeries<Stalls>> none;
    return stalls_.empty() ? none : stalls_[netlist_.plug_number(node, port)];
}

}  // namespace lanner
