#include "sst/router/router_keys.h"

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <numeric>
#include <string_view>

#include "core/text.h"
#include "sst/declarations.h"

namespace lanner {
namespace {

constexpr const char* arbitration = "portcontrol.arbitration.";
constexpr const char* output_arb = "portcontrol.output_arb";
constexpr const char* override_prefix = "switch.";

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

/// Merlin's credits are fixed for each VC.
bool is_about_sharing(const std::string& name) {
    return name == "buffer_sharing" || name == "least_reserve" ||
           starts_with(name, "pool_share.") || starts_with(name, "lane_") ||
           starts_with(name, "stash.");
}

bool is_about_congestion_control(const std::string& name) {
    return is_one_of(name, {"ecn_threshold", "ecn_basis", "headroom", "pause_threshold",
                            "resume_threshold", "sampling", "equilibrium", "weight",
                            "sample_packets", "sample_tick", "notice_share", "notice"});
}

bool may_differ_by_group(const std::string& name) {
    return is_one_of(
        name, {"link_bw", "input_latency", "output_latency", "input_buf_size", "output_buf_size"});
}

/// Merlin's older API gives each router a copy of what its topology gets.
bool is_for_topology(const std::string& key) {
    return is_one_of(key.substr(0, key.find('.')),
                     {"topology", "dragonfly", "fattree", "hyperx", "mesh", "torus"});
}

}  // namespace

Parameters router_parameters(const SwitchModel& model) {
    Parameters all = {
        {"id", Unit::integer, Parameter::required, "0..1000000000",
         "The router's number in its topology."},
        {"num_ports", Unit::integer, Parameter::required, "1..4096",
         "How many ports the router has."},
        {"num_vns", Unit::integer, "2", "1..32",
         "Virtual networks. Each is a class with a lane of its own."},
        class_names,
        {"link_bw", Unit::bandwidth, Parameter::required, "1Mb/s..1000Tb/s",
         "A link runs at the lower of its ends' rates. This, the latencies and the buffer sizes "
         "of hr_router may be set for a group of ports, as in link_bw:global."},
        {"flit_size", Unit::size, "", "1B..1KiB", "The size of a flit, in place of flit."},
        {"xbar_bw", Unit::bandwidth, "", "1Mb/s..100000Tb/s",
         "In place of speedup: the crossbar's rate at each port."},
        {"input_latency", Unit::time, "", "0ps..1s",
         "In place of latency, which is then this, output_latency and the flit and a half that "
         "hr_router adds."},
        {"input_buf_size", Unit::size, "", "1B..1GiB",
         "The input buffer of each virtual channel, in place of input_buffer."},
        {"output_buf_size", Unit::size, "", "1B..1GiB",
         "The output buffer of each virtual channel, in place of output_buffer."},
        {"oql_track_port", Unit::flag, "false", "",
         "Show adaptive routing a whole port's queue, not one VC's."},
        {"vn_remap", Unit::integers, "", "-1..31",
         "num_vns entries for each endpoint in turn: which of the endpoint's own virtual networks "
         "each of the network's carries, or -1."},
        {"qos_settings", Unit::integers, "", "-1..100",
         "In place of an arbiter: each virtual network's percentage of a link. Those with -1 split "
         "the rest equally; without any, all do."},
        {"network_inspectors", Unit::text, "", "",
         "The subcomponents that see each packet that leaves a port, separated by commas."},
        {"records", Unit::text, "", "",
         "The folder to write this switch's traffic to at the end. lanner swap --out sets it."},
        {"latency_statistic", Unit::choice, "packet_latency", "packet_latency|switch_latency",
         "The name of the statistic for a packet's time in the switch. The swap chooses "
         "switch_latency, as a Merlin script means linkcontrol's statistic by packet_latency."},
        {"share_kernel", Unit::flag, "true", "",
         "Pass packets to the switches of the same thread without SST's links. It is faster, and "
         "changes no result."},
    };
    if (is_declared("buffer_flits", model.info.parameters)) {
        all.push_back({"deliver_at", Unit::choice, "head", "head|tail",
                       "Whether a NIC gets a packet with its head flit, as in Merlin, or with its "
                       "tail, which other worms may hold up."});
    }
    for (Parameter parameter : model.info.parameters) {
        for (const auto& [name, value] : merlin_defaults) {
            if (std::string(parameter.name) == name) parameter.fallback = value;
        }
        if (std::string(parameter.name) == "latency") {
            parameter.fallback = "";
            parameter.help =
                "The switch's delay, as switch.latency in an experiment. Unset, it follows from "
                "input_latency and output_latency, as in hr_router.";
        }
        if (!is_about_sharing(parameter.name)) all.push_back(parameter);
    }
    return all;
}

RouterKeys::RouterKeys(const SwitchModel& model, Settings given)
    : settings(std::move(given)), model_(model), declared_(router_parameters(model)) {
    if (settings.count("vn_remap") != 0 && settings.count("vn_remap_shm") == 0) {
        warnings.emplace_back(
            "vn_remap: is followed, but hr_router ignores it without vn_remap_shm; set that too");
    }
    apply_overrides();
    choose_arbiter();
    // The map comes with the parameters here, so it needs no shared memory.
    if (!take("vn_remap_shm").empty() && settings.count("vn_remap") == 0)
        throw InputError("vn_remap_shm", "is set without a map; add vn_remap");
    if (const std::string listed = take("portcontrol.network_inspectors"); !listed.empty())
        settings.emplace("network_inspectors", listed);
    for (auto each = settings.begin(); each != settings.end();)
        each = check(each->first, each->second) ? std::next(each) : settings.erase(each);
    prepare_arbiter(settings, "arbiter.");
}

std::string RouterKeys::take(const std::string& key) {
    auto taken = settings.extract(key);
    return taken.empty() ? "" : taken.mapped();
}

bool RouterKeys::is_on(const std::string& key) const {
    const Parameters as_flag = {{key.c_str(), Unit::flag, "false", "", ""}};
    return Params(settings, "", as_flag).flag(key);
}

void RouterKeys::warn(const std::string& key, const std::string& reason) {
    warnings.push_back(concat(key, ": has no effect; ", reason));
}

// What a user gives to the swap beats what the script says, under either name.
void RouterKeys::apply_overrides() {
    Settings overrides;
    for (const auto& [key, value] : Settings(settings)) {
        if (starts_with(key, override_prefix))
            overrides[key.substr(std::string(override_prefix).size())] = take(key);
    }
    const auto drop = [&](const std::string& name) {
        settings.erase(name);
        const auto of_groups = settings.lower_bound(name + ":");
        const auto end = settings.lower_bound(name + ";");
        for (auto each = of_groups; each != end; ++each) {
            if (overrides.count(each->first) == 0)
                warn(each->first, "the swap's setting replaces it; set it for that group too");
        }
        settings.erase(of_groups, end);
    };
    for (const auto& [merlins, ours] : router_synonyms) {
        if (overrides.count(ours) != 0) drop(merlins);
    }
    if (overrides.count("latency") != 0) drop("output_latency");
    for (const auto& each : overrides) drop(each.first);
    settings.merge(overrides);
}

void RouterKeys::choose_arbiter() {
    const std::string stock = take(output_arb);
    std::string key = "qos_settings";
    if (settings.count(key) == 0) key = arbitration + key;
    const std::string percentages = take(key);
    const bool has_own = settings.count("arbiter.kind") != 0;
    const bool is_basic = stock == "merlin.arb.output.basic";
    const bool is_multi = stock == "merlin.arb.output.qos.multi";

    if (!percentages.empty() && (has_own || !(stock.empty() || is_multi))) {
        warn(key, concat(has_own ? "arbiter.kind" : output_arb, " replaces it"));
    } else if (!percentages.empty()) {
        share_output(key, percentages);
    } else if (is_multi && !has_own) {
        throw InputError(output_arb, stock, " needs qos_settings; add them");
    }
    if (stock.empty() || is_basic || is_multi) return;
    if (has_own) {
        warn(output_arb, "arbiter.kind replaces it");
    } else if (stock != "lanner.arbiter") {
        throw InputError(output_arb, stock,
                         " runs only in hr_router; choose one of Lanner's with arbiter.kind");
    }
    for (const auto& [each, value] : Settings(settings)) {
        if (!starts_with(each, arbitration)) continue;
        const std::string name = each.substr(std::string(arbitration).size());
        settings.erase(each);
        if (name == class_names.name) {
            settings.emplace(name, value);
        } else if (!has_own) {
            settings.emplace("arbiter." + name, value);
        }
    }
}

// Fair queueing keeps the shares at any packet size, and passes on what a class leaves unused.
void RouterKeys::share_output(const std::string& key, const std::string& percentages) {
    constexpr double least_weight = 0.001;
    const Settings alone = {{"qos_settings", percentages}};
    const auto shares = Params(alone, "", declared_).integers("qos_settings");
    const auto vns = Params(settings, "", declared_).integer("num_vns");
    if (static_cast<std::int64_t>(shares.size()) != vns) {
        throw InputError(key, "has ", shares.size(), " entries, and num_vns is ", vns,
                         "; give one for each");
    }
    const auto open = std::count(shares.begin(), shares.end(), -1);
    const auto rest = 100 - (std::accumulate(shares.begin(), shares.end(), std::int64_t{0}) + open);
    if (rest < 0) warnings.push_back(concat(key, ": add up to over 100, so they are scaled down"));
    // With no -1 to take the rest, Merlin serves all virtual networks by turns in it.
    const double part = static_cast<double>(std::max<std::int64_t>(rest, 0)) /
                        static_cast<double>(open > 0 ? open : vns);
    std::string weights;
    for (const std::int64_t share : shares) {
        const double weight = share < 0 ? part : static_cast<double>(share) + (open > 0 ? 0 : part);
        weights += concat(weights.empty() ? "" : ",", std::max(weight, least_weight));
    }
    settings["arbiter.kind"] = "scfq";
    settings.emplace("arbiter.weight", weights);
}

bool RouterKeys::check(const std::string& key, const std::string& value) {
    const std::string name = key.substr(0, key.find(':'));
    if (is_about_sharing(key)) {
        throw InputError(key,
                         "Merlin's credits are fixed for each VC, so buffers cannot be shared; "
                         "remove it, or run an experiment by ExperimentTopology");
    }
    if (is_declared(key, declared_) && is_about_congestion_control(key)) {
        warn(key, "on Merlin's links there is no ECN, QCN or PFC");
    } else if (is_declared(key, declared_) || may_differ_by_group(name) ||
               starts_with(key, "arbiter.")) {
        return true;
    } else if (is_one_of(key, {"enable_congestion_management",
                               "portcontrol.enable_congestion_management"})) {
        if (is_on(key)) {
            throw InputError(key,
                             "Lanner's switches do not have Merlin's congestion management; turn "
                             "it off, or keep hr_router");
        }
    } else if (key == "oql_track_remote") {
        if (is_on(key))
            throw InputError(key, "adaptive routing sees the local queues only; turn it off");
    } else if (name == "dlink_thresh") {
        if (parse_quantity(value, Unit::number).value_or(0) >= 0)
            throw InputError(key, "Lanner's links keep their width; remove it");
    } else if (key == "xbar_arb") {
        warn(key, "the switch has a round-robin allocator of its own");
    } else if (may_differ_by_group(key.substr(0, key.find('.')))) {
        warn(key, "as in hr_router, a group of ports follows a colon, as in link_bw:global");
    } else if (starts_with(key, "portcontrol.")) {
        warn(key, "Lanner's switches have no merlin.portcontrol");
    } else if (!is_for_topology(key) && !(key == "debug" && value == "0")) {
        warn(key, concat("lanner.", model_.info.name, " has no such parameter"));
    }
    return false;
}

}  // namespace lanner
