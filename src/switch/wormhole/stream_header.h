#pragma once

#include <cstdint>

#include "core/packet.h"

namespace lanner {

/// The body of the `MessageHeader` of a video stream's messages, which wormhole routers read too.
struct StreamHeader {
    static constexpr char protocol = 'V';

    /// A circuit is set up by a probe, which its target accepts or a router rejects.
    enum class Kind : std::uint8_t { video, probe, acceptance, rejection };

    /// Null unless the packet belongs to a stream.
    static StreamHeader* of(const Packet& packet) {
        MessageHeader* const header = packet.header();
        return header != nullptr && header->holds<StreamHeader>() ? &header->body<StreamHeader>()
                                                                  : nullptr;
    }

    std::int64_t messages_in_frame = 0;
    std::uint32_t frame = 0;
    std::uint32_t stream = 0;
    /// The receiver's position among the job's hosts.
    std::uint32_t target = 0;
    /// These choose the virtual channels on the links of the sender and of the receiver.
    std::uint32_t source_vc = 0;
    std::uint32_t target_vc = 0;
    Kind kind = Kind::video;
    /// Whether a probe of the stream has found no free VC between two routers.
    bool was_blocked = false;
};

}  // namespace lanner
