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
    bool completes_message(const Packet& packet) {
        if (packet.message_packets == 1) return true;
        const std::uint64_t key = std::uint64_t{packet.source} << 32U | packet.message;
        const auto partial = missing_.find(key);
        if (partial == missing_.end()) {
            begin(key, packet.message_packets - 1);
            return false;
        }
        if (--partial->second > 0) return false;
        spare_.push_back(missing_.extract(partial));
        return true;
    }

private:
    using Missing = std::unordered_map<std::uint64_t, std::uint32_t>;

    void begin(std::uint64_t key, std::uint32_t missing) {
        if (spare_.empty()) {
            missing_.emplace(key, missing);
            return;
        }
        spare_.back().key() = key;
        spare_.back().mapped() = missing;
        missing_.insert(std::move(spare_.back()));
        spare_.pop_back();
    }

    Missing missing_;
    /// Entries kept for reuse, so that messages cost no allocation.
    std::vector<Missing::node_type> spare_;
};

}  // namespace lanner
