#include "host/host_costs.h"

#include <algorithm>

namespace lanner {
namespace {

double rate_if_set(const Params& params, const char* name) {
    return params.has(name) ? params.number(name) : 0;
}

std::int64_t default_eager_bytes() {
    const Parameters declared = {
        {"eager_limit", Unit::size, default_eager_limit, eager_limit_range, ""}};
    return Params(Settings(), "", declared).integer("eager_limit");
}

}  // namespace

const ModelInfo& HostCosts::info() {
    static const ModelInfo info = {
        "host",
        "What hosts add to the network's time for a message. By default they add nothing.",
        {{"send_overhead", Unit::time, "0ns", "0ps..1ms",
          "The CPU time to send a message (o in LogGP)."},
         {"send_overhead_by_size", Unit::times_by_size, "", "0ps..1s",
          "Added to send_overhead: pairs of a message size and a time, joined by straight lines. "
          "Beyond the last size, the last time holds."},
         {"receive_overhead", Unit::time, "0ns", "0ps..1ms",
          "The CPU time to receive an MPI message (o in LogGP)."},
         {"delay", Unit::time, "0ns", "0ps..1s",
          "Added to the latency of each MPI message between hosts. It occupies nothing, so the "
          "delays of several messages overlap."},
         {"delay_by_size", Unit::times_by_size, "", "0ps..1s",
          "Added to delay: pairs of a message size and a time, joined by straight lines. Beyond "
          "the last size, the last time holds."},
         {"gap", Unit::time, "0ns", "0ps..100us",
          "The least time between the starts of two messages at one NIC (g in LogGP)."},
         {"gap_by_size", Unit::times_by_size, "", "0ps..1s",
          "Added to gap: pairs of a message size and a time, joined by straight lines. Beyond the "
          "last size, the last time grows in proportion to the size."},
         {"copy_bandwidth", Unit::bandwidth, "", "100Mb/s..1000Tb/s",
          "The rate at which a CPU copies an eager message, once at each end. Unset, no copy is "
          "made."},
         {"eager_limit", Unit::size, "", eager_limit_range,
          "The longest message without a rendezvous, for jobs that set no eager_limit. Unset, "
          "16KiB."},
         {"rendezvous", Unit::time, "0ns", "0ps..1s",
          "The delay that a rendezvous adds to that of its two control messages."},
         {"control_first", Unit::flag, "false", "",
          "Let MPI's control messages, such as those of a rendezvous, overtake data in the NIC, "
          "as the requests of RDMA reads do."},
         {"reduce_bandwidth", Unit::bandwidth, "", "100Mb/s..1000Tb/s",
          "The rate at which a CPU combines received data with its own in a reduction. Unset, "
          "that takes no time."},
         {"memory_bandwidth", Unit::bandwidth, "", "100Mb/s..1000Tb/s",
          "The most that all MPI ranks of a host together can copy and reduce. Unset, there is no "
          "bound."}}};
    return info;
}

HostCosts::HostCosts(const Params& params)
    : send_overhead(params.integer("send_overhead")),
      receive_overhead(params.integer("receive_overhead")),
      delay(params.integer("delay")),
      gap(params.integer("gap")),
      rendezvous(params.integer("rendezvous")),
      copy_bandwidth(rate_if_set(params, "copy_bandwidth")),
      reduce_bandwidth(rate_if_set(params, "reduce_bandwidth")),
      memory_bandwidth(rate_if_set(params, "memory_bandwidth")),
      eager_limit(params.integer_or("eager_limit", default_eager_bytes())),
      control_first(params.flag("control_first")),
      send_overhead_by_size(size_table_of(params, "send_overhead_by_size")),
      delay_by_size(size_table_of(params, "delay_by_size")),
      gap_by_size(size_table_of(params, "gap_by_size")),
      paces_nic(gap > 0 || !gap_by_size.empty() || send_overhead > 0 ||
                !send_overhead_by_size.empty() || copy_bandwidth > 0),
      occupy_core(send_overhead > 0 || !send_overhead_by_size.empty() || receive_overhead > 0 ||
                  copy_bandwidth > 0) {}

Time HostCosts::gap_of(std::int64_t bytes, bool is_synthetic) const {
    double by_size = interpolated(gap_by_size, bytes);
    if (const std::int64_t last = gap_by_size.empty() ? 0 : gap_by_size.back().bytes;
        last > 0 && bytes > last)
        by_size *= static_cast<double>(bytes) / static_cast<double>(last);
    const Time at_nic = gap + static_cast<Time>(std::min(by_size, static_cast<double>(never) / 4));
    if (!is_synthetic) return at_nic;
    return std::max(at_nic, send_overhead_of(bytes) +
                                time_at_rate(bytes <= eager_limit ? bytes : 0, copy_bandwidth));
}

}  // namespace lanner
