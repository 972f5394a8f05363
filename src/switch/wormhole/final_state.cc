// What a wormhole router holds, waits for and has counted.
#include "switch/wormhole/worm_router.h"

namespace lanner {

void WormRouter::finish(Time end, FinalStateVisitor& visitor) {
    const auto report = [&](NodeId node, int index, Wire& wire) {
        visitor.port(node, index, wire.meter.close(end, wire.free_at, warmup_));
    };
    for (int index = 0; index < static_cast<int>(ports_.size()); ++index) {
        Port& port = ports_[index];
        if (!port.link.connected()) continue;
        report(node_, index, port.to_peer);
        if (port.link.delivers_at_tail) report(port.link.peer, 0, port.from_nic);
    }
}

Place WormRouter::place(Place::Stage stage, Terminal at) const {
    return {node_, stage, at.port, ports_[at.port].layout.level_of(at.queue), at.queue};
}

void WormRouter::show_queues(QueueVisitor& visitor) const {
    for (int index = 0; index < static_cast<int>(ports_.size()); ++index) {
        if (!ports_[index].link.connected()) continue;
        for (int vc = 0; vc < ports_[index].layout.size(); ++vc) {
            show_input(Terminal::of(index, vc), visitor);
            show_output(Terminal::of(index, vc), visitor);
        }
    }
}

Mask WormRouter::awaited_vcs(Terminal from) const {
    const Port& input = ports_[from.port];
    const Terminal to = input.targets[from.queue];
    if (!has_bit(input.inputs_waiting, from.queue)) return 0;
    Mask wanted = has_bit(input.connected, from.queue) ? bit(to.queue) : 0;
    for (const Port::Claim& claim : ports_[to.port].claims) {
        if (claim.from.port == from.port && claim.from.queue == from.queue) wanted = claim.vcs;
    }
    return (wanted & ~ports_[to.port].outputs_full) == 0 ? wanted : 0;
}

void WormRouter::show_input(Terminal at, QueueVisitor& visitor) const {
    const Port& port = ports_[at.port];
    const FlitBuffer& buffer = port.inputs[at.queue];
    const Place input = place(Place::Stage::input, at);
    const auto wait_for = [&](Mask vcs) -> std::optional<Wait> {
        if (vcs == 0) return std::nullopt;
        const Terminal to = Terminal::of(port.targets[at.queue].port, lowest_bit(vcs));
        // Unless the buffer is full, its sender has a credit or will get one.
        return Wait{place(Place::Stage::output, to), std::nullopt, buffer.is_full() ? 0 : never};
    };
    Mask awaited = awaited_vcs(at);
    visitor.queue({input, buffer.heads(), wait_for(awaited), true, buffer.front_arrival()});
    while ((awaited &= awaited - 1) != 0) visitor.queue({input, {}, wait_for(awaited)});
    if (port.to_host()) visitor.queue({input, port.nic[at.queue].heads(), std::nullopt, true});
}

void WormRouter::show_output(Terminal at, QueueVisitor& visitor) const {
    const Port& port = ports_[at.port];
    const FlitBuffer& buffer = port.outputs[at.queue];
    const Place output = place(Place::Stage::output, at);
    std::optional<Wait> wait;
    if (has_bit(port.outputs_waiting & ~port.credited, at.queue)) {
        wait = {{port.link.peer, Place::Stage::input, port.link.peer_port, output.lane, at.queue},
                std::nullopt};
    }
    const bool has_flits = buffer.held() > 0;
    visitor.queue({output, buffer.heads(), wait, has_flits, buffer.front_arrival()});
    if (!port.to_host() || port.leaving[at.queue] == nullptr) return;
    PacketQueue leaving;
    leaving.push(port.leaving[at.queue]);
    visitor.queue({output, leaving, std::nullopt, has_flits, buffer.front_arrival()});
}

}  // namespace lanner
