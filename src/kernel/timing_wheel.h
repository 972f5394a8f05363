#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/bits.h"
#include "core/event.h"
#include "kernel/footprint.h"
#include "kernel/pool.h"

namespace lanner {

/// Pending events in slots of equal width, in no order within a slot. Events beyond the last slot
/// wait in a heap.
class TimingWheel {
public:
    struct alignas(cache_line) Chunk {
        static constexpr std::size_t size = 21;

        Chunk* next;
        std::array<Event, size> events;
    };

    /// A list of chunks. The first fills from its end and has `room` events left.
    struct Slot {
        template <class Visit>
        void for_each(Visit&& visit) const {
            std::size_t first = room;
            for (const Chunk* each = chunk; each != nullptr; each = each->next, first = 0) {
                for (std::size_t at = first; at < Chunk::size; ++at) visit(each->events[at]);
            }
        }

        std::size_t size() const { return chunks * Chunk::size - room; }

        Chunk* chunk = nullptr;
        std::uint32_t room = 0;
        std::uint32_t chunks = 0;
    };

    /// Slots are at most `width` wide, and together should reach `horizon` ahead.
    TimingWheel(Time width, Time horizon, Pool<Chunk>& chunks);
    TimingWheel(const TimingWheel&) = delete;
    TimingWheel(TimingWheel&&) = default;

    Time width() const { return Time{1} << shift_; }

    /// The event must not lie before the slot last taken.
    [[gnu::always_inline]] void push(const Event& event) {
        const Time tick = event.time >> shift_;
        if (unlikely(tick - cursor_ > slot_mask_)) {
            push_far(event);
            return;
        }
        Slot& slot = slots_[tick & slot_mask_];
        if (unlikely(slot.room == 0)) extend(slot);
        slot.chunk->events[--slot.room] = event;
    }

    /// The start of the first slot that holds an event, or `never`.
    Time first_slot() const {
        for (Time tick = cursor_; tick <= cursor_ + slot_mask_; tick = (tick | 63) + 1) {
            const auto index = static_cast<std::size_t>(tick & slot_mask_);
            const std::uint64_t ahead = occupied_[index / 64] >> (index % 64);
            if (ahead != 0) return (tick + lowest_bit(ahead)) << shift_;
        }
        return far_.empty() ? never : far_.front().time >> shift_ << shift_;
    }

    /// The time of the first event, or `never`.
    Time first_event() const;

    /// Turns the wheel to `time`, which no event's slot may precede, and empties that slot.
    /// Its events stay where they are until it is recycled.
    Slot take(Time time) {
        cursor_ = time >> shift_;
        if (!far_.empty()) admit_far();
        const auto index = static_cast<std::size_t>(cursor_ & slot_mask_);
        occupied_[index / 64] &= ~(std::uint64_t{1} << (index % 64));
        return std::exchange(slots_[index], {});
    }

    /// Whether the slot last taken has been given events since.
    bool is_refilled() const { return slots_[cursor_ & slot_mask_].chunk != nullptr; }

    void recycle(const Slot& slot) {
        for (Chunk* chunk = slot.chunk; chunk != nullptr;)
            chunks_.give(std::exchange(chunk, chunk->next));
    }

    template <class Visit>
    void for_each(Visit&& visit) const {
        for (const Slot& slot : slots_) slot.for_each(visit);
        for (const Event& event : far_) visit(event);
    }

    /// Moves the events before `limit` to another wheel, and has their packets fetched.
    void hand_over(Time limit, TimingWheel& other);

    /// Files its events anew, in slots as the constructor makes them.
    void set_width(Time width, Time horizon);

    /// Turns an empty wheel to any time, even an earlier one.
    void reset(Time time) { cursor_ = time >> shift_; }

private:
    void extend(Slot& slot);
    void push_far(Event event);
    void admit_far();

    Time shift_ = 0;
    Time slot_mask_ = 0;
    Time cursor_ = 0;
    std::vector<Slot> slots_;
    std::vector<std::uint64_t> occupied_;
    std::vector<Event> far_;
    Pool<Chunk>& chunks_;
};

}  // namespace lanner
