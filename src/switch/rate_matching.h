#pragma once

#include <algorithm>
#include <vector>

#include "core/packet.h"
#include "port/terminal.h"

namespace lanner {

/// The packets that come in more slowly than their output would send them.
///
/// Each has room in its output's buffer, but joins the queue only once its head could leave without
/// outrunning its tail. Until then others may pass it, and it is no sign of congestion.
class RateMatching {
public:
    struct Entry {
        Time ready_at;
        Terminal to;
        Packet* packet;
    };

    bool has_ready(Time now) const { return next_ready_at_ <= now; }

    void add(const Entry& entry) {
        const auto is_later = [](const Entry& one, const Entry& other) {
            return one.ready_at > other.ready_at;
        };
        entries_.insert(std::lower_bound(entries_.begin(), entries_.end(), entry, is_later), entry);
        next_ready_at_ = entries_.back().ready_at;
    }

    /// The first to be ready, and among equals the first that was added.
    Entry take() {
        const Entry entry = entries_.back();
        entries_.pop_back();
        next_ready_at_ = entries_.empty() ? never : entries_.back().ready_at;
        return entry;
    }

    int flits_for(Terminal to) const {
        int flits = 0;
        for (const Entry& each : entries_)
            flits += each.to.port == to.port && each.to.queue == to.queue ? each.packet->flits : 0;
        return flits;
    }

    const std::vector<Entry>& entries() const { return entries_; }

private:
    Time next_ready_at_ = never;
    /// The latest first.
    std::vector<Entry> entries_;
};

}  // namespace lanner
