#pragma once

#include <vector>

#include "congestion/congestion.h"
#include "host/host_costs.h"
#include "port/lane_map.h"

namespace lanner {

/// How every NIC is configured.
struct NicConfig {
    static const ModelInfo& info();

    NicConfig(const Params& params, std::size_t classes, LaneMap lane_map,
              bool switches_retransmit);

    /// The scheme must outlive the NICs.
    void add_scheme(const CongestionConfig& scheme);

    /// Payload bytes per packet, by service level.
    std::vector<std::int64_t> mtu;
    /// The bytes of the largest packet that the jobs send, likewise.
    std::vector<int> largest_packets;
    int header_bytes;
    BufferPolicy input_buffer;
    LaneMap lanes;
    std::vector<const CongestionConfig*> congestion;
    /// Whether a corrupt packet is answered with a NACK, and not dropped.
    bool sends_nacks;
    /// The classes whose packets get an ACK, and those that have a queue for each destination.
    Mask acknowledged;
    Mask queued_by_destination;
    std::size_t open_messages;
    /// For each class; zero for no bound.
    std::int64_t backlog_bytes;
    HostCosts costs;
};

}  // namespace lanner
