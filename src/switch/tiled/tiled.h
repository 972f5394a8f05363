#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "switch/switch.h"
#include "switch/tiled/tiles.h"

namespace lanner {

enum class StashUse : std::uint8_t { none, retransmission, congestion };

/// Blumrich, Jiang and Dennison, "Exploiting Idle Resources in a High-Radix Switch for
/// Supplemental Storage". The defaults are those of its section V.
class Tiled final : public SwitchConfig {
public:
    Tiled(const Params& params, const TrafficClasses& classes);

    std::unique_ptr<Node> build(SwitchContext context) const override;
    BufferPolicy input_buffer_on(LinkKind kind) const override {
        return unstashed(on(kind, input_buffer), kind);
    }
    BufferPolicy output_buffer_on(LinkKind kind) const override {
        return unstashed(on(kind, output_buffer), kind);
    }
    std::string why_shares_are_missed(const ArbiterConfig& /*arbiter*/,
                                      int /*ports*/) const override {
        if (use != StashUse::congestion) return {};
        return "all classes leave the stash through one queue, first in, first out";
    }
    bool retransmits() const override { return use == StashUse::retransmission; }

    Tiling tiling(const SwitchContext& context) const;
    /// What each port stores. Refuses a stash that could hold no packet.
    std::vector<int> stash_flits(const SwitchContext& context) const;

    StashUse use;
    int tile_packets;
    Time side_band_latency;

private:
    std::int64_t stashed(const BufferPolicy& buffer, LinkKind kind) const;
    BufferPolicy unstashed(BufferPolicy buffer, LinkKind kind) const;

    std::string prefix_;
    int rows_;
    int columns_;
    bool shuffles_ports_;
    bool queues_share_room_;
    double capacity_;
    /// By kind of link.
    std::array<double, 3> shares_;
};

}  // namespace lanner
