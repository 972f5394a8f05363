#pragma once

#include <algorithm>
#include <vector>

#include "port/port_context.h"
#include "port/port_plan.h"

namespace lanner {

/// How many flits are bound for each output of a switch, as adaptive routing sees it: those that
/// have been routed to it, until their credit comes back or, without credits, until they leave.
class PortLoad {
public:
    /// With `discount`, the credits that a busy link has under way anyhow are not counted.
    PortLoad(const std::vector<PortPlan>& ports, int lanes, int flit_bytes, bool discount) {
        for (const PortPlan& plan : ports) {
            const Link& link = plan.link;
            const double flits = discount ? round_trip_flits(link, flit_bytes) : 0;
            ports_.push_back({{},
                              static_cast<int>(std::min(1e9, flits)),
                              link.channels,
                              static_cast<int>(queues_.size()),
                              !link.uses_pfc});
            queues_.resize(queues_.size() + static_cast<std::size_t>(lanes) * link.channels);
        }
    }

    void routed(int port, int queue, int flits) { change(port, queue, {flits, 0}); }
    void sent(int port, int queue, int flits) { change(port, queue, {-flits, flits}); }
    void credited(int port, int queue, int flits) { change(port, queue, {0, -flits}); }

    int of_port(int port) const { return score(ports_[port].all, port); }

    int of_lane(int port, int lane) const {
        Flits sum;
        for (int channel = 0; channel < ports_[port].channels; ++channel)
            sum += queue(port, lane, channel);
        return score(sum, port);
    }

    int of_channel(int port, int lane, int channel) const {
        return score(queue(port, lane, channel), port);
    }

private:
    friend struct PortPrefetch;

    struct Flits {
        void operator+=(const Flits& more) {
            waiting += more.waiting;
            unreturned += more.unreturned;
        }

        int waiting = 0;
        int unreturned = 0;
    };

    struct Port {
        Flits all;
        int round_trip_flits;
        int channels;
        int first_queue;
        bool has_credits;
    };

    const Flits& queue(int port, int lane, int channel) const {
        return queues_[ports_[port].first_queue + lane * ports_[port].channels + channel];
    }

    void change(int port, int queue, Flits by) {
        if (!ports_[port].has_credits) by.unreturned = 0;
        ports_[port].all += by;
        queues_[ports_[port].first_queue + queue] += by;
    }

    int score(const Flits& flits, int port) const {
        return flits.waiting + std::max(0, flits.unreturned - ports_[port].round_trip_flits);
    }

    std::vector<Port> ports_;
    std::vector<Flits> queues_;
};

}  // namespace lanner
