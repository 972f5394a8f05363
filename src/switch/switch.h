#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "congestion/input_occupancy.h"
#include "core/model.h"
#include "port/lane_map.h"
#include "port/output_port.h"
#include "port/starvation.h"
#include "routing/routing.h"

namespace lanner {

/// Is told how the output buffers fill, for routing that adapts to them.
class OccupancyObserver {
public:
    virtual ~OccupancyObserver() = default;
    /// `flits` is positive when the packet enters the buffer and negative when it starts to leave.
    virtual void changed(int port, const Packet& packet, int flits) = 0;
    /// A host that got a worm with its head would have got the tail later than its link implies.
    virtual void tail_was_late() = 0;
};

enum class Switching : std::uint8_t { packets, worms, circuits };

/// One switch's place in a network.
struct SwitchContext {
    /// It must outlive the switch.
    const PortContext& shared;
    NodeId node;
    const TrafficClasses* classes;
    std::vector<PortPlan> ports;
    std::unique_ptr<Router> router;
    OccupancyObserver* observer = nullptr;
    /// The rate that the switch is built for, if its links may all be slower.
    double nominal_bandwidth = 0;
    std::uint64_t seed = 0;
    /// Unlike that in `shared`, set even if there is only one class.
    const ArbiterConfig* arbiter_config = nullptr;
    /// They must outlive the switch.
    std::vector<const CongestionConfig*> congestion{};

    int most_channels() const {
        int most = 1;
        for (const PortPlan& port : ports) most = std::max(most, port.link.channels);
        return most;
    }
};

/// A configured architecture. It must outlive its switches.
class SwitchConfig {
public:
    static constexpr const char* section = "switch";
    static constexpr const char* default_kind = "infiniband";

    /// The parameters that this class reads, for an architecture to add its own to.
    /// `defaults` replace those of the common ones; its values are literals.
    static Parameters parameters_and(const Parameters& own,
                                     const std::map<std::string, const char*>& defaults = {});

    /// Of the common parameters, a design that moves flits has only the flit, the latencies and
    /// the input buffer.
    SwitchConfig(const Params& params, LaneMap lane_map, Switching how = Switching::packets);
    virtual ~SwitchConfig() = default;

    virtual std::unique_ptr<Node> build(SwitchContext context) const = 0;

    /// Why packets would never queue at the outputs, where the arbiter sits; empty if they can.
    virtual std::string why_outputs_stay_empty() const;

    /// Why the classes at an output may not get the arbiter's shares; empty if they do.
    virtual std::string why_shares_are_missed(const ArbiterConfig& /*arbiter*/,
                                              int /*ports*/) const {
        return {};
    }

    /// The most that any link between switches has of each.
    struct LinkDemands {
        double round_trip_flits = 0;
        int channels = 1;
    };

    /// Warns of what such links make other than the settings say.
    virtual std::vector<std::string> check(const LinkDemands& /*links*/) const { return {}; }

    /// The flits that a queue can count on, and the parameter that sets them.
    struct QueueSize {
        int flits;
        const char* key;
    };

    /// Of the queues between the input and output buffers, if links have at most so many channels.
    /// Refuses classes whose packets would not fit.
    virtual std::optional<QueueSize> smallest_inner_queue(const TrafficClasses& /*classes*/,
                                                          int /*channels*/) const {
        return std::nullopt;
    }

    virtual LaneMap nic_lanes() const { return lanes.without_exceptions(); }

    /// The parameter that maps classes to lanes.
    virtual const char* lanes_key() const { return "classes"; }

    virtual BufferPolicy input_buffer_on(LinkKind kind) const { return on(kind, input_buffer); }
    virtual BufferPolicy output_buffer_on(LinkKind kind) const { return on(kind, output_buffer); }

    /// Refuses classes that leave no lane for congestion notifications.
    virtual void require_notification_lane(const TrafficClasses& /*classes*/) const {}

    /// Whether the first switch resends a packet that arrives corrupt.
    virtual bool retransmits() const { return false; }

    /// The circuits that a class can have on one link; zero where none is needed.
    virtual int circuits(int /*level*/) const { return 0; }
    /// The VCs among which a class's streams are spread on a host's link.
    virtual int host_vcs(int /*level*/) const { return 1; }
    bool moves_flits() const { return switching != Switching::packets; }

    Switching switching;
    int flit_bytes;
    /// The three parts of the latency: before allocation, in the crossbar, after the arbiter.
    Time input_latency;
    Time crossbar_latency = 0;
    Time output_latency;
    double speedup = 1;
    Patience patience;
    /// For the stash, and for ECN if `nic.ecn.react` turns it on.
    OccupancyRule congested_input;
    bool credit_at_head = false;
    /// Whether an output buffer keeps each packet for a round trip of its cable.
    bool retains_output = false;
    /// Whether a packet without rivals may skip the queues of idle tiles and outputs. No result
    /// depends on it.
    bool skips_idle_queues = true;
    /// Whether a packet for another switch crosses to its output only when there is credit for it.
    bool crosses_on_credit = false;
    BufferPolicy input_buffer;
    BufferPolicy output_buffer;
    LaneMap lanes;
    /// Unset where links have credits.
    std::optional<PfcPolicy> pfc;

protected:
    BufferPolicy on(LinkKind kind, BufferPolicy buffer) const {
        buffer.pool_share = pool_shares_[static_cast<std::size_t>(kind)];
        return buffer;
    }

private:
    /// By kind of link.
    std::array<double, 3> pool_shares_{1, 1, 1};
};

using SwitchModel = Model<SwitchConfig, TrafficClasses>;

}  // namespace lanner
