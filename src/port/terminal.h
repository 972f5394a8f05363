#pragma once

#include <cstdint>

namespace lanner {

/// One queue at one side of a crossbar.
struct Terminal {
    static Terminal of(int port, int queue) {
        return {static_cast<std::uint16_t>(port), static_cast<std::uint16_t>(queue)};
    }

    std::uint16_t port;
    std::uint16_t queue;
};

/// Round robin: of several candidates, the one with the smallest turn is next after `last`.
inline std::uint32_t turn(int candidate, int last) {
    return static_cast<std::uint16_t>(candidate - last - 1);
}

}  // namespace lanner
