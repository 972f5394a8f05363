#pragma once

#include <bitset>
#include <cstdint>
#include <utility>
#include <vector>

#include "port/buffer.h"
#include "port/path.h"
#include "port/starvation.h"
#include "port/terminal.h"
#include "port/work_list.h"

namespace lanner {

/// A packet on its way through the tiles, or a copy on its way to the stash.
struct Transit {
    Transit* next;
    /// Null for a copy.
    Packet* packet;
    Time tail;
    Terminal to;
    std::uint16_t flits;
    std::uint16_t ticket;
    /// It has its input's VC in the row buffer and its output's in the column buffer, so that
    /// each only lengthens a port's queue, and no new cycle of waits can form.
    std::uint16_t row_vc;
    std::uint16_t column_vc;
    /// In its present buffer: 0 until a round robin passes it, then one more than the turns lost.
    std::uint8_t passes = 0;
    bool is_starving = false;
    /// Its place in that round robin, once it has been passed.
    std::uint8_t user = 0;
    /// How many packets had entered the queue that it waits for when it was last passed.
    std::uint8_t seen_entries = 0;
};

/// The FIFOs of all VCs between two points, as one list in the order of arrival. The VCs take
/// turns.
class VcQueues {
public:
    /// Those of a port, and storage and retrieval.
    static constexpr std::size_t most_vcs = 258;

    bool empty() const { return first_ == nullptr; }
    const Transit* first() const { return first_; }

    void push(Transit* transit) {
        transit->next = nullptr;
        (empty() ? first_ : last_->next) = transit;
        last_ = transit;
    }

    /// Of those that are first in their `vc` and can go, the one whose turn it is; or null.
    template <class CanGo>
    Transit* find(std::uint16_t Transit::* vc, CanGo&& can_go) const {
        if (first_ == last_) return can_go(*first_) ? first_ : nullptr;
        Transit* best = nullptr;
        for_each_head(vc, [&](Transit& head) {
            if ((best == nullptr || turn(head.*vc, last_vc_) < turn(best->*vc, last_vc_)) &&
                can_go(head))
                best = &head;
        });
        return best;
    }

    template <class Visit>
    void for_each_head(std::uint16_t Transit::* vc, Visit&& visit) const {
        if (empty()) return;
        std::bitset<most_vcs> seen;
        for (Transit* each = first_; each != nullptr; each = each->next) {
            if (seen[each->*vc]) continue;
            seen[each->*vc] = true;
            visit(*each);
        }
    }

    /// Its `vc` has then had its turn.
    void remove(const Transit* transit, std::uint16_t Transit::* vc) {
        Transit* before = nullptr;
        for (Transit* each = first_; each != transit; each = each->next) before = each;
        (before == nullptr ? first_ : before->next) = transit->next;
        if (last_ == transit) last_ = before;
        last_vc_ = transit->*vc;
    }

    /// For a packet that finds them all empty, and need not wait.
    void give_turn(int vc) { last_vc_ = vc; }

private:
    Transit* first_ = nullptr;
    Transit* last_ = nullptr;
    int last_vc_ = -1;
};

/// Where a tiled switch's ports sit. A port's input and output have the same slot.
struct Tiling {
    /// So that a set of rows, or of one tile's inputs or outputs, fits a word.
    static constexpr int most = 32;

    int rows;
    int columns;
    /// The port in each slot. Rows and columns both take consecutive slots.
    std::vector<int> ports;
    /// Whether a VC's virtual output queues share its room in a row buffer, or each has as much.
    bool queues_share_room;
};

/// The middle of a tiled switch: the row buffers with their virtual output queues, the tiles'
/// crossbars with their separable output-first allocators, and the column buffers.
///
/// A tile's output and a multiplexer each have one round robin for all VCs. It may find a head
/// blocked, or its input busy, every time; once its `Patience` has run out, that head goes first.
///
/// It sets `crossbar_input_free` and `crossbar_output_free` alarms whose `queue` is below
/// `Tiling::most`.
class Tiles {
public:
    /// A port's two multiplexers: to its output buffer, and to its stash.
    static int mux_of(int port, bool to_stash) { return 2 * port + (to_stash ? 1 : 0); }

    /// `vcs` counts storage and retrieval too, which come last.
    Tiles(const Tiling& tiling, int vcs, FlitRate rate, Patience patience, Kernel& kernel,
          NodeId node);

    int storage_vc() const { return vcs_ - 2; }
    int retrieval_vc() const { return vcs_ - 1; }
    int columns() const { return columns_; }
    int column_of(int port) const { return positions_[port].column; }

    /// The flits that each VC has in a row or a column buffer. It may only grow.
    void widen_buffers(int flits) { capacity_ = std::max(capacity_, flits); }

    bool row_has_room(int input, int output, int vc, int flits) const {
        return row_held_[row_room(input, positions_[output].room, vc)] + flits <= capacity_;
    }

    bool storage_has_room(int input, int column, int flits) const {
        return row_held_[row_room(input, column, storage_vc())] + flits <= capacity_;
    }

    /// Takes room on the storage VC. `enter` follows once the port is chosen.
    void claim_storage(int input, int column, int flits) {
        row_held_[row_room(input, column, storage_vc())] += flits;
    }

    void enter(int input, Transit* transit) {
        const int output = transit->to.port;
        const TilePosition from = positions_[input];
        const TilePosition to = positions_[output];
        if (transit->row_vc != storage_vc())
            row_held_[row_room(input, to.room, transit->row_vc)] += transit->flits;
        crosspoints_[input * ports_ + output].push(transit);
        tile_inputs_[input * columns_ + to.column].outputs |= bit(to.in_column);
        channels_[output * rows_ + from.row].inputs |= bit(from.in_row);
        to_allocate_.add(channels_[output * rows_ + from.row]);
    }

    void file(const Event& alarm);
    bool has_work() const { return !to_allocate_.empty(); }

    /// One round in all tiles. Calls `crossed(input, mux)` for each packet: its input may now have
    /// room, and its multiplexer has work.
    template <class Crossed>
    void allocate(Time now, Crossed&& crossed) {
        if (!has_work()) return;
        to_allocate_.drain([&](Channel& channel) { offer(number_in(channels_, channel), now); });
        for (const auto& [input, column] : offered_) crossed(input, accept(input, column, now));
        // Those that lost offer again at once, and those that won set their alarms.
        for (const int channel : offering_) {
            if (channels_[channel].inputs != 0) to_allocate_.add(channels_[channel]);
        }
        offering_.clear();
        offered_.clear();
    }

    /// For a packet without a rival at this instant. If its tile and its multiplexer are idle and
    /// it `can_go`, takes it through both without queueing it, and returns true.
    template <class CanGo>
    bool run_through(int input, Transit& transit, Path& mux_path, Time now, CanGo&& can_go) {
        const int output = transit.to.port;
        const int mux = mux_of(output, false);
        const TilePosition from = positions_[input];
        Channel& channel = channels_[output * rows_ + from.row];
        Path& tile_input = tile_inputs_[input * columns_ + positions_[output].column].path;
        const Time free_from =
            std::max({tile_input.free_at, channel.path.free_at, mux_path.free_at});
        const bool has_queue = (channel.inputs | waiting_rows_[mux]) != 0;
        if (has_work() || free_from > now || has_queue || !can_go(transit)) return false;

        const Time free_at = move(transit, now);
        tile_input.occupy(free_at, positions_[output].in_column);
        channel.path.occupy(free_at, from.in_row);
        mux_path.occupy(free_at, from.row);
        crosspoints_[input * ports_ + output].give_turn(transit.row_vc);
        column_buffers_[mux * rows_ + from.row].give_turn(transit.column_vc);
        return true;
    }

    bool has_packets_for(int mux) const { return waiting_rows_[mux] != 0; }

    /// Takes the next packet that `can_go` from a multiplexer's column buffers, the rows in turn.
    template <class CanGo>
    Transit* take(int mux, Path& path, Time now, CanGo&& can_go) {
        if (Transit* const starving = starving_at_muxes_.first_at(mux, can_go))
            return leave_column(mux, starving->user, *starving, path, now);
        for (Mask left = waiting_rows_[mux]; left != 0;) {
            const int row = next_bit(left, path.last_user);
            left &= ~bit(row);
            if (Transit* const transit =
                    column_buffers_[mux * rows_ + row].find(&Transit::column_vc, can_go))
                return leave_column(mux, row, *transit, path, now);
        }
        return nullptr;
    }

    /// Returns when the path that moves it from now on is free again.
    Time move(Transit& transit, Time now) const {
        const Time free_at = now + rate_.time(transit.flits);
        transit.tail = std::max(transit.tail, free_at);
        return free_at;
    }

    /// Calls `visit(input, transit, blocked)` for all in row buffers, where `blocked` means that
    /// the column buffer is full, and with an input of -1 for all in column buffers.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (int point = 0; point < ports_ * ports_; ++point) {
            const int channel = point % ports_ * rows_ + positions_[point / ports_].row;
            for (const Transit* each = crosspoints_[point].first(); each != nullptr;
                 each = each->next)
                visit(point / ports_, *each, !column_has_room(channel, *each));
        }
        for (const VcQueues& buffer : column_buffers_) {
            for (const Transit* each = buffer.first(); each != nullptr; each = each->next)
                visit(-1, *each, false);
        }
    }

private:
    friend struct TiledPrefetch;

    struct TilePosition {
        std::uint8_t row;
        std::uint8_t in_row;
        std::uint8_t column;
        std::uint8_t in_column;
        /// Which of an input's row buffers holds the packets for this port.
        int room;
    };

    struct TileInput {
        Path path;
        /// The tile's outputs for which it has packets.
        Mask outputs = 0;
        /// The best offer of this round.
        Transit* granted = nullptr;
    };

    /// From one tile's output to its port's column buffers.
    struct Channel : Listed<Channel> {
        Path path;
        /// The tile's inputs that have packets for it.
        Mask inputs = 0;
        bool wants_room = false;
    };

    /// One VC of a column buffer.
    struct ColumnQueue {
        int held = 0;
        StarvationGuard guard;
        std::uint8_t entries = 0;
    };

    int row_room(int input, int room, int vc) const { return (input * rooms_ + room) * vcs_ + vc; }

    bool column_has_room(int channel, const Transit& transit) const {
        const ColumnQueue& queue = column_queues_[channel * vcs_ + transit.column_vc];
        return queue.held + queue.guard.room_for(transit.flits) <= capacity_;
    }

    void offer(int index, Time now);
    /// Returns the multiplexer that gets the packet.
    int accept(int input, int column, Time now);
    /// Returns whether the input is free to consider it.
    bool offer_to(int input, Transit& transit, int channel, Time now);
    Transit* leave_column(int mux, int row, Transit& transit, Path& path, Time now);

    // These move a round robin on. A starving head only makes up for lost turns, and moves none.
    void turn_to_input(int output, TilePosition winner);
    void turn_to_row(int mux, int winner, Path& path);
    /// A round robin goes by a head. Returns true if that has just made it a starving one.
    bool pass(Transit& head, int user, std::uint8_t entries, bool had_room) const;

    Kernel& kernel_;
    NodeId node_;
    FlitRate rate_;
    int ports_;
    int rows_;
    int columns_;
    int inputs_per_tile_;
    int outputs_per_tile_;
    int vcs_;
    int rooms_;
    Patience patience_;
    int capacity_ = 0;
    std::vector<int> port_in_slot_;
    std::vector<TilePosition> positions_;

    /// By input, then by output.
    std::vector<VcQueues> crosspoints_;
    /// By input, then by column.
    std::vector<TileInput> tile_inputs_;
    std::vector<int> row_held_;
    /// By output, then by row, then by VC.
    std::vector<Channel> channels_;
    std::vector<ColumnQueue> column_queues_;
    /// By multiplexer, then by row.
    std::vector<VcQueues> column_buffers_;
    std::vector<Mask> waiting_rows_;
    /// By output, then by VC: how many packets have entered the output buffer.
    std::vector<std::uint8_t> output_entries_;
    StarvingHeads<Transit> starving_at_channels_;
    StarvingHeads<Transit> starving_at_muxes_;

    WorkList<Channel> to_allocate_;
    /// Of this round: the channels that have made an offer, and the inputs and columns that got
    /// one.
    std::vector<int> offering_;
    std::vector<std::pair<int, int>> offered_;
};

}  // namespace lanner
