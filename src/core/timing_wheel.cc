#include "core/timing_wheel.h"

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

TimingWheel::TimingWheel(Time width, Time horizon)
    : shift_(highest_bit(width)),
      slot_mask_(slots_for(horizon >> shift_) - 1),
      slots_(slot_mask_ + 1),
      occupied_(slots_.size() / 64) {}

void TimingWheel::extend(std::size_t index) {
    Chunk* const chunk = chunks_.take();
    chunk->next = slots_[index].chunk;
    slots_[index] = {chunk, chunk_events};
    occupied_[index / 64] |= std::uint64_t{1} << (index % 64);
}

void TimingWheel::push_far(Event event) {
    far_.push_back(event);
    std::push_heap(far_.begin(), far_.end(), later);
}

Time TimingWheel::first_slot() const {
    for (Time tick = cursor_; tick <= cursor_ + slot_mask_; tick = (tick | 63) + 1) {
        const auto index = static_cast<std::size_t>(tick & slot_mask_);
        const std::uint64_t ahead = occupied_[index / 64] >> (index % 64);
        if (ahead != 0) return (tick + lowest_bit(ahead)) << shift_;
    }
    return far_.empty() ? never : far_.front().time >> shift_ << shift_;
}

Time TimingWheel::first_event() const {
    Time first = far_.empty() ? never : far_.front().time;
    visit_slot(slots_[(first_slot() >> shift_) & slot_mask_],
               [&](const Event& event) { first = std::min(first, event.time); });
    return first;
}

void TimingWheel::turn_to(Time time) {
    cursor_ = time >> shift_;
    while (!far_.empty() && (far_.front().time >> shift_) - cursor_ <= slot_mask_) {
        std::pop_heap(far_.begin(), far_.end(), later);
        push(far_.back());
        far_.pop_back();
    }
}

}  // namespace lanner
