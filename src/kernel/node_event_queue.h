#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/event.h"

namespace lanner {

/// What the running node has left to do in the current slot, in order.
class NodeEventQueue {
public:
    /// For slots that are at most `width` wide, as those of a `TimingWheel`.
    explicit NodeEventQueue(Time width)
        : shift_(std::max(0, highest_bit(width) - highest_bit(buckets))) {}

    /// It must be empty. The events are copied.
    void begin(Inbox all) {
        if (all.last - all.first <= few) {
            sort_by_counting(all);
            return;
        }
        spread_by_time(all);
        for (Event* next = first_ + 1; next != last_;) next = insert(first_, next, *next);
    }

    /// The same for two, which is the most common number after one.
    void begin(const Event& one, const Event& other) {
        const bool swaps = precedes(other, one);
        first_ = events_.data();
        last_ = first_ + 2;
        first_[swaps ? 1 : 0] = one;
        first_[swaps ? 0 : 1] = other;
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
    /// Up to here, comparing all pairs is the quickest sort.
    static constexpr std::ptrdiff_t few = 10;
    static constexpr std::size_t buckets = 64;
    /// From here on in one bucket, insertion is too slow.
    static constexpr std::uint32_t crowd = 32;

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

    /// Counts the events before each. No branch depends on their order, which cannot be predicted.
    void sort_by_counting(Inbox all) {
        const std::ptrdiff_t count = all.last - all.first;
        std::array<std::size_t, few> places;
        places[0] = 0;
        for (std::ptrdiff_t later = 1; later < count; ++later) {
            const uint128 order = all.first[later].order();
            std::size_t place = later;
            for (std::ptrdiff_t earlier = 0; earlier < later; ++earlier) {
                const bool overtakes = order < all.first[earlier].order();
                places[earlier] += overtakes;
                place -= overtakes;
            }
            places[later] = place;
        }
        first_ = events_.data();
        last_ = first_ + count;
        for (std::ptrdiff_t at = 0; at < count; ++at) first_[places[at]] = all.first[at];
    }

    /// Nearly sorts the events.
    [[gnu::noinline]] void spread_by_time(Inbox all) {
        const auto bucket_of = [&](const Event& event) {
            return (event.time >> shift_) & (buckets - 1);
        };
        std::array<std::uint32_t, buckets> places{};
        for (const Event& event : all) ++places[bucket_of(event)];
        std::uint32_t count = 0;
        std::uint32_t most = 0;
        for (std::uint32_t& place : places) {
            most = std::max(most, place);
            count += std::exchange(place, count);
        }
        if (events_.size() < count) events_.resize(count);
        for (const Event& event : all) events_[places[bucket_of(event)]++] = event;
        first_ = events_.data();
        last_ = first_ + count;
        if (most > crowd) std::sort(first_, last_, precedes);
    }

    [[gnu::noinline]] void merge_added() {
        const auto added = static_cast<std::ptrdiff_t>(added_.size());
        if (first_ == last_ || events_.data() + events_.size() - last_ < added) {
            const std::size_t room = 2 * (last_ - first_ + added);
            if (spare_.size() < room) spare_.resize(room);
            last_ = std::copy(first_, last_, spare_.data());
            first_ = spare_.data();
            spare_.swap(events_);
        }
        for (const Event& alarm : added_) last_ = insert(first_, last_, alarm);
        added_.clear();
    }

    int shift_;
    /// Both always have room for `few`.
    std::vector<Event> events_ = std::vector<Event>(2 * few);
    std::vector<Event> spare_ = events_;
    Event* first_ = nullptr;
    Event* last_ = nullptr;
    std::vector<Event> added_;
};

}  // namespace lanner
