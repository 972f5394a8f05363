// Blumrich, Jiang and Dennison, section II. On an idle switch a packet's head passes the row bus,
// a tile and the multiplexer in one step; their delays are part of the switch's latency.
#include "switch/tiled/tiled_switch.h"

namespace lanner {
namespace {

/// An alarm's `queue` for a row bus or a multiplexer, beyond those of the tiles.
constexpr int outside_tiles = Tiling::most;

int vcs_with_stash(const Tiled& config, const SwitchContext& context) {
    return config.lanes.lanes() * context.most_channels() + 2;
}

StashSpace space_of(const Tiled& config, const SwitchContext& context, const Tiles& tiles) {
    const std::vector<int> flits = config.stash_flits(context);
    std::vector<int> columns(flits.size());
    for (std::size_t port = 0; port < flits.size(); ++port)
        columns[port] = tiles.column_of(static_cast<int>(port));
    Gauge* const gauge = config.use == StashUse::none
                             ? nullptr
                             : context.shared.recorder->gauge("stash", context.node, -1);
    return {flits, columns, tiles.columns(), gauge};
}

}  // namespace

TiledSwitch::TiledSwitch(const Tiled& config, SwitchContext& context)
    : PacketSwitch(config, context),
      config_(config),
      largest_flits_(
          static_cast<int>(flits_for(largest_packet_of(*context.classes), config.flit_bytes))),
      vcs_(vcs_with_stash(config, context)),
      tiles_(config.tiling(context), vcs_, multiple_of_fastest_link(context, config.speedup),
             config.patience, *context_.kernel, node_),
      queues_(context.ports.size() * vcs_),
      inputs_(context.ports.size()),
      muxes_(2 * context.ports.size()),
      space_(space_of(config, context, tiles_)),
      tickets_(config.side_band_latency),
      unplaced_(tiles_.columns()) {
    for (std::size_t index = 0; index < queues_.size(); ++index)
        queues_[index].vc = static_cast<std::uint16_t>(index % vcs_);
    tiles_.widen_buffers(config.tile_packets * largest_flits_);
    if (config.use == StashUse::congestion)
        occupancy_.emplace(port_infos(context), config.congested_input);
}

[[gnu::flatten]] void TiledSwitch::step(Time now, Inbox inbox) {
    for (const Event& event : inbox) file(event, now);
    tickets_.deliver(now, [&](std::uint16_t number) { obey(number, now); });
    do {
        if (std::exchange(must_offer_stash_, false)) offer_stash(now);
        const bool is_alone =
            config_.skips_idle_queues && !to_drive_.has_several() && to_multiplex_.empty();
        to_drive_.drain(
            [&](Input& input) { drive_row_bus(number_in(inputs_, input), now, is_alone); });
        tiles_.allocate(now, [&](int input, int mux) {
            to_drive_.add(inputs_[input]);
            to_multiplex_.add(muxes_[mux]);
        });
        to_multiplex_.drain([&](Mux& mux) { multiplex(number_in(muxes_, mux), now); });
    } while (!to_drive_.empty() || tiles_.has_work() || must_offer_stash_);
    transmit(now);
}

void TiledSwitch::file(const Event& event, Time now) {
    switch (event.kind) {
        case EventKind::credit:
            receive_credit(event);
            break;
        case EventKind::side_band:
            router_->hear(event);
            break;
        case EventKind::packet:
            // In a Merlin script the largest packet is not known beforehand.
            tiles_.widen_buffers(config_.tile_packets * event.packet->flits);
            if (!arrive({event.port, event.queue}, *event.packet, now)) break;
            if (occupancy_ && event.packet->is_data())
                occupancy_->enter(event.port, event.packet->flits);
            enqueue(event.port, event.queue, event.packet);
            break;
        case EventKind::link_alarm:
            to_transmit_.add(ports_[event.port]);
            if (ports_[event.port].room_was_wanted())
                to_multiplex_.add(muxes_[Tiles::mux_of(event.port, false)]);
            break;
        case EventKind::crossbar_input_free:
        case EventKind::crossbar_output_free:
            if (event.queue < outside_tiles) {
                tiles_.file(event);
            } else if (event.kind == EventKind::crossbar_input_free) {
                to_drive_.add(inputs_[event.port]);
            } else {
                to_multiplex_.add(muxes_[event.port]);
            }
            break;
        case EventKind::inspection:
            context_.inspector->inspect(node_, *this, now);
            break;
        case EventKind::pfc_frame:
        case EventKind::flit:
        case EventKind::wake_up:
            break;
    }
}

void TiledSwitch::enqueue(int input, int vc, Packet* packet) {
    Queue& queue = queues_[input * vcs_ + vc];
    if (queue.packets.empty()) {
        queue.to = route(input, vc, *packet);
        inputs_[input].busy.add(queue);
    }
    queue.packets.push(packet);
    to_drive_.add(inputs_[input]);
}

Terminal TiledSwitch::route(int input, int vc, Packet& packet) {
    return vc == tiles_.retrieval_vc() ? route_retrieved(packet) : route_to_port(input, packet);
}

bool TiledSwitch::has_room(int input, const Queue& queue) const {
    return tiles_.row_has_room(input, queue.to.port, queue.vc, queue.packets.front()->flits);
}

// Other VCs move the round robin too, so one of those that wait for the stash could always be last.
std::int64_t TiledSwitch::turn_on_bus(const Input& input, const Queue& queue) const {
    return is_starving(queue) ? -std::int64_t{queue.stores_missed}
                              : turn(queue.vc, input.bus.last_user);
}

void TiledSwitch::drive_row_bus(int port, Time now, bool is_alone) {
    Input& input = inputs_[port];
    if (input.busy.empty()) return;
    if (input.bus.is_free(now)) {
        if (stash_kept_for_ == &input) {
            stash_kept_for_ = nullptr;
            must_offer_stash_ = true;
        }
        Queue* best = nullptr;
        Way best_way;
        for (Queue* queue = input.busy.first(); queue != nullptr; queue = queue->next_busy) {
            const Way way = config_.use == StashUse::none ? Way{has_room(port, *queue)}
                                                          : way_with_stash(port, *queue, now);
            if (!way.is_forwarded && !way.is_stashed()) continue;
            if (best != nullptr && turn_on_bus(input, *best) < turn_on_bus(input, *queue)) continue;
            best = queue;
            best_way = way;
        }
        if (best == nullptr) return;
        broadcast(port, *best, best_way, now, is_alone);
        if (input.busy.empty()) return;
    }
    input.bus.wake_when_free(*context_.kernel, EventKind::crossbar_input_free, node_, port,
                             outside_tiles);
}

// The bus reaches every tile of its row, so a packet and its copy cost it one transfer.
void TiledSwitch::broadcast(int input, Queue& queue, Way way, Time now, bool is_alone) {
    Packet* const packet = queue.packets.pop();
    const bool is_retrieved = queue.vc == tiles_.retrieval_vc();
    Transit moving{nullptr,       packet, packet->tail, queue.to,
                   packet->flits, 0,      queue.vc,     is_retrieved ? queue.vc : queue.to.queue};
    inputs_[input].bus.occupy(tiles_.move(moving, now), queue.vc);
    packet->tail = moving.tail;
    // An ACK's ticket has not been touched for a round trip, and is read at the end port.
    if (config_.use == StashUse::retransmission && packet->kind == Packet::Kind::ack &&
        is_end_port(queue.to.port))
        prefetch(&tickets_[packet->ack.ticket], sizeof(Tickets::Ticket) / cache_line);
    if (!is_retrieved) {
        leave_input(Terminal::of(input, queue.vc), *packet, now);
        if (occupancy_ && packet->is_data()) occupancy_->leave(input, packet->flits);
    } else if (config_.use == StashUse::congestion) {
        count(counters::stash_removals, input, packet->level, now);
        release(input, packet->flits, now);
    }
    const auto copy_of_moving = [&] { return &(*transits_.take() = moving); };
    if (way.is_stashed()) begin_store(input, way.stash_column, copy_of_moving(), now);

    if (std::exchange(queue.has_stalled, false)) inputs_[input].stalled_since = never;
    queue.stores_missed = 0;
    if (queue.packets.empty()) {
        inputs_[input].busy.remove(queue);
    } else {
        queue.to = route(input, queue.vc, *queue.packets.front());
    }

    if (!way.is_forwarded) return;
    Path& mux_path = muxes_[Tiles::mux_of(moving.to.port, false)].path;
    const auto can_go = [&](const Transit& each) { return output_admits(each, now); };
    if (is_alone && tiles_.run_through(input, moving, mux_path, now, can_go)) {
        reach_output(moving, now);
    } else {
        tiles_.enter(input, copy_of_moving());
    }
}

void TiledSwitch::reach_output(const Transit& transit, Time now) {
    if (config_.use == StashUse::retransmission &&
        ends_at_end_port(transit.to.port, *transit.packet, now)) {
        forget_route(transit.to, transit.flits);
    } else {
        enter_output(transit.to, transit.packet, now);
    }
}

void TiledSwitch::multiplex(int mux, Time now) {
    if (!tiles_.has_packets_for(mux)) return;
    Path& path = muxes_[mux].path;
    if (path.is_free(now)) {
        const bool to_stash = mux % 2 == 1;
        Transit* const transit = tiles_.take(mux, path, now, [&](const Transit& each) {
            return to_stash || output_admits(each, now);
        });
        if (transit == nullptr) return;
        if (transit->packet != nullptr) transit->packet->tail = transit->tail;
        if (to_stash) {
            end_store(*transit);
        } else {
            reach_output(*transit, now);
        }
        transits_.give(transit);
        if (!tiles_.has_packets_for(mux)) return;
    }
    path.wake_when_free(*context_.kernel, EventKind::crossbar_output_free, node_, mux,
                        outside_tiles);
}

void TiledSwitch::for_each_at_input(int port,
                                    const std::function<void(const Packet&)>& visit) const {
    for (const Queue* queue = inputs_[port].busy.first(); queue != nullptr;
         queue = queue->next_busy) {
        if (queue->vc == tiles_.retrieval_vc()) continue;
        for (const Packet* packet = queue->packets.front(); packet != nullptr;
             packet = packet->next)
            visit(*packet);
    }
}

void TiledSwitch::show_queues(QueueVisitor& visitor) const {
    const auto inside = [&](int port, int vc) {
        return place(Terminal::of(port, vc), Place::Stage::centre);
    };
    const auto show = [&](const Place& where, Packet* packet, std::optional<Wait> wait) {
        if (packet == nullptr) return;
        PacketQueue alone;
        alone.push(packet);
        visitor.queue({where, alone, wait});
    };
    for (int port = 0; port < port_count_; ++port) {
        for (const Queue* queue = inputs_[port].busy.first(); queue != nullptr;
             queue = queue->next_busy) {
            std::optional<Wait> wait;
            if (!has_room(port, *queue)) wait = {inside(port, queue->vc), std::nullopt};
            visitor.queue(
                {place(Terminal::of(port, queue->vc), Place::Stage::input), queue->packets, wait});
        }
    }
    tiles_.for_each([&](int input, const Transit& transit, bool is_blocked) {
        std::optional<Wait> wait;
        if (is_blocked) {
            wait = {place(transit.to, Place::Stage::output), std::nullopt,
                    ports_[transit.to.port].retains_until(transit.to.queue)};
        }
        show(input < 0 ? place(transit.to, Place::Stage::output) : inside(input, transit.row_vc),
             transit.packet, wait);
    });
    for (const auto& column : unplaced_) {
        for (const Unplaced& each : column)
            show(inside(each.input, each.transit->row_vc), each.transit->packet, {});
    }
    for (const Tickets::Ticket& ticket : tickets_.all())
        show(inside(ticket.end_port, 0), ticket.nack, {});
    show_output_queues(visitor);
}

void TiledSwitch::finish(Time end, FinalStateVisitor& visitor) {
    if (config_.use != StashUse::none) {
        visitor.figure("stash_capacity", node_, space_.capacity() * config_.flit_bytes);
        visitor.figure("stash_held", node_, space_.held() * config_.flit_bytes);
        if (tickets_.ran_out()) visitor.figure("most_stash_copies", node_, Tickets::most);
    }
    PacketSwitch::finish(end, visitor);
}

}  // namespace lanner
