// Yum et al., section 3.5. A probe reserves a VC on each link, without backtracking. Its answer
// comes back the same way, and a rejection frees what it passes. Both pass beside the data, and
// take as long as a head does.
#include <algorithm>
#include <utility>

#include "switch/wormhole/worm_router.h"

namespace lanner {

void WormRouter::signal(int input, int vc, Packet* packet, Time now) {
    Port& port = ports_[input];
    StreamHeader& word = *StreamHeader::of(*packet);
    const bool is_probe = word.kind == StreamHeader::Kind::probe;
    if (port.to_host()) {
        vc = port.layout.one_of(packet->level, 0, is_probe ? word.source_vc : word.target_vc);
        kernel_.send(port.link.signal(EventKind::credit, now, packet->level, packet->flits));
    }
    if (!is_probe) {
        const Terminal back = port.reserved_for[vc];
        if (word.kind == StreamHeader::Kind::rejection) {
            port.held &= ~bit(vc);
            ports_[back.port].connected &= ~bit(back.queue);
            if (load_ != nullptr) load_->routed(input, packet->level * port.link.channels, -1);
        }
        pass_signal(back, packet, now);
        return;
    }

    const Terminal to = route(input, *packet);
    Port& output = ports_[to.port];
    const Mask free = vcs_for(*packet, output) & ~output.held;
    if (free == 0) {
        word.kind = StreamHeader::Kind::rejection;
        word.was_blocked |= !output.to_host();
        std::swap(packet->source, packet->destination);
        pass_signal(Terminal::of(input, vc), packet, now);
        return;
    }
    // A link's load is the number of its circuits.
    if (load_ != nullptr) load_->routed(to.port, packet->level * output.link.channels, 1);
    port.targets[vc] = Terminal::of(to.port, lowest_bit(free));
    port.connected |= bit(vc);
    output.held |= bit(lowest_bit(free));
    output.reserved_for[lowest_bit(free)] = Terminal::of(input, vc);
    pass_signal(port.targets[vc], packet, now);
}

void WormRouter::pass_signal(Terminal to, Packet* packet, Time now) {
    Port& port = ports_[to.port];
    constexpr int stages = 5;
    port.to_peer.meter.add_packet(*packet, false);
    // Two that came at once would have no order at the peer.
    port.signalled_at = std::max(now + stages * cycle_, port.signalled_at + 1);
    kernel_.send(
        port.link.carrying(packet, port.signalled_at, port.to_host() ? packet->level : to.queue));
}

}  // namespace lanner
