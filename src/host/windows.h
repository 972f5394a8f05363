#pragma once

#include <algorithm>
#include <vector>

#include "core/packet.h"
#include "core/params.h"

namespace lanner {

/// Blumrich, Jiang and Dennison, "Exploiting Idle Resources in a High-Radix Switch for
/// Supplemental Storage", section IV-B.
struct EcnRules {
    static Parameters parameters() {
        return {
            {"ecn.react", Unit::flag, "false", "",
             "Keep a window for each class and destination, which marks from congested switches "
             "shrink."},
            {"ecn.window", Unit::integer, "4096", "1..1000000000", "Its full size, in flits."},
            {"ecn.decrease", Unit::number, "0.8", "0..1", "What a mark leaves of it."},
            {"ecn.recovery", Unit::time, "30ns", "1ps..1ms",
             "The time in which it regains a flit."},
        };
    }

    explicit EcnRules(const Params& params)
        : is_on(params.flag("ecn.react")),
          window(static_cast<int>(params.integer("ecn.window"))),
          decrease(params.number("ecn.decrease")),
          recovery(params.integer("ecn.recovery")) {}

    bool is_on;
    int window;
    double decrease;
    Time recovery;
};

/// A NIC's transmission windows. Only those that are in use or not yet full take memory.
class Windows {
public:
    explicit Windows(const EcnRules& rules) : rules_(rules) {}

    /// When so many flits fit, unless an acknowledgement comes first. One packet always does.
    Time opens_at(HostId destination, int flits) const {
        for (const Window& window : windows_) {
            if (window.destination != destination || window.unacknowledged == 0) continue;
            const int wanted = window.unacknowledged + flits;
            if (wanted > rules_.window) return never;
            return window.since + (wanted - window.size) * rules_.recovery;
        }
        return 0;
    }

    void send(HostId destination, int flits, Time now) {
        Window* spare = nullptr;
        for (Window& window : windows_) {
            if (window.destination == destination) {
                window.unacknowledged += flits;
                return;
            }
            if (window.unacknowledged == 0 && size_at(window, now) == rules_.window)
                spare = &window;
        }
        (spare != nullptr ? *spare : windows_.emplace_back()) = {destination, flits, rules_.window,
                                                                 0};
    }

    void acknowledge(HostId destination, int flits, bool is_marked, Time now) {
        Window& window = *std::find_if(windows_.begin(), windows_.end(), [&](const Window& each) {
            return each.destination == destination;
        });
        window.unacknowledged -= flits;
        if (!is_marked) return;
        window.size = static_cast<int>(size_at(window, now) * rules_.decrease);
        // The timer runs on, whatever the marks.
        window.since = now - now % rules_.recovery;
    }

private:
    struct Window {
        HostId destination;
        int unacknowledged;
        /// As it was at `since`.
        int size;
        Time since;
    };

    int size_at(const Window& window, Time now) const {
        if (window.size == rules_.window) return window.size;
        return static_cast<int>(
            std::min<Time>(rules_.window, window.size + (now - window.since) / rules_.recovery));
    }

    const EcnRules& rules_;
    std::vector<Window> windows_;
};

}  // namespace lanner
