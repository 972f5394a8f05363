#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/bits.h"
#include "core/event.h"
#include "core/pool.h"

namespace lanner {

/// Pending events in slots of equal width, in no order within a slot. Events beyond the last slot
/// wait in a heap.
class TimingWheel {
public:
    /// Slots are at most `width` wide, and together should reach `horizon` ahead.
    TimingWheel(Time width, Time horizon);

    Time width() const { return Time{1} << shift_; }

    /// The event must not lie before the slot last drained.
    void push(const Event& event) {
        const Time tick = event.time >> shift_;
        if (tick - cursor_ > slot_mask_) {
            push_far(event);
            return;
        }
        const auto index = static_cast<std::size_t>(tick & slot_mask_);
        Slot& slot = slots_[index];
        if (slot.room == 0) extend(index);
        slot.chunk->events[--slot.room] = event;
    }

    /// The start of the first slot that holds an event, or `never`.
    Time first_slot() const;
    /// The time of the first event, or `never`.
    Time first_event() const;

    /// Turns the wheel to `time`, which no event's slot may precede.
    void turn_to(Time time);

    /// Empties the slot that the wheel has been turned to. `visit` may push.
    template <class Visit>
    void drain(Visit&& visit) {
        const auto index = static_cast<std::size_t>(cursor_ & slot_mask_);
        const Slot slot = slots_[index];
        slots_[index] = {};
        occupied_[index / 64] &= ~(std::uint64_t{1} << (index % 64));
        visit_slot(slot, visit);
        for (Chunk* chunk = slot.chunk; chunk != nullptr;) {
            chunks_.give(std::exchange(chunk, chunk->next));
        }
    }

    template <class Visit>
    void for_each(Visit&& visit) const {
        for (const Slot& slot : slots_) visit_slot(slot, visit);
        for (const Event& event : far_) visit(event);
    }

private:
    static constexpr std::size_t chunk_events = 21;

    struct Chunk {
        std::array<Event, chunk_events> events;
        Chunk* next;
    };

    /// A list of chunks. The first fills from its end and has `room` events left.
    struct Slot {
        Chunk* chunk = nullptr;
        std::size_t room = 0;
    };

    template <class Visit>
    static void visit_slot(const Slot& slot, Visit&& visit) {
        std::size_t first = slot.room;
        for (const Chunk* chunk = slot.chunk; chunk != nullptr; chunk = chunk->next, first = 0) {
            for (std::size_t at = first; at < chunk_events; ++at) visit(chunk->events[at]);
        }
    }

    void extend(std::size_t index);
    void push_far(Event event);

    int shift_;
    Time slot_mask_;
    Time cursor_ = 0;
    std::vector<Slot> slots_;
    std::vector<std::uint64_t> occupied_;
    std::vector<Event> far_;
    Pool<Chunk> chunks_;
};

}  // namespace lanner
