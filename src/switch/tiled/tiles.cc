#include "switch/tiled/tiles.h"

namespace lanner {

Tiles::Tiles(const Tiling& tiling, int vcs, FlitRate rate, Kernel& kernel, NodeId node)
    : kernel_(kernel),
      node_(node),
      rate_(rate),
      ports_(static_cast<int>(tiling.ports.size())),
      rows_(tiling.rows),
      columns_(tiling.columns),
      inputs_per_tile_(divide_up(ports_, rows_)),
      outputs_per_tile_(divide_up(ports_, columns_)),
      vcs_(vcs),
      rooms_(tiling.queues_share_room ? columns_ : ports_),
      port_in_slot_(tiling.ports),
      seats_(ports_),
      crosspoints_(seats_.size() * ports_),
      tile_inputs_(seats_.size() * columns_),
      row_held_(seats_.size() * rooms_ * vcs),
      channels_(seats_.size() * rows_),
      column_held_(channels_.size() * vcs),
      column_awaits_(column_held_.size()),
      column_buffers_(2 * channels_.size()),
      waiting_rows_(2 * seats_.size()) {
    const auto small = [](int number) { return static_cast<std::uint8_t>(number); };
    for (int slot = 0; slot < ports_; ++slot) {
        seats_[port_in_slot_[slot]] = {
            small(slot / inputs_per_tile_), small(slot % inputs_per_tile_),
            small(slot / outputs_per_tile_), small(slot % outputs_per_tile_),
            tiling.queues_share_room ? slot / outputs_per_tile_ : slot};
    }
}

void Tiles::file(const Event& alarm) {
    if (alarm.kind == EventKind::crossbar_output_free) {
        to_allocate_.add(channels_[alarm.port * rows_ + alarm.queue]);
        return;
    }
    const int column = alarm.queue;
    for (Mask left = tile_inputs_[alarm.port * columns_ + column].outputs; left != 0;
         left &= left - 1) {
        const int output = port_in_slot_[column * outputs_per_tile_ + lowest_bit(left)];
        to_allocate_.add(channels_[output * rows_ + seats_[alarm.port].row]);
    }
}

// The first stage: an output offers itself to the next input that could use it.
void Tiles::offer(int index, Time now) {
    Channel& channel = channels_[index];
    if (channel.inputs == 0) return;
    const int output = index / rows_;
    const int row = index % rows_;
    if (!channel.path.is_free(now)) {
        channel.path.wake_when_free(kernel_, EventKind::crossbar_output_free, node_, output, row);
        return;
    }
    const Seat seat = seats_[output];
    for (Mask left = channel.inputs; left != 0;) {
        const int in_row = next_bit(left, channel.path.last_user);
        left &= ~bit(in_row);
        const int input = port_in_slot_[row * inputs_per_tile_ + in_row];
        Transit* const transit =
            crosspoints_[input * ports_ + output].find(&Transit::row_vc, [&](const Transit& each) {
                if (column_has_room(index, each)) return true;
                column_awaits_[index * vcs_ + each.column_vc].refused(each.flits);
                return false;
            });
        TileInput& from = tile_inputs_[input * columns_ + seat.column];
        if (transit == nullptr) {
            channel.wants_room = true;
        } else if (!from.path.is_free(now)) {
            from.path.wake_when_free(kernel_, EventKind::crossbar_input_free, node_, input,
                                     seat.column);
        } else {
            if (from.granted == nullptr) offered_.emplace_back(input, seat.column);
            if (from.granted == nullptr ||
                turn(seat.in_column, from.path.last_user) <
                    turn(seats_[from.granted->to.port].in_column, from.path.last_user)) {
                from.granted = transit;
            }
            offering_.push_back(index);
            return;
        }
    }
}

// The second stage: an input takes the offer whose turn it is.
int Tiles::accept(int input, int column, Time now) {
    TileInput& from = tile_inputs_[input * columns_ + column];
    Transit* const transit = std::exchange(from.granted, nullptr);
    const int output = transit->to.port;
    const Seat seat = seats_[input];
    const int index = output * rows_ + seat.row;
    Channel& channel = channels_[index];

    VcQueues& crosspoint = crosspoints_[input * ports_ + output];
    crosspoint.remove(transit);
    if (crosspoint.empty()) {
        from.outputs &= ~bit(seats_[output].in_column);
        channel.inputs &= ~bit(seat.in_row);
    }
    const int room = transit->row_vc == storage_vc() ? column : seats_[output].room;
    row_held_[row_room(input, room, transit->row_vc)] -= transit->flits;
    column_held_[index * vcs_ + transit->column_vc] += transit->flits;
    column_awaits_[index * vcs_ + transit->column_vc].entered(transit->flits);

    const Time free_at = move(*transit, now);
    from.path.occupy(free_at, seats_[output].in_column);
    channel.path.occupy(free_at, seat.in_row);

    const int mux = mux_of(output, transit->column_vc == storage_vc());
    column_buffers_[mux * rows_ + seat.row].push(transit);
    waiting_rows_[mux] |= bit(seat.row);
    return mux;
}

}  // namespace lanner
