#include "kernel/timing_wheel.h"

#include <algorithm>

namespace lanner {
namespace {

bool later(const Event& one, const Event& other) { return one.time > other.time; }

Time slots_for(Time ticks) {
    constexpr Time fewest = 64;
    constexpr Time most = 1 << 16;
    return Time{2} << highest_bit(std::clamp(ticks, fewest, most) - 1);
}

}  // namespace

TimingWheel::TimingWheel(Time width, Time horizon, Pool<Chunk>& chunks) : chunks_(chunks) {
    set_width(width, horizon);
}

void TimingWheel::set_width(Time width, Time horizon) {
    const Time shift = highest_bit(width);
    cursor_ = cursor_ << std::exchange(shift_, shift) >> shift;
    slot_mask_ = slots_for(horizon >> shift_) - 1;
    occupied_.assign((slot_mask_ + 1) / 64, 0);
    const std::vector<Slot> slots = std::exchange(slots_, std::vector<Slot>(slot_mask_ + 1));
    for (const Event& event : std::exchange(far_, {})) push(event);
    for (const Slot& slot : slots) {
        slot.for_each([&](const Event& event) { push(event); });
        recycle(slot);
    }
}

void TimingWheel::hand_over(Time limit, TimingWheel& other) {
    for (Time start = first_slot(); start < limit; start = first_slot()) {
        const Slot slot = take(start);
        for (const Chunk* chunk = slot.chunk; chunk != nullptr; chunk = chunk->next)
            touch_lines(chunk);
        slot.for_each([&](const Event& event) {
            if (event.time < limit) {
                prefetch(packet_or_self(event));
                other.push(event);
            } else {
                push(event);
            }
        });
        recycle(slot);
        if (start + width() >= limit) return;
    }
}

void TimingWheel::extend(Slot& slot) {
    Chunk* const chunk = chunks_.take();
    chunk->next = slot.chunk;
    slot = {chunk, Chunk::size, slot.chunks + 1};
    const std::ptrdiff_t index = &slot - slots_.data();
    occupied_[index / 64] |= std::uint64_t{1} << (index % 64);
}

void TimingWheel::push_far(Event event) {
    far_.push_back(event);
    std::push_heap(far_.begin(), far_.end(), later);
}

void TimingWheel::admit_far() {
    while (!far_.empty() && (far_.front().time >> shift_) - cursor_ <= slot_mask_) {
        std::pop_heap(far_.begin(), far_.end(), later);
        push(far_.back());
        far_.pop_back();
    }
}

Time TimingWheel::first_event() const {
    Time first = far_.empty() ? never : far_.front().time;
    const auto note = [&](const Event& event) { first = std::min(first, event.time); };
    slots_[(first_slot() >> shift_) & slot_mask_].for_each(note);
    return first;
}

}  // namespace lanner
