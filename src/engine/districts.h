#pragma once

#include "engine/network_config.h"
#include "kernel/kernel.h"

namespace lanner {

/// Enough to make a slot worth its overhead, and few enough to stay in the cache.
inline constexpr int district_ports = 256;

/// Cuts a region at its longest cables, into districts of at least `least_ports` ports.
/// `longest_window` is the most that the kernel will be asked to run at a time.
Districts districts_of(const NetworkConfig& network, int region, Time longest_window = never,
                       int least_ports = district_ports);

}  // namespace lanner
