// ECN with transmission windows. Blumrich, Jiang and Dennison, "Exploiting Idle Resources in a
// High-Radix Switch for Supplemental Storage", section IV-B.
#pragma once

#include <algorithm>
#include <vector>

#include "congestion/input_occupancy.h"

namespace lanner {

struct WindowRules {
    static Parameters parameters() {
        return {
            {"window", Unit::integer, "4096", "1..1000000000",
             "The full size of ECN's window for each class and destination, in flits.", false,
             "window_flits"},
            {"decrease", Unit::number, "0.8", "0..1",
             "The share of an ECN window that is left after an ACK that echoes a mark."},
            {"recovery", Unit::time, "30ns", "1ps..1ms",
             "The time in which an ECN window regains one flit."},
        };
    }

    explicit WindowRules(const Params& params)
        : window(static_cast<int>(params.integer("window"))),
          decrease(params.number("decrease")),
          recovery(params.integer("recovery")) {}

    int window;
    double decrease;
    Time recovery;
};

std::unique_ptr<CongestionConfig> make_ecn(const OccupancyRule& marking,
                                           const WindowRules& windows);

/// A NIC's transmission windows. Only those that are in use or not yet full take memory.
class Windows {
public:
    explicit Windows(const WindowRules& rules) : rules_(rules) {}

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

    const WindowRules& rules_;
    std::vector<Window> windows_;
};

}  // namespace lanner
