// DCQCN, the congestion control of RoCE: switches mark by their output queues, receivers return
// congestion notification packets (CNPs), and senders keep a rate for each flow.
#include "congestion/dcqcn.h"

#include <vector>

#include "congestion/congestion.h"
#include "congestion/flow_table.h"
#include "core/random.h"

namespace lanner {
namespace {

constexpr Time microsecond = 1000 * nanosecond;
constexpr std::int64_t megabit = 1'000'000;

std::int64_t by_form(const Params& params, const char* name, std::int64_t paper,
                     std::int64_t adapter) {
    return params.integer_or(name, params.choice("form") == "paper" ? paper : adapter);
}

/// Random early detection. Sizes are in bytes, and `k_max` is 0 where each queue sets its own.
struct RedRules {
    std::int64_t k_max_for(std::int64_t queue) const {
        constexpr std::int64_t paper_k_max = 200'000;
        return k_max > 0 ? k_max : std::min(paper_k_max, queue * 3 / 4);
    }

    void check_for(std::int64_t smallest_queue) const {
        if (const std::int64_t highest = std::max(k_min, k_max); highest >= smallest_queue) {
            throw InputError(k_max > 0 ? "congestion.k_max" : "congestion.k_min",
                             "an output queue of ", smallest_queue, "B cannot grow beyond ",
                             highest, "B; lower it, or enlarge the switch's output buffers");
        }
        if (k_max_for(smallest_queue) < k_min) {
            throw InputError("congestion.k_min", "is above the default k_max of ",
                             k_max_for(smallest_queue), "B; lower it, or set k_max");
        }
    }

    std::int64_t k_min;
    std::int64_t k_max;
    double p_max;
};

class RedMarker final : public CongestionPoint {
public:
    RedMarker(const SwitchInfo& info, const RedRules& rules)
        : switch_(info.view),
          rules_(rules),
          flit_bytes_(info.flit_bytes),
          random_(info.seed, info.node, Purpose::sampling) {
        std::int64_t smallest = 0;
        for (const PortInfo& port : info.ports) {
            const std::int64_t queue = std::int64_t{port.output_queue} * flit_bytes_;
            k_max_.push_back(rules.k_max_for(queue));
            if (queue > 0 && (smallest == 0 || queue < smallest)) smallest = queue;
        }
        if (smallest > 0) rules.check_for(smallest);
    }

    void leave_output(int port, Packet& packet, Time now) override {
        const std::int64_t behind =
            std::int64_t{switch_.flits_queued_with(packet, port)} * flit_bytes_;
        if (behind <= rules_.k_min) return;
        // Whole packets, or other queues' share of the buffer, may keep a queue below k_max.
        const bool is_full = switch_.leaves_full_queue(packet, port);
        const auto range = static_cast<double>(k_max_[port] - rules_.k_min);
        if (is_full || behind > k_max_[port] ||
            random_.unit() * range <= rules_.p_max * static_cast<double>(behind - rules_.k_min))
            switch_.mark(packet, port, now);
    }

private:
    SwitchView& switch_;
    RedRules rules_;
    int flit_bytes_;
    Random random_;
    std::vector<std::int64_t> k_max_;
};

class CnpSender final : public NotificationPoint {
public:
    explicit CnpSender(Time interval) : interval_(interval) {}

    bool notifies(const Packet& marked, Time now) override {
        Time& quiet_until = flows_.find_or_add(std::uint64_t{marked.source} << 8U | marked.level, 0,
                                               [&](Time each) { return each <= now; });
        if (now < quiet_until) return false;
        quiet_until = now + interval_;
        return true;
    }

private:
    Time interval_;
    FlowTable<Time> flows_;
};

class DcqcnReactionPoint final : public ReactionPoint {
public:
    DcqcnReactionPoint(const NicInfo& nic, const DcqcnRules& rules) : nic_(nic), rules_(rules) {}

    Time earliest_start(HostId destination, int /*flits*/) const override {
        const Flow* const flow = flows_.find(destination);
        return flow == nullptr ? 0 : flow->next_start;
    }

    Time send(const Packet& packet, Time now) override {
        Flow* const flow = flows_.find(packet.destination);
        const double rate = flow == nullptr ? nic_.link_rate : flow->rate.rate_at(now);
        if (flow == nullptr || rate == nic_.link_rate) return now;
        const auto period = static_cast<Time>(8.0 * packet.flits * nic_.flit_bytes * second / rate);
        // Each gap may let in a packet of another class, and the flow makes up for that wait.
        const Time due = std::max({flow->next_start, packet.created, now - nic_.longest_rival});
        flow->next_start = due + period;
        flow->rate.count_sent(packet.bytes);
        nic_.count_throttled(packet, period, due);
        return now;
    }

    void receive_notification(const Packet& cnp, Time now) override {
        Flow& flow = flows_.find_or_add(cnp.source, {{rules_, nic_.link_rate}, 0}, [&](Flow& each) {
            return each.next_start <= now && each.rate.is_released(now);
        });
        if (flow.rate.receive_cnp(now)) nic_.count(counters::rate_cuts, now);
    }

private:
    struct Flow {
        DcqcnRate rate;
        Time next_start;
    };

    NicInfo nic_;
    const DcqcnRules& rules_;
    FlowTable<Flow> flows_;
};

class Dcqcn final : public CongestionConfig {
public:
    Dcqcn(const Params& params, const TrafficClasses& /*classes*/)
        : marking_{params.integer("k_min"), params.integer_or("k_max", 0), params.number("p_max")},
          cnp_interval_(by_form(params, "cnp_interval", 50 * microsecond, 0)),
          rates_(params) {
        if (params.has("k_max") && marking_.k_max < marking_.k_min)
            params.refuse("k_max", "is below k_min; raise it, or lower that");
        watches_outputs = limits_flows = true;
        notification_bytes = static_cast<int>(params.integer("cnp"));
    }

    std::unique_ptr<CongestionPoint> at_switch(const SwitchInfo& info) const override {
        return std::make_unique<RedMarker>(info, marking_);
    }

    std::unique_ptr<NotificationPoint> at_receiver() const override {
        return std::make_unique<CnpSender>(cnp_interval_);
    }

    std::unique_ptr<ReactionPoint> at_sender(const NicInfo& info) const override {
        return std::make_unique<DcqcnReactionPoint>(info, rates_);
    }

private:
    RedRules marking_;
    Time cnp_interval_;
    DcqcnRules rates_;
};

}  // namespace

Parameters DcqcnRules::parameters() {
    return {
        {"form", Unit::choice, "paper", "paper|adapter",
         "In the paper's form each CNP cuts the rate. An adapter cuts it on a timer, if a CNP has "
         "come. The form also sets the parameters that are left unset."},
        {"g", Unit::number, "0.00390625", "0..1",
         "The weight of the latest period in alpha, a flow's estimate of congestion. A cut takes "
         "alpha / 2 off the rate."},
        {"alpha_period", Unit::time, "", "1ns..1s",
         "Alpha falls after each such period without a CNP. Unset, 55us, or 1us for an adapter."},
        {"cut_period", Unit::time, "4us", "1ns..1s",
         "An adapter cuts a flow's rate at most once in this time."},
        {"increase_period", Unit::time, "", "1ns..1s",
         "The time from one stage of a rate's recovery to the next. Unset, 55us, or 300us for an "
         "adapter."},
        {"increase_bytes", Unit::size, "10MB", "1KiB..1GiB",
         "In the paper's form, a flow that has sent this much also takes a stage of recovery."},
        {"fast_stages", Unit::integer, "", "0..1000",
         "The stages of fast recovery (F), each of which goes halfway to the rate before the cut. "
         "Unset, 5, or 1 for an adapter."},
        {"additive_increase", Unit::bandwidth, "", "1Mb/s..1000Tb/s",
         "What a stage after fast recovery adds to the target rate (AI). Unset, 40Mb/s, or 20Mb/s "
         "for an adapter."},
        {"hyper_increase", Unit::bandwidth, "", "1Mb/s..1000Tb/s",
         "What the late stages of recovery add to the target rate (HAI). Unset, ten times "
         "additive_increase."},
        {"least_rate", Unit::bandwidth, "", "1kb/s..1000Tb/s",
         "No flow is cut below this rate. Unset, 100Mb/s, or 1Gb/s for an adapter."}};
}

DcqcnRules::DcqcnRules(const Params& params)
    : is_adapter(params.choice("form") == "adapter"),
      g(params.number("g")),
      alpha_period(by_form(params, "alpha_period", 55 * microsecond, microsecond)),
      cut_period(params.integer("cut_period")),
      increase_period(by_form(params, "increase_period", 55 * microsecond, 300 * microsecond)),
      increase_bytes(params.integer("increase_bytes")),
      fast_stages(by_form(params, "fast_stages", 5, 1)),
      additive_increase(
          static_cast<double>(by_form(params, "additive_increase", 40 * megabit, 20 * megabit))),
      hyper_increase(params.has("hyper_increase") ? params.number("hyper_increase")
                                                  : 10 * additive_increase),
      least_rate(
          static_cast<double>(by_form(params, "least_rate", 100 * megabit, 1000 * megabit))) {}

LANNER_MODEL(CongestionModel, dcqcn) {
    const Parameters signals = {
        {"k_min", Unit::size, "5kB", "0B..1GiB",
         "A switch marks no packet that leaves this much or less in its output queue (Kmin)."},
        {"k_max", Unit::size, "", "1B..1GiB",
         "A switch marks every packet that leaves more than this in its output queue (Kmax). "
         "Unset, 200kB, or three quarters of a queue if that is less."},
        {"p_max", Unit::number, "0.01", "0..1",
         "The chance of a mark rises from 0 at k_min to this at k_max (Pmax)."},
        {"cnp_interval", Unit::time, "", "0ps..1s",
         "A receiver sends a flow at most one CNP in this time. Unset, 50us, or 0 for an adapter."},
        {"cnp", Unit::size, "64B", "1B..64KiB",
         "The length of a congestion notification packet (CNP)."}};
    return {{"dcqcn",
             "RoCE's: switches mark by their output queues, and each returned notification (CNP) "
             "cuts its flow's rate.",
             joined({signals, DcqcnRules::parameters()})},
            CongestionModel::construct<Dcqcn>};
}

}  // namespace lanner
