#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <queue>
#include <utility>
#include <vector>

#include "core/packet.h"

namespace lanner {

/// The copies that a switch keeps for retransmission, and the side band between its end ports and
/// its stashes. A packet and its answer carry the number of its ticket.
class Tickets {
public:
    static constexpr std::uint16_t most = std::numeric_limits<std::uint16_t>::max();

    struct Ticket {
        Packet copy;
        /// When the location message reaches the end port; `never` until the copy is stored.
        Time located_at;
        /// The packet's NACK, until the packet is sent again in its place.
        Packet* nack;
        int end_port;
        int stash_port;
        bool is_answered;
    };

    explicit Tickets(Time side_band_latency) : latency_(side_band_latency) {}

    Ticket& operator[](std::uint16_t number) { return tickets_[number]; }

    bool can_issue() const { return !free_.empty() || !ran_out(); }
    /// Whether all numbers have been in use at once.
    bool ran_out() const { return tickets_.size() == most; }

    std::uint16_t issue(Packet& packet, int end_port) {
        if (free_.empty()) {
            free_.push_back(static_cast<std::uint16_t>(tickets_.size()));
            tickets_.emplace_back();
        }
        packet.tag = free_.back();
        free_.pop_back();
        tickets_[packet.tag] = {packet, never, nullptr, end_port, 0, false};
        return packet.tag;
    }

    void retire(std::uint16_t number) { free_.push_back(number); }

    // These two return when a delete or retransmit message will reach the stash, or `never`.

    Time stored(std::uint16_t number, int port, Time time) {
        tickets_[number].stash_port = port;
        tickets_[number].located_at = time + latency_;
        return command(number, time);
    }

    Time answered(std::uint16_t number, Packet* nack, Time now) {
        tickets_[number].is_answered = true;
        tickets_[number].nack = nack;
        return command(number, now);
    }

    /// Calls `obey(number)` for each of those messages that is due.
    template <class Obey>
    void deliver(Time now, Obey&& obey) {
        while (!commands_.empty() && commands_.top().first <= now) {
            const std::uint16_t number = commands_.top().second;
            commands_.pop();
            tickets_[number].is_answered = false;
            obey(number);
        }
    }

    const std::vector<Ticket>& all() const { return tickets_; }

private:
    using Command = std::pair<Time, std::uint16_t>;

    /// A copy is deleted or resent once the end port has both its ACK or NACK and its location.
    Time command(std::uint16_t number, Time now) {
        const Ticket& ticket = tickets_[number];
        if (!ticket.is_answered || ticket.located_at == never) return never;
        const Time due = std::max(now, ticket.located_at) + latency_;
        commands_.emplace(due, number);
        return due;
    }

    Time latency_;
    std::vector<Ticket> tickets_;
    std::vector<std::uint16_t> free_;
    std::priority_queue<Command, std::vector<Command>, std::greater<>> commands_;
};

}  // namespace lanner
