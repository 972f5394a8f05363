// Lossless Ethernet: a crossbar between input and output queues, with priority flow control (PFC).
// Benito et al., "Non-minimal Adaptive Routing Based on Explicit Congestion Notifications",
// section 2.2. Its congestion points are in congestion/qcn.cc.
#include "congestion/qcn.h"
#include "switch/prefetch.h"

namespace lanner {
namespace {

constexpr std::size_t priorities = 8;

class Ethernet final : public SwitchConfig {
public:
    Ethernet(const Params& params, const TrafficClasses& classes)
        : SwitchConfig(params, LaneMap::one_each(classes.size())), injection_buffer_(input_buffer) {
        if (classes.size() > priorities) {
            throw InputError("classes", "Ethernet has ", priorities, " priorities, not ",
                             classes.size(), "; merge some classes");
        }
        const auto unless_given = [&](BufferPolicy& buffer, const char* each) {
            if (buffer.size != 0) return;
            if (buffer.dynamic) throw InputError(buffer.key, "is required for a shared buffer");
            buffer = BufferPolicy::each_queue(params.key(each), params.integer(each));
        };
        unless_given(input_buffer, "transit_queue");
        unless_given(output_buffer, "transit_queue");
        unless_given(injection_buffer_, "injection_queue");
        crosses_on_credit = params.choice("credit_check") == "crossbar";
        if (params.choice("flow_control") != "pause") return;
        if (crosses_on_credit) {
            params.refuse("credit_check",
                          "pause has no credits to check; remove it, or set flow_control to "
                          "\"credit\"");
        }
        if (input_buffer.dynamic) {
            params.refuse("buffer_sharing",
                          "pause needs queues of a fixed size; set it to "
                          "\"static\", or flow_control to \"credit\"");
        }
        pfc.emplace(params);
    }

    std::unique_ptr<Node> build(SwitchContext context) const override;

    BufferPolicy input_buffer_on(LinkKind kind) const override {
        return on(kind, kind == LinkKind::host ? injection_buffer_ : input_buffer);
    }

    void require_notification_lane(const TrafficClasses& classes) const override {
        if (classes.size() < priorities) return;
        throw InputError("classes", "notifications need one of Ethernet's ", priorities,
                         " priorities; merge two classes");
    }

private:
    BufferPolicy injection_buffer_;
};

class EthernetSwitch : public CrossbarSwitch<EthernetSwitch> {
public:
    EthernetSwitch(const Ethernet& config, SwitchContext& context)
        : CrossbarSwitch(config, context),
          crossbar_(multiple_of_fastest_link(context, config.speedup)),
          crosses_on_credit_(config.crosses_on_credit) {
        for (const PortPlan& port : context.ports)
            pfc_.add_port(port.pfc_levels, port.input.shares.size());
        resumes_at_.resize(pfc_.queues());
    }

    static constexpr bool outputs_share_room = false;

    Terminal route(Terminal from, Packet& packet) { return route_to_port(from.port, packet); }

    bool accepts(Terminal at, Packet& packet, Time now) {
        if (!ports_[at.port].uses_pfc()) return true;
        const PfcInputs::Arrival arrival = pfc_.arrive(at.port, at.queue, packet.flits);
        if (arrival == PfcInputs::Arrival::must_pause) {
            ports_[at.port].send_pfc_frame(at.queue, true, now);
            count(counters::pauses, at.port, packet.level, now);
        } else if (arrival == PfcInputs::Arrival::overflows) {
            count(packet.is_data() ? counters::overflows : counters::dropped_notices, at.port,
                  packet.level, now);
            context_.kernel->packets().give(&packet);
            return false;
        }
        return true;
    }

    bool admits(Terminal to, int flits, Time now) {
        if (likely(!lacks_credit(to, flits))) return CrossbarSwitch::admits(to, flits, now);
        ports_[to.port].refuse(to.queue, flits, now);
        return false;
    }

    bool will_have_room(Terminal to, int flits) const {
        return !lacks_credit(to, flits) && CrossbarSwitch::will_have_room(to, flits);
    }

    void receive_credit(const Event& credit) {
        CrossbarSwitch::receive_credit(credit);
        if (needs_credit_to_cross(credit.port)) allocator_.retry(credit.port);
    }

    Time cross(Terminal from, Terminal to, Packet* packet, Time now) {
        const Time free_at = transfer(*packet, crossbar_, now);
        if (ports_[from.port].uses_pfc() && pfc_.leave(from.port, from.queue, packet->flits))
            resumes_at_[pfc_.number_of(from.port, from.queue)] =
                ports_[from.port].send_pfc_frame(from.queue, false, now);
        leave_input(from, *packet, now);
        enter_output(to, packet, now);
        return free_at;
    }

    Time resumes_sender_at(Terminal input) const {
        return resumes_at_[pfc_.number_of(input.port, input.queue)];
    }

    const PfcInputs& pfc() const { return pfc_; }

private:
    bool needs_credit_to_cross(int output) const {
        return unlikely(crosses_on_credit_) && ports_[output].link().kind != LinkKind::host;
    }

    bool lacks_credit(Terminal to, int flits) const {
        return needs_credit_to_cross(to.port) && !ports_[to.port].has_credit_for(to.queue, flits);
    }

    FlitRate crossbar_;
    bool crosses_on_credit_;
    PfcInputs pfc_;
    /// By input queue. Few packets need it, so it stays out of `pfc_`.
    std::vector<Time> resumes_at_;
};

struct EthernetPrefetch : SwitchPrefetch {
    static void add(Footprint& footprint, const EthernetSwitch& node) {
        SwitchPrefetch::add(footprint, node);
        PortPrefetch::add(footprint, node.pfc());
    }
};

std::unique_ptr<Node> Ethernet::build(SwitchContext context) const {
    return std::make_unique<Prefetched<EthernetSwitch, EthernetPrefetch>>(*this, context);
}

}  // namespace

LANNER_MODEL(SwitchModel, ethernet) {
    const Parameters own =
        joined({{{"flow_control", Unit::choice, "pause", "pause|credit",
                  "Whether links pause each priority with PFC frames, or count credits as on the "
                  "other switches."},
                 {"credit_check", Unit::choice, "link", "link|crossbar",
                  "With credits: whether a packet needs the next switch's credit only to take the "
                  "link or, as in FOGSim, already to cross to its output queue."},
                 {"transit_queue", Unit::size, "100kB", "1B..1GiB",
                  "Where input_buffer or output_buffer is unset: the size of each of its queues."},
                 {"injection_queue", Unit::size, "200kB", "1B..1GiB",
                  "Where input_buffer is unset: the size of each queue at an input from a host."}},
                PfcPolicy::parameters(),
                SamplingRules::parameters()});
    return {
        {"ethernet", "A lossless switch with up to 8 priorities, PFC and QCN's congestion points.",
         SwitchConfig::parameters_and(own, {{"flit", "8B"},
                                            {"latency", "200ns"},
                                            {"input_buffer", ""},
                                            {"output_buffer", ""},
                                            {"buffer_sharing", "static"}})},
        SwitchModel::construct<Ethernet>};
}

}  // namespace lanner
