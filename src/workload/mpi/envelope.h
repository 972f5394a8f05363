#pragma once

#include <cstdint>

namespace lanner {

/// The body of the `MessageHeader` of an MPI message.
struct Envelope {
    static constexpr char protocol = 'M';

    /// A rendezvous is a request to send, the receiver's clear to send, and then the data.
    enum class Kind : std::uint8_t { eager, request_to_send, clear_to_send, data, acceptance };

    /// As `receive_slot`, the receiver answers with an acceptance, which ends the send. As
    /// `send_slot`, the sender has no request, like the target of a one-sided get.
    static constexpr std::uint32_t no_slot = 0xffffffff;

    std::int64_t bytes = 0;
    std::int64_t tag = 0;
    /// Ranks in the job.
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint32_t context = 0;
    /// Counts the point-to-point messages of one pair and context, so that none overtakes.
    std::uint32_t sequence = 0;
    /// The requests that it completes, each in its own rank's table.
    std::uint32_t send_slot = 0;
    std::uint32_t receive_slot = 0;
    Kind kind = Kind::eager;
    bool collective = false;

    bool has_payload() const { return kind == Kind::eager || kind == Kind::data; }
};

}  // namespace lanner
