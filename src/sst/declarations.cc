#include "sst/declarations.h"

#include <algorithm>
#include <iostream>
#include <mutex>
#include <set>
#include <sstream>
#include <utility>

#include "core/plugin.h"
#include "core/text.h"

namespace lanner {

EliParameters::EliParameters(const Parameters& own, const char* arbiter_prefix) {
    for (const Parameter& parameter : own) add("", "", parameter);
    if (arbiter_prefix == nullptr) return;
    std::string kinds;
    for (const auto& model : models<ArbiterModel>())
        kinds += concat(kinds.empty() ? "" : "|", model.info.name);
    add(arbiter_prefix, "",
        {"kind", Unit::choice, ArbiterConfig::default_kind, kinds.c_str(),
         "What decides which virtual network sends next."});
    add(arbiter_prefix, "",
        {"plugins", Unit::text, "", "",
         "Plug-ins with more arbiters, as built libraries, one to a line. Arbiter(plugins=...) "
         "sets this."});
    for (const auto& model : models<ArbiterModel>()) {
        for (const Parameter& parameter : model.info.parameters) {
            add(arbiter_prefix, concat(model.info.name, ": "), parameter);
        }
    }
}

void EliParameters::add(const std::string& prefix, const std::string& owner,
                        const Parameter& parameter) {
    const std::string range = parameter.range;
    const std::string& name = texts_.emplace_back(prefix + parameter.name);
    const std::string& help =
        texts_.emplace_back(concat(owner, parameter.help, " (", unit_name(parameter.unit),
                                   range.empty() ? "" : ", ", range, ")"));
    const bool required = std::string(parameter.fallback) == Parameter::required;
    list_.push_back({name.c_str(), help.c_str(), required ? nullptr : parameter.fallback});
}

Settings settings_of(SST::Params params) {
    params.enableVerify(false);
    Settings settings;
    for (const std::string& key : params.getKeys()) {
        auto value = params.find<std::string>(key);
        // SST keeps the name of a shared set among its parameters.
        if (!value.empty() && key != "<set_name>") settings[key] = std::move(value);
    }
    return settings;
}

void prepare_arbiter(const Settings& settings, const std::string& prefix) {
    const auto given = [&](const char* name, const char* fallback) {
        const auto found = settings.find(prefix + name);
        return found == settings.end() ? std::string(fallback) : found->second;
    };
    std::istringstream libraries(given("plugins", ""));
    for (std::string library; std::getline(libraries, library);) load_plugin(library);
    const std::string kind = given("kind", ArbiterConfig::default_kind);
    for (const ArbiterModel& model : models<ArbiterModel>()) {
        if (kind != model.info.name) continue;
        std::set<std::string> known = {prefix + "kind", prefix + "plugins", class_names.name};
        for (const Parameter& each : model.info.parameters) known.insert(prefix + each.name);
        for (const auto& [key, value] : settings) {
            if (!starts_with(key, prefix) || known.count(key) != 0) continue;
            throw InputError(key, "the arbiter ", kind,
                             " has no such parameter; see lanner models ", kind);
        }
    }
}

void warn_once(const std::string& text) {
    static std::mutex lock;
    static std::set<std::string> printed;
    const std::lock_guard<std::mutex> locked(lock);
    if (printed.insert(text).second) std::cerr << concat("lanner: warning: ", text, "\n");
}

void warn_of_unknown(const Settings& settings, const std::vector<SST::ElementInfoParam>& declared,
                     const char* element) {
    for (const auto& [key, value] : settings) {
        if (!is_declared(key, declared) && !starts_with(key, "arbiter."))
            warn_once(concat(key, ": has no effect, as ", element, " has no such parameter"));
    }
}

TrafficClasses classes_of_vns(const Settings& settings, int vns) {
    if (vns > max_lanes)
        throw InputError("num_vns", vns, " is more than ", max_lanes, "; lower it");
    const auto given = settings.find(class_names.name);
    const auto names = split(given == settings.end() ? "" : given->second, ',');
    TrafficClasses classes(vns);
    std::set<std::string> taken;
    for (std::size_t vn = 0; vn < classes.size(); ++vn) {
        classes[vn].name = vn < names.size() ? names[vn] : concat("vn", vn);
        if (!taken.insert(classes[vn].name).second)
            throw InputError(class_names.name, '"', classes[vn].name,
                             "\" is listed twice; list it once");
    }
    return classes;
}

}  // namespace lanner
