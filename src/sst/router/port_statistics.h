#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "kernel/node.h"
#include "sst/link_statistics.h"
#include "sst/router/merlin_routing.h"
#include "sst/timebase.h"

namespace lanner {

// clang-format off
#define LANNER_PORT_STATISTICS                                                                   \
    {"send_bit_count", "Each packet that leaves, by port", "bits", 1},                           \
    {"send_packet_count", "One for each packet that leaves, by port", "packets", 1},             \
    {"output_port_stalls", "Each time for which a port has packets and no credit", "ticks", 1},  \
    {"idle_time", "Each time for which a port has nothing to send", "ticks", 1},                 \
    {"xbar_stalls", "Crossbar cycles in which a free input waits; none for worms", "cycles", 1}, \
    {"width_adj_count", "Always empty, as links keep their width", "changes", 1}
// clang-format on

/// hr_router's statistics, worked out from when packets pass a switch's stages.
class PortStatistics {
public:
    /// `make(name, sub_id)` registers one.
    template <class Make>
    PortStatistics(int ports, const Timebase& timebase, FlitRate crossbar, const Make& make)
        : timebase_(timebase), crossbar_(crossbar) {
        for (int index = 0; index < ports; ++index) {
            const auto of_port = [&](const char* name) {
                return make(name, concat("port", index));
            };
            ports_.push_back(
                {LinkStatistics(of_port), of_port("send_packet_count"), of_port("xbar_stalls")});
            of_port("width_adj_count");
        }
    }

    bool any_enabled() const {
        const Port& first = ports_.front();
        return first.link.any_enabled() || is_enabled(first.packets) ||
               is_enabled(first.crossbar_stalls);
    }

    /// The switch as the kernel must run it, for the calls below to know the time.
    std::unique_ptr<Node> timed(std::unique_ptr<Node> node) {
        return std::make_unique<TimedNode>(std::move(node), now_);
    }

    /// The packet has reached the head of its input queue.
    void routed(const Packet& packet, int input) {
        if (is_enabled(ports_[input].crossbar_stalls)) heads_[&packet] = {input, now_};
    }

    /// The packet enters an output buffer. Its own tail keeps it there until `earliest`.
    void crossed(const Packet& packet, int output, Time earliest) {
        ports_[output].link.queued(timebase_.ticks(std::max(now_, earliest)));
        const auto head = heads_.extract(&packet);
        if (head.empty()) return;
        Port& input = ports_[head.mapped().input];
        const Time cycle = crossbar_.time(1);
        const Time waited = now_ - std::max(head.mapped().since, input.crossbar_free_at);
        input.crossbar_free_at = now_ + crossbar_.time(packet.flits);
        const Time cycles = (waited + cycle / 2) / cycle;
        if (cycles > 0) input.crossbar_stalls->addDataNTimes(cycles, 1);
    }

    void sent(const Packet& packet, int output, Time length) {
        ports_[output].packets->addData(1);
        ports_[output].link.sent(*wrapper_of(packet).getEncapsulatedEvent(), timebase_.ticks(now_),
                                 timebase_.ticks(length));
    }

    /// True and false by turns, for a packet that is announced twice in the same way.
    bool is_first_sight_of(const Packet& packet) {
        return seen_once_.erase(&packet) == 0 && seen_once_.insert(&packet).second;
    }

    void finish(int output, SST::SimTime_t end) { ports_[output].link.finish(end); }

private:
    class TimedNode final : public Node {
    public:
        TimedNode(std::unique_ptr<Node> node, Time& now) : node_(std::move(node)), now_(now) {}

        void step(Time now, Inbox inbox) override { node_->step(now_ = now, inbox); }
        void finish(Time end, FinalStateVisitor& visitor) override { node_->finish(end, visitor); }

    private:
        std::unique_ptr<Node> node_;
        Time& now_;
    };

    struct Port {
        LinkStatistics link;
        Statistic* packets;
        Statistic* crossbar_stalls;
        Time crossbar_free_at = 0;
    };

    struct Head {
        int input;
        Time since;
    };

    Timebase timebase_;
    FlitRate crossbar_;
    std::vector<Port> ports_;
    std::unordered_map<const Packet*, Head> heads_;
    std::unordered_set<const Packet*> seen_once_;
    Time now_ = 0;
};

}  // namespace lanner
