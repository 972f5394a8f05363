#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/kernel.h"
#include "port/busy_list.h"
#include "port/terminal.h"
#include "port/work_list.h"

namespace lanner {

/// A crossbar's input queues and its two-stage round-robin allocator: each free input nominates
/// one of its queues, then each free output grants one nominee. Losers nominate again at once,
/// until no free input has a packet that could cross.
///
/// The `Fabric` around it provides:
///   Terminal route(Terminal from, Packet&)                       once per packet, at the head
///   bool admits(Terminal to, int flits, Time now)                if not, calls `retry` later
///   Time cross(Terminal from, Terminal to, Packet*, Time now)    returns when both are free
///   static constexpr bool outputs_share_room
template <class Fabric>
class Allocator {
public:
    /// `queues` gives the number at each input, and behind the output of the same number.
    Allocator(Fabric& fabric, Kernel& kernel, NodeId node, const std::vector<int>& queues)
        : fabric_(fabric),
          kernel_(kernel),
          node_(node),
          inputs_(queues.size()),
          outputs_(queues.size()),
          to_nominate_(inputs_.size()),
          to_grant_(outputs_.size()) {
        for (std::size_t input = 0; input < inputs_.size(); ++input) {
            inputs_[input].first_queue = static_cast<std::uint32_t>(queues_.size());
            for (int queue = 0; queue < queues[input]; ++queue) {
                queues_.emplace_back().from = {static_cast<std::uint16_t>(input),
                                               static_cast<std::uint16_t>(queue)};
            }
        }
        for (std::size_t output = 0; output < outputs_.size(); ++output) {
            outputs_[output].first_queue = static_cast<std::uint32_t>(last_input_.size());
            last_input_.resize(last_input_.size() + queues[output], none);
        }
    }

    void enqueue(Terminal at, Packet* packet) {
        Input& input = inputs_[at.port];
        Queue& queue = queues_[input.first_queue + at.queue];
        const bool is_head = queue.packets.empty();
        queue.packets.push(packet);
        if (!is_head) return;
        queue.to = fabric_.route(at, *packet);
        input.busy.add(queue);
        to_nominate_.add(at.port);
    }

    void input_freed(int input) { to_nominate_.add(input); }

    /// Lets the heads that wait for an output try again.
    void retry(int output) {
        for (Queue* queue = std::exchange(outputs_[output].parked, nullptr); queue != nullptr;
             queue = queue->next_parked) {
            queue->is_parked = false;
            to_nominate_.add(queue->from.port);
        }
    }

    void allocate(Time now) {
        while (!to_nominate_.empty()) {
            to_nominate_.drain([&](int input) { nominate(input, now); });
            to_grant_.drain([&](int output) { grant(outputs_[output], now); });
        }
    }

    /// Calls `visit(from, to, packets)` for each queue that holds any.
    template <class Visit>
    void for_each_queue(Visit&& visit) const {
        for (const Queue& queue : queues_) {
            if (!queue.packets.empty()) visit(queue.from, queue.to, queue.packets);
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
    static constexpr std::uint16_t none = 0xffff;

    struct Queue {
        PacketQueue packets;
        Queue* next_busy = nullptr;
        Queue* next_parked = nullptr;
        Queue* next_nominee = nullptr;
        Terminal from{};
        /// Where the head is going.
        Terminal to{};
        /// Known to be unable to cross until its output is retried.
        bool is_parked = false;
    };

    struct Side {
        Time free_at = 0;
        std::uint32_t first_queue = 0;
        std::uint16_t last_queue = none;
        /// Whether an alarm is set for `free_at`.
        bool alarm_set = false;
    };

    struct Input : Side {
        BusyList<Queue> busy;
    };

    struct Output : Side {
        Queue* parked = nullptr;
        Queue* nominees = nullptr;
    };

    void nominate(int port, Time now) {
        Input& input = inputs_[port];
        if (input.free_at > now) {
            set_alarm(input, EventKind::crossbar_input_free, port);
            return;
        }
        Queue* best = nullptr;
        for (Queue* queue = input.busy.first(); queue != nullptr; queue = queue->next_busy) {
            if (queue->is_parked || !can_cross_or_park(*queue, now)) continue;
            if (best == nullptr || turn(queue->from.queue, input.last_queue) <
                                       turn(best->from.queue, input.last_queue)) {
                best = queue;
            }
        }
        if (best == nullptr) return;
        best->next_nominee = std::exchange(outputs_[best->to.port].nominees, best);
        to_grant_.add(best->to.port);
    }

    bool can_cross_or_park(Queue& queue, Time now) {
        Output& output = outputs_[queue.to.port];
        if (output.free_at > now) {
            set_alarm(output, EventKind::crossbar_output_free, queue.to.port);
        } else if (fabric_.admits(queue.to, queue.packets.front()->flits, now)) {
            return true;
        }
        queue.is_parked = true;
        queue.next_parked = std::exchange(output.parked, &queue);
        return false;
    }

    /// Turns go round the output's queues, and for each queue round the inputs. With one pointer
    /// for all, grants to one lane could keep an input of another lane from ever being next.
    std::uint32_t turn_at(const Output& output, const Queue& queue) const {
        return turn(queue.to.queue, output.last_queue) << 16U |
               turn(queue.from.port, last_input_[output.first_queue + queue.to.queue]);
    }

    void grant(Output& output, Time now) {
        Queue* winner = std::exchange(output.nominees, nullptr);
        for (Queue* rival = winner->next_nominee; rival != nullptr; rival = rival->next_nominee) {
            const bool wins = turn_at(output, *rival) < turn_at(output, *winner);
            to_nominate_.add((wins ? std::exchange(winner, rival) : rival)->from.port);
        }

        if constexpr (Fabric::outputs_share_room) {
            // Since the nomination, a grant at another output may have taken the room.
            if (!can_cross_or_park(*winner, now)) {
                to_nominate_.add(winner->from.port);
                return;
            }
        }

        const Terminal from = winner->from;
        const Terminal to = winner->to;
        Input& input = inputs_[from.port];
        input.last_queue = from.queue;
        output.last_queue = to.queue;
        last_input_[output.first_queue + to.queue] = from.port;
        input.free_at = output.free_at = fabric_.cross(from, to, winner->packets.pop(), now);
        input.alarm_set = output.alarm_set = false;

        if (winner->packets.empty()) {
            input.busy.remove(*winner);
        } else {
            winner->to = fabric_.route(from, *winner->packets.front());
        }
        if (!input.busy.empty()) set_alarm(input, EventKind::crossbar_input_free, from.port);
    }

    void set_alarm(Side& side, EventKind kind, int port) {
        if (!std::exchange(side.alarm_set, true))
            kernel_.wake(Event::of(kind, side.free_at, node_, port));
    }

    Fabric& fabric_;
    Kernel& kernel_;
    NodeId node_;
    std::vector<Queue> queues_;
    std::vector<Input> inputs_;
    std::vector<Output> outputs_;
    /// For each queue behind an output, the input last granted.
    std::vector<std::uint16_t> last_input_;
    WorkList to_nominate_;
    WorkList to_grant_;
};

}  // namespace lanner
