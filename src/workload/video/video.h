#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "workload/job.h"

namespace lanner {

/// CBR and VBR streams, as in section 4.2 of Yum et al., "Investigating QoS Support for Traffic
/// Mixes with the MediaWorm Router".
class Video final : public Job {
public:
    /// Numbered by sender, then by slot. Its ends are positions in `hosts`.
    struct Stream {
        std::uint32_t target = 0;
        bool is_admitted = false;
        /// Its VC at the target; unset where the stream draws that itself.
        std::optional<std::uint8_t> vc;
    };

    Video(const Params& params, const JobContext& context);

    bool finite() const override { return false; }
    std::int64_t largest_message() const override { return message_payload + header_bytes; }
    std::vector<int> levels() const override { return {level}; }
    bool sends(std::uint32_t /*position*/) const override { return hosts.size() > 1; }
    bool is_video() const override { return true; }
    void install(std::uint32_t position, const HostContext& context) const override;
    std::vector<std::string> check() const override;

    std::vector<HostId> hosts;
    std::uint64_t seed;
    int level;
    /// The VCs for circuits on each link; zero where the network needs none.
    int circuits;
    int flit_bytes;
    int header_bytes;
    std::int64_t message_payload;
    double frame_bytes;
    double frame_deviation;
    Time frame_interval;
    std::int64_t most_attempts;
    std::uint32_t streams_per_host;
    /// Whether `most_incoming` was set below `streams_per_host`.
    bool is_limit_raised;
    std::vector<Stream> streams;

private:
    void draw_streams(const Params& params, double load_of_one, std::uint32_t vcs);
};

}  // namespace lanner
