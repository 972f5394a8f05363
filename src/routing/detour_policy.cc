#include "routing/detour_policy.h"

#include <array>

namespace lanner {
namespace {

constexpr std::array algorithm_names = {"minimal", "valiant", "ugal", "piggyback", "par"};

std::vector<RoutingAlgorithm> algorithms_of(const Params& params, std::size_t classes,
                                            RoutingAlgorithm usual) {
    std::vector<RoutingAlgorithm> algorithms;
    for (const std::string& name : params.choices("class_kind", classes)) {
        const auto* const found = std::find(algorithm_names.begin(), algorithm_names.end(), name);
        algorithms.push_back(name == "default"
                                 ? usual
                                 : static_cast<RoutingAlgorithm>(found - algorithm_names.begin()));
    }
    // The network's own packets.
    algorithms.push_back(RoutingAlgorithm::minimal);
    return algorithms;
}

template <RoutingAlgorithm usual>
RoutingModel detour_model(const char* summary) {
    // Piggyback's defaults are those of FOGSim.
    constexpr bool is_piggyback = usual == RoutingAlgorithm::piggyback;
    return {
        {algorithm_names[static_cast<std::size_t>(usual)],
         summary,
         {{"class_kind", Unit::choice, "default", "default|minimal|valiant|ugal|piggyback|par",
           "A class's own routing algorithm, in place of kind.", true},
          {"threshold", Unit::number, is_piggyback ? "0" : "4", "0..1000000",
           "A packet takes a detour if the direct port's load exceeds the detour's, times the "
           "ratio of their lengths, by more than so many packets like it."},
          {"threshold_share", Unit::number, "", "0.001..10",
           "Replaces threshold by this share of the direct port's output buffer."},
          {"intermediate", Unit::choice, "group", "group|switch",
           "Whether a detour passes through a third group, or through one switch that is drawn. "
           "valiant draws that from the whole network, and the others from a third group."},
          {"bias", Unit::number, "2", "0..1000",
           "For par: how many times as long as the direct way a detour is taken to be. ugal and "
           "piggyback count the hops instead."},
          {"candidates", Unit::integer, "1", "1..64",
           "How many detours are drawn; the one with the least load competes."},
          {"load", Unit::choice, is_piggyback ? "channel" : "class", "channel|class|port",
           "Whether a port's load is that of the packet's next virtual channel, of its lane, or of "
           "all.",
           false, "load_scope"},
          {"discount_round_trip", Unit::flag, is_piggyback ? "false" : "true", "",
           "Leave out of a load the credits that a busy cable has under way anyhow."},
          {"local_detours", Unit::flag, "false", "",
           "For par on a dragonfly: also allow two local hops in place of one, on six virtual "
           "channels in place of four."},
          {"parallel_links", Unit::choice, "load", "load|message",
           "On a dragonfly with several links between two groups: whether ugal, piggyback and par "
           "take the least loaded, or draw one for each message as valiant does."},
          {"flag_factor", Unit::number, "2", "0..1000",
           "For piggyback: a global link is flagged above this times its switch's mean load, plus "
           "flag_threshold."},
          {"flag_threshold", Unit::number, "5", "0..1000000",
           "For piggyback: the margin by which a global link's load must pass flag_factor times "
           "the mean, in the largest packets."}}},
        [](const Params& params, const RoutingContext& shape) -> std::unique_ptr<RoutingConfig> {
            return (shape.is_intact("dragonfly") ? dragonfly_detours : graph_detours)(params, shape,
                                                                                      usual);
        }};
}

}  // namespace

DetourPolicy::DetourPolicy(const Params& params, std::size_t classes, RoutingAlgorithm usual)
    : algorithms(algorithms_of(params, classes, usual)),
      via_switches(params.choice("intermediate") == "switch"),
      threshold(params.number("threshold")),
      threshold_share(params.has("threshold_share") ? params.number("threshold_share") : 0),
      bias(params.number("bias")),
      candidates(static_cast<int>(params.integer("candidates"))),
      by_port(params.choice("load") == "port"),
      by_class(params.choice("load") == "class"),
      discount(params.flag("discount_round_trip")) {}

void DetourMargins::attach(const DetourPolicy& policy, const std::vector<PortPlan>& ports) {
    packets_ = policy.threshold;
    if (!policy.weighs_loads() || policy.threshold_share == 0) return;
    for (const PortPlan& port : ports) {
        if (port.link.connected() && port.own.shares.empty()) {
            throw InputError("routing.threshold_share",
                             "needs the output buffers of a packet switch; set "
                             "routing.threshold instead");
        }
        of_port_.push_back(policy.threshold_share * port.own.size());
    }
}

LANNER_MODEL(RoutingModel, valiant) {
    return detour_model<RoutingAlgorithm::valiant>(
        "For any topology: packets for another group pass through a random third group or, without "
        "groups, a third switch.");
}

LANNER_MODEL(RoutingModel, ugal) {
    return detour_model<RoutingAlgorithm::ugal>(
        "For any topology: the first switch weighs the minimal path against Valiant's, by the load "
        "of its own ports.");
}

LANNER_MODEL(RoutingModel, piggyback) {
    return detour_model<RoutingAlgorithm::piggyback>(
        "For a dragonfly: UGAL, and a detour whenever the minimal global link's switch has flagged "
        "it.");
}

LANNER_MODEL(RoutingModel, par) {
    return detour_model<RoutingAlgorithm::par>(
        "For a dragonfly or a Dragonfly+: progressive adaptive. A packet that left on the minimal "
        "path may still turn off at its second switch.");
}

}  // namespace lanner
