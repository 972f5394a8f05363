#pragma once

#include <cstdint>
#include <deque>

#include "core/time.h"

namespace lanner {

/// A NIC's bounded queue of messages for one class.
///
/// Messages are drawn only when the NIC is ready for them. So whether one found the queue full is
/// worked out afterwards, from when the earlier ones left it.
class BoundedBacklog {
public:
    explicit BoundedBacklog(std::int64_t most_bytes) : most_bytes_(most_bytes) {}

    /// In the order of their creation.
    void admit(std::int64_t bytes) { bytes_ += bytes; }
    /// A message leaves the queue when its first packet is cut.
    void begin(std::int64_t bytes, Time now) { begun_.push_back({bytes, now}); }

    /// For the message after the last one admitted.
    bool was_full_at(Time created) {
        for (; !begun_.empty() && begun_.front().at <= created; begun_.pop_front())
            bytes_ -= begun_.front().bytes;
        return bytes_ >= most_bytes_;
    }

private:
    struct Begun {
        std::int64_t bytes;
        Time at;
    };

    std::int64_t most_bytes_;
    std::int64_t bytes_ = 0;
    std::deque<Begun> begun_;
};

}  // namespace lanner
