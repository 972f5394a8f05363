#pragma once

#include <cstdint>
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
        std::uint32_t count = 0;
        for (std::size_t output = 0; output < outputs_.size(); ++output)
            outputs_[output].first_queue = std::exchange(count, count + queues[output]);
        last_input_.resize(count, none);
        queues_.reserve(inputs_.size());
    }

    void enqueue(Terminal at, Packet* packet) {
        Input& input = inputs_[at.port];
        for (Queue* queue = input.busy.first(); queue != nullptr; queue = queue->next_busy) {
            if (queue->from.queue != at.queue) continue;
            queue->packets.push(packet);
            return;
        }
        open_queue(at, fabric_.route(at, *packet), packet);
    }

    /// For an arrival that is all that happens at its instant. It has no rival, so if its way is
    /// free it crosses without joining a queue.
    void pass(Terminal at, Packet* packet, Time now) {
        const Input& input = inputs_[at.port];
        if (!input.busy.empty() || !input.is_free(now)) {
            enqueue(at, packet);
            return;
        }
        const Terminal to = fabric_.route(at, *packet);
        if (outputs_[to.port].is_free(now) && fabric_.admits(to, packet->flits, now)) {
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

    void add_to(Footprint& footprint) const {
        footprint.add_all(inputs_, outputs_, last_input_);
        queues_.add_to(footprint);
    }

    // For `Node::prepare`. Each level follows what the one before has fetched.

    void touch_input(int input, int level) const {
        if (level == 0) touch(&inputs_[input]);
        if (level == 1) prefetch(inputs_[input].busy.first());
    }

    void touch_output(int output, int level) const {
        if (level == 0) touch(&outputs_[output]);
        if (level == 1) prefetch(outputs_[output].parked);
    }

    void expect_at_output(int output) const { prefetch(&outputs_[output]); }

private:
    static constexpr std::uint16_t none = 0xffff;

    /// It exists only while it holds packets, so that the few in use stay in the cache.
    struct alignas(cache_line) Queue : Listed<Queue> {
        void aim(Terminal output) {
            to = output;
            flits = packets.front()->flits;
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
    };

    /// The users of either side are its queues.
    struct alignas(cache_line / 2) Input : Path, Listed<Input> {
        BusyList<Queue> busy;
    };

    struct alignas(cache_line / 2) Output : Path {
        std::uint32_t first_queue = 0;
        Queue* parked = nullptr;
        Queue* nominees = nullptr;
    };

    void open_queue(Terminal from, Terminal to, Packet* head) {
        Queue& queue = *queues_.take();
        queue.from = from;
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
            if (best == nullptr || turn(queue->from.queue, input.last_user) <
                                       turn(best->from.queue, input.last_user)) {
                best = queue;
            }
        }
        if (best == nullptr) return;
        best->next = std::exchange(outputs_[best->to.port].nominees, best);
        if (best->next == nullptr) to_grant_.add(*best);
    }

    bool can_cross_or_park(Queue& queue, Time now) {
        Output& output = outputs_[queue.to.port];
        if (!output.is_free(now)) {
            output.wake_when_free(kernel_, EventKind::crossbar_output_free, node_, queue.to.port);
        } else if (fabric_.admits(queue.to, queue.flits, now)) {
            return true;
        }
        queue.is_parked = true;
        queue.next = std::exchange(output.parked, &queue);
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
        cross(from, winner->to, winner->packets.pop(), now);
        if (winner->packets.empty()) {
            input.busy.remove(*winner);
            queues_.give(winner);
        } else {
            winner->aim(fabric_.route(from, *winner->packets.front()));
        }
        if (!input.busy.empty())
            input.wake_when_free(kernel_, EventKind::crossbar_input_free, node_, from.port);
    }

    void cross(Terminal from, Terminal to, Packet* packet, Time now) {
        Output& output = outputs_[to.port];
        last_input_[output.first_queue + to.queue] = from.port;
        const Time free_at = fabric_.cross(from, to, packet, now);
        inputs_[from.port].occupy(free_at, from.queue);
        output.occupy(free_at, to.queue);
    }

    Fabric& fabric_;
    Kernel& kernel_;
    NodeId node_;
    std::vector<Input> inputs_;
    std::vector<Output> outputs_;
    /// For each queue behind an output, the input last granted.
    std::vector<std::uint16_t> last_input_;
    WorkList<Input> to_nominate_;
    /// The first nominee of each output.
    WorkList<Queue> to_grant_;
    Pool<Queue> queues_;
};

}  // namespace lanner
