// Switches sample their queues and notify a queued packet's source, whose class then slows down.
// The source's switch snoops on the notification for its routing (Benito et al., section 3.3).
#include "congestion/qcn.h"

#include "core/random.h"
#include "kernel/footprint.h"

namespace lanner {
namespace {

class QcnCongestionPoint final : public CongestionPoint, public HasFootprint {
public:
    QcnCongestionPoint(const SwitchInfo& info, const SamplingRules& rules, bool hosts_react,
                       Mask classes)
        : switch_(info.view),
          rules_(rules),
          random_(info.seed, info.node, Purpose::sampling),
          ports_(info.ports),
          classes_(classes),
          hosts_react_(hosts_react) {
        for (const PortInfo& port : ports_) {
            // Only a NIC can relieve the link to a host.
            const bool is_sampled = !port.leads_to_host || (hosts_react && !rules.at_inputs);
            const int queue = rules.at_inputs ? port.input_queue : port.output_queue;
            samplers_.emplace_back(rules, is_sampled ? queue : 0);
        }
    }

    void enter_input(int port, Packet& packet, Time now) override { enter(port, packet, now); }
    void enter_output(int port, Packet& packet, Time now) override { enter(port, packet, now); }

    void leave_input(int port, Packet& packet, Time /*now*/) override {
        samplers_[port].leave(packet.flits);
    }

    void leave_output(int port, Packet& packet, Time /*now*/) override {
        samplers_[port].leave(packet.flits);
    }

    void after_allocation(Time now) override {
        for (const Sample& sample : samples_) notify(sample, now);
        samples_.clear();
    }

    /// The source's switch passes a notification on only to a NIC that reacts.
    bool absorbs(int port, const Packet& packet, Time now) override {
        using Origin = NotificationHeader::Origin;
        const NotificationHeader& header = packet.notification;
        const int host_port = switch_.port_of(packet.destination);
        if (host_port < 0 || header.origin == Origin::nic) return false;
        if (header.origin == Origin::port_to_switch)
            switch_.warn_routing(port, static_cast<int>(header.feedback), now);
        return !reacts(host_port);
    }

    void add_to(Footprint& footprint) const override { footprint.add_all(samplers_); }

private:
    struct Sample {
        int port;
        int feedback;
    };

    void enter(int port, const Packet& packet, Time now) {
        const int feedback = samplers_[port].enter(packet.flits, rules_, now);
        if (feedback == 0 || random_.unit() > rules_.notice_share) return;
        samples_.push_back({port, feedback});
        switch_.call_after_allocation();
    }

    /// At an output, a packet that is next in line; at an input, any.
    const Packet* sampled_packet(int port) {
        if (!rules_.at_inputs) return switch_.next_at_output(port, classes_);
        const Packet* drawn = nullptr;
        std::uint32_t seen = 0;
        switch_.for_each_at_input(port, [&](const Packet& packet) {
            if (packet.is_data() && has_bit(classes_, packet.level) && random_.below(++seen) == 0)
                drawn = &packet;
        });
        return drawn;
    }

    void notify(const Sample& sample, Time now) {
        const auto [port, feedback] = sample;
        const Packet* const packet = sampled_packet(port);
        if (packet == nullptr) return;
        switch_.count(counters::notices, port, packet->level, now);
        const int source_port = switch_.port_of(packet->source);
        if (!ports_[port].leads_to_host) {
            if (source_port >= 0 && !rules_.at_inputs) {
                switch_.warn_routing(port, feedback, now);
            } else {
                switch_.warn_routing_about(*packet, rules_.at_inputs ? -1 : port, feedback, now);
            }
        }
        if (source_port < 0 || reacts(source_port))
            switch_.notify_source(*packet, port, feedback, now);
    }

    bool reacts(int host_port) const { return hosts_react_ && ports_[host_port].host_can_react; }

    SwitchView& switch_;
    const SamplingRules& rules_;
    std::vector<QcnSampler> samplers_;
    Random random_;
    std::vector<Sample> samples_;
    std::vector<PortInfo> ports_;
    Mask classes_;
    bool hosts_react_;
};

class QcnReactionPoint final : public ReactionPoint {
public:
    QcnReactionPoint(const NicInfo& nic, const ReactionRules& rules)
        : limiter_(rules, nic.link_rate), nic_(nic) {}

    Time send(const Packet& packet, Time now) override {
        const Time next = limiter_.send(packet.bytes, now);
        if (next > now) nic_.count_throttled(packet, next - now, now);
        return next;
    }

    void receive_notification(const Packet& packet, Time now) override {
        if (limiter_.cut(static_cast<int>(packet.notification.feedback), now))
            nic_.count(counters::rate_cuts, now);
    }

private:
    QcnRateLimiter limiter_;
    NicInfo nic_;
};

class Qcn final : public CongestionConfig {
public:
    Qcn(const SamplingRules& sampling, const std::optional<ReactionRules>& reaction)
        : sampling_(sampling), reaction_(reaction) {
        (sampling.at_inputs ? watches_inputs : watches_outputs) = true;
        notification_bytes = sampling.notice_bytes;
    }

    std::unique_ptr<CongestionPoint> at_switch(const SwitchInfo& info) const override {
        return std::make_unique<QcnCongestionPoint>(info, sampling_, reaction_.has_value(),
                                                    classes);
    }

    std::unique_ptr<ReactionPoint> at_sender(const NicInfo& info) const override {
        return reaction_ ? std::make_unique<QcnReactionPoint>(info, *reaction_) : nullptr;
    }

private:
    SamplingRules sampling_;
    std::optional<ReactionRules> reaction_;
};

}  // namespace

std::unique_ptr<CongestionConfig> make_qcn(const SamplingRules& sampling,
                                           const std::optional<ReactionRules>& reaction) {
    return std::make_unique<Qcn>(sampling, reaction);
}

LANNER_MODEL(CongestionModel, qcn) {
    return {{"qcn",
             "IEEE 802.1Qau: switches notify the sources of queued packets, whose whole class "
             "slows down.",
             joined({SamplingRules::parameters(), ReactionRules::parameters()})},
            [](const Params& params, const TrafficClasses& /*classes*/) {
                return make_qcn(SamplingRules(params), ReactionRules(params));
            }};
}

}  // namespace lanner
