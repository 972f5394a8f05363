// The interface of a congestion control scheme. As in IEEE 802.1Qau and DCQCN, it has up to three
// parts: congestion points in switches, notification points at receivers, and reaction points at
// senders. All of them see data packets of the scheme's classes only.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "core/model.h"
#include "core/packet.h"
#include "core/recorder.h"
#include "core/traffic_class.h"

namespace lanner {

LANNER_COUNTER(marks, "Data packets that a congested switch marked, for ECN or FECN")
LANNER_COUNTER(notices,
               "Congestion notifications (CNM, BECN or CNP), by the congested flow's class")
LANNER_COUNTER(dropped_notices, "Congestion notifications that were dropped at a full queue")
LANNER_COUNTER(rate_cuts, "Congestion notifications that made a NIC lower a rate")
LANNER_COUNTER(
    throttled_bytes,
    "Bytes of flows that congestion control slowed, each packet's spread over its time and gap")
LANNER_COUNTER(throttled_ps,
               "Picoseconds that the packets of slowed flows took, each with the gap after it")

/// One port of a switch. Sizes are in flits, and zero on a port without a cable.
struct PortInfo {
    bool leads_to_host;
    /// False for an SST endpoint, whose NIC has no reaction point.
    bool host_can_react;
    /// In bits per second.
    double bandwidth;
    int input_buffer;
    /// The most that one queue may hold of the input buffer, and of the output buffer.
    int input_queue;
    int output_queue;
};

/// What a congestion point can ask of its switch.
class SwitchView {
public:
    virtual ~SwitchView() = default;

    /// Sets the packet's congestion mark, and counts it unless it was marked before.
    virtual void mark(Packet& packet, int port, Time now) = 0;
    virtual void count(const Counter& counter, int port, int level, Time now) = 0;

    /// The flits that wait in the packet's queue at this output. They include the packet itself in
    /// `enter_output`, and no longer do in `leave_output`.
    virtual int flits_queued_with(const Packet& packet, int port) const = 0;
    /// The most flits that this queue could hold now. In a shared buffer, others' packets lower it.
    virtual int room_of_queue(const Packet& packet, int port) const = 0;
    /// Whether flow control would let a packet like this one leave by that output now.
    virtual bool is_cleared(const Packet& packet, int port) const = 0;
    /// The packet that is next in line in the fullest of these classes; null if they have none.
    /// Where classes share a lane, its queue counts as that of its head's class.
    virtual const Packet* next_at_output(int port, Mask classes) const = 0;
    virtual void for_each_at_input(int port,
                                   const std::function<void(const Packet&)>& visit) const = 0;
    /// The port to a host of this switch; -1 for any other host.
    virtual int port_of(HostId host) const = 0;

    /// For `leave_output`: whether others wait behind the packet, and no more would have fitted.
    bool leaves_full_queue(const Packet& packet, int port) const {
        const int behind = flits_queued_with(packet, port);
        return behind > 0 && behind + 2 * packet.flits > room_of_queue(packet, port);
    }

    /// Has `after_allocation` called at the end of the current instant. It may not ask again
    /// itself.
    virtual void call_after_allocation() = 0;
    /// Sends a notification to the source of `about`, which is queued at `port`. Call it from
    /// `after_allocation` only, so that it takes no room that the allocator has counted on.
    virtual void notify_source(const Packet& about, int port, int feedback, Time now) = 0;

    /// Tells the switch's routing that the way through `port` is congested.
    virtual void warn_routing(int port, int feedback, Time now) = 0;
    /// Tells it of a notification about a packet that is bound for `output`, or -1 if unknown.
    virtual void warn_routing_about(const Packet& packet, int output, int feedback, Time now) = 0;
};

/// The switch in which a congestion point is made.
struct SwitchInfo {
    /// It outlives the congestion point.
    SwitchView& view;
    NodeId node;
    /// The run's seed, for `Random(seed, node, Purpose::sampling)`.
    std::uint64_t seed;
    int flit_bytes;
    std::vector<PortInfo> ports;
};

/// A scheme's part in one switch. It is told of the buffers that its `CongestionConfig` watches.
class CongestionPoint {
public:
    virtual ~CongestionPoint() = default;
    virtual void enter_input(int /*port*/, Packet& /*packet*/, Time /*now*/) {}
    virtual void leave_input(int /*port*/, Packet& /*packet*/, Time /*now*/) {}
    /// The packet is already in its queue. From a slower link it joins that only when it could
    /// leave.
    virtual void enter_output(int /*port*/, Packet& /*packet*/, Time /*now*/) {}
    /// The packet has left its queue, and starts on the link.
    virtual void leave_output(int /*port*/, Packet& /*packet*/, Time /*now*/) {}
    virtual void after_allocation(Time /*now*/) {}
    /// Sees each notification that arrives. Returns true to end its way here.
    virtual bool absorbs(int /*port*/, const Packet& /*notification*/, Time /*now*/) {
        return false;
    }
};

/// A scheme's part in one receiving NIC.
class NotificationPoint {
public:
    virtual ~NotificationPoint() = default;
    /// Whether the NIC answers this marked packet with a notification to its source.
    virtual bool notifies(const Packet& marked, Time now) = 0;
};

/// The sending NIC, and the class in it, for which a reaction point is made.
struct NicInfo {
    void count(const Counter& counter, Time now, std::uint64_t amount = 1) const {
        recorder.add(counter, amount, node, 0, level, now);
    }

    /// For the report's plot of throttled flows: the flow's next packet must wait for `period`.
    void count_throttled(const Packet& packet, Time period, Time now) const {
        const auto length = static_cast<std::uint64_t>(period);
        recorder.spread(counters::throttled_bytes, packet.bytes, node, level, now, period);
        recorder.spread(counters::throttled_ps, length, node, level, now, period);
    }

    Recorder& recorder;
    NodeId node;
    int level;
    /// In bits per second.
    double link_rate;
    int flit_bytes;
    /// The longest that a packet of another of its classes can hold the link; zero if it has none.
    Time longest_rival = 0;
};

/// A scheme's part in one class of one sending NIC. A flow is what that sends to one host.
class ReactionPoint {
public:
    /// What a point that never holds back single flows gives as their earliest start.
    static constexpr Time no_limit = -1;

    virtual ~ReactionPoint() = default;
    /// The earliest time for a flow's next packet, or `never` until an ACK has come. The NIC asks
    /// only a scheme that `limits_flows`.
    virtual Time earliest_start(HostId /*destination*/, int /*flits*/) const { return no_limit; }
    /// A packet becomes its class's next, and may still wait for the link or for credit. Returns
    /// the earliest time for the one after it, which later news cannot put off.
    virtual Time send(const Packet& packet, Time now) = 0;
    /// `ack.source` is the flow's destination. Returns whether the flow may now start earlier.
    virtual bool receive_ack(const Packet& /*ack*/, Time /*now*/) { return false; }
    /// `notification.source` is the flow's destination.
    virtual void receive_notification(const Packet& /*notification*/, Time /*now*/) {}
};

/// A scheme's settings, which all its parts share. It must outlive them.
class CongestionConfig {
public:
    static constexpr const char* section = "congestion";
    static constexpr const char* default_kind = "none";

    virtual ~CongestionConfig() = default;

    // Each returns null if the scheme has no such part.
    virtual std::unique_ptr<CongestionPoint> at_switch(const SwitchInfo& info) const = 0;
    virtual std::unique_ptr<ReactionPoint> at_sender(const NicInfo& info) const = 0;
    virtual std::unique_ptr<NotificationPoint> at_receiver() const { return nullptr; }

    // The constructor of a scheme sets those of these that apply.

    bool watches_inputs = false;
    bool watches_outputs = false;
    /// Whether every data packet is answered by an ACK, which echoes its mark.
    bool needs_acks = false;
    /// Whether it holds back single flows. A NIC then keeps a queue for each destination.
    bool limits_flows = false;
    /// The length of its notifications; zero if it sends none.
    int notification_bytes = 0;

    /// The classes that it controls. Lanner sets this from `congestion.classes`.
    Mask classes = ~Mask{0};
};

using CongestionModel = Model<CongestionConfig, TrafficClasses>;

}  // namespace lanner
