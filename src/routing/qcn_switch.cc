// QCN-Switch: Benito et al., "Non-minimal Adaptive Routing Based on Explicit Congestion
// Notifications", section 3. The defaults are those of its Table I and its final design.
#include <algorithm>
#include <cmath>

#include "core/gauge.h"
#include "core/random.h"
#include "core/text.h"
#include "kernel/footprint.h"
#include "routing/detours.h"

namespace lanner {
namespace {

class QcnSwitch final : public RoutingConfig {
public:
    QcnSwitch(const Params& params, const RoutingContext& shape)
        : paths(params, shape, {1, 1, 1}),
          limiting_factor(params.number("limiting_factor")),
          increase(params.number("increase")),
          increase_packets(params.integer("increase_packets")),
          least_probability(params.number("least_probability")),
          compares(params.flag("feedback_comparison")),
          lower_threshold(params.number("lower_threshold")),
          upper_threshold(params.number("upper_threshold")),
          half_life(params.integer_or("feedback_half_life", never)),
          source_processing(params.flag("source_processing")),
          traced(parse_ranges(params.key("trace"), params.text("trace"))),
          seed(shape.seed()) {
        // Notifications have a class beyond these, and go minimally.
        for (int level = 0; level < static_cast<int>(shape.classes().size()); ++level)
            adapting |= bit(level) & ~paths.wiring.ordered_levels;
    }

    std::unique_ptr<Router> make(NodeId node) const override;
    int channels(LinkKind kind) const override { return paths.channels(kind); }
    bool needs_notifications() const override { return true; }

    bool uses_channel(NodeId /*node*/, int port, int channel, int level) const override {
        return paths.uses_channel({1, 1, has_bit(adapting, level) ? 1 : 0}, port, channel);
    }

    Detours paths;
    Mask adapting = 0;
    double limiting_factor;
    double increase;
    std::int64_t increase_packets;
    double least_probability;
    bool compares;
    double lower_threshold;
    double upper_threshold;
    Time half_life;
    bool source_processing;
    std::vector<std::uint32_t> traced;
    std::uint64_t seed;
};

class QcnRouter final : public Router, public HasFootprint {
public:
    QcnRouter(const QcnSwitch& rules, NodeId node)
        : rules_(rules),
          wiring_(rules.paths.wiring),
          here_(wiring_.location_of(node)),
          random_(rules.seed, node, Purpose::routing) {}

    void attach(const RouterContext& context) override {
        const bool is_traced =
            std::count(rules_.traced.begin(), rules_.traced.end(), context.node) != 0;
        ports_.resize(context.ports.size());
        for (int port = wiring_.local_port(1, 0); port < static_cast<int>(ports_.size()); ++port) {
            if (!context.ports[port].link.connected()) continue;
            ++transit_ports_;
            if (wiring_.kind_of(port) == LinkKind::global) ++global_ports_;
            if (is_traced)
                ports_[port].trace =
                    context.shared.recorder->gauge("probability", context.node, port);
            set_probability(ports_[port], 1, 0);
        }
    }

    Hop route(Packet& packet, int input) override {
        int port = wiring_.minimal_port(here_, packet);
        if (wiring_.kind_of(input) == LinkKind::host && has_bit(rules_.adapting, packet.level) &&
            ports_[port].probability < 1 && global_ports_ > 0 &&
            wiring_.location_of_host(packet.destination).group != here_.group &&
            random_.unit() > ports_[port].probability) {
            // The rule of low priority: each host has a global port of its own switch.
            const int other = wiring_.global_port(input % global_ports_);
            packet.is_misrouted = other != port;
            port = other;
        }
        if (packet.is_data() && ++ports_[port].packets == rules_.increase_packets)
            due_.push_back(port);
        return rules_.paths.hop(port, packet, input);
    }

    bool watches_steps() const override { return true; }

    void end_step(Time now) override {
        for (const int port : due_) {
            ports_[port].packets = 0;
            raise(ports_[port], now);
        }
        due_.clear();
    }

    void notified(int index, int feedback, Time now) override {
        Port& port = ports_[index];
        port.packets = 0;
        port.last_feedback = feedback;
        port.notified_at = now;
        const double mean = rules_.compares ? mean_feedback(now) : 0;
        if (!rules_.compares || feedback > mean + rules_.upper_threshold) {
            set_probability(
                port, port.probability * (1 - rules_.limiting_factor * (feedback - mean)), now);
        } else if (feedback < mean - rules_.lower_threshold) {
            raise(port, now);
        }
    }

    void sent_notification(const Packet& victim, int output, int feedback, Time now) override {
        if (!rules_.source_processing) return;
        const int port = output >= 0 ? output : wiring_.minimal_port(here_, victim);
        if (wiring_.kind_of(port) != LinkKind::host) notified(port, feedback, now);
    }

    void add_to(Footprint& footprint) const override { footprint.add_all(ports_); }

private:
    struct Port {
        /// That of routing minimally through it.
        double probability = 1;
        /// Since the last notification or increase.
        int packets = 0;
        int last_feedback = 0;
        Time notified_at = 0;
        Gauge* trace = nullptr;
    };

    void raise(Port& port, Time now) {
        set_probability(port, port.probability + rules_.increase, now);
    }

    void set_probability(Port& port, double probability, Time now) const {
        port.probability = std::clamp(probability, rules_.least_probability, 1.0);
        if (port.trace != nullptr) port.trace->set(port.probability, now);
    }

    double mean_feedback(Time now) const {
        double sum = 0;
        for (const Port& port : ports_) sum += port.last_feedback * decay(now - port.notified_at);
        return sum / transit_ports_;
    }

    /// Straight between whole half-lives, which every platform rounds alike.
    double decay(Time age) const {
        if (rules_.half_life == never) return 1;
        const double part =
            static_cast<double>(age % rules_.half_life) / static_cast<double>(rules_.half_life);
        return std::ldexp(1 - part / 2,
                          -static_cast<int>(std::min<Time>(64, age / rules_.half_life)));
    }

    const QcnSwitch& rules_;
    const Dragonfly& wiring_;
    Dragonfly::Location here_;
    Random random_;
    std::vector<Port> ports_;
    /// Those with a cable.
    int transit_ports_ = 0;
    int global_ports_ = 0;
    /// The ports whose probability is to rise at the end of this step.
    std::vector<int> due_;
};

std::unique_ptr<Router> QcnSwitch::make(NodeId node) const {
    return std::make_unique<QcnRouter>(*this, node);
}

}  // namespace

LANNER_MODEL(RoutingModel, qcn_switch) {
    return {
        {"qcn",
         "For a dragonfly of ethernet switches: each port has a probability of minimal routing, "
         "which congestion notifications lower.",
         {{"class_kind", Unit::choice, "default", "default|minimal",
           "Lets a class keep to minimal paths.", true},
          {"limiting_factor", Unit::number, "0.015625", "0..1",
           "A notification cuts a port's probability of minimal routing by this share for each "
           "unit of its feedback (Lf)."},
          {"increase", Unit::number, "0.01", "0..1",
           "What a port's probability of minimal routing gains after increase_packets packets "
           "without a notification (PI).",
           false, "probability_increase"},
          {"increase_packets", Unit::integer, "100", "1..1000000",
           "The packets that a port must forward without a notification before its probability of "
           "minimal routing rises (PCl)."},
          {"least_probability", Unit::number, "0", "0..1",
           "No port's probability of minimal routing falls below this."},
          {"feedback_comparison", Unit::flag, "true", "",
           "Judge a notification against the mean of the last feedback of all the switch's ports."},
          {"lower_threshold", Unit::number, "0", "0..63",
           "With feedback_comparison: feedback this far below the mean raises a port's probability "
           "of minimal routing (Th1)."},
          {"upper_threshold", Unit::number, "30", "0..63",
           "With feedback_comparison: only feedback this far above the mean lowers a port's "
           "probability of minimal routing (Th2)."},
          {"feedback_half_life", Unit::time, "", "1ps..10000s",
           "How fast a port's last feedback fades. Unset, it does not."},
          {"source_processing", Unit::flag, "false", "",
           "A switch also acts on the notifications that it sends, at the sampled packet's "
           "output."},
          {"trace", Unit::switches, "", "",
           "The switches whose probabilities of minimal routing are recorded over time."}}},
        RoutingModel::construct<QcnSwitch>};
}

}  // namespace lanner
