// The congestion control of InfiniBand (its specification's annex A10) and of Omni-Path. A switch
// sets a packet's FECN bit, the receiver returns a BECN, and that moves the flow further up a table
// of delays, from which a timer brings it down again.
#include <algorithm>
#include <string>
#include <vector>

#include "congestion/congestion.h"
#include "congestion/flow_table.h"
#include "core/random.h"
#include "core/text.h"

namespace lanner {
namespace {

struct FecnMarking {
    explicit FecnMarking(const Params& params)
        : threshold(static_cast<int>(params.integer("threshold"))),
          least_packet(params.integer("least_packet")),
          marking_rate(params.integer("marking_rate")),
          victims(params.choice("victims")) {
        if (!params.has("victim_mask")) return;
        std::string digits = params.text("victim_mask");
        if (digits.rfind("0x", 0) == 0) digits.erase(0, 2);
        if (digits.empty() ||
            digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
            params.refuse("victim_mask", "is not a hexadecimal number; write one such as \"0x1e\"");
        victims = "mask";
        for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
            const int ports = std::stoi(std::string(1, *digit), nullptr, 16);
            for (int place = 0; place < 4; ++place) victim_mask.push_back(has_bit(ports, place));
        }
    }

    bool marks_as_victim(std::size_t number, const PortInfo& port) const {
        if (victims == "mask") return number < victim_mask.size() && victim_mask[number];
        return victims == "all" || (victims == "hosts" && port.leads_to_host);
    }

    int threshold;
    std::int64_t least_packet;
    std::int64_t marking_rate;
    std::string victims;
    std::vector<bool> victim_mask;
};

class FecnMarker final : public CongestionPoint {
public:
    FecnMarker(const SwitchInfo& info, const FecnMarking& rules)
        : switch_(info.view), rules_(rules), random_(info.seed, info.node, Purpose::sampling) {
        for (const PortInfo& port : info.ports) {
            const auto limit = std::int64_t{port.output_queue} * (16 - rules.threshold) / 16;
            ports_.push_back({limit, rules.marks_as_victim(ports_.size(), port)});
        }
    }

    void leave_output(int port, Packet& packet, Time now) override {
        const Port& output = ports_[port];
        const int queued = switch_.flits_queued_with(packet, port) + packet.flits;
        if (queued <= packet.flits) return;
        // Whole packets, or other queues' share of the buffer, may keep a queue below the limit.
        if (queued <= output.limit && !switch_.leaves_full_queue(packet, port)) return;
        // A victim gets its credits a packet at a time, and this one has just spent them.
        const bool is_root = switch_.is_cleared(packet, port);
        if (!is_root && !output.marks_as_victim) return;
        if (packet.bytes >= rules_.least_packet && random_.below(rules_.marking_rate + 1) == 0)
            switch_.mark(packet, port, now);
    }

private:
    struct Port {
        std::int64_t limit;
        bool marks_as_victim;
    };

    SwitchView& switch_;
    const FecnMarking& rules_;
    Random random_;
    std::vector<Port> ports_;
};

class BecnSender final : public NotificationPoint {
public:
    bool notifies(const Packet& /*marked*/, Time /*now*/) override { return true; }
};

/// The congestion control table (CCT). An entry is the gap after a packet, in packet times.
class DelayTable {
public:
    explicit DelayTable(const Params& params)
        : limit_(static_cast<int>(params.integer("limit"))),
          max_delay_(params.integer("max_delay")),
          full_packet_(params.integer("max_delay_packet")) {
        for (const std::string& entry : split(params.text("table"), ',')) {
            const auto fields = split(entry, ':');
            const auto field = [&](std::size_t place) {
                return fields.size() == 2 ? parse_integer(fields[place]).value_or(-1) : -1;
            };
            if (field(0) < 0 || field(0) > 3 || field(1) < 0 || field(1) > most_multiplier) {
                params.refuse("table", "\"", entry, "\" is not an entry; write shift:multiplier, ",
                              "with a shift of 0 to 3 and a multiplier of 0 to ", most_multiplier);
            }
            given_.push_back(static_cast<double>(field(1)) / (1 << field(0)));
        }
        if (!given_.empty()) limit_ = static_cast<int>(given_.size()) - 1;
    }

    int limit() const { return limit_; }

    /// Without given entries the table is linear, as Omni-Path's fabric manager makes it.
    double gap(int index, double link_rate) const {
        if (!given_.empty()) return given_[index];
        constexpr int eighths = 8;
        const double last = static_cast<double>(max_delay_) * link_rate * eighths /
                            (8.0 * static_cast<double>(full_packet_) * second);
        const int multiplier = static_cast<int>(std::min<double>(most_multiplier, last));
        const int entry = multiplier * index / limit_;
        return static_cast<double>(entry) / eighths;
    }

private:
    static constexpr int most_multiplier = (1 << 14) - 1;

    int limit_;
    Time max_delay_;
    std::int64_t full_packet_;
    std::vector<double> given_;
};

/// How one class's index into the table (CCTI) moves.
struct IndexRules {
    int increase;
    int least;
    Time timer;
    bool is_per_flow;
};

class FecnReactionPoint final : public ReactionPoint {
public:
    FecnReactionPoint(const NicInfo& nic, const DelayTable& table, const IndexRules& rules)
        : nic_(nic),
          table_(table),
          rules_(rules),
          // The NICs of a real fabric do not start their timers together.
          phase_(rules.timer == 0 ? 0 : static_cast<Time>(hash_of(nic.node) % rules.timer)) {}

    Time earliest_start(HostId destination, int /*flits*/) const override {
        if (!rules_.is_per_flow) return no_limit;
        const Flow* const flow = flows_.find(destination);
        return flow == nullptr ? 0 : flow->next_start;
    }

    Time send(const Packet& packet, Time now) override {
        const Flow* const known = flows_.find(key_of(packet.destination));
        const int index = known == nullptr ? rules_.least : index_of(*known, now);
        const double gap = table_.gap(index, nic_.link_rate);
        if (gap == 0) return now;
        const double on_wire = 8.0 * packet.flits * nic_.flit_bytes * second / nic_.link_rate;
        const auto period = static_cast<Time>(on_wire * (1 + gap));
        nic_.count_throttled(packet, period, now);
        if (!rules_.is_per_flow) return now + period;
        flow_to(packet.destination, now).next_start = now + period;
        return now;
    }

    void receive_notification(const Packet& becn, Time now) override {
        Flow& flow = flow_to(becn.source, now);
        const int before = index_of(flow, now);
        flow.index = std::min(table_.limit(), before + rules_.increase);
        flow.expiries = expiries_until(now);
        if (flow.index > before) nic_.count(counters::rate_cuts, now);
    }

private:
    struct Flow {
        /// As it was after `expiries` of the timer.
        int index;
        std::int64_t expiries;
        Time next_start;
    };

    HostId key_of(HostId destination) const { return rules_.is_per_flow ? destination : 0; }

    std::int64_t expiries_until(Time now) const {
        return rules_.timer == 0 ? 0 : (now + phase_) / rules_.timer;
    }

    int index_of(const Flow& flow, Time now) const {
        return static_cast<int>(std::max<std::int64_t>(
            rules_.least, flow.index - (expiries_until(now) - flow.expiries)));
    }

    Flow& flow_to(HostId destination, Time now) {
        return flows_.find_or_add(key_of(destination), {rules_.least, 0, 0}, [&](const Flow& each) {
            return each.next_start <= now && index_of(each, now) == rules_.least;
        });
    }

    NicInfo nic_;
    const DelayTable& table_;
    IndexRules rules_;
    Time phase_;
    FlowTable<Flow> flows_;
};

class Fecn final : public CongestionConfig {
public:
    Fecn(const Params& params, const TrafficClasses& traffic) : marking_(params), table_(params) {
        watches_outputs = true;
        limits_flows = params.choice("index_for") == "flow";
        notification_bytes = static_cast<int>(params.integer("becn"));
        const auto increase = params.integer_per_class("index_increase", traffic.size());
        const auto least = params.integer_per_class("least_index", traffic.size());
        const auto timer = params.integer_per_class("timer", traffic.size());
        for (std::size_t level = 0; level < traffic.size(); ++level) {
            if (least[level] > table_.limit())
                params.refuse("least_index", "is beyond the table's last index, ", table_.limit());
            by_class_.push_back({static_cast<int>(increase[level]), static_cast<int>(least[level]),
                                 timer[level], limits_flows});
        }
    }

    std::unique_ptr<CongestionPoint> at_switch(const SwitchInfo& info) const override {
        return marking_.threshold == 0 ? nullptr : std::make_unique<FecnMarker>(info, marking_);
    }

    std::unique_ptr<NotificationPoint> at_receiver() const override {
        return std::make_unique<BecnSender>();
    }

    std::unique_ptr<ReactionPoint> at_sender(const NicInfo& info) const override {
        return std::make_unique<FecnReactionPoint>(info, table_, by_class_[info.level]);
    }

private:
    FecnMarking marking_;
    DelayTable table_;
    std::vector<IndexRules> by_class_;
};

}  // namespace

LANNER_MODEL(CongestionModel, fecn) {
    return {
        {"fecn",
         "InfiniBand's and Omni-Path's: congested outputs mark packets (FECN), and each returned "
         "mark (BECN) lengthens the gap between its flow's packets.",
         {{"threshold", Unit::integer, "8", "0..15",
           "An output queue is congested above (16 - threshold) sixteenths of its size. At 0, "
           "switches mark nothing."},
          {"least_packet", Unit::size, "0B", "0B..1MiB", "Shorter packets are never marked."},
          {"marking_rate", Unit::integer, "0", "0..65535",
           "The mean number of packets that a congested queue leaves unmarked between two marks."},
          {"victims", Unit::choice, "hosts", "none|hosts|all",
           "Which congested ports mark even as victims, when they lack the credit to send. A root, "
           "which has credit, always marks."},
          {"victim_mask", Unit::text, "", "",
           "Replaces victims by a hexadecimal number, whose bit n stands for port n of each "
           "switch."},
          {"index_increase", Unit::integer, "1", "0..255",
           "What each BECN adds to a flow's index into the table of delays (CCTI_Increase).", true},
          {"timer", Unit::time, "5.12us", "0ps..1s",
           "The time in which a flow's index falls by 1 (CCTI_Timer). At 0 it never falls.", true},
          {"least_index", Unit::integer, "0", "0..895",
           "The index into the table of delays at which a flow starts, and to which it returns "
           "(CCTI_Min).",
           true},
          {"index_for", Unit::choice, "flow", "flow|class",
           "Whether a NIC keeps an index for each destination, as for a queue pair, or one for the "
           "whole class."},
          {"limit", Unit::integer, "127", "1..895",
           "The last index of the linear table of delays (CCTI_Limit)."},
          {"max_delay", Unit::time, "8300ns", "0ps..5s",
           "The gap that the linear table's last entry puts after a packet of max_delay_packet."},
          {"max_delay_packet", Unit::size, "8232B", "1B..1MiB",
           "The packet after which the gap is max_delay. Gaps grow with a packet's length."},
          {"table", Unit::text, "", "",
           "Replaces the linear table of delays by entries \"shift:multiplier,...\". The gap after "
           "a packet is its own time, times multiplier / 2^shift."},
          {"becn", Unit::size, "64B", "1B..64KiB",
           "The length of the packet that returns a mark."}}},
        CongestionModel::construct<Fecn>};
}

}  // namespace lanner
