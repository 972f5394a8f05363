// Congested inputs mark packets, ACKs echo the marks, and each echo shrinks the flow's window.
#include "congestion/ecn.h"

namespace lanner {
namespace {

class EcnMarker final : public CongestionPoint {
public:
    EcnMarker(const SwitchInfo& info, OccupancyRule rule)
        : switch_(info.view), inputs_(info.ports, rule) {}

    void enter_input(int port, Packet& packet, Time /*now*/) override {
        inputs_.enter(port, packet.flits);
    }

    void leave_input(int port, Packet& packet, Time now) override {
        if (inputs_.is_congested(port)) switch_.mark(packet, port, now);
        inputs_.leave(port, packet.flits);
    }

private:
    SwitchView& switch_;
    InputOccupancy inputs_;
};

class EcnSender final : public ReactionPoint {
public:
    explicit EcnSender(const WindowRules& rules) : windows_(rules) {}

    Time earliest_start(HostId destination, int flits) const override {
        return windows_.opens_at(destination, flits);
    }

    Time send(const Packet& packet, Time now) override {
        windows_.send(packet.destination, packet.flits, now);
        return now;
    }

    bool receive_ack(const Packet& ack, Time now) override {
        windows_.acknowledge(ack.source, static_cast<int>(ack.ack.flits), ack.ack.echoes_mark, now);
        return true;
    }

private:
    Windows windows_;
};

class Ecn final : public CongestionConfig {
public:
    Ecn(const OccupancyRule& marking, const WindowRules& windows)
        : marking_(marking), windows_(windows) {
        watches_inputs = needs_acks = limits_flows = true;
    }

    std::unique_ptr<CongestionPoint> at_switch(const SwitchInfo& info) const override {
        return std::make_unique<EcnMarker>(info, marking_);
    }

    std::unique_ptr<ReactionPoint> at_sender(const NicInfo& /*info*/) const override {
        return std::make_unique<EcnSender>(windows_);
    }

private:
    OccupancyRule marking_;
    WindowRules windows_;
};

}  // namespace

std::unique_ptr<CongestionConfig> make_ecn(const OccupancyRule& marking,
                                           const WindowRules& windows) {
    return std::make_unique<Ecn>(marking, windows);
}

LANNER_MODEL(CongestionModel, ecn) {
    const Parameters marking = {
        {"threshold", Unit::number, "0.5", "0..1",
         "A switch's input marks packets while it holds over this share of what basis names."},
        {"basis", Unit::choice, "queue", "queue|buffer",
         "Whether threshold is a share of the most that one queue may hold, or of the whole input "
         "buffer."}};
    return {{"ecn", "Congested inputs mark packets, and each mark shrinks its flow's window.",
             joined({marking, WindowRules::parameters()})},
            [](const Params& params, const TrafficClasses& /*classes*/) {
                return make_ecn({params.number("threshold"), params.choice("basis") == "buffer"},
                                WindowRules(params));
            }};
}

}  // namespace lanner
