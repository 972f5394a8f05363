#pragma once

#include <cstdint>
#include <vector>

#include "core/packet.h"

namespace lanner {

/// The flits in one VC at one stage. Only a worm's head carries its packet; of the others, the
/// buffer knows when they came and how many are still to go.
class FlitBuffer {
public:
    /// The worm at the front.
    struct Worm {
        /// Zero between worms.
        int flits_left = 0;
        int flits = 0;
        Time vtick = 0;
    };

    explicit FlitBuffer(int capacity = 0) : arrivals_(capacity), capacity_(capacity) {}

    int held() const { return held_; }
    bool is_full() const { return held_ == capacity_; }
    const Worm& worm() const { return worm_; }
    bool is_at_head() const { return worm_.flits_left == 0; }
    const PacketQueue& heads() const { return heads_; }
    Time front_arrival() const { return arrivals_[front_]; }
    Time front_vtick() const { return is_at_head() ? heads_.front()->vtick() : worm_.vtick; }

    /// `head` is null for any other flit.
    void push(Packet* head, Time arrival) {
        if (head != nullptr) heads_.push(head);
        const int back = front_ + held_++;
        arrivals_[back < capacity_ ? back : back - capacity_] = arrival;
    }

    /// Returns the packet if the flit is a head.
    Packet* pop() {
        Packet* head = nullptr;
        if (is_at_head()) {
            head = heads_.pop();
            worm_ = {head->flits, head->flits, head->vtick()};
        }
        --worm_.flits_left;
        --held_;
        if (++front_ == capacity_) front_ = 0;
        return head;
    }

private:
    std::vector<Time> arrivals_;
    PacketQueue heads_;
    Worm worm_;
    int capacity_;
    int front_ = 0;
    int held_ = 0;
};

/// The whole messages that a NIC has for one VC. It reads as a `FlitBuffer` does.
class MessageQueue {
public:
    bool empty() const { return is_at_head() && messages_.empty(); }
    const FlitBuffer::Worm& worm() const { return worm_; }
    bool is_at_head() const { return worm_.flits_left == 0; }
    const PacketQueue& heads() const { return messages_; }
    Time front_arrival() const { return is_at_head() ? messages_.front()->tail : arrival_; }
    Time front_vtick() const { return is_at_head() ? messages_.front()->vtick() : worm_.vtick; }

    void push(Packet* message, Time arrival) {
        message->tail = arrival;
        messages_.push(message);
    }

    Packet* pop() {
        Packet* head = nullptr;
        if (is_at_head()) {
            head = messages_.pop();
            worm_ = {head->flits, head->flits, head->vtick()};
            arrival_ = head->tail;
        }
        --worm_.flits_left;
        return head;
    }

private:
    PacketQueue messages_;
    FlitBuffer::Worm worm_;
    Time arrival_ = 0;
};

}  // namespace lanner
