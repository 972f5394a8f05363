// A congestion scheme: a long output queue marks its packets, the receiver tells the sender, and
// the sender's class rests for a while.
//
//   lanner run examples/incast.toml --plugin examples/plugins/back_off.cc --set
//   congestion.kind=back_off
#include "congestion/congestion.h"

namespace lanner {

LANNER_COUNTER(rests, "Times that back_off made a class of a NIC rest")

namespace {

class MarkLongQueues final : public CongestionPoint {
public:
    MarkLongQueues(const SwitchInfo& info, std::int64_t bytes)
        : switch_(info.view), most_flits_(bytes / info.flit_bytes) {}

    void enter_output(int port, Packet& packet, Time now) override {
        if (switch_.flits_queued_with(packet, port) > most_flits_) switch_.mark(packet, port, now);
    }

private:
    SwitchView& switch_;
    std::int64_t most_flits_;
};

class NotifyEveryMark final : public NotificationPoint {
public:
    bool notifies(const Packet& /*marked*/, Time /*now*/) override { return true; }
};

class Rest final : public ReactionPoint {
public:
    Rest(const NicInfo& nic, Time length) : nic_(nic), length_(length) {}

    // So one more packet goes after a notification, and its mark may prolong the rest.
    Time send(const Packet& /*packet*/, Time /*now*/) override { return rests_until_; }

    void receive_notification(const Packet& /*notification*/, Time now) override {
        rests_until_ = now + length_;
        nic_.count(counters::rests, now);
    }

private:
    NicInfo nic_;
    Time length_;
    Time rests_until_ = 0;
};

class BackOff final : public CongestionConfig {
public:
    BackOff(const Params& params, const TrafficClasses& /*classes*/)
        : threshold_(params.integer("threshold")), rest_(params.integer("rest")) {
        watches_outputs = true;
        notification_bytes = 64;
    }

    std::unique_ptr<CongestionPoint> at_switch(const SwitchInfo& info) const override {
        return std::make_unique<MarkLongQueues>(info, threshold_);
    }

    std::unique_ptr<NotificationPoint> at_receiver() const override {
        return std::make_unique<NotifyEveryMark>();
    }

    std::unique_ptr<ReactionPoint> at_sender(const NicInfo& info) const override {
        return std::make_unique<Rest>(info, rest_);
    }

private:
    std::int64_t threshold_;
    Time rest_;
};

}  // namespace

LANNER_MODEL(CongestionModel, back_off) {
    return {
        {"back_off",
         "A class of a NIC rests when one of its packets has met a long queue.",
         {{"threshold", Unit::size, "16KiB", "0B..1GiB",
           "An output queue marks packets while it holds more than this."},
          {"rest", Unit::time, "2us", "1ns..1s", "How long a class rests after a notification."}}},
        CongestionModel::construct<BackOff>};
}

}  // namespace lanner
