#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "sst/headers.h"
#include "switch/switch.h"

namespace lanner {

/// Where a switch in Merlin's network has other defaults than in an experiment.
inline constexpr std::array<std::pair<const char*, const char*>, 2> merlin_defaults = {
    {{"credit_return", "head"}, {"flow_control", "credit"}}};

/// hr_router's name for something, and Lanner's.
inline constexpr std::array<std::pair<const char*, const char*>, 5> router_synonyms = {{
    {"flit_size", "flit"},
    {"xbar_bw", "speedup"},
    {"input_latency", "latency"},
    {"input_buf_size", "input_buffer"},
    {"output_buf_size", "output_buffer"},
}};

/// The parameters of the component for a switch model, without the arbiter's.
Parameters router_parameters(const SwitchModel& model);

/// What a script set on a router. Every key is kept, refused or warned of.
class RouterKeys {
public:
    RouterKeys(const SwitchModel& model, Settings given);

    /// Declared keys, the arbiter's, and those for a group of ports, such as link_bw:global.
    Settings settings;
    std::vector<std::string> warnings;

private:
    std::string take(const std::string& key);
    bool is_on(const std::string& key) const;
    void warn(const std::string& key, const std::string& reason);

    void apply_overrides();
    void choose_arbiter();
    void share_output(const std::string& key, const std::string& percentages);
    /// Whether the key is used.
    bool check(const std::string& key, const std::string& value);

    const SwitchModel& model_;
    Parameters declared_;
};

}  // namespace lanner
