#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/params.h"
#include "port/link.h"

namespace lanner {

/// The shortest Ethernet frame.
inline constexpr int pause_frame_bytes = 64;

/// When one input queue pauses its sender and when it lets it go on, in flits.
struct PauseLevels {
    int capacity = 0;
    int pause = 0;
    int resume = 0;
};

/// How a user set the levels of priority flow control. Sizes are in bytes.
class PausePolicy {
public:
    static Parameters parameters();

    explicit PausePolicy(const Params& params);

    /// For a queue of `capacity` flits, which `capacity_key` sets, at the end of `inbound`.
    /// Refuses levels that could lose a packet.
    PauseLevels levels(int capacity, const std::string& capacity_key, const Link& inbound,
                       int largest_packet, int flit_bytes) const;

private:
    std::string prefix_;
    std::optional<std::int64_t> headroom_;
    std::optional<std::int64_t> pause_;
    std::optional<std::int64_t> resume_;
};

}  // namespace lanner
