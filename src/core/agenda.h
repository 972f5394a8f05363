#pragma once

#include <algorithm>
#include <vector>

#include "core/event.h"

namespace lanner {

/// What the running node has left to do in the current slot, in order.
class Agenda {
public:
    /// Sorts the events where they are. It must be empty.
    void begin(Event* first, Event* last) {
        if (last - first > few) {
            std::sort(first, last, precedes);
        } else {
            for (Event* next = first + 1; next != last;) next = insert(first, next, *next);
        }
        first_ = first;
        last_ = last;
    }

    /// An alarm for a later step. It leaves the running step's inbox where it is.
    void add(const Event& alarm) { added_.emplace_back() = alarm; }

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
    static Event* insert(const Event* first, Event* last, const Event event) {
        Event* place = last;
        for (; place != first && precedes(event, place[-1]); --place) *place = place[-1];
        *place = event;
        return last + 1;
    }

    [[gnu::noinline]] void merge_added() {
        const std::size_t left = last_ - first_;
        if (spare_.size() < left + added_.size()) spare_.resize(left + added_.size());
        last_ = std::copy(first_, last_, spare_.data());
        first_ = spare_.data();
        spare_.swap(events_);
        for (const Event& alarm : added_) last_ = insert(first_, last_, alarm);
        added_.clear();
    }

    std::vector<Event> events_;
    std::vector<Event> spare_;
    Event* first_ = nullptr;
    Event* last_ = nullptr;
    std::vector<Event> added_;
};

}  // namespace lanner
