#pragma once

#include <deque>
#include <vector>

#include "port/busy_list.h"
#include "switch/packet_switch.h"
#include "switch/tiled/stash.h"
#include "switch/tiled/tickets.h"
#include "switch/tiled/tiled.h"

namespace lanner {

LANNER_COUNTER(early_answers,
               "ACKs and NACKs that reached an end port before their copy's location did")
LANNER_COUNTER(resends, "Packets that a tiled switch sent again from its stash")
LANNER_COUNTER(stash_stores, "Packets and copies that were put into a stash")
LANNER_COUNTER(stash_removals, "Packets and copies that left a stash for good")
LANNER_COUNTER(stash_stalls, "Packets that had to wait for room in a stash or on the way to it")

/// Row buses before the tiles and multiplexers after them; `stashing.cc` adds the stash's uses.
class TiledSwitch : public PacketSwitch {
public:
    TiledSwitch(const Tiled& config, SwitchContext& context);

    void step(Time now, Inbox inbox) override;
    void show_queues(QueueVisitor& visitor) const override;
    void finish(Time end, FinalStateVisitor& visitor) override;

private:
    friend struct TiledPrefetch;

    /// One VC of an input buffer, or the packets that are being retrieved from the port's stash.
    struct Queue {
        PacketQueue packets;
        Queue* next_busy = nullptr;
        /// Where the head is going.
        Terminal to{};
        std::uint16_t vc = 0;
        bool has_stalled = false;
        /// What its input's other VCs have stored since the head stalled.
        std::uint8_t stores_missed = 0;
    };

    struct Input : Listed<Input> {
        BusyList<Queue> busy;
        Path bus;
        /// Whether it is in `wanting_stash_`.
        bool wants_stash = false;
        Time stalled_since = never;
    };

    struct Mux : Listed<Mux> {
        Path path;
    };

    /// What the row bus would do with a head now.
    struct Way {
        bool is_forwarded = false;
        int stash_column = StashSpace::nowhere;

        bool is_stashed() const { return stash_column != StashSpace::nowhere; }
    };

    /// A packet in a row buffer for which no port of its column has room yet.
    struct Unplaced {
        int input;
        Transit* transit;
    };

    void for_each_at_input(int port,
                           const std::function<void(const Packet&)>& visit) const override;
    void file(const Event& event, Time now);
    void enqueue(int input, int vc, Packet* packet);
    Terminal route(int input, int vc, Packet& packet);
    /// `is_alone` says that no other bus and no multiplexer has work in this round.
    void drive_row_bus(int port, Time now, bool is_alone = false);
    void broadcast(int input, Queue& queue, Way way, Time now, bool is_alone);
    void multiplex(int mux, Time now);
    bool output_admits(const Transit& transit, Time now) {
        return ports_[transit.to.port].admits(transit.to.queue, transit.flits, now);
    }
    void reach_output(const Transit& transit, Time now);
    bool is_starving(const Queue& queue) const {
        return config_.patience.has_run_out(queue.stores_missed, true);
    }
    /// Of an input's queues that can go, the one with the lowest gets the row bus.
    std::int64_t turn_on_bus(const Input& input, const Queue& queue) const;
    bool has_room(int input, const Queue& queue) const;
    bool is_end_port(int port) const { return ports_[port].link().kind == LinkKind::host; }

    // In stashing.cc.
    Way way_with_stash(int input, Queue& queue, Time now);
    /// Lets the inputs that wait for room in the stash try again.
    void offer_stash(Time now);
    void begin_store(int input, int column, Transit* transit, Time now);
    void place_in_column(int column);
    void end_store(const Transit& transit);
    void release(int port, int flits, Time now);
    Terminal route_retrieved(Packet& packet);
    /// Whether a packet for an end port goes no further than its multiplexer.
    bool ends_at_end_port(int port, Packet& packet, Time now);
    void await_command(Time due);
    void obey(std::uint16_t number, Time now);

    const Tiled& config_;
    int largest_flits_;
    int vcs_;
    Tiles tiles_;
    /// By input, then by VC.
    std::vector<Queue> queues_;
    std::vector<Input> inputs_;
    std::vector<Mux> muxes_;
    WorkList<Input> to_drive_;
    WorkList<Mux> to_multiplex_;
    Pool<Transit> transits_;

    /// Unset unless the stash is used against congestion.
    std::optional<InputOccupancy> occupancy_;
    StashSpace space_;
    Tickets tickets_;
    /// By column.
    std::vector<std::deque<Unplaced>> unplaced_;
    /// The inputs that wait for room in the stash, and whether they should try again.
    std::vector<Input*> wanting_stash_;
    /// No other input may store until this one's bus has come free.
    const Input* stash_kept_for_ = nullptr;
    bool must_offer_stash_ = false;
};

}  // namespace lanner
