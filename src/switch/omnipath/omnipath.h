#pragma once

#include <algorithm>

#include "switch/omnipath/centre_buffer.h"
#include "switch/omnipath/service_channels.h"
#include "switch/switch.h"

namespace lanner {

class OmniPath final : public SwitchConfig {
public:
    OmniPath(const Params& params, const TrafficClasses& classes)
        : OmniPath(params, ServiceChannels(params, classes)) {}

    std::unique_ptr<Node> build(SwitchContext context) const override;
    LaneMap nic_lanes() const override { return injection_lanes_; }
    const char* lanes_key() const override { return "sl2sc, sc2sl or sc2vl"; }

    std::string why_outputs_stay_empty() const override {
        return centre_speedup > 1 ? std::string() : SwitchConfig::why_outputs_stay_empty();
    }

    std::string why_shares_are_missed(const ArbiterConfig& /*arbiter*/, int ports) const override {
        const char* const key = speedup <= 1                ? "speedup"
                                : ports <= mport_size       ? nullptr
                                : centre_speedup <= 1       ? "centre_speedup"
                                : links * link_speedup <= 1 ? "centre_link_speedup"
                                                            : nullptr;
        if (key == nullptr && ports > mport_size && links * link_speedup < mport_size) {
            return "an MPort's links to the centre carry less than its four ports, and take no "
                   "note of classes; raise switch.centre_links or centre_link_speedup";
        }
        if (key == nullptr) return {};
        return concat(
            "on some paths packets reach an output no faster than it sends; raise switch.", key,
            " above 1");
    }

    std::optional<QueueSize> smallest_inner_queue(const TrafficClasses& classes,
                                                  int channels) const override {
        QueueSize smallest{max_packet_flits, "centre_buffer"};
        for (const Share& share : centre_plan(classes, channels).shares) {
            if (share.limit > 0) smallest.flits = std::min(smallest.flits, share.reserved);
        }
        return smallest;
    }

    /// One MPort's part of the centre: port by port, then lane by lane.
    BufferPlan centre_plan(const TrafficClasses& classes, int channels) const {
        const auto of_port = lanes.needs(lanes.lanes_out_of(0, 1, 0), classes, channels);
        std::vector<QueueNeed> needs;
        for (int port = 0; port < mport_size; ++port)
            needs.insert(needs.end(), of_port.begin(), of_port.end());
        return centre_buffer_.plan(needs, channels, flit_bytes);
    }

    int links;
    double link_speedup;
    double centre_speedup;
    Time centre_latency;

private:
    OmniPath(const Params& params, const ServiceChannels& tables)
        : SwitchConfig(params, LaneMap(tables.after_routing)),
          links(static_cast<int>(params.integer("centre_links"))),
          link_speedup(params.number("centre_link_speedup")),
          centre_speedup(params.number("centre_speedup")),
          centre_latency(params.integer("centre_latency")),
          centre_buffer_{params.key("centre_buffer"), params.key(""),
                         params.integer("centre_buffer"), input_buffer.dynamic},
          injection_lanes_(tables.at_injection) {
        centre_buffer_.reserve = input_buffer.reserve;
    }

    BufferPolicy centre_buffer_;
    LaneMap injection_lanes_;
};

}  // namespace lanner
