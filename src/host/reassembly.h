#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/packet.h"

namespace lanner {

/// Finds the packet that completes a message, in whatever order its packets arrive.
class Reassembly {
public:
    /// A message is lost once all its packets have come, if any was corrupt.
    enum class State : std::uint8_t { partial, whole, lost };

    /// If the packet is the last, it now has the message's header and its first injection.
    State add(Packet& packet) {
        if (packet.data.packets == 1) return packet.is_corrupt ? State::lost : State::whole;
        const std::uint64_t key = packet.message_key();
        if (2 * count_ >= partials_.size()) grow();
        Partial& partial = place_of(key);
        if (partial.missing == 0) {
            partial = {key,
                       packet.data.packets - 1,
                       packet.account,
                       packet.is_corrupt,
                       packet.is_last,
                       packet.created,
                       packet.injected(),
                       packet.header()};
            ++count_;
            return State::partial;
        }
        partial.is_damaged = partial.is_damaged || packet.is_corrupt;
        partial.has_last = partial.has_last || packet.is_last;
        if (packet.header() != nullptr) partial.header = packet.header();
        partial.injected = std::min(partial.injected, packet.injected());
        if (--partial.missing > 0) return State::partial;
        packet.attach(partial.header);
        packet.inject_at(partial.injected);
        const State state = partial.is_damaged ? State::lost : State::whole;
        close_gap(static_cast<std::size_t>(&partial - partials_.data()));
        --count_;
        return state;
    }

    /// Calls `visit(account, created)` for each message whose last packet has overtaken another.
    template <class Visit>
    void for_each_out_of_order(Visit&& visit) const {
        for (const Partial& partial : partials_) {
            if (partial.missing > 0 && partial.has_last) visit(partial.account, partial.created);
        }
    }

private:
    struct Partial {
        /// The message's source and number.
        std::uint64_t key;
        /// Zero in a free place.
        std::uint32_t missing;
        std::uint16_t account;
        bool is_damaged;
        bool has_last;
        Time created;
        Time injected;
        MessageHeader* header;
    };

    std::size_t wrapped(std::size_t place) const { return place & (partials_.size() - 1); }
    std::size_t after(std::size_t place) const { return wrapped(place + 1); }

    /// The message's entry, or else the free place for it.
    Partial& place_of(std::uint64_t key) {
        std::size_t place = wrapped(scramble(key));
        while (partials_[place].missing > 0 && partials_[place].key != key) place = after(place);
        return partials_[place];
    }

    /// A search ends at the first free place, so the entries behind a gap are placed again.
    void close_gap(std::size_t gap) {
        for (std::size_t place = after(gap); partials_[place].missing > 0; place = after(place)) {
            const Partial moved = std::exchange(partials_[place], {});
            place_of(moved.key) = moved;
        }
    }

    [[gnu::noinline]] void grow() {
        const std::size_t size = std::max<std::size_t>(4, 2 * partials_.size());
        for (const Partial& partial : std::exchange(partials_, std::vector<Partial>(size))) {
            if (partial.missing > 0) place_of(partial.key) = partial;
        }
    }

    /// A hash table with linear probing: one miss of the cache, where a standard map has three.
    /// Its size is a power of two.
    std::vector<Partial> partials_;
    std::size_t count_ = 0;
};

}  // namespace lanner
