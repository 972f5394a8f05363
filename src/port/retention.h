#pragma once

#include <cstdint>
#include <vector>

#include "core/time.h"

namespace lanner {

/// The packets that an output buffer keeps after they have left, oldest first.
class Retention {
public:
    struct Sent {
        Time until;
        int queue;
        int flits;
    };

    explicit Retention(Time time) : time_(time), ring_(4) {}

    Time time() const { return time_; }
    bool empty() const { return first_ == last_; }
    /// Whether it must grow for one more.
    bool is_full() const { return last_ - first_ > mask_; }
    const Sent& front() const { return ring_[first_ & mask_]; }
    void pop() { ++first_; }

    int flits_of(int queue) const {
        int flits = 0;
        for (std::uint32_t at = first_; at != last_; ++at)
            flits += ring_[at & mask_].queue == queue ? ring_[at & mask_].flits : 0;
        return flits;
    }

    /// When the last of a queue's packets is let go; zero if none is kept.
    Time last_release_of(int queue) const {
        for (std::uint32_t at = last_; at != first_; --at) {
            const Sent& sent = ring_[(at - 1) & mask_];
            if (sent.queue == queue) return sent.until;
        }
        return 0;
    }

    void push(const Sent& sent) {
        if (is_full()) grow();
        ring_[last_++ & mask_] = sent;
    }

private:
    [[gnu::noinline]] void grow() {
        std::vector<Sent> wider(2 * ring_.size());
        for (std::uint32_t at = first_; at != last_; ++at)
            wider[at & (wider.size() - 1)] = ring_[at & mask_];
        ring_ = std::move(wider);
        mask_ = static_cast<std::uint32_t>(ring_.size() - 1);
    }

    Time time_;
    /// Its size is a power of two.
    std::vector<Sent> ring_;
    std::uint32_t mask_ = 3;
    std::uint32_t first_ = 0;
    std::uint32_t last_ = 0;
};

}  // namespace lanner
