#pragma once

namespace lanner {

/// The queues of a port that hold packets, threaded through their `next_busy` members, so that
/// empty queues are never scanned.
template <class Queue>
class BusyList {
public:
    bool empty() const { return first_ == nullptr; }
    Queue* first() const { return first_; }

    void add(Queue& queue) {
        queue.next_busy = first_;
        first_ = &queue;
    }

    void remove(const Queue& queue) {
        Queue** link = &first_;
        while (*link != &queue) link = &(*link)->next_busy;
        *link = queue.next_busy;
    }

private:
    Queue* first_ = nullptr;
};

}  // namespace lanner
