// A network's congestion control, and the class of the packets by which that talks.
#include "congestion/ecn.h"
#include "congestion/qcn.h"
#include "core/text.h"
#include "engine/network_config.h"

namespace lanner {

void NetworkConfig::configure_congestion() {
    const Settings& settings = netlist.settings();
    const auto is_on = [&](const char* key) { return netlist.text(key) == "true"; };
    const std::string& kind = netlist.text("congestion.kind");
    auto chosen = configure(models<CongestionModel>(), settings, "congestion.", classes);
    for (const char* const key : {"nic.ecn.react", "nic.qcn.react"}) {
        if (chosen != nullptr && is_on(key))
            throw InputError(key, "cannot go with congestion.kind \"", kind, "\"; remove one");
    }
    if (chosen != nullptr) {
        if (settings.count("congestion.classes") != 0) {
            chosen->classes = 0;
            for (const std::string& level : split(netlist.text("congestion.classes"), ','))
                chosen->classes |= bit(std::stoi(level));
        }
        congestion.push_back(std::move(chosen));
    }

    if (is_on("nic.ecn.react")) {
        const WindowRules windows(Params(settings, "nic.ecn.", WindowRules::parameters()));
        congestion.push_back(make_ecn(switch_config->congested_input, windows));
    }
    const bool hosts_react = is_on("nic.qcn.react");
    if (hosts_react || (routing->needs_notifications() && kind != "qcn")) {
        if (netlist.text("switch.kind") != "ethernet") {
            throw InputError(hosts_react ? "nic.qcn.react" : "routing.kind",
                             "needs congestion notifications; set switch.kind to \"ethernet\"");
        }
        std::optional<ReactionRules> reaction;
        if (hosts_react)
            reaction.emplace(Params(settings, "nic.qcn.", ReactionRules::parameters()));
        congestion.push_back(make_qcn(
            SamplingRules(Params(settings, "switch.", SamplingRules::parameters())), reaction));
    }

    for (const auto& scheme : congestion) {
        scheme->classes &= static_cast<Mask>((std::uint64_t{1} << user_classes) - 1);
        if (scheme->notification_bytes == 0 && scheme->at_receiver() != nullptr)
            throw InputError("congestion.kind",
                             "the scheme notifies, so it must set notification_bytes");
        nic.add_scheme(*scheme);
    }
}

const char* NetworkConfig::key_of_feedback() const {
    if (netlist.text("nic.ecn.react") == "true") return "nic.ecn.react";
    return congestion.empty() ? "nic.acknowledge" : "congestion.kind";
}

void NetworkConfig::add_control_class() {
    int bytes = 0;
    for (const auto& scheme : congestion) bytes = std::max(bytes, scheme->notification_bytes);
    if (bytes > 0) switch_config->require_notification_lane(classes);
    if (nic.acknowledged != 0) bytes = std::max(bytes, switch_config->flit_bytes);
    if (bytes == 0) return;
    if (flits_for(bytes, switch_config->flit_bytes) > max_packet_flits) {
        throw InputError("switch.flit", "a ", bytes, "B notification has more than ",
                         max_packet_flits, " flits; raise it, or shorten the notification");
    }
    if (user_classes == max_lanes || switch_config->lanes.lanes() == max_lanes) {
        throw InputError("classes", "acknowledgements and notifications need one of the ",
                         max_lanes, " classes and lanes; leave the last free");
    }
    control.level = static_cast<std::uint8_t>(classes.size());
    control.lane = static_cast<std::uint8_t>(switch_config->lanes.lanes());
    classes.push_back({"control", bytes});
    switch_config->lanes.add_level(control.lane);
    nic.lanes.add_level(control.lane);
}

}  // namespace lanner
