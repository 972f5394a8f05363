#include "sst/router/switch_settings.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "sst/declarations.h"

namespace lanner {

SwitchSettings::SwitchSettings(const SwitchModel& model, RouterKeys keys)
    : warnings(std::move(keys.warnings)),
      model_(model),
      declared_(router_parameters(model)),
      settings_(std::move(keys.settings)) {
    id = static_cast<int>(params().integer("id"));
    port_count = static_cast<int>(params().integer("num_ports"));
    classes = classes_of_vns(settings_, static_cast<int>(params().integer("num_vns")));
    if (const auto names = split(params().text(class_names.name), ',').size();
        names > classes.size()) {
        params().refuse(class_names.name, "has ", names, " names, and num_vns is ", classes.size(),
                        "; give one for each");
    }
    vn_remap_ = params().integers("vn_remap");
    delivers_at_tail = declares("deliver_at") && params().choice("deliver_at") == "tail";
}

void SwitchSettings::configure_ports(const merlin::Topology& topology, int vcs) {
    std::vector<std::string> groups;
    Time least_input = never;
    Time least_output = never;
    for (int port = 0; port < port_count; ++port) {
        const std::string& group = groups.emplace_back(topology.getPortLogicalGroup(port));
        // Neighbours are mostly of one group.
        ports.push_back(port > 0 && group == groups[port - 1]
                            ? ports.back()
                            : Port{value_of("link_bw", group),
                                   std::llround(value_of("input_latency", group)),
                                   std::llround(value_of("output_latency", group)),
                                   {},
                                   {}});
        bandwidth = std::max(bandwidth, ports.back().bandwidth);
        least_input = std::min(least_input, ports.back().input_delay);
        least_output = std::min(least_output, ports.back().output_delay);
    }
    check_groups(groups);
    translate(least_input, least_output, vcs);
    switch_config = model_.configure(Params(settings_, "", model_.info.parameters), classes);
    arbiter_config = configure(models<ArbiterModel>(), settings_, "arbiter.", classes);
    check_model();
    if (arbiter_kind() != ArbiterConfig::default_kind) check_arbiter();

    for (int index = 0; index < port_count; ++index) {
        const bool to_nic = topology.isHostPort(index);
        const LinkKind kind = to_nic ? LinkKind::host : LinkKind::local;
        Port& port = ports[index];
        port.input_delay -= least_input;
        port.output_delay -= least_output;
        port.input_buffer =
            buffer("input_buf_size", groups[index], switch_config->input_buffer_on(kind),
                   to_nic ? static_cast<int>(classes.size()) : vcs);
        port.output_buffer =
            buffer("output_buf_size", groups[index], switch_config->output_buffer_on(kind), vcs);
    }
}

std::string SwitchSettings::key_for(const char* name, const std::string& group) const {
    const std::string key = name + (":" + group);
    return is_given(key) ? key : name;
}

double SwitchSettings::value_of(const char* name, const std::string& group) const {
    const std::string key = key_for(name, group);
    Parameters alone = {*std::find_if(declared_.begin(), declared_.end(), [&](const auto& each) {
        return std::string_view(name) == each.name;
    })};
    alone.front().name = key.c_str();
    const Params one(settings_, "", alone);
    return one.has(key) ? one.number(key) : 0;
}

void SwitchSettings::check_groups(const std::vector<std::string>& groups) {
    for (const auto& [key, value] : settings_) {
        const auto colon = key.find(':');
        const std::string name = key.substr(0, colon);
        for (const auto& [merlins, ours] : router_synonyms) {
            // Without a group, output_latency is also Lanner's name for a part of its latency.
            const bool is_same = name == merlins || (std::string_view(ours) == "latency" &&
                                                     starts_with(key, "output_latency:"));
            if (is_same && is_given(ours))
                throw InputError(key, "and ", ours, " set the same thing; remove one");
        }
        if (colon != std::string::npos &&
            std::count(groups.begin(), groups.end(), key.substr(colon + 1)) == 0) {
            warnings.push_back(
                concat(key, ": has no effect on a router that has no ports in that group"));
        }
    }
}

void SwitchSettings::translate_crossbar() {
    const double speedup = params().number("xbar_bw") / bandwidth;
    settings_["speedup"] = std::to_string(speedup);
    if (!declares("speedup")) return;
    try {
        params().number("speedup");
    } catch (const InputError& error) {
        throw InputError("xbar_bw", "over link_bw is the crossbar's ", error.what());
    }
    if (speedup >= 1) return;
    warnings.emplace_back(
        "xbar_bw: is below link_bw, so the crossbar and not the links limits the rates; raise it");
}

void SwitchSettings::translate_flit() {
    const std::int64_t bytes = params().integer("flit_size");
    settings_["flit"] = concat(bytes, "B");
    if (parse_quantity(settings_.at("flit_size"), Unit::size) == static_cast<double>(bytes)) return;
    warnings.push_back(concat("flit_size: counts as ", bytes,
                              "B, as Lanner's flits are whole bytes; packets may take more or "
                              "fewer flits than in hr_router"));
}

// A wormhole router has one VC for each of Merlin's, and buffers of hr_router's size.
void SwitchSettings::translate_worm_buffers(int vcs) {
    settings_.emplace("vcs", "1");
    if (!is_given("input_buf_size") && !is_given("input_buffer")) return;
    const std::int64_t bytes = is_given("input_buf_size") ? params().integer("input_buf_size")
                                                          : params().integer("input_buffer") / vcs;
    const std::int64_t flits = std::clamp<std::int64_t>(bytes / params().integer("flit"), 1, 65536);
    settings_.emplace("buffer_flits", std::to_string(flits));
}

void SwitchSettings::translate(Time input_latency, Time output_latency, int vcs) {
    settings_.insert(merlin_defaults.begin(), merlin_defaults.end());
    if (is_given("flit_size")) translate_flit();
    if (is_given("xbar_bw")) translate_crossbar();
    if (declares("buffer_flits")) translate_worm_buffers(vcs);
    if (is_given("latency")) return;

    // hr_router waits for its crossbar's clock, half a period on average, and then for one flit.
    const auto flit = static_cast<int>(params().integer("flit"));
    const Time flit_time = FlitRate(flit, bandwidth).time(1);
    Time before_output = input_latency;
    if (declares("speedup")) {
        before_output += FlitRate(flit, 2 * bandwidth * params().number("speedup")).time(1) +
                         flit_time + params().integer("crossbar_latency");
    } else {
        // A wormhole router waits for its clock too, and then has five cycles of its own.
        const Time beyond_cycles = input_latency + output_latency - 4 * flit_time;
        if (beyond_cycles < 0) {
            warnings.push_back(concat("input_latency: a wormhole router's five cycles take ",
                                      -beyond_cycles,
                                      "ps longer than hr_router would with these latencies; raise "
                                      "it, or lower flit_size"));
        }
        output_latency = std::clamp<Time>(beyond_cycles, 0, output_latency);
        before_output = std::max<Time>(0, beyond_cycles) - output_latency;
    }
    settings_["latency"] = concat(before_output + output_latency, "ps");
    settings_["output_latency"] = concat(output_latency, "ps");
}

void SwitchSettings::check_model() {
    if (switch_config->pfc) {
        throw InputError("flow_control",
                         "Merlin's links have credits and no pause frames; remove "
                         "it, or run an experiment by ExperimentTopology");
    }
    for (int port = 0; port < port_count; ++port) {
        const auto lanes = switch_config->lanes.lanes_out_of(id, port_count, port);
        for (int vn = 0; vn < static_cast<int>(lanes.size()); ++vn) {
            if (lanes[vn] == bit(vn)) continue;
            throw InputError(
                switch_config->lanes_key(),
                "Merlin counts credits by virtual network, so each keeps "
                "the lane of its number; remove it, and choose lanes with the NICs' vn_remap");
        }
    }
    if (switch_config->moves_flits()) {
        for (const auto& [key, value] : settings_) {
            if (starts_with(key, "input_buf_size:"))
                throw InputError(key, "a wormhole router's buffers have one size; remove it");
            if (key == "xbar_bw" || starts_with(key, "output_buf_size")) {
                warnings.push_back(concat(
                    key,
                    ": does not apply to a wormhole router, whose crossbar runs at the links' rate "
                    "and whose buffers have input_buf_size"));
            }
        }
    }
}

void SwitchSettings::check_arbiter() {
    std::string reason = switch_config->why_outputs_stay_empty();
    if (is_given("xbar_bw") && !reason.empty()) reason += " (here: xbar_bw above link_bw)";
    if (classes.size() == 1 && !switch_config->moves_flits()) reason = "num_vns is 1";
    if (!reason.empty()) {
        warnings.push_back("the arbiter has no say in the switches: " + reason);
    } else if (const std::string why =
                   switch_config->why_shares_are_missed(*arbiter_config, port_count);
               classes.size() > 1 && !why.empty()) {
        warnings.push_back("the arbiter may miss its shares: " + why);
    }
}

SwitchSettings::Buffer SwitchSettings::buffer(const char* per_vc, const std::string& group,
                                              const BufferPolicy& own, int vcs) const {
    const std::string key = key_for(per_vc, group);
    const int flit = switch_config->flit_bytes;
    // Merlin rounds to the nearest flit.
    if (is_given(key)) return {static_cast<int>(std::lround(value_of(per_vc, group) / flit)), key};
    return {static_cast<int>(own.size / (own.is_per_queue ? 1 : vcs) / flit), own.key};
}

std::vector<int> SwitchSettings::vn_remap_of(int endpoint) const {
    if (vn_remap_.empty()) return {};
    const auto vns = static_cast<std::ptrdiff_t>(classes.size());
    if ((endpoint + 1) * vns > static_cast<std::ptrdiff_t>(vn_remap_.size())) {
        throw InputError("vn_remap", "has ", vn_remap_.size(),
                         " entries, which end before endpoint ", endpoint, "; give each endpoint ",
                         vns, ", as num_vns says");
    }
    const auto first = vn_remap_.begin() + endpoint * vns;
    return {first, first + vns};
}

std::string SwitchSettings::arbiter_kind() const {
    return is_given("arbiter.kind") ? settings_.at("arbiter.kind") : ArbiterConfig::default_kind;
}

bool SwitchSettings::draws_by_node() const {
    return switch_config->moves_flits() ||
           (declares("port_order") && params().choice("port_order") == "random");
}

bool SwitchSettings::declares(const std::string& name) const {
    return is_declared(name, declared_);
}

std::vector<std::string> SwitchSettings::inspectors() const {
    return split(params().text("network_inspectors"), ',');
}

}  // namespace lanner
