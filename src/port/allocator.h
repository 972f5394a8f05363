#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "port/busy_list.h"
#include "port/path.h"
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
          outputs_(queues.size()) {
        queues_.reserve(std::accumulate(queues.begin(), queues.end(), std::size_t{0}));
        for (std::size_t input = 0; input < inputs_.size(); ++input) {
            inputs_[input].first_queue = outputs_[input].first_queue =
                static_cast<std::uint32_t>(queues_.size());
            for (int queue = 0; queue < queues[input]; ++queue) {
                queues_.emplace_back().from = {static_cast<std::uint16_t>(input),
                                               static_cast<std::uint16_t>(queue)};
            }
        }
        last_input_.resize(queues_.size(), none);
    }

    void enqueue(Terminal at, Packet* packet) {
        Input& input = inputs_[at.port];
        Queue& queue = queues_[input.first_queue + at.queue];
        const bool is_head = queue.packets.empty();
        queue.packets.push(packet);
        if (!is_head) return;
        route_head(queue, *packet);
        input.busy.add(queue);
        to_nominate_.add(input);
    }

    void input_freed(int input) { to_nominate_.add(inputs_[input]); }

    /// Lets the heads that wait for an output try again.
    void retry(int output) {
        for (Queue* queue = std::exchange(outputs_[output].parked, nullptr); queue != nullptr;
             queue = queue->next_at_output) {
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

    void add_to(Footprint& footprint) const {
        footprint.add_all(queues_, inputs_, outputs_, last_input_);
    }

    // For `Node::prepare`. Each level follows what the one before has fetched.

    void touch_input(Terminal at, int level) const {
        if (level == 0) touch(&inputs_[at.port]);
        if (level == 1) touch(&queues_[inputs_[at.port].first_queue + at.queue]);
    }

    void touch_output(int output) const { touch(&outputs_[output]); }
    void expect_at_output(int output) const { prefetch(&outputs_[output]); }

private:
    static constexpr std::uint16_t none = 0xffff;

    struct alignas(cache_line) Queue : Listed<Queue> {
        PacketQueue packets;
        Queue* next_busy = nullptr;
        /// Among its output's nominees, or among those that are parked there.
        Queue* next_at_output = nullptr;
        Terminal from{};
        /// Where the head is going, and its length.
        Terminal to{};
        int flits = 0;
        /// Known to be unable to cross until its output is retried.
        bool is_parked = false;
    };

    /// Its users are its queues.
    struct Side : Path {
        std::uint32_t first_queue = 0;
    };

    struct alignas(cache_line / 2) Input : Side, Listed<Input> {
        BusyList<Queue> busy;
    };

    struct alignas(cache_line / 2) Output : Side {
        Queue* parked = nullptr;
        Queue* nominees = nullptr;
    };

    void route_head(Queue& queue, Packet& head) {
        queue.to = fabric_.route(queue.from, head);
        queue.flits = head.flits;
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
            if (best == nullptr || turn(queue->from.queue, input.last_user) <
                                       turn(best->from.queue, input.last_user)) {
                best = queue;
            }
        }
        if (best == nullptr) return;
        best->next_at_output = std::exchange(outputs_[best->to.port].nominees, best);
        if (best->next_at_output == nullptr) to_grant_.add(*best);
    }

    bool can_cross_or_park(Queue& queue, Time now) {
        Output& output = outputs_[queue.to.port];
        if (!output.is_free(now)) {
            output.wake_when_free(kernel_, EventKind::crossbar_output_free, node_, queue.to.port);
        } else if (fabric_.admits(queue.to, queue.flits, now)) {
            return true;
        }
        queue.is_parked = true;
        queue.next_at_output = std::exchange(output.parked, &queue);
        return false;
    }

    /// Turns go round the output's queues, and for each queue round the inputs. With one pointer
    /// for all, grants to one lane could keep an input of another lane from ever being next.
    std::uint32_t turn_at(const Output& output, const Queue& queue) const {
        return turn(queue.to.queue, output.last_user) << 16U |
               turn(queue.from.port, last_input_[output.first_queue + queue.to.queue]);
    }

    void grant(Output& output, Time now) {
        Queue* winner = std::exchange(output.nominees, nullptr);
        for (Queue* rival = winner->next_at_output; rival != nullptr;
             rival = rival->next_at_output) {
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
        const Terminal to = winner->to;
        Input& input = inputs_[from.port];
        last_input_[output.first_queue + to.queue] = from.port;
        const Time free_at = fabric_.cross(from, to, winner->packets.pop(), now);
        input.occupy(free_at, from.queue);
        output.occupy(free_at, to.queue);

        if (winner->packets.empty()) {
            input.busy.remove(*winner);
        } else {
            route_head(*winner, *winner->packets.front());
        }
        if (!input.busy.empty())
            input.wake_when_free(kernel_, EventKind::crossbar_input_free, node_, from.port);
    }

    Fabric& fabric_;
    Kernel& kernel_;
    NodeId node_;
    std::vector<Queue> queues_;
    std::vector<Input> inputs_;
    std::vector<Output> outputs_;
    /// For each queue behind an output, the input last granted.
    std::vector<std::uint16_t> last_input_;
    WorkList<Input> to_nominate_;
    /// The first nominee of each output.
    WorkList<Queue> to_grant_;
};

}  // namespace lanner
