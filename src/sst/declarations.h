#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "arbiter/arbiter.h"
#include "core/text.h"
#include "sst/headers.h"

namespace lanner {

/// An element's parameters, as `sst-info` lists them.
class EliParameters {
public:
    /// With an `arbiter_prefix`, the arbiters' parameters follow under it.
    explicit EliParameters(const Parameters& own, const char* arbiter_prefix = nullptr);

    const std::vector<SST::ElementInfoParam>& list() const { return list_; }

private:
    void add(const std::string& prefix, const std::string& owner, const Parameter& parameter);

    /// SST keeps only pointers to the texts.
    std::deque<std::string> texts_;
    std::vector<SST::ElementInfoParam> list_;
};

// Declares an element's parameters to SST; the arguments are those of `EliParameters`.
#define LANNER_ELI_PARAMETERS(...)                                     \
    static const std::vector<SST::ElementInfoParam>& ELI_getParams() { \
        static const EliParameters listed(__VA_ARGS__);                \
        return listed.list();                                          \
    }

/// All that a script set on an element, declared or not. An empty value counts as unset.
Settings settings_of(SST::Params params);

template <class Declared>
bool is_declared(const std::string& key, const std::vector<Declared>& declared) {
    return std::any_of(declared.begin(), declared.end(),
                       [&](const Declared& each) { return key == each.name; });
}

/// Loads the plug-ins named under `prefix`, and refuses keys there that the arbiter does not have.
void prepare_arbiter(const Settings& settings, const std::string& prefix);

/// Prints a warning, unless another element of this process has printed the same.
void warn_once(const std::string& text);

/// Warns of each key that is neither declared nor an arbiter's.
void warn_of_unknown(const Settings& settings, const std::vector<SST::ElementInfoParam>& declared,
                     const char* element);

inline constexpr Parameter class_names = {
    "classes", Unit::text, "", "",
    "A name for each virtual network, for statistics and messages. Unset, vn0, vn1 and so on."};

/// One class for each virtual network.
TrafficClasses classes_of_vns(const Settings& settings, int vns);

/// Refuses a virtual network that the arbiter would never serve. Its lane has its number.
inline void require_service(const ArbiterConfig& arbiter_config, const TrafficClasses& classes,
                            int vn) {
    arbiter_config.require_service(classes, vn, vn);
}

}  // namespace lanner
