#pragma once

#include <algorithm>
#include <vector>

#include "core/event.h"

namespace lanner {

/// An event of the current slot, chained to the others for its node.
struct Due {
    const Event* event;
    const Due* previous;
};

/// What the running node has left to do in the current slot, in order.
class Agenda {
public:
    /// Only while it is empty.
    void reserve(std::size_t events) {
        if (events_.size() < events) events_.resize(events);
        first_ = last_ = events_.data();
    }

    /// Only while it is empty, and has room for the chain. Returns all of its events.
    Inbox fill(const Due* due) {
        Event* const first = events_.data();
        Event* last = first;
        for (; due != nullptr && last - first < few; due = due->previous) {
            __builtin_prefetch(due->event->packet_or_self());
            last = insert(first, last, *due->event);
        }
        if (due != nullptr) {
            for (; due != nullptr; due = due->previous) {
                __builtin_prefetch(due->event->packet_or_self());
                *last++ = *due->event;
            }
            std::sort(first, last, precedes);
        }
        first_ = first;
        last_ = last;
        return {first, last};
    }

    /// An alarm for a later step. It leaves the running step's inbox where it is.
    void add(Event alarm) { added_.push_back(alarm); }

    bool empty() const { return first_ == last_ && added_.empty(); }

    /// All that is due at the earliest time.
    Inbox take() {
        if (!added_.empty()) merge_added();
        const Event* const first = first_;
        Event* end = first_ + 1;
        while (end != last_ && end->time == first->time) ++end;
        first_ = end;
        return {first, end};
    }

private:
    /// Up to here, insertion is the quicker sort.
    static constexpr std::ptrdiff_t few = 32;

    static constexpr auto precedes = [](const Event& one, const Event& other) {
        return one.order() < other.order();
    };

    /// Into the sorted range that ends at `last`. Returns the new end.
    static Event* insert(const Event* first, Event* last, const Event& event) {
        Event* place = last;
        for (; place != first && precedes(event, place[-1]); --place) *place = place[-1];
        *place = event;
        return last + 1;
    }

    [[gnu::noinline]] void merge_added() {
        if (first_ == last_) first_ = last_ = events_.data();
        const std::size_t first = first_ - events_.data();
        const std::size_t last = last_ - events_.data();
        if (events_.size() < last + added_.size()) events_.resize(last + added_.size());
        first_ = events_.data() + first;
        last_ = events_.data() + last;
        for (const Event& alarm : added_) last_ = insert(first_, last_, alarm);
        added_.clear();
    }

    std::vector<Event> events_;
    Event* first_ = nullptr;
    Event* last_ = nullptr;
    std::vector<Event> added_;
};

}  // namespace lanner
