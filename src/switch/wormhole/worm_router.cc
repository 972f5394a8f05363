// Yum et al., sections 3.1 and 3.2. A flit is buffered in the first cycle after its arrival. A head
// is then routed and given a VC in the next two, which other flits skip. One more cycle takes a
// flit through the crossbar, and another through the output's multiplexer.
#include "switch/wormhole/worm_router.h"

#include <algorithm>
#include <utility>

namespace lanner {
namespace {

Time flit_time_of(const Link& link, int flit_bytes) {
    return link.connected() ? FlitRate(flit_bytes, link.bandwidth).time(1) : never;
}

int oldest(Mask ready, const std::vector<FlitBuffer>& buffers) {
    int first = lowest_bit(ready);
    for (Mask left = ready & (ready - 1); left != 0; left &= left - 1) {
        if (buffers[lowest_bit(left)].front_arrival() < buffers[first].front_arrival())
            first = lowest_bit(left);
    }
    return first;
}

/// Worms that follow each other on one VC wait for each head's routing in the next router.
int best_credited(Mask among, const std::vector<int>& credits) {
    int best = lowest_bit(among);
    for (Mask left = among & (among - 1); left != 0; left &= left - 1) {
        if (credits[lowest_bit(left)] > credits[best]) best = lowest_bit(left);
    }
    return best;
}

/// On a link that is slower than the router, a flit takes more than one cycle to come in.
Mask wholly_arrived(Mask among, const std::vector<FlitBuffer>& buffers, Time begun_by) {
    for (Mask left = among; left != 0; left &= left - 1) {
        if (buffers[lowest_bit(left)].front_arrival() > begun_by) among &= ~bit(lowest_bit(left));
    }
    return among;
}

/// A stream keeps to its VCs, and so does another simulator's flow, which must stay in order.
std::uint64_t draw_for(const Packet& packet, std::uint64_t salt) {
    if (packet.is_foreign) return hash_of(salt, packet.source, packet.destination);
    if (const StreamHeader* const video = StreamHeader::of(packet))
        return hash_of(salt, packet.account, video->stream);
    return hash_of(salt, packet.source, packet.entropy());
}

}  // namespace

WormRouter::Port::Port(const PortPlan& plan, const Wormhole& config,
                       const ArbiterConfig& arbiter_config, Time cycle)
    : link(plan.link),
      layout(config.vcs, link.channels),
      nic_multiplexer(config.nic_multiplexer ? *config.nic_multiplexer : arbiter_config,
                      config.flit_bytes, flit_time_of(link, config.flit_bytes), cycle,
                      config.switching == Switching::circuits),
      multiplexer(arbiter_config, config.flit_bytes, flit_time_of(link, config.flit_bytes), cycle,
                  config.switching == Switching::circuits) {
    if (!link.connected()) return;
    const auto vcs = static_cast<std::size_t>(layout.size());
    from_nic.flit_time = to_peer.flit_time = flit_time_of(link, config.flit_bytes);
    inputs.assign(vcs, FlitBuffer(config.buffer_flits));
    outputs = inputs;
    targets.resize(vcs);
    reserved_for.resize(vcs);
    credits.assign(vcs, config.buffer_flits);
    credited = ~Mask{0};
    if (!to_host()) return;
    nic.resize(vcs);
    leaving.resize(vcs);
    if (!link.delivers_at_tail) tail_due.resize(vcs);
    host_room = plan.downstream;
}

WormRouter::WormRouter(const Wormhole& config, SwitchContext& context)
    : config_(config),
      kernel_(*context.shared.kernel),
      inspector_(context.shared.inspector),
      node_(context.node),
      seed_(hash_of(context.seed, context.node)),
      warmup_(context.shared.warmup),
      has_circuits_(config.switching == Switching::circuits),
      router_(std::move(context.router)),
      observer_(context.observer) {
    router_->attach({context.shared, node_, context.ports, config.lanes, *context.classes});
    load_ = router_->load();
    ports_.reserve(context.ports.size());
    for (const PortPlan& plan : context.ports)
        cycle_ = std::min(cycle_, flit_time_of(plan.link, config.flit_bytes));
    for (const PortPlan& plan : context.ports)
        ports_.emplace_back(plan, config, *context.arbiter_config, cycle_);
}

void WormRouter::step(Time now, Inbox inbox) {
    bool has_news = false;
    for (const Event& event : inbox) {
        if (event.kind == EventKind::inspection) inspector_->inspect(node_, *this, now);
        if (event.kind >= EventKind::wake_up) continue;
        has_news = true;
        file(event, now);
    }
    Time next = has_news ? std::min(next_cycle_, next_edge(now)) : next_cycle_;
    if (next == now) {
        run_cycle(now);
        next = is_busy_ || !decoding_.empty() ? now + cycle_ : never;
    }
    if (std::exchange(next_cycle_, next) != next && next != never)
        kernel_.wake(Event::of(EventKind::wake_up, next, node_));
}

void WormRouter::file(const Event& event, Time now) {
    Port& port = ports_[event.port];
    if (event.kind == EventKind::side_band) {
        router_->hear(event);
    } else if (event.kind == EventKind::credit && port.to_host()) {
        port.host_room.pool.give(port.host_room.shares[event.queue], static_cast<int>(event.value));
        grant_vcs(event.port);
    } else if (event.kind == EventKind::credit) {
        ++port.credits[event.queue];
        port.credited |= bit(event.queue);
    } else if (event.kind == EventKind::flit) {
        receive_flit(event.port, event.queue, nullptr, next_edge(now));
    } else if (has_circuits_ &&
               StreamHeader::of(*event.packet)->kind != StreamHeader::Kind::video) {
        signal(event.port, event.queue, event.packet, now);
    } else if (port.to_host()) {
        receive_from_nic(event.port, event.packet, now);
    } else {
        receive_flit(event.port, event.queue, event.packet, next_edge(now));
    }
}

void WormRouter::receive_from_nic(int index, Packet* packet, Time now) {
    Port& port = ports_[index];
    const StreamHeader* const video = StreamHeader::of(*packet);
    const int vc = port.layout.one_of(
        packet->level, 0, video != nullptr ? video->source_vc : draw_for(*packet, ~seed_));
    if (!packet->is_foreign) packet->inject_at(never);
    port.nic[vc].push(packet, now);
    port.nic_waiting |= bit(vc);
}

inline void WormRouter::receive_flit(int index, int vc, Packet* head, Time edge) {
    Port& port = ports_[index];
    FlitBuffer& buffer = port.inputs[vc];
    buffer.push(head, edge);
    if (buffer.is_full()) port.inputs_full |= bit(vc);
    if (buffer.held() > 1) return;
    port.inputs_waiting |= bit(vc);
    port.just_arrived |= bit(vc);
    if (head != nullptr) reach_front(index, vc, edge);
}

void WormRouter::reach_front(int index, int vc, Time edge) {
    if (!has_circuits_) decoding_.push_back({edge + 2 * cycle_, Terminal::of(index, vc)});
}

// From the last stage to the first, so that a flit passes one in each cycle.
void WormRouter::run_cycle(Time now) {
    is_busy_ = false;
    Port* const first = ports_.data();
    Port* const end = first + ports_.size();
    const auto number = [&](const Port* port) { return static_cast<int>(port - first); };
    for (const Port* port = first; port != end; ++port) {
        if (port->outputs_waiting != 0) send_to_peer(number(port), now);
    }
    bool has_crossed = false;
    const Port* const turn = first + first_input_;
    const Port* input = turn;
    do {
        if ((input->inputs_waiting & input->connected) != 0) {
            cross(number(input), now);
            has_crossed = true;
        }
        if (++input == end) input = first;
    } while (input != turn);
    if (has_crossed) first_input_ = turn + 1 == end ? 0 : first_input_ + 1;
    for (const int index : released_) grant_vcs(index);
    released_.clear();
    route_heads(now);
    for (Port* port = first; port != end; ++port) {
        if ((port->nic_waiting & ~port->inputs_full) != 0) send_from_nic(number(port), now);
        if (port->just_arrived == 0) continue;
        port->just_arrived = 0;
        is_busy_ = true;
    }
    router_->end_step(now);
}

inline bool WormRouter::is_free(const Wire& wire, Time now) {
    is_busy_ = true;
    return wire.free_at < now + cycle_;
}

/// Returns when the flit starts.
inline Time WormRouter::occupy(Wire& wire, const Packet* head, Time now) {
    const Time start = std::max(now, wire.free_at);
    wire.free_at = start + wire.flit_time;
    if (now >= warmup_) wire.meter.add_busy(wire.flit_time);
    if (head != nullptr) wire.meter.add_packet(*head, now >= warmup_);
    return start;
}

inline void WormRouter::send_from_nic(int index, Time now) {
    Port& port = ports_[index];
    if (!is_free(port.from_nic, now)) return;
    const int vc = port.nic_multiplexer.pick(port.nic_waiting & ~port.inputs_full, port.nic.data(),
                                             port.layout, now);
    MessageQueue& queue = port.nic[vc];
    Packet* const head = queue.pop();
    const Time start = occupy(port.from_nic, head, now);
    // The message has already spent the cable's latency, on its way to this queue. Its head counts
    // from this cycle's edge, where it is buffered.
    if (head != nullptr && !head->is_foreign)
        head->inject_at(now - port.link.latency - config_.input_latency);
    if (queue.is_at_head()) {
        if (queue.empty()) port.nic_waiting &= ~bit(vc);
        kernel_.send(
            port.link.signal(EventKind::credit, now, port.layout.level_of(vc), queue.worm().flits));
    }
    receive_flit(index, vc, head, head != nullptr ? now : start);
}

void WormRouter::route_heads(Time now) {
    for (; !decoding_.empty() && decoding_.front().done_at <= now; decoding_.pop_front()) {
        const Terminal at = decoding_.front().at;
        Packet& packet = *ports_[at.port].inputs[at.queue].heads().front();
        const Terminal to = route(at.port, packet);
        const Mask vcs = vcs_for(packet, ports_[to.port]);
        ports_[at.port].targets[at.queue] = Terminal::of(to.port, lowest_bit(vcs));
        ports_[to.port].claims.push_back({at, vcs});
        if (load_ != nullptr) load_->routed(to.port, to.queue, packet.flits);
        if (observer_ != nullptr) observer_->changed(to.port, packet, packet.flits);
        grant_vcs(to.port);
    }
}

Terminal WormRouter::route(int input, Packet& packet) {
    const Hop hop = router_->route(packet, input);
    packet.channel = static_cast<std::uint8_t>(hop.channel);
    return Terminal::of(hop.port, packet.level * ports_[hop.port].link.channels + hop.channel);
}

Mask WormRouter::vcs_for(const Packet& packet, const Port& output) const {
    if (!output.to_host() && !packet.is_foreign && !config_.draws_every_vc)
        return output.layout.all_of(packet.level, packet.channel);
    const StreamHeader* const video = output.to_host() ? StreamHeader::of(packet) : nullptr;
    return bit(output.layout.one_of(packet.level, packet.channel,
                                    video != nullptr ? video->target_vc : draw_for(packet, seed_)));
}

void WormRouter::grant_vcs(int index) {
    Port& output = ports_[index];
    // No worm takes a NIC's room ahead of an older one, which may be longer.
    Mask without_room = 0;
    const auto is_granted = [&](const Port::Claim& claim) {
        const Mask free = claim.vcs & ~output.held;
        if (free == 0) return false;
        Port& input = ports_[claim.from.port];
        if (output.to_host()) {
            const Packet& packet = *input.inputs[claim.from.queue].heads().front();
            Share& room = output.host_room.shares[packet.level];
            if (!output.host_room.pool.fits(room, packet.flits)) without_room |= bit(packet.level);
            if (has_bit(without_room, packet.level)) return false;
            output.host_room.pool.take(room, packet.flits);
        }
        // One that the last worm has left is better than one that it is still in.
        const Mask drained = free & ~output.outputs_waiting;
        const int vc = best_credited(drained != 0 ? drained : free, output.credits);
        output.held |= bit(vc);
        input.targets[claim.from.queue] = Terminal::of(index, vc);
        input.connected |= bit(claim.from.queue);
        is_busy_ = true;
        return true;
    };
    output.claims.erase(std::remove_if(output.claims.begin(), output.claims.end(), is_granted),
                        output.claims.end());
}

inline void WormRouter::cross(int index, Time now) {
    Port& port = ports_[index];
    Mask ready = 0;
    for (Mask left = port.inputs_waiting & port.connected & ~port.just_arrived; left != 0;
         left &= left - 1) {
        const Terminal to = port.targets[lowest_bit(left)];
        const Port& output = ports_[to.port];
        const Mask has_room = select<Mask>(has_bit(output.outputs_full, to.queue), 0, left & -left);
        ready |= select<Mask>(output.filled_at == now, 0, has_room);
    }
    if (ready == 0) return;
    is_busy_ = true;
    if (port.to_peer.flit_time > cycle_) {
        ready = wholly_arrived(ready, port.inputs, now - port.to_peer.flit_time);
        if (ready == 0) return;
    }
    if (config_.has_full_crossbar) {
        for (; ready != 0; ready &= ready - 1) cross_flit(index, lowest_bit(ready), now);
        return;
    }
    const int vc = port.multiplexer.pick(ready, port.inputs.data(), port.layout, now);
    ports_[port.targets[vc].port].filled_at = now;
    cross_flit(index, vc, now);
}

inline void WormRouter::cross_flit(int index, int vc, Time now) {
    Port& port = ports_[index];
    FlitBuffer& buffer = port.inputs[vc];
    const Terminal to = port.targets[vc];
    Port& output = ports_[to.port];
    output.outputs[to.queue].push(buffer.pop(), now);
    output.outputs_waiting |= bit(to.queue);
    output.outputs_full |= select<Mask>(output.outputs[to.queue].is_full(), bit(to.queue), 0);
    port.inputs_full &= ~bit(vc);
    if (buffer.held() == 0) port.inputs_waiting &= ~bit(vc);
    if (!port.to_host()) kernel_.send(port.link.signal(EventKind::credit, now, vc, 1));
    if (!buffer.is_at_head() || has_circuits_) return;

    port.connected &= ~bit(vc);
    output.held &= ~bit(to.queue);
    if (buffer.held() > 0) reach_front(index, vc, now);
    // A head that gets the VC now must not cross in this cycle too.
    if (!output.claims.empty()) released_.push_back(to.port);
}

inline void WormRouter::send_to_peer(int index, Time now) {
    Port& port = ports_[index];
    Wire& wire = port.to_peer;
    const Mask ready = port.outputs_waiting & port.credited;
    if (ready == 0) {
        // While its last flit is still leaving, the link would wait with credit too.
        wire.meter.lacks_credit(std::max(now, wire.free_at));
        return;
    }
    if (!is_free(wire, now)) return;
    wire.meter.has_credit(now, warmup_);
    const int vc = config_.has_full_crossbar
                       ? port.multiplexer.pick(ready, port.outputs.data(), port.layout, now)
                       : oldest(ready, port.outputs);
    FlitBuffer& buffer = port.outputs[vc];
    Packet* const head = buffer.pop();
    if (buffer.held() == 0) port.outputs_waiting &= ~bit(vc);
    port.outputs_full &= ~bit(vc);
    const Time sent = occupy(wire, head, now) + cycle_;
    if (head != nullptr && !has_circuits_) {
        if (load_ != nullptr)
            load_->routed(index, head->level * port.link.channels + head->channel, -head->flits);
        if (observer_ != nullptr) observer_->changed(index, *head, -head->flits);
    }
    if (port.to_host()) {
        send_to_host(index, vc, head, sent);
        return;
    }
    if (--port.credits[vc] == 0) port.credited &= ~bit(vc);
    kernel_.send(port.link.carrying(head, sent, vc));
}

inline void WormRouter::send_to_host(int index, int vc, Packet* head, Time sent) {
    Port& port = ports_[index];
    if (head != nullptr) port.leaving[vc] = head;
    const bool at_tail = port.link.delivers_at_tail;
    if (unlikely(!at_tail) && observer_ != nullptr) watch_tail(port, vc, head, sent);
    if (at_tail ? !port.outputs[vc].is_at_head() : head == nullptr) return;
    kernel_.send(port.link.carrying(std::exchange(port.leaving[vc], nullptr),
                                    sent + (at_tail ? port.to_peer.flit_time : 0),
                                    port.layout.level_of(vc)));
}

void WormRouter::watch_tail(Port& port, int vc, const Packet* head, Time sent) {
    if (head != nullptr) {
        // A tenth of the worm's own time is too little to tell of.
        const Time length = head->flits * port.to_peer.flit_time;
        port.tail_due[vc] = sent + length + length / 10;
    } else if (port.outputs[vc].is_at_head() && sent > port.tail_due[vc]) {
        observer_->tail_was_late();
    }
}

}  // namespace lanner
