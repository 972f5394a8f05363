#include "core/params.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>
#include <utility>

#include "core/text.h"

namespace lanner {
namespace {

Unit unit_of_values(Unit unit) {
    const bool list = unit == Unit::class_weights || unit == Unit::lane_weights ||
                      unit == Unit::integers || unit == Unit::class_names;
    return list ? Unit::integer : unit;
}

}  // namespace

std::string fault_in(const Parameter& parameter) {
    const std::string range = parameter.range;
    const std::string fallback = parameter.fallback;
    if (concat(range, fallback, parameter.help).find_first_of("\t\n") != std::string::npos)
        return "its texts must not hold tabs or line breaks";
    const Unit unit = unit_of_values(parameter.unit);
    const bool is_quantity = unit <= Unit::bandwidth;
    const auto dots = range.find("..");
    if (is_quantity && (dots == std::string::npos || !parse_quantity(range.substr(0, dots), unit) ||
                        !parse_quantity(range.substr(dots + 2), unit)))
        return concat("its range \"", range, "\" is not \"LOW..HIGH\", each a valid ",
                      unit_name(unit));
    if (unit == Unit::choice && range.empty()) return "its range must list the choices, as \"a|b\"";
    if (fallback.empty() || fallback == Parameter::required) return {};
    try {
        const Settings none;
        const Parameters alone = {parameter};
        const Params params(none, "the default of ", alone);
        if (is_quantity && unit == parameter.unit) params.number(parameter.name);
        if (unit == Unit::choice) params.choice(parameter.name);
        if (unit == Unit::flag) params.flag(parameter.name);
    } catch (const InputError& error) {
        return error.what();
    }
    return {};
}

Parameters in_table(const std::string& table, Parameters parameters) {
    // A parameter only points to its name, so the names must last.
    static std::set<std::string> names;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const auto dotted = [&](const char* name) {
        return names.insert(concat(table, ".", name)).first->c_str();
    };
    for (Parameter& each : parameters) {
        each.name = dotted(each.name);
        if (*each.synonym != '\0') each.synonym = dotted(each.synonym);
    }
    return parameters;
}

Params::Params(const Settings& settings, std::string prefix, const Parameters& declared)
    : settings_(settings), prefix_(std::move(prefix)), declared_(declared) {}

const Parameter& Params::declaration(const std::string& name) const {
    for (const Parameter& parameter : declared_) {
        if (name == parameter.name) return parameter;
    }
    refuse(name, "is read but not declared; add it to the model's parameters");
}

std::string Params::text(const std::string& name) const {
    const auto given = settings_.find(key(name));
    if (given != settings_.end()) return given->second;
    std::string fallback = declaration(name).fallback;
    if (fallback == Parameter::required) refuse(name, "is required");
    return fallback;
}

void Params::require_choice(const std::string& name, const std::string& chosen) const {
    const auto choices = split(declaration(name).range, '|');
    if (std::find(choices.begin(), choices.end(), chosen) == choices.end()) {
        refuse(name, "\"", chosen, "\" is not one of ", declaration(name).range);
    }
}

std::string Params::choice(const std::string& name) const {
    require_choice(name, text(name));
    return text(name);
}

std::vector<std::string> Params::choices(const std::string& name, std::size_t classes) const {
    auto chosen = texts_per_class(name, classes);
    for (const std::string& each : chosen) require_choice(name, each);
    return chosen;
}

bool Params::flag(const std::string& name) const {
    const std::string written = text(name);
    if (written == "true" || written == "True" || written == "1") return true;
    if (written == "false" || written == "False" || written == "0") return false;
    refuse(name, "\"", written, "\" is neither true nor false");
}

double Params::quantity(const std::string& name, const std::string& written) const {
    const Parameter& parameter = declaration(name);
    const Unit unit = unit_of_values(parameter.unit);
    const std::string range = parameter.range;
    const auto dots = range.find("..");
    const std::string low = range.substr(0, dots);
    const std::string high = range.substr(dots + 2);
    const auto value = parse_quantity(written, unit);
    if (!value || value < parse_quantity(low, unit) || value > parse_quantity(high, unit)) {
        refuse(name, "\"", written, "\" is not a valid ", unit_name(unit), "; give one from ", low,
               " to ", high);
    }
    return *value;
}

double Params::number(const std::string& name) const {
    const std::string written = text(name);
    if (declaration(name).per_class && written.find(',') != std::string::npos)
        refuse(name, "is declared per class, so the model must read it with per_class");
    return quantity(name, written);
}

void Params::require_whole(const std::string& name) const {
    if (declaration(name).unit == Unit::number)
        refuse(name, "is declared as a number, so the model must read it with number or per_class");
}

std::int64_t Params::integer(const std::string& name) const {
    require_whole(name);
    return std::llround(number(name));
}

std::vector<std::int64_t> Params::integers(const std::string& name) const {
    std::vector<std::int64_t> values;
    for (const std::string& written : split(text(name), ',')) {
        values.push_back(std::llround(quantity(name, written)));
    }
    return values;
}

std::vector<double> Params::per_class(const std::string& name, std::size_t classes) const {
    std::vector<double> values;
    for (const std::string& written : texts_per_class(name, classes)) {
        values.push_back(quantity(name, written));
    }
    return values;
}

std::vector<std::int64_t> Params::integer_per_class(const std::string& name,
                                                    std::size_t classes) const {
    require_whole(name);
    std::vector<std::int64_t> values;
    for (const double value : per_class(name, classes)) values.push_back(std::llround(value));
    return values;
}

std::vector<std::string> Params::texts_per_class(const std::string& name,
                                                 std::size_t classes) const {
    auto values = split(text(name), ',');
    if (values.size() == 1) values.resize(classes, values.front());
    if (values.size() != classes) {
        refuse(name, "has ", values.size(), " values for ", classes,
               " classes; give one for all, or one for each");
    }
    return values;
}

std::vector<Weighted> Params::weights(const std::string& name, std::size_t owners,
                                      std::size_t most_entries) const {
    const char* const noun = declaration(name).unit == Unit::lane_weights ? "lane" : "class";
    std::vector<Weighted> table;
    for (const std::string& entry : split(text(name), ',')) {
        const auto fields = split(entry, ':');
        const auto owner = fields.size() == 2 ? parse_integer(fields[0]) : std::nullopt;
        if (!owner) refuse(name, "\"", entry, "\" is not an entry; write ", noun, ":weight");
        if (*owner < 0 || *owner >= static_cast<std::int64_t>(owners)) {
            refuse(name, "\"", entry, "\" names ", noun, " ", *owner, "; the highest is ",
                   owners - 1);
        }
        table.push_back({static_cast<int>(*owner), std::llround(quantity(name, fields[1]))});
    }
    if (table.size() > most_entries)
        refuse(name, "has ", table.size(), " entries; the most is ", most_entries);
    return table;
}

}  // namespace lanner
