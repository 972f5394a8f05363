#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/packet.h"

namespace lanner {

/// Finds the packet that completes a message, in whatever order its packets arrive.
class Reassembly {
public:
    /// If it does, the message's envelope is now on this packet.
    bool completes_message(Packet& packet) {
        if (packet.message_packets == 1) return true;
        const std::uint64_t key = std::uint64_t{packet.source} << 32U | packet.message;
        const auto found = partials_.find(key);
        if (found == partials_.end()) {
            begin(key, {packet.message_packets - 1, packet.envelope()});
            return false;
        }
        Partial& partial = found->second;
        if (packet.envelope() != nullptr) partial.envelope = packet.envelope();
        if (--partial.missing > 0) return false;
        packet.cargo = partial.envelope;
        spare_.push_back(partials_.extract(found));
        return true;
    }

private:
    struct Partial {
        std::uint32_t missing;
        Envelope* envelope;
    };

    using Partials = std::unordered_map<std::uint64_t, Partial>;

    void begin(std::uint64_t key, Partial partial) {
        if (spare_.empty()) {
            partials_.emplace(key, partial);
            return;
        }
        spare_.back().key() = key;
        spare_.back().mapped() = partial;
        partials_.insert(std::move(spare_.back()));
        spare_.pop_back();
    }

    Partials partials_;
    /// Entries kept for reuse, so that messages cost no allocation.
    std::vector<Partials::node_type> spare_;
};

}  // namespace lanner
