#pragma once

#include <algorithm>
#include <vector>

#include "port/output_port.h"

namespace lanner {

/// How many flits are bound for each output of a switch, as adaptive routing sees it: those that
/// have been routed to it, until their credit comes back.
class PortLoad {
public:
    /// With `discount`, the credits that a busy link has under way anyhow are not counted.
    PortLoad(const std::vector<PortPlan>& ports, int lanes, int flit_bytes, bool discount)
        : lanes_(lanes), ports_(ports.size()), of_lane_(ports.size() * lanes) {
        for (std::size_t port = 0; port < ports.size(); ++port) {
            const Link& link = ports[port].link;
            ports_[port].channels = link.channels;
            if (!discount || !link.connected()) continue;
            const auto round_trip = static_cast<double>(2 * link.latency + link.pipeline);
            ports_[port].round_trip_flits =
                static_cast<int>(std::min(1e9, round_trip * link.bandwidth / 8 / flit_bytes / second));
        }
    }

    void routed(int port, int lane, int flits) { change(port, lane, flits, 0); }
    void sent(int port, int lane, int flits) { change(port, lane, -flits, flits); }
    void credited(int port, int queue, int flits) {
        change(port, lanes_ == 1 ? 0 : queue / ports_[port].channels, 0, -flits);
    }

    int of_port(int port) const { return score(ports_[port].all, port); }
    int of_lane(int port, int lane) const { return score(of_lane_[port * lanes_ + lane], port); }

private:
    struct Flits {
        int waiting = 0;
        int unreturned = 0;
    };

    struct Port {
        Flits all;
        int round_trip_flits = 0;
        int channels = 1;
    };

    void change(int port, int lane, int waiting, int unreturned) {
        for (Flits* const flits : {&ports_[port].all, &of_lane_[port * lanes_ + lane]}) {
            flits->waiting += waiting;
            flits->unreturned += unreturned;
        }
    }

    int score(const Flits& flits, int port) const {
        return flits.waiting + std::max(0, flits.unreturned - ports_[port].round_trip_flits);
    }

    int lanes_;
    std::vector<Port> ports_;
    std::vector<Flits> of_lane_;
};

}  // namespace lanner
