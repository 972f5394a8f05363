#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/units.h"

namespace lanner {

/// The one declaration of a parameter. Validation, `lanner models`, `sst-info` and the
/// reference page all derive from it.
struct Parameter {
    static constexpr const char* required = "required";

    const char* name;
    /// Its kind of value. Sizes, times and bandwidths are written with their unit, as in "4KiB".
    Unit unit;
    /// The default, or `required`, or empty where the help says what absence means.
    const char* fallback;
    /// "low..high" for a quantity or a table's weights, "a|b" for a choice.
    const char* range;
    const char* help;
    /// Whether each class may have a value of its own.
    bool per_class = false;
    /// A second name for experiments and for Python, or empty. Models and results use `name`.
    const char* synonym = "";
};

using Parameters = std::vector<Parameter>;

/// What is wrong with a declaration, such as a default outside its range; empty if nothing is.
std::string fault_in(const Parameter& parameter);

/// The same parameters, in a table of their own named `table`.
Parameters in_table(const std::string& table, Parameters parameters);

inline Parameters joined(std::initializer_list<Parameters> lists) {
    Parameters all;
    for (const Parameters& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
}

/// Dotted keys and their text, as the netlist and SST both hold them.
using Settings = std::map<std::string, std::string>;

/// One entry of an arbitration table.
struct Weighted {
    int owner;
    std::int64_t weight;
};

/// The checked view of the settings under one prefix. It must not outlive its arguments.
class Params {
public:
    Params(const Settings& settings, std::string prefix, const Parameters& declared);

    bool has(const std::string& name) const { return !text(name).empty(); }
    std::string text(const std::string& name) const;
    std::string choice(const std::string& name) const;
    bool flag(const std::string& name) const;
    double number(const std::string& name) const;
    /// A count, or a quantity in bytes, picoseconds or bits per second.
    std::int64_t integer(const std::string& name) const;
    std::int64_t integer_or(const std::string& name, std::int64_t unset) const {
        return has(name) ? integer(name) : unset;
    }
    std::vector<std::int64_t> integers(const std::string& name) const;
    /// One value for each class, given as one for all or as a list.
    std::vector<double> per_class(const std::string& name, std::size_t classes) const;
    std::vector<std::int64_t> integer_per_class(const std::string& name, std::size_t classes) const;
    std::vector<std::string> choices(const std::string& name, std::size_t classes) const;
    /// A table written "owner:weight,...", whose owners lie below `owners`.
    std::vector<Weighted> weights(const std::string& name, std::size_t owners,
                                  std::size_t most_entries = SIZE_MAX) const;

    std::string key(const std::string& name) const { return prefix_ + name; }

    template <class... Parts>
    [[noreturn]] void refuse(const std::string& name, const Parts&... problem) const {
        throw InputError(key(name), problem...);
    }

private:
    const Parameter& declaration(const std::string& name) const;
    double quantity(const std::string& name, const std::string& written) const;
    /// Reading a fraction as an integer would round it silently.
    void require_whole(const std::string& name) const;
    void require_choice(const std::string& name, const std::string& chosen) const;
    std::vector<std::string> texts_per_class(const std::string& name, std::size_t classes) const;

    const Settings& settings_;
    std::string prefix_;
    const Parameters& declared_;
};

}  // namespace lanner
