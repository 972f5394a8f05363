#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "port/terminal.h"

namespace lanner {

/// How many turns at an output a packet may lose before the output is reserved for it.
struct Patience {
    bool has_run_out(int lost_turns, bool has_backlog) const {
        return lost_turns >= turns || (has_backlog && lost_turns >= turns_in_backlog);
    }

    std::uint8_t turns = 1;
    /// An output with a backlog can wait for an input without letting its link go idle.
    std::uint8_t turns_in_backlog = 1;
};

/// A round-robin pointer that counts its laps, so that a user can tell when its turn has gone by.
class RoundRobinPointer {
public:
    int last() const { return static_cast<std::uint16_t>(position_); }
    void move_to(int user) { position_ += turn(user, last()) + 1; }

    /// Changes whenever the pointer reaches or passes `user`.
    std::uint16_t turns_of(int user) const { return (position_ - user) >> 16U; }
    bool operator==(RoundRobinPointer other) const { return position_ == other.position_; }

private:
    std::uint32_t position_ = 0xffff;
};

/// Counts the packets that are served out of turn while a round robin stands still.
class Standstill {
public:
    int lengthen(RoundRobinPointer pointer) {
        packets_ = pointer == at_ ? std::min(packets_ + 1, UINT8_MAX) : 1;
        at_ = pointer;
        return packets_;
    }

private:
    RoundRobinPointer at_;
    int packets_ = 0;
};

/// The packets that have lost too many turns at an output, in the order in which they came to
/// that. While one of them has room behind its output, the output serves no packet after it.
///
/// One without room holds up nothing, so a blocked lane never stops another.
template <class Head>
class StarvingHeads {
public:
    void add(int output, Head& head) { entries_.push_back({output, &head}); }

    void remove(const Head& head) {
        entries_.erase(std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& entry) { return entry.head == &head; }));
    }

    bool any_at(int output) const {
        return first_at(output, [](const Head&) { return true; }) != nullptr;
    }

    /// The one for which the output is reserved, or null.
    template <class HasRoom>
    Head* first_at(int output, HasRoom&& has_room) const {
        for (const Entry& entry : entries_) {
            if (entry.output == output && has_room(*entry.head)) return entry.head;
        }
        return nullptr;
    }

private:
    struct Entry {
        int output;
        Head* head;
    };

    std::vector<Entry> entries_;
};

}  // namespace lanner
