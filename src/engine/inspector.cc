#include "engine/inspector.h"

#include <utility>

namespace lanner {

void SideBandInspector::inspect(NodeId id, const Node& node, Time now) {
    now_ = now;
    before_ = std::move(states_[id]);
    node.show_queues(*this);
    states_[id] = std::exchange(after_, {});
}

void SideBandInspector::queue(const QueueState& state) {
    if (state.packets.empty()) return;
    const Packet& head = *state.packets.front();
    const WaitGraph::Queue number = number_of(state.place);
    const std::uint64_t hash = hash_of(number, head.source, head.data.message, head.tail,
                                       state.last_served, state.wait.has_value());
    after_.insert(hash);
    const bool may_starve = state.is_arbitrated && has_bit(starvable_levels_, head.level);
    if (before_.count(hash) != 0 && (state.wait || may_starve)) {
        side_band_.report_wait(kernel_, number, state.wait ? number_of(state.wait->on) : number,
                               now_);
    }
    for (const Packet* packet = &head; packet != nullptr; packet = packet->next) {
        if (!packet->is_tallied() || !accounts_[packet->account].finite) continue;
        side_band_.report_finite_work(kernel_, number, now_);
        return;
    }
}

void SideBandInspector::backlog(const Place& place, int account) {
    if (accounts_[account].finite) side_band_.report_finite_work(kernel_, number_of(place), now_);
}

WaitGraph::Queue SideBandInspector::number_of(const Place& place) const {
    const std::uint64_t plug = network_.netlist.plug_number(place.node, place.port);
    return ((plug * 4 + static_cast<std::uint64_t>(place.stage)) * max_lanes + place.lane) *
               max_lanes +
           place.channel;
}

}  // namespace lanner
