#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "port/busy_list.h"
#include "port/path.h"
#include "port/starvation.h"
#include "port/terminal.h"
#include "port/work_list.h"

namespace lanner {

struct OutputRange {
    int first = 0;
    int end = 0;
};

/// A crossbar's input queues and its two-stage round-robin allocator: each free input nominates
/// one of its queues, then each free output grants one nominee. Losers nominate again at once,
/// until no free input has a packet that could cross.
///
/// A head misses its turn at an output if its input is sending from another queue just then, and
/// that can happen every time. Once its `Patience` has run out, the output waits for it.
///
/// The `Fabric` around it provides:
///   Terminal route(Terminal from, Packet&)                       once per packet, at the head
///   bool admits(Terminal to, int flits, Time now)                if not, calls `retry` later
///   bool will_have_room(Terminal to, int flits)                  once what is leaving has gone
///   int flits_behind(Terminal to, Time now)                      what that queue holds
///   Time cross(Terminal from, Terminal to, Packet*, Time now)    returns when both are free
///   static constexpr bool outputs_share_room
///   OutputRange equal_outputs(Terminal to)                       if they do: any will serve it
template <class Fabric>
class Allocator {
public:
    /// `queues` gives the number at each input, and behind the output of the same number.
    Allocator(Node& fabric, Kernel& kernel, NodeId node, const std::vector<int>& queues,
              Patience patience)
        : fabric_(fabric),
          kernel_(kernel),
          node_(node),
          patience_(patience),
          inputs_(queues.size()),
          outputs_(queues.size()) {
        std::uint32_t count = 0;
        for (std::size_t output = 0; output < outputs_.size(); ++output)
            outputs_[output].first_queue = std::exchange(count, count + queues[output]);
        input_pointers_.resize(count);
        queues_.reserve(inputs_.size());
    }

    void enqueue(Terminal at, Packet* packet) {
        Input& input = inputs_[at.port];
        for (Queue* queue = input.busy.first(); queue != nullptr; queue = queue->next_busy) {
            if (queue->from.queue != at.queue) continue;
            queue->packets.push(packet);
            return;
        }
        open_queue(at, fabric().route(at, *packet), packet);
    }

    /// For an arrival that is all that happens at its instant. It has no rival, so if its way is
    /// free it crosses without joining a queue.
    void pass(Terminal at, Packet* packet, Time now) {
        const Input& input = inputs_[at.port];
        if (!input.busy.empty() || !input.is_free(now)) {
            enqueue(at, packet);
            return;
        }
        const Terminal to = fabric().route(at, *packet);
        const Output& output = outputs_[to.port];
        if (output.is_free(now) && likely(!output.has_starving) &&
            fabric().admits(to, packet->flits, now)) {
            take_turn(at, to);
            cross(at, to, packet, now);
        } else {
            open_queue(at, to, packet);
        }
    }

    void input_freed(int input) { to_nominate_.add(inputs_[input]); }

    /// Lets the heads that wait for an output try again.
    void retry(int output) {
        for (Queue* queue = std::exchange(outputs_[output].parked, nullptr); queue != nullptr;
             queue = queue->next) {
            queue->is_parked = false;
            to_nominate_.add(inputs_[queue->from.port]);
        }
    }

    void allocate(Time now) {
        while (!to_nominate_.empty()) {
            to_nominate_.drain([&](Input& input) { nominate(input, now); });
            to_grant_.drain([&](Queue& first) { grant(outputs_[first.to.port], now); });
        }
    }

    /// Calls `visit(from, to, packets)` for each queue that holds any.
    template <class Visit>
    void for_each_queue(Visit&& visit) const {
        for (const Input& input : inputs_) {
            for (const Queue* queue = input.busy.first(); queue != nullptr;
                 queue = queue->next_busy)
                visit(queue->from, queue->to, queue->packets);
        }
    }

    template <class Visit>
    void for_each_packet(int input, Visit&& visit) const {
        for (const Queue* queue = inputs_[input].busy.first(); queue != nullptr;
             queue = queue->next_busy) {
            for (const Packet* packet = queue->packets.front(); packet != nullptr;
                 packet = packet->next)
                visit(*packet);
        }
    }

private:
    friend struct PortPrefetch;

    /// Enough to keep a link busy while its output waits for an input.
    static constexpr int backlog_packets = 4;

    /// It exists only while it holds packets, so that the few in use stay in the cache.
    struct alignas(cache_line) Queue : Listed<Queue> {
        void aim(Terminal output) {
            to = output;
            flits = packets.front()->flits;
            was_overtaken = false;
        }

        PacketQueue packets;
        Queue* next_busy = nullptr;
        /// Among its output's nominees, among those that are parked there, or in the pool.
        Queue* next = nullptr;
        Terminal from{};
        /// Where the head is going, and its length.
        Terminal to{};
        int flits = 0;
        /// Known to be unable to cross until its output is retried.
        bool is_parked = false;
        /// Whether another head is parked because the output is reserved for this one.
        bool holds_output = false;
        bool is_starving = false;
        std::uint8_t lost_turns = 0;
        /// Whether its input has sent past the head, and where the output's turns then stood.
        bool was_overtaken = false;
        std::uint8_t seen_queue_turns = 0;
        RoundRobinPointer seen_inputs;
    };

    static_assert(sizeof(Queue) == cache_line);

    /// The users of either side are its queues.
    struct alignas(cache_line / 2) Input : Path, Listed<Input> {
        BusyList<Queue> busy;
    };

    struct alignas(cache_line / 2) Output : Path {
        /// Changes whenever the round robin among its queues reaches or passes `queue`.
        std::uint8_t turns_of(int queue) const { return laps - (last_user < queue ? 1 : 0); }

        std::uint8_t laps = 0;
        std::uint32_t first_queue : 31;
        /// Whether one of the `starving_` heads waits for it.
        bool has_starving : 1;
        Queue* parked = nullptr;
        Queue* nominees = nullptr;
    };

    void open_queue(Terminal from, Terminal to, Packet* head) {
        Queue& queue = *queues_.take();
        queue.from = from;
        queue.lost_turns = 0;
        queue.packets.push(head);
        queue.aim(to);
        inputs_[from.port].busy.add(queue);
        to_nominate_.add(inputs_[from.port]);
    }

    void nominate(Input& input, Time now) {
        if (!input.is_free(now)) {
            input.wake_when_free(kernel_, EventKind::crossbar_input_free, node_,
                                 number_in(inputs_, input));
            return;
        }
        Queue* best = nullptr;
        for (Queue* queue = input.busy.first(); queue != nullptr; queue = queue->next_busy) {
            if (queue->is_parked || !can_cross_or_park(*queue, now)) continue;
            if (best == nullptr || turn_at(input, *queue) < turn_at(input, *best)) best = queue;
        }
        if (best == nullptr) return;
        best->next = std::exchange(outputs_[best->to.port].nominees, best);
        if (best->next == nullptr) to_grant_.add(*best);
    }

    void aim_at_first_free(Queue& queue) const {
        const auto [first, end] = fabric().equal_outputs(queue.to);
        for (int port = first; port < end; ++port) {
            if (outputs_[port].free_at < outputs_[queue.to.port].free_at)
                queue.to.port = static_cast<std::uint16_t>(port);
        }
    }

    bool can_cross_or_park(Queue& queue, Time now) {
        if constexpr (Fabric::outputs_share_room) {
            if (!outputs_[queue.to.port].is_free(now) && !queue.is_starving)
                aim_at_first_free(queue);
        }
        Output& output = outputs_[queue.to.port];
        if (!output.is_free(now)) {
            output.wake_when_free(kernel_, EventKind::crossbar_output_free, node_, queue.to.port);
        } else if (fabric().admits(queue.to, queue.flits, now) &&
                   (likely(!output.has_starving) || !gives_way(queue, now))) {
            return true;
        }
        release_output(queue);
        queue.is_parked = true;
        queue.next = std::exchange(output.parked, &queue);
        return false;
    }

    /// Whether the head's output is reserved for another.
    [[gnu::noinline]] bool gives_way(const Queue& queue, Time now) {
        Queue* const first = starving_.first_at(queue.to.port, [&](const Queue& each) {
            return fabric().admits(each.to, each.flits, now);
        });
        if (first == nullptr || first == &queue) return false;
        first->holds_output = true;
        if (first->is_parked) retry(queue.to.port);
        return true;
    }

    void add_starving(Queue& queue) {
        starving_.add(queue.to.port, queue);
        outputs_[queue.to.port].has_starving = true;
    }

    void release_output(Queue& queue) {
        if (unlikely(std::exchange(queue.holds_output, false))) retry(queue.to.port);
    }

    /// The head's input sends another packet. That costs it a turn if its output's queue has gone
    /// past this input, or if that queue has room and stands idle while other queues are served.
    void overtake(Queue& queue, const Queue& by, Time now) {
        const Output& output = outputs_[queue.to.port];
        const RoundRobinPointer inputs = input_pointers_[output.first_queue + queue.to.queue];
        const RoundRobinPointer seen = std::exchange(queue.seen_inputs, inputs);
        const std::uint8_t turns = output.turns_of(queue.to.queue);
        const bool is_passed = std::exchange(queue.seen_queue_turns, turns) != turns;
        if (!std::exchange(queue.was_overtaken, true) || queue.is_starving) return;
        const bool has_lost =
            inputs == seen
                ? (is_passed || by.is_starving) && fabric().will_have_room(queue.to, queue.flits)
                : inputs.turns_of(queue.from.port) != seen.turns_of(queue.from.port);
        if (!has_lost) return;
        const bool has_backlog = fabric().flits_behind(queue.to, now) >=
                                 backlog_packets * std::max(queue.flits, by.flits);
        queue.is_starving = patience_.has_run_out(++queue.lost_turns, has_backlog);
        if (queue.is_starving) add_starving(queue);
    }

    std::uint32_t turn_at(const Input& input, const Queue& queue) const {
        return (queue.is_starving ? 0 : 1U << 16U) | turn(queue.from.queue, input.last_user);
    }

    /// Turns go round the output's queues, and for each queue round the inputs. With one pointer
    /// for all, grants to one lane could keep an input of another lane from ever being next.
    std::uint32_t turn_at(const Output& output, const Queue& queue) const {
        return turn(queue.to.queue, output.last_user) << 16U |
               turn(queue.from.port, input_pointers_[output.first_queue + queue.to.queue].last());
    }

    void grant(Output& output, Time now) {
        Queue* winner = std::exchange(output.nominees, nullptr);
        for (Queue* rival = winner->next; rival != nullptr; rival = rival->next) {
            const bool wins = turn_at(output, *rival) < turn_at(output, *winner);
            to_nominate_.add(inputs_[(wins ? std::exchange(winner, rival) : rival)->from.port]);
        }

        if constexpr (Fabric::outputs_share_room) {
            // Since the nomination, a grant at another output may have taken the room.
            if (!can_cross_or_park(*winner, now)) {
                to_nominate_.add(inputs_[winner->from.port]);
                return;
            }
        }

        const Terminal from = winner->from;
        Input& input = inputs_[from.port];
        if (likely(!winner->is_starving)) {
            take_turn(from, winner->to);
        } else {
            go_out_of_turn(*winner);
        }
        cross(from, winner->to, winner->packets.pop(), now);
        for (Queue* other = input.busy.first(); other != nullptr; other = other->next_busy) {
            if (other != winner) overtake(*other, *winner, now);
        }
        if (unlikely(std::exchange(winner->is_starving, false))) {
            starving_.remove(*winner);
            output.has_starving = starving_.any_at(winner->to.port);
            release_output(*winner);
            // What locked this head out of its turns will likely lock the next one out too.
            --winner->lost_turns;
        } else {
            winner->lost_turns = 0;
        }
        if (winner->packets.empty()) {
            input.busy.remove(*winner);
            queues_.give(winner);
        } else {
            winner->aim(fabric().route(from, *winner->packets.front()));
            prefetch(winner->packets.front()->next);
        }
        if (!input.busy.empty())
            input.wake_when_free(kernel_, EventKind::crossbar_input_free, node_, from.port);
    }

    /// A starving head only makes up for a lost turn, and leaves these round robins as they are.
    void take_turn(Terminal from, Terminal to) {
        Output& output = outputs_[to.port];
        input_pointers_[output.first_queue + to.queue].move_to(from.port);
        output.laps += to.queue <= output.last_user ? 1 : 0;
        output.last_user = static_cast<std::int16_t>(to.queue);
    }

    /// Starving heads could take all the room behind an output, so that its round robin never moves
    /// again. The heads that have given way to them for too long then join their line.
    [[gnu::noinline]] void go_out_of_turn(const Queue& winner) {
        const Output& output = outputs_[winner.to.port];
        const std::size_t index = output.first_queue + winner.to.queue;
        standstills_.resize(input_pointers_.size());
        if (standstills_[index].lengthen(input_pointers_[index]) < patience_.turns) return;
        for (Queue* queue = output.parked; queue != nullptr; queue = queue->next) {
            if (queue->to.queue != winner.to.queue || queue->is_starving) continue;
            queue->is_starving = true;
            ++queue->lost_turns;
            add_starving(*queue);
        }
    }

    void cross(Terminal from, Terminal to, Packet* packet, Time now) {
        Output& output = outputs_[to.port];
        const Time free_at = fabric().cross(from, to, packet, now);
        inputs_[from.port].occupy(free_at, from.queue);
        output.occupy(free_at, output.last_user);
    }

    Fabric& fabric() const { return static_cast<Fabric&>(fabric_); }

    /// It is no `Fabric` yet while its allocator is being built.
    Node& fabric_;
    Kernel& kernel_;
    NodeId node_;
    Patience patience_;
    StarvingHeads<Queue> starving_;
    std::vector<Input> inputs_;
    std::vector<Output> outputs_;
    /// For each queue behind an output, the round robin among the inputs.
    std::vector<RoundRobinPointer> input_pointers_;
    /// Likewise, but empty until a head has starved.
    std::vector<Standstill> standstills_;
    WorkList<Input> to_nominate_;
    /// The first nominee of each output.
    WorkList<Queue> to_grant_;
    Pool<Queue> queues_;
};

}  // namespace lanner
