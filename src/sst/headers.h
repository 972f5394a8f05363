#pragma once

// SST's configuration must come before any other of its headers.
#include <sst/core/sst_config.h>

#include <sst/core/component.h>
#include <sst/core/interfaces/simpleNetwork.h>
#include <sst/core/link.h>
#include <sst/elements/merlin/router.h>

#include "core/error.h"
#include "core/packet.h"

#define LANNER_ELI_VERSION SST_ELI_ELEMENT_VERSION(1, 0, 0)

namespace lanner {

namespace merlin = SST::Merlin;

using Statistic = SST::Statistics::Statistic<std::uint64_t>;

inline std::uint32_t bytes_of(merlin::RtrEvent& packet) {
    return static_cast<std::uint32_t>(flits_for(packet.getSizeInBits(), 8));
}

/// Runs `action`. Bad input ends the simulation with a message that names the component.
template <class Action>
decltype(auto) or_fatal(const SST::BaseComponent& component, Action&& action) {
    try {
        return action();
    } catch (const InputError& error) {
        SST::Output::getDefaultObject().fatal(CALL_INFO, 1, "%s: %s\n", component.getName().c_str(),
                                              error.what());
    }
}

}  // namespace lanner
